"""The one scanner for what a text declares, in every `#if` branch at once.

It needs no parse, so it also reads text that is broken, half typed or only a part of a shader.
"""

from collections.abc import Iterable, Sequence
from typing import Literal

from shadertool.glsl.dialects.types import TYPES_330
from shadertool.glsl.dialects.words import KEYWORDS_330

Kind = Literal["variable", "parameter", "field", "function", "struct", "block", "macro"]
_Role = Literal["top", "body", "struct", "block", "parameters", "loop", "operand"]
_STORAGES = frozenset(("uniform", "attribute", "varying", "in", "out", "inout", "const"))
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_AFTER_A_NAME = frozenset(";=[(,)")
# Those of scripts are here too, since some text is only thought to be GLSL.
_NO_TYPES = KEYWORDS_330 | {"var", "let", "function", "new"}
_A_BLOCK = "{...}"  # the type of a block's instance
_KINDS: dict[_Role, Kind] = {"struct": "field", "block": "field", "parameters": "parameter"}


class Declared:
    """One declared name. `at` and `scope_end` are numbers of tokens."""

    type = ""  # as it is written; of a function, what it returns
    storage = ""  # as it is written: `uniform`, `varying`, `in`, `const` and so on
    is_global = False
    is_in_block = False  # a member or the instance of an interface block
    is_in_macro = False
    is_array = False
    scope_end: int | None = None  # of a local; None if it reaches to the end of the text

    def __init__(self, name: str, kind: Kind, at: int) -> None:
        self.name, self.at = name, at
        self.kind: Kind = kind


class _Scope:
    """An open bracket, or the whole text, with the statement that is being read in it."""

    def __init__(self, role: _Role, type_before: str = "") -> None:
        self.role: _Role = role
        self.type_before = type_before  # that goes on after the bracket, as in `float[2] a`
        self.declared: list[Declared] = []
        self.header: list[Declared] = []  # parameters or counters, which wait for their body
        self.storage = self.listed_type = ""


def scan(
    tokens: list[str],
    directives: Iterable[tuple[str, int, int, str]] = (),
    only_global: bool = False,
) -> list[Declared]:
    """Each declared name, in order. A directive is as the lexer gives it."""
    found, places, done, types = [], list[int](), 0, set(TYPES_330)
    bodies: list[range] = []
    for name, first, stop, subject in directives:
        places += range(done, first)
        done = stop
        if name == "define" and subject.isidentifier():
            found.append(Declared(subject, "macro", first + 2))
            found[-1].is_global = True
            bodies.append(range(first + 3, stop))
    places += range(done, len(tokens))
    found += _Scanner(tokens, places, types, only_global).run()
    for body in bodies:
        for each in _Scanner(tokens, body, types, only_global).run() if len(body) > 1 else ():
            each.is_in_macro = True
            found.append(each)
    found.sort(key=lambda each: each.at)
    return [each for each in found if each.is_global] if only_global else found


def names_of(declarations: Iterable[Declared]) -> frozenset[str]:
    """The names that code can use. That of a block is only for the application."""
    return frozenset(each.name for each in declarations if each.kind != "block")


def closing_bracket(tokens: Sequence[str], opening: int) -> int:
    """The last token, if the bracket is never closed."""
    at, depth, bracket = opening, 1, tokens[opening]
    try:
        while depth:
            after, at = at + 1, tokens.index(_CLOSING[bracket], at + 1)
            depth += tokens[after:at].count(bracket) - 1
    except ValueError:
        return len(tokens) - 1
    return at


def top_level_extent(tokens: Sequence[str], first: int) -> tuple[int, int]:
    """Where the head of the declaration that starts here stops, and where all of it does.

    The head is all of it but the body of a function.
    """
    at = first
    while at < len(tokens) and tokens[at] != ";":
        if tokens[at] == "{":
            opening, at = at, closing_bracket(tokens, at)
            if opening and tokens[opening - 1] == ")":
                return opening, at + 1
        at += 1
    return min(at + 1, len(tokens)), min(at + 1, len(tokens))


class _Scanner:
    def __init__(
        self, tokens: list[str], places: Sequence[int], types: set[str], skips_bodies: bool
    ) -> None:
        self._places, self._types, self._skips_bodies = places, types, skips_bodies
        self._code = [*map(tokens.__getitem__, places), "", ""]  # also before the first
        self._scopes = [_Scope("top")]
        self._found: list[Declared] = []
        self._type = ""  # the known type that the last tokens spelt

    def run(self) -> list[Declared]:
        code, index = self._code, 0
        while index < len(self._places):
            text, type_before, self._type = code[index], self._type, ""
            if text.isidentifier():
                self._word(index, type_before)
            elif text in ("(", "[", "{"):
                index = self._open(index, type_before)
            elif text in (")", "]", "}"):
                self._close(index)
            elif text == ";" or (text == "," and self._scopes[-1].role == "parameters"):
                self._end_statement(index)
            index += 1
        return self._found

    def _word(self, index: int, type_before: str) -> None:
        code, scope = self._code, self._scopes[-1]
        before, text, after = code[index - 1], code[index], code[index + 1]
        if before == "struct":
            self._types.add(text)
            self._declare(index, "struct")
        elif text in self._types:
            self._type = text
        elif type_before:
            self._declare_typed(index, type_before)
        elif text in _STORAGES:
            scope.storage = text
        elif before == "," and scope.listed_type:
            self._declare_typed(index, scope.listed_type)
        elif after == "{" and before in _STORAGES:
            self._declare(index, "block")
        elif after in _AFTER_A_NAME and before.isidentifier() and self._may_be_foreign(index):
            self._declare_typed(index, before)

    def _may_be_foreign(self, index: int) -> bool:
        """Whether the word before is a type from elsewhere. In a body it is likelier a macro."""
        is_in_body = any(scope.role == "body" for scope in self._scopes)
        return not is_in_body and _NO_TYPES.isdisjoint(self._code[index - 1 : index + 1])

    def _declare_typed(self, index: int, type: str) -> None:
        scope = self._scopes[-1]
        is_function = self._code[index + 1] == "(" and scope.role in ("top", "body")
        kind = "function" if is_function else _KINDS.get(scope.role, "variable")
        declared = self._declare(index, kind)
        declared.type, declared.storage = type, scope.storage
        declared.is_array = self._code[index - 1] == "]" or self._code[index + 1] == "["
        declared.is_in_block = scope.role == "block" or type == _A_BLOCK
        scope.listed_type = "" if is_function else type

    def _declare(self, index: int, kind: Kind) -> Declared:
        declared = Declared(self._code[index], kind, self._places[index])
        declared.is_global = len(self._scopes) == 1
        self._scopes[-1].declared.append(declared)
        self._found.append(declared)
        return declared

    def _open(self, index: int, type_before: str) -> int:
        """Returns the last token that it has dealt with."""
        code, outer = self._code, self._scopes[-1]
        last = self._found[-1] if self._found else None
        named = last.kind if last and last.at == self._places[index - 1] else None
        if code[index] == "[":
            scope = _Scope("operand", type_before)
        elif code[index] == "(":
            is_loop = code[index - 1] == "for"
            scope = _Scope(
                "parameters" if named == "function" else "loop" if is_loop else "operand"
            )
        elif named == "struct" or code[index - 1] == "struct":
            scope = _Scope("struct", code[index - 1])
        elif named == "block":
            scope = _Scope("block", _A_BLOCK)
        else:
            outer.storage = outer.listed_type = ""
            if self._skips_bodies:
                return closing_bracket(code, index)
            scope = _Scope("body")
            scope.declared, outer.header = outer.header, []
        self._scopes.append(scope)
        return index

    def _close(self, index: int) -> None:
        # A `}` also closes the round brackets that a half-typed line left open.
        while self._code[index] == "}" and self._scopes[-1].role in ("operand", "loop"):
            self._scopes.pop()
        if len(self._scopes) == 1:
            return
        scope, outer = self._scopes.pop(), self._scopes[-1]
        self._type = scope.type_before
        if scope.role in ("parameters", "loop"):
            outer.header += scope.declared
        elif scope.role == "block" and self._code[index + 1] == ";":
            for member in scope.declared:  # with no instance, they are names of their own
                member.kind, member.storage, member.is_global = "variable", outer.storage, True
        else:
            for each in scope.declared:
                each.scope_end = self._places[index]

    def _end_statement(self, index: int) -> None:
        scope = self._scopes[-1]
        for each in scope.header:
            each.scope_end = self._places[index]
        scope.header, scope.storage, scope.listed_type = [], "", ""
