"""Files in other encodings are read as a browser reads them, and keep their encoding."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support import DASHED, GOOD, MENDED, TOOL, need, places, run, write

# Each comment ends in a character whose second byte is that of a backslash or a backtick.
PAGES = {
    "cp932": ('<meta charset="Shift_JIS">', "機能", "マルチ"),
    "gbk": ('<meta http-equiv="Content-Type" content="text/html; charset=gb2312">', "乗", "乣"),
    "big5": ("<META CHARSET=big5>", "成功", "總"),
    "iso2022_jp": ('<meta charset="iso-2022-jp">', "機能", "マルチ"),
    "cp1252": ('<meta charset="iso-8859-1">', "café", "“é”"),
    "utf-16": ("", "機能", "マルチ"),
}


def page(encoding, gain):
    head, first, second = PAGES[encoding]
    text = f"""<!doctype html>{head}
<script>const fragmentShader = `precision highp float;
// {first}
uniform vec4 tint; // {second}
void main() {{ gl_FragColor = tint * gl_FragCoord / {gain}; }}`;
</script>
"""
    return text.encode(encoding)


@pytest.mark.parametrize("encoding", PAGES)
def test_a_page_is_read_repaired_and_ported_in_its_own_encoding(encoding):
    write({"a.html": page(encoding, "256")})
    assert places() == [("a.html", 5, "type-mismatch")]
    assert run("check", "--fix").code == 0
    assert Path("a.html").read_bytes() == page(encoding, "256.0")
    assert run("port", "a.html", "--target", "300es", "--in-place", "--no-verify").code == 0
    ported = Path("a.html").read_bytes().decode(encoding)
    assert "#version 300 es" in ported and f"// {PAGES[encoding][1]}\n" in ported


@pytest.mark.parametrize("encoding", ["cp932", "utf-16"])
def test_a_diff_and_standard_output_have_the_bytes_of_the_file(encoding):
    need("patch")
    write({"a.html": page(encoding, "256")})
    piped = run("check", "-", "--stdin-filename", "a.html", "--fix", stdin=page(encoding, "256"))
    assert piped.out.encode("utf-8", "surrogateescape") == page(encoding, "256.0")
    diff = subprocess.run([*TOOL, "check", "--diff"], capture_output=True).stdout
    subprocess.run(["patch", "-p0", "--binary", "--batch"], input=diff, check=True)
    assert Path("a.html").read_bytes() == page(encoding, "256.0")


def test_a_character_with_two_spellings_keeps_its_own():
    rare = b"<!-- \xfb\xfc -->\n"  # Python would write it as EE E0
    write({"a.html": page("cp932", "256") + rare})
    assert run("check", "--fix").code == 0
    assert Path("a.html").read_bytes() == page("cp932", "256.0") + rare


def test_a_page_that_was_saved_anew_as_utf_8_is_repaired_despite_its_old_meta():
    old = '<meta charset="iso-8859-1"><script type="x-shader/x-fragment">{}</script>'
    write({"a.html": old.format(DASHED)})
    assert run("check", "--fix").code == 0
    assert Path("a.html").read_text() == old.format(MENDED)


def test_a_utf_16_script_and_configuration_are_read():
    script = f"export const fragmentShader = `{GOOD.replace('256.0', 'SIZE')}`;"
    write({"a.js": script.encode("utf-16"), "shadertool.toml": "defines.SIZE = 8".encode("utf-16")})
    assert places() == [("a.js", 3, "type-mismatch")]


@pytest.mark.parametrize("content", [GOOD.encode("utf-16-le"), GOOD.encode("utf-16")[:-1]])
def test_a_script_whose_encoding_is_broken_is_not_passed_over(content):
    write({"a.js": content})
    done = run("check")
    assert (done.code, "a.js" in done.err, "save it as UTF-8" in done.err) == (2, True, True)


@pytest.mark.parametrize("name", ["my shader.frag", 'a "b".frag', " a.frag", "a\tb.frag"])
def test_patch_applies_the_diff_whatever_the_name(name):
    need("patch")
    write({name: DASHED})
    diff = run("check", "--diff").out
    subprocess.run(["patch", "-p0", "--batch"], input=diff.encode(), check=True)
    assert (os.listdir(), Path(name).read_text()) == ([name], MENDED)


def test_a_script_whose_meaning_depends_on_its_encoding_is_not_guessed_at():
    script = f"const fragmentShader = `// {{}}\n{GOOD.replace('{', '{{').replace('}', '}}')}`;"
    write(
        {"a.js": script.format("機能").encode("cp932"), "b.js": script.format("色").encode("cp932")}
    )
    done = run("check")
    assert (done.code, "a.js:1: is not UTF-8" in done.err, "b.js" in done.err) == (2, True, False)
