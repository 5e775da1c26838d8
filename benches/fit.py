"""Fits the weights of the ranking to the labelled sets, and writes query/src/weights/weights.json.

    python3 benches/fit.py DATA [--binary target/release/notegraph] [--leave-out]

It needs numpy and scipy. `notegraph eval --features` gives the features of each candidate. The
weights of a note's own score are fitted first. The candidates are then found again with those,
and the weights of expansion are fitted. Build again afterwards, since the weights are compiled
in.

With --leave-out it writes nothing, and scores each set with weights that were fitted without
its notes.
"""

import argparse
import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from labelled import HOME, QUERIES, LabelledSet, all_sets
from scipy.optimize import minimize

WEIGHTS = Path(__file__).parents[1] / "query/src/weights/weights.json"
# How much each set counts, whatever its size. The personal sets make up more than half.
IMPORTANCE = {
    "refind-garden": 1.5,
    "garden": 1.0,
    "locomo": 2.0,
    "brainbench": 0.6,
    "home": 1.0,
    "obsidian-help": 1.2,
    "obsidian-help-ko": 0.2,
    "help": 1.2,
    "scifact": 0.6,
    "korean": 0.4,
    "xquad-zh": 0.3,
    "hotpotqa": 0.8,
    "musique": 1.2,
}
# Expansion has to stay out of the way where one note is wanted, so those sets count more for it.
EXPANSION_IMPORTANCE = IMPORTANCE | {
    "refind-garden": 2.5,
    "obsidian-help": 2.0,
    "obsidian-help-ko": 0.5,
}
# Of a public set, a sample is read.
MAX_PUBLIC_QUERIES = 400
# How many candidates of a query count for the notes' own scores.
DEPTH = 60
# A relevant note has done well once its odds reach this share of those of all others together.
RIVALS_SHARE = 0.5
# A relevant note with a smaller chance is out of reach, and pulls at no weight.
HOPELESS = 0.02
REGULARISATION = 1e-4
EXPANSION_REGULARISATION = 3e-4
# The share of relevant hits that may be called weak.
WEAK_SHARE = 0.04
MEANING = [
    "best_meaning",
    "first_meaning",
    "meaning_throughout",
    "meaning_at_words",
    "meaning_apart",
]
WORDS = ["text", "passage", "name_words", "coverage", "paragraph", "pairs", "named"]
TIME = ["in_period", "in_or_after_period", "near_period"]
PRIORS = ["passages", "linkers"]
# The day that a query names always counts for more than the day after it.
LEAST = dict.fromkeys(WORDS + MEANING + TIME, 0.0) | {"in_period": 1.5}
LIMIT = 20.0
MODES = {
    "hybrid": WORDS + MEANING + TIME + PRIORS,
    "keyword": WORDS + TIME + PRIORS,
    "semantic": MEANING + TIME + PRIORS,
}

Array = Any
Weights = dict[str, Any]
Loss = Callable[[Array], tuple[float, Array]]


@dataclass
class Examples:
    """The candidates of all queries of a set, one after the other."""

    names: dict[str, list[str]]
    query: Array
    place: Array
    gain: Array
    bonus: Array
    own: Array
    subject: Array
    need: Array
    addition: Array
    steps: Array
    step_note: Array

    @staticmethod
    def read(labelled: LabelledSet, binary: Path, weights: Weights) -> "Examples":
        with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
            json.dump(weights, file)
            file.flush()
            most = MAX_PUBLIC_QUERIES if labelled.vault is None else None
            flags = ["--features", "--weights", file.name]
            lines = labelled.evaluate(binary, *flags, most=most).split("\n")[:-1]
        names = json.loads(lines[0])
        notes = [
            {
                **note,
                "query": query,
                "place": place,
                "gain": relevant.get(note["path"], 0),
                "need": example["need"],
            }
            for query, (_, relevant, example) in enumerate(map(json.loads, lines[1:]))
            for place, note in enumerate(example["notes"])
        ]
        steps = [step for note in notes for step in note["steps"]]

        def column(key: str, kind: type = np.float32) -> Array:
            return np.array([note[key] for note in notes], dtype=kind)

        return Examples(
            names,
            column("query", int),
            column("place", int),
            column("gain"),
            column("bonus"),
            column("own"),
            column("subject"),
            column("need"),
            column("addition"),
            np.array(steps, dtype=np.float32).reshape(-1, len(names["steps"])),
            np.repeat(np.arange(len(notes)), [len(note["steps"]) for note in notes]),
        )

    def own_features(self, names: list[str]) -> Array:
        return self.own[:, [self.names["own"].index(name) for name in names]]


def ranking_loss(odds: Array, query: Array, share: Array) -> tuple[float, Array]:
    """How far the notes with a `share` fall short of the others, and its gradient by log-odds."""
    rival_odds = odds * (share == 0)
    rivals = np.bincount(query, rival_odds)[query] + 1e-30
    chance = odds / (odds + RIVALS_SHARE * rivals)
    pull = share * chance * (1 - chance) / (HOPELESS + chance)
    push = np.bincount(query, pull)[query] * rival_odds / rivals
    return float(-share @ np.log(HOPELESS + chance)), push - pull


def shares(examples: Examples) -> Array:
    """Each note's part of its query's gain, over the number of queries."""
    totals = np.bincount(examples.query, examples.gain)
    return examples.gain / np.maximum(totals, 1e-9)[examples.query] / len(totals)


def own_loss(examples: Examples, names: list[str]) -> Loss:
    # A note that the query names is never taken for a rival: it is the way to those that answer.
    is_way = (examples.own_features(["named"])[:, 0] > 0.5) & (examples.gain == 0)
    is_asked_through = (
        np.bincount(examples.query, is_way & (examples.place == 0))[examples.query] > 0
    )
    kept = (examples.place < DEPTH) & ~is_asked_through
    features, bonus = examples.own_features(names)[kept], examples.bonus[kept]
    query, share = examples.query[kept], shares(examples)[kept]

    def loss(weights: Array) -> tuple[float, Array]:
        scores = (features @ weights.astype(np.float32) + bonus).astype(float)
        value, gradient = ranking_loss(np.exp(scores), query, share)
        return value, gradient.astype(np.float32) @ features

    return loss


def expansion_loss(examples: Examples) -> Loss:
    """The first hit keeps its place, so only the others count. See `Ranker::follow`."""
    route = np.hstack([examples.need, examples.addition])
    own = np.exp(
        examples.addition[:, examples.names["addition"].index("gap")] + examples.bonus.astype(float)
    )
    follows = examples.place > 0
    share = shares(examples) * follows

    def loss(weights: Array) -> tuple[float, Array]:
        completion, step, edge = np.split(
            weights.astype(np.float32), [route.shape[1], 2 * route.shape[1]]
        )
        by_completion = np.exp((route @ completion).astype(float))
        by_step = np.exp(((route @ step)[examples.step_note] + examples.steps @ edge).astype(float))
        by_steps = np.bincount(examples.step_note, by_step, len(own))
        odds = own + by_completion + by_steps
        value, gradient = ranking_loss(odds * follows, examples.query, share)
        gradient /= odds
        parts = [
            (gradient * by_completion).astype(np.float32) @ route,
            (gradient * by_steps).astype(np.float32) @ route,
            (gradient[examples.step_note] * by_step).astype(np.float32) @ examples.steps,
        ]
        return value, np.concatenate(parts)

    return loss


def minimise(
    losses: list[tuple[float, Loss]],
    start: Array,
    least: list[float],
    regularisation: float = REGULARISATION,
) -> Array:
    def total(weights: Array) -> tuple[float, Array]:
        value, gradient = regularisation * weights @ weights, 2 * regularisation * weights
        for importance, loss in losses:
            part, slope = loss(weights)
            value, gradient = value + importance * part, gradient + importance * slope
        return value, gradient

    bounds = [(bound, LIMIT) for bound in least]
    return minimize(
        total, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 150}
    ).x


def named(names: list[str], values: Array) -> dict[str, float]:
    return {name: round(float(value), 2) for name, value in zip(names, values, strict=True)}


def fit_own(sets: dict[str, Examples]) -> Weights:
    def fit(names: list[str]) -> dict[str, float]:
        losses = [(IMPORTANCE[name], own_loss(examples, names)) for name, examples in sets.items()]
        least = [LEAST.get(name, -LIMIT) for name in names]
        return named(names, minimise(losses, np.maximum(least, 0), least))

    return {mode: fit(names) for mode, names in MODES.items()}


def fit_expansion(sets: dict[str, Examples]) -> Weights:
    names = next(iter(sets.values())).names
    route = names["need"] + names["addition"]
    start = [{"constant": -3.0, "gap": 0.5}.get(name, 0.0) for name in route * 2 + names["steps"]]
    losses = [
        (EXPANSION_IMPORTANCE[name], expansion_loss(examples)) for name, examples in sets.items()
    ]
    fitted = minimise(losses, np.array(start), [-LIMIT] * len(start), EXPANSION_REGULARISATION)
    completion, step, edge = np.split(fitted, [len(route), 2 * len(route)])

    def of_route(values: Array) -> Weights:
        need, addition = np.split(values, [len(names["need"])])
        return {"need": named(names["need"], need), "addition": named(names["addition"], addition)}

    return {
        "completion": of_route(completion),
        "step": of_route(step),
        "edge": named(names["steps"], edge),
    }


def fit_on_subject(answered: list[Examples], unanswered: list[Examples]) -> Weights:
    """Tells relevant first hits from the first hits of queries that have no answer."""
    right = np.vstack([it.subject[(it.place == 0) & (it.gain > 0)] for it in answered])
    wrong = np.vstack([it.subject[it.place == 0] for it in unanswered])

    def logistic(features: Array) -> Loss:
        def loss(weights: Array) -> tuple[float, Array]:
            logits = features @ weights
            return np.logaddexp(0, -logits).mean(), -(1 / (1 + np.exp(logits))) @ features / len(
                features
            )

        return loss

    names = answered[0].names["subject"]
    least = [LEAST.get(name, -LIMIT) for name in names]
    weights = minimise([(1, logistic(right)), (1, logistic(-wrong))], np.zeros(len(names)), least)
    weights[names.index("constant")] -= np.quantile(right @ weights, WEAK_SHARE)
    print(f"weak: {np.mean(wrong @ weights < 0):.2f} of the first hits for queries with no answer")
    return {"on_subject": named(names, weights)}


def unanswered_set(queries: Path, vault: Path, scratch: Path) -> LabelledSet:
    """`eval` wants a label, so each query gets one that is not used."""
    label = [next(vault.rglob("*.md")).relative_to(vault).as_posix()]
    lines = [
        json.dumps({"query": query, "paths": label}) for query in queries.read_text().splitlines()
    ]
    (scratch / queries.name).write_text("\n".join(lines))
    return LabelledSet(queries.stem, "", scratch / queries.name, vault)


def fit(data: Path, binary: Path) -> Weights:
    weights: Weights = json.loads(WEIGHTS.read_text())
    sets = {it.name: Examples.read(it, binary, weights) for it in all_sets(data)}
    weights |= fit_own(sets)
    sets = {it.name: Examples.read(it, binary, weights) for it in all_sets(data)}
    weights |= fit_expansion(sets)
    with tempfile.TemporaryDirectory() as scratch:
        garden = unanswered_set(
            QUERIES / "garden-unanswered.txt", data / "vaults/jzhao-garden", Path(scratch)
        )
        home = unanswered_set(HOME / "unanswered.txt", HOME / "vault", Path(scratch))
        unanswered = [Examples.read(it, binary, weights) for it in (garden, home)]
    weights |= fit_on_subject(
        [sets[name] for name in ("refind-garden", "garden", "home")], unanswered
    )
    return weights


def leave_each_out(data: Path, binary: Path) -> None:
    """The other sets' candidates stay those of the shipped weights."""
    shipped = json.loads(WEIGHTS.read_text())
    labelled = all_sets(data)
    sets = {it.name: Examples.read(it, binary, shipped) for it in labelled}
    for group in dict.fromkeys(it.group for it in labelled):
        others = {it.name: sets[it.name] for it in labelled if it.group != group}
        with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
            json.dump(shipped | fit_own(others) | fit_expansion(others), file)
            file.flush()
            for left_out in (it for it in labelled if it.group == group):
                score = left_out.score(binary, "--weights", file.name)
                print(f"{left_out.name:17} {left_out.measure} {score:.4f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--binary", type=Path, default=Path("target/release/notegraph"))
    parser.add_argument("--leave-out", action="store_true")
    args = parser.parse_args()
    if args.leave_out:
        leave_each_out(args.data, args.binary)
    else:
        WEIGHTS.write_text(json.dumps(fit(args.data, args.binary), indent=2) + "\n")


if __name__ == "__main__":
    main()
