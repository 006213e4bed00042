import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support import SHARED, need

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its idle threads would cost each command 0.1 s


def pytest_addoption(parser):
    parser.addoption("--update-snapshots", action="store_true", help="rewrite tests/snapshots")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def shared():
    need(SHARED.is_dir(), "the folder ../shared")
    return SHARED


@pytest.fixture(scope="session")
def oracle():
    """The module `judge`, which draws with real Chromium and uses nothing of ours."""
    need("chromium")
    from tests.oracle import judge

    return judge


@pytest.fixture(scope="module")
def browser(oracle):
    """Each file has its own, since a page loses its oldest WebGL context once it has made 16."""
    yield oracle.chromium()
    oracle.close_chromium()
