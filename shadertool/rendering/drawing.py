"""What is sent to the worker, and what comes back."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shadertool.errors import RenderError
from shadertool.rendering.module_interface import ModuleInterface
from shadertool.rendering.scene import Case, Rectangle

Floats = NDArray[np.float32]
Words = NDArray[np.uint32]


class DrawingInputs(NamedTuple):
    """What the shaders' text says about the values that they want."""

    roles: dict[str, str]  # the host's meaning for a uniform
    defaults: dict[str, list[float]]  # values that the shader suggests for itself
    words: frozenset[str]  # so that a uniform which the driver dropped is not taken for a mistake
    old_names: dict[str, str]  # what a port's new names were
    wants_solid: bool
    wants_points: bool
    wants_unit_rectangle: bool = False  # positions run from 0 to 1, as in p5
    texture_defaults: Mapping[str, Any] = {}  # the host's, by the keys of a texture
    texture_sizes: Mapping[str, str] = {}  # the sampler whose size a uniform holds
    loads_like_three: bool = False  # mesh files get the attributes that three.js's loaders give
    block_instances: Mapping[str, str] = {}  # the name of each uniform block's instance
    output_bases: Mapping[int, str] = {}  # `int` or `uint`, where a colour output is not float
    initial_values: Mapping[str, Sequence[float]] = {}  # that desktop GLSL declares uniforms with
    has_initializers: bool = False  # they are still in the text, so the driver has its own


class Drawing(NamedTuple):
    vertex: str
    fragment: str
    interface: DrawingInputs
    cases: list[Case]
    with_colour: bool = True
    buffers: int = 1
    with_depth: bool = False
    passes: Mapping[str, "Drawing"] = {}  # the program of each pass; these have no cases
    loop_probe: "Drawing | None" = None  # draws only where the renderer cuts a loop off
    tape_words: int = 0  # the size of the storage buffer that an instrumented program writes to
    keeps_passes: bool = False  # whether a frame has the result of each pass
    inspection: "Inspection | None" = None
    modules: tuple[ModuleInterface, ...] = ()  # if the two texts are WGSL, the interface of each


class Inspection(NamedTuple):
    """Ends the last frame at one pass, and draws an instrumented copy of that pass instead."""

    pass_name: str  # empty for the picture itself
    copy: Drawing
    face: int = 0  # of a cube
    area: Rectangle | None = None  # the only part that is drawn and handed back
    # For a trace: a pixel's x and y from the bottom, or a range of vertices and an instance.
    traced: tuple[int, ...] = ()
    is_compared: bool = False  # the plain program is drawn too
    most_replayed: int = 0  # rows, if the copy writes its trace by replaying the fragment


class UniformValue(NamedTuple):
    base: str  # float, int, uint or bool
    rows: int
    columns: int
    numbers: tuple[float, ...]
    role: str | None  # such as `time`, if the scene leaves the value to its meaning


class StandIn(NamedTuple):
    """A sampler that got a pattern, for want of a texture."""

    pass_name: str  # empty for the picture itself
    sampler: str
    stands_for: str


class Frame(NamedTuple):
    planes: Floats  # draw buffer, row from the top, column, RGBA; not yet clamped
    renderer: str
    stand_ins: tuple[StandIn, ...] = ()
    has_feedback: bool = False  # it depends on the frames before it
    made_up: tuple[tuple[str, str], ...] = ()  # a mesh file, and an attribute that it lacks
    unfed: tuple[str, ...] = ()  # samplers of a kind that gets no texture
    cut_off: tuple[str, ...] = ()  # the passes in which a loop was cut off; "" is the picture
    nan_in_targets: Mapping[str, str] = {}  # where each target has NaN, after the last frame
    integers: Mapping[int, NDArray[Any]] = {}  # as `planes`, the whole values of integer outputs
    uniforms: Mapping[str, UniformValue] = {}  # of the picture and of the passes
    fragments: Mapping[str, int] = {}  # how many each pass wrote, in this frame
    tapes: Mapping[str, Words] = {}  # what each instrumented pass has written, up to this frame
    passes: Mapping[str, Floats] = {}  # as one of `planes`, if the drawing keeps them
    plain: Floats | None = None  # as `planes`, from the plain program of an inspection


class NoRenderer(RenderError):
    """There is no OpenGL here."""


class Refused(RenderError):
    """The driver would not compile or link the program."""


class Stuck(RenderError):
    """The driver hung or crashed."""


class Crashed(Stuck):
    """The driver crashed."""


class NotReplayed(RenderError):
    """A trace cannot be made by replay, so its steps have to be written directly."""
