"""Reads `package.json`."""

import os
from contextlib import suppress
from typing import Any

from shadertool.errors import InputError
from shadertool.source.files import Workspace
from shadertool.source.text import BOM


def manifest_of(folder: str, workspace: Workspace | None = None) -> dict[str, Any]:
    """It is empty if the folder has none, or one that npm could not read either."""
    with suppress(InputError, ValueError, RecursionError):
        if file := (workspace or Workspace()).find(os.path.join(folder, "package.json")):
            import json

            if isinstance(manifest := json.loads(file.text.removeprefix(BOM)), dict):
                return manifest
    return {}
