"""Which of a crate's top-level modules use which others."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tokens import Group, Token, parse

# The segments of a Rust path. Those of a module start below the crate's root.
Segments = tuple[str, ...]
# For each top-level module and each one that it uses, the files that do so.
Graph = dict[str, dict[str, set[Path]]]

GLOB = "*"
DEFINING_KEYWORDS = ("const", "enum", "fn", "mod", "static", "struct", "trait", "type")


@dataclass
class Module:
    """A module's own tokens, without those of the modules inside it."""

    path: Segments
    file: Path
    tokens: list[Token]


@dataclass
class Reference:
    """A path in the code, and the name that it has after a `use`."""

    path: Segments
    name: str


def import_graph(root_file: Path) -> Graph:
    """The crate's root is not in the graph: it declares every module, so it is above them all."""
    root, *modules = read_modules((), root_file, root_file.parent, read_tokens(root_file))
    owners = owners_of_root_names(root, modules)
    graph: Graph = defaultdict(lambda: defaultdict(set))
    for module in modules:
        user = module.path[0]
        for name in root_names_used(module):
            owner = owners.get(name)
            if owner is not None and owner != user:
                graph[user][owner].add(module.file)
    return {user: dict(used) for user, used in graph.items()}


def read_tokens(file: Path) -> list[Token]:
    return parse(file.read_text(encoding="utf-8"))


def read_modules(path: Segments, file: Path, folder: Path, tokens: list[Token]) -> list[Module]:
    """A module, and then all that are inside it. The files of those are in `folder`."""
    module = Module(path, file, [])
    modules = [module]
    for token in tokens:
        match [*module.tokens[-2:], token]:
            case ["mod", str(name), Group("{", body)]:
                modules += read_modules((*path, name), file, folder / name, body)
            case ["mod", str(name), ";"]:
                child = folder / f"{name}.rs"
                if not child.exists():
                    child = folder / name / "mod.rs"
                modules += read_modules((*path, name), child, folder / name, read_tokens(child))
            case _:
                module.tokens.append(token)
    return modules


def owners_of_root_names(root: Module, modules: list[Module]) -> dict[str, str]:
    """For each name that can follow `crate::`, the top-level module that it comes from."""
    top_level = {module.path[0] for module in modules}
    by_path = {module.path: module for module in modules}
    owners = {name: name for name in top_level}
    for reference in imports(root):
        path = tuple(segment for segment in reference.path if segment not in ("crate", "self"))
        if not path or path[0] not in top_level:
            continue
        if reference.name != GLOB:
            owners.setdefault(reference.name, path[0])
        elif source := by_path.get(path[:-1]):
            for name in declared_names(source):
                owners.setdefault(name, path[0])
    return owners


def declared_names(module: Module) -> Iterator[str]:
    """The names that a glob import of the module can bring in."""
    for keyword, name in zip(module.tokens, module.tokens[1:], strict=False):
        if keyword in DEFINING_KEYWORDS and isinstance(name, str):
            yield name
    for reference in imports(module):
        if reference.path[0] != "crate":
            yield reference.name


def root_names_used(module: Module) -> Iterator[str]:
    for reference in references(module.tokens):
        match resolve(reference.path, module.path):
            case (name,) if name == GLOB:
                # After `use crate::*`, any path may begin with a name of the root.
                yield from (other.path[0] for other in references(module.tokens))
            case (name, *_):
                yield name


def resolve(path: Segments, module: Segments) -> Segments | None:
    """The path from the crate's root, if it begins with `crate` or `super`."""
    if path[0] == "crate":
        return path[1:]
    if path[0] != "super":
        return None
    levels = path.count("super")
    return module[:-levels] + path[levels:]


def imports(module: Module) -> Iterator[Reference]:
    """What the module's own `use` items name."""
    for position, token in enumerate(module.tokens):
        if token == "use":
            end = module.tokens.index(";", position)
            yield from references(module.tokens[position + 1 : end])


def references(tokens: list[Token], prefix: Segments = ()) -> Iterator[Reference]:
    """Every path in the tokens. A `use` with braces gives one for each of its leaves."""
    position = 0
    while position < len(tokens):
        path = prefix
        while tokens[position + 1 : position + 2] == ["::"] and position + 2 < len(tokens):
            path = (*path, str(tokens[position]))
            position += 2
        match tokens[position : position + 3]:
            case [Group(_, inner), *_]:
                yield from references(inner, path)
            case [str(last), "as", str(alias)]:
                yield Reference((*path, last), alias)
            case ["self", *_] if path:
                yield Reference(path, path[-1])
            case [str(last), *_] if last != ",":
                yield Reference((*path, last), last)
        position += 1
