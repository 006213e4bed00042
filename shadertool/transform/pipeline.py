"""Takes a program through the passes, and parts the result from its host and includes again."""

from collections.abc import Mapping
from typing import NamedTuple

from shadertool.errors import ShaderError
from shadertool.glsl.dialects.dialect import DIALECTS
from shadertool.glsl.dialects.words import VERSIONS, Target, other_stage_by_words
from shadertool.glsl.environment import Environment
from shadertool.glsl.nodes import Value
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.variants import compile_variant
from shadertool.project.completeness import require_all_of_it
from shadertool.project.flatten import flatten
from shadertool.project.program import Program, Shader
from shadertool.source.diagnostic import LimitExceeded
from shadertool.source.excerpt import Excerpt
from shadertool.source.text import Edit, apply_edits
from shadertool.support.templating import Templates
from shadertool.transform import hosting
from shadertool.transform.coverage import Coverage, Explorer
from shadertool.transform.edited_text import composed
from shadertool.transform.interface import Rename, interface_renames, respelt_values
from shadertool.transform.passes.clashing_names import agree_on_names
from shadertool.transform.plan import PASSES
from shadertool.transform.working_copy import Namer, WorkingCopy

_OTHER_STAGES = {
    "comp": "compute",
    "geom": "geometry",
    "tese": "tessellation",
    "tesc": "tessellation",
}


class PortedShader(NamedTuple):
    origin: Shader
    text: str  # standing alone
    hosted: str  # without what its host adds
    edits: dict[Lexed, list[Edit]]  # to the text of the shader, and of each file that it includes
    renames: list[Rename]
    spellings: dict[str, str]  # of every name that changed
    notes: list[str]
    colour_output: str = ""  # what stands for gl_FragColor
    buffers: int = 1
    coverage: Coverage = Coverage()
    is_rewritten: bool = False  # if not, it was written in the target's dialect
    is_unchanged: bool = False  # it did not even need a `#version` line or its host's code
    body_edits: tuple[Edit, ...] = ()  # `own_edits` without the header
    macros: tuple[tuple[str, str], ...] = ()  # that the header defines, with their values
    initial_values: Mapping[str, Value] = {}  # that its uniforms had, and the application must set
    excerpt: Excerpt | None = None  # `text` without the header, with the way back to the files

    @property
    def own_edits(self) -> list[Edit]:
        return self.edits[self.origin.code.lexed]


def is_ported(shader: Shader, target: Target, keep_host: bool) -> bool:
    """Whether it needs no change at all. In a host, a shader does without a `#version` line."""
    if shader.code.has_version:
        return shader.code.version.replace(" ", "") == target
    return (
        keep_host and shader.analysis.dialect is not None and shader.analysis.dialect.name == target
    )


def port_program(
    program: Program, target: Target, templates: Templates, keep_host: bool = False
) -> list[PortedShader]:
    """Raises ShaderError if a shader cannot be ported exactly."""
    waiting = [each for each in program.shaders if not is_ported(each, target, keep_host)]
    ported = port_stages(program, waiting, target, templates, keep_host)
    return [ported.get(shader) or _unchanged(shader) for shader in program.shaders]


def port_stages(
    program: Program,
    stages: list[Shader],
    target: Target,
    templates: Templates,
    keep_host: bool = False,
) -> dict[Shader, PortedShader]:
    """Ports these of the program's stages, whatever their `#version` says. Raises ShaderError."""
    if not stages:
        return {}
    for shader in stages:
        _require_portable(shader)
    namer = Namer()
    copies = [WorkingCopy(s, target, namer, templates, keep_host) for s in program.shaders]
    try:
        return _port_together(copies, stages)
    except LimitExceeded as error:
        raise ShaderError(error.diagnostic.message) from None


def _require_portable(shader: Shader) -> None:
    if shader.analysis.dialect is None:
        raise ShaderError(_why_unknown(shader))
    require_all_of_it(shader)


def _why_unknown(shader: Shader) -> str:
    code, problems = shader.code, shader.analysis.default.stream.diagnostics
    lexed = code.lexed
    for at in lexed.places_of(
        {word for word in lexed.words if other_stage_by_words(frozenset([word]))}
    ):
        word = lexed.tokens[at]
        if stage := other_stage_by_words(frozenset([word])):
            return (
                f"line {lexed.span(at).line} has `{word}`, so it is a {_OTHER_STAGES[stage]}"
                " shader, which WebGL 2 lacks and `port` does not read: do its work in the vertex"
                " shader of an instanced draw, or in the application"
            )
    if code.dialect and problems:
        return (
            f"line {problems[0].span.line} has an error, or needs one of the shader's extensions,"
            f" which cannot be ported: {problems[0].message}"
        )
    return (
        f"it is `#version {code.version}`, and only GLSL ES 1.00 and 3.00 and GLSL 1.10 to 3.30"
        " can be ported"
    )


def _require_compiling(copy: WorkingCopy, coverage: Coverage) -> None:
    """Refuses what the passes have left of desktop GLSL, at its line in the original."""
    target = DIALECTS[copy.target]
    environment = Environment(copy.stage, target, defines=copy.macros)
    for overrides in coverage.configurations:
        if not copy.origin.analysis.variant(overrides).is_clean:
            continue
        renamed = {copy.renames.get(name, name): value for name, value in overrides.items()}
        for error in compile_variant(copy.code, environment, renamed).stream.diagnostics:
            advice = f"; {error.hint}" if error.hint else ""
            line = copy.line_of(error.span)
            raise ShaderError(f"{line} cannot be ported to {target.title}: {error.message}{advice}")


def _unchanged(shader: Shader) -> PortedShader:
    lexed = shader.code.lexed
    own = lexed.excerpt.text
    whole = flatten(shader).excerpt.text if shader.snippet.kind == "file" else own.lstrip()
    hosted = whole if shader.code.has_version else own
    return PortedShader(shader, whole, hosted, {lexed: []}, [], {}, [], is_unchanged=True)


def _port_together(copies: list[WorkingCopy], waiting: list[Shader]) -> dict[Shader, PortedShader]:
    """A stage that is not waiting is only there for the other one to agree with."""
    if len(copies) == 2:
        copies[0].partner, copies[1].partner = copies[1], copies[0]
    for copy in copies:
        copy.namer.avoid(copy.lexed.words)
    coverages = {copy: _explore(copy) for copy in copies if copy.origin in waiting}
    _restructure(list(coverages))
    agree_on_names([copy for copy in coverages if copy.is_rewritten])
    renames = {copy: interface_renames(copy) for copy in coverages}
    _respell(list(coverages))
    for copy, coverage in coverages.items():
        if copy.dialect.is_desktop and copy.is_rewritten:
            _require_compiling(copy, coverage)
    for copy in copies:
        copy.partner = None  # with no cycle, they are freed at once
    return {copy.origin: _finished(copy, renames[copy], coverages[copy]) for copy in coverages}


def _restructure(copies: list[WorkingCopy]) -> None:
    for each in PASSES:
        for copy in copies:
            is_due = each.is_needed(copy) and not each.respells
            while is_due:
                edits = copy.edits_of(each.edits)
                copy.edit(edits)
                is_due = bool(edits) and each.repeats


def _respell(copies: list[WorkingCopy]) -> None:
    """A pass may read the other stage, so neither changes until the edits of both are known."""
    edits = {}
    for copy in copies:
        if copy.keep_host:
            hosting.check_shared_names(copy)
        passes = [each.edits for each in PASSES if each.respells and each.is_needed(copy)]
        edits[copy] = copy.edits_of(*passes)
    for copy in copies:
        copy.edit(edits[copy])


def _explore(copy: WorkingCopy) -> Coverage:
    if not copy.is_rewritten:
        return Coverage(({},))
    if copy.keep_host:
        copy.notes += hosting.check_target(copy.origin, copy.target)
    explorer = Explorer(copy)
    coverage = explorer.explore()
    copy.keep_configurations(explorer.variants)
    copy.notes += coverage.notes
    return coverage


def _finished(copy: WorkingCopy, renames: list[Rename], coverage: Coverage) -> PortedShader:
    origin, own = copy.origin, copy.origin.code.lexed
    values, macros = {"renames": renames, "path": origin.file.path}, copy.macros
    header = copy.render("header.glsl", version=VERSIONS[copy.target], macros=macros, **values)
    whole = header + copy.edited.standing_alone()
    if copy.keep_host:
        whole = hosting.unrolled(origin.host, whole)
    if copy.keep_host and origin.host.writes_version:
        macros = macros | hosting.macros_for_chunks(copy)
        header = copy.render("header.glsl", version="", macros=macros, **values)
    if copy.keep_host:
        header += hosting.lost_precisions(copy)
    hosted, edits = copy.edited.without_host(), copy.edited.edits_by_piece()
    body_edits = tuple(edits[own])
    if not hosted.lstrip().startswith(header.strip()):  # a hosted port may be ported again
        hosted = header + hosted
        edited = apply_edits(own.excerpt.text, edits[own])
        edits[own] = composed(edits[own], edited, [Edit(0, 0, header)])
    return PortedShader(
        origin,
        whole,
        hosted,
        edits,
        renames,
        copy.renames | copy.field_renames | copy.replacements,
        list(dict.fromkeys(copy.notes)),
        copy.colour_output,
        copy.buffers,
        coverage,
        copy.is_rewritten,
        body_edits=body_edits,
        macros=tuple(macros.items()),
        initial_values=respelt_values(copy),
        excerpt=copy.edited.excerpt,
    )
