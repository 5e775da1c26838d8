"""Measures search and `similar` on labelled sets and real vaults, with default settings.

    python3 benches/relevance.py DATA [--binary target/release/notegraph] [--only NAME ...]

DATA holds `sets/NAME` (BEIR folders), `vaults/NAME` and `personal/`. Indexes are kept in NOTEGRAPH_HOME, so only
the first run embeds.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from labelled import LabelledSet, all_sets

WIKILINK = re.compile(r"!?\[\[([^\[\]|#]*)[^\[\]]*\]\]|!?\[[^\[\]]*\]\(([^()#]*)[^()]*\)")


class Bench:
    def __init__(self, binary: Path, data: Path, ablate: bool) -> None:
        self.binary, self.data, self.ablate = binary, data, ablate

    def run(self, *args: str | Path, lines: list[str] | None = None) -> list[Any]:
        text = "".join(f"{line}\n" for line in lines or [])
        done = subprocess.run([self.binary, "--json", *args], input=text, stdout=subprocess.PIPE, text=True)
        if done.returncode > 1:
            raise SystemExit(f"notegraph {args} failed")
        return [json.loads(reply) for reply in (done.stdout.split("\n")[:-1] if lines else [done.stdout])]

    def labelled(self, labelled: LabelledSet) -> str:
        variants = [[], ["--no-expand"], ["--mode", "keyword"]]
        variants += [["--mode", "semantic"], ["--rerank"]] if self.ablate else []
        parts = (f"{' '.join(flags) or 'default'} {labelled.score(self.binary, *flags):.4f}" for flags in variants)
        return f"{labelled.measure}: {', '.join(parts)}"

    def names(self, name: str) -> str:
        """A note's name with one typo, or cut to 70%, must find it among three hits."""
        vault, rng = self.data / "vaults" / name, random.Random(1)
        notes = [note for note in sorted(vault.rglob("*.md")) if len(note.stem) >= 6]
        shares = []
        for label, spoil in [("typo", lambda stem: typo(stem, rng)), ("cut short", cut_short)]:
            replies = self.run("search", "--vault", vault, "--stdin", "--limit", "3", lines=[spoil(n.stem) for n in notes])
            found = sum(
                note.relative_to(vault).as_posix() in [hit["path"] for hit in reply["hits"]]
                for note, reply in zip(notes, replies)
            )
            shares.append(f"{label} {found / len(notes):.3f}")
        return f"top 3 of {len(notes)}: {', '.join(shares)}"

    def missing_links(self, name: str, scratch: Path) -> str:
        """Deletes a fifth of the linked pairs, both ways and with their text, and asks for them back."""
        source, vault = self.data / "vaults" / name, scratch / name
        edges = self.run("graph", "export", "--vault", source)[0]["edges"]
        linked = {
            frozenset((edge["from"], edge["to"]))
            for edge in edges
            if edge["kind"] not in ("tag", "mention", "phrase") and edge["from"] != edge["to"]
        }
        pairs = sorted(sorted(pair) for pair in linked if all((source / p).suffix == ".md" and (source / p).is_file() for p in pair))
        lost: dict[str, set[str]] = {}
        for a, b in random.Random(1).sample(pairs, len(pairs) // 5):
            lost.setdefault(a, set()).add(b)
            lost.setdefault(b, set()).add(a)
        shutil.copytree(source, vault, dirs_exist_ok=True, copy_function=shutil.copyfile)
        for path, others in lost.items():
            (vault / path).write_text(without_links((source / path).read_text(), others))
        self.run("index", "--vault", vault)
        replies = self.run("similar", "--vault", vault, "--unlinked", "--stdin", lines=list(lost))
        recalls = [
            len(others & {hit["path"] for hit in reply["hits"]}) / len(others) for others, reply in zip(lost.values(), replies)
        ]
        return f"recall@10, mean over {len(lost)} notes: {sum(recalls) / len(recalls):.4f}"


def typo(stem: str, rng: random.Random) -> str:
    at = rng.choice([at for at, c in enumerate(stem[:-1]) if c.isalpha()] or [0])
    letter = rng.choice("abcdefghijklmnopqrstuvwxyz")
    middle = rng.choice([stem[at + 1], letter + stem[at + 1], letter + stem[at : at + 2], stem[at + 1] + stem[at]])
    return stem[:at] + middle + stem[at + 2 :]


def cut_short(stem: str) -> str:
    return stem[: round(len(stem) * 0.7)]


def without_links(text: str, paths: set[str]) -> str:
    stems = {Path(path).stem.lower() for path in paths}

    def keep(link: re.Match[str]) -> str:
        target = (link[1] or link[2] or "").replace("%20", " ").strip(" \\").removesuffix(".md")
        return "" if target.rsplit("/", 1)[-1].lower() in stems else link[0]

    return WIKILINK.sub(keep, text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--binary", type=Path, default=Path("target/release/notegraph"))
    parser.add_argument("--only", nargs="*", help="the rows to run")
    parser.add_argument("--ablate", action="store_true", help="also score meaning alone, and reranking")
    args = parser.parse_args()
    bench = Bench(args.binary, args.data, args.ablate)
    scratch = Path(tempfile.gettempdir()) / "notegraph-missing-links"
    rows: list[tuple[str, Callable[[], str]]] = [(it.name, lambda it=it: bench.labelled(it)) for it in all_sets(args.data)]
    rows.append(("names", lambda: bench.names("jzhao-garden")))
    rows.append(("links-garden", lambda: bench.missing_links("jzhao-garden", scratch)))
    rows.append(("links-help", lambda: bench.missing_links("obsidian-help-en", scratch)))
    for name, measure in rows:
        if not args.only or name in args.only:
            print(f"{name:17} {measure()}", flush=True)


if __name__ == "__main__":
    main()
