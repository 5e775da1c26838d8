//! The choice of a chat model.

use notegraph_vault::Home;
use serde_json::json;

use super::{Audience, Call, Events, Nothing, Operation};
use crate::provider::{self, Setup, Ticket};

fn home(call: &Call) -> &Home {
    call.engine().vault().home()
}

pub(super) fn all() -> Vec<Operation> {
    vec![chat_status(), chat_models(), set_up_chat()]
}

fn chat_status() -> Operation {
    let description =
        "The chosen chat model, the providers on offer, and the tokens spent with each model.";
    Operation::blocking(
        "chat_status",
        Audience::Person,
        description,
        |call, Nothing {}| {
            let settings: provider::ChatSettings = home(call).settings()?.section("chat")?;
            Ok(
                json!({"model": settings.model, "url": settings.url, "providers": provider::PROVIDERS, "tokens": provider::totals(home(call))?}),
            )
        },
    )
}

fn chat_models() -> Operation {
    Operation::streaming(
        "chat_models",
        Audience::Person,
        "List a provider's models.",
        |call, setup: Setup, _: Events<()>| async move {
            Ok(json!({"models": setup.models(home(&call)).await?}))
        },
    )
}

fn set_up_chat() -> Operation {
    let description = "Try a chat model and, if it answers, make it the default. The model `none` goes back to quoting.";
    Operation::streaming(
        "set_up_chat",
        Audience::Person,
        description,
        |call, setup: Setup, _: Events<()>| async move {
            let ticket = Ticket::take(home(&call))?;
            let trial = if setup.choice.chat.as_deref() == Some("none") {
                None
            } else {
                Some(setup.test(home(&call)).await?)
            };
            setup.save(home(&call), ticket)?;
            Ok(json!({"trial": trial}))
        },
    )
}
