"""The formats and types of textures: their names in a script, and what WebGL 2 wants for them."""

from __future__ import annotations

from shadertool.js.expression import JsExpression
from shadertool.js.literals import number_text
from shadertool.js.script_tree import field, key_of, text_of

Pair = tuple[str, str]  # WebGL 1's format and type
HALF_FLOAT_OES = 0x8D61
SIZED = {
    ("RGBA", "FLOAT"): "RGBA32F",
    ("RGB", "FLOAT"): "RGB32F",
    ("LUMINANCE", "FLOAT"): "R32F",
    ("RGBA", "HALF_FLOAT"): "RGBA16F",
    ("RGB", "HALF_FLOAT"): "RGB16F",
    ("LUMINANCE", "HALF_FLOAT"): "R16F",
    ("DEPTH_COMPONENT", "UNSIGNED_SHORT"): "DEPTH_COMPONENT16",
    ("DEPTH_COMPONENT", "UNSIGNED_INT"): "DEPTH_COMPONENT24",
    ("DEPTH_STENCIL", "UNSIGNED_INT_24_8"): "DEPTH24_STENCIL8",
    ("SRGB", "UNSIGNED_BYTE"): "SRGB8",
    ("SRGB_ALPHA", "UNSIGNED_BYTE"): "SRGB8_ALPHA8",
}
NEW_FORMATS = {"LUMINANCE": "RED", "SRGB": "RGB", "SRGB_ALPHA": "RGBA"}
FLOATS = ("FLOAT", "HALF_FLOAT")
NAMES = {
    0x1906: "ALPHA",
    0x1907: "RGB",
    0x1908: "RGBA",
    0x1909: "LUMINANCE",
    0x190A: "LUMINANCE_ALPHA",
    0x1902: "DEPTH_COMPONENT",
    0x84F9: "DEPTH_STENCIL",
    0x8C40: "SRGB",
    0x8C42: "SRGB_ALPHA",
    0x1401: "UNSIGNED_BYTE",
    0x1403: "UNSIGNED_SHORT",
    0x1405: "UNSIGNED_INT",
    0x1406: "FLOAT",
    HALF_FLOAT_OES: "HALF_FLOAT",
    0x84FA: "UNSIGNED_INT_24_8",
    0x8363: "UNSIGNED_SHORT_5_6_5",
    0x8033: "UNSIGNED_SHORT_4_4_4_4",
    0x8034: "UNSIGNED_SHORT_5_5_5_1",
}
UNKNOWN_NAME = ""


def constant_name(value: JsExpression) -> str:
    """`FLOAT` for `gl.FLOAT`, and `HALF_FLOAT` for `ext.HALF_FLOAT_OES`."""
    if value.node.type == "number":
        text = number_text(value.node) or ""
        return NAMES.get(int(text), UNKNOWN_NAME) if text.isdecimal() else UNKNOWN_NAME
    index = field(value.node, "index")
    name = (
        key_of(index)
        if index and index.type == "string"
        else text_of(field(value.node, "property"))
    )
    for suffix in ("_OES", "_EXT", "_WEBGL"):
        name = name.removesuffix(suffix)
    return name if name in NAMES.values() else UNKNOWN_NAME


def extension_for(pair: Pair) -> str:
    """The extension that a texture of this sized kind needs in WebGL 1."""
    format_, type_ = pair
    if type_ in FLOATS:
        return f"OES_texture_{type_.lower()}"
    return "EXT_sRGB" if format_.startswith("SRGB") else "WEBGL_depth_texture"
