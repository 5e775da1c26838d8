//! The media endpoints of OpenAI, of servers that copy them, and of Gemini.

use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use notegraph_answer::{Code, Failure, Result};
use notegraph_llm::provider::{Endpoint, Protocol, client_builder};
use notegraph_vault::Vault;
use reqwest::multipart::{Form, Part};
use reqwest::{Client, RequestBuilder};
use serde_json::{Value, json};

use super::sound::Sound;
use crate::Settings;
use crate::integrations::{not_set_up, service, settings};

const TIME: Duration = Duration::from_secs(600);
/// The sample rate of bare speech that does not name its own.
const USUAL_RATE: u32 = 24_000;

/// A file to send.
pub(super) struct Upload {
    pub bytes: Vec<u8>,
    /// Such as `audio/wav`. What follows the slash is also its extension.
    pub media_type: String,
}

impl Upload {
    /// Its name in the vault is none of the provider's business.
    fn part(&self) -> Part {
        let name = self.media_type.replace('/', ".");
        Part::bytes(self.bytes.clone())
            .file_name(name)
            .mime_str(&self.media_type)
            .expect("it is one of a few known types")
    }

    fn inline(&self) -> Value {
        json!({"inlineData": {"mimeType": self.media_type, "data": BASE64_STANDARD.encode(&self.bytes)}})
    }
}

pub(super) struct MediaClient {
    endpoint: Endpoint,
    client: Client,
    voice: Option<String>,
}

/// What a provider is used for.
#[derive(Clone, Copy)]
pub(super) enum MediaService {
    Transcription,
    Images,
    Speech,
}

impl MediaClient {
    /// The provider that the settings name for `service`.
    pub fn of(vault: &Vault, service: MediaService) -> Result<Self> {
        let Settings {
            transcription,
            images,
            speech,
            ..
        } = settings(vault)?;
        let (section, model, url) = match service {
            MediaService::Transcription => {
                ("transcription", transcription.model, transcription.url)
            }
            MediaService::Images => ("images", images.model, images.url),
            MediaService::Speech => ("speech", speech.model, speech.url),
        };
        let voice = speech.voice;
        let unset = || {
            not_set_up(
                &format!("a model for {section}"),
                &format!("{section}.model PROVIDER:MODEL"),
            )
        };
        let endpoint = Endpoint::for_service(vault.home(), model, url)?.ok_or_else(unset)?;
        if matches!(
            endpoint.provider.protocol,
            Protocol::Anthropic | Protocol::Ollama
        ) {
            let message = format!("{} offers no {section}", endpoint.provider.name);
            return Err(Failure::new(
                Code::NotSetUp,
                message,
                "use openai, gemini or compatible",
            ));
        }
        let client = client_builder(&endpoint.url, endpoint.is_loopback())
            .timeout(TIME)
            .build();
        Ok(Self {
            client: client.map_err(|error| service::unreachable(endpoint.provider.name, error))?,
            endpoint,
            voice,
        })
    }

    pub fn name(&self) -> &'static str {
        self.endpoint.provider.name
    }

    fn is_gemini(&self) -> bool {
        self.endpoint.provider.protocol == Protocol::Gemini
    }

    async fn post(
        &self,
        path: &str,
        body: impl Fn(RequestBuilder) -> RequestBuilder + Sync,
    ) -> Result<Vec<u8>> {
        let key = self.endpoint.key.as_ref();
        let request = || {
            self.endpoint
                .authorize(body(self.client.post(self.endpoint.join(path))))
        };
        service::send(self.name(), request, key).await
    }

    /// The parts of Gemini's reply, if it is whole.
    async fn generate(&self, parts: Vec<Value>, config: Value) -> Result<Vec<Value>> {
        let body =
            json!({"contents": [{"role": "user", "parts": parts}], "generationConfig": config});
        let path = format!("/models/{}:generateContent", self.endpoint.model);
        let reply = service::json(
            self.name(),
            &self.post(&path, |request| request.json(&body)).await?,
        )?;
        let candidate = &reply["candidates"][0];
        match candidate["finishReason"]
            .as_str()
            .or(reply["promptFeedback"]["blockReason"].as_str())
        {
            Some("STOP") | None => {
                let parts = candidate["content"]["parts"]
                    .as_array()
                    .into_iter()
                    .flatten();
                Ok(parts
                    .filter(|part| part["thought"] != true)
                    .cloned()
                    .collect())
            }
            Some(reason) => Err(service::lacking(
                self.name(),
                &format!("whole reply ({reason:.40})"),
            )),
        }
    }

    fn decoded(&self, data: Option<&str>, what: &str) -> Result<Vec<u8>> {
        data.and_then(|data| BASE64_STANDARD.decode(data).ok())
            .ok_or_else(|| service::lacking(self.name(), what))
    }

    pub async fn transcribe(&self, audio: &Upload, language: Option<&str>) -> Result<String> {
        if self.is_gemini() {
            let known = language
                .map(|code| format!(" ({code})"))
                .unwrap_or_default();
            let order = json!({"text": format!("Transcribe this recording word for word, in its own language{known}. Reply with the words alone.")});
            let parts = self
                .generate(vec![order, audio.inline()], json!({}))
                .await?;
            return Ok(parts
                .iter()
                .filter_map(|part| part["text"].as_str())
                .collect());
        }
        // The gpt-transcribe models take a list of languages in place of the one.
        let field = if self.endpoint.model.starts_with("gpt-transcribe") {
            "languages[]"
        } else {
            "language"
        };
        let form = || {
            let form = Form::new()
                .text("model", self.endpoint.model.clone())
                .part("file", audio.part());
            language
                .into_iter()
                .fold(form, |form, language| form.text(field, language.to_owned()))
        };
        let reply = service::json(
            self.name(),
            &self
                .post("/audio/transcriptions", |request| request.multipart(form()))
                .await?,
        )?;
        reply["text"]
            .as_str()
            .map(str::to_owned)
            .ok_or_else(|| service::lacking(self.name(), "transcript"))
    }

    pub async fn draw(&self, prompt: &str, sketch: Option<Upload>) -> Result<Vec<u8>> {
        if self.is_gemini() {
            let parts = std::iter::once(json!({"text": prompt}))
                .chain(sketch.as_ref().map(Upload::inline))
                .collect();
            let parts = self
                .generate(parts, json!({"responseModalities": ["TEXT", "IMAGE"]}))
                .await?;
            return self.decoded(
                parts
                    .iter()
                    .find_map(|part| part["inlineData"]["data"].as_str()),
                "picture",
            );
        }
        let model = &self.endpoint.model;
        let reply = match sketch {
            Some(sketch) => {
                let form = || {
                    Form::new()
                        .text("model", model.clone())
                        .text("prompt", prompt.to_owned())
                        .part("image", sketch.part())
                };
                self.post("/images/edits", |request| request.multipart(form()))
                    .await?
            }
            None => {
                self.post("/images/generations", |request| {
                    request.json(&json!({"model": model, "prompt": prompt}))
                })
                .await?
            }
        };
        self.decoded(
            service::json(self.name(), &reply)?["data"][0]["b64_json"].as_str(),
            "picture",
        )
    }

    pub async fn speak(&self, text: &str) -> Result<Sound> {
        let sound = if self.is_gemini() {
            let name = self.voice.as_deref().unwrap_or("Kore");
            let voice = json!({"voiceConfig": {"prebuiltVoiceConfig": {"voiceName": name}}});
            let config = json!({"responseModalities": ["AUDIO"], "speechConfig": voice});
            let parts = self.generate(vec![json!({"text": text})], config).await?;
            let audio = parts
                .iter()
                .find_map(|part| part.get("inlineData"))
                .unwrap_or(&Value::Null);
            let bytes = self.decoded(audio["data"].as_str(), "audio")?;
            // Some of its models send a WAV file, and others bare samples as `audio/L16;rate=24000`.
            let mut parameters = audio["mimeType"].as_str().unwrap_or_default().split(';');
            let rate = parameters
                .find_map(|parameter| parameter.trim().strip_prefix("rate=")?.parse().ok());
            Sound::of_wave(&bytes).or_else(|| Some(Sound::bare(bytes, rate.unwrap_or(USUAL_RATE))))
        } else {
            // Servers that copy this endpoint have rates of their own, which bare samples would not tell.
            let voice = self.voice.as_deref().unwrap_or("alloy");
            let body = json!({"model": self.endpoint.model, "input": text, "voice": voice, "response_format": "wav"});
            Sound::of_wave(
                &self
                    .post("/audio/speech", |request| request.json(&body))
                    .await?,
            )
        };
        sound
            .filter(|sound| !sound.samples.is_empty())
            .ok_or_else(|| service::lacking(self.name(), "WAV audio"))
    }
}
