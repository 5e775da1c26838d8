//! The functions of formulas. Each can be called as a method of its first argument.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use notegraph_text::fold;

use super::{Evaluator, Expr, Scope, dates};
use crate::error::Result;
use crate::files::{Row, is_under};
use crate::value::Value;

/// Every function, by the number of its arguments with the receiver.
const FUNCTIONS: [(RangeInclusive<usize>, &str); 7] = [
    (0..=0, "now random today"),
    (
        1..=1,
        "abs asFile ceil date duration empty escapeHTML file flat floor html icon image isEmpty isTruthy keys list \
         lower mean median not number relative reverse sort stddev sum time title toString trim unique upper values",
    ),
    (1..=2, "asLink link round"),
    (
        2..=2,
        "contains endsWith filter format hasLink hasProperty inFolder isType join linksTo map matches repeat startsWith toFixed",
    ),
    (2..=3, "if reduce slice split"),
    (3..=3, "replace"),
    (1..=usize::MAX, "containsAll containsAny hasTag max min"),
];

pub(super) fn arity(name: &str) -> Option<RangeInclusive<usize>> {
    FUNCTIONS
        .into_iter()
        .find(|(_, names)| names.split(' ').any(|known| known == name))
        .map(|(counts, _)| counts)
}

impl Evaluator<'_> {
    pub(super) fn call(
        &self,
        name: &str,
        arguments: &[Expr],
        is_method: bool,
        scope: Scope,
    ) -> Result<Value> {
        let optional = |at: usize| {
            arguments
                .get(at)
                .map_or(Ok(Value::Null), |it| self.evaluate(it, scope))
        };
        match name {
            "if" => optional(if optional(0)?.is_truthy() { 1 } else { 2 }),
            "filter" | "map" | "reduce" => {
                self.each(name, &optional(0)?, &arguments[1], optional(2)?, scope)
            }
            _ => self.apply(name, &self.all(arguments, scope)?, is_method, scope.row),
        }
    }

    fn each(
        &self,
        name: &str,
        list: &Value,
        body: &Expr,
        mut acc: Value,
        scope: Scope,
    ) -> Result<Value> {
        let mut kept = Vec::new();
        for (index, value) in list.items().iter().enumerate() {
            let index = Value::Number(index as f64);
            let own = [("value", value), ("index", &index), ("acc", &acc)];
            let variables = [
                &own[..if name == "reduce" { 3 } else { 2 }],
                scope.variables,
            ]
            .concat();
            let result = self.evaluate(
                body,
                Scope {
                    variables: &variables,
                    ..scope
                },
            )?;
            match name {
                "reduce" => acc = result,
                "map" => kept.push(result),
                _ => kept.extend(result.is_truthy().then(|| value.clone())),
            }
        }
        Ok(if name == "reduce" {
            acc
        } else {
            Value::List(kept)
        })
    }

    fn apply(&self, name: &str, arguments: &[Value], is_method: bool, row: Row) -> Result<Value> {
        let (first, rest) = arguments.split_first().unwrap_or((&Value::Null, &[]));
        let second = rest.first().unwrap_or(&Value::Null);
        // These can build or compare far more than they are given, so they pay first.
        match name {
            "repeat" => self.spend(
                first
                    .weight()
                    .saturating_mul(second.number().unwrap_or(0.0) as usize),
            )?,
            "replace" => self.spend(first.weight().saturating_mul(rest[1].weight()) / 8)?,
            "join" | "containsAll" | "containsAny" => {
                self.spend(
                    first
                        .items()
                        .len()
                        .saturating_mul(rest.iter().map(Value::weight).sum()),
                )?;
            }
            _ => {}
        }
        let wanted = || rest.iter().flat_map(Value::items);
        let value = match name {
            "now" => Some(Value::Date(self.now, true)),
            "today" => Some(Value::Date(self.now.date().into(), false)),
            "random" => Some(fastrand::f64().into()),
            "not" => Some((!first.is_truthy()).into()),
            "isTruthy" => Some(first.is_truthy().into()),
            "isEmpty" | "empty" => Some(first.is_empty().into()),
            "isType" => Some(
                first
                    .kind()
                    .eq_ignore_ascii_case(&second.to_string())
                    .into(),
            ),
            "toString" => Some(first.to_string().into()),
            "list" => Some(first.items().iter().cloned().collect()),
            "contains" => Some(contains(first, second).into()),
            "containsAny" => Some(wanted().any(|item| contains(first, item)).into()),
            "containsAll" => Some(wanted().all(|item| contains(first, item)).into()),
            "min" | "max" | "sum" | "mean" | "median" | "stddev" => {
                let items: Vec<_> = arguments.iter().flat_map(Value::items).collect();
                items
                    .iter()
                    .for_each(|item| self.warn_if_ambiguous(row, item));
                Some(aggregate(name, &items))
            }
            // A table of text shows these as what they were made from.
            "html" | "icon" | "image" => Some(first.clone()),
            _ if matches!(first, Value::Null) => Some(Value::Null),
            "date" => first
                .date()
                .or_else(|| self.files.date_or_text(first.spelling()?).date())
                .map(|(at, has_time)| match is_method {
                    true => Value::Date(at.date().into(), false),
                    false => Value::Date(at, has_time),
                }),
            "time" => first
                .date()
                .and_then(|(at, _)| dates::format(at, "HH:mm:ss")),
            "format" => first
                .date()
                .and_then(|(at, _)| dates::format(at, &second.to_string())),
            "relative" => first
                .date()
                .map(|(at, _)| dates::relative(at, self.now).into()),
            "duration" => {
                dates::duration(first).map(|(months, millis)| Value::Duration { months, millis })
            }
            "number" | "abs" | "ceil" | "floor" | "round" | "toFixed" => {
                of_number(name, first, second)
            }
            "link" | "asLink" | "file" | "asFile" | "hasLink" | "linksTo" | "hasProperty"
            | "hasTag" | "inFolder" => Some(self.of_file(name, first, rest, row)?),
            _ => match first {
                Value::List(items) => of_list(name, items, rest),
                Value::Object(fields) if name == "keys" => {
                    Some(fields.iter().map(|(key, _)| key.as_str()).collect())
                }
                Value::Object(fields) if name == "values" => {
                    Some(fields.iter().map(|(_, it)| it.clone()).collect())
                }
                Value::Pattern(pattern, _) if name == "matches" => {
                    Some(pattern.is_match(&second.to_string()).into())
                }
                // A property that is a list in most notes is a single value in some.
                _ => of_text(name, &first.to_string(), rest)
                    .or_else(|| of_list(name, first.items(), rest)),
            },
        };
        Ok(value.unwrap_or_else(|| self.misfit(name, arguments, row)))
    }

    fn of_file(&self, name: &str, first: &Value, rest: &[Value], row: Row) -> Result<Value> {
        let linked = |value: &Value| match value {
            Value::Link { .. } => value.clone(),
            Value::File(path) => self.files.link_to(path),
            _ => self.files.link(
                value
                    .to_string()
                    .trim_start_matches("[[")
                    .trim_end_matches("]]"),
                row.path,
            ),
        };
        let mut link = linked(first);
        if let ("link" | "asLink", Value::Link { label, .. }) = (name, &mut link) {
            *label = rest.first().map(Value::to_string).or(label.take());
            return Ok(link);
        }
        let is_checked =
            |path: &&str| matches!(first, Value::File(_)) || self.files.gate.is_visible(path);
        let Some(file) = link
            .file()
            .filter(is_checked)
            .map(|path| self.files.row(path))
        else {
            return Ok(Value::Null);
        };
        let texts = || rest.iter().flat_map(Value::items).map(Value::to_string);
        let is_within = |inner: &str, outer: String| {
            let outer = fold(outer.trim_matches(['#', '/']));
            outer.is_empty() || is_under(inner, &outer)
        };
        Ok(match name {
            "hasLink" | "linksTo" => contains(
                &self.files.field(file, "links")?.unwrap_or_default(),
                &linked(&rest[0]),
            )
            .into(),
            "hasProperty" => texts()
                .any(|name| self.files.stored(file, &name).is_some())
                .into(),
            "hasTag" => {
                let mut tags = file.note.iter().flat_map(|note| &note.tags);
                tags.any(|tag| texts().any(|wanted| is_within(tag, wanted)))
                    .into()
            }
            "inFolder" => texts().any(|folder| is_within(file.path, folder)).into(),
            _ => Value::File(file.path.to_owned()),
        })
    }
}

fn contains(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Null, _) | (_, Value::Null) => false,
        (Value::List(items), _) => items.iter().any(|item| item.equals(part)),
        (_, Value::Link { .. } | Value::File(_)) if whole.equals(part) => true,
        (_, Value::File(_)) => false,
        _ => fold(&whole.to_string()).contains(&*fold(&part.to_string())),
    }
}

fn aggregate(name: &str, items: &[&Value]) -> Value {
    let mut numbers: Vec<f64> = items.iter().filter_map(|item| item.number()).collect();
    numbers.sort_by(f64::total_cmp);
    let (count, sum) = (numbers.len(), numbers.iter().sum::<f64>());
    let mean = sum / count as f64;
    let dates = items.iter().filter_map(|item| item.date());
    let date = |(at, has_time)| Value::Date(at, has_time);
    match name {
        "sum" => sum.into(),
        "min" => numbers
            .first()
            .map_or_else(|| dates.min().map(date).into(), |&least| least.into()),
        "max" => numbers
            .last()
            .map_or_else(|| dates.max().map(date).into(), |&most| most.into()),
        _ if count == 0 => Value::Null,
        "mean" => mean.into(),
        "median" => numbers[(count - 1) / 2].midpoint(numbers[count / 2]).into(),
        _ => (numbers
            .iter()
            .map(|number| (number - mean).powi(2))
            .sum::<f64>()
            / count as f64)
            .sqrt()
            .into(),
    }
}

fn of_number(name: &str, value: &Value, digits: &Value) -> Option<Value> {
    let number = match value {
        Value::Bool(truth) if name == "number" => f64::from(*truth),
        Value::Date(at, _) if name == "number" => at
            .to_zoned(jiff::tz::TimeZone::system())
            .ok()?
            .timestamp()
            .as_millisecond() as f64,
        _ => value.number()?,
    };
    let digits = digits.number().unwrap_or(0.0).clamp(0.0, 20.0);
    // As in JavaScript, a half goes up.
    let rounded = |number: f64| (number * 10_f64.powf(digits) + 0.5).floor() / 10_f64.powf(digits);
    Some(match name {
        "abs" => number.abs().into(),
        "ceil" => number.ceil().into(),
        "floor" => number.floor().into(),
        "round" => rounded(number).into(),
        "toFixed" => format!(
            "{:.*}",
            digits as usize,
            rounded(number.abs()).copysign(number)
        )
        .into(),
        _ => number.into(),
    })
}

fn of_list(name: &str, items: &[Value], rest: &[Value]) -> Option<Value> {
    let mut seen = BTreeSet::new();
    Some(match name {
        "flat" => items.iter().flat_map(Value::items).cloned().collect(),
        "join" => items
            .iter()
            .map(Value::to_string)
            .collect::<Vec<_>>()
            .join(&rest[0].to_string())
            .into(),
        "reverse" => items.iter().rev().cloned().collect(),
        "slice" => items[slice(items.len(), rest)?].iter().cloned().collect(),
        "unique" => {
            let key = |item: &Value| item.file().map_or_else(|| item.name(), str::to_owned);
            items
                .iter()
                .filter(|item| seen.insert(key(item)))
                .cloned()
                .collect()
        }
        "sort" => {
            let mut items = items.to_vec();
            items.sort_by_cached_key(Value::sort_keys);
            Value::List(items)
        }
        _ => return None,
    })
}

fn of_text(name: &str, text: &str, rest: &[Value]) -> Option<Value> {
    let argument = |at: usize| rest.get(at).map(Value::to_string).unwrap_or_default();
    Some(match (name, rest.first()) {
        ("lower", _) => text.to_lowercase().into(),
        ("upper", _) => text.to_uppercase().into(),
        ("trim", _) => text.trim().into(),
        ("reverse", _) => text.chars().rev().collect::<String>().into(),
        ("repeat", Some(count)) => text.repeat(count.number()? as usize).into(),
        ("startsWith", _) => fold(text).starts_with(&*fold(&argument(0))).into(),
        ("endsWith", _) => fold(text).ends_with(&*fold(&argument(0))).into(),
        ("escapeHTML", _) => {
            let entities = [
                ("&", "&amp;"),
                ("<", "&lt;"),
                (">", "&gt;"),
                ("\"", "&quot;"),
                ("'", "&#39;"),
            ];
            entities
                .iter()
                .fold(text.to_owned(), |text, (mark, entity)| {
                    text.replace(mark, entity)
                })
                .into()
        }
        ("title", _) => {
            let capitalise = |word: &str| {
                let (first, others) = word.split_at(word.ceil_char_boundary(1));
                first.to_uppercase() + others
            };
            text.split_inclusive(' ')
                .map(capitalise)
                .collect::<String>()
                .into()
        }
        ("slice", _) => {
            let chars: Vec<char> = text.chars().collect();
            chars[slice(chars.len(), rest)?]
                .iter()
                .collect::<String>()
                .into()
        }
        ("replace", Some(Value::Pattern(pattern, every))) => {
            // `$1st` is the first group and `st`, as in JavaScript.
            let groups = (1..=9).fold(argument(1), |with, n| {
                with.replace(&format!("${n}"), &format!("${{{n}}}"))
            });
            pattern
                .replacen(text, usize::from(!every), groups.replace("$&", "${0}"))
                .into_owned()
                .into()
        }
        ("replace", _) => text.replace(&argument(0), &argument(1)).into(),
        ("split", Some(separator)) => {
            let most = rest
                .get(1)
                .and_then(Value::number)
                .map_or(usize::MAX, |most| most as usize);
            match (separator, argument(0).as_str()) {
                (Value::Pattern(pattern, _), _) => pattern.split(text).take(most).collect(),
                (_, "") => text.chars().take(most).map(String::from).collect(),
                (_, separator) => text.split(separator).take(most).collect(),
            }
        }
        _ => return None,
    })
}

/// The range that `slice(start, end)` takes. A negative bound counts from the end.
fn slice(length: usize, bounds: &[Value]) -> Option<Range<usize>> {
    let place = |bound: &Value| {
        let bound = bound.number()?;
        Some(length.min(if bound < 0.0 {
            length as f64 + bound
        } else {
            bound
        } as usize))
    };
    let start = place(&bounds[0])?;
    Some(start..bounds.get(1).map_or(Some(length), place)?.max(start))
}
