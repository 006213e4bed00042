"""One slip in a working shader should give exactly one error, on the line of the slip.

python -m benchmarks.slips [300es]      # with the argument, in our ports of the shaders
"""

import random
import sys
from contextlib import suppress

from shadertool import ShadertoolError, check, glslang, port
from shadertool.glsl.analysis import analyse_text
from shadertool.glsl.dialects.words import KEYWORDS
from tests.material import package_shaders, ray_marcher, tokens


def misspelt(rng, word):
    at = rng.randrange(1, len(word) - 1)
    return rng.choice(
        [
            word[:at] + word[at + 1 :],
            word[:at] + word[at] + word[at:],
            word[:at] + word[at + 1] + word[at] + word[at + 2 :],
        ]
    )


KINDS = {
    "drop a `;`": (lambda word: word == ";", lambda rng, word: ""),
    "drop a bracket": (lambda word: word in "()[]{}", lambda rng, word: ""),
    "misspell a name": (
        lambda word: word.isidentifier() and len(word) > 3 and word not in KEYWORDS,
        misspelt,
    ),
    "an int for a float": (
        lambda word: word[0].isdigit() and word.rstrip("0").endswith("."),
        lambda rng, word: word.partition(".")[0],
    ),
}


def slipped(rng, suffix, text, kind):
    """The text with one slip in its compiled code, the slip's line, and its partner's line."""
    suits, change = KINDS[kind]
    lexed = tokens(text)
    live = analyse_text(text, "vertex" if suffix == "vert" else "fragment").model.stream.origins
    directed = {at for each in lexed.directives for at in range(each.first, each.stop)}
    places = [at for at in sorted(set(live) - directed) if suits(lexed.tokens[at])]
    if not places:
        return text, 0, 0
    at = rng.choice(places)
    new = text[: lexed.starts[at]] + change(rng, lexed.tokens[at]) + text[lexed.ends[at] :]
    return new, *(
        text.count("\n", 0, lexed.starts[each]) + 1 for each in (at, partner(lexed.tokens, at))
    )


def partner(texts, at):
    """The opening of a closing bracket: an unclosed bracket is meant to be reported there."""
    depth = 0
    for other in range(at, -1, -1) if texts[at] in ")]}" else ():
        depth += (texts[other] in ")]}") - (texts[other] in "([{")
        if not depth:
            return other
    return at


COLUMNS = (
    "shadertool",
    "on the very line",
    "our first error",
    "glslang",
    "its first error",
    "or on the next line of code",
)


def next_line_of_code(text, line):
    """Where a compiler that waits for the next token would notice a slip on `line`."""
    line_end = len("\n".join(text.split("\n")[:line]))
    start = next((start for start in tokens(text).starts if start > line_end), len(text))
    return text.count("\n", 0, start) + 1


def scores(text, line, opening, ours, theirs):
    """For each column, whether the lines of our errors and of glslang's are right."""
    right = ([line], [opening])
    return (
        ours in right,
        ours == [line],
        ours[:1] in right,
        theirs in right,
        theirs[:1] in right,
        theirs[:1] in (*right, [next_line_of_code(text, line)]),
    )


def scored_cases(rng, shaders, kind, count):
    cases = []
    while len(cases) < count:
        suffix, text = rng.choice(shaders)
        text, line, opening = slipped(rng, suffix, text, kind)
        found = check(f"shader.{suffix}", source=text, host="raw", glslang=False, select=[])
        if ours := [each.line for each in found if each.severity == "error"]:
            cases.append(("vertex" if suffix == "vert" else "fragment", text, line, opening, ours))
    replies = glslang.compile_each([case[:2] for case in cases])
    return [
        scores(*case[1:], [each.line for each in reply or ()])
        for case, reply in zip(cases, replies, strict=True)
    ]


def ported(shaders, target):
    for suffix, text in shaders:
        with suppress(ShadertoolError):
            (only,) = port(f"a.{suffix}", source=text, target=target, verify=False)
            yield suffix, only.text


def main(target=None, count=500, seed=1):
    rng = random.Random(seed)
    shaders = package_shaders() + [("frag", ray_marcher(rng, 8)) for _ in range(40)]
    shaders = list(ported(shaders, target)) if target else shaders
    print(f"| slip | cases | {' | '.join(COLUMNS)} |\n|{' --- |' * (len(COLUMNS) + 2)}")
    everything = []
    for kind in KINDS:
        cases = scored_cases(rng, shaders, kind, count)
        everything += cases
        print(_row(kind, cases), flush=True)
    print(_row("all", everything))


def _row(name, cases):
    shares = [f"{sum(column) / len(cases):.1%}" for column in zip(*cases, strict=True)]
    return f"| {name} | {len(cases)} | {' | '.join(shares)} |"


if __name__ == "__main__":
    main(*sys.argv[1:2])
