"""What a kind of device can be relied on for. docs/checking.md gives the reasons."""

from typing import Literal, NamedTuple

DeviceName = Literal["minimum", "phone", "desktop"]
DEFAULT_DEVICE: DeviceName = "phone"


class Device(NamedTuple):
    """Uniforms and varyings are counted in vectors of four."""

    has_only: str  # the words before one of its limits in a message
    vertex_uniforms: int
    fragment_uniforms: int
    vertex_samplers: int
    fragment_samplers: int
    attributes: int
    varyings: int
    has_16_bits: bool  # `mediump` and `lowp` really are less than `highp`
    packs_uniforms: bool = False  # as the specification asks, and Chromium does not
    uniform_blocks: int = 12  # in one stage
    block_bytes: int = 16_384


_PHONE = Device("many phones have only", 256, 224, 16, 16, 16, 15, True)
_DESKTOP = Device("many desktops have only", 1024, 1024, 16, 16, 16, 30, False)
_DEVICES: dict[tuple[DeviceName, str], Device] = {
    ("minimum", "100"): Device("WebGL 1 guarantees only", 128, 16, 0, 8, 8, 8, True, True),
    ("minimum", "300es"): _PHONE._replace(has_only="WebGL 2 guarantees only", packs_uniforms=True),
    ("minimum", "330"): Device("OpenGL 3.3 guarantees only", 256, 256, 16, 16, 16, 15, False, True),
    ("phone", "100"): _PHONE._replace(has_only="some phones have only", varyings=8),
    ("phone", "300es"): _PHONE,
    # No phone runs GLSL 3.30, so this stands for a modest desktop.
    ("phone", "330"): _DESKTOP._replace(has_only="some desktops have only", varyings=15),
    ("desktop", "100"): _DESKTOP,
    ("desktop", "300es"): _DESKTOP,
    ("desktop", "330"): _DESKTOP,
}


def device_for(name: DeviceName, dialect: str) -> Device:
    """The devices that run the other desktop dialects also run GLSL 3.30."""
    return _DEVICES.get((name, dialect)) or _DEVICES[name, "330"]
