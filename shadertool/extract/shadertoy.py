"""Shadertoy projects: the site's JSON export, and a folder of files that are named as its tabs.

Each tab with a `mainImage`, or the like, is one snippet, which starts with the Common tab.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from shadertool.errors import InputError
from shadertool.extract.snippet import Container, Snippet
from shadertool.extract.tabs import BUFFERS, COMMON, CUBE, IMAGE, SOUND, Channel, Tab, tab_name
from shadertool.source.excerpt import Excerpt, Segment
from shadertool.source.files import Workspace
from shadertool.source.text import BOM, SourceFile

# The site's own identifiers, as its export and its API give them.
_TAB_BY_ID = {
    **dict(zip(("4dXGR8", "XsXGR8", "4sXGR8", "XdfGR8"), BUFFERS, strict=True)),
    **dict(zip(("257", "258", "259", "260"), BUFFERS, strict=True)),
    "4dX3Rr": CUBE,
    "41": CUBE,
}
_SAMPLERS = {"cubemap": "samplerCube", "volume": "sampler3D"}
_ESCAPE = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.")
_TAB_SUFFIXES = (".glsl", ".frag", ".fs", ".fsh")


def is_export(text: str) -> bool:
    return bool(re.search(r'"renderpass"\s*:\s*\[', text))


def read_export(file: SourceFile, found: Container) -> None:
    """Raises InputError if it is meant as an export and cannot be read as one."""
    if not is_export(file.text):
        return
    projects = list(_projects(_parsed(file)))
    stem = os.path.splitext(os.path.basename(file.path))[0]
    for number, project in enumerate(projects, 1):
        name = stem if len(projects) == 1 else f"{stem}-{_identifier(project) or number}"
        tabs = _tabs(file, project["renderpass"], name)
        for tab in sorted(tabs.values(), key=lambda each: (each.name != IMAGE, each.name)):
            if tab.name != COMMON:
                # A container of its own, since a tab sees nothing of the others.
                alone = Container(file, found.conventions)
                snippet = Snippet(alone, _with_common(tab), "script", tab.name, "fragment", tab=tab)
                alone.snippets.append(snippet)
                found.snippets.append(snippet)


class _Placed(str):
    """A JSON string that knows where its text is."""

    start: int
    end: int


def _parsed(file: SourceFile) -> object:
    def parse_string(text: str, start: int, strict: bool) -> tuple[str, int]:
        value, after = json.decoder.scanstring(text, start, strict)  # type: ignore[attr-defined]
        placed = _Placed(value)
        placed.start, placed.end = start, after - 1
        return placed, after

    decoder: Any = json.JSONDecoder(strict=False)
    decoder.parse_string = parse_string
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    text = " " + file.text[1:] if file.text.startswith(BOM) else file.text
    try:
        return decoder.decode(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file.path}: this Shadertoy export is not valid JSON: {error}") from None


def _projects(value: object) -> Iterator[dict[str, Any]]:
    """The API wraps a project in `Shader`, and an export of several lists them."""
    if isinstance(value, list):
        yield from (project for each in value for project in _projects(each))
    elif isinstance(value, dict) and isinstance(value.get("renderpass"), list):
        yield value
    elif isinstance(value, dict):
        yield from _projects([value.get("Shader"), value.get("shaders")])


def _identifier(project: dict[str, Any]) -> str:
    info = project.get("info")
    return re.sub(r"\W", "", str(info.get("id", ""))) if isinstance(info, dict) else ""


def _tabs(file: SourceFile, passes: list[Any], project_name: str) -> dict[str, Tab]:
    tabs: dict[str, Tab] = {}
    by_id, inputs = dict(_TAB_BY_ID), {}
    for number, entry in enumerate(passes):
        where = f"{file.path}: `renderpass[{number}]`"
        if not isinstance(entry, dict) or not isinstance(entry.get("code"), _Placed):
            raise InputError(f"{where} has no `code`")
        outputs = [str(each.get("id")) for each in _tables(entry.get("outputs"))]
        name = _name_of(entry, outputs, tabs)
        if name is None or name in tabs:
            raise InputError(f"{where} is no tab that Shadertoy has, or is there twice")
        program = project_name if name == IMAGE else f"{project_name}-{name}"
        tabs[name] = Tab(name, file.path, program, tabs, code=_unescaped(file, entry["code"]))
        inputs[name] = _tables(entry.get("inputs"))
        if name in (*BUFFERS, CUBE):
            by_id |= dict.fromkeys(outputs, name)
    for name, tab in tabs.items():
        if any(str(each.get("channel")) not in ("0", "1", "2", "3") for each in inputs[name]):
            raise InputError(f"{file.path}: an input of {tab.title} has no `channel` from 0 to 3")
        tab.channels = [_channel(each, by_id) for each in inputs[name]]
        tab.samplers = {
            f"iChannel{each.number}": _SAMPLERS[each.kind]
            for each in tab.channels
            if each.kind in _SAMPLERS
        }
    return tabs


def _tables(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _name_of(entry: dict[str, Any], outputs: list[str], taken: dict[str, Tab]) -> str | None:
    kind, named = entry.get("type"), tab_name(str(entry.get("name")))
    if kind == "buffer":
        candidates = [*map(_TAB_BY_ID.get, outputs), named, *BUFFERS]
        return next((each for each in candidates if each in BUFFERS and each not in taken), None)
    if kind in (IMAGE, COMMON, SOUND):
        return str(kind)
    return CUBE if kind == "cubemap" else named


def _channel(entry: dict[str, Any], tab_by_id: dict[str, str]) -> Channel:
    kind = str(entry.get("type") or entry.get("ctype"))
    source = str(entry.get("filepath") or entry.get("src") or "")
    tab = tab_by_id.get(str(entry.get("id")))
    if (kind == "buffer" and tab in BUFFERS) or (kind == "cubemap" and tab == CUBE):
        source = str(tab)
    sampler = entry["sampler"] if isinstance(entry.get("sampler"), dict) else {}
    filter = sampler.get("filter")
    return Channel(
        int(entry["channel"]),
        kind,
        source,
        str(filter) if filter in ("nearest", "mipmap") else "linear",
        "repeat" if sampler.get("wrap") == "repeat" else "clamp",
        sampler.get("vflip", True) in (True, "true"),
        sampler.get("srgb") in (True, "true"),
    )


def _unescaped(file: SourceFile, string: _Placed) -> Excerpt:
    segments, done = [], string.start
    for escape in _ESCAPE.finditer(file.text, string.start, string.end):
        segments.append(Segment(file.text[done : escape.start()], file, done, escape.start()))
        segments.append(Segment(json.loads(f'"{escape[0]}"'), file, *escape.span()))
        done = escape.end()
    segments.append(Segment(file.text[done : string.end], file, done, string.end))
    return Excerpt(each._replace(escape=_as_json) for each in segments)


def _as_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


def _with_common(tab: Tab) -> Excerpt:
    common = tab.project.get(COMMON)
    assert tab.code
    if common is None or common.code is None:
        return tab.code
    before, last = common.code.segments, common.code.segments[-1]
    if common.path != tab.path:
        # A fix edits one file. Those of Common are found when that file itself is checked.
        before = [each._replace(escape=None) for each in before]
    line_end = Segment("\n", last.origin, last.end, last.end, None)
    return Excerpt([*before, line_end, *tab.code.segments])


def join_tabs(snippet: Snippet, workspace: Workspace) -> None:
    """Makes a shader file a tab, if it and its neighbours are named and written as tabs."""
    file = snippet.file
    stem, suffix = os.path.splitext(os.path.basename(file.path))
    name = tab_name(stem)
    if name in (None, COMMON) or _has_main(file.text):
        return
    paths = _tab_files(os.path.dirname(file.path), suffix, workspace) | {str(name): file.path}
    image = workspace.read(paths[IMAGE]) if IMAGE in paths else None
    if image is None or len(paths) == 1 or _has_main(image.text):
        return
    tabs: dict[str, Tab] = {}
    for each, path in paths.items():
        tabs[each] = Tab(each, path, os.path.splitext(os.path.basename(path))[0], tabs)
    texts = [file.text, image.text]
    if COMMON in tabs:
        common = workspace.read(paths[COMMON])
        texts.append(common.text)
        if not re.search(r"(?im)^[ \t]*#[ \t]*include\b.*\bcommon\b", file.text):
            tabs[COMMON].code = Excerpt.whole(common)
    if any("mainImage" in text for text in texts[1:]):
        snippet.tab = tabs[str(name)]
        snippet.tab.code = snippet.excerpt
        snippet.excerpt = _with_common(snippet.tab)


def _has_main(text: str) -> bool:
    return bool(re.search(r"(?m)^[ \t]*void\s+main\s*\(", text))


def _tab_files(folder: str, suffix: str, workspace: Workspace) -> dict[str, str]:
    """The file of each tab. If a tab has two, the one with this suffix wins."""
    names = sorted(workspace.names_in(folder), key=lambda name: name.endswith(suffix))
    found = {}
    for name in names:
        stem, ending = os.path.splitext(name)
        path = os.path.join(folder, name)
        if (tab := tab_name(stem)) and ending.lower() in _TAB_SUFFIXES and os.path.isfile(path):
            found[tab] = path
    return found
