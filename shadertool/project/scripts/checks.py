"""All that is wrong between a file's scripts and the shaders that they use."""

from collections.abc import Iterator

from shadertool.extract.snippet import Container
from shadertool.formats.suffixes import SHADER_SUFFIXES
from shadertool.project.scripts import compiling, names, setters
from shadertool.project.scripts.programs import Programs
from shadertool.project.scripts.texts import ShaderTexts
from shadertool.source.diagnostic import Diagnostic


def check_scripts(container: Container) -> list[Diagnostic]:
    found = {each.span: each for each in _all(container)}
    # With steps used up, some call that would excuse a finding may not have been seen.
    return [] if container.application.is_out_of_steps else list(found.values())


def _all(container: Container) -> Iterator[Diagnostic]:
    application, texts = container.application, ShaderTexts()
    yield from names.in_materials(container.facts, texts)
    if application.calls_webgl and _may_have_shaders(container):
        programs = Programs(container, texts)
        yield from compiling.check(container.facts, texts)
        yield from names.in_lookups(container.facts, texts, programs)
        yield from setters.check(container.facts, programs)


def _may_have_shaders(container: Container) -> bool:
    signs = ("void main", *SHADER_SUFFIXES)
    texts = (each.text for each in container.application.scripts)
    return bool(container.snippets) or any(sign in text for text in texts for sign in signs)
