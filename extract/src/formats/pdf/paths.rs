//! Tells rules and bullets from the other shapes that a page draws.

use kurbo::{Point, Rect};

use super::glyphs::Drawing;

/// A thinner shape is a rule. In points.
const RULE_THICKNESS: f64 = 2.5;
/// The sizes of a dot that may be a bullet. In points.
const DOT_SIZES: std::ops::Range<f64> = 2.0..7.0;

/// The path that is being built.
#[derive(Default)]
pub(super) struct Path {
    /// The bounds of each of its shapes.
    shapes: Vec<Rect>,
    /// Its level and upright sides.
    sides: Vec<Rect>,
    start: Point,
    pen: Point,
    curves: usize,
}

impl Path {
    pub fn move_to(&mut self, point: Point) {
        self.shapes.push(Rect::from_points(point, point));
        self.start = point;
        self.pen = point;
    }

    pub fn line_to(&mut self, point: Point) {
        let side = Rect::from_points(self.pen, point);
        if is_rule(&side) && side.size().min_side() < RULE_THICKNESS / 4.0 {
            self.sides.push(side);
        }
        self.reach(point);
    }

    pub fn curve_to(&mut self, point: Point) {
        self.curves += 1;
        self.reach(point);
    }

    pub fn close(&mut self) {
        self.line_to(self.start);
    }

    fn reach(&mut self, point: Point) {
        if let Some(bounds) = self.shapes.last_mut() {
            *bounds = bounds.union_pt(point);
        }
        self.pen = point;
    }

    pub fn fill(&mut self, drawing: &mut Drawing) {
        drawing
            .rules
            .extend(self.shapes.iter().copied().filter(is_rule));
        self.paint(drawing);
    }

    pub fn stroke(&mut self, drawing: &mut Drawing) {
        drawing.rules.append(&mut self.sides);
        self.paint(drawing);
    }

    fn paint(&mut self, drawing: &mut Drawing) {
        if let [shape] = self.shapes[..] {
            let size = shape.size();
            let is_dot =
                DOT_SIZES.contains(&size.max_side()) && size.min_side() > 0.9 * size.max_side();
            drawing.dots.extend(is_dot.then(|| shape.center()));
        }
        drawing.curves += self.curves;
        self.clear();
    }

    pub fn clear(&mut self) {
        self.shapes.clear();
        self.sides.clear();
        self.curves = 0;
    }
}

fn is_rule(shape: &Rect) -> bool {
    let size = shape.size();
    size.min_side() < RULE_THICKNESS && size.max_side() > RULE_THICKNESS
}
