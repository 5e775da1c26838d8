//! Paragraphs that go on in the next column, on the next page, or after a figure.

use super::lines::NARROWEST_COLUMN;
use super::marks::{ends_sentence, marker};
use super::paragraphs::{Paragraph, Piece};
use crate::formats::blocks::Role;

/// How many footnotes, captions, tables and labels may stand between the two halves.
const MOST_BETWEEN: usize = 100;

/// Joins the halves of a paragraph within a page. Across pages, marks the first half as unfinished
/// and moves the second to the top of its page.
pub(super) fn join(pages: &mut [Vec<Piece>]) {
    for page in 0..pages.len() {
        let (pieces, later) = pages[page..].split_at_mut(1);
        let pieces = &mut pieces[0];
        let mut next_page = later.first_mut();
        let mut at = 0;
        while at < pieces.len() {
            let following = next_page.as_deref().map_or(&[][..], Vec::as_slice);
            let found = pieces[at]
                .paragraph()
                .and_then(|open| second_half(open, &pieces[at + 1..], following));
            match found.map(|found| at + 1 + found) {
                Some(second) if second < pieces.len() => {
                    if let (Piece::Paragraph(second), Piece::Paragraph(first)) =
                        (pieces.remove(second), &mut pieces[at])
                    {
                        first.append(second);
                    }
                    continue;
                }
                Some(second) => {
                    let second = second - pieces.len();
                    if let (Some(next), Piece::Paragraph(first)) =
                        (next_page.take(), &mut pieces[at])
                    {
                        next[..=second].rotate_right(1);
                        first.lead_to(&mut next[0]);
                    }
                }
                None => {}
            }
            at += 1;
        }
    }
}

/// Where `open` goes on, counted through the rest of its page and then through the next.
fn second_half(open: &Paragraph, rest: &[Piece], next_page: &[Piece]) -> Option<usize> {
    if open.role != Role::Body || !open.is_full || ends_sentence(&open.text) || open.is_caption() {
        return None;
    }
    let mut has_float = false;
    for (at, piece) in rest.iter().chain(next_page).enumerate().take(MOST_BETWEEN) {
        let Some(next) = piece.paragraph().filter(|next| !next.is_caption()) else {
            has_float = true;
            continue;
        };
        let line = &next.first;
        if line.angle != open.last.angle {
            continue;
        }
        let is_elsewhere = at >= rest.len() || line.y > open.last.y;
        let is_text = line.width() > NARROWEST_COLUMN * line.size || ends_sentence(&next.text);
        if matches!(next.role, Role::Heading(_)) || (is_text && line.size > 1.07 * open.last.size) {
            return None;
        }
        if !line.has_size_of(&open.last) || !is_text {
            continue;
        }
        let goes_on = if next.text.starts_with(char::is_lowercase) {
            at == 0 || is_elsewhere || has_float
        } else {
            is_elsewhere
                && open.line_count > 1
                && !next.is_indented
                && line.font() == open.last.font()
        };
        return (goes_on && next.role == Role::Body && marker(&next.text).is_none()).then_some(at);
    }
    None
}

impl Paragraph {
    fn append(&mut self, second: Self) {
        self.text.extend(["\n", &second.text]);
        self.line_count += second.line_count;
        self.last = second.last;
        self.is_full = second.is_full;
    }

    /// Leaves the paragraph to go on in `second`. A word that the page break parts stays on the first page.
    fn lead_to(&mut self, second: &mut Piece) {
        self.is_unfinished = true;
        if let Piece::Paragraph(second) = second
            && self.text.ends_with('-')
            && let Some((word, rest)) = second.text.split_once([' ', '\n'])
        {
            self.text.extend(["\n", word]);
            second.text = rest.into();
        }
    }
}
