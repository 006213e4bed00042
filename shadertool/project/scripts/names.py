"""Names of uniforms and attributes that a script uses, and that its shaders do not have."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from shadertool.extract.scripts.materials import Material, materials_in
from shadertool.js.expression import JsExpression
from shadertool.js.facts import Facts, GivenName
from shadertool.js.holders import name_given
from shadertool.js.script_tree import called_name, operator_of, properties_of
from shadertool.project.deliveries.handovers import Handover
from shadertool.project.scripts.places import is_in_a_helper, renaming
from shadertool.project.scripts.programs import Programs
from shadertool.project.scripts.texts import Input, ShaderText, ShaderTexts
from shadertool.source.diagnostic import Diagnostic
from shadertool.source.spelling import nearest

_STORAGES = {"uniform": ("uniform",), "attribute": ("attribute", "in")}
_LOOKUPS = {"uniform": "getUniformLocation", "attribute": "getAttribLocation"}
_TESTS = ("==", "===", "!=", "!==", "<", ">", ">=", "&&", "!")


class _Use(NamedTuple):
    """One use of a name, with the shaders that it is looked for in."""

    name: GivenName
    kind: str
    shaders: list[ShaderText]  # empty if they are not known
    may_be_meant: bool  # whether there may be a reason to use a name that they do not have


def in_lookups(facts: Facts, texts: ShaderTexts, programs: Programs) -> Iterator[Diagnostic]:
    uses = []
    known = [texts.of(each.text) for each in facts.sources] if facts.lookups else []
    in_any_shader = {word for each in dict.fromkeys(known) for word in each.words}
    for lookup in facts.lookups:
        if lookup.name is None:
            continue
        shaders, may_have_more = programs.searched_by(lookup)
        shaders = shaders or programs.all_of_the_page()
        if is_in_a_helper(lookup.call) and _base(lookup.name.text) in in_any_shader:
            shaders = known  # a call that we do not see may hand it another program
        is_shared = lookup.name.written.script.file is not facts.application.file
        may_be_meant = may_have_more or is_shared or lookup.is_binding or _is_tested(lookup.call)
        whole = shaders if all(each.is_whole for each in shaders) else []
        uses.append(_Use(lookup.name, lookup.kind, whole, may_be_meant))
    return _missing(uses)


def _is_tested(call: JsExpression) -> bool:
    """Whether the script asks if the name was found, as code for many shaders does."""
    script = call.script
    holder = name_given(call.node, script.parent(call.node))
    for node in [call.node, *script.words(holder)]:
        above = script.above(node)
        test = next(above, None)
        if test and test.type == "member_expression":
            test = next(above, None)
        if test and (operator_of(test) in _TESTS or test.type == "parenthesized_expression"):
            return True
    return False


def in_materials(
    facts: Facts, texts: ShaderTexts, handovers: list[Handover]
) -> Iterator[Diagnostic]:
    uses: list[_Use] = []
    for handover in (each for each in handovers if each.sink.plain_uniforms):
        shaders = [
            texts.of(e.text) for e in (*handover.texts("vertex"), *handover.texts("fragment"))
        ]
        is_open = len(shaders) < 2 or not all(each.is_whole for each in shaders)
        shaders = shaders if all("main" in each.words for each in shaders) else []
        keys = (GivenName(name, each.key) for name, each in handover.uniforms.known.items())
        uses += [_Use(each, "uniform", shaders, is_open) for each in keys]
    for script in facts.application.own:
        if "uniforms" in script.text and ("frag" in script.text or "fs" in script.text):
            for material in materials_in(script):
                uses += _keys_of_uniforms(facts, texts, material)
    return _missing(uses)


def _keys_of_uniforms(facts: Facts, texts: ShaderTexts, material: Material) -> Iterator[_Use]:
    given = material.properties.get("uniforms")
    table = _table_of(facts, given) if given and material.stages[1] else None
    if table is None:
        return
    stages = [each for each in material.stages if each]
    shaders = [texts.of(text) for each in stages for text in facts.flows.alternatives(each)]
    if not all("main" in each.words for each in shaders):
        shaders = []
    # An engine's chunk or stage may declare it, and another material may share the table.
    is_open = len(stages) < 2 or not all(each.is_whole for each in shaders) or table != given
    is_open |= table.script.mentions("onBeforeCompile")
    for name, (key, value) in properties_of(table.node).items():
        # In some engines the key is only the script's handle: `time: { name: "uTime" }`.
        _, given_name = properties_of(value).get("name", (None, None))
        names = (
            facts.names(table.at(given_name)) if given_name else [GivenName(name, table.at(key))]
        )
        yield from (_Use(each, "uniform", shaders, is_open) for each in names if each)


def _table_of(facts: Facts, uniforms: JsExpression) -> JsExpression | None:
    """The object literal, also as the last thing in `UniformsUtils.merge([lights, { ... }])`."""
    value = facts.values.only(uniforms)
    if value and called_name(value.node) in ("merge", "clone", "assign") and value.arguments:
        last = facts.values.flattened(value.arguments)[-1:]
        value = facts.values.only(last[0]) if last else None
    return value if value and value.node.type == "object" else None


def _missing(uses: list[_Use]) -> Iterator[Diagnostic]:
    """A name is missing only if no shader has it that this place in the script is used with."""
    by_place: dict[tuple[object, ...], list[_Use]] = {}
    for use in uses:
        by_place.setdefault((use.name.written.span, use.name.text, use.kind), []).append(use)
    looked_up: dict[ShaderText, set[str]] = {}
    for use in uses:
        for shader in use.shaders:
            looked_up.setdefault(shader, set()).add(_base(use.name.text))
    for group in by_place.values():
        if all(use.shaders for use in group):
            shaders = list(dict.fromkeys(each for use in group for each in use.shaders))
            fewest = min((looked_up[each] for each in shaders), key=len)  # a stage may be shared
            yield from _absent(group[0]._replace(shaders=shaders), fewest)


def _base(name: str) -> str:
    """The variable in a path: `lights` in `lights[0].colour`."""
    return re.split(r"[.\[]", name, maxsplit=1)[0]


def _absent(use: _Use, in_use: set[str]) -> Iterator[Diagnostic]:
    name, written = use.name
    declared = [each for shader in use.shaders for each in shader.inputs]
    parts = re.findall(r"[^\W\d]\w*", name)
    absent = [part for part in parts if not any(part in each.words for each in use.shaders)]
    if name.startswith("gl_") or not absent:
        yield from _of_the_other_kind(use, [each for each in declared if each.name == name])
        return
    of_its_kind = {each.name: each for each in declared if each.storage in _STORAGES[use.kind]}
    unused = [each for each in of_its_kind if each not in in_use]
    close = closest(absent[0], unused) if absent[0] == parts[0] else None
    if use.may_be_meant and not close:
        return
    message = f"no shader of this program has {_one(use.kind)} `{name}`"
    if close is None:
        listed = ", ".join(f"`{each}`" for each in list(of_its_kind)[:8])
        hint = f"remove it, or declare it; the program has {listed or 'none'}"
        yield Diagnostic("unknown-input", message, written.span, hint, severity="warning")
        return
    meant = name.replace(absent[0], close, 1)
    is_plain = written.script.source(written.node).strip("'\"`") == name
    yield Diagnostic(
        "unknown-input",
        f"{message}; did you mean `{meant}`?",
        written.span,
        "spell it the same in the script and in the shader",
        renaming(written, meant) if is_plain else None,
        ((of_its_kind[close].span, f"`{close}` is declared here"),),
        "warning",
    )


def closest(name: str, known: list[str]) -> str | None:
    """`light1` is no slip for `light2`, nor `scaleX` for `scaleY`. `u_time` is one for `uTime`."""
    for other in known:
        if _letters(other) == _letters(name):
            return other
    others = [each for each in known if not (each[:-1] == name[:-1] and _is_index(each[-1]))]
    return nearest(name, others) if len(name) > 3 else None


def _letters(name: str) -> str:
    return re.sub(r"^[ua](?:_|(?=[A-Z]))|_", "", name).lower()


def _is_index(last: str) -> bool:
    return last.isdigit() or last.isupper()


def _of_the_other_kind(use: _Use, declared: list[Input]) -> Iterator[Diagnostic]:
    other = "attribute" if use.kind == "uniform" else "uniform"
    if declared and all(each.storage == other for each in declared) and not use.may_be_meant:
        yield Diagnostic(
            "unknown-input",
            f"`{use.name.text}` is {_one(other)}, not {_one(use.kind)}",
            use.name.written.span,
            f"look it up with `{_LOOKUPS[other]}`",
            related=((declared[0].span, "it is declared here"),),
            severity="warning",
        )


def _one(kind: str) -> str:
    return "a uniform" if kind == "uniform" else "an attribute"
