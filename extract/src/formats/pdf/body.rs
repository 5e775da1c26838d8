//! The body text, against which headings, footnotes and code stand out.

use rustc_hash::FxHashSet;

use super::glyphs::FontKey;
use super::lines::{Item, Line, commonest, half_points};

/// How most of a document's text is set.
pub(super) struct Body {
    pub size: f32,
    pub font: FontKey,
    pub angle: i16,
    /// The fonts that mean code.
    code_fonts: FxHashSet<FontKey>,
}

impl Body {
    pub fn of(pages: &[Vec<Item>], mut monospaced: FxHashSet<FontKey>) -> Self {
        let lines = pages.iter().flatten().filter_map(Item::line);
        let uses = lines.flat_map(|line| {
            let style = |font| (half_points(line.size), font, line.angle);
            line.fonts
                .iter()
                .map(move |&(font, count)| (style(font), count))
        });
        let (half_points, font, angle) = commonest(uses).unwrap_or_default();
        monospaced.remove(&font);
        Self {
            size: half_points as f32 / 2.0,
            font,
            angle,
            code_fonts: monospaced,
        }
    }

    pub fn is_code(&self, line: &Line) -> bool {
        !line.fonts.is_empty()
            && line
                .fonts
                .iter()
                .all(|font| self.code_fonts.contains(&font.0))
    }
}
