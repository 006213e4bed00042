"""Finds the files that a change to some other files may break, so that a hook checks them too."""

import os
import re
from contextlib import suppress

from shadertool.errors import ShadertoolError
from shadertool.formats.marked_text import GLSL_WORD
from shadertool.formats.suffixes import format_of, split_name
from shadertool.project.config import Configuration
from shadertool.project.discovery import Entry, files_under
from shadertool.source.files import read_source

_SIGN_OF_GLSL = rf"{GLSL_WORD}|\bfloat\s+\w|#\s*(?:define|include)\b"
_END_OF_A_PATH = r"""(?:\.\w+)*["'`>)?;\r\n]"""


def possible_users(changed: list[Entry], configuration: Configuration) -> list[Entry]:
    """The files under the working folder that may include or import one of these, at any remove.

    This goes by names alone. Only a check of each shows whether it really does.
    """
    parts = [each.path for each in changed if _may_be_part_of_a_shader(each.path)]
    if not parts:
        return []
    named = {os.path.realpath(each.path) for each in changed}
    texts = {path: _text_of(path) for path in files_under(".") if format_of(path) != "markdown"}
    found = [path for path in texts if _has_prelude_among(named, path, configuration)]
    while parts:
        mention = _mention_of(parts)
        parts = [path for path, text in texts.items() if mention.search(text)]
        found += parts
        for path in parts:
            del texts[path]
    others = [path for path in dict.fromkeys(found) if os.path.realpath(path) not in named]
    return [Entry(path, ".") for path in others if not configuration.excludes(path)]


def _may_be_part_of_a_shader(path: str) -> bool:
    if format_of(path) in ("html", "markdown", "shadertoy"):
        return False
    return format_of(path) == "glsl" or bool(re.search(_SIGN_OF_GLSL, _text_of(path)))


def _mention_of(paths: list[str]) -> re.Pattern[str]:
    """A path may be written without its suffix, and an index by the name of its folder."""
    names = set()
    for path in paths:
        folder, stem = os.path.split(split_name(os.path.abspath(path))[0])
        names.update([stem, os.path.basename(folder)] if stem == "index" else [stem])
    return re.compile(f"(?:{'|'.join(map(re.escape, sorted(names)))}){_END_OF_A_PATH}")


def _has_prelude_among(files: set[str], path: str, configuration: Configuration) -> bool:
    with suppress(ShadertoolError):  # another folder's broken settings do not stop this commit
        prelude = configuration.settings(path).prelude_file
        return bool(prelude) and os.path.realpath(prelude) in files
    return False


def _text_of(path: str) -> str:
    with suppress(ShadertoolError):
        return read_source(path).text
    return ""
