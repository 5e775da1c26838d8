//! Why a document could not be read.

use serde::{Deserialize, Serialize};

/// The result of reading a document.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a document could not be read. The messages follow a file's name.
#[derive(Debug, Clone, PartialEq, thiserror::Error, Serialize, Deserialize)]
pub enum Error {
    /// It is not what its name says, or not all of it is there.
    #[error("it is broken or cut off: {0}")]
    Broken(String),
    /// It needs a password, or has copy protection.
    #[error("it is encrypted")]
    Encrypted,
    /// It, or what it unpacks to, is past a limit.
    #[error("it is too large: {0}")]
    TooLarge(String),
    /// Reading it took more than this many seconds.
    #[error("reading it took longer than the limit of {0} s")]
    TooSlow(f64),
    /// Reading it took more than this many MiB.
    #[error("reading it took more than the limit of {0} MiB of memory")]
    OutOfMemory(u64),
    /// It is a scan or an image, and OCR is off.
    #[error("it has no text, as in a scan")]
    NeedsOcr,
    /// A program that OCR needs did not run.
    #[error("OCR failed: {0}")]
    Ocr(String),
    /// The child process that reads documents could not be started.
    #[error("no process could be started to read it: {0}")]
    NoReader(String),
}

impl Error {
    /// A stable name for programs to act on.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Broken(_) => "document_broken",
            Self::Encrypted => "document_encrypted",
            Self::TooLarge(_) | Self::OutOfMemory(_) => "document_too_large",
            Self::TooSlow(_) => "document_too_slow",
            Self::NeedsOcr => "needs_ocr",
            Self::Ocr(_) => "ocr_failed",
            Self::NoReader(_) => "no_document_reader",
        }
    }

    /// What the person can do about it.
    pub fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::Broken(_) | Self::TooLarge(_) => return None,
            Self::Encrypted => "save a copy without the password",
            Self::TooSlow(_) => "raise the setting `documents.seconds`",
            Self::OutOfMemory(_) => "raise the setting `documents.memory_mib`",
            Self::NeedsOcr => "turn OCR on with `notegraph config set documents.ocr true`",
            Self::Ocr(_) => {
                "install poppler, and tesseract with the languages in `documents.ocr_languages`"
            }
            Self::NoReader(_) => "run `notegraph index`",
        };
        Some(hint.into())
    }

    /// Whether the cause lies in this machine and not in the file.
    pub fn is_circumstantial(&self) -> bool {
        matches!(self, Self::Ocr(_) | Self::NoReader(_))
    }

    pub(crate) fn broken(cause: impl std::fmt::Display) -> Self {
        Self::Broken(cause.to_string())
    }
}
