"""`shadertool capture`."""

from typing import Any

import click

from shadertool.cli import console
from shadertool.cli.browsing import opened_app, takes_app
from shadertool.commands.capture import CapturedCase, capture, require_page
from shadertool.project.config import Configuration
from shadertool.source.spelling import plural
from shadertool.verify.captures import ALLOWED_SHARE


@click.command("capture")
@click.argument("page", type=click.Path(), default=".")
@click.option("-o", "--output", "folder", metavar="DIR", help="Write copies of the programs here.")
@click.option("--beside", is_flag=True, help="Write each shader's scene beside its source file.")
@takes_app()
def command(page: str, folder: str | None, beside: bool, app: dict[str, Any]) -> int:
    """Run a page, or all of the application, and keep the real inputs of each program.

    A scene holds the uniforms, textures, geometry and state of a program's draws in one frame. With
    -o, the program is written too, as a .vert and a .frag, whatever engine made it.
    """
    if beside == bool(folder):
        raise click.UsageError("give either -o DIR or --beside")
    require_page(page)
    with opened_app([page], Configuration(), app) as runner:
        outcome = capture(runner, folder)
        places = [
            (run, e, runner.sources.place_of(e.stack)) for run in outcome.runs for e in run.problems
        ]
    for each in outcome.programs:
        for case in each.cases:
            label = f"{each.path} [{case.name}]" if case.name else each.path
            console.tell("captured", "good", f"{label}: {what_was_drawn(case)}")
            for text in _warnings(case):
                console.tell("  warning", "warning", text)
    for run, problem, place in places:
        if not problem.was_read:
            where = f"{place.file.path}:{place.line}" if place else run.page
            console.tell("page error", "warning", f"{where}: {problem.message}")
    for text in outcome.notes:
        console.note(text)
    if folder:
        console.say(f"Wrote {plural(len(outcome.programs), 'program')} to {folder}.")
    else:
        console.say(f"Wrote {plural(len(outcome.programs), 'scene')}, which `test` now draws with.")
    return console.CLEAN


def what_was_drawn(case: CapturedCase) -> str:
    if not case.draws:
        return "no draw with it was seen, so `render` makes its values up"
    last, share, count = (
        case.draws[-1],
        case.trial.differing_share,
        sum(e.count for e in case.draws),
    )
    draws = "a draw" if len(case.draws) == 1 else f"{len(case.draws)} draws"
    vertices = "1 vertex" if count == 1 else f"{count:,} vertices"
    text = (
        f"{draws} of {vertices} into {'the canvas' if last.target.is_canvas else 'a framebuffer'}"
    )
    if last.draws_in_frame > len(case.draws):
        text += f", of {last.draws_in_frame:,} with this program in its frame"
    if share is None:
        return f"{text}; not compared with the browser's picture"
    if share > ALLOWED_SHARE:
        return text
    if last.is_overdrawn:
        return f"{text}; `render` matches that alone, and lacks the rest of the picture"
    return f"{text}; `render` draws it as the browser did"


def _warnings(captured: CapturedCase) -> list[str]:
    trial, warnings = captured.trial, []
    if trial.failure:
        warnings.append(f"`render` cannot draw it: {trial.failure}")
    if (trial.differing_share or 0) > ALLOWED_SHARE:
        warnings.append(
            f"`render` differs from the browser in {trial.differing_share:.0%} of what was drawn"
        )
    if captured.left_out:
        warnings.append(f"the scene lacks {', '.join(captured.left_out)}")
    if trial.has_nan:
        warnings.append("its picture has NaN or infinity, which the scene's `allow-nan` lets pass")
    if trial.is_flat:
        warnings.append("its picture is of one colour, so a golden of it would test little")
    return warnings
