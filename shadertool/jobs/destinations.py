"""Which files a port changes: the originals, or those in a folder that mirrors them."""

import os

from shadertool.discovery import Entry
from shadertool.errors import InputError
from shadertool.extract.formats import format_of, suffix_of
from shadertool.jobs.port import Result
from shadertool.text.files import Change, read_source


def without_earlier_ports(entries: list[Entry], folder: str) -> list[Entry]:
    """An output folder inside a folder that is walked holds no input."""

    def is_inside(path: str) -> bool:
        return os.path.join(os.path.abspath(path), "").startswith(top)

    top = os.path.join(os.path.abspath(folder), "")
    return [e for e in entries if not e.root or is_inside(e.root) or not is_inside(e.path)]


def settle(results: list[Result], entries: list[Entry]) -> list[Change]:
    """The changes that can be made in place. An included file has to suit all that include it."""
    asked = {os.path.abspath(entry.path) for entry in entries}
    while True:
        wishes: dict[str, set[str | None]] = {}
        for result in results:
            for path, before, after in result.changes:
                wishes.setdefault(os.path.abspath(path), set()).add(
                    after if result.is_good else before
                )
        good = [result for result in results if result.is_good]
        made = [(r, change) for r in good for change in r.changes if change.after != change.before]
        for result, (path, _, _) in made:
            if os.path.abspath(path) not in asked:
                result.refusal = (
                    f"{path}, which it includes, has to change too; name it, or its folder"
                )
            elif len(wishes[os.path.abspath(path)]) > 1:
                result.refusal = (
                    f"the shaders that include {path} need different changes to it; use -o DIR"
                )
        if all(result.is_good for result in good):
            return list({os.path.abspath(change.path): change for _, change in made}.values())


def into_folder(results: list[Result], entries: list[Entry], folder: str) -> list[Change]:
    """A lone shader may also go to a file, if `folder` is named like one."""
    inputs = {os.path.realpath(entry.path) for entry in entries}
    outputs = [(result, each) for result in results if result.is_good for each in result.outputs]
    is_file = len(outputs) == 1 and format_of(folder) == "glsl" and not os.path.isdir(folder)
    # A page's shaders make way for files of the same name.
    filed = {
        os.path.splitext(each.name)[0] for _, each in outputs if format_of(each.path) == "glsl"
    }
    owners: dict[str, str] = {}
    changes: list[tuple[Result, Change]] = []
    for result, output in outputs:
        stem, suffix = os.path.splitext(output.name)
        if format_of(output.path) != "glsl" and (
            stem in filed or owners.setdefault(stem, output.path) != output.path
        ):
            stem += f".{suffix_of(output.path)}"
        path = folder if is_file else os.path.normpath(os.path.join(folder, stem + suffix))
        if os.path.realpath(path) in inputs:
            result.failure = f"{path}: is one of the originals; use --in-place to replace it"
        elif owners.setdefault(path, output.path) != output.path:
            result.failure = (
                f"{path}: would hold both {owners[path]} and {output.path}; port them apart"
            )
        else:
            try:
                before = read_source(path).text if os.path.exists(path) else None
                changes.append((result, Change(path, before, output.text)))
            except InputError as error:
                result.failure = str(error)
    return [
        change for result, change in changes if result.is_good and change.after != change.before
    ]
