"""The declarations in an installed engine's own GLSL files, worked out once for all its shaders."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import lru_cache, partial

from shadertool.errors import InputError
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.written.stubs import stubs_of
from shadertool.hosts.chunks import glsl_in
from shadertool.hosts.host import Host
from shadertool.hosts.packages import Packages
from shadertool.project.listing import listing_of
from shadertool.source.diagnostic import LimitExceeded
from shadertool.source.files import TREE, Workspace, read_source


def with_library(host: Host, path: str, workspace: Workspace) -> Host:
    """The host, with what its library declares in the version that the file at `path` would get."""
    key = _with_library, host, os.path.dirname(path)
    return workspace.once(key, partial(_with_library, host, path))


def _with_library(host: Host, path: str, workspace: Workspace) -> Host:
    files, stamps = [], []
    for name, patterns in host.library.items():
        package = Packages(workspace).folder_of(name, path)
        for pattern in patterns if package else ():
            folder = os.path.join(package or "", os.path.dirname(pattern.partition("*")[0]))
            listing = listing_of(os.path.normpath(folder))
            workspace.listed[listing.root + TREE] = listing.stamp
            stamps.append(listing.stamp)
            start = len(package or "") + 1
            files += [
                each
                for each in listing.sizes
                if fnmatchcase(each[start:].replace(os.sep, "/"), pattern)
            ]
    return _extended(host, tuple(files), tuple(stamps)) if files else host


@lru_cache(maxsize=16)
def _extended(host: Host, files: tuple[str, ...], stamps: tuple[str, ...]) -> Host:
    """The stamps only make this run again when a file has changed."""
    text, untyped = stubs_of(_shader_texts(files))
    return replace(host, both_stages=text, supplies=[*host.supplies, *untyped])


def _shader_texts(files: tuple[str, ...]) -> Iterator[Lexed]:
    for path in files:
        with suppress(InputError, LimitExceeded):
            yield from map(Lexed, glsl_in(read_source(path)))
