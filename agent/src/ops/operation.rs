//! The definition of one operation, and the checks that every call of it passes.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Access, Call, Events, Failure, Role, schema};
use crate::provider::ToolSpec;

/// The most characters of JSON that one result may put into a model's context.
const MAX_TOOL_RESULT_CHARS: usize = 100_000;
/// How long a call waits for a watcher's first scan before it answers from what there is.
const FIRST_SCAN_PATIENCE: Duration = Duration::from_millis(1500);
/// Arguments whose names tell a model enough. Their descriptions would be paid for in every prompt.
const EVIDENT: &[&str] = &[
    "folder",
    "tag",
    "topic",
    "limit",
    "offset",
    "mode",
    "from",
    "to",
    "from_line",
    "to_line",
    "max_chars",
];
const BAD_ARGUMENTS: &str = "bad_arguments";
const STILL_INDEXING: &str =
    "the vault is still being read, so notes may be missing; ask again in a moment";

/// What an operation can do to the vault.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Risk {
    /// It changes no file of the vault.
    Read,
    /// It adds, and takes nothing away.
    Add,
    /// It replaces, moves or deletes.
    Change,
}

/// Who may call an operation. The person always may.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// Nobody else.
    Person,
    /// Also programs with the tools' token. It takes no room in a model's prompt.
    Scripts,
    /// Those, and models, which are offered it as a tool.
    Models,
}

/// The arguments of an operation that takes none.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Nothing {}

type SchemaOf = fn(&mut SchemaGenerator) -> Schema;
type Handler = Box<dyn Fn(Call, Value) -> BoxFuture<'static, Result<Value, Failure>> + Send + Sync>;

/// Something that can be asked of a vault. It is [`Risk::Read`] unless it says otherwise.
pub struct Operation {
    /// Its name as a tool, and its path under `/api/`.
    pub name: &'static str,
    /// When and how to use it, written for a model.
    pub description: &'static str,
    /// What it can do to the vault.
    pub risk: Risk,
    /// Who may call it.
    pub audience: Audience,
    /// The schema of its arguments.
    pub arguments: SchemaOf,
    /// The schema of its result.
    pub result: SchemaOf,
    /// The schema of its events, if it streams any.
    pub event: Option<SchemaOf>,
    handler: Handler,
    inline_arguments: OnceLock<Value>,
    tool_defaults: Map<String, Value>,
    tool_omissions: &'static [&'static str],
}

impl Operation {
    /// An operation that blocks. It gets a thread of its own.
    pub fn blocking<A, R>(
        name: &'static str,
        audience: Audience,
        description: &'static str,
        run: fn(&Call, A) -> Result<R, Failure>,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema + Send + 'static,
        R: Serialize + JsonSchema + Send + 'static,
    {
        let run = move |call: Call, arguments: A, _: Events<()>| async move {
            tokio::task::spawn_blocking(move || run(&call, arguments))
                .await
                .map_err(|_| panicked(name))?
        };
        Self {
            event: None,
            ..Self::streaming(name, audience, description, run)
        }
    }

    /// An operation that is asynchronous, and may send events before its result. It is never dropped
    /// half-way: it should end soon after [`Call::cancel`] is cancelled.
    pub fn streaming<A, E, R, F>(
        name: &'static str,
        audience: Audience,
        description: &'static str,
        run: impl Fn(Call, A, Events<E>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema + Send + 'static,
        E: JsonSchema + 'static,
        R: Serialize + JsonSchema,
        F: Future<Output = Result<R, Failure>> + Send + 'static,
    {
        let run = Arc::new(run);
        let handler = move |call: Call, arguments: Value| {
            let run = run.clone();
            let work = async move {
                let arguments =
                    serde_path_to_error::deserialize(arguments).map_err(|error| Failure {
                        code: BAD_ARGUMENTS,
                        message: format!("bad arguments for `{name}`: {:.300}", error.to_string()),
                        hint: None,
                    })?;
                let events = call.events();
                to_json(&run(call, arguments, events).await?)
            };
            work.boxed()
        };
        Self {
            name,
            description,
            risk: Risk::Read,
            audience,
            arguments: SchemaGenerator::subschema_for::<A>,
            result: SchemaGenerator::subschema_for::<R>,
            event: Some(SchemaGenerator::subschema_for::<E>),
            handler: Box::new(handler),
            inline_arguments: OnceLock::new(),
            tool_defaults: Map::new(),
            tool_omissions: &[],
        }
    }

    /// Says that it writes.
    pub fn risking(self, risk: Risk) -> Self {
        Self { risk, ..self }
    }

    /// Gives an argument another default when a model calls, to keep the result short.
    pub fn tool_default(mut self, argument: &str, value: impl Into<Value>) -> Self {
        self.tool_defaults.insert(argument.to_owned(), value.into());
        self
    }

    /// Names arguments, and fields of the result at any depth, that are of no use to a model.
    pub fn tool_omits(self, tool_omissions: &'static [&'static str]) -> Self {
        Self {
            tool_omissions,
            ..self
        }
    }

    /// The schema of all its arguments, short and without references.
    pub fn parameters(&self) -> &Value {
        self.inline_arguments
            .get_or_init(|| schema::compact(self.arguments))
    }

    /// The operation as a model is shown it.
    pub fn tool_spec(&self) -> ToolSpec {
        let mut parameters = self.parameters().clone();
        if let Some(properties) = parameters["properties"].as_object_mut() {
            properties.retain(|name, _| !self.tool_omissions.contains(&name.as_str()));
            for (name, property) in properties {
                if let Some(fields) = property
                    .as_object_mut()
                    .filter(|_| EVIDENT.contains(&name.as_str()))
                {
                    fields.shift_remove("description");
                }
                if let Some(default) = self.tool_defaults.get(name) {
                    property["default"] = default.clone();
                }
            }
        }
        ToolSpec {
            name: self.name.to_owned(),
            description: self.description.to_owned(),
            parameters,
        }
    }

    /// Runs it, if the caller may and the arguments fit.
    pub async fn call(&self, call: Call, arguments: Value) -> Result<Value, Failure> {
        self.run(call, self.checked(arguments)?).await
    }

    /// [`call`](Self::call) for a model: as a tool whoever the caller is, and with a compact result.
    pub async fn call_as_tool(&self, mut call: Call, arguments: Value) -> Result<Value, Failure> {
        call.caller.role = Role::Tool;
        let mut given = self.tool_defaults.clone();
        given.extend(self.checked(arguments)?);
        let mut result = self.run(call, given).await?;
        prune(&mut result, self.tool_omissions);
        if result
            .to_string()
            .chars()
            .nth(MAX_TOOL_RESULT_CHARS)
            .is_some()
        {
            let message = format!("the result is longer than {MAX_TOOL_RESULT_CHARS} characters");
            return Err(Failure::new(
                "result_too_large",
                message,
                "ask for less at a time",
            ));
        }
        Ok(result)
    }

    async fn run(&self, call: Call, arguments: Map<String, Value>) -> Result<Value, Failure> {
        let role = call.caller.role;
        if role == Role::Tool && self.audience == Audience::Person {
            return Err(Failure::for_the_person(self.name));
        }
        if call.caller.access == Access::Read && self.risk != Risk::Read {
            let message = format!("`{}` changes the vault, and access is read-only", self.name);
            return Err(Failure::new(
                "read_only",
                message,
                "the person can allow it with `--access ask`",
            ));
        }
        // The status is how one learns what the index is waiting for, so it always answers.
        let is_status = self.name == "status";
        let is_complete = call
            .service
            .has_caught_up(if is_status {
                Duration::ZERO
            } else {
                FIRST_SCAN_PATIENCE
            })
            .await;
        if !is_status {
            call.service.check_vault()?;
        }
        let result = AssertUnwindSafe((self.handler)(call, arguments.into()))
            .catch_unwind()
            .await;
        match result.unwrap_or_else(|_| Err(panicked(self.name))) {
            Ok(mut result) if !is_complete && result.is_object() => {
                result["indexing"] = STILL_INDEXING.into();
                // Unread notes have not been counted, but whoever waits for 0 must not stop here.
                if result.get("pending").is_some_and(|pending| pending == 0) {
                    result["pending"] = 1.into();
                }
                Ok(result)
            }
            Ok(result) => Ok(result),
            Err(failure) if failure.code == BAD_ARGUMENTS && failure.hint.is_none() => {
                Err(self.misfit(failure.message))
            }
            Err(failure) if !is_complete && failure.code == "note_not_found" => Err(Failure {
                hint: Some(STILL_INDEXING.into()),
                ..failure
            }),
            Err(failure) => Err(failure.shown_to(role)),
        }
    }

    /// Refuses unknown arguments, since a misspelt filter would otherwise be silently ignored. An
    /// optional argument that is null counts as absent, which is what models mean by it.
    fn checked(&self, arguments: Value) -> Result<Map<String, Value>, Failure> {
        let mut arguments = match arguments {
            Value::Object(arguments) => arguments,
            Value::Null => Map::new(),
            _ => {
                return Err(self.misfit(format!(
                    "the arguments of `{}` must be a JSON object",
                    self.name
                )));
            }
        };
        if let Some(unknown) = arguments
            .keys()
            .find(|name| self.parameters()["properties"].get(name).is_none())
        {
            return Err(self.misfit(format!("`{}` has no argument `{unknown:.60}`", self.name)));
        }
        arguments.retain(|name, value| !value.is_null() || self.requires(name));
        Ok(arguments)
    }

    fn requires(&self, argument: &str) -> bool {
        self.parameters()["required"]
            .as_array()
            .is_some_and(|names| names.iter().any(|name| name == argument))
    }

    fn misfit(&self, message: String) -> Failure {
        let names = self.parameters()["properties"]
            .as_object()
            .into_iter()
            .flat_map(Map::keys);
        let names: Vec<_> = names
            .map(|name| {
                format!(
                    "{name}{}",
                    if self.requires(name) {
                        " (required)"
                    } else {
                        ""
                    }
                )
            })
            .collect();
        let names = if names.is_empty() {
            "no arguments".to_owned()
        } else {
            names.join(", ")
        };
        Failure::new(BAD_ARGUMENTS, message, format!("it takes {names}"))
    }
}

/// A panic's own message may quote a note, so it goes to stderr alone.
fn panicked(name: &str) -> Failure {
    Failure::internal(format_args!("`{name}` panicked"))
}

/// By way of text, because `to_value` widens an `f32` and so spells 0.1 with seventeen digits.
pub(super) fn to_json(value: &impl Serialize) -> Result<Value, Failure> {
    serde_json::to_vec(value)
        .and_then(|text| serde_json::from_slice(&text))
        .map_err(Failure::internal)
}

fn prune(value: &mut Value, omissions: &[&str]) {
    match value {
        Value::Object(fields) => {
            fields.retain(|name, field| !field.is_null() && !omissions.contains(&name.as_str()));
            fields
                .values_mut()
                .for_each(|field| prune(field, omissions));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| prune(item, omissions)),
        _ => {}
    }
}
