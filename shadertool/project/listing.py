"""The files of a project, with a stamp that changes when any of them does."""

import os
import time
from functools import cache
from itertools import islice
from typing import NamedTuple

from shadertool import limits
from shadertool.errors import InputError
from shadertool.project.walking import files_under
from shadertool.source.files import is_just_written, read_bytes
from shadertool.source.roots import holds_many_projects

_FEW_FILES = 50
_SMALL_FILE = 64 * 1024


class Listing(NamedTuple):
    root: str
    sizes: dict[str, int]  # by each file's absolute path
    stamp: str  # changes when a file is added, removed or written to


def forget_listings() -> None:
    """Call this as a run starts. The run sees each project as that is when it first asks."""
    listing_of.cache_clear()


@cache
def listing_of(root: str) -> Listing:
    from hashlib import blake2b

    under = [] if holds_many_projects(root) else islice(files_under(root), limits.PROJECT_FILES)
    paths, sizes, stamp, now = sorted(under), {}, blake2b(digest_size=16), time.time_ns()
    is_short = len(paths) <= _FEW_FILES
    for path in paths:
        try:
            found = os.stat(path)
            size, written, changed = found.st_size, found.st_mtime_ns, found.st_ctime_ns
            sizes[path] = size
            stamp.update(b"%a %d %d %d" % (path, size, written, changed))
            # Where it is cheap, the content always counts, so the stamp stays as the file ages.
            if is_just_written(found, now) or (is_short and size <= _SMALL_FILE):
                stamp.update(read_bytes(path))
        except (OSError, InputError):
            continue
    has_manifest = os.path.isfile(os.path.join(root, "package.json"))
    stamp.update(b"%d" % has_manifest)
    return Listing(root, sizes, stamp.hexdigest())
