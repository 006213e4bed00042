"""What a script does with a value: it may store it, show it, or depend on its spelling."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from shadertool.js.expression import JsExpression
from shadertool.js.origins import Origins
from shadertool.js.script_tree import (
    TRANSPARENT,
    called_name,
    field,
    is_sum,
    operator_of,
    parts_of,
    text_of,
)

_LOGGING_CALLS = ("log", "warn", "error", "info", "alert", "Error", "writeText")
_SHOWING_PROPERTIES = ("textContent", "innerText", "innerHTML", "title", "placeholder")
_FIND_ELEMENTS = ("getElement", "querySelector", "$")
_EQUALS = ("==", "===", "!=", "!==")


def other_reads(
    origins: Origins, literal: JsExpression, arguments: Iterable[JsExpression]
) -> Iterator[JsExpression]:
    """The places that read the literal's value, but do not hand it on to these arguments.

    In `const kind = "webgl"; getContext(kind); labels[kind]`, that is the last `kind`.
    """
    way = dict.fromkeys(each for argument in arguments for each in origins.on_the_way(argument))
    carriers = (each for each in way if literal in origins.of(each))
    for name in dict.fromkeys(text_of(field(e.node, "property") or e.node) for e in carriers):
        for read in origins.callers.reads(name) if name.isidentifier() else ():
            if read not in way and literal in origins.of(read):
                yield read


def is_in_a_call(value: JsExpression) -> bool:
    """Whether it is an argument, or a part of one, of a call that does more than log it."""
    for each in value.script.above(value.node):
        if each.type == "arguments":
            call = value.script.parent(each) or each
            return called_name(call) not in _LOGGING_CALLS
        if each.type.endswith(("statement", "declarator")):
            break
    return False


def is_only_stored(value: JsExpression) -> bool:
    parent = value.script.parent(value.node)
    return parent is not None and parent.type in ("variable_declarator", "pair", "array", "object")


def is_shown(value: JsExpression) -> bool:
    """Whether it goes into the log or into the text of an element."""
    script, node, _ = _whole_text(value)
    if call := script.call_given(node):
        return called_name(call) in _LOGGING_CALLS
    parent = script.parent(node)
    target = field(parent, "left") if field(parent, "right") == node else None
    return text_of(field(target, "property")) in _SHOWING_PROPERTIES


def is_data(value: JsExpression) -> bool:
    """Whether the page shows it, or computes with it. What is only logged does not count."""
    whole = _whole_text(value)
    if call := value.script.call_given(whole.node):
        return whole != value and called_name(call) not in _LOGGING_CALLS
    parent = value.script.parent(value.node)
    is_operand = parent is not None and operator_of(parent) in ("-", "*", "/", "%", "<", ">")
    return whole != value or is_operand or is_shown(value)


def is_key(value: JsExpression) -> bool:
    return field(value.script.parent(value.node), "index") == value.node


def finds_an_element(value: JsExpression) -> bool:
    call = value.script.call_given(_whole_text(value).node)
    return call is not None and called_name(call).startswith(_FIND_ELEMENTS)


def compared_with(value: JsExpression) -> list[JsExpression]:
    """The other side of its `===`, or of its `switch` and `case`."""
    script, parent = value.script, value.script.parent(value.node)
    if parent is None:
        return []
    others = [each for each in parts_of(parent) if operator_of(parent) in _EQUALS]
    above = script.parent(parent)
    if parent.type == "switch_case":
        others = parts_of(field(script.grandparent(parent), "value"))
    elif parent.type in TRANSPARENT and above and above.type == "switch_statement":
        cases = parts_of(field(above, "body"))
        others = list(filter(None, (field(each, "value") for each in cases)))
    return [value.at(each) for each in others if each != value.node]


def _whole_text(part: JsExpression) -> JsExpression:
    """The sum or the template that it is a part of, or else itself."""
    script, node, _ = part
    while (parent := script.parent(node)) and (is_sum(parent) or "template" in parent.type):
        node = parent
    return part.at(node)
