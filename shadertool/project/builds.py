"""What a project's bundler does to a shader file before any script gets it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from shadertool.errors import InputError
from shadertool.extract.snippet import Snippet
from shadertool.glsl.code import Code
from shadertool.glsl.includes import IncludeRules
from shadertool.hosts.host import Host
from shadertool.hosts.packages import Packages
from shadertool.source.diagnostic import Diagnostic
from shadertool.source.files import Workspace
from shadertool.source.roots import project_root

_PLUGIN = "vite-plugin-glsl"
_OTHER_TOOL = re.compile(r"glsl|shader-loader|parcel|plugin.*shader")
_OWN_PLUGIN = re.compile(r"\b(?:transform|load)\s*[(:]|glslify")
_PLUGIN_OPTIONS = r"\bglsl\w*\(\s*\{((?:[^{}]|\{[^{}]*\})*)"


def include_rules(path: str, workspace: Workspace) -> IncludeRules:
    """The rules of vite-plugin-glsl, with the options in the project's Vite settings."""
    root = project_root(path, "", workspace)
    given = re.search(_PLUGIN_OPTIONS, _vite_settings(root, workspace), re.IGNORECASE)
    text = re.sub(r"(?:^|\s)//[^\r\n]*", "", given[1]) if given else ""
    options = dict(re.findall(r"""(\w+)\s*:\s*["'`]?([\w./-]*)""", text))
    return IncludeRules(
        os.path.join(root, options.get("root", "").lstrip("/")),
        options.get("defaultExtension", "glsl"),
        options.get("removeDuplicatedImports") == "true",
    )


def _vite_settings(root: str, workspace: Workspace) -> str:
    def read(files: Workspace) -> str:
        for name in files.names_in(root):
            with suppress(InputError):
                if name.startswith(("vite.config.", "astro.config.", "nuxt.config.")):
                    return files.read(os.path.join(root, name)).text
        return ""

    return workspace.once((_vite_settings, root), read)


def unexpanded_directives(
    snippet: Snippet, code: Code, host: Host, packages: Packages
) -> Iterator[Diagnostic]:
    """For a shader that a script hands to its engine as it gets it."""
    lexed, path, workspace = code.lexed, snippet.file.path, packages.workspace
    if snippet.patched or lexed.words.isdisjoint(("include", "glslify")):
        return
    listed = packages.listed(path)
    settings = _vite_settings(project_root(path, "", workspace), workspace)
    if any(map(_OTHER_TOOL.search, listed - {_PLUGIN})) or _OWN_PLUGIN.search(settings):
        return
    is_raw = snippet.delivery is not None and snippet.delivery.is_unbuilt
    for directive in lexed.directives:
        span, words = lexed.span(directive.first, directive.last), lexed.arguments(directive)
        is_a_file = directive.name == "include" and words[:1] != ["<"] and not host.own_preprocessor
        is_glslify = directive.name == "pragma" and words[:1] == ["glslify"] and "require" in words
        if is_a_file and is_raw:
            message = "the file is imported with `?raw`, so nothing expands this"
            hint = f"leave out `?raw`, and let {_PLUGIN} expand it"
        elif is_a_file and span.file is snippet.file and snippet.kind != "file":
            message = "nothing expands this in a script's string"
            hint = "import the file, and put its text in with `${...}`"
        elif is_glslify and (is_raw or "vite" in listed):  # the only bundler that we know so well
            message = "nothing in this project runs glslify on this shader"
            hint = f"install a plug-in for glslify, or write an `#include` for {_PLUGIN}"
        else:
            continue
        yield Diagnostic("unexpanded-directive", message, span, hint)
