"""Judges the errors of a shader whose engine we do not know, with the project as evidence.

The project is read only for a shader with errors, or with what looks like a misspelt name.
"""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, cached_property

from shadertool import limits
from shadertool.extract.snippet import Snippet
from shadertool.glsl import prelude
from shadertool.glsl.analysis import Analysis
from shadertool.glsl.dialects.cause import Cause
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.environment import RESPELT_WORDS, Environment, Likelihood
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.unseen import Unseen
from shadertool.hosts.host import RAW, Host
from shadertool.hosts.options import Options
from shadertool.project.config import shortest
from shadertool.project.surroundings.evidence import Project, project_at
from shadertool.project.surroundings.file_summary import language_words
from shadertool.project.surroundings.typos import misspelt_as
from shadertool.source.diagnostic import Diagnostic, fix_of
from shadertool.source.files import TREE, Workspace
from shadertool.source.roots import project_root

Amendment = Callable[[Environment], Environment]
_MANY = 3
_PIECE = Unseen.LIBRARY | Unseen.GAP


class EngineEvidence:
    """What lies outside one shader."""

    def __init__(self, snippet: Snippet, host: Host, options: Options, files: Workspace) -> None:
        self._snippet, self._host, self._options, self._files = snippet, host, options, files
        self._path = os.path.abspath(snippet.file.path)
        self._is_open = options.host != RAW and snippet.kind != "fence" and not snippet.tab

    @cached_property
    def _project(self) -> Project | None:
        """None for text that is no file's, such as standard input."""
        if not os.path.isfile(self._path):
            return None
        root = project_root(self._path, self._options.named_folder, self._files)
        project = project_at(root, self._snippet.container.conventions)
        self._files.listed[root + TREE] = project.listing.stamp
        return project

    def definers_of_older_words(self, analysis: Analysis) -> dict[str, str]:
        """For each word of ES 1.00 that is in doubt, the project's file that makes it a macro."""
        code = analysis.code
        if (code.has_version and analysis.is_whole) or self._snippet.prefix is not None:
            return {}  # we see all that stands in front of it
        is_in_doubt = any(
            isinstance(each.cause, Feature) or each.rule == "mixed-outputs"
            for each in analysis.diagnostics
        )
        if not (is_in_doubt and code.older_words and self._is_open and self._project):
            return {}
        words = sorted(code.older_words & RESPELT_WORDS)
        definers = {word: self._project.definer_of(word, self._path) for word in words}
        return {word: path for word, path in definers.items() if path}

    def amendment(self, analysis: Analysis, definers: dict[str, str]) -> Amendment | None:
        """What the project shows to be added to the shader, if that bears on its errors."""
        if not self._is_open or self._snippet.prefix is not None or not self._project:
            return None
        evidence = _older_word_from_outside(analysis, definers)
        if not evidence and (analysis.errors or _undeclared(analysis)):
            evidence = self._name_from_outside(analysis) or self._habit_of_the_project()
        if evidence:
            added = Unseen.ENGINE | (_PIECE if _is_a_piece(analysis) else Unseen.NOTHING)
            return lambda environment: environment._replace(
                unseen=environment.unseen | added,
                engine_evidence=evidence,
                adds_defines=True,
                lacks_version=None,
            )
        return self._lines_from_scripts(analysis)

    def _name_from_outside(self, analysis: Analysis) -> str:
        names = list(_undeclared(analysis).items())[: limits.OUTSIDE_NAMES]
        origins = (self._origin_of(name, is_macro, analysis) for name, is_macro in names)
        return next(filter(None, origins), "")

    def _origin_of(self, name: str, is_macro: bool, analysis: Analysis) -> str:
        """The evidence that a name comes from outside, if there is any."""
        project = self._project
        if not project:
            return ""
        # A copy of a known engine declares many everyday names, none of them for this shader.
        declarer = project.declarer_of(name, self._path, not analysis.environment.sure_host)
        declarer = declarer or project.script_defining(name, self._path, is_macro)
        borrowers, owners = project.use_of(name, self._path)
        # A name that the other shaders declare for themselves has only been forgotten here.
        if declarer and owners < _MANY * max(borrowers, 1):
            return f"`{name}` comes from {shortest(declarer)}"
        if borrowers >= _MANY and not owners:
            return f"many of the project's shaders use `{name}`, and none declares it"
        return ""

    def _habit_of_the_project(self) -> str:
        project = self._project
        if not (project and project.has_scripts):
            return ""
        is_habit = project.leans_on_an_engine(self._path, self._host)
        return "most shaders near it need an engine to complete them" if is_habit else ""

    def _lines_from_scripts(self, analysis: Analysis) -> Amendment | None:
        """A `precision`, `#extension` or `#version` line that a script has ready."""
        project = self._project
        if not (project and project.has_scripts) or analysis.environment.sure_host:
            return None
        lacks_precision = any(each.rule == "missing-precision" for each in analysis.errors)
        adds_precision = lacks_precision and project.script_with("precision", self._path)
        extensions = {
            each.subject
            for each in analysis.errors
            if each.rule == "missing-extension" and project.script_with(each.subject, self._path)
        }
        is_newer = any(isinstance(each.cause, Feature) for each in analysis.errors)
        is_newer |= analysis.environment.lacks_version == "warning"
        adds_version = is_newer and project.script_with("#version 300 es", self._path)
        if not (adds_precision or extensions or adds_version):
            return None

        def amended(environment: Environment) -> Environment:
            if adds_precision and environment.adds_precision is Likelihood.NO:
                environment = environment._replace(adds_precision=Likelihood.MAYBE)
            return environment._replace(
                adds_extensions={*environment.adds_extensions, *extensions},
                may_add_version=bool(adds_version),
                lacks_version=None if adds_version else environment.lacks_version,
            )

        return amended

    def with_typos(self, analysis: Analysis) -> Analysis:
        """Finds misspellings of the project's names, also among those taken on trust."""
        if not self._is_open or not analysis.dialect:
            return analysis
        known = [self._with_suggestion(each, analysis) for each in analysis.diagnostics]
        return replace(analysis, diagnostics=(*known, *self._typos(analysis)))

    def _with_suggestion(self, diagnostic: Diagnostic, analysis: Analysis) -> Diagnostic:
        name, lexed = diagnostic.subject, analysis.code.lexed
        is_error = diagnostic.rule == "undeclared-name" and diagnostic.severity == "error"
        if not is_error or diagnostic.fix or lexed.tokens.count(name) != 1:
            return diagnostic
        is_open = self._snippet.prefix is None and name not in analysis.code.declared
        meant = self._misspelt_in_the_project(name) if is_open else None
        return _typo(lexed, name, meant)._replace(hint=diagnostic.hint) if meant else diagnostic

    def _typos(self, analysis: Analysis) -> Iterator[Diagnostic]:
        lexed, supplies = analysis.code.lexed, analysis.environment.supplies
        assumed = {name for variant in analysis.compiled for name in variant.model.assumed}
        counts = Counter(lexed.tokens)
        is_all_in_the_project = analysis.unseen & ~Unseen.VALUE is Unseen.ENGINE
        for name in sorted(assumed & lexed.words - language_words())[: limits.OUTSIDE_NAMES]:
            if counts[name] == 1 and (meant := self._meant_by(name, analysis)):
                is_sure = name in analysis.model.assumed
                yield _typo(lexed, name, meant)._replace(severity="error" if is_sure else "warning")
            elif is_all_in_the_project and not supplies(name) and not name.isupper():
                if not self._may_be_generated(name, analysis):
                    yield _nowhere(lexed, name)

    def _meant_by(self, name: str, analysis: Analysis) -> str | None:
        meant = next(misspelt_as(name, _names_in_sight(analysis)), None)
        if not (meant or Unseen.ENGINE in analysis.unseen):
            return None
        if _times_in(self._snippet.file.text, name) > 1:
            return None
        if self._project and self._project.is_mentioned_elsewhere(name, self._path):
            return None
        return meant or self._misspelt_in_the_project(name)

    def _may_be_generated(self, name: str, analysis: Analysis) -> bool:
        """Whether there is even weak evidence for a name, in a shader that an engine completes."""
        project = self._project
        if not project or name in analysis.code.declared or self._origin_of(name, True, analysis):
            return True
        return project.use_of(name, self._path).borrowers > 1

    def _misspelt_in_the_project(self, name: str) -> str | None:
        project = self._project
        for other in misspelt_as(name, project.vocabulary) if project else ():
            assert project
            if project.declarer_of(other, self._path, in_bundles=False):
                return other
            if project.use_of(other, self._path).borrowers >= _MANY:
                return other
        return None


def _older_word_from_outside(analysis: Analysis, definers: dict[str, str]) -> str:
    for each in analysis.diagnostics:
        word = "gl_FragColor" if each.rule == "mixed-outputs" else each.subject
        if each.rule in ("older-glsl", "mixed-outputs") and word in definers:
            return f"`{word}` is defined in {shortest(definers[word])}"
    return ""


def _is_a_piece(analysis: Analysis) -> bool:
    """Whether it is only statements, or only the start or the end of a shader."""
    tokens = analysis.code.lexed.tokens
    is_cut = tokens.count("{") != tokens.count("}") or "void" not in tokens
    return is_cut and not analysis.environment.entry


def _undeclared(analysis: Analysis) -> dict[str, bool]:
    """The names that its errors are about, and whether each is used as a macro is."""
    found = {}
    for each in analysis.diagnostics:
        if each.rule == "undeclared-name":
            found[each.subject] = len(each.subject) > 2 and each.subject.isupper()
        elif each.cause is Cause.UNDEFINED_IN_IF:
            found[each.subject] = True
    if any(each.rule == "syntax" for each in analysis.errors):
        code = analysis.code  # a macro from outside may stand for a qualifier, or for anything
        capitals = [word for word in code.words if word.isidentifier() and word.isupper()]
        found |= dict.fromkeys(sorted(set(capitals) & code.free_words - code.declared), False)
    return {
        name: is_macro
        for name, is_macro in found.items()
        if name not in analysis.code.declared_globally and not name.startswith(("gl_", "GL_"))
    }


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
    at = lexed.tokens.index(name)
    edit = lexed.excerpt.edit(lexed.starts[at], lexed.ends[at], meant)
    return Diagnostic(
        "undeclared-name",
        f"`{name}` is not declared; did you mean `{meant}`?",
        lexed.span(at),
        "nothing else in the project has this name",
        fix_of(f"write `{meant}`", edit, safe=False),
        subject=name,
    )


def _nowhere(lexed: Lexed, name: str) -> Diagnostic:
    message = f"`{name}` is not declared, and nothing in the project seems to supply it"
    hint = "declare it; if an engine does that, set `prelude`"
    span = lexed.span(lexed.tokens.index(name))
    return Diagnostic("undeclared-name", message, span, hint, severity="warning", subject=name)
