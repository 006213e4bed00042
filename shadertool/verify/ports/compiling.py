"""The half of the proof that needs no picture: whether the port compiles."""

from shadertool import glslang
from shadertool.glsl.analysis import analyse_text
from shadertool.glsl.dialects.words import Target
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.preprocess.preprocessor import Preprocessor, Surroundings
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
        if name := _void_operand(configured_text(port, overrides)):
            return f"WebGL 2 refuses the port: the void `{name}` stands beside `?:` or a comma"
    return ""


def _void_operand(text: str) -> str | None:
    """A function without a value that is called beside `?:` or a comma, if there is one."""
    if text.count("void") < 2:
        return None
    preprocessor = Preprocessor(Lexed.of_text(text), Surroundings())
    preprocessor.run()
    tokens = [";", *preprocessor.stream.tokens, ";"]
    closing: dict[int, int] = {}
    openings: list[int] = []
    results: dict[str, set[str]] = {}
    depth = 0
    for at, token in enumerate(tokens):
        depth += (token == "{") - (token == "}")
        if token == "(":
            if not depth and not openings:
                results.setdefault(tokens[at - 1], set()).add(tokens[at - 2])
            openings.append(at)
        elif token == ")" and openings:
            closing[openings.pop()] = at
    for opening, last in closing.items():
        first = opening - 1
        name = tokens[first]
        if results.get(name) == {"void"}:
            while closing.get(first - 1) == last + 1:
                first, last = first - 1, last + 1
            if tokens[first - 1] in ("?", ":", ",") or tokens[last + 1] in (":", ","):
                return name
    return None
