"""Desktop GLSL sizes an array by the indices that are used with it."""

from collections.abc import Iterator

from shadertool.glsl.check.constants import fold, whole_number
from shadertool.glsl.check.model import Model
from shadertool.glsl.nodes import Variable
from shadertool.source.text import Edit
from shadertool.transform.working_copy import WorkingCopy


def size_arrays(copy: WorkingCopy) -> Iterator[Edit]:
    """An array that takes its size from a value gets it too, if a later pass takes that away."""
    sizes: dict[int, int] = {}
    others = [each.model for each in copy.partner.variants] if copy.partner else []
    for variant in copy.variants:
        for variable in variant.model.variables:
            declarator, declaration = variable.declarator, variable.declaration
            if not declarator or not declaration or _keeps_its_value(copy, variant.model, variable):
                continue
            for dimension in filter(None, (declaration.type.dimension, *declarator.dimensions)):
                if dimension.size is None:
                    at = copy.end(variant, dimension.first)
                    size = max(_size(variant.model, variable), *_shared_sizes(variable, others), 1)
                    sizes[at] = max(size, sizes.get(at, 0))
    return (Edit(at, at, str(size)) for at, size in sizes.items())


def _keeps_its_value(copy: WorkingCopy, model: Model, variable: Variable) -> bool:
    value = variable.declarator and variable.declarator.initializer
    if variable.storage == "uniform":
        return bool(value) and copy.target == "330"
    return bool(value and (variable.storage != "global" or fold(model, value) is not None))


def _size(model: Model, variable: Variable) -> int:
    indexes = filter(None, (model.indexes.get(at + 1) for at in variable.uses))
    ends = [(whole_number(model, each.index) or 0) + 1 for each in indexes]
    return variable.type.length or max(ends, default=0)


def _shared_sizes(variable: Variable, others: list[Model]) -> Iterator[int]:
    """Its size in the other stage, where it has to be the same."""
    for model in others if variable.storage in ("uniform", "input", "output") else ():
        shared = {**model.interface.uniforms, **model.interface.varyings}
        if variable.name in shared:
            yield _size(model, shared[variable.name])
