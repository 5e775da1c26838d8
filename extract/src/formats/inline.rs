//! The text of one paragraph: runs in their styles, equations, readings and footnotes.

use super::blocks::Block;
use crate::markdown::{escape, is_web_address};

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Style {
    pub bold: bool,
    pub italic: bool,
    pub struck: bool,
    pub raised: bool,
    pub link: Option<String>,
}

#[derive(Debug, Clone)]
enum Span {
    Text(String, Style),
    /// A word, and how it is read, as with furigana.
    Ruby {
        base: String,
        reading: String,
    },
    Tex(String),
    /// A footnote or a comment.
    Note(Vec<Block>),
}

#[derive(Debug, Clone, Default)]
pub(super) struct Inline {
    spans: Vec<Span>,
    /// What is anchored in the paragraph and is written after it, such as text boxes.
    pub anchored: Vec<Block>,
}

impl From<&str> for Inline {
    fn from(text: &str) -> Self {
        let mut inline = Self::default();
        inline.text(text, &Style::default());
        inline
    }
}

impl Inline {
    pub fn text(&mut self, text: &str, style: &Style) {
        match self.spans.last_mut() {
            Some(Span::Text(last, last_style)) if last_style == style => last.push_str(text),
            _ if text.is_empty() => {}
            _ => self.spans.push(Span::Text(text.into(), style.clone())),
        }
    }

    /// Letters that have a reading each are joined, so that their word stays whole.
    pub fn ruby(&mut self, more_base: &str, more_reading: &str) {
        if let Some(Span::Ruby { base, reading }) = self.spans.last_mut() {
            base.push_str(more_base);
            reading.push_str(more_reading);
        } else {
            self.spans.push(Span::Ruby {
                base: more_base.into(),
                reading: more_reading.into(),
            });
        }
    }

    pub fn tex(&mut self, tex: &str) {
        // Two brackets would open a link.
        let tex = tex.trim().replace("[[", "[ [");
        if !tex.is_empty() {
            self.spans.push(Span::Tex(tex));
        }
    }

    pub fn note(&mut self, blocks: Vec<Block>) {
        if !blocks.is_empty() {
            self.spans.push(Span::Note(blocks));
        }
    }

    pub fn prepend(&mut self, label: &str) {
        self.spans
            .insert(0, Span::Text(format!("{label} "), Style::default()));
    }

    pub fn is_blank(&self) -> bool {
        let is_blank = |span: &Span| matches!(span, Span::Text(text, _) if text.trim().is_empty());
        self.spans.iter().all(is_blank)
    }

    /// Whether it has nothing that [`plain`](Self::plain) would lose.
    pub fn is_plain(&self) -> bool {
        self.spans.iter().all(|span| matches!(span, Span::Text(..)))
    }

    pub fn plain(&self) -> String {
        self.spans.iter().map(Span::plain).collect()
    }

    /// Takes emphasis away, which a heading does not need.
    pub fn unemphasise(&mut self) {
        for span in &mut self.spans {
            if let Span::Text(_, style) = span {
                (style.bold, style.italic) = (false, false);
            }
        }
    }

    /// As Markdown. `number_note` takes each note and gives its number.
    pub fn markdown(self, mut number_note: impl FnMut(Vec<Block>) -> usize) -> String {
        let mut markdown = String::new();
        for span in self.with_whole_words().spans {
            match span {
                Span::Text(text, style) => write_styled(&mut markdown, &text, &style),
                Span::Ruby { .. } => markdown.push_str(&escape(span.plain().trim())),
                Span::Tex(tex) => {
                    // Two dollar signs together would open a displayed equation.
                    let gap = if markdown.ends_with('$') { " " } else { "" };
                    markdown.extend([gap, "$", &tex, "$"]);
                }
                Span::Note(blocks) => markdown.push_str(&format!("[^{}]", number_note(blocks))),
            }
        }
        markdown
    }

    /// Without the styles whose marks would stand inside a word, and keep a search from finding it.
    fn with_whole_words(self) -> Self {
        let edges: Vec<_> = self.spans.iter().map(Span::has_letter_at_edges).collect();
        let mut whole = Self::default();
        for (at, span) in self.spans.into_iter().enumerate() {
            let Span::Text(text, mut style) = span else {
                whole.spans.push(span);
                continue;
            };
            let touches_before = at > 0 && edges[at - 1].1 && !text.starts_with(' ');
            let touches_after =
                edges.get(at + 1).is_some_and(|next| next.0) && !text.ends_with(' ');
            if touches_before || touches_after || !text.contains(char::is_alphanumeric) {
                (style.bold, style.italic) = (false, false);
            }
            // `5th` is a word, but `10` with a raised `3` is not `103`.
            style.raised &= text.matches(char::is_alphabetic).count() < 2;
            whole.text(&text, &style);
        }
        whole
    }
}

impl Span {
    fn plain(&self) -> String {
        match self {
            Self::Text(text, _) | Self::Tex(text) => text.clone(),
            Self::Ruby { base, reading } if reading.trim().is_empty() => base.clone(),
            Self::Ruby { base, reading } => format!("{base}({})", reading.trim()),
            Self::Note(_) => String::new(),
        }
    }

    /// Whether it starts, and whether it ends, with a letter or a digit.
    fn has_letter_at_edges(&self) -> (bool, bool) {
        match self {
            Self::Text(text, style) if !style.raised => (
                text.starts_with(char::is_alphanumeric),
                text.ends_with(char::is_alphanumeric),
            ),
            Self::Ruby { .. } => (true, false),
            _ => (false, false),
        }
    }
}

fn write_styled(markdown: &mut String, text: &str, style: &Style) {
    for (number, line) in text.split('\n').enumerate() {
        if number > 0 {
            markdown.push('\n');
        }
        // Marks must touch the words that they enclose.
        if line.starts_with(char::is_whitespace) && !markdown.ends_with(' ') {
            markdown.push(' ');
        }
        let words = line.trim();
        if words.is_empty() {
            continue;
        }
        let styled = styled(words, style);
        // A link after `!` would be a picture.
        if styled.starts_with('[') && markdown.ends_with('!') {
            markdown.insert(markdown.len() - 1, '\\');
        }
        markdown.push_str(&styled);
        if line.ends_with(char::is_whitespace) {
            markdown.push(' ');
        }
    }
}

fn styled(words: &str, style: &Style) -> String {
    let mut text = escape(words);
    if let Some(address) = style.link.as_deref().filter(|link| is_web_address(link)) {
        const ENDS_LINK: &percent_encoding::AsciiSet = &percent_encoding::CONTROLS
            .add(b' ')
            .add(b'(')
            .add(b')')
            .add(b'<')
            .add(b'[')
            .add(b'\\')
            .add(b'|');
        let address = percent_encoding::utf8_percent_encode(address, ENDS_LINK);
        text = format!("[{}]({address})", text.replace(']', "\\]"));
    }
    let marks = [
        (style.raised, "<sup>", "</sup>"),
        (style.italic, "*", "*"),
        (style.bold, "**", "**"),
        (style.struck, "~~", "~~"),
    ];
    for (is_set, open, close) in marks {
        if is_set {
            text = format!("{open}{text}{close}");
        }
    }
    text
}
