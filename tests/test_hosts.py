import pytest

from shadertool import port
from shadertool.hosts.host import built_in
from shadertool.hosts.options import Options
from shadertool.project.loading import load
from shadertool.source.files import Workspace
from tests.support import errors, places, run, write

HOSTED = {
    "three": (
        "a.vert",
        "void main() { gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0); }",
        "position,",
    ),
    "shadertoy": (
        "a.glsl",
        (
            "void mainImage(out vec4 c, in vec2 p) { c = texture2D(iChannel0, p / "
            "iResolution.xy + iTime); }"
        ),
        "iTime",
    ),
    "shadertoy-classic": (
        "a.frag",
        (
            "void main() { gl_FragColor = vec4(gl_FragCoord.xy / iResolution.xy, "
            "sin(iGlobalTime), 1.0); }"
        ),
        "iGlobalTime",
    ),
    "gl-transitions": (
        "a.glsl",
        "vec4 transition(vec2 p) { return mix(getFromColor(p), getToColor(p), progress); }",
        "progress",
    ),
    "glslcanvas": (
        "a.frag",
        (
            "precision highp float; uniform vec2 u_resolution; "
            "void main() { gl_FragColor = gl_FragCoord / u_resolution.x; }"
        ),
        "u_resolution.x",
    ),
    "glslsandbox": (
        "a.frag",
        (
            "precision highp float; varying vec2 surfacePosition; "
            "void main() { gl_FragColor = surfacePosition.xyxy; }"
        ),
        "surfacePosition.x",
    ),
    "p5": (
        "a.vert",
        (
            "attribute vec3 aPosition; varying vec3 v; void main() { v = aPosition; "
            "gl_Position = vec4(aPosition, 1.0); }"
        ),
        "aPosition,",
    ),
}


@pytest.mark.parametrize("host", HOSTED)
def test_a_host_is_recognised_and_hides_no_typo(host):
    name, source, word = HOSTED[host]
    (shader,) = load(name, Workspace({name: source}), Options()).shaders
    assert shader.host.title == built_in()[host].title
    assert errors(name, source=source) == errors(name, source=source, host=host) == []
    slipped = source.replace(word, word[:3] + word[4:])
    assert [each.rule for each in errors(name, source=slipped)] == ["undeclared-name"]


@pytest.mark.parametrize("host", HOSTED)
def test_its_port_stands_alone(host):
    name, source, _ = HOSTED[host]
    (ported,) = port(name, source=source, target="330")
    assert ported.verdict == "identical"
    assert errors(f"a.{ported.stage[:4]}", source=ported.text, host="raw", dialect="330") == []


def test_a_raw_material_gets_no_names():
    source = (
        "new THREE.{}({{ vertexShader: `"
        + HOSTED["three"][1].replace("{", "{{").replace("}", "}}")
        + "` }})"
    )
    assert errors("a.js", source=source.format("ShaderMaterial")) == []
    assert len(errors("a.js", source=source.format("RawShaderMaterial"))) == 3


def test_chunks_come_from_the_projects_own_three():
    chunk = "node_modules/three/src/renderers/shaders/ShaderChunk/common.glsl.js"
    write({"node_modules/three/package.json": '{"name": "three", "version": "0.110.0"}'})
    write({chunk: "export default /* glsl */`\nfloat pow2(float x) { return x * x; }\n`;"})
    source = "#include <common>\nvoid main() { gl_FragColor = vec4(pow2(0.5)); }\n"
    assert errors("src/a.frag", source=source) == []
    assert places("src/a.frag", source=source.replace("pow2", "pow3")) == [
        ("src/a.frag", 2, "undeclared-name")
    ]
    assert "x * x" in port("src/a.frag", source=source, target="330", verify=False)[0].text


def test_a_user_adds_a_host_or_a_prelude():
    write(
        {
            "a.frag": "void main() { gl_FragColor = fogTint; }",
            "top.glsl": "uniform lowp vec4 fogTint;",
        }
    )
    assert "0 in full and 1 in part" in run("check", "a.frag").err
    write({"shadertool.toml": 'prelude = "top.glsl"'})
    assert run("check", "a.frag").err == "Checked 1 shader: no faults.\n"
    host = (
        '[recognise]\nundeclared = ["fogTint"]\n[fragment]\nprelude = "uniform lowp vec4 fogTint;"'
    )
    write({"shadertool.toml": '[hosts]\nmine = "mine.toml"', "mine.toml": host})
    assert run("check").code == run("check", "--host", "mine").code == 0
    write({"mine.toml": host.replace("prelude", "prelud")})
    assert "did you mean `prelude`" in run("check").err


def test_an_unknown_host_gets_the_nearest():
    write({"a.frag": ""})
    done = run("check", "--host", "tree")
    assert (done.code, "`three`" in done.err) == (2, True)


def test_a_host_file_says_how_its_shaders_show_in_a_script():
    host = (
        'recognise = {entry = "paint", entry-type = "vec3"}\n'
        'add-ons.Brush = {supplies = ["size"], naming-calls = ["addInk"]}\n'
        "[fragment]\n"
        'prelude = "precision highp float;"\n'
        'epilogue = "void main() { gl_FragColor = vec4(paint(), 1.0); }"\n'
    )
    script = 'new Brush(`vec3 paint() { return vec3(size, red, green); }`).addInk("red");\n'
    write({"shadertool.toml": 'hosts.own = "own.toml"', "own.toml": host, "a.js": script})
    (found,) = errors("a.js")
    assert "`green`" in found.message
