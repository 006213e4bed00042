"""Instruments a stage to follow NaN. It looks at bits, which no compiler can reason away.

*Watching* is cheap, and changes no value: it only notes that some NaN was swallowed or written out.
*Tagging* then finds out more. A NaN has 22 spare bits. They get the number of the operation that
made it, and of the function that would have hidden it. No function hides it, as on some other
driver, so the tag arrives in the picture if the NaN matters.
"""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from shadertool.debugging.instrumenting import (
    Instrumenter,
    is_constant,
    is_float_operation,
    operand_types,
    vectors_in,
)
from shadertool.glsl import nodes as n
from shadertool.glsl.check.model import Model
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.types import INTEGERS, Type
from shadertool.lint.values.effects import Effects

INFINITY, NO_SIGN = 0x7F800000, 0x7FFFFFFF  # without its sign, every NaN is above infinity
_UNTAGGED, _SITE_BITS = 0x7FC00000, 18
# Mesa gives a number for NaN in these, and other drivers give NaN or another number.
_FUNCTIONS = ("min", "max", "clamp", "smoothstep", "step", "sign", "pow", "atan", "tanh")
LOOKUP, BYTES, NOT_HIDDEN = "a texture lookup", "an 8-bit target", ""
_CONVERSION = "a conversion to an integer"
# The largest tag wins where two meet, so the worst come last.
_HIDERS = (*(f"`{name}`" for name in _FUNCTIONS), _CONVERSION, BYTES, LOOKUP, NOT_HIDDEN)
_RISKS = frozenset(
    """/ /= normalize pow sqrt inversesqrt log log2 asin acos acosh atanh tan mod exp exp2 sinh cosh
    inverse uintBitsToFloat intBitsToFloat unpackHalf2x16 for while""".split()
)
_TAPE = "layout(std430) buffer shadertool_Tape { uint shadertool_words[]; };"


class NanTag(NamedTuple):
    site: int  # 0 if it is not known
    hider: str

    @classmethod
    def of(cls, bits: int) -> "NanTag":
        site, hider = bits % 2**_SITE_BITS, (bits - _UNTAGGED) >> _SITE_BITS
        is_ours = bits > _UNTAGGED and hider < len(_HIDERS)
        return cls(site, _HIDERS[hider]) if is_ours else cls(0, NOT_HIDDEN)


def may_make_nan(model: Model) -> bool:
    return not _RISKS.isdisjoint(model.stream.words_in(model.stream.prelude_length))


def has_nan(stage: Instrumenter, type: Type) -> str:
    test = f"{_largest_bits(stage, type)}(a) > {INFINITY}u"
    return stage.define(f"has_nan_{type}", f"bool $({type} a) {{ return {test}; }}")


def watch(stage: Instrumenter, sees_colours: bool) -> None:
    """The tape's first word is set if a NaN is seen. A float target shows one by itself."""
    if stage.stage == "vertex" and not may_make_nan(stage.model):
        return
    stage.define("tape", f"{_TAPE} uint shadertool_seen = 0u;")

    def passing(type: Type) -> str:
        bits = [f"floatBitsToUint(a{each}) << 1" for each in _scalars(type)]
        code = f"shadertool_seen = {reduce('max({}, {})'.format, [*bits, 'shadertool_seen'])};"
        return stage.define(f"see_{type}", f"{type} $({type} a) {{ {code} return a; }}")

    # The calls themselves and their constants stay, so that the compiler folds them as before.
    effects, watched = Effects(stage.model), set[n.Expression]()
    for node in stage.computations():
        if node in watched:
            stage.wrap(node, f"{passing(node.type)}(")
        given = n.operands(node) if _hides_nan(node) else _swallowed_arguments(node)
        for at, each in enumerate(given):
            # A call would read a variable before a later argument changes it, and Mesa does after.
            later = [] if isinstance(each, n.Call) else given[at + 1 :]
            if _may_be_nan(each) and not any(map(effects.are_in, later)):
                watched.add(each)
    for name, type in stage.outputs:
        if type.base == "float" and (sees_colours or stage.stage == "vertex"):
            stage.closing += f"{passing(type)}({name});"
    code = f"if (shadertool_seen > {INFINITY << 1}u) shadertool_words[0] = 1u;"
    finish = stage.define("finish", f"void $() {{ {code} }}") + "();"
    stage.closing += finish
    for jump in stage.model.jumps:
        if jump.keyword == "discard" and stage.texts[jump.first]:
            stage.surround(jump.first, jump.last, f"{{ {finish}", "}")


class Tagger:
    """Making one instruments the stage. `number` gives each operation its site.

    Unless it `unhides`, each function treats NaN as it always does here.

    The tape's first word gets the tag of a vertex position that is NaN. With a `width`, a word for
    each pixel follows: the first NaN that was hidden there, which may only have changed a branch.
    """

    def __init__(
        self,
        stage: Instrumenter,
        number: Callable[[n.Expression], int],
        is_8_bit: bool,
        width: int,
        unhides: bool,
    ) -> None:
        self._stage, self._unhides = stage, unhides
        fresh = _HIDERS.index(NOT_HIDDEN)
        stage.define("tape", f"{_TAPE} uint shadertool_hidden = 0u, shadertool_held = 0u;")
        stage.define(
            "tag",
            f"uint $(uint site, uint bits) {{ return bits > {_UNTAGGED}u ? bits"
            f" : {_UNTAGGED | fresh << _SITE_BITS}u + site; }}",
        )
        stage.define(
            "hide",
            f"uint $(uint hider, uint bits) {{ uint tag = shadertool_tag(0u, bits);"
            f" if (tag >> {_SITE_BITS} == {_UNTAGGED >> _SITE_BITS | fresh}u)"
            f" tag -= ({fresh}u - hider) << {_SITE_BITS};"
            f" if (bits > {INFINITY}u && shadertool_hidden == 0u) shadertool_hidden = tag;"
            " return tag; }",
        )
        for node in stage.computations():
            if is_float_operation(node):
                stage.route_through(node, "tagged", number(node), self._tagging(node))
            elif unhides and (arguments := _swallowed_arguments(node)):
                self._pass_on(node, arguments)
        self._finish(is_8_bit, width)

    def _tagging(self, node: n.Expression) -> str:
        types = operand_types(node)
        floats = [(f"a{at}", each) for at, each in enumerate(types) if each.base == "float"]
        code, mark = "uint bits = 0u;", self._marker(node.type)
        for name, type in floats:
            code += f"bits = max(bits, {_largest_bits(self._stage, type)}({name}));"
        code += f"r = {mark}(r, r, shadertool_tag(site, bits));"
        if self._unhides and node.name in _FUNCTIONS:
            code += f"uint tag = shadertool_hide({_FUNCTIONS.index(node.name)}u, bits);"
            code += "".join(f"r = {mark}(r, {node.type}({name}), tag);" for name, _ in floats)
        return code

    def _pass_on(self, node: n.Expression, arguments: list[n.Expression]) -> None:
        """A lookup at NaN gives NaN. An integer becomes 0 as on most GPUs, and not as here."""
        stage, result = self._stage, node.type
        hider = _HIDERS.index(LOOKUP if isinstance(node.callee, Signature) else _CONVERSION)
        if result.base == "float":
            value = f"tag == 0u ? r : {result}(uintBitsToFloat(tag))"
            code = f"uint tag = shadertool_held; shadertool_held = 0u; return {value};"
            helper = stage.define(f"looked_up_{result}", f"{result} $({result} r) {{ {code} }}")
            stage.wrap(node, f"{helper}(")
        for each in arguments:
            type, keeping = each.type, "shadertool_held = " if result.base == "float" else ""
            helper = stage.define(
                f"held_{hider}_{result.base}_{type}",
                f"{type} $({type} a) {{ uint bits = {_largest_bits(stage, type)}(a);"
                f" if (bits > {INFINITY}u) {keeping}shadertool_hide({hider}u, bits);"
                f" return {self._marker(type)}(a, a, 0u); }}",
            )
            stage.wrap(each, f"{helper}(")

    def _finish(self, is_8_bit: bool, width: int) -> None:
        stage = self._stage
        for name, type in stage.outputs:
            if type.base != "float":
                continue
            bits = f"{_largest_bits(stage, type)}(a)"
            if stage.stage == "vertex":
                code = f"if ({bits} > {INFINITY}u) atomicMax(shadertool_words[0], {bits});"
            elif is_8_bit:  # which is drawn as floats now
                tag = f"shadertool_hide({_HIDERS.index(BYTES)}u, {bits})"
                as_bytes = "round(clamp(a, 0.0, 1.0) * 255.0) / 255.0"
                code = f"a = {self._marker(type)}({as_bytes}, a, {tag});"
            else:
                continue
            helper = stage.define(f"output_{type}", f"void $(inout {type} a) {{ {code} }}")
            stage.closing += f"{helper}({name});"
        if width and stage.stage == "fragment":
            word = f"shadertool_words[1 + int(gl_FragCoord.y) * {width} + int(gl_FragCoord.x)]"
            helper = stage.define("finish", f"void $() {{ {word} = shadertool_hidden; }}")
            stage.closing += f"{helper}();"

    def _marker(self, type: Type) -> str:
        """A helper that puts these bits into each float of `r` where `a` has NaN."""
        steps = "".join(
            f"r{each} = {_bits(f'a{each}')} > {INFINITY}u ? uintBitsToFloat(bits) : r{each};"
            for each in _scalars(type)
        )
        text = f"{type} $({type} r, {type} a, uint bits) {{ {steps} return r; }}"
        return self._stage.define(f"marked_{type}", text)


def _hides_nan(node: n.Expression) -> bool:
    return is_float_operation(node) and node.name in _FUNCTIONS


def _may_be_nan(operand: n.Expression) -> bool:
    """A function that hides NaN gives none, unless it makes one. Its operands are watched."""
    node = n.ungrouped(operand)
    is_clean = (_hides_nan(node) and node.name != "pow") or is_constant(node)
    return node.type.base == "float" and not is_clean


def _swallowed_arguments(node: n.Expression) -> list[n.Expression]:
    """The floats that go into a texture lookup, or into an integer."""
    callee = node.callee
    is_lookup = isinstance(callee, Signature) and callee.is_lookup
    if not (is_lookup or (isinstance(callee, Type) and callee.base in INTEGERS)):
        return []
    return [e for e in n.operands(node) if e.type.base == "float" and not is_constant(e)]


def _largest_bits(stage: Instrumenter, type: Type) -> str:
    steps = "".join(f"r = max(r, {_bits(f'a{each}')});" for each in _scalars(type))
    return stage.define(f"bits_{type}", f"uint $({type} a) {{ uint r = 0u; {steps} return r; }}")


def _bits(scalar: str) -> str:
    return f"(floatBitsToUint({scalar}) & {NO_SIGN}u)"


def _scalars(type: Type) -> list[str]:
    return [
        f"{place}[{at}]" if vector.element else place
        for place, vector in vectors_in("", type)
        for at in range(vector.length)
    ]
