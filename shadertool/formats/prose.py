"""Whether a file or a fence that is marked as GLSL holds it, or prose or another language."""

import re

from shadertool.glsl.dialects.words import KEYWORDS

COMMENT = r"(?s)//[^\r\n]*|/\*.*?(?:\*/|\Z)"
_MAIN = re.compile(r"(?m)^[ \t]*void\s+main\w*\s*\([\w\s,]*\)\s*\{")
_TYPE = r"(?:void|float|u?int|bool|[biu]?vec[234]|mat[234]|[iu]?sampler\w+)"
_DECLARATION = (
    rf"(?<![A-Za-z_]){_TYPE}\s+\w+\s*[(=;,\[]|\bvoid\s+main\b|\bmain\s*\([\w\s]*\)\s*\{{"
    r"|\bgl_[A-Z][a-z]\w*[\w.\[\]]*\s*[-+*/]?=|\bstruct\s+\w+\s*\{"
    rf"|\b(?:precision\s+\w+p|uniform|varying|attribute)\s+(?:\w+p\s+)?{_TYPE}\b"
)
_DIRECTIVE = (
    r"(?m)^[ \t\d]*#[ \t]*(?:version\s+\d|extension\s+\w+\s*:|include\s*[<\"]|pragma\s"
    r"|(?:define|ifn?def|undef)\s+\w|endif\b)"
)
_STATEMENT = r"(?m)^[^=(\r\n]*[=(][^\r\n]*;[ \t\r]*$|\b(?:discard|break|return)\s*;"
_MARKUP = r"(?i)<(?!script\b)[!?/]?[a-z]"
_OTHER_LANGUAGE = (
    r"(?m)^[ \t]*(?:(?:var|let|function|import|export|def|class|package|use|echo)\b|[\w.-]+:\s)"
    r"|\$\(|\S\t\S+\t\S|^# \w"  # a makefile, a table, a shell's comment
)
_SENTENCE_WORDS = 4


def is_shader_file(text: str) -> bool:
    """Whether a file with a shader's suffix holds GLSL. An empty one lacks only its `main`."""
    start = text.removeprefix("\ufeff").lstrip()
    if start.startswith("<") and re.match(_MARKUP, start):
        return False
    if _has_main(text):
        return True
    code = _code_of(text)
    if not re.search(r"\w", code):
        return True
    if _is_mostly_prose(code):
        return False
    if re.search(_DECLARATION, code) or re.search(_DIRECTIVE, code):
        return True
    has_call = text.isascii() and re.search(r"\w\(", code)
    return bool(has_call or re.search(_STATEMENT, code)) and not re.search(_OTHER_LANGUAGE, code)


def is_code_block(text: str) -> bool:
    """Whether a block that is marked as GLSL is code. The mark may be only for its colours."""
    if _has_main(text):
        return True
    code = _code_of(text)
    if _is_mostly_prose(code):
        return False
    if re.search(_DIRECTIVE, code) or re.search(_STATEMENT, code):
        return True
    return bool(re.search(_DECLARATION, code) and re.search(r"[;{]", code))


def _has_main(text: str) -> bool:
    likeliest = text.rfind("\n", 0, max(text.rfind("void main"), 0)) + 1
    return bool(_MAIN.match(text, likeliest) or _MAIN.search(text))


def _code_of(text: str) -> str:
    """The text with no comments and no paste damage, so that a damaged shader is still known."""
    from shadertool.glsl.paste.switched_off import without_switched_off
    from shadertool.source import typography

    plain = re.sub(r"&(?:amp;)*(?:nbsp|#160|#32|#[xX][aA]0);", " ", typography.folded(text))
    return without_switched_off(re.sub(COMMENT, " ", plain))


def _is_mostly_prose(code: str) -> bool:
    """Code never has four words in a row, but for keywords and macros."""
    code = re.sub(r"(?m)^[ \t]*#.*", "", code)
    in_sentences = run = 0
    tokens = re.findall(r"[^\W\d]\w*|[^\s']", code)
    for token in [*tokens, ";"]:
        if token[0].isalpha() and not (token.isupper() and len(token) > 1):
            run += token not in KEYWORDS
        else:
            in_sentences += run if run >= _SENTENCE_WORDS else 0
            run = 0
    return in_sentences * 3 > len(tokens)


GLSL_WORD = r"\bgl_[A-Z]|\bvec[234]\b|\bprecision\s+\w+p\b"
