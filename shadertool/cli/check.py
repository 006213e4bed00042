"""`shadertool check`."""

import os
from collections import Counter
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, get_args

import click

from shadertool.cli import console
from shadertool.cli.browsing import opened_app, takes_app
from shadertool.cli.inputs import Inputs, jobs_option, takes_inputs
from shadertool.commands.check import CheckOutcome, check_entries
from shadertool.errors import ShadertoolError
from shadertool.formats.suffixes import format_of
from shadertool.lint.devices import DeviceName
from shadertool.project.config import Configuration
from shadertool.project.walking import Entry
from shadertool.report import terminal
from shadertool.source.encodings import encode_like
from shadertool.source.files import Workspace
from shadertool.source.finding import Finding
from shadertool.source.spelling import plural
from shadertool.writing.recovery import recover

if TYPE_CHECKING:
    from shadertool.checking.baseline import Baseline


class _Check(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # pre-commit puts the user's arguments and then the files, with no `--` between them.
        if "--hook" in args:
            options = {name for each in self.params for name in (*each.opts, *each.secondary_opts)}
            args = [f"./{each}" if _is_dashed_file(each, options) else each for each in args]
        return super().parse_args(ctx, args)


def _is_dashed_file(argument: str, options: set[str]) -> bool:
    return argument.startswith("-") and argument not in options and os.path.lexists(argument)


@click.command("check", cls=_Check)
@click.argument("paths", nargs=-1, type=click.Path(readable=False, allow_dash=True))
@click.option("--fix", is_flag=True, help="Apply the repairs that cannot be wrong.")
@click.option("--unsafe-fixes", is_flag=True, help="With --fix or --diff, apply guesses too.")
@click.option("--diff", is_flag=True, help="Show the repairs, and write nothing.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "concise", "json", "github", "sarif"]),
    default="text",
    help="How the findings are printed.",
)
@click.option("--select", multiple=True, metavar="RULES", help="Run only these lints, or `all`.")
@click.option("--extend-select", multiple=True, metavar="RULES", help="Run these lints too.")
@click.option("--ignore", multiple=True, metavar="RULES", help="Never report these rules.")
@click.option(
    "--device",
    type=click.Choice(get_args(DeviceName)),
    help="Warn of what would fail on this kind of device. [default: phone]",
)
@click.option("--strict/--no-strict", default=None, help="Fail on warnings too.")
@click.option(
    "--glslang/--no-glslang",
    default=None,
    help="Ask glslang about every shader, or none. [default: about versions that only it knows]",
)
@click.option(
    "--run",
    "runs",
    is_flag=True,
    help="Also build the application, run it in a browser, and report what really happened.",
)
@click.option("--no-cache", is_flag=True, help="Neither read nor store results.")
@click.option("--watch", is_flag=True, help="Check again whenever a file changes.")
@click.option(
    "--hook",
    is_flag=True,
    help="Pass over the named files that `check .` would, and check what includes the rest.",
)
@click.option(
    "--baseline",
    metavar="FILE",
    help="Report only findings that FILE does not have. --update-baseline makes that file.",
)
@click.option("--update-baseline", is_flag=True, help="Record today's findings in --baseline.")
@click.option(
    "-v", "--verbose", is_flag=True, help="Say what each shader was taken for, and what it lacks."
)
@takes_app()
@jobs_option
@takes_inputs
def command(
    inputs: Inputs,
    fix: bool,
    unsafe_fixes: bool,
    diff: bool,
    form: str,
    select: tuple[str, ...],
    extend_select: tuple[str, ...],
    ignore: tuple[str, ...],
    device: DeviceName | None,
    strict: bool | None,
    glslang: bool | None,
    runs: bool,
    app: dict[str, Any],
    no_cache: bool,
    watch: bool,
    hook: bool,
    baseline: str | None,
    update_baseline: bool,
    verbose: bool,
    jobs: int,
) -> int:
    """Find what a browser would refuse, and what misbehaves on other devices.

    PATHS are shader files, pages, scripts, Markdown, folders, or - for standard input.
    """
    asked = inputs.asked
    asked.select = _names(select) if select else None
    asked.extend_select, asked.ignore = _names(extend_select), _names(ignore)
    asked.strict, asked.glslang, asked.device = strict, glslang, device
    if watch and inputs.overlay:
        raise click.UsageError("--watch needs files, not standard input")
    if runs and (hook or watch or inputs.overlay):
        raise click.UsageError("--run does not go with --hook, --watch or -")
    if update_baseline and (not baseline or hook or watch or diff or inputs.overlay):
        raise click.UsageError(
            "--update-baseline needs --baseline FILE, and no --hook, --watch, --diff or -"
        )
    known = open_baseline(baseline, must_exist=not update_baseline) if baseline else None

    def run() -> int:
        configuration, found = inputs.find(exclude_named=True, hook=hook)
        on_disk = [entry.path for entry in found.entries if entry.path not in inputs.overlay]
        for text in recover(on_disk, may_write=fix and not diff):
            console.note(text)
        users = []
        if hook:
            from shadertool.checking.users import possible_users

            users = possible_users(found.entries, configuration)

        def check(overlay: Mapping[str, str]) -> CheckOutcome:
            return check_entries(
                found.entries,
                configuration,
                overlay,
                jobs,
                not no_cache,
                verbose or runs,
                users=users,
            )

        if fix or diff:
            outcome, status = _fix(inputs, found.entries, check, unsafe_fixes, diff)
        else:
            outcome, status = check(inputs.overlay), console.CLEAN
        if runs and not found.failures:
            from shadertool.commands.check_run import add_runs

            with opened_app(inputs.paths, configuration, app) as runner:
                add_runs(outcome, runner)
        # Standard output then carries a diff or the fixed text, and nothing else.
        is_taken = diff or (fix and bool(inputs.overlay))
        failures = found.failures + outcome.failures
        findings, workspace = outcome.findings, outcome.workspace
        if known:
            if update_baseline and not failures:
                known.record(findings, on_disk, workspace)
                console.say(f"{known.path}: recorded {plural(len(findings), 'finding')}")
            findings = known.new_among(findings, workspace)
        _report(findings, form, workspace, err=is_taken)
        for shader in outcome.checked if verbose else ():
            for line in terminal.description(shader):
                console.say(line)
        passed_over = found.passed_over + outcome.passed_over
        for path, reason in passed_over if verbose else ():
            console.say(f"{path}: passed over: {reason}")
        for text in outcome.notes:
            console.note(text)
        for text in failures:
            console.fail(text)
        if (verbose or form in ("text", "concise")) and (outcome.shaders or not failures):
            hidden = len(outcome.findings) - len(findings)
            text = terminal.summary(findings, outcome.extents, found.excluded, passed_over, hidden)
            if failures:
                text += f" Could not do the job for {plural(len(failures), 'file')}."
            if (passed_over or outcome.extents["full"] < outcome.shaders) and not verbose:
                text += " --verbose says what is missing."
            console.say(text)
        if failures:
            return console.CANNOT
        return max(status, int(any(fails(each, configuration) for each in findings)))

    return _watch(inputs.paths, run) if watch else run()


def open_baseline(path: str, must_exist: bool) -> "Baseline":
    from shadertool.checking.baseline import Baseline

    baseline = Baseline(path)
    if must_exist and not baseline.exists:
        record = f"shadertool check --baseline {path} --update-baseline"
        raise ShadertoolError(f"{path}: there is no such baseline; record it with `{record}`")
    return baseline


def _names(given: tuple[str, ...]) -> list[str]:
    return ",".join(given).replace(",", " ").split()


def fails(finding: Finding, configuration: Configuration) -> bool:
    if finding.severity == "warning":
        return configuration.settings(finding.path).strict
    return finding.severity == "error"


def _fix(
    inputs: Inputs,
    entries: list[Entry],
    check: Callable[[Mapping[str, str]], CheckOutcome],
    unsafe: bool,
    only_show: bool,
) -> tuple[CheckOutcome, int]:
    from shadertool.commands.fix import fix_entries
    from shadertool.writing.writer import Writer

    outcome, changes, applied = fix_entries(entries, check, inputs.overlay, unsafe)
    overlay = inputs.overlay | {change.path: change.after for change in changes}
    if only_show:
        console.emit_diff(changes)
    else:
        for name in inputs.overlay:
            console.emit(overlay[name], encode_like(name, inputs.stdin, overlay[name]))
        writer = Writer(entry.named for entry in entries)
        failed = writer.edit_each(each for each in changes if each.path not in inputs.overlay)
        if failed:  # their faults are still there
            changes = [each for each in changes if each.path not in failed]
            overlay = inputs.overlay | {change.path: change.after for change in changes}
            outcome = check(overlay)
            outcome.failures += map(str, failed.values())
    counts = Counter(os.path.abspath(each.path) for each in applied)
    for change in changes:
        count = counts[os.path.abspath(change.path)]
        console.say(
            f"{change.path}: {'would repair' if only_show else 'repaired'} {plural(count, 'fault')}"
        )
    return outcome, console.FOUND_ERRORS if only_show and changes else console.CLEAN


def _report(findings: list[Finding], form: str, workspace: Workspace, err: bool) -> None:
    if form == "text":
        console.show_findings(findings, workspace, err)
        return
    findings = terminal.capped(findings)
    if form == "concise":
        paint = console.painter(err)
        text = "\n".join(terminal.concise(each, paint) for each in findings)
    else:
        from shadertool.report import machine

        write = {
            "json": machine.json_report,
            "github": machine.github_report,
            "sarif": machine.sarif_report,
        }
        text = write[form](findings)
    if text:
        click.echo(text, err=err)


def _watch(paths: list[str], run: Callable[[], int]) -> int:
    import watchfiles

    def matters(change: watchfiles.Change, path: str) -> bool:
        return bool(format_of(path) or path.endswith((".toml", ".gitignore")))

    # Whole folders, since siblings and includes count, and editors replace a file to save it.
    folders = {path if os.path.isdir(path) else os.path.dirname(path) or "." for path in paths}
    folders = set(filter(os.path.isdir, folders)) or {"."}
    rounds = watchfiles.watch(
        *folders, watch_filter=matters, rust_timeout=200, yield_on_timeout=True
    )
    # The first round comes once the watch is set up, so no change can slip in before it.
    for number, changes in enumerate(rounds):
        if changes or not number:
            click.clear()
            try:
                run()
            except ShadertoolError as error:
                console.fail(str(error))
            console.say("Watching for changes; Ctrl-C stops.")
    return console.CLEAN
