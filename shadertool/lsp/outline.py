"""What a file declares, as a tree: its shaders, and their functions, types, globals and macros."""

from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol.types import SymbolKind as Kind

from shadertool.glsl import nodes as n
from shadertool.glsl.check.model import Model
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.names.declarations import TreeDeclaration, declarations
from shadertool.glsl.written.layout import definition_of
from shadertool.project.loading import Loaded
from shadertool.project.program import Shader
from shadertool.source.text import Span


class OutlineEntry(NamedTuple):
    name: str
    kind: Kind
    detail: str
    whole: Span
    name_span: Span
    children: tuple["OutlineEntry", ...] = ()


def outline(loaded: Loaded) -> list[OutlineEntry]:
    found: list[OutlineEntry] = []
    for shader in loaded.shaders:
        if shader.file is not loaded.file:
            continue
        items = _in_shader(shader)
        if shader.snippet.kind == "file":
            found += items
        else:
            found += _embedded(shader, items)
    return _in_order(found)


def _embedded(shader: Shader, items: list[OutlineEntry]) -> list[OutlineEntry]:
    """What is spliced in from another string is listed there."""
    excerpt = shader.code.lexed.excerpt
    size = len(excerpt.text)
    ends = [excerpt.span(0, 0), excerpt.span(size, size)]
    ends = [each for each in ends if each.file is shader.file]
    if not ends:
        return []
    whole = shader.file.span(ends[0].start, max(each.end for each in ends))
    inside = tuple(each for each in items if whole.start <= each.name_span.start <= whole.end)
    stage = shader.environment.stage
    detail = f"{stage} shader" if stage else "GLSL"
    name_span = whole._replace(end=whole.start)
    return [
        OutlineEntry(shader.snippet.name or detail, Kind.Module, detail, whole, name_span, inside)
    ]


def _in_shader(shader: Shader) -> list[OutlineEntry]:
    """The entries from every `#if` branch that was compiled."""
    found = list(_macros(shader))
    for variant in shader.analysis.variants:
        found += _globals(variant.model)
    unique = {each.name_span: each for each in reversed(found)}.values()
    return _in_order([e for e in unique if e.name_span.file is shader.file and e.name != UNKNOWN])


def _in_order(items: list[OutlineEntry]) -> list[OutlineEntry]:
    return sorted(items, key=lambda each: each.name_span.start)


def _macros(shader: Shader) -> Iterator[OutlineEntry]:
    lexed = shader.code.lexed
    for directive in lexed.directives:
        if definition := definition_of(lexed, directive):
            name = lexed.span(definition.name.at)
            whole = _around(name, lexed.span(directive.first, directive.last))
            yield OutlineEntry(definition.name.text, Kind.Constant, "#define", whole, name)


def _globals(model: Model) -> Iterator[OutlineEntry]:
    stream = model.stream
    own = [each for each in declarations(model) if not each.scope and stream.in_main(each.at)]
    details = {each.at: str(each.type) for each in model.variables}
    storages = {each.at: each.storage for each in model.variables}
    signatures = {(each.definition or each.node).at: str(each) for each in model.functions}
    members: dict[n.TypeName, list[OutlineEntry]] = {}
    for each in own:
        if each.owner and isinstance(each.statement, n.Declaration):
            item = _item(model, each, Kind.Field, each.statement.type.name)
            members.setdefault(each.owner, []).append(item)
    for each in own:
        if each.kind == "function" and each.at in signatures:
            yield _item(model, each, Kind.Function, signatures[each.at])
        elif each.kind in ("struct", "block"):
            fields = members.get(_type_name(each.statement), [])
            yield _item(model, each, Kind.Struct, each.kind)._replace(children=tuple(fields))
        elif each.kind == "variable" and not each.owner and each.at in storages:
            storage = storages[each.at]
            detail = f"{model.dialect.spelling(storage, model.stage)} {details[each.at]}".strip()
            yield _item(model, each, Kind.Constant if storage == "const" else Kind.Variable, detail)


def _type_name(statement: n.Statement) -> n.TypeName:
    if isinstance(statement, n.Function):
        return statement.result
    assert isinstance(statement, n.Declaration | n.InterfaceBlock)
    return statement.type


def _item(model: Model, declared: TreeDeclaration, kind: Kind, detail: str) -> OutlineEntry:
    name = model.stream.span(declared.at)
    whole = model.stream.span(declared.statement.first, declared.statement.last)
    return OutlineEntry(model.tokens[declared.at], kind, detail, _around(name, whole), name)


def _around(name: Span, whole: Span) -> Span:
    """Editors refuse an outline in which a name lies outside its own declaration."""
    if whole.file is not name.file:
        return name
    return name.file.span(min(name.start, whole.start), max(name.end, whole.end))
