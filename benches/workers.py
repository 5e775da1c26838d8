"""Passages per second of CPU time: two workers on PostgreSQL against the embedded indexer.

    tests/services/postgres.sh python3 benches/workers.py BIN VAULT

Both embed the whole vault from an index that has its text already. The database's own time is not
counted as the workers', so the time on the clock is shown too.
"""

import json
import os
import subprocess
import sys
import tempfile
import time

binary, vault = sys.argv[1:]


def run(home: str, store: str, commands: list[list[str]]) -> tuple[int, float, float]:
    """Runs the commands at once, and gives the passages they embedded, their CPU time and the time taken."""
    env = {**os.environ, "NOTEGRAPH_HOME": home, "NOTEGRAPH_VAULT": vault, "NOTEGRAPH_STORE": store}
    before, start = os.times(), time.perf_counter()
    running = [
        subprocess.Popen([binary, "--json", *command], env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        for command in commands
    ]
    embedded = sum(json.loads(process.communicate()[0] or "{}").get("embedded", 0) for process in running)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return embedded, cpu, time.perf_counter() - start


def measure(name: str, store: str, commands: list[list[str]]) -> float:
    with tempfile.TemporaryDirectory() as home:
        run(home, store, [["config", "set", "store.embed_here", "false"]])
        run(home, store, [["search", "--mode", "keyword", "text"]])
        # Prepares the model's weights, and on PostgreSQL fills the queue.
        with tempfile.TemporaryDirectory() as tiny:
            with open(f"{tiny}/note.md", "w") as note:
                note.write("text")
            run(home, "embedded", [["index", "--vault", tiny]])
        if store != "embedded":
            run(home, store, [["search", "text"]])
        embedded, cpu, clock = run(home, store, commands)
    print(f"{name}: {embedded} passages, {embedded / cpu:.1f} a CPU second, {embedded / clock:.1f} a second")
    return embedded / cpu


alone = measure("embedded indexer", "embedded", [["index"]])
shared = measure("two workers", os.environ["NOTEGRAPH_TEST_STORE"], [["worker", "--until-empty"]] * 2)
print(f"ratio by CPU time: {shared / alone:.2f}")
