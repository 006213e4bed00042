"""Results from earlier runs. Whatever goes wrong here costs only time."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from operator import attrgetter

from shadertool import glslang
from shadertool.checking.results import Checked, CheckJob, CheckResult, digest
from shadertool.errors import InputError
from shadertool.project.listing import listing_of
from shadertool.project.walking import PassedOver
from shadertool.resources import PACKAGE, cache_folder, data_folder
from shadertool.source.encodings import encode
from shadertool.source.files import (
    NAMES,
    TREE,
    is_just_written,
    names_in,
    read_source,
    stamp_of_names,
)
from shadertool.source.finding import finding_from_row, row_of
from shadertool.support.derived import packed, unpacked
from shadertool.version import VERSION

MOST_BYTES = 64 * 1024 * 1024
_KEYS_IN_A_QUERY = 500
_TABLE = "create table if not exists results (key blob primary key, stored real, result blob)"


class Cache:
    def __init__(self) -> None:
        self._path = os.path.join(cache_folder(), "results-2.sqlite")
        self._stamp = ascii([VERSION, glslang.identity(), os.getcwd(), *_own_files()])
        self._settings: dict[int, str] = {}
        self._digest_of = cache(_digest_of)
        self._signature_of = cache(_signature_of)
        self._is_unlisted = cache(partial(_is_unlisted, cache(_folded_names)))
        self._fresh: list[tuple[bytes, float, bytes]] = []
        self._database: sqlite3.Connection | None = None
        try:
            os.makedirs(cache_folder(), exist_ok=True)
            self._database = sqlite3.connect(self._path, timeout=0.5)
            self._database.execute("pragma synchronous = off")
            self._database.execute(_TABLE)
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)

    def get_each(self, jobs: list[CheckJob]) -> list[CheckResult | None]:
        keys, rows = list(map(self._key, jobs)), dict[bytes, bytes]()
        try:
            for start in range(0, len(keys), _KEYS_IN_A_QUERY):
                rows.update(self._rows(keys[start : start + _KEYS_IN_A_QUERY]))
        except sqlite3.Error as error:
            self._give_up(error)
        return [self._if_current(rows[key]) if key in rows else None for key in keys]

    def _rows(self, keys: list[bytes]) -> list[tuple[bytes, bytes]]:
        if not self._database:
            return []
        query = f"select key, result from results where key in ({','.join('?' * len(keys))})"
        return self._database.execute(query, keys).fetchall()

    def _if_current(self, data: bytes) -> CheckResult | None:
        try:
            rows, extents, checked, depends, notes, passed, lines, signatures = unpacked(data)
            for path, known in depends.items():
                if known is None and self._is_unlisted(path):
                    continue
                if path in signatures and _signature(os.stat(path)) == signatures[path]:
                    continue
                if self._digest_of(path) != known:
                    return None
        except (TypeError, OSError, InputError):
            return None
        findings, checked = list(map(finding_from_row, rows)), list(map(Checked._make, checked))
        passed = list(map(PassedOver._make, passed))
        return CheckResult(findings, [], extents, checked, depends, notes, passed, lines)

    def put(self, job: CheckJob, result: CheckResult) -> None:
        was_read = all(entry.path in result.depends for entry in job.entries)
        if was_read and not result.failures:
            rows, checked = list(map(row_of, result.findings)), list(map(tuple, result.checked))
            signatures = {
                path: signature
                for path, known in result.depends.items()
                if known and (signature := self._signature_of(path, known))
            }
            passed = list(map(tuple, result.passed_over))
            plain = rows, result.extents, checked, result.depends, result.notes, passed
            data = packed((*plain, result.lines, signatures))
            self._fresh.append((self._key(job), time.time(), data))

    def close(self) -> None:
        if not self._database:
            return
        try:
            with self._database as database:
                if self._fresh:
                    database.executemany("replace into results values (?, ?, ?)", self._fresh)
            if self._fresh and os.path.getsize(self._path) > MOST_BYTES:
                self._shrink(database)
            database.close()
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)

    @staticmethod
    def _shrink(database: sqlite3.Connection) -> None:
        with database:
            database.execute(
                """delete from results where key in (select key from
                (select key, sum(length(result) + 2 * length(key)) over (order by stored desc)
                as size from results) where size > ?)""",
                [MOST_BYTES // 4],
            )
        database.execute("vacuum")

    def _give_up(self, error: Exception) -> None:
        self._database = None
        is_busy = getattr(error, "sqlite_errorname", "") in ("SQLITE_BUSY", "SQLITE_LOCKED")
        if not is_busy:
            with suppress(OSError):
                os.unlink(self._path)  # the next run starts a sound one

    def _key(self, job: CheckJob) -> bytes:
        if id(job.settings) not in self._settings:
            whole = f"{self._stamp}{job.settings!a}{job.run.describes}"
            self._settings[id(job.settings)] = digest(whole.encode())
        parts = [self._settings[id(job.settings)]]
        for path, root in job.entries:
            parts += path, root or ""
        return "\0".join(parts).encode("utf-8", "surrogatepass")


def _digest_of(path: str) -> str | None:
    if path.endswith(TREE):
        return listing_of(path.removesuffix(TREE)).stamp
    if path.endswith(NAMES):
        return stamp_of_names(names_in(path.removesuffix(NAMES)))
    return digest(encode(read_source(path).text)) if os.path.isfile(path) else None


def _is_unlisted(folded_names: Callable[[str], set[str]], path: str) -> bool:
    """Whether its folder's listing shows that a file is still missing, as most siblings are."""
    folder, _, name = path.rpartition(os.sep)
    if not (folder and name.isascii()):
        return False
    names = folded_names(folder + os.sep)
    return bool(names) and name.lower() not in names


def _folded_names(folder: str) -> set[str]:
    return set(map(str.lower, names_in(folder)))


def _signature(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _signature_of(path: str, known: str) -> tuple[int, ...] | None:
    """What shows, without reading the file, that it still has this digest. None if nothing can."""
    is_posix = os.name == "posix"  # where no program can set `st_ctime`
    if is_posix and not path.endswith((NAMES, TREE)):
        with suppress(OSError, InputError):
            status = os.stat(path)
            if not is_just_written(status, time.time_ns()) and _digest_of(path) == known:
                return _signature(status)
    return None


def _own_files() -> Iterator[tuple[str, int, int]]:
    """Our own files count too, so that an edited host file or checkout never sees old results."""
    waiting = [PACKAGE, data_folder("grammars")]
    while waiting:
        for child in sorted(os.scandir(waiting.pop()), key=attrgetter("name")):
            if not child.is_dir():
                yield child.name, child.stat().st_size, child.stat().st_mtime_ns
            elif child.name != "__pycache__":
                waiting.append(child.path)
