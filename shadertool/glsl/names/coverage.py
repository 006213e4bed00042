"""Compiles the branches that `check` leaves out, such as `#if 0`, so that their names resolve."""

from collections.abc import Iterable
from contextlib import suppress

from shadertool.glsl.preprocess.branches import Branch, Overrides
from shadertool.glsl.variants import Variant, compile_variant
from shadertool.glsl.written.layout import TokenLayout, WrittenToken
from shadertool.source.diagnostic import LimitExceeded

_MOST_FORCED = 64


def variants_that_cover(layout: TokenLayout, name: str) -> list[Variant]:
    """The shader's own variants, and others until each place that leads to the name is compiled."""
    analysis = layout.analysis
    words = {name, *(each.name.text for each in layout.macros_that_lead_to({name}))}
    wanted = [
        token for word in sorted(words) for token in layout.spellings(word) if _is_wanted(token)
    ]
    variants = [*analysis.variants, *_forced(layout, wanted, analysis.variants, {})]
    # What `a.x` means depends on the type of `a`, which any other branch may decide.
    members = [token for token in wanted if token.before == "."]
    if _may_be_a_field(layout, name):
        for variant in analysis.variants:
            variants += _forced(layout, members, [variant], variant.overrides)
    return variants


def _is_wanted(token: WrittenToken) -> bool:
    directive = token.directive
    return not token.piece.from_host and (directive is None or directive.name == "define")


def _may_be_a_field(layout: TokenLayout, name: str) -> bool:
    models = [variant.model for variant in layout.analysis.variants]
    types = [each.type for model in models for each in model.structs]
    return any(name in type.fields for type in types)


def _forced(
    layout: TokenLayout, wanted: list[WrittenToken], known: Iterable[Variant], overrides: Overrides
) -> list[Variant]:
    analysis = layout.analysis
    reached = {branch for each in known for branch in each.preprocessor.branches.reached}
    variants: list[Variant] = []
    for _ in range(_MOST_FORCED):
        wanted = [token for token in wanted if not _is_reached(layout, token, reached)]
        if not wanted:
            break
        answers = _answers_for_most_of(layout, wanted)
        wanted = wanted[1:]  # if this does not reach the first, nothing will
        with suppress(LimitExceeded):
            variant = compile_variant(
                analysis.code, analysis.environment, overrides, forced=answers
            )
            variants.append(variant)
            reached |= variant.preprocessor.branches.reached
    return variants


def _is_reached(layout: TokenLayout, token: WrittenToken, reached: set[Branch]) -> bool:
    if branch := layout.branch(token):
        return Branch(token.piece, branch.head) in reached
    includer = layout.includers[token.piece]
    return includer is None or _is_reached(layout, includer, reached)


def _answers_for_most_of(layout: TokenLayout, tokens: list[WrittenToken]) -> dict[Branch, bool]:
    answers: dict[Branch, bool] = {}
    for token in tokens:
        route = layout.route(token)
        if all(answers.get(test, answer) == answer for test, answer in route):
            answers.update(route)
    # An include guard has to go on working.
    return {test: answer for test, answer in answers.items() if not (answer and _is_guard(test))}


def _is_guard(test: Branch) -> bool:
    piece, head = test
    following = piece.tokens[head.stop : head.stop + 3]
    is_first = head.name == "ifndef" and head.first == 0
    return is_first and following == ["#", "define", *piece.arguments(head)]
