//! Transcripts, pictures and speech.

mod attach;
mod client;
mod draw;
mod sound;
mod speech;
mod transcribe;

use self::draw::DrawOp;
use self::speech::{SayOp, SpeakOp};
use self::transcribe::TranscribeOp;
use crate::Operation;

pub(super) fn all() -> Vec<Operation> {
    vec![
        Operation::of::<TranscribeOp>(),
        Operation::of::<DrawOp>(),
        Operation::of::<SpeakOp>(),
        Operation::of::<SayOp>(),
    ]
}
