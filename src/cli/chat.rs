//! What the commands that use a chat model share: its flags, and waiting for it.

use std::sync::Arc;

use notegraph_llm::provider::{
    CancellationToken, ChatChoice, ChatModel, Usage, {self},
};

use super::{Context, Result};

#[derive(Clone, Default, clap::Args)]
pub(super) struct ChatArgs {
    /// The chat model, such as ollama:gemma3, or `none` [default: the one from `config setup`]
    #[arg(long, value_name = "PROVIDER:MODEL")]
    pub chat: Option<String>,
    /// The provider's address
    #[arg(long, value_name = "URL", visible_alias = "url")]
    pub chat_url: Option<String>,
    /// The environment variable that holds the key for that address
    #[arg(long, value_name = "NAME", visible_alias = "key-env")]
    pub chat_key_env: Option<String>,
}

impl ChatArgs {
    pub fn choice(&self) -> ChatChoice {
        let Self {
            chat,
            chat_url,
            chat_key_env,
        } = self.clone();
        ChatChoice {
            chat,
            chat_url,
            chat_key_env,
        }
    }

    /// The model that these flags or the settings name, if any.
    pub fn model(&self, context: &Context) -> Result<Option<Arc<dyn ChatModel>>> {
        Ok(provider::connect(&context.home, &self.choice())?)
    }
}

/// A runtime for a command that waits on one model.
pub(super) fn runtime() -> Result<tokio::runtime::Runtime> {
    Ok(tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?)
}

/// Runs `work` to its end. Ctrl-C cancels `cancel`, which `work` must heed; from then on it no longer
/// ends the process.
pub(super) async fn stoppable<T>(cancel: &CancellationToken, work: impl Future<Output = T>) -> T {
    let stop = async {
        if tokio::signal::ctrl_c().await.is_ok() {
            cancel.cancel();
        }
        std::future::pending().await
    };
    tokio::select! {
        done = work => done,
        never = stop => never,
    }
}

pub(super) fn tokens(usage: Usage) -> String {
    if usage == Usage::default() {
        return "no tokens counted".into();
    }
    let cached = if usage.cached > 0 {
        format!(" ({} cached)", usage.cached)
    } else {
        String::new()
    };
    format!("{} tokens in{cached}, {} out", usage.input, usage.output)
}
