"""Our verdict is the browser's."""

import pytest

from tests.material import conformance_cases
from tests.support import run, write


def refused():
    done = run("check", ".", "--host", "raw", "--no-glslang", "--format", "json")
    return {int(each["path"][:-5]) for each in done.json if each["severity"] == "error"}


@pytest.mark.parametrize("name", ["shaders", "webgl-rules", "shaders-300"])
def test_exactly_the_refused_shaders_have_errors(shared, name):
    cases = conformance_cases(name)
    write({f"{at}.{case['stage']}": case["source"] for at, case in enumerate(cases)})
    wrong = refused() ^ {at for at, case in enumerate(cases) if not case["valid"]}
    assert [cases[at]["id"] for at in wrong] == []


@pytest.mark.parametrize("name", ["programs", "programs-300"])
def test_exactly_the_refused_programs_have_errors(shared, name):
    cases = conformance_cases(name)
    for at, case in enumerate(cases):
        write({f"{at}.vert": case["vertex"], f"{at}.frag": case["fragment"]})
    wrong = refused() ^ {at for at, case in enumerate(cases) if not case["links"]}
    assert [cases[at]["id"] for at in wrong] == []
