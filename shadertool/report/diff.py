"""A change as a unified diff that `patch` can apply."""

import difflib
import re
from collections.abc import Iterable

from shadertool.source.encodings import encode
from shadertool.source.files import Change, as_stored


def unified(change: Change) -> str:
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", text or "") for text in change[1:])
    name = _name_in_header(change.path)
    lines = difflib.unified_diff(before, after, name, name)
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )


def patch(changes: Iterable[Change]) -> bytes:
    """The diffs of the files' own bytes, since `patch` knows no encodings."""
    diffs = []
    for change in changes:
        path, texts = change.path, (change.before, change.after)
        before, after = (
            as_stored(path, text or "").decode("utf-8", "surrogateescape") for text in texts
        )
        diffs.append(unified(Change(path, before, after)))
    return encode("".join(diffs))


def _name_in_header(path: str) -> str:
    """`patch` ends a name at a space, unless a tab follows it or it is quoted as in C."""
    if re.search(r'[\0-\x1f"]|^ | $', path):
        escaped = re.sub(r'[\0-\x1f"\\]', lambda found: f"\\{ord(found[0]):03o}", path)
        return f'"{escaped}"'
    return f"{path}\t" if " " in path else path
