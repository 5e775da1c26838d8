//! Follows a page's drawing instructions, and gathers the glyphs into lines.

use std::rc::Rc;

use hayro_syntax::content::UntypedIter;
use hayro_syntax::object::{Array, Dict, Name, Object};
use hayro_syntax::page::{Page, Resources};
use rustc_hash::FxHashMap;

use super::font::Font;
use super::layout::{Glyph, Line, place};

/// How deep forms may draw one another.
const MAX_FORM_DEPTH: usize = 12;

type Matrix = [f32; 6];
const IDENTITY: Matrix = [1.0, 0.0, 0.0, 1.0, 0.0, 0.0];

/// `first`, and then `second`.
fn then([a, b, c, d, e, f]: Matrix, [g, h, i, j, k, l]: Matrix) -> Matrix {
    [
        a * g + b * i,
        a * h + b * j,
        c * g + d * i,
        c * h + d * j,
        e * g + f * i + k,
        e * h + f * j + l,
    ]
}

fn shifted(matrix: Matrix, x: f32, y: f32) -> Matrix {
    then([1.0, 0.0, 0.0, 1.0, x, y], matrix)
}

/// What `q` saves.
#[derive(Clone, Default)]
struct State {
    transform: Matrix,
    font: Option<Rc<Font>>,
    size: f32,
    stretch: f32,
    letter_spacing: f32,
    word_spacing: f32,
    leading: f32,
}

#[derive(Default)]
pub(super) struct Reader {
    /// By their dictionaries as written.
    fonts: FxHashMap<Vec<u8>, Rc<Font>>,
    lines: Vec<Line>,
    /// The text that the page gives for the glyphs being drawn, until the first of them takes it.
    actual_text: Option<String>,
    /// Whether the document draws its spaces, and does not just leave gaps.
    draws_spaces: bool,
    /// Whether no glyph has been drawn since the last `BT`.
    is_new_text: bool,
    /// How many glyphs had letters, and how many had none.
    pub glyphs: (usize, usize),
}

impl Reader {
    pub fn page(&mut self, page: &Page) -> Vec<Line> {
        let state = State {
            transform: IDENTITY,
            stretch: 1.0,
            ..State::default()
        };
        self.actual_text = None;
        self.draw(
            page.page_stream().unwrap_or_default(),
            page.resources(),
            state,
            0,
        );
        std::mem::take(&mut self.lines)
    }

    fn draw(&mut self, content: &[u8], resources: &Resources, mut state: State, depth: usize) {
        let (mut saved, mut line, mut pen) = (Vec::new(), IDENTITY, IDENTITY);
        let mut fonts = FxHashMap::<Vec<u8>, Option<Rc<Font>>>::default();
        let mut instructions = UntypedIter::new(content);
        while let Some(instruction) = instructions.next() {
            let operand = |at: usize| instruction.operands().nth(at);
            let number = |at: usize| {
                if let Some(Object::Number(it)) = operand(at) {
                    it.as_f32()
                } else {
                    0.0
                }
            };
            let operator: &[u8] = instruction.operator;
            match (operator, operand(0)) {
                (b"q", _) => saved.push(state.clone()),
                (b"Q", _) => state = saved.pop().unwrap_or(state),
                (b"cm", _) => state.transform = then(std::array::from_fn(number), state.transform),
                (b"Tc", _) => state.letter_spacing = number(0),
                (b"Tw", _) => state.word_spacing = number(0),
                (b"Tz", _) => state.stretch = number(0) / 100.0,
                (b"TL", _) => state.leading = number(0),
                (b"\"", _) => (state.word_spacing, state.letter_spacing) = (number(0), number(1)),
                (b"TD", _) => state.leading = -number(1),
                (b"Tf", Some(Object::Name(name))) => {
                    let font = fonts
                        .entry(name.to_vec())
                        .or_insert_with(|| self.font(resources, name));
                    (state.font, state.size) = (font.clone(), number(1));
                }
                (b"BDC", _) => {
                    if let Some(Object::Dict(marks)) = operand(1) {
                        self.actual_text = actual_text(marks);
                    }
                }
                (b"BT", _) => self.is_new_text = true,
                (b"EMC", _) => self.actual_text = None,
                (b"Do", Some(Object::Name(name))) if depth < MAX_FORM_DEPTH => {
                    self.draw_form(name, resources, state.clone(), depth);
                }
                _ => {}
            }
            let start = match operator {
                b"BT" => Some(IDENTITY),
                b"Tm" => Some(std::array::from_fn(number)),
                b"Td" | b"TD" => Some(shifted(line, number(0), number(1))),
                b"T*" | b"'" | b"\"" => Some(shifted(line, 0.0, -state.leading)),
                _ => None,
            };
            (line, pen) = start.map_or((line, pen), |start| (start, start));
            if matches!(operator, b"Tj" | b"TJ" | b"'" | b"\"") {
                match instruction.operands().last() {
                    Some(Object::Array(items)) => items
                        .iter::<Object>()
                        .for_each(|item| self.show(&item, &state, &mut pen)),
                    Some(text) => self.show(text, &state, &mut pen),
                    None => {}
                }
            }
        }
    }

    fn font(&mut self, resources: &Resources, name: &Name) -> Option<Rc<Font>> {
        let dict = resources.get_font(name)?;
        Some(
            self.fonts
                .entry(dict.data().to_vec())
                .or_insert_with(|| Rc::new(Font::load(&dict)))
                .clone(),
        )
    }

    fn draw_form(
        &mut self,
        name: &Name,
        resources: &Resources,
        mut state: State,
        depth: usize,
    ) -> Option<()> {
        let form = resources.get_x_object(name)?;
        form.dict()
            .get::<Name>(b"Subtype")
            .filter(|kind| kind.as_str() == "Form")?;
        let matrix = form
            .dict()
            .get::<Array>(b"Matrix")
            .and_then(|it| it.iter::<f32>().collect::<Vec<_>>().try_into().ok());
        state.transform = then(matrix.unwrap_or(IDENTITY), state.transform);
        let own = form.dict().get::<Dict>(b"Resources").map(Resources::new);
        self.draw(
            &form.decoded().ok()?,
            own.as_ref().unwrap_or(resources),
            state,
            depth + 1,
        );
        Some(())
    }

    /// Draws a string, or moves the pen back by a number.
    fn show(&mut self, item: &Object, state: &State, pen: &mut Matrix) {
        let (text, font) = match (item, &state.font) {
            (Object::Number(back), _) => {
                return *pen = shifted(
                    *pen,
                    -back.as_f32() / 1000.0 * state.size * state.stretch,
                    0.0,
                );
            }
            (Object::String(text), Some(font)) => (text, font),
            _ => return,
        };
        // Positions are measured along and across the direction of writing, so turned text reads like any other.
        let [a, b, c, d, x, y] = then(*pen, state.transform);
        let length = (a * a + b * b).sqrt().max(f32::MIN_POSITIVE);
        let (along, across) = ((x * a + y * b) / length, (y * a - x * b) / length);
        let size = ((c * c + d * d).sqrt() * state.size * font.scale).abs();
        let mut moved = 0.0;
        font.decode(text.as_bytes(), |letters, width, is_space| {
            let (start, width) = (along + moved * length, width * state.size);
            moved +=
                (width + state.letter_spacing + if is_space { state.word_spacing } else { 0.0 })
                    * state.stretch;
            // Spaced-out letters are one word, but some programs part words by the same means.
            let end = start
                + (width + state.letter_spacing.clamp(0.0, 0.1 * state.size.abs()))
                    * state.stretch
                    * length;
            self.draws_spaces |= letters == " ";
            let is_set_apart = std::mem::take(&mut self.is_new_text) && self.draws_spaces;
            let given = self.actual_text.as_mut().map(std::mem::take);
            *if letters.is_empty() && given.is_none() {
                &mut self.glyphs.1
            } else {
                &mut self.glyphs.0
            } += 1;
            place(
                &mut self.lines,
                Glyph {
                    letters: given.as_deref().unwrap_or(letters),
                    start,
                    end,
                    y: across,
                    size,
                    is_set_apart,
                },
            );
        });
        *pen = shifted(*pen, moved, 0.0);
    }
}

fn actual_text(marks: &Dict) -> Option<String> {
    let text = marks.get::<hayro_syntax::object::String>(b"ActualText")?;
    Some(
        encoding_rs::WINDOWS_1252
            .decode(text.as_bytes())
            .0
            .into_owned(),
    )
}
