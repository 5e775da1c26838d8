//! Composite fonts, whose codes lead through a character map to numbered glyphs, which PDF calls CIDs.

use std::cell::OnceCell;

use hayro_cmap::{CMap, CidFamily, WritingMode};
use hayro_syntax::object::{self, Array, Dict, Object, Stream};

use super::program::Program;
use super::{character_map, lookup, number, predefined_map};

/// Widths are given in thousandths of the font's size.
const UNITS: f32 = 1000.0;

pub(super) struct Composite<'a> {
    descendant: Dict<'a>,
    encoding: CMap,
    /// The first and the last CID of each range, and their width. In ascending order.
    widths: Vec<(u32, u32, f32)>,
    /// The text of each CID, if they are those of one of Adobe's collections.
    collection: OnceCell<Option<CMap>>,
    program: OnceCell<(Program, Option<Vec<u8>>)>,
}

impl<'a> Composite<'a> {
    pub fn load(dict: &Dict<'a>, descendant: &Dict<'a>) -> Self {
        let encoding = dict.get("Encoding").and_then(character_map);
        Self {
            descendant: descendant.clone(),
            encoding: encoding.unwrap_or_else(CMap::identity_h),
            widths: descendant.get("W").map(widths).unwrap_or_default(),
            collection: OnceCell::new(),
            program: OnceCell::new(),
        }
    }

    pub fn is_vertical(&self) -> bool {
        self.encoding.metadata().writing_mode == Some(WritingMode::Vertical)
    }

    /// How many bytes the first code of `bytes` has.
    pub fn code_length(&self, bytes: &[u8]) -> u8 {
        let is_code = |length: &u8| {
            let code = bytes.get(..usize::from(*length));
            code.is_some_and(|code| {
                self.encoding
                    .lookup_cid_code(number(code), *length)
                    .is_some()
            })
        };
        (1..=4).find(is_code).unwrap_or(1)
    }

    pub fn width(&self, code: u32, length: u8) -> f32 {
        let stated = || {
            let cid = self.encoding.lookup_cid_code(code, length)?;
            let (_, last, width) =
                self.widths[..self.widths.partition_point(|range| range.0 <= cid)].last()?;
            (cid <= *last).then_some(*width)
        };
        stated()
            .or_else(|| self.descendant.get("DW"))
            .unwrap_or(UNITS)
            / UNITS
    }

    /// The text of a code that the file has no `ToUnicode` entry for.
    pub fn text(&self, code: u32, length: u8) -> Option<String> {
        let cid = self.encoding.lookup_cid_code(code, length)?;
        if let Some(collection) = self.collection.get_or_init(|| self.load_collection()) {
            let mut text = lookup(collection, cid)?;
            // Variation selectors tell apart shapes of one letter.
            text.retain(|sign| !matches!(sign, '\u{FE00}'..='\u{FE0F}' | '\u{E0100}'..));
            return Some(text);
        }
        let (program, glyph_numbers) = self.program.get_or_init(|| {
            let numbers = self.descendant.get::<Stream>("CIDToGIDMap");
            let numbers = numbers.and_then(|stream| Some(stream.decoded().ok()?.into_owned()));
            (Program::load(&self.descendant), numbers)
        });
        let glyph = match glyph_numbers {
            Some(numbers) => u16::from_be_bytes(*numbers.as_chunks().0.get(cid as usize)?),
            None => cid.try_into().ok()?,
        };
        program.glyph_text(glyph)
    }

    fn load_collection(&self) -> Option<CMap> {
        let of_font = || {
            let info = self.descendant.get::<Dict>("CIDSystemInfo")?;
            let (registry, ordering): (object::String, object::String) =
                (info.get("Registry")?, info.get("Ordering")?);
            CidFamily::from_registry_ordering(&registry, &ordering).ucs2_cmap()
        };
        let of_encoding = self.encoding.metadata().character_collection.as_ref();
        predefined_map(
            of_encoding
                .and_then(|it| it.family.ucs2_cmap())
                .or_else(of_font)?,
        )
    }
}

/// Reads entries of the forms `first [width ...]` and `first last width`.
fn widths(entries: Array) -> Vec<(u32, u32, f32)> {
    let mut ranges = Vec::new();
    let mut items = entries.iter::<Object>();
    while let (Some(Object::Number(first)), Some(second)) = (items.next(), items.next()) {
        let first = first.as_i64() as u32;
        match second {
            Object::Array(each) => {
                let widths = (first..=u32::MAX).zip(each.iter::<f32>());
                ranges.extend(widths.map(|(cid, width)| (cid, cid, width)));
            }
            last => {
                let width = items.next().and_then(Object::into_f32).unwrap_or_default();
                ranges.push((first, last.into_i32().unwrap_or_default() as u32, width));
            }
        }
    }
    ranges.sort_by_key(|range| range.0);
    ranges
}
