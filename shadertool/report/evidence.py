"""The files that a failed proof or comparison leaves behind, for the user to look at."""

import os
from collections.abc import Mapping

from shadertool.writing.writer import Writer

PROOF_FOLDER = "shadertool-proof"


def write_evidence_files(
    stem: str, files: Mapping[str, bytes], writer: Writer, beside: str = ""
) -> dict[str, str]:
    """`files` go by their endings, such as `before.png`. Returns each path by its first word."""
    endings = tuple(f".{each}" for each in files)
    paths = {each: os.path.join(beside, PROOF_FOLDER, f"{stem}.{each}") for each in files}
    writer.commit(
        [
            writer.output(path, files[each], lambda real: real.endswith(endings), beside or ".")
            for each, path in paths.items()
        ]
    )
    return {each.partition(".")[0]: path for each, path in paths.items()}
