"""What the analysis knows about one place in a shader, which may be half typed."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from shadertool.glsl import prelude
from shadertool.glsl.analysis import Analysis
from shadertool.glsl.check.model import GLOBAL
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.types import ERROR, Type, swizzle_type
from shadertool.glsl.names.declarations import TreeDeclaration, declarations, owner_name, type_of
from shadertool.glsl.nodes import UserFunction, Variable
from shadertool.glsl.preprocess.lexer import Directive, is_number
from shadertool.glsl.preprocess.macros import Macro
from shadertool.glsl.variants import Variant
from shadertool.glsl.written.brackets import (
    commas_in,
    enclosing_call,
    is_in_layout,
    open_bracket,
    type_ending_at,
)
from shadertool.source.text import LINE_END

Symbol = Variable | UserFunction | Signature | Type
_UNCOMPILED = -1


class Caret:
    """`written` is the word under the cursor or else the last token before it, which may be -1."""

    def __init__(self, analysis: Analysis, inside: int) -> None:
        """`inside` is an offset in the shader's own text."""
        self.analysis, self.inside = analysis, inside
        self.lexed = lexed = analysis.code.lexed
        self.last = bisect_left(lexed.starts, self.inside) - 1  # that starts before it
        following = self.last + 1
        starts_word = lexed.starts[following : following + 1] == [self.inside] and (
            lexed.tokens[following].isidentifier() or not self._is_in(self.last)
        )
        self.written = following if starts_word else self.last
        self.is_on_word = starts_word or self._is_in(self.last)
        self.word = lexed.tokens[self.written] if self.is_on_word else ""
        self.variant = self._first_variant_with_the_token()
        self.model, origins = self.variant.model, self.variant.stream.origins
        self.dialect = self.model.dialect
        self.token = origins.index(self.written) if self.written in origins else None

    def _is_in(self, written: int) -> bool:
        return written >= 0 and self.inside <= self.lexed.ends[written]

    def _first_variant_with_the_token(self) -> Variant:
        variants = self.analysis.variants
        return next((each for each in variants if self.written in each.stream.origins), variants[0])

    @property
    def is_in_comment(self) -> bool:
        before = self.lexed.excerpt.text[: self.inside]
        gap = before[self.lexed.ends[self.last] if self.last >= 0 else 0 :]
        return gap.rfind("/*") > gap.rfind("*/") or "//" in gap.rpartition("\n")[2]

    @property
    def is_member(self) -> bool:
        return self.is_on_word and self.lexed.is_member(self.written)

    @property
    def typed(self) -> int | None:
        """The word that is being typed, or is about to be. None in a comment or a number."""
        touched = self.lexed.tokens[self.last] if self._is_in(self.last) else ""
        if self.is_in_comment or is_number(touched):
            return None
        return self.last if touched.isidentifier() else self.last + 1

    @property
    def directive(self) -> Directive | None:
        """The directive whose line this is."""
        gap = self.lexed.code[self.lexed.ends[self.last] : self.inside] if self.last >= 0 else ""
        return None if LINE_END.search(gap) else self.lexed.directive_at(self.last)

    def is_in_layout(self, written: int) -> bool:
        return is_in_layout(self.lexed.tokens, written)

    def open_calls(self) -> Iterator[tuple[int, list[Type]]]:
        """The name of each call around the cursor, with the types of the arguments so far."""
        tokens, at = self.lexed.tokens, self.last
        while (name := enclosing_call(tokens, at)) is not None:
            if self.lexed.before(name) not in self.dialect.types:  # or else it is being declared
                yield name, list(map(self._argument_type, commas_in(tokens, name + 1, self.last)))
            at = name - 1

    def _argument_type(self, comma: int) -> Type:
        """Known only if it is one operand, since `v * 2.0` does not have the type of its end."""
        tokens, at = self.lexed.tokens, comma - 1
        while tokens[at] not in ("(", ","):
            if tokens[at] in (")", "]"):
                at = open_bracket(tokens, at - 1) or 0
            elif not (tokens[at] == "." or tokens[at].replace(".", "").replace("_", "").isalnum()):
                return ERROR
            if at == 0:
                return ERROR
            at -= 1
        return self.type_before(comma)

    @cached_property
    def declarations(self) -> list[TreeDeclaration]:
        return list(declarations(self.model))

    @cached_property
    def symbol(self) -> Symbol | None:
        """What the word stands for, unless it is a macro, a member or a keyword."""
        model, token, word = self.model, self.token, self.word
        if not word or self.is_member:
            return None
        if token is not None and (known := model.variable_at(token) or model.callee_at(token)):
            return known
        found: list[Symbol] = [each for each in model.variables if each.at == token]
        found += [r for r in model.functions if token in (r.node.at, (r.definition or r.node).at)]
        found += [each for each in self.named_types if each.name == word]
        # In a macro's body, a branch that is off or a line with an error, only the name tells.
        found += filter(None, [self.visible.get(word)])
        found += [each for each in model.functions if each.name == word]
        return next(iter(found), None)

    @property
    def named_types(self) -> list[Type]:
        return [each.type for each in self.model.structs] + [b.type for b in self.model.blocks]

    @cached_property
    def field(self) -> tuple[Type, TreeDeclaration | None] | None:
        """If the word is a field: its struct, and its declaration unless that is built in."""
        fields = [each for each in self.declarations if each.kind == "field"]
        if self.is_member:
            owner = self.type_before(self.written - 1)
        else:
            own = next((each for each in fields if each.at == self.token), None)
            name = owner_name(own.owner) if own and own.owner else None
            owner = next((each for each in self.named_types if each.name == name), ERROR)
        if self.word not in owner.fields:
            return None
        named = (each for each in fields if self.model.tokens[each.at] == self.word)
        found = (e for e in named if e.owner and owner_name(e.owner) == owner.name)
        return owner, next(found, None)

    def macro(self, name: str) -> Macro | None:
        """The last definition above the cursor, or else any."""
        named = [
            macro
            for each, macro in self.variant.preprocessor.definitions
            if each == name and macro.name_at is not None
        ]
        size = len(self.lexed.tokens)
        above = [each for each in named if not self.written < (each.name_at or 0) < size]
        return above[-1] if above else next(iter(named), None)

    @cached_property
    def here(self) -> int:
        """The last compiled token that is not after the cursor."""
        stream = self.model.stream
        earlier = (
            at
            for at in reversed(range(len(stream.tokens)))
            if stream.use(at).first <= self.written and stream.in_main(at)
        )
        found = next(earlier, stream.prelude_length - 1)
        # What is included between that token and the cursor is in sight too.
        includes = self.lexed.directives_named("include")
        own = stream.use(found).first if found >= stream.prelude_length else -1
        if any(own < each.first <= self.written for each in includes):
            while found + 1 < len(stream.tokens) and not stream.in_main(found + 1):
                found += 1
        return found

    @cached_property
    def visible(self) -> dict[str, Variable]:
        """The variables that are in scope, the innermost first."""
        scopes = {each.at: each.scope for each in self.declarations}
        found = {}
        for variable in sorted(self.model.variables, key=lambda each: each.depth):
            if variable.name and variable.at <= self.here:
                scope = scopes.get(variable.at)
                if variable.depth <= GLOBAL or (scope and self.here < scope[1]):
                    found[variable.name] = variable
        if self.model.stream.recovered or self.token is None:
            found |= {each.name: each for each in self._dropped(found)}
        return dict(reversed(found.items()))

    def _dropped(self, known: dict[str, Variable]) -> Iterator[Variable]:
        """The locals of a branch that is off, or of a half-typed line that the parser dropped."""
        types = {**self.dialect.types, **{each.name: each for each in self.named_types}}
        for each in self.lexed.declarations:
            is_in_scope = each.at < self.last < (each.scope_end or len(self.lexed.tokens))
            is_local = each.kind in ("variable", "parameter") and not each.is_global
            if is_local and is_in_scope and (type := types.get(each.type)):
                if each.name not in known or known[each.name].depth <= GLOBAL:
                    type = type.array(0) if each.is_array else type
                    yield Variable(each.name, type, "local", None, _UNCOMPILED, GLOBAL + 1)

    def host_items(self) -> Iterator[tuple[str, prelude.HostDeclaration]]:
        """Each name that the host would declare if the shader used it."""
        wrapping = self.analysis.environment.wrapping
        for text in (wrapping.prelude, wrapping.optional):
            for item in prelude.items_of(text):
                yield from ((name, item) for name in sorted(item.names))

    def is_enabled(self, extension: str | None) -> bool:
        if extension is None or extension in self.analysis.environment.extensions:
            return True
        return any(name == extension and on for _, name, on in self.model.stream.extensions)

    def type_before(self, written: int) -> Type:
        """The type of the value that ends just before this written token."""
        tokens, at = self.lexed.tokens, written - 1
        if at < 0:
            return ERROR
        origins = self.model.stream.origins
        if at in origins and origins.index(at) not in self.model.stream.doubtful:
            known = type_ending_at(self.model, origins.index(at))
            if known is not ERROR:
                return known
        # The line is half typed, so the checker may have passed over it.
        if tokens[at] in (")", "]"):
            return self._type_of_brackets(at)
        if self.lexed.is_member(at):
            return member_type(self.type_before(at - 1), tokens[at])
        return self._type_of_name(tokens[at])

    def _type_of_brackets(self, closing: int) -> Type:
        tokens = self.lexed.tokens
        opening = open_bracket(tokens, closing - 1)
        if not opening:
            return ERROR
        if tokens[closing] == "]":
            return self.type_before(opening).element or ERROR
        name = tokens[opening - 1]
        results = {each.result for each in self.model.functions if each.name == name}
        results |= {each.result for each in self.builtin_overloads(name)}
        results |= {each for each in self.named_types if each.name == name}
        if len(results) > 1:  # as with `normalize`, which gives what it takes
            commas = commas_in(tokens, opening, closing - 1)
            given = [self.type_before(each) for each in (*commas, closing)]
            results = {max(results.intersection(given), key=lambda e: e.scalars, default=ERROR)}
        return results.pop() if results else self.dialect.types.get(name, ERROR)

    def _type_of_name(self, name: str) -> Type:
        macro = self.macro(name)
        if macro and len(macro.body) == 1:
            name = macro.body[0]
        if name in self.visible:
            return type_of(self.model, self.visible[name])
        builtin = self.dialect.variables.get(name)
        return builtin.type if builtin else ERROR

    def builtin_overloads(self, name: str) -> list[Signature]:
        stage = self.analysis.environment.stage or "fragment"
        return list(self.dialect.functions(stage).get(name, {}).values())


def member_type(base: Type, name: str) -> Type:
    return base.fields[name].type if name in base.fields else swizzle_type(base, name) or ERROR
