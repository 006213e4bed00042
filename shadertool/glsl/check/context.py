"""The state of the checker as it walks a shader: scopes, default precisions, diagnostics."""

from collections.abc import Callable, Collection, Iterable
from enum import Enum
from functools import cache
from typing import NamedTuple

from shadertool.glsl import nodes as n
from shadertool.glsl.check.model import GLOBAL, HOST, BlockSymbol, Model, Symbol
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.cause import Cause
from shadertool.glsl.dialects.dialect import ES_100, Dialect
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.types import ERROR, Stage, Type
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.nodes import UserFunction, Variable
from shadertool.source.diagnostic import Fix
from shadertool.source.text import Span

NEWER_HINT = "WebGL 2 has it: such a shader starts with `#version 300 es`"
_WEBGL_PREFIXES = ("webgl_", "_webgl_")
_LONGEST_STATEMENT = 500


class CheckOptions(NamedTuple):
    """What the checker is told about all that lies beyond the tokens."""

    macros: Collection[str] = ()
    supplies: Callable[[str], bool] = frozenset[str]().__contains__
    whole: bool = True  # nothing is out of sight, so what is not there is missing
    stage_known: bool = True


class UndeclaredName(NamedTuple):
    """An undeclared name: its uses, and the closest thing in scope at the first of them."""

    role: str
    uses: list[int]
    meant: str | None
    symbol: Symbol | None


@cache
def _plain_calls(
    dialect: Dialect, stage: Stage
) -> dict[tuple[str, tuple[Type, ...]], Type | Signature]:
    """The constructors and built-in calls seen so far that are right wherever they stand."""
    return {}


@cache
def _taken_words(dialect: Dialect) -> frozenset[str]:
    """A keyword gets to the checker as a name only if the parser saw that it is meant as one."""
    return dialect.reserved | dialect.keywords


def later_version(has: Callable[[Dialect], bool]) -> str:
    """Advice on the first version of desktop GLSL for which this holds. Empty if there is none."""
    from shadertool.glsl.dialects.desktop import first_with

    later = first_with(has)
    return f"that came with {later.title}; write `{later.version_line}` at the top" if later else ""


class Checker:
    def __init__(self, model: Model, outside: CheckOptions) -> None:
        self.model, self.outside = model, outside
        self.stream, self.tokens = model.stream, model.tokens
        self.dialect, self.features = model.dialect, model.dialect.features
        self.builtin_functions = self.dialect.functions(model.stage)
        self.plain_calls = _plain_calls(self.dialect, model.stage)
        self.is_desktop = Feature.DESKTOP_RULES in self.features
        self._taken = _taken_words(self.dialect)
        self.report = model.stream.report
        self.visible: dict[str, Symbol] = {}
        self.depth = HOST
        self.precisions = dict(self.dialect.precisions[model.stage])
        self.function: UserFunction | None = None
        self.loop_depth = self.switch_depth = 0
        self.row_major = False  # for the uniform blocks that follow
        self.second_sources: set[Variable] = set()  # outputs with `index = 1`
        self.whole_numbers: list[int] = []  # the literals
        self.conditional = 0
        self.returned = False
        self.said: set[object] = set()  # diagnostics that are made only once
        self.unknown: dict[str, UndeclaredName] = {}
        self._hidden: list[tuple[str, Symbol | None]] = []

    def open_scope(self) -> tuple[int, dict[str, str]]:
        self.depth += 1
        return len(self._hidden), self.precisions

    def close_scope(self, mark: tuple[int, dict[str, str]]) -> None:
        self.depth -= 1
        count, self.precisions = mark
        while len(self._hidden) > count:
            name, symbol = self._hidden.pop()
            if symbol is None:
                del self.visible[name]
            else:
                self.visible[name] = symbol

    def declare(self, name: str, symbol: Symbol) -> None:
        old = self.visible.get(name)
        if name in self._taken or "_" in name:
            self.check_name(symbol.at)
        if name == UNKNOWN:  # no use of another hole is a use of this one
            if isinstance(symbol, Variable):
                symbol.type = ERROR
            return
        if old is None:
            pass
        elif old.depth == self.depth and self._is_redefinition(old, symbol):
            self.redefinition(f"`{name}` is already declared", symbol.at, old.at)
            if isinstance(symbol, Variable):
                symbol.type = ERROR
        elif old.depth == HOST and self.depth == GLOBAL:
            self.model.redeclared_host_names.append(symbol.at)
        self._hidden.append((name, old))
        self.visible[name] = symbol

    def _is_redefinition(self, old: Symbol, new: Symbol) -> bool:
        if self.is_desktop and isinstance(old, BlockSymbol) and isinstance(new, BlockSymbol):
            return old.storage == new.storage
        if self.is_desktop and isinstance(old, Variable) and isinstance(new, Variable):
            if not old.type.length and new.type.element is old.type.element:
                return False  # an array is given its size
        return old.at not in self.stream.doubtful

    def redefinition(self, message: str, at: int, earlier: int) -> None:
        related = self.place(earlier, "first declared here")
        self.report("redefinition", message, at, related=related, subject=self.tokens[at])

    def check_name(self, at: int) -> None:
        name, cause = self.tokens[at], None
        if name in self._taken:
            what = "a reserved word" if name in self.dialect.reserved else "a keyword"
            if name not in ES_100.reserved and name not in ES_100.keywords:
                what, cause = f"{what} in {self.dialect.title}", Cause.NAME_TAKEN
            message = f"`{name}` is {what}, so it cannot be used as a name"
        elif "__" in name and not self.is_desktop:
            message = "names with two underscores in a row are reserved"
        elif name.startswith("gl_") or (name.startswith(_WEBGL_PREFIXES) and not self.is_desktop):
            message = f"names that start with `{name[: name.index('_', 1) + 1]}` are reserved"
        else:
            return
        if self.first_time(("reserved", name)):
            hint = "choose another name"
            self.report(
                "reserved-name", message, at, hint=hint, spelling=True, subject=name, cause=cause
            )

    def first_time(self, key: object) -> bool:
        fresh = key not in self.said
        self.said.add(key)
        return fresh

    def place(self, at: int, note: str) -> list[tuple[Span, str]]:
        """A related place, if the user can see it."""
        return [(self.stream.span(at), note)] if self.model.own(at) else []

    def report_on(
        self,
        rule: str,
        message: str,
        node: n.Expression,
        hint: str = "",
        fix: Fix | None = None,
        related: Iterable[tuple[Span, str]] = (),
        cause: Enum | None = None,
    ) -> None:
        first, last = n.extent(node)
        # A faulty macro is one mistake, however often it is used.
        if self.stream.in_macro_body(node.at) and not self.first_time(self.stream.origins[node.at]):
            return
        self.report(rule, message, first, last, hint=hint, fix=fix, related=related, cause=cause)

    def code(self, node: n.Expression) -> str:
        return self.stream.code(*n.extent(node))

    def require(
        self,
        feature: Feature,
        message: str,
        at: int,
        hint: str = "",
        fix: Fix | None = None,
        spelling: bool = False,
    ) -> bool:
        """Whether the dialect has the feature. If not, that is reported, once a statement."""
        if feature in self.features:
            return True
        if not self.first_time((feature, self._statement_start(at))):
            return False
        if self.is_desktop:  # the caller's words are about WebGL
            message, fix = f"{self.dialect.title} does not have {feature.value}", None
            hint = later_version(lambda dialect: dialect.has(feature))
        self.report(
            "older-glsl" if ES_100.has(feature) and not self.is_desktop else "newer-glsl",
            message,
            at,
            hint=hint,
            fix=fix,
            spelling=spelling,
            subject=self.tokens[at],
            cause=feature,
        )
        return False

    def require_newer(self, feature: Feature, what: str, at: int) -> bool:
        """Requires a feature of GLSL ES 3.00 that has no older way to recommend."""
        message = f"GLSL ES 1.00 has no {what}; it came with GLSL ES 3.00"
        return self.require(feature, message, at, NEWER_HINT)

    def require_keyword(self, at: int) -> None:
        """Reports a word that the parser took as a keyword of later desktop GLSL."""
        word = self.tokens[at]
        if word not in self.dialect.keywords and self.first_time(
            ("keyword", self._statement_start(at))
        ):
            if hint := later_version(lambda dialect: word in dialect.keywords):
                message = f"{self.dialect.title} has no `{word}`"
                self.report("newer-glsl", message, at, hint=hint, spelling=True, subject=word)

    def _statement_start(self, at: int) -> int:
        nearby = range(at, max(at - _LONGEST_STATEMENT, 0), -1)
        return next((token for token in nearby if self.tokens[token - 1] in "{;}"), nearby.stop)

    def sees_all_of(self, node: n.Statement) -> bool:
        """Whether no syntax error, misspelling or hole in it could be hiding a keyword."""
        inside = range(node.first, node.last)
        return (
            self.outside.whole
            and self.stream.doubtful.isdisjoint(inside)
            and not any(unknown.uses[-1] in inside for unknown in self.unknown.values())
        )

    def is_stage(self, stage: Stage) -> bool:
        """Whether it is known to be this stage."""
        return self.model.stage == stage and self.outside.stage_known

    def require_extension(self, extension: str, at: int) -> None:
        if self.stream.enabled(extension, at) or not self.outside.whole:
            return
        if self.first_time(extension):
            line = f"#extension {extension} : enable"
            in_script = self.dialect.extensions[extension]
            mentioned = any(name == extension for _, name, _ in self.stream.extensions)
            self.report(
                "missing-extension",
                f"`{self.tokens[at]}` needs the extension `{extension}`",
                at,
                hint=f'the page must also call gl.getExtension("{in_script}")',
                fix=None if mentioned else self.stream.prologue(line, at),
                subject=extension,
            )
