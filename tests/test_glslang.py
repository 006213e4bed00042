"""When glslang is asked, and what becomes of its answer."""

import pytest

from shadertool import check
from tests.support import need, places, write

COMPUTE = """#version 430
layout(local_size_x = 8) in;
layout(rgba8, binding = 0) uniform image2D picture;
void main() { imageStore(picture, ivec2(gl_GlobalInvocationID.xy), vec4(1)); }
"""
GEOMETRY = """#version 330 core
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
void main() { gl_Position = vec4(1); EmitVertex(); EndPrimitive(); }
"""
VULKAN = """#version 450
layout(set = 0, binding = 0) uniform texture2D picture;
layout(location = 0) out vec4 color;
void main() { color = vec4(1); }
"""
VERTEX = "#version {}\nout vec3 tint;\nvoid main() {{ tint = vec3(1); gl_Position = vec4(1); }}\n"
FRAGMENT = "#version 410\nin {} tint;\nout vec4 color;\nvoid main() {{ color = tint.xyxy; }}\n"
ONLY_GLSLANG_REFUSES = """precision highp float;
out vec4 color;
void main() { float shared = 0.5; color = vec4(shared); }
"""


@pytest.fixture(autouse=True)
def compiler():
    need("glslangValidator")


@pytest.mark.parametrize("text", [COMPUTE, GEOMETRY, VULKAN])
def test_other_stages_and_platforms_are_compiled_as_what_they_are(text):
    assert check("a.glsl", source=text) == []
    assert places("a.glsl", source=text.replace("vec4(1)", "vec3(1)")) == [("a.glsl", 4, "glslang")]


def test_what_only_linking_finds_is_an_error():
    text = "#version 410\nfloat f(float x) { return f(x); }\nvoid main() { f(1.0); }\n"
    (found,) = check("a.frag", source=text)
    assert (found.rule, "Recursion" in found.message) == ("glslang", True)


@pytest.mark.parametrize("version", ["330", "410"])
def test_stages_of_other_versions_are_linked(version):
    write({"a.vert": VERTEX.format(version), "a.frag": FRAGMENT.format("vec3")})
    assert places() == []
    write({"a.frag": FRAGMENT.format("vec2")})
    assert places() == [("a.frag", 1, "glslang")]


@pytest.mark.parametrize("version", ["#version 300 es\n", "\n"])
def test_a_known_dialect_gets_a_second_opinion_only_on_request(version):
    given = {"source": version + ONLY_GLSLANG_REFUSES, "dialect": "300es", "select": []}
    assert check("a.frag", **given) == []
    (found,) = check("a.frag", glslang=True, **given)
    assert (found.rule, found.severity, found.line) == ("native-driver", "warning", 4)


def test_a_computed_global_is_said_once():
    source = "precision highp float;\nuniform float t;\nfloat u = t;\n"
    source += "void main() { gl_FragColor = vec4(u); }\n"
    assert [each.rule for each in check("a.frag", source=source, glslang=True)] == [
        "computed-global"
    ]


def test_a_uniform_of_two_types_does_not_link():
    """glslang 16 words this as an error of one stage."""
    head = "#version 410\nuniform {} tint;\n"
    write({"a.vert": head.format("vec3") + "void main() { gl_Position = tint.xyxy; }"})
    write({"a.frag": head.format("vec2") + "out vec4 c;\nvoid main() { c = tint.xyxy; }"})
    assert places() == [("a.frag", 1, "glslang")]


def test_a_browser_takes_no_desktop_shader():
    text = FRAGMENT.format("vec2").replace("410", "330 core")
    assert places("a.frag", source=text, host="raw") == [("a.frag", 1, "unsupported-version")]
    assert places("a.frag", source=text, host="raw", dialect="330") == []
