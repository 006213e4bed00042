"""References and rename. In each project, `«` marks a place of the name and `¿` a doubtful one."""

import os
import re

import pytest

from shadertool.ide.names.renaming import rename
from shadertool.ide.names.search import Refusal, search_for
from shadertool.project.config import Configuration
from shadertool.source.files import Workspace
from tests.support import fragment, write


def vertex(body, top=""):
    return f"{top}\nvoid main() {{\n{body}\ngl_Position = vec4(0.0);\n}}\n"


def plain(text):
    return re.sub("[«¿]", "", text)


def marked(files, mark="«"):
    return [
        (name, len(plain(text[: found.start()])))
        for name, text in sorted(files.items())
        for found in re.finditer(mark, text)
    ]


def search_from(name, offset):
    workspace = Workspace()
    file = workspace.read(os.path.abspath(name))
    word = file.span(*re.compile(r"\w+").match(file.text, offset).span())
    return search_for(word, workspace, Configuration(), [os.getcwd()])


def set_up(files):
    files = {"a.frag": files} if isinstance(files, str) else files
    write({name: plain(text) for name, text in files.items()})
    return files


def places(replacements):
    return sorted((os.path.relpath(span.file.path), span.start) for span, _ in replacements)


TINTED = fragment("gl_FragColor = «tint;", "uniform vec4 «tint;")
OTHER_TINTED = plain(TINTED)
PLAIN = vertex("")
ES_300 = "#version 300 es\nprecision highp float;\n"
COMPILE = """
const gl = canvas.getContext("webgl");
function build(vs, fs) {
  const program = gl.createProgram();
  const v = gl.createShader(gl.VERTEX_SHADER), f = gl.createShader(gl.FRAGMENT_SHADER);
  gl.shaderSource(v, vs); gl.shaderSource(f, fs);
  gl.attachShader(program, v); gl.attachShader(program, f);
  return program;
}
"""
PROJECTS = {
    "a local, not the one that hides it": fragment(
        "float «a = 1.0; { float a = «a; a++; } // a\nfor (int a = 0; a < 1; a++) {} «a++;"
    ),
    "a parameter": fragment("", "float a; void f(float «a) { «a++; } void g() { a++; }"),
    "a global, not a swizzle or a field": fragment(
        "S s; s.x = «x + gl_FragCoord.x;", "float «x; struct S { float x; };"
    ),
    "a field of one struct": fragment(
        "A a[2]; B b; a[0].«n = b.n + f().«n;",
        "struct A { float «n; }; struct B { float n; }; A f() { return A(1.0); }",
    ),
    "a struct": fragment("«S s = «S(1.0);", "struct «S { float x; }; void f(«S s) {}"),
    "all overloads and prototypes": fragment(
        "«f(1.0); «f(1);", "void «f(float x); void «f(float x) {} void «f(int x) {}"
    ),
    "every branch": fragment(
        "#ifdef A\n«k++;\n#elif 0\n«k--;\n#else\nfloat b = «k;\n#endif",
        "#ifdef B\nfloat «k;\n#else\nint «k;\n#endif",
    ),
    "in macros, used or not": fragment(
        "USED;", "float «t;\n#define USED «t++\n#define UNUSED «t--\n#define OWN(t) t"
    ),
    "a macro": fragment("#if «N > 1 && defined(«N)\n«N;\n#endif\n#undef «N", "#define «N 2"),
    "a macro's parameter": fragment("float x = F(1.0);", "#define F(«x) («x * «x)"),
    "past a syntax error": fragment("float «a = 1.0;\nfloat b = («a + ;\n«a++;"),
    "a varying in both stages": {
        "a.vert": vertex("«v = 1.0;", "varying float «v;"),
        "a.frag": fragment("gl_FragColor = vec4(«v);", "varying float «v;"),
        "b.vert": vertex("v = 1.0;", "varying float v;"),
        "b.frag": fragment("gl_FragColor = vec4(v);", "varying float v;"),
    },
    "a plain global in one stage": {
        "a.vert": vertex("g = 1.0;", "float g;"),
        "a.frag": fragment("«g = 1.0;", "float «g;"),
    },
    "a vertex shader that several share": {
        "quad.vert": vertex("«v = 1.0;", "varying float «v;"),
        "quad.frag": fragment("gl_FragColor = vec4(«v);", "varying float «v;"),
        "blur.frag": fragment("gl_FragColor = vec4(«v);", "varying float «v;"),
    },
    "a block's member in both stages": {
        "a.vert": ES_300 + vertex("float a = b.«m;", "uniform B { float «m; } b;"),
        "a.frag": ES_300 + "uniform B { float «m; } c; out float o; void main() { o = c.«m; }",
    },
    "includes, and all that include them": {
        "lib/noise.glsl": "float «noise(float x) { return x; }",
        "lib/fbm.glsl": "float fbm(float x) { return «noise(x); }",
        "a.frag": fragment("«noise(1.0);", '#include "lib/noise.glsl"'),
        "deep/b.frag": fragment("", '#include "../lib/noise.glsl"\n#include "../lib/fbm.glsl"'),
        "c.frag": fragment("noise(1.0);", "void noise(float x) {}"),
    },
    "a spliced string": {
        "a.js": "const lib = `float «f() { return 1.0; }`;\n"
        f"const fs = `{fragment('gl_FragColor = vec4(«f());', '${lib}')}`; function f() {{}}"
    },
    "a string from another module": {
        "lib.js": "export const lib = /* glsl */ `float «hash(vec2 p) { return p.x; }`;",
        "a.js": "import { lib } from './lib.js';\n"
        f"const fs = `{fragment('gl_FragColor = vec4(«hash(vec2(1.0)));', '${lib}')}`;",
    },
    "a single-file component": {
        "A.vue": f"<template><p>tint</p></template><script setup>const fs = `{TINTED}`;"
        "gl.getUniformLocation(p, '«tint');</script>"
    },
    "a pair that only the script makes": {
        "main.js": f"import vs from './v/quad.glsl'; import fs from './f/sky.glsl'; {COMPILE}"
        "build(vs, fs);",
        "v/quad.glsl": vertex("«v = 1.0;", "varying float «v;"),
        "f/sky.glsl": fragment("gl_FragColor = vec4(«v);", "varying float «v;"),
    },
    "a pair across two other pairs": {
        "main.js": "import a from './a.vert'; import b from './b.frag';"
        "new ShaderMaterial({ vertexShader: a, fragmentShader: b });",
        "a.vert": vertex("«v = 1.0;", "varying float «v;"),
        "a.frag": fragment("gl_FragColor = vec4(«v);", "varying float «v;"),
        "b.vert": vertex("«v = 1.0;", "varying float «v;"),
        "b.frag": fragment("gl_FragColor = vec4(«v);", "varying float «v;"),
    },
    "a pair that the configuration states": {
        "shadertool.toml": 'pairs = [{ vertex = "v/quad.vert", fragment = "f/sky.frag" }]',
        "v/quad.vert": vertex("«v = 1.0;", "varying float «v;"),
        "f/sky.frag": fragment("gl_FragColor = vec4(«v);", "varying float «v;"),
    },
    "what a script puts in front": {
        "a.js": f"{COMPILE} const lib = `precision highp float; vec4 «f() {{ return vec4(1.0); }}`;"
        f"const fs = `{fragment('gl_FragColor = «f();')}`; build(`{PLAIN}`, lib + fs);"
    },
    "a Common tab": {
        "toy/Common.glsl": "float «f() { return 1.0; }",
        "toy/Buffer A.glsl": "void mainImage(out vec4 c, vec2 p) { c = vec4(«f()); }",
        "toy/Image.glsl": "void mainImage(out vec4 c, vec2 p) { c = vec4(«f()); }",
    },
    "a glslify module's export": {
        "a.frag": fragment("gl_FragColor = vec4(f());", "#pragma glslify: f = require(./f.glsl)"),
        "f.glsl": "float «f() { return 1.0; }\n#pragma glslify: export(«f)",
    },
    "a name that glslify imports": {
        "a.frag": fragment("gl_FragColor = vec4(«f());", "#pragma glslify: «f = require(./f.glsl)"),
        "f.glsl": "float f() { return 1.0; }\n#pragma glslify: export(f)",
    },
    "a page and its script": {
        "index.html": f'<script id="fs" type="x-shader/x-fragment">{TINTED}</script>'
        '<p>tint</p><script src="js/main.js"></script>',
        "js/main.js": "// tint\nconst at = { tint: gl.getUniformLocation(p, '«tint') }; at.tint;",
        "other/index.html": f'<script type="x-shader/x-fragment">{OTHER_TINTED}</script>'
        '<script src="main.js"></script>',
        "other/main.js": "gl.getUniformLocation(p, 'tint');",
    },
    "a page whose script lists the names": {
        "index.html": f'<script type="x-shader/x-fragment">{TINTED}</script>'
        "<script src=a.js></script>",
        "a.js": "for (const n of lookUp(['¿tint'])) {} gl.uniform4fv(at.¿tint, red);",
    },
    "only the program that is looked in": {
        "a.js": f"{COMPILE} const one = build(`{PLAIN}`, `{TINTED}`);"
        f"const two = build(`{PLAIN}`, `{OTHER_TINTED}`);"
        "gl.getUniformLocation(one, '«tint'); gl.getUniformLocation(two, 'tint');"
    },
    "both programs, if a lookup may be in either": {
        "a.js": f"const a = `{TINTED}`, b = `{TINTED}`; gl.getUniformLocation(pick(), '«tint');"
    },
    "through a helper": {
        "a.js": f"const fs = `{TINTED}`; function at(name) {{ gl.getUniformLocation(p, name); }}"
        "at('«tint'); log('¿tint'); log('the tint is set');"
    },
    "an imported file": {
        "src/shaders/a.frag": TINTED,
        "src/a.ts": "import fs from '@/shaders/a.frag?raw'; gl.getUniformLocation(p!, `«tint`);",
    },
    "a module that is handed the only material": {
        "main.js": "import './sky.js'; import './loop.js';",
        "sky.js": f"export const fs = `{TINTED}`;",
        "loop.js": "export const tick = (m) => m.uniforms.«tint;",
    },
    "modules that only share an entry script": {
        "main.js": "import './a.js'; import './b.js'; import './c.js'; import './d.js';",
        "a.js": f"export const fs = `{TINTED}`; m.uniforms.«tint;",
        "b.js": f"export const fs = `{OTHER_TINTED}`; m.uniforms.tint;",
        "c.js": "export const tick = (m) => m.uniforms.¿tint;",
        "d.js": "geometry.setAttribute('tint', tints); light.tint = 1;",
    },
    "a script that loads it in ways unseen": {
        "a.frag": TINTED,
        "main.js": "load(name + '.frag'); gl.getUniformLocation(p, '«tint');",
    },
    "an attribute, not an element's": {
        "a.js": f"const vs = `{vertex('gl_PointSize = «size;', 'attribute float «size;')}`;"
        "geometry.setAttribute('«size', sizes); input.setAttribute('¿size', 4);"
    },
    "a varying that is captured": {
        "a.js": f"const vs = `{ES_300 + vertex('«v = 1.0;', 'out float «v;')}`; state.v = 'v';"
        "gl.transformFeedbackVaryings(p, ['«v'], mode); vs.replace('¿v = 1.0;', '');"
    },
    "arrays and fields in lookups": {
        "a.js": "const fs = `"
        + fragment("gl_FragColor = l[0].«c;", "struct L { vec4 «c; }; uniform L l[2];")
        + "`; gl.getUniformLocation(p, 'l[0].«c'); gl.getUniformLocation(p, `l[${i}].«c`);"
        "gl.getUniformLocation(p, 'l[' + i + '].«c'); gl.getUniformLocation(p, 'c');"
    },
    "a material's uniforms": {
        "a.js": "const params = { tint: 1 }; params.tint = 2;"
        "const one = new THREE.ShaderMaterial({ uniforms: { «tint: { value: params.tint } },"
        f"fragmentShader: `{TINTED}` }});"
        "const two = new THREE.ShaderMaterial({ uniforms: { tint: { value: 1 } },"
        f"fragmentShader: `{OTHER_TINTED}` }});"
        "one.uniforms.«tint.value = 1; one.uniforms['«tint']; two.uniforms.tint.value = 1;"
        "const u = one.uniforms; u.«tint; const mesh = new THREE.Mesh(box, one);"
        "mesh.material.uniforms.«tint; new Water(box).material.uniforms.¿tint; unknown.¿tint;"
    },
    "a component": {
        "a.tsx": f"const fs = `{TINTED}`; export function A() {{"
        "const uniforms = useMemo(() => ({ «tint: { value: 1 } }), []);"
        "useFrame(() => { ref.current.uniforms.«tint.value += 1; });"
        "return <shaderMaterial ref={ref} uniforms={uniforms} fragmentShader={fs} />; }"
    },
    "a table of plain values": {
        "a.js": f"const fs = `{TINTED}`; const all = {{ «tint: [1, 0, 0, 1] }};"
        "all.«tint[0] = 0; twgl.setUniforms(info, all);"
    },
    "a material's defines": {
        "a.js": "new THREE.ShaderMaterial({ defines: { «N: 2 }, fragmentShader: `"
        + fragment("gl_FragColor = vec4(«N);", "#ifndef «N\n#define «N 1\n#endif")
        + "` });"
    },
}


@pytest.mark.parametrize("name", PROJECTS)
def test_the_same_places_are_found_from_the_first_and_the_last(name):
    files = set_up(PROJECTS[name])
    expected = marked(files)
    for start in (expected[0], expected[-1]):
        found = rename(search_from(*start), "renamed")
        assert places(found.sure) == expected
        assert places(found.doubtful) == marked(files, "¿")


@pytest.mark.parametrize("line_end", ["\r\n", "\r", " // é 😀\n"])
@pytest.mark.parametrize("name", ["includes, and all that include them", "a page and its script"])
def test_files_as_people_save_them(name, line_end):
    saved = {path: text.replace("\n", line_end) for path, text in PROJECTS[name].items()}
    files = set_up({f"my shaders/{path}": f"\ufeff{text}" for path, text in saved.items()})
    assert places(rename(search_from(*marked(files)[0]), "renamed").sure) == marked(files)


def test_a_shorthand_key_keeps_its_variable():
    script = f"new ShaderMaterial({{ fragmentShader: `{TINTED}`, uniforms: {{ «tint }} }});"
    found = rename(search_from(*marked(set_up({"a.js": script}))[0]), "hue")
    assert [text for _, text in found.sure] == ["hue", "hue", "hue: tint"]


VARYING = {
    "a.vert": vertex("v = 1.0; float w = v;", "varying float «v;"),
    "a.frag": fragment("gl_FragColor = vec4(v * u);", "varying float v; uniform float u;"),
}


@pytest.mark.parametrize(
    ("files", "new", "reason"),
    [
        (fragment("float «a; { float b; b = a; }"), "b", "would mean something else"),
        (fragment("{ float «a; a = b; }", "float b;"), "b", "already means something else"),
        (fragment("float «a; float b;"), "b", "would break a.frag:4"),
        (fragment("float «a = 1.0; a = sin(a);"), "sin", "already means something else"),
        (fragment("float «a = PI;", "#define PI 3.0"), "PI", "already means something else"),
        (fragment("float «a;\n#if 0\n{ float b; a++; }\n#endif"), "b", "would mean something else"),
        (VARYING, "u", "already means something else at a.frag"),
        (TINTED, "2x", "no digit in front"),
        (TINTED, "farbe_grün", "only the letters"),
        (TINTED, "gl_tint", "reserved"),
        (TINTED, "half", "reserved word in GLSL ES 1.00"),
        (TINTED, "mix", "built-in function"),
        (ES_300 + "out float «o; void main() { o = 1.0; }", "texture", "in GLSL ES 3.00"),
        (fragment("«gl_FragColor = vec4(1.0);"), "b", "part of GLSL"),
        (fragment("gl_FragColor = gl_FragCoord.«xyzw;"), "b", "part of GLSL"),
        ("void «main() {}", "b", "where the shader starts"),
        (fragment("gl_FragColor = «nothing;"), "b", "declaration is not in sight"),
        ("void mainImage(out vec4 c, vec2 p) { c = vec4(«iTime); }", "b", "Shadertoy adds"),
        (
            {
                "a.frag": fragment("«f();", '#include "lib/f.glsl"'),
                "node_modules/lib/f.glsl": "void f() {}",
            },
            "b",
            "a package has it",
        ),
    ],
)
def test_a_rename_that_would_change_a_meaning_is_refused(files, new, reason):
    with pytest.raises(Refusal, match=reason):
        rename(search_from(*marked(set_up(files))[0]), new)


def test_a_local_may_take_a_name_that_it_does_not_meet():
    files = set_up(fragment("float «a = 1.0; «a++;", "float f(float length) { return length; }"))
    assert places(rename(search_from(*marked(files)[0]), "length").sure) == marked(files)


def test_what_could_not_be_checked_is_said():
    files = set_up({"a.frag": TINTED, "a.toml": "[uniforms]\ntint = [1, 0, 0, 1]"})
    script, scene = rename(search_from(*marked(files)[0]), "hue").notes
    assert "No script was found" in script and "a.toml still says `tint`" in scene


def test_a_closed_file_that_is_not_utf_8_is_not_edited_by_a_guess():
    user = fragment("/* 波の色 */ gl_FragColor = vec4(wave(1.0));", '#include "lib.glsl"')
    write({"lib.glsl": "float wave(float x) { return x; }", "a.frag": user.encode("cp932")})
    with pytest.raises(Refusal, match=r"a\.frag is not UTF-8"):
        rename(search_from("lib.glsl", 6), "ripple")
