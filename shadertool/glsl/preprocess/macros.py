"""Macro definitions and their expansion."""

from collections.abc import Callable
from itertools import pairwise, repeat
from operator import itemgetter
from typing import NamedTuple

from shadertool import limits
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.preprocess.stream import Stream
from shadertool.source.diagnostic import Diagnostic, LimitExceeded
from shadertool.source.spelling import plural

# A token's text, the written token that spells it, and the macros that it may not start again.
Token = tuple[str, int, frozenset[str]]
UNHIDDEN: frozenset[str] = frozenset()
text_of, _origin_of = itemgetter(0), itemgetter(1)
_AROUND_ARGUMENTS = frozenset("(,)")


class Macro(NamedTuple):
    parameters: tuple[str, ...] | None
    body: tuple[str, ...]
    origins: range | None = None  # of the body; None if no file spells it
    name_at: int | None = None
    pastes: bool = False  # its body may have a `##`, which the lexer gives as two tokens

    def pasted_words(self) -> set[str]:
        """Arguments for these are not expanded first."""
        joints = [at for at, pair in enumerate(pairwise(self.body)) if pair == ("#", "#")]
        return {word for at in joints for word in self.body[max(at - 1, 0) : at + 3]}


def _pasted(tokens: list[Token]) -> list[Token]:
    result: list[Token] = []
    for token in tokens:
        if len(result) > 2 and result[-1][0] == result[-2][0] == "#":
            text, origin, hidden = result[-3]
            result[-3:] = [(text + token[0], origin, hidden)]
        else:
            result.append(token)
    return [token for token in result if token[0]]


class Expander:
    def __init__(self, stream: Stream, dynamic: Callable[[str, int], str]) -> None:
        self.macros: dict[str, Macro] = {}
        self.used: set[str] = set()
        self._names = self.macros.keys()
        self._stream = stream
        self._dynamic = dynamic
        self._steps = 0

    def emit(self, use: list[Token], more: Callable[[bool], Token | None]) -> None:
        """Adds to the stream what a macro's name, perhaps with its arguments, stands for."""
        name, origin, _ = use[0]
        parameters, body, origins, _, pastes = self.macros[name]
        stream = self._stream
        if origins and parameters is None and not pastes and self._names.isdisjoint(body):
            self.used.add(name)
            self._spend(len(body) + 1, origin, 1)
            stream.tokens += body
            stream.origins += origins
        else:
            tokens = self.expand(use, more)
            stream.tokens += map(text_of, tokens)
            stream.origins += map(_origin_of, tokens)

    def expand(
        self,
        tokens: list[Token],
        more: Callable[[bool], Token | None] | None = None,
        depth: int = 0,
    ) -> list[Token]:
        """`more(only_bracket)` gives the tokens that follow, for a use that runs past the end."""
        pending, result, macros = tokens[::-1], [], self.macros
        while pending:
            token = pending.pop()
            if token[0] not in macros or token[0] in token[2]:
                result.append(token)
                continue
            name, origin, hidden = token
            macro = macros[name]
            if name in ("__LINE__", "__FILE__"):
                self.used.add(name)
                result.append((self._dynamic(name, origin), origin, hidden))
                continue
            arguments: dict[str, list[Token]] | None = {}
            if macro.parameters is not None:
                if not pending and more and (bracket := more(True)):
                    pending.append(bracket)
                if not pending or pending[-1][0] != "(":
                    result.append(token)
                    continue
                arguments = self._arguments(token, macro.parameters, pending, more, depth)
            self.used.add(name)
            if arguments is None:
                result.append((UNKNOWN, origin, hidden))
                continue
            hidden |= {name}
            body = list(zip(macro.body, macro.origins or repeat(origin), repeat(hidden)))
            is_final = not macro.pastes and self._names.isdisjoint(macro.body)
            if arguments:
                for word, given in arguments.items():
                    if not self._names.isdisjoint(map(text_of, given)):
                        is_final = False
                        arguments[word] = [
                            (a, b, c | hidden if a in macros else c) for a, b, c in given
                        ]
                body = self._filled_in(body, arguments, origin)
            self._spend(len(macro.body) + 1, origin, len(hidden))
            if is_final:
                result += body
            else:
                pending += reversed(_pasted(body) if macro.pastes else body)
        return result

    def _filled_in(
        self, body: list[Token], arguments: dict[str, list[Token]], origin: int
    ) -> list[Token]:
        filled: list[Token] = []
        for token in body:
            if token[0] in arguments:
                self._spend(len(arguments[token[0]]), origin, 0)
                filled += arguments[token[0]]
            else:
                filled.append(token)
        return filled

    def _arguments(
        self,
        use: Token,
        parameters: tuple[str, ...],
        pending: list[Token],
        more: Callable[[bool], Token | None] | None,
        depth: int,
    ) -> dict[str, list[Token]] | None:
        name, origin, _ = use
        pending.pop()
        given: list[list[Token]] = [[]]
        nesting = 0
        while True:
            token = pending.pop() if pending else more(False) if more else None
            if token is None:
                self._fail(f"the `(` after the macro `{name}` is never closed", use)
                self._stream.cut_short = True
                return None
            if token[0] in _AROUND_ARGUMENTS:
                if token[0] == "(":
                    nesting += 1
                elif token[0] == ")":
                    if not nesting:
                        break
                    nesting -= 1
                elif not nesting:
                    given.append([])
                    continue
            given[-1].append(token)
        if given == [[]] and not parameters:
            return {}
        if len(given) != len(parameters):
            takes = plural(len(parameters), "argument")
            words = [*parameters, *(text for each in given for text, _, _ in each)]
            if UNKNOWN not in words:  # a hole may stand for a list
                self._fail(f"the macro `{name}` takes {takes}, but gets {len(given)}", use)
            return None
        self._spend(sum(map(len, given)), origin, depth)
        pasted = self.macros[name].pasted_words() if self.macros[name].pastes else ()
        arguments = {}
        for word, tokens in zip(parameters, given, strict=True):
            if word in pasted:
                tokens = tokens or [("", origin, UNHIDDEN)]  # holds the place of an empty argument
            elif not self._names.isdisjoint(map(text_of, tokens)):
                tokens = self.expand(tokens, None, depth + 1)
            arguments[word] = tokens
        return arguments

    def _fail(self, message: str, use: Token) -> None:
        defined = self.macros[use[0]].name_at
        related = () if defined is None else ((self._stream.written_span(defined), "defined here"),)
        span = self._stream.written_span(use[1])
        self._stream.diagnostics.append(Diagnostic("preprocessor", message, span, related=related))

    def _spend(self, steps: int, origin: int, depth: int) -> None:
        self._steps += steps
        if self._steps > limits.TOKENS:
            message = f"macros expand to more than the limit of {limits.TOKENS:,} tokens"
        elif depth > limits.MACRO_DEPTH:
            message = f"macros are nested deeper than the limit of {limits.MACRO_DEPTH}"
        else:
            return
        raise LimitExceeded(message, self._stream.written_span(origin))
