"""What OpenGL's fixed-function pipeline gave a shader becomes variables that it declares."""

from collections.abc import Iterator

from shadertool.glsl import nodes as n
from shadertool.glsl.check.storage import OF_VARYINGS
from shadertool.glsl.dialects import fixed_function
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.types import Storage
from shadertool.glsl.fixed_uses import (
    FixedVariable,
    can_split_coordinates,
    fixed_uses,
    fixed_variable,
)
from shadertool.glsl.variants import Variant
from shadertool.source.spelling import listed
from shadertool.source.text import Edit
from shadertool.transform.placing import (
    at_bottom_of,
    below_declarations,
    entries,
    first_use,
    whole_lines,
)
from shadertool.transform.working_copy import WorkingCopy

_TRANSFORM = "gl_ModelViewProjectionMatrix * gl_Vertex"


def replace_ftransform(copy: WorkingCopy) -> Iterator[Edit]:
    for variant in copy.variants:
        for call in variant.model.calls.values():
            if call.name == "ftransform" and isinstance(call.callee, Signature):
                is_alone = isinstance(variant.model.parent_of(call), n.Assign | None)
                text = _TRANSFORM if is_alone else f"({_TRANSFORM})"
                yield copy.replaced(variant, call.at, call.last, text)


def clamp_colours(copy: WorkingCopy) -> Iterator[Edit]:
    """OpenGL clamped the colours that a vertex shader wrote, before it interpolated them."""
    used = {
        name for e in copy.variants for name, builtin in e.model.builtins.items() if builtin.uses
    }
    lines = [
        f"{name} = clamp({name}, 0.0, 1.0);" for name in fixed_function.COLOURS if name in used
    ]
    for variant, definition, body in entries(copy) if lines else ():
        yield at_bottom_of(copy, variant, body, lines)
        for jump in variant.model.jumps:
            if jump.keyword == "return" and definition.first < jump.first < definition.last:
                text = f"{{ {' '.join(lines)} return; }}"
                yield copy.replaced(variant, jump.first, jump.last, text)


def declare_fixed_variables(copy: WorkingCopy) -> Iterator[Edit]:
    partner = copy.partner.origin.analysis.variants if copy.partner else ()
    originals = [each.model for each in (*copy.origin.analysis.variants, *partner)]
    by_element = can_split_coordinates(originals)
    names: dict[FixedVariable, str] = {}
    for variant in copy.variants:
        for variable, node in fixed_uses(variant.model, by_element):
            name = names[variable] = copy.namer.fresh(variable.declared_name)
            if type(node) is n.Name:  # wherever it is spelt, even in a macro
                yield copy.respelt(variant.stream.origins[node.at], name)
            else:
                yield _element(copy, variant, node, name)
    for variant in partner if copy.stage == "vertex" else ():
        for variable, _ in fixed_uses(variant.model, by_element):
            if variable.kind == "varying":  # or else the stages would not link
                names[variable] = copy.namer.fresh(variable.declared_name)
    qualifiers: dict[str, str] = {}
    for variant, declaration, variable in _declared_again(copy):
        words = [word for _, word in declaration.type.qualifiers if word in OF_VARYINGS]
        qualifiers[variable.name] = "".join(word + " " for word in words)
        yield copy.removed(variant, declaration.first, declaration.last)
    yield from _declarations(copy, names, qualifiers)
    _tell(copy, names)


def _element(copy: WorkingCopy, variant: Variant, node: n.Expression, name: str) -> Edit:
    """Renames `gl_TexCoord[0]` where it is spelt, if that is in one place."""
    (first, last), lexed = n.extent(node), copy.lexed
    start, end = variant.stream.origins[first], variant.stream.origins[last]
    if end - start == last - first:
        return Edit(lexed.starts[start], lexed.ends[end], name)
    return copy.replaced(variant, first, last, name)


def _declared_again(copy: WorkingCopy) -> Iterator[tuple[Variant, n.Declaration, FixedVariable]]:
    """The declarations that give a built-in varying a size or an interpolation."""
    for variant in copy.variants:
        for node in variant.model.tree:
            if isinstance(node, n.Declaration) and len(node.declarators) == 1:
                if variable := fixed_variable(node.declarators[0].name, copy.stage):
                    yield variant, node, variable


def _declarations(
    copy: WorkingCopy, names: dict[FixedVariable, str], qualifiers: dict[str, str]
) -> Iterator[Edit]:
    types = {each.type.item.name for each in names} | copy.lexed.words
    structs = {
        copy.namer.fresh(name.removeprefix("gl_")): struct
        for name, struct in fixed_function.STRUCTS.items()
        if name in types
    }
    spellings = {struct.name: name for name, struct in structs.items()} | {
        name: str(each.value) for name, each in fixed_function.VARIABLES.items() if each.value
    }
    yield from copy.lexed.respelling(spellings)
    varying: Storage = "output" if copy.stage == "vertex" else "input"
    storages: dict[str, Storage] = {"attribute": "input", "uniform": "uniform", "varying": varying}
    variables = [
        {
            "builtin": each.name,
            "storage": qualifiers.get(each.name.partition("[")[0], "")
            + copy.dialect.spelling(storages[each.kind], copy.stage),
            "type": spellings.get(each.type.item.name, each.type.item.name),
            "name": name + (f"[{each.type.length}]" if each.type.base == "array" else ""),
        }
        for each, name in sorted(names.items(), key=lambda pair: pair[1])
    ]
    if variables or structs:
        limit = first_use(copy, [*fixed_function.VARIABLES, *fixed_function.STRUCTS])
        text = copy.render("fixed_function.glsl", structs=structs, variables=variables)
        yield whole_lines(copy, below_declarations(copy, limit), text)


def _tell(copy: WorkingCopy, names: dict[FixedVariable, str]) -> None:
    copy.replacements |= {each.name: name for each, name in names.items()}
    copy.inputs |= {
        each.name: each.kind for each in sorted(names, key=str) if each.kind != "varying"
    }
    if copy.inputs:
        copy.notes.append("OpenGL filled in the `gl_` inputs, and now the application has to")
    passed = [
        f"`{each.name}` is now `{name}`" for each, name in names.items() if each.kind == "varying"
    ]
    if passed and (copy.stage == "vertex" or not copy.partner):
        other = "fragment shader to read" if copy.stage == "vertex" else "vertex shader to write"
        need = "" if copy.partner else f"; it needs a {other} that"
        copy.notes.append(f"between the stages, {listed(sorted(passed), len(passed))}{need}")
