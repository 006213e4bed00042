"""The pairs that a script makes, of its own shaders and of those in other files."""

import re
from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

from shadertool.extract.scripts.deliveries import HeldShader, Snippets
from shadertool.extract.scripts.groups import Groups, ShaderGroup
from shadertool.extract.snippet import Container, Snippet
from shadertool.formats.suffixes import SHADER_SUFFIXES, stage_by_suffix
from shadertool.glsl.code import Code
from shadertool.glsl.dialects.types import Stage
from shadertool.glsl.dialects.words import UNKNOWN, stage_by_words
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.project.pairing import Evidence, Pair

_PATH_LENGTH = 80
_SHADER_ADDRESS = re.compile(f"(?:{'|'.join(map(re.escape, SHADER_SUFFIXES))})['\"`?]")


class Handed(NamedTuple):
    own: list[Pair]  # a stage is None if it is in another file, or out of sight
    across_files: list[tuple[HeldShader, HeldShader]]  # that go to the linker as they are written


def pairs_in_scripts(container: Container, codes: Mapping[Snippet, Code]) -> Handed:
    snippets, found = Snippets(container), Handed([], [])
    if not _may_make_pairs(container, codes):
        return found

    def own(mention: HeldShader) -> Snippet | None:
        snippet = snippets.named_by(mention)
        return snippet if snippet in codes else None

    def stage_of(mention: HeldShader) -> Stage | None:
        if snippet := own(mention):
            return snippet.stage(codes[snippet].stage)
        words = Lexed.of_text(mention.text).words
        return stage_by_suffix(mention.file.path) or stage_by_words(words)

    for group in Groups(container):
        stages = [{stage_of(each) for each in item} for item in group.items]
        for vertex, fragment in _pairs(group, stages):
            evidence = Evidence.LINKED if group.is_linked else Evidence.HANDED
            if _is_altered(vertex, own(vertex)) or _is_altered(fragment, own(fragment)):
                evidence = Evidence.ALTERED
            pair = Pair(own(vertex), own(fragment), evidence)
            if pair.snippets:
                found.own.append(pair)
            if len(pair.snippets) < 2 and evidence is not Evidence.ALTERED:
                found.across_files.append((vertex, fragment))
    return found


def _may_make_pairs(container: Container, codes: Mapping[Snippet, Code]) -> bool:
    """A quick test, which spares most scripts the parser."""
    application = container.application
    mains = sum(code.has_main for code in codes.values())
    for text in (each.text for each in application.loaded):
        if mains > 1 or (mains and ("./" in text or application.is_page)):
            return True
        if _SHADER_ADDRESS.search(text):
            return True
        if "shaderSource(" in text or _imports_both_stages(text):
            return True
    return False


def _imports_both_stages(text: str) -> bool:
    """Whether the words for both stand in its imports, or anywhere if it imports a whole module."""
    last = max(text.rfind(word + quote + ".") for word in ("from ", "require(") for quote in "'\"")
    head = text[: last + _PATH_LENGTH] if last >= 0 else ""
    words = (text if "import * as" in head else head).lower()
    return ("vert" in words or "vs" in words) and ("frag" in words or "fs" in words)


def _is_altered(mention: HeldShader, snippet: Snippet | None) -> bool:
    """Whether the script may change what the stages pass to each other."""
    added = mention.text.replace(snippet.excerpt.text.strip(), "") if snippet else ""
    return mention.is_altered or any(word in added for word in (UNKNOWN, "varying", "out "))


def _pairs(
    group: ShaderGroup, stages: list[set[Stage | None]]
) -> Iterator[tuple[HeldShader, HeldShader]]:
    if len(group.items) != 2:
        return
    (first, second), is_in_order = group.items, group.is_material
    if not is_in_order:
        if len(stages[0]) != 1 or len(stages[1]) != 1 or stages[0] == stages[1]:
            return
        is_in_order = stages[0] == {"vertex"} or stages[1] == {"fragment"}
    elif "fragment" in stages[0] or "vertex" in stages[1]:
        return
    if len(first) == 1 or len(second) == 1:  # else we cannot tell which goes with which
        yield from product(first, second) if is_in_order else product(second, first)
