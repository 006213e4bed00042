"""Where one token ends and the next begins.

`TOKEN` says so for any text. Ordinary text is cut in little over half the time, by putting spaces
around each token and splitting there.
"""

import re
from collections.abc import Callable

# A number takes in all that follows it, so that `1.0f` is one bad token and not two good ones.
TOKEN = (
    r"(?a)[A-Za-z_]\w*|0[xX]\w*|\.?\d[\w.]*(?:(?<=[eE])[+-]\d[\w.]*)*"
    r"|<<=?|>>=?|\+\+|--|&&|\|\||\^\^|[-+*/%<>=!&|^]=|[^\x00-\x7f]+|\S"
)
# The tokens that spaces around each mark would break. `re` searches quickly only for a pattern
# that starts with one set of characters, so each case looks back at the first character.
_NUMBER_OR_LONG_OPERATOR = re.compile(
    rb"([-+*/%<>=!&|^.0-9](?:"
    rb"=(?<![.\d]=)|\+(?<=\+\+)|-(?<=--)|&(?<=&&)|\|(?<=\|\|)|\^(?<=\^\^)|<(?<=<<)=?|>(?<=>>)=?"
    rb"|[xX](?<=\W0.)\w*"
    rb"|(?:\d(?<=\..)|(?<=\W\d))[\w.]*"
    rb"(?:[+-](?<=[eE].)\d[\w.]*(?:(?<=[eE])[+-]\d[\w.]*)*|)"
    rb"))"
)
_MARKS = b'()[]{}.,;+-*/<>=!~&|^?:#"'
_ORDINARY = _MARKS + b"% \t\n\r\f\v_0123456789" + bytes([*range(65, 91), *range(97, 123)])
_SET_ASIDE = b"\0"
_TO_TEMPLATE = [
    *((b"%c" % mark, b" %c " % mark) for mark in _MARKS),
    (b"%", b" %% "),
    (_SET_ASIDE, b" %s "),
]


def prepared(code: str) -> tuple[str, Callable[[str], list[str]]]:
    """A text with the same tokens on the same lines, and what cuts any of its lines into them."""
    if not code.isascii() or (data := code.encode()).translate(None, _ORDINARY):
        return code, re.compile(TOKEN).findall
    parts = _NUMBER_OR_LONG_OPERATOR.split(b" " + data)
    template = _SET_ASIDE.join(parts[::2])
    for old, new in _TO_TEMPLATE:
        template = template.replace(old, new)
    return (template % tuple(parts[1::2])).decode(), str.split
