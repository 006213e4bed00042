"""The qualifiers that desktop GLSL is lenient about: their order, `layout`, and `flat`."""

from collections.abc import Iterator

from shadertool.glsl import nodes as n
from shadertool.glsl.check.typenames import QUALIFIER_ORDER
from shadertool.glsl.dialects.builtins import COLOUR_OUTPUTS
from shadertool.glsl.dialects.types import INTEGERS
from shadertool.glsl.variants import Variant
from shadertool.source.text import Edit
from shadertool.transform.working_copy import WorkingCopy

_Qualified = n.Declaration | n.InterfaceBlock | n.DefaultLayout
_THROUGH_THE_API = {
    "location": "ask for it with `getUniformLocation`",
    "binding": "set it with `uniform1i` or `uniformBlockBinding`",
}


def sort_qualifiers(copy: WorkingCopy) -> Iterator[Edit]:
    for variant in copy.variants:
        for written in _qualified_types(variant):
            words = written.qualifiers
            ordered = sorted(words, key=lambda token: QUALIFIER_ORDER[token[1]])
            if ordered != words:
                extents = [(at, _last_of(variant, at)) for at, _ in ordered]
                parts = [
                    copy.text[copy.start(variant, a) : copy.end(variant, b)] for a, b in extents
                ]
                yield copy.replaced(variant, written.first, written.at - 1, " ".join(parts))


def _qualified_types(variant: Variant) -> Iterator[n.TypeName]:
    for node in variant.model.tree:
        if isinstance(node, n.Declaration | n.InterfaceBlock):
            yield node.type
            yield from (member.type for member in node.type.members or ())
        elif isinstance(node, n.Function):
            yield from (parameter.type for parameter in node.parameters)


def _last_of(variant: Variant, qualifier: int) -> int:
    stream = variant.stream
    return (
        next(stream.places(")", qualifier)) if stream.tokens[qualifier] == "layout" else qualifier
    )


def remove_idle_outputs(copy: WorkingCopy) -> Iterator[Edit]:
    """An output that is declared and never used may stand beside `gl_FragColor`."""
    outputs = [
        (each, output) for each in copy.variants for output in each.model.stored_as("output")
    ]
    used = {output.name for _, output in outputs if output.uses}
    for variant, output in outputs:
        whole, is_built_in = output.declaration, variant.model.builtins.keys() & COLOUR_OUTPUTS
        if is_built_in and whole and used.isdisjoint(each.name for each in whole.declarators):
            yield copy.removed(variant, whole.first, whole.last)


def split_outputs(copy: WorkingCopy) -> Iterator[Edit]:
    """A location is for one variable, so `out vec4 a, b;` becomes two declarations."""
    for variant in copy.variants if copy.stage == "fragment" else ():
        for output in variant.model.stored_as("output"):
            if (whole := output.declaration) and output.declarator is not whole.declarators[0]:
                head = copy.text[
                    copy.start(variant, whole.first) : copy.end(variant, whole.type.last)
                ]
                yield Edit(
                    copy.start(variant, output.at - 1), copy.start(variant, output.at), f"; {head} "
                )


def locate_outputs(copy: WorkingCopy) -> Iterator[Edit]:
    """OpenGL lets the application place the colour outputs. WebGL wants that in the shader."""
    locations: dict[int, tuple[int, str]] = {}
    for variant in copy.variants if copy.stage == "fragment" else ():
        outputs = variant.model.stored_as("output")
        for output, location in variant.model.output_locations.items():
            if output.location is None and output.declaration and len(outputs) > 1:
                at = copy.start(variant, output.declaration.first)
                locations[at] = max((location, output.name), locations.get(at, (0, "")))
    for at, (location, _) in locations.items():
        yield Edit(at, at, f"layout(location = {location}) ")
    if locations:
        placed = ", ".join(f"`{name}` to {at}" for at, name in sorted(locations.values()))
        copy.notes.append(
            f"its outputs go to the draw buffers in their order ({placed}),"
            " since WebGL has no `glBindFragDataLocation`"
        )


def flatten_whole_numbers(copy: WorkingCopy) -> Iterator[Edit]:
    """In GLSL ES the vertex stage has to say `flat` too, even if nothing reads the varying."""
    for variant in copy.variants:
        for variable in variant.model.interface.varyings.values():
            is_whole = variable.type.item.base in INTEGERS
            if is_whole and variable.interpolation != "flat" and variable.declaration:
                words = variable.declaration.type.qualifiers
                at = copy.start(
                    variant, next(at for at, e in words if e not in ("layout", "invariant"))
                )
                yield Edit(at, at, "flat ")


def remove_desktop_layouts(copy: WorkingCopy) -> Iterator[Edit]:
    for variant in copy.variants:
        for node in variant.model.tree:
            if not isinstance(node, _Qualified):
                continue
            if _is_builtin_input(node) and copy.target == "300es":
                yield copy.removed(variant, node.first, node.last)
            elif node.type.layout:
                yield from _layout(copy, variant, node)


def _is_builtin_input(node: _Qualified) -> bool:
    declarators = node.declarators if isinstance(node, n.Declaration) else []
    return [each.name for each in declarators] in (["gl_FragCoord"], ["gl_ClipDistance"])


def _layout(copy: WorkingCopy, variant: Variant, node: _Qualified) -> Iterator[Edit]:
    items = node.type.layout
    written = [
        item.name + (f" = {copy.source(variant, item.value)}" if item.value else "")
        for item in items
    ]
    kept = [
        name + text[len(name) :] if item.value else name
        for item, text in zip(items, written, strict=True)
        if (name := _kept_name(copy, variant, node, item))
    ]
    if kept != written:
        first = next(at for at, word in node.type.qualifiers if word == "layout")
        last = _last_of(variant, first)
        if kept:
            yield copy.replaced(variant, first, last, f"layout({', '.join(kept)})")
        else:
            yield Edit(copy.start(variant, first), copy.start(variant, last + 1), "")


def _kept_name(copy: WorkingCopy, variant: Variant, node: _Qualified, item: n.LayoutItem) -> str:
    """Empty if the target lacks the item."""
    name, words = item.name.lower(), [word for _, word in node.type.qualifiers]
    if "uniform" in words and name in _THROUGH_THE_API and item.value:
        owner = node.declarators[0].name if isinstance(node, n.Declaration) else node.type.name
        number = variant.model.tokens[item.value.at]
        copy.notes.append(f"`{owner}` no longer has the {name} {number}; {_THROUGH_THE_API[name]}")
        return ""
    if name == "location" and ("out" if copy.stage == "vertex" else "in") in words:
        return ""
    if copy.target == "300es":
        return {"index": "", "shared": "std140", "packed": "std140"}.get(name, name)
    return name
