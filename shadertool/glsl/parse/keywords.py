"""Which words a shader means as keywords, where that differs from its dialect's choice.

`switch` in GLSL ES 1.00, or a variable called `smooth` in GLSL ES 3.00, does not parse. Read as
its author meant it, it does; the checker then explains it once, and checks all the rest.
"""

from shadertool.glsl.dialects.dialect import Dialect
from shadertool.glsl.dialects.types import TYPES_330
from shadertool.glsl.dialects.words import ES3_TYPES, PRECISIONS
from shadertool.glsl.preprocess.lexer import is_identifier

_QUALIFIERS = ("attribute", "varying", "flat", "smooth", "centroid", "noperspective", "sample")
_DISPUTED = frozenset((*_QUALIFIERS, "layout", "switch", "case", "default")) | ES3_TYPES
_FREE_IN_110 = frozenset((*PRECISIONS, "precision", "invariant"))


def keywords_as_meant(tokens: list[str], dialect: Dialect) -> frozenset[str]:
    as_keyword: set[str] = set()
    as_name: set[str] = set()
    declared: set[str] = set()
    padded = [";", *tokens, ";", ";"]
    disputed = _DISPUTED | (_FREE_IN_110 - dialect.keywords)
    for at, text in enumerate(padded):
        if text in disputed:
            (as_keyword if _stands_as_keyword(padded, at) else as_name).add(text)
            if is_identifier(padded[at - 1]) or padded[at - 1] == ",":
                declared.add(text)
    # A later type needs no keyword: it parses as the name of a struct.
    borrowed = as_keyword - as_name - ES3_TYPES
    if "switch" not in borrowed:
        borrowed -= {"case", "default"}
    return (dialect.keywords | borrowed) - (declared - as_keyword)


def _stands_as_keyword(tokens: list[str], at: int) -> bool:
    before, text, after = tokens[at - 1 : at + 2]
    if text in ES3_TYPES:
        return is_identifier(after) or (after in "([" and not is_identifier(before))
    if text in _QUALIFIERS or text in _FREE_IN_110:
        return is_identifier(after)
    if text == "layout":
        return after == "(" and before not in TYPES_330
    if text == "switch":
        return after == "("
    if text == "default":
        return after == ":"
    return before in "{;}:" and after not in ("=", ".", "[") and not after.endswith("=")
