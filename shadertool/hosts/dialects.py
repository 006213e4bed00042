"""Chooses a shader's dialect, on the best evidence that there is before it is parsed."""

import re
from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

from shadertool.extract.placeholders import has_gap
from shadertool.extract.snippet import Snippet
from shadertool.glsl.code import Code
from shadertool.glsl.dialects.dialect import ES_100, ES_300, GLSL_330, Dialect
from shadertool.glsl.dialects.words import FIXED_FUNCTION_NAME, UNKNOWN, other_stage_by_words
from shadertool.hosts.host import Host
from shadertool.hosts.options import AUTO, RAW, Options
from shadertool.hosts.packages import Packages, version_numbers


class Basis(Enum):
    """The evidence for a dialect, the strongest first."""

    VERSION = "its `#version` line"
    OTHER_VERSION = "only glslang knows it"  # the dialect is then the nearest one
    SETTING = "the `dialect` setting"
    DESKTOP = "it, or its other stage, is written for old desktop OpenGL"
    PREFIX = "its script puts that `#version` line in front of it"
    WEBGL_1 = "its script asks for a WebGL 1 context"
    HOST = "its host compiles it so"
    CONTEXT = "it goes to the browser with no `#version`"
    WEBGL_2 = "it is written so, and its script asks for a WebGL 2 context"
    SYNTAX = "it, or its other stage, is written so"
    OLDER_WORDS = "it is written so, though its host now uses WebGL 2"
    DEFAULT = "it has no `#version`, and no sign of another"


class DialectChoice(NamedTuple):
    """One way to read a shader."""

    dialect: Dialect
    basis: Basis
    withheld: tuple[str, ...] = ()  # the dialect's extensions that its context lacks
    samplers: Mapping[str, str] = {}  # the host's samplers that are not `sampler2D` here
    is_lowered: bool = False  # its host turns `in` and `out` into the words of ES 1.00
    may_be_lowered: bool = False
    macros: frozenset[str] = frozenset()  # the words of ES 1.00 that an engine keeps working

    @property
    def is_on_webgl2(self) -> bool:
        """Whether its host's move to WebGL 2 may break it, though it is valid ES 1.00."""
        return self.basis is Basis.HOST and (self.dialect is ES_300 or bool(self.withheld))


_ONLY_IN_WEBGL_1 = tuple(ES_100.extensions.keys() - ES_300.extensions.keys())
AS_WRITTEN = DialectChoice(ES_100, Basis.OLDER_WORDS)
LOWERED = DialectChoice(ES_100, Basis.HOST, is_lowered=True)


def choose_reading(
    snippet: Snippet,
    code: Code,
    partner: Code | None,
    host: Host,
    options: Options,
    packages: Packages,
) -> DialectChoice:
    is_named = options.host != AUTO or (bool(host.recognise.entry) and not code.has_main)
    is_surely_hosted = snippet.is_delivered_exactly or (is_named and host.refuses_version is True)
    is_surely_hosted &= not options.as_written
    if code.has_version:
        is_refused = is_surely_hosted and _is_from(host.refuses_version, host, snippet, packages)
        return DialectChoice(ES_300, Basis.HOST) if is_refused else _by_version(code)
    if options.dialect != AUTO:
        return DialectChoice(code.dialect_named(options.dialect) or ES_100, Basis.SETTING)
    if options.host == RAW and snippet.kind == "file":
        return DialectChoice(ES_100, Basis.CONTEXT)
    is_on_its_own = snippet.kind == "file" and not snippet.is_delivered_exactly
    if is_on_its_own and (desktop := _desktop_dialect(code, partner, options)):
        return DialectChoice(desktop, Basis.DESKTOP)
    if by_script := _by_script(snippet, code, partner, host):
        return by_script
    is_on_webgl2 = _is_from(host.webgl2_context, host, snippet, packages)
    older = DialectChoice(ES_100, Basis.HOST, withheld=_ONLY_IN_WEBGL_1 if is_on_webgl2 else ())
    if host.version_option and snippet.delivery and not options.as_written:
        asked = snippet.delivery.option(host.version_option)
        if asked in ("GLSL3", "300 es"):
            return DialectChoice(ES_300, Basis.HOST)
        if asked != UNKNOWN and snippet.delivery.is_exact and not code.has_holes:
            return older
    is_lowered = not options.as_written and _is_lowered(snippet, code, partner, host, packages)
    if is_lowered:
        return older._replace(is_lowered=True)
    is_as_it_is = is_surely_hosted and not code.has_holes
    is_as_it_is &= is_lowered is False and not (partner and partner.has_version)
    if is_as_it_is and not host.writes_version:
        return older
    compiles_as_es_300 = _is_from(host.webgl2, host, snippet, packages)
    if compiles_as_es_300:
        return DialectChoice(ES_300, Basis.HOST)
    if not host.writes_version and _goes_to_the_browser_as_it_is(snippet, code):
        return _with_no_version(snippet, code, partner)
    if _follows_its_fragment(snippet, code, partner, host, packages) or _is_in_newer_syntax(
        code, partner
    ):
        return DialectChoice(ES_300, Basis.SYNTAX, may_be_lowered=is_lowered is None)
    if is_on_webgl2 and code.has_main:
        return older
    is_too_old = bool(host.webgl2) and compiles_as_es_300 is False
    return DialectChoice(ES_100, Basis.HOST if is_too_old else Basis.DEFAULT)


def _by_script(
    snippet: Snippet, code: Code, partner: Code | None, host: Host
) -> DialectChoice | None:
    """Where we follow the text to `shaderSource`, or know every context that is asked for."""
    if snippet.prefix is not None and not code.has_holes:
        if snippet.prefix.split()[:3] == ["#version", "300", "es"]:
            return DialectChoice(ES_300, Basis.PREFIX)
        return None if "#version" in snippet.prefix else _with_no_version(snippet, code, partner)
    if snippet.container.webgl_versions != {1}:
        return None
    is_own_context = not (host.writes_version or host.webgl2 or code.has_in_or_out)
    return DialectChoice(ES_100, Basis.WEBGL_1) if is_own_context else None


def _with_no_version(snippet: Snippet, code: Code, partner: Code | None) -> DialectChoice:
    """A browser reads it as ES 1.00. If it is meant for WebGL 2, the fault is the missing line."""
    is_meant = snippet.container.webgl_versions == {2} and _is_in_newer_syntax(code, partner)
    if is_meant and not snippet.prefix:
        return DialectChoice(ES_300, Basis.WEBGL_2)
    return DialectChoice(ES_100, Basis.CONTEXT)


def _is_lowered(
    snippet: Snippet, code: Code, partner: Code | None, host: Host, packages: Packages
) -> bool | None:
    """The fragment shader decides for both stages. None if not all its lines are in sight."""
    if not host.lowering:
        return False
    is_new_enough = _is_from(host.lowering.since or True, host, snippet, packages)
    fragment = code if snippet.stage(code.stage) != "vertex" else partner
    if is_new_enough is False or (fragment and fragment.has_version):
        return False
    if snippet.is_spliced or not (fragment and fragment.has_main):
        return None
    if fragment.has_holes and has_gap(fragment.lexed, snippet.container.placeholders):
        return None
    # With no `#version`, `in` and `out` run only in a version that lowers them.
    return is_new_enough or fragment.has_in_or_out


def _follows_its_fragment(
    snippet: Snippet, code: Code, partner: Code | None, host: Host, packages: Packages
) -> bool:
    """Whether its host gives a vertex shader the `#version` line of the other stage."""
    if not (host.lowering and partner and partner.has_version):
        return False
    is_new_enough = _is_from(host.lowering.since or True, host, snippet, packages)
    return bool(is_new_enough) and snippet.stage(code.stage) == "vertex"


def is_before_lowering(snippet: Snippet, host: Host, packages: Packages) -> bool:
    """Such a version adds nothing to a shader that has a `#version` line."""
    since = host.lowering.since if host.lowering else ""
    return _is_from(since or True, host, snippet, packages) is False


def _is_from(first: bool | str, host: Host, snippet: Snippet, packages: Packages) -> bool | None:
    """Whether the installed host is the version `first` or later. None if that is not known."""
    if isinstance(first, bool):
        return first
    installed = version_numbers(packages.version_for(host, snippet))
    return installed >= version_numbers(first) if installed else None


def _by_version(code: Code) -> DialectChoice:
    dialect = code.dialect
    if dialect and not (dialect.is_desktop and other_stage_by_words(code.words)):
        return DialectChoice(dialect, Basis.VERSION)
    return DialectChoice(ES_300 if code.version.endswith("es") else GLSL_330, Basis.OTHER_VERSION)


def _desktop_dialect(code: Code, partner: Code | None, options: Options) -> Dialect | None:
    """OpenGL needs no `#version` line, and drivers let a shader without one use GLSL 1.20.

    A built-in such as `gl_Vertex` may also be a slip in a WebGL shader. So `check` reports it, and
    only a port or a picture takes it as evidence.
    """
    other = partner.dialect if partner and partner.has_version else None
    is_for_es = "precision" in code.words and "GL_ES" not in code.words
    if other and other.is_desktop and other.name != GLSL_330.name and not is_for_es:
        return code.dialect_named(other.name if code.has_in_or_out else "120")
    if options.as_written and not other:
        words = code.words.union(partner.words if partner else ())
        if any(map(re.compile(FIXED_FUNCTION_NAME).match, words)) and not code.has_in_or_out:
            return code.dialect_named("120")
    return None


def _goes_to_the_browser_as_it_is(snippet: Snippet, code: Code) -> bool:
    """Whether the script compiles its shaders itself, and has no `#version` to put in front."""
    container = snippet.container
    is_whole = code.has_main and not (snippet.is_spliced or code.has_holes)
    return is_whole and container.compiles_shaders and not container.mentions_version


def _is_in_newer_syntax(code: Code, partner: Code | None) -> bool:
    """A stage with no sign of either dialect is in that of its other stage."""
    if code.has_in_or_out or not partner:
        return code.has_in_or_out
    return partner.has_in_or_out and not partner.has_version and not code.older_words
