"""What may be assigned to."""

from shadertool.glsl import nodes as n
from shadertool.glsl.check.context import Checker
from shadertool.glsl.dialects.types import ERROR
from shadertool.glsl.nodes import Variable, Write

_READ_ONLY = {
    "const": "it is a constant",
    "const in": "it is a `const` parameter",
    "uniform": "uniforms are set by the page",
    "input": "it is an input",
}


def record_write(c: Checker, target: n.Expression, cause: n.Expression, also_reads: bool) -> None:
    name = target if type(target) is n.Name else _name_inside(c, target, cause)
    if name is None or (variable := name.variable) is None:
        return
    variable.writes.append(Write(name.at, target, cause, also_reads, c.conditional > 0))
    if variable.storage in _READ_ONLY or variable.type.has_sampler:
        if reason := _why_read_only(c, variable, target):
            hint = "copy it into a local variable and change that"
            message = f"`{variable.name}` cannot be changed: {reason}"
            related = c.place(variable.at, "declared here")
            c.report_on("not-assignable", message, name, hint, related=related)


def _name_inside(c: Checker, target: n.Expression, cause: n.Expression) -> n.Name | None:
    """The variable of which the target is a part."""
    node = target
    while type(node) is not n.Name:
        has_error = node.type is ERROR
        if not isinstance(node, (n.Member, n.Index, n.Group)):
            if not has_error:
                hint = "to compare, write `==`" if cause.operator == "=" else ""
                c.report_on("not-assignable", f"`{c.code(target)}` is not a variable", target, hint)
            return None
        inner, letters = node.inner if isinstance(node, n.Group) else node.base, node.name
        if len(set(letters)) < len(letters) and inner.type.is_vector and not has_error:
            c.report("not-assignable", f"`.{letters}` would set one component twice", node.at)
        node = inner
    return node


def _why_read_only(c: Checker, variable: Variable, target: n.Expression) -> str | None:
    if variable.type is ERROR:
        return None
    if variable.storage == "input" and not variable.is_builtin:
        if c.model.stage == "vertex":
            return "attributes are set by the page"
        return "a fragment shader can only read varyings"
    if target.type.item.base == "sampler":
        return "samplers are set by the page"
    return _READ_ONLY.get(variable.storage)
