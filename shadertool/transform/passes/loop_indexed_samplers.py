"""ES 1.00 takes a loop's counter as the index of a sampler; the targets want a constant."""

import re
from collections.abc import Iterator

from shadertool.glsl import nodes as n
from shadertool.glsl.check.constants import fold
from shadertool.glsl.preprocess.nesting import depth_at
from shadertool.glsl.variants import Variant
from shadertool.hosts.unrolling import unrolled_loops
from shadertool.source.text import Edit
from shadertool.transform.working_copy import WorkingCopy

_MOST_UNITS = 16


def remove_loop_indexed_samplers(copy: WorkingCopy) -> Iterator[Edit]:
    """One index in each call, and inner calls first."""
    found: dict[tuple[int, int], Edit] = {}
    loops = unrolled_loops(copy.origin.host, copy.text) if copy.keep_host else []
    for variant in copy.variants:
        model = variant.model
        if not any(index.type.has_sampler for index in model.indexes.values()):
            continue
        for call in [*model.builtin_calls, *(call for r in model.functions for call, _ in r.calls)]:
            for index in _counted_indices(variant, call):
                if any(_is_unrolled(copy, variant, index, loop) for loop in loops):
                    continue
                edit = _chain(copy, variant, call, index)
                found[edit[:2]] = max(
                    edit, found.get(edit[:2], edit), key=lambda each: len(each.text)
                )
                break
    for edit in found.values():
        if not any(edit.start <= a and b <= edit.end and (a, b) != edit[:2] for a, b in found):
            yield edit


def _counted_indices(variant: Variant, call: n.Call) -> Iterator[n.Index]:
    for node in call.arguments:
        while node.type.has_sampler and isinstance(node, n.Index | n.Member | n.Group):
            if isinstance(node, n.Index) and fold(variant.model, node.index) is None:
                yield node
            node = n.operands(node)[0]


def _is_unrolled(copy: WorkingCopy, variant: Variant, index: n.Index, loop: re.Match[str]) -> bool:
    """Whether the host makes a constant of the index, which it finds by its text."""
    if not isinstance(index.index, n.Name) or index.index.name != loop["counter"]:
        return False
    offset = copy.lexed.starts[variant.stream.origins[index.index.at]]
    return loop.start("body") <= offset < loop.end("body")


def _chain(copy: WorkingCopy, variant: Variant, call: n.Call, index: n.Index) -> Edit:
    start, end = copy.start(variant, call.at), copy.end(variant, call.last)
    head = copy.text[start : copy.end(variant, index.at)]
    tail = copy.text[copy.start(variant, index.last) : end]
    counter = copy.source(variant, index.index)
    counter = (
        counter
        if counter.isidentifier() and index.index.at not in variant.stream.sites
        else f"({counter})"
    )
    choices = [str(number) for number in range(index.base.type.length)]
    if size := _switchable_size(copy, variant, index):
        choices = [
            f"{k} < {size} ? {k} : 0" if k else "0" for k in range(max(len(choices), _MOST_UNITS))
        ]
    tests = [f"{counter} == {k} ? {head}{each}{tail} : " for k, each in enumerate(choices[:-1])]
    return Edit(start, end, f"({''.join(tests)}{head}{choices[-1]}{tail})")


def _switchable_size(copy: WorkingCopy, variant: Variant, index: n.Index) -> str:
    """The array's size as it is written, if a #define from outside can change it."""
    variable = index.base.variable
    if not (variable and variable.declarator and variable.declarator.dimensions):
        return ""
    size, lexed = variable.declarator.dimensions[0].size, copy.lexed
    text = copy.source(variant, size) if size else ""
    for directive in lexed.directives_named("define"):
        is_given = directive.subject in copy.origin.environment.defines
        if directive.subject in text and (is_given or depth_at(lexed, directive.first)):
            return text if text.isidentifier() else f"({text})"
    return ""
