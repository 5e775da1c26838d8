//! The providers that can be named in `PROVIDER:MODEL`.

use schemars::JsonSchema;
use serde::Serialize;

/// The format that a server speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Protocol {
    /// Anthropic's Messages API.
    Anthropic,
    /// OpenAI's Responses API.
    Responses,
    /// OpenAI's Chat Completions API, which most other servers copy.
    Chat,
    /// Chat Completions with Mistral's stricter rules for ids and order.
    Mistral,
    /// Google's `generateContent`.
    Gemini,
    /// Ollama's own API, the only one that can set its context size.
    Ollama,
}

/// A service or program that serves chat models.
#[derive(Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Provider {
    /// What the person types before the colon.
    pub name: &'static str,
    /// The format that it speaks.
    pub protocol: Protocol,
    /// Where it is, unless the person says otherwise.
    pub url: Option<&'static str>,
    /// The variable that holds the key for `url`, where one is needed.
    pub key_env: Option<&'static str>,
}

const fn hosted(
    name: &'static str,
    protocol: Protocol,
    url: &'static str,
    key: &'static str,
) -> Provider {
    Provider {
        name,
        protocol,
        url: Some(url),
        key_env: Some(key),
    }
}

const fn local(name: &'static str, protocol: Protocol, url: &'static str) -> Provider {
    Provider {
        name,
        protocol,
        url: Some(url),
        key_env: None,
    }
}

/// Every provider, in the order that they are offered.
pub const PROVIDERS: &[Provider] = &[
    hosted(
        "anthropic",
        Protocol::Anthropic,
        "https://api.anthropic.com/v1",
        "ANTHROPIC_API_KEY",
    ),
    hosted(
        "openai",
        Protocol::Responses,
        "https://api.openai.com/v1",
        "OPENAI_API_KEY",
    ),
    hosted(
        "gemini",
        Protocol::Gemini,
        "https://generativelanguage.googleapis.com/v1beta",
        "GEMINI_API_KEY",
    ),
    hosted(
        "mistral",
        Protocol::Mistral,
        "https://api.mistral.ai/v1",
        "MISTRAL_API_KEY",
    ),
    hosted(
        "deepseek",
        Protocol::Chat,
        "https://api.deepseek.com/v1",
        "DEEPSEEK_API_KEY",
    ),
    hosted(
        "openrouter",
        Protocol::Chat,
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
    ),
    local("ollama", Protocol::Ollama, "http://127.0.0.1:11434"),
    local("lmstudio", Protocol::Chat, "http://127.0.0.1:1234/v1"),
    local("llamacpp", Protocol::Chat, "http://127.0.0.1:8080/v1"),
    Provider {
        name: "compatible",
        protocol: Protocol::Chat,
        url: None,
        key_env: None,
    },
];

impl Provider {
    /// The provider of this name, in any case.
    pub fn named(name: &str) -> Option<&'static Provider> {
        PROVIDERS
            .iter()
            .find(|provider| provider.name.eq_ignore_ascii_case(name))
    }
}
