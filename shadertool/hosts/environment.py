"""Builds a shader's environment from its host, its container and the user's settings."""

import os
import re
from collections.abc import Collection
from fnmatch import fnmatchcase
from functools import partial

from shadertool.extract.placeholders import has_gap
from shadertool.extract.snippet import Snippet
from shadertool.formats.stage_names import stage_by_name
from shadertool.formats.suffixes import stage_by_suffix
from shadertool.glsl import prelude
from shadertool.glsl.code import Code, global_names
from shadertool.glsl.dialects.dialect import ES_100, ES_300
from shadertool.glsl.dialects.types import Stage
from shadertool.glsl.dialects.words import stage_by_words
from shadertool.glsl.environment import RESPELT_WORDS, Environment, Likelihood
from shadertool.glsl.includes import IncludedFiles, Resolver, bare_name, included_name, reachable
from shadertool.glsl.prelude import HostDeclaration, Wrapping
from shadertool.glsl.preprocess.directives import AboveVersion, BadDirective
from shadertool.glsl.preprocess.lexer import Directive, Lexed
from shadertool.glsl.preprocess.nesting import depth_at
from shadertool.glsl.unseen import Unseen
from shadertool.hosts.detection import Detected
from shadertool.hosts.dialects import Basis, DialectChoice, is_before_lowering
from shadertool.hosts.host import Host
from shadertool.hosts.options import AUTO, RAW, Options
from shadertool.hosts.packages import Packages
from shadertool.hosts.supplied import SuppliedNames
from shadertool.hosts.wrapping import wrapping_for
from shadertool.source.diagnostic import Severity, fix_of
from shadertool.source.text import Span

_ABOVE_VERSION: dict[str, AboveVersion] = {
    "file": "nothing",
    "script": "blanks",
    "string": "blanks",
    "fence": "comments",
}


def environment_for(
    snippet: Snippet,
    code: Code,
    detected: Detected,
    options: Options,
    files: IncludedFiles,
    packages: Packages,
    reading: DialectChoice,
) -> Environment:
    host, is_file, is_raw = detected.host, snippet.kind == "file", options.host == RAW
    include = partial(_resolve, snippet, host, files, packages)
    chunks = _chunks(code, host, include, snippet.stage(code.stage))
    entry = _entry(code, host)
    stage = _stage(snippet, code, host, entry, chunks)
    unseen = _unseen(snippet, code, host, entry)
    if host.is_spliced and host.surrounding_chunks and not chunks:
        unseen |= Unseen.INCLUDE
    wrapping = wrapping_for(code, host, stage or "fragment", reading, options.prelude)
    if host.lowering and code.has_version and is_before_lowering(snippet, host, packages):
        wrapping = Wrapping(optional=options.prelude)
    brings_its_own_main = entry and host.recognise.entry and _has_own_main(code)
    if brings_its_own_main or Unseen.LIBRARY in unseen:
        wrapping = Wrapping(wrapping.prelude, wrapping.optional)
    is_in_a_browser = (is_raw or snippet.prefix is not None) and options.dialect in (
        AUTO,
        ES_100.name,
        ES_300.name,
    )
    is_es_100 = reading.dialect is ES_100
    adds_defines = host.adds_defines or snippet.kind in ("string", "fence")
    defines = snippet.delivery.defines if snippet.delivery else snippet.defines
    return Environment(
        stage=stage,
        dialect=reading.dialect,
        is_other_version=reading.basis is Basis.OTHER_VERSION,
        lacks_version=_lacks_version(snippet, code, host, reading),
        dropped_words=() if is_es_100 else _dropped_words(code, wrapping),
        entry=entry,
        unseen=unseen,
        is_file=is_file,
        above_version=_ABOVE_VERSION[snippet.kind],
        is_raw=is_raw,
        is_surely_final=snippet.prefix is not None,
        is_for_a_browser=is_in_a_browser and not options.as_written,
        defines={**defines, **options.defines},
        include=include,
        wrapping=wrapping,
        prelude=_needed_declarations(code, wrapping, chunks),
        chunks=chunks,
        extensions=tuple(host.extensions) if is_es_100 and not reading.withheld else (),
        withheld=reading.withheld,
        writes_version=reading.basis is Basis.HOST and not is_es_100,
        sure_host=host.title if detected.is_sure or detected.is_needed else "",
        supplies=SuppliedNames(snippet, code, host, chunks, adds_defines),
        adds_defines=adds_defines,
        own_preprocessor=host.own_preprocessor,
        unrolled=_unrolled(code, host),
        adds_precision=_adds_precision(snippet, host, reading),
        adds_extensions=_added_extensions(snippet, host),
        dialect_evidence=_dialect_evidence(snippet, host, reading, packages),
        host_evidence=detected.reason,
        engine_evidence=f"{host.title} declares its uniforms" if host.declares_uniforms else "",
    )


def _added_extensions(snippet: Snippet, host: Host) -> Collection[str]:
    loose = snippet.container.loose_words
    return {*host.may_enable, *(e for e in loose if e[:3] == "GL_")} if host.may_enable else loose


def _dropped_words(code: Code, wrapping: Wrapping) -> frozenset[str]:
    words = code.words & RESPELT_WORDS
    return words and (words & code.older_words) - prelude.names_in(wrapping.optional)


def _dialect_evidence(
    snippet: Snippet, host: Host, reading: DialectChoice, packages: Packages
) -> str:
    if reading.basis is not Basis.HOST:
        return str(reading.basis.value)
    version = packages.version_for(host, snippet)
    return f"{host.release(version)} compiles it so" if version else Basis.HOST.value


def _resolve(
    snippet: Snippet,
    host: Host,
    files: IncludedFiles,
    packages: Packages,
    piece: Lexed,
    directive: Directive,
) -> Lexed | None:
    """What a directive includes: a chunk of the host's, or a file. None if it is out of sight."""
    written = included_name(piece, directive)
    name = bare_name(written)
    if _is_chunk(host, written):
        return _chunk(snippet, host, packages, piece, directive)
    found = files.find(piece, directive)
    must_exist = snippet.kind == "file" and not piece.from_host
    if found or not must_exist or any(fnmatchcase(name, each) for each in host.fetches):
        return found
    hint = "give its path from this file, or name the folder that has it with -I"
    raise BadDirective(f"the included file `{name}` was not found", hint, "missing-include")


def _is_chunk(host: Host, written: str) -> bool:
    if not (host.chunks or host.chunk_tables):
        return False
    if written.startswith("<"):
        return "." not in written.partition(">")[0]
    return bool(host.chunk_form and re.match(host.chunk_form, f"#include {written}"))


def _chunk(
    snippet: Snippet, host: Host, packages: Packages, piece: Lexed, directive: Directive
) -> Lexed | None:
    """None if it is out of sight. Raises BadDirective if the engine would not find it."""
    from shadertool.hosts.chunks import Chunks

    chunks = Chunks(host, packages, snippet.file.path, packages.version_for(host, snippet))
    name = bare_name(included_name(piece, directive))
    start, end = piece.start(directive.first), piece.end(directive.last)
    line = piece.excerpt.text[start:end]
    if piece.from_host:
        return chunks.included(name)
    is_plain = snippet.is_delivered_exactly and name.isidentifier()
    if is_plain and host.chunk_form and not re.match(host.chunk_form, line):
        message = f"{host.title} does not expand an `#include` that is written like this"
        right = f"#include <{name}>"
        is_right = re.match(host.chunk_form, right)
        edit = piece.excerpt.edit(start, end, right) if is_right else None
        raise BadDirective(message, fix=fix_of(f"write `{right}`", edit, safe=True))
    if not (missing := chunks.missing(name)):
        return chunks.included(name)
    at = start + line.rindex(name)
    edit = piece.excerpt.edit(at, at + len(name), missing.meant) if missing.meant else None
    fix = fix_of(f"write `{missing.meant}`", edit, safe=missing.is_renamed)
    raise BadDirective(missing.message, rule="missing-include", subject=name, fix=fix)


def _unrolled(code: Code, host: Host) -> tuple[Span, ...]:
    if not host.unrolled_loops or "for" not in code.words:
        return ()
    from shadertool.hosts.unrolling import unrolled_loops

    excerpts = [piece.excerpt for piece in code.pieces]
    return tuple(e.span(*loop.span()) for e in excerpts for loop in unrolled_loops(host, e.text))


def _chunks(code: Code, host: Host, include: Resolver, stage: Stage | None) -> tuple[Lexed, ...]:
    """The chunks that the shader includes, or that the engine's shader around it does."""

    def only_chunks(piece: Lexed, directive: Directive) -> Lexed | None:
        written = included_name(piece, directive)
        is_chunk = written.startswith("<") or _is_chunk(host, written)
        return include(piece, directive) if is_chunk else None

    stages = [stage[:4]] if stage else ["vert", "frag"]
    lines = "".join(host.surrounding_chunks.replace("{stage}", each) for each in stages)
    around = [prelude.host_code(lines)] if lines else []
    if not (around or ((host.chunks or host.chunk_tables) and "include" in code.words)):
        return ()
    return tuple(reachable([*code.pieces, *around], only_chunks))


def _has_own_main(code: Code) -> bool:
    """Whether it defines `main`, perhaps by a macro. A variable of that name does not count."""
    if "main" not in code.words:
        return False
    directives = ((piece, each) for piece in code.pieces for each in piece.directives)
    return code.has_main or any("main" in piece.arguments(each) for piece, each in directives)


def _entry(code: Code, host: Host) -> str:
    if code.has_main:
        return "main"
    return next(filter(code.defines_function, host.recognise.entries), "")


def _stage(
    snippet: Snippet, code: Code, host: Host, entry: str, chunks: tuple[Lexed, ...]
) -> Stage | None:
    if stage := snippet.stage(code.stage):
        return stage
    if not entry:
        return None
    if host.recognise.entry:
        return host.recognise.entries.get(entry, "fragment")
    is_alone = len(snippet.container.snippets) == 1
    by_file_name = stage_by_name(os.path.basename(snippet.file.path)) if is_alone else None
    return stage_by_words({word for chunk in chunks for word in chunk.words}) or by_file_name


def _unseen(snippet: Snippet, code: Code, host: Host, entry: str) -> Unseen:
    unseen = Unseen.NOTHING
    # A .frag is meant to be whole, even if its `main` is missing.
    is_stage_file = snippet.kind == "file" and stage_by_suffix(snippet.file.path)
    is_sent_whole = snippet.is_delivered_exactly and not host.is_spliced
    is_sent_whole &= "include" not in code.words and not code.has_holes
    if not entry and (snippet.is_spliced or not (is_stage_file or is_sent_whole)):
        unseen |= Unseen.LIBRARY
    if host.declares_uniforms and (not snippet.delivery or snippet.delivery.uniforms is None):
        unseen |= Unseen.ENGINE
    if snippet.is_spliced:
        unseen |= Unseen.SPLICED
    if has_gap(code.lexed, snippet.container.placeholders):
        unseen |= Unseen.GAP
    if code.has_holes:
        unseen |= Unseen.VALUE
    return unseen


def _needed_declarations(
    code: Code, wrapping: Wrapping, chunks: tuple[Lexed, ...]
) -> tuple[HostDeclaration, ...]:
    if not wrapping.prelude and not wrapping.optional:
        return ()
    words = code.words.union(*(chunk.words for chunk in chunks))
    declared = code.declared_globally | global_names(chunks) if wrapping.optional else ()
    if declared and not prelude.names_in(wrapping.optional).isdisjoint(declared):
        declared = frozenset(declared) - _shadowed_in_a_branch(code, wrapping)
    return tuple(prelude.needed(wrapping, words, declared))


def _shadowed_in_a_branch(code: Code, wrapping: Wrapping) -> set[str]:
    """The host's variables that a macro replaces under some `#if`, so others still need them."""
    lexed = code.lexed
    items = [each for each in prelude.items_of(wrapping.optional) if "#" not in each.words]
    names = frozenset().union(*(each.names for each in items)) & lexed.words
    return {
        name
        for each in lexed.directives_named("define")
        if (name := each.subject) in names and depth_at(lexed, each.first)
        if all(other.kind == "macro" for other in lexed.declarations if other.name == name)
    }


def _adds_precision(snippet: Snippet, host: Host, reading: DialectChoice) -> Likelihood:
    """Whether a script, or an engine that the page loads, puts a precision statement in front."""
    container = snippet.container
    if snippet.prefix is not None:
        return Likelihood.YES if "precision" in snippet.prefix else Likelihood.NO
    if snippet.is_delivered_exactly:
        return Likelihood.NO
    if snippet.kind != "file" and "precision" in container.loose_words:
        return Likelihood.YES
    if host.usage and "precision" in host.fragment.prelude:
        return Likelihood.NO  # we know which ones the engine adds
    if reading.basis is Basis.SYNTAX:
        return Likelihood.MAYBE  # along with the `#version` line
    if snippet.kind == "file" or (reading.basis is Basis.VERSION and reading.dialect is not ES_100):
        return Likelihood.NO
    may_use_engine = snippet.kind != "script" or container.loads_scripts
    return Likelihood.MAYBE if may_use_engine and not container.compiles_shaders else Likelihood.NO


def _lacks_version(
    snippet: Snippet, code: Code, host: Host, reading: DialectChoice
) -> Severity | None:
    """Strings and fences are left alone: engines and readers commonly add the line to those."""
    if reading.basis is Basis.WEBGL_2:
        return "error"
    if reading.basis is not Basis.SYNTAX or host.writes_version or snippet.is_spliced:
        return None
    if not (code.has_main and code.has_in_or_out) or code.has_holes:
        return None
    is_as_it_is = snippet.kind in ("file", "script") and not snippet.container.mentions_version
    return "warning" if is_as_it_is else None
