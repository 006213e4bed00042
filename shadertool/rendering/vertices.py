"""Geometry that a scene gives number by number, in place of a mesh."""

from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from shadertool.errors import ConfigError
from shadertool.rendering.scene import MOST_VERTICES, Mode, Vertices
from shadertool.rendering.values import Slot, read_array

MODES: tuple[Mode, ...] = get_args(Mode)  # in the order of GL's numbers


class Column(NamedTuple):
    values: NDArray[Any]
    divisor: int


def indices(given: Vertices) -> NDArray[Any]:
    """-1 becomes the largest index, which starts a new strip."""
    if given.indices is None:
        if given.count is None:
            raise ConfigError("`vertices` needs `count` or `indices`")
        return np.arange(given.first, given.first + given.count, dtype="u4")
    numbers = _numbers(given.indices, "`vertices.indices`").ravel()[given.first :][: given.count]
    if not numbers.size:
        raise ConfigError("`vertices.first` lies past the last of the indices")
    is_in_range = ((numbers >= -1) & (numbers < MOST_VERTICES) & (numbers % 1 == 0)).all()
    if not is_in_range:
        raise ConfigError("`vertices.indices` must be whole numbers, or -1 between strips")
    return numbers.astype("i4").view("u4")


def column(slot: Slot, given: Vertices, order: NDArray[Any]) -> Column:
    """An attribute that is not given is what GL makes it: zeros, and a 1 in fourth place."""
    if slot.name not in given.attributes:
        constant = np.tile([0, 0, 0, 1][: slot.rows], (1, slot.columns))
        return Column(constant, given.instances)
    where, width = f"`vertices.attributes.{slot.name}`", slot.rows * slot.columns
    values = _numbers(given.attributes[slot.name], where)
    if values.size % width or (values.ndim > 1 and values[0].size != width):
        raise ConfigError(f"{where}: the attribute {slot}, so each row takes {width} numbers")
    divisor = given.divisors.get(slot.name, 0)
    needed = -(-given.instances // divisor) if divisor else order.view("i4").max(initial=-1) + 1
    if values.size < needed * width:
        raise ConfigError(f"{where} has {values.size // width} rows, and {needed} are drawn")
    return Column(values.reshape(-1, width), divisor)


def _numbers(given: str | list[Any], where: str) -> NDArray[Any]:
    if isinstance(given, str):
        numbers = read_array(given)
    else:
        try:
            numbers = np.array(given)
        except ValueError:
            raise ConfigError(f"{where} must have rows of one length") from None
    if numbers.dtype.kind not in "uif" or not numbers.size:
        raise ConfigError(f"{where} must hold numbers")
    return np.asarray(numbers)
