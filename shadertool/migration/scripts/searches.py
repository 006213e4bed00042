"""Keeps a script's searches and replacements in a shader's text working after the port."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from shadertool.js.expression import JsExpression, calls_in, words_in
from shadertool.js.origins import is_made
from shadertool.js.script import Script
from shadertool.js.script_tree import (
    STRINGS,
    called_name,
    key_of,
    text_of,
)
from shadertool.migration.evidence import Draft
from shadertool.migration.plan import Evidence
from shadertool.migration.shaders.arrivals import Arrivals
from shadertool.migration.shaders.assemblies import Assembly
from shadertool.migration.shaders.porting import AssemblyPort
from shadertool.migration.shaders.words import spellings_of
from shadertool.migration.uses import compared_with
from shadertool.source.text import Edit

_MAKE_A_REGEX = ("match", "matchAll", "search")
_TAKE_A_PATTERN = (
    *("replace", "replaceAll", "match", "matchAll", "search", "split"),
    *("indexOf", "lastIndexOf", "includes", "startsWith"),
)
_WEBGL_WORDS = re.compile(
    r"shaderSource|AttribLocation|UniformLocation|gl_Position|gl_Frag|[sS]hader"
)
# In a pattern a word may follow an escape, as in `\battribute`.
_WORD = re.compile(r"(?:\\\\?[bsnt]|(?<![\w\\]))([A-Za-z_]\w*)")
_MESSAGE = "search the shader for the words that it has in ES 3.00"
_BUILT_IN = ("gl_", "texture2D", "textureCube")
_QUALIFIERS = ("attribute", "varying")


def plan_searches(
    draft: Draft, ports: Mapping[Assembly, AssemblyPort], arrivals: Arrivals
) -> set[JsExpression]:
    """Returns the literals that are patterns, and so no pieces of a shader."""
    searches = _Searches(draft, ports, arrivals)
    found: set[JsExpression] = set()
    for script in draft.page.scripts:
        for call in calls_in([script], *_TAKE_A_PATTERN, "exec", "test"):
            found.update(searches.see_to(call))
    for script in draft.page.scripts:
        searches.respell_comparisons(script)
    return found


class _Searches:
    def __init__(
        self, draft: Draft, ports: Mapping[Assembly, AssemblyPort], arrivals: Arrivals
    ) -> None:
        self._draft, self._ports, self._arrivals = draft, ports, arrivals
        self._pieces = {piece.literal for each in ports for piece in each.pieces}
        self._done: set[JsExpression] = set()
        spellings = spellings_of(ports.values()) | {"varying": ""}
        words = {word for each in ports for word in re.findall(r"\w+", each.text)}
        self.changed = {old: new for old, new in spellings.items() if old in words}

    def see_to(self, call: JsExpression) -> Iterator[JsExpression]:
        """Respells each literal in the call's pattern, and yields it."""
        origins, name = self._draft.origins, called_name(call.node)
        if call.receiver is None or not call.arguments:
            return
        subject, pattern = call.receiver, call.arguments[0]
        if name in ("exec", "test"):
            subject, pattern = pattern, subject
        is_built = any(called_name(each.node) == "RegExp" for each in origins.of(pattern))
        for literal in origins.text_parts(pattern):
            if literal.node.type not in (*STRINGS, "regex") or literal in self._pieces:
                continue
            yield literal
            has_word = any(
                each[1] in self.changed for each in _WORD.finditer(text_of(literal.node))
            )
            if has_word and literal not in self._done:
                is_regex = is_built or literal.node.type == "regex" or name in _MAKE_A_REGEX
                if self._arrivals.comes_from_a_shader(subject, self._pieces):
                    self._done.add(literal)
                    self._respell(literal, is_regex, call, "traced")
                elif self._may_be_a_shader(subject):
                    self._respell(literal, is_regex, call, None)

    def _may_be_a_shader(self, text: JsExpression) -> bool:
        """Whether its origin is lost, in a script that has to do with shaders."""
        parts = self._draft.origins.text_parts(text)
        return bool(_WEBGL_WORDS.search(text.script.text)) and not all(map(is_made, parts))

    def _respell(
        self, literal: JsExpression, is_regex: bool, call: JsExpression, evidence: Evidence | None
    ) -> None:
        source, start = text_of(literal.node), literal.node.start_byte
        edits = []
        for word in _WORD.finditer(source):
            if word[1] not in self.changed:
                continue
            if is_regex:
                new = self._in_regex(literal, word)
            else:
                new = self._in_text(source[1:-1], word[1])
            if new is None:
                message = (
                    f"if this searches a shader for `{word[1]}`, change it by hand: the port"
                    f" writes `{self.changed[word[1]] or 'in` or `out'}`"
                )
                self._draft.doubt(call, message)
            elif new != word[1]:
                edits.append(Edit(start + word.start(1), start + word.end(1), new))
        # A search is proved only where it is made, which may be far from its pattern.
        place = call if call.script is literal.script else literal
        self._draft.edit("search", literal if evidence else place, _MESSAGE, edits, evidence)

    def _in_regex(self, literal: JsExpression, word: re.Match[str]) -> str | None:
        old, source = word[1], word.string
        if old not in _QUALIFIERS:
            is_builtin = old.startswith(_BUILT_IN)
            is_declaration = re.search(r"uniform|sampler|vec[234]|float", source)
            return self.changed[old] if is_builtin or is_declaration else old
        if source[1:-1] == old and literal.node.type != "regex":
            return "in" if old == "attribute" else None  # it may also be compared with a match
        # `in` is a part of many words, so the pattern needs to say where a word starts.
        has_edge = re.search(r"(?:\\b|\^|\\s[*+]?)(?:\((?:\?:)?[\w|]*)?$", source[: word.start(1)])
        edge = "" if has_edge else "\\b" if literal.node.type == "regex" else "\\\\b"
        return edge + ("in" if old == "attribute" else "(?:in|out)")

    def _in_text(self, pattern: str, old: str) -> str | None:
        """A plain search changes only if it found something before, and would not any more."""
        pattern = pattern.replace("\\n", "\n")
        found_in = [each for each in self._ports if pattern in each.text]
        if all(pattern in self._ports[each].text for each in found_in) and old not in _QUALIFIERS:
            is_name = not old.startswith(_BUILT_IN)
            return old if is_name or found_in else self.changed[old]
        if old in _QUALIFIERS and pattern.strip() == old:
            return self._qualifier(pattern)
        if old != "varying":
            return self.changed[old]
        stages = {each.stage for each in found_in}
        return None if len(stages) != 1 else "out" if stages == {"vertex"} else "in"

    def _qualifier(self, pattern: str) -> str | None:
        """The search that replaces `attribute`: `in` and a space, if that is found as often."""
        vertices = [
            (each.text, port.text) for each, port in self._ports.items() if each.stage == "vertex"
        ]
        is_as_often = all(old.count(pattern) == new.count("in ") for old, new in vertices)
        if pattern.strip() != "attribute" or not is_as_often:
            return None
        return "in" if pattern.endswith(" ") else "in "

    def respell_comparisons(self, script: Script) -> None:
        """Changes `words[0] === "attribute"`, where the words are those of a shader."""
        for word in words_in([script], "attribute") if "attribute" in self.changed else ():
            for other in compared_with(word.at(script.with_quotes(word.node))):
                origins = self._draft.origins.of(other)
                if any(key_of(each.node) == "attribute" for each in origins if is_made(each)):
                    continue  # the script makes that word itself
                if self._arrivals.comes_from_a_shader(other, self._pieces):
                    self._draft.replace("search", word, _MESSAGE, "in", "traced")
