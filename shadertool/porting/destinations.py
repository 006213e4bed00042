"""Where ports go with `-o`: into a folder that mirrors the input, or into one file."""

import os
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from shadertool.errors import InputError, WriteError
from shadertool.formats.suffixes import format_of, split_name, suffix_of
from shadertool.porting.results import PortOutput, PortResult
from shadertool.project.walking import Entry
from shadertool.source.encodings import encode
from shadertool.source.files import Change, is_inside, read_source
from shadertool.writing import disk, ledger
from shadertool.writing.transaction import ApprovedWrite
from shadertool.writing.writer import Writer


class Placed(NamedTuple):
    """One program's ports, and the path of each."""

    result: PortResult
    outputs: dict[str, PortOutput]


def without_earlier_ports(entries: list[Entry], folder: str) -> list[Entry]:
    """Leaves out the files in the output folder, if they were only found by walking its parent."""

    def is_output(path: str) -> bool:
        return is_inside(os.path.realpath(path), os.path.realpath(folder))

    return [
        entry
        for entry in entries
        if not entry.root or is_output(entry.root) or not is_output(os.path.dirname(entry.path))
    ]


def place(results: list[PortResult], entries: list[Entry], folder: str) -> list[Placed]:
    """Chooses the path of each port. A lone one goes to `folder` itself, if that names a shader."""
    inputs = {os.path.realpath(entry.path) for entry in entries}
    placed = [Placed(result, {}) for result in results if result.is_good]
    outputs = [(program, each) for program in placed for each in program.result.outputs]
    is_file = len(outputs) == 1 and _names_one(folder, outputs[0][1]) and not os.path.isdir(folder)
    # A page's shaders make way for files of the same name.
    filed = {os.path.splitext(each.name)[0] for _, each in outputs if each.is_whole_file}
    stems: dict[str, str] = {}
    owners: dict[str, str] = {}
    for (result, paths), output in outputs:
        stem, suffix = os.path.splitext(output.name)
        if not output.is_whole_file and (
            stem in filed or stems.setdefault(stem, output.path) != output.path
        ):
            stem += f".{suffix_of(output.path)}"
        path = folder if is_file else os.path.normpath(os.path.join(folder, stem + suffix))
        real = os.path.realpath(path)
        if real in inputs:
            result.failure = f"{path}: is one of the originals; use --in-place to replace it"
        elif owners.setdefault(real, output.path) != output.path:
            result.failure = (
                f"{path}: would hold both {owners[real]} and {output.path}; port them apart"
            )
        paths[path] = output
    if not is_file:
        _place_scenes(results, [each for each in placed if each.result.is_good])
    return [each for each in placed if each.result.is_good]


def _names_one(path: str, output: PortOutput) -> bool:
    """Whether it is the name of a file of this port's kind."""
    if output.name.endswith(".wgsl"):
        return path.endswith(".wgsl")
    return format_of(path) == ("javascript" if output.name.endswith(".js") else "glsl")


def _place_scenes(results: list[PortResult], placed: list[Placed]) -> None:
    """Beside the port of each Shadertoy project's Image tab, if all its passes have a port."""
    ports = {_key(result): path for result, outputs in placed for path in outputs}
    failed = {
        _key(result): result.label for result in results if result.paths and not result.is_good
    }
    for result, outputs in placed:
        if not result.scene:
            continue
        if lacking := [failed[key] for key in result.scene.programs.values() if key in failed]:
            result.refusal = f"held back by its pass {lacking[0]}, which was not ported"
            continue
        path, image = next(iter(outputs.items()))
        text = result.scene.text(ports, os.path.dirname(path))
        name = f"{split_name(image.name)[0]}.toml"
        outputs[f"{split_name(path)[0]}.toml"] = image._replace(name=name, original="", text=text)


def _key(result: PortResult) -> tuple[str, str]:
    return os.path.realpath(result.paths[-1]), result.program


def changes_of(placed: Placed) -> list[Change]:
    """What writing would change. If a file in the way cannot be read, the result fails."""
    try:
        found = [
            Change(path, read_source(path).text if os.path.isfile(path) else None, output.text)
            for path, output in placed.outputs.items()
        ]
    except InputError as error:
        placed.result.failure = str(error)
        return []
    return [each for each in found if each.before != each.after]


def write(programs: list[Placed], folder: str, writer: Writer) -> Iterator[Change]:
    """Yields the changes that were made. All are approved before the first is made."""
    approved = []
    for placed in programs:
        try:
            approved.append((placed, list(_approved(placed, folder, writer))))
        except WriteError as error:
            placed.result.failure = str(error)
    for placed, writes in approved:
        changes = changes_of(placed)
        if not placed.result.is_good:
            continue
        try:
            writer.commit(writes, remember=True)
        except WriteError as error:
            placed.result.failure = str(error)
        else:
            yield from changes


def _approved(placed: Placed, folder: str, writer: Writer) -> Iterator[ApprovedWrite]:
    for path, output in placed.outputs.items():
        is_ours = partial(_take_as_earlier_port, placed.result, output)
        yield writer.output(path, encode(output.text), is_ours, None if path == folder else folder)


def _take_as_earlier_port(result: PortResult, output: PortOutput, real: str) -> bool:
    """Whether a file that the ledger lacks is our port. That is a guess, so a copy is kept."""
    try:
        old = read_source(real).text
    except InputError:
        return False
    if old.split() == output.text.split():
        return True
    if ledger.digests_written_to(real) or not _is_like_port(old, output):
        return False  # with digests, we wrote it once and somebody has edited it
    if not os.path.exists(output.path) or os.path.getmtime(output.path) <= os.path.getmtime(real):
        return False  # no change to the source explains the difference
    copy = ledger.keep_copy(real, encode(old))
    if disk.digest_of_file(copy) is None:
        return False
    result.notes.append(f"{output.name} was taken for an earlier port; a copy of it is in {copy}")
    return True


def _is_like_port(old: str, output: PortOutput) -> bool:
    """Whether it starts as this port does, has no comment of its own, and is mostly the same."""
    before, after = (
        [line.strip() for line in text.splitlines() if line.strip()] for text in (old, output.text)
    )
    if not before or before[0] != after[0]:
        return False
    own = set(before) - set(after)
    outputs = {line for line in after if line.startswith(("out vec4 ", "layout("))}
    has_comment = any("//" in line or "/*" in line for line in own)
    return outputs <= set(before) and not has_comment and 3 * len(own) <= len(before)
