"""How many Shadertoy exports are drawn with three steps, and how many as Chromium draws them.

python -m benchmarks.exports FOLDER [--size WxH] [--sheet OUT.png] [--chromium]
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from typing import Any

from shadertool import ShadertoolError, render
from shadertool.rendering import pictures
from shadertool.rendering.pictures import Pixels
from tests.oracle.browser import BrowserError
from tests.oracle.judge import chromium
from tests.shadertoy_player import in_chromium

STEPS = 3
TOLERANCE, ALLOWED_SHARE = 4, 0.01


def compared(project: Any, ours: Pixels) -> str:
    try:
        theirs = in_chromium(chromium(), project, (ours.shape[1], ours.shape[0]), STEPS)
    except BrowserError:
        return "not drawn by Chromium"
    share = pictures.difference(theirs, ours, TOLERANCE).share
    return "as in Chromium" if share <= ALLOWED_SHARE else "otherwise than in Chromium"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", default="256x256")
    parser.add_argument("--sheet", type=Path, help="write the pictures, to look at them")
    parser.add_argument("--chromium", action="store_true", help="compare those with only buffers")
    asked = parser.parse_args()
    counts, cells = Counter[tuple[str, str]](), []
    for path in sorted(asked.folder.glob("*.json")):
        project = json.loads(path.read_bytes())
        inputs = {each["type"] for tab in project["renderpass"] for each in tab["inputs"]}
        kind = "with buffers" if "buffer" in inputs else "without buffers"
        try:
            picture = render(path, steps=STEPS, size=asked.size)
        except ShadertoolError as error:
            counts[kind, "not drawn"] += 1
            print(f"{path.name}: {error}", flush=True)
            continue
        counts[kind, "drawn, in one colour" if pictures.is_flat(picture) else "drawn"] += 1
        cells.append((path.stem, pictures.thumbnail(picture, 160)))
        if asked.chromium and inputs == {"buffer"}:
            outcome = compared(project, picture)
            counts["with only buffers", outcome] += 1
            print(f"{path.name}: {outcome}", flush=True)
    for (kind, outcome), count in sorted(counts.items()):
        print(f"{count} {kind}: {outcome}")
    if asked.sheet:
        asked.sheet.write_bytes(pictures.png(pictures.sheet(cells)))


if __name__ == "__main__":
    main()
