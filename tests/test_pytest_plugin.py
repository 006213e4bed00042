import subprocess
import sys

from tests.support import GOOD, write


def pytest_says(*arguments):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *arguments]
    return subprocess.run(command, capture_output=True, text=True).stdout


def test_each_case_is_a_test():
    write({"s/a.frag": GOOD, "s/a.toml": "[cases.one]\n[cases.two]\n", "s/b.frag": GOOD})
    assert "3 passed" in pytest_says("--shaders", "s", "--shaders-update")
    write({"s/b.frag": GOOD.replace("256", "128")})
    said = pytest_says("--shaders", "s")
    assert "1 failed, 2 passed" in said and "b.diff.png" in said
    assert "1 passed, 2 deselected" in pytest_says("--shaders", "s", "-k", "two")


def test_what_fails_the_command_fails_pytest():
    write({"s/a.frag": GOOD, "s/b.js": f"export const fs = `{GOOD}`;", "s/c.frag": GOOD})
    pytest_says("--shaders", "s", "--shaders-update")
    write({"s/a.frag": GOOD.replace("256.0", "256"), "s/b.js": "export const fs = 1;"})
    write({"test_it.py": "def test_it(render_shader): render_shader('s/a.frag')"})
    said = pytest_says("--shaders", "s")
    assert "3 failed, 1 passed" in said and "nothing drew this golden" in said


def test_a_run_that_skips_everything_fails():
    write({"s/a.js": "export const fs = `" + GOOD.replace("256.0", "${size}") + "`;"})
    assert "1 failed, 1 skipped" in pytest_says("--shaders", "s")


def test_the_fixture_draws_and_until_then_nothing_is_loaded():
    test = f"""import sys
def test_idle():
    assert not {{"shadertool.api", "shadertool.project.config", "moderngl"}} & set(sys.modules)
def test_draw(render_shader):
    assert render_shader(source={GOOD!r}, size=(4, 2)).shape == (2, 4, 3)
"""
    write({"test_it.py": test})
    assert "2 passed" in pytest_says()
