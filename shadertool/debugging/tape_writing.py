"""The GLSL that gets a trace's rows onto the tape, which `rendering/tape.py` describes.

The plain way is to store each row. But the renderer inlines every call, and its time to compile
grows with the square of the number of stores. So a large fragment shader is replayed instead. The
traced fragment stores only its inputs. Then the fragments around it all run with those inputs.
Each draws a number, holds on to the row with that number as it goes by, and stores it at the end.
"""

from functools import cache

from shadertool.debugging.instrumenting import Instrumenter, vectors_in
from shadertool.glsl.check.model import Model
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.types import VECTORS, Type
from shadertool.glsl.nodes import UserFunction, Variable
from shadertool.support.templating import templates

_MOST_STORED = 200  # statements, with every call inlined
_ROWS_FOR_A_STATEMENT = 60  # with more, a replay takes longer than compiling the stores


def most_replayed(model: Model) -> int:
    """Up to how many rows a replay is the quicker way; 0 if it never is, or cannot be done."""

    @cache
    def statements(function: UserFunction) -> int:
        node = function.definition or function.node
        own = model.stream.count(";", node.first, node.last)
        return own + sum(statements(callee) for _, callee in function.calls)

    if model.stage != "fragment" or not model.main or statements(model.main) <= _MOST_STORED:
        return 0
    if any(each.block or not each.type.item.is_basic for each in _inputs(model)):
        return 0
    return statements(model.main) * _ROWS_FOR_A_STATEMENT // (2 if _takes_derivatives(model) else 1)


class TapeWriter:
    def __init__(self, stage: Instrumenter, replays: bool) -> None:
        self._stage, self._replays = stage, replays
        self.first_row = 1  # of the steps
        derives = _takes_derivatives(stage.model)
        text = templates().render("tape.glsl", stage=stage.stage, replays=replays, derives=derives)
        stage.define("tape", text)
        stage.opening = "shadertool_begin();"
        for variable in _inputs(stage.model) if replays else ():
            self._replace_input(variable)

    @property
    def finish(self) -> str:
        model = self._stage.model
        depths = [each for each in ("gl_FragDepth", "gl_FragDepthEXT") if each in model.builtins]
        depth = "0.0" if model.stage == "vertex" else next(iter(depths), "gl_FragCoord.z")
        colours = [name for name, type in self._stage.outputs if type is VECTORS["float"][4]]
        return f"shadertool_finish({depth}, {next(iter(colours), 'vec4(0.0)')});"

    def row(self, words: list[str]) -> str:
        """A statement that writes one to four words."""
        size = len(words)
        value, part = f"{VECTORS['uint'][size]}({', '.join(words)})", "xyzw"[:size]
        if not self._replays:
            return f"shadertool_rows[min(shadertool_at++, shadertool_end)].{part} = {value};"
        held, is_mine = f"shadertool_held.{part}", "shadertool_at++ == shadertool_mine"
        return f"{held} = mix({held}, {value}, {VECTORS['bool'][size]}({is_mine}));"

    def _replace_input(self, variable: Variable) -> None:
        stage, copy, type = (
            self._stage,
            f"shadertool_input_{variable.name.strip('_')}",
            variable.type,
        )
        size = f"[{type.length}]" if type.base == "array" else ""
        stage.define(copy, f"{variable.precision or ''} {type.item} {copy}{size};")
        for at in variable.uses:
            stage.texts[at] = copy
        for part, vector in vectors_in("", type):
            stage.opening += f"{copy}{part} = {self._replayer(vector)}({variable.name}{part});"
            self.first_row += 3

    def _replayer(self, type: Type) -> str:
        """A helper that passes an input through the tape, with its slopes if it is a float."""
        padding, part = ", 0" * (4 - type.length), "xyzw"[: type.length]
        if type.base == "float":
            rows = [
                f"uintBitsToFloat(shadertool_input(floatBitsToUint(vec4({each}{padding}))).{part})"
                for each in ("own", "dFdx(own)", "dFdy(own)")
            ]
            code = (
                f"{type} value = {rows[0]}, across = {rows[1]}, up = {rows[2]};"
                " return value + across * shadertool_offset.x + up * shadertool_offset.y;"
            )
        else:
            code = (
                f"shadertool_at += 2u; return {type}(shadertool_input(uvec4(own{padding})).{part});"
            )
        return self._stage.define(f"replayed_{type}", f"{type} $({type} own) {{ {code} }}")


def _inputs(model: Model) -> list[Variable]:
    variables = dict.fromkeys([*model.variables, *model.builtins.values()])
    return [each for each in variables if each.storage == "input" and each.uses]


def _takes_derivatives(model: Model) -> bool:
    callees = (each.callee for each in model.calls.values())
    return any(isinstance(each, Signature) and each.takes_derivatives for each in callees)
