"""The functions that other programs call. They print nothing. See docs/api.md."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

from shadertool.commands.check import CheckOutcome, check_entries
from shadertool.commands.fix import fix_entries
from shadertool.errors import ConfigError, InputError, RenderError, ShaderError
from shadertool.glsl.dialects.words import DrawnTarget
from shadertool.lint.devices import DeviceName
from shadertool.migration.plan import Remark
from shadertool.project.config import Configuration
from shadertool.project.discovery import discover
from shadertool.project.section import Define, DialectName, Section
from shadertool.project.walking import Entry
from shadertool.source.files import Workspace
from shadertool.source.finding import Finding
from shadertool.source.spelling import did_you_mean
from shadertool.writing.recovery import recover

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from shadertool.app.description import AppOptions
    from shadertool.app.running import AppRunner
    from shadertool.commands.compare import VersionComparison
    from shadertool.porting.results import PortTarget
    from shadertool.rendering.module_interface import ModuleInterface
    from shadertool.scenes.job import RenderJob

Path = str | os.PathLike[str]
_UNNAMED = "<string>"


class Fixed(NamedTuple):
    text: str
    applied: list[Finding]
    remaining: list[Finding]


class Port(NamedTuple):
    """One ported shader. The verdict is on the whole program that it belongs to."""

    text: str
    stage: str
    path: str
    verdict: Literal["identical", "close", "inconclusive", "unverified"]
    detail: str
    renames: dict[str, str]
    repairs: list[Finding]
    initial_values: Mapping[str, float | list[float]] = {}  # of uniforms; the application sets them
    interface: ModuleInterface | None = None  # of a port to WGSL


class Migration(NamedTuple):
    """One page. `texts` has the new text of each of its files, if it passed."""

    page: str
    status: str
    detail: str
    texts: dict[str, str]
    edits: list[Remark]
    kept: list[Remark]
    undrawn: list[Remark]
    todo: list[Remark]
    first_error: str | None
    notes: list[str]


class GoldenResult(NamedTuple):
    """One canvas in one scenario. `images` has the paths of `expected`, `actual` and `diff`."""

    label: str
    status: str
    problems: list[str]
    errors: list[Finding]
    notes: list[str]
    images: dict[str, str]


class GoldenRun(NamedTuple):
    passed: bool
    results: list[GoldenResult]
    undrawn: list[str]  # the project's shaders that no scenario drew


class Step(NamedTuple):
    """One assignment that ran. The value of a vector, a matrix, a struct or an array is flat."""

    path: str
    line: int
    name: str
    value: float | list[float]


class Trace(NamedTuple):
    """`cause` names the operation that made a NaN, or the line that a phone gets wrong."""

    steps: list[Step]
    pixel: tuple[int, int] | None
    vertex: int | None
    pass_name: str | None
    cause: str
    notes: list[str]


class _Input(NamedTuple):
    entries: list[Entry]
    configuration: Configuration
    overlay: dict[str, str]

    def check(self, overlay: Mapping[str, str]) -> CheckOutcome:
        outcome = check_entries(self.entries, self.configuration, overlay)
        if outcome.failures:
            raise InputError(outcome.failures[0])
        return outcome


def check(
    path: Path | None = None,
    *,
    source: str | None = None,
    host: str | None = None,
    dialect: DialectName | None = None,
    defines: Mapping[str, Define] | None = None,
    include_paths: Iterable[Path] = (),
    select: Sequence[str] | None = None,
    ignore: Sequence[str] = (),
    glslang: bool | None = None,
    device: DeviceName | None = None,
    run: bool = False,
    **app: Any,
) -> list[Finding]:
    """Finds the faults in a file, a folder or a text.

    With `run`, the application is built and run too, with the options in `app`.
    """
    if app and not run:
        raise TypeError(f"check() takes `{next(iter(app))}` only with `run=True`")
    asked = _section(host, dialect, defines, include_paths)
    asked.select = None if select is None else list(select)
    asked.ignore, asked.glslang, asked.device = list(ignore), glslang, device
    if device:
        _require_known("device", device, get_args(DeviceName))
    given = _input(path, source, asked)
    if not run:
        return given.check(given.overlay).findings
    from shadertool.commands.check_run import add_runs

    outcome = check_entries(given.entries, given.configuration, describe=True)
    with _open_app(path, given, app) as runner:
        add_runs(outcome, runner)
    if outcome.failures:
        raise InputError(outcome.failures[0])
    return outcome.findings


def fix(
    path: Path | None = None,
    *,
    source: str | None = None,
    unsafe: bool = False,
    write: bool = False,
    host: str | None = None,
    dialect: DialectName | None = None,
    defines: Mapping[str, Define] | None = None,
    include_paths: Iterable[Path] = (),
) -> Fixed:
    """Repairs the text of one file. The file changes only with `write`."""
    given = _input(path, source, _section(host, dialect, defines, include_paths), one_file=True)
    if write and source is not None:
        raise ConfigError("`write` repairs a file, so it cannot be combined with `source`")
    if write:
        recover([given.entries[0].path])
    outcome, changes, applied = fix_entries(given.entries, given.check, given.overlay, unsafe)
    if write:
        from shadertool.writing.writer import Writer

        writer = Writer([given.entries[0].path])
        writer.commit(map(writer.edit, changes))
    unchanged = Workspace(given.overlay).read(given.entries[0].path).text
    return Fixed(changes[0].after if changes else unchanged, applied, outcome.findings)


def port(
    path: Path | None = None,
    *,
    target: PortTarget,
    source: str | None = None,
    verify: bool = True,
    keep_host: bool = False,
    templates: Path | None = None,
    host: str | None = None,
    dialect: DialectName | None = None,
    defines: Mapping[str, Define] | None = None,
    include_paths: Iterable[Path] = (),
) -> list[Port]:
    """Ports each shader in a file or a folder. Nothing is written.

    Raises ShaderError if a shader has errors, cannot be ported, or fails its proof.
    """
    from shadertool.commands.port import port_entries
    from shadertool.porting.results import PortOptions, PortTarget

    _require_known("target", target, get_args(PortTarget))
    given = _input(path, source, _section(host, dialect, defines, include_paths))
    order = PortOptions(
        target, keep_host, verify, False, os.fspath(templates) if templates else None
    )
    if order.is_module and keep_host:
        raise ConfigError(
            f"the target `{target}` makes a module that stands alone, so it has no `keep_host`"
        )
    found = []
    for result in port_entries(given.entries, given.configuration, given.overlay, order):
        status = result.verdict.status if result.verdict else "unverified"
        detail = result.verdict.detail if result.verdict else ""
        if result.failure:
            raise InputError(result.failure)
        if result.refusal or status == "different":
            raise ShaderError(f"{result.label}: {result.refusal or detail}", result.errors)
        renames = {each.old: each.new for each in result.renames}
        found += [
            Port(
                o.text,
                o.stage,
                o.path,
                status,
                detail,
                renames,
                result.fixes,
                result.initial_values,
                o.interface,
            )
            for o in result.outputs
        ]
    return found


def migrate(
    path: Path,
    *,
    write: bool = False,
    verify: bool = True,
    strict: bool = False,
    defines: Mapping[str, Define] | None = None,
    include_paths: Iterable[Path] = (),
    **app: Any,
) -> list[Migration]:
    """Moves a page, or the pages of a folder, to WebGL 2. Files change only with `write`."""
    from shadertool.commands import migrate as run
    from shadertool.migration.built_site import website_of

    given, asked = (
        _input(path, None, _section(None, None, defines, include_paths)),
        _app_options(app),
    )
    with _open_app(path, given, asked._asdict()) if verify else nullcontext() as runner:
        site = website_of(given.entries, given.configuration, asked, runner)
        site.require_work(verify)
        outcome = run.migrate(site, runner, run.MigrateOptions(write, is_strict=strict))
    if outcome.failures:
        raise InputError(outcome.failures[0])
    return [
        Migration(
            each.path,
            each.status,
            each.detail,
            {change.path: change.after for change in each.changes if each.is_good},
            each.edits,
            each.plan.kept,
            each.plan.undrawn,
            each.to_do,
            each.first_error or None,
            [*each.notes, *outcome.notes],
        )
        for each in outcome.results
    ]


def capture(
    page: Path = ".", output: Path | None = None, *, beside: bool = False, **app: Any
) -> list[str]:
    """Writes the programs that a page links into a folder. Returns the path of each .frag.

    With `beside` it writes a scene beside each shader's source instead, and returns their paths.
    """
    from shadertool.app.running import open_app
    from shadertool.commands import capture as run

    if beside == (output is not None):
        raise ConfigError("give either `output` or `beside=True`")
    run.require_page(os.fspath(page))
    with open_app([os.fspath(page)], Configuration(), _app_options(app)) as runner:
        outcome = run.capture(runner, None if output is None else os.fspath(output))
    return [each.path for each in outcome.programs]


def run_goldens(
    path: Path = ".",
    *,
    update: bool = False,
    prune: bool = False,
    tolerance: int | None = None,
    allowed_share: float | None = None,
    **app: Any,
) -> GoldenRun:
    """Runs an application, and holds its canvases against their goldens, as `test --run` does."""
    from shadertool.commands import test_run
    from shadertool.verify.goldens.runs import RunTestOptions
    from shadertool.writing.writer import Writer

    order = RunTestOptions(Writer(), update, prune, tolerance, allowed_share)
    with _open_app(path, _input(path, None, Section()), app) as runner:
        results, undrawn = test_run.run_goldens(runner, order)
    statuses = {each.status for each in results} - {"skipped"}
    cases = [
        GoldenResult(e.label, e.status, e.problems, e.errors, e.notes, e.images) for e in results
    ]
    return GoldenRun(bool(statuses) and statuses <= {"passed", "written"}, cases, undrawn)


def compare(old: Path, new: Path | None = None, **app: Any) -> list[VersionComparison]:
    """Runs two folders or Git revisions with the same steps. Nothing is written."""
    from shadertool.commands import compare as run

    return run.compare(os.fspath(old), None if new is None else os.fspath(new), _app_options(app))


def render(
    path: Path | None = None,
    *,
    source: str | None = None,
    case: str | None = None,
    program: str | None = None,
    target: DrawnTarget | None = None,
    host: str | None = None,
    dialect: DialectName | None = None,
    defines: Mapping[str, Define] | None = None,
    include_paths: Iterable[Path] = (),
    repair: bool = True,
    **scene: Any,
) -> NDArray[np.uint8]:
    """Draws a shader, and returns rows of RGB or RGBA bytes from the top.

    With `repair`, safe repairs are made in memory, and a warning says so.
    """
    if target:
        _require_known("target", target, get_args(DrawnTarget))
    given = _input(path, source, _section(host, dialect, defines, include_paths), one_file=True)
    job = _render_job(given, program, case, scene, repair)
    (frame,) = job.draw(target)
    if cut_off := job.cut_off_loops(frame):
        raise RenderError(f"{job.label}: {cut_off}")
    for note in job.repairs:
        warnings.warn(note, stacklevel=2)
    return job.picture(frame)


def debug(
    path: Path | None = None,
    *,
    source: str | None = None,
    pixel: tuple[int, int] | None = None,
    vertex: int | None = None,
    instance: int = 0,
    pass_name: str | None = None,
    face: str = "+x",
    phone: bool = False,
    case: str | None = None,
    program: str | None = None,
    host: str | None = None,
    dialect: DialectName | None = None,
    defines: Mapping[str, Define] | None = None,
    include_paths: Iterable[Path] = (),
    **scene: Any,
) -> Trace:
    """Lists the assignments at a pixel or a vertex; by default, at one where a NaN arises."""
    from shadertool.commands import debug as run

    given = _input(path, source, _section(host, dialect, defines, include_paths), one_file=True)
    options = run.DebugOptions(pixel, vertex, instance, pass_name, face, phone)
    outcome = run.debug(_render_job(given, program, case, scene), options)
    spot = outcome.spot
    return Trace(
        [Step(*each.site.place[:2], each.site.name, each.value) for each in outcome.assignments],
        spot.pixel,
        None if spot.pixel else spot.vertices.start,
        spot.pass_name or None,
        outcome.cause,
        outcome.notes,
    )


def show_variable(
    path: Path | None = None,
    *,
    name: str,
    line: int | str,
    source: str | None = None,
    limits: tuple[float, float] | None = None,
    pass_name: str | None = None,
    face: str = "+x",
    phone: bool = False,
    case: str | None = None,
    program: str | None = None,
    host: str | None = None,
    dialect: DialectName | None = None,
    defines: Mapping[str, Define] | None = None,
    include_paths: Iterable[Path] = (),
    **scene: Any,
) -> NDArray[np.uint8]:
    """Draws a variable as it is after a line, which may be given as `FILE:LINE`."""
    from shadertool.commands.debug import DebugOptions, picture_of_variable

    given = _input(path, source, _section(host, dialect, defines, include_paths), one_file=True)
    options = DebugOptions(pass_name=pass_name, face=face, phone=phone)
    job = _render_job(given, program, case, scene)
    return picture_of_variable(job, options, name, line, limits)[0]


def _render_job(
    given: _Input,
    program: str | None,
    case: str | None,
    scene: Mapping[str, Any],
    repair: bool = True,
) -> RenderJob:
    from shadertool.fixes.fixed_source import load_fixed
    from shadertool.scenes.job import chosen, render_jobs

    entry = given.entries[0]
    options = given.configuration.settings(entry.path).options
    fixed = load_fixed(entry, options, given.overlay, repair)
    found = [s for each in fixed.programs for s in render_jobs(fixed, each, options, _plain(scene))]
    for job in chosen(found, program, case):
        return job
    raise ShaderError(f"{entry.path}: holds no whole shader to draw", fixed.refusals)


def _app_options(given: Mapping[str, Any]) -> AppOptions:
    from shadertool.app.description import AppOptions

    options = {"serve" if key == "root" else key: value for key, value in given.items()}
    for key in options:
        if key not in AppOptions._fields:
            raise TypeError(f"unknown option {key!r}{did_you_mean(key, AppOptions._fields)}")
    for key in options.keys() & {"pages", "scenarios"}:
        is_one = isinstance(options[key], str | os.PathLike)
        options[key] = [options[key]] if is_one else list(options[key])
    return AppOptions(**_plain(options))


def _open_app(
    path: Path | None, given: _Input, app: Mapping[str, Any]
) -> AbstractContextManager[AppRunner]:
    from shadertool.app.running import open_app

    if path is None or given.overlay:
        raise ConfigError("an application is run from its files, so it cannot come from `source`")
    return open_app([os.fspath(path)], given.configuration, _app_options(app))


def _section(
    host: str | None,
    dialect: DialectName | None,
    defines: Mapping[str, Define] | None,
    folders: Iterable[Path],
) -> Section:
    if dialect:
        _require_known("dialect", dialect, get_args(DialectName))
    return Section(
        host, dict(defines or {}), [os.fspath(each) for each in folders], dialect=dialect
    )


def _require_known(what: str, given: str, known: Sequence[str]) -> None:
    if given not in known:
        raise ConfigError(f"unknown {what} {given!r}{did_you_mean(str(given), known)}")


def _input(path: Path | None, source: str | None, asked: Section, one_file: bool = False) -> _Input:
    if path is None and source is None:
        raise ConfigError("give a path, or `source`")
    name = _UNNAMED if path is None else os.fspath(path)
    if source is None and ("\n" in name or ";" in name) and not os.path.exists(name):
        raise InputError("the path looks like a shader's text; pass that as `source=`")
    if one_file and source is None and os.path.isdir(name):
        raise InputError(f"{name}: is a folder; name one file")
    configuration, overlay = Configuration(asked), {} if source is None else {name: source}
    found = discover([name], configuration, overlay)
    if found.failures:
        raise InputError(found.failures[0])
    return _Input(found.entries, configuration, overlay)


def _plain(value: Any) -> Any:
    """Gives a value the form that TOML would: paths as text, and tuples and arrays as lists."""
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else value
