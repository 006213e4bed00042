"""The LALR tables that lark makes from the grammar, cached so that lark is seldom imported."""

import os
import re
from functools import cache
from typing import Any

from shadertool.glsl.parse import kinds
from shadertool.resources import data_folder
from shadertool.source.files import read_source
from shadertool.support.derived import remembered

GRAMMAR = os.path.join(data_folder("grammars"), "glsl.lark")
_OPEN_ENDED = {
    "IDENTIFIER": kinds.IDENTIFIER,
    "FLOAT": kinds.FLOAT,
    "INTEGER": kinds.INTEGER,
    "UNSIGNED": kinds.UNSIGNED,
    "$END": kinds.END,
}


class Tables:
    """`actions[state][kind]` is a state to shift to, minus a rule to reduce by, or 0."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.start: int = data["start"]
        self.accept: int = data["accept"]
        self.actions: list[list[int]] = data["actions"]
        self.rules: list[list[int]] = data["rules"]  # the symbol and the length of each
        self._gotos: list[list[int]] = data["gotos"]
        self._shortcuts: dict[tuple[int, int, int], int] = {}

    def goto(self, state: int, symbol: int, kind: int) -> int:
        """The state after a symbol, and after each rule of one part that the next token leads to.

        An operand climbs fifteen such rules to become an expression.
        """
        key = state, symbol, kind
        while key not in self._shortcuts:
            target = self._gotos[state][symbol]
            action = self.actions[target][kind]
            if action >= 0 or self.rules[-action][1] != 1:
                self._shortcuts[key] = target
            else:
                symbol = self.rules[-action][0]
        return self._shortcuts[key]


def build(grammar: str) -> dict[str, Any]:
    from lark import Lark
    from lark.parsers.lalr_analysis import Shift

    lark = Lark(grammar, parser="lalr", lexer="basic", keep_all_tokens=True)
    table = lark.parser.parser.parser.parse_table
    kind_of = _OPEN_ENDED | {
        terminal.name: kind
        for text, kind in kinds.SPELLINGS.items()
        for terminal in lark.terminals
        if terminal.name not in _OPEN_ENDED and re.fullmatch(terminal.pattern.to_regexp(), text)
    }
    symbols = sorted({rule.origin.name for rule in lark.rules})
    numbers = {rule: number for number, rule in enumerate(lark.rules, 1)}
    # State 0 and rule 0 stay empty, so that 0 can mean "no action".
    actions = [[0] * kinds.COUNT for _ in range(len(table.states) + 1)]
    gotos = [[0] * len(symbols) for _ in actions]
    for state, moves in table.states.items():
        for name, (move, argument) in moves.items():
            if name in symbols:
                gotos[state + 1][symbols.index(name)] = argument + 1
            else:
                action = argument + 1 if move is Shift else -numbers[argument]
                actions[state + 1][kind_of[name]] = action
    rules = [(symbols.index(rule.origin.name), len(rule.expansion)) for rule in lark.rules]
    return {
        "start": table.start_states["start"] + 1,
        "accept": table.end_states["start"] + 1,
        "actions": actions,
        "gotos": gotos,
        "rules": [(0, 0), *rules],
    }


@cache
def load() -> Tables:
    grammar = read_source(GRAMMAR).text
    source = f"{grammar}{kinds.SPELLINGS}{_OPEN_ENDED}"
    return Tables(remembered("parse-tables", source, lambda: build(grammar)))
