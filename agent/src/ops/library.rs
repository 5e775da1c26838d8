//! Memory, skills, the wiki, and the lists that a front end offers its choices from.

use notegraph_edit::history::History;
use notegraph_query::ReadRequest;
use notegraph_vault::ContentHash;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Audience, Call, Events, Failure, Nothing, Operation, Risk};
use crate::editing::{self, Edited, link_to};
use crate::engines;
use crate::library::{Library, SKILL_FOLDER, memory_file, wiki};

#[derive(Deserialize, JsonSchema)]
struct Remember {
    text: String,
}

#[derive(Deserialize, JsonSchema)]
struct SaveSkill {
    name: String,
    /// When to use it.
    description: String,
    text: String,
}

#[derive(Deserialize, JsonSchema)]
struct Digested {
    /// The source's path.
    source: String,
    /// Its hash, as `read` gave it before it was digested.
    hash: ContentHash,
}

#[derive(Deserialize, JsonSchema)]
struct Versions {
    /// Run each installed engine to learn its version, and whether it can be confined.
    #[serde(default)]
    versions: bool,
}

#[derive(Serialize, JsonSchema)]
struct Engines {
    engines: Vec<engines::Listed>,
}

fn required<'a>(name: &str, text: &'a str) -> Result<Vec<&'a str>, Failure> {
    let words: Vec<_> = text.split_whitespace().collect();
    let empty = || {
        Failure::new(
            "bad_arguments",
            format!("`{name}` is empty"),
            "give it some words",
        )
    };
    (!words.is_empty()).then_some(words).ok_or_else(empty)
}

/// Adds a line to a note that code keeps. Nothing is replaced, so nobody need have read it.
fn add_line(call: &Call, title: &str, path: &str, line: &str) -> Result<Edited, Failure> {
    editing::read(
        call,
        &ReadRequest {
            max_chars: 1,
            ..ReadRequest::new(path)
        },
    )?;
    editing::add(call, title, |draft| draft.append(path, line, None))
}

fn remember(call: &Call, Remember { text }: Remember) -> Result<Edited, Failure> {
    let line = format!("- {}", required("text", &text)?.join(" "));
    // Of two first memories at once, the second must find the file that the first made.
    let _lock = History::of(call.engine().vault()).lock()?;
    match memory_file(call.engine().vault()) {
        (path, true) => add_line(call, "Remember", &path, &line),
        (path, false) => editing::write(call, "Remember", |draft| {
            Ok(draft.create(&path, &line).map(drop)?)
        }),
    }
}

fn save_skill(
    call: &Call,
    SaveSkill {
        name,
        description,
        text,
    }: SaveSkill,
) -> Result<Edited, Failure> {
    let name = name
        .to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), " ");
    let (name, description) = (
        required("name", &name)?.join("-"),
        required("description", &description)?.join(" "),
    );
    required("text", &text)?;
    // A JSON string is a YAML string, whatever is in it.
    let text = format!(
        "---\nname: {}\ndescription: {}\n---\n{}",
        json!(name),
        json!(description),
        text.trim()
    );
    editing::write(call, "Save a skill", |draft| {
        Ok(draft
            .create(&format!("{SKILL_FOLDER}/{name}/SKILL.md"), &text)
            .map(drop)?)
    })
}

fn wiki_init(call: &Call, _: Nothing) -> Result<Edited, Failure> {
    editing::write(call, "Set up the wiki", |draft| {
        let mut missing = wiki::FILES
            .iter()
            .filter(|(path, _)| !call.engine().vault().is_visible(path));
        Ok(missing.try_for_each(|(path, text)| draft.create(path, text).map(drop))?)
    })
}

fn wiki_log(call: &Call, Digested { source, hash }: Digested) -> Result<Edited, Failure> {
    let link = link_to(
        call.engine().vault(),
        wiki::LOG,
        &call.engine().resolve_note(&source)?.path,
        None,
    );
    add_line(
        call,
        "Log a source",
        wiki::LOG,
        &format!(
            "- {} {link} {}",
            jiff::Zoned::now().date(),
            wiki::mark(hash)
        ),
    )
}

pub(super) fn all() -> Vec<Operation> {
    use Audience::{Person, Scripts};
    vec![
        Operation::blocking(
            "remember",
            Scripts,
            "Keep one fact about the person for later tasks.",
            remember,
        )
        .risking(Risk::Add),
        Operation::blocking(
            "save_skill",
            Scripts,
            "Save a way of working, when asked to.",
            save_skill,
        )
        .risking(Risk::Add),
        Operation::blocking(
            "wiki_init",
            Scripts,
            "Create the wiki's index, conventions and log.",
            wiki_init,
        )
        .risking(Risk::Add),
        Operation::blocking(
            "wiki_log",
            Scripts,
            "Log the version of a source that the wiki has digested.",
            wiki_log,
        )
        .risking(Risk::Add),
        Operation::blocking(
            "wiki_check",
            Scripts,
            "Find the wiki's orphans, duplicates, dead links and stale claims.",
            |call, Nothing {}| wiki::check(call.engine()),
        ),
        Operation::blocking(
            "agent_options",
            Person,
            "List the slash commands, skills and instruction sets.",
            |call, Nothing {}| Ok(Library::of(call.engine().vault())),
        ),
        Operation::streaming(
            "engines",
            Person,
            "List the coding agents that the agent can run on.",
            |call, asked: Versions, _: Events<()>| async move {
                Ok(Engines {
                    engines: engines::list(call.engine().vault().home(), asked.versions).await?,
                })
            },
        ),
    ]
}
