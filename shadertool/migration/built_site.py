"""The pages of a project that has a build. Their code is the sources that went into the bundles."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from shadertool.app.building import Build
from shadertool.app.description import AppOptions
from shadertool.app.running import AppRunner
from shadertool.formats.suffixes import SCRIPT_FORMATS, format_of
from shadertool.js.application import Application
from shadertool.migration.page import Page
from shadertool.migration.site import Website
from shadertool.project.config import Configuration, shortest
from shadertool.project.walking import Entry
from shadertool.source.files import Change, Workspace, as_stored, is_inside
from shadertool.source.text import SourceFile

if TYPE_CHECKING:
    from shadertool.browser.record import PageRun

_TOO_SMALL_TO_FIND = 600  # characters of a script that may leave no trace in a bundle


def website_of(
    entries: list[Entry], configuration: Configuration, asked: AppOptions, runner: AppRunner | None
) -> Website:
    """With no runner nothing is built, and the pages are those among the entries."""
    if runner is None:
        return Website(entries, configuration, asked.pages, asked.serve)
    app = runner.app
    entries = [each for each in entries if os.path.realpath(each.path) not in app.local.values()]
    if build := runner.build:
        return BuiltWebsite(entries, runner, build)
    pages = runner.pages if app.is_described else asked.pages
    return Website(entries, configuration, pages, app.serve or None)


class _WithoutOutputs(Workspace):
    def __init__(self, outputs: Collection[str]) -> None:
        super().__init__()
        self._outputs = outputs

    def find(self, path: str) -> SourceFile | None:
        return None if os.path.realpath(path) in self._outputs else super().find(path)


class BuiltWebsite(Website):
    """A page is named by its source, if it has one."""

    is_built = True

    def __init__(self, entries: list[Entry], runner: AppRunner, build: Build) -> None:
        own = [each for each in entries if os.path.realpath(each.path) not in build.outputs]
        self._runner, self._build = runner, build
        super().__init__(own, runner.configuration, root=runner.app.folder)
        self._workspace = _WithoutOutputs(build.outputs)
        self.pages = list(dict.fromkeys(map(self._source_page, runner.pages)))

    def _source_page(self, page: str) -> str:
        if source := self._runner.source_page(page):
            return shortest(source)
        built = Path(self._build.place_of(os.path.realpath(page)))
        self._workspace.overlay[os.path.abspath(page)] = built.read_text("utf-8", "replace")
        return page

    def page(self, path: str, run: PageRun | None = None, others: Iterable[str] = ()) -> Page:
        names_a_page = self._runner.app.named == self._runner.app.pages
        sources = {os.path.realpath(each.path) for each in self._runner.sources.files}

        def may_edit(real: str) -> bool:
            if real in self._entries:
                return self._is_named(real) and is_inside(real, self._runner.app.folder)
            return names_a_page and real in sources

        others = [*others, *self._entry_points(set(run.files) if run else set())]
        options = self._configuration.settings(path).options
        return Page(path, self._workspace, options, may_edit, others, run, is_bundled=True)

    def _entry_points(self, used: set[str]) -> Iterator[str]:
        """The small scripts that import what the page uses, and only hand things on."""
        sources = self._runner.sources
        for file in sources.files:
            if len(file.text) < _TOO_SMALL_TO_FIND and format_of(file.path) in SCRIPT_FORMATS:
                application = Application(file, self._workspace)
                application.own = sources.scripts_in(file)
                imported = {os.path.realpath(each.file.path) for each in application.scripts}
                if "getContext" not in file.text and not imported.isdisjoint(used):
                    yield file.path

    def bystanders(self, page: str, changes: list[Change], proved: list[str]) -> Iterator[str]:
        """The built pages that have no proof, though the changes alter a file that they load."""
        replaced = {each.path: as_stored(each.path, each.after) for each in changes}
        for served in self._runner.served_pages if changes else ():
            path = self._source_page(served)
            if path not in proved and self._runner.is_affected(served, replaced):
                yield path
