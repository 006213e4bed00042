"""Which files are scripts, whatever their names say, and which of those are minified."""

import os
import re

from shadertool import limits
from shadertool.formats.suffixes import SCRIPT_FORMATS, format_of
from shadertool.glsl.preprocess.lexer import without_comments
from shadertool.source.files import PACKAGE_FOLDERS
from shadertool.source.text import BOM, SourceFile

_MINIFIED_LINE, _MINIFIED_BRACKETS = 500, 5  # characters, and calls or the like, in a mean line
_SPARE_LINES = 5  # so that a script of one short line is not minified
_BUILT = r"\bdefine\.amd\b|__webpack_require__|sourceMappingURL=|@license|REVISION"
_SCRIPT_STRING = "|".join(
    rf"{quote}[^{quote}\\\n]*(?:\\.[^{quote}\\\n]*)*{quote}?" for quote in "\"'`"
)


def format_in(file: SourceFile) -> str | None:
    """The format that its suffix says, except that a script named like a shader is a script."""
    form = format_of(file.path)
    if form != "glsl" or not ("`" in file.text or "export" in file.text):
        return form
    code = without_comments(file.text)
    if "`" not in code and "export" not in code:
        return form
    from shadertool.js import script_tree

    root = script_tree.parse(file.text.removeprefix(BOM), "javascript")
    return form if root.has_error or not any(quote in code for quote in "`'\"") else "javascript"


def is_minified(file: SourceFile) -> bool:
    """Whether its lines are long with code. An inline picture or a table of numbers is no code."""
    if format_of(file.path) != "javascript":
        return False
    if ".min." in os.path.basename(file.path):
        return True
    text = file.text
    lines = text.count("\n") + (text.count("\r") if "\r" in text else 0) + _SPARE_LINES
    if len(text) <= _MINIFIED_LINE * lines:
        return False
    return re.sub(_SCRIPT_STRING, "", text).count("(") > _MINIFIED_BRACKETS * lines


def is_library(file: SourceFile) -> bool:
    """Somebody else's build, which is upgraded and not edited."""
    if not set(file.path.split(os.sep)).isdisjoint(PACKAGE_FOLDERS):
        return True
    is_large = (
        format_of(file.path) in SCRIPT_FORMATS and len(file.text) > limits.FOLLOWED_SCRIPT_BYTES
    )
    return is_minified(file) or (is_large and bool(re.search(_BUILT, file.text)))
