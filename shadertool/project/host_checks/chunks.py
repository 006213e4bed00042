"""What a chunk needs of a shader, or has in common with it. It is reported in the shader."""

from collections import defaultdict
from collections.abc import Iterator

from shadertool.glsl.code import global_names
from shadertool.glsl.includes import inclusions, reachable
from shadertool.glsl.preprocess.directives import BadDirective
from shadertool.glsl.preprocess.nesting import depth_at
from shadertool.glsl.variants import Variant, describe
from shadertool.project.host_checks.hosted import HostedShader
from shadertool.project.surroundings.engine_evidence import EngineEvidence
from shadertool.source.diagnostic import Diagnostic

_CHUNK_STORES = ("ShaderChunk", "IncludesShadersStore", "shaderChunks")


def missing_in_branches(shader: HostedShader) -> Iterator[Diagnostic]:
    """three.js expands every `#include` first, so also one in a branch that is never compiled."""
    told = {each.subject for each in shader.analysis.diagnostics if each.rule == "missing-include"}
    for piece in shader.code.pieces if shader.host.knows_all_chunks else ():
        for each in (e for e in piece.directives_named("include") if depth_at(piece, e.first)):
            try:
                shader.environment.include(piece, each)
            except BadDirective as bad:
                span = piece.span(each.first, each.last)
                found = Diagnostic(bad.rule, str(bad), span, fix=bad.fix, subject=bad.subject)
                files = shader.packages.workspace
                evidence = EngineEvidence(shader.snippet, shader.host, shader.options, files)
                if bad.subject and bad.subject not in told and not evidence.registers(found):
                    yield found


def errors(shader: HostedShader) -> Iterator[Diagnostic]:
    analysis, delivery = shader.analysis, shader.delivery
    is_unsure = delivery and (delivery.is_guessed or not delivery.is_exact)
    if is_unsure or shader.host.is_spliced or "include" not in shader.code.words:
        return
    if not (shader.environment.chunks and shader.environment.sure_host):
        return
    options = delivery.options if delivery else {}
    given = (name for name, value in options.items() if value == "true")
    possible = filter(None, (shader.usage.options[name].may_define for name in given))
    further = (analysis.variant(dict(each)) for each in (*shader.usage.configurations, *possible))
    told: set[str] = set()
    for variant in (analysis.default, *further):
        for each in variant.stream.diagnostics:
            if each.rule == "undeclared-name" and each.subject not in told:
                told.add(each.subject)
                yield from _needed(shader, each, variant)
    yield from _declared_by_both(shader)


def _needed(shader: HostedShader, error: Diagnostic, variant: Variant) -> Iterator[Diagnostic]:
    include, name = shader.environment.include, error.subject
    if name.isupper() or shader.is_written(error.span):
        return
    if shader.project and shader.project.declarer_of(name, False, _CHUNK_STORES):
        return  # the project has changed some chunks
    for piece in shader.code.pieces:
        for directive, chunk in inclusions(piece, include):
            if any(each.file is error.span.file for each in (chunk, *reachable([chunk], include))):
                first, last = directive.first, directive.last
                when = f" ({describe(variant.overrides)})" if variant.overrides else ""
                if shader.is_for_some_lights(error.span):
                    when = " (in a scene with such a light)"
                yield Diagnostic(
                    "undeclared-name",
                    f"`{piece.source(first, last)}` uses `{name}`, which is not declared{when}",
                    piece.span(first, last),
                    "declare it above that line, or include the chunk that does",
                    severity="warning" if when else "error",
                )
                return


def _declared_by_both(shader: HostedShader) -> Iterator[Diagnostic]:
    model, theirs = shader.model, global_names(shader.environment.chunks)
    names = [model.tokens[at] for at in model.redeclared_host_names] + _redefined_macros(shader)
    for each in model.stream.diagnostics:
        if each.rule in ("redefinition", "bad-declaration") and not shader.is_written(each.span):
            spans = (span for span, _ in each.related if shader.is_written(span))
            names += [span.file.text[span.start : span.end] for span in spans]
    for name in (each for each in dict.fromkeys(names) if each in theirs):
        own = (p.span(e.at) for p in shader.code.pieces for e in p.declarations if e.name == name)
        if first := next(filter(shader.is_written, own), None):
            message = f"a chunk of {shader.host.title} in this shader also declares `{name}`"
            yield Diagnostic("redefinition", message, first, "remove this one, or rename it")


def _redefined_macros(shader: HostedShader) -> list[str]:
    """The macros that both the shader and a chunk define, as different things."""
    own, stream = shader.code.pieces, shader.model.stream
    if any(piece.directives_named("undef") for piece in own):
        return []
    pieces = {*own, *shader.environment.chunks}
    bodies: dict[str, dict[bool, tuple[str, ...]]] = defaultdict(dict)
    for name, macro in shader.analysis.default.preprocessor.definitions:
        if macro.name_at is not None and (piece := stream.written(macro.name_at)[0]) in pieces:
            bodies[name][piece.from_host] = macro.body
    return [name for name, each in bodies.items() if len(set(each.values())) > 1]
