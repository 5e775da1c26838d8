//! Equations as TeX, which Obsidian draws.

mod hancom;
mod mathml;
mod omml;

pub(super) use hancom::from_hancom;
pub(super) use mathml::from_mathml;
pub(super) use omml::from_omml;

/// The functions that TeX has a command for.
const FUNCTIONS: &str = "arccos arcsin arctan arg cos cosh cot coth csc deg det dim exp gcd inf ker \
                         lg lim ln log max min sec sin sinh sup tan tanh";

/// The signs of an equation, so that none is taken for a command, for markup or for a cell's end.
/// Greek letters and operators stay as they are, which MathJax draws and a search can find.
fn signs(text: &str) -> String {
    if let Some(function) = FUNCTIONS.split(' ').find(|name| *name == text) {
        return format!("\\{function} ");
    }
    let mut tex = String::new();
    for sign in text.chars() {
        match sign {
            '{' | '}' | '$' | '%' | '#' | '&' | '_' => tex.extend(['\\', sign]),
            '\\' => tex.push_str("\\backslash "),
            '^' => tex.push_str("\\wedge "),
            '~' => tex.push_str("\\sim "),
            '|' => tex.push_str("\\vert "),
            '<' => tex.push_str("\\lt "),
            '`' => tex.push('\''),
            '−' | '–' => tex.push('-'),
            '∑' => tex.push_str("\\sum "),
            '∏' => tex.push_str("\\prod "),
            '∫' => tex.push_str("\\int "),
            // Invisible operators, such as the application of a function.
            '\u{200B}' | '\u{2061}'..='\u{2064}' => {}
            _ if sign.is_whitespace() => tex.push(' '),
            _ => tex.push(sign),
        }
    }
    tex
}

/// Words within an equation.
fn words(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || " .,:;()-'/".contains(c);
    let letters: Vec<char> = text.chars().collect();
    let piece = |piece: &[char]| match String::from_iter(piece) {
        text if is_plain(piece[0]) => format!("\\text{{{text}}}"),
        text => signs(&text),
    };
    letters
        .chunk_by(|a, b| is_plain(*a) == is_plain(*b))
        .map(piece)
        .collect()
}

/// `base` with a subscript and a superscript, of which either may be empty.
fn scripted(base: &str, below: &str, above: &str) -> String {
    let base = base.trim();
    let is_command = base
        .strip_prefix('\\')
        .is_some_and(|name| name.chars().all(char::is_alphabetic));
    let mut tex = if base.chars().count() == 1 || is_command {
        base.to_owned()
    } else {
        format!("{{{base}}}")
    };
    for (mark, script) in [('_', below), ('^', above)] {
        if !script.is_empty() {
            tex.push_str(&format!("{mark}{{{script}}}"));
        }
    }
    tex
}

fn fraction(numerator: &str, denominator: &str) -> String {
    format!("\\frac{{{numerator}}}{{{denominator}}}")
}

fn root(degree: &str, radicand: &str) -> String {
    match degree {
        "" => format!("\\sqrt{{{radicand}}}"),
        _ => format!("\\sqrt[{degree}]{{{radicand}}}"),
    }
}

fn matrix(rows: impl Iterator<Item = Vec<String>>) -> String {
    let rows: Vec<_> = rows.map(|cells| cells.join(" & ")).collect();
    format!("\\begin{{matrix}}{}\\end{{matrix}}", rows.join(" \\\\ "))
}

/// The command that draws this sign above its argument.
fn accent(sign: &str) -> Option<&'static str> {
    Some(match sign.chars().next()? {
        '\u{302}' | '^' | 'ˆ' => "hat",
        '\u{303}' | '~' | '˜' => "tilde",
        '\u{304}' | '\u{305}' | '¯' | '‾' => "overline",
        '\u{307}' | '˙' => "dot",
        '\u{308}' | '¨' => "ddot",
        '\u{20D7}' | '→' => "vec",
        '⏞' => "overbrace",
        _ => return None,
    })
}

/// `base` with `above` set over it.
fn over(base: &str, above: &str) -> String {
    match accent(above) {
        Some(command) => format!("\\{command}{{{base}}}"),
        None => format!("\\overset{{{above}}}{{{base}}}"),
    }
}
