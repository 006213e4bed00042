"""What a shader's words say about it, for text that may be broken or only partly known.

All of these take code without comments.
"""

import re

MAIN = re.compile(r"void(?<!\wvoid)\s+main\s*\(")  # a leading `\b` would slow the search
OLD_WORD = (
    r"\b(?:attribute|varying)\s+(?:\w+\s+)?(?:float|vec[234]|mat[234])\b"
    r"|\bgl_Frag(?:Color|Data|DepthEXT)\b|\btexture(?:2D|Cube)\w*\s*\("
)
_VERSION = r"#\s*version\s+(\d+)"
_NEW_DECLARATION = (
    r"(?m)(?:^|[;)])[ \t]*(?:flat\s+)?(?:in|out)(?:\s+\w+){2,3}\s*(?:\[[^]\n]*\]\s*)?;"
)


def version_number(code: str) -> str:
    """The number after `#version`. Without that line, as in a host, it is "100" or "300"."""
    if later := [each for each in re.findall(_VERSION, code) if each != "100"]:
        return str(later[0])
    return "300" if re.search(_NEW_DECLARATION, code) and not re.search(OLD_WORD, code) else "100"
