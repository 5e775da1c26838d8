"""Has `notegraph agent` do real jobs, checks the files, and counts what was sent to the model.

    python3 benches/agent/run.py --binary target/release/notegraph --work /tmp/agent \
        --vault teacher=FOLDER --vault kepano=FOLDER ... \
        --chat anthropic:MODEL --chat-url https://api.anthropic.com/v1 \
        --chat-key-env ANTHROPIC_API_KEY [TASK...]

Each vault is copied into --work. A task whose vault is not given is left out. Every task is undone
before the next, and fails if that does not restore the vault.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import threading
import urllib.error
import urllib.request
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tasks import TASKS, TODAY, Files, Outcome, Task

Json = dict[str, Any]
# An id that was not turned into a link, or a mark of the citation check.
LEFT_OVER = re.compile(r"\[S\d+\]|\[\?\]|\[unverified")


class Counter(ThreadingHTTPServer):
    """Passes requests on to the provider, and records how many characters each has."""

    def __init__(self, provider_url: str) -> None:
        super().__init__(("127.0.0.1", 0), Forwarder)
        provider = urlsplit(provider_url)
        self.origin = f"{provider.scheme}://{provider.netloc}"
        self.url = f"http://127.0.0.1:{self.server_port}{provider.path}"
        self.sizes: list[int] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Forwarder(BaseHTTPRequestHandler):
    server: Counter

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.sizes.append(len(body.decode()))
        headers = {name: value for name, value in self.headers.items() if name.lower() != "host"}
        request = urllib.request.Request(self.server.origin + self.path, body, headers)
        try:
            response = urllib.request.urlopen(request)
        except urllib.error.HTTPError as refusal:
            response = refusal
        self.send_response(response.status)
        self.end_headers()
        shutil.copyfileobj(response, self.wfile)

    def log_message(self, format: str, *args: object) -> None:
        pass


@dataclass
class Notegraph:
    """The program, on one vault."""

    binary: Path
    home: Path
    vault: Path

    def run(self, *args: str) -> str:
        env = {**os.environ, "NOTEGRAPH_HOME": str(self.home)}
        command = [str(self.binary), "--vault", str(self.vault), "--json", *args]
        done = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
        return done.stdout.decode()

    def agent(self, *args: str) -> Json:
        """Runs the agent with full access, and returns its closing card."""
        card: Json = json.loads(self.run("agent", "--access", "full", *args).splitlines()[-1])
        return card

    def notes(self) -> Files:
        paths = (path.relative_to(self.vault) for path in self.vault.rglob("*.md"))
        return {
            path.as_posix(): (self.vault / path).read_text()
            for path in paths
            if path.parts[0] != ".trash"
        }


@dataclass
class Result:
    is_done: bool
    # How often the person had to approve an edit.
    approvals: int
    # What the citation check found in the answers.
    flags: int


def attempt(task: Task, program: Notegraph, chat: list[str]) -> Result:
    before = program.notes()
    cards: list[Json] = []
    for message in task.messages:
        resume = ["--resume", cards[-1]["conversation"]] if cards else []
        plan = ["--plan"] if task.is_planned else []
        card = program.agent(*chat, *resume, *plan, message)
        if card["ending"] == "planned":
            card = program.agent(*chat, "--resume-plan", card["run"])
        if card["waiting"]:
            program.run("history", card["run"])
            program.run("history", card["run"], "--approve")
        cards.append(card)
    outcome = Outcome(before, program.notes(), cards[-1]["answer"])
    for card in reversed(cards):
        if card["undo"] or card["waiting"]:
            program.run("undo", card["run"])
    is_clean = not any(LEFT_OVER.search(outcome.after.get(path, "")) for path in outcome.changed())
    has_finished = all(card["ending"] == "finished" for card in cards)
    return Result(
        is_done=has_finished and is_clean and task.is_done(outcome) and program.notes() == before,
        approvals=sum(card["waiting"] for card in cards),
        flags=sum(len(card["problems"]) for card in cards),
    )


def prepare(binary: Path, work: Path, name: str, source: str, context_tokens: str) -> Notegraph:
    program = Notegraph(binary, work / "home", work / name)
    shutil.rmtree(program.vault, ignore_errors=True)
    shutil.copytree(source, program.vault)
    (program.vault / TODAY).unlink(missing_ok=True)
    program.run("config", "set", "chat.context_tokens", context_tokens)
    program.run("index")
    return program


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--binary", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--vault", action="append", required=True, metavar="NAME=FOLDER")
    parser.add_argument("--chat", required=True)
    parser.add_argument("--chat-url", required=True)
    parser.add_argument("--chat-key-env")
    parser.add_argument("--context-tokens", default="128000")
    parser.add_argument("tasks", nargs="*", metavar="TASK", help="all by default")
    args = parser.parse_args()

    sources = dict(vault.split("=", 1) for vault in args.vault)
    tasks = [task for task in TASKS if task.vault in sources]
    tasks = [task for task in tasks if not args.tasks or task.name in args.tasks]
    programs = {
        name: prepare(args.binary.resolve(), args.work, name, sources[name], args.context_tokens)
        for name in {task.vault for task in tasks}
    }
    counter = Counter(args.chat_url)
    chat = ["--chat", args.chat, "--chat-url", counter.url]
    if args.chat_key_env:
        chat += ["--chat-key-env", args.chat_key_env]

    print("task\tdone\tturns\tcharacters\tapprovals\tflags")
    rows: list[list[int]] = []
    for task in tasks:
        counter.sizes.clear()
        result = attempt(task, programs[task.vault], chat)
        turns, characters = len(counter.sizes), sum(counter.sizes)
        rows.append([int(result.is_done), turns, characters, result.approvals, result.flags])
        print(task.name, *rows[-1], sep="\t", flush=True)
    print(f"all {len(rows)}", *map(sum, zip(*rows, strict=True)), sep="\t")


if __name__ == "__main__":
    main()
