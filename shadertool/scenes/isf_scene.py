"""The scene that the header of an ISF shader describes: its inputs, images and passes."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

from shadertool.errors import ConfigError
from shadertool.hosts import isf
from shadertool.hosts.host import Host
from shadertool.project.program import Program, Shader
from shadertool.rendering.scene import Scene
from shadertool.rendering.scene_files import Table
from shadertool.scenes.media import local_file, local_texture

_FUNCTIONS: dict[str, Callable[..., float]] = {
    "floor": math.floor,
    "ceil": math.ceil,
    "round": round,
    "sqrt": math.sqrt,
    "pow": math.pow,
    "abs": abs,
    "min": min,
    "max": max,
}
_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
}


def header_in(program: Program, host: Host) -> isf.Header | None:
    """The fragment shader's ISF header. In a port, the host's declarations stand above it."""
    if host.header != "isf" or not program.fragment:
        return None
    text = program.fragment.code.lexed.excerpt.text
    opening = re.search(r"/\*\s*\{", text)
    return isf.header_of(text[opening.start() :]) if opening else None


def defaults(header: isf.Header) -> dict[str, list[float]]:
    found = {}
    for entry in header.entries("INPUTS"):
        value: Any = entry.get("DEFAULT")
        if value is None and entry.get("TYPE") in ("bool", "event"):
            value = False
        elif value is None and isinstance(entry.get("VALUES"), list):
            value = entry["VALUES"][:1]
        try:
            numbers = [float(each) for each in (value if isinstance(value, list) else [value])]
        except (TypeError, ValueError, OverflowError):
            continue  # it has none, so one is made up
        if entry.get("TYPE") == "color" and len(numbers) == 3:
            numbers.append(1.0)
        found[str(entry.get("NAME"))] = numbers
    return found


def implied(header: isf.Header, shader: Shader, scene: Scene) -> Table:
    path, entries = shader.file.path, list(header.entries("PASSES"))
    values = {name: numbers[0] for name, numbers in defaults(header).items() if numbers}
    values |= {name: v for name, v in scene.uniforms.items() if isinstance(v, int | float)}
    values |= {"WIDTH": scene.size[0], "HEIGHT": scene.size[1]}
    buffers = _buffers(header)
    sizes = {name: _size(each, values, path) for name, each in buffers.items()}
    # A buffer that does not persist is empty until this frame has drawn into it.
    empty = {
        name: {"colour": "#00000000", "size": sizes[name]}
        for name, each in buffers.items()
        if not each.get("PERSISTENT") and name in shader.code.words
    }
    passes: Table = {}
    last: Table = {}
    for index, entry in enumerate(entries):
        last = {"uniforms": {"PASSINDEX": index}}
        if target := str(entry.get("TARGET") or ""):
            format = "float" if buffers[target].get("FLOAT") else "8-bit"
            settings = {"target": target, "format": format, "size": sizes[target]}
            passes[f"pass-{index}"] = last | settings | {"textures": dict(empty)}
            empty.pop(target, None)
            last = {"show": target}
    textures = _images(header, path) | {name: {"target": name} for name in buffers}
    textures = {name: each for name, each in textures.items() if name in shader.code.words}
    uniforms = last.get("uniforms", {})
    if "IMG_PIXEL" in shader.code.words:
        # A player draws a filter at the size of its input, so a pattern counts as that large.
        for name, type in header.uniforms.items():
            is_pattern = textures.get(name, {}).keys() <= {"stands-for"}
            if type == "sampler2D" and is_pattern and name not in scene.textures:
                uniforms = uniforms | {f"_{name}_imgSize": list(scene.size)}
    return last | {"passes": passes, "textures": textures, "uniforms": uniforms}


def _buffers(header: isf.Header) -> dict[str, Table]:
    """The buffers that passes draw into. The format's first version lists persistent ones apart."""
    apart = {str(each.get("NAME")): each for each in header.entries("PERSISTENT_BUFFERS")}
    found: dict[str, Table] = {}
    for entry in header.entries("PASSES"):
        if name := str(entry.get("TARGET") or ""):
            own = {key.upper(): value for key, value in entry.items()}
            persistent = apart[name] | {"PERSISTENT": True} if name in apart else {}
            found[name] = own | persistent | found.get(name, {})
    return found


def _images(header: isf.Header, shader_path: str) -> Table:
    textures: Table = {}
    for entry in header.entries("INPUTS"):
        if entry.get("TYPE") in ("audio", "audioFFT"):
            textures[str(entry.get("NAME"))] = {"pattern": "sound", "stands-for": "a sound"}
    for entry in header.entries("IMPORTED"):
        name, path = str(entry.get("NAME")), entry.get("PATH")
        if isinstance(path, str):
            textures[name] = local_texture(path, shader_path)
        elif isinstance(path, list) and len(path) == 6:
            faces = [local_file(str(each), shader_path) for each in path]
            textures[name] = {"cube": faces} if all(faces) else {"stands-for": str(path[0])}
    return textures


def _size(entry: Mapping[str, Any], values: Mapping[str, float], path: str) -> list[int]:
    sides = []
    for key in ("WIDTH", "HEIGHT"):
        formula = str(entry.get(key, f"${key}"))
        try:
            tree = ast.parse(formula.replace("$", "").strip(), mode="eval")
            sides.append(max(int(_value(tree.body, values)), 1))
        except (ArithmeticError, KeyError, RecursionError, SyntaxError, TypeError, ValueError):
            raise ConfigError(
                f"{path}: the {key} of a pass, `{formula}`, cannot be worked out; it may use"
                f" $WIDTH, $HEIGHT, inputs that have a value, + - * / and {', '.join(_FUNCTIONS)}"
            ) from None
    return sides


def _value(node: ast.expr, values: Mapping[str, float]) -> float:
    match node:
        case ast.Constant(value=int() | float() as number):
            return float(number)
        case ast.Name(id=name):
            return float(values[name])
        case ast.UnaryOp(op=sign, operand=operand):
            return _OPERATORS[type(sign)](_value(operand, values))
        case ast.BinOp(left=left, op=sign, right=right):
            return _OPERATORS[type(sign)](_value(left, values), _value(right, values))
        case ast.Call(func=ast.Name(id=name), args=arguments):
            return _FUNCTIONS[name](*(_value(each, values) for each in arguments))
    raise ValueError("not arithmetic")
