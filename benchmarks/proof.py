"""How many faults that are planted in correct ports come back `different`.

An argument says how many faults of each kind to try.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.material import PORT_CASES, package_shaders
from tests.oracle import judge
from tests.planted_faults import FAULTS, verdicts


def main(folder, most):
    fragments = [text for suffix, text in package_shaders() if suffix == "frag"]
    for number, text in enumerate(fragments[::3]):
        (folder / f"{number}.frag").write_text(text)
    paths = sorted([*PORT_CASES.glob("*.frag"), *folder.iterdir()])
    print("| fault | change the output | `different` | `inconclusive` |\n|" + " --- |" * 4)
    for name in FAULTS:
        counts = Counter(verdicts(judge, paths, name, most))
        print(
            f"| {name} | {counts.total()} | {counts['different']} | {counts['inconclusive']} |",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), int(sys.argv[1]) if sys.argv[1:] else 200)
