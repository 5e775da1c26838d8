"""Rust source as a tree of tokens, without comments, literals and test code."""

import re
from dataclasses import dataclass, field

TOKEN = re.compile(
    r"""
      (?P<ignored>
          //[^\n]*                                  # a line comment
        | [bc]?r(?P<hashes>\#*)".*?"(?P=hashes)     # a raw string
        | [bc]?"(?:\\.|[^"\\])*"                    # a string
        | b?'(?:\\.[^']*|[^'\\])'                   # a character
      )
    | /\* | :: | \w+ | \S
    """,
    re.VERBOSE | re.DOTALL,
)
COMMENT_MARK = re.compile(r"/\*|\*/")
OPENING_BRACKETS = ("(", "[", "{")
CLOSING_BRACKETS = (")", "]", "}")
# A comma does not end these items, since it may stand between generic parameters.
ITEM_KEYWORDS = ("const", "enum", "fn", "impl", "let", "static", "struct", "trait", "type")


@dataclass
class Group:
    """The tokens between a pair of brackets."""

    bracket: str
    tokens: list["Token"] = field(default_factory=list)


Token = str | Group


def parse(source: str) -> list[Token]:
    """The tokens of a file that are compiled outside tests."""
    open_groups = [Group("{")]
    position = 0
    while match := TOKEN.search(source, position):
        text = match.group()
        position = match.end()
        if text == "/*":
            position = end_of_block_comment(source, position)
        elif text in OPENING_BRACKETS:
            open_groups.append(Group(text))
        elif text in CLOSING_BRACKETS:
            group = open_groups.pop()
            group.tokens = without_tests(group.tokens)
            open_groups[-1].tokens.append(group)
        elif not match.group("ignored"):
            open_groups[-1].tokens.append(text)
    return without_tests(open_groups[0].tokens)


def end_of_block_comment(source: str, start: int) -> int:
    """Block comments nest in Rust, so a regular expression cannot match them."""
    depth = 1
    for mark in COMMENT_MARK.finditer(source, start):
        depth += 1 if mark.group() == "/*" else -1
        if depth == 0:
            return mark.end()
    return len(source)


def without_tests(tokens: list[Token]) -> list[Token]:
    kept: list[Token] = []
    position = 0
    while position < len(tokens):
        match tokens[position : position + 3]:
            case ["#", "!", Group("[", attribute)] if is_test_only(attribute):
                return []
            case ["#", Group("[", attribute), *_] if is_test_only(attribute):
                position = end_of_item(tokens, position)
            case _:
                kept.append(tokens[position])
                position += 1
    return kept


def is_test_only(attribute: list[Token]) -> bool:
    match attribute:
        case ["test"] | ["cfg", Group("(", ["test"])]:
            return True
        case ["cfg", Group("(", ["all", Group("(", conditions)])]:
            return "test" in conditions
    return False


def end_of_item(tokens: list[Token], start: int) -> int:
    """The position after the item, statement or field that begins at `start`."""
    ends_at_comma = True
    for position in range(start, len(tokens)):
        token = tokens[position]
        if token in ITEM_KEYWORDS:
            ends_at_comma = False
        is_body = isinstance(token, Group) and token.bracket == "{"
        if is_body or token == ";" or (token == "," and ends_at_comma):
            return position + 1
    return len(tokens)
