//! Embedding servers: Ollama, and anything that speaks OpenAI's `/embeddings`.

use std::io::Read;
use std::net::IpAddr;
use std::path::Path;
use std::time::Duration;

use reqwest::blocking::Client;
use reqwest::{StatusCode, Url, header, redirect};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::root_cause;
use crate::usage::Prefixes;
use crate::{Embedded, Embedder, Error, LoadOptions, ModelInfo, Result, dot, sample, unit};

const OLLAMA_URL: &str = "http://127.0.0.1:11434";
/// The most that common servers take by default.
const BATCH: usize = 32;
/// Servers do not say. Nearly every model reads this many.
const MAX_TOKENS: usize = 512;
/// No token is shorter than a byte, and OpenAI refuses more than 8,192 of them.
const MAX_BYTES: usize = 8000;
/// Twice what a batch of 8,192 dimensions takes, written out in full.
const MAX_REPLY_BYTES: u64 = 16 << 20;
/// Its vector tells whether the model behind a name is still the same.
const PROBE: &str = "A heron stood in the shallows while the ferry crossed.";

/// How long to keep trying. Someone is waiting for a query, and nobody for a passage.
#[derive(Clone, Copy)]
struct Patience {
    attempts: u32,
    timeout: Duration,
    longest_pause: Duration,
}

const BRIEF: Patience = Patience {
    attempts: 2,
    timeout: Duration::from_secs(30),
    longest_pause: Duration::from_secs(1),
};
const LONG: Patience = Patience {
    attempts: 5,
    timeout: Duration::from_secs(300),
    longest_pause: Duration::from_secs(60),
};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Protocol {
    Ollama,
    OpenAi,
}

pub(crate) struct Remote {
    protocol: Protocol,
    model: String,
    url: Url,
    key: Option<String>,
    client: Client,
    prefixes: Prefixes,
    info: ModelInfo,
}

/// What was measured when a model was first seen.
#[derive(Serialize, Deserialize)]
struct Known {
    probe: Vec<f32>,
    info: ModelInfo,
}

/// An attempt that is worth repeating.
struct Setback {
    reason: String,
    pause: Option<Duration>,
}

impl Remote {
    pub(crate) fn load(protocol: Protocol, model: &str, options: &LoadOptions) -> Result<Self> {
        let no_endpoint = |reason: &str| Error::NoEndpoint {
            model: model.to_owned(),
            reason: reason.to_owned(),
        };
        let (base, path) = match (protocol, &options.endpoint) {
            (Protocol::Ollama, endpoint) => (
                endpoint
                    .as_ref()
                    .map_or(OLLAMA_URL, |endpoint| &endpoint.url),
                "/api/embed",
            ),
            (Protocol::OpenAi, Some(endpoint)) => (endpoint.url.as_str(), "/embeddings"),
            (Protocol::OpenAi, None) => return Err(no_endpoint("none is set")),
        };
        let url = Url::parse(base)
            .ok()
            .filter(|url| ["http", "https"].contains(&url.scheme()));
        let mut url = url.ok_or_else(|| {
            no_endpoint("the one that is set does not start with http:// or https://")
        })?;
        url.set_path(&format!(
            "{}{path}",
            url.path().trim_end_matches('/').trim_end_matches(path)
        ));
        // Notes go to the chosen server alone: not where it redirects, nor through a proxy if it is local.
        let client = Client::builder()
            .redirect(redirect::Policy::none())
            .connect_timeout(Duration::from_secs(5));
        let client = if is_local(&url) {
            client.no_proxy()
        } else {
            client
        };
        let mut remote = Self {
            protocol,
            model: model.to_owned(),
            url,
            key: options
                .endpoint
                .as_ref()
                .and_then(|endpoint| endpoint.key.clone()),
            client: client
                .build()
                .map_err(|error| Error::inference(root_cause(&error)))?,
            prefixes: Prefixes::by_name(model),
            info: ModelInfo {
                max_tokens: MAX_TOKENS,
                ..ModelInfo::default()
            },
        };
        remote.info = remote.identify(&options.cache_dir)?;
        Ok(remote)
    }

    /// The stored facts if the server still gives the same vectors, else new ones under a new id.
    fn identify(&self, cache_dir: &Path) -> Result<ModelInfo> {
        let probe = self.embed("", &[PROBE], BRIEF)?.vectors.swap_remove(0);
        let name = format!("{:?}:{}", self.protocol, self.model);
        let path = cache_dir.join(format!(
            "{}.json",
            &blake3::hash(name.as_bytes()).to_hex()[..16]
        ));
        std::fs::create_dir_all(cache_dir).map_err(Error::io(cache_dir))?;
        let _lock = crate::prepared::lock(&path.with_extension("lock"))?;
        let known = std::fs::read(&path)
            .ok()
            .and_then(|bytes| serde_json::from_slice::<Known>(&bytes).ok());
        // Servers round differently from call to call.
        if let Some(known) = known
            .filter(|known| known.probe.len() == probe.len() && dot(&known.probe, &probe) > 0.99)
        {
            return Ok(known.info);
        }
        let id = crate::model_id(&self.model, blake3::hash(bytemuck::cast_slice(&probe)));
        let known = Known {
            probe,
            info: ModelInfo {
                id,
                ..sample::measure(self)?
            },
        };
        std::fs::write(&path, json!(known).to_string()).map_err(Error::io(&path))?;
        Ok(known.info)
    }

    fn embed(&self, prefix: &str, texts: &[&str], patience: Patience) -> Result<Embedded> {
        let input = texts
            .iter()
            .map(|text| match &text[..text.floor_char_boundary(MAX_BYTES)] {
                // Servers refuse an empty text.
                "" => format!("{prefix} "),
                text => format!("{prefix}{text}"),
            });
        let body = json!({"model": self.model, "input": input.collect::<Vec<_>>()});
        let mut attempt = 1;
        loop {
            match self.send(&body, patience.timeout)? {
                Ok(reply) => return self.read(&reply, texts.len()),
                Err(Setback { reason, .. }) if attempt == patience.attempts => {
                    return Err(Error::Unreachable {
                        server: self.server(),
                        reason,
                    });
                }
                Err(Setback { pause, .. }) => {
                    std::thread::sleep(
                        pause
                            .unwrap_or(Duration::from_millis(125 << attempt))
                            .min(patience.longest_pause),
                    );
                }
            }
            attempt += 1;
        }
    }

    fn send(&self, body: &Value, timeout: Duration) -> Result<std::result::Result<Value, Setback>> {
        let mut request = self
            .client
            .post(self.url.clone())
            .json(body)
            .timeout(timeout);
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        let answer = request
            .send()
            .map_err(std::io::Error::other)
            .and_then(|response| {
                let pause = response
                    .headers()
                    .get(header::RETRY_AFTER)
                    .and_then(|value| value.to_str().ok()?.parse().ok());
                let (status, mut bytes) = (response.status(), Vec::new());
                response.take(MAX_REPLY_BYTES + 1).read_to_end(&mut bytes)?;
                Ok((status, pause.map(Duration::from_secs), bytes))
            });
        let (status, pause, bytes) = match answer {
            Ok(answer) => answer,
            Err(error) => {
                return Ok(Err(Setback {
                    reason: root_cause(&error),
                    pause: None,
                }));
            }
        };
        if bytes.len() as u64 > MAX_REPLY_BYTES {
            return Err(self.refused(format!(
                "sent more than the limit of {} MiB",
                MAX_REPLY_BYTES >> 20
            )));
        }
        let reply: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if status.is_success() {
            return Ok(Ok(reply));
        }
        let mut reason = format!("answered {status}");
        if let Some(message) = reply["error"]["message"]
            .as_str()
            .or(reply["error"].as_str())
        {
            let message = self.key.as_ref().map_or_else(
                || message.to_owned(),
                |key| message.replace(key, "(the key)"),
            );
            reason = format!("{reason}: {}", &message[..message.floor_char_boundary(300)]);
        }
        let may_pass = [StatusCode::REQUEST_TIMEOUT, StatusCode::TOO_MANY_REQUESTS]
            .contains(&status)
            || status.is_server_error() && status != StatusCode::NOT_IMPLEMENTED;
        if may_pass {
            Ok(Err(Setback {
                reason: format!("it {reason}"),
                pause,
            }))
        } else {
            Err(self.refused(reason))
        }
    }

    fn read(&self, reply: &Value, count: usize) -> Result<Embedded> {
        let (rows, tokens): (Vec<&Value>, _) = match self.protocol {
            Protocol::Ollama => (
                reply["embeddings"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .collect(),
                &reply["prompt_eval_count"],
            ),
            Protocol::OpenAi => {
                let mut rows: Vec<_> = reply["data"].as_array().into_iter().flatten().collect();
                rows.sort_by_key(|row| row["index"].as_u64());
                (
                    rows.into_iter().map(|row| &row["embedding"]).collect(),
                    &reply["usage"]["prompt_tokens"],
                )
            }
        };
        if rows.len() != count {
            return Err(self.refused(format!("gave {} vectors for {count} texts", rows.len())));
        }
        let vector = |row: &Value| {
            let vector = Vec::<f32>::deserialize(row)
                .ok()
                .and_then(|vector| unit(vector).ok());
            match vector
                .ok_or_else(|| self.refused("gave something that is not a vector".to_owned()))?
            {
                // The dimensions are not known yet while the model is being identified.
                vector if [0, vector.len()].contains(&self.info.dimensions) => Ok(vector),
                vector => Err(self.refused(format!(
                    "now gives {} dimensions, not {}",
                    vector.len(),
                    self.info.dimensions
                ))),
            }
        };
        Ok(Embedded {
            vectors: rows.into_iter().map(vector).collect::<Result<_>>()?,
            tokens: tokens.as_u64().unwrap_or(0) as usize,
        })
    }

    /// The address without anything that might be secret.
    fn server(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    fn refused(&self, reason: String) -> Error {
        Error::Refused {
            server: self.server(),
            reason,
        }
    }
}

impl Embedder for Remote {
    fn info(&self) -> &ModelInfo {
        &self.info
    }

    fn embed_passages(&self, texts: &[&str]) -> Result<Embedded> {
        texts
            .chunks(BATCH)
            .map(|batch| self.embed(&self.prefixes.passage, batch, LONG))
            .collect()
    }

    fn embed_query(&self, text: &str) -> Result<Vec<f32>> {
        Ok(self
            .embed(&self.prefixes.query, &[text], BRIEF)?
            .vectors
            .swap_remove(0))
    }
}

fn is_local(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost"
        || host
            .parse::<IpAddr>()
            .is_ok_and(|address| address.is_loopback() || address.is_unspecified())
}
