"""Links the stages that a script brings together from several files."""

from collections.abc import Callable, Iterator
from functools import cache

from shadertool.extract.scripts.deliveries import HeldShader
from shadertool.formats.suffixes import sibling_paths
from shadertool.project.program import Shader
from shadertool.source.text import SourceFile


def shaders_of(
    pairs: list[tuple[HeldShader, HeldShader]], shaders_in: Callable[[SourceFile], list[Shader]]
) -> Iterator[tuple[Shader, Shader]]:
    """The pairs whose stages are whole and sound, and reach the linker just as they are written."""

    @cache
    def by_text(file: SourceFile) -> dict[str, Shader]:
        sound = (each for each in shaders_in(file) if each.analysis.is_whole and not each.errors)
        return {each.snippet.excerpt.text.strip(): each for each in sound if each.file is file}

    for pair in dict.fromkeys(pairs):
        paths = [each.file.path for each in pair]
        if paths[0] != paths[1] and paths[1] in sibling_paths(paths[0]):
            continue  # they are linked when they are checked themselves
        if vertex := by_text(pair[0].file).get(pair[0].text.strip()):
            if fragment := by_text(pair[1].file).get(pair[1].text.strip()):
                if (vertex.stage, fragment.stage) == ("vertex", "fragment"):
                    yield vertex, fragment
