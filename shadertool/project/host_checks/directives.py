"""The `#extension` and `#version` lines that do not work in an engine."""

from collections.abc import Iterator

from shadertool.glsl.dialects.dialect import ES_100
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.preprocess.nesting import depth_at
from shadertool.hosts.dialects import is_before_lowering
from shadertool.project.host_checks.hosted import HostedShader
from shadertool.source.diagnostic import Diagnostic


def extensions(shader: HostedShader) -> Iterator[Diagnostic]:
    # An engine's own preprocessor leaves the lines for the extensions of WebGL 1 in place.
    for each in shader.model.stream.diagnostics if shader.host.own_preprocessor else ():
        if each.cause is Feature.LATE_EXTENSIONS and each.subject in ES_100.extensions:
            yield each
    asked, lexed = shader.delivery and shader.delivery.extensions, shader.code.lexed
    if asked is None:
        return
    for directive in lexed.directives_named("extension"):
        words, title = lexed.arguments(directive), shader.host.title
        wanted = ES_100.extensions.get(words[0], "") if len(words) == 3 else ""
        is_always_on = wanted and words[2] != "disable" and not depth_at(lexed, directive.first)
        if is_always_on and wanted.lower() not in asked:
            message = f"the script never asks {title} for `{wanted}`, so it is not there"
            hint = f'add `extensions: ["{wanted}"]` to the options of {title}'
            span = lexed.span(directive.subject_at)
            yield Diagnostic("unrequested-extension", message, span, hint, severity="warning")


def older_version(shader: HostedShader) -> Iterator[Diagnostic]:
    """An engine that takes `#version 300 es` out of a shader leaves `#version 100` in it."""
    host, lexed = shader.host, shader.code.lexed
    if not (
        shader.code.has_version and shader.analysis.dialect is ES_100 and host.fragment.prelude
    ):
        return
    if not is_before_lowering(shader.snippet, host, shader.packages):
        line = lexed.directives_named("version")[0]
        message = f"{host.title} puts its own code in front, where `#version` has to be"
        span = lexed.span(line.first, line.last)
        yield Diagnostic("preprocessor", message, span, "remove this line")
