"""Names that an engine has dropped, or keeps for itself."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import takewhile

from shadertool.glsl.check.model import Overloads
from shadertool.glsl.code import global_names
from shadertool.glsl.nodes import Variable
from shadertool.glsl.prelude import names_in
from shadertool.glsl.preprocess.nesting import depth_at
from shadertool.hosts.engine_usage import removal
from shadertool.project.host_checks.hosted import HostedShader
from shadertool.source.diagnostic import Diagnostic, fix_of


def removed(shader: HostedShader) -> Iterator[Diagnostic]:
    """Where the chunks are out of sight, only the table of changes shows what they lack."""
    for name in sorted(shader.model.assumed) if shader.options.host_version else ():
        found = if_removed(shader, name)
        if found and name not in global_names(shader.environment.chunks):
            if not (shader.project and shader.project.declarer_of(name, False)):
                yield found


def if_removed(shader: HostedShader, name: str) -> Diagnostic | None:
    gone = removal(shader.usage.removed_names, name, shader.version)
    if not gone or name in shader.code.declared or not (uses := shader.uses(name)):
        return None
    piece, first = uses[0]
    edits = [piece.excerpt.edit(p.start(at), p.end(at), gone.new) for p, at in uses if p is piece]
    fix = fix_of(f"write `{gone.new}`", *edits, safe=gone.new not in shader.code.declared)
    return Diagnostic(
        "undeclared-name",
        f"{shader.engine} has no `{name}`; {gone}",
        piece.span(first),
        "" if gone.new else "copy it into the shader from an older version, or do without it",
        fix if gone.new else None,
        subject=name,
    )


def removed_inputs(shader: HostedShader) -> Iterator[Diagnostic]:
    model = shader.model
    for name, variable in (*model.interface.uniforms.items(), *model.interface.inputs.items()):
        gone = removal(shader.usage.removed_inputs, name, shader.version)
        # A script that sets it has it as a key, a property or a string.
        in_a_script = rf"""[.'"]{name}\b|\b{name}\s*:|[{{,]\s*{name}\s*}}"""
        if gone and variable.uses and not shader.is_in_a_script(in_a_script, name):
            message = f"{shader.engine} does not set `{name}`, so it stays zero; {gone}"
            span = model.stream.span(variable.at)
            yield Diagnostic("unset-uniform", message, span, severity="warning")


def used_early(shader: HostedShader) -> Iterator[Diagnostic]:
    main = shader.model.main and shader.model.main.definition
    for at in shader.first_uses(shader.host.declared_before_main):
        if main and at < main.first:
            hint = "return the colour from this function, and write it in `main`"
            yield shader.undeclared(at, "only just above `main`", hint)


def declared_again(shader: HostedShader) -> Iterator[Diagnostic]:
    """Names that the engine always declares, though we add them only where they are used."""
    host, delivery, model = shader.host, shader.delivery, shader.model
    renamed = (delivery and delivery.uniforms) if host.renames_uniforms else frozenset()
    if renamed is None or not host.keeps_names or (host.versions and not shader.version):
        return
    offered = names_in(shader.environment.wrapping.optional).union(host.supplies)
    knows_material = delivery and delivery.option("baseMaterial") in shader.usage.materials
    for name, symbol in model.globals.items():
        is_kept = any(fnmatchcase(name, each) for each in host.keeps_names)
        if name in renamed or not (is_kept or knows_material):
            continue
        if isinstance(symbol, Variable):
            is_passed = model.is_varying(symbol) and delivery and delivery.has_both_stages
            at, clashes = symbol.at, is_kept and name in offered
            clashes |= any(_signatures_around(shader, name))
            clashes &= not (is_passed and host.renames_uniforms)
        elif isinstance(symbol, Overloads) and not host.renames_uniforms and name != "main":
            types, function = next(iter(symbol.functions.items()))
            signature = ["(", *map(str, types)]
            at, clashes = function.node.at, signature in _signatures_around(shader, name)
        else:
            continue
        if clashes and model.own(at):
            message = f"{host.title} already declares `{name}`"
            hint = "remove this declaration, or rename it"
            yield model.stream.diagnostic("redefinition", message, at, hint=hint)


def _signatures_around(shader: HostedShader, name: str) -> Iterator[list[str]]:
    """How the engine's code around it always declares the name: a bracket, and parameter types."""
    for chunk in shader.environment.chunks if shader.host.surrounding_chunks else ():
        for each in chunk.globals if name in chunk.words else ():
            if each.name == name and each.kind != "macro" and not depth_at(chunk, each.at):
                later = (other for other in chunk.declarations if other.at > each.at)
                yield ["(", *(e.type for e in takewhile(lambda e: e.kind == "parameter", later))]
