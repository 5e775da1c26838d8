//! What is drawn on a page: glyphs, rules, dots and pictures.

use kurbo::{Point, Rect};

use super::letters::Letters;

/// The width of an average letter.
pub(super) const LETTER_WIDTH: f32 = 0.5;
/// Symbols and ornaments often have no letters. More such glyphs than this on a page are lost text.
const ORNAMENTS: usize = 12;
/// A scan may have this many letters stamped on it.
const STAMPED_LETTERS: usize = 20;
/// The share of the page that a scan covers.
const SCAN_COVER: f64 = 0.8;
/// A page without text that has this many curves may have its letters drawn as shapes.
const OUTLINED_CURVES: usize = 200;

/// Stands for a font, by its name.
pub(super) type FontKey = u64;

/// Positions are measured along and across the direction of writing, so turned text reads like any other.
#[derive(Debug, Clone)]
pub(super) struct Glyph {
    pub letters: Letters,
    pub start: f32,
    pub end: f32,
    /// The baseline. It grows upward.
    pub y: f32,
    pub size: f32,
    /// The direction of writing, in degrees.
    pub angle: i16,
    pub font: FontKey,
}

impl Glyph {
    pub fn middle(&self) -> f32 {
        (self.start + self.end) / 2.0
    }
}

/// What is drawn on a page.
#[derive(Default)]
pub(super) struct Drawing {
    pub glyphs: Vec<Glyph>,
    /// Level and upright lines.
    pub rules: Vec<Rect>,
    pub dots: Vec<Point>,
    /// How many glyphs the file gives no letters for.
    pub unknown: usize,
    /// Whether a form that the page draws is missing, damaged or nested too deep.
    pub is_damaged: bool,
    pub curves: usize,
    /// The share of the page that pictures cover.
    pub pictured: f64,
}

impl Drawing {
    pub fn lacks_letters(&self) -> bool {
        self.unknown > ORNAMENTS.min(self.glyphs.len() / 2)
    }

    pub fn needs_ocr(&self) -> bool {
        let letters = self
            .glyphs
            .iter()
            .filter(|it| it.letters.starts_with(|c| c != ' '));
        match letters.count() {
            0 => self.pictured > 0.0 || self.curves > OUTLINED_CURVES || self.lacks_letters(),
            1..=STAMPED_LETTERS if self.pictured > SCAN_COVER => true,
            letters => self.unknown > letters,
        }
    }
}
