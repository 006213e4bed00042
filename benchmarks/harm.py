"""Counts the working files that `--fix` would change. It writes and installs nothing.

It reads the folders that it is given, or else the packages pinned in harm-packages/package.json:

    (cd benchmarks/harm-packages && npm install --ignore-scripts --legacy-peer-deps --no-save)
    python -m benchmarks.harm [FOLDER...]

Each proposed change is printed, and so is each error in a file with no shader. Either is a fault of
ours unless the file is really broken. Files with the same bytes count once, and bundles of more
than 300 kB are left out.
"""

import argparse
import hashlib
import json
import os
from collections import Counter, defaultdict
from pathlib import Path

from shadertool.commands.check import check_entries
from shadertool.commands.fix import fix_entries
from shadertool.formats.suffixes import format_of, suffix_of
from shadertool.project.config import Configuration
from shadertool.project.section import Section
from shadertool.project.walking import Entry

COLUMNS = ("files", "with shaders", "changed", "errors with no shader", "unreadable")
SHOWN_PER_FILE = 3
LARGEST_FILE = 300_000  # a larger one is a bundle, which takes long and repeats its sources
PACKAGES = Path(__file__).parent / "harm-packages"


def pinned_folders():
    """Not the packages that these depend on, whose versions may move."""
    names = json.loads((PACKAGES / "package.json").read_text())["dependencies"]
    return [str(PACKAGES / "node_modules" / name) for name in names]


def kind_of(path):
    return "jsx" if suffix_of(path) == "jsx" else format_of(path)


def distinct_entries(folders):
    """Unlike `check`, this heeds no .gitignore."""
    seen = set()
    for folder in folders:
        for parent, children, names in os.walk(folder):
            children[:] = sorted(child for child in children if child != "node_modules")
            for name in sorted(names):
                path = Path(parent, name)
                if format_of(name) and path.is_file() and path.stat().st_size <= LARGEST_FILE:
                    key = (path.suffix, hashlib.sha256(path.read_bytes()).digest())
                    if key not in seen:
                        seen.add(key)
                        yield Entry(str(path), folder)


def show(label, findings):
    for each in findings[:SHOWN_PER_FILE]:
        print(f"{label} {each.path}:{each.line}:{each.column} {each.rule}: {each.message}")


def measure(entry, configuration):
    """One file's row of the table."""
    before = check_entries([entry], configuration)

    def check(overlay):
        return check_entries([entry], configuration, overlay) if overlay else before

    fixed = fix_entries([entry], check, {}, unsafe=False)
    errors = [each for each in before.findings if each.severity == "error"]
    stray = [] if before.shaders else errors
    show("changed", fixed.applied)
    show("no shader", stray)
    row = (1, bool(before.shaders), bool(fixed.changes), len(stray), bool(before.failures))
    return dict(zip(COLUMNS, map(int, row), strict=True))


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="*", metavar="FOLDER")
    folders = parser.parse_args(arguments).folders or pinned_folders()
    for folder in folders:
        if not os.path.isdir(folder):
            parser.error(f"{folder} is not a folder; see benchmarks/harm.py for how to install")
    section = Section()
    section.glslang = False  # its findings carry no fixes
    configuration = Configuration(section)
    table = defaultdict(Counter)
    for entry in distinct_entries(folders):
        table[kind_of(entry.path)].update(measure(entry, configuration))
    print("| kind |", " | ".join(COLUMNS), "|")
    print("| --- " * (len(COLUMNS) + 1) + "|")
    for kind, counts in [*sorted(table.items()), ("all", sum(table.values(), Counter()))]:
        print(f"| {kind} |", " | ".join(f"{counts[column]:,}" for column in COLUMNS), "|")


if __name__ == "__main__":
    main()
