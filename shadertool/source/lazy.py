"""An attribute that is worked out when it is first read."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

__all__ = ["cached_property"]

if TYPE_CHECKING:
    from functools import cached_property
else:

    class cached_property:
        """As that of functools, but without the lock that makes it slow before Python 3.12."""

        def __init__(self, compute: Callable[[Any], object]) -> None:
            self._compute = compute
            self._name = compute.__name__
            self.__doc__ = compute.__doc__

        def __get__(self, instance: object, owner: type | None = None) -> object:
            if instance is None:
                return self
            value = self._compute(instance)
            # Asking for `__dict__` would slow its other attributes, and it may be frozen.
            object.__setattr__(instance, self._name, value)
            return value
