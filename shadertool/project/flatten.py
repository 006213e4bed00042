"""A shader as one text that stands alone: with its host's code, its defines and its includes."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from shadertool import limits
from shadertool.errors import ShaderError
from shadertool.glsl import prelude
from shadertool.glsl.check.model import Overloads
from shadertool.glsl.code import global_names
from shadertool.glsl.dialects import builtins
from shadertool.glsl.dialects.dialect import ES_100
from shadertool.glsl.environment import Likelihood
from shadertool.glsl.nodes import Variable
from shadertool.glsl.preprocess.directives import BadDirective
from shadertool.glsl.preprocess.lexer import Directive, Lexed
from shadertool.glsl.preprocess.preprocessor import macro_of
from shadertool.glsl.written.guards import Context, Guards, is_pragma_once
from shadertool.project.program import Shader
from shadertool.source.excerpt import Excerpt, Segment
from shadertool.source.text import line_start, newline_of, next_line_start


class Role(Enum):
    OWN = auto()  # the shader's own text
    INCLUDED = auto()  # from a file of the user's
    GUARD = auto()  # lines that stand in for `#pragma once`
    PRELUDE = auto()
    CHUNK = auto()  # from a file of the host's
    EPILOGUE = auto()

    @property
    def is_hosts(self) -> bool:
        return self in (Role.PRELUDE, Role.CHUNK, Role.EPILOGUE)


class FlatPart(NamedTuple):
    """Whole lines of the flat text that come from one place."""

    role: Role
    excerpt: Excerpt
    piece: Lexed
    place: range  # in the piece's text, without a line end that had to be added
    copy: int = 0  # a file may be included more than once
    directive: str = ""  # the `#include` line, in the first part of a host's chunk


class Flat(NamedTuple):
    excerpt: Excerpt
    parts: list[FlatPart]


def flatten(shader: Shader) -> Flat:
    lexed, excerpt = shader.code.lexed, shader.code.lexed.excerpt
    before, after = _before(shader), shader.environment.wrapping.epilogue
    if not before and not after and "include" not in lexed.words:
        return Flat(excerpt, [FlatPart(Role.OWN, excerpt, lexed, range(len(excerpt.text)))])
    writer, top = _Writer(shader), 0
    first = lexed.directives[0] if lexed.directives else None
    if first and first.name == "version" and first.first == 0:
        top = next_line_start(lexed.code, lexed.ends[first.last])
    if before:
        writer.cut(Role.OWN, lexed, range(top), 0)
        writer.add(Role.PRELUDE, before, lexed, top)
    writer.expand(Role.OWN, [lexed], frozenset(), top if before else 0)
    if after:
        writer.add(Role.EPILOGUE, "\n" + after, lexed, len(excerpt.text))
    segments = (segment for part in writer.parts for segment in part.excerpt.segments)
    return Flat(Excerpt(segments), writer.parts)


class _Writer:
    def __init__(self, shader: Shader) -> None:
        self.parts: list[FlatPart] = []
        self._shader = shader
        self._newline = newline_of(shader.code.lexed.excerpt.text)
        self._size = 0
        self._guards = Guards(
            [*shader.code.pieces, *shader.environment.chunks], shader.environment.defines
        )
        self._once_flags: dict[Lexed, str] = {}

    def cut(self, role: Role, piece: Lexed, place: range, copy: int) -> None:
        segment = Segment.cut(piece.excerpt, place.start, place.stop)
        self._append(FlatPart(role, Excerpt([segment]), piece, place, copy))

    def add(self, role: Role, text: str, piece: Lexed, at: int) -> None:
        """Text that the piece does not hold."""
        segment = Segment(text.replace("\n", self._newline), piece.excerpt, at, at, None)
        self._append(FlatPart(role, Excerpt([segment]), piece, range(at, at)))

    def expand(self, role: Role, stack: list[Lexed], context: Context, done: int = 0) -> None:
        """Writes out the last piece of the stack, from the offset `done` on."""
        piece = stack[-1]
        text, copy = piece.excerpt.text, 0 if role is Role.OWN else len(self.parts)
        for directive, other in self._includes(piece):
            start = piece.starts[directive.first]
            if not text[line_start(text, start) : start].strip():
                start = line_start(text, start)
            self.cut(role, piece, range(done, start), copy)
            done = next_line_start(piece.code, piece.ends[directive.last])
            inner_role = Role.CHUNK if other.from_host or role is Role.CHUNK else Role.INCLUDED
            if inner_role is Role.CHUNK and role is not Role.CHUNK:
                self.add(Role.CHUNK, "", piece, start)
                self.parts[-1] = self.parts[-1]._replace(directive=text[start:done])
            inner = context | self._guards.context_at(piece, directive.first, copy)
            if other not in stack and self._guards.is_first_time(other, inner):
                self._include(inner_role, [*stack, other], inner)
        self.cut(role, piece, range(done, len(text)), copy)

    def _includes(self, piece: Lexed) -> Iterator[tuple[Directive, Lexed]]:
        for directive in piece.directives:
            if directive.name != "include":
                continue
            try:
                other = self._shader.environment.include(piece, directive)
            except BadDirective:
                continue  # in a branch that is off, or else it was reported
            if other:
                yield directive, other

    def _include(self, role: Role, stack: list[Lexed], context: Context) -> None:
        piece = stack[-1]
        if not (is_pragma_once(piece) and self._guards.may_repeat(piece)):
            self.expand(role, stack, context)
            return
        flag = self._once_flags.setdefault(piece, f"SHADERTOOL_ONCE_{len(self._once_flags)}")
        guard = Role.CHUNK if role is Role.CHUNK else Role.GUARD
        self.add(guard, f"#ifndef {flag}\n#define {flag}\n", piece, 0)
        self.expand(role, stack, context)
        self.add(guard, "#endif\n", piece, len(piece.excerpt.text))

    def _append(self, part: FlatPart) -> None:
        self._size += len(part.excerpt.text) + 1
        if self._size > 4 * limits.FILE_BYTES:
            raise ShaderError(f"{self._shader.file.path}: is too long with its includes")
        if self.parts and self.parts[-1].excerpt.text[-1:] not in "\r\n":
            last, at = self.parts[-1], self.parts[-1].place.stop
            line_end = Segment(self._newline, last.piece.excerpt, at, at, None)
            self.parts[-1] = last._replace(excerpt=Excerpt([*last.excerpt.segments, line_end]))
        self.parts.append(part)


def _before(shader: Shader) -> str:
    words = shader.code.words.union(*(chunk.words for chunk in shader.environment.chunks))
    defines = shader.environment.defines
    wanted = words.union(*(macro_of(value).body for value in defines.values()))
    lines = [
        f"#define {name} {value}".rstrip() for name, value in defines.items() if name in wanted
    ]
    lines += [f"#extension {name} : enable" for name in _extensions_used(shader, words)]
    items = [item for item in _items_used(shader) if item.names.isdisjoint(defines)]
    if "precision" not in words and _gets_precision_from_outside(shader):
        lines.append("precision highp float;")
    text = "".join(line + "\n" for line in lines) + prelude.text_of(items)
    return text + "\n" if text else ""


def _gets_precision_from_outside(shader: Shader) -> bool:
    environment = shader.environment
    if shader.stage != "fragment" or environment.prelude or environment.dialect.is_desktop:
        return False
    gets_version = environment.dialect is not ES_100 and not shader.code.has_version
    return (
        gets_version
        or environment.adds_precision is Likelihood.YES
        or any(each.rule == "missing-precision" for each in shader.diagnostics)
    )


def _extensions_used(shader: Shader, words: frozenset[str]) -> Iterator[str]:
    if shader.stage != "fragment" or shader.environment.dialect is not ES_100:
        return
    for extension in shader.host.extensions:
        names = [name for name, each in builtins.VARIABLES.items() if each.extension == extension]
        for name, overloads in builtins.functions("fragment").items():
            names += [name for each in overloads.values() if each.extension == extension]
        if extension == builtins.DRAW_BUFFERS:
            names.append("gl_FragData")
        if not words.isdisjoint(names):
            yield extension


def _items_used(shader: Shader) -> list[prelude.HostDeclaration]:
    """A word that only names a local or a field does not need the host's declaration."""
    if not shader.environment.prelude:
        return []
    used: set[str] = set()
    for variant in shader.analysis.compiled:
        model = variant.model
        used |= {
            v.name
            for v in model.variables
            if not model.own(v.at) and _has_uses(v, variant.stream.prelude_length)
        }
        used |= {r.name for r in model.functions if not model.own(r.node.at) and r.uses}
        used |= {name for name, _ in variant.preprocessor.definitions}
        used |= {
            name
            for name, symbol in model.globals.items()
            if not isinstance(symbol, Variable | Overloads)
        }
    mentioned = shader.code.words.union(*(chunk.words for chunk in shader.environment.chunks))
    if not shader.analysis.is_sound or shader.environment.chunks:
        used |= mentioned - shader.code.declared
    used |= mentioned - shader.code.declared - {v.name for v in shader.analysis.model.variables}
    chosen = prelude.needed(shader.environment.wrapping, used, shader.code.declared_globally)
    own = shader.code.declared_globally | global_names(shader.environment.chunks)
    fixed = prelude.items_of(shader.environment.wrapping.prelude)
    return [
        i for i in chosen if i in shader.environment.prelude and not (i in fixed and i.names & own)
    ]


def _has_uses(variable: Variable, prelude_length: int) -> bool:
    return any(at >= prelude_length for at in variable.uses)
