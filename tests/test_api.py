from pathlib import Path

import pytest

import shadertool
from shadertool import ConfigError, InputError, ShaderError, check, fix, port, render
from tests.support import DASHED, GOOD, MENDED, TYPO, read, write


@pytest.mark.filterwarnings("ignore:.*1 fault repaired")
def test_each_function_takes_a_path_or_text_and_prints_nothing(capfd):
    write({"a.frag": DASHED})
    for given in ({"path": Path("a.frag")}, {"source": DASHED}):
        assert [each.rule for each in check(**given)] == ["pasted-character"]
        assert fix(**given).text == MENDED
        assert [each.verdict for each in port(**given, target="330")] == ["identical"]
        assert render(**given, size=(8, 4)).shape == (4, 8, 3)
    assert (read("a.frag"), *capfd.readouterr()) == (DASHED, "", "")


def test_fix_writes_only_when_asked():
    write({"a.frag": DASHED})
    fix("a.frag", write=True)
    assert read("a.frag") == MENDED


@pytest.mark.parametrize(
    ("call", "error", "said"),
    [
        (lambda: check("gone.frag"), InputError, "no such file"),
        (lambda: check(GOOD), InputError, "source="),
        (lambda: check(source=GOOD, host="tree"), ConfigError, "three"),
        (lambda: port(source=GOOD, target="300"), ConfigError, "unknown target"),
        (lambda: port(source=TYPO, target="330"), ShaderError, "errors"),
        (lambda: render(source=TYPO), ShaderError, "gl_FragCord"),
    ],
)
def test_the_documented_errors(call, error, said):
    with pytest.raises(error, match=said) as raised:
        call()
    assert error is not ShaderError or raised.value.findings[0].line == 3


def test_all_that_is_listed_is_there():
    assert all(getattr(shadertool, name) for name in shadertool.__all__)
