//! What people have added to a page: the values of a form, typed text, stamps and comments.

use hayro_syntax::object::{Array, Dict, Name, Object, Stream};
use hayro_syntax::page::Page;
use kurbo::Rect;

use super::content::{Painter, upright};
use super::glyphs::{FontKey, Glyph, LETTER_WIDTH};
use super::letters::Letters;
use super::objects::{rectangle, text, text_at};
use crate::formats::blocks::{Block, comment};

/// The flags of an annotation that is not shown.
const HIDDEN: u32 = 1 << 1 | 1 << 5;
/// The flags of a field.
const PASSWORD: u32 = 1 << 13;
const PUSH_BUTTON: u32 = 1 << 16;
/// How many fields may inherit from one another.
const FIELD_DEPTH: usize = 32;
/// The size that typed text is taken to have, in points.
const TYPED_SIZE: f32 = 10.0;
/// The font of a glyph that holds all that was typed into a field or a box.
pub(super) const TYPED: FontKey = FontKey::MAX;

#[derive(Default)]
pub(super) struct Annotations {
    pub glyphs: Vec<Glyph>,
    pub comments: Vec<Block>,
}

pub(super) fn read<'a>(painter: &mut Painter<'a>, page: &Page<'a>) -> Annotations {
    let mut found = Annotations::default();
    let listed = page.raw().get::<Array>("Annots");
    for annotation in listed.iter().flat_map(Array::filter_iter::<Dict>) {
        let kind = annotation.get::<Name>("Subtype");
        let kind = kind.as_ref().map_or("", Name::as_str);
        if matches!(kind, "Link" | "Popup") || annotation.get::<u32>("F").unwrap_or(0) & HIDDEN != 0
        {
            continue;
        }
        let area = upright(page).transform_rect_bbox(rectangle(&annotation, "Rect"));
        let contents = text_at(&annotation, "Contents");
        let typed = match (kind, contents) {
            ("Widget", _) => field_value(&annotation),
            ("FreeText", contents) => contents,
            (_, Some(text)) => {
                let author = text_at(&annotation, "T");
                found
                    .comments
                    .extend(comment(author.as_deref(), vec![Block::body(&text)]));
                None
            }
            (_, None) => None,
        };
        // A field's picture of its value may be out of date, cut short, or spread over boxes.
        let appearance = || annotation.get::<Dict>("AP")?.get::<Stream>("N");
        if let Some(text) = typed {
            found.glyphs.push(typed_glyph(area, &text));
        } else if let Some(form) = appearance() {
            found
                .glyphs
                .extend(painter.appearance(page, &form, area).glyphs);
        }
    }
    found
}

fn typed_glyph(area: Rect, text: &str) -> Glyph {
    let width = text.chars().count() as f32 * LETTER_WIDTH * TYPED_SIZE;
    // One line stands in the middle of its field, and several start at the top.
    let first_line_height = (area.height() as f32).min(2.0 * TYPED_SIZE);
    Glyph {
        letters: Letters::plain(text.trim()),
        start: area.x0 as f32,
        end: (area.x0 as f32 + width).min(area.x1 as f32),
        y: area.y1 as f32 - first_line_height / 2.0 - TYPED_SIZE / 3.0,
        size: TYPED_SIZE,
        angle: 0,
        font: TYPED,
    }
}

fn field_value(widget: &Dict) -> Option<String> {
    let inherited = |key: &str| {
        let fields = std::iter::successors(Some(widget.clone()), |field| field.get("Parent"));
        fields
            .take(FIELD_DEPTH)
            .find_map(|field| field.get::<Object>(key))
    };
    let flags = inherited("Ff").and_then(Object::into_i32).unwrap_or(0) as u32;
    if flags & (PASSWORD | PUSH_BUTTON) != 0 {
        return None;
    }
    if inherited("FT")
        .and_then(Object::into_name)
        .is_some_and(|kind| kind.as_str() == "Btn")
    {
        let state = widget
            .get::<Name>("AS")
            .or_else(|| inherited("V")?.into_name());
        let is_on = state.is_some_and(|state| !matches!(state.as_str(), "Off" | ""));
        return Some(if is_on { "☒" } else { "☐" }.into());
    }
    // A list may store another value than the one that it shows.
    let options = inherited("Opt").and_then(Object::into_array);
    let shown = |value: String| {
        let mut pairs = options
            .iter()
            .flat_map(Array::filter_iter::<Array>)
            .map(texts);
        let pair = pairs.find(|pair| pair.first() == Some(&value));
        pair.and_then(|mut pair| pair.pop()).unwrap_or(value)
    };
    let values = match inherited("V")? {
        Object::Array(values) => texts(values),
        value => vec![text(value)?],
    };
    let value = values.into_iter().map(shown).collect::<Vec<_>>().join(", ");
    Some(value).filter(|value| !value.trim().is_empty())
}

fn texts(array: Array) -> Vec<String> {
    array.iter::<Object>().filter_map(text).collect()
}
