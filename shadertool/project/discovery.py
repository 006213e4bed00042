"""Which files a command works on."""

import os
import re
from collections.abc import Iterable

from shadertool.errors import InputError, Obstacle, UnreadableError
from shadertool.formats.suffixes import (
    SCRIPT_FORMATS,
    SUFFIXES,
    format_of,
    program_key,
    suffix_of,
)
from shadertool.js.script_files import is_minified
from shadertool.project.config import Configuration
from shadertool.project.listing import forget_listings
from shadertool.project.walking import Entry, Found, PassedOver, Walk
from shadertool.source.files import (
    Workspace,
    is_inside,
    relative_path,
)
from shadertool.source.text import SourceFile

_OBSTACLES: dict[Obstacle, str] = {"too-large": "too large", "binary": "not text"}
# In Shift-JIS, GBK and Big5, a character's second byte can be that of a backslash or a backtick.
_AMBIGUOUS_BYTE = r"""[\udc80-\udcff](?:`|\\[\r\n"'\\])"""


def discover(
    paths: Iterable[str],
    configuration: Configuration,
    unsaved: Iterable[str] = (),
    exclude_named: bool = False,
    hook: bool = False,
) -> Found:
    """The files at and under the paths.

    With `exclude_named`, the configuration's excludes hold even for files that are named. With
    `hook`, a program named the files, and each counts only as it would in a walk of `.`.
    """
    forget_listings()
    found, entries = Found(), dict[str, Entry]()
    offered = []
    for path in paths:
        if path in unsaved:
            entries[path] = Entry(path, None)
        elif hook and _is_file_below_here(path):
            offered.append(relative_path(path))
        elif os.path.isdir(path):
            for each, whole in Walk(configuration, found).files(path):
                entries.setdefault(whole, Entry(each, path))
        elif not os.path.exists(path):
            found.failures.append(f"{path}: there is no such file or folder")
        elif exclude_named and configuration.excludes(path):
            found.excluded += 1
        else:
            entries[os.path.abspath(path)] = Entry(os.path.normpath(path), None)
    if offered:
        for each, whole in Walk(configuration, found, only=offered).files("."):
            entries.setdefault(whole, Entry(each, "."))
    found.entries = list(entries.values())
    return found


def _is_file_below_here(path: str) -> bool:
    is_file = os.path.islink(path) or os.path.isfile(path)
    return is_file and is_inside(os.path.abspath(path), os.getcwd())


def grouped(entries: Iterable[Entry]) -> list[list[Entry]]:
    """Shader files of one stem stay together, so that their program is analysed once."""
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        is_shader = format_of(entry.path) == "glsl"
        groups.setdefault(program_key(entry.path) if is_shader else entry.path, []).append(entry)
    return list(groups.values())


def is_worth_reading(entry: Entry, workspace: Workspace, passed_over: list[PassedOver]) -> bool:
    """A file that is left out for anything but its kind is added to `passed_over`.

    Raises InputError for a file that was surely meant, and cannot be read.
    """
    try:
        file = workspace.read(entry.path)
    except UnreadableError as error:
        if _was_surely_meant(entry, error.obstacle):
            raise
        if format_of(entry.path):
            passed_over.append(PassedOver(entry.path, _OBSTACLES[error.obstacle]))
        return False
    if format_of(entry.path) == "shadertoy" and '"renderpass"' not in file.text:
        if entry.root is None:
            raise InputError(f"{entry.path}: is not a shader, nor an export from Shadertoy")
        return False
    if entry.root is not None and is_minified(file):
        passed_over.append(PassedOver(entry.path, "minified"))
        return False
    if format_of(entry.path) or workspace.overlay or _has_entry_point(file):
        _refuse_ambiguous_bytes(file)
        return True
    if entry.root is None:
        listed = ", ".join(f".{suffix}" for suffix in SUFFIXES)
        raise InputError(f"{entry.path}: is not a shader; shadertool reads {listed}")
    return False


def _refuse_ambiguous_bytes(file: SourceFile) -> None:
    """A script has the encoding of whichever page loads it."""
    if file.text.isascii() or format_of(file.path) not in SCRIPT_FORMATS:
        return
    found = re.search(_AMBIGUOUS_BYTE, file.text)
    if found and _has_entry_point(file):
        raise InputError(
            f"{file.path}:{file.position(found.start())[0]}: is not UTF-8, and the meaning of this"
            " line depends on which encoding it is; save the file as UTF-8"
        )


def _was_surely_meant(entry: Entry, obstacle: Obstacle) -> bool:
    if entry.root is None or obstacle == "inaccessible":
        return True
    if format_of(entry.path) == "glsl":
        return obstacle != "binary" or suffix_of(entry.path) in ("vert", "frag", "glsl")
    return obstacle == "encoding"


def _has_entry_point(file: SourceFile) -> bool:
    from shadertool.hosts.host import conventions_of

    return bool(conventions_of().entry_point.search(file.text))
