//! Any sequence of these operations loses no word, breaks no link, and is undone to the byte.
//!
//! Each word of a made-up vault is unique (`w7`), and so is each link's label (`L7`). A link is known
//! by the file that it leads to, or by the first word under its heading or in its block.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use fastrand::Rng;
use notegraph_vault::{Note, Resolver, parse_note};
use serde_json::{Value, json};

use super::Client;
use crate::harness::Sandbox;

const VAULTS: u64 = 10;
const STEPS: usize = 10;
const PATHS: [&str; 6] = [
    "Kiln.md",
    "Glaze.md",
    "a/Kiln.md",
    "a/Clay pot.md",
    "a/b/Wheel.md",
    "c/Slip.md",
];
const HIDDEN: &str = "Diary.md";
const HEADINGS: [&str; 3] = ["Notes", "To do", "Größe"];
const TAGS: [&str; 4] = ["pot", "pots", "pot/old", "fire"];
const FOLDERS: [&str; 3] = ["a", "a/b", "d"];

type Files = BTreeMap<String, String>;

struct Maker {
    rng: Rng,
    count: usize,
}

impl Maker {
    fn unique(&mut self, letter: char) -> String {
        self.count += 1;
        format!("{letter}{}", self.count)
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.rng.usize(..choices.len())]
    }

    fn link(&mut self, source: &str) -> String {
        let (path, label) = (self.pick(&PATHS), self.unique('L'));
        let fragment = self.pick(&["", "", "#Notes", "#To do", "#Notes#Größe", "#^id"]);
        let up = "../".repeat(source.matches('/').count());
        match self.rng.u8(..4) {
            0 => format!("[{label}](<{up}{path}{fragment}>)"),
            1 => format!(
                "[[{}{fragment}|{label}]]",
                notegraph_vault::path::stem(path)
            ),
            2 if !fragment.is_empty() => format!("[[{fragment}|{label}]]"),
            _ => format!("![[{}{fragment}|{label}]]", path.trim_end_matches(".md")),
        }
    }

    fn note(&mut self, path: &str) -> String {
        let (first, second) = (self.pick(&TAGS), self.pick(&TAGS));
        let tags = match self.rng.u8(..3) {
            0 => format!("[{first}, {second}]"),
            1 => format!("\n  - {first}"),
            _ => format!("{first}, {second}"),
        };
        let denial = if path == HIDDEN { "ai: deny\n" } else { "" };
        let [status, comment, intro] = ['w'; 3].map(|letter| self.unique(letter));
        let see = format!("\"[[{}|{}]]\"", self.pick(&PATHS), self.unique('L'));
        let mut text = format!(
            "---\n{denial}tags: {tags}\nstatus: {status} # {comment}\nsee: {see}\n---\n{intro} #{first}\n"
        );
        let with_block = self.rng.usize(..HEADINGS.len());
        for (position, heading) in HEADINGS.iter().enumerate() {
            let marks = if position > 0 && self.rng.bool() {
                "###"
            } else {
                "##"
            };
            let block = if position == with_block { " ^id" } else { "" };
            let (word, link) = (self.unique('w'), self.link(path));
            text += &format!("\n{marks} {heading}\n{word} by the wheel {link}{block}\n");
        }
        if self.rng.bool() {
            text.replace('\n', "\r\n")
        } else {
            text
        }
    }

    fn operation(&mut self, files: &Files) -> (&'static str, Value) {
        let paths: Vec<&str> = files
            .keys()
            .map(String::as_str)
            .filter(|it| *it != HIDDEN)
            .collect();
        let (one, other) = (self.pick(&paths), self.pick(&paths));
        match self.rng.u8(..12) {
            0..=2 => ("merge", json!({"from": one, "into": other})),
            3..=5 => {
                let new = format!(
                    "{}/{}",
                    self.pick(&FOLDERS),
                    self.pick(&["Kiln", "Part", "Piece"])
                );
                (
                    "extract",
                    json!({"note": one, "heading": self.pick(&HEADINGS), "new": new}),
                )
            }
            6 => (
                "rename_tag",
                json!({"old": self.pick(&TAGS), "new": self.pick(&TAGS)}),
            ),
            7 => (
                "move_many",
                json!({"notes": [one, other], "to": self.pick(&FOLDERS)}),
            ),
            8 => (
                "set_many",
                json!({"tag": self.pick(&TAGS), "properties": {self.unique('p'): self.unique('w')}}),
            ),
            9 if paths.len() > 2 => ("delete_many", json!({"notes": [one]})),
            10 => (
                "append_daily",
                json!({"day": "2031-04-02", "text": self.unique('w')}),
            ),
            _ => (
                "add_links",
                json!({"links": [{"from": one, "to": other, "words": self.rng.bool().then_some("wheel")}]}),
            ),
        }
    }
}

/// Every file under `folder` with its text, and every folder with a `/` and no text.
fn tree(root: &Path, folder: &str, files: &mut Files) {
    for entry in std::fs::read_dir(root.join(folder))
        .unwrap()
        .map(Result::unwrap)
    {
        let path = format!("{folder}{}", entry.file_name().to_str().unwrap());
        if entry.path().is_dir() {
            files.insert(format!("{path}/"), String::new());
            tree(root, &format!("{path}/"), files);
        } else {
            files.insert(path, std::fs::read_to_string(entry.path()).unwrap());
        }
    }
}

fn everything(vault: &Sandbox) -> Files {
    let mut files = Files::new();
    tree(&vault.root(), "", &mut files);
    files
}

fn notes(vault: &Sandbox) -> Files {
    let mut files = everything(vault);
    files.retain(|path, _| path.ends_with(".md") && !path.starts_with('.'));
    files
}

fn unique_words(text: &str) -> impl Iterator<Item = &str> {
    let is_unique = |word: &&str| word.starts_with(['w', 'L']) && word[1..].parse::<u32>().is_ok();
    text.split(|c: char| !c.is_alphanumeric()).filter(is_unique)
}

/// Where a link leads.
#[derive(Debug)]
struct End {
    path: String,
    /// The first word of the section or block, if the link names one.
    word: Option<String>,
}

/// The end of each link that is not broken, by its label.
fn ends(files: &Files) -> BTreeMap<String, End> {
    let resolver = Resolver::new(files.keys());
    let parsed: BTreeMap<&str, Note> = files
        .iter()
        .map(|(path, text)| (&**path, parse_note(text)))
        .collect();
    let mut ends = BTreeMap::new();
    for (source, note) in &parsed {
        assert_eq!(note.properties_error, None, "{source}");
        for link in &note.links {
            let end = || {
                let label = link.label.clone().filter(|it| it.starts_with('L'))?;
                let path = resolver.resolve(&link.target, source)?;
                let word = match &link.fragment {
                    Some(fragment) => {
                        let start = parsed[path].fragment_range(fragment)?.start;
                        unique_words(&files[path][start..])
                            .next()
                            .map(str::to_owned)
                    }
                    None => None,
                };
                Some((
                    label,
                    End {
                        path: path.to_owned(),
                        word,
                    },
                ))
            };
            ends.extend(end());
        }
    }
    ends
}

/// Compares the notes before and after one operation with its `arguments` and `result`.
fn check_step(before: &Files, after: &Files, name: &str, arguments: &Value, result: &Value) {
    let deleted = (name == "delete_many").then(|| arguments["notes"][0].as_str().unwrap());
    let gone: BTreeSet<&str> = deleted
        .iter()
        .flat_map(|path| unique_words(&before[*path]))
        .collect();
    let kept: BTreeSet<&str> = after.values().flat_map(|text| unique_words(text)).collect();
    for word in before.values().flat_map(|text| unique_words(text)) {
        assert!(kept.contains(word) || gone.contains(word), "{word} is lost");
    }

    let new_path = |path: &str| {
        let mut files = result["files"].as_array().into_iter().flatten();
        match files.find(|file| file["from"] == path) {
            Some(moved) => moved["path"].clone(),
            None if name == "merge" && arguments["from"] == path => arguments["into"].clone(),
            None => path.into(),
        }
    };
    let new_ends = ends(after);
    for (label, old) in ends(before) {
        if gone.contains(&*label) || deleted == Some(&old.path) {
            continue;
        }
        let new = new_ends
            .get(&label)
            .unwrap_or_else(|| panic!("{label} is broken"));
        let is_same = match &old.word {
            Some(word) if name == "extract" || name == "merge" => new.word.as_ref() == Some(word),
            _ => new_path(&old.path) == new.path,
        };
        assert!(is_same, "{label} led to {old:?}, and now to {new:?}");
    }
}

#[test]
fn any_sequence_keeps_words_and_links_and_is_undone_to_the_byte() {
    let mut applied = BTreeSet::new();
    for seed in 0..VAULTS {
        let mut maker = Maker {
            rng: Rng::with_seed(seed),
            count: 0,
        };
        let vault = Sandbox::new(&[]);
        for path in PATHS.into_iter().chain([HIDDEN]) {
            vault.write(path, maker.note(path));
        }
        let person = Client::new(&vault, None);
        let mut states = Vec::new();
        for _ in 0..STEPS {
            let (state, before) = (everything(&vault), notes(&vault));
            let (name, arguments) = maker.operation(&before);
            println!("seed {seed}: {name} {arguments}");
            let result = person
                .try_call(name, arguments.clone())
                .unwrap_or_else(|failure| json!(failure));
            if result["status"] != "applied" {
                assert_ne!(result["code"], "internal");
                assert_eq!(everything(&vault), state);
                continue;
            }
            check_step(&before, &notes(&vault), name, &arguments, &result);
            applied.insert(name);
            states.push(state);
        }
        while let Some(state) = states.pop() {
            person.call("undo", json!({}));
            assert_eq!(everything(&vault), state, "seed {seed}");
        }
    }
    assert_eq!(applied.len(), 8, "{applied:?}");
}
