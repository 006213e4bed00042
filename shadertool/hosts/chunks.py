"""The pieces of GLSL in an engine's installed package, which shaders include by name."""

import os
import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

from shadertool.extract.extraction import extract
from shadertool.formats.suffixes import format_of
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.hosts.engine_usage import removal, usage_of
from shadertool.hosts.host import Host, conventions_of
from shadertool.hosts.packages import Packages, version_numbers
from shadertool.js.entries import entries_of
from shadertool.js.expression import JsExpression
from shadertool.js.script_tree import field, parts_of
from shadertool.source.excerpt import Excerpt, Segment
from shadertool.source.files import Workspace
from shadertool.source.spelling import nearest
from shadertool.source.text import SourceFile


class MissingChunk(NamedTuple):
    message: str
    meant: str  # empty if there is no telling
    is_renamed: bool  # then `meant` is certain


class Chunks:
    """The host's chunks that the shaders of one file can include."""

    def __init__(self, host: Host, packages: Packages, path: str, version: str) -> None:
        package = packages.find(host, path)
        # A page may load another version than the one that is installed.
        is_that = package and version_numbers(version)[:2] in (
            [],
            version_numbers(package.version)[:2],
        )
        self._folder = package.folder if package and is_that else ""
        self._host, self._version, self._workspace = host, version, packages.workspace

    @property
    def is_installed(self) -> bool:
        return bool(self._folder)

    def named(self, name: str) -> Lexed | None:
        if not (self._folder and re.fullmatch(r"[\w/-]+", name)):
            return None
        for form in self._host.chunks:
            if file := self._workspace.find(os.path.join(self._folder, form.format(name))):
                return _chunk_in(file.path, file.text)
        for table in self._tables():
            if name in table:
                return table[name]()
        return None

    def included(self, name: str) -> Lexed | None:
        """As `named`, but an old name counts for as long as the engine still takes it."""
        return self.named(name) or self.named(self._alias_of(name))

    def _alias_of(self, name: str) -> str:
        usage = usage_of(self._host)
        removed = removal(usage.removed_chunks, name, self._version)
        until = usage.aliased_chunks.get(name, "")
        is_kept = version_numbers(self._version) < version_numbers(until)
        return removed.new if removed and is_kept else ""

    def missing(self, name: str, takes_old_names: bool = True) -> MissingChunk | None:
        """Why the engine itself has no such chunk. None if it has one, or if we cannot tell."""
        host = self._host
        if self.named(name) or (takes_old_names and self._alias_of(name)):
            return None
        lacks = f"{host.release(self._version)} has no chunk `{name}`"
        if removed := removal(usage_of(host).removed_chunks, name, self._version):
            return MissingChunk(f"{lacks}; {removed}", removed.new, bool(removed.new))
        names = self._names() if name.isidentifier() else []
        if meant := nearest(name, names):
            return MissingChunk(f"{lacks}; did you mean `{meant}`?", meant, False)
        return MissingChunk(lacks, "", False) if names and host.knows_all_chunks else None

    def _names(self) -> list[str]:
        forms = self._host.chunks if self._folder else []
        folders = (os.path.dirname(os.path.join(self._folder, form)) for form in forms)
        files = (name for each in folders for name in self._workspace.names_in(each))
        return [
            *(each.partition(".")[0] for each in files),
            *(n for t in self._tables() for n in t),
        ]

    def _tables(self) -> list[dict[str, Callable[[], Lexed | None]]]:
        paths = [os.path.join(self._folder, each) for each in self._host.chunk_tables]
        found = paths if self._folder else []
        return [self._workspace.once((_table_in, each), partial(_table_in, each)) for each in found]


def _table_in(path: str, workspace: Workspace) -> dict[str, Callable[[], Lexed | None]]:
    """The entries of the objects at the top of a module. Each is read when it is first wanted."""
    if not (file := workspace.find(path)):
        return {}
    container = extract(file, conventions_of(), workspace)
    [script] = container.application.own

    @lru_cache
    def chunk(value: JsExpression) -> Lexed | None:
        container.values.renew()
        text = container.facts.flows.text(value)
        is_followed = text.span(0, 0).file is not file or value.node.type == "string"
        return Lexed(text, from_host=True) if is_followed else None

    statements = (field(each, "declaration") or each for each in parts_of(script.root))
    values = (field(each, "value") for statement in statements for each in parts_of(statement))
    tables = (JsExpression(script, each) for each in values if each and each.type == "object")
    return {
        name: partial(chunk, entry.value)
        for table in tables
        for name, entry in entries_of(container.values, table).known.items()
    }


@lru_cache(maxsize=512)
def _chunk_in(path: str, text: str) -> Lexed | None:
    found = glsl_in(SourceFile(path, text))
    return Lexed(found[0], from_host=True) if found else None


def glsl_in(file: SourceFile) -> list[Excerpt]:
    """The GLSL in one of an engine's own files. Each template string of a module counts."""
    container = extract(file, conventions_of())
    if container.snippets or format_of(file.path) == "glsl":
        return [each.excerpt for each in container.snippets]
    found = {}
    for script in container.application.own:
        for tick in re.finditer("`", script.text):
            string = script.parent(script.node_at(tick.start()))
            if string and string.type == "template_string" and "${" not in script.source(string):
                text = Segment.cut(script.excerpt, string.start_byte + 1, string.end_byte - 1)
                found[string.id] = Excerpt([text])
    return list(found.values())
