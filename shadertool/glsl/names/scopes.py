"""What a mention may mean under any combination of `#if` branches, tried or not.

Where it may mean two things, both are kept: they then count as one name, and are renamed together.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate

from shadertool.glsl.dialects.types import swizzle_indices
from shadertool.glsl.names.coverage import variants_that_cover
from shadertool.glsl.names.mentions import GLOBAL, MACRO, Meaning, Mention, mentions_of
from shadertool.glsl.written.layout import TokenLayout, can_both_hold


class _Locals:
    """The declarations of one name inside functions, in the order of their scopes."""

    def __init__(self, declarations: Iterable[Mention]) -> None:
        scoped = [(each.scope, each) for each in declarations if each.scope]
        self._scoped = sorted(scoped, key=lambda each: each[0])
        self._furthest = list(accumulate((scope[1] for scope, _ in self._scoped), max))

    def in_sight(self, mention: Mention) -> list[Mention]:
        """The declarations that it may mean, from the innermost to the first that is certain."""
        position, found = mention.position or (), []
        first = bisect_left(self._furthest, position)
        stop = bisect_right(self._scoped, position, key=lambda each: each[0][0])
        for (_, end), each in reversed(self._scoped[first:stop]):
            if position <= end and can_both_hold(each.conditions, mention.conditions):
                found.append(each)
                if each.conditions <= mention.conditions:
                    break
        return found


class Resolved:
    """One spelling in one shader."""

    def __init__(self, layout: TokenLayout, name: str, prefix: str) -> None:
        """`prefix` is what the shader's script puts in front of it."""
        self.layout, self.name = layout, name
        self.variants = variants_that_cover(layout, name)
        self.mentions = mentions_of(layout, self.variants, name)
        declared = (each.token for each in self.mentions if each.role == "declaration")
        is_required = any(each.before == ":" for each in declared)  # by glslify
        if is_required or re.search(rf"\b{name}\b", prefix):
            # The compiler is given a copy as if from a host, but the name is the user's own.
            self.mentions = [each for each in self.mentions if not each.token.piece.from_host]
        self.declarations = [each for each in self.mentions if each.role == "declaration"]
        self._locals = _Locals(self.declarations)
        self.declared = {each.meaning for each in self.declarations if each.meaning}

    def meanings(self, mention: Mention) -> set[Meaning]:
        """Empty if there is no telling."""
        if mention.meaning and mention.meaning.kind == "in a macro":
            return {mention.meaning}
        if not self._may_be_the_macro(mention):
            return self._without_macros(mention)
        return {MACRO, *self._without_macros(mention)} if mention.position else {MACRO}

    def _may_be_the_macro(self, mention: Mention) -> bool:
        """Only code above the first `#define` is surely something else."""
        if MACRO not in self.declared:
            return False
        if mention.token.directive or mention.position is None:
            return True
        macros = (each.token for each in self.declarations if each.meaning == MACRO)
        return mention.position > min(map(self.layout.position, macros))

    def _without_macros(self, mention: Mention) -> set[Meaning]:
        known = {mention.meaning} if mention.meaning else set()
        if mention.role == "member":
            return known or self._only_field()
        if mention.role != "use" or (mention.meaning and mention.meaning.kind == "language"):
            return known
        if mention.position is None:
            return self._in_unused_macro()
        by_scope = self._by_scope(mention)
        return known if known and len(by_scope) == 1 else known | by_scope

    def _by_scope(self, mention: Mention) -> set[Meaning]:
        seen = self._locals.in_sight(mention)
        found = {each.meaning for each in seen if each.meaning}
        is_hidden = seen and seen[-1].conditions <= mention.conditions
        if not seen or (GLOBAL in self.declared and not is_hidden):
            found.add(GLOBAL)
        return found

    def _only_field(self) -> set[Meaning]:
        fields = {each for each in self.declared if each.kind == "field"}
        return fields if len(fields) == 1 and not swizzle_indices(self.name) else set()

    def _in_unused_macro(self) -> set[Meaning]:
        """A global is in sight wherever the macro comes to be used."""
        local = {each for each in self.declared if each.kind == "local"}
        if GLOBAL in self.declared or not local:
            return {GLOBAL}
        return local if len(local) == 1 else set()
