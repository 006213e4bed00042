"""A native driver may start a variable at any value, and Mesa's is often zero by luck."""

from shadertool.glsl.dialects.types import TYPES_300
from shadertool.glsl.dialects.words import PRECISIONS
from shadertool.glsl.preprocess.lexer import Lexed, is_identifier
from shadertool.source.text import Edit, apply_edits


def with_unlucky_values(text: str) -> str:
    """A port whose plain variables start at 3 where it gives them no value, so that it shows."""
    lexed = Lexed.of_text(text)
    code = [at for at in range(len(lexed.tokens)) if at not in lexed.in_directives]
    tokens = [lexed.tokens[at] for at in code]
    edits = []
    is_in_struct = False  # or in a uniform block
    for index, word in enumerate(tokens):
        opens_block = word == "{" and tokens[index - 2] == "uniform"
        is_in_struct = opens_block or word == "struct" or (is_in_struct and word != "}")
        if word in TYPES_300 and TYPES_300[word].is_basic and not is_in_struct:
            for name in _unset_names(tokens, index):
                at = code[name]
                if code[name + 1] == at + 1:  # or else an `#if` may hold its value
                    edits.append(Edit(lexed.ends[at], lexed.ends[at], f" = {word}(3)"))
    return apply_edits(text, edits)


def _unset_names(tokens: list[str], type_at: int) -> list[int]:
    """Of the declaration that starts with this type, if one does."""
    first = type_at - 1 if tokens[type_at - 1] in PRECISIONS else type_at
    starts_loop = tokens[max(first - 2, 0) : first] == ["for", "("]
    starts_statement = first == 0 or tokens[first - 1] in (";", "{", "}", ":") or starts_loop
    if not starts_statement or not is_identifier("".join(tokens[type_at + 1 : type_at + 2])):
        return []
    names, depth = [], 0
    for at in range(type_at + 1, len(tokens) - 1):
        if tokens[at] in (";", "{"):
            break
        depth += (tokens[at] == "(") - (tokens[at] == ")")
        starts_declarator = at == type_at + 1 or (tokens[at - 1] == "," and not depth)
        if starts_declarator and is_identifier(tokens[at]) and tokens[at + 1] in (",", ";"):
            names.append(at)
    return names
