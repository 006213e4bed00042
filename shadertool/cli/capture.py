"""`shadertool capture`."""

import os

import click

from shadertool.browser.record import StackFrame
from shadertool.browser.session import Browser
from shadertool.cli import console
from shadertool.cli.browsing import browser_options
from shadertool.commands.capture import Captured, capture
from shadertool.project.config import shortest
from shadertool.source.spelling import plural
from shadertool.verify.captures import ALLOWED_SHARE


@click.command("capture")
@click.argument("page", type=click.Path(exists=True, dir_okay=False))
@click.option("-o", "--output", "folder", required=True, metavar="DIR", help="Where to write.")
@browser_options
def command(
    page: str,
    folder: str,
    root: str | None,
    allow_network: bool,
    executable: str | None,
    timeout: float,
) -> int:
    """Run a page in a browser, and write each program that it linked.

    Each becomes a .vert and a .frag, with a scene that holds the uniforms, textures, geometry and
    state of one real draw. The other commands then work on them, whatever engine made them.
    """
    with Browser(executable, allow_network, timeout) as browser:
        outcome = capture(page, folder, root, browser)
    for each in outcome.programs:
        path = os.path.join(folder, f"{each.name}.frag")
        console.tell("captured", "good", f"{path}: {what_was_drawn(each)}")
        for text in _warnings(each):
            console.tell("  warning", "warning", text)
    for problem in outcome.run.problems:
        where = _place(problem.stack[0]) if problem.stack else page
        console.tell("page error", "warning", f"{where}: {problem.message}")
    for text in outcome.notes:
        console.note(text)
    console.say(f"Wrote {plural(len(outcome.programs), 'program')} to {folder}.")
    return console.CLEAN


def _place(place: StackFrame) -> str:
    return f"{shortest(place.path)}:{place.line}"


def what_was_drawn(captured: Captured) -> str:
    draw, share = captured.draw, captured.trial.differing_share
    if draw is None:
        return "no draw with it was seen, so `render` makes its values up"
    vertices = "1 vertex" if draw.count == 1 else f"{draw.count:,} vertices"
    text = f"a draw of {vertices} into {'the canvas' if draw.target.is_canvas else 'a framebuffer'}"
    if draw.draws_in_frame > 1:
        text += f", one of {draw.draws_in_frame:,} with this program in its frame"
    if share is None:
        return f"{text}; not compared with the browser's picture"
    if share > ALLOWED_SHARE:
        return text
    if draw.is_overdrawn or draw.draws_in_frame > 1:
        return f"{text}; `render` matches that draw alone, and lacks the rest of the picture"
    return f"{text}; `render` draws it as the browser did"


def _warnings(captured: Captured) -> list[str]:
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
