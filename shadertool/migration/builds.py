"""Finds the edited files that a build made from other files of the project.

The next build would undo such edits. A file counts as built if something says so, and if the text
around one of its edits also stands in a file that may be its source.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from shadertool import limits
from shadertool.formats.suffixes import SCRIPT_FORMATS, format_of
from shadertool.glsl.preprocess.lexer import without_comments
from shadertool.migration.plan import PlannedEdit, Remark
from shadertool.project.config import shortest
from shadertool.source.files import all_files_under, relative_path

_OUTPUT_FOLDERS = {"dist", "build", "out", "output", "bundle", "bundles", "generated", "compiled"}
_SAYS_BUILT = re.compile(r"(?i)\b(?:auto-?)?generated\b|do not edit|sourceMappingURL=|__webpack_")
_BUILD_FILE = re.compile(
    r"(?i)package\.json|tsconfig\.json|(?:make|cake|rake|gulp|grunt|ever)file.*|.*\.config\.\w+"
    r"|.*\.(?:sh|py|rb|pl|php|bat|cmd|ps1|mk)|.*(?:build|bundle|compile|generate|make|pack).*\.[cm]?[jt]s"
)
_COMPILED_LANGUAGES = (".ts", ".tsx", ".jsx", ".coffee")
_WINDOW = 40  # letters and digits around an edit


class Builds:
    """The builds of the project in one root folder."""

    def __init__(self, root: str) -> None:
        self._root = os.path.realpath(root)
        self._texts: dict[str, str] = {}

    def doubts(self, steps: list[PlannedEdit], used: set[str]) -> Iterator[Remark]:
        """One remark for each edited file that is built. `used` are the files of the page."""
        by_file: dict[str, list[PlannedEdit]] = {}
        for step in steps:
            by_file.setdefault(os.path.realpath(step.file.path), []).append(step)
        for real, own in by_file.items():
            candidates = [each for each in self._may_be_sources(real) if each not in used]
            windows = [(e, _window(e, edit.start)) for e in own for edit in e.edits if candidates]
            for source in candidates:
                code = self._text(source)
                text = f"{_letters(code)} {_letters(without_comments(code))}"
                if shared := [e for e, window in windows if window and window in text]:
                    message = (
                        f"a build makes this file from {shortest(source)}, and would undo its"
                        " edits; make them in the sources, by hand or with --no-verify, and build"
                    )
                    yield shared[0].remark._replace(message=message)
                    break

    def _may_be_sources(self, real: str) -> list[str]:
        text, stem = self._text(real), os.path.splitext(os.path.basename(real))[0]
        others = [
            e for e in self._files if e != real and _may_hold_code(e) and not self._is_output(e)
        ]
        says_so = _SAYS_BUILT.search(text[:300] + text[-300:])
        if says_so or (self._is_output(real) and self._build_texts):
            return others
        name, folder = os.path.basename(real), os.path.basename(os.path.dirname(real))
        made = re.compile(
            rf"{re.escape(name)}|(?i:out\w*|dest|-o)\W+(?:__dirname\W+)?{re.escape(folder)}\b"
        )
        recipes = [e for path, e in self._build_texts.items() if made.search(e) and path != real]
        return [
            each
            for each in others
            if (
                real.endswith(".js")
                and os.path.basename(each) in [stem + e for e in _COMPILED_LANGUAGES]
            )
            or (
                any(self._is_named_in(each, recipe) for recipe in recipes)
                and self._is_a_part(each, real)
            )
        ]

    def _is_named_in(self, path: str, recipe: str) -> bool:
        folder = os.path.basename(os.path.dirname(relative_path(path, self._root)))
        names = filter(None, [os.path.basename(path), folder])
        return any(re.search(rf"(?<![\w-]){re.escape(each)}(?![\w-])", recipe) for each in names)

    def _is_a_part(self, source: str, real: str) -> bool:
        """A recipe names its inputs too. The output is the larger, or in another language."""
        is_alike = os.path.splitext(source)[1] == os.path.splitext(real)[1]
        is_smaller = os.path.getsize(source) < os.path.getsize(real)
        return is_smaller or not (is_alike or source.endswith((".js", ".html")))

    def _is_output(self, real: str) -> bool:
        return not _OUTPUT_FOLDERS.isdisjoint(relative_path(real, self._root).split(os.sep)[:-1])

    @cached_property
    def _build_texts(self) -> dict[str, str]:
        """The text of each file that is named like a recipe, or is a script that writes files."""
        return {
            each: self._text(each)
            for each in self._files
            if _BUILD_FILE.fullmatch(os.path.basename(each))
            or (each.endswith((".js", ".mjs", ".cjs")) and "writeFile" in self._text(each))
        }

    @cached_property
    def _files(self) -> list[str]:
        return list(islice(all_files_under(self._root), limits.PROJECT_FILES))

    def _text(self, path: str) -> str:
        """Only its ASCII matters here."""
        if path not in self._texts:
            try:
                with open(path, encoding="latin-1") as file:
                    self._texts[path] = file.read(limits.FILE_BYTES)
            except OSError:
                self._texts[path] = ""
        return self._texts[path]


def _may_hold_code(path: str) -> bool:
    is_code = format_of(path) in ("glsl", "html", "component", *SCRIPT_FORMATS)
    return is_code or path.endswith((".txt", *_COMPILED_LANGUAGES))


def _letters(text: str) -> str:
    """What is left of a text however it is quoted, indented or minified."""
    return re.sub(r"\\[nrt]|[^A-Za-z0-9]", "", text)


def _window(step: PlannedEdit, at: int) -> str:
    text = step.file.text
    before, after = _letters(text[max(at - 400, 0) : at]), _letters(text[at : at + 400])
    window = before[-_WINDOW // 2 :] + after[: _WINDOW // 2]
    return window if len(window) > _WINDOW // 2 else ""
