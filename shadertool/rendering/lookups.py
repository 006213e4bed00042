"""A texture lookup at NaN gives some texel, and another driver gives another one."""

from collections.abc import Sequence

from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.rendering.drawing import Drawing
from shadertool.source.text import Edit, apply_edits

_LOOKUPS = {"texture2D": ("sampler2D", "vec2"), "textureCube": ("samplerCube", "vec3")}
_RISKS = frozenset("/ /= normalize pow sqrt inversesqrt log log2 asin acos atan tan mod".split())
_NOUGHT = "shadertool_nought"  # a uniform, since a compiler would fold a constant zero away


def may_hide_nan(tokens: Sequence[str]) -> bool:
    return not _RISKS.isdisjoint(tokens) and not _LOOKUPS.keys().isdisjoint(tokens)


def passing_nan_on(drawing: Drawing) -> Drawing:
    """The same ES 1.00 drawing, with lookups that give NaN where their coordinate has one."""
    version, _, code = drawing.fragment.partition("\n")
    lexed = Lexed.of_text(code)
    starts = [lexed.starts[at] for name in _LOOKUPS for at in lexed.places(name)]
    code = apply_edits(code, [Edit(start, start, "shadertool_") for start in starts])
    top = f"uniform highp float {_NOUGHT};"
    for name, (sampler, vector) in _LOOKUPS.items():
        for parameter, argument in (("", ""), (", highp float bias", ", bias")):
            top += (
                f"highp vec4 shadertool_{name}(highp {sampler} s, highp {vector} p{parameter})"
                f"{{ return {name}(s, p{argument}) + {_NOUGHT} * dot(p, {vector}(1.0)); }}"
            )
    interface = drawing.interface._replace(roles=drawing.interface.roles | {_NOUGHT: "zero"})
    return drawing._replace(fragment=f"{version}\n{top}\n{code}", interface=interface)
