"""Where a page asks for extensions, and which of its strings get there."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from shadertool.js.expression import JsExpression, calls_in, words_in
from shadertool.js.origins import is_made
from shadertool.js.script import Script
from shadertool.js.script_tree import STRINGS, called_name, key_of
from shadertool.migration.evidence import Draft, evidence_of
from shadertool.migration.plan import Evidence
from shadertool.migration.scripts.registry import EXTENSIONS, VENDOR_PREFIXES
from shadertool.migration.uses import is_in_a_call

SEARCHES = ("includes", "has", "indexOf")
_COMPUTED = (
    "this computes the name of an extension that WebGL 2 lacks; stop asking for it or,"
    " to draw into float textures, ask for EXT_color_buffer_float"
)
_LOST = "if this asks for {}, stop that: WebGL 2 gives null for it. The name could not be traced"


class ExtensionMention(NamedTuple):
    """A string, a property or a type that spells the name of an extension which WebGL 2 lacks."""

    extension: str
    word: JsExpression


class ExtensionRequests:
    def __init__(self, draft: Draft, scripts: list[Script]) -> None:
        self._draft = draft
        self.mentions = [
            ExtensionMention(name, word)
            for name in EXTENSIONS
            for word in words_in(
                [e for e in scripts if name in e.text], *(e + name for e in VENDOR_PREFIXES)
            )
            if word.node.type != "identifier"  # a variable that is named for it
        ]
        self._calls = [
            e for e in draft.webgl_calls("getExtension") if e.arguments and e.script in scripts
        ]
        asking = [*self._calls, *self._searches(scripts)]
        self._parts = {call: draft.origins.text_parts(call.arguments[0]) for call in asking}
        self._traced = {part for parts in self._parts.values() for part in parts}

    def _searches(self, scripts: list[Script]) -> Iterator[JsExpression]:
        for call in calls_in(scripts, *SEARCHES):
            if call.receiver and call.arguments and self._is_supported_list(call.receiver):
                yield call

    def _is_supported_list(self, value: JsExpression) -> bool:
        if not self._draft.webgl_calls("getSupportedExtensions"):
            return False
        inputs = self._draft.origins.inputs(value)
        return any(called_name(each.node) == "getSupportedExtensions" for each in inputs)

    def evidence(self, mention: ExtensionMention) -> Evidence | None:
        """The evidence that this name reaches `getExtension`, or a search of the extensions."""
        draft, (name, word) = self._draft, mention
        is_traced = self._is_traced(mention)
        contexts = draft.page.run.contexts if draft.page.run else []
        stacks = [e.stack for context in contexts for e in context.extensions if e.name == name]
        call = word.script.call_given(word.script.with_quotes(word.node))
        was_seen = any(call and draft.is_call_at(word.at(call), each) for each in stacks)
        # If a library asked, and the page spells the name in one place, it came from there.
        is_alone = [e for e in self.mentions if e.extension == name] == [mention]
        is_handed_on = (
            stacks and is_alone and any(map(is_in_a_call, draft.origins.holders_of(word)))
        )
        return evidence_of(seen=was_seen or (is_handed_on and not is_traced), traced=is_traced)

    def _is_traced(self, mention: ExtensionMention) -> bool:
        word = mention.word
        return not self._traced.isdisjoint([word, word.at(word.script.with_quotes(word.node))])

    def doubt_the_rest(self, unexplained: list[ExtensionMention]) -> None:
        """Doubts computed names, and the `unexplained` names, which have no evidence."""
        draft = self._draft
        for call, parts in self._parts.items():
            texts = [key_of(e.node).partition("${")[0] for e in parts if e.node.type in STRINGS]
            stems = [
                text
                for text in texts
                if "_" in text and text not in (*EXTENSIONS, *VENDOR_PREFIXES)
            ]
            if any(name.startswith(stem) for stem in stems for name in EXTENSIONS):
                draft.doubt(call, _COMPUTED)
            elif unexplained and not all(map(is_made, parts)):
                draft.doubt(call, _LOST.format(unexplained[0].extension))
        for name, word in unexplained:
            if not draft.page.application.is_all_in_sight:
                for holder in filter(is_in_a_call, draft.origins.holders_of(word)):
                    draft.doubt(holder, _LOST.format(name))
