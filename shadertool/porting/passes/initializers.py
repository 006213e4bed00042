"""Browsers let a global's value come from uniforms and other globals; the targets do not."""

import re
from collections.abc import Iterator

from shadertool.porting.placing import Startup, at_startup, lines_after
from shadertool.porting.registry import rewrite
from shadertool.porting.work import Work
from shadertool.program.shader import Run
from shadertool.semantics.constants import fold
from shadertool.syntax import nodes as n
from shadertool.text.source import Edit


@rewrite(60)
def hoist_initializers(work: Work) -> Iterator[Edit]:
    moved: dict[tuple[int, int], tuple[str, str, int]] = {}
    for run in work.runs:
        for variable in run.model.stored_as("global"):
            declarator, declaration = variable.declarator, variable.declaration
            if (
                declarator
                and declaration
                and (value := declarator.initializer)
                and _is_computed(run, value)
            ):
                cut = work.end(run, declarator.name_end), work.end(run, n.last_token(value))
                moved[cut] = variable.name, work.source(run, value), work.end(run, declaration.last)
    startups = []
    for (start, end), (name, value_text, after) in sorted(moved.items()):
        yield Edit(start, end, "")
        statement = f"{name} = {value_text};"
        if _changes_meaning_later(work, statement, after):
            function = work.namer.fresh(f"init_{name.strip('_')}")
            yield lines_after(work, after, [f"void {function}() {{ {statement} }}"])
            statement = f"{function}();"
        startups.append(Startup(statement, after))
    yield from at_startup(work, startups, "init")


def _is_computed(run: Run, value: n.Expression) -> bool:
    return fold(run.model, value) is None


def _changes_meaning_later(work: Work, statement: str, offset: int) -> bool:
    """Whether a macro that it may depend on is defined or undefined further down."""
    lexed, words = work.lexed, set(re.findall(r"\w+", statement))
    changes = [each for each in lexed.directives if each.name in ("define", "undef")]
    for directive in reversed(changes):
        if lexed.starts[directive.first] < offset and lexed.arguments(directive)[0] in words:
            words.update(lexed.arguments(directive))
    return any(lexed.starts[d.first] >= offset and lexed.arguments(d)[0] in words for d in changes)
