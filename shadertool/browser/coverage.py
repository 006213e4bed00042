"""Which code of a page has run, as Chromium counts it."""

from dataclasses import dataclass
from typing import Any

from shadertool import limits
from shadertool.browser.tab import OWN_SCRIPT, BrowserTab

_INVISIBLE = bytes([*range(33), 127])


def squeezed(text: str) -> str:
    """Only its visible ASCII, which is the same however the browser decoded the file."""
    return text.encode("ascii", "ignore").translate(None, _INVISIBLE).decode()


@dataclass
class ScriptCoverage:
    """One script, squeezed. Offsets count the characters of that text."""

    text: str
    ranges: list[tuple[int, int, bool]]  # start, end, and whether it ran; the inner one decides
    address: str = ""
    source: str = ""  # as it is

    def has_run(self, offset: int) -> bool:
        around = [(end - start, ran) for start, end, ran in self.ranges if start <= offset < end]
        return bool(around) and min(around)[1]


async def start(tab: BrowserTab) -> None:
    await tab.send("Profiler.enable")
    await tab.send("Profiler.startPreciseCoverage", callCount=True, detailed=True)


async def collect(tab: BrowserTab) -> list[ScriptCoverage]:
    from playwright.async_api import Error

    scripts = (await tab.send("Profiler.takePreciseCoverage"))["result"]
    await tab.send("Debugger.enable")
    await tab.send("Debugger.setSkipAllPauses", skip=True)
    found = []
    for script in scripts:
        ranges = [each for function in script["functions"] for each in function["ranges"]]
        if (
            script["url"] == OWN_SCRIPT
            or max(each["endOffset"] for each in ranges) > limits.FILE_BYTES
        ):
            continue
        try:
            answer = await tab.send("Debugger.getScriptSource", scriptId=script["scriptId"])
        except Error:
            continue  # it went with its frame
        if "Symbol.for(" not in answer["scriptSource"][:200]:  # which is a call of ours
            found.append(_coverage(script["url"], answer["scriptSource"], ranges))
    return found


def _coverage(address: str, source: str, ranges: list[dict[str, Any]]) -> ScriptCoverage:
    units = source.encode("utf-16-le", "surrogatepass")  # which Chromium's offsets count
    moved, done, length = {}, 0, 0
    for offset in sorted({each[end] for each in ranges for end in ("startOffset", "endOffset")}):
        length += len(squeezed(units[done * 2 : offset * 2].decode("utf-16-le", "ignore")))
        moved[offset], done = length, offset
    return ScriptCoverage(
        squeezed(source),
        [(moved[e["startOffset"]], moved[e["endOffset"]], e["count"] > 0) for e in ranges],
        address,
        source,
    )
