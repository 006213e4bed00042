"""What a page does with each of its textures, as the run saw it and as the script's flow says."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from dataclasses import field as default
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from shadertool.js.expression import JsExpression, calls_in, words_in
from shadertool.js.script_tree import (
    MEMBERS,
    NOTHING,
    called_name,
    callee_of,
    field,
    parts_of,
    text_of,
)
from shadertool.migration.evidence import Draft
from shadertool.migration.scripts.bindings import Event, TextureBindings, events_of
from shadertool.migration.scripts.formats import FLOATS, NAMES, Pair, constant_name

if TYPE_CHECKING:
    from shadertool.browser.record import StackFrame, TextureUse

_UPLOADS = ("texImage2D", "texSubImage2D")


class UploadCall(NamedTuple):
    """A call of `texImage2D` or `texSubImage2D` as it is written."""

    call: JsExpression
    name: str
    internal: JsExpression | None  # None for `texSubImage2D`
    format: JsExpression
    type: JsExpression
    data: JsExpression
    is_direct: bool  # False for a wrapper's method, or arguments that come from an array


class Fill(NamedTuple):
    """One upload to a texture, with one format and type."""

    site: UploadCall | None  # None for a call that is not in the page's own scripts
    pair: Pair
    is_empty: bool
    is_sure: bool = True  # False if the format and the type both vary, and may never meet


@dataclass(eq=False)
class PageTexture:
    """One texture, with all that the page does to it."""

    fills: list[Fill] = default(default_factory=list)
    filters: list[JsExpression] = default(default_factory=list)  # each `gl.LINEAR` that it gets
    filter_calls: list[JsExpression] = default(default_factory=list)  # that give it those
    is_attached: bool = False  # as a colour buffer
    doubtful_attachments: list[JsExpression] = default(default_factory=list)  # calls that may do so
    mipmap_calls: list[JsExpression] = default(default_factory=list)
    seen: TextureUse | None = None
    binding: JsExpression | None = None  # what the script calls it, if we cannot tell which it is
    has_run: bool = True  # whether the run made all the calls that we know of

    @property
    def formats(self) -> set[str]:
        return {each.pair[0] for each in self.fills}

    @property
    def may_be_a_target(self) -> bool:
        """Mipmaps count, since WebGL 2 makes them only of a format that it can draw into."""
        has_mipmaps = self.mipmap_calls or (self.seen and self.seen.has_mipmaps)
        return bool(self.is_attached or self.doubtful_attachments or has_mipmaps)


class TextureUses:
    def __init__(self, draft: Draft) -> None:
        self._draft, self._bindings = draft, TextureBindings(draft)
        self.unread: list[JsExpression] = []  # uploads whose arguments are out of sight
        self.sites = list(self._sites())
        self._traced: dict[JsExpression, PageTexture] = {}
        self._has_lost_attachment = False
        self._trace()
        run = draft.page.run
        # Where we cannot tell which texture a call had, the run can, if it made the call.
        traced = (
            e
            for e in self._traced.values()
            if e.binding is None or e.doubtful_attachments or not e.has_run
        )
        self.textures = [*traced, *map(self._from_run, run.textures if run else ())]

    def is_drawn_into(self, type_: str) -> bool:
        """Whether the page may draw into a texture of this type: FLOAT or HALF_FLOAT."""
        alike = [e for e in self.textures if any(fill.pair[1] == type_ for fill in e.fills)]
        # A library that we do not read may attach any texture that the run has not seen.
        if not self._draft.page.application.is_all_in_sight and not any(e.seen for e in alike):
            return bool(alike) or self._draft.page.run is None or self._has_lost_attachment
        return any(e.may_be_a_target for e in alike) if alike else self._has_lost_attachment

    def _sites(self) -> Iterator[UploadCall]:
        draft = self._draft
        for name in _UPLOADS:
            for call in calls_in(draft.page.scripts, name):
                if own := draft.own_functions(call):
                    if all(_hands_on(each, name) for each in own):
                        yield from self._site(call, name, call.arguments, is_wrapper=True)
                elif call.receiver:
                    yield from self._site(call, name, call.arguments)
            for word in words_in(draft.page.scripts, name):
                if not word.script.call_of(word.node):
                    yield from self._indirect_sites(word, name)

    def _indirect_sites(self, word: JsExpression, name: str) -> Iterator[UploadCall]:
        """The calls that go through `apply`, `call`, `bind`, or the method's name in a string."""
        script, origins = word.script, self._draft.origins
        spelling = script.with_quotes(word.node)
        method = word.at(script.parent(spelling) or spelling)
        if call := script.call_given(spelling):  # as in `run("texImage2D", ...)`
            given = word.at(call).arguments
            if word.node.type == "string_fragment":
                yield from self._site(
                    word.at(call), name, given[given.index(word.at(spelling)) + 1 :]
                )
        elif method.node.type in MEMBERS:
            outer = method.at(script.grandparent(method.node) or method.node)
            through = called_name(outer.node) if outer.receiver == method else ""
            if through in ("apply", "call"):
                yield from self._site(outer, name, outer.arguments[1:])
                return
            bound = outer.arguments[1:] if through == "bind" else []
            for holder in origins.callers.holders(method):
                node = holder.script.parent(holder.node)
                if node and callee_of(node) == holder.node:
                    caller = holder.at(node)
                    if called_name(node) != name:  # else it has been found by its name
                        sites = self._site(caller, name, [*bound, *caller.arguments])
                        yield from (each._replace(is_direct=False) for each in sites)

    def _site(
        self, call: JsExpression, name: str, given: list[JsExpression], is_wrapper: bool = False
    ) -> Iterator[UploadCall]:
        arguments: list[JsExpression] = []
        for each in given:
            array = each.at(parts_of(each.node)[0]) if each.node.type == "spread_element" else each
            if array == each and called_name(call.node) != "apply":
                arguments.append(each)
            elif elements := self._draft.values.elements(array):
                arguments += [element._replace(frame=None) for element in elements]
            else:
                yield from self._through_callers(call, name)
                return
        is_whole = name == "texImage2D"
        # A wrapper may take the texture too, ahead of the rest.
        extra = len(arguments) - (9 if len(arguments) >= 9 else 6 if is_whole else 7)
        if extra == 0 or (extra == 1 and is_wrapper):
            is_direct = not is_wrapper and arguments == call.arguments
            internal = arguments[2 + extra] if is_whole else None
            yield UploadCall(
                call, name, internal, arguments[-3], arguments[-2], arguments[-1], is_direct
            )

    def _through_callers(self, call: JsExpression, name: str) -> Iterator[UploadCall]:
        """The callers of a helper such as `function upload(...a) { gl.texImage2D(...a); }`."""
        function = self._draft.values.application.scopes(call.script).function_around(call.node)
        parameters = parts_of(field(function, "parameters"))
        if function and [each.type for each in parameters] == ["rest_pattern"]:
            if list(map(text_of, parameters)) == [text_of(each.node) for each in call.arguments]:
                if callers := list(self._draft.values.calls.calls_of(call.at(function))):
                    for caller in dict.fromkeys(each._replace(frame=None) for each in callers):
                        sites = self._site(caller, name, caller.arguments) if caller != call else ()
                        yield from (each._replace(is_direct=False) for each in sites)
                    return
        if not (function and _hands_on(call.at(function), name)):  # whose callers are the sites
            self.unread.append(call)

    def _trace(self) -> None:
        for site in self.sites:
            for event in events_of(self._draft, [site.call]):
                format_, type_, data = (
                    event.call.at(e.node) if e.script is site.call.script else e
                    for e in (site.format, site.type, site.data)
                )
                is_empty = data.node.type in NOTHING or not self._draft.values.of(data)
                formats, types = self._constants(format_), self._constants(type_)
                is_sure = len(formats) == 1 or len(types) == 1
                fills = [Fill(site, pair, is_empty, is_sure) for pair in product(formats, types)]
                for texture in self._bound_at(event):
                    texture.fills += fills
        for event in self._events("texParameteri", "texParameterf"):
            linear = [e for value in event.call.arguments[2:] for e in self._linear_filters(value)]
            for texture in self._bound_at(event) if linear else ():
                texture.filters += linear
                texture.filter_calls += event.chain
        for event in self._events("generateMipmap"):
            for texture in self._bound_at(event):
                texture.mipmap_calls.append(event.call)
        for event in self._events("framebufferTexture2D"):
            self._attach(event)
        by_library = calls_in(self._draft.page.scripts, "createFramebufferInfo")
        self._has_lost_attachment |= not all(map(self._draft.has_run, by_library))

    def _events(self, *names: str) -> list[Event]:
        return events_of(self._draft, self._draft.webgl_calls(*names))

    def _bound_at(self, event: Event) -> list[PageTexture]:
        binding = self._bindings.bound_at(event)
        creations = self._bindings.creations(binding) if binding else []
        found = [self._traced.setdefault(each, PageTexture()) for each in creations]
        if not found:
            key = binding or event.call
            found = [self._traced.setdefault(key, PageTexture(binding=key))]
        for texture in found:
            texture.has_run &= event.has_run
        return found

    def _attach(self, event: Event) -> None:
        arguments, origins = event.call.arguments, self._draft.origins
        if len(arguments) != 5 or re.search("DEPTH|STENCIL", text_of(arguments[1].node)):
            return
        if not origins.of(arguments[3]):
            return  # it takes a texture off
        creations = self._bindings.creations(arguments[3])
        self._has_lost_attachment |= not (creations or event.has_run)
        for key, texture in self._traced.items():
            if creations and texture.binding is None:
                texture.is_attached |= key in creations
            elif not (event.has_run and texture.has_run) and self._may_be_one(key, arguments[3]):
                texture.doubtful_attachments.append(event.call)

    def _may_be_one(self, one: JsExpression, other: JsExpression) -> bool:
        found = [self._draft.origins.of(each) for each in (one, other)]
        is_lost = any(called_name(e.node) != "createTexture" for each in found for e in each)
        return is_lost or not set(found[0]).isdisjoint(found[1])

    def _constants(self, argument: JsExpression) -> list[str]:
        """The names of the constants that it may be in one run. An empty one is not known."""
        if name := constant_name(argument):
            return [name]
        found = self._draft.origins.of_any(self._draft.values.of(argument), until=constant_name)
        return list(dict.fromkeys(map(constant_name, found))) or [""]

    def _linear_filters(self, value: JsExpression) -> list[JsExpression]:
        found = self._draft.origins.of_any(self._draft.values.of(value), until=_is_linear)
        return list(filter(_is_linear, found))

    def _from_run(self, seen: TextureUse) -> PageTexture:
        texture = PageTexture(is_attached=seen.is_attached, seen=seen)
        for upload in seen.uploads:
            sites = (
                e
                for e in self.sites
                if e.name == upload.call and self._draft.is_call_at(e.call, upload.stack)
            )
            pair = NAMES.get(upload.format, ""), NAMES.get(upload.type, "")
            texture.fills.append(Fill(next(sites, None), pair, upload.is_empty))
        calls = self._draft.webgl_calls("texParameteri", "texParameterf")
        for stack in seen.linear_filters:
            for call in (each for each in calls if self._draft.is_call_at(each, stack[:1])):
                texture.filter_calls.append(call)
                texture.filters += self._filters_in(call, stack)
        return texture

    def _filters_in(self, call: JsExpression, stack: list[StackFrame]) -> list[JsExpression]:
        """The `gl.LINEAR` of a call that the run saw. It may be an argument of a caller."""
        found = [each for value in call.arguments[2:] for each in self._linear_filters(value)]
        is_call_at = self._draft.is_call_at
        callers = {each: each.script.call_given(each.node) for each in found}
        given = [e for e, its in callers.items() if its and is_call_at(e.at(its), stack)]
        return given or [each for each, its in callers.items() if its is None] or found


def has_floats(texture: PageTexture, format_: str) -> bool:
    return any(e.is_sure and e.pair[0] == format_ and e.pair[1] in FLOATS for e in texture.fills)


def _is_linear(value: JsExpression) -> bool:
    return "LINEAR" in text_of(field(value.node, "property")).split("_")


def _hands_on(function: JsExpression, name: str) -> bool:
    """Whether a wrapper's method gives its arguments to the context's, as `apply` can."""
    body = text_of(field(function.node, "body"))
    return f".{name}.apply(" in body and "arguments" in body
