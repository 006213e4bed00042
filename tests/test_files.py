"""Which files are read, how they may be saved, and that none is damaged."""

import os
import shlex
import stat
import subprocess
from pathlib import Path

import pytest

from shadertool import InputError, check
from shadertool.source.files import Change
from shadertool.writing.writer import Writer
from tests.support import (
    DASHED,
    GOOD,
    MENDED,
    TOOL,
    TYPO,
    VERTEX,
    errors,
    fragment,
    places,
    read,
    run,
    write,
)

SAVED = {
    "CR LF": lambda data: data.replace(b"\n", b"\r\n"),
    "CR": lambda data: data.replace(b"\n", b"\r"),
    "byte order mark": lambda data: b"\xef\xbb\xbf" + data,
    "no final newline": lambda data: data.rstrip(),
    "Latin-1 comment": lambda data: data + b"// caf\xe9\n",
    "UTF-16": lambda data: data.decode().encode("utf-16"),
    "UTF-16, big-endian": lambda data: ("\ufeff" + data.decode()).encode("utf-16-be"),
}


@pytest.mark.parametrize("how", SAVED)
def test_the_same_findings_and_no_other_byte_changes(how):
    write({"my shader.frag": SAVED[how](DASHED.encode())})
    assert [each[1:3] for each in check("my shader.frag")] == [(3, 41)]
    assert run("check", "--fix", "my shader.frag").code == 0
    assert Path("my shader.frag").read_bytes() == SAVED[how](MENDED.encode())


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (GOOD.encode("utf-16-le"), "UTF-16"),
        (b"\x89PNG\r\n\0\0\1", "binary"),
    ],
)
def test_what_is_no_text_gets_one_message_and_the_rest_goes_on(content, said):
    write({"a.frag": content, "b.frag": DASHED})
    done = run("check", "--fix", "a.frag", "missing.frag", "b.frag")
    assert (done.code, read("b.frag"), Path("a.frag").read_bytes()) == (2, MENDED, content)
    assert said in done.err and "missing.frag: there is no such" in done.err


def test_a_repair_keeps_permissions_and_links():
    write({"real/a.frag": DASHED})
    os.chmod("real/a.frag", 0o640)
    os.symlink("real/a.frag", "link.frag")
    run("check", "--fix", "link.frag")
    assert (read("real/a.frag"), os.path.islink("link.frag")) == (MENDED, True)
    assert (stat.S_IMODE(os.stat("real/a.frag").st_mode), os.listdir("real")) == (0o640, ["a.frag"])


def test_a_file_that_changed_meanwhile_is_left_alone():
    write({"a.frag": "newer"})
    writer = Writer(["."])
    with pytest.raises(InputError, match="changed while"):
        writer.commit([writer.edit(Change("a.frag", "older", "repaired"))])
    assert read("a.frag") == "newer"


def test_diff_writes_nothing():
    write({"a.frag": DASHED})
    done = run("check", "--diff", "a.frag")
    assert (done.code, read("a.frag")) == (1, DASHED)
    assert "+    gl_FragColor = gl_FragCoord / 256.0 - 0.1;" in done.out


def test_standard_input():
    done = run("check", "-", "--stdin-filename", "x.frag", "--format", "json", stdin=TYPO)
    assert (done.code, done.json[0]["path"]) == (1, "x.frag")
    assert run("check", "-", "--fix", stdin=DASHED)[:2] == (0, MENDED)


@pytest.mark.parametrize("name", ["a.glsl", "a.fs", "a.fsh", "a.frag.glsl", "A.FRAG", "a.Fs"])
def test_every_suffix_is_read(name):
    write({name: TYPO, "other.vsh": VERTEX, "stage-from-code.glsl": VERTEX})
    assert places() == [(name, 3, "undeclared-name")]


def test_a_walk_passes_over_what_is_not_the_users_shader():
    minified = f"var s=`{TYPO}`;".replace("\n", " ") + "f();" * 2000
    write({".gitignore": "out/\n*.gen.frag\n", "out/a.frag": TYPO, "b.gen.frag": TYPO})
    write({"node_modules/x/a.frag": TYPO, "app.min.js": minified, "bundle.js": minified})
    write({"Program.fs": "module P\nlet main argv = 0\n", "src/c.frag": TYPO})
    assert places() == [("src/c.frag", 3, "undeclared-name")]


USES = fragment("gl_FragColor = vec4(half_of(1.0));", '#include "lib.glsl"')
LIBRARY = "#ifndef LIB\n#define LIB\nfloat half_of(float x) { return x / 2.0; }\n#endif\n"


def test_includes_are_found_beside_the_file_or_with_a_path():
    write({"a.frag": USES, "inc/lib.glsl": LIBRARY})
    assert places("a.frag") == [("a.frag", 2, "missing-include")]
    assert run("check", ".", "-I", "inc").code == 0


def test_a_fault_in_an_include_is_reported_once_where_it_is():
    write({"a.frag": USES, "b.frag": USES, "lib.glsl": LIBRARY.replace("2.0", "2")})
    assert places() == [("lib.glsl", 3, "type-mismatch")]


def test_guards_end_a_cycle():
    guarded = LIBRARY.replace("float half", '#include "other.glsl"\nfloat half')
    write({"a.frag": USES, "lib.glsl": guarded, "other.glsl": '#include "lib.glsl"\n'})
    assert errors(".") == []


def test_an_included_file_with_no_main_is_a_library():
    write(
        {
            "a.frag": USES.replace(".glsl", ".frag"),
            "lib.frag": LIBRARY,
            "lone.frag": "precision highp float;\n",
        }
    )
    assert [(each.path, each.rule) for each in errors(".")] == [("lone.frag", "missing-main")]


@pytest.mark.parametrize(
    ("setting", "arguments"),
    [
        ('prelude = "pipe"', []),
        ('hosts.mine = "pipe"', []),
        ("", ["--config", "pipe"]),
        ("", ["--baseline", "pipe"]),
        ("", ["pipe"]),
    ],
)
def test_a_pipe_is_refused_at_once(setting, arguments):
    write({"a.frag": GOOD, "shadertool.toml": setting})
    os.mkfifo("pipe")
    done = run("check", "a.frag", *arguments)
    assert (done.code, "not a regular file" in done.err) == (2, True)


@pytest.mark.parametrize("name", ["pipe.png", "pipe.npy", "pipe.bin", "pipe.wav"])
def test_a_pipe_is_refused_as_a_texture(name):
    lookup = "gl_FragColor = texture2D(t, gl_FragCoord.xy);"
    write({"a.frag": fragment(lookup, "uniform sampler2D t;")})
    os.mkfifo(name)
    done = run("render", "a.frag", "--texture", f"t={name}", "-o", "a.png")
    assert (done.code, done.err.startswith(f"error: {name}: ")) == (2, True), done.err


def test_a_hard_link_is_not_broken_and_its_fault_is_still_reported():
    write({"a.frag": DASHED})
    os.link("a.frag", "other.txt")
    done = run("check", "--fix")
    assert (done.code, read("a.frag"), os.path.samefile("a.frag", "other.txt")) == (2, DASHED, True)
    assert "hard link" in done.err and "1 error" in done.err and "a.frag:3:41" in done.out


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("check a.frag --format json >&-", 1),
        ("check a.frag --diff >&- 2>&-", 1),
        ("port a.frag --target 330 --no-verify >&-", 0),
        ("check - <&-", 2),
        ("lsp <&-", 2),
    ],
)
def test_a_closed_stream_gives_no_traceback(command, code):
    write({"a.frag": DASHED})
    done = subprocess.run(f"{shlex.join(TOOL)} {command}", shell=True, capture_output=True)
    assert (done.returncode, b"Traceback" in done.stderr) == (code, False)
