"""Turns a file's bytes into text as a browser does, and edited text back into that encoding."""

import codecs

from shadertool import limits
from shadertool.errors import UnreadableError, WriteError
from shadertool.source.text import BOM, SourceFile

_UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def encoding_of(path: str, data: bytes) -> str:
    is_page = path.lower().endswith((".html", ".htm"))
    # Servers say `charset=utf-8`, which outranks the old `<meta>` of a page that was saved anew.
    if data.startswith(_UTF_16_MARKS) or (is_page and not is_utf_8(data)):
        from w3lib.encoding import html_encoding

        return html_encoding(None, data)
    return "utf-8"


def is_utf_8(data: bytes) -> bool:
    """ISO-2022-JP is valid UTF-8 too, but only it has escape characters."""
    return b"\x1b" not in data and data.decode("utf-8", "ignore").encode() == data


def decode(path: str, data: bytes) -> SourceFile:
    """A byte that the encoding lacks becomes a lone surrogate, so that it can be written back."""
    if len(data) > limits.FILE_BYTES:
        limit = limits.FILE_BYTES >> 20
        raise UnreadableError(f"{path}: is larger than the limit of {limit} MiB", "too-large")
    encoding = encoding_of(path, data)
    try:
        text = data.decode(encoding, "surrogateescape")
    except (UnicodeError, LookupError):
        message = f"{path}: is not valid in the encoding that it declares; save it as UTF-8"
        raise UnreadableError(message, "encoding") from None
    if "\0" not in text:
        return SourceFile(path, text)
    if {data[0:8:2], data[1:8:2]} > {b"\0" * 4}:
        message = f"{path}: is UTF-16 with no byte order mark; save it as UTF-8"
        raise UnreadableError(message, "encoding")
    raise UnreadableError(f"{path}: is a binary file, not text", "binary")


def encode(text: str) -> bytes:
    """Encodes the text as UTF-8, for a new file or a stream."""
    return text.encode("utf-8", "surrogateescape")


def encode_like(path: str, stored: bytes, text: str) -> bytes:
    """A file's new text, in the encoding of its `stored` bytes. Raises WriteError."""
    encoding = encoding_of(path, stored)
    try:
        if encoding.startswith("utf-16"):
            return (BOM + text.removeprefix(BOM)).encode(encoding)
        # Shift-JIS can spell some characters in two ways, so an unchanged line keeps its bytes.
        old_lines = {
            line.decode(encoding, "surrogateescape").encode(encoding, "surrogateescape"): line
            for line in stored.splitlines(keepends=True)
            if not line.isascii()
        }
        lines = text.encode(encoding, "surrogateescape").splitlines(keepends=True)
    except UnicodeError:
        raise WriteError(path, f"cannot be written: the new text is not valid {encoding}") from None
    return b"".join(old_lines.get(line, line) for line in lines)
