//! Calls, by name and as the person, the operations that need a runtime: those that reach the network
//! or start a program.

use std::sync::Arc;

use notegraph_agent::ops::{
    Call, Caller, Service, {self},
};
use notegraph_edit::history::Applied;
use serde_json::Value;
use tokio::runtime::Runtime;

use super::output::notice;
use super::{Context, Outcome, Result, changes, chat};

/// The result of the operation `name`. Ctrl-C cancels it.
pub(super) fn call(context: &Context, name: &str, arguments: Value) -> Result<Value> {
    call_on(
        &chat::runtime()?,
        Service::new(Arc::new(context.text_engine()?)),
        name,
        arguments,
    )
}

/// [`call`], for a command that has the vault open already.
pub(super) fn call_on(
    runtime: &Runtime,
    service: Arc<Service>,
    name: &str,
    arguments: Value,
) -> Result<Value> {
    let call = Call::new(service, Caller::person());
    let cancel = call.cancel.clone();
    let operation = ops::operation(name)?;
    runtime.block_on(chat::stoppable(&cancel, operation.call(call, arguments)))
}

/// Runs an operation that writes, and lists its files.
pub(super) fn edit(context: &Context, name: &str, arguments: Value) -> Result<Outcome> {
    let result = call(context, name, arguments)?;
    let applied: Applied = serde_json::from_value(result.clone()).map_err(std::io::Error::from)?;
    changes::report_as(context, &result, &applied, "undo")
}

/// A text field of a result, safe for a terminal.
pub(super) fn field(value: &Value, name: &str) -> String {
    super::output::plain(value[name].as_str().unwrap_or_default()).into_owned()
}

/// The items of a list in a result.
pub(super) fn items<'a>(value: &'a Value, name: &str) -> &'a [Value] {
    value[name].as_array().map_or(&[], Vec::as_slice)
}

/// Says so if nothing was found.
pub(super) fn conclude(found: bool) -> Outcome {
    if !found {
        notice("Nothing found.");
    }
    Outcome::found(found)
}
