"""A host's npm package in the user's project: its version, and its chunks of GLSL."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from shadertool.extract.snippet import Snippet
from shadertool.hosts.host import Host
from shadertool.source.files import Workspace, folders_above
from shadertool.source.manifest import manifest_of


class Package(NamedTuple):
    folder: str  # empty if it is not installed
    version: str


class _Manifest(NamedTuple):
    name: str
    version: str
    dependencies: dict[str, str]


_NO_MANIFEST = _Manifest("", "", {})


class Packages:
    """Each answer holds for all the files of a folder."""

    def __init__(self, workspace: Workspace, asked: Mapping[str, str] | None = None) -> None:
        """`asked` has the version of a package that the user wants in place of the project's."""
        self.workspace, self._asked = workspace, asked or {}

    def find(self, host: Host, path: str) -> Package | None:
        """The host's package, as Node would find it from the file."""
        return self._named(host.package, path) if host.package else None

    def listed(self, path: str) -> frozenset[str]:
        """The packages that the manifests above the file depend on."""
        return self.workspace.once((_listed, os.path.dirname(path)), partial(_listed, path))

    def is_used(self, host: Host, path: str) -> bool:
        """Whether the file's project lists the package, and has not only got it with another."""
        return host in self.used_among((host,), path)

    def used_among(self, hosts: tuple[Host, ...], path: str) -> list[Host]:
        return self.workspace.once(
            (_is_used, hosts, os.path.dirname(path)),
            lambda files: [each for each in hosts if each.package and _is_used(each, path, files)],
        )

    def name_of_own(self, path: str) -> str:
        """The name of the package that the file is in. It is empty if there is none."""
        key = _name_of_own, os.path.dirname(path)
        return self.workspace.once(key, partial(_name_of_own, path))

    def folder_of(self, name: str, path: str) -> str | None:
        package = self._named(name, path)
        return package.folder or None if package else None

    def version_for(self, host: Host, snippet: Snippet) -> str:
        """The version that a page asks a CDN for, or else the project's. Empty if not known."""
        if not host.package:
            return ""
        container, delivery = snippet.container, snippet.delivery
        if host.package not in self._asked:
            if container.find_in_context(f"/{host.package}") >= 0:
                if found := version_in_address(host.package, container.context):
                    return found
            if delivery and delivery.version:
                return delivery.version
        package = self.find(host, snippet.file.path)
        return package.version.lstrip("=^~v ") if package and _is_version(package.version) else ""

    def _named(self, name: str, path: str) -> Package | None:
        version = self._asked.get(name, "")
        find = partial(_package_in, version) if version else _package
        return self.workspace.once(
            (_package, name, version, os.path.dirname(path)), partial(find, name, path)
        )


def _package_in(version: str, name: str, path: str, files: Workspace) -> Package:
    """That version may be installed under any name. If it is not, its files are out of sight."""
    wanted = version_numbers(version)
    for above in folders_above(path):
        modules = os.path.join(above, "node_modules")
        names = [name, *(each for each in files.names_in(modules) if name.split("/")[-1] in each)]
        for folder in (os.path.join(modules, each) for each in names):
            manifest = _manifest_in(folder, files)
            if manifest.name == name and version_numbers(manifest.version)[: len(wanted)] == wanted:
                return Package(folder, manifest.version)
    return Package("", version)


def _listed(path: str, files: Workspace) -> frozenset[str]:
    above = takewhile(_is_outside_node_modules, folders_above(path))
    return frozenset(name for each in above for name in _manifest_in(each, files).dependencies)


def _package(name: str, path: str, files: Workspace) -> Package | None:
    for above in folders_above(path):
        for folder in (os.path.join(above, "node_modules", name), above):
            if (manifest := _manifest_in(folder, files)).name == name:
                return Package(folder, manifest.version)
    # In a fresh clone it is only listed, and its chunks are out of sight.
    for above in folders_above(path):
        if name in (listed := _manifest_in(above, files).dependencies):
            return Package("", listed[name])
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
    table = manifest_of(folder, files)
    with suppress(AttributeError):  # a list of packages is no table
        kinds = ("peerDependencies", "devDependencies", "dependencies")
        listed = {name: str(each) for kind in kinds for name, each in table.get(kind, {}).items()}
        if table:
            return _Manifest(str(table.get("name", "")), str(table.get("version")), listed)
    return _NO_MANIFEST


def _is_outside_node_modules(folder: str) -> bool:
    return os.path.basename(folder) != "node_modules"


def version_in_address(package: str, text: str) -> str:
    """The version that the text asks a CDN for, if any."""
    before = rf"(?<![\w-]){re.escape(package)}(?:\.js)?(?:@\^?|/)"
    found = re.search(before + r"(?:(\d+(?:\.\d+)+)|r?(\d{2,3}))\b", text)  # `r128` is 0.128
    return (found[1] or f"0.{found[2]}") if found else ""


def version_numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)[:3]]


def _is_version(listed: str) -> bool:
    """Not `latest`, an address, or a range with no upper end."""
    return bool(re.fullmatch(r"[=^~v ]*\d[\w.+-]*", listed))
