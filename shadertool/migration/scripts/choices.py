"""Writes an argument of `texImage2D` that depends on the format and the type of the call."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shadertool.js.expression import JsExpression
from shadertool.js.script_tree import MEMBERS, TRANSPARENT, text_of
from shadertool.migration import editing
from shadertool.migration.evidence import Draft
from shadertool.migration.scripts.formats import Pair, constant_name
from shadertool.migration.scripts.receivers import Receivers, root_of
from shadertool.migration.scripts.registry import CONTEXT_CLASS
from shadertool.migration.scripts.texture_uses import UploadCall
from shadertool.source.text import Edit, indent_at, line_start, newline_of, next_line_start

if TYPE_CHECKING:
    from tree_sitter import Node

_NEW_NAMES = {"SRGB_ALPHA": "SRGB8_ALPHA8"}  # of a constant whose old number WebGL 2 lacks
_LONGEST_LINE = 120
_STATEMENTS = ("expression_statement", "return_statement")
# The call is the first thing that such an expression does.
_BEGIN_WITH_THE_CALL = ("member_expression", "call_expression", *TRANSPARENT)


class Choices:
    """Writes expressions such as `type === gl.FLOAT ? gl.RGBA32F : format`.

    Only an argument that can vary is tested. A long choice gets a variable before the call.
    """

    def __init__(self, draft: Draft) -> None:
        self._draft, self._receivers = draft, Receivers(draft)
        self._declared: set[tuple[Node | None, str]] = set()

    def can_write(self, site: UploadCall) -> bool:
        """Whether the format and the type can be tested without running any code twice."""
        return all(_is_pure(each) for each in (site.format, site.type) if self._may_vary(each))

    def edits(
        self, site: UploadCall, argument: JsExpression, names: dict[Pair, str], variable: str
    ) -> list[Edit]:
        """The edits that give the argument the constant in `names` for each format and type."""
        context = self._context(site, argument)
        operands = [_operand(e) if self._may_vary(e) else None for e in (site.format, site.type)]
        branches = []
        for pair, name in names.items():
            tests = [
                f"{operand} === {context}.{_NEW_NAMES.get(constant, constant)}"
                for operand, constant in zip(operands, pair, strict=True)
                if operand
            ]
            if not tests:
                return [editing.replaced(argument.node, f"{context}.{name}")]
            branches.append(f"{' && '.join(tests)} ? {context}.{name} :")
        return self._laid_out(argument, list(dict.fromkeys(branches)), variable) if names else []

    def _context(self, site: UploadCall, argument: JsExpression) -> str:
        receiver = site.call.receiver
        if site.is_direct and receiver and root_of(receiver.node):
            return receiver.script.source(receiver.node)
        return self._receivers.at(argument) or CONTEXT_CLASS

    def _may_vary(self, argument: JsExpression) -> bool:
        """Whether it is no constant, so that an unseen caller may give another value."""
        is_name = argument.node.type == "identifier"
        declared = self._draft.values.constant(argument) if is_name else None
        return not constant_name(argument.at(declared) if declared else argument)

    def _laid_out(self, argument: JsExpression, branches: list[str], variable: str) -> list[Edit]:
        script, node, _ = argument
        text, at = script.text, node.start_byte
        line = text[line_start(text, at) : next_line_start(text, at)].rstrip()
        statement = _statement_of(argument)
        if len(branches) == 1 and (len(line) + len(branches[0]) < _LONGEST_LINE or not statement):
            return [Edit(at, at, f"{branches[0]} ")]
        indent = newline_of(text) + indent_at(text, statement.start_byte if statement else at)
        deeper = indent + ("\t" if "\t" in indent else "    ")
        if statement is None or not _is_pure(argument):
            return [Edit(at, at, "".join(each + deeper for each in branches))]
        name = self._free_name(argument.at(statement), variable)
        keyword = "const" if script.words("const") or script.words("let") else "var"
        value = "".join(deeper + each for each in [*branches, script.source(node)])
        if len(branches) == 1 and len(indent + value) < _LONGEST_LINE - 20:
            value = f" {branches[0]} {script.source(node)}"
        declaration = f"{keyword} {name} ={value};{indent}"
        return [
            Edit(statement.start_byte, statement.start_byte, declaration),
            editing.replaced(node, name),
        ]

    def _free_name(self, statement: JsExpression, stem: str) -> str:
        block, name, number = statement.script.parent(statement.node), stem, 1
        is_global = block == statement.script.root
        scripts = self._draft.page.application.scripts if is_global else [statement.script]
        key = None if is_global else block
        while (key, name) in self._declared or any(each.words(name) for each in scripts):
            number += 1
            name = f"{stem}{number}"
        self._declared.add((key, name))
        return name


def _statement_of(argument: JsExpression) -> Node | None:
    """The statement that starts with the call, if a declaration can go on a line before it."""
    script = argument.script
    node = script.call_given(argument.node)
    while node and (parent := script.parent(node)):
        if parent.type in _STATEMENTS:
            block = script.parent(parent)
            is_listed = block is not None and block.type in ("program", "statement_block")
            before = script.text[line_start(script.text, parent.start_byte) : parent.start_byte]
            return parent if is_listed and not before.strip() else None
        if parent.type not in _BEGIN_WITH_THE_CALL:
            return None
        node = parent
    return None


def _is_pure(value: JsExpression) -> bool:
    may_have_effect = any(each in text_of(value.node) for each in ("(", "++", "_OES", "_EXT"))
    return root_of(value.node) is not None or not may_have_effect


def _operand(value: JsExpression) -> str:
    text = value.script.source(value.node)
    return text if value.node.type in ("identifier", *MEMBERS) else f"({text})"
