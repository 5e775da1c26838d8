//! Simple fonts, whose codes are bytes that lead through an encoding to named glyphs.

use std::cell::OnceCell;

use hayro_syntax::object::{Array, Dict, Name, Object};
use pdf_encoding::{ForwardMap, MACEXPERT, MACROMAN, STANDARD, SYMBOL, WINANSI, ZDINGBAT};
use rustc_hash::FxHashMap;

use super::program::{Program, named_text};
use crate::formats::pdf::letters::Letters;

/// The widest letter of a font whose size means what it says.
const USUAL_WIDTHS: std::ops::Range<f32> = 0.2..4.0;

pub(super) struct Simple<'a> {
    dict: Dict<'a>,
    /// The encoding that the file names.
    base: Option<&'static ForwardMap>,
    /// The encoding to go by if neither the file nor the font's program has one.
    usual: &'static ForwardMap,
    /// The names of the glyphs whose codes differ from the encoding's.
    differences: FxHashMap<u8, Name<'a>>,
    first_code: usize,
    widths: Vec<f32>,
    program: OnceCell<Program>,
}

impl<'a> Simple<'a> {
    pub fn load(dict: &Dict<'a>, name: &str) -> Self {
        let encoding = dict.get::<Dict>("Encoding").unwrap_or_default();
        let base = dict
            .get::<Name>("Encoding")
            .or_else(|| encoding.get("BaseEncoding"));
        let base = match base.as_ref().map(Name::as_str) {
            _ if name == "Symbol" => Some(&SYMBOL),
            _ if name == "ZapfDingbats" => Some(&ZDINGBAT),
            Some("WinAnsiEncoding") => Some(&WINANSI),
            Some("MacRomanEncoding") => Some(&MACROMAN),
            Some("MacExpertEncoding") => Some(&MACEXPERT),
            Some("StandardEncoding") => Some(&STANDARD),
            _ => None,
        };
        let is_true_type = dict
            .get::<Name>("Subtype")
            .is_some_and(|it| it.as_str() == "TrueType");
        let matrix = dict.get::<[f32; 6]>("FontMatrix");
        let unit = matrix.map_or(0.001, |matrix| matrix[0]);
        let widths = dict.get::<Array>("Widths");
        Self {
            dict: dict.clone(),
            base,
            usual: if is_true_type { &WINANSI } else { &STANDARD },
            differences: encoding
                .get("Differences")
                .map(differences)
                .unwrap_or_default(),
            first_code: dict.get("FirstChar").unwrap_or(0),
            widths: widths
                .iter()
                .flat_map(Array::iter::<f32>)
                .map(|width| width * unit)
                .collect(),
            program: OnceCell::new(),
        }
    }

    /// A font of bitmaps may be drawn at any scale, which only its widths betray.
    pub fn scale(&self) -> f32 {
        let widest = self
            .widths
            .iter()
            .fold(0.0, |widest, width| width.abs().max(widest));
        let is_scaled = widest > 0.0 && !USUAL_WIDTHS.contains(&widest);
        if is_scaled && self.dict.contains_key("FontMatrix") {
            widest
        } else {
            1.0
        }
    }

    pub fn width(&self, code: u8) -> Option<f32> {
        self.widths
            .get(usize::from(code).checked_sub(self.first_code)?)
            .copied()
    }

    /// The text of a code that the file has no `ToUnicode` entry for.
    pub fn text(&self, code: u8) -> Option<String> {
        if let Some(name) = self.differences.get(&code).map(Name::as_str) {
            // TeX's bitmap fonts name each glyph by its code, as in `a65`.
            let is_named_by_code =
                name.trim_start_matches(char::is_alphabetic).parse() == Ok(code) && code.is_ascii();
            let by_code = || {
                Some(self.guess(code).text()).filter(|text| is_named_by_code && !text.is_empty())
            };
            return named_text(name).or_else(by_code);
        }
        let program = || self.program.get_or_init(|| Program::load(&self.dict));
        match self.base {
            None if program().has_encoding() => program().code_text(code),
            base => base.unwrap_or(self.usual).get(code).map(Into::into),
        }
    }

    /// What a code most likely is if the file does not say. Older fonts often keep the codes of Latin-1 or of TeX.
    pub fn guess(&self, code: u8) -> Letters {
        let name = self.differences.get(&code).map_or("", Name::as_str);
        // A name that is a word, or that the font has itself, describes a sign that Unicode does not have.
        let is_sign = match name {
            "" => self.program.get().is_some_and(Program::has_encoding),
            _ => name.len() > 3 && name.chars().all(char::is_alphabetic),
        };
        match code {
            _ if is_sign => "".into(),
            b' '..=b'~' | 0xC0.. => Letters::One(code.into()),
            11..=15 | 27..=31 => {
                ["ff", "fi", "fl", "ffi", "ffl"][usize::from((code - 11) % 16)].into()
            }
            _ => "".into(),
        }
    }
}

/// Reads a list in which each number is the code of the name after it.
fn differences(list: Array<'_>) -> FxHashMap<u8, Name<'_>> {
    let mut names = FxHashMap::default();
    let mut code = 0_u8;
    for item in list.iter::<Object>() {
        match item {
            Object::Name(name) => {
                names.insert(code, name);
                code = code.wrapping_add(1);
            }
            number => code = number.into_i32().unwrap_or_default() as u8,
        }
    }
    names
}
