"""Finds the uses of a macro in which an operator takes only a part of the body or an argument."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter

from shadertool.glsl.preprocess.lexer import Lexed, is_number
from shadertool.glsl.preprocess.macros import Macro
from shadertool.glsl.preprocess.preprocessor import Preprocessor
from shadertool.glsl.written.brackets import arguments_of
from shadertool.source.text import Span

_LEVELS = "? , || , ^^ , && , | , ^ , & , == != , < > <= >= , << >> , + - , * / %".split(" , ")
_BINDING = {word: level for level, words in enumerate(_LEVELS) for word in words.split()}
_NOT_IN_AN_EXPRESSION = frozenset("; { } , = += -= *= /= # if for while return".split())
_BEFORE_AN_OPERAND = frozenset((*_BINDING, "!", "~"))
_AFTER_AN_OPERAND = frozenset((*_BINDING, ".", "["))


def _ends_an_operand(text: str) -> bool:
    if text in (")", "]", "++", "--"):
        return True
    is_name_or_number = text.isidentifier() or is_number(text)
    return is_name_or_number and text not in ("return", "else", "case")


def _loose_operators(tokens: Sequence[str], macros: Mapping[str, Macro]) -> set[str]:
    """The binary operators that stand outside all brackets; none unless it is an expression."""
    found, nesting, before = set(), 0, ""
    for text in tokens:
        if text in {"(", "["}:
            nesting += 1
        elif text in {")", "]"}:
            nesting -= 1
        elif nesting:
            pass
        elif text in _NOT_IN_AN_EXPRESSION:
            return set()
        elif text in _BINDING:
            if _ends_an_operand(before):
                found.add(text)
            elif text not in ("+", "-"):
                return set()
        elif text in macros and macros[text].parameters is None:
            found |= _loose_operators(macros[text].body, {})
        before = text
    return found if found and not nesting and _ends_an_operand(before) else set()


def _splitter(before: Sequence[str], inside: set[str], after: str) -> str | None:
    """The neighbour of an expression that takes only a part of it as its operand.

    `before` has up to two tokens, and `inside` the expression's loose operators.
    """
    loosest = min(_BINDING[each] for each in inside)
    earlier, left = ("", "", *before)[-2:]
    if not _ends_an_operand(earlier):
        if left in ("!", "~") or (left == "-" and loosest < _BINDING["*"]):
            return left
    elif left in _BINDING and left != "?":
        order_matters = left in ("-", "/", "%", "<<", ">>") or "%" in inside
        if _BINDING[left] > loosest or (_BINDING[left] == loosest and order_matters):
            return left
    if after in (".", "[") or _BINDING.get(after, -1) > loosest or (after == "?" and not loosest):
        return after
    return None


class LooseMacro:
    def __init__(self, name: str, macro: Macro, loose: set[str], bare: list[int]) -> None:
        self.name, self.macro = name, macro
        self.loose = loose  # the operators of its body that no brackets hold
        self.bare = bare  # where in its body a parameter stands beside an operator


def split_uses(preprocessor: Preprocessor) -> Iterator[tuple[LooseMacro, Span, str]]:
    """Each with its macro, and a message that says what is split."""
    suspects = {}
    for name, macro in preprocessor.definitions:
        if len(macro.body) < 2 or name not in preprocessor.expander.used or macro.pastes:
            continue
        if preprocessor.macros.get(name) is macro:
            loose, bare = _loose_operators(macro.body, {}), _bare_parameters(macro)
            if loose or bare:
                suspects[name] = LooseMacro(name, macro, loose, bare)
    for piece, at, stretch in _uses(preprocessor, suspects) if suspects else ():
        definition = suspects[piece.tokens[at]]
        last, message = _split_at(preprocessor.macros, definition, piece, at, stretch)
        if message:
            yield definition, piece.span(at, last), message


def _bare_parameters(macro: Macro) -> list[int]:
    if not (parameters := macro.parameters):
        return []
    padded = ("", *macro.body, "")
    return [
        at
        for at, text in enumerate(macro.body)
        if text in parameters and padded[at] != "."
        if padded[at] in _BEFORE_AN_OPERAND or padded[at + 2] in _AFTER_AN_OPERAND
    ]


def _uses(
    preprocessor: Preprocessor, suspects: Mapping[str, LooseMacro]
) -> Iterator[tuple[Lexed, int, range]]:
    """Each written use that is compiled: in the code, or in the body of a macro that is used.

    With it come the tokens that can be its neighbours.
    """
    stream = preprocessor.stream
    skipped = {run.start for run in preprocessor.branches.skipped}
    used = {
        macro.name_at: macro
        for name, macro in preprocessor.macros.items()
        if name in preprocessor.expander.used
    }
    for piece, base in zip(stream.pieces, stream.bases, strict=True):
        if piece.from_host:
            continue
        directives = piece.directives
        for at in piece.places_of(suspects):
            name, index = piece.tokens[at], bisect_right(directives, at, key=attrgetter("first"))
            start = directives[index - 1].stop if index else 0
            if at < start:
                outer = used.get(base + directives[index - 1].subject_at)
                if outer and outer.origins and base + at in outer.origins:
                    if name not in (outer.parameters or ()) and outer is not suspects[name].macro:
                        yield piece, at, range(outer.origins.start - base, start)
                continue
            defined = (suspects[name].macro.name_at or 0) - base
            if base + start not in skipped and not at < defined < len(piece.tokens):
                stop = directives[index].first if index < len(directives) else len(piece.tokens)
                yield piece, at, range(start, stop)


def _split_at(
    macros: Mapping[str, Macro], definition: LooseMacro, piece: Lexed, at: int, stretch: range
) -> tuple[int, str | None]:
    """The last token of one use, and a message if something is split there."""
    name, macro, loose = definition.name, definition.macro, definition.loose
    tokens, last, message = piece.tokens, at, None
    if macro.parameters is not None:
        if not (arguments := arguments_of(piece, at)):
            return at, None
        last, message = arguments[-1].stop, _split_argument(macros, definition, piece, arguments)
    if loose and not message:
        before = tokens[max(stretch.start, at - 2) : at]
        if operator := _splitter(before, loose, tokens[last + 1] if last + 1 in stretch else ""):
            message = f"`{name}` has no brackets, so this `{operator}` takes only a part of it"
    return last, message


def _split_argument(
    macros: Mapping[str, Macro], definition: LooseMacro, piece: Lexed, arguments: list[range]
) -> str | None:
    """A message, if an operator in the body takes only a part of one of these."""
    body = definition.macro.body
    given = dict(zip(definition.macro.parameters or (), arguments, strict=False))
    for place in definition.bare:
        tokens = given.get(body[place], range(0))
        inside = _loose_operators(piece.tokens[tokens.start : tokens.stop], macros)
        before, after = body[max(place - 2, 0) : place], "".join(body[place + 1 : place + 2])
        if inside and (operator := _splitter(before, inside, after)):
            argument = " ".join(piece.source(tokens[0], tokens[-1]).split())
            return f"the `{operator}` in `{definition.name}` takes only a part of `{argument}`"
    return None
