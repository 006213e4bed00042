"""The files that a shader's format names. None is downloaded."""

import os
from urllib.parse import urlsplit

from shadertool.rendering.scene_files import Table

_VIDEOS = (".ogv", ".webm", ".mp4", ".mov")


def local_file(address: str, shader_path: str) -> str | None:
    """At that path from the shader's folder, or else of that name in the folder itself."""
    try:
        path = urlsplit(address).path.lstrip("/")
    except ValueError:
        return None
    folder = os.path.dirname(shader_path)
    places = [os.path.join(folder, each) for each in (path, os.path.basename(path))]
    return next(filter(os.path.isfile, places), None)


def local_texture(address: str, shader_path: str) -> Table:
    """The image if it is here, or else a pattern that says what it stands for."""
    path = None if address.lower().endswith(_VIDEOS) else local_file(address, shader_path)
    return {"file": path} if path else {"stands-for": os.path.basename(address) or address}
