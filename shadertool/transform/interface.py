"""What the application has to know of a port: new names, and values that it now has to set."""

from typing import NamedTuple

from shadertool.glsl.clashes import taken_words
from shadertool.glsl.dialects.types import Type
from shadertool.glsl.nodes import Value
from shadertool.source.spelling import respelt
from shadertool.transform.working_copy import WorkingCopy


class Rename(NamedTuple):
    """A name by which the application finds something, and what it is in the port."""

    kind: str  # uniform, uniform block, attribute or macro
    old: str
    new: str


def interface_renames(copy: WorkingCopy) -> list[Rename]:
    found = {old: Rename(kind, old, copy.replacements[old]) for old, kind in copy.inputs.items()}
    if not copy.renames and not copy.field_renames:
        return list(found.values())
    for variant in copy.analysis.variants:
        for variable in variant.model.variables:
            if variable.storage in ("uniform", "input") and not variant.model.is_varying(variable):
                kind = "uniform" if variable.storage == "uniform" else "attribute"
                renamed = copy.renames.get(variable.name, variable.name)
                for old, new in _paths(copy, variable.name, renamed, variable.type):
                    found[old] = Rename(kind, old, new)
        for name in variant.model.interface.uniform_blocks:
            found[name] = Rename("uniform block", name, copy.renames.get(name, name))
    lexed = copy.lexed
    for directive in lexed.directives:
        if directive.name.startswith(("if", "elif")):
            for word in filter(copy.renames.__contains__, lexed.arguments(directive)):
                found.setdefault(word, Rename("macro", word, copy.renames[word]))
    return [each for each in found.values() if each.old != each.new]


def respelt_values(copy: WorkingCopy) -> dict[str, Value]:
    """The values that the port's uniforms have lost, under their new names."""
    renames = copy.renames | copy.field_renames
    return {respelt(name, renames): value for name, value in copy.initial_values.items()}


def _paths(copy: WorkingCopy, old: str, new: str, type: Type) -> list[tuple[str, str]]:
    found = [(old, new)] if old.rpartition(".")[2] != new.rpartition(".")[2] else []
    for name, field in type.item.fields.items():
        spelt = copy.field_renames.get(name, name)
        if type.item.base == "block" or taken_words([name], copy.dialect, copy.target):
            spelt = copy.renames.get(name, name)
        found += _paths(copy, f"{old}.{name}", f"{new}.{spelt}", field.type)
    return found
