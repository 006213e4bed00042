"""The Interactive Shader Format, in which a JSON comment at the top declares a shader's inputs."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from shadertool.glsl.preprocess.lexer import is_identifier

_COMMENT = r"(?s)(?:\s|//[^\r\n]*[\r\n])*/\*\s*(\{.*?)\*/"
_KEY = r'"(?:ISFVSN|INPUTS|PASSES|CATEGORIES|CREDIT|DESCRIPTION)"\s*:'
_TRAILING_COMMA = r",(?=\s*[\]}])"
_SAMPLER = r"\bsampler2D\s+([A-Za-z_]\w*)"
_TYPES = {
    "event": "bool",
    "bool": "bool",
    "long": "int",
    "float": "float",
    "point2D": "vec2",
    "color": "vec4",
    "image": "sampler2D",
    "audio": "sampler2D",
    "audioFFT": "sampler2D",
    "cube": "samplerCube",
}


class Header(NamedTuple):
    text: str
    table: dict[str, Any]  # empty if the text is not JSON

    @property
    def uniforms(self) -> dict[str, str]:
        """The GLSL type of each input, imported picture and buffer, by its name."""
        found = {}
        for entry in self.entries("INPUTS"):
            found[str(entry.get("NAME"))] = _TYPES.get(str(entry.get("TYPE")), "")
        for entry in (*self.entries("IMPORTED"), *self.entries("PERSISTENT_BUFFERS")):
            is_cube = entry.get("TYPE") == "cube"
            found[str(entry.get("NAME"))] = "samplerCube" if is_cube else "sampler2D"
        for entry in self.entries("PASSES"):
            found[str(entry.get("TARGET", ""))] = "sampler2D"
        return {name: type for name, type in found.items() if type and is_identifier(name)}

    @property
    def untyped_names(self) -> list[str]:
        """The names that it seems to declare, where the JSON is broken or the type is unknown."""
        names = re.findall(r'"(?:NAME|TARGET)"\s*:\s*"(\w+)"', self.text)
        unknown = sorted(set(names) - self.uniforms.keys())
        return [*unknown, *(f"_{name}_*" for name in unknown)]

    def declarations(self, texts: Iterable[str]) -> str:
        """`texts` are the stages, in which a function may hand its own sampler to `IMG_PIXEL`."""
        lines = []
        for name, type in self.uniforms.items():
            lines.append(f"uniform {type} {name};")
            if type == "sampler2D":
                lines.append(f"uniform vec2 _{name}_imgSize;")
                lines.append(f"uniform vec4 _{name}_imgRect;")
                lines.append(f"uniform bool _{name}_flip;")
        images = [name for name, type in self.uniforms.items() if type == "sampler2D"]
        sizes = {name: f"_{name}_imgSize" for name in images}
        # The web player takes any other sampler to be as large as the picture.
        for name in (*re.findall(_SAMPLER, " ".join(texts)), *self.untyped_names):
            if is_identifier(name) and "*" not in name:
                sizes.setdefault(name, "RENDERSIZE")
        if sizes:
            # Players turn `IMG_SIZE(a)` into `_a_imgSize`. A macro of GLSL ES cannot join words,
            # but it can name a field.
            lines.append(f"struct isf_Sizes {{ {' '.join(f'vec2 {name};' for name in sizes)} }};")
            lines.append(f"#define IMG_SIZE(image) isf_Sizes({', '.join(sizes.values())}).image")
        size = "IMG_SIZE(image)" if images else "RENDERSIZE"
        lines.append(f"#define IMG_PIXEL(image, at) texture2D(image, (at) / {size})")
        return "".join(line + "\n" for line in lines)

    def entries(self, key: str) -> Iterator[dict[str, Any]]:
        """The format's two versions list things as tables, as names, or as a table by name."""
        listed = self.table.get(key)
        if isinstance(listed, dict):
            for name, entry in listed.items():
                yield (entry if isinstance(entry, dict) else {}) | {"NAME": name}
        elif isinstance(listed, list):
            for entry in listed:
                yield entry if isinstance(entry, dict) else {"NAME": entry}


def header_of(text: str) -> Header | None:
    """None unless the text is an ISF fragment shader."""
    comment = re.match(_COMMENT, text) if '"' in text else None
    if not (comment and re.search(_KEY, comment[1])):
        return None
    import json

    for attempt in (comment[1], re.sub(_TRAILING_COMMA, "", comment[1])):
        with suppress(ValueError, RecursionError):
            return Header(comment[1], json.JSONDecoder(strict=False).raw_decode(attempt)[0])
    return Header(comment[1], {})
