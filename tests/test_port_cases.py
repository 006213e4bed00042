"""The hazards of porting, judged by real Chromium."""

import pytest

from tests import planted_faults
from tests.material import PORT_CASES
from tests.support import fragment, read, run, write


@pytest.mark.parametrize("target", ["330", "300es"])
def test_every_case_draws_the_same_and_ports_to_itself(oracle, target, capsys):
    assert run("port", PORT_CASES, "--target", target, "-o", "out").code == 0
    assert oracle.main(target, str(PORT_CASES), "out") == 0, capsys.readouterr().out
    assert run("port", "out", "--target", target, "--check").code == 0
    assert run("check", "out").code == 0


def test_line_ends_survive():
    run("port", PORT_CASES / "crlf-line-ends.frag", "--target", "330", "-o", "out")
    text = read("out/crlf-line-ends.frag")
    assert text.count("\n") == text.count("\r\n") > 3


@pytest.mark.parametrize("kind", planted_faults.FAULTS)
def test_the_proof_finds_planted_faults(oracle, kind):
    top = "uniform float a, b;\nuniform float time;\nuniform float gain;"
    write(
        {"a.frag": fragment("gl_FragColor = vec4(sin(gl_FragCoord.xy * gain + time), a, b);", top)}
    )
    cases = sorted(PORT_CASES.glob("*.frag"))
    paths = [path for path in cases if "LodEXT" not in read(path)]  # Mesa cannot draw that
    assert set(planted_faults.verdicts(oracle, ["a.frag", *paths], kind, 10)) == {"different"}
