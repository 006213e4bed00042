"""Renames names in working shaders, and has glslang say whether they are still the same program.

    python -m benchmarks.renames FOLDER [SHADERS]

Without its names, the SPIR-V of a shader has to be the same to the byte after five renames. Half
of the new names are ones that the shader has already, and so invite a clash.
"""

import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from shadertool.ide.names.renaming import rename
from shadertool.ide.names.search import ReferenceSearch, Refusal, search_for
from shadertool.limits import deep_recursion
from shadertool.project.config import Configuration
from shadertool.source.encodings import encode
from shadertool.source.files import Workspace, read_source
from shadertool.source.text import Edit, apply_edits
from tests.material import tokens

SHADERTOY = """uniform vec3 iResolution, iChannelResolution[4]; uniform float iTime, iTimeDelta;
uniform int iFrame; uniform vec4 iMouse, iDate;
uniform sampler2D iChannel0, iChannel1, iChannel2, iChannel3;
%s
out vec4 colour_; void main() { mainImage(colour_, gl_FragCoord.xy); }
"""
ES_100 = """#define varying in
#define texture2D texture
#define gl_FragColor colour_
out vec4 colour_;
%s
"""


def spirv(text: str, folder: Path) -> bytes | None:
    wrapping = ES_100 if re.search(r"void\s+main\s*\(", text) else SHADERTOY
    (folder / "in.frag").write_bytes(encode("#version 330\n" + wrapping % text))
    line = ["glslangValidator", "-G", "-g0", "--aml", "--amb", "in.frag", "-o", "out.spv"]
    done = subprocess.run(line, cwd=folder, capture_output=True)
    return None if done.returncode else (folder / "out.spv").read_bytes()


def is_the_authors(search: ReferenceSearch) -> bool:
    mentions = (mention for place in search.places for _, mention in search.mentions[place])
    is_declared = any(each.role == "declaration" for each in mentions)
    return is_declared and search.name not in ("main", "mainImage")


def renamed_once(text: str, rng: random.Random, counts: Counter[str]) -> str:
    path = "/unsaved/shader.frag"
    workspace, lexed = Workspace({path: text}), tokens(text)
    names = [at for at, word in enumerate(lexed.tokens) if word.isidentifier()]
    for at in rng.sample(names, len(names)):
        word = workspace.read(path).span(*lexed.span(at)[1:])
        search = search_for(word, workspace, Configuration(), [])
        if is_the_authors(search):
            break
    else:
        return text
    is_fresh = rng.random() < 0.5
    new = f"fresh{rng.randrange(10**6)}" if is_fresh else lexed.tokens[rng.choice(names)]
    kind = "to a fresh name" if is_fresh else "to a word of the shader"
    try:
        found = rename(search, new)
    except Refusal as refusal:
        counts[f"{kind}: refused"] += 1
        if is_fresh:
            print(f"  {refusal}")
        return text
    counts[f"{kind}: done"] += 1
    counts["with doubtful places"] += bool(found.doubtful)
    return apply_edits(text, [Edit(span.start, span.end, new) for span, new in found.sure])


def main(folder: Path, shaders: int) -> None:
    paths = sorted(each for each in folder.iterdir() if each.suffix in (".frag", ".glsl"))
    counts = Counter[str]()
    with tempfile.TemporaryDirectory() as scratch, deep_recursion():
        for path in random.Random(1).sample(paths, min(shaders, len(paths))):
            text, rng = read_source(str(path)).text, random.Random(path.name)
            if before := spirv(text, Path(scratch)):
                for _ in range(5):
                    text = renamed_once(text, rng, counts)
                is_same = spirv(text, Path(scratch)) == before
                counts["shaders the same" if is_same else "shaders CHANGED"] += 1
                if not is_same:
                    print(f"changed: {path}")
    print(*(f"{count:5} {what}" for what, count in sorted(counts.items())), sep="\n")
    print(f"{time.process_time():5.0f} s of CPU")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 100)
