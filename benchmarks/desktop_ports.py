"""Ports other people's desktop shaders to WebGL 2, and has Chromium compile and link each port.

Arguments: folders of shaders that glslang accepts. What was not proved goes to standard error.
"""

import json
import subprocess
import sys
from collections import Counter

from benchmarks.speed import TOOL
from tests.oracle.browser import Browser


def chromium_complaint(browser, shaders):
    texts = {each["stage"][:4]: each["text"] for each in shaders}
    if len(texts) == 2:
        result = browser.link(texts["vert"], texts["frag"], webgl=2)
    else:
        result = browser.compile(*texts.popitem(), webgl=2)
    return "" if result.ok else result.log or "refused"


def main(folders):
    command = [TOOL, "port", *folders, "--target", "300es", "--format", "json", "-j", "1"]
    counts = Counter()
    with Browser() as browser:
        for each in json.loads(subprocess.run(command, capture_output=True).stdout):
            status, detail = each["status"], each["detail"]
            if each["errors"]:
                status, detail = "has errors", each["errors"][0]["message"]
            elif "which WebGL 2 lacks" in detail:
                status = "WebGL 2 lacks something"
            elif each["shaders"] and (complaint := chromium_complaint(browser, each["shaders"])):
                status, detail = "Chromium refuses the port", complaint
            counts[status] += len(each["paths"])
            if status not in ("identical", "close"):
                print(status, *each["paths"], detail, sep=": ", file=sys.stderr)
    for status, count in counts.most_common():
        print(f"{status}: {count} of {counts.total()} shaders")


if __name__ == "__main__":
    main(sys.argv[1:])
