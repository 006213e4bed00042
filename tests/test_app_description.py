"""An application's description, its build, and the way back to its sources, with no browser."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from shadertool.app.building import Build, BuildError, lines_to_add
from shadertool.app.bundles import Bundle
from shadertool.app.description import AppOptions, describe
from shadertool.app.sources import Sources
from shadertool.browser.site import ORIGIN, Hosting, ServedFolder
from shadertool.errors import ConfigError
from shadertool.project.config import Configuration
from tests.material import MODULES
from tests.support import GOOD, need, read, run_here, write


def app_of(table, path=".", **options):
    write({"shadertool.toml": f"[app]\n{table}"})
    return describe([path], Configuration(), AppOptions(**options))


def built(command, path=".", **replaced):
    app = describe([path], Configuration(), AppOptions(build=command))
    return Build(app, replaced, lambda *_: None)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('biuld = "make"', "did you mean `build`"),
        ('window = "big"', 'must be like "640x480"'),
        ('build = "make"\nserve = ".."', "must be in the project"),
        ('local."lib.js" = "a.js"', "whole addresses"),
        ('local."https://cdn.example/a.js" = "a.js"', "a.js: there is no such file"),
        ('scenarios."../a".steps = []', "must be named with letters"),
        ('scenarios.a.steps = [{ clik = "#a" }]', "did you mean `click`"),
        ('scenarios.a.steps = [{ click = "#a", key = "w" }]', r"steps\[0\]` needs exactly one"),
        ('scenarios.a.steps = [{ click = "#a", hold = 1 }]', "`hold` does not go with `click`"),
        ('scenarios.a.steps = [{ select = "#a" }]', "needs a `value`"),
        ('scenarios.a.steps = [{ key = "ArowUp" }]', "did you mean `ArrowUp`"),
        ("scenarios.a.steps = [{ wait = -1 }]", "from 0 to"),
        ("scenarios.a.steps = [{ wait = nan }]", "from 0 to"),
    ],
)
def test_a_wrong_table_is_explained(table, message):
    with pytest.raises(ConfigError, match=message):
        app_of(table)


def test_options_take_the_place_of_keys():
    table = 'build = "a"\nserve = "dist"\nscenarios.day.steps = []\nscenarios.night.steps = []'
    app = app_of(table, build="b", scenarios=["night"], window="64x48")
    assert (app.build, app.serve, app.window) == ("b", os.path.realpath("dist"), (64, 48))
    assert [each.name for each in app.scenarios] == ["night"]
    (scenario,) = app_of(table, steps=[{"wait": "#ready"}, {"wait": 2}]).scenarios
    assert list(map(str, scenario.steps[1:])) == ["waiting for #ready", "waiting 2 s"]


@pytest.mark.parametrize("flags", [[], ["--hook"], ["--fix"]])
def test_plain_check_never_builds(flags):
    write({"a.frag": GOOD, "shadertool.toml": f"[app]\nbuild = 'touch {Path.cwd()}/marker'"})
    assert run_here("check", "a.frag", *flags).code == 0
    assert run_here("check", "--hook", "--run").code == run_here("check", "--build", "x").code == 2
    assert not os.path.exists("marker")


@pytest.mark.parametrize(
    ("command", "settings", "folder"),
    [
        ("vite build", "export default { build: { outDir: 'docs' } }", "docs"),
        ("vite build", "const outDir = path.resolve(__dirname, './docs')", "docs"),
        ("vite build", "export default { build: { outDir: chosen, target: 'es2020' } }", "dist"),
        ("vite build --outDir site", "export default { build: { outDir: 'docs' } }", "site"),
    ],
)
def test_a_project_with_a_build_is_told_which_lines_to_add(command, settings, folder):
    write({"package.json": json.dumps({"scripts": {"build": command}}), "vite.config.js": settings})
    advice = lines_to_add(describe(["."], Configuration(), AppOptions()))
    assert f'[app]\n    build = "npm run build"\n    serve = "{folder}"' in advice
    assert lines_to_add(app_of("")) == ""


def test_a_build_writes_nothing_outside_its_copy():
    write({"p/package.json": "{}", "p/a.txt": "old", "www/keep": "", "p/node_modules/x/i.js": "1"})
    write({"p/node_modules/.cache/c": "old", "p/gone.js": ""})
    os.symlink(os.path.abspath("www"), "p/dist")
    os.symlink(os.path.abspath("p/a.txt"), "p/link.txt")
    before = {each: each.read_bytes() for each in Path().rglob("*") if each.is_file()}
    command = """mkdir -p node_modules/.cache && echo new > node_modules/.cache/c
        rm dist/keep gone.js && cp node_modules/x/i.js dist/app.js && echo new > link.txt"""
    build = built(command, "p")
    outputs = {os.path.relpath(each, "p") for each in build.outputs}
    assert outputs == {"dist/app.js", "dist/keep", "gone.js", "a.txt"}
    build.close()
    assert {each: each.read_bytes() for each in Path().rglob("*") if each.is_file()} == before
    assert not os.path.exists(build.root)


def test_an_output_that_was_up_to_date_is_no_source():
    write({"a.js": "one", "dist/a.js": "one", "dist/own.js": "two"})
    build = built("cmp -s a.js dist/a.js || cp a.js dist")
    assert build.outputs == {os.path.realpath("dist/a.js")}
    assert read(os.path.join(build.root, "dist/own.js")) == "two"
    build.close()


def test_a_package_of_the_same_workspace_is_built_from_the_copy():
    need("git")
    write({"apps/a/package.json": "{}", "libs/b/b.js": "old", "node_modules/x/i.js": ""})
    os.symlink("../libs/b", "node_modules/b")
    subprocess.run(["git", "init", "-q"], check=True)
    build = built("cp ../../node_modules/b/b.js .", "apps/a", **{"libs/b/b.js": b"new"})
    assert (read(os.path.join(build.root, "b.js")), read("libs/b/b.js")) == ("new", "old")
    build.close()


def test_a_build_that_fails_shows_what_it_printed():
    with pytest.raises(BuildError) as raised:
        built('echo one; echo "$PWD/a.js: two" >&2; exit 3')
    first, *printed = str(raised.value).splitlines()
    assert first.endswith("failed with exit code 3")
    assert printed == ["one", f"{os.path.realpath('a.js')}: two"]


@pytest.mark.parametrize(
    ("address", "answer"),
    [
        ("https://unpkg.com/lib@2.1.0/dist/lib.js", b"two"),
        ("https://unpkg.com/lib@2", b"two"),
        ("https://unpkg.com/lib@^2.0.3", b"two"),
        ("https://cdn.jsdelivr.net/npm/lib@2.1/dist/lib.min.js", b"two"),
        ("https://cdnjs.cloudflare.com/ajax/libs/lib.js/2.1.0/lib.js", b"two"),
        ("https://cdnjs.cloudflare.com/ajax/libs/lib.js/r79/lib.min.js", b"old"),
        ("https://esm.sh/lib@2.1.0", b'export * from "/lib@2.1.0/m.js";'),
        ("https://esm.sh/lib@2.1.0/m.js", b'export { a } from "/lib@2.1.0";'),
        ("https://cdn.example/lib.js?v=1", b"local"),
        ("https://cdn.example/all/lib.js", b"local"),
        ("https://unpkg.com/lib@2.1.1/dist/lib.js", None),
        ("https://unpkg.com/lib@2.10/dist/lib.js", None),
        ("https://unpkg.com/lib@~2.0.3", None),
        ("https://unpkg.com/lib@2.1.0/%2e%2e/%2e%2e/secret.js", None),
        ("https://unpkg.com/lib@2.1.0//SECRET", None),
        ("https://cdn.example/all/%2e%2e/secret.js", None),
        ("https://other.example/lib@2.1.0/dist/lib.js", None),
    ],
)
def test_an_address_is_answered_only_by_its_own_version_or_file(address, answer):
    manifest = {"name": "lib", "version": "2.1.0", "main": "dist/lib.js", "module": "m.js"}
    write({"node_modules/lib/package.json": json.dumps(manifest), "secret.js": "secret"})
    write(
        {"node_modules/lib/dist/lib.js": "two", "node_modules/lib/m.js": 'export { a } from "lib";'}
    )
    write({"node_modules/lib-old/package.json": '{"name": "lib", "version": "0.79.0"}'})
    write({"node_modules/lib-old/build/lib.js": "old", "vendor/lib.js": "local"})
    local = {"https://cdn.example/lib.js": "vendor/lib.js", "https://cdn.example/all/": "vendor"}
    address = address.replace("/SECRET", os.path.abspath("secret.js"))
    found = ServedFolder(Hosting(".", local)).stand_in_for(address)
    assert (found and found.data) == answer


def test_a_build_may_start_its_addresses_with_a_base():
    write({"assets/a.js": "a"})
    assert ServedFolder(Hosting(".", is_built=True)).load(f"{ORIGIN}/repo/assets/a.js").data == b"a"
    assert ServedFolder(".").load(f"{ORIGIN}/repo/assets/a.js") is None


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_compiled_text_goes_back_through_includes_and_dropped_comments(newline):
    files = {
        "a.frag": "\ufeff// A long remark, with more words than all of the code, which a build"
        " takes out.\nuniform float t;\n#include ./b.glsl\nvoid main() { // é\n  f(t);\n}\n",
        "b.glsl": "/* Nor does this one\n reach the browser, however long it is. */\n"
        "void f(float t) {\n  gl_FragColor = vec4(t);\n}\n",
        "a.js": 'mesh.attributes["position"]; const top = "#define STEPS 4\\n";',
    }
    write({name: text.replace("\n", newline) for name, text in files.items()})
    lines = ["#define STEPS 4", "in vec3 position;", "uniform float t;", "void f(float t){"]
    origin = Sources(".").origin(
        "\n".join([*lines, "gl_FragColor=vec4(t);}void main(){", "f(t);}"])
    )
    places = [
        span and (span.file.path, span.line) for span in map(origin.span_of_line, range(1, 7))
    ]
    assert places == [("a.js", 1), None, ("a.frag", 2), ("b.glsl", 3), ("b.glsl", 4), ("a.frag", 5)]


def test_each_call_in_a_minified_library_goes_back_to_its_line():
    """The source map, which the product never reads, has the right answers."""
    folder = MODULES / "ogl" / "src"
    need(folder.is_dir() and (MODULES / "esbuild").is_dir(), "esbuild and ogl from `make packages`")
    write({f"src/{each.relative_to(folder)}": each.read_bytes() for each in folder.rglob("*.js")})
    flags = ["--bundle", "--minify", "--format=esm", "--sourcemap", "--outfile=out/a.js"]
    subprocess.run(
        [MODULES / ".bin" / "esbuild", "src/index.js", *flags], capture_output=True, check=True
    )
    ask = r"""const { readFileSync } = require("fs"), { SourceMap } = require("module");
    const map = new SourceMap(JSON.parse(readFileSync("out/a.js.map"))), text = readFileSync("out/a.js", "utf8");
    console.log(JSON.stringify([...text.matchAll(/(?<=\.)(?:bind|tex|uniform|draw|create|get)\w+\(/g)].map(({ index }) => {
      const before = text.slice(0, index).split("\n"), found = map.findEntry(before.length - 1, before.at(-1).length);
      return [index, found.originalSource.slice(3), found.originalLine + 1];
    })));"""  # noqa: E501
    calls = json.loads(subprocess.run(["node", "-e", ask], capture_output=True, check=True).stdout)
    sources = Sources("src")
    bundle = Bundle(
        read("out/a.js"), [e for file in sources.files for e in sources.scripts_in(file)]
    )
    found = [(bundle.place_of(offset), path, line) for offset, path, line in calls]
    placed = [
        ((e.script.file.path, e.script.file.position(e.offset)[0]), (path, line))
        for e, path, line in found
        if e
    ]
    assert [each for each in placed if each[0] != each[1]] == []
    assert len(placed) > 0.95 * len(calls) > 100


def test_a_small_shader_is_not_found_strewn_over_a_long_one():
    own = "varying vec2 vUv;\nuniform float fade;\nvoid main() {\n"
    own += "  gl_FragColor = vec4(vUv, 1.0, fade);\n}\n"
    filler = "".join(f"#define ENGINE_{number} {number}\n" for number in range(40))
    phrases = ["varying vec2 vUv;", "uniform float opacity;", "void main() {"]
    phrases += ["gl_FragColor = vec4(diffuse", ", 1.0", "); }"]
    write({"a.frag": own})
    sources = Sources(".", Configuration())
    assert sources.origin(filler.join(phrases)).pieces == []
    patched = own.replace("void main", f"{filler}void main").replace("1.0", "0.5")
    assert sources.origin(patched).home.line == 3
