"""The errors that shadertool raises when it cannot do a job."""


class ShadertoolError(Exception):
    """The job could not be done. The message says why, in words meant for the user."""


class InputError(ShadertoolError):
    """A file is missing, unreadable, not text, or not something that shadertool reads."""


class ConfigError(ShadertoolError):
    """A setting, host file, scene file or option is wrong."""


class ShaderError(ShadertoolError):
    """The shader has faults that prevent the job."""


class RenderError(ShadertoolError):
    """Nothing could be drawn: there is no GL, or the driver refused, hung or crashed."""
