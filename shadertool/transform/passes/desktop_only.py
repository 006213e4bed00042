"""What desktop GLSL has, and the target has nothing like. Each is refused, with a way out."""

import re
from collections.abc import Iterator

from shadertool.errors import ShaderError
from shadertool.glsl import nodes as n
from shadertool.glsl.check.constants import whole_number
from shadertool.glsl.check.model import Model
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.dialect import DIALECTS
from shadertool.source.text import Edit
from shadertool.transform.working_copy import WorkingCopy

_CLIPPING = "pass the distance from the plane in a varying, and `discard` where it is negative"
_LACKED_BY_330 = {"gl_ClipVertex": "write the distance from each plane to `gl_ClipDistance`"}
_LACKED_BY_WEBGL_2 = {
    "noperspective": "multiply the value by `gl_Position.w` in the vertex shader, and by"
    " `gl_FragCoord.w` in the fragment shader",
    r"\w?sampler1D(Array)?(Shadow)?": "use a 2D texture that is one texel high",
    r"\w?sampler2DRect(Shadow)?": "use a 2D texture, and divide the coordinates by `textureSize`",
    r"\w?samplerBuffer": "use a 2D texture with `texelFetch`, or a uniform block",
    r"\w?sampler2DMS(Array)?": "resolve the samples into a 2D texture with `blitFramebuffer` first",
    "gl_PrimitiveID": "pass the number on from an attribute in a `flat` varying",
    "gl_ClipDistance|gl_ClipVertex|gl_MaxClipDistances": _CLIPPING,
    "noise[1-4]": "write a noise function of your own; most drivers give 0 for this one",
    "origin_upper_left": "subtract `gl_FragCoord.y` from the height, which you pass in a uniform",
    "pixel_center_integer": "subtract 0.5 from `gl_FragCoord.xy`",
    "index": "for blending with a second colour, draw in two passes",
}


def refuse_desktop_features(copy: WorkingCopy) -> Iterator[Edit]:
    """Raises ShaderError, which names the first use of each."""
    lacked = _LACKED_BY_WEBGL_2 if copy.target == "300es" else _LACKED_BY_330
    platform, found = DIALECTS[copy.target].platform, dict[str, str]()
    for variant in copy.variants:
        for at in sorted(_built_in_words(variant.model)):
            word = variant.model.tokens[at]
            for form in (each for each in lacked if re.fullmatch(each, word)):
                line = copy.line_of(variant.stream.span(at))
                found.setdefault(
                    form, f"{line} has `{word}`, which {platform} lacks: {lacked[form]}"
                )
        for name, each in variant.model.interface.attributes.items():
            if each.type.has_array and copy.target == "300es":
                what = f"{copy.line_of(variant.stream.span(each.at))} has an array of attributes"
                found.setdefault(name, f"{what}, which {platform} lacks: declare each by itself")
    if found:
        raise ShaderError("; ".join(found.values()))
    return iter(())


def _built_in_words(model: Model) -> Iterator[int]:
    """The tokens that are sampler types, qualifiers or built-ins, and not the shader's names."""
    keywords = model.dialect.keywords
    yield from model.stream.places_of(
        {e for e in keywords if e == "noperspective" or "sampler" in e}
    )
    yield from (each.uses[0] for each in model.builtins.values() if each.uses)
    yield from (each.at for each in model.calls.values() if isinstance(each.callee, Signature))
    for node in model.tree:
        if isinstance(node, n.Declaration):
            yield from (
                e.at for e in node.type.layout if not e.value or whole_number(model, e.value)
            )
