"""What one run of a page did."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from shadertool.browser.coverage import ScriptCoverage
    from shadertool.browser.steps import UserAction

Pixels = NDArray[np.uint8]  # row from the top, column, RGBA
ProblemKind = Literal["exception", "compile", "link", "gl", "framebuffer", "console", "alert"]


@dataclass(frozen=True)
class StackFrame:
    """A place in a served file. The path is real and absolute; lines and columns count from 1.

    A module that webpack evaluates has its address for a path.
    """

    path: str
    line: int
    column: int
    is_built: bool = False  # whether it is in the output of a build, and no source of ours


@dataclass
class ExtensionRequest:
    name: str
    granted: bool
    stack: list[StackFrame]  # innermost call first, here and below


@dataclass
class Allocation:
    """Textures or renderbuffers of one kind and size that a context made."""

    format: str  # "8-bit", "half-float", "float", "sRGB", "depth" or "integer"
    width: int
    height: int
    count: int
    stack: list[StackFrame]


@dataclass
class CanvasContext:
    canvas: str  # "#id", or "canvas 2"
    version: int  # of WebGL: 1 or 2
    attributes: dict[str, bool]
    stack: list[StackFrame]
    draws: int
    extensions: list[ExtensionRequest]
    storage: list[Allocation]
    features: list[str]  # what it used of that which WebGL 1 has only as an extension
    short_names: dict[str, str | float]  # the call or constant behind each name that a loop gave


@dataclass
class CompiledShader:
    """One source that was compiled."""

    context: int  # an index into `PageRun.contexts`
    stage: Literal["vertex", "fragment"]
    source: str
    ok: bool
    log: str
    stack: list[StackFrame]  # of `shaderSource`


@dataclass
class LocationQuery:
    """A call of `getUniformLocation` or `getAttribLocation`."""

    name: str
    found: bool
    stack: list[StackFrame]


@dataclass
class NanUniform:
    """A uniform that held NaN during a draw, and the call that set it."""

    name: str
    is_sure: bool  # not if a control was used before that no visitor could have reached
    stack: list[StackFrame]


@dataclass
class LinkedProgram:
    """Two sources that were linked."""

    context: int
    vertex: CompiledShader
    fragment: CompiledShader
    ok: bool
    log: str
    draws: int
    stack: list[StackFrame]  # of `linkProgram`
    lookups: list[LocationQuery]
    uniforms_set: list[str]
    uniforms_unset: list[str]
    nan_uniforms: list[NanUniform]


@dataclass
class Readback:
    """A sample of what the page got from `readPixels`."""

    width: int
    height: int
    values: list[float | None]  # None for NaN and infinity
    is_float: bool
    stack: list[StackFrame]


@dataclass
class Problem:
    """An error of the page. `kind` and `subject` identify it from run to run."""

    kind: ProblemKind
    subject: str
    message: str
    stack: list[StackFrame]
    step: str = ""  # that brought it about; empty while the page loads and is dragged
    was_read: bool = False  # whether the page itself asked for this GL error at once

    @property
    def first_line(self) -> str:
        return self.message.strip().partition("\n")[0]


@dataclass
class Upload:
    call: Literal["texImage2D", "texSubImage2D"]
    format: int
    type: int
    is_empty: bool
    stack: list[StackFrame]


@dataclass
class TextureUse:
    """What was done with one texture, or with several that were treated alike."""

    uploads: list[Upload]
    linear_filters: list[list[StackFrame]]  # the stack of each call that turned filtering on
    samplers: list[tuple[int, str]]  # of a LUMINANCE float texture: the program, and the uniform
    is_filtered: bool  # at the end
    is_attached: bool  # as a colour buffer
    has_mipmaps: bool
    has_values: bool  # of a LUMINANCE float texture: whether any was not zero
    drawn_as: str | None  # its `Allocation.format`, if something was drawn into it


@dataclass
class MemberUse:
    """A place that read a call or a constant of an extension of WebGL 1."""

    name: str
    stack: list[StackFrame]


@dataclass
class Hazard:
    """A call that gives no error in WebGL 2, but has another effect there."""

    kind: Literal["index 255", "index 65535", "depth-stencil"]
    stack: list[StackFrame]


@dataclass(frozen=True)
class PackedPixels:
    """Pixels as the browser sends them. Those of some hundred pages fit in memory this way."""

    deflated: bytes
    width: int
    height: int
    is_bottom_up: bool

    def unpacked(self) -> Pixels:
        flat = np.frombuffer(zlib.decompress(self.deflated), np.uint8)
        return flat.reshape(self.height, self.width, 4)[:: -1 if self.is_bottom_up else 1]


@dataclass
class Picture:
    canvas: str
    moment: str  # such as "after the drag"
    packed: PackedPixels
    context: int | None  # None for a canvas without WebGL
    blank: bool  # one colour, which no shader drew
    is_copy: bool = False  # whether it is a 2D canvas to which the page copies what WebGL drew

    @property
    def pixels(self) -> Pixels:
        return self.packed.unpacked()


@dataclass
class PageRun:
    """Everything that was recorded while a page ran once."""

    page: str
    contexts: list[CanvasContext] = field(default_factory=list)
    shaders: list[CompiledShader] = field(default_factory=list)
    programs: list[LinkedProgram] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)  # in order of time
    pictures: list[Picture] = field(default_factory=list)
    readings: list[Readback] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # real paths of all that was served
    missing: list[str] = field(default_factory=list)  # asked for, but not under the root
    refused: list[str] = field(default_factory=list)  # addresses on the network
    unwatched: list[str] = field(default_factory=list)  # where it may draw without our seeing
    failure: str | None = None  # why the run did not reach its end: a hang or a crash
    # The rest is filled in only when the page's controls are used.
    steps: list[UserAction] = field(default_factory=list)
    untried: list[UserAction] = field(default_factory=list)  # too slow, or past the budget
    # The steps that started the drawing, or led to a new extension or a new kind of texture.
    steps_for_devices: list[UserAction] = field(default_factory=list)
    controls: list[str] = field(default_factory=list)  # their selectors, at the end
    coverage: list[ScriptCoverage] = field(default_factory=list)
    textures: list[TextureUse] = field(default_factory=list)
    members: list[MemberUse] = field(default_factory=list)
    hazards: list[Hazard] = field(default_factory=list)

    def extend(self, other: PageRun) -> None:
        """Takes in the run of another scenario, whose indices then count from this one's."""
        contexts, programs = len(self.contexts), len(self.programs)
        for shader in other.shaders:
            shader.context += contexts
        for program in other.programs:
            program.context += contexts
        for picture in other.pictures:
            picture.context = None if picture.context is None else picture.context + contexts
        for texture in other.textures:
            texture.samplers = [(index + programs, name) for index, name in texture.samplers]
        for each in fields(self):
            if isinstance(own := getattr(self, each.name), list):
                own += getattr(other, each.name)
        self.failure = self.failure or other.failure

    def stacks(self) -> Iterator[list[StackFrame]]:
        """Every stack in the record."""
        contexts, programs, textures = self.contexts, self.programs, self.textures
        records = [
            *contexts, *self.shaders, *programs, *self.problems, *self.readings,
            *self.members, *self.hazards,
            *(upload for each in textures for upload in each.uploads),
            *(call for each in contexts for call in (*each.extensions, *each.storage)),
            *(call for each in programs for call in (*each.lookups, *each.nan_uniforms)),
        ]  # fmt: skip
        yield from (vars(each)["stack"] for each in records)
        yield from (stack for each in textures for stack in each.linear_filters)
