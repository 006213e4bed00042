"""Plants faults in correct ports. Those that change the output should come back `different`.

Whether the output changes is for the oracle's judge to say: it uses nothing of ours.
"""

import random
import re

from shadertool.hosts.options import Options
from shadertool.project.loading import load
from shadertool.source.files import Workspace
from shadertool.source.text import Edit, apply_edits
from shadertool.support.templating import templates
from shadertool.transform.pipeline import port_program
from shadertool.verify.ports.proof import prove
from tests.material import tokens

FLIPS = {"<": ">=", ">": "<=", "==": "!=", "!=": "=="}


def swapped_uniforms(lexed, original):
    texts = lexed.tokens
    uniforms = [texts[at + 1 : at + 3] for at, text in enumerate(texts) if text == "uniform"]
    for kind, one in uniforms:
        for other in (name for type, name in uniforms if type == kind and name > one):
            yield [
                (at, at, other if text == one else one)
                for at, text in enumerate(texts)
                if text in (one, other) and texts[at - 2] != "uniform"
            ]


def dropped_zeroings(lexed, original):
    texts = lexed.tokens
    for at, text in enumerate(texts):
        if text == "=" and ";" in texts[at:] and f"{texts[at - 1]} =" not in original:
            end = texts.index(";", at)
            if "0.0" in texts[at:end] and end - at < 6:
                yield [(at, end - 1, "")]


def flipped_branches(lexed, original):
    return ([(at, at, FLIPS[text])] for at, text in enumerate(lexed.tokens) if text in FLIPS)


def changed_constants(lexed, original):
    for at, text in enumerate(lexed.tokens):
        if "." in text and text != ".":
            yield [(at, at, f"{float(text) * 1.25 + 0.125:.4f}")]


FAULTS = {
    "swap two uniforms": swapped_uniforms,
    "drop a zeroing": dropped_zeroings,
    "flip a branch": flipped_branches,
    "change a constant": changed_constants,
}


def with_distinct_values(text):
    """The judge gives all uniforms of a type one value, under which a swap would not show."""

    def constant(found):
        kind, name = found.groups()
        value = random.Random(name.strip("_")).uniform(0.2, 0.8)
        return f"const {kind} {name} = {kind}({value:.3f});"

    return re.sub(r"uniform (float|vec[234]) (?!resolution)(\w+);", constant, text)


def verdicts(judge, paths, kind, most):
    """Our verdict on each of up to `most` planted faults that the judge sees."""
    planted = []
    for path in paths:
        (program,) = load(str(path), Workspace(), Options("raw")).programs
        ports = port_program(program, "330", templates())
        lexed = tokens(ports[-1].text)
        for changes in FAULTS[kind](lexed, program.fragment.file.text):
            edits = [Edit(lexed.starts[a], lexed.ends[b], text) for a, b, text in changes]
            faulty = ports[-1]._replace(text=apply_edits(ports[-1].text, edits))
            planted.append((program, [*ports[:-1], faulty]))
    for program, ports in random.Random(1).sample(planted, min(most, len(planted))):
        vertex = program.vertex
        texts = [program.fragment.file.text, ports[-1].text]
        before, after = (
            map(with_distinct_values, texts) if FAULTS[kind] is swapped_uniforms else texts
        )
        seen = judge.judge(
            vertex and vertex.file.text, before, vertex and ports[0].text, after, "330"
        )
        if seen.status == "picture differs":
            yield prove(program, ports, "330").status
