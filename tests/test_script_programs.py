"""Programs have the names and the pairs that their author gave them."""

import pytest

from shadertool import check
from shadertool.fixes.fixed_source import load_fixed
from shadertool.hosts.options import Options
from shadertool.project.config import Configuration
from shadertool.project.loading import load
from shadertool.project.pairing import Evidence
from shadertool.project.walking import Entry
from shadertool.scenes.numbered import names_in_release_0_1
from shadertool.source.files import Workspace
from tests.support import places, run, write


def vertex(mark, passed="vec2"):
    return f"varying {passed} at; void main() {{ at = {passed}(0); gl_Position = vec4({mark}); }}"


def fragment(mark):
    return f"varying highp vec2 at; void main() {{ gl_FragColor = vec4(at, 0, {mark}); }}"


def programs(files, path="app.js"):
    write({path: files} if isinstance(files, str) else files)
    return load(path, Workspace(), Configuration().settings(path).options).programs


def pairs(files, path="app.js"):
    """The marks of each pair's stages, if the pair is more than a guess."""
    sure = (each for each in programs(files, path) if each.evidence is not Evidence.GUESS)
    marks = ("".join(s.snippet.excerpt.text.strip()[-5] for s in each.shaders) for each in sure)
    return sorted(each for each in marks if len(each) == 2)


FOUR = (
    f"const plain = `{vertex(1)}`, flipped = `{vertex(2)}`;"
    f"const mirror = `{fragment(3)}`, copy = `{fragment(4)}`;"
)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("", []),
        ("new Program(plain, copy); new Program(flipped, mirror);", ["14", "23"]),
        ("make(gl, copy, plain, 1);", ["14"]),
        ("twgl.createProgramInfo(gl, [flipped, copy]);", ["24"]),
        ("const a = compile(V, plain), b = compile(F, copy); link(a, b);", ["14"]),
        ("link(compile(V, plain), compile(F, copy));", ["14"]),
        ("const pass = (f) => link(plain, f); pass(copy); pass(mirror);", ["13", "14"]),
        ("link(plain, flag ? copy : mirror);", ["13", "14"]),
        ("link(flag ? plain : flipped, flag ? copy : mirror);", []),
        ("const all = [plain, flipped, copy, mirror];", []),
        ("function f(plain) { link(plain, copy); }", []),
        ("// link(plain, copy);", []),
        ("const s = { a: plain }; regl({ vert: s.a, frag: copy });", ["14"]),
        (
            "const p = gl.createProgram(); for (const text of [flipped, copy]) {"
            " const s = gl.createShader(k); gl.shaderSource(s, text); gl.attachShader(p, s); }",
            ["24"],
        ),
    ],
)
def test_pairs_come_from_the_script(code, expected):
    assert pairs(FOUR + code) == expected


def test_the_tags_of_a_page_are_paired_by_their_ids():
    texts = {"a": vertex(1), "b": vertex(2), "c": fragment(3), "d": fragment(4)}
    tags = "".join(f'<script id="{k}" type="notjs">{v}</script>' for k, v in texts.items())
    files = {"a.html": tags + '<script src="a.js"></script>', "a.js": 'make(gl, ["a", "d"]);'}
    assert pairs(files, "a.html") == ["14"]


@pytest.mark.parametrize(
    ("names", "code", "count"),
    [
        ("quadVertex copyFragment", "", 0),
        ("quadVertex copyFragment", "link(quadVertex, copyFragment)", 1),
        ("quadVertex copyFragment", "link(quadVertex.replace(a, b), copyFragment)", 0),
        ("copyVertex copyFragment", "", 1),
        ("vs fs", "", 1),
        ("vs fs", "import other from './other.vert'; link(other, fs)", 0),
    ],
)
def test_only_a_pair_that_is_more_than_a_guess_gives_link_errors(names, code, count):
    first, second = names.split()
    script = f"const {first} = `{vertex(1, 'vec3')}`, {second} = `{fragment(2)}`; {code}"
    write({"app.js": script, "other.vert": vertex(3)})
    assert [rule for _, _, rule in places()] == ["varying-mismatch"] * count


@pytest.mark.parametrize(
    "script",
    [
        "import v from './a.vert'; import f from './b.frag'; make({ vertex: v, fragment: f });",
        "import { quad as vs } from './quad.js'; import { fs } from './fs.js'; link(vs, fs);",
        "loadShader('a.vert', 'b.frag');",
        f"import {{ quad }} from './quad.js'; link(quad, `{fragment(2)}`);",
    ],
)
def test_stages_from_several_files_are_linked(script):
    wrong = vertex(1, "vec3")
    write({"a.vert": wrong, "b.frag": fragment(2), "quad.js": f"export const quad = `{wrong}`"})
    write({"fs.js": f"export const fs = `{fragment(2)}`"})
    assert places() == []
    write({"app.js": script})
    assert [rule for _, _, rule in places("app.js")] == ["varying-mismatch"]


def test_the_configuration_states_pairs():
    write({"quad.vert": vertex(1, "vec3"), "fx/a.frag": fragment(2), "fx/a.vert": vertex(3)})
    assert places() == []
    write({"shadertool.toml": 'pairs = [{ vertex = "quad.vert", fragment = "fx/*.frag" }]'})
    assert [rule for _, _, rule in places()] == ["varying-mismatch"]
    assert pairs({}, "fx/a.frag") == ["12"]
    assert pairs({}, "fx/a.vert") == []
    stated = 'pairs = [{ vertex = "app.js#flipped", fragment = ["app.js#copy", "app.js#mi*"] }]'
    assert pairs({"shadertool.toml": stated, "app.js": FOUR + "link(plain, copy)"}) == ["23", "24"]


@pytest.mark.parametrize(
    ("first", "second", "said"),
    [
        ("none.vert", "b.frag", "no such file"),
        ("a.vert", "app.js", "`app.js#name`"),
        ("a.vert", "app.js#copy", "two shader files"),
        ("*.vert", "b.frag", "not a pattern"),
        ("app.js#plian", "app.js#copy", "did you mean `plain`"),
    ],
)
def test_a_stated_pair_that_cannot_be_says_why(first, second, said):
    stated = f'pairs = [{{ vertex = "{first}", fragment = "{second}" }}]'
    write({"shadertool.toml": stated, "a.vert": vertex(1), "b.frag": fragment(2), "app.js": FOUR})
    done = run("check")
    assert (done.code, said in done.err) == (2, True)


A, B = fragment(1), fragment(2)


@pytest.mark.parametrize(
    ("code", "lasting", "first_release"),
    [
        (f"const fs = `{A}`", ["app"], ["app"]),
        (f"const red = `{A}`", ["app-red"], ["app"]),
        (
            f"red = f(K, `{A}`); blueShader = f(K, `{B}`)",
            ["app-red", "app-blueShader"],
            ["app", "app-2"],
        ),
        (
            f"x = {{ Red: {{ frag: `{A}` }}, Blue: {{ frag: `{B}` }} }}",
            ["app-Red", "app-Blue"],
            ["app", "app-2"],
        ),
        (
            f"function a() {{ let fs = `{A}` }} function blue() {{ let fs = `{B}` }}",
            ["app", "app-blue"],
            ["app", "app-2"],
        ),
        (f"red = f(`{A}`); fs = `{B}`", ["app-red", "app-fs"], ["app", "app-2"]),
        (f"red = f(`{A}`); Red = f(`{B}`)", ["app-red", "app-2"], ["app", "app-2"]),
        (f"x['../up'] = f(`{A}`); f(`{B}`)", ["app-up", "app-2"], ["app", "app-2"]),
    ],
)
def test_names(code, lasting, first_release):
    found = programs(code)
    assert [each.lasting_name for each in found] == lasting
    fixed = load_fixed(Entry("app.js", None), Options(), {"app.js": code})
    assert [names_in_release_0_1(fixed, each) for each in fixed.programs] == [
        [name] for name in first_release
    ]


def test_a_new_shader_renames_no_other():
    code = f"const red = f(`{A}`), blue = f(`{B}`);"
    after = programs(f"const green = f(`{fragment(3)}`); {code}")
    assert [each.lasting_name for each in after[1:]] == [e.lasting_name for e in programs(code)]


def test_a_guessed_pair_is_not_linted_as_a_program():
    write({"app.js": FOUR})
    assert check(".") == []
