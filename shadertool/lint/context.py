"""What a lint is given: one `#if` configuration of a shader, and a way to report on it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from shadertool.glsl import nodes as n
from shadertool.glsl.analysis import Analysis
from shadertool.glsl.check.constants import fold
from shadertool.glsl.check.model import GLOBAL, reached_from
from shadertool.glsl.nodes import UserFunction, Value, Variable
from shadertool.glsl.variants import Variant, describe
from shadertool.lint.devices import Device
from shadertool.lint.edits import Edits, FileEdit, Where, tokens_of
from shadertool.lint.findings import Findings
from shadertool.lint.regions import RegionMap
from shadertool.lint.registry import Rule
from shadertool.lint.values.counting import Counts
from shadertool.lint.values.definitions import Definitions
from shadertool.source.diagnostic import Diagnostic, Fix
from shadertool.source.text import Span

if TYPE_CHECKING:
    from shadertool.lint.values.effects import Effects
    from shadertool.lint.values.precisions import Precisions
    from shadertool.lint.values.ranges import Ranges


def _shows_a_variable(node: n.Expression) -> bool:
    """Whether a glance down its left side finds a name that is not a constant."""
    while True:
        if type(node) is n.Name:
            return not (node.variable and node.variable.value)
        if type(node) is n.Binary:
            if type(node.right) is n.Name and _shows_a_variable(node.right):
                return True
            node = node.left
        elif type(node) is n.Member:
            node = node.base
        elif type(node) is n.Group:
            node = node.inner
        elif type(node) is n.Call and node.arguments:
            node = node.arguments[0]
        elif type(node) is n.Unary:
            node = node.operand
        else:
            return False


class LintContext:
    """Whatever is dear is worked out only if it is asked for."""

    rule: Rule  # the one that is running

    def __init__(
        self, analysis: Analysis, variant: Variant, device: Device, findings: Findings
    ) -> None:
        self.analysis, self.variant, self.device = analysis, variant, device
        self.model, self.stream = variant.model, variant.stream
        self.is_whole = not variant.unseen.hides_declarations
        self.is_guessed = variant is not analysis.default
        self.edits = Edits(variant.stream)
        self.partners: Sequence[Analysis] = ()  # the other stages of its programs
        self.overrides = variant.overrides  # in a program, those of both stages
        self.counts = Counts()
        self.stored_as: dict[str, list[Variable]] = defaultdict(list)
        for variable in self.model.variables:
            self.stored_as[variable.storage].append(variable)
        self._findings = findings

    @cached_property
    def region_map(self) -> RegionMap:
        return RegionMap(self.model)

    @cached_property
    def definitions(self) -> Definitions:
        return Definitions(self.model, self.region_map)

    @cached_property
    def effects(self) -> Effects:
        from shadertool.lint.values.effects import Effects

        return Effects(self.model)

    @cached_property
    def precisions(self) -> Precisions:
        from shadertool.lint.values.precisions import Precisions

        return Precisions(self.model)

    @cached_property
    def ranges(self) -> Ranges:
        from shadertool.lint.values.ranges import Ranges

        return Ranges(self.variant, self.region_map, self.definitions, self.counts)

    @cached_property
    def _called(self) -> set[UserFunction]:
        roots = [self.model.main] if self.model.main else []
        if self.variant.is_abridged:  # the calls in the bodies that it leaves out count too
            main = self.analysis.model.main
            names = {each.name for each in reached_from([main] if main else [])}
            roots += [each for each in self.model.functions if each.name in names]
        return set(reached_from(roots))

    def can_run(self, at: int) -> bool:
        """False in a function that `main` never gets to."""
        if not (self.is_whole and self.model.main):
            return True
        function = self.region_map.function_at(at)
        return function is None or function is self.model.main or function in self._called

    def is_used(self, variable: Variable) -> bool:
        return bool(variable.uses or ((twin := self._by_default(variable)) and twin.uses))

    def is_written(self, variable: Variable) -> bool:
        return bool(variable.writes or ((twin := self._by_default(variable)) and twin.writes))

    def _by_default(self, variable: Variable) -> Variable | None:
        """The same global in the default configuration, if this one leaves some bodies out."""
        if not self.variant.is_abridged or variable.depth > GLOBAL:
            return None
        twin = self.analysis.model.globals.get(variable.name)
        return twin if isinstance(twin, Variable) else None

    def constant(self, node: n.Expression) -> Value | None:
        """Its value, if it is a constant that owes nothing to a guessed define."""
        if _shows_a_variable(node):
            return None  # the commonest answer, found quickly
        value = fold(self.model, node)
        if value and self.is_guessed and any(each.sources for each in self.ranges.of(node)):
            return None
        return value or None

    def is_switched_off(self, name: str) -> bool:
        """Whether the name is mentioned in text that this configuration did not compile."""
        return name in self.variant.uncompiled_words

    def is_switched_off_between(self, name: str, first: int, last: int) -> bool:
        """Whether a branch that is off mentions the name between these two tokens."""
        stream, preprocessor = self.stream, self.variant.preprocessor
        if not preprocessor.branches.skipped or not self.is_switched_off(name):
            return False
        if not (stream.in_main(first) and stream.in_main(last)):
            return True
        start, end = stream.use(first).first, stream.use(last).first
        names = {name, *(other for other, macro in preprocessor.definitions if name in macro.body)}
        return any(
            start < run.start < end
            and not names.isdisjoint(stream.main.words_in(run.start, run.stop))
            for run in preprocessor.branches.skipped
        )

    def code(self, where: Where) -> str:
        """The tokens as they are written, short enough for a message."""
        return self.stream.code(*tokens_of(where))

    def spelling(self, at: int) -> Hashable:
        """Stands for the written token, whichever configuration or use of a macro reaches it."""
        return self.stream.written(self.stream.origins[at])

    def report(
        self,
        where: Where,
        message: str,
        hint: str = "",
        fix: Sequence[FileEdit | None] = (),
        *,
        title: str = "",
        cause: Hashable = None,
        related: Sequence[tuple[int, str]] = (),
    ) -> None:
        """Reports nothing in code that the host wrote. `fix` does what `title` or `hint` says.

        Later reports with the same `cause` only add their place to the first.
        """
        first, last = tokens_of(where)
        if not self.model.own(first):
            return
        notes = [(self.stream.span(at), text) for at, text in related if self.model.own(at)]
        diagnostic = self.stream.diagnostic("", message, first, last, hint=hint, related=notes)
        own_token = where.at if isinstance(where, n.Expression) else first
        self.add(diagnostic, fix, title, cause or self.spelling(own_token))

    def add(
        self,
        diagnostic: Diagnostic,
        fix: Sequence[FileEdit | None] = (),
        title: str = "",
        cause: Hashable = None,
    ) -> None:
        span, message, joint_fix = diagnostic.span, diagnostic.message, diagnostic.fix
        if self.is_guessed and self._is_blend() and not self._is_off_by_default(span):
            return  # it may come only from guesses that are not meant to go together
        edits = tuple([each.edit for each in fix if each and each.file is span.file])
        if edits and len(edits) == len(fix) and not self.analysis.errors:
            # A lint's fix changes a shader that compiles, so the author has to ask for it.
            joint_fix = Fix(title or diagnostic.hint, edits, safe=False)
        if self.overrides:
            message += f" ({describe(self.overrides)})"
        diagnostic = diagnostic._replace(
            rule=self.rule.name, severity=self.rule.severity, message=message, fix=joint_fix
        )
        self._findings.add(diagnostic, cause or span)

    def _is_blend(self) -> bool:
        overrides = self.variant.overrides
        return any(each.is_blend and each.overrides == overrides for each in self.analysis.compiled)

    def _is_off_by_default(self, span: Span) -> bool:
        return any(
            off.file is span.file and off.start <= span.start <= off.end
            for off in self.analysis.default.skipped
        )
