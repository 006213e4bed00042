"""Reaches, one at a time, the `#if` branches that the first guesses at the defines left out."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from shadertool import limits
from shadertool.glsl.code import Code
from shadertool.glsl.conditionals import Search, Undecided
from shadertool.glsl.environment import Environment
from shadertool.glsl.preprocess.branches import Branch, Overrides, is_only_precision
from shadertool.glsl.preprocess.lexer import Directive, Lexed
from shadertool.glsl.preprocess.nesting import Conditional, conditionals
from shadertool.glsl.variants import Variant, compile_guess

_MOST_TRIES = 2_000  # in the search for one branch's defines; it runs at each keystroke


class Reach(NamedTuple):
    variants: list[Variant]  # those that were given, and then the new ones
    unchecked: list[Branch]  # that some defines may select, though no variant has them


def reach_missed(code: Code, environment: Environment, guessed: list[Variant]) -> Reach:
    """`guessed` starts with the default variant."""
    default, variants = guessed[0], list(guessed)
    sound = [each for each in variants if not each.is_bad_guess]
    settled = {branch for each in sound for branch in each.preprocessor.branches.reached}
    tokens = len(default.stream.tokens) + 1
    attempts_left = min(limits.CONFIGURATIONS - len(variants), limits.TOKENS // tokens)
    conditionals_of, unchecked = cache(_conditionals_by_head), []

    def reaching(base: Variant, branch: Branch, conditional: Conditional) -> Variant | None:
        """None if no defines can select the branch. Raises Undecided."""
        for overrides in _guesses(base, branch, conditional):
            if overrides is None:
                return None
            variant = compile_guess(code, environment, default, overrides)
            if variant and branch in variant.preprocessor.branches.reached:
                return variant
        raise Undecided

    for base in variants:  # which grows, since a branch may have branches in it
        for branch in base.preprocessor.branches.missed:
            if branch in settled:
                continue
            settled.add(branch)
            conditional = conditionals_of(branch.piece).get(branch.directive)
            if not conditional:
                continue  # its directive is misspelt, which is an error already
            if is_only_precision(branch.piece.tokens[conditional.head.stop : conditional.stop]):
                continue
            attempts_left -= 1
            try:
                if attempts_left < 0:
                    raise Undecided
                if variant := reaching(base, branch, conditional):
                    variants.append(variant)
                    if not variant.is_bad_guess:
                        settled |= variant.preprocessor.branches.reached
            except Undecided:
                unchecked.append(branch)
    reached = {branch for each in variants for branch in each.preprocessor.branches.reached}
    return Reach(variants, [each for each in unchecked if each not in reached])


def _guesses(base: Variant, branch: Branch, conditional: Conditional) -> Iterator[Overrides | None]:
    """The preprocessor's own guess is quick, but ignores the tests of the branches around it."""
    if wish := base.preprocessor.branches.wishes.get(branch):
        yield base.overrides | wish
    device_macros = base.stream.dialect.device_macros
    yield Search(branch.piece, base, conditional, device_macros, _MOST_TRIES).overrides()


def _conditionals_by_head(piece: Lexed) -> dict[Directive, Conditional]:
    return {each.head: each for each in conditionals(piece)}
