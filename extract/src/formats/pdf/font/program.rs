//! What an embedded font's own tables say of its glyphs, where the PDF says nothing.

use hayro_syntax::object::{Dict, Stream};
use rustc_hash::FxHashMap;
use ttf_parser::{Face, GlyphId, cff};

/// Where a TrueType font of symbols has its 256 codes.
const SYMBOL_CODES: u32 = 0xF000;
/// How the names of TeX's larger signs end.
const TEX_SIZES: [&str; 6] = ["display", "text", "bigg", "Bigg", "big", "Big"];

#[derive(Default)]
pub(super) struct Program {
    /// The text of each code of the font's built-in encoding.
    by_code: FxHashMap<u8, String>,
    by_glyph: FxHashMap<u16, String>,
}

impl Program {
    pub fn load(font: &Dict) -> Self {
        let descriptor = font.get::<Dict>("FontDescriptor").unwrap_or_default();
        let file = ["FontFile", "FontFile2", "FontFile3"]
            .into_iter()
            .find_map(|key| descriptor.get::<Stream>(key));
        let Some(data) = file.and_then(|file| file.decoded().ok()) else {
            return Self::default();
        };
        if let Ok(face) = Face::parse(&data, 0) {
            Self::true_type(&face)
        } else if let Some(table) = cff::Table::parse(&data) {
            let text = |code| {
                Some((
                    code,
                    named_text(table.glyph_name(table.glyph_index(code)?)?)?,
                ))
            };
            Self {
                by_code: (0..=u8::MAX).filter_map(text).collect(),
                ..Self::default()
            }
        } else {
            Self::type_1(&data)
        }
    }

    fn true_type(face: &Face) -> Self {
        let mut program = Self::default();
        let maps = || {
            face.tables()
                .cmap
                .into_iter()
                .flat_map(|table| table.subtables)
        };
        for map in maps().filter(|map| map.is_unicode()) {
            map.codepoints(|code| {
                if let (Some(glyph), Some(letter)) = (map.glyph_index(code), char::from_u32(code)) {
                    program
                        .by_glyph
                        .entry(glyph.0)
                        .or_insert_with(|| letter.into());
                }
            });
        }
        for glyph in 0..face.number_of_glyphs() {
            if !program.by_glyph.contains_key(&glyph) {
                let text = face.glyph_name(GlyphId(glyph)).and_then(named_text);
                program.by_glyph.extend(text.map(|text| (glyph, text)));
            }
        }
        // Glyph 0 is the box that stands for a missing one.
        program.by_glyph.remove(&0);
        for map in maps().filter(|map| !map.is_unicode()) {
            for code in 0..=u8::MAX {
                let glyph = map
                    .glyph_index(SYMBOL_CODES + u32::from(code))
                    .or_else(|| map.glyph_index(code.into()));
                let text = glyph.and_then(|glyph| program.glyph_text(glyph.0));
                program.by_code.extend(text.map(|text| (code, text)));
            }
        }
        program
    }

    /// Reads the entries such as `dup 65 /A put` that stand before the encrypted part.
    fn type_1(data: &[u8]) -> Self {
        let clear = data
            .windows(5)
            .position(|word| word == b"eexec")
            .unwrap_or(0);
        let entry = |entry: &str| {
            let (code, name) = entry.split_once('/')?;
            Some((
                code.trim().parse().ok()?,
                named_text(name.split_whitespace().next()?)?,
            ))
        };
        Self {
            by_code: String::from_utf8_lossy(&data[..clear])
                .split("dup")
                .filter_map(entry)
                .collect(),
            ..Self::default()
        }
    }

    pub fn has_encoding(&self) -> bool {
        !self.by_code.is_empty()
    }

    pub fn code_text(&self, code: u8) -> Option<String> {
        self.by_code.get(&code).cloned()
    }

    pub fn glyph_text(&self, glyph: u16) -> Option<String> {
        self.by_glyph.get(&glyph).cloned()
    }
}

/// What a glyph's name stands for, as in `eacute`, `uni00E9`, `f_i`, `a.sc` or `summationdisplay`.
pub(super) fn named_text(name: &str) -> Option<String> {
    let text = |part: &str| {
        let coded = || {
            let digits = part
                .strip_prefix("uni")
                .or(part.strip_prefix('u'))
                .filter(|it| it.len() >= 4)?;
            char::from_u32(u32::from_str_radix(digits, 16).ok()?).map(String::from)
        };
        let sized = || {
            pdf_encoding::glyphname_to_unicode(
                TEX_SIZES.iter().find_map(|size| part.strip_suffix(size))?,
            )
        };
        let listed = pdf_encoding::glyphname_to_unicode(part)
            .or_else(sized)
            .or_else(|| tex_sign(part));
        listed.map(String::from).or_else(coded)
    };
    name.split('.').next()?.split('_').map(text).collect()
}

/// The signs of TeX's fonts that are frequent, and missing from Adobe's list.
fn tex_sign(name: &str) -> Option<&'static str> {
    Some(match name {
        "prime" => "′",
        "angbracketleft" => "⟨",
        "angbracketright" => "⟩",
        "bardbl" => "‖",
        "epsilon1" => "ε",
        "lscript" => "ℓ",
        "lessmuch" => "≪",
        "greatermuch" => "≫",
        "planckover2pi1" => "ħ",
        "star" => "⋆",
        "dotlessj" => "j",
        "visiblespace" => " ",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn glyph_names_become_letters() {
        let texts = [
            "eacute",
            "uniAC00",
            "f_i",
            "a.sc",
            "summationdisplay",
            "g123",
        ]
        .map(named_text);
        assert_eq!(
            texts.map(Option::unwrap_or_default),
            ["é", "가", "fi", "a", "∑", ""]
        );
    }

    #[test]
    fn a_type_1_font_has_an_encoding_of_its_own() {
        let program = Program::type_1(
            b"/Encoding 256 array dup 11 /alpha put\ndup 123/endash put currentfile eexec",
        );
        assert_eq!(
            [11, 123].map(|code| program.code_text(code).unwrap()),
            ["α", "–"]
        );
    }
}
