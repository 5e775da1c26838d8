"""The labelled sets that `relevance.py` scores and `fit.py` fits, and how `notegraph eval` is run
on one.

DATA holds `sets/NAME` (BEIR folders), `vaults/NAME` and `personal/`.
"""

import json
import random
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

QUERIES = Path(__file__).with_name("queries")
HOME = Path(__file__).parents[1] / "tests/relevance"


@dataclass(frozen=True)
class LabelledSet:
    name: str
    measure: str
    labels: Path
    vault: Path | None = None
    # Sets on the same notes are left out of a fit together.
    group: str = ""
    # Replaces the queries of a BEIR folder.
    translation: Path | None = None

    def evaluate(self, binary: Path, *flags: str | Path, most: int | None = None) -> str:
        """What `notegraph eval` prints, for all queries or for the same random sample each time."""
        with tempfile.TemporaryDirectory() as scratch:
            labels = self.write_labels(Path(scratch), most)
            vault = ["--vault", str(self.vault)] if self.vault else []
            command = [str(binary), "--json", *vault, "eval", str(labels), *map(str, flags)]
            return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout

    def score(self, binary: Path, *flags: str | Path) -> float:
        return float(json.loads(self.evaluate(binary, *flags))[self.measure])

    def write_labels(self, scratch: Path, most: int | None) -> Path:
        if not self.labels.is_dir():
            (scratch / "labels.jsonl").write_text("\n".join(sample(self.labels, most)))
            return scratch / "labels.jsonl"
        queries = sample(self.translation or self.labels / "queries.jsonl", most)
        (scratch / "queries.jsonl").write_text("\n".join(queries))
        for name in ("qrels.tsv", "corpus.jsonl"):
            if (self.labels / name).exists():
                shutil.copyfile(self.labels / name, scratch / name)
        return scratch


def sample(file: Path, most: int | None) -> list[str]:
    lines = [line for line in file.read_text().split("\n") if line]
    return lines if most is None or len(lines) <= most else random.Random(1).sample(lines, most)


def all_sets(data: Path) -> list[LabelledSet]:
    garden = data / "vaults/jzhao-garden"
    manual = data / "vaults/obsidian-help-en"
    manual_labels = data / "sets/obsidian-help"
    personal = data / "personal"

    def with_own_vault(name: str, folder: Path) -> LabelledSet:
        return LabelledSet(name, "recall_at_5", folder / "queries.jsonl", folder / "vault", name)

    def beir(name: str, measure: str) -> LabelledSet:
        return LabelledSet(name, measure, data / "sets" / name, None, name)

    return [
        LabelledSet(
            "refind-garden", "success_at_3", personal / "refind-garden.jsonl", garden, "garden"
        ),
        LabelledSet("garden", "success_at_3", QUERIES / "garden.jsonl", garden, "garden"),
        with_own_vault("locomo", personal / "locomo"),
        with_own_vault("brainbench", personal / "brainbench"),
        with_own_vault("home", HOME),
        LabelledSet("obsidian-help", "ndcg_at_5", manual_labels, manual, "help"),
        LabelledSet(
            "obsidian-help-ko",
            "ndcg_at_5",
            manual_labels,
            manual,
            "help",
            QUERIES / "help-ko.jsonl",
        ),
        LabelledSet("help", "ndcg_at_5", QUERIES / "help.jsonl", manual, "help"),
        beir("scifact", "ndcg_at_10"),
        beir("korean", "ndcg_at_10"),
        beir("xquad-zh", "ndcg_at_10"),
        beir("hotpotqa", "recall_at_5"),
        beir("musique", "recall_at_5"),
    ]
