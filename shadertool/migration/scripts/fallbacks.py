"""Removes a second `getContext` that runs only when the first has failed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shadertool.js.expression import JsExpression
from shadertool.js.script import Script
from shadertool.js.script_tree import (
    NOTHING,
    TRANSPARENT,
    called_name,
    encloses,
    field,
    operator_of,
    parts_of,
    text_of,
)
from shadertool.migration import editing
from shadertool.migration.scripts.receivers import root_of
from shadertool.source.text import Edit

if TYPE_CHECKING:
    from tree_sitter import Node

_WRAPPERS = (*TRANSPARENT, "type_assertion")
_EXITS = ("return_statement", "throw_statement")


def without_fallback(call: JsExpression, first: JsExpression) -> list[Edit]:
    """The edits that remove the call. There are none if it may run when the first has not."""
    script, node, is_guarded, edits = call.script, call.node, False, list[Edit]()
    while parent := script.parent(node):
        parts = parts_of(parent)
        if operator_of(parent) in ("||", "??"):
            if node == parts[0]:
                if not is_guarded and called_name(parts[1]) == "getContext":
                    node = parent
                    continue
                break
            edits, is_guarded = editing.only(parts[0], _with_brackets(script, parent)), True
            target = field(script.parent(parent), "left")
            if text_of(target) != text_of(parts[0]):  # as in `gl = gl || ...`
                break
        elif parent.type == "ternary_expression" and node == parts[2]:
            if text_of(parts[0]) in (text_of(parts[1]), _holder_of(first)):
                return editing.only(parts[1], parent)
            break
        elif operator_of(parent) in ("||=", "??="):
            is_guarded = True
        elif parent.type == "expression_statement":
            if is_guarded:
                return editing.without_statement(script, parent)
            return _without_retry(call.at(parent), first) or _without_assignment(
                call.at(parent), first
            )
        elif parent.type not in (*_WRAPPERS, "assignment_expression"):
            break
        node = parent
    # Elsewhere, the first answer stands for the second.
    holder = _holder_of(first)
    if not edits and holder and _comes_first(first, call):
        return [editing.replaced(node, holder)]
    return edits


def _with_brackets(script: Script, chain: Node) -> Node:
    """The chain `a || b`, with the brackets or the second cast that `a` alone does not need."""
    around, first = script.parent(chain) or chain, parts_of(chain)[0]
    if around.type == first.type == "as_expression":
        return around
    is_operand = (script.parent(around) or around).type.endswith("_expression")
    is_needless = is_operand and first.type == "call_expression"
    return around if around.type == "parenthesized_expression" and is_needless else chain


def _without_retry(retry: JsExpression, first: JsExpression) -> list[Edit]:
    """The edits that remove `if (!gl) { gl = ...; }`, which may also log that it falls back."""
    script, node = retry.script, retry.node
    while parent := script.parent(node):
        if parent.type == "statement_block":
            others = (each for each in parts_of(parent) if each != node)
            if not all(text_of(each).startswith("console.") for each in others):
                return []
        elif parent.type == "if_statement":
            tested = _tested_for_failure(parent)
            if field(parent, "alternative") or tested is None:
                return []
            if tested.type == "assignment_expression":  # as in `if (!(gl = first))`
                return [*editing.only(tested, parent), Edit(parent.end_byte, parent.end_byte, ";")]
            is_retry = text_of(tested) == _holder_of(first) or _comes_first(first, retry)
            return editing.without_statement(script, parent) if is_retry and root_of(tested) else []
        elif parent.type == "catch_clause":
            return editing.without_statement(script, retry.node)
        elif parent.type != "try_statement":
            return []
        node = parent
    return []


def _without_assignment(statement: JsExpression, first: JsExpression) -> list[Edit]:
    """Removes `gl = ...` from among other statements, since `gl` has that answer already."""
    script, node, _ = statement
    holder = _holder_of(first)
    if text_of(field(parts_of(node)[0], "left")) != holder or not _comes_first(first, statement):
        return []
    outer, siblings = script.grandparent(node), parts_of(script.parent(node))
    if outer and text_of(_tested_for_failure(outer)) == holder and not field(outer, "alternative"):
        rest = [e for e in siblings if e != node and not text_of(e).startswith("console.")]
        # What follows a second test for failure that leaves the function was for the fallback.
        if rest and text_of(_tested_for_failure(rest[0])) == holder and _exits(rest[0]):
            return editing.only_statements(script, [rest[0]], outer)
    return editing.without_statement(script, node)


def _holder_of(request: JsExpression) -> str:
    """The variable or property that gets the answer, as it is written."""
    above = (each for each in request.script.above(request.node) if each.type not in _WRAPPERS)
    site = next((each for each in above if operator_of(each) not in ("||", "??")), None)
    if site is None or site.type not in ("variable_declarator", "assignment_expression"):
        return ""
    return text_of(field(site, "name") or field(site, "left"))


def _comes_first(first: JsExpression, later: JsExpression) -> bool:
    """Whether the first call has always been made when the later one is reached."""
    for each in first.script.above(first.node):
        if encloses(each, later.node):
            return each.type in (
                *editing.STATEMENT_LISTS,
                "try_statement",
                "variable_declaration",
                "lexical_declaration",
            )
        if each.type in ("if_statement", "ternary_expression", "switch_case"):
            return False
    return False


def _tested_for_failure(statement: Node) -> Node | None:
    """The `gl` of `if (!gl)` or `if (gl == null)`."""
    if statement.type != "if_statement":
        return None
    condition = parts_of(field(statement, "condition"))[0]
    operands = [each for each in parts_of(condition) if each.type not in NOTHING]
    is_failure = operator_of(condition) in ("!", "==", "===") and len(operands) == 1
    if not is_failure:
        return None
    is_bracketed = operands[0].type == "parenthesized_expression"
    return parts_of(operands[0])[0] if is_bracketed else operands[0]


def _exits(test: Node) -> bool:
    branch = field(test, "consequence") or test
    return [branch, *parts_of(branch)][-1].type in _EXITS or branch.type in _EXITS
