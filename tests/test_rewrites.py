"""Each row of the tables in docs/rewrites.md, on programs that have every hazard."""

import re

import pytest

from shadertool import port
from tests.support import ROOT, read, write

VERTEX = """attribute vec2 point;
invariant varying vec2 uv;
varying vec2 spare;
uniform highp sampler2D maps[2];
void main() { uv = point; gl_Position = vec4(point, 0.0, 1.0); }
"""
FRAGMENT = """#extension GL_EXT_frag_depth : enable
#extension GL_OES_standard_derivatives : enable
precision highp float;
#if defined(GL_ES) && __VERSION__ == 100
#define HALF(x) (x) * \\
    0.5
#endif
#ifdef GL_OES_standard_derivatives
#define EDGE fwidth(uv.x)
#endif
#define GAP(a, b) (a-b)
invariant varying vec2 uv;
uniform lowp sampler2D maps[2];
uniform float smooth;
struct Ray { float length; };
varying vec3 spare;
float gain = smooth * 2.0;
float round(float x) { return floor(x + 0.5); }
float side(float x) { if (x > 0.5) return 1.0; }
void dim() { gain *= 0.9; }
void main() {
    float sum;
    vec2 pair[2], first = pair[0];
    for (int i = 0; i < 2; i++) sum += texture2D(maps[i], uv).x;
    sum = (dim(), sum);
    sum += GAP(first.x, -0.1);
    sum += float(__LINE__ + gl_MaxVaryingVectors / 99) / 999.0;
    gl_FragDepthEXT = 0.5;
    gl_FragColor = vec4(HALF(sum), round(uv.y) * gain, side(uv.x) + EDGE, 1.0);
}
"""
BUFFERS = """#extension GL_EXT_draw_buffers : require
void main() { for (int i = 0; i < 2; i++) gl_FragData[i] = gl_FragCoord / 99.0; }
"""
# Mesa refuses these in every version, so only glslang speaks for this one's port.
RARE = """precision highp float;
const float one = (0.0, 1.0);
struct Pair { float a; } pair() { return Pair(one); }
void main() { gl_FragColor = vec4(pair().a); }
"""
NEWER_VERTEX = """#version 300 es
#extension GL_ANGLE_multi_draw : require
in vec2 point;
invariant centroid out vec2 at;
void main() { at = point; gl_Position = vec4(point, gl_DrawID, 1.0); }
"""
NEWER_FRAGMENT = """#version 300 es
precision highp float;
precision highp sampler3D;
in vec2 at;
uniform Fog { float density; };
out vec4 colour;
void main() {
    float packed = unpackHalf2x16(uint(at.x * 9999.0)).x;
    switch (int(at.y)) { default: ; }
    colour = vec4(at, density + packed, gl_MaxFragmentInputVectors > __VERSION__);
}
"""
PROGRAMS = {"a.vert": VERTEX, "a.frag": FRAGMENT, "b.frag": BUFFERS, "c.frag": RARE}
PROGRAMS |= {"d.vert": NEWER_VERTEX, "d.frag": NEWER_FRAGMENT}
TABLE = read(ROOT / "docs" / "rewrites.md")
ROWS = re.findall(r"(?m)^\| ([^|]+) \| (both|330|300es) \| `([^`]+)` \| (.+) \|$", TABLE)


def squeezed(text):
    return " ".join(text.split())


@pytest.fixture(scope="module")
def ports():
    return {}


@pytest.mark.parametrize(("what", "targets", "before", "after"), ROWS, ids=[row[0] for row in ROWS])
def test_a_row(ports, what, targets, before, after):
    write(PROGRAMS)
    assert before in squeezed("".join(PROGRAMS.values()))
    for target in ("330", "300es") if targets == "both" else (targets,):
        ports[target] = ports.get(target) or port(".", target=target)
        proved = {each.path for each in ports[target] if each.verdict in ("identical", "close")}
        assert proved >= {"a.frag", "b.frag", "d.frag" if target == "330" else "a.vert"}
        text = squeezed("".join(each.text for each in ports[target]))
        assert all(part in text for part in re.findall("`([^`]+)`", after)), text
        assert "`" in after or before not in text
        assert target == "330" or "invariant in" not in text


def test_the_table_was_read():
    assert len(ROWS) == TABLE.count("\n| ") - 4 > 10
