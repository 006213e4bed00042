"""`migrate` in real Chromium, on pages that reach WebGL by a detour, and on those with no proof."""

import pytest

from tests.pages import FRAGMENT, page, worker
from tests.support import read, write
from tests.test_migrate import assert_moved, everything, loading, migrated

__all__ = ["worker"]

INSTANCED = "drawArraysInstancedANGLE(gl.TRIANGLES, 0, 3, 1);"
NAME = '"ANGLE_instanced_arrays"'
DETOURS = {
    "a table with a key for each name": f"""const table = {{}};
        for (const name of [{NAME}]) table[name] = gl.getExtension(name);
        if (!table.ANGLE_instanced_arrays) throw "too old";
        table.ANGLE_instanced_arrays.{INSTANCED}""",
    "a table whose keys are spelt out": f"""const table = {{
          ANGLE_instanced_arrays: gl.getExtension({NAME}),
        }};
        table.ANGLE_instanced_arrays.{INSTANCED}""",
    "a name in a constant": f"""const name = {NAME};
        const many = gl.getExtension(name);
        many.{INSTANCED}""",
    "a search of the supported ones": f"""
        if (!gl.getSupportedExtensions().includes({NAME})) throw "too old";
        gl.getExtension({NAME}).{INSTANCED}""",
    "a constant out of a pattern": """const { MAX_EXT } = gl.getExtension("EXT_blend_minmax");
        gl.clearColor(0.5, 0, 0, 1); gl.clear(gl.COLOR_BUFFER_BIT);
        gl.enable(gl.BLEND); gl.blendEquation(MAX_EXT); draw();""",
    "a method by a computed name": f"""const many = gl.getExtension({NAME});
        const method = "drawArraysInstancedANGLE";
        many[method](gl.TRIANGLES, 0, 3, 1);""",
    "call": f"""function paint(many) {{ many.{INSTANCED} }}
        paint.call(null, gl.getExtension({NAME}));""",
    "apply": f"""function paint(many) {{ many.{INSTANCED} }}
        paint.apply(null, [gl.getExtension({NAME})]);""",
    "spread arguments": f"""function paint(many) {{ many.{INSTANCED} }}
        paint(...[gl.getExtension({NAME})]);""",
    "a spread object": f"""const own = {{ many: gl.getExtension({NAME}) }}, all = {{ ...own }};
        all.many.{INSTANCED}""",
    "a promise": f"""new Promise((resolve) => resolve(gl.getExtension({NAME})))
          .then((many) => many.{INSTANCED[:-1]});""",
    "a global through window": f"""var many = gl.getExtension({NAME});
        window.many.{INSTANCED}""",
    "a guard in an else": f"""const many = gl.getExtension({NAME});
        if (many) many.{INSTANCED} else draw();""",
}


@pytest.mark.parametrize("detour", DETOURS)
def test_an_extension_is_followed(worker, detour):
    write({"index.html": page(DETOURS[detour])})
    assert_moved(worker, ".")
    assert "InstancedANGLE" not in read("index.html")


DERIVATIVES = '"#extension GL_OES_standard_derivatives : enable\\n"'
SLOPE = FRAGMENT.replace("shade, 1.0", "dFdx(gl_FragCoord.x), 1.0")


@pytest.mark.parametrize(
    "source",
    [
        f"type == gl.VERTEX_SHADER ? text : {DERIVATIVES} + text",
        f'type == gl.VERTEX_SHADER ? text : [{DERIVATIVES}, text].join("")',
        f'(type == gl.FRAGMENT_SHADER ? {DERIVATIVES} : "") + text',
    ],
)
def test_an_extension_line_that_the_script_adds_goes(worker, source):
    text = loading(page(fragment=SLOPE), source)
    request = 'gl.getExtension("OES_standard_derivatives");\nconst program'
    write({"index.html": text.replace("const program", request)})
    assert_moved(worker, ".")
    assert "#extension" not in read("index.html")


def test_a_page_that_only_clears_its_canvas_moves(worker):
    script = "gl.clearColor(0, 1, 0, 1); gl.clear(gl.COLOR_BUFFER_BIT);"
    text = (
        f"<canvas id=view></canvas><script>const gl = view.getContext('webgl'); {script}</script>"
    )
    write({"index.html": text})
    (result,) = migrated(worker, ".")
    assert result.status == "migrated"
    assert read("index.html") == text.replace("'webgl'", "'webgl2'")


NEWER = "#version 300 es\nprecision highp float; out vec4 c; void main() { c = vec4(1); }"


@pytest.mark.parametrize(
    ("text", "status", "advice"),
    [
        (page(""), "inconclusive", "make the page draw"),
        (page(fragment=NEWER), "inconclusive", "go back to the ES 1.00 shaders"),
        (page(context="atob('d2ViZ2w=')"), "refused", "webgl2"),
    ],
    ids=["draws nothing", "ported too early", "a context that cannot be read"],
)
def test_with_no_proof_nothing_is_written(worker, text, status, advice):
    write({"index.html": text})
    before = everything()
    (result,) = migrated(worker, ".")
    assert (result.status, everything()) == (status, before)
    assert any(advice in each.message for each in result.to_do), result.to_do


def test_an_error_is_told_as_the_originals_or_as_that_of_the_edits(worker):
    broken = page(fragment=FRAGMENT.replace("shade,", "shadow,"))
    write({"old.html": broken, "new.html": page(context="atob('d2ViZ2w=')")})
    old, new = (migrated(worker, name)[0] for name in ("old.html", "new.html"))
    assert old.first_error and not old.is_first_error_new
    assert new.first_error and new.is_first_error_new
