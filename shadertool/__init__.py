"""Check, fix, port, render and migrate WebGL shaders. Only what `__all__` lists is public."""

from typing import TYPE_CHECKING

from shadertool.errors import ConfigError, InputError, RenderError, ShaderError, ShadertoolError
from shadertool.version import VERSION as __version__

if TYPE_CHECKING:
    from shadertool.api import (
        Fixed,
        GoldenResult,
        GoldenRun,
        Migration,
        Port,
        Step,
        Trace,
        capture,
        check,
        compare,
        debug,
        fix,
        migrate,
        port,
        render,
        run_goldens,
        show_variable,
    )
    from shadertool.source.finding import Finding

__all__ = [
    "ConfigError",
    "Finding",
    "Fixed",
    "GoldenResult",
    "GoldenRun",
    "InputError",
    "Migration",
    "Port",
    "RenderError",
    "ShaderError",
    "ShadertoolError",
    "Step",
    "Trace",
    "__version__",
    "capture",
    "check",
    "compare",
    "debug",
    "fix",
    "migrate",
    "port",
    "render",
    "run_goldens",
    "show_variable",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The rest is imported on first use, which keeps the commands and pytest quick to start."""
        if name not in __all__:
            raise AttributeError(f"module 'shadertool' has no attribute {name!r}")
        from shadertool import api

        return getattr(api, name)
