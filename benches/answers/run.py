"""Measures `notegraph ask` from outside, with default settings.

    python3 benches/answers/run.py --binary target/release/notegraph --sets SETS --vaults VAULTS \
        --work /tmp/answers [evidence] [abstention] [check] [latency]

SETS holds BEIR folders (hotpotqa, musique, scifact, korean, xquad-zh, obsidian-help), and VAULTS holds
obsidian-help-en and obsidian-hub. Vaults made from the sets, and all indexes, are kept in --work.
"""

import argparse
import json
import math
import os
import re
import statistics
import subprocess
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
Json = dict[str, Any]


def read_lines(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def share(label: str, outcomes: Iterable[bool]) -> None:
    values = list(outcomes)
    print(f"{label}: {100 * sum(values) / len(values):.1f}% ({sum(values)} of {len(values)})", flush=True)


@dataclass
class Bench:
    binary: Path
    sets: Path
    vaults: Path
    work: Path
    verbose: bool

    def start(self, vault: Path, *args: str) -> subprocess.Popen[str]:
        env = {"NOTEGRAPH_HOME": str(self.work / "home"), **os.environ}
        command = [str(self.binary), "--vault", str(vault), "--json"]
        subprocess.run([*command, "index"], env=env, check=True, stdout=subprocess.DEVNULL)
        pipe = subprocess.PIPE
        return subprocess.Popen([*command, "ask", "--stdin", *args], env=env, stdin=pipe, stdout=pipe, text=True)

    def ask_all(self, vault: Path, questions: list[str]) -> list[Json]:
        printed, _ = self.start(vault).communicate("".join(" ".join(q.split()) + "\n" for q in questions))
        return [json.loads(line) for line in printed.split("\n")[:-1]]

    def vault_of(self, name: str, documents: Iterable[Json]) -> Path:
        vault = self.work / name
        vault.mkdir(parents=True, exist_ok=True)
        for document in documents:
            note = vault / f"{document['_id']}.md"
            if not note.exists():
                title = f"---\ntitle: {json.dumps(document['title'], ensure_ascii=False)}\n---\n"
                note.write_text((title if document["title"] else "") + document["text"] + "\n")
        return vault

    def questions(self, name: str) -> list[Json]:
        return read_lines(self.sets / name / "queries.jsonl")


def ask(process: subprocess.Popen[str], question: str) -> Json:
    assert process.stdin and process.stdout
    print(question, file=process.stdin, flush=True)
    answer: Json = json.loads(process.stdout.readline())
    return answer


class Model(HTTPServer):
    """An OpenAI-style server on loopback that says what `reply` makes of the prompt."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), ModelHandler)
        self.reply: Callable[[str], str] = lambda _: "The notes do not say [no source]."
        self.arrivals: list[float] = []
        self.flags = ("--chat", "compatible:bench", "--chat-url", f"http://127.0.0.1:{self.server_port}/v1")
        threading.Thread(target=self.serve_forever, daemon=True).start()


class ModelHandler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        self.server.arrivals.append(time.perf_counter())
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        message = {"content": self.server.reply(request["messages"][1]["content"])}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode())

    def log_message(self, *_: Any) -> None:
        pass


def holds(text: str, answer: str) -> bool:
    """Whether the answer's words stand in the text, whatever the case and punctuation."""

    def spaced(words: str) -> str:
        return " " + " ".join(re.findall(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+", words.lower())) + " "

    return spaced(answer) in spaced(text)


def evidence(bench: Bench, name: str = "hotpotqa") -> None:
    vault = bench.vault_of(name, read_lines(bench.sets / name / "corpus.jsonl"))
    questions = [q for q in bench.questions(name) if q["metadata"]["answer"].lower() not in ("yes", "no")]
    answers = bench.ask_all(vault, [q["text"] for q in questions])
    pairs = [(answer, q["metadata"]["answer"]) for answer, q in zip(answers, questions, strict=True)]
    share(f"{name}: evidence holds the answer", (any(holds(s["text"], gold) for s in a["sources"]) for a, gold in pairs))
    share(f"{name}: the quoted answer holds it", (a["found"] and holds(a["answer"], gold) for a, gold in pairs))
    share(f"{name}: says that it has no answer", (not a["found"] for a in answers))
    lengths = [len(answer["answer"]) for answer in answers]
    print(f"{name}: characters quoted, mean {statistics.mean(lengths):.0f}, most {max(lengths)}")


def abstention(bench: Bench) -> None:
    vault = bench.vaults / "obsidian-help-en"
    own = {
        "its labelled queries": [q["text"] for q in bench.questions("obsidian-help")],
        "model-written questions": (HERE / "questions.txt").read_text().splitlines(),
    }
    others = {name: [q["text"] for q in bench.questions(name)[:200]] for name in ("hotpotqa", "musique", "scifact", "korean", "xquad-zh")}
    for name, questions in (own | others).items():
        right = [answer["found"] == (name in own) for answer in bench.ask_all(vault, questions)]
        share(f"obsidian-help-en, {name}: {'answers' if name in own else 'says that it has no answer'}", right)
        if bench.verbose:
            print(*(f"  {question}\n" for question, ok in zip(questions, right) if not ok), sep="", end="")


class Corpus:
    """A set's documents, which can name the one most like another: the likeliest to be cited by mistake."""

    def __init__(self, path: Path) -> None:
        self.documents = {document["_id"]: document for document in read_lines(path)}
        self.terms = {key: set(re.findall(r"[\u3400-\u9fff]{2}|\w+", d["text"].lower())) for key, d in self.documents.items()}
        self.frequency = Counter(term for terms in self.terms.values() for term in terms)

    def nearest(self, key: str) -> str:
        def likeness(other: str) -> float:
            shared = self.terms[key] & self.terms[other]
            return sum(math.log(len(self.terms) / self.frequency[term]) for term in shared) / math.sqrt(len(self.terms[other]) + 20)

        return max((other for other in self.terms if self.terms[other] != self.terms[key]), key=likeness)


def check(bench: Bench, file: str = "claims.txt") -> None:
    corpora = {name: Corpus(bench.sets / name / "corpus.jsonl") for name in ("hotpotqa", "korean", "xquad-zh")}
    documents: dict[str, Json] = {}
    cases: list[tuple[str, str, list[str], str | None]] = []  # kind, sentence, notes shown, note cited
    for line in (HERE / file).read_text().splitlines():
        if line.startswith("#"):
            continue
        place, sentence, *edits = line.split(" | ")
        name, key = place.split(":")
        keys = (key, corpora[name].nearest(key))
        right, wrong = (f"{name}-{key}" for key in keys)
        documents |= {f"{name}-{key}": {**corpora[name].documents[key], "_id": f"{name}-{key}"} for key in keys}
        both = [right, wrong]
        cases += [("sound", sentence, both, right), ("unknown id", sentence, both, None)]
        if "twin" not in edits:
            cases += [("wrong id", sentence, both, wrong), ("wrong passage", sentence, [wrong], wrong)]
        for edit in (edit for edit in edits if edit != "twin"):
            kind, change = edit.split(": ", 1)
            old, new = change.split(" > ")
            assert old in sentence, line
            cases.append((kind, sentence.replace(old, new, 1), both, right))

    model = Model()
    process = bench.start(bench.vault_of("claims", documents.values()), *model.flags)
    flagged: dict[str, list[bool]] = defaultdict(list)
    for kind, sentence, shown, cited in cases:

        def cite(prompt: str, sentence: str = sentence, cited: str | None = cited) -> str:
            ids = re.findall(rf"^\[(S\d+)\] .*\({cited}\.md:", prompt, re.M) or ["S99"]
            return f"{sentence[:-1]} [{', '.join(ids)}]{sentence[-1]}"

        model.reply = cite
        answer = ask(process, "Summarise " + " ".join(f"[[{note}]]" for note in shown))
        flagged[kind].append(bool(answer["problems"]))
        if bench.verbose and bool(answer["problems"]) == (kind == "sound"):
            print(f"  {kind}: {answer['answer']}")
    process.communicate()
    for kind, outcomes in flagged.items():
        share(f"{file}, {kind}: flagged", outcomes)
    spoilt = [outcomes for kind, outcomes in flagged.items() if kind not in ("sound", "negated")]
    share(f"{file}, wrong id, number, name, quotation or passage: flagged", sum(spoilt, []))


def latency(bench: Bench) -> None:
    model = Model()
    process = bench.start(bench.vaults / "obsidian-hub", *model.flags)
    waits = []
    for question in (HERE / "questions.txt").read_text().splitlines():
        model.arrivals.clear()
        asked = time.perf_counter()
        ask(process, question)
        waits += [1000 * (arrival - asked) for arrival in model.arrivals[:1]]
    process.communicate()
    warm = sorted(waits[3:])
    median, slow = statistics.median(warm), warm[int(0.95 * len(warm))]
    print(f"obsidian-hub, question to first request: median {median:.1f} ms, 95th percentile {slow:.1f} ms")


def main() -> None:
    parts: dict[str, Callable[[Bench], None]] = {
        "evidence": evidence,
        "evidence-musique": lambda bench: evidence(bench, "musique"),
        "evidence-zh": lambda bench: evidence(bench, "xquad-zh"),
        "abstention": abstention,
        "check": check,
        "check-unseen": lambda bench: check(bench, "claims-unseen.txt"),
        "check-translated": lambda bench: check(bench, "claims-translated.txt"),
        "latency": latency,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for option in ("binary", "sets", "vaults", "work"):
        parser.add_argument(f"--{option}", type=Path, required=True)
    parser.add_argument("--verbose", action="store_true", help="print each case that went wrong")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; all by default")
    args = parser.parse_args()
    bench = Bench(args.binary.resolve(), args.sets, args.vaults, args.work, args.verbose)
    for part in args.parts or parts:
        parts[part](bench)


if __name__ == "__main__":
    main()
