"""Keeps a script's searches and replacements in a shader's text working after the port."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Mapping
from itertools import islice

from shadertool.commands.migrate.page import Page
from shadertool.commands.migrate.plan import Plan, Remark
from shadertool.commands.migrate.scripts import editing
from shadertool.commands.migrate.scripts.strings import literals_in
from shadertool.commands.migrate.shaders.assemblies import Assembly
from shadertool.commands.migrate.shaders.porting import Port
from shadertool.commands.migrate.shaders.words import spellings_of
from shadertool.containers.javascript.expression import Expression, calls_in, words_in
from shadertool.containers.javascript.script import Script
from shadertool.containers.javascript.script_tree import called_name, operator_of, text_of
from shadertool.source.text import Edit

_TAKE_A_PATTERN = (
    *("replace", "replaceAll", "match", "matchAll", "search", "split"),
    *("indexOf", "lastIndexOf", "includes", "startsWith"),
)
_WEBGL_WORDS = re.compile(
    r"shaderSource|AttribLocation|UniformLocation|gl_Position|gl_Frag|[sS]hader"
)
# In a pattern a word may follow an escape, as in `\battribute`.
_WORD = re.compile(r"(?:\\\\?[bsnt]|(?<![\w\\]))([A-Za-z_]\w*)")
_EQUALS = ("==", "===", "!=", "!==")
_MESSAGE = "search the shader for the words that it has in ES 3.00"
_BUILT_IN = ("gl_", "texture2D", "textureCube")
_QUALIFIERS = ("attribute", "varying")


def plan_searches(page: Page, ports: Mapping[Assembly, Port], plan: Plan) -> set[Expression]:
    """Returns the literals that are patterns, and so no pieces of a shader."""
    searches = _Searches(ports, plan)
    found: dict[Expression, bool] = {}
    for script in page.scripts:
        has_changed_word = any(word in script.text for word in searches.changed)
        if has_changed_word and _WEBGL_WORDS.search(script.text):
            for literal, is_regex in _patterns(page, script):
                found[literal._replace(frame=None)] = is_regex
    in_shaders = {piece.literal for each in ports for piece in each.pieces}
    for literal, is_regex in found.items():
        if page.is_editable(literal.script.file) and literal not in in_shaders:
            searches.respell(literal, is_regex)
    for script in page.scripts:
        if "AttribLocation" in script.text:
            searches.respell_comparisons(script, found)
    return set(found)


def _patterns(page: Page, script: Script) -> Iterator[tuple[Expression, bool]]:
    """Each literal that goes into a pattern, and whether that is a regular expression."""
    values = page.values
    for written in calls_in([script], *_TAKE_A_PATTERN, "RegExp", "exec", "test"):
        name = called_name(written.node)
        for call in values.calls.runs(written):
            pattern = (
                call.receiver if name in ("exec", "test") else next(iter(call.arguments), None)
            )
            if pattern is None:
                continue
            is_built = any(called_name(each.node) == "RegExp" for each in values.of(pattern))
            for literal in literals_in(values, pattern):
                yield literal, name == "RegExp" or is_built or literal.node.type == "regex"


class _Searches:
    def __init__(self, ports: Mapping[Assembly, Port], plan: Plan) -> None:
        self._ports, self._plan = ports, plan
        spellings = spellings_of(ports.values()) | {"varying": ""}
        words = {word for each in ports for word in re.findall(r"\w+", each.text)}
        self.changed = {old: new for old, new in spellings.items() if old in words}

    def respell(self, literal: Expression, is_regex: bool) -> None:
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
                self._plan.doubts.append(Remark.at(literal.span, message))
            elif new != word[1]:
                edits.append(Edit(start + word.start(1), start + word.end(1), new))
        if edits:
            self._plan.steps.append(editing.step("search", literal, _MESSAGE, edits))

    def _in_regex(self, literal: Expression, word: re.Match[str]) -> str | None:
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

    def respell_comparisons(self, script: Script, patterns: Container[Expression]) -> None:
        """Changes `words[0] === "attribute"`, in a script that never makes that word itself."""
        if "attribute" not in self.changed:
            return
        compared = []
        for word in words_in([script], "attribute"):
            if word.node.type != "string_fragment":
                continue
            string, test = islice(script.above(word.node), 2)
            if test.type == "switch_case" or operator_of(test) in _EQUALS:
                compared.append(word)
            elif word.at(string) not in patterns:
                return
        self._plan.steps += [editing.replacing("search", each, _MESSAGE, "in") for each in compared]
