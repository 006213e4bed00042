"""Finds all the places that have to be spelt like one place, across a project.

Each place is tied to what it means in each shader that has it. Meanings are tied to each other
between the stages, and to the script's lookups. All that hangs together is one name.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from itertools import combinations, product
from typing import NamedTuple

from shadertool import limits
from shadertool.errors import InputError, ShadertoolError
from shadertool.extract.extraction import extract
from shadertool.extract.snippet import Container
from shadertool.formats.suffixes import format_of, program_key
from shadertool.glsl.includes import walk
from shadertool.glsl.names.mentions import GLOBAL, Meaning, Mention
from shadertool.hosts.host import conventions_of
from shadertool.ide.names import same_symbol
from shadertool.ide.names.same_symbol import NameInShader
from shadertool.js.shader_names import NameUse, NameUses
from shadertool.project.config import Configuration
from shadertool.project.index import ProjectIndex
from shadertool.project.loading import Loaded, load
from shadertool.project.scripts.handed import pairs_in_scripts
from shadertool.project.stated import stated_vertex_file
from shadertool.project.walking import files_under
from shadertool.source.files import Workspace, is_inside
from shadertool.source.text import Span


class Refusal(ShadertoolError):
    """The request cannot be met. The editor shows why."""


class Place(NamedTuple):
    path: str  # with links followed
    offset: int


class Symbol(NamedTuple):
    reading: NameInShader
    meaning: Meaning


def place_of(span: Span) -> Place:
    return Place(os.path.realpath(span.file.path), span.start)


def search_for(
    word: Span, workspace: Workspace, configuration: Configuration, roots: list[str]
) -> "ReferenceSearch":
    """`roots` are the folders that are open in the editor."""
    start = word.file.path
    beside = [os.path.dirname(start)] if os.path.exists(start) else []
    folders = [each for each in roots if is_inside(start, each)] or beside
    paths = (each for folder in folders for each in files_under(folder))
    return ReferenceSearch(
        word, workspace, configuration, ProjectIndex(paths, workspace, only_nearest=True)
    )


class ReferenceSearch:
    """Only the files that lead to the name, or that it leads to, are analysed."""

    def __init__(
        self, word: Span, workspace: Workspace, configuration: Configuration, index: ProjectIndex
    ) -> None:
        self.word, self.name = word, word.file.text[word.start : word.end]
        self.loaded: dict[str, Loaded] = {}
        self.spans: dict[Place, Span] = {}
        self.mentions: dict[Place, list[tuple[NameInShader, Mention]]] = defaultdict(list)
        self.lookups: dict[Place, NameUse] = {}
        self.workspace, self._configuration = workspace, configuration
        self._index = index
        self._readings: dict[str, list[NameInShader]] = {}
        self._linked: set[NameInShader] = set()  # those whose partner is sure
        self._ties: dict[Place | Symbol, set[Place | Symbol]] = defaultdict(set)
        self._doubts: dict[Symbol, set[Place]] = defaultdict(set)
        self._start, self._done = place_of(word), set[tuple[str, str]]()
        self._spread(word.file.path)

    def again(self, texts: dict[str, str], path: str, offset: int, name: str) -> "ReferenceSearch":
        """The search for another word, once some files have these texts. Links are followed."""
        known = [*self.workspace.seen, *self.workspace.overlay]
        changed = {e: texts[real] for e in known if (real := os.path.realpath(e)) in texts}
        workspace = Workspace(self.workspace.overlay | changed)
        word = workspace.read(path).span(offset, offset + len(name))
        search = ReferenceSearch(word, workspace, self._configuration, self._index.after(changed))
        # A file that has only the old name is not searched, and may be the one that breaks.
        for each, readings in self._readings.items():
            if each not in search.loaded and any(one.resolved.mentions for one in readings):
                options = self._configuration.settings(each).options
                search.loaded[each] = load(each, workspace, options)
        return search

    @property
    def _group(self) -> list[Place | Symbol]:
        return walk([self._start], self._ties.__getitem__)

    @property
    def places(self) -> list[Place]:
        return sorted(each for each in self._group if isinstance(each, Place))

    @property
    def symbols(self) -> list[Symbol]:
        return [each for each in self._group if isinstance(each, Symbol)]

    @property
    def doubtful(self) -> list[Place]:
        """Places that are spelt the same and may mean the same, but nothing shows that they do."""
        found = {place for each in self.symbols for place in self._doubts[each]}
        return sorted(each for each in found if not self._ties[each])

    def _spread(self, start: str) -> None:
        self._read(start)
        if not self._group:
            self._read_applications(start)  # it may be a lookup
        if not self._group and self._start in self.lookups:
            self._read_unloaded_files(self.lookups[self._start])
        size = -1
        while size != (size := len(self._done)):
            is_global = any(same_symbol.is_global(each.meaning) for each in self.symbols)
            paths = [self.spans[each].file.path for each in self.places]
            paths += [each.reading.shader.file.path for each in self.symbols]
            for path in dict.fromkeys(map(os.path.abspath, paths)):
                self._read_includers(path)
                if is_global:
                    self._read_applications(path)
                    self._read_loose_files(path)
        self._read_strangers()

    def _is_new(self, step: str, path: str) -> bool:
        is_new = (step, path) not in self._done
        self._done.add((step, path))
        return is_new

    def _tie(self, one: Place | Symbol, other: Place | Symbol) -> None:
        self._ties[one].add(other)
        self._ties[other].add(one)

    def _read(self, path: str) -> list[NameInShader]:
        if path in self._readings:
            return self._readings[path]
        if len(self._readings) >= limits.SEARCHED_FILES:
            limit = limits.SEARCHED_FILES
            raise Refusal(f"`{self.name}` leads to more files than the limit of {limit}")
        options = self._configuration.settings(path).options
        loaded = self.loaded[path] = load(path, self.workspace, options)
        readings = {each: NameInShader(each, self.name) for each in loaded.shaders}
        self._readings[path] = list(readings.values())
        for reading in readings.values():
            self._tie_mentions(reading)
        for program in loaded.programs:
            stages = [readings[each] for each in program.shaders]
            self._tie_stages(combinations(stages, 2))
            if program.link_errors is not None:
                self._linked.update(stages)
        return self._readings[path]

    def _read_all(self, paths: Iterable[str]) -> list[NameInShader]:
        """Analyses the files that spell the name, or that may include one which does."""
        paths, texts = list(paths), self._index.texts
        including = [each for each in paths if "#include" in texts.get(each, "")]
        wanted = self._index.spelling(self.name, paths)
        wanted += [
            each for each in including if self._index.spelling(self.name, self._index.below(each))
        ]
        return list(dict.fromkeys(each for path in wanted for each in self._read(path)))

    def _tie_mentions(self, reading: NameInShader) -> None:
        for mention in reading.resolved.mentions:
            token, meanings = mention.token, reading.resolved.meanings(mention)
            if token.piece.from_host:
                continue
            span = token.span
            place = place_of(span)
            self.spans[place] = span
            self.mentions[place].append((reading, mention))
            for meaning in meanings:
                self._tie(place, Symbol(reading, meaning))
            if not meanings:
                for meaning in reading.used:
                    if (meaning.kind == "field") == (mention.role == "member"):
                        self._doubts[Symbol(reading, meaning)].add(place)

    def _tie_stages(self, pairs: Iterable[tuple[NameInShader, NameInShader]]) -> None:
        for one, other in pairs:
            for meaning in same_symbol.shared_by_stages(one, other):
                self._tie(Symbol(one, meaning), Symbol(other, meaning))

    def _tie_unseen(self, readings: list[NameInShader]) -> None:
        """Shaders that an application may pair, or paste together, in ways that we do not see."""
        for lone in (e for e in readings if e.between_stages and e not in self._linked):
            others = [each for each in readings if same_symbol.are_both_stages(lone, each)]
            fitting = (
                e
                for e in same_symbol.prefer_same_file(lone, others)
                if same_symbol.fit_together(lone, e)
            )
            self._tie_stages((lone, each) for each in fitting)
        for user in (each for each in readings if self._lacks_declaration(each)):
            suppliers = [each for each in readings if same_symbol.supplied(user, each)]
            for supplier in same_symbol.prefer_same_file(user, suppliers):
                self._tie_supplied(user, supplier)

    def _lacks_declaration(self, reading: NameInShader) -> bool:
        """Whether no shader that has this text in it declares the name."""
        places = (place_of(each.token.span) for each in reading.resolved.mentions)
        others = {other for place in places for other, _ in self.mentions.get(place, ())}
        return bool(others) and not any(each.global_declarations for each in others)

    def _tie_supplied(self, user: NameInShader, supplier: NameInShader) -> None:
        members = [each.token.span for each in user.resolved.mentions if each.role == "member"]
        for meaning in same_symbol.supplied(user, supplier):
            if meaning.kind == "field":
                self._doubts[Symbol(supplier, meaning)].update(map(place_of, members))
            else:
                for own in user.used & {GLOBAL, meaning}:
                    self._tie(Symbol(user, own), Symbol(supplier, meaning))

    def _read_includers(self, path: str) -> None:
        if self._is_new("includers", path):
            self._read_all(self._index.above(path))
            if pairs := self._configuration.settings(path).options.pairs:
                files = self._index.texts
                self._read_all(each for each in files if stated_vertex_file(pairs, each) == path)

    def _read_loose_files(self, path: str) -> None:
        """Shader files that nothing names may be put together with any in their folder."""
        index, folder = self._index, os.path.dirname(path)
        if format_of(path) != "glsl" or index.naming(path) or not self._is_new("loose", path):
            return
        own = self._read(path)
        beside = [e for e in index.texts if os.path.dirname(e) == folder and _is_glsl(e)]
        if not any(each.is_only_a_part for each in own):
            beside = self._possible_partners(own, beside)
        loose = [e for e in index.spelling(self.name, beside) if not index.naming(e)]
        self._tie_unseen(list(dict.fromkeys([*own, *self._read_all(loose)])))

    def _possible_partners(self, own: list[NameInShader], paths: list[str]) -> list[str]:
        if not any(each.between_stages for each in own):
            return []
        if all(each in self._linked for each in own):
            counts = Counter(map(program_key, paths))
            return [each for each in paths if counts[program_key(each)] == 1]
        is_vertex = own[0].shader.stage == "vertex"
        return [e for e in paths if ("gl_Position" in self._index.texts[e]) != is_vertex]

    def _read_applications(self, path: str) -> None:
        for top in self._index.tops(path):
            if self._is_new("application", top):
                files = self._index.below(top)
                readings = self._read_all(files)
                self._tie_handed(files, readings)
                self._tie_unseen(readings)
                scripts = self._index.spelling(self.name, filter(_is_script, files))
                lookups = self._lookups_in(top, scripts)
                with_code = {each.span.file for each in lookups if each.kind == "code"}
                for lookup in lookups:
                    self._tie_nearest(lookup, readings, lookup.span.file in with_code)

    def _tie_handed(self, paths: list[str], readings: list[NameInShader]) -> None:
        """The pairs that scripts make of shaders in other files."""
        shared = [each for each in readings if each.between_stages]
        if len({each.shader.file for each in shared}) < 2:
            return
        above = {path for e in shared for path in self._index.above(e.shader.file.path)}
        for path in filter(_is_script, above.intersection(paths)):
            for pair in pairs_in_scripts(self._container(path), {}).across_files:
                stages = [[e for e in readings if e.holds(each.file, each.entry)] for each in pair]
                self._tie_stages(product(stages[0], stages[1]))
                self._linked.update(*stages)

    def _container(self, path: str) -> Container:
        conventions = conventions_of(self._configuration.settings(path).options.hosts.values())
        return extract(self.workspace.read(path), conventions, self.workspace)

    def _lookups_in(self, top: str, paths: list[str]) -> list[NameUse]:
        """A script is read as part of the application if that leads to it, and else by itself."""
        found: list[NameUse] = []
        waiting = set(paths)
        for path in [top, *paths]:
            if waiting and (path == top or path in waiting) and _is_script(path):
                facts = self._container(path).facts
                finder, scripts = NameUses(facts, self.name), facts.application.scripts
                for script in (each for each in scripts if each.file.path in waiting):
                    found += finder.found_in(script)
                waiting -= {each.file.path for each in scripts}
        return [each for each in found if not self._is_in_a_shader(each.span)]

    def _is_in_a_shader(self, span: Span) -> bool:
        readings = self._readings.get(span.file.path, [])
        return any(each.holds(span.file, span.start) for each in readings)

    def _tie_nearest(
        self, lookup: NameUse, readings: list[NameInShader], has_own_code: bool
    ) -> None:
        """If its program is not known, it means the shaders that its script holds or loads.

        A script with none of those gets its program from elsewhere, so it is sure only where the
        application has the name in one place.
        """
        offering = [each for each in readings if each.offered_to_scripts(lookup.kind)]
        if (known := same_symbol.looked_in(lookup.texts, offering)) is not None:
            self._tie_lookup(lookup, known)
            return
        below = self._index.below(lookup.span.file.path)
        if near := [each for each in offering if each.shader.file.path in below]:
            self._tie_lookup(lookup, near)
        elif lookup.is_sure or not lookup.is_property or self._is_in_a_page(lookup.span.file.path):
            is_clear = len({program_key(each.shader.file.path) for each in offering}) < 2
            is_sure = lookup.is_sure and is_clear and not has_own_code
            self._tie_lookup(lookup._replace(is_sure=is_sure), offering)

    def _is_in_a_page(self, script: str) -> bool:
        return any(format_of(each) == "html" for each in self._index.naming(script))

    def _tie_lookup(self, lookup: NameUse, readings: list[NameInShader]) -> None:
        place = place_of(lookup.span)
        self.spans[place], self.lookups[place] = lookup.span, lookup
        for reading in readings:
            for meaning in reading.offered_to_scripts(lookup.kind):
                if lookup.is_sure:
                    self._tie(place, Symbol(reading, meaning))
                else:
                    self._doubts[Symbol(reading, meaning)].add(place)

    def _read_strangers(self) -> None:
        """Reads the scripts that look the name up, for a shader file that none is known to load."""
        readings = [
            reading
            for reading, meaning in self.symbols
            if meaning in reading.offered_to_scripts("variable") | reading.fields
            if reading.shader.snippet.kind == "file"
        ]
        if not readings or any(each in self.lookups for each in self.places):
            return
        spelling = self._index.spelling(self.name, self._index.texts)
        own = {os.path.abspath(self.spans[each].file.path) for each in self.places}
        others = [each for each in spelling if each not in own]
        strangers = [each for each in others if _is_script(each) and not self._has_shaders(each)]
        for path in strangers[: limits.SEARCHED_FILES]:
            with suppress(InputError):
                for lookup in self._lookups_in(path, [path]):
                    if lookup.is_sure:
                        self._tie_lookup(lookup._replace(is_sure=others == strangers), readings)

    def _read_unloaded_files(self, lookup: NameUse) -> None:
        """A lookup that leads to no shader means the only program that has the name, if one has."""
        spelling = self._index.spelling(self.name, filter(_is_glsl, self._index.texts))
        if len(set(map(program_key, spelling))) == 1:
            self._tie_lookup(lookup, self._read_all(spelling))

    def _has_shaders(self, script: str) -> bool:
        index = self._index
        files = {each for top in index.tops(script) for each in index.below(top)}
        texts = (index.texts[each] for each in index.spelling(self.name, files))
        return any(map(conventions_of().entry_point.search, texts))


def _is_glsl(path: str) -> bool:
    return format_of(path) == "glsl"


def _is_script(path: str) -> bool:
    return format_of(path) not in (None, "glsl", "markdown")
