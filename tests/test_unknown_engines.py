"""Projects whose engine has no host file: what counts as evidence, and what stays an error."""

import json
import os
from cProfile import Profile
from pstats import Stats

import pytest

from shadertool import check, port
from shadertool.errors import ShaderError
from tests.support import errors, fragment, places, run_here, write

MANIFEST = {"package.json": '{"name": "game"}'}
FOGGED = fragment("gl_FragColor = fogColour;")


def found(path="."):
    return [
        (each.path, each.severity, each.rule) for each in check(path) if each.severity != "note"
    ]


def numbered(count, body, top=""):
    """Shaders that differ, since copies of one count as one."""
    return {
        f"s{n}.frag": fragment(f"gl_FragColor = vec4({n}.0);\n{body}", top) for n in range(count)
    }


@pytest.mark.parametrize(
    "evidence",
    [
        {"lib/head.glsl": "uniform vec4 fogColour;"},
        {"lib/head.glsl": "uniform float a;\nFog fogColour;"},
        {"src/engine.js": "export const head = 'uniform vec4 fogColour;\\n';"},
        {"src/engine.ts": "lines.push(`#define fogColour vec4(${grey})`);"},
        {"index.html": "<script>head += 'float a;\\nvec4 fogColour = vec4(1.0);'</script>"},
        {"engine.js": "head = 'uniform vec4 fogColour;';\n" + "// a bundle\n" * 30_000},
        {"src/engine.js": "material.defines = { fogColour: 'vec4(1.0)' };"},
    ],
    ids=["file", "struct", "string", "macro", "page", "bundle", "table"],
)
def test_a_name_that_the_project_declares_comes_from_outside(evidence):
    write(MANIFEST | {"shaders/a.frag": FOGGED})
    assert places("shaders") == [("shaders/a.frag", 4, "undeclared-name")]
    write(evidence)
    assert found("shaders") == []


@pytest.mark.parametrize(
    "other",
    [
        {"b.frag": fragment("gl_FragColor = fogColour;", "uniform vec4 fogColour;")},
        {"b.js": "f(['uniform vec4 fogColour;', 'void main() { gl_Position; }'].join('\\n'))"},
        {"b.js": "// uniform vec4 fogColour;\n"},
        {"b.js": "gl.getUniformLocation(program, 'fogColour'); f(`#define ${a}`)"},
        {"b.js": "draw({ uniforms: { fogColour: grey } }); f(`#define ${a}`)"},
        {"b.js": "const fogColour = 1; say('the vec4 fogColour is grey');"},
        {"b.md": "```glsl\nuniform vec4 fogColour;\n```\n"},
        {"node_modules/x/b.glsl": "uniform vec4 fogColour;"},
        {"b.glsl": "float f() { vec4 fogColour = vec4(1.0); return fogColour.x; }"},
        {"fog.glsl": "uniform lowp vec4 fogColour;", "b.frag": '#include "fog.glsl"\n' + FOGGED},
        numbered(5, "gl_FragColor += fogColour;") | {"main.js": "start();"},
        {"copy.frag": FOGGED, "dist/a.frag": FOGGED},
    ],
    ids=[
        *("whole shader", "lines", "comment", "lookup", "uniforms", "prose", "document"),
        *("dependency", "local", "forgotten include", "others lack it too", "copies"),
    ],
)
def test_a_forgotten_declaration_stays_an_error(other):
    write(MANIFEST | {"a.frag": FOGGED} | other)
    assert places("a.frag") == [("a.frag", 4, "undeclared-name")]


@pytest.mark.parametrize(
    "head",
    [
        b"\xef\xbb\xbfuniform vec4 fogColour;\r\n",
        b"// fog\runiform vec4 fogColour;\r",
        b"// \xe9\nuniform\tvec4\tfogColour ;",
    ],
)
def test_evidence_counts_however_it_was_saved_and_beside_files_that_cannot_be_read(head):
    write({"a.frag": FOGGED.replace("precision highp float;", ""), "head.glsl": head})
    write(
        {"package.json": "{}".encode("utf-16"), "video.ts": b"\0\1", "cut.js": "f(`vec4 fogColour"}
    )
    os.symlink("loop.glsl", "loop.glsl")
    assert found("a.frag") == []


@pytest.mark.parametrize(
    "script",
    [
        "material.defines = { MAX_LIGHTS: 4 };",
        "const MAX_LIGHTS = 4; head += `#define ${name} ${value}`;",
        "text.replace(/MAX_LIGHTS/g, 4);",
    ],
)
def test_evidence_about_a_name_excuses_that_name_alone(script):
    body = "vec4 c = vec4(MAX_LIGHTS) + oops;\n#pargma once\ngl_FragColor = c;"
    write({"a.frag": fragment(body), "ui.js": "export const MAX_LIGHTS = 4;"})
    assert [each.line for each in errors("a.frag")] == [4, 4, 5]
    write({"engine.js": script})
    assert [(each.line, "oops" in each.message) for each in errors("a.frag")] == [
        (4, True),
        (5, False),
    ]


def test_a_script_that_writes_declarations_may_declare_any_name_that_it_has():
    write({"a.frag": FOGGED, "scene.js": "draw({ uniforms: { fogColour: grey } });"})
    assert len(places()) == 1
    write({"engine.js": "lines.push(`uniform ${type} ${name};`);"})
    assert found() == []


def test_the_work_grows_with_the_number_of_shaders_and_no_faster():
    def calls(count):
        write({f"{count}/{name}": text for name, text in MANIFEST.items()})
        for n in range(count):
            shader = fragment(f"gl_FragColor = fogColour * gain{n};")
            write(
                {
                    f"{count}/{n}/fragment.glsl": shader,
                    f"{count}/{n}/a.js": "import './fragment.glsl'",
                }
            )
        write({f"{count}/head.glsl": "uniform vec4 fogColour;"})
        with Profile() as profile:
            assert len(errors(str(count))) == count
        return Stats(profile).total_calls

    calls(2)  # the first run also imports
    assert calls(160) < 4.4 * calls(40)


@pytest.mark.parametrize(
    ("body", "meant"),
    [
        ("gl_FragColor = fogColor;", "fogColour"),
        ("gl_FragColor = fogColour * fogDensty;", "fogDensity"),
        ("float amount = 1.0; gl_FragColor = fogColour * amuont;", "amount"),
        ("gl_FragColor = fogColour * smothstep(0.0, 1.0, 0.5);", "smoothstep"),
    ],
)
def test_a_name_that_is_used_once_and_close_to_another_is_a_typo(body, meant):
    write(
        {"head.glsl": "uniform float fogDensity; uniform vec4 fogColour;", "a.frag": fragment(body)}
    )
    (error,) = [each for each in check("a.frag") if each.severity == "error"]
    assert (error.line, error.fix.edits[0].text, error.fix.safe) == (4, meant, False)


@pytest.mark.parametrize("name", ["vNormal", "normal2", "normals", "NORMAL", "normalY"])
def test_a_relative_of_a_declared_name_is_no_typo(name):
    write(
        {"a.js": f"f(`${{head}}\nvoid main() {{ vec4 normal; gl_FragColor = normal * {name}; }}`)"}
    )
    assert places() == []


def test_a_misspelling_of_the_projects_name_gets_it_suggested():
    write({"head.glsl": "uniform vec4 fogColour;", "a.frag": fragment("gl_FragColor = fogColor;")})
    assert [each.fix.edits[0].text for each in check("a.frag")] == ["fogColour"]


def test_a_typo_beside_a_hole_is_found():
    write({"a.js": "f(`${head}\nvoid main() { vec4 shade; gl_FragColor = shaed * gain; }`)"})
    assert places() == [("a.js", 2, "undeclared-name")]


def test_types_and_syntax_are_still_checked_where_an_engine_is_at_work():
    body = "float a = vec2(1.0);\nfloat b = (1.0;\ngl_FragColor = fogColour * a * b;"
    write({"head.glsl": "uniform vec4 fogColour;", "a.frag": fragment(body)})
    assert places("a.frag") == [("a.frag", 4, "type-mismatch"), ("a.frag", 5, "syntax")]


def test_macros_from_outside_may_stand_for_syntax():
    body = "UNROLL for (int i = 0; i < 2; i++) gl_FragColor += shade;\nfloat a = vec2(1.0);"
    write({"head.glsl": "#define FS_IN varying\n#define UNROLL\n"})
    write({"a.frag": fragment(body, "FS_IN vec4 shade;")})
    assert places("a.frag") == [("a.frag", 5, "type-mismatch")]


def test_a_macro_from_outside_may_stand_for_a_type():
    write({"a.js": "f(`precision highp SAMPLER;\nvoid main() { gl_Position = vec4(1.0); }`)"})
    assert places() == []


def test_a_package_that_compiles_the_shaders_may_add_a_precision_and_names():
    write({"a.frag": "void main() { vec4 c = vec4(GAIN); gl_FragColor = c * fogColour; }"})
    assert len(places()) == 3
    write({"package.json": '{"name": "game", "dependencies": {"some-engine": "1"}}'})
    assert sorted(found()) == [
        ("a.frag", "warning", "missing-precision"),
        ("a.frag", "warning", "undeclared-name"),
    ]
    write({"main.js": "gl.shaderSource(shader, text);"})
    assert len(places()) == 3


@pytest.mark.parametrize(
    ("line", "script"),
    [
        ("#INJECT(rules)", r"text.replace(/#INJECT\((.*)\)/g, rules);"),
        ("#define N //APP::Count\n#if N > 1\n#endif", "fill(text, '//APP::Count', 2);"),
        ("/* LIGHTS */ c *= light;", "text.replace('/* LIGHTS */', lights);"),
    ],
)
def test_a_marker_that_a_script_replaces_is_a_hole(line, script):
    write({"a.frag": fragment(f"float a = 0; vec4 c;\n{line}\ngl_FragColor = c * a;")})
    assert len(places()) == 2
    write({"load.js": script})
    assert places() == [("a.frag", 4, "type-mismatch")]


def test_lines_that_a_script_has_ready():
    write({"a.frag": "void main() { float a = fwidth(gl_FragCoord.x); gl_FragColor = vec4(a); }"})
    assert sorted(rule for _, _, rule in places()) == ["missing-extension", "missing-precision"]
    write(
        {"a.js": "f('#extension GL_OES_standard_derivatives : enable', 'precision highp float;')"}
    )
    assert places() == []


def test_text_that_surely_reaches_the_browser_as_it_is_gets_nothing_from_the_project():
    script = f"const s = gl.createShader(gl.FRAGMENT_SHADER);\ngl.shaderSource(s, `{FOGGED}`);"
    write({"head.glsl": "uniform vec4 fogColour;", "a.js": script, "a.frag": FOGGED})
    assert places("a.js") == [("a.js", 5, "undeclared-name")]
    assert places("a.frag", host="raw") == [("a.frag", 4, "undeclared-name")]


@pytest.mark.parametrize(
    ("top", "body"),
    [
        ("{FUNCTIONS}", "{MAIN}"),
        ("uniform sampler2D maps[%count%];", "%forloop%"),
        ("const float size = __SIZE__;", "float b = {GAIN} * $GAIN * #{gain};"),
        ("@import engine.fog", "fog();"),
        ("{{> fog}}", "{{#fast}}\nint n = {{{n}}};\n{{/fast}}\n{{^fast}}\nint n = 1;\n{{/fast}}"),
        ('#pragma include "fog"', "fog();"),
        ('#import "fog"', "fog();"),
        ("uniform float gain : 1.0;\nuniform mat4 view : VIEW;".replace("\n", "\r"), ""),
    ],
)
def test_placeholders_are_holes_and_the_rest_is_checked(top, body):
    write({"a.frag": fragment(f"{body}\nfloat a = vec2(1.0);", top)})
    assert [rule for _, _, rule in places()] == ["type-mismatch"]
    assert "0 in full and 1 in part" in run_here("check").err


@pytest.mark.parametrize(
    ("top", "body"),
    [
        ("#define BODY discard;", "if (gl_FragCoord.x > 1.0) {BODY}"),
        ("const int count = 2;", "int a = 7; a = a%count%a;"),
        ("", "int a = __LINE__;"),
    ],
)
def test_what_only_looks_like_a_placeholder(top, body):
    write({"a.frag": "#version 300 es\n" + fragment(body, top)})
    assert run_here("check", "--select", "syntax").err == "Checked 1 shader: no faults.\n"


def test_a_hole_excuses_its_statement_and_not_its_line():
    start = "'void main() { float a = ' + gain + '; float b = vec2(a); '"
    write({"a.js": f"f({start} + rest + ' gl_FragColor = vec4(b); }}')"})
    assert places() == [("a.js", 1, "type-mismatch")]


def test_a_hole_does_not_take_in_the_keyword_after_it():
    write({"a.js": "const fragment = head() + 'void main() { vec2 a = vec3(1.0); }';"})
    assert places() == [("a.js", 1, "type-mismatch")]


def test_a_declaration_keeps_its_type_before_a_hole():
    write({"a.js": "f(`uniform vec4 c;\n${rest}\nvoid main() { float x = c; }`)"})
    assert places() == [("a.js", 3, "type-mismatch")]


def test_a_file_with_only_the_end_of_a_shader():
    write({"head.glsl": "uniform vec4 fogColour;", "end.frag": "gl_FragColor *= fogColour;\n}"})
    write(MANIFEST | {f"s{n}.frag": fragment(f"gl_FragColor = fogColour * {n}.0;") for n in "123"})
    assert places() == []


def test_holes_in_place_of_names_are_not_one_variable():
    shader = "uniform vec2 ${b};\nvoid main() { gl_FragColor = texture2D(${a}, ${b}); }"
    write({"a.js": f"f(`{shader}`)"})
    assert found() == []


def test_a_main_behind_a_define_is_no_error():
    write({"a.frag": "#ifdef BLUR\nvoid main() { gl_FragColor = vec4(1.0); }\n#endif\n"})
    assert found() == [("a.frag", "warning", "missing-main")]
    assert places(host="raw") == [("a.frag", 1, "missing-main")]


def test_a_type_error_in_a_main_that_the_application_switches_on_is_an_error():
    mains = "#ifdef BLUR\nvoid main() { float a = vec2(1.0); }\n#else\n%s\n#endif\n"
    shader = "precision highp float;\n" + mains % "void main() { gl_FragColor = vec4(1.0); }"
    write({"a.js": f"const fragmentShader = {json.dumps(shader)};", "a.frag": shader})
    assert found() == [("a.frag", "warning", "type-mismatch"), ("a.js", "error", "type-mismatch")]


def test_a_main_whose_end_is_added_later_is_checked():
    write({"a.js": "source.replace('MAIN', `void main() {\nvec2 a = vec3(1.0);\n`);"})
    assert places() == [("a.js", 2, "type-mismatch")]


def test_port_names_the_line_and_the_evidence():
    write({"head.glsl": "uniform vec4 fogColour;", "a.frag": FOGGED})
    with pytest.raises(ShaderError, match=r"a\.frag:4: .*`fogColour` comes from head\.glsl"):
        port("a.frag", target="300es", verify=False)


def test_the_hook_on_one_file_says_what_the_folder_says():
    write(
        MANIFEST | {f"shaders/{k}": v for k, v in numbered(3, "gl_FragColor += fogColour;").items()}
    )
    write(
        {
            "shaders/typo.frag": fragment("gl_FragColor = fogColuor * light(1.0);"),
            "shaders/deep/er/noise.frag": "float noise(vec2 at) { return at.x * seed; }",
            "app/main.frag": '#include "../shaders/deep/er/noise.frag"\n' + fragment(""),
            "src/head.glsl": "uniform vec4 fogColour; uniform float seed;",
            "src/light.js": "export default 'float light(float a) { return a; }';",
        }
    )
    whole = run_here("check", "--format", "json").json
    assert [each["path"] for each in whole if each["severity"] == "error"] == ["shaders/typo.frag"]
    for path in ("shaders/s0.frag", "shaders/typo.frag"):
        alone = run_here("check", "--hook", path, "--format", "json", "--no-cache").json
        assert alone == [each for each in whole if each["path"] == path]
    assert run_here("check", "--hook", "shaders/deep/er/noise.frag").code == 0


def test_a_nearer_package_is_another_project():
    write(MANIFEST | {"head.glsl": "uniform vec4 fogColour;", "tool/a.frag": FOGGED})
    write({"tool/package.json": json.dumps({"type": "module"})})
    assert places("tool") == []
    write({"tool/package.json": json.dumps({"name": "tool"})})
    assert len(places("tool")) == 1


def test_the_cache_knows_of_the_projects_other_files():
    write({"a.frag": FOGGED})
    assert run_here("check", "a.frag").code == 1
    write({"lib/head.glsl": "uniform vec4 fogColour;"})
    assert run_here("check", "a.frag").code == 0
    then = os.stat("lib/head.glsl").st_mtime_ns
    write({"lib/head.glsl": "uniform vec4 skyColour;"})
    os.utime("lib/head.glsl", ns=(then, then))
    assert run_here("check", "a.frag").code == 1


def test_a_sound_shader_does_not_have_its_project_read(monkeypatch):
    monkeypatch.delattr("shadertool.project.listing.files_under")
    write({"a.frag": fragment("gl_FragColor = vec4(1.0);"), "b.frag": FOGGED})
    assert check("a.frag") == []
    with pytest.raises(NameError):
        check("b.frag")


def test_paste_damage_is_no_sign_of_an_engine():
    write({**MANIFEST, **numbered(6, "gl_FragColor += fogColour;"), "main.js": "start();"})
    write({"dashed.frag": fragment("gl_FragColor = vec4(1.0 – 0.5);")})
    assert "Checked 1 shader: 1 error" in run_here("check", "dashed.frag").err


def test_a_function_that_the_engine_defines_may_have_a_prototype():
    write(MANIFEST | {"a.frag": fragment("gl_FragColor = day();", "vec4 day();")})
    assert found() == [("a.frag", "error", "undefined-function")]
    write({"engine.js": "tail += 'vec4 day() { return vec4(1.0); }';"})
    assert found() == []


def test_a_macro_of_the_project_may_stand_for_a_qualifier():
    write(MANIFEST | {"a.frag": fragment("gl_FragColor = tint;", "IN vec4 tint;")})
    assert found() != []
    write({"engine.js": "head = '#define IN varying\\n';"})
    assert found() == []


def test_a_hole_in_a_test_or_above_the_version_is_no_error():
    shader = (
        "${top}\n#version 300 es\n#if ${level} > 1\n#endif\nvoid main() { float a = vec2(1.0); }"
    )
    write({"a.js": f"const vertexShader = `{shader}`;"})
    assert places() == [("a.js", 5, "type-mismatch")]
