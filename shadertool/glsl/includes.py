"""Finds the files that `#include` names, and walks from one to the next."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

from shadertool.errors import InputError
from shadertool.glsl import paste
from shadertool.glsl.preprocess.directives import BadDirective
from shadertool.glsl.preprocess.lexer import Directive, Lexed
from shadertool.source.diagnostic import Diagnostic
from shadertool.source.excerpt import Excerpt, Segment
from shadertool.source.files import Workspace, folders_above
from shadertool.source.text import SourceFile

T = TypeVar("T")
# The piece that a directive includes, or None if it is out of sight. Raises BadDirective.
Resolver = Callable[[Lexed, Directive], Lexed | None]


def out_of_sight(piece: Lexed, directive: Directive) -> None:
    """The resolver for a shader that has no files around it."""


def included_name(piece: Lexed, directive: Directive) -> str:
    """What a directive includes, with its quotes or angle brackets."""
    if not directive.subject:
        return ""
    return piece.source(directive.subject_at, directive.last).rstrip(";")


def bare_name(written: str) -> str:
    return written.strip("\"'<> ")


def inclusions(piece: Lexed, resolve: Resolver) -> Iterator[tuple[Directive, Lexed]]:
    """Each `#include` of a piece, in any `#if` branch, with what it includes if that is at hand."""
    for directive in piece.directives_named("include"):
        try:
            other = resolve(piece, directive)
        except BadDirective:
            continue  # the preprocessor reports it, if its branch is on
        if other:
            yield directive, other


def walk(start: Iterable[T], leads_to: Callable[[T], Iterable[T]]) -> list[T]:
    """All that these lead to, directly or not, and each only once."""
    found: dict[T, None] = {}
    waiting = list(start)
    for each in waiting:
        for other in leads_to(each):
            if other not in found:
                found[other] = None
                waiting.append(other)
    return list(found)


def reachable(start: Iterable[Lexed], resolve: Resolver) -> list[Lexed]:
    """Every piece that these include, directly or not, in any `#if` branch."""
    return walk(start, lambda piece: (other for _, other in inclusions(piece, resolve)))


class IncludeRules(NamedTuple):
    """How the project's build resolves includes."""

    root: str = ""  # the folder that a path with a leading `/` starts from
    suffix: str = "glsl"  # for a path that has none
    is_once: bool = False  # whether a file that is included again adds nothing


def places(
    written: str, including: str, search: Iterable[str], rules: IncludeRules | None = None
) -> Iterator[str]:
    """The paths where an included file is looked for, in order."""
    name = bare_name(written)
    if not name or "\0" in name:
        return
    folders, suffixes = [os.path.dirname(including), *search], ["", ".glsl"]
    if rules:
        suffixes.insert(1, f".{rules.suffix}")
        folders[:0] = [rules.root] if name.startswith("/") else []
    if not written.startswith("<"):
        folders += [os.path.join(above, "node_modules") for above in folders_above(including)]
    elif "." not in name:
        suffixes = [""]
    for folder in folders:
        for suffix in dict.fromkeys(suffixes):
            yield os.path.normpath(os.path.join(folder, name.lstrip("/") + suffix))


class IncludedFiles:
    """The user's own included files. A run looks for each, and cuts it into tokens, once."""

    def __init__(
        self,
        workspace: Workspace,
        search: tuple[str, ...],
        rules: Callable[[], IncludeRules] = IncludeRules,
    ) -> None:
        """The rules are asked for only once a file is included."""
        self._workspace, self._search, self._read_rules = workspace, search, rules
        self._found: dict[tuple[Lexed, Directive], Lexed | None] = {}
        self._pieces: dict[str, Lexed] = {}
        self.pasted: dict[Lexed, list[Diagnostic]] = {}

    @cached_property
    def _rules(self) -> IncludeRules:
        return self._read_rules()

    def find(self, piece: Lexed, directive: Directive) -> Lexed | None:
        """Raises BadDirective if the file is there, but cannot be read."""
        if (piece, directive) not in self._found:
            asked = included_name(piece, directive), piece.file.path, self._search, self._rules
            found = self._workspace.once((_located, asked), partial(_located, *asked))
            if isinstance(found, InputError):
                raise BadDirective(str(found), rule="missing-include")
            self._found[piece, directive] = self._lexed(found) if found else None
        return self._found[piece, directive]

    def module(self, name: str, piece: Lexed) -> Lexed | None:
        """What glslify's `require(name)` means: a file, or the index of a folder or package."""
        paths = (p for each in (name, f"{name}/index") for p in places(each, piece.file.path, ()))
        with suppress(InputError):  # it is reported when it is checked itself
            if path := next(filter(self._workspace.find, paths), None):
                return self._lexed(path)
        return None

    def _lexed(self, path: str) -> Lexed:
        workspace, is_once = self._workspace, self._rules.is_once
        real = workspace.once((os.path.realpath, path), lambda _: os.path.realpath(path))
        if real not in self._pieces:
            file = workspace.read(path)
            # The key has the file itself, since a diagnostic's file is compared by identity.
            piece, pasted = workspace.once((_cut, file, is_once), lambda _: _cut(file, is_once))
            self._pieces[real], self.pasted[piece] = piece, pasted
        return self._pieces[real]


def _located(
    written: str, including: str, search: Iterable[str], rules: IncludeRules, workspace: Workspace
) -> str | InputError | None:
    """The path of the included file, or why it cannot be read."""
    paths = places(written, including, search, rules)
    answers = (workspace.once((_read, each), partial(_read, each)) for each in paths)
    return next(filter(None, answers), None)


def _read(path: str, workspace: Workspace) -> str | InputError | None:
    try:
        return path if workspace.find(path) else None
    except InputError as error:
        return error


def _cut(file: SourceFile, is_once: bool) -> tuple[Lexed, list[Diagnostic]]:
    """Its tokens, and the paste damage that was undone first."""
    excerpt, pasted = paste.undone(Excerpt.whole(file))
    if is_once and "#pragma once" not in excerpt.text:
        end = len(excerpt.text)
        once = Segment("\n#pragma once\n", excerpt, end, end, None)
        excerpt = Excerpt([Segment.cut(excerpt, 0, end), once])
    return Lexed.of_shared(excerpt), pasted
