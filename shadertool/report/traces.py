"""A trace for people, with its long loops folded, and as JSON."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from shadertool.commands.debug import DebugOutcome
from shadertool.debugging.recording import StepSite, TraceStep
from shadertool.report.terminal import printable
from shadertool.source.spelling import plural

_FIRST_ROUNDS = 2  # that are shown of a long loop, with its last
_MOST_UNFOLDED = 24  # steps in a loop


@dataclass
class _Loop:
    site: StepSite
    rounds: list[list["TraceStep | _Loop"]] = field(default_factory=list)


def as_text(outcome: DebugOutcome, folds: bool = True) -> str:
    first_nan = next((each for each in outcome.steps if each.has_nan), None)
    rows = list(_rows(_nested(outcome.steps), "", folds, first_nan))
    width = max((len(place) for place, _ in rows), default=0)
    lines = [f"At {outcome.spot}:", *(f"{place:{width}}  {text}" for place, text in rows)]
    return "\n".join(map(printable, lines))


def as_json(outcome: DebugOutcome) -> str:
    steps = map(_as_data, outcome.assignments)
    return "[" + ",".join(f"\n  {json.dumps(each)}" for each in steps) + "\n]"


def _as_data(step: TraceStep) -> dict[str, object]:
    path, line, in_tab = step.site.place
    data = {"path": path, "line": line, "name": step.site.name, "value": _plain(step.value)}
    return data | {"tab": in_tab[0], "tab_line": in_tab[1]} if in_tab else data


def _plain(value: object) -> object:
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, float):
        return float(f"{value:.9g}") if math.isfinite(value) else str(value)
    return value


def _nested(steps: list[TraceStep]) -> list[TraceStep | _Loop]:
    top: list[TraceStep | _Loop] = []
    loops: list[_Loop] = []  # that are running
    for step in steps:
        site, items = step.site, loops[-1].rounds[-1] if loops else top
        is_running = bool(loops) and loops[-1].site.token == site.token
        if site.kind == "round":
            if not is_running:
                loops.append(_Loop(site))
                items.append(loops[-1])
            loops[-1].rounds.append([])
        elif site.kind == "loop-end":
            del loops[len(loops) - is_running :]
        else:
            items.append(step)
            del loops[len(loops) - site.loops :]  # those that a `return` leaves
    return top


def _flat(items: list[TraceStep | _Loop]) -> Iterator[TraceStep]:
    for item in items:
        if isinstance(item, _Loop):
            yield from (step for each in item.rounds for step in _flat(each))
        else:
            yield item


def _rows(
    items: list[TraceStep | _Loop], indent: str, folds: bool, first_nan: TraceStep | None
) -> Iterator[tuple[str, str]]:
    for item in items:
        if not isinstance(item, _Loop):
            place = "" if item.site.kind == "output" else str(item.site.place)
            yield place, indent + _text(item) + ("  <- the first NaN" if item is first_nan else "")
            continue
        yield str(item.site.place), f"{indent}{item.site.name}: {plural(len(item.rounds), 'round')}"
        steps, hidden = [list(_flat(each)) for each in item.rounds], []
        is_long = folds and len(steps) > _FIRST_ROUNDS + 2 and sum(map(len, steps)) > _MOST_UNFOLDED
        for number, each in enumerate(item.rounds):
            is_needed = any(e is first_nan or e.site.kind == "operation" for e in steps[number])
            if is_long and _FIRST_ROUNDS <= number < len(steps) - 1 and not is_needed:
                hidden.append(number)
                continue
            if hidden:
                count = plural(sum(len(steps[at]) for at in hidden), "step")
                rounds = f"rounds {hidden[0] + 1} to {number}" if hidden[1:] else f"round {number}"
                yield "", f"{indent}  ... {rounds}: {count}, which --all shows"
                hidden = []
            yield from _rows(each, f"{indent}  ", folds, first_nan)


def _text(step: TraceStep) -> str:
    kind, name = step.site.kind, step.site.name
    if kind == "discard":
        return name
    if kind == "return":
        return f"{name} returns {step.text if step.site.types else ''}".rstrip()
    if kind == "operation":
        return f"`{name}` gives {step.text} from {' and '.join(step.operand_texts)}"
    return f"{name} ends as {step.text}" if kind == "output" else f"{name} = {step.text}"
