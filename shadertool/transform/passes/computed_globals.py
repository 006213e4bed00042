"""Browsers let a global's value come from uniforms and other globals; the targets do not."""

from bisect import bisect_left
from collections.abc import Iterator

from shadertool.glsl import nodes as n
from shadertool.glsl.check.constants import fold
from shadertool.glsl.nodes import Variable
from shadertool.glsl.preprocess.preprocessor import macro_of
from shadertool.glsl.variants import Variant
from shadertool.source.text import Edit
from shadertool.transform.placing import Startup, at_startup, lines_after
from shadertool.transform.working_copy import WorkingCopy


def remove_computed_globals(copy: WorkingCopy) -> Iterator[Edit]:
    """Moves the values of globals that are not constant to the start of the shader's run."""
    moved: dict[tuple[int, int], tuple[str, str, int]] = {}
    startups = []
    split = _split_by_directives(copy)
    for variant in copy.variants:
        for variable in variant.model.stored_as("global"):
            declarator, declaration = variable.declarator, variable.declaration
            if not declarator or not declaration:
                continue
            value = declarator.initializer
            if variant.stream.origins[variable.at] in split:
                function = copy.namer.fresh(f"init_{variable.name.strip('_')}")
                yield from _as_function(copy, variant, declaration, declarator, function)
                startups.append(Startup(f"{function}();", copy.end(variant, declaration.last)))
            elif value and _is_computed(variant, value):
                cut = copy.end(variant, declarator.name_end), copy.end(variant, n.last_token(value))
                moved[cut] = (
                    variable.name,
                    copy.source(variant, value),
                    copy.end(variant, declaration.last),
                )
    for (start, end), (name, value_text, after) in sorted(moved.items()):
        yield Edit(start, end, "")
        statement = f"{name} = {value_text};"
        if _changes_meaning_later(copy, statement, after):
            function = copy.namer.fresh(f"init_{name.strip('_')}")
            yield lines_after(copy, after, [f"void {function}() {{ {statement} }}"])
            statement = f"{function}();"
        startups.append(Startup(statement, after))
    yield from at_startup(copy, startups, "init")


def _split_by_directives(copy: WorkingCopy) -> set[int]:
    """The written names of globals that need moving, and have an `#if` in their value.

    With them come their neighbours in one declaration, which have to keep their order.
    """
    firsts = [directive.first for directive in copy.lexed.directives]
    found = set[int]()
    for variant in copy.variants:
        for variable in variant.model.stored_as("global"):
            declaration = variable.declaration
            if declaration and _needs_moving(variant, variable):
                first, last = (
                    variant.stream.use(at).first for at in (variable.at, declaration.last)
                )
                if bisect_left(firsts, first) != bisect_left(firsts, last):
                    valued = [each for each in declaration.declarators if each.initializer]
                    found.update(variant.stream.origins[each.at] for each in valued)
    return found


def _needs_moving(variant: Variant, variable: Variable) -> bool:
    value = variable.declarator.initializer if variable.declarator else None
    return value is not None and _is_computed(variant, value)


def _as_function(
    copy: WorkingCopy,
    variant: Variant,
    declaration: n.Declaration,
    declarator: n.Declarator,
    function: str,
) -> Iterator[Edit]:
    """The value stays where it is, with its directives, and a function is put around it."""
    stream, value = variant.stream, declarator.initializer
    end = copy.end(variant, declarator.at)
    yield Edit(end, end, f"; void {function}() {{ {declarator.name}")
    closing = (n.last_token(value) if value else declarator.name_end) + 1
    type = stream.joined(declaration.first, declaration.type.last)
    rest = f" {type} " if stream.tokens[closing] == "," else ""
    yield Edit(copy.start(variant, closing), copy.end(variant, closing), f"; }}{rest}")


def _is_computed(variant: Variant, value: n.Expression) -> bool:
    return fold(variant.model, value) is None


def _changes_meaning_later(copy: WorkingCopy, statement: str, offset: int) -> bool:
    """Whether a macro that it may depend on is defined or undefined further down."""
    lexed, words = copy.lexed, set(macro_of(statement).body)
    changes = lexed.directives_named("define", "undef")
    for directive in reversed(changes):
        if lexed.starts[directive.first] < offset and directive.subject in words:
            words.update(lexed.arguments(directive))
    return any(lexed.starts[d.first] >= offset and d.subject in words for d in changes)
