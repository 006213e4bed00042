"""Records what shadertool says and writes, so that a change of design can be held to it.

    python -m benchmarks.frozen OUT [FOLDER...]     # before the change, and again after it
    diff -r OLD NEW

It takes the conformance cases, the port cases, the posts, the applications and the packages, and
any folders that you add. Nothing is drawn, so it takes minutes.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.material import PACKAGES, PORT_CASES, SHARED, conformance_cases

CHECK = "check --no-cache --select all --format json --verbose"
PORTS = [f"port --no-verify --format json --target {target}" for target in ("300es", "330")]
MIGRATE = "migrate --no-verify --diff"


def write_conformance_cases(folder):
    folder.mkdir()
    for name in ("shaders", "shaders-300", "webgl-rules"):
        for number, case in enumerate(conformance_cases(name)):
            path = folder / f"{name}-{number}.{case['stage'][:4]}"
            path.write_bytes(case["source"].encode("utf-8", "surrogatepass"))


def record(command, folder, path):
    """It runs in the folder, so that the paths in its output do not depend on where that is."""
    arguments = [sys.executable, "-m", "shadertool", *command.split(), "."]
    done = subprocess.run(arguments, cwd=folder, capture_output=True)
    path.write_bytes(b"exit %d\n%s%s" % (done.returncode, done.stdout, done.stderr))


def main(out, more):
    out.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        conformance = Path(scratch, "conformance")
        write_conformance_cases(conformance)
        record(f"{CHECK} --host raw", conformance, out / "conformance.check")
        pages = [shutil.copytree(SHARED / name, Path(scratch, name)) for name in ("posts", "apps")]
        shaders = [PORT_CASES, *(each for found in PACKAGES.values() for each in found)]
        for number, folder in enumerate([*pages, *shaders, *more]):
            name = f"{number}-{folder.name}"
            record(CHECK, folder, out / f"{name}.check")
            for command in PORTS:
                record(command, folder, out / f"{name}.port-{command.split()[-1]}")
            if folder in pages or folder in more:
                record(MIGRATE, folder, out / f"{name}.migrate")


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(each) for each in sys.argv[2:]])
