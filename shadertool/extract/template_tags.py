"""The tags of template engines, whose text is neither HTML, JavaScript nor GLSL."""

import re
from bisect import bisect_right

# Django, Jinja, Liquid, Twig, Handlebars, Go, PHP, EJS, ERB, ASP, Razor, Smarty and Blade.
# A tag that is never closed runs to the end, so that the search is linear.
_TAG = re.compile(
    r"""\A---[ \t]*\r?\n.*?(?:\n---|\Z)
    |\{%-?\s*comment\b.*?(?:endcomment|\Z)
    |\{\{!?--.*?(?:--\}\}|\Z)
    |\{\{.*?(?:\}\}|\Z)
    |\{%.*?(?:%\}|\Z)
    |\{\#(?![\w-]+[^\#{}]*[{}]).*?(?:\#\}|\Z)
    |\{\*\s.*?(?:\*\}|\Z)
    |\{!!\s.*?(?:!!\}|\Z)
    |<\?.*?(?:\?>|\Z)
    |<%.*?(?:%>|\Z)
    |@\*.*?(?:\*@|\Z)""",
    re.VERBOSE | re.DOTALL,
)
_CLOSERS = {"{{": "}}", "{%": "%}", "<?": "?>", "<%": "%>", "${": "}", "#{": "}"}
_OPEN_RAZOR_CALL = re.compile(r"@[\w.]*\([^()@]*\Z")


class TemplateTags:
    """Where a text has such tags, or front matter."""

    def __init__(self, text: str) -> None:
        self.ranges = [tag.span() for tag in _TAG.finditer(text)]
        self._ends = [end for _, end in self.ranges]

    def covers(self, offset: int) -> bool:
        index = bisect_right(self._ends, offset)
        return index < len(self.ranges) and self.ranges[index][0] <= offset


def ends_inside_tag(text: str) -> bool:
    """Whether the quote after `text` may belong to a template, as in `"{{ _("hello") }}"`."""
    return bool(_OPEN_RAZOR_CALL.search(text)) or any(
        opener in text and closer not in text.rpartition(opener)[2]
        for opener, closer in _CLOSERS.items()
    )
