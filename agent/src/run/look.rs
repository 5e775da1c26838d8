//! The tool that shows a model a picture or a PDF.

use notegraph_answer::{Code, Failure, Origin, Result};
use notegraph_llm::provider::Image;
use notegraph_ops::{Attachment, Audience, Call, Effect, Op, Provenance};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::context::LoopContext;
use super::models::is_engine;

/// The most that providers take of a picture, and of a PDF.
const MAX_PICTURE_BYTES: usize = 5 << 20;
const MAX_PDF_BYTES: usize = 20 << 20;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Look {
    path: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Shown {
    pub path: String,
    shown: &'static str,
    #[serde(skip)]
    pub image: Image,
}

pub(super) fn cannot_show(path: &str, why: &str) -> Failure {
    Failure::new(Code::CannotShow, format!("`{path}` {why}"), "try `read`")
        .derived_from(Origin::notes([path]))
}

/// The `look` operation.
pub(super) struct LookOp;

impl Op for LookOp {
    type Args = Look;
    type Output = Shown;
    const NAME: &str = "look";
    const DESCRIPTION: &str =
        "See a picture or a PDF, if you take images. For a document's words, use `read`.";
    const EFFECT: Effect = Effect::read(Audience::Agent);

    /// An engine is sent text alone.
    fn is_offered(call: &Call) -> bool {
        !is_engine(&*LoopContext::of(call).model)
    }

    fn run(call: &Call, args: Look) -> Result<Shown> {
        let (path, bytes) = match Attachment::bytes_among(&call.attachments, &args.path) {
            Some(bytes) => (args.path, bytes?),
            None => call.engine().read_file(&args.path)?,
        };
        let takes_pdf = !LoopContext::of(call).model.id().starts_with("ollama:");
        let Some(image) = Image::of(&bytes).filter(|image| takes_pdf || !image.is_pdf()) else {
            return Err(cannot_show(
                &path,
                "is no kind of file that this model can be shown",
            ));
        };
        let limit = if image.is_pdf() {
            MAX_PDF_BYTES
        } else {
            MAX_PICTURE_BYTES
        };
        if bytes.len() > limit {
            return Err(cannot_show(
                &path,
                &format!("is larger than the limit of {} MiB", limit >> 20),
            ));
        }
        Ok(Shown {
            path,
            shown: "in the next message",
            image,
        })
    }
}

impl Provenance for Shown {
    fn origin(&self) -> Origin {
        Origin::notes([&self.path])
    }
}
