"""Which shaders belong together, and what speaks for that."""

from collections.abc import Mapping, Sequence
from enum import Enum
from typing import NamedTuple

from shadertool.extract.snippet import Container, Snippet
from shadertool.formats.stage_names import name_without_stage
from shadertool.formats.suffixes import split_name
from shadertool.glsl.code import Code
from shadertool.glsl.dialects.types import Stage
from shadertool.glsl.dialects.words import PRECISIONS


class Evidence(Enum):
    STATED = "the configuration says so"
    LINKED = "the script attaches them to one program"
    HANDED = "the script hands them on together"
    ONE_STEM = "their files have one name"
    ONE_NAME = "they have one name"
    ONLY_TWO = "they are the only two in their file"
    NAMESAKES = "their files have similar names"  # as `blur_vert.glsl` and `blur_frag.glsl`
    ALTERED = "the script hands them on together, but changes them first"
    GUESS = "a guess: they fit, and stand close together"

    @property
    def is_enough_to_link(self) -> bool:
        return self not in (Evidence.ALTERED, Evidence.GUESS)


class Pair(NamedTuple):
    vertex: Snippet | None
    fragment: Snippet | None
    evidence: Evidence = Evidence.HANDED

    @property
    def snippets(self) -> list[Snippet]:
        return list(filter(None, (self.vertex, self.fragment)))


def pair_files(codes: Mapping[Snippet, Code]) -> Pair:
    """A shader file, which comes first, and its sibling if that is of the other stage."""
    stages = {each.stage(codes[each].stage) or "fragment": each for each in reversed(list(codes))}
    stems = {split_name(each.file.path)[0] for each in stages.values()}
    evidence = Evidence.ONE_STEM if len(stems) == 1 else Evidence.NAMESAKES
    return Pair(stages.get("vertex"), stages.get("fragment"), evidence)


def pair_within(
    container: Container, codes: Mapping[Snippet, Code], known: Sequence[Pair] = ()
) -> list[Pair]:
    """The pairs in a page, a script or a document. Every snippet is in one, if need be alone.

    `known` are those that the configuration or the script makes. One with a single stage has its
    other stage in another file.
    """
    stages = {snippet: likely_stage(snippet, code) for snippet, code in codes.items()}
    mains = [snippet for snippet, code in codes.items() if code.has_main]
    spelt_out = [Pair(v, f) for v, f in container.pairs if v in codes and f in codes]
    pairs = _best([*spelt_out, *known], len(mains))
    vertices = [each for each in mains if stages[each] == "vertex"]
    fragments = [each for each in mains if stages[each] == "fragment"]
    taken = {snippet for pair in [*pairs, *known] for snippet in pair.snippets}
    for fragment in fragments:
        if fragment not in taken and (vertex := _partner(fragment, vertices, fragments, codes)):
            pairs.append(Pair(vertex, fragment, _evidence(vertex, fragment, len(mains))))
    taken = {snippet for pair in pairs for snippet in pair.snippets}
    for snippet in codes:
        if snippet not in taken:
            pairs.append(
                Pair(snippet, None) if stages[snippet] == "vertex" else Pair(None, snippet)
            )
    return pairs


def likely_stage(snippet: Snippet, code: Code) -> Stage | None:
    """From GLSL ES 3.00 on, a fragment shader need not have any word that gives it away."""
    if stage := snippet.stage(code.stage):
        return stage
    if len(code.outputs) != 1 or not code.has_main or code.has_holes or "include" in code.words:
        return None
    is_a_colour = code.outputs[0].type.endswith("vec4")
    is_desktop = code.dialect is not None and code.dialect.is_desktop
    has_precision = is_desktop or not code.words.isdisjoint(PRECISIONS)
    return "fragment" if is_a_colour and has_precision else None


def _best(pairs: list[Pair], shaders_in_file: int) -> list[Pair]:
    """Each pair once, with its strongest evidence. The configuration overrules the script."""
    stated = {pair.fragment for pair in pairs if pair.evidence is Evidence.STATED}
    order, found = list(Evidence), dict[tuple[Snippet, Snippet], Evidence]()
    for vertex, fragment, evidence in pairs:
        if vertex and fragment and (fragment not in stated or evidence is Evidence.STATED):
            reasons = (evidence, _evidence(vertex, fragment, shaders_in_file))
            earlier = found.get((vertex, fragment), evidence)
            found[vertex, fragment] = min(earlier, *reasons, key=order.index)
    return [Pair(*stages, evidence) for stages, evidence in found.items()]


def _partner(
    fragment: Snippet,
    vertices: list[Snippet],
    fragments: list[Snippet],
    codes: Mapping[Snippet, Code],
) -> Snippet | None:
    is_in_prose = fragment.kind == "fence"
    if len(vertices) == len(fragments) == 1 and not is_in_prose:
        return vertices[0]
    name = name_without_stage(fragment.name)
    named = [each for each in vertices if name_without_stage(each.name) == name]
    if len(named) == 1 and name and not is_in_prose:
        return named[0]
    # A guess must not lead to a link error, so it has to fit already.
    wanted = codes[fragment].varyings("in").items()
    fitting = [each for each in named or vertices if wanted <= codes[each].varyings("out").items()]
    start = fragment.excerpt.span(0, 0).start
    return min(fitting, key=lambda v: abs(v.excerpt.span(0, 0).start - start + 1), default=None)


def _evidence(vertex: Snippet, fragment: Snippet, shaders_in_file: int) -> Evidence:
    if fragment.kind == "fence":
        return Evidence.GUESS
    names = [name_without_stage(each.name) for each in (vertex, fragment)]
    if all(names) and names[0] == names[1]:
        return Evidence.ONE_NAME
    # A module may well hold two shaders of two programs, and their names then show it.
    are_named_apart = all(names) and fragment.kind == "string"
    return Evidence.ONLY_TWO if shaders_in_file == 2 and not are_named_apart else Evidence.GUESS
