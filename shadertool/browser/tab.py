"""One open page, whose requests and clock we control."""

from __future__ import annotations

import asyncio
import json
import time
from collections.abc import Awaitable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from shadertool.browser.site import ServedFolder

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext, ConsoleMessage, Request, Route

T = TypeVar("T")
OWN_SCRIPT = "shadertool-call"  # the address that our calls have in the browser
FRAME = 1000 / 60  # milliseconds
_PARTS = "hooks clock loading problems contexts programs storage canvases control".split()
_REQUEST_PATIENCE = 10.0  # seconds; a stream never finishes
_LOADING_ROUNDS = 50  # each file that asks for another takes one


class PageFailed(Exception):
    """The page cannot be run any further."""


@cache
def injected_script(*more_parts: str) -> str:
    folder = Path(__file__).with_name("injected")
    parts = [(folder / f"{name}.js").read_text("utf-8") for name in (*_PARTS, *more_parts)]
    return "(() => {\n" + "\n".join(parts) + "\n})();"


class BrowserTab:
    def __init__(self, site: ServedFolder, allow_network: bool, timeout: float) -> None:
        self.site = site
        self.refused: set[str] = set()
        self.webgl_warnings: list[str] = []
        self._allow_network = allow_network
        self._timeout = timeout
        self._unfinished: set[str] = set()
        self._requests = 0
        self._is_open = False
        self.is_read_only = False  # whether requests that may change a server's data are refused

    async def open(self, context: BrowserContext, script: str) -> None:
        await context.add_init_script(script)
        await context.route("**/*", self._answer)
        self.page = await context.new_page()
        self._crashed: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.page.once("crash", lambda _: self._crashed.set_result(None))
        self.page.on("console", self._hear)
        self.page.on("websocket", lambda socket: self.note_refusal(socket.url))
        # Requests and results come in order on one session, so no request is missed.
        self._session = await context.new_cdp_session(self.page)
        self._session.on("Network.requestWillBeSent", self._request_began)
        for event in ("Network.loadingFinished", "Network.loadingFailed"):
            self._session.on(event, lambda event: self._unfinished.discard(event["requestId"]))
        await self._session.send("Network.enable")

    async def load(self, address: str) -> None:
        await self.in_time(self.page.goto(address, timeout=0))
        await self.settle()

    async def in_time(self, work: Awaitable[T]) -> T:
        task = asyncio.ensure_future(work)
        either: list[asyncio.Future[Any]] = [task, self._crashed]
        try:
            await asyncio.wait(either, timeout=self._timeout, return_when=asyncio.FIRST_COMPLETED)
            if task.done():
                return task.result()
        finally:
            task.cancel()  # also on Ctrl-C
        if self._crashed.done():
            raise PageFailed("it crashed the browser's tab")
        raise PageFailed(f"it did not answer for {self._timeout:g} seconds")

    async def send(self, method: str, **parameters: object) -> Any:
        """Sends a command of Chromium's DevTools protocol."""
        return await self.in_time(self._session.send(method, parameters))

    async def call(self, name: str, *arguments: object) -> Any:
        """Calls a function of injected/control.js."""
        expression = f"window[Symbol.for('shadertool')].control.{name}(...{json.dumps(arguments)})"
        expression += f"\n//# sourceURL={OWN_SCRIPT}"
        answer = await self.send(
            "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
        )
        if details := answer.get("exceptionDetails"):
            cause = details.get("exception", {}).get("description", details["text"])
            raise PageFailed(f"it could not be watched: {cause.splitlines()[0]}")
        return answer["result"].get("value")

    async def step(self, milliseconds: float) -> None:
        """Moves the clock on, and draws one frame."""
        await self.call("step", milliseconds)
        await self.settle()

    async def settle(self) -> None:
        """Waits, with the clock stopped, until the page has all that it asked for."""
        for _ in range(_LOADING_ROUNDS):
            deadline = time.monotonic() + _REQUEST_PATIENCE
            while self._unfinished and time.monotonic() < deadline:
                await asyncio.sleep(0.005)
            self._unfinished.clear()
            requests = self._requests
            await self.call("settle")
            if requests == self._requests:
                return

    def _request_began(self, event: dict[str, Any]) -> None:
        # The end of a worker's own script is told only to the worker.
        if event["loaderId"] and event.get("type") not in ("Media", "EventSource"):
            self._unfinished.add(event["requestId"])
            self._requests += 1

    async def _answer(self, route: Route) -> None:
        request = route.request
        if request.is_navigation_request() and not _is_of_inner_frame(request):
            if self._is_open:
                return await route.fulfill(status=204)  # the browser then stays on the page
            self._is_open = True
        # The browser fetches a page's icon when it likes, so one run has it and the next does not.
        if request.resource_type == "other" and "image/" in request.headers.get("accept", ""):
            return await route.fulfill(status=404)
        if self.site.owns(request.url):
            if content := self.site.load(request.url):
                return await route.fulfill(body=content.data, content_type=content.media_type)
            return await route.fulfill(status=404, body="Not found")
        if request.method == "GET" and (content := self.site.stand_in_for(request.url)):
            headers = {"content-type": content.media_type, "access-control-allow-origin": "*"}
            return await route.fulfill(body=content.data, headers=headers)
        if self._allow_network and (request.method in ("GET", "HEAD") or not self.is_read_only):
            return await route.continue_()
        self.note_refusal(request.url)
        return await route.abort("internetdisconnected")

    def note_refusal(self, address: str) -> None:
        if not self._allow_network:
            self.refused.add(address)

    def _hear(self, message: ConsoleMessage) -> None:
        if message.type == "warning" and ("WebGL" in message.text or "GL_" in message.text):
            self.webgl_warnings.append(message.text)


def _is_of_inner_frame(request: Request) -> bool:
    from playwright.async_api import Error

    try:
        return request.frame.parent_frame is not None
    except Error:  # a pop-up has no frame yet
        return False
