//! From settings and command-line flags to one model at one address.

use std::net::IpAddr;
use std::time::Duration;

use notegraph_vault::Home;
use reqwest::{RequestBuilder, Url};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::wire::wire;
use super::{Key, KeySource, Keys, Protocol, Provider};
use crate::provider::{Error, Result};

/// The `[chat]` section of the settings.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ChatSettings {
    /// PROVIDER:MODEL that writes answers; `config setup` sets it (default: none, they are quoted).
    pub model: Option<String>,
    /// The address of that model's provider.
    pub url: Option<String>,
    /// The model's context size (default 128000; for a local server what it reports, else 8192).
    pub context_tokens: Option<usize>,
    /// The longest reply to ask for.
    pub max_output_tokens: Option<u32>,
    /// How hard a reasoning model thinks: low, medium or high.
    pub thinking: Option<Thinking>,
    /// How long the server may stay silent (default 180, or 600 for a local server).
    pub timeout_seconds: Option<u64>,
    /// How often a passing fault is tried again (default 3).
    pub retries: Option<u32>,
}

/// How hard a reasoning model should think.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Thinking {
    /// Briefly.
    Low,
    /// As its maker recommends.
    Medium,
    /// At length.
    High,
}

/// A choice of model that overrides the settings. It must come from the person, never from a tool.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ChatChoice {
    /// `PROVIDER:MODEL`, or `none` for quoted answers.
    pub chat: Option<String>,
    /// The provider's address.
    pub chat_url: Option<String>,
    /// The environment variable that holds the key for that address.
    pub chat_key_env: Option<String>,
}

/// One model at one address, with its key and limits.
#[derive(Clone, Debug)]
pub struct Endpoint {
    /// Who serves it.
    pub provider: &'static Provider,
    /// The provider's name for it.
    pub model: String,
    /// The base of every request.
    pub url: Url,
    /// The key that was set up for this address.
    pub key: Option<Key>,
    /// The context size.
    pub context_tokens: usize,
    /// Whether that is only the default for a local server, which can be asked.
    pub is_context_guessed: bool,
    /// The longest reply to ask for.
    pub max_output_tokens: Option<u32>,
    /// How hard to think; the model's own default if unset.
    pub thinking: Option<Thinking>,
    /// How long the server may stay silent.
    pub timeout: Duration,
    /// How often a passing fault is tried again.
    pub retries: u32,
}

impl Endpoint {
    /// The endpoint for `PROVIDER:MODEL`, or `PROVIDER` alone, with default limits and no key.
    pub fn new(spec: &str, url: Option<&str>) -> Result<Self> {
        let (provider, model) = split_spec(spec)?;
        let url = base_url(provider, url.or(provider.url).ok_or(Error::MissingUrl)?)?;
        // Programs on the person's own machine have small contexts and read a prompt slowly.
        let (context_tokens, seconds) = if provider.key_env.is_some() {
            (128_000, 180)
        } else {
            (8192, 600)
        };
        Ok(Self {
            provider,
            model: model.to_owned(),
            url,
            key: None,
            context_tokens,
            is_context_guessed: provider.key_env.is_none(),
            max_output_tokens: None,
            thinking: None,
            timeout: Duration::from_secs(seconds),
            retries: 3,
        })
    }

    /// The model that the person chose, by flag or in the settings; `None` if they chose none.
    pub fn chosen(home: &Home, choice: &ChatChoice) -> Result<Option<Self>> {
        Self::chosen_provider(home, choice, None)?
            .map(Self::with_model)
            .transpose()
    }

    /// The endpoint of a model that does something other than chat, with the key for its address.
    pub fn for_service(
        home: &Home,
        model: Option<String>,
        url: Option<String>,
    ) -> Result<Option<Self>> {
        let settings = ChatSettings {
            model,
            url,
            ..ChatSettings::default()
        };
        let env = |name: &str| std::env::var(name).ok();
        let endpoint = Self::resolve(
            &settings,
            &ChatChoice::default(),
            None,
            &Keys::open(home)?,
            &env,
        )?;
        endpoint.map(Self::with_model).transpose()
    }

    /// Itself, if it names a model and not just a provider.
    pub fn with_model(self) -> Result<Self> {
        if self.model.is_empty() {
            Err(Error::MissingModel(self.provider.name))
        } else {
            Ok(self)
        }
    }

    /// As [`Self::chosen`], but a provider with no model will do, and a `key` outranks any other.
    pub(super) fn chosen_provider(
        home: &Home,
        choice: &ChatChoice,
        key: Option<Key>,
    ) -> Result<Option<Self>> {
        let settings: ChatSettings = home.settings()?.section("chat")?;
        Self::resolve(&settings, choice, key, &Keys::open(home)?, &|name| {
            std::env::var(name).ok()
        })
    }

    pub(super) fn resolve(
        settings: &ChatSettings,
        choice: &ChatChoice,
        key: Option<Key>,
        keys: &Keys,
        env: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Option<Self>> {
        let spec = match choice
            .chat
            .as_ref()
            .or(settings.model.as_ref())
            .map(|spec| spec.trim())
        {
            None if choice.chat_url.is_some() => return Err(Error::NoChatModel),
            None | Some("" | "none") => return Ok(None),
            Some(spec) => spec,
        };
        let provider = split_spec(spec)?.0;
        // The saved address and sizes describe the saved provider, and would mislead any other.
        let is_saved = settings
            .model
            .as_deref()
            .and_then(|saved| split_spec(saved).ok())
            .is_some_and(|saved| saved.0 == provider);
        let saved = if is_saved || settings.model.is_none() {
            settings
        } else {
            &ChatSettings::default()
        };
        let mut endpoint = Self::new(spec, choice.chat_url.as_deref().or(saved.url.as_deref()))?;
        endpoint.context_tokens = saved
            .context_tokens
            .map_or(endpoint.context_tokens, |tokens| tokens.max(512));
        endpoint.is_context_guessed &= saved.context_tokens.is_none();
        endpoint.max_output_tokens = saved.max_output_tokens;
        endpoint.thinking = saved.thinking;
        endpoint.timeout = settings
            .timeout_seconds
            .map_or(endpoint.timeout, |seconds| {
                Duration::from_secs(seconds.max(1))
            });
        endpoint.retries = settings.retries.unwrap_or(endpoint.retries);

        if choice.chat_key_env.as_ref().is_some_and(|name| {
            name.len() > 64 || name.contains(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        }) {
            return Err(Error::BadKeyVariable);
        }
        let named = key
            .map(KeySource::Value)
            .or(choice.chat_key_env.clone().map(KeySource::Env));
        let usual = endpoint
            .usual_key_env()
            .map(|name| KeySource::Env(name.to_owned()));
        endpoint.key = match named
            .or_else(|| keys.get(&endpoint.origin()).cloned())
            .or(usual)
        {
            None => None,
            Some(KeySource::Value(key)) => Some(key),
            Some(KeySource::Env(name)) => {
                let value = env(&name).filter(|value| !value.trim().is_empty());
                Some(Key::new(&value.ok_or_else(|| Error::MissingKey {
                    origin: endpoint.origin(),
                    variable: name,
                })?)?)
            }
        };
        Ok(Some(endpoint))
    }

    /// The provider's usual variable, which holds a key for its usual host and for no other.
    pub fn usual_key_env(&self) -> Option<&'static str> {
        let usual = Url::parse(self.provider.url?).ok()?;
        self.provider
            .key_env
            .filter(|_| usual.origin() == self.url.origin())
    }

    /// Scheme, host and port: what a key is bound to, and all of the address that errors show.
    pub fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    /// Whether the server is on this machine.
    pub fn is_loopback(&self) -> bool {
        self.url.host_str() == Some("localhost")
            || ip_address(&self.url).is_some_and(|ip| ip.is_loopback())
    }

    /// Adds the key to a request, as this provider wants it.
    pub fn authorize(&self, request: RequestBuilder) -> RequestBuilder {
        wire(self.provider.protocol).authorize(request, self.key.as_ref().map(Key::expose))
    }

    /// The address of `path`, which may carry a query of its own.
    pub fn join(&self, path: &str) -> Url {
        let (path, query) = path
            .split_once('?')
            .map_or((path, None), |(path, query)| (path, Some(query)));
        let mut url = self.url.clone();
        url.set_path(&format!("{}{path}", self.url.path().trim_end_matches('/')));
        let queries: Vec<&str> = self.url.query().into_iter().chain(query).collect();
        url.set_query((!queries.is_empty()).then(|| queries.join("&")).as_deref());
        url
    }
}

fn split_spec(spec: &str) -> Result<(&'static Provider, &str)> {
    let (name, model) = spec.split_once(':').unwrap_or((spec, ""));
    let provider =
        Provider::named(name.trim()).ok_or_else(|| Error::UnknownProvider(name.to_owned()))?;
    Ok((provider, model.trim()))
}

/// The address, if the host is written as one.
pub fn ip_address(url: &Url) -> Option<IpAddr> {
    url.host_str()?.trim_matches(['[', ']']).parse().ok()
}

/// Takes an address as people copy it: with no scheme, no version, or the whole path of a request.
fn base_url(provider: &Provider, typed: &str) -> Result<Url> {
    let typed = typed.trim();
    let has_scheme = typed.contains("://");
    let mut url = Url::parse(&if has_scheme {
        typed.to_owned()
    } else {
        format!("http://{typed}")
    })
    .map_err(|error| Error::BadUrl(error.to_string()))?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(Error::BadUrl(
            "it must begin with http:// or https://".into(),
        ));
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Error::BadUrl("it holds a user name or password".into()));
    }
    if !has_scheme
        && url.port().is_none()
        && url.host_str() != Some("localhost")
        && ip_address(&url).is_none()
    {
        url.set_scheme("https")
            .expect("http and https are interchangeable");
    }
    let (endings, version): (&[&str], _) = match provider.protocol {
        Protocol::Ollama => (&["/chat/completions", "/chat", "/api", "/v1"], ""),
        Protocol::Gemini => (&["/models"], "/v1beta"),
        _ => (&["/chat/completions", "/responses", "/messages"], "/v1"),
    };
    let whole = url.path().trim_end_matches('/');
    let path = endings.iter().fold(whole, |path, ending| {
        path.strip_suffix(ending).unwrap_or(path)
    });
    let path = if whole.is_empty() { version } else { path }.to_owned();
    url.set_path(&path);
    Ok(url)
}
