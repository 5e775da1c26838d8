//! Drawing a picture into the attachment folder.

use notegraph_answer::{Code, Failure, Result};
use notegraph_extract::image_type;
use schemars::JsonSchema;
use serde::Deserialize;

use super::attach::{attach, editable};
use super::client::{MediaClient, MediaService, Upload};
use crate::editing::Edited;
use crate::integrations::{is_set_up, service, wait};
use crate::{Audience, Call, Effect, Op};

#[derive(Deserialize, JsonSchema)]
pub(crate) struct DrawRequest {
    prompt: String,
    /// The note at whose end it is shown.
    note: Option<String>,
    /// A picture in the vault to start from.
    sketch: Option<String>,
}

/// The `draw` operation.
pub(super) struct DrawOp;

impl Op for DrawOp {
    type Args = DrawRequest;
    type Output = Edited;
    const NAME: &str = "draw";
    const DESCRIPTION: &str = "Draw a picture as an attachment.";
    const EFFECT: Effect = Effect::add(Audience::Agent).with_network();

    fn is_offered(call: &Call) -> bool {
        is_set_up(call, |settings| settings.images.model.is_some())
    }

    fn run(
        call: &Call,
        DrawRequest {
            prompt,
            note,
            sketch,
        }: DrawRequest,
    ) -> Result<Edited> {
        let vault = call.engine().vault();
        let client = MediaClient::of(vault, MediaService::Images)?;
        let note = note.map(|note| editable(call, &note)).transpose()?;
        let sketch = sketch.map(|name| -> Result<Upload> {
            let (path, bytes) = call.engine().read_file(&name)?;
            let media_type = image_type(&bytes).ok_or_else(|| {
                Failure::new(
                    Code::BadRequest,
                    format!("`{path}` is not a picture"),
                    "export it as PNG or JPEG",
                )
            })?;
            Ok(Upload {
                media_type: media_type.into(),
                bytes,
            })
        });
        let picture = wait(call, client.draw(&prompt, sketch.transpose()?))?;
        let media_type =
            image_type(&picture).ok_or_else(|| service::lacking(client.name(), "picture"))?;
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
}
