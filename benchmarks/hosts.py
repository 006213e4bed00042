"""Holds each host against its real engine in Chromium, with every row of its table.

    python -m benchmarks.hosts [NAME...]

It needs `make packages`. tests/test_like_the_engines.py runs a sample of the same rows.
"""

import sys
import tempfile
from contextlib import chdir

from tests.engines.table import TABLES, Comparison
from tests.oracle.browser import Browser


def main(wanted):
    with Browser() as browser:
        for name in TABLES:
            if not wanted or any(each in name for each in wanted):
                with tempfile.TemporaryDirectory() as folder, chdir(folder):
                    comparison = Comparison(browser, name)
                    rows = comparison.rows()
                    found = comparison.disagreements(rows)
                print(f"{name}: {len(rows) - len(found)} of {len(rows)} agree", flush=True)
                for row, kind, reason in found:
                    print(f"  {kind}: {' '.join(filter(None, row))!r}: {reason[:90]}")


if __name__ == "__main__":
    main(sys.argv[1:])
