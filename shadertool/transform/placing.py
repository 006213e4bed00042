"""Where new code goes, and how it is laid out there."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from shadertool.glsl import nodes as n
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.preprocess.nesting import groups
from shadertool.glsl.preprocess.preprocessor import macro_of
from shadertool.glsl.variants import Variant
from shadertool.glsl.written.statements import gaps_between_globals
from shadertool.project.flatten import Role
from shadertool.source.text import LINE_END, Edit, indent_at, line_start, next_line_start
from shadertool.transform.working_copy import WorkingCopy


class Startup(NamedTuple):
    """A statement that has to run before the shader's own."""

    statement: str
    after: int  # the end of the declaration that it belongs to, or 0 for a built-in


def is_conditional(lexed: Lexed, offset: int) -> bool:
    """Whether the offset is inside an `#if` group."""
    return any(
        lexed.starts[each[0].first] < offset < lexed.ends[each[-1].last] for each in groups(lexed)
    )


def lines_after(
    copy: WorkingCopy, offset: int, lines: list[str], indent: str | None = None
) -> Edit:
    """Inserts them on lines of their own, unless more code follows on the same line."""
    text, newline = copy.text, copy.newline
    stop = next_line_start(copy.lexed.code, offset)
    indent = indent_at(text, offset) if indent is None else indent
    block = "".join(f"{'' if line.startswith('#') else indent}{line}{newline}" for line in lines)
    if not copy.lexed.code[offset:stop].strip():
        return Edit(stop, stop, block if text[stop - 1 : stop] in "\r\n" else newline + block)
    if any(line.startswith(("#", "//")) for line in lines):
        return Edit(offset, offset, newline + block)
    return Edit(offset, offset, "".join(" " + line for line in lines))


def at_top_of(
    copy: WorkingCopy, variant: Variant, body: n.Block, lines: list[str]
) -> Iterator[Edit]:
    """Where `#if` gives the body several heads, the lines run only under this variant's head."""
    opening, head_end = copy.end(variant, body.first), _end_of_head(variant, body)
    if copy.lexed.directives and len(_heads_of(copy, variant.stream.use(body.first).first)) > 1:
        flag = copy.namer.fresh(f"HEAD_{copy.lexed.span(head_end).line}")
        yield lines_after(copy, copy.lexed.ends[head_end], [f"#define {flag}"])
        lines = [f"#ifdef {flag}", *lines, "#endif"]
    piece, following = variant.stream.written(variant.stream.use(body.first + 1).first)
    indent = indent_at(copy.text, piece.starts[following]) + ("" if body.statements else "    ")
    yield lines_after(copy, opening, lines, indent)


def at_bottom_of(copy: WorkingCopy, variant: Variant, body: n.Block, lines: list[str]) -> Edit:
    closing = copy.start(variant, body.last)
    start = line_start(copy.text, closing)
    if copy.text[start:closing].strip():
        return Edit(closing, closing, "".join(line + " " for line in lines))
    indent = indent_at(copy.text, closing) + ("\t" if "\n\t" in copy.text else "    ")
    return Edit(start, start, "".join(indent + line + copy.newline for line in lines))


def _end_of_head(variant: Variant, body: n.Block) -> int:
    """The written token that stands before the body."""
    return variant.stream.use(body.first - 1).last


def _heads_of(copy: WorkingCopy, opening: int) -> set[int]:
    """The ends of the heads that the body with this written brace has in any configuration."""
    return {
        _end_of_head(variant, body)
        for variant in copy.variants
        for body in (each.definition.body for each in variant.model.functions if each.definition)
        if body and variant.stream.use(body.first).first == opening
    }


def before(copy: WorkingCopy, offset: int, text: str) -> Edit:
    """`text` is whole lines."""
    start = line_start(copy.text, offset)
    at = offset if copy.text[start:offset].strip() else start
    return Edit(at, at, text)


def at_end(copy: WorkingCopy, text: str) -> Edit:
    """After all of the user's code, and before a host's epilogue."""
    epilogue = copy.edited.index_of(Role.EPILOGUE)
    at = len(copy.text) if epilogue is None else copy.edited.ranges[epilogue - 1].stop
    return Edit(at, at, text if copy.text[at - 1 : at] in "\r\n" else copy.newline + text)


def whole_lines(copy: WorkingCopy, at: int, text: str) -> Edit:
    is_line_start = not at or copy.text[at - 1] in "\r\n"
    return Edit(at, at, text) if is_line_start else lines_after(copy, at, text.splitlines())


def first_use(copy: WorkingCopy, names: Collection[str]) -> int:
    """Where any configuration first compiles one of these words, other than as `invariant`."""
    offsets = [len(copy.text)]
    for stream in (variant.stream for variant in copy.variants):
        uses = [at for at in stream.places_of(names) if not stream.is_made_invariant(at)]
        offsets += [copy.lexed.starts[stream.use(at).first] for at in uses[:1]]
    return min(offsets)


def below_declarations(copy: WorkingCopy, limit: int) -> int:
    """A place in the shader's own text for a new global, at `limit` or before it.

    It is after the declarations that precede the first function, and outside any `#if`.
    """
    top = _below_prelude(copy)
    own = next(each for each in copy.edited.ranges if each.start == top)
    blank = LINE_END.match(copy.text, top, own.stop)  # as after a script's tag or a string's quote
    gaps = (each for each in gaps_between_globals(copy.lexed, top) if each <= limit)
    own_gaps = [each for each in gaps if copy.edited.role_at(each) is Role.OWN]
    return own_gaps[-1] if own_gaps else blank.end() if blank else top


def _below_prelude(copy: WorkingCopy) -> int:
    """Where the shader's own text starts, if its host's declarations are all that is above."""
    prelude, ranges = copy.edited.index_of(Role.PRELUDE), copy.edited.ranges
    if prelude is None or ranges[0] or not copy.origin.environment.prelude:
        return 0
    return ranges[prelude + 1].start


def entries(copy: WorkingCopy) -> Iterator[tuple[Variant, n.Function, n.Block]]:
    for variant in copy.variants:
        for function in variant.model.functions:
            if function.name == copy.entry and function.definition and function.definition.body:
                yield variant, function.definition, function.definition.body


def at_startup(copy: WorkingCopy, startups: list[Startup], purpose: str) -> Iterator[Edit]:
    """Runs the statements first, each only in the configurations that declare its variable."""
    startups = sorted(dict.fromkeys(startups), key=lambda each: each.after)
    lines: list[str] = []
    for number, (statement, after) in enumerate(startups, 1):
        if after and is_conditional(copy.lexed, after):
            flag = copy.namer.fresh(f"{purpose.upper()}_{number}")
            yield lines_after(copy, after, [f"#define {flag}"])
            lines += [f"#ifdef {flag}", statement, "#endif"]
        else:
            lines.append(statement)
    found = list(entries(copy)) if lines else []
    words = {word for line in lines for word in macro_of(line).body}
    is_hidden = any(
        copy.start(variant, node.first) < startups[-1].after
        or any(p.declarator and p.declarator.name in words for p in node.parameters)
        for variant, node, _ in found
    )
    if is_hidden:
        name = copy.namer.fresh(f"{purpose}Globals")
        yield at_end(copy, copy.render("startup.glsl", name=name, lines=lines))
        lines = [f"{name}();"]
        for variant, node, _ in found:
            yield before(copy, copy.start(variant, node.first), f"void {name}();{copy.newline}")
    # Configurations differ in the first statement's indent, but there is one place to add to.
    by_head = {_end_of_head(variant, body): (variant, body) for variant, _, body in reversed(found)}
    for variant, body in by_head.values():
        yield from at_top_of(copy, variant, body, lines)
