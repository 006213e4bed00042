"""What a run tells the terminal, kept so that its HTML report can say the same."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
Line = tuple[str, str, str]  # a label such as `note`, the role that colours it, and the text

_lines: dict[int, list[Line]] = {}  # by the `id` of the result that they are about
_subjects: list[object] = []  # the last is being spoken of; empty while nothing is recorded


@contextmanager
def recording() -> Iterator[None]:
    _subjects.append(None)
    try:
        yield
    finally:
        _subjects.clear()
        _lines.clear()


def record(label: str, role: str, text: str) -> None:
    if _subjects:
        _lines.setdefault(id(_subjects[-1]), []).append((label.strip(), role, text))


def about_each(results: Iterable[T]) -> Iterator[T]:
    """What is said in each round of a loop over this goes into the row of that result."""
    for result in results:
        if _subjects:
            _subjects[-1] = result
        yield result
    if _subjects:
        _subjects[-1] = None


def about(result: object) -> list[Line]:
    """With None, the lines that are about the whole run."""
    return _lines.get(id(result), [])
