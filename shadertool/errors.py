"""The errors that shadertool raises when it cannot do a job."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from shadertool.text.finding import Finding


class ShadertoolError(Exception):
    """The job could not be done. The message says why, in words meant for the user."""


class InputError(ShadertoolError):
    """A file is missing, unreadable, not text, or not something that shadertool reads."""


class ConfigError(ShadertoolError):
    """A setting, host file, scene file or option is wrong."""


class ShaderError(ShadertoolError):
    """The shader has faults that prevent the job. `findings` lists them, if `check` would."""

    def __init__(self, message: str, findings: Sequence[Finding] = ()) -> None:
        super().__init__(message)
        self.findings = list(findings)


class RenderError(ShadertoolError):
    """Nothing could be drawn: there is no GL, or the driver refused, hung or crashed."""
