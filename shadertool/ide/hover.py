"""What the word under the cursor is: its declaration, and what it does."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from shadertool.glsl.check.model import HOST, Model
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.dialect import DIALECTS, Dialect
from shadertool.glsl.dialects.types import ERROR, STAGES, Stage, Type
from shadertool.glsl.dialects.words import NEWER_SPELLINGS
from shadertool.glsl.names.caret import member_type
from shadertool.glsl.names.declarations import comment_on, type_of
from shadertool.glsl.nodes import UserFunction, Variable
from shadertool.glsl.written.layout import WrittenToken
from shadertool.ide.cursor import Cursor
from shadertool.ide.definitions import declaration_token
from shadertool.ide.explanations import explanation

_MOST_OVERLOADS = 8
_ADVICE_FOR_NEWER = {
    "attribute": "Write `in`.",
    "varying": "Write `out` in the vertex shader, and `in` in the fragment shader.",
    "gl_FragColor": "Declare an output, as in `out vec4 colour;`.",
    "gl_FragData": "Declare outputs, as in `layout(location = 0) out vec4 colour;`.",
} | {old: f"Write `{new}`." for old, new in NEWER_SPELLINGS.items()}


class Description(NamedTuple):
    code: str = ""
    prose: str = ""  # Markdown

    @property
    def markdown(self) -> str:
        code = self.code.replace("```", "'''")
        return "\n\n".join(filter(None, [code and f"```glsl\n{code}\n```", self.prose]))


def hover(cursor: Cursor) -> str:
    """The text to show, in Markdown. It is empty if there is nothing to say."""
    if not cursor.word.isidentifier():
        return ""
    return (_macro(cursor) or _member(cursor) or _declared(cursor) or _built_in(cursor)).markdown


def declaration(model: Model, variable: Variable) -> str:
    storage = model.dialect.spelling(variable.storage, model.stage)
    if variable.is_builtin and variable.storage in ("input", "output"):
        storage = ""
    type = type_of(model, variable)
    has_precision = type.item.base in ("float", "int", "uint", "sampler")
    size = f"[{type.length or ''}]" if type.base == "array" else ""
    words = (
        variable.interpolation if variable.interpolation != "smooth" else "",
        storage,
        variable.precision if has_precision else "",
        type.item.name,
        variable.name + size,
    )
    return " ".join(filter(None, words))


def as_text(comment: str) -> str:
    """A user's comment as Markdown that shows just that text."""
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", comment).replace("\n", "  \n")


def _macro(cursor: Cursor) -> Description | None:
    macro, word = cursor.macro(cursor.word), cursor.word
    if macro is None or macro.name_at is None:
        given = {**cursor.dialect.macros, **cursor.shader.environment.defines}
        return Description(f"#define {word} {given[word]}") if word in given else None
    name = WrittenToken(*cursor.variant.stream.written(macro.name_at))
    directive = name.directive
    if directive is None:
        return None
    line = textwrap.shorten(name.piece.written(directive), 400, placeholder=" ...")
    if name.piece.from_host:
        meant = explanation(macro.body[0], cursor.dialect) if len(macro.body) == 1 else ""
        return Description(f"{line}  // from {cursor.shader.host.title}", meant)
    return Description(line, as_text(comment_on(name.piece, directive.first, directive.last)))


def _member(cursor: Cursor) -> Description | None:
    word = cursor.word
    if cursor.field:
        owner, _ = cursor.field
        return Description(f"{owner.fields[word].type} {owner}.{word}", _comment(cursor))
    if not cursor.is_member:
        return None
    base = cursor.type_before(cursor.written - 1)
    if base.base == "array" and word == "length":
        return Description("int length()", f"How many elements the array has: {base.length}.")
    type = member_type(base, word)
    return Description() if type is ERROR else Description(f"{type} {word}")


def _declared(cursor: Cursor) -> Description | None:
    match cursor.symbol:
        case Variable() as variable if variable.depth >= HOST:
            code = declaration(cursor.model, variable) + _value(variable)
        case UserFunction() as function:
            code = str(function)
        case Type() as type if type.fields:
            fields = "".join(f"    {each.type} {name};\n" for name, each in type.fields.items())
            code = f"{'struct ' if type.base == 'struct' else ''}{type} {{\n{fields}}}"
        case _:
            return None
    at = declaration_token(cursor)
    if at >= 0 and not cursor.model.own(at):
        return Description(f"{code}  // from {cursor.shader.host.title}")
    return Description(code, _comment(cursor))


def _value(variable: Variable) -> str:
    type = variable.type
    if variable.storage != "const" or not variable.value or not type.is_basic:
        return ""
    scalars = ", ".join(_scalar(each, type.base) for each in variable.value)
    return f" = {scalars}" if type.is_scalar else f" = {type}({scalars})"


def _scalar(value: float, base: str) -> str:
    if base == "bool":
        return "true" if value else "false"
    return str(float(f"{value:.7g}")) if base == "float" else f"{value:.0f}"


def _comment(cursor: Cursor) -> str:
    at, stream = declaration_token(cursor), cursor.model.stream
    declared = next((each for each in cursor.declarations if each.at == at), None)
    if declared is None or declared.is_parameter:
        return ""
    piece, first = stream.written(stream.use(declared.statement.first).first)
    other, last = stream.written(stream.use(declared.statement.last).last)
    return as_text(comment_on(piece, first, last if other is piece else first))


def _built_in(cursor: Cursor) -> Description:
    word, dialect = cursor.word, cursor.dialect
    stage = cursor.shader.environment.stage
    stages = (stage,) if stage else STAGES[::-1]
    if any(_has(dialect, each, word) for each in stages):
        notes = [explanation(word, dialect), *_needs(cursor)]
        return Description(_code(cursor), "\n\n".join(filter(None, notes)))
    if other := next((each for each in STAGES if _has(dialect, each, word)), None):
        note = f"In {dialect.title}, only a {other} shader has `{word}`."
        return Description("", f"{explanation(word, dialect)}\n\n{note}".strip())
    others = [d for d in DIALECTS.values() if any(_has(d, each, word) for each in STAGES)]
    if not others or not explanation(word, others[0]):
        return Description()
    note = f"{dialect.title} has no `{word}`; {others[0].title} does. {_advice(cursor)}"
    return Description("", f"{explanation(word, others[0])}\n\n{note.strip()}")


def _has(dialect: Dialect, stage: Stage, word: str) -> bool:
    if word in dialect.variables:
        return stage in dialect.variables[word].stages
    return word in dialect.keywords or word in dialect.functions(stage)


def _advice(cursor: Cursor) -> str:
    stage = cursor.shader.stage
    older = [
        f"`{old}`"
        for old, new in NEWER_SPELLINGS.items()
        if new == cursor.word and _has(cursor.dialect, stage, old)
    ]
    return f"Write {' or '.join(older)}." if older else _ADVICE_FOR_NEWER.get(cursor.word, "")


def _code(cursor: Cursor) -> str:
    symbol, word = cursor.symbol, cursor.word
    if isinstance(symbol, Variable):
        return declaration(cursor.model, symbol)
    if word in cursor.dialect.variables:
        return f"{cursor.dialect.variables[word].type} {word}"
    overloads = cursor.builtin_overloads(word)
    if isinstance(symbol, Signature):  # the one that is called comes first
        overloads.sort(key=lambda each: each != symbol)
    lines = [str(each) for each in overloads[:_MOST_OVERLOADS]]
    if len(overloads) > _MOST_OVERLOADS:
        lines.append(f"// and {len(overloads) - _MOST_OVERLOADS} more")
    return "\n".join(lines)


def _needs(cursor: Cursor) -> Iterator[str]:
    variable = cursor.dialect.variables.get(cursor.word)
    builtin = variable or next(iter(cursor.builtin_overloads(cursor.word)), None)
    if builtin and builtin.extension:
        asked = cursor.dialect.extensions.get(builtin.extension)
        in_script = f', and `gl.getExtension("{asked}")` in the script' if asked else ""
        yield f"Needs `#extension {builtin.extension} : enable`{in_script}."
