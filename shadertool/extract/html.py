"""Shaders and scripts in a web page, and in a component of Vue, Svelte or Astro."""

import re

from shadertool.extract.markup import Tag, attribute_of, body_of, tags_of
from shadertool.extract.paste import attributes, scripts
from shadertool.extract.paste.undoing import undo
from shadertool.extract.scripts.reader import read_scripts
from shadertool.extract.snippet import Container, Snippet
from shadertool.extract.template_tags import TemplateTags
from shadertool.formats import unmarked_text
from shadertool.formats.conventions import Conventions
from shadertool.formats.stage_names import stage_by_name
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.js.script import Script
from shadertool.source.diagnostic import Diagnostic, fix_of
from shadertool.source.excerpt import Excerpt, Segment
from shadertool.source.text import Edit

_SCRIPT_TYPE = re.compile(
    r"|module|\w+/(?:x-)?(?:(?:java|ecma|j|live)script(?:1\.[0-5])?|babel|jsx)\b.*"
)
_SHADER_TYPE = re.compile(r"shader|glsl|^(?:\w+/)?(?:x-)?(?:vert(?:ex)?|frag(?:ment)?)$")
_OTHER_TYPE = re.compile(r"json|wgsl|hlsl|markdown|html|xml|python|typescript|coffee|dart")
_NOT_GLSL = re.compile(
    r"\bfn\s+\w+\s*\(|</\w+>|^[^\S\n]*(?:var|let|function|import)\s|`", re.MULTILINE
)
_STAGE_IN_TYPE = re.compile(r"(?i)x-shader/x-(vertex|fragment)")
_ODD_SPACE = re.compile(r"[^\S\x00-\x7f]")
_CDATA = re.compile(r"(?s)\s*(<!\[CDATA\[)(.*)(\]\]>)\s*")
_FRONT_MATTER = re.compile(r"(?s)\s*---(.*?[\r\n])---")
# By the `lang` of a component's script.
_DIALECTS = {
    **dict.fromkeys(["js", "jsx", "javascript"], "javascript"),
    **dict.fromkeys(["ts", "typescript"], "typescript"),
    "tsx": "tsx",
}


def read_page(page: Excerpt, found: Container) -> None:
    tags = tags_of(page.text)
    places = ((tag.start, tag.end) for tag in tags)
    if pasted := attributes.pasted_in(page.text, places, TemplateTags(page.text)):
        page = undo(page, pasted, found.pasted)
        tags = tags_of(page.text)
    reader, templates = _Reader(page, found), TemplateTags(page.text)
    for tag in tags:
        reader.read(tag, "javascript", may_be_repaired=not templates.covers(tag.start))
    values = (value for tag in tags for name, value in tag.attributes.items() if name[:2] == "on")
    reader.finish(" ".join(values))


def read_component(page: Excerpt, found: Container, is_astro: bool) -> None:
    """Its markup is a template, in which nothing is repaired and any name may be used."""
    reader, markup = _Reader(page, found), page.text
    if is_astro and (front := _FRONT_MATTER.match(markup)):
        code = Excerpt([Segment.cut(page, *front.span(1))])
        reader.add_script(code, "typescript", is_module=True, may_be_repaired=True)
        markup = " " * front.end() + markup[front.end() :]
    between, done = [], 0
    for tag in tags_of(markup, tags_close_themselves=True):
        language = tag.attributes.get("lang", "ts" if is_astro else "js").lower()
        reader.read(tag, _DIALECTS.get(language, ""), may_be_repaired=True, is_module=is_astro)
        if tag.name == "script":
            between.append(markup[done : tag.end])
            done = tag.end + len(body_of(page, tag).text)
    reader.finish(" ".join([*between, markup[done:]]))


class _Reader:
    def __init__(self, page: Excerpt, found: Container) -> None:
        self.page, self.found, self.application = page, found, found.application
        self._context: list[str] = []
        self._cdata: list[Diagnostic] = []
        self._scripts_as_typed: list[Excerpt] = []

    def read(self, tag: Tag, dialect: str, may_be_repaired: bool, is_module: bool = False) -> None:
        """`dialect` is that of a script, and empty for a language that we do not read."""
        if tag.name == "canvas":
            self._canvas(tag)
        if tag.name != "script":
            return
        body, is_module = body_of(self.page, tag), is_module or tag.type == "module"
        is_script = bool(_SCRIPT_TYPE.fullmatch(tag.type))
        if "src" in tag.attributes:
            self._context.append(self.page.text[tag.start : tag.end])
            self.found.loads_scripts = True
            self._report_if_left_open(tag, body)
            if is_script:  # whose own text a browser passes over
                self.application.addresses.append((tag.attributes["src"], is_module))
                return
        elif "id" in tag.attributes:
            self.application.elements.setdefault(tag.attributes["id"], body)
        name = next(filter(None, map(tag.attributes.get, ("id", "name", "class"))), "")
        if _holds_glsl(tag.type, name, body.text, self.found.conventions):
            self._shader(tag, name, body)
        elif is_script and dialect:
            self.add_script(body, dialect, is_module, may_be_repaired)
        elif tag.type == "importmap":
            self._context.append(body.text)

    def add_script(
        self, body: Excerpt, dialect: str, is_module: bool, may_be_repaired: bool
    ) -> None:
        text = scripts.undone(body, dialect, self.found.pasted) if may_be_repaired else body
        if may_be_repaired and text is body and dialect == "javascript":
            self._scripts_as_typed.append(body)
        self.application.own.append(Script(self.found.file, text, dialect, is_module))

    def finish(self, markup: str) -> None:
        """`markup` is the text outside the scripts that may use their variables."""
        self.found.context += "".join(self._context)
        read_scripts(self.found, set(re.findall(r"[\w$]+", markup)))
        if not any("CDATA" in each for each in self.found.placeholders):  # no script removes it
            self.found.diagnostics += self._cdata
        self.found.snippets.sort(key=self._place_of_tag)
        if _was_pasted(self.found):
            for script in self._scripts_as_typed:
                scripts.report_odd_spaces(script, self.found.pasted)

    @staticmethod
    def _place_of_tag(snippet: Snippet) -> int:
        within = snippet.expression.script.excerpt if snippet.expression else snippet.excerpt
        return within.span(0, 0).start

    def _shader(self, tag: Tag, name: str, body: Excerpt) -> None:
        stage = stage_by_name(tag.type) or stage_by_name(name)
        text = _without_template_prose(self._without_cdata(body))
        snippet = Snippet(self.found, text, "script", name, stage)
        label = _STAGE_IN_TYPE.search(self.page.text, tag.start, tag.end)
        snippet.label_span = self.page.span(*label.span(1)) if label else None
        self.found.snippets.append(snippet)

    def _without_cdata(self, body: Excerpt) -> Excerpt:
        """The marks are one error, and the shader between them is checked all the same."""
        found = _CDATA.fullmatch(body.text)
        if not found:
            return body
        edits = (body.edit(*found.span(mark), "") for mark in (1, 3))
        message = "a browser leaves `<![CDATA[` in the text of a script, and it is not GLSL"
        fix = fix_of("remove it, and its `]]>`", *edits, safe=False)
        self._cdata.append(Diagnostic("syntax", message, body.span(*found.span(1)), fix=fix))
        return Excerpt([Segment.cut(body, *found.span(2))])

    def _canvas(self, tag: Tag) -> None:
        """glslCanvas takes its shaders from attributes."""
        self._context.append(self.page.text[tag.start : tag.end])
        name, stages = tag.attributes.get("id", ""), []
        for stage in ("vertex", "fragment"):
            text = attribute_of(self.page, tag, f"data-{stage}")
            code = unmarked_text.code_of(text.text) if text else ""
            if text and self.found.conventions.entry_point.search(code):
                text = _without_template_prose(text)
                stages.append(Snippet(self.found, text, "script", name, stage_by_name(stage)))
        self.found.snippets += stages
        if len(stages) == 2:
            self.found.pairs.append((stages[0], stages[1]))

    def _report_if_left_open(self, tag: Tag, body: Excerpt) -> None:
        if self.page.text[tag.end - 2 : tag.end] != "/>" or "<script" not in body.text.lower():
            return
        if self.found.conventions.entry_point.search(self.page.text):
            message = "`/>` does not close a script, so a browser skips all up to `</script>`"
            edit = self.page.edit(tag.end - 2, tag.end, "></script>")
            fix = fix_of("close it with `></script>`", edit, safe=False)
            span = self.page.span(tag.start, tag.end)
            self.found.diagnostics.append(
                Diagnostic("unclosed-script", message, span, fix=fix, severity="warning")
            )


def _without_template_prose(body: Excerpt) -> Excerpt:
    """A template's tag with typography in it becomes a hole, so that it is not taken for damage."""
    text = body.text
    if text.isascii():
        return body
    holes = [
        Edit(start, end, UNKNOWN)
        for start, end in TemplateTags(text).ranges
        if end < len(text) and not text[start:end].isascii()
    ]
    return body.rewritten(holes) if holes else body


def _was_pasted(found: Container) -> bool:
    if any(each.fix and each.fix.safe for each in found.pasted):
        return True
    texts = (each.excerpt.text for each in found.snippets if not each.excerpt.text.isascii())
    return any(_ODD_SPACE.search(unmarked_text.without_comments(text)) for text in texts)


def _holds_glsl(kind: str, name: str, text: str, conventions: Conventions) -> bool:
    """A type can say that a tag holds a shader. An id cannot: that takes the text itself."""
    code = unmarked_text.code_of(text)
    if not code.strip() or _NOT_GLSL.search(code) or _OTHER_TYPE.search(kind):
        return False
    if _SHADER_TYPE.search(kind):
        return bool(re.search("[;#]", code)) or unmarked_text.is_shader(code, name, conventions)
    if _SCRIPT_TYPE.fullmatch(kind):
        return unmarked_text.defines_entry_point(code, conventions) and not re.search("[\"']", code)
    return unmarked_text.is_shader(code, name, conventions) or unmarked_text.is_spliced(code)
