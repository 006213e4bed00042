"""The ranges of a shader's inputs, where the language or a firm habit settles them."""

import re
from functools import cached_property
from math import inf

from shadertool.glsl.check.model import Model
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.nodes import Variable
from shadertool.lint.values.intervals import SCREEN, Range

# The picture is taken to be a square, since what goes wrong on that goes wrong on any shape.
_SIDE = 1024.0
_SCREEN_SIZE = (
    r"(?i)[ui]?_?(?:(?:screen|canvas|viewport|window|render)_?(?:size|res|resolution)|resolution)"
)
_TEXTURE_COORDINATES = (
    r"(?i)(?:v|f|frag|vert|var|out|in)?_?(?:uv|st|tex(?:ture)?_?coord(?:inate)?s?)_?\d?"
)
_FRACTION = Range(0.5 / _SIDE, 1 - 0.5 / _SIDE, True, 0)


def _is_named_as_screen_size(name: str) -> bool:
    lowered = name.lower()  # most names are ruled out before the pattern is even compiled
    return ("res" in lowered or "size" in lowered) and bool(re.fullmatch(_SCREEN_SIZE, name))


class InputRanges:
    def __init__(self, model: Model) -> None:
        self._model = model

    def range_of(self, variable: Variable) -> tuple[Range, Range] | None:
        """The ranges of the variable's first two components, if they are known."""
        if variable.type.base != "float" or not variable.type.is_vector:
            return None
        if variable.name == "gl_FragCoord":
            found = Range(0.5, _SIDE - 0.5 if self._has_screen_size else inf, True, SCREEN)
        elif variable.storage == "uniform" and self._is_screen_size(variable):
            found = Range(_SIDE, _SIDE, True, SCREEN)
        elif variable.name == "gl_PointCoord" or self._is_texture_coordinate(variable):
            found = _FRACTION
        else:
            return None
        return found, found

    def _is_screen_size(self, uniform: Variable) -> bool:
        return _is_named_as_screen_size(uniform.name) or uniform in self._divisors_of_pixel

    @cached_property
    def _has_screen_size(self) -> bool:
        uniforms = (each.name for each in self._model.variables if each.storage == "uniform")
        return bool(self._divisors_of_pixel) or any(map(_is_named_as_screen_size, uniforms))

    @cached_property
    def _divisors_of_pixel(self) -> set[Variable]:
        """The uniforms that `gl_FragCoord.xy` is divided by."""
        model, found = self._model, set()
        pixel = model.builtins.get("gl_FragCoord")
        for at in pixel.uses if pixel else ():
            divisor = model.variable_at(at + 4)
            if divisor and divisor.storage == "uniform" and divisor.type.name == "vec2":
                if model.stream.joined(at + 1, at + 3, "") in (".xy/", ".st/"):
                    found.add(divisor)
        return found

    def _is_texture_coordinate(self, variable: Variable) -> bool:
        """Whether it is an input that is named as one, or that a texture is read at."""
        if variable.storage != "input" or variable.type.length != 2:
            return False
        return (
            bool(re.fullmatch(_TEXTURE_COORDINATES, variable.name)) or variable in self._looked_up
        )

    @cached_property
    def _looked_up(self) -> set[Variable | None]:
        model = self._model
        return {
            call.arguments[1].variable
            for call in model.builtin_calls
            if type(callee := call.callee) is Signature and callee.is_lookup
            if len(call.arguments) > 1
        }
