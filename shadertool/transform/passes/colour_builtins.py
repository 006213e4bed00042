"""gl_FragColor and gl_FragData become outputs that the shader declares."""

from collections.abc import Iterator
from typing import NamedTuple

from shadertool.errors import ShaderError
from shadertool.glsl import nodes as n
from shadertool.glsl.check.constants import whole_number
from shadertool.glsl.dialects import builtins
from shadertool.glsl.variants import Variant
from shadertool.project.flatten import Role
from shadertool.source.text import Edit
from shadertool.transform.placing import at_end, below_declarations, first_use, whole_lines
from shadertool.transform.working_copy import WorkingCopy

_ALL_BUFFERS = builtins.VARIABLES["gl_FragData"].type.length


class Buffers(NamedTuple):
    size: int
    has_gaps: bool
    is_computed: bool


def draw_buffers(copy: WorkingCopy) -> Buffers:
    """The elements of gl_FragData that any configuration can write."""
    lexed, indices, is_computed, seen = copy.lexed, set[int](), False, set[int]()
    counts = []
    for variant in copy.variants:
        numbers = _indices(variant)
        seen.update(variant.stream.origins[at] for at in numbers)
        is_computed |= None in numbers.values()
        written = written_buffers(variant)
        indices |= written
        if written:
            counts.append(len(written))
    for at in _buffer_mentions(copy):
        if at not in seen:
            index = lexed.joined(at + 1, at + 3, "")[1:-1]
            indices.update([int(index)] if index.isdigit() else range(_ALL_BUFFERS))
    size = max(indices, default=0) + 1
    return Buffers(size, min(counts, default=len(indices)) < size, is_computed)


def written_buffers(variant: Variant) -> set[int]:
    """The elements of gl_FragData that this configuration can write."""
    written = set[int]()
    for at, number in _indices(variant).items():
        node = variant.model.indexes.get(at + 1)
        written.update(range(_bound(variant, node)) if number is None else [number])
    return written


def _indices(variant: Variant) -> dict[int, int | None]:
    """The index at each use of gl_FragData, or None where it is computed."""
    model = variant.model
    variable = model.builtins.get("gl_FragData")
    nodes = {at: model.indexes.get(at + 1) for at in (variable.uses if variable else ())}
    return {at: whole_number(model, node.index) if node else None for at, node in nodes.items()}


def _buffer_mentions(copy: WorkingCopy) -> list[int]:
    """Calling it `invariant` does not count: that may stand beside gl_FragColor."""
    return [at for at in copy.lexed.places("gl_FragData") if not copy.lexed.is_made_invariant(at)]


def _bound(variant: Variant, index: n.Index | None) -> int:
    """How many elements a computed index can reach."""
    model = variant.model
    is_enabled = any(name == builtins.DRAW_BUFFERS for _, name, _ in variant.stream.extensions)
    if not is_enabled and not model.dialect.is_desktop:
        return 1
    counter = index.index.variable if index else None
    for loop in model.loops:
        test = loop.condition
        if counter and isinstance(test, n.Binary) and test.left.variable is counter:
            limit, operator = whole_number(model, test.right), test.operator
            if (
                limit is not None
                and operator in ("<", "<=")
                and test.right.at not in variant.stream.sites
            ):
                return max(min(limit + (operator == "<="), _ALL_BUFFERS), 1)
    return _ALL_BUFFERS


def replace_colour_builtins(copy: WorkingCopy) -> Iterator[Edit]:
    lexed = copy.lexed
    if copy.stage != "fragment" or lexed.words.isdisjoint(builtins.COLOUR_OUTPUTS):
        return
    used = {name for variant in copy.variants for name in variant.model.builtins}
    if copy.dialect.is_desktop and used.isdisjoint(builtins.COLOUR_OUTPUTS):
        return  # they stand in a branch for another version, and it has outputs of its own
    count, staging = 0, ""
    name = copy.colour_output = copy.namer.fresh("fragColor")
    spellings = {"gl_FragColor": name}
    if _buffer_mentions(copy):
        buffers = draw_buffers(copy)
        count, name = buffers.size, copy.namer.fresh("fragData")
        copy.buffers = count
        if buffers.is_computed and copy.target == "300es":
            staging, name = name, copy.namer.fresh("drawBuffers")
            spellings["main"] = body = copy.namer.fresh("fillDrawBuffers")
            yield at_end(
                copy,
                copy.render(
                    "copy_outputs.glsl", name=name, staging=staging, count=count, body=body
                ),
            )
        copy.colour_output = f"{staging or name}[0]"
        spellings |= {"gl_FragData": staging or name, "gl_FragColor": copy.colour_output}
    elif _enables_draw_buffers(copy):
        raise ShaderError(
            f"with `{builtins.DRAW_BUFFERS}`, `gl_FragColor` goes to every draw buffer, and no"
            " output of the port can do that; write `gl_FragData[n]` for each buffer that you"
            " use, or remove the `#extension` line if you use only one"
        )
    at = _place(copy)
    text = copy.render(
        "output.glsl", name=name, count=count, staging=staging, precision=_precision(copy, at)
    )
    yield whole_lines(copy, at, text)
    yield from lexed.respelling(spellings, unless_after=["invariant"])


def _enables_draw_buffers(copy: WorkingCopy) -> bool:
    """Only its own text counts, since a host may offer the extension to every shader."""
    return any(
        each.subject == builtins.DRAW_BUFFERS and piece.tokens[each.last] != "disable"
        for piece in copy.origin.code.pieces
        for each in piece.directives_named("extension")
    )


def _place(copy: WorkingCopy) -> int:
    """Where the output is declared. That is in the host's epilogue, if only that gives a colour."""
    origin, epilogue = copy.origin, copy.edited.index_of(Role.EPILOGUE)
    is_own = origin.environment.chunks or not origin.code.words.isdisjoint(builtins.COLOUR_OUTPUTS)
    if epilogue is not None and not is_own:
        return copy.edited.ranges[epilogue].start
    return below_declarations(copy, first_use(copy, builtins.COLOUR_OUTPUTS))


def _precision(copy: WorkingCopy, at: int) -> str:
    """The output's qualifier. None is needed if each configuration has a good default there."""
    if copy.target == "330" or copy.dialect.is_desktop:
        return ""
    for variant in copy.analysis.variants:
        model = variant.model
        defaults = [
            node.precision
            for node in model.precisions
            if node.type.name == "float"
            and copy.lexed.starts[variant.stream.use(node.first).first] < at
        ]
        if defaults[-1:] in ([], ["lowp"]):
            return "highp "
    return ""
