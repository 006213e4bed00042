"""Connects the texts that a script hands on with the snippets that they are made of."""

from __future__ import annotations

import re
from functools import cached_property
from typing import NamedTuple

from shadertool.extract.snippet import Container, Snippet
from shadertool.formats.conventions import Conventions
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.js.facts import Source
from shadertool.source.excerpt import Excerpt
from shadertool.source.text import SourceFile


class HeldShader(NamedTuple):
    """A shader as a script holds it. It is known by the place of its entry point."""

    file: SourceFile
    entry: int
    text: str
    is_altered: bool = False  # whether the script changes it in a way that we do not follow


def mention_of(text: Excerpt, conventions: Conventions) -> HeldShader | None:
    entries = list(conventions.entry_point.finditer(text.text))
    if not entries:
        return None
    span = text.span(entries[-1].end() - 1, entries[-1].end())
    return HeldShader(span.file, span.start, text.text)


class Snippets:
    """Looks up the snippets of a container."""

    def __init__(self, container: Container) -> None:
        self._container = container

    @cached_property
    def _by_entry(self) -> dict[int, list[Snippet]]:
        found: dict[int, list[Snippet]] = {}
        for snippet in self._container.snippets:
            mention = mention_of(snippet.excerpt, self._container.conventions)
            if mention and mention.file is snippet.file:
                found.setdefault(mention.entry, []).append(snippet)
        return found

    def named_by(self, mention: HeldShader) -> Snippet | None:
        if mention.file is not self._container.file:
            return None
        found = self._by_entry.get(mention.entry, [])
        if len(found) > 1:  # one body with several heads
            found = [each for each in found if each.excerpt.text.strip() in mention.text]
        return max(found, key=lambda each: len(each.excerpt.text), default=None)


def note_deliveries(container: Container) -> None:
    """Tells each snippet what is put in front of it on its way to `shaderSource`."""
    snippets, sources = Snippets(container), dict[Snippet, list[Source]]()
    for source in container.facts.sources:
        mention = mention_of(source.text, container.conventions)
        if mention and (snippet := snippets.named_by(mention)):
            sources.setdefault(snippet, []).append(source)
    if container.application.is_out_of_steps:
        return  # we may not have seen every way that a shader takes
    for snippet, its_sources in sources.items():
        prefixes = {_prefix(snippet, each) for each in its_sources}
        container.loose_words.update(re.findall(r"\w+", " ".join(filter(None, prefixes))))
        snippet.prefix = prefixes.pop() if len(prefixes) == 1 else None


def _prefix(snippet: Snippet, source: Source) -> str | None:
    before, own, after = source.text.text.rpartition(snippet.excerpt.text.strip())
    if not own or UNKNOWN in before or after.strip():
        return None
    return before if before.strip() else ""
