"""A native driver may start a variable at any value, and Mesa's is often zero by luck."""

from shadertool.glsl.dialects.types import TYPES_300
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.source.text import Edit, apply_edits


def with_unlucky_values(text: str) -> str:
    """A port whose plain variables start at 3 where it gives them no value, so that it shows."""
    lexed = Lexed.of_text(text)
    edits = [
        Edit(lexed.ends[each.at], lexed.ends[each.at], f" = {each.type}(3)")
        for each in lexed.declarations
        if each.kind == "variable" and not (each.storage or each.is_in_macro)
        if each.type in TYPES_300 and TYPES_300[each.type].is_basic
        if lexed.after(each.at) in (",", ";")
    ]
    return apply_edits(text, edits)
