"""A search for the defines that select an `#if` branch."""

from __future__ import annotations

from collections import ChainMap, defaultdict
from collections.abc import Container
from itertools import product

from shadertool.glsl.preprocess.branches import Overrides
from shadertool.glsl.preprocess.conditions import BadExpression, Expression, integer_value
from shadertool.glsl.preprocess.lexer import Directive, Lexed, is_identifier
from shadertool.glsl.preprocess.macros import UNHIDDEN, Expander, Macro
from shadertool.glsl.preprocess.nesting import Conditional
from shadertool.glsl.preprocess.preprocessor import macro_of
from shadertool.glsl.preprocess.stream import Stream
from shadertool.glsl.variants import Variant

_MOST_TRIES = 20_000
_SMALL_NUMBERS = range(-1, 18)
_FIXED = ("GL_", "__", "WEBGL1_", "WEBGL2_")  # built-in macros, and what ports put in their place
_COMPARING = frozenset("defined ( ) ! && || == != < > <= >=".split())


class Undecided(Exception):
    """No defines were found that select a branch, but there may be some."""


class Search:
    """Changes the macros of a variant, as few as it can, until a branch's tests come out right."""

    def __init__(
        self,
        lexed: Lexed,
        variant: Variant,
        branch: Conditional,
        device_macros: Container[str] = (),
        most_tries: int = _MOST_TRIES,
    ) -> None:
        """`device_macros` are the built-in macros that it may change too."""
        self._device_macros, self._most_tries = device_macros, most_tries
        self._lexed, self._base = lexed, variant.overrides
        self._dialect = variant.model.dialect
        self._conditions = list(branch.conditions())
        self._definitions: dict[str, list[Macro]] = defaultdict(list)
        for name, macro in variant.preprocessor.definitions:
            self._definitions[name].append(macro)
        self._tries = 0
        self._is_exhaustive = True
        self._numbers = self._telling_numbers()

    def overrides(self) -> Overrides | None:
        """None if no defines can select the branch. Raises Undecided."""
        found = self._satisfy(0, {}, frozenset())
        if found is None and not self._is_exhaustive:
            raise Undecided
        return None if found is None else self._base | found

    def _satisfy(self, index: int, changes: Overrides, settled: frozenset[str]) -> Overrides | None:
        if index == len(self._conditions):
            return changes
        head, wanted = self._conditions[index]
        names = [name for name in self._switches(head) if name not in settled]
        for choice in product(*map(self._choices, names)):
            self._tries += 1
            if self._tries > self._most_tries + len(self._conditions):
                raise Undecided
            tried = changes | {name: value for each in choice for name, value in each.items()}
            if self._answer(head, tried) == wanted:
                found = self._satisfy(index + 1, tried, settled.union(names))
                if found is not None:
                    return found
        return None

    def _choices(self, name: str) -> list[Overrides]:
        """Leaving it alone comes first."""
        if name in self._device_macros:
            return [{}, {name: None}, {name: "1"}, {name: "0"}]
        values = [*map(str, self._numbers.get(name, [1])), None]
        return [{}, *({name: value} for value in values)]

    def _telling_numbers(self) -> dict[str, list[int]]:
        """For each macro whose value is tested, the values around those it is compared with."""
        numbers: dict[str, dict[int, None]] = defaultdict(dict)
        for head, _ in self._conditions:
            words = self._words(head)
            valued = [
                word
                for at, word in enumerate(words)
                if self._is_switch(word, head) and "defined" not in words[max(at - 2, 0) : at]
            ]
            if not valued or head.name in ("ifdef", "ifndef"):
                continue
            bodies = [text for name in valued for text in self._body(name, head)]
            written = [value for word in (*words, *bodies) if (value := _number(word)) is not None]
            near = [value + step for step in (0, 1, -1) for value in (*written, 1, 0)]
            if any(
                word not in _COMPARING and not word.replace("_", "").isalnum() for word in words
            ):
                self._is_exhaustive = False  # arithmetic may hold for any value at all
                near += _SMALL_NUMBERS
            for name in valued:
                numbers[name] |= dict.fromkeys(near)
        return {name: list(values) for name, values in numbers.items()}

    def _switches(self, head: Directive) -> list[str]:
        return [word for word in dict.fromkeys(self._words(head)) if self._is_switch(word, head)]

    def _is_switch(self, word: str, head: Directive) -> bool:
        if word in self._device_macros:
            return True
        if not is_identifier(word) or word == "defined" or word.startswith(_FIXED):
            return False
        macro = self._macro(word, head)
        return macro is None or macro.parameters is None or head.name in ("ifdef", "ifndef")

    def _words(self, head: Directive) -> list[str]:
        """Of the test, and of the macros with parameters that it calls."""
        words = self._lexed.arguments(head)
        for word in dict.fromkeys(words):
            macro = self._macro(word, head)
            if macro and macro.parameters is not None and head.name in ("if", "elif"):
                words += [text for text in macro.body if text not in macro.parameters]
        return words

    def _body(self, name: str, head: Directive) -> tuple[str, ...]:
        macro = self._macro(name, head)
        return macro.body if macro else ()

    def _macro(self, name: str, head: Directive) -> Macro | None:
        """What the name stands for at a test, if nothing is changed."""
        given = ChainMap[str, str | None](self._base, dict(self._dialect.macros))
        if name in given:
            value = given[name]
            return None if value is None else macro_of(value)
        earlier = [m for m in self._definitions.get(name, ()) if (m.name_at or 0) < head.first]
        return earlier[-1] if earlier else None

    def _answer(self, head: Directive, changes: Overrides) -> bool | None:
        """None if the test is an error with these macros."""
        expander = Expander(Stream(self._lexed, self._dialect), lambda _name, _origin: "0")
        words = self._lexed.arguments(head)
        waiting, seen = list(words), set(words)
        while waiting:
            name = waiting.pop()
            macro = self._macro(name, head)
            if name in changes:
                value = changes[name]
                macro = None if value is None else macro_of(value)
            if macro:
                expander.macros[name] = macro
                waiting += set(macro.body) - seen
                seen.update(macro.body)
        if head.name in ("ifdef", "ifndef"):
            return bool(words) and (words[0] in expander.macros) == (head.name == "ifdef")
        tokens = _with_defined_answered(words, expander.macros)
        expanded = expander.expand([(text, head.first, UNHIDDEN) for text in tokens])
        try:
            return bool(Expression([token[0] for token in expanded], lambda _: False).whole())
        except BadExpression:
            return None


def _with_defined_answered(words: list[str], macros: dict[str, Macro]) -> list[str]:
    tokens, at = [], 0
    while at < len(words):
        if words[at] == "defined":
            length = 4 if words[at + 1 : at + 2] == ["("] else 2
            is_defined = any(word in macros for word in words[at + 1 : at + length])
            tokens.append(str(int(is_defined)))
            at += length
        else:
            tokens.append(words[at])
            at += 1
    return tokens


def _number(word: str) -> int | None:
    try:
        return integer_value(word) if word[0].isdigit() else None
    except ValueError:
        return None
