#!/usr/bin/env python3
"""Makes the release archive for this system, and its SHA-256 file."""

import argparse
import hashlib
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COMPLETIONS = {
    "bash": "notegraph.bash",
    "elvish": "notegraph.elv",
    "fish": "notegraph.fish",
    "powershell": "_notegraph.ps1",
    "zsh": "_notegraph",
}
NOTICE = re.compile(r"(licen[cs]e|copying|copyright|notice|unlicense)(?!.*\.(rs|c|h|py|toml)$)", re.IGNORECASE)
PREAMBLE = """\
notegraph includes these crates unchanged. The source of each is on crates.io. Where a crate or the code
that it bundles offers a choice, notegraph takes the permissive licence. Their licence files follow the
list. A crate that carries none is under the standard text of the licence that it names.

"""


def output(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def build() -> Path:
    lines = output("cargo", "build", "--locked", "--release", "--bin", "notegraph", "--message-format=json-render-diagnostics")
    return Path(next(path for line in lines.splitlines() if (path := json.loads(line).get("executable"))))


def notices(target: str) -> str:
    """Each crate that goes into the program, with the licence files that it and its bundled C code carry."""
    tree = output("cargo", "tree", "--locked", "--package=notegraph", "--edges=normal,no-proc-macro", "--prefix=none")
    used = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = json.loads(output("cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={target}"))
    listed, texts = [], defaultdict(list)
    for crate in metadata["packages"]:
        if crate["source"] is None or (crate["name"], f"v{crate['version']}") not in used:
            continue
        name = f"{crate['name']} {crate['version']}"
        credit = [crate["license"], ", ".join(crate["authors"]), crate["repository"]]
        listed.append("; ".join(filter(None, [name, *credit])))
        folder = Path(crate["manifest_path"]).parent
        for file in sorted(folder.rglob("*")):
            place = file.relative_to(folder).parts
            if file.is_file() and any(map(NOTICE.match, place)) and not place[0].startswith("test"):
                texts[file.read_text(encoding="utf-8", errors="replace").strip()].append(name)
    parts = [PREAMBLE + "\n".join(listed)]
    parts += [f"{', '.join(dict.fromkeys(names))}:\n\n{text}" for text, names in texts.items()]
    parts.append("Words for dates, from the Unicode CLDR:\n\n" + (ROOT / "text/cldr/LICENSE").read_text(encoding="utf-8"))
    parts.append("The web app:\n\n" + (ROOT / "web/dist/licences.txt").read_text(encoding="utf-8"))
    return f"\n\n{'=' * 80}\n".join(parts)


def fill(folder: Path, binary: Path, target: str) -> None:
    (folder / "completions").mkdir(parents=True)
    shutil.copy(binary, folder / f"notegraph{'.exe' if os.name == 'nt' else ''}")
    for name in ["README.md", "CHANGELOG.md", "LICENSE-MIT", "LICENSE-APACHE"]:
        shutil.copy(ROOT / name, folder)
    shutil.copytree(ROOT / "docs", folder / "docs", ignore=shutil.ignore_patterns("*.rs", "*.toml"))
    shutil.copytree(ROOT / "examples/vault", folder / "examples/vault")
    shutil.copytree(ROOT / "web/plugin", folder / "plugin")
    for shell, name in COMPLETIONS.items():
        (folder / "completions" / name).write_bytes(output(binary, "completions", shell).encode())
    output(binary, "manual", "--man", folder / "man/man1")
    (folder / "THIRD-PARTY.txt").write_text(notices(target), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="a program that is built already (default: build a release)")
    parser.add_argument("--out", type=Path, default=ROOT / "target/dist", help="the folder to write to")
    args = parser.parse_args()
    binary = (args.binary or build()).resolve()
    target = output("rustc", "--print", "host-tuple").strip()
    name = f"notegraph-{output(binary, '--version').split()[1]}-{target}"
    with tempfile.TemporaryDirectory() as stage:
        fill(Path(stage, name), binary, target)
        kind = "zip" if os.name == "nt" else "gztar"
        archive = Path(shutil.make_archive(str(args.out.resolve() / name), kind, stage, name))
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    Path(f"{archive}.sha256").write_bytes(f"{digest}  {archive.name}\n".encode())
    print(archive)


if __name__ == "__main__":
    main()
