"""The one walk over each configuration, which hands each thing in it to the lints that visit it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from shadertool.glsl.analysis import Analysis
from shadertool.glsl.variants import Variant
from shadertool.lint.context import LintContext
from shadertool.lint.devices import DEFAULT_DEVICE, DeviceName, device_for
from shadertool.lint.findings import Findings
from shadertool.lint.registry import Check, Rule, Visit, lints
from shadertool.source.diagnostic import Diagnostic


class _Visitors:
    """Some rules, by what they visit."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.of: dict[Visit, list[tuple[Rule, Check]]] = defaultdict(list)
        for rule in rules:
            assert rule.check
            self.of[rule.visits].append((rule, rule.check))
        self._of_calls: dict[str, list[tuple[Rule, Check]]] = {}

    def walk(self, context: LintContext) -> None:
        model = context.model
        for rule, check in self.of["shader"]:
            context.rule = rule
            check(context)
        for rule, check in self.of["variable"]:
            context.rule = rule
            for storage in rule.only or list(context.stored_as):
                for variable in context.stored_as[storage]:
                    check(context, variable)
        divisions: list[object] = [*model.divisions]
        of_calls = self._of_calls
        for call in model.builtin_calls:
            name = call.name
            if name not in of_calls:
                of_calls[name] = self._visiting(name)
            for rule, check in of_calls[name]:
                context.rule = rule
                check(context, call)
            if name == "mod":
                divisions.append(call)
        self._visit("division", divisions, context)
        self._visit("function", model.functions, context)
        self._visit("index", model.indexes.values(), context)
        self._visit("comma", model.sequences, context)
        self._visit("expression statement", model.expression_statements, context)
        self._visit("loop", model.loops, context)

    def _visit(self, kind: Visit, things: Iterable[object], context: LintContext) -> None:
        for rule, check in self.of[kind]:
            context.rule = rule
            for thing in things:
                check(context, thing)

    def _visiting(self, function: str) -> list[tuple[Rule, Check]]:
        every = self.of["built-in call"]
        return [(rule, check) for rule, check in every if not rule.only or function in rule.only]


class Linter:
    def __init__(self, rules: Iterable[Rule], device: DeviceName) -> None:
        self._rules, self._device = list(rules), device
        self._with_16_bits = _Visitors(self._rules)
        self._without_16_bits = _Visitors(each for each in self._rules if not each.needs_16_bits)

    def shader(self, analysis: Analysis, partners: Sequence[Analysis] = ()) -> list[Diagnostic]:
        """`partners` are the stages that it is linked with, which a fix must not break."""
        return self._lint([analysis], ([each] for each in _sound_variants(analysis)), partners)

    def program(self, vertex: Analysis, fragment: Analysis) -> list[Diagnostic]:
        return self._lint([vertex, fragment], _configurations(vertex, fragment))

    def _lint(
        self,
        stages: Sequence[Analysis],
        configurations: Iterable[Sequence[Variant]],
        partners: Sequence[Analysis] = (),
    ) -> list[Diagnostic]:
        findings = Findings()
        for variants in configurations if self._rules else ():
            if any(each.is_abridged for each in variants):
                # It is worth compiling in full only to confirm what other functions may explain.
                trial = Findings(findings.places)
                self._run(stages, variants, trial, partners)
                if all(lints()[name].is_local for name, _ in trial.by_cause):
                    findings.extend(trial)
                    continue
                variants = [
                    stage.variant(each.overrides) if each.is_abridged else each
                    for stage, each in zip(stages, variants, strict=True)
                ]
            self._run(stages, variants, findings, partners)
        return findings.diagnostics()

    def _run(
        self,
        stages: Sequence[Analysis],
        variants: Sequence[Variant],
        findings: Findings,
        partners: Sequence[Analysis],
    ) -> None:
        first = self._context(stages[0], variants[0], findings)
        first.partners = partners
        visitors = self._visitors_for(first)
        if len(stages) == 1:
            visitors.walk(first)
            return
        second = self._context(stages[1], variants[1], findings)
        first.overrides = second.overrides = first.overrides | second.overrides
        if first.is_whole and second.is_whole:
            for rule, check in visitors.of["program"]:
                first.rule = second.rule = rule
                check(first, second)

    def _context(self, stage: Analysis, variant: Variant, findings: Findings) -> LintContext:
        device = device_for(self._device, variant.model.dialect.name)
        return LintContext(stage, variant, device, findings)

    def _visitors_for(self, context: LintContext) -> _Visitors:
        words = context.analysis.code.words
        may_be_low = "mediump" in words or "lowp" in words or context.model.stage == "vertex"
        if context.device.has_16_bits and may_be_low:
            return self._with_16_bits
        return self._without_16_bits


def _sound_variants(analysis: Analysis) -> list[Variant]:
    """The variants in which nothing was guessed to get past an error."""
    return [each for each in analysis.compiled if each.is_clean] if analysis.dialect else []


def _configurations(vertex: Analysis, fragment: Analysis) -> Iterator[tuple[Variant, Variant]]:
    """The pairs of variants that one set of defines gives."""
    for first in _sound_variants(vertex):
        for second in _sound_variants(fragment):
            if _agrees(first, second, fragment) and _agrees(second, first, vertex):
                yield first, second


def _agrees(variant: Variant, other: Variant, analysis: Analysis) -> bool:
    """Whether `other`, a variant of `analysis`, has each define of `variant` that it mentions."""
    return all(
        name not in analysis.code.words or (name, value) in other.overrides.items()
        for name, value in variant.overrides.items()
    )


@cache
def linter(
    select: tuple[str, ...] | None,
    extra: tuple[str, ...],
    ignore: tuple[str, ...],
    device: DeviceName = DEFAULT_DEVICE,
) -> Linter:
    """`select` replaces the default set, `extra` adds to it, and `ignore` takes from it."""
    wanted = {*(select or ()), *extra}

    def is_chosen(rule: Rule) -> bool:
        if rule.name in ignore or rule.name in wanted:
            return rule.name not in ignore
        if rule.formerly in ignore or rule.formerly in wanted:
            return rule.formerly not in ignore
        return "all" in wanted or (select is None and rule.is_default)

    return Linter(filter(is_chosen, lints().values()), device)
