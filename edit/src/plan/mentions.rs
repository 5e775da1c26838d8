//! Reports the Bases, queries and bookmarks that name a file that moves.

use notegraph_vault::editing::HAS_QUERY;
use notegraph_vault::parse::QUERY_LANGUAGES;
use notegraph_vault::path::{fold, has_extension, stem};
use notegraph_vault::{decode, line_of, parse_note};

use super::Draft;

impl Draft<'_> {
    /// Warns of Bases, queries and bookmarks that name what moves. Only their authors can mend them.
    pub(super) fn report_mentions(&mut self, from: &str, to: &str) {
        let is_renamed = self.nodes[from].is_file() && stem(from) != stem(to);
        let name = if is_renamed {
            stem(from)
        } else {
            from.trim_end_matches(".md")
        };
        let bookmarks = std::fs::read_to_string(self.vault.root().join(".obsidian/bookmarks.json"));
        self.report_queries(name);
        if bookmarks.is_ok_and(|json| json.contains(&format!("\"{from}"))) {
            self.add_warning(format!("a bookmark mentions `{name}` and was not changed"));
        }
    }

    /// Warns of the Bases and queries in which `name` stands as a word.
    pub fn report_queries(&mut self, name: &str) {
        let old = fold(name);
        let names_it = |text: &str| {
            let text = fold(text);
            let mut places = text
                .match_indices(&old)
                .map(|(at, _)| (&text[..at], &text[at + old.len()..]));
            places.any(|(before, after)| {
                !before.ends_with(char::is_alphanumeric)
                    && !after.starts_with(char::is_alphanumeric)
            })
        };
        let mut places = Vec::new();
        let bases = self
            .nodes
            .keys()
            .filter(|path| has_extension(path, "base"))
            .cloned();
        for path in self
            .with_keys(&[HAS_QUERY].into())
            .into_iter()
            .chain(bases)
            .filter(|path| !self.nodes[path].hidden)
        {
            let text = decode(&self.bytes(&path).unwrap_or_default()).0;
            if !names_it(&text) {
                continue;
            }
            let queries = parse_note(&text)
                .fences
                .into_iter()
                .filter(|f| QUERY_LANGUAGES.contains(&&*f.language));
            // A fence's first line is only its language, which may well be some note's name.
            let code = |query: &notegraph_vault::Fence| {
                text[query.range.clone()]
                    .split_once(['\n', '\r'])
                    .map_or("", |(_, code)| code)
            };
            let lines = queries.filter(|query| names_it(code(query)));
            let lines: Vec<_> = lines
                .take(10)
                .map(|query| line_of(&text, query.range.start).to_string())
                .collect();
            places.extend(
                (!lines.is_empty())
                    .then(|| format!("a query in `{path}`, line {},", lines.join(", "))),
            );
            places.extend(has_extension(&path, "base").then(|| format!("the Base `{path}`")));
        }
        self.plan.warnings.extend(
            places
                .iter()
                .map(|place| format!("{place} mentions `{name}` and was not changed")),
        );
    }
}
