"""What each alias in the grammar builds from the tokens and nodes that its rule matched.

A token is given as its number. Parameters that start with `_` are punctuation.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from shadertool.glsl.parse import nodes as n

Builder = Callable[..., Any]
Closed = TypeVar("Closed", n.Declaration, n.Function, n.InterfaceBlock)


class _Layout(NamedTuple):
    """A `layout(...)` among qualifiers, until they become part of a type."""

    at: int
    items: list[n.LayoutItem]


def _append(items: list[Any], item: Any) -> list[Any]:
    items.append(item)
    return items


def _append_after_comma(items: list[Any], _: int, item: Any) -> list[Any]:
    items.append(item)
    return items


def _ended(node: Closed, semicolon: int) -> Closed:
    node.last = semicolon
    return node


def _function(header: n.Function, body: n.Block) -> n.Function:
    header.body, header.last = body, body.last
    return header


def _add_declarator(node: n.Declaration, _: int, declarator: n.Declarator) -> n.Declaration:
    node.declarators.append(declarator)
    return node


def _initialize(declarator: n.Declarator, _: int, value: n.Expression) -> n.Declarator:
    declarator.initializer = value
    return declarator


def _add_dimension(declarator: n.Declarator, dimension: n.Dimension) -> n.Declarator:
    declarator.dimensions += (dimension,)
    return declarator


def _qualify(qualifiers: list[int | _Layout], type_name: n.TypeName) -> n.TypeName:
    for qualifier in qualifiers:
        if isinstance(qualifier, int):
            type_name.qualifiers.append(qualifier)
        else:
            type_name.qualifiers.append(qualifier.at)
            type_name.layout += tuple(qualifier.items)
    return type_name


def _default_layout(qualifiers: list[int | _Layout], semicolon: int) -> n.DefaultLayout:
    return n.DefaultLayout(_qualify(qualifiers, n.TypeName(semicolon)), semicolon)


def _interface_block(
    qualifiers: list[int | _Layout], name: int, _: int, members: list[n.Declaration], last: int
) -> n.InterfaceBlock:
    type_name = _qualify(qualifiers, n.TypeName(name))
    type_name.members, type_name.last = members, last
    return n.InterfaceBlock(type_name, None, last)


def _name_instance(block: n.InterfaceBlock, name: n.Declarator, semicolon: int) -> n.InterfaceBlock:
    block.instance, block.last = name, semicolon
    return block


def _struct_array(struct: n.TypeName, dimension: n.Dimension) -> n.TypeName:
    struct.dimension, struct.last = dimension, dimension.last
    return struct


def _struct(
    at: int, name: int | None, _: int, members: list[n.Declaration], last: int
) -> n.TypeName:
    struct = n.TypeName(at)
    struct.struct_name, struct.members, struct.last = name, members, last
    return struct


def _declared_condition(
    type_name: n.TypeName, name: int, equals: int, value: n.Expression
) -> n.Declaration:
    declaration = n.Declaration(type_name, [_initialize(n.Declarator(name), equals, value)])
    return _ended(declaration, n.last_token(value))


BUILDERS: dict[str, Builder] = {
    "first": lambda item: [item],
    "append": _append,
    "append_after_comma": _append_after_comma,
    "nothing": lambda: None,
    "function": _function,
    "prototype": _ended,
    "end_declaration": _ended,
    "default_precision": n.DefaultPrecision,
    "default_layout": _default_layout,
    "interface_block": _interface_block,
    "name_instance": _name_instance,
    "layout": lambda at, _open, items, _close: _Layout(at, items),
    "layout_item": n.LayoutItem,
    "layout_setting": lambda at, _, value: n.LayoutItem(at, value),
    "declaration": lambda type, declarator: n.Declaration(type, [declarator]),
    "empty_declaration": lambda type: n.Declaration(type, []),
    "add_declarator": _add_declarator,
    "initialize": _initialize,
    "declarator": n.Declarator,
    "add_dimension": _add_dimension,
    "dimension": n.Dimension,
    "empty_dimension": lambda first, last: n.Dimension(first, None, last),
    "qualify": _qualify,
    "type_name": n.TypeName,
    "array_type": n.TypeName,
    "named_array_type": lambda at, *size: n.TypeName(at, n.Dimension(*size)),
    "unsized_array_type": lambda at, first, last: n.TypeName(at, n.Dimension(first, None, last)),
    "struct_array": _struct_array,
    "struct": _struct,
    "unnamed_struct": lambda at, *rest: _struct(at, None, *rest),
    "header": lambda result, at, _, parameters, last: n.Function(result, at, parameters, last),
    "empty_header": lambda result, at, _, last: n.Function(result, at, [], last),
    "parameter": n.Parameter,
    "block": n.Block,
    "empty_block": lambda first, last: n.Block(first, [], last),
    "if_then": lambda at, _open, test, _close, then: n.If(at, test, then, None),
    "if_else": lambda at, _open, test, _close, then, _else, other: n.If(at, test, then, other),
    "for_loop": lambda at, _open, start, test, _, step, _close, body: n.Loop(
        at, start, test, step, body, body.last
    ),
    "while_loop": lambda at, _open, test, _close, body: n.Loop(
        at, None, test, None, body, body.last
    ),
    "do_loop": lambda at, body, _while, _open, test, _close, last: n.Loop(
        at, None, test, None, body, last
    ),
    "switch": lambda at, _open, selector, _close, body: n.Switch(at, selector, body),
    "label": n.Label,
    "default_label": lambda first, last: n.Label(first, None, last),
    "jump": lambda first, last: n.Jump(first, None, last),
    "return_value": n.Jump,
    "expression_statement": n.Evaluation,
    "empty_statement": lambda last: n.Evaluation(None, last),
    "declared_condition": _declared_condition,
    "sequence": n.Sequence,
    "assign": n.Assign,
    "choice": lambda test, at, then, _, other: n.Choice(test, at, then, other),
    "binary": n.Binary,
    "prefix": n.Unary,
    "postfix": lambda operand, at: n.Unary(at, operand),
    "name": n.Name,
    "int_literal": n.IntLiteral,
    "uint_literal": n.UintLiteral,
    "float_literal": n.FloatLiteral,
    "bool_literal": n.BoolLiteral,
    "group": n.Group,
    "call": lambda at, _, arguments, last: n.Call(at, arguments, last),
    "array_constructor": lambda type, _, *rest: n.ArrayConstructor(type.at, type.dimension, *rest),
    "index": n.Index,
    "index_name": lambda at, *rest: n.Index(n.Name(at), *rest),
    "member": lambda base, _, at: n.Member(base, at),
    "method": lambda base, _dot, at, _open, last: n.Method(base, at, last),
    "type_argument": lambda at: [n.Name(at)],
    "no_arguments": list,
}
