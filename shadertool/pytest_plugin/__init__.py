"""`pytest --shaders DIR`, and the `render_shader` fixture. The rest is imported only when used."""

from __future__ import annotations

from collections.abc import Callable, Generator
from functools import partial
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("shadertool")
    group.addoption(
        "--shaders",
        action="append",
        default=[],
        metavar="DIR",
        help="test each shader in DIR against its golden",
    )
    group.addoption(
        "--shaders-update",
        action="store_true",
        help="write goldens that are missing or have changed",
    )


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    report = yield
    paths = collector.config.getoption("shaders")
    if paths and isinstance(collector, pytest.Session):
        from shadertool.pytest_plugin.items import collect

        report.result += collect(collector, paths)
    return report


@pytest.fixture
def render_shader() -> Callable[..., Any]:
    """`shadertool.render`: draws a path, or `source=`, into a numpy array. It repairs nothing."""
    from shadertool import render

    return partial(render, repair=False)
