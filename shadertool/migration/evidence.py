"""The one rule that every edit passes through: it needs evidence.

Either the run saw the value reach a WebGL call, or the script's flow traces it there. An edit that
has neither is not made. It becomes a doubt, which a run settles by going through that place.
"""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from shadertool.browser.coverage import ScriptCoverage, squeezed
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.js.expression import JsExpression, calls_in
from shadertool.js.holders import name_given
from shadertool.js.origins import is_made
from shadertool.js.script import Script
from shadertool.js.script_tree import (
    FUNCTIONS,
    called_name,
    callee_of,
    field,
    key_of,
)
from shadertool.migration.page import Page
from shadertool.migration.plan import Evidence, Kind, MigrationPlan, PlannedEdit, Remark
from shadertool.source.text import Edit

if TYPE_CHECKING:
    from shadertool.browser.record import StackFrame


def evidence_of(*, seen: object = False, traced: object = False) -> Evidence | None:
    return "seen" if seen else "traced" if traced else None


class Draft:
    """The plan of one page while it is made, with what the run and the flow can tell."""

    def __init__(self, page: Page) -> None:
        self.page, self.plan = page, MigrationPlan()
        self.values, self.origins = page.values, page.origins
        self._coverage: dict[Script, list[ScriptCoverage]] = {}

    def add(self, step: PlannedEdit, evidence: Evidence | None, has_run: bool) -> None:
        if evidence:
            self.plan.steps.append(step._replace(evidence=evidence, has_run=has_run))
        else:
            message = f"if this reaches WebGL, {step.remark.message}; nothing shows that it does"
            self.doubt_at(step.remark._replace(message=message), has_run)

    def edit(
        self,
        kind: Kind,
        place: JsExpression,
        message: str,
        edits: Iterable[Edit],
        evidence: Evidence | None,
    ) -> None:
        """Adds edits to the plan. Their offsets are in the script, which may be part of a page."""
        remark = Remark.at(place.span, message)
        in_file = [place.script.excerpt.edit(*each) for each in edits]
        if not self.page.is_editable(place.script.file):
            return
        if evidence and None in in_file:
            self.obstacle(place, f"do this by hand: {message}")
        elif in_file:
            step = PlannedEdit(kind, remark, place.span.file, tuple(filter(None, in_file)))
            self.add(step, evidence, self.has_run(place))

    def replace(
        self, kind: Kind, place: JsExpression, message: str, text: str, evidence: Evidence | None
    ) -> None:
        edit = Edit(place.node.start_byte, place.node.end_byte, text)
        self.edit(kind, place, message, [edit], evidence)

    def is_replaced(self, place: JsExpression) -> bool:
        """Whether an edit that is planned already takes this text out."""
        file, start, end = place.span
        edits = (e for step in self.plan.steps if step.file.path == file.path for e in step.edits)
        return any(each.start <= start and end <= each.end for each in edits)

    def obstacle(self, place: JsExpression, message: str) -> None:
        self.plan.obstacles.append(Remark.at(place.span, message))

    def doubt(self, place: JsExpression, message: str) -> None:
        """Notes a possible fault. It is settled if the run went through this place."""
        if not self.is_dead(place):
            self.doubt_at(Remark.at(place.span, message), self.has_run(place))

    def is_dead(self, place: JsExpression) -> bool:
        """Whether it is in a function that did not run, and whose name the page never uses."""
        application, script = self.page.application, place.script
        if not application.is_page or self.has_run(place):
            return False
        for function in (each for each in script.above(place.node) if each.type in FUNCTIONS):
            name = name_given(function, script.parent(function)) or key_of(field(function, "name"))
            is_hook = name.startswith("on") or name == "constructor"
            if self._word_counts[name] == 1 and not is_hook:
                if self.origins.callers.is_never_called(place.at(function)):
                    return application.is_all_in_sight
        return False

    @cached_property
    def _word_counts(self) -> Counter[str]:
        return Counter(word for each in self.page.files for word in re.findall(r"\w+", each.text))

    def doubt_at(self, remark: Remark, is_settled: bool = False) -> None:
        (self.plan.hints if is_settled else self.plan.doubts).append(remark)

    def has_run(self, place: JsExpression) -> bool:
        script = place.script
        if self.page.run is None:
            return False
        if UNKNOWN in script.text:  # another script writes it, and fills in parts
            longest = max(map(squeezed, script.text.split(UNKNOWN)), key=len)
            return any(longest in e.text and "${" not in e.text for e in self.page.run.coverage)
        if script not in self._coverage:
            text = squeezed(script.text)
            self._coverage[script] = [e for e in self.page.run.coverage if e.text == text]
        offset = len(squeezed(script.text[: place.node.start_byte]))
        return any(each.has_run(offset) for each in self._coverage[script])

    def is_at(self, place: JsExpression, stack: Iterable[StackFrame]) -> bool:
        """Whether a frame of the run's stack is in this expression."""
        file, start, end = place.span
        real = os.path.realpath(file.path)
        (line, column), (last_line, last_column) = file.position(start), file.position(end)
        # A browser that reads other characters another way counts other columns.
        is_exact = file.line(line).isascii()
        return any(
            each.path == real
            and line <= each.line <= last_line
            and (
                not is_exact
                or (line, column) <= (each.line, each.column) < (last_line, last_column)
            )
            for each in stack
        )

    def is_call_at(self, call: JsExpression, stack: Iterable[StackFrame]) -> bool:
        """Whether this very call is in the stack, and not one among its arguments."""
        callee = callee_of(call.node) or call.node
        return self.is_at(call.at(field(callee, "property") or callee), stack)

    def webgl_calls(self, *names: str) -> list[JsExpression]:
        """The calls of these methods, but for those of the page's own methods with such a name."""
        calls = calls_in(self.page.application.scripts, *names)
        return [each for each in calls if each.receiver and not self.own_functions(each)]

    def own_functions(self, call: JsExpression) -> list[JsExpression]:
        """The functions that the call runs. It is empty unless all are the page's own."""
        found = self.origins.of(call.at(callee_of(call.node) or call.node))
        return found if all(each.node.type in FUNCTIONS for each in found) else []

    def calls_behind(self, value: JsExpression, name: str) -> Iterator[JsExpression]:
        """The calls with this name whose result the value may be."""
        return (each for each in self.origins.of(value) if called_name(each.node) == name)

    def is_own(self, value: JsExpression) -> bool:
        """Whether it is surely something that the page makes itself."""
        found = self.origins.of(value)
        return bool(found) and all(map(is_made, found))

    def is_context(self, value: JsExpression) -> bool:
        """Whether it comes from `getContext`. If its origin is lost, nothing else may look so."""
        if any(self.calls_behind(value, "getContext")):
            return True
        return not (any(map(is_made, self.origins.of(value))) or self._has_wrapper)

    @cached_property
    def _has_wrapper(self) -> bool:
        """Whether something of the page's own imitates a context."""
        found = self.origins.properties.defined_as("getExtension")
        return any("RenderingContext" not in each.script.source(each.node) for each in found)
