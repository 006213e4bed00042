"""A table of small shaders for each host, with the verdicts of its real engine in Chromium.

The rows are made from the text that the engine puts around a shader, and from what our host claims
that it does. One script goes both to the engine and to `check`.
"""

import json
import os
import re
import subprocess
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

from shadertool import check
from shadertool.glsl import prelude
from shadertool.glsl.analysis import analyse_text
from shadertool.glsl.check.model import Overloads
from shadertool.glsl.dialects.dialect import ES_300
from shadertool.glsl.nodes import Variable
from shadertool.glsl.preprocess.nesting import depth_at
from shadertool.hosts.host import built_in
from tests.material import MODULES, ROOT

HERE = Path(__file__).parent
ENGINES = ROOT / "build" / "engines" / "node_modules"
VERTEX = "{top}\nvoid main() {{\n{body}\ngl_Position = vec4({mark});\n}}"
FRAGMENT = "{top}\nvoid main() {{\n{body}\ngl_FragColor = vec4({mark});\n}}"
# three.js declares these for some meshes or renderers, and we do not follow a material that far.
OF_SOME_SCENES = {
    *("instanceMatrix", "instanceColor", "skinIndex", "skinWeight", "tangent", "uv1", "uv2", "uv3"),
    *(f"morphTarget{n}" for n in range(8)),
    *(f"morphNormal{n}" for n in range(4)),
    *("morphTexture", "toneMappingExposure"),
}
_marks = count(100_001)


def writing(output, head=""):
    """A fragment shader that starts with these lines, and has another output."""
    return head + FRAGMENT.replace("gl_FragColor", output)


class Engine(NamedTuple):
    host: str
    driver: str
    packages: dict[str, Path]
    script: str  # with %(vertex)s and %(fragment)s
    vertex: str | None = VERTEX
    fragment: str = FRAGMENT
    chunks: tuple[tuple[str, str, str], ...] = ()  # more rows
    # A pattern for the rows that are left out. Each engine says why.
    left_out: str = "(?!)"
    setting: str | None = None  # for a host that no script shows


class Row(NamedTuple):
    stage: str
    top: str = ""
    body: str = ""
    first_line: str = ""


# Scripts can give these engines defines at any time, so any name in capitals may be one.
ANY_DEFINE = "NOWHERE"
BOTH = "vertexShader: %(vertex)s, fragmentShader: %(fragment)s"
PRECISE, NEWER = "precision highp float;\n", "#version 300 es\n"
OWN_OUTPUT = "out highp vec4 result;\n"
THREE_CHUNKS = (
    ("fragment", "#include <common>", "rand(vec2(PI));"),
    ("fragment", "", "rand(vec2(0.5));"),
    ("fragment", "#include<common>", ""),
    ("fragment", "#include <comon>", ""),
    ("fragment", "#include <nothing_like_it>", ""),
    ("fragment", "#include <common>\nfloat rand(vec2 at) { return 0.5; }", ""),
    ("fragment", "float rand(vec2 at) { return 0.5; }\n#include <common>", ""),
    ("fragment", "#include <common>\n#define PI 3.14", ""),
    ("fragment", "#include <common>\nconst float PI = 3.14;", ""),
    ("fragment", "", "#include <encodings_fragment>"),
    ("fragment", "#include <uv_pars_fragment>", "vUv;"),
    ("fragment", "#include <common>\n#include <lights_pars_begin>", "directionalLights[0].color;"),
    ("vertex", "", "#include <project_vertex>"),
    ("vertex", "", "#include <begin_vertex>\n#include <project_vertex>"),
)
PATCH = """const made = new THREE.%s;
made.onBeforeCompile = (shader) => {
  shader.vertexShader = shader.vertexShader.replace("void main() {", %%(vertex)s);
  shader.fragmentShader = shader.fragmentShader.replace("void main() {", %%(fragment)s);
};"""
PATCHED = "{top}\nvoid main() {{\n{body}\n{mark};"


def three(version):
    def engine(host, script, **rest):
        return Engine(host, "three", {"three": MODULES / f"three-{version}"}, script, **rest)

    material = "const made = new THREE.%sShaderMaterial({ %s });"
    newer = f"glslVersion: THREE.GLSL3, {BOTH}"
    computed = """const gpu = new GPUComputationRenderer(4, 4, renderer);
    const made = gpu.createShaderMaterial(%(fragment)s);"""
    engines = {
        "": engine("three", material % ("", BOTH), chunks=THREE_CHUNKS),
        " GLSL3": engine("three", material % ("", newer), fragment=writing("result", OWN_OUTPUT)),
        " raw": engine("three-raw", material % ("Raw", BOTH), fragment=PRECISE + FRAGMENT),
        " raw GLSL3": engine(
            "three-raw", material % ("Raw", newer), fragment=writing("result", PRECISE + OWN_OUTPUT)
        ),
        " computed": engine("three", computed, vertex=None),
        " patched": engine(
            "three",
            PATCH % "MeshLambertMaterial({ map: new THREE.Texture() })",
            vertex=PATCHED,
            fragment=PATCHED,
            chunks=(("vertex", "", "vUv;"), ("fragment", "", "vAlphaMapUv;")),
            left_out="float pc_fragColor",  # a known miss
        ),
    }
    return {f"three {version}{kind}": each for kind, each in engines.items()}


def babylon(version):
    sources = "{ vertexSource: %(vertex)s, fragmentSource: %(fragment)s }"
    return Engine(
        "babylon",
        "babylon",
        {"@babylonjs/core": ENGINES / f"babylon-{version}"},
        f"const made = new BABYLON.ShaderMaterial('a', scene, {sources}, {{}});",
        chunks=(
            ("fragment", "#include<helperFunctions>", "toGammaSpace(vec3(PI));"),
            ("fragment", "", "toGammaSpace(vec3(0.5));"),
            ("vertex", "#include<instancesDeclaration>", "#include<instancesVertex>"),
            ("vertex", "", "#include<instancesVertex>"),
        ),
        left_out=ANY_DEFINE,
    )


def pixi(folder, script, **rest):
    return Engine("pixi", "pixi", {"pixi.js": folder}, f"const made = PIXI.{script};", **rest)


PIXI_7 = "Program.from(%(vertex)s, %(fragment)s)"
PIXI_8 = "GlProgram.from({ vertex: %(vertex)s, fragment: %(fragment)s })"
ADD_ONS = {
    "three": MODULES / "three-0.188",
    "postprocessing": ENGINES / "postprocessing",
    "three-custom-shader-material": ENGINES / "three-custom-shader-material",
}
CESIUM = {"@cesium/engine": ENGINES / "@cesium/engine"}
TABLES = {
    **three("0.162"),
    **three("0.188"),
    "pixi 7": pixi(MODULES / "pixi-7", PIXI_7, left_out="fragment.*#version 100"),  # a known miss
    "pixi 7 versioned": pixi(
        MODULES / "pixi-7",
        PIXI_7,
        vertex=NEWER + VERTEX,
        fragment=writing("result", NEWER + OWN_OUTPUT),
    ),
    "pixi 8": pixi(
        ENGINES / "pixi-8", PIXI_8, fragment=writing("finalColor", "out vec4 finalColor;\n")
    ),
    "pixi 8 versioned": pixi(
        ENGINES / "pixi-8", PIXI_8, fragment=writing("result", NEWER + OWN_OUTPUT)
    ),
    "babylon 5": babylon(5),
    "babylon 9": babylon(9),
    "playcanvas": Engine(
        "playcanvas",
        "playcanvas",
        {"playcanvas": ENGINES / "playcanvas"},
        """const made = pc.ShaderUtils.createShader(device, {
        uniqueName: String(Math.random()), attributes: {},
        vertexGLSL: %(vertex)s, fragmentGLSL: %(fragment)s });""",
        chunks=(
            ("fragment", '#include "gammaPS"', "gammaCorrectOutput(vec3(0.5));"),
            ("fragment", "", "gammaCorrectOutput(vec3(0.5));"),
            ("fragment", '#include "gamaPS"', ""),
        ),
        left_out=ANY_DEFINE,
    ),
    "deck": Engine(
        "deck",
        "deck",
        {
            "@deck.gl/core": ENGINES / "@deck.gl/core",
            "deck-shaders": ENGINES / "@deck.gl/core/dist/shaderlib",
        },
        "const made = layer.getShaders({ vs: %(vertex)s, fs: %(fragment)s, of: 'deck.gl' });",
        NEWER + VERTEX,
        writing("result", NEWER + OWN_OUTPUT),
        # Each layer chooses its modules, so only the names of `geometry` are always taken.
        left_out=rf"{ANY_DEFINE}|uniform highp float (?!\w*[gG]eometry;|smoothedge|DECKGL)",
    ),
    "cesium": Engine(
        "cesium",
        "cesium",
        CESIUM,
        "const made = new Cesium.PostProcessStage({ fragmentShader: %(fragment)s });",
        None,
        writing("out_FragColor"),
        left_out=ANY_DEFINE,
    ),
    "cesium material": Engine(
        "cesium-material",
        "cesium",
        CESIUM,
        "const fabric = { uniforms: { gain: 1 }, source: %(fragment)s };"
        " const made = new Cesium.Material({ fabric });",
        None,
        "{top}\nczm_material czm_getMaterial(czm_materialInput at) {{\n{body}\n{mark};\n"
        "return czm_getDefaultMaterial(at);\n}}",
        (("fragment", "", "gain;"), ("fragment", "", "loss;")),
        # The last is the name that Cesium makes of `gain`.
        left_out=f"{ANY_DEFINE}|gain_",
    ),
    "postprocessing": Engine(
        "postprocessing",
        "three-add-ons",
        ADD_ONS,
        "const made = new POSTPROCESSING.Effect('a', %(fragment)s);",
        None,
        "{top}\nvoid mainImage(const in vec4 given, const in vec2 uv, out vec4 result) {{\n"
        "{body}\nresult = vec4({mark});\n}}",
        left_out="e0|blend\\d",  # the names that it makes for each effect
    ),
    "custom shader material": Engine(
        "three-csm",
        "three-add-ons",
        ADD_ONS,
        "const baseMaterial = THREE.MeshPhysicalMaterial;"
        f" const made = new CustomShaderMaterial({{ baseMaterial, {BOTH} }});",
        VERTEX.replace("gl_Position", "csm_PositionRaw"),
        writing("csm_DiffuseColor"),
        left_out="csm_PointSize|float pc_fragColor",  # of another material, and a known miss
    ),
    "regl": Engine(
        "regl",
        "regl",
        {"regl": ENGINES / "regl"},
        "const regl = createRegl({}), made = regl({ vert: %(vertex)s, frag: %(fragment)s });",
        fragment=PRECISE + FRAGMENT,
    ),
    "p5": Engine(
        "p5",
        "p5",
        {"p5": MODULES / "p5"},
        "createCanvas(); const made = createShader(%(vertex)s, %(fragment)s);",
        fragment=PRECISE + FRAGMENT,
    ),
    "maplibre": Engine(
        "maplibre",
        "maplibre",
        {"maplibre-gl": ENGINES / "maplibre-gl", "maplibre-sources": ENGINES / "maplibre-gl/src"},
        "const made = { vertexSource: %(vertex)s, fragmentSource: %(fragment)s };",
        fragment=writing("fragColor"),
        # Its library is read for both stages at once, so only its uniforms are surely taken.
        left_out=f"{ANY_DEFINE}|uniform highp float (?!u_|sample)",
        setting="maplibre",
    ),
    "glslCanvas": Engine(
        "glslcanvas",
        "glsl-canvas",
        {"glslCanvas": MODULES / "glslCanvas"},
        "const made = %(fragment)s;",
        None,
        PRECISE + FRAGMENT,
        # `#version` is a known miss: other players give shaders the same names, and allow it.
        left_out=f"{ANY_DEFINE}|#version 100",
        setting="glslcanvas",
    ),
    "p5 hooks": Engine(
        "p5-hooks",
        "p5-hooks",
        {"p5": ENGINES / "p5-2", "p5-bundles": ENGINES / "p5-2/lib"},
        "const made = { vertexSource: %(vertex)s, fragmentSource: %(fragment)s };",
        fragment=writing("OUT_COLOR"),
        left_out=f"{ANY_DEFINE}|#version|float getTexture",  # the last two are known misses
        setting="p5-hooks",
    ),
    "cesium custom shader": Engine(
        "cesium-custom",
        "cesium-model",
        CESIUM,
        "const made = new Cesium.CustomShader({"
        " vertexShaderText: %(vertex)s, fragmentShaderText: %(fragment)s });",
        "{top}\nvoid vertexMain(VertexInput given, inout czm_modelVertexOutput result) {{\n"
        "{body}\nresult.positionMC = vec3({mark});\n}}",
        "{top}\nvoid fragmentMain(FragmentInput given, inout czm_modelMaterial result) {{\n"
        "{body}\nresult.diffuse = vec3({mark});\n}}",
        (("fragment", "", "v_positionMC;"), ("fragment", "", "v_positonMC;")),
        # Which names are taken depends on the model. A second output is a known miss.
        left_out=rf"{ANY_DEFINE}|uniform highp float (?!sample)|czm_log_depth_main|vec4 second",
    ),
    "gl-transitions": Engine(
        "gl-transitions",
        "transitions",
        {"gl-transition": MODULES / "gl-transition"},
        "const made = %(fragment)s;",
        None,
        "{top}\nvec4 transition(vec2 at) {{\n{body}\nreturn vec4({mark});\n}}",
        # The application makes the context and the text. `gl_FragData` is a known miss.
        left_out=f"{ANY_DEFINE}|#extension|gl_FragData",
        setting="gl-transitions",
    ),
}

FLAT, CUBE = "uniform sampler2D flat2;", "uniform samplerCube cube;"
LANGUAGE = (
    Row("vertex", "attribute vec2 corner;", "corner;"),
    Row("vertex", "in vec2 corner;", "corner;"),
    Row("vertex", "varying vec2 passed;", "passed = vec2(0.5);"),
    Row("vertex", FLAT, "texture2DLod(flat2, vec2(0.5), 0.0);"),
    Row("vertex", CUBE, "textureCube(cube, vec3(0.5));"),
    Row("vertex", "", "gl_VertexID;"),
    Row("fragment", "", "dFdx(0.5);"),
    Row("fragment", "", "dFdx(0.5);", "#extension GL_OES_standard_derivatives : enable"),
    Row("fragment", "", "gl_FragDepthEXT = 0.5;"),
    Row("fragment", "", "gl_FragColor = vec4(0.5);"),
    Row("fragment", "", "gl_FragData[0] = vec4(0.5);"),
    Row("fragment", "out highp vec4 second;", "second = vec4(0.5);"),
    Row("fragment", "void early() { gl_FragColor = vec4(0.5); }", "early();"),
    Row("fragment", "", "float plain = 0.5;"),
    Row("fragment", CUBE, "textureCube(cube, vec3(0.5));"),
    Row("fragment", FLAT, "texture2DProj(flat2, vec3(0.5));"),
    *(
        Row("fragment", FLAT, f"{e}(flat2, vec2(0.5), 0.0);")
        for e in ("texture2DLod", "texture2DLodEXT")
    ),
    *(
        Row(s, FLAT, f"{e}(flat2, vec2(0.5));")
        for s in ("vertex", "fragment")
        for e in ("texture", "texture2D")
    ),
    *(
        row
        for stage in ("vertex", "fragment")
        for row in (
            Row(stage, "", "7 % 2;"),
            Row(stage, "uniform highp float sample;"),
            Row(stage, "", "nowhere;"),
            Row(stage, "", "vec2(NOWHERE);"),
            Row(stage, first_line="#version 300 es"),
            Row(stage, first_line="#version 100"),
        )
    ),
    *(
        Row("fragment", f"uniform {e} kind;")
        for e, type in ES_300.types.items()
        if type.has_sampler
    ),
)


class Comparison:
    """Loads an engine into the browser, and makes the working folder a project that has it."""

    def __init__(self, browser, name):
        self.engine, self._browser = TABLES[name], browser
        self._driver = _loaded(browser, self.engine.driver, tuple(self.engine.packages.items()))
        real = {n: p for n, p in self.engine.packages.items() if (p / "package.json").exists()}
        for package, folder in real.items():
            Path("node_modules", package).parent.mkdir(parents=True, exist_ok=True)
            os.symlink(folder, Path("node_modules", package))
        Path("package.json").write_text(json.dumps({"dependencies": dict.fromkeys(real, "*")}))

    def _script(self, row):
        mark, texts = f"0.{next(_marks)}", {}
        for stage in ("vertex", "fragment"):
            own = row if stage == row.stage else Row(stage)
            text = (getattr(self.engine, stage) or "").format(top=own.top, body=own.body, mark=mark)
            texts[stage] = f"`{own.first_line}\n{text}`" if own.first_line else f"`{text}`"
        return mark, self.engine.script % texts

    def _theirs(self, scripts):
        return self._browser.evaluate(f"verdicts({self._driver}, {json.dumps(scripts)})")

    def rows(self):
        mentions = self._browser.evaluate(f"{self._driver}.mentions") or ""
        [plain] = self._theirs([self._script(Row("fragment", body=mentions))])
        assert plain["runs"], plain["log"]
        stages = ["fragment"] + ["vertex"] * bool(self.engine.vertex)
        rows = [Row("fragment"), *LANGUAGE, *(Row(*each) for each in self.engine.chunks)]
        for stage in stages:
            analysis = analyse_text(plain[stage], stage)
            symbols, lexed = analysis.model.globals, analysis.code.lexed
            always = {
                e.name for e in lexed.globals if e.kind != "block" and not depth_at(lexed, e.at)
            }
            for name, symbol in symbols.items():
                if name not in self.engine.fragment and name != "main":
                    rows += _uses(stage, name, symbol)
                    # What stands under an `#if` is there only in some scenes.
                    rows += [Row(stage, f"uniform highp float {name};")] * (name in always)
            rows += [
                Row(stage, body=f"{each};")
                for each in sorted(self._claimed(stage) - symbols.keys() - OF_SOME_SCENES)
            ]
        kept = (each for each in dict.fromkeys(rows) if each.stage in stages)
        return [each for each in kept if not re.search(self.engine.left_out, " ".join(each))]

    def _claimed(self, stage):
        """The variables that our host declares, in any version of the engine."""
        host = built_in()[self.engine.host]
        wrappings = [getattr(each, stage) for each in (host, *host.versions)]
        lexed = prelude.host_code(
            "\n".join(each.prelude + "\n" + each.optional for each in wrappings)
        )
        return {each.name for each in lexed.globals if each.kind == "variable"}

    def disagreements(self, rows):
        """We must give no error for what runs, and an error or a warning for what does not."""
        scripts, found = list(map(self._script, rows)), []
        for row, (_, script), theirs in zip(rows, scripts, self._theirs(scripts), strict=True):
            Path("a.js").write_text(script)
            ours = check("a.js", host=self.engine.setting, select=[], glslang=False)
            ours = [each for each in ours if each.severity == "error" or not theirs["runs"]]
            ours = [each for each in ours if each.rule != "unset-uniform"]
            if bool(ours) == theirs["runs"]:
                reason = (
                    ours[0].message if ours else " ".join(theirs["log"].split("ERROR")[-1].split())
                )
                found.append((row, "false error" if ours else "missed", reason))
        return found


def _uses(stage, name, symbol):
    """A row that uses the name, if one is simple to write."""
    if isinstance(symbol, Variable):
        is_a_block = symbol.block and symbol.type.name == symbol.block
        return [] if is_a_block else [Row(stage, body=f"{name};")]
    if not isinstance(symbol, Overloads):
        return [Row(stage, body=f"{name} local;")]
    types = next(iter(symbol.functions))
    if any(each.has_sampler or each.base == "array" for each in types):
        return []
    declared = " ".join(f"{type} given{at};" for at, type in enumerate(types))
    arguments = ", ".join(f"given{at}" for at in range(len(types)))
    return [Row(stage, body=f"{declared} {name}({arguments});")]


@lru_cache(maxsize=1)  # a page keeps only its 16 newest contexts, so an old driver may be dead
def _loaded(browser, driver, packages):
    """The name under which the page has the driver, bundled with these packages."""
    name = re.sub(r"\W", "_", f"driver{next(_marks)}")
    links = Path(f"{name}-bundle", "node_modules")
    for package, folder in packages:
        (links / package).parent.mkdir(parents=True, exist_ok=True)
        os.symlink(folder, links / package)
    aliases = [
        f"--alias:{package}={(links / package).resolve()}"
        for package, _ in packages
        if package == "three"
    ]
    bundle = subprocess.run(
        [
            ENGINES / ".bin" / "esbuild",
            HERE / f"{driver}.js",
            "--bundle",
            f"--global-name={name}",
            "--log-level=error",
            *aliases,
        ],
        env=os.environ | {"NODE_PATH": str(links.absolute())},
        capture_output=True,
        text=True,
    )
    assert bundle.returncode == 0, bundle.stderr
    browser.evaluate(f"{(HERE / 'spy.js').read_text()}\n{bundle.stdout}\ntrue")
    return name
