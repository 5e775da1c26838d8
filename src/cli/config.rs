//! `notegraph config`: the user's own settings, which no vault can change.

use std::io::Write;

use notegraph_answer::Code;
use notegraph_indexer::Addresses;
use notegraph_llm::provider::Ticket;
use notegraph_ops::settings::{self, Key, Kind, secret_of};
use notegraph_vault::Settings;
use serde::Serialize;
use toml::Value;

use super::output::{BOLD, DIM, notice, plain};
use super::{Context, Failure, Outcome, Result, providers};

const MOVE: &str = " `notegraph index` in a vault moves its vectors.";

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List every setting (the default)
    List,
    /// Print one setting
    Get { key: String },
    /// Change one setting. A value of `-` is read from stdin, which keeps a key out of the shell's history
    Set { key: String, value: String },
    /// Put one setting back to its default
    Unset { key: String },
    /// Print where the settings are kept
    Path,
    #[command(flatten)]
    Chat(providers::Action),
}

#[derive(Serialize)]
struct Entry {
    key: String,
    value: Option<Value>,
    description: String,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Outcome> {
    let mut settings = context.home.settings()?;
    let keys = settings::Settings::keys();
    let known = |name: &str| known(&keys, name);
    let entry = |key: &Key| {
        let value = settings.get(&key.name).map(|value| {
            if key.kind == Kind::Secret {
                "(set)".into()
            } else {
                value.clone()
            }
        });
        Entry {
            key: key.name.clone(),
            value,
            description: key.description.clone(),
        }
    };
    let text = |value: &Value| {
        plain(
            &value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned),
        )
        .into_owned()
    };
    match args.action.unwrap_or(Action::List) {
        Action::List => context.print(
            &keys.iter().map(entry).collect::<Vec<_>>(),
            |out, entries| {
                entries.iter().try_for_each(
                    |Entry {
                         key,
                         value,
                         description,
                     }| {
                        let value = value
                            .as_ref()
                            .map(|value| format!(" = {}", text(value)))
                            .unwrap_or_default();
                        writeln!(
                            out,
                            "{BOLD}{key}{BOLD:#}{value}\n  {DIM}{description}{DIM:#}"
                        )
                    },
                )
            },
        )?,
        Action::Get { key } => {
            let entry = entry(known(&key)?);
            context.print(&entry, |out, entry| {
                entry
                    .value
                    .iter()
                    .try_for_each(|value| writeln!(out, "{}", text(value)))
            })?;
            return Ok(Outcome::found(entry.value.is_some()));
        }
        Action::Set { key, value } => {
            let kind = known(&key)?.kind;
            let value = if value == "-" {
                std::io::stdin()
                    .lines()
                    .next()
                    .transpose()?
                    .unwrap_or_default()
            } else {
                value
            };
            let value = parse(&key, kind, value.trim())?;
            // A key goes only to the host that it was set up for.
            if settings.get(&key).is_some_and(|old| *old != value) {
                if let Some(secret) = secret_of(&key) {
                    settings.unset(secret);
                }
                // Or the next service's key would go to the last one's address.
                if key == "web.search" {
                    settings.unset("web.search_url");
                }
            }
            let is_store = key == "store.url";
            if is_store {
                Addresses::parse(value.as_str().unwrap_or_default())?;
            }
            let was_valid = settings::Settings::of(&settings).is_ok();
            settings.set(&key, value);
            if key.starts_with("chat.") {
                providers::check(&settings)?;
            }
            // A value of the wrong kind would make every later command fail.
            if was_valid {
                settings::Settings::of(&settings)?;
            }
            save(&mut settings, &key, context)?;
            notice(format!("Set {key}.{}", if is_store { MOVE } else { "" }));
        }
        Action::Unset { key } => {
            settings.unset(&known(&key)?.name);
            if let Some(secret) = secret_of(&key) {
                settings.unset(secret);
            }
            save(&mut settings, &key, context)?;
            if key == "store.url" {
                notice(format!("Unset {key}.{MOVE}"));
            }
        }
        Action::Chat(action) => return providers::run(action, context),
        Action::Path => context.print(&settings.file(), |out, file| {
            writeln!(out, "{}", file.display())
        })?,
    }
    Ok(Outcome::Done)
}

/// Saves a change to `key`. One that chooses the chat model outranks a setup that is still being tried.
fn save(settings: &mut Settings, key: &str, context: &Context) -> Result<()> {
    if matches!(key, "chat.model" | "chat.url") {
        Ticket::take(&context.home)?.redeem(|| Ok(settings.save()?))?;
    } else {
        settings.save()?;
    }
    Ok(())
}

fn known<'a>(keys: &'a [Key], key: &str) -> Result<&'a Key> {
    let unknown = || {
        Failure::new(
            Code::UnknownSetting,
            format!("there is no setting `{key}`"),
            "`notegraph config` lists them",
        )
    };
    keys.iter()
        .find(|known| known.name == key)
        .ok_or_else(unknown)
}

fn parse(key: &str, kind: Kind, text: &str) -> Result<Value> {
    let (value, wanted) = match kind {
        Kind::Text | Kind::Secret => ((!text.is_empty()).then(|| text.into()), "some text"),
        Kind::Switch => (
            text.to_lowercase().parse::<bool>().ok().map(Value::from),
            "`true` or `false`",
        ),
        Kind::Number => (text.parse::<u32>().ok().map(Value::from), "a whole number"),
    };
    value.ok_or_else(|| {
        Failure::new(
            Code::BadSetting,
            format!("`{text}` is no value for `{key}`"),
            format!("give {wanted}"),
        )
    })
}
