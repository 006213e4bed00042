"""Where goldens are kept, what they are called, and which shader files a name can belong to."""

import os
import re
from typing import NamedTuple

from shadertool.errors import ConfigError
from shadertool.formats.suffixes import format_of, split_name, suffix_of
from shadertool.project.config import Configuration, shortest
from shadertool.project.program import Program
from shadertool.source.files import is_inside

FOLDER = "goldens"
RUNS = "@run"  # the folder, among the goldens, for those of the running application
BY_PRODUCTS = ("actual", "diff", "phone")
_UNWRITTEN_SUFFIXES = (".vert", ".frag")  # so files of one stem never share a golden
_CASE_AND_OUTPUT = re.compile(r"(@\w[\w -]*)?(\+output\d+)?\.png\Z")


class GoldenLayout(NamedTuple):
    """Goldens lie beside their shaders, or in a `store` that mirrors the project's folders."""

    project: str = ""
    store: str = ""

    def folder_for(self, shader_folder: str) -> str:
        if not self.store:
            return os.path.normpath(os.path.join(shader_folder, FOLDER))
        whole = os.path.abspath(shader_folder)
        if not is_inside(whole, self.project):
            raise ConfigError(
                f"{whole} is outside {self.project}, so the setting `goldens` has no place for it"
            )
        return shortest(os.path.join(self.store, os.path.relpath(whole, self.project)))

    def in_use(self, shader_folder: str) -> list["GoldenLayout"]:
        """This one, and the default one, in which goldens stay until `--update` moves them."""
        beside = os.path.abspath(GoldenLayout().folder_for(shader_folder))
        return (
            [self, GoldenLayout()] if self.store and not is_inside(beside, self.store) else [self]
        )

    def shader_folder(self, golden_folder: str) -> str:
        """The folder of shaders that a folder in the store mirrors."""
        return shortest(os.path.join(self.project, os.path.relpath(golden_folder, self.store)))


def layout_of(path: str, configuration: Configuration) -> GoldenLayout:
    return GoldenLayout(*configuration.goldens(path) or ())


def golden_path(program: Program, name: str, case: str, layout: GoldenLayout) -> str:
    """The golden of the first colour output, if the program has this name."""
    path = program.shaders[-1].file.path
    suffix = "" if split_name(path)[1] in _UNWRITTEN_SUFFIXES else f".{suffix_of(path)}"
    file = f"{name}{suffix}@{case}.png" if case else f"{name}{suffix}.png"
    return os.path.join(layout.folder_for(os.path.dirname(path)), file)


def output_path(golden: str, location: int) -> str:
    """The golden of a further colour output."""
    return f"{golden.removesuffix('.png')}+output{location}.png"


def program_part(golden: str) -> str:
    """The path without its case, its output and `.png`."""
    return _CASE_AND_OUTPUT.sub("", golden, count=1)


def owners(golden: str, names: list[str]) -> list[str]:
    """The files that may own the golden, such as `a.frag.glsl` for `a-cloud.glsl.png`."""
    file = os.path.basename(golden)
    for name in (file.removesuffix(".png"), program_part(file)):
        stems = {each: split_name(each)[0] for each in names if _may_own(each, name)}
        if stems:
            longest = max(map(len, stems.values()))
            return [each for each, stem in stems.items() if len(stem) == longest]
    return []


def _may_own(file: str, golden_name: str) -> bool:
    stem, suffix = split_name(file)
    if suffix in _UNWRITTEN_SUFFIXES:
        return stem == golden_name
    program, _, ending = golden_name.rpartition(".")
    is_its_kind = format_of(file) is not None and ending == suffix_of(file)
    return is_its_kind and f"{program}-".startswith(f"{stem}-")


def is_named_after_a_shader(picture: str, shader_folder: str) -> bool:
    """Whether it is as `water.phone.png` would be beside a `water.phone.frag`."""
    stem = os.path.join(shader_folder, os.path.basename(picture).removesuffix(".png"))
    return any(os.path.lexists(stem + suffix) for suffix in _UNWRITTEN_SUFFIXES)
