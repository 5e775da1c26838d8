"""Scores `ask` with no chat model on the invented vaults in `vaults/`, whose questions are model-
labelled.

    python3 benches/answers/personal.py [--binary BINARY] [--no-reader] [-v] [NAME ...]

An answer is right if it has every string of `holds`, where an inner list gives alternatives,
and no string of `lacks` before them. A question of the kind `none` must be declined. It needs
faketime.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

VAULTS = Path(__file__).with_name("vaults")
TODAY = "2027-01-02 12:00:00"
# No note is dated by its file.
LONG_AGO = 1_700_000_000
SINGLE_FACTS = ("fact", "property", "latest", "superseded")

Json = dict[str, Any]


@dataclass
class Program:
    binary: Path
    home: Path
    has_reader: bool

    def lines(self, vault: Path, *args: str, given: str = "") -> list[Any]:
        """What a command prints, a line of JSON at a time."""
        environment = os.environ | {"NOTEGRAPH_HOME": str(self.home), "NO_FAKE_STAT": "1"}
        environment["FAKETIME_DONT_FAKE_MONOTONIC"] = "1"
        command = [str(self.binary), "--vault", str(vault), "--json"]
        choice = (
            ["unset", "embedding.reader"]
            if self.has_reader
            else ["set", "embedding.reader", "none"]
        )
        for preparation in (["config", *choice], ["index"]):
            subprocess.run(
                [*command, *preparation], env=environment, check=True, capture_output=True
            )
        dated = ["faketime", TODAY, *command, *args]
        done = subprocess.run(
            dated, env=environment, input=given, stdout=subprocess.PIPE, text=True, check=False
        )
        return [json.loads(line) for line in done.stdout.split("\n") if line]


def write_vault(notes: dict[str, str], folder: Path) -> Path:
    for path, text in notes.items():
        file = folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        if not file.exists():
            file.write_text(text)
            os.utime(file, (LONG_AGO, LONG_AGO))
    return folder


def place(text: str, wanted: str | list[str]) -> int | None:
    spellings = [wanted] if isinstance(wanted, str) else wanted
    pattern = "|".join(rf"(?<!\d){re.escape(spelling)}(?!\d)" for spelling in spellings)
    found = re.search(pattern, text, re.IGNORECASE)
    return found.start() if found else None


def holds(question: Json, text: str) -> bool:
    places = [at for wanted in question["holds"] if (at := place(text, wanted)) is not None]
    if not places or len(places) < len(question["holds"]):
        return False
    return all(place(text[: min(places)], wrong) is None for wrong in question["lacks"])


def is_right(question: Json, answer: Json) -> bool:
    if question["kind"] == "none" or not answer["found"]:
        return question["kind"] == "none" and not answer["found"]
    paths = {source["id"]: source["path"] for source in answer["sources"]}
    return holds(
        question, re.sub(r"\[(S\d+)\]", lambda cited: f"({paths[cited[1]]})", answer["answer"])
    )


def score(program: Program, name: str, verbose: bool) -> None:
    vault = json.loads((VAULTS / f"{name}.json").read_text())
    questions = vault["questions"]
    asked = "".join(question["question"] + "\n" for question in questions)
    answers = program.lines(
        write_vault(vault["notes"], program.home / name), "ask", "--stdin", given=asked
    )
    outcomes: Counter[str] = Counter()
    lengths = []
    for question, answer in zip(questions, answers, strict=True):
        outcome = (
            "right" if is_right(question, answer) else "wrong" if answer["found"] else "declined"
        )
        outcomes[outcome] += 1
        if outcome == "right" and question["kind"] in SINGLE_FACTS:
            lengths.append(len(answer["answer"]))
        if verbose and outcome != "right":
            print(f"{outcome} {question['kind']}: {question['question']} {question['holds']}")
            print(f"  {answer['answer']!r}")
    shares = ", ".join(
        f"{key} {outcomes[key] / len(questions):.2f}" for key in ("right", "wrong", "declined")
    )
    print(
        f"{name}: {shares}; a single fact takes {statistics.median(lengths):.0f} characters",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "names", nargs="*", default=sorted(file.stem for file in VAULTS.glob("*.json"))
    )
    parser.add_argument("--binary", type=Path, default=Path("target/release/notegraph"))
    parser.add_argument("--no-reader", action="store_true")
    parser.add_argument(
        "-v", "--verbose", action="store_true", help="show each answer that is not right"
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        for name in args.names:
            score(Program(args.binary, Path(home), not args.no_reader), name, args.verbose)


if __name__ == "__main__":
    main()
