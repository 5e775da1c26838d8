//! A document as the text of a new note.

use notegraph_extract::{Format, Settings};
use notegraph_vault::{Resolved, path};

use crate::engine::Engine;
use crate::error::{Error, Result};

/// A note that is ready to be created.
#[derive(Debug, Clone)]
pub struct Imported {
    /// Where it goes.
    pub path: String,
    /// Its properties and Markdown.
    pub text: String,
    /// What is missing from it.
    pub warnings: Vec<String>,
}

impl Engine {
    /// The path and bytes of the visible file that `name` means, as a path or as a link's target.
    pub fn read_file(&self, name: &str) -> Result<(String, Vec<u8>)> {
        let gate = self.vault().gate()?;
        let name = path::normalize(name)?;
        let path = if let Resolved::Visible(path) = gate.resolve(&name, "") {
            path
        } else {
            name
        };
        Ok((path.clone(), gate.read_bytes(&path)?))
    }

    /// Converts a file of the vault, for a note beside it or at `to`.
    pub fn import_file(&self, name: &str, to: Option<&str>) -> Result<Imported> {
        let (source, bytes) = self.read_file(name)?;
        self.convert(&source, &format!("[[{source}]]"), &bytes, to)
    }

    /// Converts a file from elsewhere, for a note at the top of the vault or at `to`.
    pub fn import_bytes(
        &self,
        file_name: &str,
        bytes: &[u8],
        to: Option<&str>,
    ) -> Result<Imported> {
        let file_name = path::file_name(file_name);
        self.convert(file_name, file_name, bytes, to)
    }

    fn convert(
        &self,
        source: &str,
        credit: &str,
        bytes: &[u8],
        to: Option<&str>,
    ) -> Result<Imported> {
        let format = Format::of(source).ok_or_else(|| {
            let hint = "it takes pdf, docx, odt, hwpx, rtf, pptx, xlsx, ods, epub, html, csv, tsv, json, txt, canvas and images";
            Error::bad_request(format!("cannot import a file such as `{source}`"), hint)
        })?;
        let unreadable = |cause| Error::Document {
            path: source.to_owned(),
            cause,
        };
        let document =
            notegraph_extract::extract(format, bytes, &Settings::of(self.vault().home())?)
                .map_err(unreadable)?;
        let is_plain_text = matches!(format, Format::Table | Format::Json | Format::Text);
        if is_plain_text && !notegraph_vault::decode(bytes).1 {
            return Err(Error::bad_request(
                format!("`{source}` is not in UTF-8, so some of its letters would be lost"),
                "save it as UTF-8; Excel calls that CSV UTF-8",
            ));
        }
        let body = document.flowing();
        if body.trim().is_empty() {
            return Err(Error::bad_request(
                format!("`{source}` holds no text"),
                "there is nothing to import",
            ));
        }
        let name = format!("{}.md", path::name_from(path::stem(source)));
        let is_folder = |to: &str| {
            to.ends_with('/')
                || path::normalize(to).is_ok_and(|to| {
                    self.vault().is_visible(&to) && self.vault().disk_path(&to).is_dir()
                })
        };
        let path = match to {
            None => path::join(path::parent(source), &name),
            Some(folder) if is_folder(folder) => path::join(folder.trim_end_matches('/'), &name),
            Some(note) if path::is_note(note) => note.to_owned(),
            Some(note) => format!("{note}.md"),
        };
        let text = format!(
            "---\nsource: {}\n---\n{body}",
            serde_json::Value::from(credit)
        );
        Ok(Imported {
            path,
            text,
            warnings: document.caveats,
        })
    }
}
