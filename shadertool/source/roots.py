"""Where a project starts, and where its repository does."""

import os
import re
from contextlib import suppress
from functools import partial

from shadertool.errors import InputError
from shadertool.source.files import Workspace, folders_above, is_inside

SETTINGS_FILE = "shadertool.toml"


def project_root(path: str, named_folder: str = "", workspace: Workspace | None = None) -> str:
    """The nearest package, repository or folder with settings around a file.

    With none of those it is the working folder, the folder that the user named, or the file's own.
    """
    key = _project_root, os.path.dirname(path), named_folder
    return (workspace or Workspace()).once(key, partial(_project_root, path, named_folder))


def _project_root(path: str, named_folder: str, workspace: Workspace) -> str:
    above = [each for each in folders_above(path) if not holds_many_projects(each)]
    for folder in above:
        names = workspace.names_in(folder)
        is_package = "package.json" in names and not _only_marks_modules(folder, workspace)
        if is_package or ".git" in names or SETTINGS_FILE in names:
            return folder
    for folder in (os.getcwd(), named_folder and os.path.abspath(named_folder)):
        if folder in above:
            return folder
    return os.path.dirname(os.path.abspath(path))


def _only_marks_modules(folder: str, workspace: Workspace) -> bool:
    """Whether its `package.json` only says how a part of a package is loaded."""
    with suppress(InputError):
        manifest = workspace.read(os.path.join(folder, "package.json")).text
        keys = set(re.findall(r'"(\w+)"\s*:', manifest))
        return bool(keys) and keys <= {"type", "main", "module", "types", "sideEffects"}
    return False


def repository_root(folder: str) -> str | None:
    """The folder with `.git` that holds this one, or is this one."""
    folders = (os.path.abspath(folder), *folders_above(folder))
    return next((each for each in folders if os.path.exists(os.path.join(each, ".git"))), None)


def holds_many_projects(folder: str) -> bool:
    """Whether its subfolders are unrelated, as those of the home folder and all above it are."""
    homes = os.path.expanduser("~"), os.path.realpath(os.path.expanduser("~"))
    if any(is_inside(home, folder) for home in homes) or folder == os.path.dirname(folder):
        return True
    # On macOS both `/tmp` and `$TMPDIR` are links, and the second ends in a slash.
    temporary = ["/tmp", *filter(None, map(os.environ.get, ("TMPDIR", "TEMP")))]
    if any(folder in (os.path.normpath(each), os.path.realpath(each)) for each in temporary):
        return True
    return os.path.basename(folder) == "node_modules"
