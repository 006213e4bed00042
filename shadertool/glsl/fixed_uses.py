"""Where a shader uses the built-in variables of OpenGL's fixed-function pipeline."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from shadertool.glsl import nodes as n
from shadertool.glsl.check.model import Model
from shadertool.glsl.dialects import fixed_function
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.fixed_function import FRONT_COLOURS, TEXTURE_COORDINATES
from shadertool.glsl.dialects.types import Stage, Type


class FixedVariable(NamedTuple):
    """One of those built-ins, or one element of `gl_TexCoord`."""

    name: str  # a varying has the name under which the vertex stage writes it
    type: Type
    kind: str  # attribute, uniform or varying

    @property
    def declared_name(self) -> str:
        """What it is called where it has to be declared: `a_Vertex`, `u_Fog`, `v_TexCoord0`."""
        plain = self.name.removeprefix("gl_").replace("[", "").replace("]", "")
        return f"{self.kind[0]}_{plain.removeprefix('Front') if self.kind == 'varying' else plain}"


def fixed_variable(name: str, stage: Stage) -> FixedVariable | None:
    """None for a constant, for `gl_ClipVertex`, and for any other name."""
    builtin = fixed_function.VARIABLES.get(name)
    if not builtin or builtin.storage == "const" or name == "gl_ClipVertex":
        return None
    if builtin.storage == "uniform":
        return FixedVariable(name, builtin.type, "uniform")
    if builtin.storage == "input" and stage == "vertex":
        return FixedVariable(name, builtin.type, "attribute")
    return FixedVariable(FRONT_COLOURS.get(name, name), builtin.type, "varying")


def fixed_uses(model: Model, by_element: bool) -> Iterator[tuple[FixedVariable, n.Expression]]:
    """With `by_element`, `gl_TexCoord[1]` is a variable of its own if its index is a number."""
    if not model.dialect.has(Feature.FIXED_FUNCTION):
        return
    for name, builtin in model.builtins.items():
        if variable := fixed_variable(name, model.stage):
            for at in builtin.uses:
                index = model.indexes.get(at + 1)
                if by_element and name == TEXTURE_COORDINATES and index and _is_plain(model, index):
                    element = f"{name}[{model.tokens[index.index.at]}]"
                    yield FixedVariable(element, index.type, "varying"), index
                else:
                    yield variable, model.names[at]


def _is_plain(model: Model, index: n.Index) -> bool:
    """Whether the index is a digit, and no macro, which may be another one elsewhere."""
    at, stream = index.index.at, model.stream
    return (
        len(model.tokens[at]) == 1
        and model.tokens[at].isdigit()
        and stream.origins[at] == stream.origins[index.at] + 1
    )


def can_split_coordinates(models: Iterable[Model]) -> bool:
    """Whether `gl_TexCoord` is never needed as an array."""
    uses = (each for model in models for each, _ in fixed_uses(model, by_element=True))
    return all(each.name != TEXTURE_COORDINATES for each in uses)
