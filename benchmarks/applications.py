"""Checks three.js applications with no configuration, and then with each chunk's name misspelt.

    python -m benchmarks.applications APPLICATION... [--show]

Each needs its three.js in `node_modules`. The names are found by their text, so one in a shader
that we overlook counts as a miss. A plant is found if a finding on its line quotes the wrong name.
"""

import argparse
import os
import random
import re
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.engines import check, is_source, row

CHUNK = re.compile(r"(#include *<)(\w{4,})(?=>)")
IN_A_COMMENT = re.compile(r"//|^\s*/?\*")
NOT_ITS_OWN = frozenset(("node_modules", "dist", "build"))
COLUMNS = ("shaders", "in part", "errors", "warnings", "planted", "found")


def plant_in(path, chance):
    """Rewrites the file with a letter left out of each name, and gives the lines and new names."""
    lines, plants = path.read_text(errors="surrogateescape").split("\n"), []
    for at, line in enumerate(lines):
        for chunk in reversed(list(CHUNK.finditer(line))):
            if not IN_A_COMMENT.search(line[: chunk.start()]):
                cut = chance.randrange(1, len(chunk[2]))
                name = chunk[2][:cut] + chunk[2][cut + 1 :]
                lines[at] = lines[at][: chunk.start(2)] + name + lines[at][chunk.end(2) :]
                plants.append((path, at + 1, name))
    if plants:
        path.unlink()  # it is a link to the application's own file
        path.write_text("\n".join(lines), errors="surrogateescape")
    return plants


def missed_plants(folder):
    with tempfile.TemporaryDirectory() as scratch:
        copy, chance = Path(scratch, "application"), random.Random(folder.name)
        shutil.copytree(folder, copy, symlinks=True, copy_function=os.symlink)
        files = (each for each in sorted(copy.rglob("*")) if NOT_ITS_OWN.isdisjoint(each.parts))
        plants = [each for path in files if is_source(path) for each in plant_in(path, chance)]
        findings = check(copy).findings if plants else []
    return len(plants), [
        f"{path.relative_to(copy)}:{line} {name}"
        for path, line, name in plants
        if not any((Path(e.path), e.line) == (path, line) and name in e.message for e in findings)
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("applications", type=Path, nargs="+")
    parser.add_argument("--show", action="store_true", help="print the errors and the misses")
    options, total = parser.parse_args(), Counter()
    row("", COLUMNS)
    for folder in map(Path.resolve, options.applications):
        outcome = check(folder)
        counts = Counter(f"{each.severity}s" for each in outcome.findings)
        counts["shaders"], counts["in part"] = outcome.shaders, outcome.extents["part"]
        counts["planted"], missed = missed_plants(folder)
        counts["found"] = counts["planted"] - len(missed)
        row(folder.name[:28], [counts[each] for each in COLUMNS])
        total.update(counts)
        errors = (each for each in outcome.findings if each.severity == "error")
        if options.show:
            print(*(f"  {e.path}:{e.line} {e.rule}: {e.message}\n" for e in errors), sep="", end="")
            print(*(f"  {each} missed\n" for each in missed), sep="", end="")
    row("all", [total[each] for each in COLUMNS])


if __name__ == "__main__":
    main()
