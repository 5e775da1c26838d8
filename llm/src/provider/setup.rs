//! Choosing a provider: try it, then remember it.

use std::time::Instant;

use notegraph_vault::Home;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    ChatChoice, ChatModel, ChatRequest, ChatSettings, Endpoint, HttpModel, Key, KeySource, Keys,
    Message, Metered, Ticket, Usage,
};
use crate::provider::{Error, Result};

/// Settings that describe one provider's model, and would mislead the next.
const OF_ONE_PROVIDER: [&str; 4] = [
    "chat.url",
    "chat.context_tokens",
    "chat.max_output_tokens",
    "chat.thinking",
];

/// A provider to set up.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Setup {
    /// The model, its address, and the variable that holds its key.
    #[serde(flatten)]
    pub choice: ChatChoice,
    /// The key itself, to be stored for that address alone.
    #[schemars(with = "Option<String>")]
    pub key: Option<Key>,
}

/// How a model answered a greeting.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Trial {
    /// `provider:model`.
    pub model: String,
    /// Where it is.
    pub origin: String,
    /// What it said.
    pub reply: String,
    /// How long it took.
    pub seconds: f32,
    /// What it cost.
    pub usage: Usage,
}

impl Setup {
    /// The endpoint that this would save, which need not name a model yet.
    pub fn endpoint(&self, home: &Home) -> Result<Endpoint> {
        let key = self
            .key
            .as_ref()
            .map(|key| Key::new(key.expose()))
            .transpose()?;
        Endpoint::chosen_provider(home, &self.choice, key)?.ok_or(Error::NoChatModel)
    }

    /// The models that the provider offers.
    pub async fn models(&self, home: &Home) -> Result<Vec<String>> {
        Ok(HttpModel::new(self.endpoint(home)?)?.list_models().await?)
    }

    /// Sends the model a greeting, and no note.
    pub async fn test(&self, home: &Home) -> Result<Trial> {
        let endpoint = Endpoint {
            retries: 0,
            ..self.endpoint(home)?.with_model()?
        };
        let origin = endpoint.origin();
        let started = Instant::now();
        let model = Metered::new(HttpModel::new(endpoint)?, home);
        let request = ChatRequest {
            messages: vec![Message::user("Reply with the one word: ready")],
            ..ChatRequest::default()
        };
        let reply = model.complete(&request, &mut |_| {}).await?;
        let seconds = started.elapsed().as_secs_f32();
        Ok(Trial {
            model: model.id().into(),
            origin,
            reply: reply.turn.text,
            seconds,
            usage: reply.usage,
        })
    }

    /// Makes it the default, unless a choice with a later ticket has been saved. With the model
    /// `none`, answers are quoted again.
    pub fn save(&self, home: &Home, ticket: Ticket) -> Result<()> {
        ticket.redeem(|| self.write_settings(home))
    }

    fn write_settings(&self, home: &Home) -> Result<()> {
        let mut settings = home.settings()?;
        let before = settings
            .section::<ChatSettings>("chat")?
            .model
            .unwrap_or_default();
        let endpoint = match self.endpoint(home) {
            Err(Error::NoChatModel) if self.choice.chat.is_some() => None,
            endpoint => Some(endpoint?.with_model()?),
        };
        if endpoint.as_ref().is_none_or(|endpoint| {
            !before
                .to_lowercase()
                .starts_with(&format!("{}:", endpoint.provider.name))
        }) {
            OF_ONE_PROVIDER
                .into_iter()
                .for_each(|key| drop(settings.unset(key)));
        }
        settings.unset("chat.model");
        if let Some(endpoint) = endpoint {
            let stored = endpoint
                .key
                .clone()
                .filter(|_| self.key.is_some())
                .map(KeySource::Value);
            if let Some(source) = stored.or(self.choice.chat_key_env.clone().map(KeySource::Env)) {
                Keys::open(home)?.set(&endpoint.origin(), Some(source))?;
            }
            settings.set(
                "chat.model",
                format!("{}:{}", endpoint.provider.name, endpoint.model).into(),
            );
            if endpoint.provider.url != Some(endpoint.url.as_str().trim_end_matches('/')) {
                settings.set("chat.url", endpoint.url.as_str().into());
            } else {
                settings.unset("chat.url");
            }
        }
        Ok(settings.save()?)
    }
}
