"""How many of other people's pages `migrate` moves to WebGL 2, each on its own.

    python -m benchmarks.migrations COUNT ROOT...

Each ROOT is a folder of pages. Up to COUNT pages of each are taken, evenly spaced, and a third of
them from those that ask for an extension. A page that draws nothing to begin with is not counted.
Nothing is written.
"""

import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from shadertool.browser.comparison import why_no_proof
from shadertool.browser.record import PageRun
from shadertool.browser.session import Browser
from shadertool.commands.migrate import MigrateOptions, migrate
from shadertool.migration.site import Website
from shadertool.project.config import Configuration
from shadertool.project.walking import Entry

COLUMNS = ("WebGL 2, all 300 es", "WebGL 2, some ES 1.00", "left untouched", "draws nothing")


class Recording(Browser):
    runs: list[PageRun]

    def run_each(self, requests):
        for request, run in zip(requests, super().run_each(requests), strict=True):
            self.runs += [] if request.device else [run]
            yield run


def sample(root: Path, count: int) -> list[Path]:
    def spaced(pages: list[Path], wanted: int) -> list[Path]:
        return pages[:: max(len(pages) // max(wanted, 1), 1)][:wanted]

    def asks(page: Path) -> bool:
        files = [page, *(page.parent.glob("*.js") if page.name == "index.html" else ())]
        return any(b"getExtension" in each.read_bytes() for each in files)

    pages = sorted(root.rglob("*.html"))
    chosen = spaced(list(filter(asks, pages)), count // 3)
    return chosen + spaced([each for each in pages if each not in chosen], count - len(chosen))


def outcome(browser: Recording, root: Path, page: Path) -> tuple[str, str]:
    def other_pages(folder: str, names: list[str]) -> list[str]:
        return [e for e in names if e.endswith(".html") and Path(folder, e) != page]

    browser.runs = []
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(root, os.path.join(folder, "site"), ignore=other_pages)
        path = os.path.join(copy, page.relative_to(root))
        site = Website([Entry(path, None)], Configuration(), root=copy)
        (result,) = migrate(site, browser, MigrateOptions(write=False)).results
    if not browser.runs or why_no_proof(browser.runs[0]):
        return COLUMNS[3], result.detail
    if not result.is_good:
        return COLUMNS[2], f"{result.detail}: {'; '.join(map(str, result.to_do[:2]))}"
    if all(
        each.source.lstrip(" ").startswith("#version 300 es") for each in browser.runs[-1].shaders
    ):
        return COLUMNS[0], ""
    return COLUMNS[1], "; ".join(map(str, result.plan.kept[:2]))


if __name__ == "__main__":
    print(f"| pages | {' | '.join(COLUMNS)} |\n|{' --- |' * 5}")
    with Recording(timeout=120) as browser:
        for root in map(Path, sys.argv[2:]):
            counts: Counter[str] = Counter()
            for page in sample(root, int(sys.argv[1])):
                column, detail = outcome(browser, root, page)
                counts[column] += 1
                print(f"{page}: {column}: {detail}", file=sys.stderr, flush=True)
            print(f"| {root.name} | {' | '.join(str(counts[c]) for c in COLUMNS)} |", flush=True)
