"""Corrects a stream that does not parse, with one diagnostic for each independent mistake.

At each error, single insertions, deletions and replacements are tried on the grammar's tables.
The one that parses furthest wins, then the likeliest. If none helps, the statement is dropped.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TypeAlias

from shadertool import limits
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.parse import braces, syntax_errors
from shadertool.glsl.parse import tables as lalr
from shadertool.glsl.parse.syntax_errors import CLOSER, OPENER, Correction
from shadertool.glsl.preprocess.lexer import is_identifier
from shadertool.glsl.preprocess.stream import Stream
from shadertool.source.diagnostic import Diagnostic
from shadertool.source.spelling import nearest

Stack: TypeAlias = "tuple[int, Stack] | None"
_LOOK_BACK = 120
_LOOK_AHEAD = 60
_NOT_MEASURED = -1
_INSERTIONS = {")": 2, "]": 2, "(": 3, "[": 3.5, ",": 4, ";": 3.8, "=": 5, ":": 5, UNKNOWN: 5}
_STARTERS = frozenset(
    "if for return discard break continue uniform varying switch case default layout".split()
)
_CONFUSED = {",": ";", ":": ";", ".": ",", ";": ",", ")": "]", "]": ")", "(": "[", "[": "("}


@lru_cache(maxsize=4096)
def _keywords_like(word: str, keywords: frozenset[str]) -> list[str]:
    return [keyword for keyword in sorted(keywords) if nearest(word, [keyword])]


def _braces_left_open(tokens: Sequence[str]) -> int:
    return tokens.count("{") - tokens.count("}")


class Recovery:
    def __init__(self, stream: Stream, whole: bool, keywords: frozenset[str]) -> None:
        self.stream, self.whole = stream, whole
        self.tables = lalr.load()
        self.terminals, self.keywords = lalr.terminals_of(stream.dialect, keywords), keywords
        self.tokens = list(stream.tokens)
        self.sources = list(range(len(self.tokens)))  # the stream's token for each of ours
        self._indents: list[int | None] = [_NOT_MEASURED] * len(self.tokens)
        self.stacks: list[Stack] = [(self.tables.start, None)]  # the one before each token
        self.has_holes = UNKNOWN in self.tokens
        self._surplus = _braces_left_open(self.tokens)
        self._misused_keywords: set[str] = set()

    def run(self) -> None:
        self._correct_numbers()
        for _ in range(limits.ERRORS_PER_FILE + 1):
            error = self._advance()
            if error is None:
                break
            correction = self._best_correction(error)
            start = self._statement_start(min(error, correction.at) if correction else error)
            if correction is None:
                correction = self._skip(start, error)
                diagnostic = self._explain_skip(start, error)
            else:
                diagnostic = self._explain(correction)
            if diagnostic and self._worth_saying(correction, start, error):
                self.stream.diagnostics.append(diagnostic)
            self._doubt(correction, start, error)
            self._apply(correction)
        else:
            self._apply(Correction(0, 0, len(self.tokens), ()))
            self.stream.cut_short = True
        self.stream.rearrange(self.tokens, self.sources)

    def _indent(self, at: int) -> int | None:
        """Measured when it is wanted, since most errors are settled by the lines around them."""
        if self._indents[at] == _NOT_MEASURED:
            self._indents[at] = self.stream.indent(self.sources[at])
        return self._indents[at]

    def _correct_numbers(self) -> None:
        for token, text in enumerate(self.tokens):
            if self.terminals[text] == lalr.INVALID and text.lstrip(".")[0] in "0123456789":
                self.tokens[token], diagnostic = syntax_errors.bad_number(self.stream, token)
                if self.whole or diagnostic.rule != "syntax":
                    self.stream.diagnostics.append(diagnostic)

    def _step(self, stack: Stack, text: str | None) -> Stack:
        """The stack after one more token (None is the end), or None if it is refused."""
        tables = self.tables
        terminal = lalr.END if text is None else self.terminals[text]
        while stack:
            action = tables.actions[stack[0]][terminal]
            if action > 0:
                return action, stack
            if not action:
                return stack if text is None and stack[0] in (tables.accept, tables.start) else None
            for _ in range(tables.rules[-action][1]):
                stack = stack and stack[1]
            if stack:
                stack = tables.goto(stack[0], -action, terminal), stack
        return None

    def _advance(self) -> int | None:
        """Parses on to the next error."""
        stacks = self.stacks
        for at in range(len(stacks) - 1, len(self.tokens)):
            if (stack := self._step(stacks[at], self.tokens[at])) is None:
                return at
            stacks.append(stack)
        return None if self._step(stacks[-1], None) else len(self.tokens)

    def _reach(self, correction: Correction, horizon: int) -> int:
        """The first token that is refused after the correction."""
        stack = self.stacks[correction.at]
        for text in correction.tokens:
            stack = self._step(stack, text)
        for at in range(correction.at + correction.length, min(horizon, len(self.tokens))):
            if (stack := self._step(stack, self.tokens[at])) is None:
                return at
        return (
            horizon if horizon < len(self.tokens) or self._step(stack, None) else len(self.tokens)
        )

    def _best_correction(self, error: int) -> Correction | None:
        horizon = error + _LOOK_AHEAD
        # A correction must at least get through the statement, or it only moves the error along.
        best, furthest = None, self._statement_end(error)
        if error + 8 < furthest:
            furthest = error + 8
        for correction in sorted(self._candidates(error), key=lambda correction: correction.cost):
            if (reach := self._reach(correction, horizon)) > furthest:
                best, furthest = correction, reach
                if reach == horizon:
                    break
        return best

    def _candidates(self, error: int) -> Iterator[Correction]:
        tokens, surplus = self.tokens, self._surplus
        brace = "}" if surplus > 0 else "{"
        if surplus:
            find = braces.places_to_close if surplus > 0 else braces.places_to_open
            indents = [self._indent(at) for at in range(len(tokens))]
            places = [at for at in find(tokens, indents) if at <= error]
            yield from (Correction(0, at, 0, (brace,)) for at in places[-8:])
        start = self._statement_start(error)
        if start >= error - 1 or tokens[start - 1] == "}":
            start = self._statement_start(max(start - 1, 0))
        for at in range(
            error, max(min(start, self._line_start(error)), error - _LOOK_BACK) - 1, -1
        ):
            distance = (error - at) / (2 * _LOOK_BACK)
            at_line_end = at == len(tokens) or self._indent(at) is not None
            if at:
                for text, cost in _INSERTIONS.items():
                    cost = 1 if text == ";" and at_line_end else cost
                    yield Correction(cost + distance, at, 0, (text,))
                if surplus:
                    likely = at_line_end or tokens[at - 1] in ");"
                    yield Correction((0.5 if likely else 2.5) + distance, at, 0, (brace,))
            if at < len(tokens):
                yield from self._changes(at, distance, surplus)

    def _changes(self, at: int, distance: float, surplus: int) -> Iterator[Correction]:
        text = self.tokens[at]
        if text == UNKNOWN:
            yield Correction(0.1, at, 1, ())
        elif text not in "{}" or (surplus and (text == "{") == (surplus > 0)):
            yield Correction((4.2 if is_identifier(text) else 3.2) + distance, at, 1, ())
        if text in _CONFUSED:
            yield Correction(3 + distance, at, 1, (_CONFUSED[text],))
        if text in self.keywords or self.terminals[text] == lalr.INVALID:
            yield Correction(3.1 + distance, at, 1, (UNKNOWN,))
        elif is_identifier(text):
            for keyword in _keywords_like(text, self.keywords):
                yield Correction((0.8 if len(text) > 2 else 1.8) + distance, at, 1, (keyword,))

    def _skip(self, start: int, error: int) -> Correction:
        """Drops what cannot be understood, keeping braces in step."""
        tokens = self.tokens
        if error == len(tokens):
            outermost = min(self._open_brackets(error), default=start)
            start = self._statement_start(min(outermost, error - 1))
            return Correction(0, start, error - start, ())
        end = self._statement_end(error)
        in_function = self._step(self.stacks[start], "if") is not None
        if tokens[end : end + 1] == ["{"]:
            if in_function and end > error - (tokens[start] != "switch"):
                return Correction(0, start, end - start, ("if", "(", UNKNOWN, ")"))
            depth = 1
            while depth and (end := end + 1) < len(tokens):
                depth += (tokens[end] == "{") - (tokens[end] == "}")
        elif tokens[end : end + 1] == ["}"] and end > start:
            end -= 1
        length = min(end + 1, len(tokens)) - start
        return Correction(0, start, length, (";",) if in_function and length > 1 else ())

    def _explain_skip(self, start: int, error: int) -> Diagnostic | None:
        stream, tokens = self.stream, self.tokens
        if error == len(tokens):
            opened = self._open_brackets(error)
            if opened and stream.tokens[self.sources[opened[-1]]] in CLOSER:  # not one of our own
                return syntax_errors.unclosed(stream, self.sources[opened[-1]], self.sources[-1])
            message = "the shader ends in the middle of a declaration"
            return stream.diagnostic("syntax", message, self.sources[-1])
        if self._step(self.stacks[start], "if") is None and self._is_statement(start):
            message = "this statement is outside every function"
            hint = "only declarations can stand here; move it into `main` or another function"
            return stream.diagnostic("syntax", message, self.sources[start], hint=hint)
        return syntax_errors.unexpected(stream, self.sources[error])

    def _is_statement(self, start: int) -> bool:
        first, second = [*self.tokens[start : start + 2], ""][:2]
        return first in ("if", "for", "return") or (
            is_identifier(first) and (second in ("(", ".") or second.endswith("="))
        )

    def _explain(self, correction: Correction) -> Diagnostic | None:
        stream, sources, at = self.stream, self.sources, correction.at
        if not correction.length:
            return self._explain_insertion(at, correction.tokens[0])
        text = self.tokens[at]
        if text in self._misused_keywords:
            return None
        if correction.tokens:
            if text in self.keywords:
                self._misused_keywords.add(text)
            return syntax_errors.replaced(stream, sources[at], correction.tokens[0])
        if text in OPENER and stream.tokens[sources[at]] == text:
            return syntax_errors.unopened(stream, sources[at])
        return syntax_errors.unexpected(stream, sources[at])

    def _explain_insertion(self, at: int, text: str) -> Diagnostic:
        stream, sources = self.stream, self.sources
        opened = self._open_brackets(at) if text in OPENER else []
        if opened and stream.tokens[sources[opened[-1]]] in CLOSER:
            return syntax_errors.unclosed(stream, sources[opened[-1]], sources[at - 1])
        if text in "([":
            end, depth = at, 1
            while end < len(self.tokens) and depth:
                depth += (self.tokens[end] == text) - (self.tokens[end] == CLOSER[text])
                end += 1
            if not depth and stream.tokens[sources[end - 1]] in OPENER:
                after_name = is_identifier(self.tokens[at - 1]) and self.tokens[at] != CLOSER[text]
                if not after_name or self.tokens[at - 1] not in self.keywords:
                    return syntax_errors.unopened(stream, sources[end - 1])
        certain = text == ";" and self._surely_ends_statement(at)
        return syntax_errors.missing(stream, text, sources[at - 1], certain)

    def _surely_ends_statement(self, at: int) -> bool:
        """Whether no lost operator or comma could be the error instead of a lost `;`."""
        first, second = [*self.tokens[at : at + 2], "}", ""][:2]
        if first == "}":
            return True
        if self._indent(at) is None or (self.tokens[at - 1] == ")" and not self._open_brackets(at)):
            return False
        if first in _STARTERS and first in self.keywords:
            return True
        rest = self.tokens[at : self._statement_end(at)]
        declared = self.tokens[self._statement_start(at - 1) :][:2]
        is_assignment = any(text in ("=", "+=", "-=", "*=", "/=") for text in rest)
        # After `float a = 1.0` on its own line, a deeper `b = 2.0;` may lack a comma.
        aligned = self._indent(at) == self._indent(self._line_start(at - 1))
        return (is_identifier(first) and is_identifier(second)) or (
            is_assignment and (aligned or not all(map(is_identifier, declared)))
        )

    def _worth_saying(self, correction: Correction, start: int, error: int) -> bool:
        nearby = self.tokens[max(start - 1, 0) : self._statement_end(error) + 1]
        if self.has_holes and (
            UNKNOWN in nearby or {"{", "}"} & {*correction.tokens, *nearby[-1:]}
        ):
            return False
        token = self.sources[min(error, len(self.sources) - 1)]
        at_end = error == len(self.tokens) or self.stream.from_host(token)
        if token in self.stream.doubtful or (at_end and self.stream.cut_short):
            return False
        if not self.stream.doubtful_words.isdisjoint(nearby[1:2]) and not self.stream.doubtful:
            return False  # a macro whose definition was refused
        if self.whole:
            return True
        in_braces = [at for at in self._open_brackets(error) if self.tokens[at] == "{"]
        in_sight = bool(in_braces) and not self.stream.from_host(self.sources[in_braces[-1]])
        return in_sight and not at_end and correction.tokens == (";",) and not correction.length

    def _doubt(self, correction: Correction, start: int, error: int) -> None:
        """Marks the tokens where the correction, being a guess, could cause further diagnostics."""
        changed = (
            correction.tokens or self.tokens[correction.at : correction.at + correction.length]
        )
        if correction.cost and correction.cost < 1.5 and changed[0] not in "{}":
            self.stream.recovered = True
            return
        first = min(self._line_start(start), correction.at)
        last = max(self._statement_end(error), correction.at + correction.length - 1)
        self.stream.doubtful_words.update(filter(is_identifier, self.tokens[first : last + 1]))
        if changed and changed[0] in "{}":
            first = min(self._open_brackets(correction.at), default=first)
            depth, last = (
                len(self._open_brackets(correction.at)) + (changed[0] == "{"),
                correction.at,
            )
            while last < len(self.tokens) and (depth > (changed[0] == "}") or last < error):
                depth += (self.tokens[last] == "{") - (self.tokens[last] == "}")
                last += 1
            last -= 1
        self.stream.doubtful.update(self.sources[first : last + 1])
        self.stream.recovered = True

    def _apply(self, correction: Correction) -> None:
        place = slice(correction.at, correction.at + correction.length)
        source = self.sources[correction.at if correction.length else correction.at - 1]
        indent = self._indent(correction.at) if correction.length else None
        self._surplus += _braces_left_open(correction.tokens) - _braces_left_open(
            self.tokens[place]
        )
        self.tokens[place] = correction.tokens
        self.sources[place] = [source] * len(correction.tokens)
        self._indents[place] = [indent, None, None, None][: len(correction.tokens)]
        del self.stacks[correction.at + 1 :]

    def _line_start(self, at: int) -> int:
        at = min(at, len(self.tokens) - 1)
        reach = range(at, max(at - _LOOK_BACK, -1), -1)
        return next((token for token in reach if self._indent(token) is not None), at)

    def _statement_start(self, at: int) -> int:
        while at > 0 and not self._is_boundary(at):
            at -= 1
        return at

    def _is_boundary(self, at: int) -> bool:
        """Whether a statement or declaration can start here; not so inside a `for` header."""
        return (
            self.tokens[at - 1] in "{;}"
            and bool(self._step(self.stacks[at], "const"))
            and (not self._step(self.stacks[at], "(") or bool(self._step(self.stacks[at], "{")))
        )

    def _statement_end(self, at: int) -> int:
        while at < len(self.tokens) and self.tokens[at] not in "{;}":
            at += 1
        return at

    def _open_brackets(self, stop: int) -> list[int]:
        opened: list[int] = []
        for at, text in enumerate(self.tokens[:stop]):
            if text in CLOSER:
                opened.append(at)
            elif text in OPENER and opened:
                opened.pop()
        return opened
