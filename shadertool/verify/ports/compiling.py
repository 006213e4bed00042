"""The half of the proof that needs no picture: whether the port compiles."""

from shadertool import glslang
from shadertool.glsl.analysis import analyse_text
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.words import Target
from shadertool.glsl.variants import describe
from shadertool.scenes.driver_texts import configured_text
from shadertool.transform.pipeline import PortedShader


def refusal(ports: list[PortedShader], target: Target) -> str:
    """Why the port does not compile in a configuration in which the original does, or nothing."""
    # glslang refuses some ES 3.00 that browsers take, so it is asked only about what we wrote.
    compiled = [port for port in ports if port.is_rewritten or target == "330"]
    failure = _by_glslang(compiled) if compiled and glslang.find() else ""
    if not failure and target == "300es":
        failure = next(filter(None, map(_by_webgl2, ports)), "")
    return failure


def _by_glslang(ports: list[PortedShader]) -> str:
    asked = [
        (f" {describe(overrides)}", port.origin.stage, configured_text(port, overrides))
        for port in ports
        for overrides in port.coverage.configurations
        if overrides
    ]
    replies = [
        glslang.link([(port.origin.stage, configured_text(port, {})) for port in ports]),
        *glslang.compile_each([(stage, text) for _, stage, text in asked]),
    ]
    for label, errors in zip(["", *(each[0] for each in asked)], replies, strict=True):
        if errors:
            line, token, message = errors[0]
            place = f" at line {line}" if line else ""
            subject = f"`{token}`: " if token else ""
            return f"glslang refuses the port{label}{place}: {subject}{message}"
    return ""


def _by_webgl2(port: PortedShader) -> str:
    """What WebGL 2 refuses, although glslang and Mesa accept it."""
    if not port.is_rewritten and not port.is_unchanged:
        errors = analyse_text(port.text, port.origin.stage).errors
        return f"WebGL 2 refuses the port: {errors[0].message}" if errors else ""
    for overrides in port.coverage.configurations:
        text = configured_text(port, overrides)
        if text.count("void") > 1:  # `main` has one, and cannot be called
            for error in analyse_text(text, port.origin.stage, [{}]).errors:
                if error.cause is Feature.VOID_OPERANDS:
                    return f"WebGL 2 refuses the port: {error.message}"
    return ""
