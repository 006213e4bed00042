"""Spells desktop GLSL so that a core context draws it as a compatibility context would.

A core context has no fixed-function state to set. A port is judged against this text, so it is
made in another way than a port: by spelling alone, and with a `main` around the shader's own.
"""

from collections.abc import Iterator

from shadertool.glsl.code import Code
from shadertool.glsl.dialects import fixed_function
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.dialect import Dialect
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.types import STAGES, Stage, Storage, Type
from shadertool.glsl.fixed_uses import FixedVariable, fixed_variable
from shadertool.source.excerpt import Excerpt
from shadertool.source.text import Edit, SourceFile, apply_edits, next_line_start

_PREFIX = "shadertool_"
_TRANSFORM = ("gl_ModelViewProjectionMatrix", "gl_Vertex")


def as_in_a_compatibility_context(vertex: str, fragment: str) -> tuple[str, str]:
    """A built-in such as `gl_Vertex` is then declared as `shadertool_gl_Vertex`."""
    codes = [Code(Excerpt.whole(SourceFile("", text))) for text in (vertex, fragment)]
    used = [_fixed_variables(code, stage) for code, stage in zip(codes, STAGES, strict=True)]
    used[0] |= {each.name: each for each in used[1].values() if each.kind == "varying"}
    return _respelt(codes[0], "vertex", used[0]), _respelt(codes[1], "fragment", used[1])


def _fixed_variables(code: Code, stage: Stage) -> dict[str, FixedVariable]:
    """By the words that stand for them."""
    if not code.dialect or not code.dialect.has(Feature.FIXED_FUNCTION):
        return {}
    words = code.words.union(_TRANSFORM if "ftransform" in code.words else ())
    return {word: each for word in sorted(words) if (each := fixed_variable(word, stage))}


def _respelt(code: Code, stage: Stage, used: dict[str, FixedVariable]) -> str:
    lexed, dialect = code.lexed, code.dialect
    if dialect is None or not dialect.is_desktop:
        return lexed.excerpt.text
    spellings = {word: _spelt(each) for word, each in used.items()}
    top, bottom, edits = list[str](), list[str](), list[Edit]()
    if dialect.has(Feature.FIXED_FUNCTION):
        spellings |= {name: _PREFIX + name for name in fixed_function.STRUCTS}
        spellings |= {k: str(v.value) for k, v in fixed_function.VARIABLES.items() if v.value}
        top += map(_struct, fixed_function.STRUCTS.values())
        if "ftransform" in code.words and stage == "vertex" and not code.declares("ftransform"):
            top.append(f"#define ftransform() ({' * '.join(_PREFIX + e for e in _TRANSFORM)})")
    # It may declare a colour again to make it `flat`, or the coordinates to give them a size.
    own = {used[each.name]: each.at for each in lexed.globals if each.name in used}
    for variable in dict.fromkeys(used.values()):
        if variable in own and variable.type.base == "array":
            at = own[variable]
            edits.append(Edit(lexed.ends[at], lexed.ends[at], f"_{stage}"))
        if variable not in own or variable.type.base == "array":
            top.append(_declaration(variable, dialect, stage))
    for lookup in _shadow_lookups(code, dialect, stage):
        spellings[lookup.name] = _PREFIX + lookup.name
        head, arguments = lookup._replace(name=spellings[lookup.name]), lookup.parameter_names
        top.append(f"{head};")
        bottom.append(f"{head} {{ return vec4({lookup.name}({', '.join(arguments)}).rrr, 1.0); }}")
    if stage == "vertex" and (varyings := [e for e in used.values() if e.kind == "varying"]):
        spellings["main"] = f"{_PREFIX}unclamped"
        bottom.append(_main(spellings["main"], varyings))
    version = lexed.directives_named("version")[0]
    start, end = lexed.ends[version.subject_at], lexed.ends[version.last]
    below = next_line_start(lexed.code, end)
    edits += [Edit(start, end, ""), Edit(below, below, "".join(line + "\n" for line in top))]
    return "\n".join(
        [apply_edits(lexed.excerpt.text, edits + lexed.respelling(spellings)), *bottom]
    )


def _spelt(variable: FixedVariable) -> str:
    return _PREFIX + variable.name


def _struct(struct: Type) -> str:
    fields = "".join(f"{field.type} {name}; " for name, field in struct.fields.items())
    return f"struct {_PREFIX}{struct} {{ {fields}}};"


def _declaration(variable: FixedVariable, dialect: Dialect, stage: Stage) -> str:
    storage: Storage = "uniform" if variable.kind == "uniform" else "input"
    if (variable.kind, stage) == ("varying", "vertex"):
        storage = "output"
    item = variable.type.item
    size = f"[{variable.type.length}]" if variable.type.base == "array" else ""
    type = f"{_PREFIX}{item}" if item.fields else item.name
    return f"{dialect.spelling(storage, stage)} {type} {_spelt(variable)}{size};"


def _shadow_lookups(code: Code, dialect: Dialect, stage: Stage) -> Iterator[Signature]:
    """A core context has the result in red alone, and a compatibility context in all colours."""
    for name, overloads in dialect.functions(stage).items():
        if name.startswith("shadow") and name in code.words and not code.declares(name):
            yield from overloads.values()


def _main(own: str, varyings: list[FixedVariable]) -> str:
    before, after = "", ""
    for variable in dict.fromkeys(varyings):
        name, type = _spelt(variable), variable.type
        indices = [f"[{at}]" for at in range(type.length)] if type.base == "array" else [""]
        before += "".join(f"{name}{index} = {type.item}(0.0); " for index in indices)
        if variable.name in fixed_function.COLOURS:
            after += f"{name} = min(max({name}, 0.0), 1.0); "
    return f"void main() {{ {before}{own}(); {after}}}\n"
