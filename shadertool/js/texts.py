"""Works out the text of JavaScript string expressions, keeping the way back to the files."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from shadertool import limits
from shadertool.formats.conventions import Conventions
from shadertool.formats.suffixes import is_foreign
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.js import literals
from shadertool.js.application import specifier_of
from shadertool.js.expression import JsExpression
from shadertool.js.script_files import format_in
from shadertool.js.script_tree import (
    MEMBERS,
    NAMES,
    STRINGS,
    TRANSPARENT,
    called_name,
    field,
    is_sum,
    key_of,
    method_call,
    parts_of,
    text_of,
)
from shadertool.js.values import Values
from shadertool.source.excerpt import Excerpt, Segment

if TYPE_CHECKING:
    from tree_sitter import Node

TRIMS = ("trim", "trimStart", "trimLeft", "trimEnd", "trimRight")
_MOST_NESTING = 40
_COST_OF_A_NAME = 400  # in characters, so that constants that double each other come to an end


class Splice(NamedTuple):
    """One use of a constant of the same script in a string expression."""

    use: Node
    value: Node
    segments: list[Segment]


def hole(expression: JsExpression) -> Segment:
    script, node, _ = expression
    return Segment(UNKNOWN, script.excerpt, node.start_byte, node.end_byte, None)


def joined(segments: list[Segment]) -> str:
    return "".join(each.text for each in segments)


class Texts:
    """What an expression says in every run of the script. The rest becomes holes.

    Only text that is written in the expression, or in a constant of the same script, can be
    edited through the result. What comes from further away has uses that we do not see.
    """

    def __init__(self, values: Values, conventions: Conventions) -> None:
        self.values, self.application, self.conventions = values, values.application, conventions
        self.splices: list[Splice] = []  # all that `segments` has made so far
        self.borrows = True  # whether text from further away is filled in
        self._budget = limits.FILE_BYTES

    def segments(self, expression: JsExpression, depth: int = 0) -> list[Segment]:
        script, node, _ = expression
        self._budget -= 1 + (node.end_byte - node.start_byte) * (node.type in STRINGS)
        if depth > _MOST_NESTING or self._budget < 0:
            return [hole(expression)]
        if node.type in STRINGS:
            return self._literal(expression, depth, literals.escaping(script.text[node.start_byte]))
        if node.type in TRANSPARENT and parts_of(node):
            return self.segments(expression.at(parts_of(node)[0]), depth + 1)
        if is_sum(node):
            return self._sum(expression, depth)
        if node.type == "call_expression" and (found := self._call(expression, depth)):
            return found
        if (number := literals.number_text(node)) is not None:
            return [hole(expression)._replace(text=number)]
        if chunk := self._chunk(expression):
            return [hole(expression)._replace(text=f"\n#include <{chunk}>\n")]
        self._budget -= _COST_OF_A_NAME
        return self._shader_file(expression) or self._followed(expression, depth)

    def _followed(self, expression: JsExpression, depth: int) -> list[Segment]:
        node = expression.node
        if node.type in NAMES and (constant := self.values.constant(expression)):
            value = JsExpression(expression.script, constant, expression.frame_around(constant))
            found = self.segments(value, depth + 1)
            if joined(found) == UNKNOWN:
                return [hole(expression)]
            if len(found) == 1 and found[0].escape is None:  # a number shows where it is used
                if found[0].origin is expression.script.excerpt:
                    return [hole(expression)._replace(text=found[0].text)]
            self.splices.append(Splice(node, constant, found))
            return found
        if not (self.borrows and self._is_fixed(expression)):
            return [hole(expression)]
        only = self.values.only(expression)
        if only is None or only == expression:
            return [hole(expression)]
        splices, self.splices = self.splices, []
        found = self.segments(only, depth + 1)
        self.splices = splices
        text = joined(found)
        is_setting = node.type in MEMBERS and not any(mark in text for mark in ";#")
        if is_setting or not text.replace(UNKNOWN, "").strip():
            return [hole(expression)]  # a default, which code that we do not see may change
        if literals.number_text(only.node) is not None:
            return [hole(expression)._replace(text=text)]
        return [each._replace(escape=None) for each in found]

    def _is_fixed(self, expression: JsExpression) -> bool:
        """Whether no caller that is out of sight has a say in its value."""
        node: Node | None = expression.node
        while node and node.type in (*MEMBERS, "call_expression"):
            node = field(node, "object") or field(node, "function")
        if node is None or node.type not in NAMES:
            return False
        return len(self.values.writes(expression.at(node))) == 1 or text_of(node) == "require"

    def _chunk(self, expression: JsExpression) -> str | None:
        """For `THREE.ShaderChunk.fog_vertex`: "fog_vertex"."""
        node = expression.node
        if node.type not in MEMBERS:
            return None
        index = field(node, "index")
        if text_of(field(node, "object")) not in self.conventions.chunk_objects:
            return None
        if index is None:
            return text_of(field(node, "property"))
        return key_of(index) if index.type == "string" and key_of(index).isidentifier() else None

    def _shader_file(self, expression: JsExpression) -> list[Segment] | None:
        """The text of a file that is imported or required, as a bundler hands it over."""
        script, node, _ = expression
        is_require = node.type == "call_expression" and called_name(node) == "require"
        is_import = is_require or node.type in ("import_statement", "export_statement")
        if not (is_import and self.borrows):
            return None
        file = self.application.imported(script, specifier_of(node))
        if file is None or format_in(file) != "glsl" or is_foreign(file):
            return None
        self._budget -= len(file.text)
        return [each._replace(escape=None) for each in Excerpt.whole(file).segments]

    def _sum(self, expression: JsExpression, depth: int) -> list[Segment]:
        node, terms = expression.node, []
        while is_sum(node) and len(parts := parts_of(node)) == 2:
            node = parts[0]
            terms.append(parts[1])
        each_term = [self.segments(expression.at(each), depth + 1) for each in (node, *terms[::-1])]
        # Up to the first string, `+` adds numbers.
        strings = (at for at, term in enumerate(each_term) if not _may_be_number(term))
        first = next(strings, len(each_term))
        if first > 1 and any(joined(term) != UNKNOWN for term in each_term[:first]):
            end = terms[::-1][first - 2].end_byte
            each_term[:first] = [[hole(expression)._replace(end=end)]]
        return [segment for term in each_term for segment in term]

    def _call(self, call: JsExpression, depth: int) -> list[Segment] | None:
        template = field(call.node, "arguments")
        if template and template.type == "template_string":
            is_raw = text_of(field(call.node, "function")) == "String.raw"
            escape = str if is_raw else literals.escaping("`")
            return self._literal(call.at(template), depth, escape)
        receiver, method, arguments = method_call(call.node)
        if receiver and method in TRIMS:
            return self._trimmed(self.segments(call.at(receiver), depth + 1), method)
        if receiver and method == "concat":
            return self._concatenated(call, depth)
        if receiver and method == "join" and receiver.type == "array" and parts_of(receiver):
            glue = joined(self.segments(call.at(arguments[0]), depth + 1)) if arguments else ","
            return self._joined(call.at(receiver), glue, depth)
        return None

    def _concatenated(self, call: JsExpression, depth: int) -> list[Segment] | None:
        """Compilers turn a template literal into `"a".concat(x, "b").concat(y, "c")`."""
        node = call.node
        terms: list[Node] = []
        while True:
            receiver, method, arguments = method_call(node)
            if receiver is None or method != "concat":
                break
            node = receiver
            terms += reversed(arguments)
        first = self.segments(call.at(node), depth + 1)
        if node.type == "array" or joined(first) == UNKNOWN:
            return None  # it may be a list
        rest = (self.segments(call.at(each), depth + 1) for each in reversed(terms))
        return [*first, *(segment for each in rest for segment in each)]

    def _trimmed(self, segments: list[Segment], method: str) -> list[Segment]:
        """The blanks stay, so that a line that is put into the text keeps the author's layout."""
        return segments

    def _joined(self, array: JsExpression, glue: str, depth: int) -> list[Segment]:
        script, found = array.script, []
        for element in parts_of(array.node):
            if element.type == "string" and glue == "\n":
                self._budget -= element.end_byte - element.start_byte
                escape = literals.as_elements(script.text, element)
                found += self._literal(array.at(element), depth, escape)
            else:
                found += self.segments(array.at(element), depth + 1)
            end = element.end_byte - 1
            found.append(Segment(glue, script.excerpt, end, end, None))
        return found[:-1]

    def _literal(self, literal: JsExpression, depth: int, escape: literals.Escape) -> list[Segment]:
        found: list[Segment] = []
        for piece in literals.pieces_of(literal.script, literal.node, escape):
            if isinstance(piece, Segment):
                found.append(piece)
                continue
            values = map(literal.at, parts_of(piece))
            inner = [each for value in values for each in self.segments(value, depth + 1)]
            if len(inner) == 1 and _may_be_number(inner):
                inner = [hole(literal.at(piece))._replace(text=inner[0].text)]
            found += inner
        return found


def _may_be_number(segments: list[Segment]) -> bool:
    if len(segments) != 1 or segments[0].escape is not None:
        return False
    text = segments[0].text
    return text == UNKNOWN or (len(text) < 30 and text.lstrip("-")[:1].isdigit())
