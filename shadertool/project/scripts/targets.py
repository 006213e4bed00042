"""Textures of floats that a script makes, or draws into, without the extension for that."""

import re
from collections.abc import Iterator

from shadertool.js.entries import constant_name
from shadertool.js.expression import JsExpression, calls_in
from shadertool.js.facts import Facts
from shadertool.js.script_tree import called_name
from shadertool.project.scripts.compiling import may_ask_for
from shadertool.project.scripts.places import is_conditional
from shadertool.source.diagnostic import Diagnostic

# Each call that gives storage: the argument that is its format, and the call that binds its object.
_STORAGE = {
    "texImage2D": (2, "bindTexture"),
    "texStorage2D": (2, "bindTexture"),
    "renderbufferStorage": (1, "bindRenderbuffer"),
    "renderbufferStorageMultisample": (2, "bindRenderbuffer"),
}
_FLOAT_FORMAT = re.compile(r"(?:R|RG|RGBA)(16|32)F|R11F_G11F_B10F")


def check(facts: Facts) -> Iterator[Diagnostic]:
    if not any("FLOAT" in each.text or "F," in each.text for each in facts.application.scripts):
        return
    for method, (at, binder) in _STORAGE.items():
        for call in facts.calls(method, at + 2):
            versions = facts.versions(facts.contexts_of(call))
            if is_conditional(call):
                continue  # the script may have tested for what it needs
            name = constant_name(facts.values, call.arguments[at])
            if versions == {2} and (format := _FLOAT_FORMAT.fullmatch(name)):
                others = ["EXT_color_buffer_half_float"] if format[1] == "16" else []
                if _is_drawn_into(facts, call, binder):
                    what = f"WebGL 2 draws into `{name}` only with"
                    yield from _unless_asked(
                        facts, call.arguments[at], what, "EXT_color_buffer_float", *others
                    )
            elif versions == {1} and method == "texImage2D":
                if constant_name(facts.values, call.arguments[-2]) == "FLOAT":
                    what = "WebGL 1 has textures of floats only with"
                    yield from _unless_asked(facts, call.arguments[-2], what, "OES_texture_float")


def _is_drawn_into(facts: Facts, storage: JsExpression, binder: str) -> bool:
    """Whether the object that was last bound in the same function is attached to a framebuffer."""
    around = facts.application.scopes(storage.script).function_around
    binds = [
        each
        for each in calls_in([storage.script], binder)
        if each.node.end_byte <= storage.node.start_byte
        and around(each.node) == around(storage.node)
    ]
    if not (binds and binds[-1].arguments):
        return False
    bound = facts.values.of(storage.at(binds[-1].arguments[-1].node))
    made = {each for each in bound if called_name(each.node).startswith("create")}
    attaching = (
        c for e in ("framebufferTexture2D", "framebufferRenderbuffer") for c in facts.calls(e, 4)
    )
    return any(not made.isdisjoint(facts.values.of(each.arguments[3])) for each in attaching)


def _unless_asked(
    facts: Facts, place: JsExpression, what: str, *names: str
) -> Iterator[Diagnostic]:
    if not any(may_ask_for(facts, each) for each in names):
        yield Diagnostic(
            "unrequested-extension",
            f"{what} `{names[0]}`, which the script never asks for",
            place.span,
            f'call `gl.getExtension("{names[0]}")` first',
            severity="warning",
        )
