//! Brings the gate's state up to date with the disk: all of it, or a few paths.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::attachments::{self, name_print};
use super::record::{Kind, Record};
use super::rules::Rules;
use super::state::{State, Stored};
use super::walk::{self, Listing};
use super::{copies, mentions};
use crate::file::is_absent;
use crate::path::{ancestors, file_name, parent};
use crate::{Error, Home, Result};

/// How much a survey may take on trust.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trust {
    /// An emptied vault is an accident.
    Nothing,
    /// We removed files ourselves, so the vault may be empty.
    OwnEdit,
    /// The person says that all is as they want it: held hiding is let go.
    Release,
}

/// Lists the whole vault, in no order.
pub(crate) fn list(root: &Path) -> Result<Listing> {
    walk::everything(root).map_err(|error| match is_absent(&error) {
        true => Error::VaultMissing(root.to_owned()),
        false => Error::io("list", root)(error),
    })
}

/// Surveys the whole vault. `None` means that nothing has changed.
pub(crate) fn everything(
    root: &Path,
    home: &Home,
    listing: Listing,
    state: &State,
    trust: Trust,
) -> Result<Option<State>> {
    let Listing { found, rule_files } = listing.sorted();
    let (before, release) = (&state.stored, trust == Trust::Release);
    if trust == Trust::Nothing && !found.iter().any(|(_, found)| found.is_file()) {
        // Deleting the only file is an ordinary deletion.
        if let had @ 2.. = before
            .records
            .values()
            .filter(|record| record.found.is_file())
            .count()
        {
            return Err(Error::VaultEmptied {
                root: root.to_owned(),
                had,
            });
        }
    }
    let rules = Rules::load(root, home, &rule_files, &before.rules, release)?;
    let mut pairs = found.iter().zip(&before.records);
    let same_files = found.len() == before.records.len()
        && pairs.all(|(a, b)| a.0 == *b.0 && b.1.is_current(&a.1));
    if same_files && rules == before.rules && !release && state.file.is_some() {
        return Ok(None);
    }

    let matchers = rules.compile()?;
    let same_rules = rules.say_the_same(&before.rules);
    let refresh = |(path, found): (String, _)| {
        let known = before.records.get(&path);
        let mut record = Record::refresh(root, &path, found, known);
        // What was hidden is judged again, since it may have been so as a copy of something else.
        let stays_unruled = same_rules
            && known.is_some_and(|it| it.rule.is_none() && it.found.kind == record.found.kind);
        if !stays_unruled {
            record.rule = matchers.try_reason(&path, record.found.kind == Kind::Folder)?;
        }
        record.held &= !release && record.rule.is_none();
        Ok((path, record))
    };
    let records: Result<Vec<_>> = walk::parallel(|| found.into_par_iter().map(refresh).collect());
    let mut records = BTreeMap::from_iter(records?);
    let departed = if release {
        BTreeSet::new()
    } else {
        hold_moved(before, &mut records)
    };
    // Each step builds on what the ones before it have hidden.
    let former = (!release).then_some(&before.records);
    copies::hide_originals_of_denials(&mut records);
    let with_text = [Kind::Folder, Kind::Note, Kind::Control];
    copies::hide(&with_text, &mut records, former, &matchers);
    mentions::refresh(root, &mut records);
    attachments::settle(&mut records, release);
    copies::hide(&[Kind::Attachment], &mut records, former, &matchers);

    let was_hidden = before
        .records
        .iter()
        .filter(|(_, record)| record.is_hidden())
        .map(|(path, _)| path);
    let is_shown = |path: &&String| {
        records
            .get(*path)
            .is_some_and(|now| now.found.is_file() && !now.is_hidden())
    };
    let released = was_hidden
        .chain(&before.released)
        .filter(is_shown)
        .cloned()
        .collect();
    let after = State::new(Stored {
        rules,
        records,
        departed,
        released,
    });
    let _ = after.matchers.set(matchers);
    Ok(Some(after))
}

/// The paths at which the disk differs from the records, or `None` if only [`everything`] can tell.
pub(crate) fn changed_paths(root: &Path, state: &State) -> Option<Vec<String>> {
    let Listing { found, rule_files } = list(root).ok()?.sorted();
    let mut records = state.stored.records.iter().peekable();
    let mut changed = Vec::new();
    for (path, found) in &found {
        while let Some((gone, record)) = records.next_if(|(known, _)| *known < path) {
            changed.push((gone, &record.found));
        }
        let record = records.next_if(|(known, _)| *known == path);
        if !record.is_some_and(|(_, record)| record.is_current(found)) {
            changed.push((path, found));
        }
    }
    changed.extend(records.map(|(gone, record)| (gone, &record.found)));

    let knows_rules = rule_files.iter().all(|file| state.stored.rules.knows(file));
    // An unusable name cannot be looked up by itself.
    let are_usable = changed.iter().all(|(_, found)| found.kind != Kind::Other);
    let paths = changed.into_iter().map(|(path, _)| path.clone());
    (knows_rules && are_usable).then(|| paths.collect())
}

/// Keeps hidden what was moved out from under a rule. Returns the marks to go on looking for.
fn hold_moved(before: &Stored, records: &mut BTreeMap<String, Record>) -> BTreeSet<u64> {
    let mut departed = before.departed.clone();
    let (mut staying, mut names) = (HashSet::new(), HashSet::new());
    let mut gone_without_inode = HashSet::new();
    for (path, record) in before
        .records
        .iter()
        .filter(|(_, record)| record.is_hidden_by_place())
    {
        if records.contains_key(path) {
            // A hard link is the same file. A copy is not: notes are made from hidden templates.
            staying.insert(record.marks()[0]);
        } else {
            departed.extend(record.marks());
            // Moved and saved between two scans, it has nothing left but its name.
            names.insert(file_name(path));
            if record.found.stamp.inode == 0 {
                gone_without_inode.insert(path.as_str());
            }
        }
    }
    departed.remove(&0);
    staying.remove(&0);
    let renamed = visible_without_inode_that_left(before, records);
    let successors = successors(&gone_without_inode, before, records);
    let mut held_folders = HashSet::new();
    for (path, record) in records
        .iter_mut()
        .filter(|(_, record)| record.rule.is_none())
    {
        let known = before.records.get(path);
        if known.is_none_or(|known| known.found != record.found) {
            let [identity, content] = record.marks();
            let is_other_file = known.is_none_or(|known| known.marks()[0] != identity);
            let has_hidden_identity = staying.contains(&identity) || departed.contains(&identity);
            record.held |=
                is_other_file && has_hidden_identity && !renamed.contains(&record.marks());
            // Windows gives a file the creation time of the one whose place it takes.
            let may_be_replaced = record.found.stamp.inode == 0
                && known.is_some_and(|known| known.marks()[1] != content);
            record.held |= (is_other_file || may_be_replaced) && departed.contains(&content);
            record.held |= known.is_none() && names.contains(file_name(path));
        }
        record.held |= successors.contains(path) || held_folders.contains(parent(path));
        if record.held && record.found.kind == Kind::Folder {
            held_folders.insert(path.as_str());
        }
    }
    departed
}

/// The marks of the visible files that have left their paths, where the system gives no inode number.
///
/// There a file is known by its creation time alone, which it shares with those that were copied with it.
fn visible_without_inode_that_left(
    before: &Stored,
    records: &BTreeMap<String, Record>,
) -> HashSet<[u64; 2]> {
    let (hidden, visible): (Vec<_>, Vec<_>) = before
        .records
        .iter()
        .filter(|(path, record)| record.found.stamp.inode == 0 && !records.contains_key(*path))
        .map(|(_, record)| record)
        .partition(|record| record.is_hidden_by_place());
    let hidden: HashSet<_> = hidden.into_iter().map(Record::marks).collect();
    let visible = visible.into_iter().map(Record::marks);
    visible.filter(|marks| !hidden.contains(marks)).collect()
}

/// The new folders that have a name from one of the hidden folders that are `gone`.
///
/// Some network drives keep no creation time, and then a renamed folder is known only by what is in it.
fn successors(
    gone: &HashSet<&str>,
    before: &Stored,
    records: &BTreeMap<String, Record>,
) -> HashSet<String> {
    if gone.is_empty() {
        return HashSet::new();
    }
    let orphans = before
        .records
        .keys()
        .filter(|path| gone.contains(parent(path)));
    let names: HashSet<_> = orphans.map(|path| file_name(path)).collect();
    let heirs = records
        .keys()
        .filter(|path| names.contains(file_name(path)));
    heirs
        .map(|path| parent(path))
        .filter(|folder| !before.records.contains_key(*folder))
        .map(str::to_owned)
        .collect()
}

/// Surveys these paths and all beneath them, at a cost that does not grow with the vault.
///
/// Returns the paths covered, or `None` if the change may bear on what is hidden: then it has
/// changed nothing, and [`everything`] must decide.
pub(crate) fn paths(
    root: &Path,
    state: &mut State,
    paths: &[String],
) -> Result<Option<Vec<String>>> {
    let tops: BTreeSet<_> = paths
        .iter()
        .map(|path| outermost_changed(root, state, path))
        .collect();
    let within = tops
        .iter()
        .filter(|path| !ancestors(path).any(|folder| tops.contains(folder)));
    let within: Vec<_> = within.map(|&path| path.to_owned()).collect();
    let mut changes = Vec::new();
    for top in &within {
        let folder = state.spelling(parent(top));
        let Listing { found, rule_files } = walk::subtree(root, &folder, file_name(top));
        let rules = &state.stored.rules;
        let mut folders = ancestors(top).map(|folder| state.spelling(folder));
        if rule_files.iter().any(|file| !rules.knows(file))
            || folders.any(|f| rules.appeared_in(root, &f))
        {
            return Ok(None);
        }
        let is_gone = |path: &&String| {
            found
                .binary_search_by(|(other, _)| other.cmp(path))
                .is_err()
        };
        changes.extend(
            state
                .under(top)
                .map(|(path, _)| path)
                .filter(is_gone)
                .map(|path| (path.clone(), None)),
        );
        for (path, found) in found {
            let known = state.stored.records.get(&path);
            if !known.is_some_and(|known| known.is_current(&found)) {
                let mut record = Record::refresh(root, &path, found, known);
                record.rule = state.rule_for(&path, record.found.kind == Kind::Folder)?;
                changes.push((path, Some(record)));
            }
        }
    }
    let removed: HashSet<_> = changes
        .iter()
        .filter(|(_, after)| after.is_none())
        .map(|(path, _)| path)
        .collect();
    let mut files = state
        .stored
        .records
        .iter()
        .filter(|(_, record)| record.found.is_file());
    let emptied = !removed.is_empty() && files.all(|(path, _)| removed.contains(path));
    if emptied
        || changes
            .iter()
            .any(|(path, after)| bears_on_hiding(state, path, after.as_ref()))
    {
        return Ok(None);
    }
    changes
        .into_iter()
        .for_each(|(path, after)| replace(state, path, after));
    Ok(Some(within))
}

/// The path itself, or the outermost folder above it that is not the one on record.
fn outermost_changed<'a>(root: &Path, state: &State, path: &'a str) -> &'a str {
    ancestors(path)
        .find(|folder| !is_known_folder(root, state, folder))
        .unwrap_or(path)
}

pub(crate) fn is_known_folder(root: &Path, state: &State, folder: &str) -> bool {
    state
        .stored
        .records
        .get(folder)
        .is_some_and(|Record { found, .. }| {
            let now = found
                .on_disk(root, folder)
                .symlink_metadata()
                .map(|now| walk::describe(folder, &now));
            now.is_ok_and(|now| {
                (now.kind, now.stamp, now.born) == (Kind::Folder, found.stamp, found.born)
            }) && found.obstacle.is_none()
        })
}

fn bears_on_hiding(state: &State, path: &str, after: Option<&Record>) -> bool {
    let (records, sensitive) = (&state.stored.records, state.sensitive());
    let before = records.get(path);
    let links = |record: Option<&Record>| {
        let links = record.into_iter().flat_map(|record| &record.content.links);
        links
            .filter(|link| sensitive.contains(&link.name))
            .copied()
            .collect::<Vec<_>>()
    };
    // Any hidden note may mention it.
    let is_new_attachment =
        before.is_none() && after.is_some_and(|after| after.found.kind == Kind::Attachment);
    before.into_iter().chain(after).any(Record::is_hidden)
        || (is_new_attachment && !sensitive.is_empty())
        || records.get(parent(path)).is_some_and(|folder| folder.held)
        || after.is_some_and(|after| after.marks().iter().any(|mark| sensitive.contains(mark)))
        || links(before) != links(after)
        || (before.is_some() != after.is_some() && sensitive.contains(&name_print(path)))
}

fn replace(state: &mut State, path: String, after: Option<Record>) {
    let before = state.stored.records.remove(&path);
    let is_file =
        |record: &Option<Record>| record.as_ref().is_some_and(|record| record.found.is_file());
    match (state.resolver.get_mut(), is_file(&before), is_file(&after)) {
        (Some(resolver), false, true) => Arc::make_mut(resolver).insert(&path),
        (Some(resolver), true, false) => Arc::make_mut(resolver).remove(&path),
        _ => {}
    }
    let links = |record: &Option<Record>| {
        let record = record.as_ref()?;
        let bears_on_links =
            record.found.kind == Kind::Attachment || !record.content.links.is_empty();
        bears_on_links.then(|| record.content.links.clone())
    };
    if links(&before) != links(&after) {
        state.linkers.take();
    }
    if before.is_some() != after.is_some() {
        state.unmatched.take();
    }
    state
        .stored
        .records
        .extend(after.map(|after| (path, after)));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gate::record::{Content, Found};

    /// Notes as Windows describes them after they were copied together: a path and a content each.
    fn copied_together(notes: &[(&str, u64)]) -> BTreeMap<String, Record> {
        let record = |&(path, print): &(&str, u64)| {
            let found = Found {
                kind: Kind::Note,
                stamp: crate::Stamp {
                    size: print,
                    ..Default::default()
                },
                born: 1,
                offloaded: false,
                spelling: None,
                obstacle: None,
            };
            let record = Record {
                found,
                content: Content {
                    print,
                    ..Content::default()
                },
                rule: path.starts_with("Private/").then(|| "Private/".to_owned()),
                held: false,
                private: false,
            };
            (path.to_owned(), record)
        };
        notes.iter().map(record).collect()
    }

    #[test]
    fn a_shared_creation_time_neither_hides_a_renamed_note_nor_shows_a_hidden_one() {
        let before = Stored {
            records: copied_together(&[("Private/diary.md", 1), ("kiln.md", 2)]),
            ..Stored::default()
        };
        let held_after = |notes: &[(&str, u64)]| -> Vec<String> {
            let mut records = copied_together(notes);
            hold_moved(&before, &mut records);
            records.retain(|_, record| record.held);
            records.into_keys().collect()
        };
        assert!(held_after(&[("Private/diary.md", 1), ("oven.md", 2)]).is_empty());
        assert!(held_after(&[("Private/diary.md", 1), ("kiln.md", 3)]).is_empty());
        assert_eq!(
            held_after(&[("edited.md", 3), ("oven.md", 2)]),
            ["edited.md"]
        );
        assert_eq!(held_after(&[("kiln.md", 1)]), ["kiln.md"]);
    }

    #[test]
    fn a_renamed_folder_with_no_creation_time_hides_a_note_that_is_new_in_it() {
        let without_times = |notes: &[(&str, u64)]| {
            let mut records = copied_together(notes);
            for (path, record) in &mut records {
                record.found.born = 0;
                if !crate::path::is_note(path) {
                    record.found.kind = Kind::Folder;
                }
            }
            records
        };
        let before = Stored {
            records: without_times(&[("Private/2031", 0), ("Private/2031/diary.md", 1)]),
            ..Stored::default()
        };
        let mut records = without_times(&[
            ("Old", 0),
            ("Old/diary.md", 1),
            ("Old/new.md", 2),
            ("Pots", 0),
            ("Pots/kiln.md", 3),
        ]);
        hold_moved(&before, &mut records);
        records.retain(|_, record| !record.held);
        assert_eq!(Vec::from_iter(records.keys()), ["Pots", "Pots/kiln.md"]);
    }
}
