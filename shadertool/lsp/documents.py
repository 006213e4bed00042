"""The open files as the rest of shadertool sees them, and positions as the protocol counts them."""

import os
from collections.abc import Mapping

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path

from shadertool.commands.check import CheckOutcome, check_entries
from shadertool.formats.suffixes import format_of
from shadertool.ide.cursor import Cursor, cursor_at
from shadertool.project.config import Configuration
from shadertool.project.loading import Loaded, load
from shadertool.project.walking import Entry
from shadertool.source.files import Workspace
from shadertool.source.finding import Finding, Related, TextEdit, range_of
from shadertool.source.text import BOM, SourceFile, Span

_SUFFIXES = {
    "html": ".html",
    "javascript": ".js",
    "javascriptreact": ".jsx",
    "typescript": ".ts",
    "typescriptreact": ".tsx",
    "markdown": ".md",
    "vue": ".vue",
    "svelte": ".svelte",
    "astro": ".astro",
}


class Documents:
    """A snapshot, which holds until a file changes. Its methods raise ShadertoolError."""

    def __init__(self, server: LanguageServer) -> None:
        self._codec = server.workspace.position_codec
        opened = server.workspace.text_documents.values()
        self.paths = {each.uri: _path_of(each.uri, each.language_id) for each in opened}
        self.versions = {each.uri: each.version for each in opened}
        self.overlay = {self.paths[each.uri]: each.source for each in opened}
        roots = [*server.workspace.folders, server.workspace.root_uri]
        self.roots = [path for root in roots if root and (path := to_fs_path(root))]
        self.workspace = Workspace(self.overlay)
        self.configuration = Configuration()
        self._loaded: dict[str, Loaded] = {}
        self._outcomes: dict[tuple[str, bool], CheckOutcome] = {}

    def entry(self, uri: str) -> Entry:
        return Entry(self.paths.get(uri) or _path_of(uri, None), None)

    def outcome(self, uri: str, try_fixes: bool = False) -> CheckOutcome:
        """Findings are wanted at each keystroke. Trying fixes out can wait for a code action."""
        if (uri, try_fixes) not in self._outcomes:
            self._outcomes[uri, try_fixes] = self.check(uri, self.overlay, try_fixes)
        return self._outcomes[uri, try_fixes]

    def check(self, uri: str, overlay: Mapping[str, str], try_fixes: bool = True) -> CheckOutcome:
        entry = self.entry(uri)
        if self.configuration.excludes(entry.path):
            return CheckOutcome(Workspace(overlay))
        return check_entries([entry], self.configuration, overlay, try_fixes=try_fixes)

    def loaded(self, uri: str) -> Loaded:
        if uri not in self._loaded:
            path = self.entry(uri).path
            options = self.configuration.settings(path).options
            self._loaded[uri] = load(path, self.workspace, options)
        return self._loaded[uri]

    def file(self, uri: str) -> SourceFile:
        return self.workspace.read(self.entry(uri).path)

    def offset(self, uri: str, position: types.Position) -> int:
        file = self.file(uri)
        line = file.line(position.line + 1)
        units, column = self._lead(file, position.line + 1), 0
        while column < len(line) and units < position.character:
            units += self._codec.client_num_units(line[column])
            column += 1
        return file.offset(position.line + 1, column + 1)

    def cursor(self, uri: str, position: types.Position) -> Cursor | None:
        return cursor_at(self.loaded(uri), self.offset(uri, position))

    def uri(self, path: str) -> str:
        whole = os.path.abspath(path)
        opened = (uri for uri, each in self.paths.items() if each == whole)
        return next(opened, None) or from_fs_path(whole) or path

    def range(self, path: str, where: Finding | Related | TextEdit) -> types.Range:
        file = self.workspace.read(path)
        return types.Range(
            self._position(file, where.line, where.column),
            self._position(file, where.end_line, where.end_column),
        )

    def range_of(self, span: Span) -> types.Range:
        line, column, end_line, end_column = range_of(span)
        return types.Range(
            self._position(span.file, line, column), self._position(span.file, end_line, end_column)
        )

    def location(self, span: Span) -> types.Location:
        return types.Location(self.uri(span.file.path), self.range_of(span))

    def _position(self, file: SourceFile, line: int, column: int) -> types.Position:
        before = file.line(line)[: column - 1]
        units = self._lead(file, line) + self._codec.client_num_units(before)
        return types.Position(line - 1, units)

    def _lead(self, file: SourceFile, line: int) -> int:
        """Columns do not count a byte order mark, but an editor that sends one does."""
        has_mark = line == 1 and self.overlay.get(file.path, "").startswith(BOM)
        return self._codec.client_num_units(BOM) if has_mark else 0


def _path_of(uri: str, language: str | None) -> str:
    """A file that is not saved yet is read by its language."""
    path = os.path.abspath(to_fs_path(uri) or uri.replace("/", "_"))
    return path if format_of(path) else path + _SUFFIXES.get(language or "", "")
