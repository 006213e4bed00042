"""Which host's way of drawing a program gets."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from shadertool.hosts.host import NO_HOST, DrawingRules, Host, built_in
from shadertool.project.program import Program, Shader

_MATRICES = ("projection", "model-view-projection")


def host_of(program: Program) -> Host:
    """The program's host. In a port, whose host's code is inside it, its declarations tell."""
    last = program.shaders[-1]
    own = last.host
    is_guessed_by_names = own.title == NO_HOST.title or own.drawing.known_by
    if last.environment.sure_host or last.environment.wrapping.epilogue or not is_guessed_by_names:
        return own
    declared = {each for shader in program.shaders for each in _declarations(shader)}
    for host in (own, *built_in().values()):
        is_known = any(declared.issuperset(each) for each in host.drawing.known_by)
        if is_known and _suits_the_rectangle(program, host):
            return host
    return replace(own, drawing=DrawingRules())


def _declarations(shader: Shader) -> Iterator[str]:
    for variant in shader.analysis.compiled:
        model = variant.model
        passed = [*model.stored_as("uniform"), *model.stored_as("input")]
        yield from (f"{each.type} {each.name}" for each in passed)
        yield from (f"{each.result} {each.name}" for each in model.functions)


def _suits_the_rectangle(program: Program, host: Host) -> bool:
    """Whether its positions run from 0 to 1, if the host's do. Many shaders have an `aPosition`."""
    if not host.drawing.unit_rectangle:
        return True
    if program.shaders[-1].snippet.container.compiles_shaders:
        return False
    if program.vertex is None:
        return True
    model = program.vertex.analysis.model
    if host.drawing.unit_rectangle not in model.interface.inputs:
        return False
    used = [name for name, each in model.interface.uniforms.items() if each.uses]
    if any(host.uniforms.get(name) in _MATRICES for name in used):
        return True
    words = model.stream.words_in()
    numbers = {text.rstrip("f").rstrip("0").rstrip(".") for text in words if "." in text}
    has_matrix = any(model.interface.uniforms[name].type.item.is_matrix for name in used)
    return "2" in numbers and not has_matrix and bool(words & {"-", "-="})


def filled_in(pattern: str, names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each name that fits a pattern of a host file, with what stands in the place of `{}`."""
    form = re.compile(r"(\w+)".join(map(re.escape, pattern.split("{}", 1))))
    for name in names:
        if found := form.fullmatch(name):
            yield name, "".join(found.groups())
