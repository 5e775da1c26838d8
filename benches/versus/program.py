"""Runs one build of notegraph on a vault: as a command, a search session or a server."""

import contextlib
import http.client
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# A search with no hits ends with this status.
NOTHING_FOUND = 1
POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: int


class Server:
    """One connection to a running `serve`."""

    def __init__(self, url: str, token: str) -> None:
        self.headers = {"Authorization": f"Bearer {token}"}
        self.connection = http.client.HTTPConnection(url.removeprefix("http://"))

    def call(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        body = json.dumps(arguments).encode()
        self.connection.request("POST", f"/api/{name}", body, self.headers)
        reply: dict[str, Any] = json.load(self.connection.getresponse())
        if "error" in reply:
            raise SystemExit(f"{name} failed: {reply}")
        return reply

    def wait_until(self, holds: Callable[[dict[str, Any]], bool]) -> None:
        while not holds(self.call("status", {})):
            time.sleep(POLL_SECONDS)


@dataclass(frozen=True)
class Program:
    binary: Path
    vault: Path
    home: Path
    has_model: bool = True

    def environment(self) -> dict[str, str]:
        variables = {"NOTEGRAPH_HOME": str(self.home), "NOTEGRAPH_VAULT": str(self.vault)}
        if not self.has_model:
            variables["HF_HUB_OFFLINE"] = "1"
            variables["HF_HOME"] = str(self.home / "no-models")
            variables["HF_HUB_CACHE"] = str(self.home / "no-models")
        return {**os.environ, **variables}

    def run(self, *arguments: str) -> Cost:
        """Runs a command as a new process."""
        start = time.perf_counter()
        with subprocess.Popen(
            [self.binary, *arguments],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=self.environment(),
            text=True,
        ) as child:
            assert child.stderr
            errors = child.stderr.read()
            _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        if os.waitstatus_to_exitcode(status) not in (0, NOTHING_FOUND):
            raise SystemExit(f"{self.binary} {arguments} failed: {errors}")
        return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024)

    def catch_up(self) -> None:
        """Brings the index up to date, with vectors if there is a model."""
        self.run(*(["index"] if self.has_model else ["search", "--mode", "keyword", "note"]))

    @contextlib.contextmanager
    def session(self, *flags: str) -> Iterator[Callable[[str], float]]:
        """Yields a function that gives the seconds of one search in a running process."""
        with subprocess.Popen(
            [self.binary, "search", "--stdin", *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=self.environment(),
            text=True,
            bufsize=1,
        ) as child:

            def search(query: str) -> float:
                assert child.stdin and child.stdout
                start = time.perf_counter()
                print(query, file=child.stdin)
                reply = child.stdout.readline()
                seconds = time.perf_counter() - start
                if "hits" not in json.loads(reply):
                    raise SystemExit(f"`{query}` failed: {reply}")
                return seconds

            yield search

    @contextlib.contextmanager
    def serving(self) -> Iterator[Server]:
        """Yields a server once it watches the vault and has nothing left to do."""
        command = [str(self.binary), "serve", "--json", "--port", "0", "--access", "full"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=self.environment()) as child:
            try:
                assert child.stdout
                started = json.loads(child.stdout.readline())
                server = Server(started["url"], started["token"])
                server.wait_until(lambda status: status["watching"] != "starting")
                server.wait_until(lambda status: not (self.has_model and status["pending"]))
                yield server
            finally:
                child.terminate()


def percentile_95(seconds: Sequence[float]) -> float:
    return statistics.quantiles(seconds, n=20, method="inclusive")[-1]


def report(what: str, old_seconds: float, new_seconds: float) -> None:
    ratio = old_seconds / new_seconds
    figures = f"{1000 * old_seconds:.1f} ms, then {1000 * new_seconds:.1f} ms"
    print(f"{what}: {figures}: {ratio:.2f} times as fast", flush=True)


def compare(
    what: str,
    programs: Sequence[Program],
    rounds: int,
    measure: Callable[[Program, int], Sequence[float]],
    summary: Callable[[Sequence[float]], float] = statistics.median,
) -> None:
    """Measures the old and the new program in turn, so that both meet the same machine."""
    seconds: dict[Program, list[float]] = {program: [] for program in programs}
    for number in range(rounds):
        for program in programs:
            seconds[program] += measure(program, number)
    old, new = (summary(seconds[program]) for program in programs)
    report(what, old, new)
