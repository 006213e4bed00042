"""The flags that say how to draw. They become a table with the keys of a scene file."""

import functools
from collections.abc import Callable
from typing import Any

import click

_OPTIONS = {
    "size": ("WxH", "The picture's size. [default: 256x256]"),
    "time": ("T", "The time in seconds. [default: 1.7, or 0 with --steps]"),
    "steps": ("N", "Draw N frames at 60 a second, and keep the last."),
    "mesh": (
        "SHAPE|FILE",
        "quad, sphere, box, torus-knot, line, or an OBJ, COLLADA, glTF, PLY or STL file.",
    ),
    "draw": ("HOW", "triangles, wireframe or points."),
    "rotation": ("X,Y,Z", "Turn the mesh, in degrees."),
    "eye": ("X,Y,Z", "Where the camera is. It looks at the origin."),
    "fov": ("DEGREES", "The vertical field of view. [default: 45]"),
    "blend": ("MODE", "none, alpha, premultiplied, additive or multiply."),
    "cull": ("SIDE", "none, back or front."),
    "background": ("COLOUR", "Like #102030. [default: black]"),
}
_NUMERIC = ("time", "rotation", "eye", "fov")


def takes_scene(command: Callable[..., int]) -> Callable[..., int]:
    """Hands the command `flags`."""

    @functools.wraps(command)
    def run(*given: Any, uniform: tuple[str, ...], texture: tuple[str, ...], **rest: Any) -> int:
        flags = {key: text for key in _OPTIONS if (text := rest.pop(key)) is not None}
        flags |= {key: _values(flags[key]) for key in _NUMERIC if key in flags}
        if str(flags.get("steps")).strip().isdecimal():
            flags["steps"] = int(flags["steps"])
        flags["uniforms"] = {
            name: _values(text) for name, text in _pairs(uniform, "--uniform", "1,2,3")
        }
        flags["textures"] = dict(_pairs(texture, "--texture", "FILE"))
        return command(*given, flags=flags, **rest)

    decorated: Callable[..., int] = run
    for key, (metavar, text) in reversed(_OPTIONS.items()):
        decorated = click.option(f"--{key}", metavar=metavar, help=text)(decorated)
    decorated = click.option(
        "--texture", multiple=True, metavar="NAME=FILE", help="An image for a sampler."
    )(decorated)
    return click.option(
        "--uniform",
        multiple=True,
        metavar="NAME=VALUE",
        help="Numbers like 1,2,3, true, or a colour like #84ccff.",
    )(decorated)


def picks_one_picture(command: Callable[..., int]) -> Callable[..., int]:
    """Adds `scene`, `case` and `program`, and puts a time limit among the `flags`."""

    @click.option(
        "--scene", metavar="FILE", help="Use this scene file, not the one beside the shader."
    )
    @click.option(
        "--case", metavar="NAME", help="One of the scene file's cases. [default: the first]"
    )
    @click.option(
        "--program", metavar="NAME", help="One of a page's programs. [default: the first]"
    )
    @click.option(
        "--timeout",
        type=click.FloatRange(0, min_open=True),
        metavar="SECONDS",
        help="How long one pass may take. [default: 60]",
    )
    @functools.wraps(command)
    def run(*given: Any, flags: dict[str, Any], timeout: float | None, **rest: Any) -> int:
        return command(*given, flags=flags | ({"timeout": timeout} if timeout else {}), **rest)

    return run


def _pairs(given: tuple[str, ...], flag: str, example: str) -> list[tuple[str, str]]:
    parts = [each.partition("=") for each in given]
    for name, _, value in parts:
        if not name.strip() or not value:
            raise click.BadParameter(f"write NAME={example}, not `{name}`", param_hint=flag)
    return [(name.strip(), value) for name, _, value in parts]


def _values(text: str) -> object:
    """What is no number stays text, for the scene's own checks to explain."""
    values: list[object] = []
    for word in text.replace("−", "-").replace(",", " ").split():
        try:
            values.append(word == "true" if word in ("true", "false") else float(word))
        except ValueError:
            values.append(word)
    return values[0] if len(values) == 1 else values
