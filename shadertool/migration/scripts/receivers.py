"""How scripts use their context, and what they call it at some place: `gl`, `this.gl`, `ctx`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shadertool.js.expression import JsExpression
from shadertool.js.script import Script
from shadertool.js.script_tree import (
    FUNCTIONS,
    TRANSPARENT,
    field,
    parts_of,
    text_of,
)
from shadertool.migration.evidence import Draft

if TYPE_CHECKING:
    from tree_sitter import Node

# Nothing but a WebGL context has these.
_MEMBERS = (
    *("getExtension", "bindBuffer", "bufferData", "useProgram", "vertexAttribPointer"),
    *("enableVertexAttribArray", "getUniformLocation", "getAttribLocation", "texImage2D"),
    *("bindTexture", "bindFramebuffer", "clearColor", "drawArrays", "drawElements"),
    *("ARRAY_BUFFER", "TRIANGLES", "TRIANGLE_STRIP", "TEXTURE_2D", "COLOR_BUFFER_BIT"),
)


class Receivers:
    """Finds an expression for the context that is valid at a given place."""

    def __init__(self, draft: Draft) -> None:
        self._draft, self._values, self._application = draft, draft.values, draft.values.application
        self._in_script: dict[Script, list[JsExpression]] = {}

    def at(self, site: JsExpression, extension: JsExpression | None = None) -> str | None:
        """A name for the context that gave the extension, or else for the nearest one."""
        draft = self._draft
        requests = draft.calls_behind(extension, "getExtension") if extension else ()
        makers = [each.receiver for each in requests if each.receiver]
        known = [each for each in makers if any(draft.calls_behind(each, "getContext"))]
        nearby = sorted(
            self._receivers(site.script),
            key=lambda each: abs(each.node.start_byte - site.node.start_byte),
        )
        elsewhere = (e for script in self._application.scripts for e in self._receivers(script))
        for each in [*makers, *nearby, *elsewhere]:
            if self._means_the_same_at(each, site) and draft.is_context(each):
                if all(draft.origins.properties.may_be_the_same(each, maker) for maker in known):
                    return each.script.source(each.node)
        return None

    def is_used_as_context(self, value: JsExpression) -> bool:
        names = {text_of(each.node) for each in self._receivers(value.script)}
        is_traced = any(self._draft.calls_behind(value, "getContext"))
        return is_traced or (text_of(value.node) in names and self._draft.is_context(value))

    def _receivers(self, script: Script) -> list[JsExpression]:
        if script not in self._in_script:
            words = (word for name in _MEMBERS for word in script.words(name))
            owners = (field(script.parent(word), "object") for word in words)
            self._in_script[script] = [
                JsExpression(script, each)
                for each in owners
                if each and "RenderingContext" not in text_of(each)
            ]
        return self._in_script[script]

    def _means_the_same_at(self, receiver: JsExpression, site: JsExpression) -> bool:
        root = root_of(receiver.node)
        if root is None:
            return False
        if root.type == "this":
            own = _owner_of_this(receiver)
            if receiver.script is site.script and own == _owner_of_this(site):
                return True
            # In another method of the same class, which uses `this` itself.
            method = _owner_of_this(site)
            is_callback = site.script.call_given(method) if method else True
            uses = [] if is_callback else map(site.at, site.script.words("this", method))
            same = self._draft.origins.properties.may_be_the_same
            return any(_owner_of_this(e) == method and same(receiver.at(root), e) for e in uses)
        name, scopes = text_of(root), self._application.scopes(site.script)
        declared = self._application.scopes(receiver.script).scope_of(root)
        around = (each for each in scopes.enclosing(site.node) if name in scopes.declared_in(each))
        seen_from_site = next(around, None)
        if receiver.script is site.script:
            is_same = (seen_from_site or site.script.root) == declared
            return is_same and not self._is_set_later(receiver.at(root), site)
        is_global = declared == receiver.script.root and not receiver.script.is_module
        return is_global and seen_from_site is None

    def _is_set_later(self, name: JsExpression, site: JsExpression) -> bool:
        scopes = self._application.scopes(site.script)
        function = scopes.function_around(site.node)
        writes = self._values.writes(name)
        return bool(writes) and all(
            each.script is site.script
            and each.name.start_byte > site.node.start_byte
            and scopes.function_around(each.name) == function
            for each in writes
        )


def root_of(node: Node | None) -> Node | None:
    """The `a` of `a.b.c`. None if working the expression out may have an effect."""
    while node and (node.type == "member_expression" or node.type in TRANSPARENT):
        node = parts_of(node)[0]
    return node if node and node.type in ("identifier", "this") else None


def _owner_of_this(expression: JsExpression) -> Node | None:
    """The class, or else the function, whose `this` it sees."""
    for each in expression.script.above(expression.node):
        if each.type == "method_definition":
            return expression.script.parent(each)
        if each.type in (*FUNCTIONS, "class_body") and each.type != "arrow_function":
            return each
    return None
