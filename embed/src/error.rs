//! What can go wrong while loading or running a model.

use std::path::{Path, PathBuf};

/// The result of this crate's operations.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a model could not be loaded or run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The name is neither a folder nor a model id, or the hub has no such model.
    #[error("there is no model `{model}`: {reason}")]
    UnknownModel {
        /// The name as it was given.
        model: String,
        /// Where it was looked for.
        reason: String,
    },
    /// The model is not on this machine, and downloading is switched off.
    #[error("the model `{model}` has not been downloaded")]
    NotDownloaded {
        /// The model's id.
        model: String,
    },
    /// The hub could not be reached, or the transfer broke off.
    #[error("cannot download the model `{model}`: {reason}")]
    Download {
        /// The model's id.
        model: String,
        /// What the network said.
        reason: String,
    },
    /// One of the model's files is cut short or is not what its name says.
    #[error("the model file {} is damaged: {reason}", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// The model is sound, but the encoder cannot run it.
    #[error("this model is not supported: {reason}")]
    Unsupported {
        /// What the encoder lacks.
        reason: String,
    },
    /// A file could not be read or written.
    #[error("cannot use {}: {source}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// The ONNX Runtime library, which the fastembed back end needs, could not be loaded.
    #[error("cannot load ONNX Runtime from {}: {reason}", library.display())]
    RuntimeMissing {
        /// The name or path that was tried.
        library: PathBuf,
        /// What the loader said.
        reason: String,
    },
    /// The model needs a server, and the settings name none or no usable one.
    #[error("the model `{model}` needs the address of a server: {reason}")]
    NoEndpoint {
        /// The model as it was given.
        model: String,
        /// What is wrong with the settings.
        reason: String,
    },
    /// The server stayed out of reach, or busy, through every attempt.
    #[error("the embedding server at {server} is not answering: {reason}")]
    Unreachable {
        /// Its host and port.
        server: String,
        /// What happened the last time.
        reason: String,
    },
    /// The server refused the request, or answered with something other than vectors.
    #[error("the embedding server at {server} {reason}")]
    Refused {
        /// Its host and port.
        server: String,
        /// What it did.
        reason: String,
    },
    /// The model failed on a text, or gave something that is not a vector.
    #[error("the model failed: {reason}")]
    Inference {
        /// What went wrong.
        reason: String,
    },
}

impl Error {
    /// A stable name for this kind of error.
    pub fn code(&self) -> &'static str {
        match self {
            Self::UnknownModel { .. } => "model_unknown",
            Self::NotDownloaded { .. } => "model_not_downloaded",
            Self::Download { .. } => "model_download_failed",
            Self::Damaged { .. } => "model_damaged",
            Self::Unsupported { .. } => "model_unsupported",
            Self::Io { .. } => "model_io",
            Self::RuntimeMissing { .. } => "onnx_runtime_missing",
            Self::NoEndpoint { .. } => "embedding_server_not_set",
            Self::Unreachable { .. } => "embedding_server_unreachable",
            Self::Refused { .. } => "embedding_server_refused",
            Self::Inference { .. } => "model_failed",
        }
    }

    /// What a person can do about it.
    pub fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::UnknownModel { .. } => {
                "give a public Hugging Face id such as `owner/name`, or a model's folder"
            }
            Self::NotDownloaded { .. } => {
                "run `notegraph index` once while online and without HF_HUB_OFFLINE, or give a folder with `--model`"
            }
            Self::Download { .. } => {
                "check the connection and run `notegraph index`, or give a folder with `--model`"
            }
            Self::Damaged { .. } => {
                "replace the file; a downloaded model is fetched again by `notegraph index`"
            }
            Self::Unsupported { .. } => {
                "use an ONNX export of it with `--model fastembed:OWNER/NAME`"
            }
            Self::RuntimeMissing { .. } => {
                "install ONNX Runtime 1.24 or later, and set ORT_DYLIB_PATH to its library"
            }
            Self::NoEndpoint { .. } => "set `embedding.url` with `notegraph config`",
            Self::Unreachable { .. } => {
                "start the server or correct `embedding.url`, then run `notegraph index`"
            }
            Self::Refused { .. } => {
                "check the model's name, and the server's address and key in `notegraph config`"
            }
            Self::Io { .. } => {
                "check that its folder is writable and its disk has room, then run `notegraph index`"
            }
            Self::Inference { .. } => return None,
        };
        Some(hint.to_owned())
    }

    pub(crate) fn io(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |source| Self::Io {
            path: path.to_owned(),
            source,
        }
    }

    pub(crate) fn damaged(path: &Path, reason: impl ToString) -> Self {
        Self::Damaged {
            path: path.to_owned(),
            reason: reason.to_string(),
        }
    }

    pub(crate) fn unsupported(reason: impl Into<String>) -> Self {
        Self::Unsupported {
            reason: reason.into(),
        }
    }

    pub(crate) fn inference(reason: impl ToString) -> Self {
        Self::Inference {
            reason: reason.to_string(),
        }
    }
}

/// The innermost cause, which is the one that says what happened: "connection refused".
pub(crate) fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source())
        .last()
        .unwrap_or(error)
        .to_string()
}
