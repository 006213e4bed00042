"""Refuses a port in place whose text a script changes before the compiler gets it."""

import os
from collections.abc import Iterator
from contextlib import suppress

from shadertool import limits
from shadertool.commands.port.results import Output, Result
from shadertool.commands.port.survey import Outline
from shadertool.containers.formats import extract, format_of
from shadertool.containers.javascript.alterations import Alteration, Alterations
from shadertool.errors import InputError
from shadertool.glsl.includes import walk
from shadertool.hosts.host import conventions_of
from shadertool.source.files import Workspace

_WAY_OUT = "use `shadertool migrate`, which runs the page, or -o DIR"


def refuse_altered(results: list[Result], outlines: dict[str, Outline]) -> None:
    """`outlines` has each file of the project, by its real path."""
    workspace = Workspace({path: text for each in results for path, text in each.texts.items()})
    mentioners: dict[str, list[str]] = {}
    for real, outline in outlines.items():
        for mentioned in outline.mentions:
            mentioners.setdefault(mentioned, []).append(real)
    scripts: dict[str, Alterations] = {}

    def alterations_of(output: Output) -> Iterator[Alteration]:
        own = os.path.realpath(output.path)
        for real in dict.fromkeys([own, *walk([own], lambda each: mentioners.get(each, ()))]):
            path = outlines[real].path if real in outlines else real
            if format_of(path) in ("glsl", "markdown", None):
                continue
            with suppress(InputError):  # then nothing is known of it
                if real not in scripts:
                    container = extract(workspace.read(path), conventions_of(), workspace)
                    scripts[real] = Alterations(container)
                yield from scripts[real].changing(output.original)
                if output.text.lstrip().startswith("#version"):
                    yield from scripts[real].prefixing(output.original)

    with limits.deep_recursion():
        for result in results:
            changed = [each for each in result.outputs if each.text != each.original]
            if result.is_good and not result.was_ported_before:
                if found := next((each for o in changed for each in alterations_of(o)), None):
                    place = f"{found.span.file.path}:{found.span.line}"
                    result.refusal = f"the script at {place} {found.what}; {_WAY_OUT}"
