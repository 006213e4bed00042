"""The code that a host puts around one shader, in that shader's dialect."""

import re
from fnmatch import fnmatchcase

from shadertool.glsl.code import Code
from shadertool.glsl.dialects.dialect import ES_100
from shadertool.glsl.dialects.types import Stage
from shadertool.glsl.dialects.words import NEWER_SPELLINGS
from shadertool.glsl.environment import RESPELT_WORDS
from shadertool.glsl.prelude import Wrapping, host_code, names_in
from shadertool.hosts.dialects import Basis, DialectChoice
from shadertool.hosts.host import Host
from shadertool.source.spelling import respelt

_OUTPUT = "outFragColor"


def wrapping_for(
    code: Code, host: Host, stage: Stage, reading: DialectChoice, users_prelude: str
) -> Wrapping:
    own = host.wrapping(stage)
    optional = f"{own.optional}\n{users_prelude}" if users_prelude else own.optional
    for name, type in reading.samplers.items():
        optional = re.sub(rf"\bsampler2D(?=\s+{re.escape(name)}\b)", type, optional)
    undefine = _undefine_entry(code, host) if own.epilogue else ""
    base = Wrapping(
        own.prelude, optional, undefine + _calling_own_entries(code, host, own.epilogue)
    )
    if host.lowering and reading.is_lowered:
        added = host.lowering.vertex if stage == "vertex" else host.lowering.fragment
        return Wrapping(added.prelude + base.prelude, added.optional + optional, base.epilogue)
    if reading.dialect is ES_100:
        return base
    if host.es300 and reading.basis is not Basis.VERSION:
        newer, kept = host.es300.wrapping(stage), reading.macros
    else:
        # A host file with `webgl2` and no `es300` says that all the older words keep working.
        newer = Wrapping()
        kept = RESPELT_WORDS if reading.basis is Basis.HOST else reading.macros
    wrapping = Wrapping(
        newer.prelude + _sampler_precisions(code, host, reading) + base.prelude,
        newer.optional + base.optional,
        undefine + newer.epilogue if newer.epilogue else base.epilogue,
    )
    return _in_newer_words(wrapping, code, stage, kept)


def _undefine_entry(code: Code, host: Host) -> str:
    """A macro that wraps the entry point in another function must not expand in the call to it.

    On Shadertoy, where this adds antialiasing, `main` stands above the shader.
    """
    entry = host.recognise.entry
    for piece in code.pieces:
        for directive in piece.directives:
            words = piece.arguments(directive) if directive.name == "define" else []
            if words[:1] == [entry] and "void" in words:
                return f"#undef {entry}\n"
    return ""


def _calling_own_entries(code: Code, host: Host, epilogue: str) -> str:
    """Where a host has several entry points, each call stands on a line of its own."""
    if not host.recognise.more_entries:
        return epilogue
    absent = tuple(f"{e}(" for e in host.recognise.entries if not code.defines_function(e))
    return "".join(e for e in epilogue.splitlines(True) if not e.lstrip().startswith(absent))


def _sampler_precisions(code: Code, host: Host, reading: DialectChoice) -> str:
    """The host's default precisions for the kinds of sampler in use."""
    given, types = host.sampler_precision, reading.dialect.types
    if not given:
        return ""
    if given is True:
        given = [name for name in types if name not in reading.dialect.precisions["fragment"]]
    used = (code.words | set(reading.samplers.values())) & types.keys()
    kinds = [
        e for e in sorted(used) if types[e].has_sampler and any(fnmatchcase(e, g) for g in given)
    ]
    return "".join(f"precision highp {name};\n" for name in kinds)


def _in_newer_words(added: Wrapping, code: Code, stage: Stage, kept: frozenset[str]) -> Wrapping:
    """Respells the host's own code, and gives the shader a macro for each word that is `kept`."""
    texts = [added.prelude, added.optional, "" if code.has_main else added.epilogue]
    in_host = {word for text in texts if text for word in host_code(text).words & RESPELT_WORDS}
    in_shader = kept and kept & code.older_words
    if not (in_host or in_shader):
        return added
    words = (in_host | in_shader) - names_in(added.prelude) - names_in(added.optional)
    words -= {word for word in in_host & code.words if word in code.declared_globally}
    output = code.outputs[0].name if code.outputs else _OUTPUT
    spellings = {"attribute": "in", "varying": "out" if stage == "vertex" else "in"}
    spellings |= NEWER_SPELLINGS
    if stage == "fragment":
        spellings["gl_FragColor"] = output
    spellings = {old: new for old, new in spellings.items() if old in words}
    lines = [f"#define {old} {new}\n" for old, new in spellings.items() if old in in_shader]
    if "gl_FragColor" in spellings and not code.outputs:
        lines.insert(0, f"out highp vec4 {output};\n")
    parts = added.prelude, added.optional, added.epilogue
    prelude, optional, epilogue = (respelt(each, spellings) for each in parts)
    return Wrapping("".join(lines) + prelude, optional, epilogue)
