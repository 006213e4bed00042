"""Finds the file in `node_modules` that a CDN would send for an address."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from shadertool.source.files import folders_above, names_in
from shadertool.source.manifest import manifest_of

_PACKAGE = r"(?P<name>(?:@[\w.-]+/)?\w[\w.-]*)(?:@(?P<version>[^/]+))?(?:/(?P<file>.*))?"
_LIBRARY = r"ajax/libs/(?P<name>\w[\w.-]*)/(?P<version>[^/]+)/(?P<file>.+)"
_PATHS = {
    "unpkg.com": _PACKAGE,
    "www.unpkg.com": _PACKAGE,
    "cdn.jsdelivr.net": f"npm/{_PACKAGE}",
    "ga.jspm.io": f"npm:{_PACKAGE}",
    "esm.sh": _PACKAGE,
    "esm.run": _PACKAGE,
    "cdn.skypack.dev": _PACKAGE,
    "cdnjs.cloudflare.com": _LIBRARY,
    "ajax.googleapis.com": _LIBRARY,
}
_MODULE_HOSTS = ("esm.sh", "esm.run", "cdn.skypack.dev")
_BUILD_FOLDERS = ("", "build", "dist", "lib")  # cdnjs has their files at the top
_BARE_IMPORT = re.compile(rb"""(\bfrom\s*["'])(@?\w[\w./-]*)(["'])""")


class PackageFile(NamedTuple):
    path: str
    data: bytes


def package_file(address: str, folder: str) -> PackageFile | None:
    """None unless that version of the package is installed in the folder or above it."""
    parts = urlsplit(address)
    host, path = parts.hostname or "", unquote(parts.path).lstrip("/")
    asked = re.fullmatch(_PATHS[host], path) if host in _PATHS else None
    if asked is None or "\0" in path or re.search(r"(?:^|/)\.|\\|//|(?<!^npm):", path):
        return None
    name, version, file = asked["name"], asked["version"] or "", asked["file"] or ""
    is_library = _PATHS[host] == _LIBRARY
    names = [name]
    if is_library:
        names += [re.sub(r"\.?js$", "", name), name.replace("-", ".")]
        version = re.sub(r"^r?(\d\d+)$", r"0.\1", version)  # three.js's r128 is 0.128
    for package, manifest in _installed(names, folder):
        if not _is_version(str(manifest.get("version")), version):
            continue
        wants_module = host in _MODULE_HOSTS or file == "+esm"
        if wants_module and file in ("", "+esm"):
            return _module_entry(package, manifest, path.removesuffix("+esm").rstrip("/"))
        file = file or _entry(manifest, "unpkg", "jsdelivr", "browser", "main")
        spellings = (file, file.replace(".min.", "."), f"{file}.js")
        for inner in _BUILD_FOLDERS if is_library else [""]:
            for each in spellings:
                if found := _read(os.path.join(package, inner, each)):
                    if host in _MODULE_HOSTS:
                        return found._replace(data=_with_addresses(found.data, name, version))
                    return found
    return None


def _installed(names: list[str], folder: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each copy of the package with its manifest, also under an alias such as `three-old`."""
    for above in (os.path.abspath(folder), *folders_above(folder)):
        modules = os.path.join(above, "node_modules")
        for each in dict.fromkeys([*names, *names_in(modules)]):
            if (manifest := manifest_of(os.path.join(modules, each))).get("name") in names:
                yield os.path.join(modules, each), manifest


def _is_version(installed: str, asked: str) -> bool:
    """Whether the address may mean it. `2`, `2.x` and `^2.1.0` leave the later numbers open."""
    numbers = re.sub(r"^[v^~]|\.x.*|^latest$", "", asked).split(".")
    if asked.startswith(("^", "~")):
        own, least = ([int(n) for n in re.findall(r"\d+", e)[:3]] for e in (installed, asked))
        fixed = 1 if asked[0] == "^" and numbers[0] != "0" else 2
        return own >= least and own[: len(least[:fixed])] == least[:fixed]
    return numbers == [""] or installed.split(".")[: len(numbers)] == numbers


def _entry(manifest: dict[str, Any], *keys: str) -> str:
    named = (manifest[key] for key in keys if isinstance(manifest.get(key), str))
    return str(next(named, "index.js")).removeprefix("./")


def _module_entry(package: str, manifest: dict[str, Any], path: str) -> PackageFile | None:
    """A module that passes on the package's main one, whose own imports start from its folder."""
    if "module" not in manifest and manifest.get("type") != "module":
        return None  # the CDN would convert it
    entry = _entry(manifest, "module", "main")
    if (found := _read(os.path.join(package, entry))) is None:
        return None
    target = json.dumps(f"/{path}/{entry}")
    text = f"export * from {target};"
    if re.search(rb"\bexport\s+default\b|\bas\s+default\b", found.data):
        text += f"export {{ default }} from {target};"
    return found._replace(data=text.encode())


def _with_addresses(module: bytes, name: str, version: str) -> bytes:
    """Such a CDN turns each import of a package into an address of its own."""

    def address(found: re.Match[bytes]) -> bytes:
        pinned = f"@{version}" if version and found[2].decode() == name else ""
        return found[1] + b"/" + found[2] + pinned.encode() + found[3]

    return _BARE_IMPORT.sub(address, module)


def _read(path: str) -> PackageFile | None:
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return PackageFile(path, file.read())
    return None
