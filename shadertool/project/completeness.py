"""What of a shader cannot be seen, where, and how to supply it.

Only a shader that is all there can be ported or drawn.
"""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from shadertool.errors import ShaderError
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.includes import included_name
from shadertool.glsl.prelude import STUB
from shadertool.glsl.preprocess.directives import BadDirective
from shadertool.glsl.unseen import Unseen
from shadertool.glsl.variants import Variant
from shadertool.project.program import Shader
from shadertool.source.text import Span

_CAPTURE_IT = "`shadertool capture` takes the whole shader from the running page"
_GIVE_IT = "give it with -D or a prelude"


class UnseenPart(NamedTuple):
    """One reason why a shader is checked only in part."""

    span: Span
    what: str
    remedy: str  # the way to close it

    @property
    def line(self) -> int:
        return self.span.line

    def __str__(self) -> str:
        return f"{self.span.file.path}:{self.line}: {self.what}; {self.remedy}"


def holes_in(shader: Shader) -> list[UnseenPart]:
    """Empty for a shader that is all there. The weightiest comes first."""
    holes = list(_missing_text(shader))
    if shader.is_library:
        remedy = "check the shader that it goes into"
        holes.append(UnseenPart(_start(shader), "it is only a part, with no `main`", remedy))
    if Unseen.STAGE in shader.analysis.unseen and not holes:
        what = "its `main` is in a branch that is off"
        holes.append(UnseenPart(_start(shader), what, "switch that on with -D or `defines`"))
    return (holes or list(_missing_names(shader))) + list(_unchecked_branches(shader))


def is_all_there(shader: Shader) -> bool:
    """Whether it has no holes. Unlike `holes_in`, this looks for no places."""
    return not (shader.analysis.unseen or shader.analysis.unchecked or _unknown_names(shader))


def require_all_of_it(shader: Shader) -> None:
    """Raises ShaderError, which says what is missing, on which line, and how to supply it."""
    if shader.host.is_spliced:
        what = f"{shader.host.title} puts it into a shader of its own"
        raise ShaderError(str(UnseenPart(_start(shader), what, _CAPTURE_IT)))
    if hole := next(_missing_text(shader), None) or next(_missing_names(shader), None):
        raise ShaderError(str(hole))
    if stubs := [each for each in shader.environment.prelude if STUB in each.words]:
        names = sorted(name for each in stubs for name in each.names & shader.code.words)
        what = f"it calls functions that {shader.host.title} adds when it runs"
        raise ShaderError(str(UnseenPart(_first_use(shader, names), what, _CAPTURE_IT)))


def _missing_text(shader: Shader) -> Iterator[UnseenPart]:
    unseen = shader.analysis.unseen
    if unseen.is_filled_in_later:
        yield from _filled_in(shader)
    if Unseen.INCLUDE in unseen:
        yield from _missing_includes(shader)
    if Unseen.BUILD_STEP in unseen:
        yield from _build_steps(shader)
    if Unseen.ENGINE in unseen:
        names = supplied_names(shader.analysis.default)
        what = f"an engine adds to it ({shader.environment.engine_evidence})"
        yield UnseenPart(
            _first_use(shader, names), what, "give what it adds as `prelude`, or a host file"
        )


def _filled_in(shader: Shader) -> Iterator[UnseenPart]:
    lexed = shader.code.lexed
    spans = list(map(lexed.span, lexed.places(UNKNOWN)))
    for span in dict.fromkeys(spans):
        what = f"`{span.quoted}` is filled in when the application runs"
        yield UnseenPart(span, what, "make it a constant, or a macro that -D gives")
    if not spans:
        what = "the application changes or adds to this text when it runs"
        marks = shader.snippet.container.placeholders
        starts = [at for at in map(lexed.excerpt.text.find, marks) if at >= 0]
        span = lexed.excerpt.span(min(starts), min(starts)) if starts else _start(shader)
        yield UnseenPart(
            span, what, "join the parts in one expression of constants, or with #include"
        )


def _missing_includes(shader: Shader) -> Iterator[UnseenPart]:
    remedy = "name the folder that has it with -I"
    if (package := shader.host.package) and not shader.environment.chunks:
        remedy = f"install {package} with npm, or {remedy}"
    holes = []
    for piece in shader.code.pieces:
        for directive in piece.directives_named("include"):
            found = None
            with suppress(BadDirective):
                found = shader.environment.include(piece, directive)
            if found is None:
                what = f"`#include {included_name(piece, directive)}` is not at hand"
                holes.append(UnseenPart(piece.span(directive.first, directive.last), what, remedy))
    yield from holes or [
        UnseenPart(_start(shader), "something that it includes is not at hand", remedy)
    ]


def _build_steps(shader: Shader) -> Iterator[UnseenPart]:
    spans = [
        piece.span(directive.first, directive.last)
        for piece in shader.code.pieces
        for directive in piece.directives
        if directive.name == "pragma" and piece.arguments(directive)[1:2] == [":"]
    ]
    for span in spans or [_start(shader)]:
        what = f"`{span.quoted}` is filled in by a tool"
        yield UnseenPart(span, what, "check the shader that the tool writes")


def _unchecked_branches(shader: Shader) -> Iterator[UnseenPart]:
    for piece, head in shader.analysis.unchecked:
        span = piece.span(head.first, head.last)
        what = f"the branch `{span.quoted}` was not reached by any guess at the defines"
        yield UnseenPart(span, what, "switch it on with -D or `defines`")


def _missing_names(shader: Shader) -> Iterator[UnseenPart]:
    if names := _unknown_names(shader):
        evidence = shader.environment.engine_evidence
        what = f"it uses {_provided(names)}" + (f" ({evidence})" if evidence else "")
        yield UnseenPart(_first_use(shader, names), what, _GIVE_IT)


def _unknown_names(shader: Shader) -> list[str]:
    unknown = sorted(
        name
        for name, value in shader.environment.defines.items()
        if value == UNKNOWN and name in shader.code.words
    )
    return unknown or supplied_names(shader.analysis.default)


def _first_use(shader: Shader, names: Collection[str]) -> Span:
    wanted = set(names)
    for piece in shader.code.pieces:
        for at in piece.places_of(wanted):
            if not piece.is_member(at):
                return piece.span(at)
    return _start(shader)


def _start(shader: Shader) -> Span:
    return shader.code.lexed.first_span


def supplied_names(variant: Variant) -> list[str]:
    return sorted(variant.model.assumed | variant.preprocessor.branches.assumed)


def advice_on(names: list[str]) -> str:
    return f"{_provided(names)}; {_GIVE_IT}"


def _provided(names: list[str]) -> str:
    listed = ", ".join(f"`{name}`" for name in names[:4])
    return f"{listed}, which the application provides"
