"""A host's npm package in the user's project: its version, and its chunks of GLSL."""

import os
import re
from contextlib import suppress
from functools import lru_cache, partial
from itertools import takewhile
from typing import NamedTuple

from shadertool.errors import InputError
from shadertool.extract.extraction import extract
from shadertool.extract.snippet import Snippet
from shadertool.formats.suffixes import format_of
from shadertool.glsl.preprocess.directives import BadDirective
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.hosts.host import Host, conventions_of
from shadertool.source.excerpt import Excerpt, Segment
from shadertool.source.files import Workspace, folders_above
from shadertool.source.spelling import nearest
from shadertool.source.text import BOM, SourceFile


class Package(NamedTuple):
    folder: str
    version: str


class _Manifest(NamedTuple):
    name: str
    version: str
    dependencies: dict[str, str]


_NO_MANIFEST = _Manifest("", "", {})


class Packages:
    """Each answer holds for all the files of a folder."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def find(self, host: Host, path: str) -> Package | None:
        """The host's package, as Node would find it from the file."""
        return self._named(host.package, path) if host.package else None

    def is_used(self, host: Host, path: str) -> bool:
        """Whether the file's project lists the package, and has not only got it with another."""
        return host in self.used_among((host,), path)

    def used_among(self, hosts: tuple[Host, ...], path: str) -> list[Host]:
        return self._workspace.once(
            (_is_used, hosts, os.path.dirname(path)),
            lambda files: [each for each in hosts if each.package and _is_used(each, path, files)],
        )

    def name_of_own(self, path: str) -> str:
        """The name of the package that the file is in. It is empty if there is none."""
        key = _name_of_own, os.path.dirname(path)
        return self._workspace.once(key, partial(_name_of_own, path))

    def folder_of(self, name: str, path: str) -> str | None:
        package = self._named(name, path)
        return package.folder if package else None

    def version_for(self, host: Host, snippet: Snippet) -> str:
        """The version that a page asks a CDN for, or else the project's. Empty if not known."""
        if not host.package:
            return ""
        if snippet.container.find_in_context(f"/{host.package}@") >= 0:
            in_address = rf"/{re.escape(host.package)}@(\d+\.\d[\d.]*)/"
            if found := re.search(in_address, snippet.container.context):
                return found[1]
        package = self.find(host, snippet.file.path)
        return package.version if package and _is_version(package.version) else ""

    def chunk(self, host: Host, name: str, path: str) -> Lexed | None:
        """None if it is out of sight. Raises BadDirective if the name is misspelt."""
        package = self.find(host, path)
        if package is None or not re.fullmatch(r"[\w/-]+", name):
            return None
        forms = [os.path.join(package.folder, form) for form in host.chunks]
        for form in forms:
            if file := self._workspace.find(form.replace("{}", name)):
                return _chunk_in(file.path, file.text)
        # Applications register chunks of their own, so only a near miss is surely an error.
        for folder in map(os.path.dirname, forms):
            chunks = [each.partition(".")[0] for each in self._workspace.names_in(folder)]
            if meant := nearest(name, chunks):
                message = f"{host.title} has no chunk `{name}`; did you mean `{meant}`?"
                raise BadDirective(message, rule="missing-include")
        return None

    def _named(self, name: str, path: str) -> Package | None:
        key = _package, name, os.path.dirname(path)
        return self._workspace.once(key, partial(_package, name, path))


def _package(name: str, path: str, files: Workspace) -> Package | None:
    for above in folders_above(path):
        for folder in (os.path.join(above, "node_modules", name), above):
            if (manifest := _manifest_in(folder, files)).name == name:
                return Package(folder, manifest.version)
    # In a fresh clone it is only listed, and its chunks are out of sight.
    for above in folders_above(path):
        if name in (listed := _manifest_in(above, files).dependencies):
            return Package(os.path.join(above, "node_modules", name), listed[name])
    return None


def _is_used(host: Host, path: str, files: Workspace) -> bool:
    names, has_a_list = (host.package, *host.recognise.packages), False
    for above in takewhile(_is_outside_node_modules, folders_above(path)):
        manifest = _manifest_in(above, files)
        if manifest.name in names or not manifest.dependencies.keys().isdisjoint(names):
            return True
        has_a_list = has_a_list or bool(manifest.dependencies)
    is_installed = "node_modules" in os.path.abspath(path).split(os.sep)
    return not (has_a_list or is_installed) and Packages(files).find(host, path) is not None


def _name_of_own(path: str, files: Workspace) -> str:
    return next(filter(None, (_manifest_in(each, files).name for each in folders_above(path))), "")


def _manifest_in(folder: str, files: Workspace) -> _Manifest:
    return files.once((_read_manifest, folder), partial(_read_manifest, folder))


def _read_manifest(folder: str, files: Workspace) -> _Manifest:
    with suppress(InputError):  # npm could not read it either
        if file := files.find(os.path.join(folder, "package.json")):
            return _parse_manifest(file.text)
    return _NO_MANIFEST


def _is_outside_node_modules(folder: str) -> bool:
    return os.path.basename(folder) != "node_modules"


def version_numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)[:3]]


def _is_version(listed: str) -> bool:
    """Not `latest`, an address, or a range with no upper end."""
    return bool(re.fullmatch(r"[=^~v ]*\d[\w.+-]*", listed))


@lru_cache(maxsize=64)
def _parse_manifest(text: str) -> _Manifest:
    import json

    try:
        table = json.loads(text.removeprefix(BOM))
        kinds = ("peerDependencies", "devDependencies", "dependencies")
        listed = {name: str(each) for kind in kinds for name, each in table.get(kind, {}).items()}
        return _Manifest(str(table.get("name", "")), str(table.get("version")), listed)
    except (ValueError, AttributeError, RecursionError):
        return _NO_MANIFEST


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
