"""Browsers take `;` as the statement after the last label of a `switch`, and glslang does not."""

from collections.abc import Iterator

from shadertool.glsl import nodes as n
from shadertool.source.text import Edit
from shadertool.transform.working_copy import WorkingCopy


def remove_empty_cases(copy: WorkingCopy) -> Iterator[Edit]:
    for variant in copy.variants:
        for switch in variant.model.switches:
            statements = switch.body.statements
            labels = [at for at, each in enumerate(statements) if isinstance(each, n.Label)]
            if labels and all(map(_does_nothing, statements[labels[-1] + 1 :])):
                # In front of the brace, where it also follows what other configurations add.
                closing = copy.start(variant, switch.body.last)
                yield Edit(closing, closing, "break; ")


def _does_nothing(statement: n.Statement) -> bool:
    if isinstance(statement, n.Block):
        return all(map(_does_nothing, statement.statements))
    if isinstance(statement, n.Declaration):
        return not any(each.initializer for each in statement.declarators)
    return isinstance(statement, n.ExpressionStatement) and statement.expression is None
