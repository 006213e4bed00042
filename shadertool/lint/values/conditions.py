"""The conditions that decide whether some token is reached."""

from collections.abc import Iterator

from shadertool.glsl import nodes as n
from shadertool.glsl.check.constants import fold
from shadertool.glsl.check.model import Model
from shadertool.lint.outline import Outline
from shadertool.lint.values.counting import Counts

_MOST_JUMPS = 40
_LONGEST_STATEMENT = 400  # in tokens; a longer one is looked at only that far back


class Conditions:
    def __init__(self, model: Model, outline: Outline, counts: Counts) -> None:
        self._model, self._outline, self._counts = model, outline, counts
        self._choices = {each.at: each for each in model.ternaries}

    def before(self, at: int) -> Iterator[n.Expression | None]:
        """Of branches, loops, jumps, `?:`, `&&` and `||`. None stands for too many to look at."""
        model = self._model
        regions, end = self._outline.around(at), at
        for region in regions:
            if region.is_whole_loop:
                end = region.last
        jumps = self._outline.jumps_in(regions[-1].first, end) if regions else []
        if len(jumps) > _MOST_JUMPS:
            yield None
        for jump in jumps:
            regions += self._outline.around(jump.first)
        for region in {each.first: each for each in regions}.values():
            count = self._counts[region.owner] if type(region.owner) is n.Loop else None
            if count and count.step:  # the counter's own range already allows for the test
                yield from (each for each in (count.start, count.limit) if not fold(model, each))
            elif condition := region.condition:
                yield condition
        for token in _statement_before(model.texts, at) if self._choices else ():
            if (choice := self._choices.get(token)) and at <= n.last_token(choice):
                yield choice.condition
        for token in tested_before(model.texts, at):
            if (variable := model.variable_at(token)) and not variable.value:
                yield model.names[token]


def _statement_before(texts: list[str], at: int) -> range:
    """The tokens from this one back to the start of its statement, the nearest first."""
    stop = max(at - _LONGEST_STATEMENT, -1)
    for before in range(at - 1, stop, -1):
        if texts[before] in {";", "{", "}"}:
            return range(at - 1, before, -1)
    return range(at - 1, stop, -1)


def tested_before(texts: list[str], at: int) -> list[int]:
    """The tokens on the left of each `&&` or `||` that may keep this token from being reached."""
    tokens = _statement_before(texts, at)
    if {"&&", "||"}.isdisjoint(texts[tokens.stop + 1 : at]):
        return []
    found, depth, is_on_left = [], 0, False
    for before in tokens:
        text = texts[before]
        depth += (text == ")") - (text == "(")
        if depth < 0 or (not depth and text in (",", "?", ":", "=")):
            depth, is_on_left = 0, False
        elif is_on_left:
            found.append(before)
        elif not depth and text in ("&&", "||"):
            is_on_left = True
    return found
