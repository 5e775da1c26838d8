#!/usr/bin/env python3
"""Checks that each crate's package holds every file that the compiler read for it.

Run it after `cargo test` or `cargo build`. It reads the compiler's own lists, and so compiles nothing.
"""

import json
import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# The limit of crates.io.
MAX_BYTES = 10 << 20


def cargo(*args: str) -> str:
    return subprocess.run(["cargo", *args], cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def main() -> int:
    metadata = json.loads(cargo("metadata", "--no-deps", "--format-version=1"))
    target = Path(metadata["target_directory"])
    cargo("package", "--quiet", "--workspace", "--locked", "--allow-dirty", "--no-verify", "--exclude-lockfile")
    problems = []
    for crate in metadata["packages"]:
        name, folder = f"{crate['name']}-{crate['version']}", Path(crate["manifest_path"]).parent
        package = target / "package" / f"{name}.crate"
        with tarfile.open(package) as archive:
            packed = set(archive.getnames())
        lists = list(target.glob(f"debug/deps/{crate['name'].replace('-', '_')}-*.d"))
        for root in (unit["src_path"] for unit in crate["targets"] if unit["kind"] in (["lib"], ["bin"])):
            read = files_read(Path(root), lists, target)
            paths = (Path(os.path.relpath(file, folder)).as_posix() for file in read)
            problems += [f"{name} lacks {path}" for path in paths if f"{name}/{path}" not in packed]
        if package.stat().st_size > MAX_BYTES:
            problems.append(f"{name} is larger than {MAX_BYTES >> 20} MiB")
    print("\n".join(problems) or "The packages are complete.")
    return bool(problems)


def files_read(root: Path, lists: list[Path], target: Path) -> list[Path]:
    """What the latest build from the source file `root` read, tests aside."""
    for listing in sorted(lists, key=os.path.getmtime, reverse=True):
        files = [ROOT / file for file in re.findall(r"^(\S+):$", listing.read_text(), re.MULTILINE)]
        unit = listing.stem.rsplit("-", 1)[1]
        is_test = any(target.glob(f"debug/.fingerprint/*-{unit}/test-*"))
        if files[:1] == [root] and not is_test:
            # Clippy lists the workspace's manifest too.
            return [file for file in files if file != ROOT / "Cargo.toml"]
    sys.exit(f"{root} has not been built")


if __name__ == "__main__":
    sys.exit(main())
