"""Measures `tags suggest`, and times `review` and the renaming of a tag.

    python3 benches/tending.py BINARY tags VAULT...
    python3 benches/tending.py BINARY times VAULT

Both work on a copy of the vault in the temporary folder. Its index is kept in NOTEGRAPH_HOME, so
only the first run embeds. `tags` takes all tags out of a fifth of the tagged notes, and asks for
them back.
"""

import argparse
import json
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

TAG_PROPERTY = re.compile(r"(?im)^tags?:.*\n(?:[ \t]*-.*\n)*")
INLINE_TAG = re.compile(r"(?<!\S)#[^\s#]+")
ROUNDS = 5


class Copy:
    def __init__(self, binary: Path, source: Path) -> None:
        self.binary = binary
        self.root = Path(tempfile.gettempdir()) / "notegraph-tending" / source.name
        shutil.copytree(source, self.root, dirs_exist_ok=True, copy_function=shutil.copyfile)

    def lines(self, *args: str, stdin: str = "") -> list[Any]:
        command: list[str | Path] = [self.binary, "--json", "--vault", self.root, *args]
        done = subprocess.run(command, input=stdin, stdout=subprocess.PIPE, text=True, check=False)
        if done.returncode > 1:
            raise SystemExit(f"notegraph {args} failed: {done.stdout}")
        return [json.loads(line) for line in done.stdout.split("\n") if line]

    def tags_by_note(self) -> dict[str, set[str]]:
        rows = self.lines("find", "--columns", "file.tags")[0]["rows"]
        return {
            row["path"]: {tag.lstrip("#").lower() for tag in row["values"]["file.tags"] or []}
            for row in rows
        }

    def seconds(self, *args: str) -> float:
        start = time.perf_counter()
        self.lines(*args)
        return time.perf_counter() - start


def without_tags(text: str) -> str:
    header = re.match(r"(?s)---\n.*?\n(?=---)", text)
    end = header.end() if header else 0
    return TAG_PROPERTY.sub("", text[:end]) + INLINE_TAG.sub("", text[end:])


def suggestions(vault: Copy, seed: int) -> None:
    tags = {path: own for path, own in vault.tags_by_note().items() if own}
    chosen = random.Random(seed).sample(sorted(tags), len(tags) // 5)
    for path in chosen:
        (vault.root / path).write_text(without_tags((vault.root / path).read_text()))
    vault.lines("index")
    commonest = {it["tag"].lower() for it in vault.lines("tags")[0]["tags"][:3]}
    replies = vault.lines(
        "tags", "suggest", "--stdin", "--limit", "3", stdin="".join(f"{path}\n" for path in chosen)
    )
    suggested = [{it["tag"].lower() for it in reply["tags"]} for reply in replies]
    ours = statistics.mean(
        len(tags[path] & own) / len(tags[path]) for path, own in zip(chosen, suggested, strict=True)
    )
    baseline = statistics.mean(len(tags[path] & commonest) / len(tags[path]) for path in chosen)
    print(f"{vault.root.name}: recall@3 over {len(chosen)} notes {ours:.3f}")
    print(f"  the three commonest tags {baseline:.3f}, a gain of {ours - baseline:+.3f}")


def times(vault: Copy) -> None:
    vault.lines("index")
    print(f"review: {statistics.median(vault.seconds('review') for _ in range(ROUNDS)):.2f} s")
    commonest = vault.lines("tags")[0]["tags"][0]
    renames = []
    for _ in range(ROUNDS):
        renames.append(vault.seconds("tags", "rename", commonest["tag"], "renamed", "--yes"))
        vault.lines("undo")
    seconds = statistics.median(renames)
    print(f"renaming {commonest['tag']} in {commonest['count']} notes: {seconds:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("binary", type=Path)
    parser.add_argument("what", choices=["tags", "times"])
    parser.add_argument("vaults", type=Path, nargs="+")
    parser.add_argument(
        "--seed", type=int, default=1, help="chooses the notes that lose their tags"
    )
    args = parser.parse_args()
    for source in args.vaults:
        vault = Copy(args.binary, source)
        if args.what == "tags":
            suggestions(vault, args.seed)
        else:
            times(vault)


if __name__ == "__main__":
    main()
