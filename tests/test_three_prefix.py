"""The host file for three.js, against the text that its releases really hand to Chromium."""

import json
import re
from fnmatch import fnmatchcase

import pytest

from shadertool.glsl import prelude
from shadertool.glsl.analysis import analyse_text
from shadertool.glsl.check.model import Overloads
from shadertool.glsl.nodes import Variable
from shadertool.hosts.options import Options
from shadertool.project.loading import load
from shadertool.source.files import Workspace
from tests.material import MODULES
from tests.support import need, read, write

VERSIONS = ("0.79", "0.118", "0.162", "0.188")
VERTEX = "void main() { gl_Position = vec4(0.125); }"
FRAGMENT = "void main() { gl_FragColor = vec4(0.125); }"
SOURCES = """(async (files, vertexShader, fragmentShader) => {
  const address = text => URL.createObjectURL(new Blob([text], {type: "text/javascript"}));
  let THREE = {};
  if (files.core)
    THREE = await import(address(files.main.replaceAll("./three.core.js", address(files.core))));
  else {
    const result = ";return typeof THREE == 'undefined' ? exports : THREE";
    THREE = new Function("exports", "module", files.main + result)(THREE, {});
  }
  const renderer = new THREE.WebGLRenderer(), gl = renderer.getContext(), sources = [];
  const compile = gl.compileShader.bind(gl);
  gl.compileShader = shader => {
    compile(shader);
    sources.push([gl.getShaderSource(shader), gl.getShaderParameter(shader, gl.COMPILE_STATUS)]);
  };
  const Plane = THREE.PlaneBufferGeometry ?? THREE.PlaneGeometry, scene = new THREE.Scene();
  const material = new THREE.ShaderMaterial({vertexShader, fragmentShader});
  scene.add(new THREE.Mesh(new Plane(2, 2), material));
  renderer.render(scene, new THREE.OrthographicCamera(-1, 1, 1, -1, -1, 1));
  renderer.forceContextLoss();
  return sources.filter(([text]) => text.includes("0.125"));
})(%s, %s, %s)"""


def compiled(browser, version, vertex, fragment):
    """Of each stage: the text that Chromium got, and whether it compiled."""
    build = MODULES / f"three-{version}" / "build"
    need(build.is_dir(), "`make packages`")
    if (build / "three.core.js").exists():
        files = {"core": read(build / "three.core.js"), "main": read(build / "three.module.js")}
    else:
        files = {"main": read(build / ("three.cjs" if version == "0.162" else "three.js"))}
    return browser.evaluate(SOURCES % tuple(map(json.dumps, (files, vertex, fragment))))


@pytest.fixture(scope="module", params=VERSIONS)
def real(request, browser):
    """The version, and the analysis of each stage as Chromium got it."""
    stages = zip(
        ("vertex", "fragment"), compiled(browser, request.param, VERTEX, FRAGMENT), strict=True
    )
    return request.param, {stage: analyse_text(text, stage) for stage, (text, _) in stages}


def ours(version, stage, uses=()):
    """A shader that mentions these names, so that the host declares them."""
    unused = f"\n#if 0\n{' '.join(uses)}\n#endif\n"
    shaders = f"vertexShader: `{VERTEX}{unused}`, fragmentShader: `{FRAGMENT}{unused}`"
    write(
        {
            "package.json": json.dumps({"dependencies": {"three": f"{version}.0"}}),
            "a.js": f"new THREE.ShaderMaterial({{ {shaders} }});",
        }
    )
    return next(s for s in load("a.js", Workspace(), Options()).shaders if s.stage == stage)


def shape(symbol):
    if isinstance(symbol, Overloads):
        return sorted(str(parameters) for parameters in symbol.functions)
    return (str(symbol.type), symbol.storage) if isinstance(symbol, Variable) else None


@pytest.mark.parametrize("stage", ["vertex", "fragment"])
def test_the_host_declares_what_three_does(real, stage):
    version, analyses = real
    theirs = analyses[stage].model.globals
    shader = ours(version, stage, theirs.keys() - {"main"})
    assert analyses[stage].errors == []
    assert shader.analysis.dialect is analyses[stage].dialect
    declared = shader.analysis.model.globals
    untyped = {n for n in theirs if any(fnmatchcase(n, each) for each in shader.host.supplies)}
    typed = theirs.keys() - untyped
    assert {n: shape(declared[n]) for n in typed if n in declared} == {
        n: shape(theirs[n]) for n in typed
    }


@pytest.mark.parametrize("stage", ["vertex", "fragment"])
def test_the_host_claims_no_name_that_three_leaves_free(real, stage):
    version, analyses = real
    taken = (
        analyses[stage].model.globals.keys() | analyses[stage].default.preprocessor.macros.keys()
    )
    assert prelude.names_in(ours(version, stage).environment.wrapping.prelude) - taken == set()


@pytest.mark.parametrize("stage", ["vertex", "fragment"])
def test_the_host_has_threes_spellings_for_webgl_1(real, stage):
    version, analyses = real
    macros = {name for name, _ in analyses[stage].default.preprocessor.definitions}
    spellings = {name for name in macros if not re.fullmatch(r"[A-Z0-9_]+", name)}
    shader = ours(version, stage)
    wrapping = shader.environment.wrapping
    assert spellings <= {
        *prelude.names_in(wrapping.prelude + wrapping.optional),
        *shader.host.supplies,
    }


@pytest.mark.parametrize("name", ["FreiChenShader", "TriangleBlurShader"])
def test_chromium_refuses_the_two_of_threes_examples_that_we_do(browser, name):
    need((MODULES / "three-0.162").is_dir(), "`make packages`")
    path = MODULES / "three-0.162" / "examples" / "jsm" / "shaders" / f"{name}.js"
    shaders = load(str(path), Workspace(), Options()).shaders
    texts = [each.snippet.excerpt.text + "\n// 0.125" for each in shaders]
    assert [is_taken for _, is_taken in compiled(browser, "0.162", *texts)] == [True, False]
    assert [not each.errors for each in shaders] == [True, False]
