"""Shaders that are right in themselves, and that the script hands over so that they fail."""

from collections.abc import Iterator

from shadertool.glsl.dialects import builtins
from shadertool.glsl.dialects.dialect import ES_100, ES_300
from shadertool.glsl.dialects.words import NEWER_LOOKUPS, UNKNOWN
from shadertool.glsl.preprocess.lexer import Directive, Lexed
from shadertool.glsl.preprocess.nesting import depth_at
from shadertool.js.expression import JsExpression
from shadertool.js.facts import WEBGL_1_CONTEXTS, Facts, Request, Source
from shadertool.js.script_files import format_in
from shadertool.project.scripts.places import is_conditional, renaming
from shadertool.project.scripts.texts import ShaderTexts
from shadertool.source.diagnostic import Diagnostic, Severity, fix_of
from shadertool.source.text import LINE_END

_SCRIPT_NAMES = {**ES_100.extensions, **ES_300.extensions}  # what `getExtension` calls them
# WebGL 2 has these in ES 3.00 only. With each, the words that do not compile without it.
_WEBGL_1_ONLY = {
    builtins.DERIVATIVES: builtins.DERIVATIVE_FUNCTIONS,
    builtins.FRAG_DEPTH: ("gl_FragDepthEXT",),
    builtins.DRAW_BUFFERS: (),
    builtins.TEXTURE_LOD: tuple(each for each in NEWER_LOOKUPS if each.endswith("EXT")),
}


def check(facts: Facts, texts: ShaderTexts) -> Iterator[Diagnostic]:
    for source in facts.sources:
        if not source.is_the_only_one:
            continue  # the script chooses, perhaps by the very thing that we would check
        lexed = texts.of(source.text).lexed
        for directive in lexed.directives:
            if directive.name == "version" and not depth_at(lexed, directive.first):
                yield from _text_before(source, lexed, directive)
                yield from _too_new(facts, source, lexed, directive)
            elif directive.name == "extension" and not depth_at(lexed, directive.first):
                yield from _not_asked_for(facts, source, lexed, directive)


def _text_before(source: Source, lexed: Lexed, version: Directive) -> Iterator[Diagnostic]:
    start, span = lexed.start(version.first), lexed.span(version.first, version.last)
    before = lexed.excerpt.text[:start]
    if lexed.excerpt.span(0, 0).file is span.file and format_in(span.file) == "glsl":
        return  # it is reported when that file is checked
    related = ((source.call.span, "the text is handed over here"),)
    if known := {each for each in lexed.words_in(0, version.first) if UNKNOWN not in each}:
        first = lexed.places_of(known)[0]
        message = "the script puts text before `#version`, which must come first"
        hint = "put that text after the `#version` line"
        places = ((lexed.span(first), "this comes first"), *related)
        yield Diagnostic("late-version", message, span, hint, related=places)
    elif LINE_END.search(before) and lexed.arguments(version) == ["300", "es"]:
        message = "`#version 300 es` must be on the first line, and the script leaves one above it"
        hint = "start the text with `#version`, right after its quote or tag, or `.trim()` it"
        is_own_blank = before.isspace() and lexed.excerpt.span(0, start).file is span.file
        edit = lexed.excerpt.edit(0, start, "") if is_own_blank else None
        fix = fix_of("start with `#version`", edit, safe=True)
        yield Diagnostic("late-version", message, span, hint, fix, related)


def _too_new(
    facts: Facts, source: Source, lexed: Lexed, version: Directive
) -> Iterator[Diagnostic]:
    contexts = facts.contexts_of(source.call)
    if lexed.arguments(version) != ["300", "es"] or facts.versions(contexts) != {1}:
        return
    if is_conditional(source.call) and _mentions(facts, "WebGL2", "webgl2", "WEBGL2"):
        return
    name = next(n for each in contexts for n in each.names if n.text in WEBGL_1_CONTEXTS)
    yield Diagnostic(
        "wrong-context",
        f"`{name.text}` asks for WebGL 1, which refuses the script's `#version 300 es` shaders",
        name.written.span,
        "ask for `webgl2`; `shadertool migrate` also changes the calls that differ there",
        renaming(name.written, "webgl2"),
        ((lexed.span(version.first, version.last), "this shader needs WebGL 2"),),
    )


def _mentions(facts: Facts, *texts: str) -> bool:
    return any(script.mentions(text) for script in facts.application.scripts for text in texts)


def _not_asked_for(
    facts: Facts, source: Source, lexed: Lexed, directive: Directive
) -> Iterator[Diagnostic]:
    contexts = facts.contexts_of(source.call)
    words, versions = lexed.arguments(directive), facts.versions(contexts)
    if len(words) != 3 or words[2] == "disable" or not words[0].startswith("GL_") or not versions:
        return
    name, span = words[0], lexed.span(directive.subject_at)
    wanted = _SCRIPT_NAMES.get(name, name.removeprefix("GL_"))
    uses = lexed.places_of(_WEBGL_1_ONLY.get(name, ()))
    is_needed = words[2] == "require" or any(not depth_at(lexed, at) for at in uses)
    if name in _WEBGL_1_ONLY and versions == {2}:
        if is_needed and not is_conditional(source.call) and "version" not in lexed.words:
            message = f"the script asks for WebGL 2, which has no `{name}`"
            hint = "it is built into GLSL ES 3.00; `shadertool migrate` ports the shader"
            related = ((contexts[0].call.span, "the context is made here"),)
            yield Diagnostic("wrong-context", message, span, hint, related=related)
    elif not may_ask_for(facts, wanted) and (name in _WEBGL_1_ONLY or is_needed):
        is_certain = facts.application.is_page or _runs_at_once(source.call, contexts)
        severity: Severity = "error" if is_needed and is_certain else "warning"
        yield Diagnostic(
            "unrequested-extension",
            f"the script never asks for `{wanted}`, so this extension is not there",
            span,
            f'call `gl.getExtension("{wanted}")` before the shader is compiled',
            related=((contexts[0].call.span, "the context is made here"),),
            severity=severity,
        )


def may_ask_for(facts: Facts, wanted: str) -> bool:
    if not facts.application.is_all_in_sight:
        return True
    if not all(each.is_known for each in facts.extensions):
        return True
    asked = (name.text.lower() for each in facts.extensions for name in each.names)
    return any(name.endswith(wanted.lower()) for name in asked)  # as with `WEBKIT_` in front


def _runs_at_once(call: JsExpression, contexts: list[Request]) -> bool:
    """Whether the script compiles as it loads, so that no other script can ask in between."""
    while call.frame and (call.frame.call or call.frame.arguments):
        call = call.frame.call or call._replace(frame=call.frame.outer)
    return call.frame is None and all(each.call.script is call.script for each in contexts)
