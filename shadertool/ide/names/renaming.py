"""A rename, which is refused unless every name means afterwards what it meant before."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from shadertool.formats.suffixes import split_name
from shadertool.glsl.names.mentions import GLOBAL, LANGUAGE, MACRO
from shadertool.glsl.preprocess.lexer import is_identifier
from shadertool.ide.names import same_symbol
from shadertool.ide.names.search import Place, ReferenceSearch, Refusal, Symbol, place_of
from shadertool.project.loading import Loaded
from shadertool.source.diagnostic import Diagnostic
from shadertool.source.encodings import encoding_of, is_utf_8
from shadertool.source.files import PACKAGE_FOLDERS, read_bytes
from shadertool.source.text import Edit, Span, apply_edits

_RESERVED = re.compile(r"gl_|GL_|_?webgl_|.*__")


class Replacement(NamedTuple):
    span: Span
    text: str


class Renaming(NamedTuple):
    sure: list[Replacement]
    doubtful: list[Replacement]  # for the user to decide
    notes: list[str]  # what could not be checked


def check_renamable(search: ReferenceSearch) -> None:
    """Raises Refusal if the name is not the user's to change."""
    name, symbols = search.name, search.symbols
    if not symbols:
        raise Refusal(f"it is not known what `{name}` stands for here")
    for reason in (reason for each in symbols for reason in _ties_it_down(each)):
        raise Refusal(f"`{name}` cannot be renamed: {reason}")
    is_declared = any(meaning in reading.resolved.declared for reading, meaning in symbols)
    is_defined = any(name in reading.shader.snippet.defines for reading, _ in symbols)
    if not (_has_lookups(search) if is_defined else is_declared):
        raise Refusal(f"`{name}` cannot be renamed: its declaration is not in sight")
    for span in (search.spans[each] for each in search.places):
        if span.file.text[span.start : span.end] != name:
            raise Refusal(f"`{name}` cannot be renamed: it is pieced together at {where(span)}")
        if any(each in span.file.path.split(os.sep) for each in PACKAGE_FOLDERS):
            raise Refusal(f"`{name}` cannot be renamed: a package has it, at {where(span)}")
    for path in {search.spans[each].file.path for each in search.places}:
        if os.path.abspath(path) not in search.workspace.overlay and _is_legacy_encoded(path):
            raise Refusal(
                f"`{name}` cannot be renamed: {os.path.basename(path)} is not UTF-8, so the editor"
                " might garble it; open that file in its own encoding first"
            )


def _is_legacy_encoded(path: str) -> bool:
    """Whether an editor that opens the file has to guess its encoding."""
    data = read_bytes(path)
    return not (is_utf_8(data) or encoding_of(path, data).startswith("utf-16"))


def _has_lookups(search: ReferenceSearch) -> bool:
    return any(each in search.lookups for each in search.places)


def _ties_it_down(symbol: Symbol) -> Iterator[str]:
    reading, meaning = symbol
    shader, name, resolved = reading.shader, reading.name, reading.resolved
    is_undeclared = meaning not in resolved.declared
    dialect = shader.environment.dialect
    is_built_in = name in dialect.functions(shader.stage) or name in dialect.macros
    if meaning == LANGUAGE or (is_undeclared and is_built_in and not reading.is_only_a_part):
        yield "it is part of GLSL"
    if meaning == GLOBAL and name in ("main", shader.environment.entry):
        yield "it is where the shader starts"
    is_defined = name in shader.environment.defines and name not in shader.snippet.defines
    if meaning in (GLOBAL, MACRO) and is_defined:
        yield "it is defined from outside the shader"
    from_host = (each for each in resolved.mentions if each.token.piece.from_host)
    if any(meaning in resolved.meanings(each) for each in from_host):
        yield f"the code that {shader.host.title} adds has it too"


def rename(search: ReferenceSearch, new: str) -> Renaming:
    """Raises Refusal."""
    check_renamable(search)
    if new == search.name:
        return Renaming([], [], [])
    _check_spelling(search, new)
    sure = [_replacement(search, each, new) for each in search.places]
    _try_out(search, sure, new)
    doubtful = [_replacement(search, each, new) for each in search.doubtful]
    return Renaming(sure, doubtful, list(dict.fromkeys(_notes(search))))


def _replacement(search: ReferenceSearch, place: Place, new: str) -> Replacement:
    is_shorthand = place in search.lookups and search.lookups[place].is_shorthand
    return Replacement(search.spans[place], f"{new}: {search.name}" if is_shorthand else new)


def _check_spelling(search: ReferenceSearch, new: str) -> None:
    if not is_identifier(new):
        raise Refusal("a name has only the letters A to Z, digits and `_`, and no digit in front")
    if _RESERVED.match(new):
        raise Refusal("names that start with `gl_` or `webgl_`, or have `__` in them, are reserved")
    for reading, meaning in search.symbols:
        dialect = reading.shader.environment.dialect
        if new in dialect.keywords or new in dialect.reserved or new == "defined":
            raise Refusal(f"`{new}` is a reserved word in {dialect.title}")
        if meaning in (GLOBAL, MACRO) and new in dialect.functions(reading.shader.stage):
            raise Refusal(f"`{new}` is a built-in function in {dialect.title}")


def _try_out(search: ReferenceSearch, replacements: list[Replacement], new: str) -> None:
    """Searches the renamed text for the new name, which has to be found in the same places."""
    edits: dict[str, list[Edit]] = defaultdict(list)
    texts, moved, growth = {}, {}, Counter[str]()
    for place, (span, text) in zip(search.places, replacements, strict=True):
        moved[Place(place.path, span.start + growth[place.path])] = span
        growth[place.path] += len(text) - (span.end - span.start)
        edits[place.path].append(Edit(span.start, span.end, text))
        texts[place.path] = span.file.text
    renamed = {path: apply_edits(text, edits[path]) for path, text in texts.items()}
    first = next(each for each, span in moved.items() if place_of(span) in search.mentions)
    after = search.again(renamed, moved[first].file.path, first.offset, new)
    has_lookups = _has_lookups(search)
    for place in after.places:
        if place not in moved and (has_lookups or place in after.mentions):
            raise Refusal(f"`{new}` already means something else at {where(after.spans[place])}")
    for place in sorted(moved.keys() - set(after.places)):
        raise Refusal(f"at {where(moved[place])}, `{new}` would mean something else")
    for path in search.loaded.keys() & after.loaded.keys():
        if fresh := _new_diagnostic(search.loaded[path], after.loaded[path]):
            raise Refusal(f"that would break {where(fresh.span)}: {fresh.message}")


def _new_diagnostic(before: Loaded, after: Loaded) -> Diagnostic | None:
    def diagnostics(loaded: Loaded) -> dict[Diagnostic, tuple[str, str, int]]:
        found = [each for shader in loaded.shaders for each in shader.diagnostics]
        found += [each for program in loaded.programs for each in program.link_errors or ()]
        return {e: (e.rule, e.span.file.path, e.span.line) for e in found}

    known = Counter(diagnostics(before).values())
    return next((each for each, key in diagnostics(after).items() if not known[key]), None)


def _notes(search: ReferenceSearch) -> Iterator[str]:
    name, symbols = search.name, search.symbols
    has_lookups = _has_lookups(search)
    stages = {reading.shader.stage for reading, _ in symbols}
    for reading, meaning in symbols:
        shader = reading.shader
        is_set = meaning == GLOBAL and (reading.is_uniform or reading.is_attribute)
        if (is_set or meaning in reading.fields) and not has_lookups:
            yield f"No script was found that looks up `{name}`: rename it wherever it is set."
        if is_set and name in shader.host.uniforms and not has_lookups:
            yield f"{shader.host.title} fills in `{name}` only under that name."
        if meaning == GLOBAL and name in reading.varyings and len(stages) < 2:
            yield f"No other stage was found that has `{name}`."
        if is_set or meaning == MACRO:
            yield from _in_scene_file(search, shader.file.path)
    layouts = (reading.resolved.layout for reading, each in symbols if same_symbol.is_global(each))
    if unseen := [line.span for each in layouts for line in each.unseen_includes]:
        yield f"Some includes are out of sight, and were not searched, as at {where(unseen[0])}."


def _in_scene_file(search: ReferenceSearch, path: str) -> Iterator[str]:
    scene = search.workspace.find(split_name(path)[0] + ".toml")
    if scene and re.search(rf"\b{search.name}\b", scene.text):
        yield f"The scene file {os.path.basename(scene.path)} still says `{search.name}`."


def where(span: Span) -> str:
    return f"{os.path.basename(span.file.path)}:{span.line}"
