"""Reads a file, with its sibling and includes, into analysed programs."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from shadertool import limits
from shadertool.errors import InputError
from shadertool.extract.extraction import extract
from shadertool.extract.placeholders import with_holes
from shadertool.extract.snippet import Container, Snippet
from shadertool.formats.suffixes import (
    may_be_a_tab,
    middle_stage_paths,
    namesake_path,
    sibling_paths,
    stage_by_suffix,
)
from shadertool.glsl.analysis import Analysis
from shadertool.glsl.code import Code
from shadertool.glsl.dialects.dialect import ES_100
from shadertool.glsl.environment import Environment
from shadertool.glsl.includes import IncludedFiles, IncludeRules
from shadertool.hosts.detection import Detected, detect
from shadertool.hosts.dialects import DialectChoice, choose_reading
from shadertool.hosts.environment import environment_for
from shadertool.hosts.host import Host, Rewrite, built_in, conventions_of
from shadertool.hosts.options import AUTO, RAW, Options
from shadertool.hosts.packages import Packages
from shadertool.js.script_files import format_in
from shadertool.project.declarations import Given
from shadertool.project.naming import Names, names_of
from shadertool.project.pairing import Evidence, Pair, likely_stage, pair_files, pair_within
from shadertool.project.program import Program, Shader
from shadertool.project.readings import Candidate, analyse_stages
from shadertool.source.diagnostic import Diagnostic, LimitExceeded, Severity, fix_of
from shadertool.source.excerpt import Excerpt
from shadertool.source.files import Workspace
from shadertool.source.text import SourceFile

if TYPE_CHECKING:
    from shadertool.extract.scripts.deliveries import HeldShader


class Loaded:
    """The programs of a page, a script, a document, or the shader files of one stem."""

    def __init__(self, file: SourceFile) -> None:
        self.file = file
        self.sibling: SourceFile | None = None
        self.programs: list[Program] = []
        self.shaders: list[Shader] = []  # of those, each once
        self.loose: list[Diagnostic] = []  # that belong to no analysed shader
        self.notes: list[str] = []  # what was not checked, beyond the shaders

    def revise(self, diagnostics_of: Callable[[Shader], Iterable[Diagnostic]]) -> None:
        """Puts in place of each shader one with other diagnostics."""
        revised: dict[Shader | None, Shader] = {
            each: Shader(each.snippet, each.host, each.analysis, tuple(diagnostics_of(each)))
            for each in self.shaders
        }
        self.shaders = list(revised.values())
        self.programs = [
            each._replace(vertex=revised.get(each.vertex), fragment=revised.get(each.fragment))
            for each in self.programs
        ]


def load(path: str, workspace: Workspace, options: Options, as_library: bool = False) -> Loaded:
    """Raises InputError if the file itself cannot be read."""
    with limits.deep_recursion():
        loader = _Loader(workspace.read(path), workspace, options)
        container = loader.run(as_library)
        if container.has_scripts and not options.as_written:
            loader.check_scripts(container)
        return loader.loaded


class _Loader:
    def __init__(self, file: SourceFile, workspace: Workspace, options: Options) -> None:
        self.loaded = Loaded(file)
        self.workspace, self.options = workspace, options
        rules = partial(_include_rules, file.path, workspace)
        self.files = IncludedFiles(workspace, options.include_paths, rules)
        self.conventions = conventions_of(options.hosts.values())
        asked = (
            (built_in() | dict(options.hosts))[options.host_name] if options.host_version else None
        )
        self.packages = Packages(workspace, {asked.package: options.host_version} if asked else {})
        self.codes: dict[Snippet, Code] = {}
        self.shaders: dict[Snippet, Shader | None] = {}  # None if it is past a limit
        self.across_files: list[tuple[HeldShader, HeldShader]] = []  # pairs that its script makes
        self._guesses: dict[Snippet, Detected] = {}  # for each by itself, before its delivery

    def run(self, as_library: bool = False) -> Container:
        container = extract(self.loaded.file, self.conventions, self.workspace)
        self.loaded.loose += [*container.pasted, *container.diagnostics]
        for snippet in container.snippets:
            snippet.is_spliced |= as_library
            if snippet.kind == "file" and may_be_a_tab(snippet.file.path):
                self._join_tabs(snippet)
        if container.has_scripts and not self.options.as_written:
            self._apply_patches(container)
        self._tokenise(container)
        is_shader_file = "file" in [snippet.kind for snippet in self.codes]
        if is_shader_file:
            pairs = [self._with_sibling()]
        else:
            pairs = pair_within(container, self.codes, self._known_pairs(container))
        for pair, names in zip(pairs, names_of(pairs), strict=True):
            self._add_program(pair, names)
        stages = [shader for program in self.loaded.programs for shader in program.shaders]
        self.loaded.shaders = list(dict.fromkeys(stages))
        return container

    def _apply_patches(self, container: Container) -> None:
        text = container.file.text
        is_likely = "onBeforeCompile" in text or ("Shader" in text and "#include <" in text)
        if not is_likely or self.options.host == RAW or container.application.is_bundle:
            return
        if "onBeforeCompile" in text or self.packages.is_used(
            built_in()["three"], container.file.path
        ):
            from shadertool.project.deliveries.patches import Patches

            patches = Patches(container, self.options, self.packages)
            self.loaded.loose += patches.apply()
            self.loaded.notes += patches.notes

    def _known_pairs(self, container: Container) -> list[Pair]:
        from shadertool.project.stated import stated_within

        known = list(stated_within(self.options.pairs, container.file.path, self.codes))
        if container.has_scripts:
            from shadertool.project.scripts.handed import pairs_in_scripts

            own, self.across_files = pairs_in_scripts(container, self.codes)
            known += own
        return known

    def check_scripts(self, container: Container) -> None:
        from shadertool.project.scripts.across import shaders_of
        from shadertool.project.scripts.checks import check_scripts

        errors = (each for shader in self.loaded.shaders for each in shader.errors)
        lines = {_line_of(each) for each in errors if each.rule == "preprocessor"}
        self.loaded.loose += [
            e
            for e in check_scripts(container, self.options, self.packages)
            if _line_of(e) not in lines
        ]
        if self.codes and container.application.is_past_a_limit:
            reason = "too much script to follow, so it was not held against the shaders"
            self.loaded.notes.append(f"{self.loaded.file.path}: {reason}")
        for vertex, fragment in shaders_of(self.across_files, self._shaders_in):
            [program] = self._linked(Program("", vertex, fragment, evidence=Evidence.HANDED))
            self.loaded.loose += map(_without_fixes, program.link_errors or ())

    def _shaders_in(self, file: SourceFile) -> list[Shader]:
        loader = self
        if file is not self.loaded.file:
            loader = _Loader(file, self.workspace, self.options)
            with suppress(InputError):  # it is reported when it is checked itself
                loader.run()
        return loader.loaded.shaders

    def _join_tabs(self, snippet: Snippet) -> None:
        from shadertool.extract.shadertoy import join_tabs

        if self.options.host in (AUTO, "shadertoy"):
            join_tabs(snippet, self.workspace)

    def _tokenise(self, container: Container) -> None:
        entries = [each.name for each in self.conventions.entries if each.stage == "fragment"]
        for snippet in container.snippets:
            is_literal = self.options.host == RAW and snippet.kind == "file"
            excerpt = snippet.excerpt if is_literal else with_holes(snippet)
            try:
                self.codes[snippet] = Code(excerpt, self.files, entries)
            except LimitExceeded as refusal:
                self.loaded.loose.append(refusal.diagnostic)
        self._find_deliveries(container)

    def _find_deliveries(self, container: Container) -> None:
        """Other files are read only where an engine is likely, since most shaders have none."""
        snippets = [each for each in container.snippets if each in self.codes and not each.patched]
        if (
            not snippets
            or self.options.host == RAW
            or snippets[0].kind == "fence"
            or snippets[0].tab
        ):
            return
        is_file = snippets[0].kind == "file"
        asks_users = (is_file or "export" in container.file.text) and self._may_have_an_engine(
            snippets
        )
        if not (asks_users or container.has_scripts):
            return
        from shadertool.project.deliveries.finding import Deliveries

        deliveries = Deliveries(container, self.options, self.packages)
        for snippet in snippets:
            snippet.delivery = delivery = deliveries.of(snippet, asks_users)
            if delivery and not (
                snippet.label_span or (is_file and stage_by_suffix(snippet.file.path))
            ):
                snippet.label = delivery.stage

    def _may_have_an_engine(self, snippets: list[Snippet]) -> bool:
        listed = self.packages.listed(snippets[0].file.path)
        hosts = (each for each in built_in().values() if each.usage)
        if listed and any(not listed.isdisjoint((e.package, *e.recognise.packages)) for e in hosts):
            return True
        for each in snippets:
            self._guesses[each] = detect({each: self.codes[each]}, self.options, self.packages)
            if self._guesses[each].host.usage:
                return True
        return False

    def _with_sibling(self) -> Pair:
        own = self.loaded.file.path
        stated = self._stated_vertex_file(own)
        is_vertex = "vertex" in [each.stage(code.stage) for each, code in self.codes.items()]
        paths = [stated] if stated and not is_vertex else [*sibling_paths(own), namesake_path(own)]
        sibling = self._find_sibling(filter(None, paths))
        if sibling and is_vertex:
            its_vertex = self._stated_vertex_file(sibling.path)
            if its_vertex and os.path.abspath(its_vertex) != os.path.abspath(own):
                sibling = None
        if sibling:
            self._tokenise(extract(sibling, self.conventions, self.workspace))
        pair = pair_files(self.codes)
        if len(pair.snippets) == len(self.codes):  # else both files are of one stage
            self.loaded.sibling = sibling
        return pair._replace(evidence=Evidence.STATED) if paths == [stated] else pair

    def _stated_vertex_file(self, path: str) -> str | None:
        if not self.options.pairs:
            return None
        from shadertool.project.stated import stated_vertex_file

        return stated_vertex_file(self.options.pairs, path)

    def _find_sibling(self, paths: Iterable[str]) -> SourceFile | None:
        try:
            for found in filter(None, map(self.workspace.find, paths)):
                if format_in(found) in ("glsl", None):
                    return found
        except InputError:
            pass  # it is reported when it is checked itself
        return None

    def _add_program(self, pair: Pair, names: Names) -> None:
        if fresh := [each for each in pair.snippets if each not in self.shaders]:
            self.shaders |= dict.fromkeys(fresh) | self._analyse(fresh, pair)
        vertex, fragment = (self.shaders[each] if each else None for each in pair[:2])
        if vertex or fragment:
            program = Program(names.current, vertex, fragment, None, pair.evidence, names)
            self.loaded.programs += self._linked(program)

    def _detect(self, snippets: list[Snippet]) -> Detected:
        if tab := snippets[-1].tab:
            host = built_in()["shadertoy"].for_pass(tab.kind)
            return Detected(host, True, f"it is the {tab.title} tab of a project")
        if len(snippets) == 1 and snippets[0] in self._guesses and not snippets[0].delivery:
            found = self._guesses[snippets[0]]
        else:
            stages = {snippet: self.codes[snippet] for snippet in snippets}
            found = detect(stages, self.options, self.packages)
        if found.host.usage == "three":
            from shadertool.project.deliveries.materials import with_its_material

            found = found._replace(host=with_its_material(found.host, snippets[-1]))
        if not found.host.library:
            return found
        from shadertool.project.surroundings.library import with_library

        path = snippets[0].file.path
        return found._replace(host=with_library(found.host, path, self.workspace))

    def _analyse(self, snippets: list[Snippet], pair: Pair) -> dict[Snippet, Shader]:
        """Stages are analysed together, unless only a guess joins them or one is past a limit."""
        together = self._detect(pair.snippets)
        stages = {each: self._candidate(each, pair, together) for each in snippets}
        if pair.evidence is not Evidence.GUESS and len(stages) > 1:
            with suppress(LimitExceeded):
                return self._shaders(stages)
        found: dict[Snippet, Shader] = {}
        for snippet, stage in stages.items():
            try:
                found |= self._shaders({snippet: stage})
            except LimitExceeded as refusal:
                self.loaded.loose.append(refusal.diagnostic)
        return found

    def _candidate(self, snippet: Snippet, pair: Pair, together: Detected) -> Candidate:
        detected, partner = together, None
        if pair.evidence is Evidence.GUESS:
            # A partner that is only a guess does not overrule a shader's own signs.
            alone = self._detect([snippet])
            detected = alone if alone.host.vertex.prelude or alone.is_sure else together
        else:
            partner = next((self.codes[s] for s in pair.snippets if s is not snippet), None)
        code, host, options = self.codes[snippet], detected.host, self.options
        if not snippet.stage(code.stage) and (partner or likely_stage(snippet, code)):
            snippet.label = "vertex" if snippet is pair.vertex else "fragment"
        code = self._rewritten(snippet, code, host, host.rewrites)
        reading = choose_reading(snippet, code, partner, host, options, self.packages)
        if snippet.tab:
            reading = reading._replace(samplers=snippet.tab.samplers)
        if host.lowering and reading.is_lowered:
            code = self._rewritten(snippet, code, host, host.lowering.rewrites)
        if options.as_written and host.usage == "three" and host.webgl2:
            from shadertool.project.three_renderer import as_the_renderer_draws

            host, options = as_the_renderer_draws(snippet, code, host, options, self.packages)
        return self._prepared(snippet, code, detected._replace(host=host), reading, options)

    def _prepared(
        self,
        snippet: Snippet,
        code: Code,
        detected: Detected,
        reading: DialectChoice,
        options: Options,
    ) -> Candidate:
        given = Given(snippet, code, options, self.files)

        def environment(chosen: DialectChoice) -> Environment:
            places = (self.files, self.packages)
            return given.added_to(
                environment_for(snippet, code, detected, given.options, *places, chosen)
            )

        def with_text(text: Excerpt) -> Candidate:
            return self._prepared(snippet, self._recoded(code, text), detected, reading, options)

        host = detected.host
        return Candidate(
            code, host, reading, environment, snippet, options, self.workspace, with_text
        )

    def _rewritten(self, snippet: Snippet, code: Code, host: Host, rewrites: list[Rewrite]) -> Code:
        if not rewrites:
            return code
        from shadertool.hosts.rewriting import as_the_host_compiles

        excerpt = as_the_host_compiles(
            code.lexed.excerpt, host, rewrites, snippet.stage(code.stage)
        )
        return code if excerpt is code.lexed.excerpt else self._recoded(code, excerpt)

    def _recoded(self, code: Code, excerpt: Excerpt) -> Code:
        rewritten = Code(excerpt, self.files)
        rewritten.pasted = code.pasted
        return rewritten

    def _shaders(self, stages: dict[Snippet, Candidate]) -> dict[Snippet, Shader]:
        analyses = analyse_stages(list(stages.values()), self.options.as_written)
        found = {}
        for (snippet, stage), analysis in zip(stages.items(), analyses, strict=True):
            diagnostics = analysis.diagnostics
            if (
                (stage.host.usage or stage.host.keeps_names)
                and analysis.dialect
                and not self.options.as_written
            ):
                from shadertool.project.host_checks.checks import diagnostics_in_its_engine
                from shadertool.project.host_checks.hosted import HostedShader

                diagnostics = diagnostics_in_its_engine(
                    HostedShader(stage, analysis, self.packages)
                )
            if snippet.kind != "file":
                own = (_as_written_in(snippet, each) for each in diagnostics)
                diagnostics = (*_wrong_label(snippet, analysis), *own)
            found[snippet] = Shader(snippet, stage.host, analysis, diagnostics)
        return found

    def _linked(self, program: Program) -> list[Program]:
        """The program with its link errors, or its stages apart if they may not be a pair."""
        if not (program.vertex and program.fragment):
            return [program]
        stages = [shader.analysis for shader in program.shaders if shader.analysis.dialect]
        if not program.evidence.is_enough_to_link or len(stages) < 2 or _may_be_made_alike(*stages):
            return [program]
        from shadertool.glsl.link import link

        errors = tuple(link(*stages))
        is_desktop = all(each.environment.dialect.is_desktop for each in stages)
        if (
            errors
            and is_desktop
            and self._find_sibling(middle_stage_paths(program.vertex.file.path))
        ):
            return [program]  # the varyings go through that stage
        if errors and program.evidence is Evidence.NAMESAKES:
            self.loaded.loose += [each._replace(severity="warning") for each in errors]
            return [program._replace(vertex=None), program._replace(fragment=None)]
        return [program._replace(link_errors=errors)]


def _include_rules(path: str, workspace: Workspace) -> IncludeRules:
    from shadertool.project.builds import include_rules

    return include_rules(path, workspace)


def _line_of(diagnostic: Diagnostic) -> tuple[SourceFile, int]:
    return diagnostic.span.file, diagnostic.span.line


def _as_written_in(snippet: Snippet, diagnostic: Diagnostic) -> Diagnostic:
    """Adapts the fix and the hint where a script fills the text in."""
    if snippet.is_imported(diagnostic.span):
        return _without_fixes(diagnostic)  # an edit is always to the diagnostic's own file
    if diagnostic.rule == "type-mismatch" and diagnostic.span in snippet.whole_numbers:
        hint = "JavaScript prints a whole number with no point, even 2.0; use `.toFixed(1)`"
        return diagnostic._replace(hint=hint)
    return diagnostic


def _without_fixes(diagnostic: Diagnostic) -> Diagnostic:
    return diagnostic._replace(fix=None, other_fixes=())


def _may_be_made_alike(vertex: Analysis, fragment: Analysis) -> bool:
    """Whether their dialects differ only by what we guess, or by what cannot be seen."""
    if vertex.environment.dialect.links_with(fragment.environment.dialect):
        return False
    unversioned = [each for each in (vertex, fragment) if not each.code.has_version]
    return len(unversioned) == 2 or any(
        each.dialect is not ES_100 or not each.is_whole for each in unversioned
    )


def _wrong_label(snippet: Snippet, analysis: Analysis) -> list[Diagnostic]:
    """A `<script>` whose type names the other stage."""
    span, stage = snippet.label_span, analysis.code.stage
    if not (span and stage and snippet.label and analysis.environment.entry):
        return []
    if stage == snippet.label or not analysis.dialect:
        return []
    message = f"this is labelled as a {snippet.label} shader, but its code is a {stage} shader's"
    fix = fix_of(f"write `x-{stage}`", span.file.edit(span.start, span.end, stage), safe=True)
    # Only a page that reads the label is broken by it; others find the script by its id.
    severity: Severity = "error" if "x-shader/x-" in snippet.container.context else "warning"
    return [Diagnostic("wrong-stage", message, span, fix=fix, severity=severity)]
