//! Drawing a picture into the attachment folder.

use notegraph_extract::image_type;
use schemars::JsonSchema;
use serde::Deserialize;

use super::attach::{attach, editable};
use super::studio::{Studio, Upload};
use crate::editing::Edited;
use crate::ops::{Call, Failure};
use crate::outside::{Result, service, wait};

#[derive(Deserialize, JsonSchema)]
pub(crate) struct DrawRequest {
    prompt: String,
    /// The note at whose end it is shown.
    note: Option<String>,
    /// A picture in the vault to start from.
    sketch: Option<String>,
}

pub(crate) fn draw(
    call: &Call,
    DrawRequest {
        prompt,
        note,
        sketch,
    }: DrawRequest,
) -> Result<Edited> {
    let vault = call.engine().vault();
    let studio = Studio::of(vault, "images")?;
    let note = note.map(|note| editable(call, &note)).transpose()?;
    let sketch = sketch.map(|name| -> Result<Upload> {
        let (path, bytes) = call.engine().read_file(&name)?;
        let media_type = image_type(&bytes).ok_or_else(|| {
            Failure::new(
                "bad_request",
                format!("`{path}` is not a picture"),
                "export it as PNG or JPEG",
            )
        })?;
        Ok(Upload {
            media_type: media_type.into(),
            bytes,
        })
    });
    let picture = wait(call, studio.draw(&prompt, sketch.transpose()?))?;
    let media_type =
        image_type(&picture).ok_or_else(|| service::lacking(studio.name(), "picture"))?;
    let name = prompt
        .split_whitespace()
        .take(8)
        .collect::<Vec<_>>()
        .join(" ");
    attach(
        call,
        note.as_deref(),
        &name,
        media_type.trim_start_matches("image/"),
        picture,
    )
}
