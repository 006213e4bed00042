"""Results from earlier runs. Whatever goes wrong here costs only time."""

import json
import os
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress

from shadertool import glslang
from shadertool.commands.check.results import LISTED, Checked, Job, Result, digest
from shadertool.project.surroundings.listing import listing_of
from shadertool.resources import PACKAGE, cache_folder, data_folder
from shadertool.source.files import read_bytes
from shadertool.source.finding import finding_from_row
from shadertool.version import VERSION

MOST_BYTES = 64 * 1024 * 1024
_KEYS_IN_A_QUERY = 500
_TABLE = """create table if not exists results
    (key text primary key, stored real, checksum integer, result text)"""


class Cache:
    def __init__(self) -> None:
        self._path = os.path.join(cache_folder(), "results-1.sqlite")
        self._stamp = ascii([VERSION, glslang.identity(), os.getcwd(), *_own_files()])
        self._settings: dict[int, str] = {}
        self._digests: dict[str, str | None] = {}
        self._names: dict[str, set[str]] = {}  # in lower case, by folder
        self._fresh: list[tuple[str, float, int, str]] = []
        self._database: sqlite3.Connection | None = None
        try:
            os.makedirs(cache_folder(), exist_ok=True)
            self._database = sqlite3.connect(self._path, timeout=0.5)
            self._database.execute("pragma synchronous = off")
            self._database.execute(_TABLE)
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)

    def get_each(self, jobs: list[Job]) -> list[Result | None]:
        keys, rows = list(map(self._key, jobs)), {}
        try:
            for start in range(0, len(keys), _KEYS_IN_A_QUERY):
                rows.update(self._rows(keys[start : start + _KEYS_IN_A_QUERY]))
        except sqlite3.Error as error:
            self._give_up(error)
        return [self._if_current(*rows[key]) if key in rows else None for key in keys]

    def _rows(self, keys: list[str]) -> dict[str, tuple[int, str]]:
        if not self._database:
            return {}
        marks = ",".join("?" * len(keys))
        query = f"select key, checksum, result from results where key in ({marks})"
        return {
            key: (checksum, text) for key, checksum, text in self._database.execute(query, keys)
        }

    def _if_current(self, checksum: int, text: str) -> Result | None:
        with suppress(ValueError, TypeError, AttributeError, OSError):
            if checksum == zlib.crc32(text.encode()):
                rows, extents, checked, depends, notes = json.loads(text)
                if all(map(self._is_unchanged, depends, depends.values())):
                    findings = list(map(finding_from_row, rows))
                    checked = list(map(Checked._make, checked))
                    return Result(findings, [], extents, checked, depends, notes)
        return None

    def put(self, job: Job, result: Result) -> None:
        was_read = all(entry.path in result.depends for entry in job.entries)
        lacked_glslang = result.needs_glslang and not glslang.find()
        if result.is_complete and was_read and not result.failures and not lacked_glslang:
            text = json.dumps(
                [result.findings, result.extents, result.checked, result.depends, result.notes]
            )
            self._fresh.append((self._key(job), time.time(), zlib.crc32(text.encode()), text))

    def close(self) -> None:
        if not self._database:
            return
        try:
            with self._database as database:
                if self._fresh:
                    database.executemany("replace into results values (?, ?, ?, ?)", self._fresh)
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

    def _key(self, job: Job) -> str:
        if id(job.settings) not in self._settings:
            self._settings[id(job.settings)] = digest(f"{self._stamp}{job.settings!a}".encode())
        files = [(entry.path, entry.root) for entry in job.entries]
        return f"{self._settings[id(job.settings)]}{files!a}{job.run.describes:d}"

    def _is_unchanged(self, path: str, then: str | None) -> bool:
        if then is None:
            return not (self._may_exist(path) and os.path.isfile(path))
        if path not in self._digests:
            self._digests[path] = _digest_of(path)
        return self._digests[path] == then

    def _may_exist(self, path: str) -> bool:
        """Each shader had several siblings looked for. One listing answers for them all."""
        folder, _, name = path.rpartition(os.sep)
        if not name.isascii() or "/" in name:
            return True
        if folder not in self._names:
            try:
                names = os.listdir(os.path.dirname(path) or ".")
            except OSError:
                return True
            self._names[folder] = {each.lower() for each in names}
        return name.lower() in self._names[folder]


def _digest_of(path: str) -> str | None:
    if path.endswith(LISTED):
        return listing_of(path.removesuffix(LISTED)).stamp
    return digest(read_bytes(path)) if os.path.isfile(path) else None


def _own_files() -> Iterator[tuple[str, int, int]]:
    """So that a changed host file, or a checkout between releases, never sees old results."""
    waiting = [PACKAGE, data_folder("grammars")]
    while waiting:
        for child in sorted(os.scandir(waiting.pop()), key=lambda child: child.name):
            if not child.is_dir():
                yield child.name, child.stat().st_size, child.stat().st_mtime_ns
            elif child.name != "__pycache__":
                waiting.append(child.path)
