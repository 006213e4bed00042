"""The shader at one place in a file, and what its analysis knows about that place."""

from shadertool.glsl.names.caret import Caret
from shadertool.project.loading import Loaded
from shadertool.project.program import Shader


class Cursor(Caret):
    def __init__(self, loaded: Loaded, shader: Shader, offset: int, inside: int) -> None:
        super().__init__(shader.analysis, inside)
        self.loaded, self.shader, self.offset = loaded, shader, offset


def cursor_at(loaded: Loaded, offset: int) -> Cursor | None:
    """Text that is spliced into a shader is best understood as a part of that shader."""
    for shader in sorted(loaded.shaders, key=lambda each: each.is_library):
        if (inside := shader.code.lexed.excerpt.offset_of(loaded.file, offset)) is not None:
            return Cursor(loaded, shader, offset, inside)
    return None
