//! Saved conversations. They are the person's.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Audience, Call, Operation};
use crate::conversation::{Conversations, Summary};

#[derive(Deserialize, JsonSchema)]
struct Search {
    /// Words that a conversation must hold.
    #[serde(default)]
    search: String,
}

#[derive(Serialize, JsonSchema)]
struct Listed {
    /// The latest first.
    conversations: Vec<Summary>,
}

#[derive(Deserialize, JsonSchema)]
struct Named {
    /// The conversation's id or name.
    conversation: String,
}

#[derive(Deserialize, JsonSchema)]
struct Rename {
    /// The conversation's id or name.
    conversation: String,
    /// Its new name.
    name: String,
}

pub(super) fn saved(call: &Call) -> Conversations {
    Conversations::at(call.engine().vault().data_dir())
}

pub(super) fn all() -> Vec<Operation> {
    vec![
        conversations(),
        conversation(),
        rename_conversation(),
        delete_conversation(),
    ]
}

fn conversations() -> Operation {
    Operation::blocking(
        "conversations",
        Audience::Person,
        "List or search the saved conversations.",
        |call, Search { search }| {
            Ok(Listed {
                conversations: saved(call).list(&search)?,
            })
        },
    )
}

fn conversation() -> Operation {
    let description = "Read a conversation's questions and answers.";
    Operation::blocking(
        "conversation",
        Audience::Person,
        description,
        |call, Named { conversation }| Ok(saved(call).transcript(&conversation)?),
    )
}

fn rename_conversation() -> Operation {
    Operation::blocking(
        "rename_conversation",
        Audience::Person,
        "Name a conversation.",
        |call, Rename { conversation, name }| {
            let mut conversation = saved(call).open(&conversation)?;
            conversation.rename(&name)?;
            Ok(conversation.transcript().summary)
        },
    )
}

fn delete_conversation() -> Operation {
    let description = "Delete a conversation for good.";
    Operation::blocking(
        "delete_conversation",
        Audience::Person,
        description,
        |call, Named { conversation }| Ok(saved(call).delete(&conversation)?),
    )
}
