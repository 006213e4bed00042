"""Starts the browser, and runs pages in it."""

from __future__ import annotations

import asyncio
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar

from shadertool.browser import coverage, draws, visit
from shadertool.browser.comparison import RunComparison, compare, differs_from_itself
from shadertool.browser.devices import LimitedDevice
from shadertool.browser.finding import NoBrowser, find_browser
from shadertool.browser.record import PageRun
from shadertool.browser.site import ORIGIN, Hosting, ServedFolder
from shadertool.browser.steps import UserAction, by_scenario, is_scenario
from shadertool.browser.tab import BrowserTab, PageFailed, injected_script
from shadertool.support.parallel import cores

if TYPE_CHECKING:
    from playwright import async_api

T = TypeVar("T")
DEFAULT_TIMEOUT = 60.0
NO_SANDBOX = "SHADERTOOL_NO_SANDBOX"
# One page keeps little more than one core busy. Each page that runs has a Chromium to itself.
_MOST_PAGES_AT_ONCE = 4
_PAGES_IN_A_ROUND = 16
# This list replaces Playwright's. The browser's own toolbar would cost as much as a page does.
_DISABLED_FEATURES = """AvoidUnnecessaryBeforeUnloadCheckSync DestroyProfileOnBrowserClose
    HttpsFirstBalancedModeAutoEnable HttpsUpgrades MediaRouter NetworkTimeServiceQuerying
    OptimizationHints PaintHolding PreconnectToSearch Translate InitialWebUI PreloadTopChromeWebUI
    SpareRendererForSitePerProcess WebUIOmniboxAimPopup WebUIOmniboxFullPopup WebUIOmniboxPopup"""
_FLAGS = (
    f"--disable-features={','.join(_DISABLED_FEATURES.split())}",
    # Drawing in software gives the same pictures on every machine, and needs no display.
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-accelerated-2d-canvas",
    "--disable-gpu-compositing",
    "--autoplay-policy=no-user-gesture-required",
    f"--unsafely-treat-insecure-origin-as-secure={ORIGIN}",
)
# Playwright hands us only HTTP requests. These stop the rest: WebSocket, WebTransport, WebRTC,
# shared workers and preconnects. Even a numeric address goes through the resolver.
_OFFLINE_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)


class RunRequest(NamedTuple):
    """The arguments of `PageRunner.run`."""

    page: str
    root: str | Hosting
    replaced: Mapping[str, bytes] | None = None
    steps: Sequence[UserAction] | None = None
    device: LimitedDevice | None = None


class PageRunner(ABC):
    """What can run a page with some files replaced: a browser, or one behind a build."""

    @abstractmethod
    def run_each(self, requests: Sequence[RunRequest]) -> Iterator[PageRun]:
        """The runs, in the order of the requests. Several may be made at once."""

    def run(
        self,
        page: str,
        root: str | Hosting = "",
        replaced: Mapping[str, bytes] | None = None,
        steps: Sequence[UserAction] | None = None,
        device: LimitedDevice | None = None,
    ) -> PageRun:
        """Loads the page and does these steps or, with none given, tries each of its controls.

        `replaced` gives other contents for some files. Nothing is written.
        """
        [run] = self.run_each([RunRequest(page, root, replaced, steps, device)])
        return run

    def verify(
        self,
        before: PageRun,
        root: str,
        replaced: Mapping[str, bytes],
        replaced_before: Mapping[str, bytes] | None = None,
        device: LimitedDevice | None = None,
        after: PageRun | None = None,
    ) -> RunComparison:
        """Whether the page does the same in the steps of `before`, with these files replaced.

        `after` is that second run, if it has been made already.
        """

        def again(files: Mapping[str, bytes] | None) -> PageRun:
            return self.run(before.page, root, files, before.steps, device)

        after = before if before.failure else after or again(replaced)
        comparison = compare(before, after, bool(device))
        if comparison.verdict == "different":
            return differs_from_itself(comparison, again(replaced_before))
        return comparison


class Browser(PageRunner):
    """Chromium. A page has `timeout` seconds to load, and as long for each frame."""

    def __init__(
        self,
        executable: str | None = None,
        allow_network: bool = False,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> None:
        self.executable = find_browser(executable)
        self._allow_network = allow_network
        self.timeout = timeout
        self._loop = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._playwright: async_api.Playwright | None = None
        self._idle: list[async_api.Browser] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        try:
            if self._playwright:
                self._wait_for(self._playwright.stop())  # which closes the browser
        finally:
            self._playwright, self._idle = None, []
            _outside_any_loop(self._loop.close)

    def version(self) -> str:
        self._idle.append(self._wait_for(self._idle_chromium()))
        return self._idle[-1].version

    def run_each(self, requests: Sequence[RunRequest]) -> Iterator[PageRun]:
        # No page is left open while the caller works, since its time would run out unattended.
        for start in range(0, len(requests), _PAGES_IN_A_ROUND):
            yield from self._wait_for(self._run_all(requests[start : start + _PAGES_IN_A_ROUND]))

    async def _run_all(self, requests: Sequence[RunRequest]) -> list[PageRun]:
        turns = asyncio.Semaphore(min(cores(), _MOST_PAGES_AT_ONCE))

        async def in_turn(request: RunRequest) -> PageRun:
            async with turns:
                return await self._run(request)

        self._idle.append(await self._idle_chromium())  # so that a failure to start is raised once
        runs = await asyncio.gather(*map(in_turn, requests))
        for at, run in enumerate(runs):
            if run.failure and len(runs) > 1:  # the others may have taken its time or memory
                runs[at] = await self._run(requests[at])
        return runs

    async def _run(self, request: RunRequest) -> PageRun:
        page, root, replaced, steps, device = request
        script = injected_script(*visit.USE_PARTS)
        if device:
            script += (
                f"window[Symbol.for('shadertool')].control.playDevice?.(...{json.dumps(device)});"
            )
        is_built = isinstance(root, Hosting) and root.is_built
        wants_coverage = not device and (steps is None or is_scenario(steps) or is_built)

        async def visited(play: draws.Play, query: str) -> PageRun:
            site = ServedFolder(root, replaced)
            return await self._visit(page, site, script, play, wants_coverage, query)

        return await _played(visited, steps, is_brief=bool(device))

    def capture(
        self, page: str, root: str | Hosting, steps: Sequence[UserAction] | None = None
    ) -> tuple[PageRun, dict[int, list[draws.RecordedDraw]]]:
        """A run of one scenario or of the controls, and each program's draws by its index."""
        found: dict[int, list[draws.RecordedDraw]] = {}
        script = injected_script(*draws.SCRIPT_PARTS)

        async def visited(inner: draws.Play, query: str) -> PageRun:
            play = partial(
                draws.play, visit_page=inner, draws=found, in_scenario=is_scenario(steps)
            )
            return await self._visit(page, ServedFolder(root), script, play, False, query)

        return self._wait_for(_played(visited, steps, is_brief=False)), found

    def _wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        return _outside_any_loop(partial(self._loop.run, work))

    async def _visit(
        self,
        page: str,
        site: ServedFolder,
        script: str,
        play: draws.Play,
        wants_coverage: bool,
        query: str,
    ) -> PageRun:
        from playwright.async_api import Error

        address, run = site.address_of(page) + query, PageRun(page)
        width, height = site.hosting.window
        tab = BrowserTab(site, self._allow_network, self.timeout)
        chromium = await self._idle_chromium()
        try:
            context = await chromium.new_context(
                viewport={"width": width, "height": height},
                locale="en-US",
                timezone_id="UTC",
                service_workers="block",
                accept_downloads=False,
            )
            if self._allow_network:
                with suppress(Error):  # an older browser has no such permission, and needs none
                    await context.grant_permissions(["local-network-access"])
            await tab.open(context, script)
            if wants_coverage:
                await coverage.start(tab)
            await tab.load(address)
            await play(tab, run)
            if wants_coverage:
                run.coverage = await coverage.collect(tab)
            await tab.in_time(context.close())
            self._idle.append(chromium)
        except (PageFailed, Error) as error:
            run.failure = str(error).partition("\n")[0]
            if is_scenario(run.steps):
                run.failure += f", at {run.steps[-1]} in the scenario `{run.steps[0].value}`"
            elif run.steps:
                run.failure += f", after {run.steps[-1]}"
            # A shader that never ends holds the GPU process, which the next page would need.
            with suppress(Error):
                await chromium.close()
        run.files, run.missing = sorted(site.served), sorted(site.missing)
        run.refused = sorted(tab.refused)
        return run

    async def _idle_chromium(self) -> async_api.Browser:
        """One that is not in use. The caller gives it back to `_idle`."""
        from playwright.async_api import Error, async_playwright

        while self._idle:
            if (chromium := self._idle.pop()).is_connected():
                return chromium
        self._playwright = self._playwright or await async_playwright().start()
        flags = [*_FLAGS, *(() if self._allow_network else _OFFLINE_FLAGS)]
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # for whom Chromium has no sandbox
        has_sandbox = not is_root and os.environ.get(NO_SANDBOX) != "1"
        try:
            return await self._playwright.chromium.launch(
                executable_path=self.executable,
                args=flags,
                chromium_sandbox=has_sandbox,
                handle_sigint=False,
            )
        except Error as error:
            cause = error.message.partition("\n")[0]
            message = f"{self.executable} does not start as Chromium, Chrome or Edge: {cause}"
            if has_sandbox:
                message += (
                    ". Its sandbox cannot start in some containers; if you trust the pages,"
                    f" set {NO_SANDBOX}=1 to run them without it"
                )
            raise NoBrowser(message) from None


async def _played(
    visited: Callable[[draws.Play, str], Awaitable[PageRun]],
    steps: Sequence[UserAction] | None,
    is_brief: bool,
) -> PageRun:
    """Each scenario among the steps gets a visit of its own, and their runs become one."""
    if steps and is_scenario(steps):
        first, *rest = [
            await visited(partial(visit.follow, steps=e), e[0].target) for e in by_scenario(steps)
        ]
        for each in rest:
            first.extend(each)
        return first
    run = await visited(partial(visit.use, steps=steps, avoided=(), is_brief=is_brief), "")
    if run.failure and run.steps and steps is None:  # such as a button for a very long render
        avoided = [run.steps[-1]._replace(runs_frames=True, delay=None)]
        return await visited(partial(visit.use, steps=None, avoided=avoided, is_brief=is_brief), "")
    return run


def _outside_any_loop(action: Callable[[], T]) -> T:
    """A notebook has an event loop running, and a thread can run only one."""
    if not _has_running_loop():
        return action()
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(action).result()


def _has_running_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
