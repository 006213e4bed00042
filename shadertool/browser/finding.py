"""Finds the browser that is installed. None is ever downloaded."""

import os
import shutil

from shadertool.errors import ShadertoolError
from shadertool.support import extras

VARIABLE = "SHADERTOOL_BROWSER"
_COMMANDS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "microsoft-edge-stable",
    "msedge",
)
# macOS and Windows do not put a browser on PATH.
_USUAL_PLACES = (
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    r"${ProgramFiles}\Google\Chrome\Application\chrome.exe",
    r"${LocalAppData}\Google\Chrome\Application\chrome.exe",
    r"${ProgramFiles(x86)}\Microsoft\Edge\Application\msedge.exe",
)


class NoBrowser(ShadertoolError):
    """Playwright or a browser is missing, or the browser does not start."""


def find_browser(named: str | None = None) -> str:
    """The path of the browser: the one named here, else in the environment, else any."""
    named = named or os.environ.get(VARIABLE)
    candidates = [named] if named else [*_COMMANDS, *map(os.path.expandvars, _USUAL_PLACES)]
    path = next(filter(None, (shutil.which(os.path.expanduser(each)) for each in candidates)), None)
    steps = []
    # Playwright is a large download, and of no use without a browser.
    if (path or not extras.is_added_on_demand()) and not extras.provide("browser", "playwright"):
        steps.append(extras.how_to_add("browser"))
    if not path and named:
        steps.append(f"give the path of Chromium, Chrome or Edge, since `{named}` is not a program")
    elif not path:
        steps.append(
            "install Chromium, Chrome or Edge (on Debian, `apt install chromium`)"
            f" or set {VARIABLE} to its path"
        )
    if steps or not path:
        raise NoBrowser(f"to run pages in a browser, {', and '.join(steps)}")
    return path
