"""Desktop browsers ignore `mediump` and `lowp`; phones do not."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from shadertool.glsl import nodes as n
from shadertool.glsl.dialects.types import Type
from shadertool.glsl.environment import Likelihood
from shadertool.glsl.nodes import Variable
from shadertool.lint.context import LintContext
from shadertool.lint.edits import FileEdit, Where
from shadertool.lint.registry import lint
from shadertool.lint.values.definitions import values_given
from shadertool.lint.values.patterns import factors_of, is_clock

if TYPE_CHECKING:
    from shadertool.lint.values.precisions import Precision

_LOW = ("mediump", "lowp")
# What the language guarantees for lowp; for mediump, what 16 bits hold.
_RANGES = {
    ("lowp", "float"): 2,
    ("mediump", "float"): 65504,
    ("lowp", "int"): 256,
    ("mediump", "int"): 32767,
    ("lowp", "uint"): 511,
    ("mediump", "uint"): 65535,
}
_HASH_FACTOR = 256  # from here on, 16 bits leave at most two for the fraction


def _report(context: LintContext, where: Where, message: str, precision: Precision) -> None:
    """One finding for each qualifier or default, with the fix that raises it."""
    if precision.at is None:
        context.report(where, message, "declare the values `highp`")
        return
    hint = f"change `{precision.word}` to `highp`"
    fix = [context.edits.replace(precision.at, "highp")]
    for uniform in _shared_uniforms(context):
        if context.precisions.of_variable(uniform) == precision:
            hint, fix = f"{hint} in both stages, since they share `{uniform.name}`", []
            break
    related = [(precision.at, "the precision is set here")]
    context.report(where, message, hint, fix, cause=context.spelling(precision.at), related=related)


def _shared_uniforms(context: LintContext) -> list[Variable]:
    """The uniforms that both stages have. A new precision in just one would stop the link."""
    if not context.partners:
        return []
    names = {name for each in context.partners for name in each.model.interface.uniforms}
    return [each for each in context.stored_as["uniform"] if each.name in names]


def _raised(context: LintContext, variable: Variable) -> list[FileEdit | None]:
    """A fix that makes its declaration `highp`."""
    shared = _shared_uniforms(context)
    if any(each.declaration is variable.declaration for each in shared):
        return []
    precision = context.precisions.of_variable(variable)
    type = variable.declaration.type.at if variable.declaration else variable.at - 1
    if precision and precision.at == type - 1:
        return [context.edits.replace(type - 1, "highp")]
    return context.edits.wrap(type, "highp ", "")


@lint("variable", ["uniform"], default=False, needs_16_bits=True)
def imprecise_time(context: LintContext, variable: Variable) -> None:
    """A clock is `mediump` or `lowp`.

    On phones `mediump` has 16 bits. After a minute, a time in seconds moves in steps of 1/16,
    and the animation stutters; after half an hour it moves once a second. Most sketches start
    from a template that does this, so this rule is off unless you select it.

    Bad:
        precision mediump float;
        uniform float time;
        void main() { gl_FragColor = vec4(sin(time)); }
    Good:
        precision mediump float;
        uniform highp float time;
        void main() { gl_FragColor = vec4(sin(time)); }
    """
    name, precision = variable.name, variable.precision
    if precision in _LOW and variable.uses and is_clock(variable):
        message = f"`{name}` is {precision}, so on phones the animation soon stutters"
        hint = f"declare it as `uniform highp float {name};`"
        context.report(variable.at, message, hint, _raised(context, variable))


@lint("built-in call", ["fract", "mod"], needs_16_bits=True, is_local=True)
def imprecise_hash(context: LintContext, call: n.Call) -> None:
    """A sine hash is worked out in `mediump` or `lowp`.

    It keeps the digits after the point of a large product, and 16 bits have none. On phones the
    noise turns into black, or into stripes.

    Bad:
        precision mediump float;
        varying float x;
        void main() { gl_FragColor = vec4(fract(sin(x) * 43758.5453)); }
    Good:
        precision highp float;
        varying float x;
        void main() { gl_FragColor = vec4(fract(sin(x) * 43758.5453)); }
    """
    words = context.analysis.code.words
    if words.isdisjoint(_LOW) or words.isdisjoint(("sin", "cos")):
        return
    if call.name == "mod" and context.constant(call.arguments[1]) != (1.0,):
        return
    product = context.definitions.resolved(call.arguments[0])
    terms = n.operands(product) if product.operator in ("+", "-") else [product]
    wave = next(filter(None, (_amplified_wave(context, term) for term in terms)), None)
    for precision in map(context.precisions.of, (wave, call.arguments[0]) if wave else ()):
        if precision and precision.word in _LOW and context.can_run(call.at):
            message = f"this hash is worked out in {precision.word}, so on phones it is not random"
            _report(context, call, message, precision)
            return


def _amplified_wave(context: LintContext, product: n.Expression) -> n.Expression | None:
    """The sine or cosine in it, if it is multiplied by a large number."""
    factors = factors_of(context.definitions, product)
    waves = [each for each in factors if isinstance(each, n.Call) and each.name in ("sin", "cos")]
    if not waves:
        return None
    sizes = [max(map(abs, context.constant(each) or (1,))) for each in factors]
    return waves[0] if math.prod(sizes) >= _HASH_FACTOR else None


@lint(needs_16_bits=True)
def imprecise_position(context: LintContext) -> None:
    """A position is kept or worked out in `mediump` or `lowp`.

    Sixteen bits cannot hold a pixel's centre beyond 1,024, or every pixel beyond 2,048, and
    phones have screens larger than that. A `gl_Position` that is worked out in them makes the
    corners of a shape jump about.

    Bad:
        precision mediump float;
        void main() {
            vec2 pixel = gl_FragCoord.xy;
            gl_FragColor = vec4(mod(pixel, 2.0), 0.0, 1.0);
        }
    Good:
        precision mediump float;
        void main() {
            highp vec2 pixel = gl_FragCoord.xy;
            gl_FragColor = vec4(mod(pixel, 2.0), 0.0, 1.0);
        }
    """
    model = context.model
    if context.analysis.code.words.isdisjoint(_LOW):
        return
    if position := model.builtins.get("gl_Position"):
        _check_corner(context, position)
    for variable in model.variables if "gl_FragCoord" in model.builtins else ():
        if variable.precision not in _LOW or variable.type.base != "float":
            continue
        if not any(_is_in_pixels(context, value) for value in values_given(variable)):
            continue
        precision = context.precisions.of_variable(variable)
        if precision and variable.is_read and context.can_run(variable.at):
            message = (
                f"`{variable.name}` holds pixels, but {precision.word} cannot"
                " tell them apart on a large screen"
            )
            _report(context, variable.at, message, precision)


def _is_in_pixels(context: LintContext, node: n.Expression) -> bool:
    """Whether it is `gl_FragCoord`, perhaps shifted or rounded, but not scaled down."""
    if all(each.name != "gl_FragCoord" for each in n.variables_in(node)):
        return False
    node = n.ungrouped(node)
    text, operands = node.operator or node.name, n.operands(node)
    if isinstance(node, n.Member):
        return set(text).isdisjoint("zwbapq") and _is_in_pixels(context, node.base)
    if text == "*":
        sizes = [min(context.constant(each) or (0,)) for each in operands]
        return max(sizes) >= 1 and any(_is_in_pixels(context, each) for each in operands)
    if text in ("+", "-", "floor", "ceil", "vec2"):
        return any(_is_in_pixels(context, each) for each in operands)
    return text == "gl_FragCoord"


def _check_corner(context: LintContext, position: Variable) -> None:
    for node in context.definitions.feeding(position):
        if precision := _low_step(context, node):
            own = (each.at for each in position.writes if context.model.own(each.at))
            message = (
                f"`gl_Position` is worked out in {precision.word}, so on phones corners jump about"
            )
            _report(context, next(own, node.at), message, precision)
            return


def _low_step(context: LintContext, node: n.Expression) -> Precision | None:
    """Passing a corner through, or scaling it by a number, loses nothing that shows."""
    parts: list[n.Expression]
    if isinstance(node, n.Name) and _is_transform(context, context.definitions.resolved(node)):
        parts, needed = [node], 1
    elif isinstance(node, n.Binary) and node.type.base == "float":
        parts, needed = [node.left, node.right], 1 if _is_transform(context, node) else 2
    else:
        return None
    low = [
        each
        for each in map(context.precisions.of, parts)
        if each and each.word in _LOW and each.at is not None
    ]
    return low[0] if len(low) >= needed else None


def _is_transform(context: LintContext, node: n.Expression) -> bool:
    """Whether it multiplies by a matrix that is larger than a turn in the plane."""
    types = [each.type for each in n.operands(node)]
    return isinstance(node, n.Binary) and any(each.is_matrix and each.length > 2 for each in types)


@lint(needs_16_bits=True)
def imprecise_sampler(context: LintContext) -> None:
    """A position is read from a sampler that has no precision of its own.

    A sampler is `lowp` unless it says otherwise, and `precision highp float` does not change
    that. Phones then cut what is read from a float texture to 16 bits or fewer.

    Bad:
        // shader.vert
        attribute vec2 slot;
        uniform sampler2D places;
        void main() { gl_Position = texture2D(places, slot); }
    Good:
        // shader.vert
        attribute vec2 slot;
        uniform highp sampler2D places;
        void main() { gl_Position = texture2D(places, slot); }
    """
    model = context.model
    position = model.builtins.get("gl_Position")
    if not position or not any(each.type.has_sampler for each in model.variables):
        return
    if context.analysis.environment.adds_precision is not Likelihood.NO:
        return
    for node in context.definitions.feeding(position):
        sampler = node.variable
        if sampler and sampler.type.item.base == "sampler":
            if context.precisions.of_variable(sampler) == ("lowp", None):
                message = (
                    f"`{sampler.name}` is lowp, as samplers are by default, but it feeds a position"
                )
                context.report(sampler.at, message, "declare it `highp`", _raised(context, sampler))


@lint(needs_16_bits=True)
def precision_range(context: LintContext) -> None:
    """A constant is outside the range of its precision.

    `lowp` floats are only sure to reach 2, and `mediump` ones 65,504. On a phone the value is
    cut off or becomes infinite. That does no harm to a "far away" value that is only compared,
    or that starts the search for a minimum, so those are not reported.

    Bad:
        precision mediump float;
        const float far = 100000.0;
        void main() { gl_FragColor = vec4(gl_FragCoord.z / far); }
    Good:
        precision mediump float;
        const highp float far = 100000.0;
        void main() { gl_FragColor = vec4(gl_FragCoord.z / far); }
    """
    for variable in context.model.variables:
        if variable.precision in _LOW and (
            variable.value or variable.storage in ("local", "global")
        ):
            _check_range(context, variable)


def _check_range(context: LintContext, variable: Variable) -> None:
    limit = _RANGES.get((variable.precision or "", variable.type.base))
    if not limit:
        return
    for value in values_given(variable):
        is_simple = variable.storage == "const" or _is_number_or_vector(context, value)
        folded = context.constant(value) if is_simple else None
        if not folded or (largest := max(map(abs, folded))) <= limit:
            continue
        if variable.precision == "mediump" and _is_far_away(context, variable):
            return
        precision = context.precisions.of_variable(variable)
        if precision and variable.uses and context.can_run(value.at):
            name, word = variable.name, precision.word
            message = f"{largest:g} does not fit in `{name}`: {word} may end at {limit:,}"
            cause = context.spelling(precision.at or variable.at)
            hint, fix = f"declare `{name}` as `highp`", _raised(context, variable)
            context.report(value, message, hint, fix, cause=cause)
            return


def _is_number_or_vector(context: LintContext, node: n.Expression) -> bool:
    if isinstance(node, n.Call) and isinstance(node.callee, Type):
        return all(isinstance(each, (n.Literal, n.Unary)) for each in node.arguments)
    return isinstance(node, (n.Literal, n.Unary))


def _is_far_away(context: LintContext, variable: Variable) -> bool:
    """Whether it only has to be large: something nearer replaces it, or it is only compared."""
    for write in variable.writes:
        if isinstance(write.cause, n.Call):
            return True
        if not write.also_reads and context.constant(n.operands(write.cause)[-1]) is None:
            return True
    for at in variable.uses:
        parent = context.model.parent_of(context.model.names[at])
        if isinstance(parent, (n.Member, n.Unary)):
            parent = context.model.parent_of(parent)
        if isinstance(parent, n.Infix) and parent.operator[0] in "*/+-%":
            return False
    return variable.type.base == "float"
