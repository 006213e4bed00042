"""Tells a look-alike letter that pasting put into a name from one that the author chose."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

from shadertool.fixes.proposals import Proposal, Proposals
from shadertool.glsl.dialects.types import TYPES
from shadertool.glsl.dialects.words import ES3_TYPES, KEYWORDS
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
    """Follows the scopes by brackets alone, which works in any version and in broken code."""
    names: dict[str, _Name] = {}
    visible: dict[str, list[tuple[str, int]]] = {}  # each declaration's spelling and depth
    scopes: list[list[str]] = [[]]
    for at, role in _roles(piece):
        text = piece.tokens[at]
        if role == "open":
            scopes.append([])
        elif role == "close":
            for plain in scopes.pop() if len(scopes) > 1 else []:
                visible[plain].pop()
        else:
            span = piece.span(at)
            spelling = _spelling(span, text)
            name, stack = names.setdefault(text, _Name()), visible.setdefault(text, [])
            name.places.setdefault(spelling, []).append(span)
            differs = bool(stack) and stack[-1][0] != spelling
            if role == "declaration":
                name.declared.add(spelling)
                name.would_merge |= differs and stack[-1][1] == len(scopes)
                if differs or not stack or stack[-1][1] != len(scopes):
                    stack.append((spelling, len(scopes)))
                    scopes[-1].append(text)
            elif role == "use" and differs:
                is_declared = any(each == spelling for each, _ in stack)
                name.would_merge |= is_declared
                name.needs_merging |= not is_declared
    return names


def _roles(piece: Lexed) -> Iterator[tuple[int, str]]:
    """Each name as a `declaration`, `use` or `field`, and where scopes `open` and `close`."""
    reader = _RoleReader(piece.tokens)
    for at, text in enumerate(piece.tokens):
        if text.isidentifier():
            role = None if text in KEYWORDS else reader.name(at)
        else:
            role = reader.sign(at)
        if role:
            yield at, role


class _RoleReader:
    def __init__(self, tokens: list[str]) -> None:
        self._tokens = tokens
        self._types = {*TYPES, *ES3_TYPES, "struct"}
        self._brackets = 0
        self._list_depth: int | None = None  # the brackets around a list such as `float a, b`
        # The scope of parameters or of a `for` is open, and goes on into the body.
        self._has_header = False

    def name(self, at: int) -> str:
        text, before = self._tokens[at], self._tokens[at - 1] if at else ""
        is_listed = before == "," and self._brackets == self._list_depth and text not in self._types
        if before == "struct":
            self._types.add(text)
        if before == "define" or before in self._types or is_listed:
            self._list_depth = None if before == "define" else self._brackets
            return "declaration"
        return "field" if before == "." else "use"

    def sign(self, at: int) -> str | None:
        text, had_header = self._tokens[at], self._has_header
        if text == "(":
            self._has_header |= not self._brackets and self._starts_header(at)
            self._brackets += 1
            return "open" if self._has_header and not had_header else None
        if text == "{":
            self._has_header, self._brackets = False, 0
            return None if had_header else "open"
        if text == "}" or (text == ";" and had_header and not self._brackets):
            self._has_header, self._list_depth = False, None
            return "close"
        if text == ")":
            self._brackets = max(self._brackets - 1, 0)
        if text == ";" or self._brackets < (self._list_depth or 0):
            self._list_depth = None
        return None

    def _starts_header(self, bracket: int) -> bool:
        before = self._tokens[max(bracket - 2, 0) : bracket]
        return before[-1:] == ["for"] or (len(before) == 2 and before[0] in self._types)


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
