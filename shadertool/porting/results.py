"""What a run of `port` is asked to do, and what it finds."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from shadertool.glsl.dialects.words import Target
from shadertool.source.files import Change
from shadertool.source.finding import Finding
from shadertool.transform.interface import Rename

if TYPE_CHECKING:
    from shadertool.porting.projects import JoiningScene
    from shadertool.rendering.module_interface import ModuleInterface
    from shadertool.verify.ports.verdict import Verdict


PortTarget = Literal["330", "300es", "three", "wgsl"]


class PortOptions(NamedTuple):
    target: PortTarget
    keep_host: bool = False
    verify: bool = True
    in_place: bool = False
    templates: str | None = None

    @property
    def glsl_target(self) -> Target:
        """The version of GLSL that the shader is taken to first."""
        return "330" if self.target == "330" else "300es"

    @property
    def is_module(self) -> bool:
        """Whether the port is a new kind of file, which cannot stand in the original's place."""
        return self.target in ("three", "wgsl")

    @property
    def stays_in_host(self) -> bool:
        """A shader that stays in its file also stays in its host."""
        return self.keep_host or self.in_place


class PortOutput(NamedTuple):
    """One ported shader."""

    path: str  # of the file that it came from
    name: str  # for a folder that mirrors the input
    stage: str
    original: str
    text: str
    is_whole_file: bool = True  # and not one of the shaders in a page or script
    guessed_host: str | None = None  # its title, or empty for none; None if the user stated one
    interface: ModuleInterface | None = None  # of a port to WGSL


@dataclass
class PortResult:
    """One program."""

    label: str
    paths: list[str]
    program: str = ""  # its name in its file
    outputs: list[PortOutput] = field(default_factory=list)
    scene: JoiningScene | None = None
    changes: list[Change] = field(default_factory=list)  # for a port in place
    renames: list[Rename] = field(default_factory=list)
    # Those that its uniforms were declared with, and that the application now has to set.
    initial_values: dict[str, float | list[float]] = field(default_factory=dict)
    fixes: list[Finding] = field(default_factory=list)
    errors: list[Finding] = field(default_factory=list)
    texts: dict[str, str] = field(default_factory=dict)  # of the files that were repaired in memory
    notes: list[str] = field(default_factory=list)
    verdict: Verdict | None = None
    refusal: str = ""  # why it was not ported
    failure: str = ""  # why the job could not be done at all
    was_ported_before: bool = False
    files_read: list[str] = field(default_factory=list)  # with siblings and includes

    @property
    def is_good(self) -> bool:
        is_wrong = self.verdict is not None and self.verdict.status == "different"
        return not (self.refusal or self.failure or is_wrong)
