"""The shared plumbing: templates, tables of settings, and spelling."""

import os
import subprocess
import sys
from dataclasses import dataclass

import pytest

from shadertool.errors import ConfigError
from shadertool.source.spelling import did_you_mean
from shadertool.support.schema import convert
from shadertool.support.templating import templates
from tests.support import write


def test_templates_follow_their_folder_within_one_process(monkeypatch):
    def header():
        return templates("t").render("header.glsl")

    write({"t/output.glsl.j2": "", "other/t/header.glsl.j2": "other"})
    with pytest.raises(ConfigError):  # the built-in one, which needs values
        header()
    write({"t/header.glsl.j2": "added"})
    assert header() == "added"
    write({"t/header.glsl.j2": "edited"})
    os.utime("t/header.glsl.j2", (1, 1))
    assert header() == "edited"
    monkeypatch.chdir("other")
    assert header() == "other"


@dataclass
class Inner:
    far_plane: float = 1.0


@dataclass
class Outer:
    many: list[Inner] | None = None
    named: dict[str, Inner] | None = None


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"many": [{"farplane": 1}]}, "unknown key `many[0].farplane`; did you mean `far-plane`?"),
        ({"named": {"a": {"far_plane": "1"}}}, "`named.a.far_plane`: expected number, got text"),
    ],
)
def test_a_wrong_key_is_named_inside_optional_tables(table, message):
    with pytest.raises(ConfigError) as refusal:
        convert(Outer, table, "a.toml")
    assert str(refusal.value) == f"a.toml: {message}"


@pytest.mark.parametrize("typed", ["HOST", "hots", "hosts", "hst"])
def test_a_misspelt_key_gets_the_nearest(typed):
    assert did_you_mean(typed, ["host", "strict", "select"]) == "; did you mean `host`?"


SHARING = """
import os
from shadertool.support.parallel import in_batches

def work(batch):
    {in_a_worker}
    return [2 * each for each in batch]

if __name__ == "__main__":
    print(list(in_batches(work, range(500), 3, 10)) == list(range(0, 1000, 2)))
"""


@pytest.mark.parametrize(
    ("in_a_worker", "said"),
    [
        ("pass", "True"),
        ("raise ValueError", "ValueError"),
        ("os.kill(os.getpid(), 9)", "was killed"),
    ],
)
def test_shared_work_keeps_its_order_and_loses_nothing_in_silence(in_a_worker, said):
    write({"program.py": SHARING.format(in_a_worker=in_a_worker)})
    done = subprocess.run([sys.executable, "program.py"], capture_output=True, text=True)
    assert said in done.stdout + done.stderr.strip().rpartition("\n")[2]
