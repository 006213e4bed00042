"""Works out which host a program was written for, by the signs in each host's file."""

import os
import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import NamedTuple

from shadertool.extract.snippet import Snippet
from shadertool.glsl import prelude
from shadertool.glsl.code import Code
from shadertool.glsl.includes import bare_name, included_name
from shadertool.hosts.host import NO_HOST, Host, built_in
from shadertool.hosts.options import AUTO, RAW, Options
from shadertool.hosts.packages import Packages
from shadertool.source.spelling import nearest


class Detected(NamedTuple):
    host: Host
    is_sure: bool
    reason: str = ""  # the evidence, for the user
    is_needed: bool = False  # the program would not compile without this host's declarations


_NONE_FOUND = Detected(NO_HOST, False)


def detect(stages: Mapping[Snippet, Code], options: Options, packages: Packages) -> Detected:
    found = _chosen(stages, options, packages)
    if not (found.host.versions or found.host.header):
        return found
    from shadertool.hosts.fitting import fitted

    return found._replace(host=fitted(found.host, stages, packages))


def _chosen(stages: Mapping[Snippet, Code], options: Options, packages: Packages) -> Detected:
    """The setting comes first, then the user's own hosts, and then where a script sends it."""
    name, own = options.host_name, options.hosts
    asked = Detected(NO_HOST, True, "the `host` setting")
    if name not in (AUTO, RAW):
        asked = asked._replace(host=own.get(name) or built_in()[name])
    if name != AUTO and not options.host_version:
        return asked
    found = _recognised(stages, own, packages)
    delivery = next(filter(None, (each.delivery for each in reversed(list(stages)))), None)
    if delivery and found.host not in own.values():
        reason = f"{delivery.place} hands it to `{delivery.taker}`"
        found = Detected(built_in().get(delivery.host, NO_HOST), True, reason)
    # With a version, the setting is about a package, on which several hosts may be built.
    is_kept = name == AUTO or found.is_sure or found.host.package == asked.host.package
    return found if is_kept or found.host.recognise.entry else asked


def _recognised(
    stages: Mapping[Snippet, Code], own: Mapping[str, Host], packages: Packages
) -> Detected:
    index = _index_of(*own.values())
    shaders = [_Signs(snippet, code, packages) for snippet, code in stages.items()]
    suspects = set[Host]().union(*[each.suspects(index) for each in shaders])
    if not suspects:
        return _NONE_FOUND
    known = index.hosts
    hosts = [host for host in known if host in suspects]
    for host in hosts:
        for each in shaders:
            snippet, code = each.snippet, each.code
            if snippet.constructor in host.recognise.constructors and each.may_claim(host, known):
                return Detected(host, True, f"it is handed to `{snippet.constructor}`")
            if host.header == "isf" and _has_isf_header(code):
                if "RENDERSIZE" not in code.declared:
                    return Detected(host, True, "its JSON header")
    for sign in _SIGNS:
        for host in hosts:
            for each in shaders:
                reason = sign(each, host)
                if not reason or any(other.rules_out(host) for other in shaders):
                    continue
                if sign not in _SHARED_SIGNS or each.may_claim(host, known):
                    return Detected(host, False, reason, sign is _Signs.undeclared_name)
    return _NONE_FOUND


class _Index:
    """The hosts, by the signs that they may leave in a shader file."""

    def __init__(self, hosts: tuple[Host, ...]) -> None:
        self.hosts = hosts
        self.by_word: dict[str, list[Host]] = {}
        self.by_text: dict[str, list[Host]] = {}
        self.by_folder: dict[str, list[Host]] = {}
        for host in hosts:
            signs = host.recognise
            for word in (*signs.undeclared, *signs.inputs, *signs.declared, *signs.entries):
                self.by_word.setdefault(word, []).append(host)
            for text in signs.code:
                self.by_text.setdefault(text, []).append(host)
            for folder in signs.folders:
                self.by_folder.setdefault(folder, []).append(host)
        self.words = frozenset(self.by_word)
        self.longest_words = {text: max(re.split(r"\W", text), key=len) for text in self.by_text}
        self.with_header = [host for host in hosts if host.header]
        self.with_chunks = [host for host in hosts if host.chunks]
        self.when_listed = tuple(host for host in hosts if host.recognise.when_listed)


@lru_cache(maxsize=16)
def _index_of(*own: Host) -> _Index:
    return _Index((*own, *built_in().values()))


class _Signs:
    """Each method says how one shader shows one sign of a host, or else gives no text."""

    def __init__(self, snippet: Snippet, code: Code, packages: Packages) -> None:
        self.snippet, self.code, self.packages = snippet, code, packages
        self.stage = snippet.stage(code.stage)
        self._lacks_precision = "precision" not in code.words and self.stage != "vertex"

    def suspects(self, index: _Index) -> Collection[Host]:
        """The hosts of which it may show a sign. For a shader file, that is mostly none."""
        if self.snippet.kind != "file":
            return index.hosts
        words, lexed, path = self.code.words, self.code.lexed, self.snippet.file.path
        found: list[Host] = []
        for word in words & index.words:
            found += index.by_word[word]
        vocabulary = " ".join(words)  # which is several times shorter than the code
        for text, word in index.longest_words.items():
            if word in vocabulary and text in lexed.code:
                found += index.by_text[text]
        for folder in filter(os.path.abspath(path).__contains__, index.by_folder):
            found += index.by_folder[folder]
        if _has_isf_header(self.code):
            found += index.with_header
        if "include" in words:
            found += index.with_chunks
        if self._lacks_precision:
            if own := self.packages.name_of_own(path):
                found += [host for host in index.hosts if host.package == own]
            found += self.packages.used_among(index.when_listed, path)
        return found

    def folder(self, host: Host) -> str:
        if not host.recognise.folders:
            return ""
        parts = os.path.abspath(self.snippet.file.path).split(os.sep)
        return _first("it is in the folder `{}`", set(host.recognise.folders).intersection(parts))

    def entry(self, host: Host) -> str:
        code = self.code
        entries = () if code.has_main else code.words.intersection(host.recognise.entries)
        return _first("it defines `{}`", list(filter(code.defines_function, entries)))

    def own_text(self, host: Host) -> str:
        if not host.recognise.code:
            return ""
        found = [text for text in host.recognise.code if text in self.code.lexed.code]
        return _first("it has `{}`", [text for text in found if not self._is_its_own(text)])

    def _is_its_own(self, text: str) -> bool:
        """Whether it declares every name that starts so, as a copied function would."""
        names = [word for word in self.code.words if word.startswith(text)]
        return text.isidentifier() and all(map(self.code.declares, names))

    def undeclared_name(self, host: Host) -> str:
        if not (host.recognise.undeclared or host.recognise.inputs):
            return ""
        code = self.code
        names = code.words.intersection(host.recognise.undeclared)
        if "attribute" not in code.words and self.stage == "vertex":
            names |= code.words.intersection(host.recognise.inputs)
        if not names or (host.recognise.entry and code.has_main):
            return ""
        if self.stage:
            wrapping = host.wrapping(self.stage)
            names &= prelude.names_in(wrapping.prelude) | prelude.names_in(wrapping.optional)
        undeclared = [
            name
            for name in names
            if not code.declares(name) and name in code.free_words
            if not self._is_declared_with_a_typo(name)
        ]
        return _first("it uses `{}` without declaring it", undeclared)

    def chunk(self, host: Host) -> str:
        if not host.chunks or "include" not in self.code.words:
            return ""
        lexed = self.code.lexed
        names = [included_name(lexed, each) for each in lexed.directives_named("include")]
        chunks = [each for each in names if each.startswith("<") and bare_name(each).isidentifier()]
        path = self.snippet.file.path
        if self.packages.find(host, path) and not self.packages.is_used(host, path):
            from shadertool.hosts.chunks import Chunks

            installed = Chunks(host, self.packages, path, "")
            chunks = [each for each in chunks if installed.named(bare_name(each))]
        return _first("it includes `{}`", chunks)

    def may_claim(self, host: Host, known: Collection[Host]) -> bool:
        """Whether this host gets a sign that several engines have, such as `ShaderMaterial`."""
        if not host.recognise.shares_signs or self.context(host) or self.own_text(host):
            return True
        path = self.snippet.file.path
        if not self.packages.is_used(host, path):
            return False
        rivals = [each for each in known if each.chunks and not each.recognise.shares_signs]
        return not any(self.packages.is_used(each, path) for each in rivals)

    def context(self, host: Host) -> str:
        if not (container := self.snippet.container).context:
            return ""
        texts = host.recognise.context
        found = [text.strip() for text in texts if container.find_in_context(text) >= 0]
        return _first("the script has `{}`", found)

    def package(self, host: Host) -> str:
        """A string or a lone stage that leans on nothing, in a project that has the engine."""
        kind, container = self.snippet.kind, self.snippet.container
        if not (host.package and (kind == "string" or self._lacks_precision)):
            return ""
        if self.packages.name_of_own(container.file.path) == host.package:
            return f"it is in the package `{host.package}`"
        if container.compiles_shaders:
            return ""
        if kind == "script" and host.package not in container.context.lower():
            return ""
        is_there = host.recognise.when_listed and self.packages.is_used(host, container.file.path)
        return f"the project has the package `{host.package}`" if is_there else ""

    def declared_name(self, host: Host) -> str:
        if host.package and self.snippet.container.compiles_shaders:
            return ""  # many a page that uses no engine has an `aPosition`
        return _first("it has `{}`", self.code.words.intersection(host.recognise.declared))

    def rules_out(self, host: Host) -> bool:
        """Whether it declares what the host does, and so would not compile there."""
        code = self.code
        names = prelude.names_in(host.wrapping(self.stage or "vertex").prelude) & code.words
        if names and not names.isdisjoint(code.declared_globally):
            return True
        has_own_inputs = bool(host.recognise.inputs) and {"attribute", "gl_Position"} <= code.words
        return has_own_inputs and not names - code.declared and "include" not in code.words

    def _is_declared_with_a_typo(self, name: str) -> bool:
        """`projectionMatrix` beside a declared `projectionMatrx` is no sign of an engine."""
        close = nearest(name, sorted(self.code.declared_globally))
        return close is not None and (self.code.lexed.count(close) == 1 or len(name) > 8)


def _has_isf_header(code: Code) -> bool:
    if '"' not in (text := code.lexed.excerpt.text):
        return False
    from shadertool.hosts import isf

    return isf.header_of(text) is not None


def _first(sentence: str, names: Collection[str]) -> str:
    return sentence.format(min(names)) if names else ""


_SHARED_SIGNS = (_Signs.entry, _Signs.chunk, _Signs.package)
# The strongest first.
_SIGNS = (
    _Signs.folder,
    _Signs.entry,
    _Signs.own_text,
    _Signs.undeclared_name,
    _Signs.chunk,
    _Signs.context,
    _Signs.package,
    _Signs.declared_name,
)
