"""The text that a string or number literal stands for, and how new text is spelt inside one."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import TYPE_CHECKING

from shadertool.js.script import Script
from shadertool.js.script_tree import field, operator_of, text_of
from shadertool.source.excerpt import Segment
from shadertool.source.text import LINE_END, indent_at, newline_of

if TYPE_CHECKING:
    from tree_sitter import Node

Escape = Callable[[str], str]
_ESCAPES = dict(zip("ntrvfb0", "\n\t\r\v\f\b\0", strict=True))


def pieces_of(script: Script, literal: Node, escape: Escape) -> Iterator[Segment | Node]:
    """Its text, and each `${...}` in it as a node. With `str` to escape, it is read raw."""
    origin, done = script.excerpt, literal.start_byte + 1
    for part in literal.named_children:
        piece: Segment | Node = part
        if part.type == "escape_sequence" and escape is not str:
            text = _unescaped(script.source(part)[1:])
            piece = Segment(text, origin, part.start_byte, part.end_byte, escape)
        elif part.type == "html_character_reference":  # in an attribute of JSX
            text = html.unescape(text_of(part))
            piece = Segment(text, origin, part.start_byte, part.end_byte, escape)
        elif part.type != "template_substitution":
            continue
        yield Segment(script.text[done : part.start_byte], origin, done, part.start_byte, escape)
        yield piece
        done = part.end_byte
    yield Segment.cut(origin, done, max(done, literal.end_byte - 1))._replace(escape=escape)


def _unescaped(body: str) -> str:
    if body in _ESCAPES:
        return _ESCAPES[body]
    if digits := re.fullmatch(r"[xu]\{?([0-9A-Fa-f]{1,6})\}?", body):
        code = int(digits[1], 16)
        return chr(code) if code < 0xD800 or 0xDFFF < code < 0x110000 else "\ufffd"
    return "" if LINE_END.match(body) else body


def escaping(quote: str) -> Escape:
    def escape(text: str) -> str:
        text = re.sub(rf"[\\{quote}]|\$(?=\{{)", r"\\\g<0>", text)
        return text if quote == "`" else LINE_END.sub(r"\\n", text)

    return escape


def as_elements(script: str, element: Node) -> Escape:
    """In an array of lines, a new line is a new element."""
    at = element.start_byte

    def escape(text: str) -> str:
        quote, gap = script[at], newline_of(script) + indent_at(script, at)
        return f"{quote},{gap}{quote}".join(map(escaping(quote), LINE_END.split(text)))

    return escape


def number_text(node: Node) -> str | None:
    """As JavaScript prints it: `1.0` is "1" and `1e3` is "1000". None if it is no number."""
    sign, argument = "", field(node, "argument")
    if node.type == "unary_expression" and argument and operator_of(node) in ("-", "+"):
        sign, node = operator_of(node).strip("+"), argument
    if node.type != "number":
        return None
    written = text_of(node)
    is_octal = re.fullmatch(r"0[0-7]+", written)
    try:
        if is_octal or written[1:2].lower() in ("x", "o", "b"):
            value = float(int(written, 8 if is_octal else 0))
        else:
            value = float(written)
    except (ValueError, OverflowError):
        return None
    if value == 0:
        return "0"
    digits = Decimal(repr(value)).normalize()
    return sign + format(digits, "f" if 1e-6 <= value < 1e21 else "e")
