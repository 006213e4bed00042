"""Packs this folder, with shadertool's wheel, as npm/dist/shadertool.tgz."""

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent


def add_python(folder: Path) -> None:
    """pip comes along, since Debian's and Ubuntu's Python have none."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    build = ["hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run([sys.executable, "-m", *build], cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    download = ["pip", "download", "--quiet", "--no-deps", "--python-version", "3.11", "pip"]
    subprocess.run([sys.executable, "-m", *download, "--dest", folder], check=True)
    (wheel,), (pip,) = folder.glob("shadertool-*.whl"), folder.glob("pip-*.whl")
    extras = project["optional-dependencies"]
    manifest = {
        "id": f"{wheel.name.split('-')[1]}-{hashlib.sha256(wheel.read_bytes()).hexdigest()[:10]}",
        "wheel": wheel.name,
        "pip": pip.name,
        "extras": {name: extras[name] for name in extras if name != "dev"},
    }
    (folder / "manifest.json").write_text(json.dumps(manifest, indent=2))


def pack(destination: Path) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        package = Path(shutil.copytree(HERE, Path(temporary, "package")))
        shutil.copy(ROOT / "LICENSE", package)
        add_python(package / "python")
        command = [shutil.which("npm") or "npm", "pack", "--silent"]  # on Windows it is npm.cmd
        subprocess.run(command, cwd=package, check=True, stdout=subprocess.DEVNULL)
        destination.mkdir(parents=True, exist_ok=True)
        print(shutil.move(next(package.glob("*.tgz")), destination / "shadertool.tgz"))


if __name__ == "__main__":
    pack(Path(sys.argv[1]) if sys.argv[1:] else HERE / "dist")
