"""Reading and writing users' files without changing a byte that nobody asked to change."""

import os
import stat
from collections.abc import Mapping
from typing import NamedTuple

from shadertool import limits
from shadertool.errors import InputError
from shadertool.text.source import SourceFile


def decode(path: str, data: bytes) -> SourceFile:
    if len(data) > limits.FILE_BYTES:
        raise InputError(f"{path}: is larger than the limit of {limits.FILE_BYTES >> 20} MiB")
    if data[:2] in (b"\xff\xfe", b"\xfe\xff") or {data[0:8:2], data[1:8:2]} > {b"\0" * 4}:
        raise InputError(f"{path}: is saved as UTF-16; save it as UTF-8")
    if b"\0" in data:
        raise InputError(f"{path}: is a binary file, not text")
    return SourceFile(path, data.decode("utf-8", "surrogateescape"))


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def read_source(path: str) -> SourceFile:
    try:
        with open(path, "rb") as file:
            size = min(os.fstat(file.fileno()).st_size or limits.FILE_BYTES, limits.FILE_BYTES)
            return decode(path, file.read(size + 1))
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None


def write_atomically(path: str, data: bytes) -> None:
    """The file is the old one or the new one, never half of each. Links and permissions stay."""
    real = os.path.realpath(path)
    temporary = os.path.join(os.path.dirname(real), f".shadertool-{os.urandom(6).hex()}")
    try:
        old = os.stat(real) if os.path.exists(real) else None
        if old and not stat.S_ISREG(old.st_mode):
            raise InputError(f"{path}: cannot be written: it is not a regular file")
        if old and not os.access(real, os.W_OK):
            raise InputError(f"{path}: cannot be written: it is read-only")
        os.makedirs(os.path.dirname(real), exist_ok=True)
        with open(temporary, "xb") as file:
            file.write(data)
        if old:
            _keep_owner_and_mode(temporary, old)
        os.replace(temporary, real)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    finally:
        if os.path.exists(temporary):
            os.unlink(temporary)


class Change(NamedTuple):
    path: str
    before: str | None  # None if there is no such file yet
    after: str

    def write(self) -> None:
        if self.before is not None and read_source(self.path).text != self.before:
            raise InputError(f"{self.path}: changed while shadertool ran, so it was left alone")
        write_atomically(self.path, encode(self.after))


def _keep_owner_and_mode(path: str, old: os.stat_result) -> None:
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        os.chown(path, old.st_uid, old.st_gid)
    os.chmod(path, stat.S_IMODE(old.st_mode))


class Workspace:
    """The files that one job sees: the disk, overlaid with unsaved or already repaired text.

    `seen` records every file that was read or looked for, which is all that a result can
    depend on.
    """

    def __init__(self, overlay: Mapping[str, str] | None = None) -> None:
        self.overlay = {os.path.abspath(path): text for path, text in (overlay or {}).items()}
        self.seen: dict[str, SourceFile | None] = {}

    def read(self, path: str) -> SourceFile:
        file = self.seen.get(path)
        if file is None:
            text = self.overlay.get(os.path.abspath(path)) if self.overlay else None
            file = read_source(path) if text is None else SourceFile(path, text)
            self.seen[path] = file
        return file

    def find(self, path: str) -> SourceFile | None:
        """The file, or None if there is none."""
        if os.path.isfile(path) or (self.overlay and os.path.abspath(path) in self.overlay):
            return self.read(path)
        self.seen[path] = None
        return None
