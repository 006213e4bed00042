"""Turns what the compiler found in each variant into what the user is told."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property

from shadertool.glsl import prelude
from shadertool.glsl.code import Code, global_names
from shadertool.glsl.dialects.cause import Cause
from shadertool.glsl.environment import Environment, Likelihood
from shadertool.glsl.holes import Holes
from shadertool.glsl.unseen import Unseen
from shadertool.glsl.variants import Variant, describe
from shadertool.source.diagnostic import Diagnostic, fix_of
from shadertool.source.spelling import nearest
from shadertool.source.text import Span, newline_of

# Under guessed defines, these say only that the guess was a bad one.
_CAUSED_BY_GUESSES = ("redefinition", "missing-precision", "missing-main", "preprocessor")
_LINE_END = re.compile(r"[\r\n]|\\n")
_LONGEST_LINE = 400


def diagnose(
    code: Code, environment: Environment, variants: Sequence[Variant]
) -> tuple[Diagnostic, ...]:
    if environment.is_other_version:
        return (*code.pasted, *_unsupported_version(code, environment))
    diagnosis = _Diagnosis(code, environment, variants)
    found = diagnosis.in_default_variant()
    found += diagnosis.in_guessed_variants(found)
    found += diagnosis.left_open()
    found = [*diagnosis.pasted(), *diagnosis.for_its_suffix(found), *diagnosis.host_clashes()]
    return (*found, *_missing_version(code, environment), *_unsupported_version(code, environment))


def _missing_version(code: Code, environment: Environment) -> Iterator[Diagnostic]:
    if not (severity := environment.lacks_version):
        return
    dialect, excerpt = environment.dialect, code.lexed.excerpt
    line = dialect.version_line
    message = f"this is {dialect.title}, but without `{line}` a browser reads it as GLSL ES 1.00"
    hint = "make that its very first line"
    if severity != "error":
        hint = f"add that line; if the application does, say so with --dialect {dialect.name}"
    edit = excerpt.edit(0, 0, line + newline_of(excerpt.text))
    fix = fix_of(f"add `{line}` at the top", edit, safe=False)
    yield Diagnostic("newer-glsl", message, code.lexed.span(0), hint, fix, severity=severity)


def _unsupported_version(code: Code, environment: Environment) -> Iterator[Diagnostic]:
    if environment.is_for_a_browser and code.version not in ("100", "300 es"):
        directive = code.lexed.directives_named("version")[0]
        span = code.lexed.span(directive.first, directive.last)
        hint = "WebGL 1 is `#version 100`; WebGL 2 is `#version 300 es`"
        if environment.dialect.is_desktop and not environment.is_other_version:
            hint += "\n`shadertool port --target 300es` rewrites the shader for WebGL 2"
        hint += "\nif the shader is for desktop OpenGL, say so with --dialect 330"
        yield Diagnostic(
            "unsupported-version", f"WebGL cannot run `#version {code.version}`", span, hint
        )


class _Diagnosis:
    def __init__(self, code: Code, environment: Environment, variants: Sequence[Variant]) -> None:
        self.code, self.environment = code, environment
        self.default, *self.guessed = variants

    @cached_property
    def _holes(self) -> Holes:
        return Holes(self.code, self.environment)

    def in_default_variant(self) -> list[Diagnostic]:
        found = self._in_own_text(self.default)
        return [self._excused(each) for each in found if not self._is_no_error(each)]

    def in_guessed_variants(self, known: list[Diagnostic]) -> list[Diagnostic]:
        """Mostly warnings. Each names the defines under which it is an error."""
        seen, found = {(each.rule, each.span) for each in known}, []
        for variant in self.guessed:
            if variant.is_bad_guess:
                continue
            for each in self._in_own_text(variant):
                if (each.rule, each.span) not in seen and self._outlives_its_guess(variant, each):
                    seen.add((each.rule, each.span))
                    message = f"{each.message} ({describe(variant.overrides)})"
                    warning = as_doubtful_warning(each._replace(message=message))
                    is_meant = self._is_in_another_main(variant, each)
                    found.append(warning._replace(severity="error") if is_meant else warning)
        return found

    def left_open(self) -> Iterator[Diagnostic]:
        """A `main` that was closed for the check, though nothing in the text says who does that."""
        environment, stream = self.environment, self.default.stream
        if Unseen.ENGINE not in environment.unseen or environment.unseen.is_part:
            return
        last = len(stream.tokens) - 1
        if last > stream.prelude_length and stream.from_host(last) and stream.tokens[last] == "}":
            if not (environment.wrapping.epilogue or environment.chunks):
                span = self.code.lexed.span(len(self.code.lexed.tokens) - 1)
                hint = "unless the engine adds the rest, close it with `}`"
                message = "the shader ends inside a `{`"
                yield Diagnostic("syntax", message, span, hint, severity="warning")

    def pasted(self) -> list[Diagnostic]:
        """Browsers do not mind odd characters in a branch that is off."""
        if not self.code.pasted:
            return []
        off = sorted((span.file.path, span.start, span.end) for span in self.default.skipped)

        def is_off(span: Span) -> bool:
            at = bisect_right(off, (span.file.path, span.start, len(span.file.text))) - 1
            return at >= 0 and off[at][0] == span.file.path and span.start < off[at][2]

        return [
            each._replace(severity="warning") if is_off(each.span) else each
            for each in self.code.pasted
        ]

    def for_its_suffix(self, found: list[Diagnostic]) -> list[Diagnostic]:
        """If the file's suffix names the wrong stage, that is the one thing to say."""
        named, written = self.environment.stage, self.code.stage
        first = next((each for each in found if each.rule == "wrong-stage"), None)
        if not (first and written and named != written and self.environment.entry):
            return found
        message = f"the file is named as a {named} shader, but its code is a {written} shader's"
        return [first._replace(message=message, hint=f"rename it to end in `.{written[:4]}`")]

    def host_clashes(self) -> Iterator[Diagnostic]:
        model, host = self.default.model, self.environment.sure_host
        if not host or Unseen.LIBRARY in self.environment.unseen:
            return
        fixed = prelude.names_in(self.environment.wrapping.prelude)
        for at in model.redeclared_host_names:
            if model.tokens[at] in fixed and model.own(at):
                message = f"{host} already declares `{model.tokens[at]}`"
                yield model.stream.diagnostic(
                    "redefinition", message, at, hint="remove this declaration"
                )

    def _in_own_text(self, variant: Variant) -> list[Diagnostic]:
        """The diagnostics in the user's own text, away from what is filled in later."""
        if not variant.stream.diagnostics:
            return []
        files = {piece.file for piece in self.code.pieces}
        segments = self.code.lexed.excerpt.segments  # a string may import text from another file
        files |= {each.origin.span(each.start, each.end).file for each in segments}
        return [
            each
            for each in variant.stream.diagnostics
            if each.span.file in files and not self._holes.may_explain(each, variant.unseen)
        ]

    def _is_declared_nowhere(self, diagnostic: Diagnostic) -> bool:
        return diagnostic.subject not in self.code.declared | global_names(self.environment.chunks)

    def _is_no_error(self, diagnostic: Diagnostic) -> bool:
        """Whether a script holds the line that is missing, or a chunk has the field for it."""
        if diagnostic.rule == "bad-selector" and self.environment.chunks:
            file, start, end = diagnostic.span
            field = file.text[start:end]
            return len(field) > 4 and field in self.environment.chunk_words
        if diagnostic.rule == "missing-extension":
            return diagnostic.subject in self.environment.adds_extensions
        is_added = self.environment.adds_precision is Likelihood.YES
        return diagnostic.rule == "missing-precision" and is_added

    def _excused(self, diagnostic: Diagnostic) -> Diagnostic:
        """An error becomes a warning where the application may well put it right."""
        environment = self.environment
        if diagnostic.rule == "missing-extension" and diagnostic.subject in environment.withheld:
            message = f"{diagnostic.message}, which WebGL 2 does not give to GLSL ES 1.00"
            return diagnostic._replace(message=message, hint="", fix=None)
        if diagnostic.rule == "missing-precision":
            if environment.adds_precision is Likelihood.MAYBE:
                statement = f"precision highp {diagnostic.subject};"
                hint = f"unless an engine adds one, start the shader with `{statement}`"
                return as_doubtful_warning(diagnostic._replace(hint=hint))
        if Unseen.ENGINE in environment.unseen and diagnostic.cause is Cause.UNCLOSED_IF:
            hint = "unless the engine adds the rest, close it"
            return as_doubtful_warning(diagnostic._replace(hint=hint))
        if environment.adds_defines and self._holes.is_beside_a_macro(diagnostic):
            hint = "if the word in capitals is a macro of the application's, give it as `prelude`"
            return as_doubtful_warning(diagnostic._replace(hint=hint))
        if self._may_be_a_placeholder(diagnostic):
            hint = "unless the application replaces this word, write the components' letters"
            return as_doubtful_warning(diagnostic._replace(hint=hint))
        # A `main` in a branch that is off is there for an application that switches it on.
        is_switched = diagnostic.rule == "missing-main" and not environment.is_raw
        takes_defines = environment.adds_defines or is_switched or not environment.stage
        if diagnostic.severity != "error" or not takes_defines:
            return diagnostic
        for variant in (each for each in self.guessed if not each.is_for_another_device):
            if variant.is_clean and (is_switched or not _is_skipped(variant, diagnostic.span)):
                hint = f"it compiles {describe(variant.overrides)}; say so with -D or `defines`"
                return diagnostic._replace(severity="warning", hint=hint, fix=None)
        if diagnostic.cause is Cause.MISPLACED_VERSION and self._starts_a_string(diagnostic.span):
            hint = "unless an engine moves it to the top, put nothing in front of this string"
            return diagnostic._replace(severity="warning", hint=hint)
        is_left_to_defines = diagnostic.cause is Cause.UNDEFINED_IN_IF and environment.adds_defines
        if diagnostic.cause is Cause.ERROR_DIRECTIVE or is_left_to_defines:
            return diagnostic._replace(severity="warning")
        return diagnostic

    def _starts_a_string(self, span: Span) -> bool:
        """Whether the span starts a script's string whose way to the browser is not known."""
        before = span.file.text[max(span.start - 1, 0) : span.start]
        return before in ("'", '"', "`") and not self.environment.is_surely_final

    def _may_be_a_placeholder(self, diagnostic: Diagnostic) -> bool:
        """Whether an engine's settings may replace the word, as in `texel.channel`."""
        environment, (file, start, end) = self.environment, diagnostic.span
        if diagnostic.rule != "bad-selector" or not environment.adds_defines:
            return False
        word = file.text[start:end]
        is_word = word.isidentifier() and len(word) > 4 and not set(word) <= set("xyzwrgbastpq")
        is_unknown = is_word and word != "length" and not nearest(word, self.code.declared)
        return is_unknown and environment.unseen.hides_declarations

    def _is_in_another_main(self, variant: Variant, diagnostic: Diagnostic) -> bool:
        """Whether it is a type error in a `main` that the application is meant to switch on."""
        main = variant.model.main and variant.model.main.definition
        if diagnostic.rule != "type-mismatch" or not main or self.environment.is_raw:
            return False
        if self.default.model.main and self.environment.stage and not self.environment.adds_defines:
            return False
        head, whole = variant.stream.span(main.first), variant.stream.span(main.first, main.last)
        is_inside = whole.file is diagnostic.span.file and head.start <= diagnostic.span.start
        return is_inside and diagnostic.span.start < whole.end and _is_skipped(self.default, head)

    def _outlives_its_guess(self, variant: Variant, diagnostic: Diagnostic) -> bool:
        """Whether an error under guessed defines says more than that the guess was a bad one."""
        is_real_device = variant.overrides.keys() <= variant.stream.dialect.device_macros
        if is_real_device and diagnostic.rule != "missing-extension":
            return True  # a shader may insist on an extension, and still test for it
        if diagnostic.rule == "undeclared-name":
            return self._is_declared_nowhere(diagnostic) and not diagnostic.subject.isupper()
        if diagnostic.rule in _CAUSED_BY_GUESSES:
            return False
        if not variant.overrides.keys().isdisjoint(_words_around(diagnostic.span)):
            return False  # the guessed value itself, such as 1 where a float belongs
        return _is_skipped(self.default, diagnostic.span)


def as_doubtful_warning(diagnostic: Diagnostic) -> Diagnostic:
    """The code may be right as it is, so its fix is only a guess."""
    fix = diagnostic.fix and diagnostic.fix._replace(safe=False)
    return diagnostic._replace(severity="warning", fix=fix)


def _words_around(span: Span) -> list[str]:
    """The words on the span's line of GLSL, which in a string may end at an escape."""
    text = span.file.text
    before = _LINE_END.split(text[max(span.start - _LONGEST_LINE, 0) : span.start])[-1]
    after = _LINE_END.split(text[span.start : span.start + _LONGEST_LINE])[0]
    return re.findall(r"\w+", before + after)


def _is_skipped(variant: Variant, span: Span) -> bool:
    return any(
        off.file is span.file and off.start <= span.start <= off.end for off in variant.skipped
    )
