"""The characters that blogs, PDFs and word processors put in place of plain ones."""

import unicodedata
from functools import lru_cache

CAUSE = "blogs, PDFs and word processors swap these in"
SINGLE_QUOTES = "‘’‚‛′´"
DOUBLE_QUOTES = "“”„‟″«»"
QUOTES = SINGLE_QUOTES + DOUBLE_QUOTES
DASHES = "‐‑‒–—―−﹘﹣"

_LOOK_ALIKES = dict(
    zip(
        "аеорсухіјѕԁһԛԝАВЕКМНОРСТХУІЈЅονιρυΑΒΕΖΗΙΚΜΝΟΡΤΥΧıɡ",
        "aeopcyxijsdhqwABEKMHOPCTXYIJSovipuABEZHIKMNOPTYXig",
        strict=True,
    )
)
_PLAIN = {
    **dict.fromkeys(SINGLE_QUOTES, "'"),
    **dict.fromkeys(DOUBLE_QUOTES, '"'),
    **dict.fromkeys(DASHES, "-"),
    **dict.fromkeys("×∗", "*"),
    **dict.fromkeys("÷∕⁄", "/"),
    **dict.fromkeys("\u2028\u2029\x85", "\n"),
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "。": ".",
    "、": ",",
    "【": "[",
    "】": "]",
    **_LOOK_ALIKES,
}
_MEANING = {
    "-": "a minus sign",
    "--": "`--`",
    " ": "a plain space",
    "\n": "a plain line end",
    "'": "a straight quote",
    '"': "a straight quote",
}


@lru_cache(maxsize=4096)
def plain_form(character: str) -> str | None:
    """What the author typed, or None if there is no telling."""
    if character in _PLAIN:
        return _PLAIN[character]
    category = unicodedata.category(character)
    if category == "Zs":
        return " "
    if category == "Cf":
        return ""
    folded = unicodedata.normalize("NFKC", character)
    # Superscripts and fractions fold to digits too, but x² is not x2.
    same_meaning = category != "No" and "super" not in unicodedata.decomposition(character)
    return folded if folded.isascii() and same_meaning else None


def folded(text: str) -> str:
    """The text with each character that has a plain form in that form."""
    if text.isascii():
        return text
    forms = {ord(each): plain_form(each) for each in set(text) if not each.isascii()}
    return text.translate({code: form for code, form in forms.items() if form is not None})


def name_of(character: str) -> str:
    """For instance "an en dash (U+2013)"."""
    code = ord(character)
    if 0xDC80 <= code <= 0xDCFF:
        return f"a byte that is not UTF-8 (0x{code - 0xDC00:02X})"
    name = unicodedata.name(character, "control character").lower()
    if character == "\ufeff":
        name = "byte order mark"
    elif character in "‘’“”":
        name = f"curly {name}"
    return f"{'an' if name[0] in 'aeiou' else 'a'} {name} (U+{code:04X})"


def describe(character: str, plain: str) -> str:
    if not plain:
        return f"there is an invisible character here, {name_of(character)}"
    meaning = "`-`" if character == "−" and plain == "-" else _MEANING.get(plain, f"`{plain}`")
    return f"this is {name_of(character)}, not {meaning}"


def instruction(plain: str) -> str:
    if not plain:
        return "remove it"
    return f"write `{plain}`" if plain.strip() else f"write {_MEANING[plain]}"
