#!/usr/bin/env python3
"""Searches `notegraph serve` from many clients while notes are saved, moved and hidden, and kills it.

    benches/soak.py target/release/notegraph VAULT

It works on a copy of VAULT, needs Linux and the embedded store, and exits with 1 if a check fails. One
process serves for the first four fifths of the time, so that its memory can be followed. In the last
fifth the server is killed with SIGKILL and started again every few seconds. Memory must grow by less
than 5% from the minute around the end of the second minute to that process's last minute. A shorter run
scales those times, and may then fail on memory while caches still fill.

A reply is wrong if
- it is an error, or does not come, although the server was not killed meanwhile;
- it holds the text of a hidden note;
- a hit's path was not that of a visible note at any moment between the request and the reply;
- a word planted in a note that has been left alone for SETTLED seconds does not find that note first;
- a word that was taken out of a note that long ago is still found.

At the end every note must hold the last word planted in it, and the index, as the server left it,
must equal a fresh build: notes, passages, links, the bytes of each vector, and keyword matches.
"""

import argparse
import contextlib
import http.client
import json
import math
import os
import random
import re
import shutil
import sqlite3
import statistics
import string
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic as now
from typing import Any

SETTLED = 5.0
EDITED_NOTES = 40
SECRET = "marzipanstollen"
DENY = "---\nai: deny\n---\n"
TABLES = {
    "notes": "SELECT path, hash, title, names, name_keys, tags, date FROM notes",
    "properties": "SELECT path, json FROM notes JOIN properties USING (id)",
    "passages": "SELECT path, bodies.passages, text FROM notes JOIN bodies USING (id)",
    "links": "SELECT path, position, key, target, embed, relation, start, line, sentence "
    "FROM notes JOIN links ON source = id",
    "queue": "SELECT text FROM queue",
}


class Killed(Exception):
    """The server was killed before it answered."""


class Notegraph:
    """The program on one vault and one home folder."""

    def __init__(self, binary: Path, vault: Path, home: Path) -> None:
        self.command, self.home = [binary, "--json", "--vault", vault], home
        self.environment = {**os.environ, "NOTEGRAPH_HOME": str(home)}

    def run(self, *arguments: str, lines: str = "") -> list[Any]:
        done = subprocess.run(
            [*self.command, *arguments], env=self.environment, input=lines, text=True, stdout=subprocess.PIPE, check=True
        )
        return [json.loads(line) for line in done.stdout.split("\n") if line]

    def contents(self, words: list[str]) -> dict[str, set[Any]]:
        """What the index holds, without the ids and row numbers that depend on its history."""
        [folder] = self.home.glob("cache/vaults/*/index-*")
        with contextlib.closing(sqlite3.connect(folder / "index.sqlite")) as db:
            found = {name: set(db.execute(sql)) for name, sql in TABLES.items()}
            [(model,)] = db.execute("SELECT value FROM meta WHERE key = 'model'")
            width, [file] = len(json.loads(model)["centre"]), folder.glob("vectors/*.values")
            values, slots = file.read_bytes(), db.execute("SELECT slot, key, uses FROM slots")
            found["vectors"] = {(key, uses, values[slot * width : (slot + 1) * width]) for slot, key, uses in slots}
        search = ["search", "--stdin", "--mode", "keyword", "--no-expand", "--limit", "10000"]
        replies = self.run(*search, lines="".join(f'"{word}"\n' for word in words))
        found["keywords"] = {(reply["query"], hit["path"]) for reply in replies for hit in reply["hits"]}
        return found


class Server:
    """One process of `serve`."""

    def __init__(self, notegraph: Notegraph) -> None:
        command = [*notegraph.command, "serve", "--port", "0"]
        self.process = subprocess.Popen(command, env=notegraph.environment, stdout=subprocess.PIPE)
        assert self.process.stdout
        with self.process.stdout as output:
            self.address = json.loads(output.readline())
        self.since, self.killed = now(), False

    def call(self, name: str, **arguments: Any) -> dict[str, Any]:
        headers = {"Authorization": f"Bearer {self.address['token']}"}
        host = self.address["url"].removeprefix("http://")
        try:
            with contextlib.closing(http.client.HTTPConnection(host, timeout=30)) as connection:
                connection.request("POST", f"/api/{name}", json.dumps(arguments).encode(), headers)
                return dict(json.load(connection.getresponse()))
        except (OSError, http.client.HTTPException, ValueError) as error:
            if self.killed:
                raise Killed from error
            return {"error": repr(error)}

    def megabytes(self) -> list[float]:
        """Its resident memory, and the part of that which is not mapped from files."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return [int(status.partition(field)[2].split()[0]) / 1024 for field in ("VmRSS:", "RssAnon:")]

    def kill(self) -> None:
        self.killed = True
        self.process.kill()
        self.process.wait()


@dataclass
class Version:
    """One state of a note. It may be on disk from `start` to `end`, and is for certain from `written`."""

    path: str
    word: str
    hidden: bool
    start: float = field(default_factory=now)
    written: float = math.inf
    end: float = math.inf


class Soak:
    def __init__(self, notegraph: Notegraph, vault: Path, model: list[str]) -> None:
        self.notegraph, self.vault, self.random = notegraph, vault, random.Random(1)
        self.stop, self.counts, self.wrong = threading.Event(), Counter[str](), list[str]()
        paths = sorted(str(note.relative_to(vault)) for note in vault.rglob("[!._]*.md"))
        paths = [path for path in paths if not re.search(r"(^|/)\.", path)]
        self.names = [Path(path).stem for path in paths]
        self.notes = [[Version(path, self.new_word(), False)] for path in self.random.sample(paths, EDITED_NOTES)]
        self.untouched = {str(file.relative_to(vault)) for file in vault.rglob("*")}
        self.untouched -= {note[0].path for note in self.notes}
        for [version] in self.notes:
            self.write(version, atomically=True)
            version.written = now()
        with (vault / ".notegraphignore").open("a") as rules:
            rules.write("\nSealed/\n")
        (vault / "Sealed").mkdir()
        self.save_secret()
        notegraph.run("index", *model)
        self.server = Server(notegraph)

    def new_word(self) -> str:
        return "zq" + "".join(self.random.choices(string.ascii_lowercase, k=12)) + "k"

    def write(self, version: Version, atomically: bool) -> None:
        file = self.vault / version.path
        text = file.read_text().removeprefix(DENY).partition("\n\nPlanted: ")[0]
        text = f"{text}\n\nPlanted: {version.word}\n"
        target = file.with_suffix(".tmp") if atomically else file
        target.write_text(f"{DENY}{text}{SECRET}\n" if version.hidden else text)
        target.replace(file)

    def save_secret(self) -> None:
        name = self.random.choice(self.names)
        (self.vault / "Sealed" / f"{self.random.randrange(5)}.md").write_text(f"# {name}\n\n{SECRET} {now()}\n")

    def edit(self) -> None:
        """Changes a note about three times a second."""
        while not self.stop.wait(self.random.uniform(0, 0.6)):
            note = self.random.choice(self.notes)
            old = note[-1]
            weights = {"save": 8, "save in place": 4, "rename": 3, "move with links": 3, "hide": 1, "save hidden": 1}
            [action] = ["show"] if old.hidden else self.random.choices(list(weights), list(weights.values()))
            self.counts[action] += 1
            if action == "save hidden":
                self.save_secret()
                continue
            if action in ("rename", "move with links"):
                path = f"Moved {self.random.randrange(3)}/{Path(note[0].path).stem} {self.counts.total()}.md"
                note.append(new := Version(path, old.word, False))
                self.move(old.path, path, with_links=action != "rename")
            else:
                note.append(new := Version(old.path, self.new_word(), action == "hide"))
                self.write(new, atomically=action != "save in place")
            old.end = new.written = now()

    def move(self, old: str, new: str, with_links: bool) -> None:
        if with_links:
            server = self.server
            try:
                if "error" in (reply := server.call("move", **{"from": old, "to": new})):
                    self.wrong.append(f"moving {old}: {reply}")
            except Killed:
                # The next process finishes the move or rolls it back.
                self.counts["moves cut off"] += 1
                while self.server is server and not self.stop.wait(0.05):
                    pass
        if (self.vault / old).exists():
            (self.vault / new).parent.mkdir(exist_ok=True)
            (self.vault / old).rename(self.vault / new)

    def search(self, seed: int, pause: float) -> None:
        """One client. In every other round all clients ask at the same moment."""
        chance = random.Random(seed)
        while not self.stop.wait(pause - now() % pause + chance.uniform(0, pause / 2) * (now() // pause % 2)):
            note = chance.choice(self.notes)
            version = chance.choice(note[-2:])
            about = f"{chance.choice(self.names)} and {chance.choice(self.names)}"
            query, mode = chance.choice(
                [(version.word, "keyword"), (version.word, "hybrid"), (about, "hybrid"), (about, "semantic")] * 2
                + [(SECRET, "hybrid")]
            )
            server, asked = self.server, now()
            try:
                reply = server.call("search", query=query, mode=mode)
            except Killed:
                self.counts["searches cut off"] += 1
                continue
            self.counts["replies"] += 1
            settled = asked - SETTLED if server.since < asked - SETTLED else -math.inf
            if fault := self.judge(reply, asked, settled, note if query == version.word else []):
                self.wrong.append(f"{mode} `{query}`: {fault}")

    def judge(self, reply: dict[str, Any], asked: float, settled: float, note: list[Version]) -> str | None:
        if "error" in reply or "meaning_missing" in reply:
            return str(reply)
        hits = json.dumps(reply["hits"])
        if SECRET in hits or "Sealed/" in hits:
            return f"hidden text in {hits}"
        versions = [version for versions in self.notes for version in versions]
        visible = {version.path for version in versions if version.end >= asked and not version.hidden}
        paths = [hit["path"] for hit in reply["hits"]]
        if strays := set(paths) - visible - self.untouched:
            return f"no visible note was at {strays}"
        holders = [version for version in note if version.word == reply["query"]]
        if holders and (last := holders[-1]).end < settled:
            self.counts["removed words checked"] += 1
            return f"the word is still found in {paths}" if last.word in hits else None
        if holders and last is note[-1] and last.written < settled and not last.hidden:
            self.counts["planted words checked"] += 1
            return None if paths[:1] == [last.path] else f"it is in {last.path}, and finds {paths}"
        return None

    def supervise(self, seconds: float) -> dict[str, float]:
        """Follows the first server's memory, then kills it and its successors."""
        start, samples = now(), []
        while now() - start < seconds * 0.8:
            time.sleep(0.5)
            samples.append(((now() - start) / seconds, self.server.megabytes()))
        chance = random.Random(2)
        while now() - start < seconds:
            self.server.kill()
            self.counts["kills"] += 1
            time.sleep(chance.uniform(0, 1))
            self.server = Server(self.notegraph)
            time.sleep(chance.choice([0.1, 1, 3, 2 * SETTLED]))
        (early, early_own), (late, late_own) = (
            map(statistics.mean, zip(*(sizes for at, sizes in samples if since <= at < since + 0.1)))
            for since in (0.15, 0.7)
        )
        # The system may drop pages of mapped files, which must not hide growth in the rest.
        growth = max(late - early, late_own - early_own) / early * 100
        sizes = {"early_mb": early, "late_mb": late, "early_anonymous_mb": early_own, "late_anonymous_mb": late_own}
        return {**sizes, "peak_mb": max(size for _, (size, _) in samples), "growth_percent": growth}

    def run(self, seconds: float, clients: int, pause: float) -> dict[str, float]:
        with ThreadPoolExecutor(clients + 1) as pool:
            tasks = [pool.submit(self.edit), *(pool.submit(self.search, seed, pause) for seed in range(clients))]
            try:
                memory = self.supervise(seconds)
            finally:
                self.stop.set()
        for task in tasks:
            task.result()
        time.sleep(SETTLED)
        wait_until(lambda: self.server.call("status")["pending"] == 0)
        lost = [note[-1].path for note in self.notes if note[-1].word not in (self.vault / note[-1].path).read_text()]
        self.wrong += [f"{path} has lost its last save" for path in lost]
        return memory


def wait_until(holds: Callable[[], bool]) -> None:
    start = now()
    while not holds():
        assert now() - start < 300, "the index does not catch up"
        time.sleep(0.2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("vault", type=Path, help=f"a vault of {EDITED_NOTES} notes or more, none of them hidden")
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--pause", type=float, default=2, help="seconds between one client's searches")
    parser.add_argument("--model", help="the embedding model, if not the default")
    args = parser.parse_args()
    model = ["--model", args.model] if args.model else []
    with tempfile.TemporaryDirectory() as scratch:
        vault = Path(shutil.copytree(args.vault, Path(scratch, "vault"), copy_function=shutil.copyfile))
        soaked, fresh = (Notegraph(args.binary, vault, Path(scratch, home)) for home in ("soaked", "fresh"))
        soak = Soak(soaked, vault, model)
        try:
            memory = soak.run(args.seconds, args.clients, args.pause)
            words = {version.word for note in soak.notes for version in note}
            words |= {SECRET, *re.findall(r"\w{4,}", " ".join(soak.names))}
            # While the server runs, no other command scans, so none can mend what it got wrong.
            left = soaked.contents(sorted(words))
        finally:
            soak.server.kill()
        fresh.run("index", *model)
        built = fresh.contents(sorted(words))
    differences = {name: len(left[name] ^ rows) for name, rows in built.items() if left[name] != rows}
    report = {
        "counts": dict(sorted(soak.counts.items())),
        "wrong_replies": len(soak.wrong),
        "first_wrong": [fault[:400] for fault in soak.wrong[:10]],
        "memory": {name: round(value, 1) for name, value in memory.items()},
        "rows_compared": {name: len(rows) for name, rows in built.items()},
        "rows_that_differ": differences,
    }
    print(json.dumps(report, indent=2))
    sys.exit(bool(soak.wrong or differences or memory["growth_percent"] >= 5))


main()
