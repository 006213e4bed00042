"""Whether goldens notice changes, stay green without any, and are quick to test."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.speed import TOOL, measure
from shadertool import render
from tests.material import ROOT, tokens


def passes(path, **environment):
    return not subprocess.run(
        [TOOL, "test", path], capture_output=True, env=os.environ | environment
    ).returncode


def changed_constants(corpus):
    """Each number in turn, by 2%, by 10% and by 1. Says how far each that passed was off."""
    failed, unnoticed = 0, []
    for path in sorted([*corpus.glob("*.frag"), *corpus.glob("*.vert")]):
        text, golden = path.read_text(), Image.open(corpus / "goldens" / f"{path.stem}.png")
        lexed = tokens(text)
        for word, start, end in zip(lexed.tokens, lexed.starts, lexed.ends, strict=True):
            values = (
                [float(word) * 1.02, float(word) * 1.1, float(word) + 1]
                if word[0].isdigit()
                else []
            )
            for value in {v if "." in word else round(v) for v in values}:
                if value != float(word):
                    path.write_text(f"{text[:start]}{value}{text[end:]}")
                    if passes(path):
                        unnoticed.append(
                            np.abs(render(path).astype(int) - np.asarray(golden)).max(-1)
                        )
                    else:
                        failed += 1
        path.write_text(text)
    same = sum(not gap.any() for gap in unnoticed)
    print(f"{failed + len(unnoticed)} changed constants: {failed} fail, {same} change no pixel")
    for gap in filter(np.any, unnoticed):
        print(
            f"  passes: {(gap > 3).sum()} pixels are off by more than 3, the worst by {gap.max()}"
        )


def main(top):
    corpus = Path(shutil.copytree(ROOT / "corpus", top / "corpus"))
    shutil.rmtree(corpus / "pasted")
    changed_constants(corpus)
    green = sum(passes(corpus, LP_NUM_THREADS=str(run % 5)) for run in range(20))
    print(f"{green} of 20 unchanged runs pass, with LP_NUM_THREADS from 0 to 4")
    for count in (100, 1000):
        (folder := top / str(count)).mkdir()
        for n in range(count):
            text = (corpus / ("ripple.frag", "mandelbrot.frag", "gradient.frag")[n % 3]).read_text()
            (folder / f"{n}.frag").write_text(
                text.replace("gl_FragCoord.xy", f"(gl_FragCoord.xy + {n / 1000})")
            )
        os.environ["MESA_SHADER_CACHE_DIR"] = str(top / f"update-{count}")
        # With one job, the process that draws is waited for, and so its memory is counted.
        memory = measure((TOOL, "test", folder, "--update", "--jobs", "1"))[1]
        os.environ["MESA_SHADER_CACHE_DIR"] = str(top / f"test-{count}")
        first, again = (measure((TOOL, "test", folder))[0] for _ in range(2))
        print(f"{count} shaders: {first:.1f} s, then {again:.1f} s from Mesa's cache; {memory} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
