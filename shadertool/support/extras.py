"""The optional dependencies. The npm package adds each extra when it is first needed."""

import json
import os
import site
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from shadertool.support import progress

# The npm package sets this to a command, as JSON, that installs an extra in `extras/NAME`.
_INSTALLER = "SHADERTOOL_EXTRA_INSTALLER"
_tried: set[str] = set()
_may_download = True


@contextmanager
def no_downloads() -> Iterator[None]:
    global _may_download
    _may_download = False
    try:
        yield
    finally:
        _may_download = True


def is_added_on_demand() -> bool:
    return _INSTALLER in os.environ


def provide(extra: str, module: str) -> bool:
    """Whether `module`, which comes with that extra, can be imported after this call."""
    if not find_spec(module) and is_added_on_demand():
        folder = os.path.join(sys.prefix, "extras", extra)
        if _may_download and extra not in _tried and not os.path.isdir(folder):
            _tried.add(extra)
            command = [*json.loads(os.environ[_INSTALLER]), extra]
            with progress.cleared():  # the installer shows its own, and says why it failed
                subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        if os.path.isdir(folder):
            site.addsitedir(folder)
    return find_spec(module) is not None


def how_to_add(extra: str) -> str:
    if is_added_on_demand():
        return f"be online when a command first needs shadertool[{extra}], which it then downloads"
    return f"run `pip install '.[{extra}]'` in shadertool's clone, to get shadertool[{extra}]"
