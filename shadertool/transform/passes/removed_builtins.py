"""Built-in variables and constants that have another name in the target."""

from collections.abc import Iterator

from shadertool.source.text import Edit
from shadertool.transform.working_copy import WorkingCopy

_SPELLINGS = {
    "300es": {
        "gl_FragDepthEXT": "gl_FragDepth",
        "gl_MaxVaryingVectors": "gl_MaxFragmentInputVectors",
        "gl_MaxVaryingFloats": "(gl_MaxFragmentInputVectors * 4)",
        "gl_MaxVaryingComponents": "(gl_MaxFragmentInputVectors * 4)",
        **{
            f"gl_Max{each}Components": f"(gl_Max{each}Vectors * 4)"
            for each in ("VertexUniform", "FragmentUniform", "VertexOutput", "FragmentInput")
        },
    },
    "330": {
        "gl_FragDepthEXT": "gl_FragDepth",
        "gl_MaxVaryingVectors": "(gl_MaxVaryingComponents / 4)",
        "gl_MaxVertexUniformVectors": "(gl_MaxVertexUniformComponents / 4)",
        "gl_MaxFragmentUniformVectors": "(gl_MaxFragmentUniformComponents / 4)",
        "gl_MaxVertexOutputVectors": "(gl_MaxVertexOutputComponents / 4)",
        "gl_MaxFragmentInputVectors": "(gl_MaxFragmentInputComponents / 4)",
    },
}


def replace_removed_builtins(copy: WorkingCopy) -> Iterator[Edit]:
    spellings = _SPELLINGS[copy.target]
    yield from copy.lexed.respelling(
        {old: spellings[old] for old in spellings.keys() & copy.dialect.variables}
    )
