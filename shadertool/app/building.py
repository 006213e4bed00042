"""Runs the user's own build in a copy of the project, and tells its outputs from the sources."""

import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from shadertool.app.copying import ProjectCopy
from shadertool.app.description import App
from shadertool.errors import InputError
from shadertool.project.config import shortest
from shadertool.source.files import all_files_under, is_inside, names_in, read_source
from shadertool.source.manifest import manifest_of
from shadertool.support import progress

Announce = Callable[[str, str], None]  # is told a label and a command, before that is run
_LONGEST_COMMAND = 1800  # seconds
_LINES_SHOWN = 60
_LONG_AGO = 1_000_000_000  # in 2001
_CHANGES_PACKAGES = re.compile(
    r"\b(?:npm|pnpm|yarn|bun)\s+(?:i|ci|install|add|update|prune|rebuild)\b|\byarn\s*(?:&&|;|$)"
    r"|patch-package|node_modules/(?!\.bin)"
)
_OUTPUT_FLAG = re.compile(r"""--(?:out-?[dD]ir|dist-dir)[= ]\s*["']?(?:\.\.?/)*([\w./-]+)""")
# The first quoted path counts, so that `outDir: resolve(__dirname, "dist")` is understood too.
_OUTPUT_SETTING = re.compile(
    r"""outDir["']?\s*[:=]\s*(?:[\w.]+\([^"'`\n]*)?["'`](?:\.\.?/)*([\w./-]+)["'`]"""
)
_OUTPUT = re.compile(r"(?:^|[/\\])(?:dist|build|out|docs|public)[/\\]|bundle[^/\\]*$|\.min\.js$")
_USUAL_OUTPUT = {"react-scripts": "build", "next": "out", "browserify": ".", "rollup": "."}


class BuildError(InputError):
    """A command of the user's own has failed. The message ends with what it printed."""


class Build:
    """One build of an application. `close` removes its copy."""

    def __init__(self, app: App, replaced: Mapping[str, bytes], announce: Announce) -> None:
        """`replaced` has other contents for some files of the project. Raises BuildError."""
        self._app = app
        self._scratch = tempfile.TemporaryDirectory(
            prefix="shadertool-", ignore_cleanup_errors=True
        )
        scripts = manifest_of(app.folder).get("scripts")
        scripts = scripts if isinstance(scripts, dict) else {}
        commands = [app.build, *(str(text) for name, text in scripts.items() if "build" in name)]
        changes_packages = any(map(_CHANGES_PACKAGES.search, commands))
        self._copy = ProjectCopy(app.folder, os.path.realpath(self._scratch.name), changes_packages)
        self.place_of, self.original_of = self._copy.place_of, self._copy.original_of
        self.root = self.place_of(app.root)
        try:
            self._run(replaced, announce)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._scratch.cleanup()

    def _run(self, replaced: Mapping[str, bytes], announce: Announce) -> None:
        app, folder = self._app, self.place_of(self._app.folder)
        with progress.task("Copying the project"):
            self._copy.make()
        stale = {
            path: os.path.getsize(path) for path in _files_in(folder) if self._may_be_stale(path)
        }
        for path in stale:  # a build passes over an output that is recent, or has the right text
            with open(path, "ab") as file:
                file.write(b"\n")
            os.utime(path, (_LONG_AGO, _LONG_AGO))
        for path, data in replaced.items():
            with open(self.place_of(os.path.realpath(path)), "wb") as file:
                file.write(data)
        before = _stamps(folder)
        announce("building", app.build)
        run_command(app.build, folder, app.folder, "the build")
        after = _stamps(folder)
        self._untouched = [path for path, stamp in before.items() if after.get(path) == stamp]
        for path in stale.keys() & self._untouched:
            if self.original_of(path) not in map(os.path.realpath, replaced):
                os.truncate(path, stale[path])
        written = (before.keys() | after.keys()) - set(self._untouched)
        self.outputs = set(map(self.original_of, written))  # by their paths in the project
        if not os.path.isdir(self.root):
            raise BuildError(
                f"the build made no folder {shortest(app.root)}, which is to be served"
            )

    def _may_be_stale(self, path: str) -> bool:
        """Whether it is a page or a script that an earlier build may have made."""
        below = os.path.relpath(self.original_of(path), self._app.folder)
        is_served = self._app.root != self._app.folder and is_inside(path, self.root)
        return path.endswith((".js", ".mjs", ".html")) and (
            is_served or bool(_OUTPUT.search(below))
        )

    def source_of(self, path: str) -> str | None:
        """The project's file that this file of the copy is, or that the build copied to make it."""
        if self.original_of(path) not in self.outputs:
            return self.original_of(path)
        data = Path(path).read_bytes().rstrip()
        same = (each for each in self._namesakes(path) if Path(each).read_bytes().rstrip() == data)
        return next(map(self.original_of, same), None)

    def template_of(self, page: str) -> str | None:
        """The project's page from which the build most likely made this one."""
        below = os.path.relpath(page, self.root)
        like = (each for each in self._namesakes(page) if each.endswith(os.sep + below))
        return self.source_of(page) or next(map(self.original_of, like), None)

    def _namesakes(self, path: str) -> list[str]:
        """The sources with its name. The likeliest are in like folders, and near the top."""
        name, below = (
            os.sep + each for each in (os.path.basename(path), os.path.relpath(path, self.root))
        )
        found = [each for each in self._untouched if each.endswith(name)]
        return sorted(
            found, key=lambda e: (is_inside(e, self.root), not e.endswith(below), e.count(os.sep))
        )


def run_command(command: str, folder: str, shown_as: str, what: str) -> None:
    """Runs a shell command with the project's tools in reach. Raises BuildError."""
    tools = os.path.join(folder, "node_modules", ".bin")
    path = os.pathsep.join([tools, os.environ.get("PATH", os.defpath)])
    environment = os.environ | {"PATH": path, "PWD": folder, "NO_COLOR": "1"}
    environment.pop("INIT_CWD", None)  # under `npx` it names the project itself
    # Into a file, since a pipe stays open for as long as anything that the command started runs.
    with tempfile.TemporaryFile() as log, progress.task(f"Running {command}"):
        process = subprocess.Popen(
            command,
            shell=True,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        try:
            code = process.wait(_LONGEST_COMMAND)
            ending = f"failed with exit code {code}" if code else ""
        except subprocess.TimeoutExpired:
            ending = f"did not end in {_LONGEST_COMMAND // 60} minutes; it must not watch or serve"
        finally:
            _stop(process)
        log.seek(0)
        printed = re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", log.read().decode(errors="replace"))
    if ending:
        lines = printed.replace(folder, shown_as).strip().splitlines()
        left_out = [f"({len(lines) - _LINES_SHOWN} lines before)"] * (len(lines) > _LINES_SHOWN)
        raise BuildError(
            "\n".join([f"{what}, `{command}`, {ending}", *left_out, *lines[-_LINES_SHOWN:]])
        )


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()
    process.wait()


def _files_in(top: str) -> Iterator[str]:
    return (each for each in all_files_under(top, with_hidden=True) if not os.path.islink(each))


def _stamps(folder: str) -> dict[str, tuple[int, int, int]]:
    found = {path: os.stat(path) for path in _files_in(folder)}
    return {path: (each.st_mtime_ns, each.st_size, each.st_ino) for path, each in found.items()}


def lines_to_add(app: App) -> str:
    """Advice for a project that plainly has a build and does not say so. Else it is empty."""
    scripts = manifest_of(app.folder).get("scripts")
    if app.is_described or app.build or not isinstance(scripts, dict) or "build" not in scripts:
        return ""
    command, settings = str(scripts["build"]), ""
    for name in names_in(app.folder):
        if re.fullmatch(r"(?:vite|astro)\.config\.\w+", name):
            with suppress(InputError):
                settings += read_source(os.path.join(app.folder, name)).text
    usual = (each for tool, each in _USUAL_OUTPUT.items() if re.search(rf"\b{tool}\b", command))
    named = _OUTPUT_FLAG.search(command) or _OUTPUT_SETTING.search(settings)
    serve = named[1] if named else next(usual, "dist")
    return (
        "this project has a build, which is not run; to run it, add these lines to"
        f" {shortest(os.path.join(app.folder, 'shadertool.toml'))}:\n"
        f'    [app]\n    build = "npm run build"\n    serve = "{serve}"  # where the pages end up'
    )
