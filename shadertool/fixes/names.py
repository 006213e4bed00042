"""Tells a look-alike letter that pasting put into a name from one that the author chose."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

from shadertool.fixes.proposals import Proposal, Proposals
from shadertool.glsl.dialects.words import KEYWORDS
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.project.program import Shader
from shadertool.source import typography
from shadertool.source.diagnostic import Fix
from shadertool.source.text import Edit, Span

_GREEK = {"ρ": "rho", "ν": "nu", "ι": "iota", "υ": "upsilon"}


@dataclass(eq=False, repr=False)
class _Name:
    """The spellings that have one plain form, and what would happen if they all had it."""

    places: dict[str, list[Span]] = field(default_factory=dict)
    declared: set[str] = field(default_factory=set)
    would_merge: bool = False  # a use would find another declaration, or two would clash
    needs_merging: bool = False  # a use finds a declaration only in another spelling


def offer_both_names(shader: Shader, proposals: Proposals) -> None:
    """Where a spelling may be a name of its own, keeping it apart becomes the first reading."""
    letters = [each for each in proposals.among(shader.diagnostics) if each.written.isalpha()]
    letters = [each for each in letters if each.is_paste]
    for piece in shader.code.pieces if letters else []:
        file = piece.file
        in_file = {each.span.start: each for each in letters if each.span.file is file}
        starts = sorted(in_file)
        for plain, spelling, places in _own_names(shader, piece):
            found = [
                in_file[start]
                for place in places
                for start in starts[
                    bisect_left(starts, place.start) : bisect_left(starts, place.end)
                ]
            ]
            _offer(found, places, plain, _free_name(spelling, shader))


def _own_names(shader: Shader, piece: Lexed) -> Iterator[tuple[str, str, list[Span]]]:
    others = [each for each in shader.code.pieces if each is not piece]
    outside = set(re.findall(r"\w+", shader.environment.wrapping.prelude)).union(
        *(p.words for p in others)
    )
    alphabets = {_alphabet(letter) for letter in set("".join(piece.words)) if not letter.isascii()}
    names = _names_in(piece)
    was_scattered = any(name.needs_merging for name in names.values())
    for plain, name in names.items():
        for spelling in sorted(name.declared - {plain}):
            stem = re.split(r"[_\d]", spelling.lstrip("_"))[0]
            is_mixed = bool(re.search(r"[A-Za-z]", stem))  # which nobody types on purpose
            if name.needs_merging:
                # The Latin uses may be of a name that is declared out of sight.
                is_own = plain in name.places and (plain in outside or not shader.analysis.is_whole)
                is_own = is_own and not is_mixed
            elif is_mixed:
                is_own = name.would_merge and not was_scattered
            else:
                is_chosen = stem in _GREEK or not alphabets.isdisjoint(map(_alphabet, stem))
                is_own = is_chosen or name.would_merge or plain in outside
            if is_own:
                yield plain, spelling, name.places[spelling]


def _names_in(piece: Lexed) -> dict[str, _Name]:
    names: dict[str, _Name] = {}
    declarations = {each.at: each for each in piece.declarations}
    # Of each plain name, the declarations in scope: their spellings, and where their scopes end.
    visible: dict[str, list[tuple[str, int]]] = {}
    for at in piece.places_of(set(filter(str.isidentifier, piece.words)) - KEYWORDS):
        text, span = piece.tokens[at], piece.span(at)
        spelling = _spelling(span, text)
        name, stack = names.setdefault(text, _Name()), visible.setdefault(text, [])
        name.places.setdefault(spelling, []).append(span)
        while stack and stack[-1][1] < at:
            stack.pop()
        differs = bool(stack) and stack[-1][0] != spelling
        if declared := declarations.get(at):
            end = declared.scope_end or len(piece.tokens)
            name.declared.add(spelling)
            name.would_merge |= differs and stack[-1][1] == end
            if stack[-1:] != [(spelling, end)]:
                stack.append((spelling, end))
        elif differs and not piece.is_member(at):
            is_declared = any(each == spelling for each, _ in stack)
            name.would_merge |= is_declared
            name.needs_merging |= not is_declared
    return names


def _spelling(span: Span, plain: str) -> str:
    """The name as it is written, less the damage that cannot tell two names apart."""
    written = span.file.text[span.start : span.end]
    if written.isascii():
        return plain
    forms = ((letter, typography.folded(letter)) for letter in written)
    return "".join(letter if len(form) == 1 else form for letter, form in forms)


def _alphabet(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


def _free_name(spelling: str, shader: Shader) -> str:
    stem = typography.folded("".join(_GREEK.get(letter, letter) for letter in spelling))
    candidates = (stem if number == 1 else f"{stem}{number}" for number in count(1))
    return next(each for each in candidates if each not in shader.code.words)


def _offer(found: list[Proposal], places: list[Span], plain: str, apart: str) -> None:
    """The first letter's diagnostic renames every use, since half a renaming is no fix."""
    for each in found:
        each.demote(f"this may be a name of its own, and not `{plain}`")
        each.readings = []
    if found:
        found[0].readings = [
            Fix(title, tuple(Edit(start, end, name) for _, start, end in places), safe=False)
            for title, name in ((f"name it `{apart}`", apart), (f"write `{plain}`", plain))
        ]
