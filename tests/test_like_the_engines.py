"""Each host gives its real engine's verdicts. `benchmarks.hosts` runs every row."""

import random

import pytest

from tests.engines.table import ENGINES, TABLES, Comparison, Row
from tests.support import need


@pytest.mark.parametrize("name", TABLES)
def test_check_agrees_with_the_engine(browser, name):
    need(ENGINES.is_dir(), "`make packages`")
    comparison = Comparison(browser, name)
    rows = random.Random(name).sample(comparison.rows(), 20)
    rows += [Row(*each) for each in comparison.engine.chunks]
    assert comparison.disagreements(rows) == []


def test_a_host_that_is_wrong_is_found_out(browser):
    need(ENGINES.is_dir(), "`make packages`")
    comparison = Comparison(browser, "three 0.188")
    comparison.engine = comparison.engine._replace(setting="three@0.162")
    rows = [Row("fragment", body="luminance(vec3(0.5));"), Row("vertex", body="morphTarget0;")]
    assert [kind for _, kind, _ in comparison.disagreements(rows)] == ["false error", "missed"]
