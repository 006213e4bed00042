"""Captures other people's pages, and tries the other commands on what comes out.

Arguments: how many pages to take from each site, and the root folder of each site.
"""

import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from shadertool import check, render
from shadertool.app.description import AppOptions, describe
from shadertool.app.running import AppRunner
from shadertool.browser.comparison import compare
from shadertool.browser.session import Browser
from shadertool.commands.capture import capture
from shadertool.errors import InputError
from shadertool.project.config import Configuration
from shadertool.verify.captures import ALLOWED_SHARE


def goldens_are_written(folder):
    command = [sys.executable, "-m", "shadertool", "test", folder, "--update"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        print(done.stdout, done.stderr)
    return done.returncode == 0


def share_unlike_the_canvas(path, canvas):
    """Pixel by pixel, with both pictures over black."""
    ours = render(path).astype(float)
    scene = Path(path).with_suffix(".toml").read_text()
    if ours.shape[2] == 4 and ("antialias = true" in scene or "[blend]" in scene):
        ours[..., :3] *= ours[..., 3:] / 255
    return (np.abs(ours[..., :3] - canvas[..., :3]).max(axis=-1) > 8).mean()


def measure(browser, page, root, folder):
    try:
        app = describe([str(page)], Configuration(), AppOptions(serve=root))
        outcome = capture(AppRunner(app, browser, Configuration()), folder)
    except InputError as error:
        return {"links a program": False}, str(error)
    plain = browser.run(str(page), root)
    comparison = compare(plain, outcome.runs[0])
    results = {
        "links a program": True,
        "two runs do not differ": comparison.verdict != "different",
        "check passes": not [each for each in check(folder) if each.severity == "error"],
        "test --update passes": goldens_are_written(folder),
    }
    program, *others = outcome.programs
    first = program.cases[0]
    remarks = [comparison.reason] if comparison.verdict != "same" else []
    if not others and first.trial.differing_share is not None:
        results["capture reports a match"] = first.trial.differing_share <= ALLOWED_SHARE
        # Whether this one draw is all that a run without capturing showed.
        if any(np.array_equal(each.pixels, first.draws[-1].picture) for each in plain.pictures):
            share = share_unlike_the_canvas(program.path, first.draws[-1].picture)
            results["99% of the pixels are within 8 of the canvas"] = share <= 0.01
            remarks.append(f"{share:.2%} of all, {first.trial.differing_share:.2%} of the drawn")
    return results, "; ".join(remarks)


def main(count, *roots):
    passed, tried = Counter(), Counter()
    with Browser(timeout=300) as browser:
        for root in roots:
            pages = sorted(Path(root).rglob("*.html"))
            for page in random.Random(1).sample(pages, min(int(count), len(pages))):
                with tempfile.TemporaryDirectory() as folder:
                    results, remark = measure(browser, page, root, folder)
                tried.update(results.keys())
                passed.update(name for name, is_good in results.items() if is_good)
                failed = [name for name, is_good in results.items() if not is_good]
                print(page.relative_to(root), f"NOT {failed}" if failed else "", remark, flush=True)
    for name, total in tried.items():
        print(f"{name}: {passed[name]} of {total}")


if __name__ == "__main__":
    main(*sys.argv[1:])
