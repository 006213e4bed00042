"""How shaders for engines show in a page or a script. The host files say; this only holds it."""

import re
from functools import lru_cache
from typing import NamedTuple

from shadertool.glsl.dialects.words import UNKNOWN

_ANY_TYPE = r"(?:void|float|u?int|bool|[biu]?vec[234]|mat[234])"


class EntryPoint(NamedTuple):
    """`main`, or a function that stands in for it."""

    returns: str  # empty for any type
    name: str
    stage: str = "fragment"


_MAIN = EntryPoint("void", "main")


class ScriptAddOn(NamedTuple):
    """A class that declares names for the shaders of any script that mentions it."""

    name: str
    supplies: tuple[str, ...]
    naming_calls: tuple[str, ...]  # their first argument is one more name


class Conventions(NamedTuple):
    entries: tuple[EntryPoint, ...] = ()  # besides `main`
    chunk_objects: tuple[str, ...] = ()  # `object.name` in a script is `#include <name>`
    add_ons: tuple[ScriptAddOn, ...] = ()

    @property
    def entry_point(self) -> re.Pattern[str]:
        """Matches the head of an entry point, up to its opening parenthesis."""
        return _head_of((_MAIN, *self.entries))


@lru_cache(maxsize=16)
def _head_of(entries: tuple[EntryPoint, ...]) -> re.Pattern[str]:
    heads = "|".join(
        rf"{re.escape(each.returns) or _ANY_TYPE}\s+{re.escape(each.name)}" for each in entries
    )
    return re.compile(rf"(?:\b|(?<={UNKNOWN}))(?:{heads})\s*\(")
