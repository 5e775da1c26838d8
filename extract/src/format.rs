//! The kinds of file that are read.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// A kind of file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Format {
    /// `.pdf`
    Pdf,
    /// `.docx`
    Docx,
    /// `.odt`
    Odt,
    /// `.hwpx`
    Hwpx,
    /// `.pptx`
    Slides,
    /// `.xlsx`, `.xlsm`, `.xls`, `.ods`
    Workbook,
    /// `.epub`
    Epub,
    /// `.rtf`
    Rtf,
    /// `.html`, `.htm`, `.xhtml`
    Html,
    /// `.csv`, `.tsv`
    Table,
    /// `.json`
    Json,
    /// `.txt`
    Text,
    /// `.canvas`
    Canvas,
    /// A picture, which only OCR reads.
    Image,
}

impl Format {
    /// The format that a file's name stands for.
    pub fn of(path: &str) -> Option<Self> {
        Some(
            match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
                "pdf" => Self::Pdf,
                "docx" => Self::Docx,
                "odt" => Self::Odt,
                "hwpx" => Self::Hwpx,
                "pptx" => Self::Slides,
                "xlsx" | "xlsm" | "xls" | "ods" => Self::Workbook,
                "epub" => Self::Epub,
                "rtf" => Self::Rtf,
                "html" | "htm" | "xhtml" => Self::Html,
                "csv" | "tsv" => Self::Table,
                "json" => Self::Json,
                "txt" => Self::Text,
                "canvas" => Self::Canvas,
                "png" | "jpg" | "jpeg" | "gif" | "webp" | "tif" | "tiff" => Self::Image,
                _ => return None,
            },
        )
    }

    /// A number that grows when a release reads such a file differently, so that an index reads it again.
    pub fn reader_version(self) -> u32 {
        match self {
            Self::Canvas | Self::Text | Self::Image => 0,
            _ => 1,
        }
    }

    /// Whether it holds records and not prose.
    pub fn is_data(self) -> bool {
        matches!(self, Self::Workbook | Self::Table | Self::Json)
    }

    /// Whether its text comes in pages, slides, sheets, chapters or groups.
    pub fn has_places(self) -> bool {
        matches!(
            self,
            Self::Pdf | Self::Slides | Self::Workbook | Self::Epub | Self::Canvas
        )
    }

    /// Whether reading it takes time and memory in proportion to the file.
    pub(crate) fn is_plain(self) -> bool {
        matches!(self, Self::Table | Self::Json | Self::Text | Self::Canvas)
    }

    /// The most bytes of Markdown that are kept.
    pub(crate) fn text_bytes(self) -> usize {
        if self.is_data() || self == Self::Text {
            2 << 20
        } else {
            8 << 20
        }
    }

    /// Refuses a file of this size, if it is past the limit.
    pub fn check_size(self, bytes: u64) -> Result<()> {
        let limit = if self.is_plain() {
            64 << 20
        } else {
            notegraph_vault::limits::ATTACHMENT_BYTES
        };
        if bytes > limit {
            return Err(Error::TooLarge(format!(
                "the limit for such a file is {} MiB",
                limit >> 20
            )));
        }
        Ok(())
    }
}

/// The media type of a picture, by its first bytes.
pub fn image_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1A, b'\n', ..] => Some("image/png"),
        [0xFF, 0xD8, 0xFF, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some("image/gif"),
        [
            b'R',
            b'I',
            b'F',
            b'F',
            _,
            _,
            _,
            _,
            b'W',
            b'E',
            b'B',
            b'P',
            ..,
        ] => Some("image/webp"),
        [b'I', b'I', b'*', 0, ..] | [b'M', b'M', 0, b'*', ..] => Some("image/tiff"),
        _ => None,
    }
}
