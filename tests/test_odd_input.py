"""Input that is huge, endless or once crashed something."""

import pytest

from shadertool import check, port
from tests.support import GOOD, TYPO, fragment, run, write

DOUBLING = "#define M0 1.0\n" + "".join(f"#define M{n + 1} M{n} + M{n}\n" for n in range(40))
TOO_MUCH = {
    "brackets": lambda: fragment(f"gl_FragColor = vec4({'(' * 200_000}1.0{')' * 200_000});"),
    "braces": lambda: fragment("{" * 200_000),
    "signs": lambda: fragment(f"gl_FragColor = vec4({'- ' * 200_000}1.0);"),
    "macros": lambda: fragment("gl_FragColor = vec4(M40);", DOUBLING),
    "condition": lambda: f"#if {'(' * 200_000}1{')' * 200_000}\n#endif\n{GOOD}",
    "itself": lambda: '#include "big.frag"\n' + GOOD,
    "size": lambda: GOOD + "// filler\n" * 11_000_000,
}


@pytest.mark.parametrize("kind", TOO_MUCH)
def test_a_short_refusal_and_the_other_files_go_on(kind):
    write({"big.frag": TOO_MUCH[kind](), "other.frag": TYPO})
    done = run("check", ".")
    assert done.code in (1, 2) and len(done.out + done.err) < 1500
    assert "limit" in done.out + done.err and "other.frag:3" in done.out


@pytest.mark.parametrize(
    "body",
    [
        "gl_FragColor = vec4(" + " + ".join(["x"] * 5000) + ");",
        " else ".join(f"if (x < {n}.0) gl_FragColor = vec4({n}.0);" for n in range(500)),
    ],
    ids=["sum", "chain"],
)
def test_long_generated_code_just_works(body):
    source = fragment(body, "uniform float x;")
    assert check("a.frag", source=source) == []
    assert "gl_FragColor" not in port("a.frag", source=source, target="330", verify=False)[0].text


def test_the_findings_of_one_file_are_capped():
    write({"a.frag": fragment("".join(f"nothing{n} = 1.0;\n" for n in range(300)))})
    found = run("check", "a.frag", "--format", "json").json
    assert (len(found), found[-1]["rule"]) == (101, "limit-exceeded")


@pytest.mark.parametrize(("name", "source"), [("a.vert", "c\nc v(v.z,v.w)")])
def test_what_the_fuzzer_found(name, source):
    assert "error" in [each.severity for each in check(name, source=source, select=["all"])]
