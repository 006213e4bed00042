"""Draws a Shadertoy project in Chromium, as the site does."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from shadertool.rendering.pictures import Pixels


def in_chromium(browser: Any, project: Any, size: tuple[int, int], steps: int) -> Pixels:
    player = Path(__file__).with_name("shadertoy_player.js").read_text("utf-8")
    tabs = project["renderpass"]
    drawn = [each for each in tabs if each["type"] in ("buffer", "image")]
    drawn.sort(key=lambda each: (each["type"], each["name"][-1:]))
    common = "".join(each["code"] for each in tabs if each["type"] == "common")
    pixels = browser.evaluate(f"({player})(...{json.dumps([drawn, common, size, steps])})")
    return np.array(pixels, np.uint8).reshape(size[1], size[0], 4)[::-1, :, :3]
