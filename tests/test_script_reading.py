"""What is read from scripts, pages and components, and what counts as evidence there."""

import pytest

from shadertool import check
from shadertool.extract.extraction import extract
from shadertool.formats.conventions import Conventions
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.source.files import Workspace
from shadertool.source.text import SourceFile
from tests.support import errors, places, read, run, write

WRONG = "void main() { gl_FragColor = vec3(1.0); }"
RIGHT = "void main() { gl_FragColor = vec4(1.0); }"


def filled(before, expression, **files):
    """What the hole in a shader becomes, with `?` for what is not known."""
    write({f"{name}.js": text for name, text in files.items()})
    write({"app.js": f"{before}; f(`{RIGHT}//${{{expression}}}`)", "n.glsl": "float n;"})
    workspace = Workspace()
    [*_, snippet] = extract(workspace.read("app.js"), Conventions(), workspace).snippets
    return snippet.excerpt.text.rpartition("//")[2].replace(UNKNOWN, "?")


@pytest.mark.parametrize(
    ("before", "expression", "text"),
    [
        ("const a = 'x'; function g() { const a = 'y'; }", "a", "x"),
        ("const a = 'x'; function g(a) { a = 1; }", "a", "x"),
        ("let a = 'x'; onclick = () => { a = 'y'; }", "a", "?"),
        ("const a = 1e3", "a", "1000"),
        ("const a = 2.0", "a", "2"),
        ("const a = -0.50", "a", "-0.5"),
        ("const a = 0x10", "a", "16"),
        ("const a = 1e-7", "a", "1e-7"),
        ("const a = 1, b = 2", "a + b", "?"),
        ("const a = 1, b = 2", "a + b + 'x' + a", "?x1"),
        ("const a = 1", "a + n", "?"),
        ("const o = { a: 'x;' }", "o.a", "x;"),
        ("const o = { a: 'x;' }; o.a = other", "o.a", "?"),
        ("const settings = { size: 4 }", "settings.size", "?"),
        ("const g = (n) => `x${n};`", "g(2)", "x2;"),
        ("const g = (n) => `x${n};`", "g(m)", "x?;"),
        ("const g = (n) => { if (n) return 'x;'; return 'y;' }", "g(m)", "?"),
        ("const a = flag && 'x;'", "a", "?"),
        ("import { a as b } from './m.js'", "b", "x;"),
        ("import * as m from './m'", "m.a", "x;"),
        ("import { a } from './all.js'", "a", "x;"),
        ("import { a } from 'm'", "a", "?"),
        ("import { a } from './app.js'; export { a }", "a", "?"),
        ("const { a } = require('./c')", "a", "y;"),
        ("import n from './n.glsl?raw'", "n", "float n;"),
        ("import n from './n.glsl?url'", "n", "?"),
    ],
)
def test_what_a_hole_is_filled_with(before, expression, text):
    modules = {"m": "export const a = 'x;'", "all": "export * from './m.js'", "c": "exports.a='y;'"}
    assert filled(before, expression, **modules) == text


def test_a_define_is_the_number_as_javascript_prints_it():
    shader = "void main() { int n = N; float x = X; gl_FragColor = vec4(n, x, 0, 0); }"
    script = "new ShaderMaterial({ defines: { N: 1e3, X: %s }, fragmentShader: `%s` })"
    assert errors("a.js", source=script % ("0.5", shader)) == []
    assert [e.rule for e in errors("a.js", source=script % ("1e3", shader))] == ["type-mismatch"]


def test_imported_text_is_reported_and_repaired_in_its_own_file_only():
    noise = "export const noise = /* glsl */ `\nfloat spare() { return 1; }`;"
    effect = f"import {{ noise }} from './noise.js'; f(`${{noise}}\n{RIGHT}`);"
    write({"noise.js": noise, "effect.js": effect})
    assert [(e.path, e.line, e.fix) for e in check("effect.js")] == [("noise.js", 2, None)]
    assert run("check", "--fix").code == 0
    assert (read("noise.js"), read("effect.js")) == (noise.replace("1;", "1.0;"), effect)


@pytest.mark.parametrize(
    "script",
    [
        "const s = []; s.push('uniform vec4 c;');\nif (a) s.push('float b;');"
        " s.push('void main() {');\ns.push('float x = vec2(1);', 'gl_FragColor = c*b; }');",
        "let s = 'uniform vec4 c;\\n';\nif (a) { s += 'float b;'; }"
        " s += 'void main() {';\ns += 'float x = vec2(1); gl_FragColor = c * b; }';",
        "const lines = ['uniform vec4 c;',\n...more, 'void main() {',\n'float x = vec2(1);', '}'];",
        "f('uniform vec4 c;'.concat(\n'void main() { float n = '.concat(n, ';'))"
        ".concat(\n'float x = vec2(1);', '}'))",
        f"all.push(`{RIGHT}`);\nall.push(`{RIGHT}`);\nall.push(`{WRONG}`);",
    ],
)
def test_a_shader_that_is_built_over_several_statements(script):
    assert [(e.line, e.rule) for e in errors("a.js", source=script)] == [(3, "type-mismatch")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.vue",
            f'<template><p :a="b < c">{{{{ d }}}}</p></template>\n'
            f'<script setup lang="ts">const s: string = `{WRONG}`</script>',
        ),
        (
            "a.svelte",
            f"<script module></script>{{#if a < b}}{{/if}}\n<script>let s = `{WRONG}`</script>",
        ),
        ("a.astro", f"---\nconst s: string = `{WRONG}`, t = '<script>';\n---\n<p>"),
        ("a.astro", f"<script src='x.js' />\n<script>const s = `{WRONG}` as string</script>"),
        ("a.fs", f"\nexport default `{WRONG}`;"),
        ("a.glsl", f"\nmodule.exports = '{WRONG}';"),
        ("a.html", f"\n<script type='text/javascript1.5'>s = '{WRONG}'</script>"),
        (
            "a.html",
            f'\n<canvas data-fragment="bool b = 1 &lt; 2; {WRONG}"></canvas>',
        ),
    ],
)
@pytest.mark.parametrize(("mark", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_containers(name, text, mark, end):
    write({name: mark + text.replace("\n", end)})
    assert places() == [(name, 2, "type-mismatch")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.vue", "<template><p title=“x”>– ×</p></template><script>f(“x”); g(`%s`)</script>"),
        ("a.svelte", "<script lang='ts'>f(“x”); g(`%s`)</script><p>{a – b}</p>"),
        ("a.astro", "---\nf(“x”); g(`%s`)\n---\n<p>“x”</p>"),
        ("a.fs", 'f("x"); export default `%s`'),
        ("a.html", "<canvas data-fragment='%s'></canvas>"),
    ],
)
def test_repairs_in_those_containers_leave_the_markup_alone(name, text):
    shader = "void main() { gl_FragColor = vec4(1.0 – 0.5); }"
    write({name: text % shader})
    assert run("check", "--fix").code == 0
    assert read(name) == text.replace("f(“x”)", 'f("x")') % shader.replace("–", "-")


def test_a_script_that_is_named_like_a_shader_is_ported_as_a_script():
    write({"a.fs": f"export default `{RIGHT}`;\n"})
    assert run("port", ".", "--in-place", "--target", "300es", "--no-verify").code == 0
    assert read("a.fs").startswith("export default `#version 300 es")


def test_cdata_stays_in_a_script_as_in_a_browser():
    page = f"<script type='x-shader/x-fragment'>%s\n{RIGHT}\n%s</script>"
    assert errors("a.html", source=page % ("//<![CDATA[", "//]]>")) == []
    [error] = errors("a.html", source=page % ("<![CDATA[", "]]>"))
    assert (error.line, "CDATA" in error.message) == (1, True)


def test_a_script_tag_does_not_close_itself():
    page = f"<script src='a.js' /><script type='x-shader/x-fragment'>{WRONG}</script>"
    assert [each.rule for each in check("a.html", source=page)] == ["unclosed-script"]


def test_declarations_of_types_are_read():
    write({"a.d.ts": f"export declare const a = '{WRONG}';"})
    assert [path for path, _, _ in places()] == ["a.d.ts"]


LOOP = "uniform int n; void main() { for (int i = 0; i < n; i++) gl_Position = vec4(i); }"


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("c.getContext('webgl'); log('no webgl2'); engine(c, s);", ["loop-form"]),
        ("/* webgl2 */ gl.shaderSource(x, s);", ["loop-form"]),
        ("c.getContext('webgl2'); engine(c, s);", []),
        ("c.getContext('webgl2').shaderSource(x, s); other = '#version 300 es';", ["loop-form"]),
        ("const f = (t) => gl.shaderSource(x, '#version 300 es\\n' + t); f(s);", []),
    ],
)
def test_the_script_is_evidence_for_the_dialect(script, expected):
    assert [e.rule for e in errors("a.js", source=f"const s = '{LOOP}'; {script}")] == expected


@pytest.mark.parametrize(
    ("prefix", "expected"),
    [
        ("precision highp float; uniform vec4 tint;", []),
        ("uniform highp vec4 tint;", ["missing-precision"]),
        ("precision highp float; uniform vec2 tint;", ["type-mismatch"]),
        ("precision highp float;", ["undeclared-name"]),
    ],
)
def test_what_a_linked_script_puts_in_front_counts(prefix, expected):
    shader = "void main() { vec4 c = tint; gl_FragColor = c; }"
    page = f"<script id='fs' type='x-shader/x-fragment'>{shader}</script><script src=a.js></script>"
    script = f"gl.shaderSource(x, '{prefix}' + document.getElementById('fs').text)"
    write({"a.html": page, "a.js": script})
    assert [rule for _, _, rule in places()] == expected


@pytest.mark.parametrize(
    ("line", "body", "expected"),
    [
        ("./lib/wave.glsl", "wobble(uv) * speed * TAU", []),
        ("'./lib/wave'", "wobble(uv.x)", []),
        ("waves", "wobble(uv.xyx)", ["no-matching-function"]),
        ("./lib/wave", "ripple(uv)", ["undeclared-name"]),
        ("./lib/wave", "wobble(vu)", ["undeclared-name"]),
        ("not-installed/2d", "wobble(uv.xyx)", []),
        ("not-installed/2d", "wobble(vu)", ["undeclared-name"]),
    ],
)
def test_glslify(line, body, expected):
    module = (
        "#define TAU 6.28\nuniform float speed;\nfloat wave(in vec2 at) { return at.x; }\n"
        "float wave(float x) { return x; }\n#pragma glslify: export(wave)\n"
    )
    shader = (
        f"precision highp float;\n#pragma glslify: wobble = require({line})\nvarying vec2 uv;\n"
        f"void main() {{ gl_FragColor = vec4({body}); }}"
    )
    write({"lib/wave.glsl": module, "node_modules/waves/index.glsl": module, "a.frag": shader})
    assert [rule for _, _, rule in places("a.frag")] == expected


def test_a_shader_with_a_module_is_not_ported_with_a_stand_in():
    write({"m.glsl": "float m() { return 1.0; }\n#pragma glslify: export(m)"})
    write({"a.frag": "#pragma glslify: m = require(./m)\n" + RIGHT.replace("1.0", "m()")})
    assert "skipped" in run("port", "a.frag", "--target", "330", "--no-verify", "-o", "out").err


def test_a_whole_number_from_the_script_is_explained():
    script = "const n = 2.0; f(`void main() { gl_FragColor = vec4(1.0) * ${n}; }`)"
    [error] = errors("a.js", source=script)
    assert (error.rule, error.fix, "toFixed" in error.hint) == ("type-mismatch", None, True)


def test_what_is_known_of_a_text_is_shared_but_its_places_are_each_file_s_own():
    text = "export const fs = `void main() { gl_FragColor = vec4(1.0); }`;"
    first, second = (extract(SourceFile(name, text), Conventions()) for name in ("a.js", "b.js"))
    assert first.application.own[0].notes is second.application.own[0].notes
    assert second.snippets[0].excerpt.span(0, 4).file.path == "b.js"
