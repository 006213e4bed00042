"""One shader in the middle of a port: its text, and the analysis of that text."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property

from shadertool.errors import ShaderError
from shadertool.glsl import nodes as n
from shadertool.glsl.analysis import Analysis, analyse
from shadertool.glsl.code import Code
from shadertool.glsl.dialects.dialect import DIALECTS
from shadertool.glsl.dialects.words import Target
from shadertool.glsl.environment import Environment
from shadertool.glsl.preprocess.branches import Overrides
from shadertool.glsl.preprocess.lexer import Directive, Lexed
from shadertool.glsl.preprocess.stream import Site
from shadertool.glsl.variants import Variant
from shadertool.project.flatten import Role, flatten
from shadertool.project.program import Shader
from shadertool.source.text import (
    Edit,
    Span,
    line_start,
    newline_of,
    next_line_start,
)
from shadertool.support.templating import Templates
from shadertool.transform.edited_text import EditedText
from shadertool.transform.macro_uses import written_out

_MOST_ROUNDS = 200


class InsideMacro(Exception):
    """An edit is needed in the middle of what a macro produces."""

    def __init__(self, variant: Variant, token: int) -> None:
        super().__init__()
        self.variant, self.site = variant, variant.stream.sites[token]


class Namer:
    """Hands out names that no stage of the program uses."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._given: dict[str, str] = {}

    def avoid(self, words: Iterable[str]) -> None:
        self._taken.update(words)

    def fresh(self, wish: str) -> str:
        """The same wish always gets the same name."""
        if wish not in self._given:
            name, number = wish, 0
            while name in self._taken:
                number += 1
                name = f"{wish.rstrip('_')}_{number}"
            self._taken.add(name)
            self._given[wish] = name
        return self._given[wish]


class WorkingCopy:
    """What a pass reads and edits: the shader with its host's code and its includes written out."""

    def __init__(
        self, origin: Shader, target: Target, namer: Namer, templates: Templates, keep_host: bool
    ) -> None:
        self.origin, self.stage, self.dialect = origin, origin.stage, origin.environment.dialect
        self.target, self.keep_host = target, keep_host
        self.namer, self.templates = namer, templates
        self.partner: WorkingCopy | None = None  # the program's other stage
        flat = flatten(origin)
        self.newline = newline_of(flat.excerpt.text)
        self.edited = EditedText(flat.parts, self.newline)
        self._configurations: list[Overrides] = []

        # What the passes find out, for the header and for the report.
        self.macros: dict[str, str] = {}
        self.renames: dict[str, str] = {}
        self.field_renames: dict[str, str] = {}
        # What is declared in place of a built-in, such as `gl_Vertex`, or of a `Block.member`.
        self.replacements: dict[str, str] = {}
        self.inputs: dict[str, str] = {}  # the built-ins that are now an attribute or a uniform
        self.initial_values: dict[str, n.Value] = {}  # that uniforms no longer have
        self.notes: list[str] = []
        self.colour_output, self.buffers = "", 1

        environment = origin.environment
        has_additions = environment.prelude or environment.defines or origin.host.extensions
        if self.text == origin.code.lexed.excerpt.text and not has_additions:
            self.code, self.analysis = origin.code, origin.analysis

    @property
    def text(self) -> str:
        return self.edited.excerpt.text

    @cached_property
    def code(self) -> Code:
        return Code(self.edited.excerpt)

    @cached_property
    def analysis(self) -> Analysis:
        """Until the last passes change its words, the text is in the dialect of the original."""
        environment = Environment(self.stage, self.dialect, above_version="comments")
        return analyse(self.code, environment, self._configurations)

    def keep_configurations(self, variants: list[Variant]) -> None:
        """From now on, the text is analysed under the configurations of these variants."""
        self.analysis = replace(self.analysis, compiled=tuple(variants))
        self._configurations = [variant.overrides for variant in variants]

    @property
    def lexed(self) -> Lexed:
        return self.code.lexed

    @property
    def variants(self) -> list[Variant]:
        """The configurations that parse, but for guesses that no application can compile."""
        return [
            variant
            for variant in self.analysis.variants
            if not variant.stream.recovered and not (variant.overrides and _has_two_mains(variant))
        ]

    @property
    def is_rewritten(self) -> bool:
        """If not, it is in the target's dialect already."""
        return self.dialect is not DIALECTS[self.target]

    @property
    def entry(self) -> str:
        """The function of the user's own that runs first."""
        has_epilogue = self.edited.index_of(Role.EPILOGUE) is not None
        return self.origin.host.recognise.entry if has_epilogue else "main"

    def edits_of(self, *passes: Callable[[WorkingCopy], Iterable[Edit]]) -> list[Edit]:
        """Runs the passes. A macro that is in their way is written out, and they run again."""
        for _ in range(_MOST_ROUNDS):
            try:
                return list(dict.fromkeys(edit for each in passes for edit in each(self)))
            except InsideMacro as obstacle:
                self.edit([written_out(self.lexed, obstacle.variant, obstacle.site, self.newline)])
        raise ShaderError("too many of its macros would have to be written out")

    def edit(self, edits: list[Edit]) -> None:
        if edits:
            try:
                self.edited = self.edited.edited(edits)
            except ValueError:
                raise ShaderError(
                    "its #if configurations need rewrites that rule each other out"
                ) from None
            vars(self).pop("code", None)
            vars(self).pop("analysis", None)

    def start(self, variant: Variant, token: int) -> int:
        """Where a compiled token is written. Raises InsideMacro unless it is first in its macro."""
        return self.lexed.starts[_site_at_edge(variant, token, token - 1).first]

    def end(self, variant: Variant, token: int) -> int:
        return self.lexed.ends[_site_at_edge(variant, token, token + 1).last]

    def source(self, variant: Variant, node: n.Expression) -> str:
        first, last = n.extent(node)
        return self.text[self.start(variant, first) : self.end(variant, last)]

    def replaced(self, variant: Variant, first: int, last: int, text: str) -> Edit:
        """Puts the text in place of these compiled tokens."""
        return Edit(self.start(variant, first), self.end(variant, last), text)

    def removed(self, variant: Variant, first: int, last: int) -> Edit:
        return self.removal(self.start(variant, first), self.end(variant, last))

    def respelt(self, written: int, text: str) -> Edit:
        return self.lexed.replacing(written, written, text)

    def removal(self, start: int, end: int) -> Edit:
        """Removes the text, and its line if nothing else is on it."""
        first, stop = line_start(self.text, start), next_line_start(self.text, end)
        if not (self.text[first:start] + self.text[end:stop]).strip():
            return Edit(first, stop, "")
        return Edit(start, end + (self.text[end : end + 1] == " "), "")

    def without(self, directive: Directive) -> Edit:
        return self.removal(self.lexed.starts[directive.first], self.lexed.ends[directive.last])

    def line_of(self, span: Span) -> str:
        """As in `line 3`, or `line 3 of light.glsl` if that is an included file."""
        is_own = span.file.path == self.origin.file.path
        return f"line {span.line}" if is_own else f"line {span.line} of {span.file.path}"

    def render(self, template: str, /, **values: object) -> str:
        text = self.templates.render(template, target=self.target, stage=self.stage, **values)
        return text.replace("\n", self.newline)


def _has_two_mains(variant: Variant) -> bool:
    errors = variant.stream.diagnostics
    return any(each.rule == "redefinition" and each.subject == "main" for each in errors)


def _site_at_edge(variant: Variant, token: int, neighbour: int) -> Site:
    """The written tokens that give this one, which must not give its neighbour too."""
    stream = variant.stream
    if token not in stream.sites:
        return stream.use(token)
    if stream.sites.get(neighbour) == stream.sites[token]:
        raise InsideMacro(variant, token)
    return stream.sites[token]
