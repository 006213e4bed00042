"""Refuses a port in place that the project's scripts would not hand to the compiler as it is."""

import os
from collections.abc import Iterator
from contextlib import suppress

from shadertool import limits
from shadertool.errors import InputError
from shadertool.extract.extraction import extract
from shadertool.extract.scripts.alterations import Alterations
from shadertool.formats.suffixes import format_of
from shadertool.glsl.dialects.words import Target
from shadertool.glsl.includes import walk
from shadertool.hosts.host import built_in, conventions_of
from shadertool.porting.results import PortOutput, PortResult
from shadertool.porting.survey import SurveyedFile
from shadertool.source.files import Workspace
from shadertool.source.text import SourceFile


def refuse_altered(
    results: list[PortResult], outlines: dict[str, SurveyedFile], target: Target
) -> None:
    """`outlines` has each file of the project, by its real path."""
    repaired = {path: text for each in results for path, text in each.texts.items()}
    scripts = _Scripts(outlines, Workspace(repaired))
    with limits.deep_recursion():
        for result in results:
            if result.is_good and not result.was_ported_before:
                changed = (each for each in result.outputs if each.text != each.original)
                reasons = (reason for each in changed for reason in scripts.obstacles(each, target))
                result.refusal = next(reasons, "")


class _Scripts:
    """The project's pages and scripts. Each is parsed only if it leads to a ported shader."""

    def __init__(self, outlines: dict[str, SurveyedFile], workspace: Workspace) -> None:
        self._outlines, self._workspace = outlines, workspace
        self._alterations: dict[SourceFile, Alterations] = {}
        self._loaders: dict[str, list[str]] = {}
        for real, outline in outlines.items():
            for mentioned in outline.mentions:
                self._loaders.setdefault(mentioned, []).append(real)

    def obstacles(self, output: PortOutput, target: Target) -> Iterator[str]:
        own = os.path.realpath(output.path)
        if output.is_whole_file and output.guessed_host is not None:
            for file in self._read(self._loaders.get(own, [])):
                yield from _other_engines(file, output.guessed_host, target)
        for file in self._read([own, *walk([own], lambda each: self._loaders.get(each, ()))]):
            if file not in self._alterations:
                container = extract(file, conventions_of(), self._workspace)
                self._alterations[file] = Alterations(container)
            found = list(self._alterations[file].changing(output.original))
            if output.text.lstrip().startswith("#version"):
                found += self._alterations[file].prefixing(output.original)
            for span, what in found:
                yield (
                    f"the script at {span.file.path}:{span.line} {what};"
                    " use `shadertool migrate`, which runs the page, or -o DIR"
                )

    def _read(self, reals: list[str]) -> Iterator[SourceFile]:
        for real in reals:
            path = self._outlines[real].path if real in self._outlines else real
            if format_of(path) not in ("glsl", "markdown", "shadertoy", None):
                with suppress(InputError):  # then nothing is known of it
                    yield self._workspace.read(path)


def _other_engines(loader: SourceFile, guessed_host: str, target: Target) -> Iterator[str]:
    """A shader file need show no sign of the engine that its script hands it to."""
    engines = {
        name: host
        for name, host in built_in().items()
        if any(sign in loader.text for sign in host.recognise.context)
    }
    if not any(each.title == guessed_host and target in each.targets for each in engines.values()):
        for name, host in engines.items():
            yield (
                f"the script at {loader.path}, which loads it, uses {host.title}; say with"
                f" `--host {name}` that the shader is for that, or with `--host raw` that it is not"
            )
