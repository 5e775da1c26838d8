"""Times `search --regex` as a new process against ripgrep, and counts the lines of both.

    python3 benches/exact.py BINARY VAULT

The vault's text is indexed in NOTEGRAPH_HOME if it is not yet. No model is needed.
"""

import argparse
import statistics
import subprocess
import time
from pathlib import Path

PATTERNS = [
    "Zettelkasten",
    r"\d{4}-\d{2}-\d{2}",
    r"(?i)daily notes?",
    r"^#{2,3} .*[Pp]lugin",
    r"\bgraph\w*",
    r"\[\[[^\]]+\|",
]
ROUNDS = 21


def run(command: list[str | Path]) -> tuple[float, int]:
    """The milliseconds that a command takes, and how many lines it prints."""
    start = time.perf_counter()
    output = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, check=False
    ).stdout
    return 1000 * (time.perf_counter() - start), output.count(b"\n")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("binary", type=Path)
    parser.add_argument("vault", type=Path)
    args = parser.parse_args()
    for pattern in PATTERNS:
        ours: list[str | Path] = [args.binary, "search", "--vault", args.vault, "--regex", pattern]
        theirs: list[str | Path] = [
            "rg",
            "--line-number",
            "--no-ignore",
            "--glob",
            "*.md",
            "--regexp",
            pattern,
            args.vault,
        ]
        our_lines, their_lines = run(ours)[1], run(theirs)[1]
        rounds = [(run(ours)[0], run(theirs)[0]) for _ in range(ROUNDS)]
        our_time = statistics.median(own for own, _ in rounds)
        their_time = statistics.median(other for _, other in rounds)
        print(f"{pattern}: {our_time / their_time:.2f}x")
        print(f"  {our_time:.1f} ms for {our_lines} lines")
        print(f"  ripgrep {their_time:.1f} ms for {their_lines} lines")


if __name__ == "__main__":
    main()
