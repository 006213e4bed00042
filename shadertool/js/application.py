"""The scripts that run together: those of one page or one file, and the modules they import."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import unquote

from shadertool import limits
from shadertool.errors import InputError
from shadertool.formats.suffixes import SCRIPT_FORMATS, format_of
from shadertool.js.scopes import Scopes
from shadertool.js.script import Script
from shadertool.js.script_files import format_in, is_minified
from shadertool.js.script_tree import arguments_of, field, key_of, parts_of
from shadertool.source.excerpt import Excerpt
from shadertool.source.files import Workspace, relative_path
from shadertool.source.roots import project_root
from shadertool.source.text import SourceFile

if TYPE_CHECKING:
    from tree_sitter import Node


_ENDINGS = ("", ".js", ".ts", ".mjs", ".jsx", ".tsx", "/index.js", "/index.ts")
_WEBGL_WORDS = (
    *("shaderSource(", "shaderSource (", "UniformLocation", "AttribLocation"),
    *(f"{quote}{name}" for quote in "'\"`" for name in ("webgl", "experimental-webgl")),
)
_CODE_FORMATS = (*SCRIPT_FORMATS, "component")
_FOLDERS_UP_TO_THE_ROOT = 4
_ALIAS = re.compile(r"[@~#]/|\$lib/")
_ALIASED_FOLDERS = ("src", "", "app", "src/lib")


class Application:
    """Every file is read through the workspace, so the cache knows that a result depends on it."""

    def __init__(self, file: SourceFile, workspace: Workspace | None = None) -> None:
        """With no workspace, no other file is read."""
        self.file, self.workspace = file, workspace
        self.is_page = format_of(file.path) == "html"
        self.own: list[Script] = []  # in the file itself
        self.addresses: list[tuple[str, bool]] = []  # each `src`, and whether it is a module
        self.elements: dict[str, Excerpt] = {}  # the text of the page's `<script>`s, by id
        self.is_out_of_steps = False  # whether a search for a value has ever used up its budget
        self._modules: dict[str, Script] = {}
        self._scopes: dict[Script, Scopes] = {}

    def scopes(self, script: Script) -> Scopes:
        if script not in self._scopes:
            self._scopes[script] = Scopes(script)
        return self._scopes[script]

    @cached_property
    def _linked(self) -> list[Script | None]:
        return [
            self._script(self.fetched(address), is_module) for address, is_module in self.addresses
        ]

    @cached_property
    def loaded(self) -> list[Script]:
        """The file's own scripts, and those of the page's `<script src>` that we can read."""
        return list(dict.fromkeys([*self.own, *filter(None, self._linked)]))

    @property
    def scripts(self) -> list[Script]:
        """All the loaded scripts and the modules that they import, as far as the limit."""
        return self._with_imports[0]

    def add(self, scripts: list[Script]) -> None:
        """Adds scripts that were found inside the others. Do so before any value is followed."""
        self._with_imports[0].extend(scripts)

    @property
    def is_all_in_sight(self) -> bool:
        """Whether there is no package, remote script or library that we have not read."""
        return self._with_imports[1] and all(self._linked)

    @property
    def is_a_whole_page(self) -> bool:
        """Whether we have read every script that can run beside this one."""
        return self.is_page and self.is_all_in_sight

    @property
    def calls_webgl(self) -> bool:
        """Whether it may be worth following its calls. In a bundle the steps only run out."""
        return not self.is_bundle and self._mentions_webgl

    @property
    def is_past_a_limit(self) -> bool:
        """Whether calls of WebGL were left unfollowed. Ask once they have been looked for."""
        return (self.is_bundle or self.is_out_of_steps) and self._mentions_webgl

    @property
    def is_bundle(self) -> bool:
        return len(self.file.text) > limits.FOLLOWED_SCRIPT_BYTES and not self.is_page

    @cached_property
    def _mentions_webgl(self) -> bool:
        return any(word in each.text for each in self.loaded for word in _WEBGL_WORDS)

    @cached_property
    def _with_imports(self) -> tuple[list[Script], bool]:
        found, is_complete = dict.fromkeys(self.loaded), True
        level = self.loaded
        while level:
            wanted = [(each, name) for each in level for name in _imported_by(each)]
            if len(found) + len({name for _, name in wanted}) > limits.MODULES:
                return list(found), False
            files = [self.imported(script, name) for script, name in wanted]
            code = [each for each in files if not each or format_of(each.path) in _CODE_FORMATS]
            modules = [self._script(each, is_module=True) for each in code]
            is_complete &= all(modules)
            level = [each for each in dict.fromkeys(modules) if each and each not in found]
            found |= dict.fromkeys(level)
            if level and not any(word in each.text for each in found for word in _WEBGL_WORDS):
                return list(found), False  # an engine's modules, far from WebGL itself
        return list(found), is_complete

    def module(self, script: Script, specifier: str) -> Script | None:
        return self._script(self.imported(script, specifier), is_module=True)

    def imported(self, script: Script, specifier: str) -> SourceFile | None:
        """The file that an import names, without a bundler's `raw-loader!` or `?raw`."""
        name = specifier.rpartition("!")[2].partition("?")[0]
        if specifier.endswith(("?url", "?worker")):
            return None
        folder = os.path.dirname(script.file.path)
        if name.startswith(("./", "../")):
            return self._first(import_spellings(os.path.normpath(os.path.join(folder, name))))
        alias = _ALIAS.match(name)
        if not (self.workspace and (alias or format_of(name) == "glsl")):
            return None
        # What an alias stands for is up to the bundler. It is nearly always one of these folders.
        root = project_root(script.file.path, "", self.workspace)
        root = root if os.path.isabs(folder) else relative_path(root)
        rest = name[alias.end() :] if alias else name.lstrip("@~#$")
        places = (os.path.normpath(os.path.join(root, each, rest)) for each in _ALIASED_FOLDERS)
        return self._first([path for each in places for path in import_spellings(each)])

    def fetched(self, address: str) -> SourceFile | None:
        """The file at an address in the page. The site's root is taken to be a folder above it."""
        name = unquote(address.strip().partition("#")[0].partition("?")[0])
        if not name or ":" in name or name.startswith("//"):
            return None
        folder = os.path.dirname(self.file.path)
        ups = range(_FOLDERS_UP_TO_THE_ROOT if name.startswith("/") else 1)
        places = (os.path.join(folder, "../" * up, name.lstrip("/")) for up in ups)
        return self._first(list(map(os.path.normpath, places)))

    def _first(self, paths: list[str]) -> SourceFile | None:
        if self.workspace is None or "\0" in paths[0]:
            return None
        try:
            return next(filter(None, map(self.workspace.find, paths)), None)
        except InputError:
            return None  # it is reported when it is checked itself

    def _script(self, file: SourceFile | None, is_module: bool) -> Script | None:
        dialect = format_in(file) if file else None
        if file is None or dialect is None or dialect not in SCRIPT_FORMATS:
            return None
        path = os.path.abspath(file.path)
        if path == os.path.abspath(self.file.path) and self.own:
            return self.own[0]
        if path not in self._modules:
            if len(file.text) > limits.FOLLOWED_SCRIPT_BYTES or is_minified(file):
                return None
            self._modules[path] = Script(file, Excerpt.whole(file), dialect, is_module)
        return self._modules[path]


def import_spellings(name: str) -> list[str]:
    """The files that an import of this name may mean, in the order in which they are tried."""
    found = [name + ending for ending in _ENDINGS]
    if name.endswith(".js"):  # TypeScript imports a file by the name that it compiles to
        found += [name.removesuffix(".js") + ending for ending in (".ts", ".tsx")]
    return found


def specifier_of(node: Node) -> str:
    """What an `import`, an `export ... from`, a `require()` or an `import()` names."""
    source = field(node, "source") or next(iter(arguments_of(node)), None)
    return key_of(source) if source and source.type == "string" else ""


def _imported_by(script: Script) -> Iterator[str]:
    if "import" in script.text or "export" in script.text:
        statements = (each for each in parts_of(script.root) if field(each, "source"))
        yield from map(specifier_of, statements)
        yield from map(specifier_of, script.calls("import"))
    yield from map(specifier_of, script.calls("require"))
