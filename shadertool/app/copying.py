"""Copies a project, so that its build can write wherever it likes."""

import os
import shutil
import subprocess
from contextlib import suppress

from shadertool.errors import InputError
from shadertool.source.files import PACKAGE_FOLDERS, folders_above, is_inside, names_in
from shadertool.source.roots import holds_many_projects, repository_root

_NEVER_COPIED = (".git", ".hg", ".svn", "__pycache__")
_PACKAGE_TOOLS = (".bin", ".pnpm", ".store")  # the other dot folders there are caches


def git(folder: str, *arguments: str) -> str:
    """What the command prints. Raises InputError if it fails."""
    # Inside a hook these point at the user's own repository and index.
    ours = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    environment = {name: value for name, value in os.environ.items() if name not in ours}
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, env=environment, capture_output=True)
    except OSError as error:
        raise InputError(f"git cannot be run: {error.strerror}") from None
    if done.returncode:
        raise InputError(f"git {arguments[0]}: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout)


class ProjectCopy:
    """A project in a scratch folder, with the rest of its repository, which it may import from.

    Each package is a link to the installed one, unless `copies_packages` is set.
    """

    def __init__(self, folder: str, scratch: str, copies_packages: bool = False) -> None:
        repository = repository_root(folder)
        is_shared = repository and not holds_many_projects(repository)
        self._top = repository if repository and is_shared else folder
        self._scratch, self._copies_packages = scratch, copies_packages
        self._copied_top = os.path.join(scratch, os.path.basename(self._top))
        self._project = folder
        self._skipped: set[str] = set()  # what Git ignores

    def place_of(self, path: str) -> str:
        if not is_inside(path, self._top):
            raise InputError(f"{path}: is outside the project that is built, {self._top}")
        return os.path.normpath(os.path.join(self._copied_top, os.path.relpath(path, self._top)))

    def original_of(self, path: str) -> str:
        if not is_inside(path, self._copied_top):
            return path  # in a linked package
        return os.path.normpath(os.path.join(self._top, os.path.relpath(path, self._copied_top)))

    def make(self) -> None:
        ignored: list[str] = []
        if os.path.exists(os.path.join(self._top, ".git")):
            with suppress(InputError):  # a build may ask Git for its version
                self._clone()
                git(self._copied_top, "reset", "--quiet")
                listing = "ls-files -z --others --ignored --exclude-standard --directory".split()
                ignored = git(self._top, *listing).split("\0")
        self._skipped = {
            os.path.normpath(os.path.join(self._top, each)) for each in ignored if each
        }
        self._copy_folder(self._top, self._copied_top, ())
        self._add_packages_above()

    def borrow_packages(self) -> None:
        """Gives a checked-out copy the packages that are installed for the project."""
        for folder in self.folders_up_to_the_top:
            if os.path.isdir(packages := os.path.join(folder, "node_modules")):
                if not os.path.lexists(self.place_of(packages)):  # or else they are committed
                    self._add_packages(packages, self.place_of(packages))
        self._add_packages_above()

    @property
    def folders_up_to_the_top(self) -> list[str]:
        return [
            e for e in (self._project, *folders_above(self._project)) if is_inside(e, self._top)
        ]

    def _add_packages_above(self) -> None:
        above = (os.path.join(each, "node_modules") for each in folders_above(self._top))
        if packages := next(filter(os.path.isdir, above), None):
            self._add_packages(packages, os.path.join(self._scratch, "node_modules"))

    def check_out(self, commit: str) -> None:
        """Makes it the project as it was in that commit, with no packages."""
        self._clone()
        git(self._copied_top, "checkout", "--quiet", "--detach", commit)

    def _clone(self) -> None:
        git(self._top, "clone", "--quiet", "--shared", "--no-checkout", ".", self._copied_top)

    def _copy_folder(self, source: str, target: str, followed: tuple[str, ...]) -> None:
        os.makedirs(target, exist_ok=True)
        for name in names_in(source):
            path, place = os.path.join(source, name), os.path.join(target, name)
            real = os.path.realpath(path)
            if name in PACKAGE_FOLDERS and os.path.isdir(path):
                self._add_packages(path, place)
            elif name in _NEVER_COPIED or self._is_needless(path) or real in followed:
                continue
            elif os.path.islink(path) and is_inside(real, self._top):
                _link(self.place_of(real), place, real)
            elif os.path.isdir(path):  # also a link that leads out, or a build would write there
                self._copy_folder(path, place, (*followed, real))
            elif os.path.isfile(path) and os.access(path, os.R_OK):
                shutil.copy2(path, place)
                os.chmod(place, os.stat(place).st_mode | 0o200)

    def _is_needless(self, path: str) -> bool:
        if path == self._scratch or os.path.exists(os.path.join(path, "pyvenv.cfg")):
            return True
        if os.path.islink(path):  # to a folder that holds the whole project, or this copy
            real = os.path.realpath(path)
            holds = (is_inside(each, real) for each in (self._top, self._scratch))
            return real != self._top and any(holds)
        is_near = is_inside(path, self._project) or is_inside(self._project, path)
        return path in self._skipped and not is_near

    def _add_packages(self, source: str, target: str) -> None:
        os.makedirs(target, exist_ok=True)
        for name in names_in(source):
            path, place = os.path.join(source, name), os.path.join(target, name)
            real = os.path.realpath(path)
            if name.startswith(".") and name not in _PACKAGE_TOOLS and os.path.isdir(path):
                continue
            if is_inside(real, self._top) and "node_modules" not in real.split(os.sep):
                _link(self.place_of(real), place, real)  # a package of the same workspace
            elif name.startswith("@") or name == ".bin":
                self._add_packages(path, place)
            elif os.path.islink(path) and self._copies_packages and is_inside(real, self._top):
                _link(self.place_of(real), place, real)
            elif self._copies_packages or not (os.path.isdir(path) or os.path.islink(path)):
                _copy(real, place)
            else:
                _link(real, place, real)


def _link(to: str, place: str, original: str) -> None:
    try:
        os.symlink(to, place, os.path.isdir(original))
    except OSError:  # Windows allows links only in developer mode
        _copy(original, place)


def _copy(path: str, place: str) -> None:
    if os.path.isdir(path):
        shutil.copytree(path, place, symlinks=True)
    elif os.path.isfile(path):
        shutil.copy2(path, place)
