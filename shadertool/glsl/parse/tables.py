"""The LALR tables that lark makes from the grammar, cached so that lark is seldom imported."""

import os
import re
from functools import cache
from typing import Any

from shadertool.glsl.dialects.dialect import Dialect
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.words import KEYWORDS_330
from shadertool.glsl.parse.builders import BUILDERS, Builder
from shadertool.glsl.preprocess.lexer import OPERATORS
from shadertool.resources import data_folder
from shadertool.source.files import read_source
from shadertool.support.derived import remembered

GRAMMAR = os.path.join(data_folder("grammars"), "glsl.lark")
INVALID, END = 0, 1  # the other terminals are numbered from 2
# A rule's length and builder, what comes then, and the state in which the move is made. After a
# reduction comes what `move_on` has answered for each state below. A shift has no builder, and
# after it comes the next state.
Move = tuple[int, Builder | None, Any, int]
_FIXED_TEXTS = sorted({*KEYWORDS_330, "sample", *OPERATORS})
_OPEN_ENDED = ("IDENTIFIER", "FLOAT", "INTEGER", "UNSIGNED")
_MOST_REMEMBERED = 20_000  # token texts


class NoMove(Exception):
    """The token cannot stand here."""


class Terminals(dict[str, int]):
    """The grammar's terminal for each token's text, worked out on first sight."""

    def __init__(self, tables: "ParseTables", dialect: Dialect, keywords: frozenset[str]) -> None:
        self._numbers = {name: at for at, name in enumerate(tables.terminal_names)}
        self._takes_float_suffix = dialect.has(Feature.FLOAT_SUFFIX)
        self._fixed = {text: tables.fixed.get(text, INVALID) for text in (*keywords, *OPERATORS)}
        self._open_ended = re.compile(tables.open_ended)
        super().__init__(self._fixed)

    def __missing__(self, text: str) -> int:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
            self.update(self._fixed)
        found = self._open_ended.fullmatch(text)
        name = found and found.lastgroup
        if name == "FLOAT" and text[-1] in "fF" and not self._takes_float_suffix:
            name = None
        terminal = self[text] = self._numbers[name] if name else INVALID
        return terminal


class ParseTables:
    """`actions[state][terminal]` is a state to shift to, minus a rule to reduce by, or 0."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.terminal_names: list[str] = data["terminals"]
        self.fixed: dict[str, int] = data["fixed"]  # the terminal of each keyword and operator
        self.open_ended: str = data["open_ended"]  # a pattern, with a group for each other one
        self.start: int = data["start"]
        self.accept: int = data["accept"]
        self.actions: list[list[int]] = data["actions"]
        self._gotos: list[list[int]] = data["gotos"]
        self.rules: list[tuple[int, int, str | None]] = data["rules"]  # symbol, length and alias
        # What `move` has answered so far, by terminal and state. Most are never needed.
        self.moves: list[list[Move | None]] = [[None] * len(self.actions) for _ in self.actions[0]]

    def move(self, state: int, terminal: int) -> Move:
        """The action, in the form that is quickest to carry out. Raises NoMove."""
        found, action = self.moves[terminal][state], self.actions[state][terminal]
        if not found and action < 0:
            _, length, alias = self.rules[-action]
            found = length, BUILDERS[alias] if alias else _same, [None] * len(self.actions), state
        elif not found:
            if not action and (state, terminal) != (self.accept, END):
                raise NoMove
            found = 0, None, action, state
        self.moves[terminal][state] = found
        return found

    def move_on(self, state: int, terminal: int, below: int) -> Move:
        """The move that follows a reduction, once that has uncovered the state `below`."""
        found = self.move(self.goto(below, -self.actions[state][terminal], terminal), terminal)
        self.move(state, terminal)[2][below] = found
        return found

    @cache  # noqa: B019 (there is one table)
    def goto(self, state: int, rule: int, terminal: int) -> int:
        """The state after a reduction, and after each rule that then only passes its child on.

        An operand climbs fifteen such rules to become an expression, so skipping them is most
        of the parser's speed.
        """
        while True:
            target = self._gotos[state][self.rules[rule][0]]
            rule = -self.actions[target][terminal]
            if rule <= 0 or self.rules[rule][2]:
                return target


def _same(child: object) -> object:
    return child


def build(grammar: str) -> dict[str, Any]:
    from lark import Lark
    from lark.parsers.lalr_analysis import Shift

    lark = Lark(grammar, parser="lalr", lexer="basic", keep_all_tokens=True)
    table = lark.parser.parser.parser.parse_table
    patterns = {each.name: each.pattern.to_regexp() for each in lark.terminals}
    terminals = ["INVALID", "$END", *patterns]
    symbols = sorted({rule.origin.name for rule in lark.rules})
    numbers = {rule: number for number, rule in enumerate(lark.rules, 1)}
    # State 0 and rule 0 stay empty, so that 0 can mean "no action".
    actions = [[0] * len(terminals) for _ in range(len(table.states) + 1)]
    gotos = [[0] * len(symbols) for _ in actions]
    for state, moves in table.states.items():
        for name, (move, argument) in moves.items():
            if name in symbols:
                gotos[state + 1][symbols.index(name)] = argument + 1
            else:
                action = argument + 1 if move is Shift else -numbers[argument]
                actions[state + 1][terminals.index(name)] = action
    rules = [(symbols.index(r.origin.name), len(r.expansion), r.alias) for r in lark.rules]
    return {
        "terminals": terminals,
        "fixed": {
            text: terminals.index(name)
            for text in _FIXED_TEXTS
            for name, pattern in patterns.items()
            if name not in _OPEN_ENDED and re.fullmatch(pattern, text)
        },
        "open_ended": "|".join(f"(?P<{e}>{patterns[e]})" for e in _OPEN_ENDED if e in patterns),
        "start": table.start_states["start"] + 1,
        "accept": table.end_states["start"] + 1,
        "actions": actions,
        "gotos": gotos,
        "rules": [(0, 0, None), *rules],
    }


@cache
def load() -> ParseTables:
    grammar = read_source(GRAMMAR).text
    return ParseTables(
        remembered("lalr-tables", f"{grammar}{_FIXED_TEXTS}", lambda: build(grammar))
    )


@cache
def terminals_of(dialect: Dialect, keywords: frozenset[str]) -> Terminals:
    return Terminals(load(), dialect, keywords)
