"""The names of the programs in a page, a script or a document."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from shadertool.extract.snippet import Snippet
from shadertool.formats.stage_names import name_without_stage
from shadertool.formats.suffixes import split_name
from shadertool.project.pairing import Pair

# Like `fragmentShader`, these say what a thing is and not which one.
_GENERIC = (
    "",
    "program",
    "prog",
    "material",
    "mat",
    "default",
    "exports",
    "options",
    "constructor",
)


class Names(NamedTuple):
    """All that one program is called. `Program` says what each name is for."""

    current: str = ""
    lasting: str = ""
    others: tuple[str, ...] = ()
    in_script: tuple[str, ...] = ()


def stem_of(snippet: Snippet) -> str:
    return os.path.basename(split_name(snippet.file.path)[0])


def names_of(pairs: list[Pair]) -> list[Names]:
    lasts = [pair.snippets[-1] for pair in pairs]
    if all(each.tab or each.kind == "file" for each in lasts):
        return [Names(each.tab.program if each.tab else stem_of(each)) for each in lasts]
    stem, briefs = stem_of(lasts[0]), _brief_names(pairs)
    owners = {name.lower(): at for at, name in enumerate(briefs) if name}
    found = []
    for at, (pair, brief) in enumerate(zip(pairs, briefs, strict=True)):
        # File systems that ignore case must not mix two programs up either.
        free = (e for e in _candidates(pair, stem, brief) if owners.get(e.lower(), at) == at)
        lasting = next(free)
        owners[lasting.lower()] = at
        part = name_without_stage(pair.snippets[-1].name)
        is_telling = bool(part) and brief == f"{stem}-{part}"
        name = brief if brief and (is_telling or len(pairs) == 1) else lasting
        unnumbered = (brief, stem) if is_telling else (stem,)
        others = dict.fromkeys(each for each in unnumbered if each != lasting)
        near, _ = names_in_the_script(pair.snippets[-1])
        found.append(Names(name, lasting, tuple(others), tuple(near)))
    return found


def numbered_names(pairs: list[Pair]) -> dict[Pair, str]:
    """`app-blur` for a string called `blurFragment`, and a number where a name is taken."""
    found: dict[Pair, str] = {}
    counts: dict[str, int] = {}
    taken: set[str] = set()
    for pair in pairs:
        snippet = pair.snippets[-1]
        stem, part = stem_of(snippet), name_without_stage(snippet.name)
        is_only = len(snippet.container.snippets) <= 2 and not found
        wanted = name = stem if is_only or not part else f"{stem}-{part}"
        while name in taken:
            counts[wanted] = counts.get(wanted, 1) + 1
            name = f"{wanted}-{counts[wanted]}"
        taken.add(name)
        found[pair] = name
    return found


def _brief_names(pairs: list[Pair]) -> list[str]:
    """Numbered so that the order in which a script links its programs does not matter.

    Pairs that one object spells out come first, then the other pairs, and then lone stages, each
    in the order of the text. Of a fragment shader's pairs, only the closest gets a brief name.
    """
    container = pairs[0].snippets[-1].container
    spelt_out = {stages: at for at, stages in enumerate(dict.fromkeys(container.pairs))}
    places = {snippet: at for at, snippet in enumerate(container.snippets)}
    firsts = {pair.snippets[-1]: pair for pair in sorted(pairs, key=_distance, reverse=True)}

    def rank(pair: Pair) -> tuple[int, int]:
        if pair.vertex and pair.fragment and (pair.vertex, pair.fragment) in spelt_out:
            return 0, spelt_out[pair.vertex, pair.fragment]
        return 1 if pair.vertex and pair.fragment else 2, places[pair.snippets[-1]]

    named = [each for each in pairs if rank(each)[0] == 0 or firsts[each.snippets[-1]] is each]
    names = numbered_names(sorted(named, key=rank))
    return [names.get(pair, "") for pair in pairs]


def _distance(pair: Pair) -> tuple[bool, int]:
    """Between its stages: first in their names, and then in the text."""
    first, last = pair.snippets[0], pair.snippets[-1]
    are_named_apart = name_without_stage(first.name) != name_without_stage(last.name)
    return are_named_apart, abs(first.excerpt.span(0, 0).start - last.excerpt.span(0, 0).start)


def _candidates(pair: Pair, stem: str, brief: str) -> Iterator[str]:
    near, far = names_in_the_script(pair.snippets[-1])
    telling, functions = _telling(near), _telling(far)
    if not telling and brief == stem:
        yield stem
    vertex = names_in_the_script(pair.vertex)[0][:1] if pair.vertex and pair.fragment else []
    for name in telling[:1]:
        yield f"{stem}-{name}"
        yield from (f"{stem}-{other}-{name}" for other in (*telling[1:], *functions))
        yield from (f"{stem}-{name}-{other}" for other in vertex)
    yield from (f"{stem}-{name}" for name in (*functions, *near))
    if brief:
        yield brief
    number = 2
    while True:
        yield f"{stem}-{number}"
        number += 1


def _telling(names: list[str]) -> list[str]:
    return [each for each in names if name_without_stage(each) not in _GENERIC]


def names_in_the_script(snippet: Snippet) -> tuple[list[str], list[str]]:
    """The names in its own statement and around that, each safe as part of a file's name."""
    near, far = [snippet.name], list[str]()
    if snippet.expression:
        from shadertool.js.holders import names_around

        near, far = names_around(snippet.expression)
    return _as_file_names(near), _as_file_names(far)


def _as_file_names(names: list[str]) -> list[str]:
    return list(filter(None, (re.sub(r"[^\w-]+", "-", each)[:80].strip("-") for each in names)))
