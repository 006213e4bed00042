"""Keeps what is worked out from shadertool's own data files, so that each start is quick."""

import marshal
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from shadertool.resources import cache_folder
from shadertool.writing.disk import store_in_cache

_MARSHAL_VERSION = 4  # which every Python that shares the cache can read


def remembered(name: str, source: str, build: Callable[[], object]) -> Any:
    """What `build` makes of `source`, as JSON would give it. A damaged cache costs only time."""
    path = os.path.join(cache_folder(), f"{name}-{zlib.crc32(source.encode()):08x}.marshal")
    with suppress(OSError), open(path, "rb") as file:
        if (stored := unpacked(file.read())) is not None:
            return stored
    import json

    built = json.loads(json.dumps(build()))
    store_in_cache(path, packed(built))
    return built


def packed(value: Any) -> bytes:
    """Plain data, with a checksum. It loads several times quicker than JSON."""
    data = marshal.dumps(value, _MARSHAL_VERSION)
    return zlib.crc32(data).to_bytes(4) + data


def unpacked(data: bytes) -> Any:
    """None if it is damaged."""
    rest = data[4:]
    return marshal.loads(rest) if rest and zlib.crc32(rest).to_bytes(4) == data[:4] else None
