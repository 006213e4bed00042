"""What a proof finds."""

from dataclasses import dataclass
from typing import Literal

from shadertool.rendering.pictures import Pixels

Status = Literal["identical", "close", "inconclusive", "different"]  # from best to worst


@dataclass(frozen=True)
class Verdict:
    status: Status
    detail: str
    # The original; if they differ, also the port and the difference.
    images: tuple[Pixels, ...] = ()
    # False where glslang or the driver refused the port, so that there is no picture of it.
    was_drawn: bool = True
