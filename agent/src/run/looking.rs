//! Shows a model a picture or a PDF.

use serde::Deserialize;
use serde_json::{Value, json};

use super::job::Result;
use super::tools::own_tool;
use super::worker::Worker;
use crate::ops::{Attachment, Failure};
use crate::provider::{Image, ToolSpec};

/// The most that providers take of a picture, and of a PDF.
const MAX_BYTES: (usize, usize) = (5 << 20, 20 << 20);
/// The most files that one reply may ask to see.
const MAX_SHOWN: usize = 4;

#[derive(Deserialize)]
pub(super) struct Look {
    path: String,
}

impl Worker<'_> {
    /// An engine is sent text alone.
    pub fn look_tool(&self) -> Option<ToolSpec> {
        let description =
            "See a picture or a PDF, if you take images. For a document's words, use `read`.";
        let tool = own_tool(
            "look",
            description,
            json!({"path": {"type": "string"}}),
            &["path"],
        );
        (!self.model.id().starts_with("engine:")).then_some(tool)
    }

    pub fn look(&mut self, Look { path }: Look) -> Result<Value> {
        let (path, bytes) = match Attachment::bytes_among(&self.job.request.attachments, &path) {
            Some(bytes) => (path, bytes?),
            None => self.job.engine().read_file(&path)?,
        };
        let refuse = |why: &str| {
            Err(Failure::new(
                "cannot_show",
                format!("`{path}` {why}"),
                "try `read`",
            ))
        };
        let takes = |image: &Image| !(image.is_pdf() && self.model.id().starts_with("ollama:"));
        let Some(image) = Image::of(&bytes).filter(takes) else {
            return refuse("is no kind of file that this model can be shown");
        };
        let limit = if image.is_pdf() {
            MAX_BYTES.1
        } else {
            MAX_BYTES.0
        };
        if bytes.len() > limit {
            return refuse(&format!("is larger than the limit of {} MiB", limit >> 20));
        }
        if self.shown.len() == MAX_SHOWN {
            return refuse(&format!("must wait: {MAX_SHOWN} files are shown at a time"));
        }
        self.shown.push(image);
        Ok(json!({"path": path, "shown": "in the next message"}))
    }
}
