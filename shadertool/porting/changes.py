"""What a port in place would do to the files that its shaders came from."""

import os
from collections.abc import Iterator

from shadertool.errors import ShaderError
from shadertool.fixes.fixed_source import FixedSource
from shadertool.porting.results import PortResult
from shadertool.source.files import Change
from shadertool.source.text import SourceFile, apply_edits
from shadertool.transform.pipeline import PortedShader

# Each program's result, with its ports; none if it was refused.
Done = list[tuple[PortResult, list[PortedShader]]]


def plan_changes(fixed: FixedSource, done: Done) -> None:
    """Fills in `changes`. A file that has to stay as it is gets a change to its own text."""
    for result, ports in done:
        texts = [each for port in ports for each in _new_texts(port)]
        if not ports:
            shaders = [s for s in fixed.loaded.shaders if s.file.path in result.paths]
            texts = [(p.file, p.file.text) for each in shaders for p in each.code.pieces[1:]]
        result.changes += [_change(fixed, file, text) for file, text in texts]
    ports = list({port.origin: port for _, each in done for port in each}.values())
    if ports and ports[0].origin.snippet.kind != "file":
        _plan_container(fixed, [result for result, _ in done], ports)


def _new_texts(port: PortedShader) -> Iterator[tuple[SourceFile, str]]:
    """A shader keeps its #include lines, so each included file gets its own edits."""
    shader = port.origin
    for piece, edits in port.edits.items():
        if shader.snippet.kind == "file" or piece is not shader.code.lexed:
            text = apply_edits(piece.excerpt.text, edits)
            yield piece.file, piece.file.text if text == piece.excerpt.text else text


def _plan_container(
    fixed: FixedSource, results: list[PortResult], ports: list[PortedShader]
) -> None:
    from shadertool.porting.writeback import rewritten_container

    file, refusal = fixed.loaded.file, ""
    if not all(result.is_good for result in results):
        refusal = "another shader in the file cannot be ported, and one context has to run both"
    elif not all(result.was_ported_before for result in results):
        try:
            results[0].changes.append(_change(fixed, file, rewritten_container(file, ports)))
        except ShaderError as error:
            refusal = str(error)
    for result in results:
        if result.is_good:
            result.refusal = refusal


def _change(fixed: FixedSource, file: SourceFile, text: str) -> Change:
    return Change(file.path, fixed.originals.get(os.path.abspath(file.path), file.text), text)
