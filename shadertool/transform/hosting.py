"""What a port has to respect if it is to run inside its host."""

import re
from collections.abc import Iterator

from shadertool.errors import ShaderError
from shadertool.glsl.analysis import analyse
from shadertool.glsl.dialects.words import NEWER_SPELLINGS, VERSIONS, Target
from shadertool.hosts.host import Host
from shadertool.hosts.unrolling import unrolled_loops
from shadertool.project.program import Program, Shader
from shadertool.transform.working_copy import WorkingCopy

_MOST_ROUNDS = 16  # of an unrolled loop whose end is a macro


def check_target(shader: Shader, target: Target) -> list[str]:
    """Notes on running the port in its host. Raises ShaderError where that would break."""
    host = shader.host
    if target in host.targets:
        return list(_notes(shader))
    reason = _reason(host, target)
    if not _is_surely_hosted(shader):
        return [f"{reason}, so keep the original if the shader is for that"]
    if host.targets and shader.snippet.kind == "file":
        return [f"{reason}; for that, use --target {host.targets[0]}", *_notes(shader)]
    raise _cannot_run(host, target)


def _reason(host: Host, target: Target) -> str:
    return f"{host.title} cannot run `#version {VERSIONS[target]}`"


def _cannot_run(host: Host, target: Target) -> ShaderError:
    way_out = f"use --target {host.targets[0]}" if host.targets else "keep the original for it"
    return ShaderError(
        f"{_reason(host, target)}; {way_out}, or use -o DIR without --keep-host to stand alone"
    )


def _notes(shader: Shader) -> Iterator[str]:
    host = shader.host
    if host.writes_version:
        yield f"the port has no `#version` line, since {host.title} writes that"
    elif _gets_code_in_front(shader):
        yield f"{host.title} cannot run the port until it puts its own code after `#version`"
    if host.port_note:
        yield host.port_note


def require_running_in_place(program: Program, target: Target) -> None:
    """Raises ShaderError if the host would refuse the ports of the files that it uses today."""
    for shader in program.shaders:
        host = shader.host
        if target not in host.targets and _is_surely_hosted(shader):
            raise _cannot_run(host, target)
        if _gets_code_in_front(shader):
            raise ShaderError(
                "its host or its prelude puts code in front of it, where `#version` has to be;"
                " use -o DIR for a port that stands alone"
            )
        if host.has_default_stage and len(program.shaders) == 1:
            other = "fragment" if shader.stage == "vertex" else "vertex"
            raise ShaderError(
                f"{host.title} would link it with its own {other} shader, which stays GLSL ES"
                f" 1.00; give it a {other} shader of your own first, or keep the original"
            )


def _gets_code_in_front(shader: Shader) -> bool:
    host, environment = shader.host, shader.environment
    return bool(environment.prelude) and not (host.writes_version or host.skips_versioned)


def lost_precisions(copy: WorkingCopy) -> str:
    """The host's `precision` statements, if it stops adding them and the shader needs them."""
    origin = copy.origin
    if not origin.host.skips_versioned:
        return ""
    alone = analyse(origin.code, origin.environment._replace(prelude=()), [{}])
    if all(each.rule != "missing-precision" for each in alone.default.stream.diagnostics):
        return ""
    statements = (each.text for each in origin.environment.prelude if "precision" in each.words)
    return "".join(each + copy.newline for each in statements)


def _is_surely_hosted(shader: Shader) -> bool:
    """Whether more than names such as `u_time`, which many pages use, speaks for the host."""
    wrapping, context = shader.environment.wrapping, shader.snippet.container.context
    return (
        bool(shader.environment.sure_host)
        or bool(wrapping.prelude or wrapping.epilogue)
        or any(text in context for text in shader.host.recognise.context)
    )


def check_shared_names(copy: WorkingCopy) -> None:
    """The host's code stays as it is, so a name that both use cannot change."""
    if not copy.renames:
        return
    theirs, ours = set[str](), set[str]()
    for variant in copy.variants:
        model = variant.model
        for name in copy.renames.keys() & model.globals.keys():
            for at in model.stream.places(name):
                variable = model.variable_at(at)
                is_global = model.callee_at(at) or (variable and variable is model.globals[name])
                if is_global or at == model.globals[name].at:
                    role = copy.edited.role_at(copy.lexed.starts[variant.stream.origins[at]])
                    (theirs if role.is_hosts else ours).add(name)
    if shared := sorted(theirs & ours):
        raise ShaderError(
            f"`{shared[0]}` needs a new name, but the code of {copy.origin.host.title} uses it too;"
            " use -o DIR without --keep-host to stand alone"
        )


def macros_for_chunks(copy: WorkingCopy) -> dict[str, str]:
    """Macros that translate the old words in the host's chunks, where the host does not."""
    origin = copy.origin
    spellings = {"gl_FragColor": copy.colour_output} if copy.colour_output else {}
    if not origin.host.webgl2:
        varying = "out" if copy.stage == "vertex" else "in"
        spellings |= {"attribute": "in", "varying": varying, **NEWER_SPELLINGS}
    words = frozenset[str]().union(*(chunk.words for chunk in origin.environment.chunks))
    return {old: new for old, new in spellings.items() if old in words}


def unrolled(host: Host, text: str) -> str:
    """The text as the host's compiler gets it, so that the proof is of what will run."""
    parts, done = [], 0
    for loop in unrolled_loops(host, text):
        if loop.start() >= done:
            parts += [text[done : loop.start()], *_rounds(loop)]
            done = loop.end()
    return "".join([*parts, text[done:]])


def _rounds(loop: re.Match[str]) -> Iterator[str]:
    start, end = loop["start"], loop["end"]
    first = int(start) if start.isdigit() else 0
    yield "{"
    for number in range(first, int(end) if end.isdigit() else _MOST_ROUNDS):
        body = f"{{ const int {loop['counter']} = {number};{loop['body']}\n}}"
        yield f"\n#if {start} <= {number} && {number} < {end}\n{body}\n#endif\n"
    yield "}"
