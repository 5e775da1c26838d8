//! The planner that points broken links at what they meant.

use notegraph_vault::path::{fold, stem};
use notegraph_vault::{Link, LinkSyntax, Result, parse_note};

use super::Draft;
use super::moving::heading_in_link;
use super::relink::{Change, relink, retarget};
use super::text::{Text, splice};

impl Draft<'_> {
    /// Points the links to `broken` in the note at `path` at `meant`.
    ///
    /// `broken` is a target as written that leads to no file, or a note's path with `#` and a heading
    /// that it lacks. `meant` is a file, with or without a heading. With `keeps_words`, a link reads as it did.
    pub fn mend_links(
        &mut self,
        path: &str,
        broken: &str,
        meant: &str,
        keeps_words: bool,
    ) -> Result<()> {
        let (name, heading) = match meant.split_once('#') {
            Some((name, heading)) => (name, Some(heading)),
            None => (meant, None),
        };
        let meant = self.target(name, path)?;
        self.change(path, |draft, file| {
            let source = file.path.clone();
            let is_broken = |link: &Link| match draft.resolver.resolve(&link.target, &source) {
                None => fold(&link.target) == fold(broken),
                Some(note) => link
                    .fragment
                    .as_ref()
                    .is_some_and(|it| fold(&format!("{note}#{it}")) == fold(broken)),
            };
            if keeps_words {
                file.label_links(&is_broken);
            }
            let leads_there =
                |target: &str| draft.resolver.resolve(target, &source) == Some(&meant);
            let relinked = relink(&source, &file.text, &mut |link| {
                let link = Some(link).filter(|link| is_broken(link))?;
                let has_file = draft.resolver.resolve(&link.target, &source).is_some();
                let target = match leads_there(&link.target) {
                    true => link.target.clone(),
                    false => retarget(
                        link,
                        link.syntax != LinkSyntax::Wiki,
                        &source,
                        &meant,
                        &leads_there,
                    )?,
                };
                Some(match heading.is_some() || has_file {
                    true => Change::Destination {
                        target,
                        fragment: heading.map(heading_in_link),
                    },
                    false => Change::Target(target),
                })
            });
            file.text = relinked.text;
            Ok(())
        })
    }
}

impl Text {
    /// Gives each `chosen` wikilink in the body that shows its target a label with that name.
    fn label_links(&mut self, chosen: &dyn Fn(&Link) -> bool) {
        let note = parse_note(&self.text);
        let bare = note.links.iter().filter(|link| {
            link.syntax == LinkSyntax::Wiki
                && link.label.is_none()
                && !link.embed
                && link.range.start >= note.body_start
        });
        let changes = bare.filter(|link| chosen(link)).map(|link| {
            let line = &self.text[self.lines_around(link.range.clone())];
            let is_in_table = line.trim_start_matches([' ', '>']).starts_with('|');
            let bar = if is_in_table { "\\|" } else { "|" };
            let file = format!("{}.md", link.target.trim_end_matches(".md"));
            (
                link.destination.end..link.range.end,
                format!("{bar}{}]]", stem(&file)),
            )
        });
        self.text = splice(&self.text, changes.collect());
    }
}
