"""Times a whole first `index` against the encoder alone on the very texts that it embeds.

    cargo build --release --bin notegraph --example worker
    python3 benches/encoder/first_index.py target/release VAULT
"""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

built, vault = map(Path, sys.argv[1:])
with tempfile.TemporaryDirectory() as home:
    environment = {**os.environ, "NOTEGRAPH_HOME": home, "NOTEGRAPH_STORE": "embedded"}

    def notegraph(*arguments: str) -> str:
        command = [str(built / "notegraph"), "--json", "--vault", str(vault), *arguments]
        return subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True).stdout

    # A keyword search queues every passage and embeds none.
    notegraph("search", "--mode", "keyword", "text")
    with sqlite3.connect(next(Path(home).rglob("index.sqlite"))) as database:
        texts = [text for (text,) in database.execute("SELECT text FROM queue")]
    database.close()
    model = json.loads(notegraph("status"))["model"]
    encoder = [str(built / "examples/worker"), model, f"{home}/cache/models"]
    printed = subprocess.run(encoder, input=json.dumps({"passages": texts}), stdout=subprocess.PIPE, text=True, check=True)
    alone = json.loads(printed.stdout.splitlines()[-1])

    start = time.perf_counter()
    report = json.loads(notegraph("index", "--rebuild"))
    whole = time.perf_counter() - start

print(f"encoder alone: {alone['tokens']} tokens in {alone['seconds']:.1f} s")
print(f"index: {report['tokens']} tokens in {whole:.1f} s, {whole / alone['seconds']:.2f}× the time")
