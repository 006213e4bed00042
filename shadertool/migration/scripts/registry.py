"""The extensions of the WebGL registry that a WebGL 2 context does not offer."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

_FLOAT_TARGETS = "EXT_color_buffer_float"
CONTEXT_CLASS = "WebGL2RenderingContext"  # it has the constants, where no context is at hand
VENDOR_PREFIXES = ("", "WEBKIT_", "MOZ_", "OP_", "O_", "IE_", "MS_")
_NUMBERED = [f"{name}{at}" for name in ("COLOR_ATTACHMENT", "DRAW_BUFFER") for at in range(16)]


class Extension(NamedTuple):
    members: Mapping[str, str] = MappingProxyType({})  # old and new, for each call and constant
    successors: tuple[str, ...] = ()  # any one does in its place; none if WebGL 2 has it all
    texel_type: str = ""  # the successors are needed only to draw into textures of this type


def _without(suffix: str, *names: str) -> dict[str, str]:
    return {name + ("_" if name.isupper() else "") + suffix: name for name in names}


EXTENSIONS = {
    "ANGLE_instanced_arrays": Extension(
        _without(
            "ANGLE",
            "drawArraysInstanced",
            "drawElementsInstanced",
            "vertexAttribDivisor",
            "VERTEX_ATTRIB_ARRAY_DIVISOR",
        )
    ),
    "EXT_blend_minmax": Extension(_without("EXT", "MIN", "MAX")),
    "EXT_disjoint_timer_query": Extension(
        _without("EXT", "createQuery", "deleteQuery", "isQuery", "beginQuery", "endQuery")
        | _without("EXT", "getQuery", "CURRENT_QUERY", "QUERY_RESULT", "QUERY_RESULT_AVAILABLE")
        | {"getQueryObjectEXT": "getQueryParameter"},
        successors=("EXT_disjoint_timer_query_webgl2",),
    ),
    "EXT_frag_depth": Extension(),
    "EXT_shader_texture_lod": Extension(),
    "EXT_sRGB": Extension(
        _without("EXT", "SRGB", "SRGB8_ALPHA8", "FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING")
        | {"SRGB_ALPHA_EXT": "SRGB8_ALPHA8"},
    ),
    "OES_element_index_uint": Extension(),
    "OES_fbo_render_mipmap": Extension(),
    "OES_standard_derivatives": Extension(_without("OES", "FRAGMENT_SHADER_DERIVATIVE_HINT")),
    # In WebGL 1 these two also let a page draw into such textures. WebGL 2 wants to be asked.
    "OES_texture_float": Extension(successors=(_FLOAT_TARGETS,), texel_type="FLOAT"),
    "OES_texture_half_float": Extension(
        _without("OES", "HALF_FLOAT"),
        successors=(_FLOAT_TARGETS, "EXT_color_buffer_half_float"),
        texel_type="HALF_FLOAT",
    ),
    "OES_texture_half_float_linear": Extension(),
    "OES_vertex_array_object": Extension(
        _without(
            "OES",
            "createVertexArray",
            "deleteVertexArray",
            "isVertexArray",
            "bindVertexArray",
            "VERTEX_ARRAY_BINDING",
        )
    ),
    "WEBGL_color_buffer_float": Extension(
        _without("EXT", "RGBA32F", "RGB32F")
        | _without("EXT", "FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE", "UNSIGNED_NORMALIZED"),
        successors=(_FLOAT_TARGETS,),
    ),
    "WEBGL_depth_texture": Extension(_without("WEBGL", "UNSIGNED_INT_24_8")),
    "WEBGL_draw_buffers": Extension(
        _without("WEBGL", "drawBuffers", "MAX_COLOR_ATTACHMENTS", "MAX_DRAW_BUFFERS", *_NUMBERED)
    ),
}
MEMBERS = {old: name for name, each in EXTENSIONS.items() for old in each.members}
# TypeScript's names for the objects that the extensions made.
OBJECT_TYPES = {
    "WebGLVertexArrayObjectOES": "WebGLVertexArrayObject",
    "WebGLTimerQueryEXT": "WebGLQuery",
}
