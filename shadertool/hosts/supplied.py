"""Which undeclared names a host or an application may provide in ways that we cannot follow."""

import re
from fnmatch import translate
from functools import lru_cache

from shadertool.extract.snippet import Container, Snippet
from shadertool.glsl.code import Code
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.patterns import MAIN
from shadertool.glsl.prelude import names_in
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.scanner import names_of
from shadertool.hosts.host import Host
from shadertool.source.spelling import nearest


class SuppliedNames:
    def __init__(
        self,
        snippet: Snippet,
        code: Code,
        host: Host,
        chunks: tuple[Lexed, ...],
        adds_defines: bool,
    ) -> None:
        self._snippet, self._code, self._host = snippet, code, host
        self._chunks, self._adds_defines = chunks, adds_defines

    def __call__(self, name: str) -> bool:
        if _supplied_by(self._host).match(name):
            stages = (self._host.vertex, self._host.fragment)
            return not all(name in names_in(each.optional) for each in stages)  # with its type
        if name.startswith(("gl_", "GL_")):
            return False
        delivery = self._snippet.delivery
        if self._is_in_a_chunk(name):
            return True
        if self._host.declares_uniforms and delivery and delivery.uniforms:
            if name.removesuffix("Dimensions") in delivery.uniforms:  # a picture brings its size
                return True
        if delivery and delivery.is_exact and self._host.is_fully_known:
            # Its chunks test macros that only the engine's settings can bring.
            is_for_chunks = any(name in each.words for each in self._chunks)
            is_open = not delivery.has_all_defines or (
                is_for_chunks and name not in self._code.words
            )
            return is_open and self._looks_like_a_macro(name) and not self._is_typo(name)
        if self._is_in_the_container(name):
            return True
        if (self._looks_like_a_macro(name) and self._adds_defines) or self._is_tutorial_excerpt:
            return not self._is_typo(name)
        return False

    def _is_in_a_chunk(self, name: str) -> bool:
        """It may be declared in a branch that the material's settings switch on."""
        mentioning = [chunk for chunk in self._chunks if name in chunk.words]
        return any(name in names_of(chunk.declarations) for chunk in mentioning)

    def _is_in_the_container(self, name: str) -> bool:
        if self._snippet.kind == "file" or name in self._code.declared:
            return False
        if name in _shared_words(self._snippet.container):
            return True
        if self._snippet.kind != "script" or not self._looks_like_a_macro(name):
            return False
        return name in _words_in_scripts(self._snippet.container)

    def _looks_like_a_macro(self, name: str) -> bool:
        return len(name) > 1 and name.isupper() and name not in self._code.declared

    def _is_typo(self, name: str) -> bool:
        close = nearest(name, sorted(self._code.declared)) if len(name) > 3 else None
        if close is None or close.isupper() != name.isupper():
            return False
        return re.sub(r"\d", "", close) != re.sub(r"\d", "", name)

    @property
    def _is_tutorial_excerpt(self) -> bool:
        """A tutorial often shows `main` without the declarations that go with it."""
        is_bare = self._code.words.isdisjoint(("precision", "attribute"))
        return self._snippet.kind == "fence" and is_bare


@lru_cache(maxsize=4)
def _shared_words(container: Container) -> set[str]:
    """The words that a page or a script may put into any of its shaders."""
    replaced = {word for each in container.placeholders for word in re.findall(r"\w+", each)}
    words = container.loose_words | replaced
    for snippet in container.snippets:
        if snippet.kind == "fence" or not MAIN.search(snippet.excerpt.text):
            words |= names_of(Lexed(snippet.excerpt).declarations)
    return words


@lru_cache(maxsize=4)
def _words_in_scripts(container: Container) -> set[str]:
    return set(re.findall(r"\w+", container.context))


@lru_cache(maxsize=64)
def _supplied_by(host: Host) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, [UNKNOWN, *host.supplies])))
