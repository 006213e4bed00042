"""Whether a disagreement stops a link depends on which stages use the name."""

from itertools import product

import pytest

from shadertool import check
from tests.support import run, write

DISAGREEMENTS = [
    ("uniform float u;", "uniform float u;", "u"),
    ("uniform highp float u;", "uniform highp int u;", "float(u)"),
    ("uniform highp float u[2];", "uniform highp float u[3];", "u[0]"),
    ("struct S { float a; }; uniform S u;", "struct S { float a; }; uniform S u;", "u.a"),
    ("uniform highp sampler2D u;", "uniform sampler2D u;", "texture2D(u, vec2(0.5)).x"),
    ("varying vec2 v;", "varying vec3 v;", "v.x"),
    ("varying vec2 v[2];", "varying vec2 v[3];", "v[0].x"),
    ("invariant varying float v;", "varying float v;", "v"),
    ("varying float v;", "varying float v; invariant v;", "v"),
]


def program(in_vertex, in_fragment, use, vertex_uses, fragment_uses):
    depth, blue = (use if uses else "0.0" for uses in (vertex_uses, fragment_uses))
    return (
        f"attribute vec2 point;\n{in_vertex}\n"
        f"void main() {{ gl_Position = vec4(point, {depth} * 0.001, 1.0); }}\n",
        f"precision mediump float;\n{in_fragment}\n"
        f"void main() {{ gl_FragColor = vec4(gl_FragCoord.xy / 99.0, {blue}, 1.0); }}\n",
    )


@pytest.fixture
def linked(browser):
    """Writes every program, and says which of them Chromium links."""
    uses = list(product((False, True), repeat=2))
    programs = [program(*each, *use) for each in DISAGREEMENTS for use in uses]
    for at, (vertex, fragment) in enumerate(programs):
        write({f"{at}.vert": vertex, f"{at}.frag": fragment})
    return {str(at): verdict.ok for at, verdict in enumerate(browser.link_many(programs))}


def test_exactly_the_refused_programs_have_errors(linked):
    found = check(".", host="raw")
    refused = {each.path[:-5] for each in found if each.severity == "error"}
    assert refused == {name for name, links in linked.items() if not links}
    assert sum(each.rule == "dormant-mismatch" for each in found) == 14


@pytest.mark.parametrize("target", ["330", "300es"])
def test_what_links_is_ported(linked, target):
    paths = [f"{name}.frag" for name, links in linked.items() if links]
    done = run("port", *paths, "--target", target, "-o", "out", "--format", "json")
    assert [(e["paths"], e["detail"]) for e in done.json if e["status"] != "identical"] == []
    assert len(done.json) == len(paths)


@pytest.mark.parametrize("use", ["#ifdef WAVE\nfloat f() { return u; }\n#endif", "#define WAVE u"])
def test_a_name_that_another_configuration_may_use_is_kept(use):
    vertex, fragment = program(f"uniform float u;\n{use}", "uniform float u;", "u", False, True)
    write({"a.vert": vertex, "a.frag": fragment})
    done = run("port", "a.vert", "--target", "300es", "--no-verify")
    assert "uniform float u;" in done.out
