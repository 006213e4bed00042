"""Judges the errors of a shader, with the rest of its project as evidence. See docs/hosts.md.

Evidence about a name excuses that name, and evidence about a line excuses the lack of that line.
The project is read only for a shader with errors, or with what looks like a misspelt name.
"""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, cached_property

from shadertool import limits
from shadertool.extract.snippet import Snippet
from shadertool.glsl import prelude
from shadertool.glsl.analysis import Analysis
from shadertool.glsl.diagnose import as_doubtful_warning
from shadertool.glsl.dialects.cause import Cause
from shadertool.glsl.dialects.dialect import language_words
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.environment import RESPELT_WORDS, Environment, Likelihood
from shadertool.glsl.preprocess.directives import BadDirective
from shadertool.glsl.preprocess.lexer import Directive, Lexed
from shadertool.glsl.unseen import Unseen
from shadertool.hosts.host import Host
from shadertool.hosts.options import RAW, Options
from shadertool.hosts.packages import Packages
from shadertool.project.config import shortest
from shadertool.project.surroundings.evidence import Project, project_around
from shadertool.project.surroundings.typos import misspelt_as
from shadertool.source.diagnostic import Diagnostic, fix_of
from shadertool.source.files import Workspace
from shadertool.source.text import Edit

Amendment = Callable[[Environment], Environment]
_OF_FORM = ("syntax", "preprocessor", "bad-qualifier", "bad-declaration")
_PRECISION_LINE = r"""precision(?: +(?:(?:high|medium|low)p +float|\$\{|["'`])|(?=["'],.*float))"""
_COMMENT = re.compile(r"//[^\r\n]*|/\*[^\r\n]*?\*/")
_MARKER_LIKE = re.compile(r"(?=.{4,60}$).*(?:[A-Z]{3}|[a-z][A-Z_]|[@$#%{<\[])|\W+\w+\W*$")


class EngineEvidence:
    """What lies outside one shader."""

    def __init__(self, snippet: Snippet, host: Host, options: Options, files: Workspace) -> None:
        self._snippet, self._host, self._options, self._files = snippet, host, options, files
        self._path = os.path.abspath(snippet.file.path)
        self._is_open = options.host != RAW and snippet.kind != "fence" and not snippet.tab
        # The text goes as it is to an engine of which we know all that it adds.
        self._is_sealed = snippet.is_delivered_exactly and host.is_fully_known

    @cached_property
    def _project(self) -> Project | None:
        return project_around(self._path, self._options, self._files) if self._is_open else None

    @property
    def _may_get_text(self) -> bool:
        return self._snippet.prefix is None and not self._is_sealed and self._project is not None

    def definers_of_older_words(self, analysis: Analysis) -> frozenset[str]:
        """The words of ES 1.00 that are in doubt, and that the project makes macros."""
        is_in_doubt = any(
            isinstance(each.cause, Feature) or each.rule == "mixed-outputs"
            for each in analysis.diagnostics
        )
        words = analysis.code.older_words & RESPELT_WORDS if is_in_doubt else frozenset()
        if not (words and self._may_get_text) or (analysis.code.has_version and analysis.is_whole):
            return frozenset()
        return frozenset(e for e in words if self._has_line(rf"#[ \t]*define[ \t]+{e}\b", e))

    def _has_line(self, pattern: str, word: str) -> bool:
        return bool(self._project and self._project.script_with(pattern, word))

    def holes(self, analysis: Analysis) -> list[Edit]:
        """The stretches of a shader with errors that a script of its project fills in."""
        if not self._may_get_text:
            return []
        comments = self._marking_comments(analysis.code.lexed) if analysis.errors else ()
        return [*comments, *self._marking_words(analysis)]

    def _marking_comments(self, lexed: Lexed) -> Iterator[Edit]:
        """The comments that a script has as a whole string, or looks for with a pattern."""
        for comment in _COMMENT.finditer(lexed.excerpt.text):
            text = comment[0].strip()
            if self._project and _MARKER_LIKE.match(text):
                word = max(re.findall(r"\w+", text), key=len, default="")
                quoted = rf"""["'`]{re.escape(text)}["'`]"""
                is_sought = word and text in self._project.markers_with(word)
                if is_sought or (word and self._project.script_matching(quoted, word)):
                    yield Edit(*comment.span(), UNKNOWN)

    def _marking_words(self, analysis: Analysis) -> list[Edit]:
        """The directives and macros from outside that stand in the lines which cannot be read."""
        lexed = analysis.code.lexed
        errors = [each.span for each in analysis.diagnostics if each.rule in _OF_FORM]
        if not (errors and self._project):
            return []
        lines = {(each.file, each.line + near) for each in errors for near in (-1, 0)}
        unknown = lexed.words - analysis.code.declared - language_words() - {UNKNOWN}
        directives = {each.first + 1: each for each in lexed.directives}
        found = {}
        for at in lexed.places_of(set(filter(str.isidentifier, unknown))):
            word, span = lexed.tokens[at], lexed.span(at)
            if (span.file, span.line) not in lines:
                continue
            if directive := directives.get(at):
                if any(f"#{word}" in each for each in self._project.markers_with(word)):
                    found[at] = lexed.replacing(directive.first, directive.last, UNKNOWN)
            elif word.isupper() and at not in lexed.in_directives and self._origin_of(word):
                found[at] = lexed.replacing(at, at, UNKNOWN)
        return list(found.values())

    def amendment(self, analysis: Analysis, older_words: frozenset[str]) -> Amendment | None:
        """What the project shows to be added to the shader, if that bears on its errors."""
        if self._snippet.prefix is not None or not self._project:
            return None
        origins = ((name, self._origin_of(name)) for name in _undeclared(analysis))
        evidence = next((f"`{name}` comes from {origin}" for name, origin in origins if origin), "")
        errors = analysis.errors
        chunks = {e.subject for e in errors if e.rule == "missing-include" and self.registers(e)}
        precision = self._adds_precision(analysis, bool(evidence or older_words))
        extensions, adds_version = set(), False
        if self._may_get_text and not analysis.environment.sure_host:
            missing = (each.subject for each in errors if each.rule == "missing-extension")
            extensions = {each for each in missing if self._has_line(each, each)}
            is_newer = any(isinstance(each.cause, Feature) for each in errors)
            is_newer |= analysis.environment.lacks_version == "warning"
            adds_version = is_newer and self._has_line("#version 300 es", "version")
        unseen, reason = self._completion(analysis, older_words, bool(evidence))
        if not (evidence or unseen or chunks or precision or extensions or adds_version):
            return None

        def amended(plain: Environment) -> Environment:
            def include(piece: Lexed, directive: Directive) -> Lexed | None:
                try:
                    return plain.include(piece, directive)
                except BadDirective as bad:
                    if bad.rule == "missing-include" and bad.subject in chunks:
                        return None
                    raise

            def supplies(name: str) -> bool:
                return plain.supplies(name) or bool(evidence and self._origin_of(name))

            return plain._replace(
                unseen=plain.unseen | unseen,
                knows_build_step=plain.knows_build_step or unseen is Unseen.ENGINE,
                include=include,
                supplies=supplies,
                engine_evidence=reason or evidence or plain.engine_evidence,
                adds_precision=precision or plain.adds_precision,
                adds_extensions={*plain.adds_extensions, *extensions},
                may_add_version=adds_version,
                lacks_version=None if adds_version or unseen else plain.lacks_version,
            )

        return amended

    def _completion(
        self, analysis: Analysis, older_words: frozenset[str], takes_names: bool
    ) -> tuple[Unseen, str]:
        """Whether a preprocessor works on it, which may take more than GLSL does, and the sign."""
        lexed, errors = analysis.code.lexed, analysis.errors
        is_cut = lexed.count("{") != lexed.count("}") or "void" not in lexed.words
        is_the_engines = Packages(self._files).name_of_own(self._path) == self._host.package != ""
        is_a_part = is_the_engines or (takes_names and not analysis.environment.entry)
        if is_cut and errors and is_a_part:
            return Unseen.LIBRARY | Unseen.GAP, ""
        refused = {e.subject for e in analysis.diagnostics if e.rule == "older-glsl"}
        if words := older_words & refused:
            return Unseen.ENGINE, f"the project has a macro for `{min(words)}`"
        if errors and Unseen.GAP in analysis.unseen and UNKNOWN not in self._snippet.excerpt.text:
            return Unseen.ENGINE, "it has placeholders"
        return Unseen.NOTHING, ""

    def _origin_of(self, name: str) -> str:
        """The file that shows a name to come from outside, if there is one."""
        project, host = self._project, self._host
        if not (project and name) or name.startswith(("gl_", "GL_")):
            return ""
        if (delivery := self._snippet.delivery) and delivery.processor:
            return f"`{delivery.processor}`, through which the script passes it"
        if re.search(rf"""\.defines(?:\.|\[["']|\.set\(["']){name}\b""", self._snippet.file.text):
            return "its script's defines"  # the search passes over a bundle, even its own
        if self._is_sealed:
            marks = tuple(host.chunk_objects)
            found = project.declarer_of(name, False, marks) if marks else None
            found = found or project.script_naming(name, True)
            return shortest(found) if found else ""
        # A copy of a known engine declares many everyday names, none of them for this shader.
        found = project.declarer_of(name, not host.package) or project.script_naming(name, False)
        if not found and name in project.markers_with(name):
            return "a script that replaces it"
        if not found and len(name) > 2 and name.isupper() and self._is_compiled_by_a_package:
            return "the package that compiles it"
        return shortest(found) if found else ""

    def registers(self, error: Diagnostic) -> bool:
        """Whether the project may supply the chunk or the file that the error misses."""
        project, name = self._project, re.escape(error.subject)
        if not project:
            return False
        if not name:  # no plug-in expands the includes of a `?raw` import, so its script does
            own = os.path.basename(self._path)
            is_raw = project.script_matching(rf"{re.escape(own)}\?raw", own)
            return bool(is_raw) and not self._snippet.is_delivered_exactly
        if error.fix and error.fix.safe:  # it is a former chunk, so a mention says little
            return bool(project.script_matching(rf"\b{name}\b[\"'\] ]*=[^=]", name))
        is_a_marker = not error.fix and any(f"<{name}>" in e for e in project.markers_with(name))
        is_named = project.script_matching(rf"(?<![<\w])(?<!include \"){name}\b", name)
        return bool(is_a_marker or is_named or project.index.with_stem(error.subject))

    def _adds_precision(self, analysis: Analysis, is_completed: bool) -> Likelihood | None:
        """`is_completed` says that the project puts other text in front of this very shader."""
        is_lacking = any(each.rule == "missing-precision" for each in analysis.diagnostics)
        is_known = analysis.environment.sure_host or "precision" in self._host.fragment.prelude
        if not (is_lacking and self._may_get_text) or is_known:
            return None
        if self._has_line(_PRECISION_LINE, "precision"):
            return Likelihood.YES if is_completed else Likelihood.MAYBE
        return Likelihood.MAYBE if is_completed or self._is_compiled_by_a_package else None

    @cached_property
    def _is_compiled_by_a_package(self) -> bool:
        project = self._project
        has_packages = project and Packages(self._files).listed(self._path)
        return bool(project and has_packages and not any(project.scripts_having("shaderSource")))

    def with_typos(self, analysis: Analysis) -> Analysis:
        """Finds misspellings of the project's names, also among those taken on trust."""
        if not self._is_open or not analysis.dialect:
            return analysis
        suggested = (self._with_suggestion(each, analysis) for each in analysis.diagnostics)
        known = [self._softened(each, analysis) for each in suggested]
        return replace(analysis, diagnostics=(*known, *self._typos(analysis)))

    def _with_suggestion(self, diagnostic: Diagnostic, analysis: Analysis) -> Diagnostic:
        name, lexed = diagnostic.subject, analysis.code.lexed
        is_error = diagnostic.rule == "undeclared-name" and diagnostic.severity == "error"
        if not is_error or diagnostic.fix or lexed.count(name) != 1:
            return diagnostic
        if name in analysis.code.declared or not (self._may_get_text and self._project):
            return diagnostic
        close = misspelt_as(name, self._project.index.by_word)
        meant = next((each for each in close if self._project.declarer_of(each, False)), None)
        return _typo(lexed, name, meant)._replace(hint=diagnostic.hint) if meant else diagnostic

    def _softened(self, diagnostic: Diagnostic, analysis: Analysis) -> Diagnostic:
        """A package that has to give the shader a precision may give it names too."""
        is_unknown = diagnostic.rule == "undeclared-name" and not diagnostic.fix
        is_bare = any(each.rule == "missing-precision" for each in analysis.diagnostics)
        if is_unknown and is_bare and self._may_get_text and self._is_compiled_by_a_package:
            return as_doubtful_warning(diagnostic)
        return diagnostic

    def _typos(self, analysis: Analysis) -> Iterator[Diagnostic]:
        lexed = analysis.code.lexed
        assumed = {name for variant in analysis.compiled for name in variant.model.assumed}
        names = sorted(assumed & lexed.words - language_words())[: limits.OUTSIDE_NAMES]
        counts = lexed.counts(set(names))
        for name in names:
            if counts[name] == 1 and (meant := self._meant_by(name, analysis)):
                is_sure = name in analysis.model.assumed
                yield _typo(lexed, name, meant)._replace(severity="error" if is_sure else "warning")

    def _meant_by(self, name: str, analysis: Analysis) -> str | None:
        meant = next(misspelt_as(name, _names_in_sight(analysis)), None)
        if not meant or _times_in(self._snippet.file.text, name) > 1:
            return None
        if name in self._host.supplies or name in analysis.environment.chunk_words:
            return None
        others = self._project.index.having(name) if self._project else []
        return None if any(each != self._path for each in others) else meant


def _undeclared(analysis: Analysis) -> list[str]:
    """The names that its errors are about. In a piece that cannot be read, that may be any."""
    code = analysis.code
    if analysis.errors and not analysis.environment.entry:
        return sorted(filter(str.isidentifier, code.free_words - code.declared - language_words()))
    return [
        each.subject
        for each in analysis.diagnostics
        if each.rule == "undeclared-name" or each.cause is Cause.UNDEFINED_IN_IF
        if each.subject not in analysis.code.declared_globally
    ] + [each.subject for each in analysis.errors if each.rule == "undefined-function"]


def _names_in_sight(analysis: Analysis) -> list[str]:
    wrapping = analysis.environment.wrapping
    hosts = prelude.names_in(wrapping.prelude) | prelude.names_in(wrapping.optional)
    return [*sorted(analysis.code.declared - {UNKNOWN}), *sorted(hosts), *_sorted_language()]


@cache
def _sorted_language() -> list[str]:
    return sorted(language_words())


def _times_in(text: str, name: str) -> int:
    return len(re.findall(rf"{re.escape(name)}(?!\w)", text))


def _typo(lexed: Lexed, name: str, meant: str) -> Diagnostic:
    at = next(lexed.places(name))
    edit = lexed.excerpt.edit(lexed.starts[at], lexed.ends[at], meant)
    return Diagnostic(
        "undeclared-name",
        f"`{name}` is not declared; did you mean `{meant}`?",
        lexed.span(at),
        "nothing else in the project has this name",
        fix_of(f"write `{meant}`", edit, safe=False),
        subject=name,
    )
