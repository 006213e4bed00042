"""Finds the files that a change to some other files may break, so that a hook checks them too."""

import os
import re
from contextlib import suppress

from shadertool.errors import ShadertoolError
from shadertool.formats.prose import GLSL_WORD
from shadertool.formats.suffixes import format_of
from shadertool.glsl.includes import walk
from shadertool.project.config import Configuration
from shadertool.project.index import ProjectIndex
from shadertool.project.walking import Entry, files_under
from shadertool.source.files import Workspace, read_source

_SIGN_OF_GLSL = rf"{GLSL_WORD}|\bfloat\s+\w|#\s*(?:define|include)\b"


def possible_users(changed: list[Entry], configuration: Configuration) -> list[Entry]:
    """The files under the working folder that may include or import one of these, at any remove.

    This goes by names alone. Only a check of each shows whether it really does.
    """
    parts = [each.path for each in changed if _may_be_part_of_a_shader(each.path)]
    if not parts:
        return []
    named = {os.path.realpath(each.path) for each in changed}
    paths = {os.path.abspath(path): path for path in files_under(".")}
    index = ProjectIndex([*paths, *parts], Workspace())
    users = set(walk(list(map(os.path.abspath, parts)), index.naming))
    others = [
        path
        for whole, path in paths.items()
        if whole in users or _has_prelude_among(named, path, configuration)
        if os.path.realpath(path) not in named
    ]
    return [Entry(path, ".") for path in others if not configuration.excludes(path)]


def _may_be_part_of_a_shader(path: str) -> bool:
    if format_of(path) in ("html", "markdown", "shadertoy"):
        return False
    return format_of(path) == "glsl" or bool(re.search(_SIGN_OF_GLSL, _text_of(path)))


def _has_prelude_among(files: set[str], path: str, configuration: Configuration) -> bool:
    with suppress(ShadertoolError):  # another folder's broken settings do not stop this commit
        prelude = configuration.settings(path).prelude_file
        return bool(prelude) and os.path.realpath(prelude) in files
    return False


def _text_of(path: str) -> str:
    with suppress(ShadertoolError):
        return read_source(path).text
    return ""
