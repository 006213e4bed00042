"""Runs an application: builds it if it has a build, and places what happened in its sources."""

from __future__ import annotations

import filecmp
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from shadertool.app.building import Announce, Build, BuildError, lines_to_add
from shadertool.app.description import App, AppOptions, describe
from shadertool.app.placing import Placer
from shadertool.app.scenarios import Scenario
from shadertool.app.sources import Sources
from shadertool.browser.draws import RecordedDraw
from shadertool.browser.record import PageRun
from shadertool.browser.session import DEFAULT_TIMEOUT, Browser, PageRunner, RunRequest
from shadertool.browser.site import PAGE_SUFFIXES, Hosting
from shadertool.errors import ConfigError, InputError
from shadertool.project.config import Configuration, shortest
from shadertool.project.walking import Found, Walk
from shadertool.source.files import Workspace, all_files_under, is_inside, relative_path
from shadertool.source.spelling import did_you_mean, listed
from shadertool.support import progress

_OF_A_REPORT = b"default-src 'none'; img-src data:;"  # the policy of our own pages


class ScenarioRun(NamedTuple):
    page: str  # from the served folder, with forward slashes
    scenario: str  # empty if the page's controls were tried
    run: PageRun

    @property
    def label(self) -> str:
        return f"{self.page} [{self.scenario}]" if self.scenario else self.page


class AppRunner(PageRunner):
    """A page is named by the path that it has in the project, or would have after a build."""

    def __init__(
        self,
        app: App,
        browser: Browser,
        configuration: Configuration,
        announce: Announce = lambda label, text: None,
    ) -> None:
        self.app, self.browser, self.configuration = app, browser, configuration
        self._announce = announce
        self._builds: dict[frozenset[tuple[str, bytes]], Placer | BuildError] = {}

    def __enter__(self) -> Self:
        if advice := lines_to_add(self.app):
            self._announce("note", advice)
        return self

    def __exit__(self, *_: object) -> None:
        for each in self._builds.values():
            if isinstance(each, Placer):
                each.build.close()

    @property
    def build(self) -> Build | None:
        """The build of the unchanged project. Raises BuildError."""
        return self._placer({}).build if self.app.build else None

    @cached_property
    def sources(self) -> Sources:
        return self._placer({}).sources if self.app.build else self._sources(set(), {})

    def _sources(self, outputs: set[str], replaced: Mapping[str, bytes]) -> Sources:
        texts = {path: data.decode(errors="replace") for path, data in replaced.items()}
        left_out = {*outputs, *self.app.local.values()}
        return Sources(self.app.folder, self.configuration, left_out, Workspace(texts))

    def _placer(self, replaced: Mapping[str, bytes]) -> Placer:
        key = frozenset(replaced.items())
        if key not in self._builds:
            try:
                build = Build(self.app, replaced, self._announce)
                self._builds[key] = Placer(build, self._sources(build.outputs, replaced))
            except BuildError as error:
                self._builds[key] = error
        if isinstance(found := self._builds[key], BuildError):
            raise found
        return found

    @cached_property
    def served_pages(self) -> list[str]:
        """Every page in the served folder, but for those that the configuration excludes."""
        if build := self.build:
            paths = [build.original_of(each) for each in all_files_under(build.root)]
        else:
            paths = [path for path, _ in Walk(None, Found()).files(self.app.root)]
        own = (shortest(each) for each in paths if each.lower().endswith(PAGE_SUFFIXES))
        shown = (each for each in own if "/." not in f"/{self.name_of(each)}")
        return [each for each in shown if not self.configuration.excludes(each)]

    @cached_property
    def pages(self) -> list[str]:
        """The pages that are to be run. Raises InputError if there is none."""
        app = self.app
        if app.pages:
            found = list(map(self._page_named, app.pages))
        elif app.build:
            found = self.served_pages
        else:
            named = list(map(os.path.realpath, app.named))
            under = (
                e
                for e in self.served_pages
                if any(is_inside(os.path.realpath(e), n) for n in named)
            )
            found = list(under) or self.served_pages
        named_by_scenarios = [os.path.join(app.root, e.page) for e in app.scenarios if e.page]
        if app.is_partial and not app.pages and len(named_by_scenarios) == len(app.scenarios) > 0:
            found = []
        if not (app.is_partial and app.pages):
            found = [*found, *map(self._page_named, named_by_scenarios)]
        if not found:
            raise InputError(f"there is no page to run in {relative_path(app.root)}")
        return list(dict.fromkeys(found))

    def choose_pages(self, names: Sequence[str]) -> None:
        """Runs only the pages with these names in the served folder."""
        self.app = self.app._replace(
            pages=tuple(os.path.join(self.app.root, each) for each in names)
        )
        vars(self).pop("pages", None)

    def _page_named(self, name: str) -> str:
        """A page may be named from the working folder, from the served one, or by its source."""
        build = self.build
        for path in map(os.path.realpath, (name, os.path.join(self.app.root, name))):
            is_served = is_inside(path, self.app.root) or not (build or self.app.serve)
            if is_served and os.path.isfile(build.place_of(path) if build else path):
                return shortest(path)
        for page in self.served_pages:
            if self.source_page(page) == os.path.realpath(name):
                return page
        close = did_you_mean(os.path.basename(name), map(self.name_of, self.served_pages))
        raise ConfigError(
            f"{shortest(name)}: there is no such page in {relative_path(self.app.root)}{close}"
        )

    def name_of(self, page: str) -> str:
        return relative_path(os.path.realpath(page), self.app.root).replace(os.sep, "/")

    def source_page(self, page: str) -> str | None:
        """The real path of the page that its author wrote. None if a build wrote all of it."""
        real = os.path.realpath(page)
        return build.template_of(build.place_of(real)) if (build := self.build) else real

    def scenarios_of(self, page: str) -> list[Scenario]:
        """One that names no page is for those that are listed, else for the index, else for all."""
        name = self.name_of(page)
        has_index = not self.app.pages and "index.html" in map(self.name_of, self.pages)
        is_main = name == "index.html" or not has_index
        return [
            each for each in self.app.scenarios if (each.page == name if each.page else is_main)
        ]

    def run_each(self, requests: Sequence[RunRequest]) -> Iterator[PageRun]:
        """A request with no steps gets all of the page's scenarios, or else tries its controls."""
        served = list(map(self._as_served, requests))
        runs = self.browser.run_each([each for each in served if isinstance(each, RunRequest)])
        for request, each in zip(requests, served, strict=True):
            if isinstance(each, BuildError):
                yield PageRun(request.page, failure=str(each))
                continue
            with progress.task(f"Running {request.page}"):
                run = next(runs)
            yield self._placed(run, request.page, request.replaced or {})

    def _as_served(self, request: RunRequest) -> RunRequest | BuildError:
        """The request for the browser, or why the replaced files do not build."""
        page, root, replaced, steps, device = request
        served = self._page_named(page) if self.app.build else page
        if steps is None and self.app.scenarios:
            steps = [step for each in self.scenarios_of(served) for step in each.steps] or None
        try:
            path, hosting = self._served(served, str(root), replaced or {})
        except BuildError as error:
            if not replaced:
                raise
            return error
        return RunRequest(path, hosting, None if hosting.is_built else replaced, steps, device)

    def is_affected(self, page: str, replaced: Mapping[str, bytes]) -> bool:
        """Whether a built page loads anything else once these files are replaced."""
        if not self._has_scripts(page):
            return False
        old, new = (self._placer(each).build for each in ({}, replaced))
        loaded = self.browser.run(*self._served(page, "", {}), steps=[]).files
        own = (each for each in loaded if is_inside(each, old.root))
        pairs = ((each, new.place_of(old.original_of(each))) for each in own)
        return not all(os.path.isfile(b) and filecmp.cmp(a, b, shallow=False) for a, b in pairs)

    def _served(self, page: str, root: str, replaced: Mapping[str, bytes]) -> tuple[str, Hosting]:
        """Where the browser finds the page."""
        app = self.app
        if not app.build:
            return page, Hosting(root or app.root, app.local, app.window)
        build = self._placer(replaced).build
        return build.place_of(os.path.realpath(page)), Hosting(
            build.root, app.local, app.window, True
        )

    def _placed(self, run: PageRun, page: str, replaced: Mapping[str, bytes]) -> PageRun:
        run.page = page
        if self.app.build:
            self._placer(replaced).place(run)
        return run

    def visits(self) -> list[tuple[str, Scenario | None]]:
        """Each page with each of its scenarios. Raises InputError if no page has a script."""
        found: list[tuple[str, Scenario | None]] = []
        for page in self.pages:
            found += [(page, each) for each in self.scenarios_of(page)]
            if not self.scenarios_of(page) and self._has_scripts(page):
                found.append((page, None))
        if not found:
            raise InputError(f"there is nothing to run: {listed(self.pages, 3)} has no script")
        return found

    def runs(self) -> Iterator[ScenarioRun]:
        visits = self.visits()
        requests = [RunRequest(page, "", steps=each and each.steps) for page, each in visits]
        runs = progress.track(self.run_each(requests), len(requests), "Running")
        for (page, scenario), run in zip(visits, runs, strict=True):
            yield ScenarioRun(self.name_of(page), scenario.name if scenario else "", run)

    def capture(
        self, page: str, scenario: Scenario | None
    ) -> tuple[PageRun, dict[int, list[RecordedDraw]]]:
        with progress.task(f"Running {page}"):
            run, draws = self.browser.capture(
                *self._served(page, "", {}), scenario.steps if scenario else None
            )
        return self._placed(run, page, {}), draws

    def _has_scripts(self, page: str) -> bool:
        with suppress(OSError):
            text = Path(self._served(page, "", {})[0]).read_bytes().replace(b"\0", b"").lower()
            has_code = any(each in text for each in (b"<script", b"<iframe", b"onload"))
            return has_code and _OF_A_REPORT not in text[:4096]
        return True


@contextmanager
def open_app(
    paths: Sequence[str],
    configuration: Configuration,
    asked: AppOptions,
    announce: Announce = lambda label, text: None,
) -> Iterator[AppRunner]:
    """The application that the paths belong to, with a browser. It is built when that is needed."""
    app = describe(paths, configuration, asked)
    with browser_for(asked) as browser, AppRunner(app, browser, configuration, announce) as runner:
        yield runner


def browser_for(asked: AppOptions) -> Browser:
    return Browser(asked.browser, asked.allow_network, asked.timeout or DEFAULT_TIMEOUT)
