"""Other people's working shaders, from the installed packages."""

import random
import re

import pytest

from shadertool import check
from tests import paste_damage
from tests.material import MODULES, PACKAGES, whole_shaders
from tests.support import need, run

# tests/test_three_prefix.py shows that Chromium refuses these.
BROKEN = {"three 0.162": {"FreiChenShader.js", "TriangleBlurShader.js"}}


@pytest.fixture(autouse=True)
def installed():
    need(all(path.is_dir() for paths in PACKAGES.values() for path in paths), "`make packages`")


@pytest.mark.parametrize("name", PACKAGES)
def test_no_false_error_and_nothing_to_repair(name):
    done = run("check", *PACKAGES[name], "--diff", "--format", "concise")
    failing = set(re.findall(r"([\w.]+):\d+:\d+: error\[", done.err))
    assert (done.code, done.out, failing) == (bool(failing), "", BROKEN.get(name, set())), done.err


@pytest.mark.parametrize("name", PACKAGES)
def test_a_planted_typo_is_found(name):
    rng, tried = random.Random(1), 0
    shaders = list(whole_shaders(name))
    for shader in rng.sample(shaders, min(len(shaders), 20)):
        model, text = shader.analysis.model, shader.file.text
        uses = [
            at
            for at, node in model.names.items()
            if model.stream.in_main(at) and at not in model.stream.sites and len(node.name) > 2
        ]
        span = model.stream.span(rng.choice(uses)) if uses else None
        if span and span.file is shader.file:
            tried += 1
            broken = f"{text[: span.end - 1]}q{text[span.end - 1 :]}"
            lines = [
                each.line
                for each in check(span.file.path, source=broken, glslang=False)
                if each.severity == "error"
            ]
            assert span.file.position(span.start)[0] in lines, (
                span.file.path,
                text[span.start : span.end],
            )
    assert tried > 10


@pytest.mark.parametrize("kind", paste_damage.DAMAGE)
def test_paste_damage_is_undone(kind):
    assert set(paste_damage.restored(kind, 20)) == {True}


@pytest.mark.parametrize(
    ("pattern", "target"),
    [
        ("gl-transitions/transitions/*.glsl", "300es"),
        ("three-0.79/examples/js/shaders/*.js", "330"),
    ],
)
def test_a_sample_ports_and_verifies(pattern, target):
    """`benchmarks.ports` does all of them."""
    paths = random.Random(1).sample(sorted(MODULES.glob(pattern)), 12)
    done = run("port", *paths, "--target", target, "--format", "json")
    statuses = [each["status"] for each in done.json]
    assert "different" not in statuses
    assert statuses.count("identical") >= 10
