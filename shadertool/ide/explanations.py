"""What the words of the language mean, from explanations.toml."""

import os
import re
from functools import cache

from shadertool.glsl.dialects.dialect import Dialect
from shadertool.glsl.dialects.types import Type
from shadertool.source.files import read_source
from shadertool.support.schema import parse_toml

_LOOKUP = re.compile(
    r"(texture|shadow|texelFetch)(?:[123]D|Cube)?(?:Rect)?((?:[A-Z][a-z]+)*)(EXT)?"
)
_SCALARS = {
    "float": "floats",
    "int": "whole numbers",
    "uint": "whole numbers without a sign",
    "bool": "truth values",
}


@cache
def _tables() -> dict[str, dict[str, str]]:
    """A key lists the words that share a text."""
    file = read_source(os.path.join(os.path.dirname(__file__), "explanations.toml"))
    return {
        name: {word: text for words, text in table.items() for word in words.split()}
        for name, table in parse_toml(file).items()
    }


def explanation(word: str, dialect: Dialect) -> str:
    """What the word means, in Markdown. It is empty for a word that the language lacks."""
    if known := _tables()["words"].get(word):
        return known
    if word in dialect.types:
        return _type(dialect.types[word])
    parts, lookup = _tables()["lookups"], _LOOKUP.fullmatch(word)
    names = [lookup[1], *re.findall("[A-Z][a-z]+", lookup[2])] if lookup else []
    return " ".join(parts[name] for name in names) if parts.keys() >= set(names) else ""


def _type(type: Type) -> str:
    if type.is_matrix:
        return (
            f"A matrix of {type.length} columns and {type.rows} rows. `m[i]` is a column, and the"
            " constructor fills one column after another."
        )
    if type.is_vector:
        names = " or ".join(f"`.{letters[: type.length]}`" for letters in ("xyzw", "rgba"))
        return f"A vector of {type.length} {_SCALARS[type.base]}, named {names}."
    parts = _tables()["samplers"]
    found = [text for part, text in parts.items() if re.search(part, type.name)]
    return " ".join(found) if type.has_sampler else ""
