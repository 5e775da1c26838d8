//! The instructions of Word's fields, which `.docx` and RTF files share.

pub(super) enum Field<'a> {
    /// `HYPERLINK "https://example.org"`
    Link(&'a str),
    /// `EQ \o\ad(\s\up 9(reading),base)`, which draws the one above the other.
    Ruby { base: &'a str, reading: &'a str },
}

impl<'a> Field<'a> {
    pub fn parse(instruction: &'a str) -> Option<Self> {
        match instruction.trim().split_once(' ')? {
            ("HYPERLINK", rest) => Some(Self::Link(rest.split('"').nth(1)?)),
            ("EQ", rest) => {
                let (_, raised) = rest.split_once("\\up")?;
                let (reading, base) = raised.split_once('(')?.1.split_once(')')?;
                // The list separator depends on the writer's language.
                let base = base.strip_prefix([',', ';'])?.strip_suffix(')')?;
                Some(Self::Ruby { base, reading })
            }
            _ => None,
        }
    }
}
