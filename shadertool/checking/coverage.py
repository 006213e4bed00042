"""How much of each shader was checked, and what it was taken for."""

from shadertool.checking.results import Checked, Extent
from shadertool.hosts.host import NO_HOST
from shadertool.project.completeness import holes_in, is_all_there
from shadertool.project.program import Program, Shader

_ONLY_GLSLANG = "only glslang knows this version; it has to be installed, and to get all the text"


def extent_of(shader: Shader) -> Extent:
    """Before glslang is asked."""
    if shader.analysis.dialect is None:
        return "none"
    return "full" if is_all_there(shader) else "part"


def described(shader: Shader, programs: list[Program]) -> Checked:
    """`programs` are those that it is a stage of."""
    lexed, environment = shader.code.lexed, shader.environment
    start = lexed.first_span
    if start.file is not shader.file:  # it starts with imported text
        own = (lexed.span(at) for at in range(len(lexed.tokens)))
        start = next((each for each in own if each.file is shader.file), start)
    dialect = shader.analysis.dialect
    title = dialect.title if dialect else f"`#version {shader.code.version}`"
    host = "none; plain WebGL" if shader.host is NO_HOST else shader.host.title
    return Checked(
        start.file.path,
        start.line,
        shader.snippet.name if shader.snippet.kind != "file" else "",
        environment.stage or "",
        extent_of(shader),
        _with_evidence(title, environment.dialect_evidence),
        _with_evidence(host, environment.host_evidence),
        [_pair(shader, each) for each in programs if len(each.shaders) == 2],
        [str(each) for each in holes_in(shader)] if dialect else [_ONLY_GLSLANG],
    )


def _pair(shader: Shader, program: Program) -> str:
    others = (each for each in program.shaders if each is not shader)
    other = next(others, shader)  # a script may hand over one text as both stages
    is_named = other.snippet.kind != "file" and other.snippet.name
    name = f"`{other.snippet.name}` in {other.file.path}" if is_named else other.file.path
    pair = _with_evidence(name, program.evidence.value)
    return pair if program.link_errors is not None else f"{pair}; not linked"


def _with_evidence(fact: str, evidence: str) -> str:
    return f"{fact} ({evidence})" if evidence else fact
