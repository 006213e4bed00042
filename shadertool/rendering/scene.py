"""How a shader is drawn: the keys of a scene file. See docs/scenes.md."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta

LARGEST_SIDE = 4096
DEFAULT_TIME = 1.7
FRAME_RATE, SAMPLE_RATE = 60, 44_100
MOST_STEPS = 100_000
PICTURE = "picture"  # the target that holds the picture of the frame before
Shape = Literal["quad", "sphere", "box", "torus-knot", "line"]
SHAPES = get_args(Shape)
Blend = Literal["none", "alpha", "premultiplied", "additive", "multiply"]
Primitive = Literal["triangles", "wireframe", "points"]
Vector = tuple[float, float, float]
Positive = Annotated[float, Meta(gt=0)]
Side = Annotated[int, Meta(ge=1, le=LARGEST_SIDE)]
Segments = Annotated[int, Meta(ge=1, le=1024)]
Wrap = Literal["repeat", "clamp", "mirror", "auto"]
Filter = Literal[
    "linear",
    "nearest",
    "mipmap",
    "nearest-mipmap-nearest",
    "linear-mipmap-nearest",
    "nearest-mipmap-linear",
    "linear-mipmap-linear",
]
Pattern = Literal["squares", "noise", "grey-noise", "sound"]
Format = Literal["8-bit", "half", "float"]
Mode = Literal[
    "points", "lines", "line-loop", "line-strip", "triangles", "triangle-strip", "triangle-fan"
]
Factor = Literal[
    "zero",
    "one",
    "src-colour",
    "one-minus-src-colour",
    "src-alpha",
    "one-minus-src-alpha",
    "dst-alpha",
    "one-minus-dst-alpha",
    "dst-colour",
    "one-minus-dst-colour",
    "src-alpha-saturate",
    "constant-colour",
    "one-minus-constant-colour",
    "constant-alpha",
    "one-minus-constant-alpha",
]
Equation = Literal["add", "min", "max", "subtract", "reverse-subtract"]
DepthFunction = Literal[
    "never", "less", "equal", "less-equal", "greater", "not-equal", "greater-equal", "always"
]
MOST_VERTICES = 100_000_000
Count = Annotated[int, Meta(ge=1, le=MOST_VERTICES)]
Offset = Annotated[int, Meta(ge=-(2**31), lt=2**31)]
Extent = Annotated[int, Meta(ge=0, lt=2**31)]
Rectangle = tuple[Offset, Offset, Extent, Extent]  # from the bottom left corner, as in GL
SOURCES = ("file", "cube", "sound", "layers", "target", "colour", "pattern")


@dataclass
class Mesh:
    shape: Shape | None = None
    """A built-in shape."""
    file: str | None = None
    """A mesh file, in place of a shape."""
    radius: Positive = 1.0
    """The size of the shape."""
    segments: tuple[Segments, Segments] | None = None
    """How finely the shape is divided, as `[across, up]`."""
    points: Annotated[int, Meta(ge=2, le=1_000_000)] = 256
    """How many points a line has."""
    start: Vector = (-1.0, 0.0, 0.0)
    """Where a line starts."""
    end: Vector = (1.0, 0.0, 0.0)
    """Where a line ends."""


@dataclass
class Vertices:
    """Geometry number by number, in lists or in .npy files."""

    mode: Mode = "triangles"
    """How the vertices are joined."""
    first: Annotated[int, Meta(ge=0, le=MOST_VERTICES)] = 0
    """The first vertex to draw."""
    count: Count | None = None
    """How many vertices to draw."""
    indices: str | list[Any] | None = None
    """The order of the vertices, as a list or a `.npy` file. -1 starts a new strip."""
    instances: Count = 1
    """How many instances to draw."""
    attributes: dict[str, str | list[Any]] = field(default_factory=dict)
    """For each attribute, a list or a `.npy` file with a row for each vertex."""
    divisors: dict[str, Count] = field(default_factory=dict)
    """The divisor of each attribute that goes by instance."""


@dataclass
class Blending:
    factors: tuple[Factor, Factor] = ("one", "zero")
    """The factors for the source and the destination, named as in GL: `one`, `src-alpha`,
    `one-minus-dst-colour` and so on."""
    alpha_factors: tuple[Factor, Factor] | None = None
    """Other factors for the alpha channel."""
    equation: Equation = "add"
    """How the two are combined."""
    alpha_equation: Equation | None = None
    """Another equation for the alpha channel."""
    colour: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0)
    """The constant colour."""


@dataclass
class Sound:
    sound: str | None = None
    """A WAV file. It is analysed as Web Audio does it, with no smoothing, and gives 0 to 255 in an
    attribute and 0 to 1 in a texture."""
    data: Literal["spectrum", "waveform", "both"] = "spectrum"
    """What is taken from the sound. `both` gives a texture of two rows."""
    fft_size: Literal[32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768] = 2048
    """The analyser's `fftSize`."""
    sample: Annotated[int, Meta(ge=0)] | None = None
    """The last sample that is analysed. By default it is the one at `time`."""
    sample_rate: Annotated[int, Meta(ge=3000, le=768_000)] = SAMPLE_RATE
    """The rate of the audio context, to which the sound is resampled."""


@dataclass
class Texture(Sound):
    """What is None is left to the host, and then to `textures.settled`."""

    file: str | None = None
    """An image, a Shadertoy volume (`.bin`), or a numpy `.npy` array by row, column and channel,
    perhaps with layers in front."""
    cube: tuple[str, str, str, str, str, str] | None = None
    """Six images, in the order +X, -X, +Y, -Y, +Z, -Z. They are never flipped."""
    layers: list[str] | None = None
    """The images of a 3D texture or of an array."""
    target: str | None = None
    """What a pass has drawn."""
    colour: str | list[float] | None = None
    """One colour."""
    pattern: Pattern | None = None
    """A built-in pattern."""
    size: tuple[Side, Side] | None = None
    """The size of a colour or a pattern. For a sound, the width says how many values to keep."""
    stands_for: str = ""
    """The missing image that a pattern replaces, for use in messages."""
    wrap: Wrap | tuple[Wrap, Wrap] | None = None
    """One mode, or one for each axis. `auto` repeats only if both sides are powers of two. The
    default is `repeat`, or `clamp` for a target."""
    filter: Filter | None = None
    """`linear`, which is the default, `nearest`, `mipmap`, or a name from GL such as
    `linear-mipmap-nearest`."""
    mag_filter: Literal["linear", "nearest"] | None = None
    """Another filter for magnifying."""
    flip: bool | None = None
    """Puts the image's bottom row at y = 0, as `UNPACK_FLIP_Y_WEBGL` does. It is on by default."""
    premultiply: bool | None = None
    """Multiplies the colour by its alpha."""
    convert: bool | None = None
    """Converts an image with a colour profile or a gamma to sRGB, as
    `UNPACK_COLORSPACE_CONVERSION_WEBGL` does. It is on by default."""
    cover: bool | None = None
    """Crops the image to the shape of the picture."""
    srgb: bool = False
    """Makes the colour linear when it is read."""

    @property
    def sources(self) -> list[str]:
        return [key for key in SOURCES if getattr(self, key)]


@dataclass
class Draw:
    """One draw call: of the picture itself, or of a pass."""

    mesh: str | Mesh | None = None
    """`quad`, `sphere`, `box`, `torus-knot`, `line`, a mesh file, or a table. The default is a
    quad, a torus knot if the shader uses normals, or a sphere for points."""
    vertices: Vertices | None = None
    """The geometry as numbers. `mesh` overrides it."""
    draw: Primitive | None = None
    """How the mesh is drawn. The default is points if the shader sizes them, and otherwise
    triangles."""
    rotation: Vector = (0.0, 0.0, 0.0)
    """Turns the mesh, in degrees about x, y and z, in three.js's order."""
    eye: Vector | None = None
    """Where the camera is; +Y is up. By default the mesh just fits the picture."""
    look_at: Vector | None = None
    """The point that the camera looks at, by default the origin."""
    fov: Annotated[float, Meta(gt=0, lt=180)] = 45.0
    """The vertical field of view, in degrees."""
    near: Positive | None = None
    """The distance of the near plane. By default it is fitted to the mesh."""
    far: Positive | None = None
    """The distance of the far plane. By default it is fitted to the mesh."""
    blend: Blend | Blending = "none"
    """How the colour is blended with what is there."""
    depth_test: bool = True
    """Whether the depth is tested."""
    depth_write: bool | None = None
    """Whether the depth is written. By default it is, unless blending is additive."""
    cull: Literal["none", "back", "front"] = "none"
    """Which faces are left out."""
    front_face: Literal["anticlockwise", "clockwise"] = "anticlockwise"
    """Which winding faces the front."""
    depth_function: DepthFunction = "less-equal"
    """The comparison of the depth test."""
    clear_depth: Annotated[float, Meta(ge=0, le=1)] = 1.0
    """The depth that the picture starts with."""
    viewport: Rectangle | None = None
    """`[x, y, width, height]`, from the bottom left."""
    scissor: Rectangle | None = None
    """`[x, y, width, height]`, from the bottom left."""
    colour_mask: tuple[bool, bool, bool, bool] = (True, True, True, True)
    """Four booleans, which say whether red, green, blue and alpha are written."""
    background: str | list[float] = "#000000"
    """A colour such as `"#102030"`, or three or four numbers."""
    uniforms: dict[str, Any] = field(default_factory=dict)
    """Values by name: numbers, booleans, colours, lists (matrices go by column), and tables for
    structs and blocks."""
    textures: dict[str, str | Texture] = field(default_factory=dict)
    """For each sampler, an image file or a table."""
    attributes: dict[str, float | list[float] | Sound] = field(default_factory=dict)
    """For each attribute, the numbers for one vertex or for all, or a sound. By default they come
    from the mesh."""
    defines: dict[str, str | bool | int | float] = field(default_factory=dict)
    """Macros, as in the configuration."""

    @property
    def writes_depth(self) -> bool:
        return self.blend != "additive" if self.depth_write is None else self.depth_write


@dataclass
class Pass(Draw):
    """A draw into a target, which later passes and the picture can read."""

    file: str | None = None
    """The file with the pass's shader. By default it is the scene's own."""
    program: str | None = None
    """One of the programs in that file, by default the first."""
    target: str | None = None
    """The name of the texture that it draws into, by default the pass's own name. Passes can share
    one."""
    format: Format = "float"
    """The format of the target."""
    size: tuple[Side, Side] | None = None
    """The size of the target, by default that of the picture."""
    scale: Annotated[float, Meta(gt=0, le=LARGEST_SIDE)] | None = None
    """The size of the target, as a share of the picture's."""
    cube: bool = False
    """Draws the six faces of a cube map. A `mat3` that the host lists as `cube-face` tells the
    shader which one."""
    clear: bool = True
    """`false` draws over what the target held."""
    background: str | list[float] = "#00000000"
    """The colour that the target is cleared to."""


@dataclass
class Scene(Draw):
    size: tuple[Side, Side] = (256, 256)
    """The size of the picture, as `"640x480"` or `[640, 480]`."""
    time: float = DEFAULT_TIME
    """The time of the first frame, in seconds. With `steps` it starts at 0."""
    steps: Annotated[int, Meta(ge=1, le=MOST_STEPS)] | None = None
    """Draws so many frames, at 60 a second, and keeps the last."""
    passes: dict[str, Pass] = field(default_factory=dict)
    """A table for each pass, in the order in which they are drawn."""
    more_draws: list[Draw] = field(default_factory=list)
    """Further draws with this program onto the same picture. They inherit `uniforms` and
    `textures`."""
    vertex: str | None = None
    """The file of the vertex shader to draw with, in place of the usual partner."""
    show: str | None = None
    """A target to use as the picture, stretched to its size."""
    alpha: bool = False
    """Keeps the alpha channel. With blending, the colour is then divided by alpha, as PNG
    expects."""
    antialias: bool = False
    """Takes four samples for each pixel, as a canvas usually does."""
    tolerance: Annotated[int, Meta(ge=0, le=255)] = 3
    """How far a channel may differ from the golden, of 255."""
    allowed_share: Annotated[float, Meta(ge=0, le=1)] = 0.0005
    """The share of the drawn pixels that may differ by more than `tolerance`."""
    allow_flat: bool = False
    """Accepts a picture that is blank or all one colour."""
    allow_nan: bool = False
    """Accepts NaN and infinity, and switches the search for them off."""
    allow_cut_loops: bool = False
    """Accepts a picture in which the renderer cut a long loop off."""
    timeout: Positive = 10.0
    """How many seconds each pass may take in `test`."""
    cases: dict[str, Any] = field(default_factory=dict)
    """Named variations of this scene. If there are any, only they are drawn."""

    @property
    def mixes_colours(self) -> bool:
        return self.blend != "none" or self.antialias

    @property
    def is_premultiplied(self) -> bool:
        """Mixing works on premultiplied colour, and a picture with alpha holds straight colour."""
        return self.alpha and self.mixes_colours

    @property
    def targets_read(self) -> set[str]:
        given = [each for draw in (self, *self.passes.values()) for each in draw.textures.values()]
        return {each.target for each in given if isinstance(each, Texture) and each.target}

    @property
    def counts_frames(self) -> bool:
        """Whether it is drawn frame after frame from frame 0, rather than at one moment."""
        return bool(self.steps or self.passes or self.targets_read)

    @property
    def has_feedback(self) -> bool:
        """Whether a frame may depend on the one before it."""
        return self.feeds_back(lambda pass_name, sampler: True)

    def feeds_back(self, is_used: Callable[[str, str], bool]) -> bool:
        """Whether a sampler that is used reads a target before this frame has drawn into it."""
        drawn = set()
        for name, each in (*self.passes.items(), ("", Pass())):
            for sampler, texture in (self.textures | each.textures).items():
                target = texture.target if isinstance(texture, Texture) else None
                if target and target not in drawn and is_used(name, sampler):
                    return True
            if not each.clear and (each.target or name) not in drawn:
                return True
            drawn.add(each.target or name)
        return False

    def size_of(self, each: Pass) -> tuple[int, int]:
        width, height = each.size or (max(int(side * (each.scale or 1)), 1) for side in self.size)
        return (width, width) if each.cube else (width, height)

    def of_pass(self, name: str) -> "Scene":
        """The pass as a scene of its own, with the values that it takes over from this one."""
        return self.of_draw(self.passes[name], self.size_of(self.passes[name]))

    def of_draw(self, each: Draw, size: tuple[int, int]) -> "Scene":
        settings = {key.name: getattr(each, key.name) for key in fields(Draw)}
        for key in ("uniforms", "textures", "defines"):
            settings[key] = getattr(self, key) | settings[key]
        return Scene(size=size, time=self.time, timeout=self.timeout, **settings)


@dataclass
class Case:
    name: str  # empty if the file has no cases
    scene: Scene
    source: str  # for messages
    variation: int = 0  # picks other values for the uniforms that the scene leaves open
    kept: tuple[int, ...] = ()  # the frames that give a picture; by default only the last step
    frame: int | None = None  # while frames are counted

    @property
    def kept_frames(self) -> tuple[int, ...]:
        return self.kept or ((self.scene.steps or 1) - 1,)


def colour(text: str) -> list[float] | None:
    digits = re.fullmatch(r"(?:#|0x)([0-9a-fA-F]{3,4}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})", text.strip())
    if not digits:
        return None
    full = digits[1] if len(digits[1]) > 4 else "".join(each * 2 for each in digits[1])
    return [byte / 255 for byte in bytes.fromhex(full)]


def rgba(given: str | list[float]) -> list[float]:
    """Fewer than four numbers if it is no colour."""
    return [*((colour(given) or []) if isinstance(given, str) else given), 1.0][:4]


def background_of(draw: Draw) -> list[float]:
    return rgba(draw.background)
