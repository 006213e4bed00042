"""The text that an expression has in one run of a script, such as one call of a helper."""

from __future__ import annotations

from shadertool.formats.suffixes import format_of
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.js.expression import JsExpression
from shadertool.js.script_tree import (
    NAMES,
    called_name,
    field,
    operator_of,
    text_of,
)
from shadertool.js.texts import Texts, hole, joined
from shadertool.source.excerpt import Excerpt, Segment

_TEXT_OF_AN_ELEMENT = ("text", "textContent", "innerHTML", "innerText")
_TEXT_OF_A_NODE = ("textContent", "nodeValue", "data", "wholeText")


class Flows(Texts):
    """It also reads the page's elements and fetched files, and trims what the script trims."""

    def text(self, expression: JsExpression) -> Excerpt:
        return Excerpt(self.segments(expression) or [hole(expression)._replace(text="")])

    def alternatives(self, expression: JsExpression) -> list[Excerpt]:
        """Each text that it may have."""
        if collected := self._collected_from_nodes(expression):
            return [collected]
        return [self.text(each) for each in self.values.of(expression)]

    def string(self, expression: JsExpression) -> str | None:
        """None if any of it is not known."""
        text = joined(self.segments(expression))
        return None if UNKNOWN in text else text

    def _followed(self, expression: JsExpression, depth: int) -> list[Segment]:
        node = expression.node
        if outside := self._from_the_page(expression, depth):
            return [Segment.cut(outside, 0, len(outside.text))]
        if node.type == "augmented_assignment_expression" and operator_of(node) == "+=":
            sides = filter(None, [field(node, "left"), field(node, "right")])
            return [
                each for side in sides for each in self.segments(expression.at(side), depth + 1)
            ]
        value = self.values.only(expression)
        if value is None or value == expression:
            return [hole(expression)]
        return self.segments(value, depth + 1)

    def _trimmed(self, segments: list[Segment], method: str) -> list[Segment]:
        if not segments:
            return segments
        whole = Excerpt(segments)
        start, end = 0, len(whole.text)
        if method not in ("trimEnd", "trimRight"):
            start = end - len(whole.text.lstrip())
        if method not in ("trimStart", "trimLeft"):
            end = max(start, len(whole.text.rstrip()))
        return [Segment.cut(whole, start, end)]

    def _from_the_page(self, expression: JsExpression, depth: int) -> Excerpt | None:
        node = expression.node
        if node.type == "member_expression" and (owner := field(node, "object")):
            name = text_of(field(node, "property"))
            if name in _TEXT_OF_AN_ELEMENT and (
                element := self._element(expression.at(owner), depth)
            ):
                return element
            return self._parent_of(expression.at(owner), depth) if name in _TEXT_OF_A_NODE else None
        if node.type == "call_expression" and called_name(node) in ("text", "html"):
            if (receiver := expression.receiver) and not expression.arguments:
                return self._element(receiver, depth) or self._fetched(receiver, depth)
        return self._collected_from_nodes(expression, depth)

    def _called_with(self, expression: JsExpression, depth: int) -> tuple[str, str]:
        """For a value that `f("x")` makes: "f" and "x"."""
        call = self.values.only(expression)
        if call is None or call.node.type != "call_expression" or not call.arguments:
            return "", ""
        name = called_name(call.node)
        if name not in ("getElementById", "querySelector", "$", "jQuery", "fetch"):
            return "", ""
        return name, joined(self.segments(call.arguments[0], depth + 1))

    def _element(self, expression: JsExpression, depth: int) -> Excerpt | None:
        function, argument = self._called_with(expression, depth)
        if function == "getElementById":
            return self.application.elements.get(argument)
        tag, _, name = argument.partition("#")
        is_selector = function != "fetch" and tag in ("", "script")
        return self.application.elements.get(name) if is_selector else None

    def _parent_of(self, child: JsExpression, depth: int) -> Excerpt | None:
        """For `element.firstChild`, and for a variable that walks on from there."""
        firsts = []
        for each in self.values.of(child):
            name, owner = text_of(field(each.node, "property")), field(each.node, "object")
            if owner and name == "firstChild":
                firsts.append(each.at(owner))
            elif name != "nextSibling":
                return None
        return self._element(firsts[0], depth) if len(firsts) == 1 else None

    def _collected_from_nodes(self, name: JsExpression, depth: int = 0) -> Excerpt | None:
        """Tutorials read an element with `text = ""`, and `text += child.textContent` in a loop."""
        values = self.values.of(name) if name.node.type in (*NAMES, "call_expression") else []
        if len(values) != 2 or text_of(values[0].node) not in ('""', "''", "``"):
            return None
        added = field(values[1].node, "right")
        child = field(added, "object")
        if child is None or text_of(field(added, "property")) not in _TEXT_OF_A_NODE:
            return None
        return self._parent_of(values[1].at(child), depth)

    def _fetched(self, response: JsExpression, depth: int) -> Excerpt | None:
        function, address = self._called_with(response, depth)
        file = self.application.fetched(address) if function == "fetch" else None
        return Excerpt.whole(file) if file and format_of(file.path) == "glsl" else None
