"""A second way to draw an original, for when Mesa refuses it or the first picture is in doubt."""

from shadertool.glsl.dialects.words import PRECISIONS
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.source.text import Edit, apply_edits

# For the packing functions, and for samplers that are indexed in a loop which a host unrolls.
_IN_PLACE_OF_300_ES = """330 core
#extension GL_ARB_shading_language_packing : enable
#extension GL_ARB_gpu_shader5 : enable"""
_LENIENCE = "#extension GL_ARB_shading_language_420pack : enable"
_GPU_SHADER_4 = "GL_EXT_gpu_shader4"
_IN_DESKTOP_GLSL = {
    **dict.fromkeys(PRECISIONS, ""),
    "gl_FragDepthEXT": "gl_FragDepth",
    "gl_MaxVaryingVectors": "(gl_MaxVaryingFloats / 4)",
}


def as_desktop_glsl(text: str) -> str:
    """ES 1.00 grew out of desktop GLSL 1.20, and ES 3.00 out of 3.30. Their words mean the same.

    The text has been through the preprocessor. One of desktop GLSL is only made more lenient.
    """
    lexed = Lexed.of_text(text)
    version = lexed.directives[0] if lexed.directives else None
    if not version or lexed.arguments(version) not in (["100"], ["300", "es"]):
        return _more_lenient(lexed)
    start, end = lexed.starts[version.first + 2], lexed.ends[version.stop - 1]
    if lexed.arguments(version) != ["100"]:
        return apply_edits(text, [Edit(start, end, _IN_PLACE_OF_300_ES)])
    dropped = [(each.first, each.stop - 1) for each in lexed.directives if each.name == "extension"]
    dropped += [(at, lexed.tokens.index(";", at)) for at in lexed.places("precision")]
    edits = [Edit(lexed.starts[first], lexed.ends[last], "") for first, last in dropped]
    edits += [Edit(start, end, "120"), *lexed.respelling(_IN_DESKTOP_GLSL, ("precision",))]
    return apply_edits(text, edits)


def _more_lenient(lexed: Lexed) -> str:
    """Other drivers convert the value of a `return`, and have `GL_EXT_gpu_shader4` in GLSL 1.20."""
    edits = []
    for each in lexed.directives:
        words, end = lexed.arguments(each), lexed.ends[each.stop - 1]
        if each.name == "version" and "es" not in words:
            version = max(words[0], "130") if _GPU_SHADER_4 in lexed.words else words[0]
            profile = " ".join([version, *words[1:]])
            edits.append(Edit(lexed.starts[each.first + 2], end, f"{profile}\n{_LENIENCE}"))
        elif each.name == "extension" and words[:1] == [_GPU_SHADER_4]:
            edits.append(Edit(lexed.starts[each.first], end, ""))
    return apply_edits(lexed.excerpt.text, edits)
