"""Decides when each open file is checked: after edits have paused, and when the disk changes."""

import asyncio
import os
import time
from collections.abc import Iterable

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from shadertool.errors import ShadertoolError
from shadertool.lsp import findings
from shadertool.lsp.documents import Documents
from shadertool.source.files import folders_above
from shadertool.source.roots import SETTINGS_FILE

# In seconds. A file that is slow to check waits for a longer pause in the typing.
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.015, 0.5
# Looking ourselves works with every editor, and for includes outside the folder that is open.
_LOOK_EVERY = 0.5
_Stamp = tuple[int, int, int] | None


class Session:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._documents: Documents | None = None
        self._waiting: dict[str, None] = {}  # the last one is checked first
        self._timer: asyncio.TimerHandle | None = None
        self._is_watching = False
        self._seconds: dict[str, float] = {}  # that each one's last check took
        self._stamps: dict[str, dict[str, _Stamp]] = {}  # of the files that each one depends on
        self._refusals: dict[str, str] = {}  # why the configuration of some cannot be read

    @property
    def documents(self) -> Documents:
        if self._documents is None:
            self._documents = Documents(self._server)
        return self._documents

    def edited(self, uri: str) -> None:
        """It was opened, changed or saved."""
        self._documents = None
        self._queue([*self._dependents(self.documents.entry(uri).path), uri])
        if not self._is_watching:
            self._is_watching = True
            self._watch()

    def closed(self, uri: str) -> None:
        for table in (self._waiting, self._seconds, self._stamps, self._refusals):
            table.pop(uri, None)
        path = self.documents.entry(uri).path
        self._documents = None
        self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
        self._queue(self._dependents(path))

    def look_at_disk(self) -> None:
        if stale := [uri for uri in self._stamps if self._is_stale(uri)]:
            self._documents = None
            self._queue(uri for uri in stale if uri not in self._waiting)

    def _watch(self) -> None:
        asyncio.get_running_loop().call_later(_LOOK_EVERY, self._watch)
        self.look_at_disk()

    def _is_stale(self, uri: str) -> bool:
        if uri in self._refusals:  # it is not known which files a broken configuration names
            return self._refusals[uri] != _refusal(Documents(self._server), uri)
        return any(_stamp(path) != stamp for path, stamp in self._stamps[uri].items())

    def _dependents(self, path: str) -> list[str]:
        return [uri for uri, stamps in self._stamps.items() if path in stamps]

    def _queue(self, uris: Iterable[str]) -> None:
        for uri in uris:
            self._waiting.pop(uri, None)
            self._waiting[uri] = None
            pause = self._seconds.get(uri, 0.0) / 4
            self._check_after(min(max(pause, _SHORTEST_PAUSE), _LONGEST_PAUSE))

    def _check_after(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, self._check_next)

    def _check_next(self) -> None:
        """One file at a time, so that requests are answered in between."""
        if not self._waiting:
            return
        uri, _ = self._waiting.popitem()
        started = time.perf_counter()
        try:
            self._check(uri)
        finally:
            self._seconds[uri] = time.perf_counter() - started
            self._check_after(_SHORTEST_PAUSE)

    def _check(self, uri: str) -> None:
        documents = self.documents
        # Taken first, so that a file which is written during the check counts as changed.
        before = {path: _stamp(path) for path in self._stamps.get(uri, ())}
        depends = _configuration_paths(documents.entry(uri).path)
        self._refusals.pop(uri, None)
        try:
            found = findings.diagnostics(documents, uri)
            depends |= documents.outcome(uri).depends | documents.configuration.files()
        except ShadertoolError as error:
            found = [findings.at_the_top(str(error))]
            self._refusals[uri] = _refusal(documents, uri)
        paths = map(os.path.abspath, depends)
        self._stamps[uri] = {each: before.get(each) or _stamp(each) for each in paths}
        published = types.PublishDiagnosticsParams(uri, found, documents.versions.get(uri))
        self._server.text_document_publish_diagnostics(published)


def _refusal(documents: Documents, uri: str) -> str:
    try:
        documents.configuration.settings(documents.entry(uri).path)
    except ShadertoolError as error:
        return str(error)
    return ""


def _configuration_paths(path: str) -> set[str]:
    names = (SETTINGS_FILE, "pyproject.toml")
    return {os.path.join(folder, name) for folder in folders_above(path) for name in names}


def _stamp(path: str) -> _Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
