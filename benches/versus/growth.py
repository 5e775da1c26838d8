"""Shows how the CPU time of each command grows with a vault ten times the size. It uses no model.

    python3 benches/versus/growth.py BINARY WORK [--notes 2000]
"""

import argparse
import shutil
import time
from pathlib import Path

import generate
from large import SETTLING_SECONDS
from program import Program

FACTOR = 10
SHAPES = {"plain": generate.plain, "exported": generate.exported}

# Each is run once, in this order, so `undo` and `redo` find the move before them.
COMMANDS = [
    ["search", "--mode", "keyword", "first"],
    ["search", "note subject1"],
    ["similar", "Note 1"],
    ["ask", "--chat", "none", "note subject1"],
    ["why", "Note 1"],
    ["status"],
    ["find", "rating>=4"],
    ["find", "--tasks"],
    ["topics"],
    ["search", "--topic", "t1", "note"],
    ["graph", "neighbors", "Note 1"],
    ["graph", "path", "Note 1", "Note 2"],
    ["graph", "links", "Note 1"],
    ["graph", "backlinks", "Note 1"],
    ["graph", "orphans"],
    ["graph", "broken"],
    ["graph", "cycles"],
    ["graph", "ontology"],
    ["graph", "export"],
    ["link", "Note 1", "--mentions", "--dry-run"],
    ["move", "Note 1#Start", "Opening"],
    ["move", "Note 1", "Renamed"],
    ["history"],
    ["undo"],
    ["redo"],
]


def cpu_seconds(binary: Path, work: Path, shape: str, notes: int) -> list[float]:
    folder = work / f"growth-{shape}-{notes}"
    shutil.rmtree(folder, ignore_errors=True)
    SHAPES[shape](folder / "vault", notes)
    time.sleep(SETTLING_SECONDS)
    program = Program(binary, folder / "vault", folder / "home", has_model=False)
    return [program.run(*command).cpu_seconds for command in COMMANDS]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("binary", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--notes", type=int, default=2000)
    args = parser.parse_args()
    for shape in SHAPES:
        small = cpu_seconds(args.binary, args.work, shape, args.notes)
        large = cpu_seconds(args.binary, args.work, shape, FACTOR * args.notes)
        print(shape)
        for command, before, after in zip(COMMANDS, small, large, strict=True):
            figures = f"{1000 * before:7.0f} ms {1000 * after:7.0f} ms {after / before:5.1f} times"
            print(f"  {' '.join(command):45}{figures}", flush=True)


if __name__ == "__main__":
    main()
