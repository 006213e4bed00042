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
    file: str | None = None
    radius: Positive = 1.0
    segments: tuple[Segments, Segments] | None = None
    points: Annotated[int, Meta(ge=2, le=1_000_000)] = 256
    start: Vector = (-1.0, 0.0, 0.0)
    end: Vector = (1.0, 0.0, 0.0)


@dataclass
class Vertices:
    """Geometry number by number, in lists or in .npy files."""

    mode: Mode = "triangles"
    first: Annotated[int, Meta(ge=0, le=MOST_VERTICES)] = 0
    count: Count | None = None
    indices: str | list[Any] | None = None
    instances: Count = 1
    attributes: dict[str, str | list[Any]] = field(default_factory=dict)
    divisors: dict[str, Count] = field(default_factory=dict)


@dataclass
class Blending:
    factors: tuple[Factor, Factor] = ("one", "zero")
    alpha_factors: tuple[Factor, Factor] | None = None
    equation: Equation = "add"
    alpha_equation: Equation | None = None
    colour: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0)


@dataclass
class Sound:
    sound: str | None = None
    data: Literal["spectrum", "waveform", "both"] = "spectrum"
    fft_size: Literal[32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768] = 2048
    sample: Annotated[int, Meta(ge=0)] | None = None  # where the window ends; else at the time
    sample_rate: Annotated[int, Meta(ge=3000, le=768_000)] = SAMPLE_RATE  # of the audio context


@dataclass
class Texture(Sound):
    """What is None is left to the host, and then to `textures.settled`."""

    file: str | None = None
    cube: tuple[str, str, str, str, str, str] | None = None
    layers: list[str] | None = None
    target: str | None = None
    colour: str | list[float] | None = None
    pattern: Pattern | None = None
    size: tuple[Side, Side] | None = None  # of a colour or a pattern, or the part of a sound
    stands_for: str = ""  # the file that a pattern takes the place of
    wrap: Wrap | tuple[Wrap, Wrap] | None = None
    filter: Filter | None = None
    mag_filter: Literal["linear", "nearest"] | None = None
    flip: bool | None = None  # so that the image stands upright, as with UNPACK_FLIP_Y_WEBGL
    premultiply: bool | None = None
    convert: bool | None = None  # to sRGB, as with UNPACK_COLORSPACE_CONVERSION_WEBGL
    cover: bool | None = None  # cropped to the shape of the picture
    srgb: bool = False

    @property
    def sources(self) -> list[str]:
        return [key for key in SOURCES if getattr(self, key)]


@dataclass
class Draw:
    """One draw call: of the picture itself, or of a pass."""

    mesh: str | Mesh | None = None
    vertices: Vertices | None = None  # unless there is a mesh
    draw: Primitive | None = None
    rotation: Vector = (0.0, 0.0, 0.0)
    eye: Vector | None = None
    look_at: Vector | None = None
    fov: Annotated[float, Meta(gt=0, lt=180)] = 45.0
    near: Positive | None = None
    far: Positive | None = None
    blend: Blend | Blending = "none"
    depth_test: bool = True
    depth_write: bool | None = None
    cull: Literal["none", "back", "front"] = "none"
    front_face: Literal["anticlockwise", "clockwise"] = "anticlockwise"
    depth_function: DepthFunction = "less-equal"
    clear_depth: Annotated[float, Meta(ge=0, le=1)] = 1.0
    viewport: Rectangle | None = None
    scissor: Rectangle | None = None
    colour_mask: tuple[bool, bool, bool, bool] = (True, True, True, True)
    background: str | list[float] = "#000000"
    uniforms: dict[str, Any] = field(default_factory=dict)
    textures: dict[str, str | Texture] = field(default_factory=dict)
    attributes: dict[str, float | list[float] | Sound] = field(default_factory=dict)
    defines: dict[str, str | bool | int | float] = field(default_factory=dict)

    @property
    def writes_depth(self) -> bool:
        return self.blend != "additive" if self.depth_write is None else self.depth_write


@dataclass
class Pass(Draw):
    """A draw into a target, which later passes and the picture can read."""

    file: str | None = None  # by default the scene's own shader
    program: str | None = None
    target: str | None = None  # by default the name of the pass
    format: Format = "float"
    size: tuple[Side, Side] | None = None
    scale: Annotated[float, Meta(gt=0, le=LARGEST_SIDE)] | None = None
    cube: bool = False
    clear: bool = True
    background: str | list[float] = "#00000000"


@dataclass
class Scene(Draw):
    size: tuple[Side, Side] = (256, 256)
    time: float = DEFAULT_TIME
    steps: Annotated[int, Meta(ge=1, le=MOST_STEPS)] | None = None
    passes: dict[str, Pass] = field(default_factory=dict)
    more_draws: list[Draw] = field(default_factory=list)  # onto the same picture, after its own
    vertex: str | None = None  # the file of the vertex shader, in place of its usual partner
    show: str | None = None  # a target that is the picture, in place of a draw of its own
    alpha: bool = False
    antialias: bool = False
    tolerance: Annotated[int, Meta(ge=0, le=255)] = 3
    allowed_share: Annotated[float, Meta(ge=0, le=1)] = 0.0005
    allow_flat: bool = False
    allow_nan: bool = False
    allow_cut_loops: bool = False
    timeout: Positive = 10.0
    cases: dict[str, Any] = field(default_factory=dict)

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
