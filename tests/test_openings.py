"""A shader that carries on from a shared opening gets what it would get alone."""

import pytest

from shadertool import check
from shadertool.glsl import openings
from shadertool.hosts.options import Options
from shadertool.project.loading import load
from shadertool.source.files import Workspace
from tests.support import write

LIBRARY = """precision mediump float;
struct Ray { vec3 origin; };
uniform float gain;
float total;
const int COUNT = 2;
float later(float x);
float add(float x) { total += x * gain + gl_FragCoord.x; return total; }
float twice(Ray ray) { float unused = 1.0; return add(ray.origin.x) * 2.0; }
"""
RESTS = [
    "void main() { total = 0.0; gl_FragColor = vec4(twice(Ray(vec3(1.0)))); }",
    "void main() { gl_FragColor = vec4(add(1.0)); }",
    "void main() { gl_FragColor = vec4(later(1.0)); }",
    "float later(float y) { return add(y); }\nvoid main() { gl_FragColor = vec4(later(1.0)); }",
    "float add(int x) { return 1.0; }\nvoid main() { gl_FragColor = vec4(add(1)); }",
    "void main() { gl_FragColor = vec4(add(1)); }",
    "float gain;\nvoid main() { gl_FragColor = vec4(1.0); }",
    "uniform vec4 a[COUNT];\nvoid main() { gain = 1.0; gl_FragColor = a[2]; }",
    "void main() { gl_FragColor = vec4(totl) }",
    "void main() { gl_FragColor = vec4(1.0); }",
]


@pytest.fixture(autouse=True)
def nothing_known():
    openings._known.clear()


def tree_of(path):
    return load(path, Workspace(), Options()).shaders[0].analysis.model.tree


def test_the_opening_is_parsed_and_checked_once_it_is_shared():
    write({"lib.glsl": LIBRARY})
    write({f"{at}.frag": '#include "lib.glsl"\n' + RESTS[at] for at in range(3)})
    _, second, third = (tree_of(f"{at}.frag") for at in range(3))
    assert second[0] is third[0] and second[-1] is not third[-1]


@pytest.mark.parametrize(
    "library", [LIBRARY, LIBRARY.replace("* gain", "* gian"), LIBRARY.replace("2.0", "2")]
)
def test_no_shader_is_affected_by_those_before_it(library):
    write({"lib.glsl": library})
    write({f"{at}.frag": '#include "lib.glsl"\n' + rest for at, rest in enumerate(RESTS)})
    paths, alone = [f"{at}.frag" for at in range(len(RESTS))], []
    for path in paths:
        openings._known.clear()
        alone.append(check(path, select=["all"]))
    assert len({tuple(each) for each in alone}) > len(paths) / 2
    for _ in range(2):
        assert [check(path, select=["all"]) for path in paths] == alone


def test_the_same_tokens_are_checked_anew_for_another_stage():
    write({"lib.glsl": "lowp float edge() { return gl_FragCoord.x; }\n"})
    for name in ("a", "b", "c"):
        write({f"{name}.frag": '#include "lib.glsl"\nvoid main() { gl_FragColor = vec4(edge()); }'})
        assert check(f"{name}.frag") == []
    write({"d.vert": '#include "lib.glsl"\nvoid main() { gl_Position = vec4(edge()); }'})
    assert [each.rule for each in check("d.vert")] == ["wrong-stage"]
