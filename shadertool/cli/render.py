"""`shadertool render`."""

import threading
from contextlib import ExitStack, nullcontext, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, get_args

import click

from shadertool.cli import console
from shadertool.cli.inputs import Inputs, takes_inputs
from shadertool.cli.scene_options import picks_one_picture, takes_scene
from shadertool.commands.render import RenderOptions, RenderOutcome, RenderRun
from shadertool.errors import ShaderError, ShadertoolError
from shadertool.glsl.dialects.words import DrawnTarget
from shadertool.rendering import pictures
from shadertool.rendering.renderer import renderer, webgpu_renderer
from shadertool.report import terminal
from shadertool.scenes.job import HasErrors
from shadertool.source.files import Workspace
from shadertool.source.finding import Finding
from shadertool.writing.writer import Writer, is_picture

if TYPE_CHECKING:
    from shadertool.report.preview import Preview


@click.command("render")
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False, allow_dash=True))
@click.option("-o", "--output", metavar="FILE", help="A .png, .jpg, .webp or .gif file.")
@takes_scene
@picks_one_picture
@click.option(
    "--frames", type=click.IntRange(1, 3600), default=1, metavar="N", help="Make an animation."
)
@click.option(
    "--fps",
    type=click.FloatRange(0.01, 100),
    default=25,
    metavar="F",
    help="Frames in a second. [default: 25]",
)
@click.option(
    "--target", type=click.Choice(get_args(DrawnTarget)), help="Draw the port, not the original."
)
@click.option("--phone", is_flag=True, help="Draw it with 16-bit mediump too, side by side.")
@click.option("--watch", is_flag=True, help="Draw again on every save.")
@click.option("--open", "opens", is_flag=True, help="Watch, and show the picture in a browser.")
@takes_inputs
def command(
    inputs: Inputs,
    output: str | None,
    flags: dict[str, Any],
    scene: str | None,
    case: str | None,
    program: str | None,
    frames: int,
    fps: float,
    target: DrawnTarget | None,
    phone: bool,
    watch: bool,
    opens: bool,
) -> int:
    """Draw a shader. A folder, or several files, make a contact sheet."""
    if not output and not opens:
        raise click.UsageError("name the picture with -o FILE, or look at it with --open")
    if (watch or opens) and inputs.overlay:
        raise click.UsageError("--watch needs a file, not standard input")
    form = pictures.format_for(output, frames > 1) if output else "PNG"
    order = RenderOptions(flags, scene, case, program, frames, fps, target, phone)
    (webgpu_renderer() if target == "wgsl" else renderer(like_a_browser=not target)).start()
    if watch or opens:
        return _watch(inputs, order, output, form, opens)
    configuration, found = inputs.find()
    run = RenderRun(order)
    try:
        outcome = run.draw(inputs.paths, found, configuration, inputs.overlay)
    finally:
        _tell(_messages(run.outcome))
    if output and outcome.pictures:
        _write(output, pictures.encoded(outcome.pictures, form, fps), outcome)
    if outcome.failures or not all(isinstance(e, ShaderError) for _, e in outcome.undrawn):
        return console.CANNOT
    return console.FOUND_ERRORS if outcome.undrawn else console.CLEAN


def _messages(outcome: RenderOutcome) -> list[str]:
    lines = [_line("note", text) for text in outcome.notes]
    lines += [_line("warning", text) for text in outcome.warnings]
    for label, error in outcome.undrawn:
        if isinstance(error, HasErrors):
            lines += _shown(error.findings, Workspace(error.texts))
        reason = "it has errors" if isinstance(error, HasErrors) else error
        lines.append(_line("error", f"{label}: {reason}"))
    return list(dict.fromkeys(lines + [_line("error", text) for text in outcome.failures]))


def _line(kind: str, text: str) -> str:
    return f"{console.paint(kind, kind)}: {terminal.printable_lines(text)}"


def _shown(findings: list[Finding], workspace: Workspace) -> list[str]:
    return [terminal.full(each, workspace, console.paint) for each in terminal.capped(findings)]


def _tell(messages: list[str]) -> None:
    for text in messages:
        click.echo(text, err=True)


def _write(output: str, picture: bytes, outcome: RenderOutcome) -> None:
    writer = Writer()
    writer.protect(outcome.files_read)
    writer.write_named(output, picture, is_picture)
    console.say(f"Wrote {output}.")


def _watch(inputs: Inputs, order: RenderOptions, output: str | None, form: str, opens: bool) -> int:
    import webbrowser

    from shadertool.commands.watching import on_every_save
    from shadertool.report.preview import Preview

    with ExitStack() as resources, suppress(KeyboardInterrupt):
        preview = Preview(", ".join(inputs.paths)) if opens else None
        if preview:
            resources.callback(preview.close)
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[preview.address], daemon=True).start()
        on_every_save(inputs.paths, output, partial(_redraw, inputs, order, output, form, preview))
    return console.CLEAN


def _redraw(
    inputs: Inputs, order: RenderOptions, output: str | None, form: str, preview: "Preview | None"
) -> set[str]:
    """A failure leaves the last good picture where it is. Returns the files that were read."""
    from shadertool.commands.check import check_entries
    from shadertool.commands.playback import Playback

    run, findings, picture = RenderRun(order), list[Finding](), None
    outcome = run.outcome
    click.clear()
    try:
        configuration, found = inputs.find()
        findings = check_entries(found.entries, configuration).findings
        if preview and any(each.severity == "error" for each in findings):
            preview.tell(click.unstyle("\n".join(_shown(findings, Workspace()))))
        with preview.drawing if preview else nullcontext():
            run.draw(inputs.paths, found, configuration, {})
            if outcome.pictures:
                picture = pictures.encoded(outcome.pictures, form, order.fps)
            if preview and picture:
                preview.show(picture, form, outcome.drawn and Playback(*outcome.drawn, order))
        if picture and output:
            _write(output, picture, outcome)
    except ShadertoolError as error:
        outcome.failures.append(str(error))
    errors = [each for _, e in outcome.undrawn if isinstance(e, HasErrors) for each in e.findings]
    said = {(each.path, each.line, each.rule) for each in errors}
    others = [each for each in findings if (each.path, each.line, each.rule) not in said]
    messages = _shown(others, Workspace()) + _messages(outcome)
    _tell(messages)
    if preview:
        preview.tell(click.unstyle("\n".join(messages)), is_stale=picture is None)
    where = f" The picture is at {preview.address}" if preview else ""
    console.say(f"Watching for changes; Ctrl-C stops.{where}")
    return outcome.files_read
