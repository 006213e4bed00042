"""The verdicts on the ports of other people's shaders.

With no folder, on the packages and the port cases. Usage: [330|300es]... [FOLDER]...
"""

import json
import subprocess
import sys
from collections import Counter

from benchmarks.speed import TOOL
from tests.material import PACKAGES, PORT_CASES

TARGETS = ("330", "300es")
STATUSES = ("identical", "close", "inconclusive", "different", "skipped")


def main(arguments):
    targets = [each for each in arguments if each in TARGETS] or TARGETS
    sources = {each: [each] for each in arguments if each not in TARGETS} or {
        "gl-transitions": PACKAGES["gl-transitions"],
        "three 0.79": PACKAGES["three 0.79"],
        "port cases": [PORT_CASES],
    }
    print(f"| programs | target | {' | '.join(STATUSES)} |\n|{' --- |' * 7}")
    for name, paths in sources.items():
        for target in targets:
            command = [TOOL, "port", *paths, "--target", target, "--format", "json"]
            results = json.loads(subprocess.run(command, capture_output=True).stdout)
            counts = Counter(each["status"] for each in results)
            print(
                f"| {name} | {target} | {' | '.join(str(counts[s]) for s in STATUSES)} |",
                flush=True,
            )
            for each in results:
                if each["status"] not in ("identical", "close"):
                    print(each["status"], *each["paths"], each["detail"], file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1:])
