"""GLSL 1.10 to 1.50, held against glslang, and against Mesa's real fixed-function pipeline."""

import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest

from shadertool import check, glslang, port, render
from shadertool.errors import ShaderError
from shadertool.glsl.analysis import analyse_text
from shadertool.glsl.dialects import desktop, fixed_function
from shadertool.glsl.dialects.dialect import GLSL_330
from tests.support import ROOT, errors, need, places, write

VERSIONS = ("110", "120", "130", "140", "150", "150 compatibility", "330 compatibility")
# glslang and Mesa disagree on these in some version, and there we take them.
DISPUTED = ("determinant", "inverse", "Rect", "ProgramTexelOffset")
OF_INTS = r"(int|ivec.) r = (abs|sign|min|max|clamp)"


def uses_of_builtins():
    for name, overloads in GLSL_330.functions("fragment").items():
        for types in (
            list(overloads)[:: max(len(overloads) // 3, 1)] if "Offset" not in name else ()
        ):
            parameters = ", ".join(f"{type} a{at}" for at, type in enumerate(types))
            arguments = ", ".join(f"a{at}" for at in range(len(types)))
            result = overloads[types].result
            yield "fragment", f"void f({parameters}) {{ {result} r = {name}({arguments}); }}"
    for name, variable in (GLSL_330.variables | fixed_function.VARIABLES).items():
        type = variable.type
        place = f"{name}[0]" if type.base == "array" else name
        parts = {f"{place}.{key}": each.type for key, each in type.item.fields.items()}
        if variable.storage != "const" or name not in fixed_function.VARIABLES:
            copies = (
                f"{{ {each} x = {key}; }}" for key, each in (parts or {place: type.item}).items()
            )
            yield variable.stages[-1], f"void f() {{ {' '.join(copies)} }}"


@pytest.mark.parametrize("version", VERSIONS)
def test_each_version_has_the_builtins_that_glslang_gives_it(version):
    need(glslang.find(), "glslang")
    uses = [each for each in uses_of_builtins() if not any(word in each[1] for word in DISPUTED)]
    uses = [e for e in uses if version >= "130" or not re.search(OF_INTS, e[1])]
    shaders = [(stage, f"#version {version}\n{code}\nvoid main() {{}}\n") for stage, code in uses]
    verdicts = glslang.compile_each(shaders)
    assert sum(not each for each in verdicts) > 150
    assert [
        text
        for (stage, text), theirs in zip(shaders, verdicts, strict=True)
        if bool(theirs) != bool(analyse_text(text, stage).errors)
    ] == []


def test_every_dialect_has_a_title_of_its_own():
    assert len({desktop.dialect_for(name).title for name in desktop.NAMES}) == len(desktop.NAMES)


LATER = [
    ("110", "float a = 1;", "write `1.0`", ""),
    ("110", "uniform float a = 1.0;", "uniforms that are given a value", "#version 120"),
    ("110", "mat3 f(mat4 m) { return mat3(m); }", "made from another matrix", "#version 120"),
    ("120", "int a = 5 % 2;", "GLSL 1.20 does not have `%`", "#version 130"),
    ("120", "in vec2 uv;", "`in` and `out` variables", "#version 130"),
    ("120", "precision highp float;", "GLSL 1.20 has no `precision`", "#version 130"),
    ("120", "uint a;", "GLSL 1.20 has no `uint`", "#version 130"),
    ("120", "float a = round(0.5) * 2;", "GLSL 1.20 has no `round`", "#version 130"),
    ("130", "uniform Fog { float a; };", "uniform blocks", "#version 140"),
    ("140", "in Data { float a; };", "`in` and `out` blocks", "#version 150 core"),
    ("150", "layout(location = 0) out vec4 a;", "`layout(location)`", "#version 330 core"),
    ("150", "vec4 a = gl_Color;", "in its core profile", "#version 150 compatibility"),
]


@pytest.mark.parametrize(("version", "code", "message", "hint"), LATER)
def test_what_another_version_has_costs_one_message(version, code, message, hint):
    write({"shader.frag": f"#version {version}\n{code}\nvoid main() {{}}\n"})
    (error,) = errors(glslang=False)
    assert error.line == 2
    assert message in error.message
    assert hint in error.hint
    assert "WebGL" not in error.message + error.hint


def test_old_shaders_get_lints():
    write(
        {"a.frag": "#version 120\nvoid main() { float x; gl_FragColor = gl_Color * (1 / 2) * x; }"}
    )
    assert {each.rule for each in check("a.frag")} >= {"integer-division", "read-before-set"}


def pair(vertex, fragment, versions=("150", "150"), top=""):
    vertex += "\nvoid main() { a = vec2(1); gl_Position = vec4(1); }"
    fragment += "\nvoid main() { gl_FragColor = b.xyxy; }"
    for name, version, text in zip(("a.vert", "a.frag"), versions, (vertex, fragment), strict=True):
        write({name: f"#version {version}\n{top}{text}"})
    return places(glslang=False)


def test_stages_of_two_desktop_versions_are_linked():
    assert pair("varying vec2 a, b;", "in vec2 b;", ("110", "150")) == []
    assert pair("varying vec2 a;", "in vec2 b;", ("110", "150")) == [
        ("a.frag", 2, "varying-mismatch")
    ]


def test_varyings_with_a_location_are_joined_by_it():
    top = "#extension GL_ARB_separate_shader_objects : enable\n"
    given = "layout(location = 1) out vec2 a; out vec2 b;"
    assert pair(given, "layout(location = 1) in vec2 b;", top=top) == []
    assert pair(given, "layout(location = 2) in vec2 b;", top=top) == [
        ("a.frag", 3, "varying-mismatch")
    ]
    assert pair(given, "layout(location = 1) in vec3 b;", top=top) == [
        ("a.frag", 3, "varying-mismatch")
    ]


def test_a_geometry_shader_stands_between_the_stages():
    write({"a.geom": "#version 150\n"})
    assert pair("out vec2 a;", "in vec2 b;") == []
    with pytest.raises(ShaderError, match=r"go through .*a\.geom"):
        port(".", target="300es")


def test_a_stage_with_no_version_is_linked_with_its_desktop_sibling():
    write({"a.vert": "#version 150\nvoid main() { gl_Position = vec4(1); }"})
    write({"a.frag": "varying vec2 b;\nvoid main() { gl_FragColor = b.xyxy * 2; }"})
    assert places(glslang=False) == [("a.frag", 1, "varying-mismatch")]


def test_check_takes_a_file_with_no_version_for_webgl_unless_it_is_told():
    write({"shader.frag": "void main() { gl_FragColor = gl_Color; }"})
    assert "--dialect 120" in errors()[0].hint
    assert errors(dialect="120") == []


LIT = {
    "a.vert": """#version 120
void main() {
    gl_FrontColor = gl_Color * gl_LightSource[1].diffuse * 4 - 0.5;
    gl_TexCoord[2] = gl_MultiTexCoord0;
    gl_FogFragCoord = gl_Vertex.x;
    gl_Position = ftransform();
}""",
    "a.frag": """#version 120
void main() { gl_FragColor = gl_Color * 0.5 + vec4(gl_TexCoord[2].st, gl_FogFragCoord, 1) / 4; }""",
}
MATRIX = [0.5, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0.25, 0, 0, 1]
LIGHT = [1, 0.5, 0.75, 1]
POINTS = [[-1, -1], [1, -1], [-1, 1], [1, 1]]
COLOURS = [[0, 0, 1], [1, 0, 0], [0, 1, 0], [1, 1, 1]]


def test_a_port_draws_what_mesas_own_fixed_function_pipeline_does():
    write(LIT)
    done = subprocess.run(
        [sys.executable, ROOT / "tests" / "oracle" / "fixed_function.py"],
        input=json.dumps([*LIT.values(), MATRIX, LIGHT, POINTS, COLOURS]),
        env=os.environ | {"force_compat_profile": "true"},
        capture_output=True,
        text=True,
        check=True,
    )
    expected = np.array(json.loads(done.stdout))
    assert expected.std() > 30
    points, colours = [[*each, 0, 1] for each in POINTS], [[*each, 1] for each in COLOURS]
    attributes = {"gl_Vertex": points, "gl_Color": colours, "gl_MultiTexCoord0": points}
    scene = {
        "size": [32, 32],
        "uniforms": {"gl_ModelViewProjectionMatrix": MATRIX, "gl_LightSource[1].diffuse": LIGHT},
        "vertices": {"mode": "triangle-strip", "count": 4, "attributes": attributes},
    }
    for target in (None, "300es"):
        assert np.abs(render("a.frag", target=target, **scene) - expected).max() <= 1
