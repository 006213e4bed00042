"""three.js as applications use it, with the real package's chunks."""

import json
import os

import pytest

from shadertool import check
from shadertool.errors import ConfigError
from tests.material import MODULES
from tests.support import errors, need, pixels, places, read, run_here, write

WHITE = "void main() { gl_FragColor = vec4(1.0); }"
PLACED = "void main() { gl_Position = projectionMatrix * vec4(position, 1.0); }"


def install(version="0.188", name="three", **others):
    need(MODULES.is_dir(), "`make packages`")
    os.makedirs("node_modules", exist_ok=True)
    os.symlink(MODULES / f"three-{version}", f"node_modules/{name}")
    if name == "three":
        write({"package.json": json.dumps({"name": "a", "dependencies": {"three": "*", **others}})})


def found(path=".", **given):
    return [(each.line, each.rule) for each in check(path, **given) if each.severity != "note"]


def material(fragment, options="", kind="ShaderMaterial"):
    return f"const m = new THREE.{kind}({{ {options} fragmentShader: `{fragment}` }});\n"


@pytest.mark.parametrize(
    "script",
    [
        "import f from './s/a.glsl'; new ShaderMaterial({ fragmentShader: f, glslVersion: GLSL3 })",
        "import f from '@/s/a.glsl'; <shaderMaterial fragmentShader={f} glslVersion={GLSL3} />",
        "import { f } from './s'; const o = { fragmentShader: f };"
        " <shaderMaterial args={[{ ...o, glslVersion: THREE.GLSL3 }]} />",
        "import f from './s/a.glsl?raw'; class A extends THREE.ShaderMaterial {"
        " constructor() { super({ glslVersion: THREE.GLSL3 }); this.fragmentShader = f; } }",
        "const f = await (await fetch('s/a.glsl')).text(); function make(fragmentShader) {"
        " return new ShaderMaterial({ fragmentShader, glslVersion: GLSL3 }) } make(f)",
    ],
    ids=["import", "alias", "index", "subclass", "fetch"],
)
def test_the_options_of_a_material_reach_its_file(script):
    install()
    write({"src/s/a.glsl": WHITE, "src/s/index.js": "export { default as f } from './a.glsl';"})
    assert run_here("check", "src/s/a.glsl").code == 0
    write({"src/main.jsx": script})
    assert run_here("check", "src/s/a.glsl").code == 1  # so the cache knows of the script too
    assert places() == [("src/s/a.glsl", 1, "undeclared-name")]


def test_a_file_that_goes_straight_to_webgl_has_no_host():
    install()
    script = "import v from './a.vert'; gl.shaderSource(gl.createShader(gl.VERTEX_SHADER), v);"
    write({"a.vert": PLACED, "main.js": script})
    assert [rule for _, _, rule in places()] == ["undeclared-name"] * 2


def test_a_version_line_is_the_fault_of_its_own_stage():
    install()
    script = "import v from './a.vert'; import f from './a.frag';"
    script += " new THREE.ShaderMaterial({ vertexShader: v, fragmentShader: f });"
    write({"a.vert": PLACED, "a.frag": f"#version 120\n{WHITE}", "a.js": script})
    assert places() == [("a.frag", 1, "preprocessor")]


def test_a_shadertoy_shader_in_a_material_has_neither_time_nor_main():
    toy = "void mainImage(out vec4 c, vec2 at) {\nc = vec4(iTime); }"
    write({"a.js": material(toy)})
    assert sorted(found()) == [(1, "missing-main"), (2, "undeclared-name")]


@pytest.mark.parametrize(
    "later",
    [
        "m.vertexColors = true;",
        "<mesh material-vertexColors />",
        "<primitive object={m} vertexColors />",
        "m.setValues({ vertexColors: true })",
    ],
)
def test_an_option_that_another_script_may_set_is_not_missed(later):
    vertex = "void main() { gl_Position = vec4(color, 1.0); }"
    write({"a.js": material(WHITE, f"vertexShader: `{vertex}`,")})
    write({"c.jsx": "<pointsMaterial vertexColors />"})
    assert found() == [(1, "undeclared-name")]
    write({"b.jsx": later})
    assert found() == []


def test_a_name_in_capitals_needs_a_define_or_a_chunk():
    install()
    shader = "void main() { gl_FragColor = vec4(PI * GAIN); }"
    write({"a.js": material(shader, "defines: { GAIN: '2.0' },")})
    assert [each.message for each in errors("a.js")] == ["`PI` is not declared"]
    write({"b.js": "m.defines.PI = 3.14;"})
    assert found() == []


def test_the_version_may_be_in_the_page_that_loads_the_script():
    write({"a.js": material("void main() { gl_FragColor = vec4(luminance(vec3(1.0))); }")})
    for version, expected in (("0.170.0", []), ("r160", [(1, "undeclared-name")])):
        names = json.dumps({"imports": {"three": f"https://example.com/three.js/{version}/a.js"}})
        write(
            {"index.html": f'<script type="importmap">{names}</script><script src="a.js"></script>'}
        )
        assert found("a.js") == expected


def test_a_computed_variable_reads_those_that_it_depends_on():
    install()
    write(
        {
            "a.glsl": "void main() {\ngl_FragColor = texture2D(speed, resolution);\n"
            "gl_FragColor += texture2D(place, resolution); }",
            "a.js": "import a from './a.glsl'; const gpu = new GPUComputationRenderer();"
            " const p = gpu.addVariable('place', a), s = gpu.addVariable('speed', b);"
            " gpu.setVariableDependencies(p, [s]);",
        }
    )
    assert places() == [("a.glsl", 3, "undeclared-name")]


@pytest.mark.parametrize(
    "registration",
    [
        "THREE.ShaderChunk.glow = text;",
        "Object.assign(ShaderChunk, { glow });",
        "s.replace('#include <glow>', a)",
    ],
)
@pytest.mark.parametrize("lines", ["\n#include <glow>", "#if 0\n#include <glow>\n#endif"])
def test_a_chunk_is_missing_unless_a_script_registers_it(registration, lines):
    install()
    write({"a.frag": f"{lines}\n{WHITE}"})
    assert found() == [(2, "missing-include")]
    write({"b.js": registration})
    assert found() == []


def patched(steps, kind="new THREE.MeshStandardMaterial()"):
    """Each step is on a line of its own, from line 3 on."""
    lines = "\n".join(steps)
    write({"a.js": f"const m = {kind};\nm.onBeforeCompile = (s) => {{\n{lines}\n}};\n"})
    return found()


def after(chunk, text, stage="fragment"):
    return f"s.{stage}Shader = s.{stage}Shader.replace('#include <{chunk}>', `$&\\n{text}`);"


def test_a_patch_is_checked_in_its_materials_shader():
    install()
    declared = "s.fragmentShader = 'uniform float gain;' + s.fragmentShader;"
    use = after("color_fragment", "diffuseColor *= gain * metalness;")
    assert patched([declared, use]) == []
    assert patched([use]) == [(3, "undeclared-name")]
    assert patched([declared, use], "new THREE.MeshBasicMaterial()") == [(4, "undeclared-name")]
    assert patched([declared, use], "model.material") == []
    assert patched([declared, use, "addMore(s);", after("common", "vec2 a = b;")]) == []
    assert patched([after("color_fragment", "diffuseColor = vec3(1.0);")], "any") == [
        (3, "type-mismatch")
    ]
    assert patched([after("color_fragment", "diffuseColr *= 2.0;")], "any") == [
        (3, "undeclared-name")
    ]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_patch_may_look_for_several_lines(end):
    install()
    sought = f"`#include <color_fragment>{end}\t#include <alphamap_fragment>`"
    step = f"s.fragmentShader = s.fragmentShader.replace({sought}, '$&\\noops;');"
    assert patched([step]) == [(4, "undeclared-name")]


def test_a_patch_has_the_defines_of_its_material():
    install()
    declared = after("common", "#ifdef GLOW\\nfloat glow;\\n#endif")
    use = after("transmission_fragment", "material.sheenColor *= glow * specularIntensity;")
    physical, define = "new THREE.MeshPhysicalMaterial()", "if (a) s.defines.GLOW = '';"
    assert patched([declared, use, define], physical) == []
    assert patched([declared, use, define]) == [(4, "undeclared-name")]
    assert patched([declared, use], physical) == [(4, "undeclared-name")]
    assert patched([declared, use.replace("sheenC", "shenC"), define], physical) == [
        (4, "bad-selector")
    ]


def test_the_stages_of_a_patch_are_linked():
    install()
    given = (
        after("common", "varying vec2 passed;", "vertex"),
        after("begin_vertex", "passed = uv;", "vertex"),
    )
    read = (
        after("common", "varying vec3 passed;"),
        after("color_fragment", "diffuseColor.rgb = passed;"),
    )
    assert [rule for _, rule in patched([*given, *read])] == ["varying-mismatch"]


def test_a_patch_that_takes_away_what_a_later_chunk_needs():
    install()
    assert patched(["s.vertexShader = s.vertexShader.replace('#include <begin_vertex>', '');"]) == [
        (3, "undeclared-name")
    ]


def test_a_replace_that_finds_nothing():
    install()
    inside = "s.vertexShader = s.vertexShader.replace('vec3 transformed = vec3( position );', '');"
    assert patched([inside]) == [(3, "unmatched-patch")]
    assert "`#include <begin_vertex>`, which is not expanded yet" in check("a.js")[0].hint
    assert patched([after("begin_vertex", "")]) == [(3, "unmatched-patch")]
    assert patched([after("colr_fragment", "")], "any") == [(3, "unmatched-patch")]
    assert patched([after("output_fragment", ""), after("opaque_fragment", "")]) == []


@pytest.mark.parametrize(
    "script",
    [
        "<meshBasicMaterial onBeforeCompile={(s) => { %s }} />",
        "new MeshBasicMaterial({ onBeforeCompile(s) { %s } })",
        "class A extends MeshBasicMaterial { onBeforeCompile(s) { %s } }",
        "function hook(s) { %s } function dress(m) { m.onBeforeCompile = hook; }"
        " dress(new MeshBasicMaterial())",
    ],
)
def test_the_ways_to_give_a_material_its_patch(script):
    install()
    write({"a.jsx": script % after("color_fragment", "diffuseColor *= metalness;")})
    assert found() == [(1, "undeclared-name")]


def test_a_chunk_in_a_branch_of_a_patch_is_reported_once():
    install()
    step = after("common", "#if 0\\n#include <pcking>\\n#endif")
    assert patched([step]) == [(3, "missing-include")]


def test_a_patch_says_so_when_it_cannot_be_checked():
    write({"package.json": '{"dependencies": {"three": "^0.170.0"}}'})
    assert patched([after("color_fragment", "oops;")]) == []
    assert "install three.js to have this patch checked" in run_here("check").err


@pytest.mark.parametrize("is_installed", [False, True])
def test_an_upgrade_makes_the_certain_renames(is_installed):
    install("0.118")
    if is_installed:
        install("0.188", "three-next")
    old = "#include <common>\n#include <uv2_pars_fragment>\nvoid main() {\n"
    old += "gl_FragColor = LinearTosRGB(vec4(transposeMat3(mat3(1.0))[0], 1.0));\n"
    old += "#include <encodings_fragment>\n}\n"
    write(
        {"a.frag": old, "b.js": material("precision lowp float;" + WHITE, "", "RawShaderMaterial")}
    )
    assert places() == []
    assert sorted(line for _, line, _ in places(host="three@r188")) == [2, 4, 4, 5]
    run_here("check", "--host", "three@0.188", "--fix")
    new = old.replace("LinearTosRGB", "sRGBTransferOETF").replace("transposeMat3", "transpose")
    assert read("a.frag") == new.replace("encodings", "colorspace")
    assert places(host="three@0.188") == [("a.frag", 2, "missing-include")]


def test_an_upgrade_mends_a_patch():
    install("0.162")
    include = "'#include <output_fragment>'"
    patched([f"s.fragmentShader = s.fragmentShader.replace({include}, {include});"])
    assert run_here("check", "--host", "three@0.188", "--fix").code == 0
    assert read("a.js").count("opaque_fragment") == 2


@pytest.mark.parametrize("host", ["three@new", "three@", "shadertoy@1", "tree@0.170"])
def test_a_version_that_is_none(host):
    with pytest.raises(ConfigError):
        check("a.frag", source=WHITE, host=host)


GAIN = "uniform vec3 gain; void main() { gl_FragColor = gain.xyzz; }"


@pytest.mark.parametrize(
    ("uniforms", "more", "rules"),
    [
        ("{ gain: { value: new THREE.Vector3() } }", "", []),
        ("{ gain: { value: new THREE.Vector2() } }", "", ["wrong-uniform-value"]),
        ("{ gain: new THREE.Uniform('red') }", "", ["wrong-uniform-value"]),
        ("{ gain: { value: 0 } }", "m.uniforms.gain.value = a;", []),
        ("{}", "", ["unset-uniform"]),
        ("{ ...shared }", "", []),
        ("{}", "m.uniforms.gain = a;", []),
        ("{}", "m.uniforms[name] = a;", []),
        ("{}", "addTo(m.uniforms);", []),
        ("{ gain: { value: null } }", "m.uniforms.gian.value = a;", ["unknown-input"]),
        ("{ gain: { value: null } }", "if (m.uniforms.time) m.uniforms.time.value = a;", []),
        ("{ gain: { value: null } }", "other.uniforms.time.value = a;", []),
    ],
)
def test_the_uniforms_of_a_material(uniforms, more, rules):
    write({"a.js": material(GAIN, f"uniforms: {uniforms},") + more})
    assert [rule for _, rule in found()] == rules


@pytest.mark.parametrize(
    "script",
    [
        "const Wave = shaderMaterial({ gain: null }, `%s`, `%s`);\n<wave gian={a} side={2} />",
        "const u = useMemo(() => ({ gain: { value: a } }), []);\n<shaderMaterial uniforms={u}"
        " uniforms-gian-value={a} vertexShader={`%s`} fragmentShader={`%s`} />",
        "<shaderMaterial ref={r} uniforms={{ gain: {} }} vertexShader={`%s`} fragmentShader={`%s`}"
        " />;\nuseFrame(() => { r.current.uniforms.gian.value = a; });",
    ],
)
def test_a_misspelt_uniform_in_jsx(script):
    write({"a.jsx": script % (PLACED, GAIN)})
    assert found() == [(2, "unknown-input")]
    write({"a.jsx": read("a.jsx").replace("gian", "gain")})
    assert found() == []


@pytest.mark.parametrize(
    ("colour", "more", "rules"),
    [
        ("0xc08040", "", ["linear-colour"]),
        ("'#f00'", "", []),
        ("'teal'", "new EffectComposer()", []),
    ],
)
def test_a_colour_that_stays_linear(colour, more, rules):
    install()
    uniforms = f"uniforms: {{ gain: {{ value: new THREE.Color({colour}) }} }},"
    write({"a.js": material(GAIN, uniforms), "b.js": f"new THREE.WebGLRenderer(); {more}"})
    assert [rule for _, rule in found()] == rules


def test_includes_follow_the_options_of_vite_plugin_glsl():
    install()
    write({"src/lib/half.vs": "float halved(float x) { return x * 0.5; }"})
    write({"src/deep/a.frag": f"#include /lib/half;\n#include ../lib/half\n{WHITE}"})
    assert [rule for _, _, rule in places("src/deep")] == ["missing-include"] * 2
    options = "root: '/src/', defaultExtension: 'vs',\n// removeDuplicatedImports: true,\n"
    write({"vite.config.js": f"export default {{ plugins: [glsl({{ {options} }})] }}"})
    assert [rule for _, _, rule in places("src/deep")] == ["redefinition"]
    write({"vite.config.js": read("vite.config.js").replace("//", "")})
    assert places("src/deep") == []


def test_nothing_expands_an_include_in_a_raw_import():
    install(vite="6")
    script = "import f from './a.frag%s'; new THREE.ShaderMaterial({ fragmentShader: f });"
    write({"a.frag": f'#include "b.glsl"\n{WHITE}', "b.glsl": "", "a.js": script % "?raw"})
    assert places() == [("a.frag", 1, "unexpanded-directive")]
    write({"a.js": script.replace(": f", ": expand(f)") % "?raw"})
    assert places() == []
    os.remove("b.glsl")
    assert places() == []


def test_a_function_from_a_package_may_add_any_name():
    shader = "void main() { float size = 1.0; gl_FragColor = vec4(curl(size)); }"
    script = "import { add } from 'noise'; new THREE.ShaderMaterial({ fragmentShader: add(`%s`) });"
    write({"a.js": script % shader})
    assert found() == []
    write({"a.js": script % shader.replace("(size)", "(szie)")})
    assert found() == [(1, "undeclared-name")]


def test_build_output_is_checked_only_without_its_sources_or_when_named():
    write({"package.json": "{}", "dist/a.frag": "void main() { oops; }"})
    assert len(places()) == 1
    write({"src/a.js": ""})
    assert (places(), len(places("dist"))) == ([], 1)


LIT = """#include <common>
#include <lights_pars_begin>
void main() {
    vec3 at = vec3(0.2, 0.1, -3.0), facing = vec3(0.0, 0.6, 0.8), sum = ambientLightColor;
    IncidentLight light;
    getDirectionalLightInfo(directionalLights[0], light);
    sum += light.color * dot(facing, light.direction);
    getPointLightInfo(pointLights[0], at, light);
    sum += light.color * dot(facing, light.direction);
    getSpotLightInfo(spotLights[0], at, light);
    sum += light.color * dot(facing, light.direction);
    sum += getHemisphereLightIrradiance(hemisphereLights[0], facing);
    gl_FragColor = vec4(0.6 * sum, 1.0);
    #include <tonemapping_fragment>
    #include <colorspace_fragment>
}"""
# The lights are those of hosts/three.toml, as a script would make them.
DRAW = """(() => {
  const THREE = {}; new Function("exports", %s)(THREE);
  const renderer = new THREE.WebGLRenderer(), gl = renderer.getContext();
  renderer.setSize(2, 2);
  const colour = (...rgb) => new THREE.Color(...rgb);
  const lights = [
    new THREE.AmbientLight(colour(0.1, 0.1, 0.1)),
    new THREE.DirectionalLight(colour(0.6, 0.55, 0.5)),
    new THREE.PointLight(colour(0.3, 0.4, 0.6), 1, 0, 0),
    new THREE.SpotLight(colour(0.3, 0.2, 0.1), 1, 0, Math.acos(0.97), 0.42, 0),
    new THREE.HemisphereLight(colour(0.1, 0.15, 0.2), colour(0.1, 0.05, 0)),
  ];
  lights[1].position.set(0.48, 0.6, 0.64);
  lights[2].position.set(-2, 1, 0);
  lights[3].position.set(0, 0, 0);
  lights[3].target.position.set(0, 0, -1);
  const pixels = %s.map((script) => {
    renderer.toneMapping = THREE.NoToneMapping;
    renderer.toneMappingExposure = 1;
    renderer.outputColorSpace = THREE.SRGBColorSpace;
    const material = new Function("THREE", "renderer", script + "; return m;")(THREE, renderer);
    const mesh = new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material), pixel = new Uint8Array(4);
    renderer.render(new THREE.Scene().add(mesh, lights[3].target, ...lights), new THREE.Camera());
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
    material.dispose(); // or the next one gets this program, with its uniforms
    return [...pixel].slice(0, 3);
  });
  renderer.forceContextLoss();
  return pixels;
})()"""
WITH_LIGHTS = "lights: true, uniforms: THREE.UniformsUtils.clone(THREE.UniformsLib.lights),"


def test_a_material_is_drawn_as_three_draws_it(browser):
    install("0.162")
    scripts = [
        material(LIT, WITH_LIGHTS) + settings
        for settings in (
            "",
            "renderer.outputColorSpace = THREE.LinearSRGBColorSpace;",
            "renderer.toneMapping = THREE.ACESFilmicToneMapping; renderer.toneMappingExposure = 2;",
            "renderer.toneMapping = THREE.CineonToneMapping;",
        )
    ]
    scripts += [
        material(LIT),
        material(LIT, WITH_LIGHTS + "toneMapped: false,") + scripts[3].split("\n")[-1],
    ]
    library = read(MODULES / "three-0.162" / "build" / "three.cjs")
    theirs = browser.evaluate(DRAW % (json.dumps(library), json.dumps(scripts)))
    assert len(set(map(tuple, theirs))) == 5
    for script, expected in zip(scripts, theirs, strict=True):
        write({"a.js": script})
        assert run_here("render", "a.js", "-o", "a.png", "--size", "8x8").code == 0
        assert abs(pixels("a.png")[4, 4] - expected).max() <= 2, script[-90:]


@pytest.mark.parametrize("names", [["Custom"], ["AgX", "Linear"], ["look.chosen"]])
def test_a_tone_mapping_that_is_not_known_is_refused_until_it_is_named(names):
    install()
    write({"a.frag": WHITE.replace("}", "\n#include <tonemapping_fragment>\n}")})
    write({"a.js": "".join(f"r.toneMapping = THREE.{each}ToneMapping;" for each in names)})
    done = run_here("render", "a.frag", "-o", "a.png")
    assert (done.code, "TONE_MAPPING" in done.err) == (1, True)
    assert (
        run_here("render", "a.frag", "-o", "a.png", "-D", "TONE_MAPPING=ReinhardToneMapping").code
        == 0
    )
    assert pixels("a.png")[128, 128].tolist() in ([127] * 3, [128] * 3)


@pytest.mark.parametrize("values", [["look.exposure"], ["2", "0.5"], ["2 * gain"]])
def test_an_exposure_that_is_not_known_is_refused_until_it_is_given(values):
    install()
    write({"a.frag": WHITE.replace("}", "\n#include <tonemapping_fragment>\n}")})
    settings = "".join(f"r.toneMappingExposure = {each};" for each in values)
    write({"a.js": f"r.toneMapping = THREE.LinearToneMapping; {settings}"})
    done = run_here("render", "a.frag", "-o", "a.png")
    assert (done.code, "TONE_MAPPING_EXPOSURE" in done.err) == (1, True)
    run_here("render", "a.frag", "-o", "a.png", "-D", "TONE_MAPPING_EXPOSURE=0.2")
    assert pixels("a.png")[128, 128].tolist() == [51] * 3


def test_a_custom_shader_material_is_not_drawn_alone():
    install()
    write({"a.frag": "void main() { csm_DiffuseColor = vec4(vNormal, PI); }"})
    assert found() == []
    assert "into a shader of its own" in run_here("render", "a.frag", "-o", "a.png").err


@pytest.mark.parametrize(
    ("declared", "rules"),
    [("attribute vec4 tangent;", []), ("vec3 vViewPosition;", ["redefinition"])],
)
def test_a_custom_shader_material_shares_its_names_with_its_base(declared, rules):
    install()
    vertex = f"vertexShader: `{declared} void main() {{ csm_Position.x = 1.0; }}`"
    write({"a.js": f"new CustomShaderMaterial({{ baseMaterial: MeshPhysicalMaterial, {vertex} }})"})
    assert [rule for _, rule in found()] == rules
