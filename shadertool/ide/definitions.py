"""Where the name under the cursor is declared."""

from contextlib import suppress

from shadertool.glsl.dialects.types import Type
from shadertool.glsl.nodes import UserFunction, Variable
from shadertool.glsl.preprocess.directives import BadDirective
from shadertool.glsl.written.layout import WrittenToken
from shadertool.ide.cursor import Cursor
from shadertool.source.text import Span


def definition(cursor: Cursor) -> Span | None:
    if not cursor.is_on_word:
        return None
    if span := _included_file(cursor) or _macro(cursor) or _in_the_other_stage(cursor):
        return span
    at = declaration_token(cursor)
    return cursor.model.stream.span(at) if cursor.model.own(at) else None


def declaration_token(cursor: Cursor) -> int:
    """The token that declares the word under the cursor. -1 if there is none."""
    if cursor.field:
        _, declared = cursor.field
        return declared.at if declared else -1
    match cursor.symbol:
        case Variable() as variable:
            return variable.at
        case UserFunction() as function:
            return (function.definition or function.node).at
        case Type() as type:
            places = {each.type: each.at for each in cursor.model.structs}
            places |= {each.type: each.at for each in cursor.model.blocks}
            return places.get(type, -1)
    return -1


def _included_file(cursor: Cursor) -> Span | None:
    directive = WrittenToken(cursor.lexed, cursor.written).directive
    if directive and directive.name == "include":
        with suppress(BadDirective):
            piece = cursor.shader.environment.include(cursor.lexed, directive)
            return piece.file.span(0, 0) if piece else None
    return None


def _macro(cursor: Cursor) -> Span | None:
    macro, stream = cursor.macro(cursor.word), cursor.variant.stream
    if macro and macro.name_at is not None and not stream.written(macro.name_at)[0].from_host:
        return stream.written_span(macro.name_at)
    return None


def _in_the_other_stage(cursor: Cursor) -> Span | None:
    """The other stage's declaration of the varying or uniform that is declared here."""
    variable = cursor.symbol
    if not isinstance(variable, Variable) or variable.at != cursor.token:
        return None
    if variable.storage != "uniform" and not cursor.model.is_varying(variable):
        return None
    programs = [each for each in cursor.loaded.programs if cursor.shader in each.shaders]
    for other in (each for program in programs for each in program.shaders):
        model = other.analysis.model
        interface = model.interface
        shared = interface.uniforms if variable.storage == "uniform" else interface.varyings
        twin = shared.get(variable.name)
        if other is not cursor.shader and twin and model.own(twin.at):
            return model.stream.span(twin.at)
    return None
