"""Mesh files that are text, as editors and exporters save them."""

import codecs
import re


def lines(data: bytes) -> list[str]:
    """Only names can be outside ASCII, so it is enough that they stay distinct."""
    is_utf_16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_utf_16 else "utf-8", "backslashreplace")
    return re.split(r"\r\n?|\n", text.replace("\ufeff", ""))


def plain(data: bytes) -> bytes:
    """The text in UTF-8, with LF, and with no indentation or empty line."""
    return "".join(f"{line.strip()}\n" for line in lines(data) if line.strip()).encode()
