//! Follows a page's drawing instructions, and notes what is drawn where.

use hayro_syntax::content::{Instruction, UntypedIter};
use hayro_syntax::object::{Dict, Name, Object, Stream};
use hayro_syntax::page::{Page, Resources};
use kurbo::{Affine, Point, Rect, Vec2};
use rustc_hash::{FxHashMap, FxHashSet};

use super::font::Font;
use super::glyphs::{Drawing, FontKey, Glyph};
use super::letters::Letters;
use super::objects;
use super::paths::Path;

/// How deep forms may draw one another.
const MAX_FORM_DEPTH: usize = 12;
/// Text that is turned by fewer degrees, as on a scan, is taken to be straight.
const SKEW_DEGREES: f64 = 5.0;
/// Spaced-out letters are one word up to this spacing. Some programs part words by the same means.
const LETTER_SPACING: f64 = 0.1;

/// What `q` saves.
#[derive(Clone, Copy, Default)]
struct State {
    transform: Affine,
    /// An index of the painter's fonts.
    font: Option<usize>,
    size: f64,
    stretch: f64,
    letter_spacing: f64,
    word_spacing: f64,
    leading: f64,
    rise: f64,
}

/// The state of one page's or form's instructions.
struct Stage<'r, 'a> {
    resources: &'r Resources<'a>,
    /// How many forms are around it.
    depth: usize,
    state: State,
    saved: Vec<State>,
    /// Where the line of text starts, and where its next glyph goes.
    line: Affine,
    pen: Affine,
    path: Path,
    /// The fonts that it has used, by the names that its resources give them.
    fonts: FxHashMap<Vec<u8>, usize>,
}

/// The text that a page gives for the glyphs being drawn.
struct ActualText {
    /// `None` once the first of them has taken it.
    letters: Option<Letters>,
    /// How many marked sequences were open around it.
    depth: usize,
}

#[derive(Default)]
pub(super) struct Painter<'a> {
    fonts: Vec<Font<'a>>,
    /// The index of each font, by its dictionary as written.
    font_indexes: FxHashMap<&'a [u8], usize>,
    drawing: Drawing,
    page_area: f64,
    marked_depth: usize,
    actual_text: Option<ActualText>,
}

/// From a page's own coordinates to those in which it stands upright.
pub(super) fn upright(page: &Page) -> Affine {
    Affine::new(page.initial_transform(false).as_coeffs())
}

fn form_matrix(form: &Stream) -> Affine {
    form.dict()
        .get("Matrix")
        .map(Affine::new)
        .unwrap_or_default()
}

impl State {
    fn new(transform: Affine) -> Self {
        Self {
            transform,
            stretch: 1.0,
            ..Self::default()
        }
    }
}

impl<'a> Painter<'a> {
    pub fn page(&mut self, page: &Page<'a>) -> Drawing {
        let (width, height) = page.render_dimensions();
        self.page_area = f64::from(width * height);
        self.start();
        let content = page.page_stream().unwrap_or_default();
        self.draw(content, page.resources(), State::new(upright(page)), 0);
        std::mem::take(&mut self.drawing)
    }

    /// Draws an annotation's `form` so that it fills `area` of the upright page.
    pub fn appearance(&mut self, page: &Page<'a>, form: &Stream<'a>, area: Rect) -> Drawing {
        let bounds = objects::rectangle(form.dict(), "BBox");
        let bounds = (upright(page) * form_matrix(form)).transform_rect_bbox(bounds);
        let fit = Affine::translate(area.origin().to_vec2())
            * Affine::scale_non_uniform(
                area.width() / bounds.width(),
                area.height() / bounds.height(),
            )
            * Affine::translate(-bounds.origin().to_vec2());
        self.start();
        self.draw_form(form, page.resources(), State::new(fit * upright(page)), 1);
        std::mem::take(&mut self.drawing)
    }

    pub fn monospaced_fonts(&self) -> FxHashSet<FontKey> {
        self.fonts
            .iter()
            .filter(|font| font.is_monospaced())
            .map(|font| font.key)
            .collect()
    }

    fn start(&mut self) {
        self.drawing = Drawing::default();
        self.marked_depth = 0;
        self.actual_text = None;
    }

    fn draw(&mut self, content: &[u8], resources: &Resources<'a>, state: State, depth: usize) {
        let mut stage = Stage {
            resources,
            depth,
            state,
            saved: Vec::new(),
            line: Affine::IDENTITY,
            pen: Affine::IDENTITY,
            path: Path::default(),
            fonts: FxHashMap::default(),
        };
        let mut instructions = UntypedIter::new(content);
        while let Some(instruction) = instructions.next() {
            stage.follow(&instruction, &mut self.drawing);
            let operator: &[u8] = instruction.operator;
            match (operator, instruction.operands().last()) {
                (b"TJ", Some(Object::Array(items))) => {
                    items
                        .iter::<Object>()
                        .for_each(|item| self.show(&item, &mut stage));
                }
                (b"Tj" | b"'" | b"\"", Some(text)) => self.show(text, &mut stage),
                (b"Tf", _) => {
                    if let Some(Object::Name(name)) = instruction.operands().next() {
                        stage.state.font = Some(self.font(name, &mut stage));
                    }
                }
                (b"BDC" | b"BMC", Some(Object::Dict(properties))) => self.open_mark(properties),
                (b"BDC" | b"BMC", _) => self.marked_depth += 1,
                (b"EMC", _) => {
                    self.marked_depth = self.marked_depth.saturating_sub(1);
                    self.actual_text
                        .take_if(|actual| actual.depth >= self.marked_depth);
                }
                (b"Do", Some(Object::Name(name))) => self.draw_object(name, &stage),
                (b"BI", _) => self.add_picture(stage.state),
                _ => {}
            }
        }
    }

    fn open_mark(&mut self, properties: &Dict) {
        let text = properties.get("ActualText").and_then(objects::text);
        if let (Some(text), None) = (text, &self.actual_text) {
            self.actual_text = Some(ActualText {
                letters: Some(Letters::plain(&text)),
                depth: self.marked_depth,
            });
        }
        self.marked_depth += 1;
    }

    /// The index of the font with this name. Viewers draw a missing font as a standard one.
    fn font(&mut self, name: &Name, stage: &mut Stage<'_, 'a>) -> usize {
        if let Some(index) = stage.fonts.get(&**name) {
            return *index;
        }
        let dict = stage.resources.get_font(name).unwrap_or_default();
        let index = *self.font_indexes.entry(dict.data()).or_insert_with(|| {
            self.fonts.push(Font::load(&dict));
            self.fonts.len() - 1
        });
        stage.fonts.insert(name.to_vec(), index);
        index
    }

    fn draw_object(&mut self, name: &Name, stage: &Stage<'_, 'a>) {
        let Some(object) = stage.resources.get_x_object(name) else {
            self.drawing.is_damaged = true;
            return;
        };
        match object
            .dict()
            .get::<Name>("Subtype")
            .as_ref()
            .map(Name::as_str)
        {
            Some("Form") => self.draw_form(&object, stage.resources, stage.state, stage.depth + 1),
            _ => self.add_picture(stage.state),
        }
    }

    fn add_picture(&mut self, state: State) {
        self.drawing.pictured += state.transform.determinant().abs() / self.page_area;
    }

    fn draw_form(
        &mut self,
        form: &Stream<'a>,
        outer: &Resources<'a>,
        mut state: State,
        depth: usize,
    ) {
        let Some(content) = form.decoded().ok().filter(|_| depth <= MAX_FORM_DEPTH) else {
            self.drawing.is_damaged = true;
            return;
        };
        state.transform *= form_matrix(form);
        let own = form.dict().get::<Dict>("Resources").map(Resources::new);
        self.draw(&content, own.as_ref().unwrap_or(outer), state, depth);
    }

    /// Draws a string, or moves the pen back by a number.
    fn show(&mut self, item: &Object, stage: &mut Stage) {
        let state = stage.state;
        let Some(font) = state.font.map(|index| &mut self.fonts[index]) else {
            return;
        };
        // In the text's own coordinates: how the pen moves for one unit of width.
        let forward = if font.is_vertical {
            Vec2::new(0.0, -1.0)
        } else {
            Vec2::new(state.stretch, 0.0)
        };
        let mut bytes = match item {
            Object::String(text) => text.as_bytes(),
            Object::Number(back) => {
                let back =
                    back.as_f64() / 1000.0 * state.size * if font.is_vertical { -1.0 } else { 1.0 };
                stage.pen = stage.pen.pre_translate(-back * forward);
                return;
            }
            _ => return,
        };
        let transform = state.transform * stage.pen;
        let origin = transform * Point::new(0.0, state.rise);
        let on_page =
            |vector: Vec2| transform * Point::new(vector.x, vector.y + state.rise) - origin;
        let (angle, direction) = direction(on_page(forward) * state.size.signum());
        let unit = on_page(forward).dot(direction);
        // Measured at a right angle to the baseline, since slanted letters are no larger.
        let height = transform.determinant() / on_page(Vec2::new(1.0, 0.0)).length();
        let size = (height * state.size) as f32 * font.scale;
        let (key, is_vertical) = (font.key, font.is_vertical);
        let mut moved = 0.0;
        while let Some(sign) = font.next_sign(&mut bytes) {
            let width = state.size * if is_vertical { 1.0 } else { sign.width.into() };
            let start = origin.to_vec2().dot(direction) + moved * unit;
            let spacing = state
                .letter_spacing
                .max(0.0)
                .min(LETTER_SPACING * state.size.abs());
            let glyph = Glyph {
                letters: sign.letters.clone(),
                start: start as f32,
                end: (start + (width + spacing) * unit) as f32,
                y: direction.cross(origin.to_vec2()) as f32,
                size: size.abs(),
                angle,
                font: key,
            };
            self.drawing.unknown += usize::from(!sign.is_known && self.actual_text.is_none());
            add_glyph(&mut self.drawing.glyphs, glyph, self.actual_text.as_mut());
            moved += width
                + state.letter_spacing
                + if sign.is_word_space {
                    state.word_spacing
                } else {
                    0.0
                };
        }
        stage.pen = stage.pen.pre_translate(moved * forward);
    }
}

fn add_glyph(glyphs: &mut Vec<Glyph>, mut glyph: Glyph, actual_text: Option<&mut ActualText>) {
    if !(glyph.start + glyph.end + glyph.y + glyph.size).is_finite() {
        return;
    }
    match actual_text.map(|actual| actual.letters.take()) {
        Some(Some(letters)) => glyph.letters = letters,
        Some(None) => {
            if let Some(first) = glyphs
                .last_mut()
                .filter(|it| (it.y - glyph.y).abs() < it.size)
            {
                first.start = first.start.min(glyph.start);
                first.end = first.end.max(glyph.end);
            }
            return;
        }
        None => {}
    }
    glyphs.push(glyph);
}

/// The direction of `vector` in whole degrees, and as a unit vector.
fn direction(vector: Vec2) -> (i16, Vec2) {
    if vector.y == 0.0 && vector.x > 0.0 {
        return (0, Vec2::new(1.0, 0.0));
    }
    let degrees = vector.atan2().to_degrees();
    let straight = (degrees / 90.0).round() * 90.0;
    let degrees = if (degrees - straight).abs() < SKEW_DEGREES {
        straight
    } else {
        degrees.round()
    };
    (
        (degrees as i16).rem_euclid(360),
        Vec2::from_angle(degrees.to_radians()),
    )
}

impl Stage<'_, '_> {
    /// Follows an instruction that changes the state, moves the pen or builds a path.
    fn follow(&mut self, instruction: &Instruction, drawing: &mut Drawing) {
        let mut numbers = [0.0; 6];
        for (number, operand) in numbers.iter_mut().zip(instruction.operands()) {
            if let Object::Number(operand) = operand {
                *number = operand.as_f64();
            }
        }
        let [first, second, third, fourth, fifth, sixth] = numbers;
        let state = &mut self.state;
        let point = |x, y| state.transform * Point::new(x, y);
        let operator: &[u8] = instruction.operator;
        match operator {
            b"q" => self.saved.push(*state),
            b"Q" => *state = self.saved.pop().unwrap_or(*state),
            b"cm" => state.transform *= Affine::new(numbers),
            b"Tc" => state.letter_spacing = first,
            b"Tw" => state.word_spacing = first,
            b"Tz" => state.stretch = first / 100.0,
            b"TL" => state.leading = first,
            b"Ts" => state.rise = first,
            b"Tf" => state.size = second,
            b"TD" => state.leading = -second,
            b"\"" => (state.word_spacing, state.letter_spacing) = (first, second),
            b"m" => self.path.move_to(point(first, second)),
            b"l" => self.path.line_to(point(first, second)),
            b"c" => self.path.curve_to(point(fifth, sixth)),
            b"v" | b"y" => self.path.curve_to(point(third, fourth)),
            b"h" | b"s" | b"b" | b"b*" => self.path.close(),
            b"re" => {
                self.path.move_to(point(first, second));
                for (right, up) in [(third, 0.0), (third, fourth), (0.0, fourth), (0.0, 0.0)] {
                    self.path.line_to(point(first + right, second + up));
                }
            }
            _ => {}
        }
        self.line = match operator {
            b"BT" => Affine::IDENTITY,
            b"Tm" => Affine::new(numbers),
            b"Td" | b"TD" => self.line.pre_translate(Vec2::new(first, second)),
            b"T*" | b"'" | b"\"" => self.line.pre_translate(Vec2::new(0.0, -state.leading)),
            b"f" | b"F" | b"f*" => return self.path.fill(drawing),
            b"S" | b"s" | b"B" | b"B*" | b"b" | b"b*" => return self.path.stroke(drawing),
            b"n" => return self.path.clear(),
            _ => return,
        };
        self.pen = self.line;
    }
}
