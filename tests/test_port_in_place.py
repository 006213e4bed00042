"""`port --in-place` writes only what will run where the original ran."""

import pytest

from shadertool import check, port
from shadertool.errors import ShaderError
from tests.support import GOOD, VERTEX, fragment, read, run_here, write

IN_PLACE = ("port", ".", "--target", "300es", "--in-place")
COMPILE = """function compile(gl, text) {
  const shader = gl.createShader(gl.FRAGMENT_SHADER);
  gl.shaderSource(shader, %s);
}
"""
DECLARED = f"export const fs = `\n{GOOD}`"
ALTERED = {
    "sliced": {"a.js": DECLARED + ".slice(1);"},
    "sliced later": {"a.js": DECLARED + ";\nuse(fs.substring(1));"},
    "put on one line": {"a.js": DECLARED + '.split("\\n").join(" ");'},
    "searched for an old word": {"a.js": DECLARED + ';\nuse(fs.replace("gl_FragColor", "c"));'},
    "in a helper": {"a.js": COMPILE % "text.slice(1)" + DECLARED + ";\ncompile(gl, fs);"},
    "by its tag": {
        "a.js": f'const glsl = (s) => s[0].replace(/\\s+/g, " ");\nconst fs = glsl`{GOOD}`;'
    },
    "in another module": {
        "a.js": DECLARED,
        "b.js": 'import { fs } from "./a.js";\nuse(fs.slice(1));',
    },
    "a file that is imported and changed": {
        "a.frag": GOOD,
        "b.js": 'import fs from "./a.frag?raw";\nuse(fs.replace(/\\n/g, ""));',
    },
    "a file that gets a line in front": {
        "a.frag": GOOD,
        "b.js": 'import fs from "./a.frag?raw";\n'
        + COMPILE % '"#define N 1\\n" + text'
        + "compile(gl, fs);",
    },
    "an unknown text in front": {
        "a.js": COMPILE % "settings() + text" + DECLARED + ";\ncompile(gl, fs);"
    },
    "a file with no sign of the three.js that gets it": {
        "a.frag": GOOD,
        "b.js": 'import fs from "./a.frag?raw";\nnew THREE.ShaderMaterial({ fragmentShader: fs });',
    },
    "a file for glslCanvas": {
        "a.frag": GOOD.replace("256.0", "u_time").replace("void", "uniform float u_time;\nvoid"),
        "b.html": '<canvas class="glslCanvas" data-fragment-url="a.frag"></canvas>',
    },
    "an element": {
        "a.html": f'<script id="fs" type="x-shader/x-fragment">\n{GOOD}</script>\n'
        '<script>use(document.getElementById("fs").text.substr(1));</script>'
    },
}
HARMLESS = {
    "trimmed": DECLARED + ".trim();",
    "numbered for a message": DECLARED + ';\nlog(fs.split("\\n").map(numbered).join("\\n"));',
    "another string is sliced": DECLARED + ";\nuse(location.hash.slice(1));",
    "the compiler surely gets it whole": COMPILE % "text"
    + DECLARED
    + ";\ncompile(gl, fs);\nlog(fs.slice(0, 20));",
}


@pytest.mark.parametrize("how", ALTERED)
def test_a_text_that_the_script_changes_afterwards_is_left_alone(how):
    write(ALTERED[how])
    done = run_here(*IN_PLACE, "--no-verify")
    assert (done.code, "the script at" in done.err) == (1, True), done.err
    assert {name: read(name) for name in ALTERED[how]} == ALTERED[how]


@pytest.mark.parametrize("how", HARMLESS)
def test_other_uses_of_strings_do_not_hold_a_port_back(how):
    write({"a.js": HARMLESS[how]})
    assert run_here(*IN_PLACE, "--no-verify").code == 0
    assert "`#version 300 es\n" in read("a.js")


def test_a_hosts_code_stays_out_of_a_shader_file():
    vertex = "varying vec2 v;\nvoid main() { v = uv; gl_Position = vec4(position, 1.0); }\n"
    write({"a.vert": vertex, "a.frag": "varying vec2 v;\nvoid main() { gl_FragColor = v.xyxy; }\n"})
    assert run_here(*IN_PLACE, "--host", "three").code == 0
    assert read("a.vert") == vertex.replace("varying", "out")
    assert "#version" not in read("a.frag") and "precision" not in read("a.frag")


@pytest.mark.parametrize(
    ("settings", "target", "said"),
    [('prelude = "top.txt"', "300es", "in front"), ('host = "three"', "330", "cannot run")],
)
def test_a_port_that_could_not_run_in_its_place_is_refused(settings, target, said):
    text = fragment("gl_FragColor = gl_FragCoord / 256.0 * float(isOrthographic);")
    write({"a.frag": text, "shadertool.toml": settings, "top.txt": "uniform bool isOrthographic;"})
    done = run_here("port", "a.frag", "--target", target, "--in-place")
    assert (done.code, said in done.err, read("a.frag")) == (1, True, text)


def test_an_inconclusive_proof_overwrites_nothing_and_holds_its_other_stage_back():
    files = {
        "a.frag": fragment("discard;"),
        "a.vert": "attribute vec4 at;\nvoid main() { gl_Position = at; }\n",
    }
    write(files)
    done = run_here(*IN_PLACE)
    assert (done.code, "--no-verify" in done.err) == (1, True)
    assert {name: read(name) for name in files} == files
    elsewhere = run_here("port", ".", "--target", "300es", "-o", "out")
    assert (elsewhere.code, "#version 300 es" in read("out/a.frag")) == (0, True)
    assert run_here(*IN_PLACE, "--no-verify").code == 0 and "#version 300 es" in read("a.frag")


@pytest.mark.parametrize("is_second_main_guarded", [True, False])
def test_a_body_with_two_heads_gets_the_zeroing_of_each_under_that_head(is_second_main_guarded):
    second = "void main() { vec4 c; f(c); colour = c + total; }"
    text = f"""#version 300 es
precision highp float;
#define TOY 1
out vec4 colour;
float total;
#if TOY
void f(out vec4 result)
#else
#define result colour
void main(void)
#endif
{{
  total += 0.25;
  result.xy += gl_FragCoord.xy / 256.0;
}}
{f"#if TOY{chr(10)}{second}{chr(10)}#endif" if is_second_main_guarded else second}
"""
    assert port("a.frag", source=text, target="330")[0].verdict == "identical"


def test_a_colour_that_went_to_every_draw_buffer_is_not_ported_to_one():
    text = "#extension GL_EXT_draw_buffers : require\n" + GOOD
    with pytest.raises(ShaderError, match="every draw buffer"):
        port("a.frag", source=text, target="300es")


def test_a_stage_that_git_ignores_still_holds_its_partner_back():
    write({"a.frag": GOOD, "a.vert": VERTEX, ".gitignore": "a.vert"})
    done = run_here(*IN_PLACE, "--no-verify")
    assert (done.code, "a.vert" in done.err, read("a.frag")) == (1, True, GOOD)


def test_an_edit_that_runs_over_several_strings():
    lines = [
        "#extension GL_OES_standard_derivatives",
        " : enable\\n",
        "precision highp float;\\n",
        "void main() { gl_Frag",
        "Color = vec4(dFdx(gl_FragCoord.x) * gl_FragCoord.xy / 99.0, 0, 1); }",
    ]
    write({"a.js": "const fragment =\n" + " +\n".join(f'  "{each}"' for each in lines) + ";\n"})
    assert run_here(*IN_PLACE).code == 0
    assert [word for word in ("extension", "enable", 'gl_Frag"') if word in read("a.js")] == []
    assert [each.rule for each in check("a.js", dialect="300es") if each.severity == "error"] == []
