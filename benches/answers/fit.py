"""Fits the weights that choose and judge the units of an answer, and writes them into
query/src/weights/weights.json.

    python3 benches/answers/fit.py DATA --work FOLDER [--binary target/release/notegraph]

It needs numpy, scipy and faketime. DATA is that of `benches/relevance.py`, and indexes are kept
in --work. The vaults that are not in TRAINING are kept for scoring. Build again afterwards.
"""

import argparse
import json
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from personal import VAULTS, Json, Program, holds, write_vault
from scipy.optimize import minimize

WEIGHTS = Path(__file__).parents[2] / "query/src/weights/weights.json"
TRAINING = ["a", "b", "c", "d"]
# What a question of each public set counts for against a personal one, and how many are read.
PUBLIC = {"hotpotqa": (0.4, 200), "xquad-zh": (0.2, 30)}
OFF_TOPIC = (1.0, 20)
OFF_TOPIC_SETS = ["musique", "korean", "scifact", "xquad-zh"]
# Which units an answer quotes, as in `finding::find`.
SHORT_LEAST_ODDS = 0.15
LONG_LEAST_ODDS = 0.01
MAX_CHARS = 700
HOPELESS = 0.02
VERDICT_ONLY = ["chance", "alignment"]
STEPS = 2
NO_SUCCESSION = -4.0
CHOICE_REGULARISATION = 5e-4
VERDICT_REGULARISATION = 5e-4
# The chance of being right from which a short question counts as answered.
LEAST_CHANCE = {"with_reader": 0.6, "without_reader": 0.67}

Array = Any


@dataclass
class Question:
    source: str
    label: Json
    importance: float
    names: list[str]
    units: list[list[str]]
    # Each feature, and each again times the question's longness.
    features: Array
    is_right: Array
    pair_names: list[str]
    older: Array
    newer: Array
    pair_features: Array

    @staticmethod
    def of(source: str, label: Json, importance: float, example: Json) -> "Question":
        units, pairs = example["units"], example["pairs"]
        features = np.array([list(unit.values()) for unit in example["features"]])
        return Question(
            source,
            label,
            importance,
            list(example["features"][0]),
            units,
            np.hstack([features, example["longness"] * features]),
            np.array(
                [path in label["paths"] and holds(label, f"{text} {path}") for path, text in units]
            ),
            list(pairs[0]["features"]) if pairs else [],
            np.array([pair["older"] for pair in pairs], dtype=int),
            np.array([pair["newer"] for pair in pairs], dtype=int),
            np.array([list(pair["features"].values()) for pair in pairs]),
        )

    def place(self, name: str) -> list[int]:
        return [self.names.index(name), len(self.names) + self.names.index(name)]


def read(
    program: Program, vault: Path, source: str, labels: list[Json], importance: float = 1
) -> list[Question]:
    """Questions whose answers are computed have no units, and are left out."""
    file = program.home / "questions.txt"
    file.write_text("".join(" ".join(label["question"].split()) + "\n" for label in labels))
    examples = zip(labels, program.lines(vault, "eval", "--units", str(file)), strict=True)
    return [
        Question.of(source, label, importance, example) for label, example in examples if example
    ]


def records(file: Path, most: int | None = None) -> list[Json]:
    lines = [json.loads(line) for line in file.read_text().split("\n") if line]
    return random.Random(1).sample(lines, most) if most else lines


def read_public(program: Program, folder: Path) -> list[Question]:
    importance, most = PUBLIC[folder.name]
    notes = {
        f"{it['_id']}.md": f"---\ntitle: {json.dumps(it['title'])}\n---\n{it['text']}\n"
        for it in records(folder / "corpus.jsonl")
    }
    relevant: dict[str, list[str]] = {}
    for row in (folder / "qrels.tsv").read_text().splitlines():
        query, document, _ = row.split("\t")
        relevant.setdefault(query, []).append(f"{document}.md")
    labels = [
        {"question": query["text"], "holds": [answer], "lacks": [], "paths": relevant[query["_id"]]}
        for query in records(folder / "queries.jsonl", most)
        if (answer := query["metadata"]["answer"]).lower() not in ("yes", "no")
    ]
    return read(
        program, write_vault(notes, program.home / folder.name), folder.name, labels, importance
    )


def read_all(program: Program, data: Path) -> list[Question]:
    teacher = data / "personal/teacher"
    questions = read(program, teacher / "vault", "teacher", records(teacher / "questions.jsonl"))
    for name in TRAINING:
        vault = json.loads((VAULTS / f"{name}.json").read_text())
        questions += read(
            program, write_vault(vault["notes"], program.home / name), name, vault["questions"]
        )
    for name in PUBLIC:
        questions += read_public(program, data / "sets" / name)
    importance, most = OFF_TOPIC
    foreign = [
        query
        for name in OFF_TOPIC_SETS
        for query in records(data / f"sets/{name}/queries.jsonl", most)
    ]
    labels = [{"question": query["text"], "paths": []} for query in foreign]
    return questions + read(
        program, data / "vaults/obsidian-help-en", "off-topic", labels, importance
    )


class Chances:
    """The chance of each unit of some questions, as `finding::find` works it out."""

    def __init__(self, questions: list[Question]) -> None:
        sizes = [len(question.units) for question in questions]
        self.starts = np.cumsum([0, *sizes])
        self.owner = np.repeat(np.arange(len(questions)), sizes)
        self.features = np.vstack([question.features for question in questions])
        self.features[:, [at for name in VERDICT_ONLY for at in questions[0].place(name)]] = 0
        self.older = np.concatenate(
            [it.older + start for it, start in zip(questions, self.starts, strict=False)]
        )
        self.newer = np.concatenate(
            [it.newer + start for it, start in zip(questions, self.starts, strict=False)]
        )
        self.pair_features = np.vstack(
            [question.pair_features for question in questions if question.pair_names]
        )

    def steps(self, weights: Array) -> tuple[list[Array], Array, Array]:
        """The chances around each step, and the shares that units keep and pairs take."""
        unit, succession = np.split(weights, [self.features.shape[1]])
        odds = np.exp(self.features @ unit)
        pair_odds = np.exp(self.pair_features @ succession)
        kept = 1 / (1 + np.bincount(self.older, pair_odds, len(odds)))
        taken = pair_odds * kept[self.older]
        chances = [odds / np.bincount(self.owner, odds)[self.owner]]
        for _ in range(STEPS):
            chances.append(
                chances[-1] * kept
                + np.bincount(self.newer, chances[-1][self.older] * taken, len(odds))
            )
        return chances, kept, taken

    def gradient(self, weights: Array, worth: Array) -> Array:
        """Of the sum of the final chances, each times its `worth`."""
        chances, kept, taken = self.steps(weights)
        by_pair = np.zeros(len(taken))
        for before in reversed(chances[:-1]):
            worth_before = worth * kept + np.bincount(
                self.older, worth[self.newer] * taken, len(worth)
            )
            by_pair += before[self.older] * taken * (worth[self.newer] - worth_before[self.older])
            worth = worth_before
        by_unit = chances[0] * (worth - np.bincount(self.owner, chances[0] * worth)[self.owner])
        return np.concatenate([by_unit @ self.features, by_pair @ self.pair_features])


def fit_choice(questions: list[Question]) -> Array:
    """The weights of units and of succession that make a right unit the likeliest."""
    answerable = [question for question in questions if question.is_right.any()]
    model = Chances(answerable)
    is_right = np.concatenate([question.is_right for question in answerable])
    importance = np.array([question.importance for question in answerable])
    importance = importance / importance.sum()
    start = np.zeros(model.features.shape[1] + model.pair_features.shape[1])
    start[model.features.shape[1]] = NO_SUCCESSION

    def loss(weights: Array) -> tuple[float, Array]:
        right = HOPELESS + np.bincount(model.owner, model.steps(weights)[0][-1] * is_right)
        slope = model.gradient(weights, -(importance / right)[model.owner] * is_right)
        moved = weights - start
        return -importance @ np.log(
            right
        ) + CHOICE_REGULARISATION * moved @ moved, slope + 2 * CHOICE_REGULARISATION * moved

    bounds: list[tuple[float | None, float | None]] = [(None, None)] * len(start)
    # The fact of another person is no better for being another's.
    bounds[questions[0].place("lacks_name")[0]] = (None, 0)
    return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x


def best_units(questions: list[Question], choice: Array) -> list[tuple[Array, bool, Array]]:
    """For each question: the best unit's features, whether the answer is right, the order."""
    model = Chances(questions)
    judged = []
    for question, chances in zip(
        questions, np.split(model.steps(choice)[0][-1], model.starts[1:-1]), strict=True
    ):
        order = np.argsort(-chances)
        features = question.features[order[0]].copy()
        features[question.place("chance")] = (
            chances[order[0]] * features[question.place("constant")]
        )
        longness = features[question.place("constant")[1]]
        least = SHORT_LEAST_ODDS * (LONG_LEAST_ODDS / SHORT_LEAST_ODDS) ** longness
        likely = order[chances[order] >= least * chances[order[0]]]
        lengths = np.array([len(question.units[at][1]) for at in likely])
        quoted = likely[np.cumsum(lengths) <= max(MAX_CHARS, lengths[0])]
        judged.append((features, bool(question.is_right[quoted].any()), order))
    return judged


def fit_verdict(questions: list[Question], choice: Array, least_chance: float) -> Array:
    signed = np.array(
        [
            features if is_right else -features
            for features, is_right, _ in best_units(questions, choice)
        ]
    )
    importance = np.array([question.importance for question in questions])
    importance = importance / importance.sum()
    constant = questions[0].place("constant")
    regularisation = np.full(signed.shape[1], VERDICT_REGULARISATION)
    regularisation[constant] = 0

    def loss(weights: Array) -> tuple[float, Array]:
        logits = signed @ weights
        value = importance @ np.logaddexp(0, -logits) + regularisation @ weights**2
        return value, -(importance / (1 + np.exp(logits))) @ signed + 2 * regularisation * weights

    weights = minimize(loss, np.zeros(signed.shape[1]), jac=True, method="L-BFGS-B").x
    # The answer to a long question quotes several units, and so claims less.
    weights[constant] += np.log(least_chance / (1 - least_chance)) * np.array([-1, 1])
    return weights


def named(names: list[str], weights: Array) -> dict[str, float]:
    return {
        name: float(value) for name, value in zip(names, np.round(weights, 2), strict=True) if value
    }


def fit(questions: list[Question], least_chance: float) -> Json:
    names = questions[0].names

    def by_length(weights: Array) -> Json:
        return {
            "short": named(names, weights[: len(names)]),
            "long": named(names, weights[len(names) :]),
        }

    choice = fit_choice(questions)
    unit, succession = np.split(choice, [2 * len(names)])
    return {
        "unit": by_length(unit),
        "succession": named(next(it.pair_names for it in questions if it.pair_names), succession),
        "verdict": by_length(fit_verdict(questions, choice, least_chance)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--binary", type=Path, default=Path("target/release/notegraph"))
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    weights = json.loads(WEIGHTS.read_text())
    for name, least_chance in LEAST_CHANCE.items():
        program = Program(args.binary, args.work, name == "with_reader")
        weights[name] = fit(read_all(program, args.data), least_chance)
    WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()
