"""Compares two builds on a copy of a real vault.

    python3 benches/versus/real.py OLD NEW VAULT QUERIES.jsonl WORK

The copy and both indexes stay in WORK, so a second run does not embed the vault again.
"""

import argparse
import dataclasses
import json
import random
import shutil
import tempfile
import time
from pathlib import Path

from program import Program, compare, percentile_95
from warm import compare_warm_searches

SERVER_ROUNDS = 3
SAVES_PER_ROUND = 16
MOVES_PER_ROUND = 15
NAME_QUERIES = 150
GIVE_UP_SECONDS = 30

# Each is saved in turn and searched for by meaning, which finds it only once it has a vector.
SUBJECTS = [
    "The keeper smoked the hive, lifted each frame and found the queen beside fresh brood.",
    "We reefed the mainsail, tacked twice and anchored behind the headland before dusk.",
    "Knead the dough, let it prove overnight and score the loaf before it goes in the oven.",
    "Magma rose through the vent, and ash and lava buried the village on the slope.",
]


def time_saves(program: Program, _round: int) -> list[float]:
    """From the rename that ends an atomic save to a hit by meaning over HTTP."""
    seconds = []
    with program.serving() as server:
        for number in range(SAVES_PER_ROUND):
            text = SUBJECTS[number % len(SUBJECTS)]
            (program.vault / "Saved.tmp").write_text(f"{text} " * 6 + str(time.time_ns()))
            start = time.perf_counter()
            (program.vault / "Saved.tmp").replace(program.vault / "Saved.md")
            request = {"query": text, "mode": "semantic", "limit": 1}
            while not any(
                hit["path"] == "Saved.md" and text[:20] in hit["snippet"]
                for hit in server.call("search", request)["hits"]
            ):
                if time.perf_counter() - start > GIVE_UP_SECONDS:
                    raise SystemExit(f"`{text}` was not found")
                time.sleep(0.005)
            seconds.append(time.perf_counter() - start)
            time.sleep(0.2)
    (program.vault / "Saved.md").unlink()
    return seconds


def time_moves(program: Program, notes: list[str]) -> list[float]:
    """Moves each note away and back over HTTP. The reply comes when the move is searchable."""
    seconds = []
    with program.serving() as server:
        for note in notes:
            away = str(Path(note).with_name("Moved by the benchmark.md"))
            for source, target in ((note, away), (away, note)):
                start = time.perf_counter()
                server.call("move", {"from": source, "to": target})
                seconds.append(time.perf_counter() - start)
                time.sleep(0.2)
    return seconds


def time_first_keyword_hit(program: Program, _round: int) -> list[float]:
    with tempfile.TemporaryDirectory() as home:
        fresh = dataclasses.replace(program, home=Path(home))
        return [fresh.run("search", "--mode", "keyword", "note").seconds]


def compare_command(programs: list[Program], what: str, calls: list[list[str]]) -> None:
    compare(what, programs, len(calls), lambda program, at: [program.run(*calls[at]).seconds])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name in ("old", "new", "vault", "queries", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--reads-only", action="store_true", help="leave out saves and moves")
    args = parser.parse_args()

    vault = args.work / "vault"
    if not vault.exists():
        shutil.copytree(args.vault, vault)
    old = Program(args.old, vault, args.work / "old")
    new = Program(args.new, vault, args.work / "new")
    old.catch_up()
    if not new.home.exists():
        shutil.copytree(old.home, new.home)
    new.catch_up()
    programs = [old, new]

    queries = [json.loads(line)["text"] for line in args.queries.read_text().splitlines()]
    notes = sorted(str(note.relative_to(vault)) for note in vault.rglob("[!.]*.md"))
    notes = [note for note in notes if not note.startswith(".")]
    sample = random.Random(1).sample(notes, min(NAME_QUERIES, len(notes)))

    compare_command(programs, "search", [["search", query] for query in queries])
    compare_command(programs, "similar", [["similar", note] for note in sample[:15]])
    compare_command(programs, "ask", [["ask", "--chat", "none", query] for query in queries[:15]])
    compare_command(programs, "index, nothing changed", [["index"]] * 9)
    compare_command(programs, "find", [["find", "tags"]] * 9)
    compare_command(programs, "topics --fresh", [["topics", "--fresh"]] * 3)
    compare_warm_searches(programs, queries + [f"notes about {Path(n).stem}" for n in sample])
    if args.reads_only:
        return
    compare("from no index to a keyword hit", programs, 3, time_first_keyword_hit)
    compare("save to hit, 95th percentile", programs, SERVER_ROUNDS, time_saves, percentile_95)
    compare(
        "move",
        programs,
        SERVER_ROUNDS,
        lambda program, at: time_moves(program, sample[at::SERVER_ROUNDS][:MOVES_PER_ROUND]),
    )


if __name__ == "__main__":
    main()
