"""Renames the uniforms, attributes and varyings of pages, and has Chromium compare their pictures.

    python -m benchmarks.page_renames FOLDER [PAGES]

A rename that comes with a doubtful place or a message is counted, and not made.
"""

import os
import random
import re
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

from shadertool.browser.session import Browser
from shadertool.ide.names.renaming import rename
from shadertool.ide.names.search import Refusal, search_for
from shadertool.limits import deep_recursion
from shadertool.project.config import Configuration
from shadertool.project.index import Neighbours
from shadertool.source.encodings import encode
from shadertool.source.files import Workspace
from shadertool.source.text import Edit, apply_edits

DECLARATION = re.compile(r"\b(?:uniform|attribute|varying) +(?:\w+p +)?\w+ +(?!fresh)(\w+) *[;\[]")
RENAMES_IN_A_PAGE = 4


def renamed_files(page: str, root: str, counts: Counter[str]) -> dict[str, str]:
    rng, texts = random.Random(os.path.basename(page)), dict[str, str]()
    paths = Neighbours([root], page, Workspace()).below(page)
    for number in range(RENAMES_IN_A_PAGE):
        workspace = Workspace(texts)
        files = map(workspace.read, paths)
        words = [f.span(*each.span(1)) for f in files for each in DECLARATION.finditer(f.text)]
        if not words:
            break
        try:
            search = search_for(rng.choice(words), workspace, Configuration(), [root])
            found = rename(search, f"fresh{number}")
        except Refusal as refusal:
            counts["renames refused"] += 1
            print(f"  {refusal}")
            continue
        if found.doubtful or found.notes:
            counts["renames with a doubt or a message"] += 1
            continue
        counts["renames made"] += 1
        for file in {each.span.file for each in found.sure}:
            edits = [Edit(at.start, at.end, new) for at, new in found.sure if at.file is file]
            texts[file.path] = apply_edits(file.text, edits)
    return texts


def main(root: Path, wanted: int) -> None:
    pages, counts = sorted(map(str, root.rglob("*.html"))), Counter[str]()
    with closing(Browser()) as browser, deep_recursion():
        for page in random.Random(1).sample(pages, min(wanted, len(pages))):
            if texts := renamed_files(page, str(root), counts):
                replaced = {path: encode(text) for path, text in texts.items()}
                found = browser.verify(browser.run(page, str(root)), str(root), replaced)
                counts[f"pages {found.verdict}"] += 1
                print(f"{found.verdict}: {page} {found.reason}", flush=True)
    print(*(f"{count:5} {what}" for what, count in sorted(counts.items())), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), int(sys.argv[2]) if len(sys.argv) > 2 else 10)
