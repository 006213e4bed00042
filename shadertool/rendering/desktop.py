"""A second way to draw an original, for when Mesa refuses it or the first picture is in doubt."""

from shadertool.glsl.dialects.words import PRECISIONS
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.source.text import apply_edits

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
    version = lexed.version
    if not version or lexed.arguments(version) not in (["100"], ["300", "es"]):
        return _more_lenient(lexed)
    number = version.subject_at, version.last
    if version.subject != "100":
        return apply_edits(text, [lexed.replacing(*number, _IN_PLACE_OF_300_ES)])
    dropped = [(each.first, each.last) for each in lexed.directives_named("extension")]
    dropped += [(at, lexed.statement_end(at)) for at in lexed.places("precision")]
    edits = [lexed.replacing(first, last, "") for first, last in dropped]
    edits += [lexed.replacing(*number, "120"), *lexed.respelling(_IN_DESKTOP_GLSL, ("precision",))]
    return apply_edits(text, edits)


def _more_lenient(lexed: Lexed) -> str:
    """Other drivers convert the value of a `return`, and have `GL_EXT_gpu_shader4` in GLSL 1.20."""
    edits = []
    for each in lexed.directives:
        words = lexed.arguments(each)
        if each.name == "version" and "es" not in words:
            version = max(words[0], "130") if _GPU_SHADER_4 in lexed.words else words[0]
            profile = " ".join([version, *words[1:]])
            edits.append(lexed.replacing(each.subject_at, each.last, f"{profile}\n{_LENIENCE}"))
        elif each.name == "extension" and each.subject == _GPU_SHADER_4:
            edits.append(lexed.replacing(each.first, each.last, ""))
    return apply_edits(lexed.excerpt.text, edits)
