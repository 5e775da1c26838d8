//! From the codes of a font to letters and widths.

use encoding_rs::Encoding;
use hayro_syntax::object::{Array, Dict, Name, Object, Stream};
use lopdf::dictionary;
use rustc_hash::FxHashMap;

/// The most codes that one range of a font's tables may cover.
const MAX_RANGE: u32 = 0xFFFF;

#[derive(Default)]
pub(super) struct Font {
    is_composite: bool,
    /// The encoding of a composite font whose codes are a standard's and not its own.
    standard: Option<&'static Encoding>,
    letters: FxHashMap<u32, String>,
    /// In units of the font's size.
    widths: FxHashMap<u32, f32>,
    default_width: f32,
    /// How large its letters are at size 1.
    pub scale: f32,
}

impl Font {
    pub fn load(dict: &Dict) -> Self {
        let mut font = Self {
            scale: 1.0,
            ..Self::default()
        };
        match dict
            .get::<Array>(b"DescendantFonts")
            .and_then(|fonts| fonts.iter::<Dict>().next())
        {
            Some(descendant) => font.load_composite(dict, &descendant),
            None => font.load_simple(dict),
        }
        if let Some(map) = dict
            .get::<Stream>(b"ToUnicode")
            .and_then(|map| map.decoded().ok())
        {
            read_character_map(&String::from_utf8_lossy(&map), &mut font.letters);
        }
        for letters in font
            .letters
            .values_mut()
            .filter(|letters| !letters.is_ascii())
        {
            *letters = letters.chars().flat_map(plain_letters).collect();
        }
        font
    }

    fn load_composite(&mut self, dict: &Dict, descendant: &Dict) {
        let name = dict
            .get::<Name>(b"Encoding")
            .map(|name| name.as_str().to_owned())
            .unwrap_or_default();
        let standards = [
            ("UCS2", encoding_rs::UTF_16BE),
            ("UTF16", encoding_rs::UTF_16BE),
            ("KSC", encoding_rs::EUC_KR),
            ("RKSJ", encoding_rs::SHIFT_JIS),
            ("GB", encoding_rs::GBK),
            ("B5", encoding_rs::BIG5),
        ];
        self.standard = standards
            .into_iter()
            .find(|(part, _)| name.contains(part))
            .map(|(_, encoding)| encoding);
        self.is_composite = true;
        self.default_width = descendant.get::<f32>(b"DW").unwrap_or(1000.0) / 1000.0;
        // These widths go by glyph, which is the code only in a font's own encoding.
        let Some(widths) = descendant
            .get::<Array>(b"W")
            .filter(|_| self.standard.is_none())
        else {
            return;
        };
        let mut items = widths.iter::<Object>();
        while let (Some(Object::Number(first)), Some(second)) = (items.next(), items.next()) {
            let codes = (first.as_i64() as u32)..=MAX_RANGE;
            match second {
                Object::Array(each) => self
                    .widths
                    .extend(codes.zip(each.iter::<f32>().map(|width| width / 1000.0))),
                last => {
                    let width =
                        items.next().and_then(Object::into_f32).unwrap_or_default() / 1000.0;
                    let last = last.into_i32().unwrap_or_default() as u32;
                    self.widths.extend(
                        codes
                            .take_while(|code| *code <= last)
                            .map(|code| (code, width)),
                    );
                }
            }
        }
    }

    fn load_simple(&mut self, dict: &Dict) {
        let unit = dict
            .get::<Array>(b"FontMatrix")
            .and_then(|matrix| matrix.iter::<f32>().next())
            .unwrap_or(0.001);
        let codes = dict.get::<u32>(b"FirstChar").unwrap_or(0)..256;
        if let Some(widths) = dict.get::<Array>(b"Widths") {
            self.widths
                .extend(codes.zip(widths.iter::<f32>().map(|width| width * unit)));
        }
        // The standard fonts come without widths, and this is about their mean.
        self.default_width = 0.5;
        // A font of bitmaps may be drawn at any scale, which only its widths betray.
        let widest = self
            .widths
            .values()
            .fold(0.0, |widest, width| width.abs().max(widest));
        self.scale = if widest > 0.0 && !(0.2..4.0).contains(&widest) {
            widest
        } else {
            1.0
        };
        let changes = dict.get::<Dict>(b"Encoding");
        let base = dict
            .get::<Name>(b"Encoding")
            .or_else(|| changes.as_ref()?.get::<Name>(b"BaseEncoding"));
        let base = base.as_ref().map_or("StandardEncoding", Name::as_str);
        // Where TeX keeps its ligatures.
        self.letters
            .extend((11..).zip(["ff", "fi", "fl", "ffi", "ffl"].map(String::from)));
        self.letters
            .extend((32..).zip(decode(base.into(), 32..=255)));
        let mut code = 0;
        for item in changes
            .and_then(|changes| changes.get::<Array>(b"Differences"))
            .iter()
            .flat_map(Array::iter::<Object>)
        {
            match item {
                Object::Name(name) => {
                    self.letters
                        .extend(glyph_letters(name.as_str()).map(|letters| (code, letters)));
                    code = code.saturating_add(1);
                }
                number => code = number.into_i32().unwrap_or_default() as u32,
            }
        }
    }

    /// Calls `each` with every glyph's letters, its width, and whether word spacing applies to it.
    pub fn decode(&self, mut bytes: &[u8], mut each: impl FnMut(&str, f32, bool)) {
        while let Some(&first) = bytes.first() {
            let is_single = !self.is_composite
                || (first < 0x80 && self.standard.is_some_and(Encoding::is_ascii_compatible));
            let code_bytes;
            (code_bytes, bytes) = bytes.split_at(bytes.len().min(if is_single { 1 } else { 2 }));
            let code = code_bytes
                .iter()
                .fold(0, |code, &byte| code << 8 | u32::from(byte));
            let is_half = self.standard.is_some() && code < 0x100;
            let width = if is_half {
                0.5
            } else {
                self.widths
                    .get(&code)
                    .copied()
                    .unwrap_or(self.default_width)
            };
            match (self.letters.get(&code), self.standard) {
                (None, Some(standard)) => each(
                    &standard.decode_without_bom_handling(code_bytes).0,
                    width,
                    false,
                ),
                (letters, _) => each(
                    letters.map_or("", String::as_str),
                    width,
                    is_single && code == 32,
                ),
            }
        }
    }
}

/// The letters of each code in one of PDF's encodings.
fn decode(encoding: lopdf::Object, codes: std::ops::RangeInclusive<u8>) -> Vec<String> {
    let (font, document) = (
        dictionary! { "Type" => "Font", "Encoding" => encoding },
        lopdf::Document::new(),
    );
    let Ok(encoding) = font.get_font_encoding(&document) else {
        return Vec::new();
    };
    codes
        .map(|code| encoding.bytes_to_string(&[code]).unwrap_or_default())
        .collect()
}

/// What a glyph's name stands for, as in `eacute`, `uni00E9`, `f_i` or `a.sc`.
fn glyph_letters(name: &str) -> Option<String> {
    let letters = |part: &str| {
        let listed = decode(
            dictionary! { "Differences" => vec![0.into(), part.into()] }.into(),
            0..=0,
        )
        .pop();
        let coded = || {
            char::from_u32(
                u32::from_str_radix(part.strip_prefix("uni").or(part.strip_prefix('u'))?, 16)
                    .ok()?,
            )
        };
        listed
            .filter(|letters| !letters.is_empty())
            .or_else(|| coded().map(String::from))
    };
    name.split('.').next()?.split('_').map(letters).collect()
}

/// Ligatures as their letters, and the bullets of symbol fonts as bullets.
fn plain_letters(c: char) -> Vec<char> {
    match c {
        'ﬀ'..='ﬆ' => ["ff", "fi", "fl", "ffi", "ffl", "st", "st"][c as usize - 0xFB00]
            .chars()
            .collect(),
        '\u{F0B7}' | '\u{F0A7}' | '\u{F0D8}' => vec!['•'],
        '\u{AD}' => vec!['-'],
        _ => vec![c],
    }
}

/// Reads the `bfchar` and `bfrange` sections of a `ToUnicode` map.
fn read_character_map(map: &str, letters: &mut FxHashMap<u32, String>) {
    let units = |hex: &str| -> Vec<u16> {
        let digits: Vec<u16> = hex
            .chars()
            .filter_map(|c| c.to_digit(16))
            .map(|digit| digit as u16)
            .collect();
        digits
            .chunks(4)
            .map(|unit| unit.iter().fold(0, |sum, digit| sum << 4 | digit))
            .collect()
    };
    let code = |hex: &str| units(hex).last().copied().map_or(0, u32::from);
    let text = |units: &[u16]| String::from_utf16_lossy(units).replace(['\0', '\u{FFFD}'], "");
    for section in map.split("beginbf").skip(1) {
        let section = section.split("endbf").next().unwrap_or_default();
        // Each string, and whether a list opens before it.
        let mut strings = section
            .split('>')
            .filter_map(|piece| piece.split_once('<'))
            .map(|(gap, hex)| (hex, gap.contains('[')));
        while let (Some((first, _)), Some((second, _))) = (strings.next(), strings.next()) {
            if section.starts_with("char") {
                letters.insert(code(first), text(&units(second)));
                continue;
            }
            let Some((start, is_list)) = strings.next() else {
                break;
            };
            let mut next = units(start);
            for at in code(first)..=code(second) {
                if at > code(first) && is_list {
                    next = strings
                        .next()
                        .map(|(hex, _)| units(hex))
                        .unwrap_or_default();
                } else if let Some(last) = next.last_mut().filter(|_| at > code(first)) {
                    *last = last.wrapping_add(1);
                }
                letters.insert(at, text(&next));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_map_has_single_codes_ranges_and_lists() {
        let map = "1 beginbfchar <01> <00660069> endbfchar 2 beginbfrange <02> <03> [<AC00> <D83DDE00>] <0004> <0005> <0061> endbfrange";
        let mut letters = FxHashMap::default();
        read_character_map(map, &mut letters);
        assert_eq!(
            (1..=5)
                .map(|code| letters[&code].as_str())
                .collect::<String>(),
            "fi가😀ab"
        );
    }

    #[test]
    fn glyph_names_become_letters() {
        let letters = ["eacute", "uniAC00", "f_i", "a.sc", "g123"].map(glyph_letters);
        assert_eq!(
            letters.map(Option::unwrap_or_default),
            ["é", "가", "fi", "a", ""]
        );
    }
}
