"""A second way to draw an original, for when Mesa refuses it or the first picture is in doubt."""

from shadertool.glsl.dialects.words import PRECISIONS
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.source.text import Edit, apply_edits

# For the packing functions, and for samplers that are indexed in a loop which a host unrolls.
_IN_PLACE_OF_300_ES = """330 core
#extension GL_ARB_shading_language_packing : enable
#extension GL_ARB_gpu_shader5 : enable"""
_IN_DESKTOP_GLSL = {
    **dict.fromkeys(PRECISIONS, ""),
    "gl_FragDepthEXT": "gl_FragDepth",
    "gl_MaxVaryingVectors": "(gl_MaxVaryingFloats / 4)",
}


def as_desktop_glsl(text: str) -> str:
    """ES 1.00 grew out of desktop GLSL 1.20, and ES 3.00 out of 3.30. Their words mean the same.

    The text has been through the preprocessor. One of another version stays as it is.
    """
    lexed = Lexed.of_text(text)
    version = lexed.directives[0] if lexed.directives else None
    if not version or lexed.arguments(version) not in (["100"], ["300", "es"]):
        return text
    start, end = lexed.starts[version.first + 2], lexed.ends[version.stop - 1]
    if lexed.arguments(version) != ["100"]:
        return apply_edits(text, [Edit(start, end, _IN_PLACE_OF_300_ES)])
    dropped = [(each.first, each.stop - 1) for each in lexed.directives if each.name == "extension"]
    dropped += [(at, lexed.tokens.index(";", at)) for at in lexed.places("precision")]
    edits = [Edit(lexed.starts[first], lexed.ends[last], "") for first, last in dropped]
    edits += [Edit(start, end, "120"), *lexed.respelling(_IN_DESKTOP_GLSL, ("precision",))]
    return apply_edits(text, edits)
