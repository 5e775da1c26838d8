//! Transcripts, pictures and speech.

mod attach;
mod draw;
mod sound;
mod speech;
mod studio;
mod transcribe;

use notegraph_vault::Vault;
use serde::Deserialize;

pub(crate) use self::draw::draw;
pub(crate) use self::speech::{say, speak};
pub(crate) use self::transcribe::transcribe;
use super::{Result, settings};

/// The `[transcription]`, `[images]` or `[speech]` section of the settings.
#[derive(Default, Deserialize)]
#[serde(default)]
struct MediaSettings {
    /// `PROVIDER:MODEL`.
    model: Option<String>,
    url: Option<String>,
    voice: Option<String>,
    /// The file of a whisper.cpp model.
    whisper_model: Option<String>,
}

pub(super) fn set_up(vault: &Vault) -> Result<Vec<&'static str>> {
    let mut tools = Vec::new();
    for (section, tool) in [
        ("transcription", "transcribe"),
        ("images", "draw"),
        ("speech", "speak"),
    ] {
        let MediaSettings {
            model,
            whisper_model,
            ..
        } = settings(vault, section)?;
        tools.extend(model.or(whisper_model).map(|_| tool));
    }
    Ok(tools)
}
