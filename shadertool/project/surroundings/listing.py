"""The project that a file is in, and the files of that project."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

from shadertool import limits
from shadertool.errors import InputError
from shadertool.project.config import FILE_NAME
from shadertool.project.discovery import files_under
from shadertool.source.files import Workspace, folders_above, is_just_written, read_bytes

_FEW_FILES = 50
_SMALL_FILE = 64 * 1024
_TRUST = 50  # a long listing is trusted for this many times as long as it took to make


class Listing(NamedTuple):
    root: str
    sizes: dict[str, int]  # by each file's absolute path
    has_manifest: bool
    stamp: str  # changes when a file is added, removed or written to


_recent: dict[str, tuple[Listing, float]] = {}  # with the time until which each is trusted
_are_kept = False


def root_of(path: str, named_folder: str, workspace: Workspace) -> str:
    """The nearest package, repository or configuration, and else the folder that is worked in."""
    key = _root_of, os.path.dirname(path), named_folder
    return workspace.once(key, partial(_root_of, path, named_folder))


def _root_of(path: str, named_folder: str, workspace: Workspace) -> str:
    above = [each for each in folders_above(path) if not _holds_many_projects(each)]
    for folder in above:
        names, manifest = workspace.names_in(folder), os.path.join(folder, "package.json")
        is_package = "package.json" in names and '"name"' in _text_of(manifest, workspace)
        if is_package or ".git" in names or FILE_NAME in names:
            return folder
    for folder in (os.getcwd(), named_folder and os.path.abspath(named_folder)):
        if folder in above:
            return folder
    return os.path.dirname(os.path.abspath(path))


def _text_of(path: str, workspace: Workspace) -> str:
    with suppress(InputError):
        return workspace.read(path).text
    return ""


def _holds_many_projects(folder: str) -> bool:
    shared = (os.path.expanduser("~"), os.environ.get("TMPDIR", "/tmp"), os.path.dirname(folder))
    return folder in shared or os.path.basename(folder) == "node_modules"


def listing_of(root: str) -> Listing:
    """Listing a large project anew for each of its files would take quadratic time."""
    listing, trusted_until = _recent.get(root, (None, 0.0))
    if listing is None or (not _are_kept and time.monotonic() >= trusted_until):
        started = time.monotonic()
        listing = _listed(root)
        now = time.monotonic()
        is_long = len(listing.sizes) > _FEW_FILES
        _recent[root] = listing, now + (now - started) * _TRUST if is_long else 0.0
    return listing


@contextmanager
def listings_made_once() -> Iterator[None]:
    """For one run: it sees each project as that is when the run first asks."""
    global _are_kept
    _recent.clear()
    _are_kept = True
    try:
        yield
    finally:
        _are_kept = False


def _listed(root: str) -> Listing:
    from hashlib import blake2b

    under = [] if _holds_many_projects(root) else islice(files_under(root), limits.PROJECT_FILES)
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
    return Listing(root, sizes, has_manifest, stamp.hexdigest())
