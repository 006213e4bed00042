"""One version of an application, for `compare`: a folder, or a revision that is checked out."""

import os
import tempfile
from contextlib import ExitStack

from shadertool.app.building import Announce, run_command
from shadertool.app.copying import ProjectCopy, git
from shadertool.app.description import App, AppOptions, describe
from shadertool.errors import InputError
from shadertool.project.config import Configuration
from shadertool.source.files import is_inside, read_bytes, relative_path
from shadertool.source.manifest import manifest_of

_INSTALLS = {
    "pnpm-lock.yaml": "pnpm install --frozen-lockfile --ignore-scripts",
    "yarn.lock": "yarn install --frozen-lockfile --ignore-scripts",
    "bun.lock": "bun install --frozen-lockfile --ignore-scripts",
    "package-lock.json": "npm ci --ignore-scripts",
}
_PACKAGE_KEYS = """dependencies devDependencies optionalDependencies peerDependencies overrides
    resolutions pnpm"""


def version_of(
    name: str, reference: App, asked: AppOptions, resources: ExitStack, announce: Announce
) -> App:
    """The application in that folder or revision. With no table of its own it is like `reference`.

    The paths in `asked` are those of `reference`.
    """
    folder = (
        os.path.realpath(name)
        if os.path.isdir(name)
        else _checked_out(name, reference, resources, announce)
    )

    def moved(path: str) -> str:
        real = os.path.realpath(path)
        if not (path and is_inside(real, reference.folder)):
            return path
        return os.path.normpath(os.path.join(folder, os.path.relpath(real, reference.folder)))

    local = {address: moved(path) for address, path in asked.local.items()}
    asked = asked._replace(
        serve=moved(asked.serve or ""), local=local, scenarios=(), steps=(), pages=()
    )
    own = describe([folder], Configuration(), asked, is_whole=True)
    if own.is_described or not reference.is_described:
        return own
    local = {address: moved(path) for address, path in reference.local.items()}
    return reference._replace(
        folder=folder,
        serve=moved(reference.serve),
        pages=tuple(map(moved, reference.pages)),
        local={
            a: path if os.path.exists(path) else reference.local[a] for a, path in local.items()
        },
        named=(folder,),
    )


def _checked_out(revision: str, app: App, resources: ExitStack, announce: Announce) -> str:
    try:
        commit = git(
            app.folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}"
        )
    except InputError:
        raise InputError(f"{revision}: is neither a folder nor a revision in Git") from None
    scratch = tempfile.TemporaryDirectory(prefix="shadertool-", ignore_cleanup_errors=True)
    copy = ProjectCopy(app.folder, os.path.realpath(resources.enter_context(scratch)))
    copy.check_out(commit.strip())
    folder = copy.place_of(app.folder)
    if not os.path.isdir(folder):
        raise InputError(f"{revision}: has no folder {relative_path(app.folder)}")
    changed = [e for e in copy.folders_up_to_the_top if not _has_same_packages(copy.place_of(e), e)]
    if not changed:
        copy.borrow_packages()
        return folder
    place = copy.place_of(changed[-1])
    by_lock = (
        command for lock, command in _INSTALLS.items() if os.path.isfile(os.path.join(place, lock))
    )
    command = app.install or next(by_lock, "npm install --ignore-scripts")
    announce("installing", f"{command}, since {revision} has other packages")
    run_command(command, folder if app.install else place, revision, "the installation")
    return folder


def _has_same_packages(old: str, new: str) -> bool:
    manifests = manifest_of(old), manifest_of(new)
    if not manifests[0]:
        return True  # it has none to install
    if any(
        (manifests[0].get(key) or {}) != (manifests[1].get(key) or {})
        for key in _PACKAGE_KEYS.split()
    ):
        return False
    locks = [name for name in _INSTALLS if os.path.isfile(os.path.join(old, name))]
    return all(_lock(old, name) == _lock(new, name) for name in locks)


def _lock(folder: str, name: str) -> bytes:
    path = os.path.join(folder, name)
    return read_bytes(path).replace(b"\r\n", b"\n") if os.path.isfile(path) else b""
