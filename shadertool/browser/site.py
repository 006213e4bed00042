"""The files that a page may load: those under its root folder, some perhaps replaced."""

import mimetypes
import os
import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from shadertool.browser import cdn
from shadertool.errors import InputError
from shadertool.source.files import is_inside

# No server listens here, or could: the browser hands us each request.
ORIGIN = "http://shadertool.invalid"
WINDOW = (800, 600)
PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
_WASM = "application/wasm"  # which may not have a charset
# A new table, since the global one follows the machine's settings.
_TYPES = mimetypes.MimeTypes()
for _suffix, _type in {".xhtml": "application/xhtml+xml", ".webp": "image/webp"}.items():
    _TYPES.add_type(_type, _suffix)


class Content(NamedTuple):
    data: bytes
    media_type: str


class Hosting(NamedTuple):
    """How the pages of an application are served and shown."""

    root: str
    local: Mapping[str, str] = {}  # the file, or the folder, that stands in for an address
    window: tuple[int, int] = WINDOW
    is_built: bool = False


class ServedFolder:
    """The files that a page may load. Some may be replaced by texts in memory."""

    def __init__(self, hosting: str | Hosting, replaced: Mapping[str, bytes] | None = None) -> None:
        self.hosting = Hosting(hosting) if isinstance(hosting, str) else hosting
        root = self.hosting.root
        if not os.path.isdir(root):
            raise InputError(f"{root}: the root must be a folder")
        self.root = os.path.realpath(root)
        self._replaced = {os.path.realpath(path): data for path, data in (replaced or {}).items()}
        self.served: set[str] = set()
        self.missing: set[str] = set()

    def address_of(self, page: str) -> str:
        real = os.path.realpath(page)
        if real not in self._replaced and not os.path.isfile(real):
            raise InputError(f"{page}: there is no such page")
        if not is_inside(real, self.root):
            raise InputError(f"{page}: the page is not in the served folder, {self.root}")
        relative = os.path.relpath(real, self.root).replace(os.sep, "/")
        if _is_hidden(relative):
            raise InputError(
                f"{page}: a dot file or dot folder below the root is never served;"
                " rename it, or give the page's own folder as --serve"
            )
        return f"{ORIGIN}/{quote(os.fsencode(relative))}"

    def owns(self, address: str) -> bool:
        return address.startswith(f"{ORIGIN}/")

    def path_of(self, address: str) -> str | None:
        """The file at this address. It is None for a dot file, or a file outside the root."""
        relative = _relative(address)
        if not self.owns(address) or "\0" in relative or _is_hidden(relative):
            return None
        path, names = self.root, list(filter(None, relative.split("/")))
        # A build for GitHub Pages starts each address with the name of its repository.
        if self.hosting.is_built and names[1:] and not os.path.exists(os.path.join(path, names[0])):
            names = names[1:] if os.path.exists(os.path.join(path, *names[1:])) else names
        for name in names:
            path = os.path.join(path, _as_on_disk(path, name))
        real = os.path.realpath(os.path.join(path, "index.html") if os.path.isdir(path) else path)
        if "node_modules" in names and "node_modules" in real.split(os.sep):
            return real  # a package may be a link to where it is stored
        if not is_inside(real, self.root) or _is_hidden(os.path.relpath(real, self.root)):
            return None
        return real

    def load(self, address: str) -> Content | None:
        path = self.path_of(address)
        data = self._read(path) if path else None
        if path is None or data is None:
            self.missing.add(_relative(address))
            return None
        self.served.add(path)
        return _content(data, address, path)

    def stand_in_for(self, address: str) -> Content | None:
        """What answers another site's address: a file that was named for it, or a package's."""
        plain = address.partition("?")[0]
        for named, path in self.hosting.local.items():
            if named.endswith("/") and plain.startswith(named):
                below = unquote(plain.removeprefix(named))
                if _is_hidden(below) or re.search(r"[\0:\\]", below):
                    continue
                path = os.path.join(path, *below.split("/"))
            elif named not in (address, plain):
                continue
            if (data := self._read(path)) is not None:
                return _content(data, "", path)
        found = cdn.package_file(address, self.root)
        return found and _content(found.data, "", found.path)

    def scripts_with(self, pattern: re.Pattern[str]) -> list[str]:
        """The texts of the pages and scripts served so far that match, but for minified ones."""
        paths = (e for e in sorted(self.served) if e.endswith((*PAGE_SUFFIXES, ".js", ".mjs")))
        texts = ((self._read(e) or b"").decode(errors="replace") for e in paths if ".min." not in e)
        return [each for each in texts if pattern.search(each)]

    def _read(self, path: str) -> bytes | None:
        if path in self._replaced:
            return self._replaced[path]
        if not os.path.isfile(path):  # reading a pipe would never end
            return None
        try:
            with open(path, "rb") as file:
                return file.read()
        except OSError:
            return None


def _content(data: bytes, address: str, path: str) -> Content:
    media_type = _TYPES.guess_type(_relative(address))[0] or _TYPES.guess_type(path)[0]
    # Most servers say so, and a script such as p5 does not parse in the browser's default.
    charset = "; charset=utf-8" if media_type != _WASM and _is_utf_8(data) else ""
    return Content(data, (media_type or "text/plain") + charset)


def _is_hidden(relative: str) -> bool:
    """Whether the path has a dot file or a dot folder in it. Those hold secrets, as `.env` does."""
    return any(name.startswith(".") for name in re.split(r"[/\\]", relative))


def _is_utf_8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def _relative(address: str) -> str:
    return unquote(urlsplit(address).path, errors="surrogateescape").lstrip("/")


def _as_on_disk(folder: str, name: str) -> str:
    """A page that was written on Windows or macOS may spell a name in another case."""
    if os.path.lexists(os.path.join(folder, name)):
        return name
    try:
        return next((e for e in sorted(os.listdir(folder)) if e.lower() == name.lower()), name)
    except OSError:
        return name
