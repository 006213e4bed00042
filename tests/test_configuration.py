import pytest

from shadertool import check
from tests.support import TYPO, fragment, places, run, write

NOISY = fragment("float spare = 1.0;\ngl_FragColor = vec4(1 / 2);", "uniform float idle;")


def rules(path="."):
    return [each.rule for each in check(path)]


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("", ["unused-variable", "integer-division"]),
        ('ignore = ["unused-variable"]', ["integer-division"]),
        ('select = ["unused-uniform"]', ["unused-uniform"]),
        (
            'extend-select = ["unused-uniform"]',
            ["unused-uniform", "unused-variable", "integer-division"],
        ),
        ('exclude = ["src/*.frag"]', []),
        ('[[overrides]]\npaths = ["src/"]\nselect = []', []),
        ('[[overrides]]\npaths = ["lib/"]\nselect = []', ["unused-variable", "integer-division"]),
    ],
)
@pytest.mark.parametrize("name", ["shadertool.toml", "pyproject.toml"])
def test_choosing_rules_and_paths(name, setting, expected):
    if name == "pyproject.toml":
        setting = "[tool.shadertool]\n" + setting.replace("[[", "[[tool.shadertool.")
    write({name: setting, "src/a.frag": NOISY})
    assert rules() == expected


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("ingore = []", "unknown key `ingore`; did you mean `ignore`?"),
        ('ignore = ["unused-varable"]', "did you mean `unused-variable`?"),
        ('ignore = "syntax"', "`ignore`: expected list"),
        ('defines = "FOG"', "`defines`: expected table"),
        ('exclude = "vendor"', "`exclude`: expected list"),
        ("host = “three”", "curly left double"),
        ("host =\xa0'three'", "no-break space"),
        ("[[overrides]]\nstrict = true", "needs the key `paths`"),
        ("tool = 3", "unknown key `tool`"),
    ],
)
def test_a_mistake_names_the_key(setting, said):
    write({"shadertool.toml": setting, "a.frag": NOISY})
    done = run("check")
    assert (done.code, said in done.err) == (2, True), done.err


def test_defines_come_from_the_file_and_the_flag_wins():
    write(
        {
            "a.frag": fragment("gl_FragColor = vec4(GAIN * 1.0);"),
            "shadertool.toml": "defines = { GAIN = 2.0 }",
        }
    )
    assert [run("check", *flags).code for flags in ([], ["-D", "GAIN=2"])] == [0, 1]


def test_strict_fails_on_warnings():
    write({"a.frag": NOISY})
    assert [
        run("check", *flags).code
        for flags in ([], ["--strict"], ["--strict", "--ignore", "integer-division"])
    ] == [0, 1, 0]


def test_an_exclude_holds_for_a_file_that_a_hook_names():
    write({"shadertool.toml": 'exclude = ["vendor"]', "vendor/a.frag": TYPO})
    assert run("check", "vendor/a.frag").code == 0


@pytest.mark.parametrize(
    ("old", "new", "left"),
    [
        ("256.0;", "256.0; // shadertool: ignore[undeclared-name]", 0),
        ("256.0;", "256.0; // shadertool: ignore[syntax]", 1),
        ("{\n", "{\n// shadertool: ignore[syntax, undeclared-name]\n", 0),
        ("float;", "float; // shadertool: ignore[undeclared-name]", 1),
        ("precision", "// shadertool: ignore[undeclared-name]\nprecision", 0),
        ("}", "} // shadertool: ignore-file[undeclared-name]", 0),
    ],
)
def test_comments_silence_a_line_or_a_file(old, new, left):
    assert len(places("a.frag", source=TYPO.replace(old, new))) == left
