"""Takes a program through the passes, and parts the result from its host and includes again."""

import re
from functools import partial
from typing import NamedTuple

from shadertool.errors import ShaderError
from shadertool.lang.builtins import COLOUR_OUTPUTS
from shadertool.lang.words import NEWER_LOOKUPS, UNKNOWN, VERSIONS, Target
from shadertool.porting.interface import Rename, interface_renames
from shadertool.porting.passes import directives, lines, linking, names, zeroing
from shadertool.porting.registry import rewrites
from shadertool.porting.work import Namer, Work
from shadertool.program.draft import ES_100
from shadertool.program.flatten import MARK, Flat, flatten
from shadertool.program.shader import Program, Shader
from shadertool.syntax.lexer import Lexed
from shadertool.templating import Templates

_OLD_WORDS = ("attribute", "varying", *COLOUR_OUTPUTS, *NEWER_LOOKUPS)


class PortedShader(NamedTuple):
    origin: Shader
    text: str  # standing alone
    hosted: str  # without what its host adds
    own: dict[Lexed, str]  # the shader and each included file, without what the others add
    renames: list[Rename]
    spellings: dict[str, str]  # of every name that changed
    notes: list[str]
    buffers: int = 1


def is_ported(shader: Shader, keep_host: bool) -> bool:
    """A port for a host has no `#version` line to tell by."""
    if keep_host and shader.is_newer and shader.host.writes_version:
        return shader.draft.words.isdisjoint(_OLD_WORDS)
    return shader.draft.version != ES_100


def port_program(
    program: Program, target: Target, templates: Templates, keep_host: bool = False
) -> list[PortedShader]:
    """Raises ShaderError if a shader cannot be ported exactly."""
    done = [s for s in program.shaders if is_ported(s, keep_host)]
    for shader in done:
        if shader.draft.version.replace(" ", "") not in (target, ES_100):
            raise ShaderError(
                f"it is `#version {shader.draft.version}`, and only GLSL ES 1.00 can be ported"
            )
    started = _start([s for s in program.shaders if s not in done], target, templates)
    for work, _ in started:
        _restructure(work)
    names.agree_on_names([work for work, _ in started])
    ported = {work.origin: _respell(work, flat, target, keep_host) for work, flat in started}
    for shader in done:
        text = shader.lexed.excerpt.text
        whole = flatten(shader).excerpt.text if shader.listing.kind == "file" else text.lstrip()
        hosted = text if shader.is_newer else whole
        ported[shader] = PortedShader(shader, whole, hosted, {shader.lexed: text}, [], {}, [])
    return [ported[shader] for shader in program.shaders]


def as_original(program: Program, templates: Templates) -> list[str]:
    """The shaders in their own version, made to behave on a native driver as in a browser."""
    texts = {
        s: flatten(s).excerpt.text.lstrip() for s in program.shaders if s.draft.version != ES_100
    }
    for work, _ in _start([s for s in program.shaders if s not in texts], None, templates):
        work.apply(zeroing.split_declarations)
        work.apply(zeroing.zero_unset_values)
        work.apply(directives.replace_directives)
        macros = "".join(f"#define {name} {value}\n" for name, value in work.macros.items())
        texts[work.origin] = f"#version 100\n{macros}{MARK.sub('', work.text)}"
    return [texts[shader] for shader in program.shaders]


def _start(
    shaders: list[Shader], target: Target | None, templates: Templates
) -> list[tuple[Work, Flat]]:
    flats = [flatten(shader, marked=True) for shader in shaders]
    works = [
        Work(s, flat.excerpt.text, target, Namer(()), templates)
        for s, flat in zip(shaders, flats, strict=True)
    ]
    namer = Namer(word for work in works for word in work.lexed.words)
    for work, flat in zip(works, flats, strict=True):
        work.namer = namer
        _require_all_of_it(work)
        work.apply(partial(lines.pin_line_numbers, flat=flat.excerpt))
    if len(works) == 2:
        linking.reconcile(*works)
    return list(zip(works, flats, strict=True))


def _require_all_of_it(work: Work) -> None:
    origin, run = work.origin, work.origin.runs[0]
    unknown = sorted(
        name
        for name, value in origin.defines.items()
        if value == UNKNOWN and name in origin.draft.words
    )
    if UNKNOWN in origin.draft.words or origin.listing.is_piece or origin.sight.has_gaps:
        raise ShaderError("part of it is filled in when the application runs")
    if run.preprocessor.lacks_include:
        where = f"; install {origin.host.package} with npm" if origin.host.package else ""
        raise ShaderError(f"something that it includes is not at hand{where}")
    if missing := unknown or sorted(run.model.assumed | run.preprocessor.branches.assumed):
        listed = ", ".join(f"`{name}`" for name in missing[:4])
        raise ShaderError(
            f"it uses {listed}, which the application provides; give it with -D or a prelude"
        )


def _restructure(work: Work) -> None:
    for each in rewrites():
        is_due = not each.respells
        while is_due:
            is_due = work.apply(each.edits) and each.repeats


def _respell(work: Work, flat: Flat, target: Target, keep_host: bool) -> PortedShader:
    renames = interface_renames(work)
    work.apply(*(each.edits for each in rewrites() if each.respells))
    origin = work.origin
    values = {"renames": renames, "macros": work.macros, "path": origin.file.path}
    header = work.render("header.glsl", version=VERSIONS[target], **values)
    own = _cut_apart(work.text, flat, origin.lexed, inline=False)
    hosted = _cut_apart(work.text, flat, origin.lexed, inline=True)[origin.lexed]
    own_header = header
    if keep_host and origin.host.writes_version:
        if work.output and any("gl_FragColor" in chunk.words for chunk in origin.sight.chunks):
            values["macros"] = work.macros | {"gl_FragColor": work.output}
        own_header = work.render("header.glsl", version="", **values)
        work.notes.append(f"the port has no `#version` line, since {origin.host.title} writes that")
    if not hosted.lstrip().startswith(own_header.strip()):  # a hosted port may be ported again
        own[origin.lexed], hosted = own_header + own[origin.lexed], own_header + hosted
    return PortedShader(
        origin,
        header + MARK.sub("", work.text),
        hosted,
        own,
        renames,
        work.renames,
        work.notes,
        work.buffers,
    )


def _cut_apart(text: str, flat: Flat, main: Lexed, inline: bool) -> dict[Lexed, str]:
    """Takes the host's code out and, unless `inline`, puts each #include line back."""
    own: dict[Lexed, str] = {}
    stack: list[list[str]] = [[]]
    done = 0
    for mark in MARK.finditer(text) if flat.regions else ():
        stack[-1].append(text[done : mark.start()])
        done = mark.end()
        if mark[1] == "begin":
            stack.append([])
            continue
        region, inner = flat.regions[int(mark[2])], "".join(stack.pop())
        stack[-1].append(inner if inline and region.piece else region.replaces)
        if region.piece and inner:
            own.setdefault(region.piece, inner)
    own[main] = "".join([*stack[0], text[done:]])
    # Flattening ends every part with a line end, which the files themselves may lack.
    return {
        piece: each
        if not flat.regions or piece.excerpt.text.endswith(("\r", "\n"))
        else re.sub(r"(?:\r\n?|\n)\Z", "", each)
        for piece, each in own.items()
    }
