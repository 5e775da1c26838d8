#!/usr/bin/env python3
"""Fails if the top-level modules of a crate import each other in a cycle.

Usage: cycles.py [CRATE...]. Without names, it checks every crate.
"""

import json
import subprocess
import sys
from collections import deque
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from modules import Graph, import_graph

WORKSPACE = Path(__file__).resolve().parents[2]


def shortest_cycle(graph: Graph, start: str) -> list[str] | None:
    """The modules on a shortest way from `start` back to itself, with `start` at both ends."""
    routes = deque([[start]])
    seen = {start}
    while routes:
        route = routes.popleft()
        for module in sorted(graph.get(route[-1], {})):
            if module == start:
                return [*route, start]
            if module not in seen:
                seen.add(module)
                routes.append([*route, module])
    return None


def find_cycles(graph: Graph) -> list[list[str]]:
    """Enough short cycles to show every module that is in one."""
    cycles: list[list[str]] = []
    for module in sorted(graph):
        is_shown = any(module in cycle for cycle in cycles)
        if not is_shown and (cycle := shortest_cycle(graph, module)):
            cycles.append(cycle)
    return cycles


def describe_cycles(root_file: Path, workspace: Path) -> Iterator[str]:
    """The lines that report the cycles of one crate. Paths are relative to `workspace`."""
    graph = import_graph(root_file)
    for cycle in find_cycles(graph):
        yield f"{root_file.relative_to(workspace)}: import cycle: {' -> '.join(cycle)}"
        for user, used in pairwise(cycle):
            files = sorted(str(file.relative_to(workspace)) for file in graph[user][used])
            yield f"  {user} uses {used} in {', '.join(files)}"


def crate_roots() -> dict[str, list[Path]]:
    """For each package of the workspace, the root files of its library and programs."""
    command = ["cargo", "metadata", "--no-deps", "--format-version=1"]
    metadata = json.loads(subprocess.check_output(command, cwd=WORKSPACE))
    return {
        package["name"]: [
            Path(target["src_path"]).resolve()
            for target in package["targets"]
            if target["kind"] in (["lib"], ["bin"])
        ]
        for package in metadata["packages"]
    }


def main() -> int:
    roots = crate_roots()
    crates = sys.argv[1:] or sorted(roots)
    if unknown := set(crates) - roots.keys():
        sys.exit(f"The workspace has no crate named {', '.join(sorted(unknown))}.")
    status = 0
    for crate in crates:
        for root_file in roots[crate]:
            for line in describe_cycles(root_file, WORKSPACE):
                print(line)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
