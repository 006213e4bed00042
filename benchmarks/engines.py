"""Checks working packages with no configuration, and then with a type error in each `main`.

    python -m benchmarks.engines --install FOLDER     # the packages of engines.toml, with npm
    python -m benchmarks.engines FOLDER [GROUP or PACKAGE...] [--show N] [--warnings]

Every error in the first run is a fault of ours, unless the package is really broken. The mains are
found by their text, not by our own reader, so a shader that we overlook counts as a miss. A plant
is found if an error starts inside it. `--typos` plants a misspelt local variable instead.
"""

import argparse
import os
import re
import shutil
import subprocess
import tempfile
import time
import tomllib
from collections import Counter
from pathlib import Path

from shadertool.commands.check import check_entries
from shadertool.formats.suffixes import format_of
from shadertool.js.script_files import is_minified
from shadertool.project.config import Configuration
from shadertool.project.discovery import discover
from shadertool.project.section import Section
from shadertool.source.text import SourceFile

GROUPS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
# In a string, the gap before the brace may hold an escaped line end.
MAIN = re.compile(r"void\s+main\s*\(\s*(?:void)?\s*\)(?:\s|\\[nrt])*\{")
COMMENT_LINE = re.compile(r"[ \t]*(?:\*|//)")
TYPE_ERROR = " float planted = vec2(1.0); "
TYPO = " float plantedValue = 1.0; plantedValue += plantedVaule; "
COLUMNS = ("shaders", "in part", "errors", "warnings", "planted", "found", "seconds")


def name_of(package):
    return package.rpartition("@")[0]


def install(folder):
    """Each group has a folder of its own, so that its engines' versions do not collide."""
    for group, packages in GROUPS.items():
        prefix = Path(folder, group)
        if group == "named":  # hosts read their engines' packages, which are dependencies
            flags = ["--ignore-scripts", "--legacy-peer-deps", "--no-save", "--no-package-lock"]
            subprocess.run(["npm", "install", *flags, "--prefix", prefix, *packages], check=True)
        else:
            for package in packages:
                unpack(package, prefix / "node_modules" / name_of(package))


def unpack(package, folder):
    """Without its dependencies, some of which are not on npm."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(
            ["npm", "pack", "--silent", "--ignore-scripts", package], cwd=scratch, check=True
        )
        (archive,) = Path(scratch).iterdir()
        subprocess.run(["tar", "xzf", archive, "-C", folder, "--strip-components=1"], check=True)


def check(path):
    configuration = Configuration(Section(glslang=False))
    return check_entries(discover([str(path)], configuration).entries, configuration)


def plant_in(path, statement):
    """Rewrites the file, and gives the line and column of each plant."""
    text = path.read_text(errors="surrogateescape")
    pieces, starts, done, length = [], [], 0, 0
    for main in MAIN.finditer(text):
        line = text[text.rfind("\n", 0, main.start()) + 1 : main.start()]
        if not COMMENT_LINE.match(line):
            pieces += [text[done : main.end()], statement]
            length += main.end() - done + len(statement)
            starts.append(length - len(statement))
            done = main.end()
    planted = "".join(pieces) + text[done:]
    if starts:
        path.unlink()  # it is a link to the package's own file
        path.write_text(planted, errors="surrogateescape")
    return [(planted.count("\n", 0, at) + 1, at - planted.rfind("\n", 0, at)) for at in starts]


def is_source(path):
    """Not a minified bundle, which a walk passes over."""
    if format_of(str(path)) in (None, "shadertoy") or not path.is_file():
        return False
    return not is_minified(SourceFile(str(path), path.read_text(errors="surrogateescape")))


def missed_plants(modules, name, part, statement):
    """How many were planted, and the places of those that were not found."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "package")
        shutil.copytree(modules / name, copy, copy_function=os.symlink)
        Path(scratch, "node_modules").symlink_to(modules)
        files = [copy / part, *sorted((copy / part).rglob("*"))]
        plants = [
            (path, *place)
            for path in files
            if is_source(path)
            for place in plant_in(path, statement)
        ]
        errors = [each for each in check(copy / part).findings if each.severity == "error"]
        places = {(Path(each.path), each.line, each.column) for each in errors}
    missed = [
        f"{modules / name / path.relative_to(copy)}:{line}:{column}"
        for path, line, column in plants
        if all((path, line, column + offset) not in places for offset in range(len(statement)))
    ]
    return len(plants), missed


def measure(modules, name, part, options):
    started = time.process_time()
    outcome = check(modules / name / part)
    counts = Counter(f"{each.severity}s" for each in outcome.findings)
    counts["shaders"], counts["seconds"] = outcome.shaders, round(time.process_time() - started)
    counts["in part"] = outcome.extents["part"]
    wanted = "warning" if options.warnings else "error"
    for each in [each for each in outcome.findings if each.severity == wanted][: options.show]:
        print(f"  {each.path}:{each.line}:{each.column} {each.rule}: {each.message}")
    if not options.no_plants:
        statement = TYPO if options.typos else TYPE_ERROR
        counts["planted"], missed = missed_plants(modules, name, part, statement)
        counts["found"] = counts["planted"] - len(missed)
        for place in missed[: options.show]:
            print(f"  {place} missed")
    return counts


def row(label, cells):
    print(f"{label:28}" + "".join(f"{each:>10}" for each in cells), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--install", action="store_true")
    parser.add_argument("--show", type=int, default=0, help="print this many errors and misses")
    parser.add_argument("--warnings", action="store_true", help="print warnings, not errors")
    parser.add_argument("--no-plants", action="store_true")
    parser.add_argument("--typos", action="store_true")
    options = parser.parse_intermixed_args()
    if options.install:
        install(options.folder)
        return
    row("", COLUMNS)
    for group, packages in GROUPS.items():
        total = Counter()
        for package, part in packages.items():
            if not options.names or {group, name_of(package)} & set(options.names):
                modules = options.folder.resolve() / group / "node_modules"
                counts = measure(modules, name_of(package), part, options)
                row(name_of(package), [counts[each] for each in COLUMNS])
                total.update(counts)
        if total:
            row(f"all of `{group}`", [total[each] for each in COLUMNS])


if __name__ == "__main__":
    main()
