//! The equation scripts of HWPX, such as `{a} over {b}`. They are much like TeX without backslashes.

use super::{fraction, signs, words};

/// How deep groups are followed.
const MAX_DEPTH: usize = 64;
/// Words that are TeX's commands too, in whichever case they are written.
const COMMANDS: &str = "sqrt sum prod int oint times div cdot cdots ldots leq geq le ge neq approx equiv \
                        sim in subset supset cup cap partial nabla forall therefore because angle pm mp \
                        hat bar vec dot ddot tilde overline underline left right rightarrow leftarrow";
/// Those of the first line have capitals of their own.
const GREEK: [&str; 2] = [
    "gamma delta theta lambda xi pi sigma upsilon phi psi omega",
    "alpha beta epsilon zeta eta iota kappa mu nu rho tau chi",
];

pub(in crate::formats::office) fn from_hancom(mut script: &str) -> String {
    let mut tex = String::new();
    // A brace too many ends the outermost group early.
    while !script.is_empty() {
        tex.push_str(&group(&mut script, 0));
    }
    tex
}

/// Takes what `script` has up to the brace that closes the group.
fn group(script: &mut &str, depth: usize) -> String {
    let mut terms: Vec<String> = Vec::new();
    while let Some(token) = next_token(script).filter(|token| *token != "}") {
        let mut argument = || {
            let token = next_token(script).unwrap_or_default();
            term(token, script, depth)
        };
        let term = match token.to_lowercase().as_str() {
            "over" => fraction(&terms.pop().unwrap_or_default(), &argument()),
            "_" | "^" => format!(
                "{}{token}{{{}}}",
                terms.pop().unwrap_or_default(),
                argument()
            ),
            name @ ("matrix" | "pmatrix" | "bmatrix" | "cases") => {
                format!("\\begin{{{name}}}{}\\end{{{name}}}", argument())
            }
            "left" | "right" if script.trim_start().starts_with(['{', '}']) => {
                signs(next_token(script).unwrap_or_default())
            }
            _ if token == "{" => format!("{{{}}}", term(token, script, depth)),
            _ => term(token, script, depth),
        };
        terms.push(term);
    }
    terms.join(" ")
}

/// The TeX of `token`, or of what is inside the group that it opens.
fn term(token: &str, script: &mut &str, depth: usize) -> String {
    let name = token.to_lowercase();
    let is_among = |names: &str| names.split_whitespace().any(|known| known == name);
    match name.as_str() {
        "{" if depth < MAX_DEPTH => group(script, depth + 1),
        "`" | "~" | "rm" | "it" | "bold" => String::new(),
        "#" => "\\\\".into(),
        "&" => "&".into(),
        "inf" => "\\infty".into(),
        _ if token.starts_with('"') => words(token.trim_matches('"')),
        _ if is_among(GREEK[0]) && token.starts_with(char::is_uppercase) => {
            format!("\\{}{}", &token[..1], &name[1..])
        }
        _ if is_among(COMMANDS) || GREEK.into_iter().any(is_among) => format!("\\{name}"),
        _ => signs(token),
    }
}

/// Takes a word, a number, a quotation or one sign.
fn next_token<'a>(script: &mut &'a str) -> Option<&'a str> {
    *script = script.trim_start();
    let first = script.chars().next()?;
    let end = match first {
        '"' => script[1..].find('"').map(|at| at + 2),
        '0'..='9' => script.find(|c: char| !c.is_ascii_digit() && c != '.'),
        _ if first.is_alphabetic() => script.find(|c: char| !c.is_alphabetic()),
        _ => Some(first.len_utf8()),
    };
    let token;
    (token, *script) = script.split_at(end.unwrap_or(script.len()));
    Some(token)
}

#[cfg(test)]
mod tests {
    use super::from_hancom;

    #[test]
    fn a_script_becomes_tex() {
        assert_eq!(
            from_hancom("x ^{2} = {a+1} over 2 TIMES sqrt {PI `alpha} \"개\""),
            r"x^{2} = \frac{{a + 1}}{2} \times \sqrt {\Pi  \alpha} \text{개}"
        );
    }
}
