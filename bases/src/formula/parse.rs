//! From the text of a formula to its tree.

use super::functions::arity;
use crate::value::Value;

/// The most parts in a formula that lie one within another, or follow one another in a chain.
const MAX_DEPTH: usize = 96;
/// By how tightly they bind. Within a level, an operator stands before those that it starts with.
const OPERATORS: [&[&str]; 6] = [
    &["||"],
    &["&&"],
    &["==", "!="],
    &["<=", ">=", "<", ">"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// What is wrong with a formula.
type Parsed<T> = Result<T, String>;

#[derive(Debug, Clone)]
pub(crate) enum Expr {
    Literal(Value),
    List(Vec<Expr>),
    Object(Vec<(String, Expr)>),
    Name(String),
    /// A name in a request, which `Files::column` reads.
    Column(String),
    /// `a.b` or `a[b]`.
    Member(Box<Expr>, Box<Expr>),
    Binary(&'static str, Box<Expr>, Box<Expr>),
    /// A method has its receiver as the first argument.
    Call {
        name: String,
        arguments: Vec<Expr>,
        is_method: bool,
    },
}

impl Expr {
    pub fn parse(text: &str) -> Parsed<Self> {
        let mut parser = Parser {
            rest: text,
            depth: 0,
        };
        let expression = parser.binary(0)?;
        if parser.rest.trim().is_empty() {
            Ok(expression)
        } else {
            Err(parser.unexpected())
        }
    }

    /// What a column's name stands for. A property's name may hold any character.
    pub fn column(name: &str) -> Self {
        let prefixed = name
            .split_once('.')
            .filter(|(first, _)| matches!(*first, "file" | "note" | "formula"));
        let (owner, member) = prefixed.unwrap_or(("note", name));
        Self::Member(
            Box::new(Self::Name(owner.into())),
            Box::new(Self::Literal(member.into())),
        )
    }

    fn call(name: &str, arguments: Vec<Self>, is_method: bool) -> Parsed<Self> {
        let counts =
            arity(name).ok_or_else(|| format!("the function `{name}` is not supported"))?;
        if !counts.contains(&arguments.len()) {
            return Err(format!(
                "`{name}` cannot take {} arguments",
                arguments.len() - usize::from(is_method)
            ));
        }
        Ok(Self::Call {
            name: name.to_owned(),
            arguments,
            is_method,
        })
    }
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest
            .trim_start()
            .strip_prefix(token)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) {
            Ok(())
        } else {
            Err(self.unexpected())
        }
    }

    fn unexpected(&self) -> String {
        match self.rest.trim() {
            "" => "it ends too soon".into(),
            rest => format!("`{rest:.30}` is not expected"),
        }
    }

    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            Err(format!("it nests deeper than {MAX_DEPTH} levels"))
        } else {
            Ok(())
        }
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self
            .rest
            .split_at(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()));
        taken
    }

    fn binary(&mut self, level: usize) -> Parsed<Expr> {
        let Some(operators) = OPERATORS.get(level) else {
            return self.unary();
        };
        let (depth, mut left) = (self.depth, self.binary(level + 1)?);
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator)) {
            self.deepen()?;
            left = Expr::Binary(operator, Box::new(left), Box::new(self.binary(level + 1)?));
        }
        self.depth = depth;
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let depth = self.depth;
        self.deepen()?;
        let expression = if self.eat("!") {
            Expr::call("not", vec![self.unary()?], false)?
        } else if self.eat("-") {
            Expr::Binary(
                "-",
                Box::new(Expr::Literal(0.0.into())),
                Box::new(self.unary()?),
            )
        } else {
            self.chain()?
        };
        self.depth = depth;
        Ok(expression)
    }

    fn chain(&mut self) -> Parsed<Expr> {
        let mut expression = self.primary()?;
        loop {
            if self.eat("[") {
                expression = Expr::Member(Box::new(expression), Box::new(self.binary(0)?));
                self.expect("]")?;
            } else if self.eat(".") {
                let name = self.name()?;
                expression = match self.eat("(") {
                    true => Expr::call(
                        name,
                        [expression].into_iter().chain(self.list(")")?).collect(),
                        true,
                    )?,
                    false => {
                        Expr::Member(Box::new(expression), Box::new(Expr::Literal(name.into())))
                    }
                };
            } else {
                return Ok(expression);
            }
            self.deepen()?;
        }
    }

    fn primary(&mut self) -> Parsed<Expr> {
        self.rest = self.rest.trim_start();
        if self.eat("(") {
            let inner = self.binary(0)?;
            return self.expect(")").map(|()| inner);
        }
        if self.eat("[") {
            return self.list("]").map(Expr::List);
        }
        if self.eat("{") {
            return self.object();
        }
        if let Some(text) = self.quoted() {
            return Ok(Expr::Literal(text?.into()));
        }
        if self.eat("/") {
            return self.pattern();
        }
        if self.rest.starts_with(|c: char| c.is_ascii_digit()) {
            let whole = self.take_while(|c| c.is_ascii_digit());
            // In `1.round()` the point belongs to the method.
            let has_fraction = self
                .rest
                .strip_prefix('.')
                .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
            let fraction = if has_fraction && self.eat(".") {
                self.take_while(|c| c.is_ascii_digit())
            } else {
                "0"
            };
            return Ok(Expr::Literal(
                format!("{whole}.{fraction}").parse::<f64>().ok().into(),
            ));
        }
        Ok(match self.name()? {
            name if self.eat("(") => Expr::call(name, self.list(")")?, false)?,
            "true" => Expr::Literal(true.into()),
            "false" => Expr::Literal(false.into()),
            "null" => Expr::Literal(Value::Null),
            name => Expr::Name(name.to_owned()),
        })
    }

    fn name(&mut self) -> Parsed<&'a str> {
        self.rest = self.rest.trim_start();
        let name = self.take_while(|c| {
            c.is_alphanumeric() || matches!(c, '_' | '$') || (!c.is_ascii() && !c.is_whitespace())
        });
        if name.is_empty() {
            Err(self.unexpected())
        } else {
            Ok(name)
        }
    }

    fn list(&mut self, end: &str) -> Parsed<Vec<Expr>> {
        let mut items = Vec::new();
        while !self.eat(end) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(self.binary(0)?);
        }
        Ok(items)
    }

    fn object(&mut self) -> Parsed<Expr> {
        let mut fields = Vec::new();
        while !self.eat("}") {
            if !fields.is_empty() {
                self.expect(",")?;
            }
            let key = self
                .quoted()
                .unwrap_or_else(|| self.name().map(str::to_owned))?;
            self.expect(":")?;
            fields.push((key, self.binary(0)?));
        }
        Ok(Expr::Object(fields))
    }

    /// The text in quotation marks, if one comes next.
    fn quoted(&mut self) -> Option<Parsed<String>> {
        let quote = ["\"", "'"].into_iter().find(|quote| self.eat(quote))?;
        Some(self.until(quote, false))
    }

    /// The text up to the closing `mark`. A pattern keeps its backslashes.
    fn until(&mut self, mark: &str, is_pattern: bool) -> Parsed<String> {
        let (mut text, mut chars) = (String::new(), self.rest.chars());
        let mut in_class = false;
        while let Some(c) = chars.next() {
            match c {
                '\\' => match chars.next().unwrap_or_default() {
                    next if is_pattern => text.extend(['\\', next]),
                    'n' => text.push('\n'),
                    't' => text.push('\t'),
                    next => text.push(next),
                },
                _ if mark.starts_with(c) && !in_class => {
                    self.rest = chars.as_str();
                    return Ok(text);
                }
                _ => {
                    in_class = is_pattern && (c == '[' || (in_class && c != ']'));
                    text.push(c);
                }
            }
        }
        Err(format!("a closing {mark} is missing"))
    }

    fn pattern(&mut self) -> Parsed<Expr> {
        let source = self.until("/", true)?;
        let flags = self.take_while(|c| c.is_ascii_lowercase());
        let pattern = regex::RegexBuilder::new(&source)
            .case_insensitive(flags.contains('i'))
            .multi_line(flags.contains('m'))
            .dot_matches_new_line(flags.contains('s'))
            .build();
        let cause = |error: regex::Error| {
            error
                .to_string()
                .lines()
                .last()
                .unwrap_or_default()
                .replace("error: ", "")
        };
        let pattern = pattern.map_err(|error| {
            format!("the pattern /{source}/ is not supported: {}", cause(error))
        })?;
        Ok(Expr::Literal(Value::Pattern(pattern, flags.contains('g'))))
    }
}
