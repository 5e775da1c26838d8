//! From the codes of a font to letters and widths.

mod composite;
mod program;
mod simple;
mod standard;

use std::hash::BuildHasher;

use hayro_cmap::{BfString, CMap, CMapName, load_embedded};
use hayro_syntax::object::{Array, Dict, Name, Object};
use rustc_hash::{FxBuildHasher, FxHashMap};

use self::composite::Composite;
use self::simple::Simple;
use super::glyphs::FontKey;
use super::letters::{Letters, is_meaningless};
use crate::formats::symbols::{from_private_use, ornament};

/// One code of a font.
pub(super) struct Sign {
    pub letters: Letters,
    /// Whether the file says what its letters are. If not, they are a guess, or there are none.
    pub is_known: bool,
    /// In units of the font's size.
    pub width: f32,
    /// Whether word spacing applies to it.
    pub is_word_space: bool,
}

enum Kind<'a> {
    /// One byte for each glyph.
    Simple(Simple<'a>),
    Composite(Box<Composite<'a>>),
}

pub(super) struct Font<'a> {
    pub key: FontKey,
    /// How large its letters are at size 1.
    pub scale: f32,
    pub is_vertical: bool,
    name: String,
    kind: Kind<'a>,
    to_unicode: Option<CMap>,
    /// The codes that have been drawn, with their lengths in bytes.
    signs: FxHashMap<(u32, u8), Sign>,
}

impl<'a> Font<'a> {
    pub fn load(dict: &Dict<'a>) -> Self {
        let name = dict.get::<Name>("BaseFont");
        // A font that is embedded in part has a prefix, which may differ from page to page.
        let name = name
            .as_ref()
            .and_then(|name| name.as_str().rsplit('+').next());
        let name = name.unwrap_or_default().to_owned();
        let descendants = dict.get::<Array>("DescendantFonts");
        let descendant = descendants.and_then(|fonts| fonts.iter::<Dict>().next());
        let kind = match descendant.or_else(|| dict.get("DescendantFonts")) {
            Some(descendant) => Kind::Composite(Box::new(Composite::load(dict, &descendant))),
            None => Kind::Simple(Simple::load(dict, &name)),
        };
        let (scale, is_vertical) = match &kind {
            Kind::Simple(font) => (font.scale(), false),
            Kind::Composite(font) => (1.0, font.is_vertical()),
        };
        Self {
            key: FxBuildHasher.hash_one(if name.is_empty() {
                dict.data()
            } else {
                name.as_bytes()
            }),
            scale,
            is_vertical,
            name,
            kind,
            to_unicode: dict.get("ToUnicode").and_then(character_map),
            signs: FxHashMap::default(),
        }
    }

    /// Takes the first code of `bytes`.
    pub fn next_sign(&mut self, bytes: &mut &[u8]) -> Option<&Sign> {
        let length = match &self.kind {
            Kind::Simple(_) => 1,
            Kind::Composite(font) => font.code_length(bytes),
        };
        let code = (number(bytes.split_off(..usize::from(length))?), length);
        if !self.signs.contains_key(&code) {
            self.signs.insert(code, self.sign(code.0, length));
        }
        self.signs.get(&code)
    }

    fn sign(&self, code: u32, length: u8) -> Sign {
        let stated = self.to_unicode.as_ref().and_then(|map| lookup(map, code));
        let known = stated.and_then(|text| self.meaningful(&text)).or_else(|| {
            self.meaningful(&match &self.kind {
                Kind::Simple(font) => font.text(code as u8)?,
                Kind::Composite(font) => font.text(code, length)?,
            })
        });
        let is_known = known.is_some();
        let (letters, width) = match &self.kind {
            Kind::Simple(font) => {
                let letters = known.unwrap_or_else(|| font.guess(code as u8));
                let standard = || standard::width(&self.name, letters.first().unwrap_or_default());
                let width = font.width(code as u8).unwrap_or_else(standard);
                (letters, width)
            }
            Kind::Composite(font) => (known.unwrap_or_else(|| "".into()), font.width(code, length)),
        };
        Sign {
            letters,
            is_known,
            width,
            is_word_space: (code, length) == (32, 1),
        }
    }

    /// The letters of `text`, unless it has only signs that mean nothing outside the font.
    fn meaningful(&self, text: &str) -> Option<Letters> {
        if self.name.contains("dings") || self.name.contains("Dingbats") {
            return Some(Letters::One(ornament(text.chars().next()?)));
        }
        let signs = text
            .chars()
            .filter_map(|sign| from_private_use(sign, &self.name));
        let signs: String = signs.filter(|sign| !is_meaningless(*sign)).collect();
        // The pieces of a tall bracket are no loss.
        let is_decoration = text
            .chars()
            .all(|sign| matches!(sign, '\u{F8E5}'..='\u{F8FE}'));
        (!signs.is_empty() || is_decoration).then(|| Letters::plain(&signs))
    }

    /// Whether the narrow and the wide letters that it has drawn are of one width, as in code.
    pub fn is_monospaced(&self) -> bool {
        let has = |letters: &str| {
            self.signs
                .values()
                .any(|sign| sign.letters.starts_with(|it| letters.contains(it)))
        };
        let letters = self
            .signs
            .values()
            .filter(|sign| sign.letters.starts_with(char::is_alphabetic));
        let mut widths = letters.map(|sign| sign.width);
        let first = widths.next();
        has("iltfrI") && has("aeomnuE") && widths.all(|width| Some(width) == first)
    }
}

fn number(code: &[u8]) -> u32 {
    code.iter()
        .fold(0, |number, byte| number << 8 | u32::from(*byte))
}

/// A character map that the file holds, or one of Adobe's that it names.
fn character_map(object: Object) -> Option<CMap> {
    match object {
        Object::Stream(stream) => CMap::parse(&stream.decoded().ok()?, load_embedded),
        Object::Name(name) => predefined_map(CMapName::from_bytes(&name)),
        _ => None,
    }
}

fn predefined_map(name: CMapName) -> Option<CMap> {
    match name {
        CMapName::IdentityH => Some(CMap::identity_h()),
        CMapName::IdentityV => Some(CMap::identity_v()),
        _ => CMap::parse(load_embedded(name)?, load_embedded),
    }
}

/// The text that `map` has for `code`. Some files give it as a number, as if it were a glyph's.
fn lookup(map: &CMap, code: u32) -> Option<String> {
    match map.lookup_bf_string(code) {
        Some(BfString::Char(letter)) => Some(letter.into()),
        Some(BfString::String(text)) => Some(text),
        None => char::from_u32((1..=2).find_map(|length| map.lookup_cid_code(code, length))?)
            .map(Into::into),
    }
}
