"""Times searches in running processes of two builds."""

import contextlib
import statistics
from collections.abc import Sequence

from program import Program, percentile_95, report

WARM_UP_QUERIES = 10


def compare_warm_searches(programs: Sequence[Program], queries: Sequence[str]) -> None:
    """Each query goes to every process in turn, and is new to it, so it is embedded each time."""
    with contextlib.ExitStack() as stack:
        sessions = [
            stack.enter_context(program.session(*flags))
            for program in programs
            for flags in ([], ["--no-expand"])
        ]
        rows = [[search(query) for search in sessions] for query in queries]
    old, old_plain, new, new_plain = zip(*rows[WARM_UP_QUERIES:], strict=True)
    report("warm search, median", statistics.median(old), statistics.median(new))
    report("warm search, 95th percentile", percentile_95(old), percentile_95(new))
    report("without expansion, median", statistics.median(old_plain), statistics.median(new_plain))
    report("what expansion adds, median", added(old, old_plain), added(new, new_plain))


def added(expanded: Sequence[float], plain: Sequence[float]) -> float:
    return statistics.median(a - b for a, b in zip(expanded, plain, strict=True))
