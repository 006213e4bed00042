"""Whether this is all of a shader and, if it is not, why."""

from enum import Flag, auto
from functools import cached_property


class Unseen(Flag):
    """What of a shader cannot be seen. Several reasons can hold at once."""

    NOTHING = 0
    LIBRARY = auto()  # it has no `main`, so it is part of another shader
    SPLICED = auto()  # a script, or another file, puts it into a larger text
    GAP = auto()  # a hole may stand for declarations or statements
    VALUE = auto()  # a hole stands somewhere, perhaps only for a value
    INCLUDE = auto()  # something that it includes is not at hand
    BUILD_STEP = auto()  # a `#pragma tool:` line is filled in when the application is built
    STAGE = auto()  # nothing says which stage it is, and this variant has no `main`
    ENGINE = auto()  # the rest of its project shows that an engine adds to it

    @cached_property
    def is_part(self) -> bool:
        """Whether the text is only a part of a shader, so that even its brackets may be open."""
        return bool(self & _PARTS)

    @cached_property
    def hides_declarations(self) -> bool:
        """Whether a name or a statement that is not there may yet come from elsewhere."""
        return self not in (Unseen.NOTHING, Unseen.VALUE)

    @cached_property
    def is_filled_in_later(self) -> bool:
        """Whether the application changes the text when it runs."""
        return bool(self & _FILLED_IN)


_PARTS = Unseen.LIBRARY | Unseen.SPLICED | Unseen.GAP
_FILLED_IN = Unseen.SPLICED | Unseen.GAP | Unseen.VALUE
