"""What an application has to know of a module: its entry points, bindings, offsets and locations.

`name` is always what the module calls a thing, and `original` what GLSL called it.
"""

from dataclasses import dataclass, field
from typing import Literal

TARGET_HEIGHT = "target_height"


@dataclass
class BufferMember:
    """A scalar, a vector or a matrix in a uniform buffer, or an array of those."""

    name: str
    original: str  # empty for the height of the target
    type: str
    original_type: str  # of one element
    offset: int  # in bytes, as the two strides are
    count: int
    stride: int  # from one element to the next
    column_stride: int  # of a matrix
    is_used: bool = True


@dataclass
class Binding:
    group: int
    binding: int
    kind: Literal["buffer", "texture", "sampler"]
    name: str
    original: str  # of a sampler or a block; empty for the buffer of plain uniforms
    type: str
    stages: list[str]  # those that mention it
    size: int = 0  # of a buffer
    members: list[BufferMember] = field(default_factory=list)


@dataclass
class Location:
    """An attribute, a varying or a colour output. A matrix or an array has one for each part."""

    location: int
    name: str
    original: str
    type: str
    original_type: str  # of the whole variable
    interpolate: str = ""


@dataclass
class ModuleInterface:
    entry_points: dict[str, str] = field(default_factory=dict)  # by stage
    bindings: list[Binding] = field(default_factory=list)
    attributes: list[Location] = field(default_factory=list)
    varyings: list[Location] = field(default_factory=list)
    outputs: list[Location] = field(default_factory=list)
    overrides: list[str] = field(default_factory=list)
