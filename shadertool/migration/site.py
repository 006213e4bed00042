"""The pages of one run, the files that belong to each, and which of those may be edited."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from shadertool.errors import InputError
from shadertool.fixes.fixed_source import load_fixed
from shadertool.formats.suffixes import SCRIPT_FORMATS, format_of, is_other_json
from shadertool.glsl import paste
from shadertool.js.script_files import is_library
from shadertool.migration.page import Page
from shadertool.project.config import Configuration, shortest
from shadertool.project.walking import Entry, files_and_outputs_under
from shadertool.source.files import Change, Workspace, is_inside
from shadertool.source.finding import Finding
from shadertool.source.roots import project_root

if TYPE_CHECKING:
    from shadertool.browser.record import PageRun


class Website:
    """The pages to migrate. One that was named brings the files that it loads, up to its root."""

    is_built = False

    def __init__(
        self,
        entries: list[Entry],
        configuration: Configuration,
        pages: Iterable[str] = (),
        root: str | None = None,
    ) -> None:
        self._configuration, self._root = configuration, root
        self._entries = {os.path.realpath(each.path): each for each in entries}
        own = [each.path for each in entries if format_of(each.path) == "html"]
        self.pages = list(dict.fromkeys(map(os.path.normpath, pages))) or own
        self.repaired: dict[str, str] = {}  # the texts, by real path
        self.repairs: dict[str, list[Finding]] = {}
        self._workspace: Workspace = Workspace()
        self._used_by: dict[str, set[str]] = {}
        self._files_under: dict[str, set[str]] = {}
        self.originals: dict[str, str] = {}  # of the repaired files
        for page in self.pages:
            if not os.path.isfile(page):
                raise InputError(f"{page}: there is no such page")
            if not is_inside(os.path.realpath(page), os.path.realpath(self.root_of(page))):
                raise InputError(f"{page}: is not in the served folder {self.root_of(page)}")

    def require_work(self, verify: bool) -> None:
        """Raises InputError if there is nothing that this run could do."""
        if not self.pages and not self.loose(set()):
            raise InputError("there is no page, script or shader to migrate")
        if verify and not self.pages:
            raise InputError(
                "there is no page to run as the proof; name one with --page,"
                " or make the edits unproved with --no-verify"
            )

    def has_page(self, path: str) -> bool:
        return os.path.realpath(path) in map(os.path.realpath, self.pages)

    def root_of(self, page: str) -> str:
        if self._root:
            return self._root
        root, entry = (
            project_root(os.path.realpath(page)),
            self._entries.get(os.path.realpath(page)),
        )
        is_wider = entry and entry.root and is_inside(root, os.path.realpath(entry.root))
        return entry.root if entry and entry.root and is_wider else root

    def page(self, path: str, run: PageRun | None = None, others: Iterable[str] = ()) -> Page:
        is_named = os.path.realpath(path) in self._entries and format_of(path) == "html"
        root = os.path.realpath(self.root_of(path))

        def may_edit(real: str) -> bool:
            if real in self._entries:
                return self._is_named(real) or is_inside(real, root)
            if not is_named or not is_inside(real, root) or self._is_excluded(real, root):
                return False
            # What Git ignores is built from something else, unless the page itself is ignored.
            tracked = self._not_ignored(root)
            is_unlisted = not format_of(real) or is_other_json(real)
            return real in tracked or is_unlisted or os.path.realpath(path) not in tracked

        options = self._configuration.settings(path).options
        return Page(path, self._workspace, options, may_edit, others, run)

    def _is_named(self, real: str) -> bool:
        """Whether it is really in the folder that was named, and not reached through a link."""
        return is_inside(real, os.path.realpath(self._entries[real].named))

    def _not_ignored(self, root: str) -> set[str]:
        if root not in self._files_under:
            self._files_under[root] = set(map(os.path.realpath, files_and_outputs_under(root)))
        return self._files_under[root]

    def _is_excluded(self, real: str, root: str) -> bool:
        place, is_folder = real, False
        while place != root:
            if self._configuration.excludes(place, is_folder):
                return True
            place, is_folder = os.path.dirname(place), True
        return False

    def repair(self, page: Page, is_broken: bool = False) -> bool:
        """Undoes paste damage, in memory, and in a broken page makes the other safe fixes too.

        False if there are none.
        """
        files = [each for each in page.files if page.is_editable(each) and format_of(each.path)]
        for file in files:
            real = os.path.realpath(file.path)
            if real in self.repairs:
                continue
            fixed = load_fixed(Entry(file.path, None), page.options, {})
            fixes = [each for each in fixed.fixes if os.path.realpath(each.path) == real]
            is_wanted = is_broken or any(each.rule in paste.RULES for each in fixes)
            self.repairs[real] = fixes if is_wanted else []
            if self.repairs[real]:
                self.originals[real] = fixed.originals[os.path.abspath(file.path)]
                self.repaired[real] = fixed.workspace.read(file.path).text
                self._workspace.overlay[os.path.abspath(file.path)] = self.repaired[real]
                self._workspace.seen.clear()
        return any(os.path.realpath(each.path) in self.repaired for each in files)

    def loose(self, used: set[str]) -> list[str]:
        """The scripts and shader files among the entries that are not in use."""
        found = []
        for real, entry in self._entries.items():
            if real not in used and format_of(entry.path) in ("glsl", "component", *SCRIPT_FORMATS):
                with suppress(InputError):
                    if not is_library(self._workspace.read(entry.path)):
                        found.append(entry.path)
        return found

    def read(self, path: str) -> str:
        return self._workspace.read(path).text

    def bystanders(self, page: str, changes: list[Change], proved: list[str]) -> Iterator[str]:
        """The other pages under this page's root that use one of the changed files."""
        changed = {os.path.realpath(each.path) for each in changes}
        ours = set(map(os.path.realpath, [*self.pages, *proved]))
        if changed <= ours:
            return
        for path in map(shortest, sorted(self._not_ignored(os.path.realpath(self.root_of(page))))):
            if format_of(path) == "html" and os.path.realpath(path) not in ours:
                if not changed.isdisjoint(self._files_of(path)):
                    yield path

    def _files_of(self, page: str) -> set[str]:
        if page not in self._used_by:
            self._used_by[page] = set()
            with suppress(InputError):
                self._used_by[page] = {os.path.realpath(e.path) for e in self.page(page).files}
        return self._used_by[page]
