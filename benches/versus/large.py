"""Compares two builds on large generated vaults.

    python3 benches/versus/large.py OLD NEW WORK commands [--notes 100000]
    python3 benches/versus/large.py OLD NEW WORK topics [--notes 20000]
    python3 benches/versus/large.py OLD NEW WORK/NOTES passages

`commands` and `topics` write their vault in WORK and use no model. `passages` searches, with the
model, the vault and index that the old build's `cargo bench --bench scale` left in WORK/NOTES.
"""

import argparse
import random
import shutil
import statistics
import time
from pathlib import Path

import generate
from program import Program, compare
from warm import compare_warm_searches

ROUNDS = 5
WARM_QUERIES = 210
QUERY_WORDS = 8
# A file that is newer than this is read again at the next scan, since its time may not be final.
SETTLING_SECONDS = 3


def save_a_note(program: Program) -> None:
    with (program.vault / generate.plain_path(0)).open("a") as note:
        note.write(f"\nSaved at {time.time_ns()}.\n")


def compare_commands(programs: list[Program]) -> None:
    writer = generate.Writer()
    queries = [writer.sentence(subject)[:40] for subject in range(3 * ROUNDS)]
    compare(
        "search with no watcher, CPU time",
        programs,
        ROUNDS,
        lambda program, at: [program.run("search", queries[at]).cpu_seconds],
    )

    def search_beside_a_watcher(program: Program, _round: int) -> list[float]:
        with program.serving():
            time.sleep(SETTLING_SECONDS)
            return [program.run("search", query).seconds for query in queries]

    compare("search with a watcher", programs, 1, search_beside_a_watcher)
    for program in programs:
        program.catch_up()
        after_save = []
        after_delete = []
        for query in queries[:ROUNDS]:
            doomed = program.vault / "Doomed.md"
            doomed.write_text(writer.sentence(0))
            after_save.append(program.run("search", query).seconds)
            doomed.unlink()
            after_delete.append(program.run("search", query).seconds)
        saved = statistics.median(after_save)
        deleted = statistics.median(after_delete)
        print(f"{program.home.name}: search after a save {saved:.2f} s, a delete {deleted:.2f} s")


def compare_topics(programs: list[Program]) -> None:
    def topics_after_a_save(program: Program, _round: int) -> list[float]:
        save_a_note(program)
        return [program.run("topics").cpu_seconds]

    for program in programs:
        program.run("topics")
    compare("topics after one save, CPU time", programs, ROUNDS, topics_after_a_save)


def compare_passages(old_binary: Path, new_binary: Path, work: Path) -> None:
    old = Program(old_binary, work / "vault", work / "home")
    new = Program(new_binary, work / "vault", work / "new")
    if not new.home.exists():
        shutil.copytree(old.home, new.home)
    old.catch_up()
    new.catch_up()
    notes = random.Random(1).sample(sorted(old.vault.glob("*.md")), WARM_QUERIES)
    first_lines = [note.read_text().splitlines()[1] for note in notes]
    queries = [" ".join(line.split()[:QUERY_WORDS]) for line in first_lines]
    compare_warm_searches([old, new], queries)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name in ("old", "new", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("what", choices=["commands", "topics", "passages"])
    parser.add_argument("--notes", type=int)
    args = parser.parse_args()
    if args.what == "passages":
        compare_passages(args.old, args.new, args.work)
        return

    notes = args.notes or {"commands": 100_000, "topics": 20_000}[args.what]
    work = args.work / f"plain-{notes}"
    if not work.exists():
        generate.plain(work / "vault", notes)
        time.sleep(SETTLING_SECONDS)
    programs = [
        Program(binary, work / "vault", work / name, has_model=False)
        for name, binary in (("old", args.old), ("new", args.new))
    ]
    for program in programs:
        program.catch_up()
    if args.what == "commands":
        compare_commands(programs)
    else:
        compare_topics(programs)


if __name__ == "__main__":
    main()
