#!/usr/bin/env python3
"""Writes text/src/dates/cldr.rs from the Unicode CLDR. It needs npm, which fetches the data."""

import json
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

VERSION = "48.2.0"
OUTPUT = Path(__file__).parent.parent / "src/dates/cldr.rs"

LANGUAGES = {
    "English": ["en"],
    "German": ["de", "de-AT"],
    "Spanish": ["es"],
    "French": ["fr"],
    "Russian": ["ru"],
    "Korean": ["ko"],
    "Japanese": ["ja"],
    "Chinese": ["zh", "zh-Hant"],
}
# Of these only the months are taken, so that dates in names and properties are read.
OTHER_LOCALES = ["cs", "da", "id", "it", "nl", "no", "pl", "pt", "sv", "tr", "uk"]
UNSPACED = {"Korean", "Japanese", "Chinese"}
WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
UNITS = ["day", "week", "month", "quarter", "year"]
LARGEST_NUMBER = 12

HEADER = f"""\
//! Words for dates from the Unicode CLDR {VERSION}. \
Written by `text/cldr/generate.py`; do not edit.
//!
//! The data is copyright Unicode, Inc., under the licence in `text/cldr/LICENSE`.

use super::calendar::Unit::*;
use super::meaning::Language::*;
use super::meaning::Meaning::*;
use super::meaning::Row;

#[rustfmt::skip]
pub(super) const CLDR: &[Row] = &[
"""

Json = dict[str, Any]
# A meaning as Rust source, and a word that has it.
Words = Iterator[tuple[str, str]]


def fetch(package: str, folder: Path) -> Path:
    command = ["npm", "pack", "--silent", f"{package}@{VERSION}"]
    archive = subprocess.check_output(command, cwd=folder, text=True).strip()
    with tarfile.open(folder / archive) as files:
        files.extractall(folder / package, filter="data")
    return folder / package / "package"


def load(dates: Path, locale: str, name: str) -> Json:
    file = dates / "main" / locale / f"{name}.json"
    found: Json = json.loads(file.read_text())["main"][locale]["dates"]
    return found


def months(calendar: Json) -> Words:
    for context in calendar["months"].values():
        for width, meaning in [("wide", "NamedMonth"), ("abbreviated", "ShortMonth")]:
            for number, name in context[width].items():
                if width == "wide" or name != context["wide"][number]:
                    yield f"{meaning}({number})", name


def weekdays(calendar: Json, language: str) -> Words:
    # In Chinese the short names are the usual ones. In Korean and Japanese they are one character.
    short = {"Chinese": "Weekday", "Korean": "", "Japanese": ""}.get(language, "ShortWeekday")
    for context in calendar["days"].values():
        for number, day in enumerate(WEEKDAYS):
            yield f"Weekday({number})", context["wide"][day]
            if short:
                yield f"{short}({number})", context["abbreviated"][day]


def relative(fields: Json, language: str) -> Words:
    for unit in UNITS:
        for shift in range(-2, 3):
            if phrase := fields[unit].get(f"relative-type-{shift}"):
                yield f"Relative({unit.title()}, {shift})", phrase
    # Chinese writes the week and its day as one word.
    if language == "Chinese":
        for number, day in enumerate(WEEKDAYS):
            for shift in range(-1, 2):
                yield f"WeekdayOfWeek({number}, {shift})", fields[day][f"relative-type-{shift}"]


def counted(fields: Json, language: str) -> Words:
    """Splits patterns such as `{0} days ago` into the unit and the word that all units share."""
    for tense, meaning in [("past", "Ago"), ("future", "Hence")]:
        for unit in UNITS:
            for pattern in fields[unit][f"relativeTime-type-{tense}"].values():
                before, after = (part.strip() for part in pattern.split("{0}"))
                if before:
                    yield f"Leading{meaning}", before
                else:
                    cut = -1 if language in UNSPACED else after.rindex(" ")
                    yield meaning, after[cut:]
                    after = after[:cut]
                yield f"Unit({unit.title()})", after
    for unit in UNITS:
        yield f"Unit({unit.title()})", fields[unit]["displayName"]


def numbers(rules: Path, locale: str) -> Words:
    file = rules / "rbnf" / f"{locale}.json"
    if not file.exists():
        return
    wanted = {str(number) for number in range(1, LARGEST_NUMBER + 1)}
    for name, ruleset in json.loads(file.read_text())["rbnf"]["rbnf"]["SpelloutRules"].items():
        is_cardinal = name.startswith("%spellout-cardinal") and "financial" not in name
        if is_cardinal or name == "%spellout-numbering":
            for value, rule in ruleset:
                word = rule.rstrip(";").removesuffix("[→→]")
                if value in wanted and word.isalpha():
                    yield f"Number({value})", word


def words_of(language: str, dates: Path, rules: Path) -> Words:
    for locale in LANGUAGES.get(language, OTHER_LOCALES):
        calendar = load(dates, locale, "ca-gregorian")["calendars"]["gregorian"]
        yield from months(calendar)
        if language in LANGUAGES:
            fields = load(dates, locale, "dateFields")["fields"]
            yield from weekdays(calendar, language)
            yield from relative(fields, language)
            yield from counted(fields, language)
            yield from numbers(rules, locale)


def rows(language: str, words: Words) -> Iterator[str]:
    by_meaning: dict[str, set[str]] = {}
    for meaning, word in words:
        if not any(character.isascii() and character.isdigit() for character in word):
            by_meaning.setdefault(meaning, set()).add(word.lower().strip(" ."))
    for meaning, spellings in by_meaning.items():
        yield f'    ({language}, {meaning}, "{"|".join(sorted(spellings))}"),'


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        dates = fetch("cldr-dates-full", Path(scratch))
        rules = fetch("cldr-rbnf", Path(scratch))
        lines = [
            row
            for language in [*LANGUAGES, "Other"]
            for row in rows(language, words_of(language, dates, rules))
        ]
    OUTPUT.write_text(HEADER + "\n".join(lines) + "\n];\n")


if __name__ == "__main__":
    main()
