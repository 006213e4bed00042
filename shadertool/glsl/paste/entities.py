"""HTML entities, in code that was copied from the source of a page."""

import re
from collections.abc import Iterator
from html import unescape

from shadertool.glsl.paste.code import code_of
from shadertool.glsl.paste.pasted import PasteDamage, PasteReading
from shadertool.source import typography
from shadertool.source.text import Edit

_ENTITY = re.compile(
    r"(?<!&)&(?:amp;)*"
    r"(?:amp|lt|gt|quot|apos|nbsp|[mn]dash|minus|times|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});"
)


def find(text: str) -> Iterator[PasteDamage]:
    if "&" not in text.replace("&&", ""):
        return
    code = code_of(text)
    entities = list(_ENTITY.finditer(code))
    # In later versions, `bits &lt;` is code if `lt` is a name.
    names = set(re.findall(r"\w+", _ENTITY.sub(" ", code))) if entities else set()
    if all(each[0][1:-1] in names and _may_end_statement(each) for each in entities):
        return
    for entity in entities:
        plain = unescape(re.sub(r"(?:amp;)+(?=.)", "", entity[0]))
        shown = typography.plain_form(plain[:1] or " ") or plain
        title = typography.instruction(shown if shown.strip() else " ")
        reading = PasteReading(title, [Edit(*entity.span(), plain)])
        message = f"this is the HTML spelling of `{shown}`"
        hint = "it was copied from the source of a web page"
        yield PasteDamage("pasted-entity", message, hint, *entity.span(), [reading])


def _may_end_statement(entity: re.Match[str]) -> bool:
    """Whether it can be `&`, a name and `;`. If one entity cannot, a true `&` is escaped too."""
    before = entity.string[max(entity.start() - 200, 0) : entity.start()]
    after = entity.string[entity.end() : entity.end() + 200]
    statement = re.split(r"[;{}]", before)[-1]
    is_in_brackets = statement.count("(") > statement.count(")") and "for" not in statement
    follows_operand = re.search(r"[\w)\]]\s*\Z", statement)
    starts_statement = re.match(r"\s*(?:[A-Za-z_#{}]|\+\+|--|\Z)", after)
    return bool(follows_operand and starts_statement) and not is_in_brackets
