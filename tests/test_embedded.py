"""Shaders in pages, scripts and Markdown."""

import pytest

from shadertool import check, fix
from tests.support import DASHED, GOOD, MENDED, TYPO, VERTEX, errors, places, read, run, write


def lines_of(text):
    return ",\n".join(f'  "{line}"' for line in text.splitlines())


CONTAINERS = {
    "typed.html": '<p>–</p>\n<script type="x-shader/x-fragment">\n{}</script>\n'.format,
    "odd.html": "<SCRIPT id=fs type='notjs'>{}</SCRIPT>".format,
    "inline.html": "<script>\nconst fs = `{}`;\n</script>".format,
    "plain.js": "// é😀\nconst source = `{}`;\n".format,
    "tagged.js": "export default glsl`\n{}`;\n".format,
    "commented.mjs": "export default /* glsl */ `\n{}`;\n".format,
    "joined.js": lambda text: f'var fs = [\n{lines_of(text)}\n].join("\\n");\n',
    "added.js": lambda text: (
        "var fs =\n" + " +\n".join(f"  '{x}\\n'" for x in text.splitlines()) + ";\n"
    ),
    "escaped.js": lambda text: 'var fs = "' + text.replace("\n", "\\n") + '";\n',
    "typed.ts": "const fs: string = `{}` as const;\nenum A {{ B }}\n".format,
    "view.tsx": "const fs = `{}`;\nconst v = <p a={{fs}}>it’s – so</p>;\n".format,
    "fence.md": "Some – prose.\n\n```glsl\n{}```\n".format,
    "listed.md": lambda text: (
        "- Step:\n\n  ```glsl\n" + "".join(f"  {x}" for x in text.splitlines(True)) + "  ```\n"
    ),
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_a_fault_is_at_its_true_place(name):
    assert check(name, source=CONTAINERS[name](GOOD)) == []
    source = CONTAINERS[name](TYPO)
    (error,) = errors(name, source=source)
    assert (
        source.split("\n")[error.line - 1][error.column - 1 : error.end_column - 1] == "gl_FragCord"
    )


@pytest.mark.parametrize("name", CONTAINERS)
def test_repairs_are_written_back(name):
    assert fix(name, source=CONTAINERS[name](DASHED)).text == CONTAINERS[name](MENDED)


@pytest.mark.parametrize("name", CONTAINERS)
def test_a_port_is_written_back(name):
    write({name: CONTAINERS[name](GOOD.replace(";\n", ";\n\n"))})
    done = run("port", name, "--target", "300es", "--in-place", "--no-verify")
    assert (done.code, "WebGL 2 context" in done.err) == (0, not name.endswith(".md")), done.err
    assert "#version 300 es" in read(name) and "gl_FragColor" not in read(name)
    assert check(name) == []
    assert run("port", name, "--target", "300es", "--check").code == 0


def test_a_repair_goes_through_the_escapes():
    source = 'var fs = "' + DASHED.replace("\n", "\\n").replace("–", "\\u2013") + '";'
    assert fix("a.js", source=source).text == source.replace("\\u2013", "-")


def test_properties_make_a_pair():
    fragment = "varying vec4 v; void main() { gl_FragColor = v; }"
    source = (
        f"new THREE.ShaderMaterial({{\nvertexShader: `varying vec2 v; "
        f"void main() {{ gl_Position = vec4(position, 1.0); }}`,\nfragmentShader: `{fragment}` }});"
    )
    assert places("a.js", source=source) == [("a.js", 3, "varying-mismatch")]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        (
            "a.js",
            (
                "f(`precision highp float;\n${noise}\n"
                "void main() { gl_FragColor = vec4(snoise(${x}.0)); }`)"
            ),
        ),
        ("a.js", "f(`void main() { for (int i = 0; i < ${n}; i++) gl_Position = vec${m}(1.0); }`)"),
        ("a.js", "export default /* glsl */ `diffuseColor.rgb *= vColor;`"),
        ("a.md", "```glsl\nfloat d = length(st - 0.5);\ncolor = vec3(d);\n```\n"),
        ("a.md", "```glsl\nvoid main() {\n  ...\n  gl_FragColor = color;\n}\n```\n"),
        (
            "a.html",
            (
                '<script type="x-shader/x-vertex">void main() { gl_Position = vec4(SIZE); '
                '}</script><script>s.replace("SIZE", 3)</script>'
            ),
        ),
        (
            "a.js",
            "f(['#ifdef A', '#endif', chunk, 'void main() { gl_Position = p; }'].join('\\n'))",
        ),
        ("a.js", "f(`HEADER\nvoid main() {\nBODY;\ngl_Position = p;\n}`)"),
        ("a.vert", "#pragma tool: define p\nvoid main() { gl_Position = p; }"),
        ("a.md", f"```glsl\n{VERTEX}\n{GOOD}```\n"),
        ("a.md", f"```glsl\n<script>\n{VERTEX}</script>\n```\n"),
        ("a.js", "f(`void main() { gl_Position = vec4(%(x)s, {0}); }`)"),
        (
            "a.js",
            (
                "f(`void main() { gl_FragColor = dFdx(gl_FragCoord); "
                "}`, '#extension GL_OES_standard_derivatives : enable')"
            ),
        ),
        (
            "a.js",
            (
                "new GPUComputationRenderer().addVariable('map', `void main() { gl_FragColor = "
                "texture2D(map, resolution); }`)"
            ),
        ),
        (
            "a.html",
            (
                '<script src="engine.js"></script><script id=fs>varying vec4 c; '
                "void main() { gl_FragColor = c; }</script>"
            ),
        ),
        ("a.js", "const wgsl = `@fragment fn main() -> vec4<f32> { return vec4(1.0); }`;"),
    ],
)
def test_no_error_about_what_cannot_be_seen(name, source):
    assert errors(name, source=source) == []


def test_a_piece_is_still_checked_as_far_as_it_can_be():
    source = "f(`${head}\nvoid main() {\nvec2 a = vec3(1.0);\ngl_Position = f(a);\n}`)"
    assert places("a.js", source=source) == [("a.js", 3, "type-mismatch")]


def test_a_shader_with_a_hole_is_not_ported():
    source = f"const vs = `{VERTEX}`, fs = `{GOOD.replace('256.0', '${size}')}`;"
    write({"a.js": source})
    done = run("port", "a.js", "--target", "300es", "--in-place")
    assert (done.code, read("a.js"), "filled in" in done.err) == (1, source, True)


def test_a_new_line_in_an_array_is_a_new_element():
    write({"a.js": CONTAINERS["joined.js"](GOOD)})
    run("port", "a.js", "--target", "300es", "--in-place", "--no-verify")
    assert read("a.js").startswith(
        'var fs = [\n  "#version 300 es",\n  "precision highp float;",\n'
    )


def test_a_plain_webgl_page_in_a_three_js_project_gets_its_version():
    page = (
        "<script id=fs>void main() { gl_FragColor = gl_FragCoord; "
        "}</script><script>gl.shaderSource(s, t)</script>"
    )
    write({"package.json": '{"dependencies": {"three": "0.162.0"}}', "a.html": page})
    run("port", "a.html", "--target", "300es", "--in-place", "--no-verify")
    assert read("a.html").startswith("<script id=fs>#version 300 es\n")


def test_a_port_for_a_host_ports_to_itself():
    shader = "varying vec2 v; float a[2]; void main() { gl_FragColor = vec4(v, a[0], 1.0); }"
    write({"a.js": f"new THREE.ShaderMaterial({{ fragmentShader: `{shader}` }})"})
    codes = [
        run("port", "a.js", "--target", "300es", flag).code for flag in ("--in-place", "--check")
    ]
    assert (codes, "#version" in read("a.js"), "in vec2 v;" in read("a.js")) == (
        [0, 0],
        False,
        True,
    )
