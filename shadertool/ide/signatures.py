"""The overloads of the call that is being typed, and which argument the cursor is in."""

from collections.abc import Iterator
from typing import NamedTuple

from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.types import ERROR, Type
from shadertool.glsl.nodes import UserFunction
from shadertool.ide.cursor import Cursor
from shadertool.ide.explanations import explanation


class Overload(NamedTuple):
    head: str  # what comes before the `(`
    parameters: list[str]
    types: list[Type]  # empty for a macro
    explanation: str = ""

    @property
    def label(self) -> str:
        return f"{self.head}({', '.join(self.parameters)})"

    def places(self) -> Iterator[tuple[int, int]]:
        """Where each parameter starts and ends in the label."""
        start = len(self.head) + 1
        for each in self.parameters:
            yield start, start + len(each)
            start += len(each) + 2


class Help(NamedTuple):
    overloads: list[Overload]
    best: int
    argument: int


def signature_help(cursor: Cursor) -> Help | None:
    for name, given in () if cursor.is_in_comment else cursor.open_calls():
        if overloads := _overloads(cursor, cursor.lexed.tokens[name]):
            called = _called(cursor, name)
            ranks = [_misfit(each, given, called) for each in overloads]
            return Help(overloads, ranks.index(min(ranks)), len(given))
    return None


def _called(cursor: Cursor, name: int) -> list[Type] | None:
    """The parameters of the overload that the compiler chose, if the call is complete."""
    origins = cursor.model.stream.origins
    callee = cursor.model.callee_at(origins.index(name)) if name in origins else None
    if isinstance(callee, UserFunction):
        return [each.type for each in callee.parameters]
    return list(callee.parameters) if isinstance(callee, Signature) else None


def _misfit(
    overload: Overload, given: list[Type], called: list[Type] | None
) -> tuple[bool, bool, int]:
    known = [(a, b) for a, b in zip(given, overload.types, strict=False) if a is not ERROR]
    return (
        len(overload.parameters) <= len(given),
        overload.types != called,
        sum(a is not b for a, b in known),
    )


def _overloads(cursor: Cursor, name: str) -> list[Overload]:
    if macro := cursor.macro(name):
        if macro.parameters is not None:
            return [Overload(name, list(macro.parameters), [])]
        name = macro.body[0] if len(macro.body) == 1 else name
    said = explanation(name, cursor.dialect)
    if type := cursor.dialect.types.get(name):
        return [each._replace(explanation=said) for each in _constructors(cursor, type)]
    found = [_of_struct(each.type) for each in cursor.model.structs if each.type.name == name]
    found += [_of_function(each) for each in cursor.model.functions if each.name == name]
    return found + [_of_builtin(each, said) for each in cursor.builtin_overloads(name)]


def _of_function(function: UserFunction) -> Overload:
    parameters = [
        f"{'' if each.storage == 'in' else each.storage} {each.type} {each.name}".strip()
        for each in function.parameters
    ]
    types = [each.type for each in function.parameters]
    return Overload(f"{function.result} {function.name}", parameters, types)


def _of_builtin(signature: Signature, said: str) -> Overload:
    pairs = zip(signature.parameters, signature.parameter_names, strict=True)
    parameters = [
        f"{'out ' if at == signature.out_parameter else ''}{type} {name}"
        for at, (type, name) in enumerate(pairs)
    ]
    head = f"{signature.result} {signature.name}"
    return Overload(head, parameters, list(signature.parameters), said)


def _of_struct(type: Type) -> Overload:
    return _constructor(type, [(each.type, name) for name, each in type.fields.items()])


def _constructor(type: Type, parameters: list[tuple[Type, str]]) -> Overload:
    labels = [f"{each} {name}" for each, name in parameters]
    return Overload(type.name, labels, [each for each, _ in parameters])


def _constructors(cursor: Cursor, type: Type) -> list[Overload]:
    """The usual ways to make a vector or a matrix."""
    part = type.element
    if part is None:
        return []
    if type.is_matrix:
        columns = [(part, f"column{at}") for at in range(type.length)]
        scalar = part.element or part
        cells = [(scalar, f"c{c}r{r}") for c in range(type.length) for r in range(type.rows)]
        forms = [columns, cells, [(scalar, "diagonal")]]
        return [_constructor(type, each) for each in forms]
    sized = {1: part} | {size: cursor.dialect.types[f"{type.name[:-1]}{size}"] for size in (2, 3)}
    forms = [
        [(sized[len(letters)], letters) for letters in split]
        for split in _splits("xyzw"[: type.length])
        if len(split) > 1
    ]
    return [_constructor(type, each) for each in [*forms, [(part, "all")]]]


def _splits(letters: str) -> list[list[str]]:
    """Each way to cut the letters into runs, the one with single letters first."""
    if not letters:
        return [[]]
    lengths = range(1, len(letters) + 1)
    return [[letters[:length], *rest] for length in lengths for rest in _splits(letters[length:])]
