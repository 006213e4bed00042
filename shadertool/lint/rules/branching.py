"""Derivatives compare neighbouring pixels, so they need all of them to take the same branch."""

from shadertool.glsl.dialects.builtins import DERIVATIVE_FUNCTIONS, Signature
from shadertool.lint.context import LintContext
from shadertool.lint.registry import lint


@lint()
def derivative_in_branch(context: LintContext) -> None:
    """A derivative is taken under a condition that differs from pixel to pixel.

    Where neighbours take different branches the result is undefined, which shows as sparkles
    along the edge on some graphics cards. The same holds after a `break`, `continue`, `return` or
    `discard` that only some pixels take, and in a function that is called from such a place.

    Bad:
        #extension GL_OES_standard_derivatives : enable
        varying highp float x;
        void main() {
            gl_FragColor = vec4(0.0);
            if (x > 0.5) gl_FragColor = vec4(fwidth(x));
        }
    Good:
        #extension GL_OES_standard_derivatives : enable
        varying highp float x;
        void main() {
            highp float width = fwidth(x);
            gl_FragColor = vec4(x > 0.5 ? width : 0.0);
        }
    """
    _under_uneven_branch(context, lookups=False, proviso="")


@lint(default=False)
def texture_in_branch(context: LintContext) -> None:
    """A texture is read under a condition that differs from pixel to pixel.

    The mipmap level is then undefined along the edge. Without mipmaps it does no harm, and a
    shader cannot tell whether there are any, so this rule is off unless you select it.

    Bad:
        uniform sampler2D map;
        varying highp vec2 uv;
        void main() {
            gl_FragColor = vec4(0.0);
            if (uv.x > 0.5) gl_FragColor = texture2D(map, uv);
        }
    Good:
        uniform sampler2D map;
        varying highp vec2 uv;
        void main() {
            lowp vec4 texel = texture2D(map, uv);
            gl_FragColor = uv.x > 0.5 ? texel : vec4(0.0);
        }
    """
    _under_uneven_branch(context, lookups=True, proviso=", if the texture has mipmaps")


def _under_uneven_branch(context: LintContext, lookups: bool, proviso: str) -> None:
    model = context.model
    if model.stage != "fragment":
        return
    if not lookups and context.analysis.code.words.isdisjoint(DERIVATIVE_FUNCTIONS):
        return
    calls = [
        call
        for call in model.builtin_calls
        if type(callee := call.callee) is Signature
        and callee.takes_derivatives
        and callee.is_lookup == lookups
        and context.can_run(call.at)
    ]
    if not calls:
        return
    from shadertool.lint.values.unevenness import Unevenness

    unevenness = Unevenness(context.definitions, context.region_map)
    for call in calls:
        if not (stretch := unevenness.around(call.at)):
            continue
        name, jump = call.name, model.tokens[stretch.cause]
        if stretch.is_after_jump:
            message = f"`{name}` is undefined once a neighbouring pixel has taken the `{jump}`"
            hint, note = f"call it before the `{jump}` can happen", "only some pixels get here"
        else:
            message = f"`{name}` is undefined where neighbouring pixels take different branches"
            hint, note = "call it before the condition", "this differs from pixel to pixel"
        cause, related = context.spelling(stretch.cause), [(stretch.cause, note)]
        context.report(call.at, message + proviso, hint, cause=cause, related=related)
