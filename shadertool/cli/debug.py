"""`shadertool debug`."""

from collections.abc import Callable
from typing import Any

import click

from shadertool.cli import console
from shadertool.cli.inputs import Inputs, format_option, takes_inputs
from shadertool.cli.scene_options import picks_one_picture, takes_scene
from shadertool.commands import debug as run
from shadertool.commands.render import RenderOptions, RenderRun
from shadertool.rendering import pictures
from shadertool.report import traces
from shadertool.scenes.job import HasErrors, RenderJob
from shadertool.source.files import Workspace
from shadertool.writing.writer import Writer, is_picture


def _two(kind: type, example: str) -> Callable[[str], tuple[Any, Any]]:
    def pair(text: str) -> tuple[Any, Any]:
        try:
            first, second = map(kind, text.split(","))
        except ValueError:
            raise click.BadParameter(f"write two numbers like {example}, not `{text}`") from None
        return first, second

    return pair


@click.command("debug")
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False, allow_dash=True))
@click.option(
    "--pixel",
    type=_two(int, "10,5"),
    metavar="X,Y",
    help="Counted from the top left. [default: one where a NaN arises]",
)
@click.option("--vertex", type=click.IntRange(0, 2**31 - 2), metavar="N", help="Trace a vertex.")
@click.option(
    "--instance", type=click.IntRange(0, 2**31 - 1), default=0, metavar="N", help="Of that vertex."
)
@click.option("--pass", "pass_name", metavar="NAME", help="One of the scene's passes.")
@click.option("--face", type=click.Choice(run.FACES), default="+x", help="Of a pass into a cube.")
@click.option("--phone", is_flag=True, help="Compute mediump in 16 bits.")
@click.option("--all", "unfolded", is_flag=True, help="Print every round of a long loop.")
@format_option
@click.option("--show", metavar="NAME", help="Draw this variable, in place of a trace.")
@click.option("--line", metavar="[FILE:]N", help="The line after which it is drawn.")
@click.option(
    "--range",
    "limits",
    type=_two(float, "-1,1"),
    metavar="LOW,HIGH",
    help="Its values that are black and white. [default: 0,1, or 0,255 for integers]",
)
@click.option("-o", "--output", metavar="FILE", help="The picture of --show.")
@takes_scene
@picks_one_picture
@takes_inputs
def command(
    inputs: Inputs,
    pixel: tuple[int, int] | None,
    vertex: int | None,
    instance: int,
    pass_name: str | None,
    face: str,
    phone: bool,
    unfolded: bool,
    form: str,
    show: str | None,
    line: str | None,
    limits: tuple[float, float] | None,
    output: str | None,
    flags: dict[str, Any],
    scene: str | None,
    case: str | None,
    program: str | None,
) -> int:
    """Print each assignment that a shader makes at one pixel or vertex, or draw a variable."""
    if (show or line or output or limits) and not (show and line and output):
        raise click.UsageError("a variable is drawn with --show NAME --line N -o FILE")
    if show and (pixel or vertex is not None):
        raise click.UsageError("--show draws every pixel; leave out --pixel and --vertex")
    options = run.DebugOptions(pixel, vertex, instance, pass_name, face, phone)
    configuration, found = inputs.find()
    finder = RenderRun(RenderOptions(flags, scene, case, program))
    job = finder.only_job(inputs.paths, found, configuration, inputs.overlay)
    for text in finder.outcome.notes:
        console.note(text)
    try:
        if show and line and output:
            picture_format = pictures.format_for(output, is_animated=False)
            picture, notes = run.picture_of_variable(job, options, show, line, limits)
            writer = Writer()
            writer.protect([*finder.outcome.files_read, *job.files_read])
            writer.write_named(output, pictures.encoded([picture], picture_format, 1), is_picture)
            for text in notes:
                console.note(text)
            console.say(f"Wrote {output}.")
        else:
            _print_trace(job, options, form, unfolded)
    except HasErrors as error:
        console.show_findings(error.findings, Workspace(error.texts), err=True)
        console.fail(f"{job.label}: it has errors")
        return console.FOUND_ERRORS
    return console.CLEAN


def _print_trace(job: RenderJob, options: run.DebugOptions, form: str, unfolded: bool) -> None:
    outcome = run.debug(job, options)
    click.echo(traces.as_json(outcome) if form == "json" else traces.as_text(outcome, not unfolded))
    for text in outcome.notes:
        console.note(text)
    if outcome.cause:
        console.tell("cause", "warning", outcome.cause, err=form == "json")
