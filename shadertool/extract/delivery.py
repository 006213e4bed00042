"""Where a script sends a shader, and what it says about the shader there."""

from collections.abc import Mapping
from typing import NamedTuple

from shadertool.glsl.dialects.types import Stage
from shadertool.glsl.dialects.words import UNKNOWN


class Delivery(NamedTuple):
    """It is plain data, so all the shaders of a run can share it."""

    host: str  # the name of a built-in host
    taker: str  # the class or function that gets the shader
    place: str  # the script and the line
    stage: Stage
    is_exact: bool  # whether the engine gets just this text, and the script changes nothing later
    options: Mapping[str, str]  # of its material; a value that is not known is `UNKNOWN`
    has_all_options: bool
    defines: Mapping[str, str] = {}
    has_all_defines: bool = False
    uniforms: frozenset[str] | None = None  # None if the script may give others too
    declarations: str = ""  # that the taker puts in front of it
    declarations_when_drawn: str = ""
    extensions: frozenset[str] | None = None  # that the script asks for, if that is known
    is_unbuilt: bool = False  # it is imported with `?raw`, so no plug-in works on it
    processor: str = ""  # a function that we cannot follow, through which the script passes it
    version: str = ""  # of the engine, if only a page that loads the script gives it
    is_guessed: bool = False  # for a patch: which material it is for, or which steps run
    has_both_stages: bool = False
    is_offscreen: bool = False  # it is drawn into a texture

    def option(self, name: str) -> str:
        """An option that the script surely leaves out is "false"."""
        return self.options.get(name, "false" if self.has_all_options else UNKNOWN)
