"""All that is wrong between a file's scripts and the shaders that they use."""

from collections.abc import Iterator

from shadertool.extract.snippet import Container
from shadertool.formats.suffixes import SHADER_SUFFIXES
from shadertool.hosts.options import Options
from shadertool.hosts.packages import Packages
from shadertool.project.deliveries.handovers import Handover, handovers_in
from shadertool.project.scripts import compiling, names, setters, targets
from shadertool.project.scripts.programs import Programs
from shadertool.project.scripts.texts import ShaderTexts
from shadertool.project.scripts.uniforms import MaterialChecks
from shadertool.source.diagnostic import Diagnostic


def check_scripts(container: Container, options: Options, packages: Packages) -> list[Diagnostic]:
    found = {each.span: each for each in _all(container, options, packages)}
    # With steps used up, some call that would excuse a finding may not have been seen.
    return [] if container.application.is_out_of_steps else list(found.values())


def _all(container: Container, options: Options, packages: Packages) -> Iterator[Diagnostic]:
    application, texts = container.application, ShaderTexts()
    materials = [] if application.is_bundle else _materials_of_three(container)
    yield from names.in_materials(container.facts, texts, materials)
    for each in materials:
        yield from MaterialChecks(each, texts, options, packages).diagnostics()
    if application.calls_webgl:
        yield from targets.check(container.facts)
    if application.calls_webgl and _may_have_shaders(container):
        programs = Programs(container, texts)
        yield from compiling.check(container.facts, texts)
        yield from names.in_lookups(container.facts, texts, programs)
        yield from setters.check(container.facts, programs)


def _materials_of_three(container: Container) -> list[Handover]:
    if not any(
        "haderMaterial" in e.text or "ShaderPass" in e.text for e in container.application.loaded
    ):
        return []
    found = handovers_in(container)
    return [
        each for each in found if each.sink.host in ("three", "three-raw") and each.sink.uniforms
    ]


def _may_have_shaders(container: Container) -> bool:
    signs = ("void main", *SHADER_SUFFIXES)
    texts = (each.text for each in container.application.scripts)
    return bool(container.snippets) or any(sign in text for text in texts for sign in signs)
