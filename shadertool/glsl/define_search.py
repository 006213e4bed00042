"""The search for the defines that select an `#if` branch."""

from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import product

from shadertool.glsl.preprocess.branches import Branch, Overrides, holds
from shadertool.glsl.preprocess.conditions import BadExpression, integer_value
from shadertool.glsl.preprocess.directives import BadDirective
from shadertool.glsl.preprocess.lexer import Directive, Lexed, is_identifier
from shadertool.glsl.preprocess.macros import Expander
from shadertool.glsl.preprocess.nesting import Conditional
from shadertool.glsl.preprocess.preprocessor import macro_of
from shadertool.glsl.preprocess.stream import Stream
from shadertool.glsl.variants import Variant

_SMALL_NUMBERS = range(-1, 18)
_FIXED = ("GL_", "__", "WEBGL1_", "WEBGL2_")  # built-in macros, and what ports put in their place
_COMPARING = frozenset("( ) ! && || == != < > <= >=".split())


class Undecided(Exception):
    """No defines were found that select a branch, but there may be some."""


def defines_for(
    piece: Lexed,
    branch: Conditional,
    base: Variant,
    most_tries: int = 20_000,
    device_macros: Container[str] = (),
) -> Overrides | None:
    """A small change to the macros of `base` that selects the branch, or None if there is none.

    Only the tests that `base` got to have known macros. `device_macros` are the built-in macros
    that may change too. Raises Undecided.
    """
    search = _Search(piece, branch, base, most_tries, device_macros)
    found = search.satisfy(0, {}, frozenset())
    if found is None and not search.is_exhaustive:
        raise Undecided
    return found


class _Search:
    def __init__(
        self,
        piece: Lexed,
        branch: Conditional,
        base: Variant,
        most_tries: int,
        device_macros: Container[str],
    ) -> None:
        self._piece, self._device_macros = piece, device_macros
        self._branches = base.preprocessor.branches
        self._expander = Expander(Stream(piece, base.stream.dialect), lambda _name, _origin: "0")
        self._conditions = list(branch.conditions())
        self._macros = {
            head: self._branches.tested.get(Branch(piece, head), {}) for head, _ in self._conditions
        }
        self._tries_left = most_tries + len(self._conditions)
        self.is_exhaustive = True
        self._numbers = self._telling_numbers()

    def satisfy(self, index: int, changes: Overrides, settled: frozenset[str]) -> Overrides | None:
        """Meets the conditions from this one on, without changing the `settled` macros."""
        if index == len(self._conditions):
            return changes
        head, wanted = self._conditions[index]
        names = [name for name in self._switches(head) if name not in settled]
        for guess in self._guesses(names):
            self._tries_left -= 1
            if self._tries_left < 0:
                raise Undecided
            if self._answer(head, changes | guess) == wanted:
                found = self.satisfy(index + 1, changes | guess, settled.union(names))
                if found is not None:
                    return found
        return None

    def _guesses(self, names: list[str]) -> Iterator[Overrides]:
        """Every combination of values, and first the few that are likeliest."""
        values = {name: self._values(name) for name in names}
        yield {}
        yield from ({name: value} for name in names for value in values[name])
        if len(names) > 1:
            for on_or_off in product(("1", None), repeat=len(names)):
                yield dict(zip(names, on_or_off, strict=True))
            for each in product(*(["", *values[name]] for name in names)):
                yield {name: value for name, value in zip(names, each, strict=True) if value != ""}

    def _values(self, name: str) -> list[str | None]:
        if name in self._device_macros:
            return [None, "1", "0"]
        return [*map(str, self._numbers.get(name, [1])), None]

    def _telling_numbers(self) -> dict[str, dict[int, None]]:
        """For each macro whose value is tested, the values around those it is compared with."""
        numbers: dict[str, dict[int, None]] = defaultdict(dict)
        for head, macros in self._macros.items():
            if head.name in ("ifdef", "ifndef"):
                continue
            words = self._words(head)
            valued = [
                word
                for at, word in enumerate(words)
                if self._is_switch(word, head) and "defined" not in words[max(at - 2, 0) : at]
            ]
            bodies = [text for name in valued if name in macros for text in macros[name].body]
            written = [value for word in (*words, *bodies) if (value := _number(word)) is not None]
            near = [1, *(value + step for step in (0, 1) for value in written), 0]
            near += [value - 1 for value in (*written, 0)]
            signs = {word for word in words if not word.replace("_", "").isalnum()}
            if valued and not signs <= _COMPARING:
                self.is_exhaustive = False  # arithmetic may hold for any value at all
                near += _SMALL_NUMBERS
            for name in valued:
                numbers[name] |= dict.fromkeys([*near, 2])
        return numbers

    def _switches(self, head: Directive) -> list[str]:
        return [word for word in dict.fromkeys(self._words(head)) if self._is_switch(word, head)]

    def _is_switch(self, word: str, head: Directive) -> bool:
        if word in self._device_macros:
            return True
        if not is_identifier(word) or word == "defined" or word.startswith(_FIXED):
            return False
        macro = self._macros[head].get(word)
        return macro is None or macro.parameters is None or head.name in ("ifdef", "ifndef")

    def _words(self, head: Directive) -> list[str]:
        """The words of the test, and of the macros with parameters that it calls."""
        words = self._piece.arguments(head)
        for word in dict.fromkeys(words):
            macro = self._macros[head].get(word)
            if macro and macro.parameters is not None and head.name in ("if", "elif"):
                words += [text for text in macro.body if text not in macro.parameters]
        return words

    def _answer(self, head: Directive, changes: Overrides) -> bool | None:
        """None if the test is an error with these macros."""
        macros = self._expander.macros
        macros.clear()
        macros.update(each for each in self._macros[head].items() if each[0] not in changes)
        macros.update((name, macro_of(value)) for name, value in changes.items() if value)
        try:
            return holds(self._piece, 0, head, self._expander, self._branches.counts_as_zero)
        except (BadDirective, BadExpression):
            return None


def _number(word: str) -> int | None:
    try:
        return integer_value(word) if word[0].isdigit() else None
    except ValueError:
        return None
