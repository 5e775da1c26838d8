//! The tool through which a model reaches those that are not in the core.
//!
//! It lists them by name and passes calls on, so the declared tools stay the same for a whole
//! conversation: providers cache them, and some bind the model's reasoning to them.

use notegraph_answer::{Code, Failure, Result};
use notegraph_llm::provider::ToolSpec;
use serde_json::{Value, json};

pub(super) const NAME: &str = "use_tool";
/// How many arguments of each tool are named.
const MAX_NAMED_ARGUMENTS: usize = 4;

/// What a call of `use_tool` is for.
pub(super) enum Wanted {
    /// To run a tool with these arguments.
    Run(String, Value),
    /// To read the description and schema of a tool.
    Help(String),
}

impl Wanted {
    pub fn of(mut call: Value) -> Result<Self> {
        let Some(tool) = call["tool"].as_str().map(str::to_owned) else {
            let hint = "it takes tool (required), arguments";
            return Err(Failure::new(
                Code::BadArguments,
                "`use_tool` needs the name of a tool",
                hint,
            ));
        };
        let fields = call.as_object_mut().expect("only an object has a `tool`");
        fields.shift_remove("tool");
        // Small models write the arguments as JSON text, or beside the name.
        Ok(match fields.shift_remove("arguments") {
            Some(Value::String(text)) => {
                Self::Run(tool, serde_json::from_str(&text).unwrap_or(text.into()))
            }
            None | Some(Value::Null) if fields.is_empty() => Self::Help(tool),
            None | Some(Value::Null) => Self::Run(tool, call),
            Some(arguments) => Self::Run(tool, arguments),
        })
    }
}

/// The declaration of `use_tool`, which leads to `others`.
pub(super) fn spec(others: &[ToolSpec]) -> ToolSpec {
    let listed: Vec<String> = others.iter().map(signature).collect();
    ToolSpec {
        name: NAME.into(),
        description: format!(
            "Run another tool. Leave out `arguments` to read all about any tool. The others: {}",
            listed.join(" ")
        ),
        parameters: json!({
            "type": "object",
            "properties": {
                "tool": {"type": "string"},
                "arguments": {"type": "object", "properties": {}, "additionalProperties": true},
            },
            "required": ["tool"],
        }),
    }
}

/// Such as `move(from,to)`. The required arguments come first.
fn signature(tool: &ToolSpec) -> String {
    let properties = tool.parameters["properties"].as_object();
    let names = properties
        .into_iter()
        .flat_map(|properties| properties.keys());
    let mut names: Vec<&str> = names.map(String::as_str).collect();
    let required = tool.parameters["required"].as_array();
    names.sort_by_key(|name| !required.is_some_and(|required| required.contains(&json!(name))));
    if names.len() > MAX_NAMED_ARGUMENTS {
        names.truncate(MAX_NAMED_ARGUMENTS);
        names.push("…");
    }
    format!("{}({})", tool.name, names.join(","))
}
