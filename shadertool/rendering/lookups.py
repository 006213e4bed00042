"""A texture lookup at NaN gives some texel, and another driver gives another one."""

from collections.abc import Iterator, Sequence

from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.rendering.drawing import Drawing
from shadertool.source.text import apply_edits

_COORDINATES = {
    "2D": "vec2",
    "Cube": "vec3",
    "3D": "vec3",
    "2DArray": "vec3",
    "2DShadow": "vec3",
    "CubeShadow": "vec4",
    "2DArrayShadow": "vec4",
}
_IN_ES_100 = {"texture2D": "sampler2D", "textureCube": "samplerCube"}
_IN_ES_300 = ("texture", "textureLod")
_RISKS = frozenset("/ /= normalize pow sqrt inversesqrt log log2 asin acos atan tan mod".split())
_NOUGHT = "shadertool_nought"  # a uniform, since a compiler would fold a constant zero away


def may_hide_nan(tokens: Sequence[str]) -> bool:
    return not _RISKS.isdisjoint(tokens) and not {*_IN_ES_100, *_IN_ES_300}.isdisjoint(tokens)


def passing_nan_on(drawing: Drawing) -> Drawing:
    """The same GLSL ES drawing, with lookups that give NaN where their coordinate has one."""
    head, precision, code = drawing.fragment.partition("precision highp float;")
    lexed = Lexed.of_text(code)
    if head.startswith("#version 100"):
        lookups = list(_IN_ES_100.items())
    else:
        samplers = [f"{base}sampler{shape}" for base in ("", "i", "u") for shape in _COORDINATES]
        lookups = [(name, each) for name in _IN_ES_300 for each in samplers if each in lexed.words]
    code = apply_edits(code, lexed.respelling({name: f"shadertool_{name}" for name, _ in lookups}))
    wrappers = "".join(each for lookup in lookups for each in _wrappers(*lookup))
    fragment = f"{head}{precision} uniform highp float {_NOUGHT}; {wrappers}{code}"
    interface = drawing.interface._replace(roles=drawing.interface.roles | {_NOUGHT: "zero"})
    return drawing._replace(fragment=fragment, interface=interface)


def _wrappers(name: str, sampler: str) -> Iterator[str]:
    """One wrapper without a bias or a level and one with, where the sampler has those forms."""
    prefix, _, shape = sampler.partition("sampler")
    vector, result = _COORDINATES[shape], "float" if "Shadow" in shape else f"{prefix}vec4"
    nan = "" if prefix else f" + {_NOUGHT} * dot(p, {vector}(1.0))"  # an integer has no NaN
    forms = [] if name == "textureLod" else [("", "")]
    if shape != "2DArrayShadow" and (name, shape) != ("textureLod", "CubeShadow"):
        forms.append((", highp float level", ", level"))
    for parameter, argument in forms:
        yield (
            f"highp {result} shadertool_{name}(highp {sampler} s, highp {vector} p{parameter})"
            f"{{ return {name}(s, p{argument}){nan}; }}"
        )
