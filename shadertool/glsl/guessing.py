"""Guesses `#if` configurations until each branch of a shader has been compiled."""

from collections.abc import Container, Iterator
from contextlib import suppress
from functools import cache, partial

from shadertool import limits
from shadertool.glsl.code import Code
from shadertool.glsl.define_search import Undecided, defines_for
from shadertool.glsl.environment import Environment
from shadertool.glsl.preprocess.branches import Branch, Overrides, is_only_precision
from shadertool.glsl.preprocess.lexer import Directive, Lexed
from shadertool.glsl.preprocess.nesting import Conditional, conditionals
from shadertool.glsl.unseen import Unseen
from shadertool.glsl.variants import Variant, compile_variant
from shadertool.source.diagnostic import Diagnostic, LimitExceeded
from shadertool.source.spelling import nearest

# For one branch's defines. The search runs at each keystroke.
_TRIES_FOR_A_BLEND, _TRIES_FOR_ONE = 200, 2_000


def guess_variants(
    code: Code, environment: Environment, default: Variant
) -> tuple[list[Variant], list[Branch]]:
    """The variants, with the default first, and the branches for which no defines were found.

    A few variants blend the defines of many branches. Each branch that those miss gets its own.
    """
    guesser = _Guesser(code, environment, default)
    guesser.blend()
    undecided = guesser.reach_the_rest()
    reached = _reached(guesser.variants)
    return guesser.variants, [each for each in undecided if each not in reached]


def _reached(variants: list[Variant]) -> set[Branch]:
    return {branch for each in variants for branch in each.preprocessor.branches.reached}


class _Guesser:
    def __init__(self, code: Code, environment: Environment, default: Variant) -> None:
        self._code, self._default = code, default
        self._environment = environment._replace(include=cache(environment.include))
        self._conditionals_of = cache(_conditionals_by_head)
        self.variants = [default]
        # A library says no more about its includes than they do when they are checked themselves.
        self._skips_includes = environment.is_file and Unseen.LIBRARY in environment.unseen

    def blend(self) -> None:
        variants, most = self.variants, limits.BLENDED_CONFIGURATIONS
        reached = _reached(variants)
        needs = dict(self._needs(self._default, reached))
        while len(variants) < most:
            needs = {branch: defines for branch, defines in needs.items() if branch not in reached}
            if not needs:
                break
            overrides, served = _blend(needs, -(-len(needs) // (most - len(variants))))
            reached.add(served[0])
            if any(each.overrides == overrides for each in variants):
                continue
            if variant := self._compile(overrides, is_blend=len(served) > 1):
                variants.append(variant)
                reached |= variant.preprocessor.branches.reached
                if len(variants) < most:
                    needs.update(self._needs(variant, reached.union(needs)))

    def reach_the_rest(self) -> list[Branch]:
        """Returns the branches that some defines may select, though none were found."""
        variants, undecided = self.variants, []
        settled = _reached([each for each in variants if not each.is_bad_guess])
        stream = self._default.stream
        tokens = max(len(stream.tokens), sum(len(each.tokens) for each in stream.pieces), 1)
        attempts_left = min(limits.CONFIGURATIONS - len(variants), limits.TOKENS // tokens)
        for base in variants:  # which grows, since a branch may have branches in it
            for branch, conditional in self._missed(base, settled):
                settled.add(branch)
                attempts_left -= 1
                try:
                    if attempts_left < 0:
                        raise Undecided
                    if variant := self._reaching(base, branch, conditional):
                        variants.append(variant)
                        if not variant.is_bad_guess:
                            settled |= variant.preprocessor.branches.reached
                except Undecided:
                    undecided.append(branch)
        return undecided

    def _missed(
        self, base: Variant, settled: Container[Branch]
    ) -> Iterator[tuple[Branch, Conditional]]:
        """The branches that were off and have something to check, the shader's own first."""
        missed = base.preprocessor.branches.missed
        own = [each for each in missed if each.piece is self._code.lexed]
        included = [each for each in missed if each.piece is not self._code.lexed]
        for branch in own if self._skips_includes else own + included:
            if branch in settled:
                continue
            # A directive that is misspelt has no conditional, and is an error already.
            found = self._conditionals_of(branch.piece).get(branch.directive)
            if found and not is_only_precision(branch.piece, found.head.stop, found.stop):
                yield branch, found

    def _needs(self, base: Variant, settled: set[Branch]) -> Iterator[tuple[Branch, Overrides]]:
        """The defines that each missed branch needs, where a short search finds them."""
        for branch, conditional in self._missed(base, settled):
            with suppress(Undecided):
                if changes := defines_for(branch.piece, conditional, base, _TRIES_FOR_A_BLEND):
                    yield branch, base.overrides | changes

    def _reaching(self, base: Variant, branch: Branch, conditional: Conditional) -> Variant | None:
        """None if no defines can select the branch. Raises Undecided."""
        device_macros = base.stream.dialect.device_macros
        changes = defines_for(branch.piece, conditional, base, _TRIES_FOR_ONE, device_macros)
        if changes is None:
            return None
        variant = self._compile(base.overrides | changes)
        if not (variant and branch in variant.preprocessor.branches.reached):
            raise Undecided
        return variant

    def _compile(self, overrides: Overrides, is_blend: bool = False) -> Variant | None:
        """Abridged, if that hides no error. None past a limit, as with an include guard off."""
        default = self._default
        compiled = partial(compile_variant, self._code, self._environment, overrides, is_blend)
        try:
            variant = compiled(default=default if default.is_clean else None)
            if variant.is_abridged and _needs_the_rest(variant, default, self._code):
                return compiled()
        except LimitExceeded:
            return None
        return variant


def _conditionals_by_head(piece: Lexed) -> dict[Directive, Conditional]:
    return {each.head: each for each in conditionals(piece)}


def _blend(needs: dict[Branch, Overrides], most: int) -> tuple[Overrides, list[Branch]]:
    """The defines of up to so many branches, as far as they agree, and those branches."""
    blended: Overrides = {}
    served: list[Branch] = []
    for branch, defines in needs.items():
        if len(served) < most and all(blended.get(k, v) == v for k, v in defines.items()):
            blended |= defines
            served.append(branch)
    return blended, served


def _needs_the_rest(variant: Variant, default: Variant, code: Code) -> bool:
    """A syntax error may have any cause, and what was left out may be the name that was meant."""

    def may_suggest_more(diagnostic: Diagnostic) -> bool:
        if diagnostic.rule != "undeclared-name":
            return diagnostic.rule == "undefined-function"
        name = diagnostic.subject
        if name.isupper() or code.declares(name):
            return False  # that only shows a bad guess, and is not reported
        return bool(nearest(name, default.model.globals.keys() - variant.model.globals.keys()))

    return variant.stream.recovered or any(map(may_suggest_more, variant.stream.diagnostics))
