"""The errors that shadertool raises when it cannot do a job."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from shadertool.source.finding import Finding


class ShadertoolError(Exception):
    """The job could not be done. The message says why, in words meant for the user."""


class InputError(ShadertoolError):
    """A file is missing, unreadable, not text, or not something that shadertool reads."""


Obstacle = Literal["too-large", "encoding", "binary", "inaccessible"]


class UnreadableError(InputError):
    """A file cannot be read as text. `obstacle` says why."""

    def __init__(self, message: str, obstacle: Obstacle = "inaccessible") -> None:
        super().__init__(message)
        self.obstacle = obstacle


class WriteError(InputError):
    """A file may not, or could not, be written or removed. It is as it was."""

    def __init__(self, path: str, reason: str) -> None:
        super().__init__(path, reason)
        self.path, self.reason = path, reason

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}"


class ConfigError(ShadertoolError):
    """A setting, host file, scene file or option is wrong."""


class ShaderError(ShadertoolError):
    """The shader has errors that prevent the job. `findings` lists them, if `check` would."""

    def __init__(self, message: str, findings: Sequence[Finding] = ()) -> None:
        super().__init__(message)
        self.findings = list(findings)


class RenderError(ShadertoolError):
    """Nothing could be drawn: there is no GL, or the driver refused, hung or crashed."""
