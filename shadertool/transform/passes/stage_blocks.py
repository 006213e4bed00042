"""GLSL ES 3.00 has no `in` and `out` blocks, so each member becomes a varying.

It is named after its block, which is all that the two stages have in common.
"""

import re
from collections.abc import Iterator

from shadertool.errors import ShaderError
from shadertool.glsl import nodes as n
from shadertool.glsl.check.model import BlockSymbol
from shadertool.glsl.dialects.words import PRECISIONS
from shadertool.glsl.variants import Variant
from shadertool.source.text import Edit, indent_at, line_start
from shadertool.transform.working_copy import WorkingCopy


def remove_builtin_blocks(copy: WorkingCopy) -> Iterator[Edit]:
    """`gl_PerVertex` only repeats outputs that are built in, and neither target lets it."""
    for variant in copy.variants:
        for node in variant.model.tree:
            if isinstance(node, n.InterfaceBlock) and node.type.name == "gl_PerVertex":
                yield copy.removed(variant, node.first, node.last)


def flatten_stage_blocks(copy: WorkingCopy) -> Iterator[Edit]:
    for variant in copy.variants:
        blocks = {each.at: each for each in variant.model.interface.varying_blocks.values()}
        for node in variant.model.tree:
            if isinstance(node, n.InterfaceBlock) and (block := blocks.get(node.type.at)):
                yield from _declarations(copy, variant, node, block)
                yield from _uses(copy, variant, block)


def _name(copy: WorkingCopy, block: BlockSymbol, member: str) -> str:
    name = copy.namer.fresh(re.sub("_+", "_", f"{block.type.name}_{member}"))
    copy.replacements[f"{block.type.name}.{member}"] = name
    return name


def _declarations(
    copy: WorkingCopy, variant: Variant, node: n.InterfaceBlock, block: BlockSymbol
) -> Iterator[Edit]:
    word, members = "out" if block.storage == "output" else "in", node.type.members or []
    yield copy.removed(variant, node.first, members[0].first - 1)
    indent = indent_at(copy.text, copy.start(variant, node.first))
    size = block.instance.type.length if block.instance and block.instance.type.element else 0
    for member in members:
        start = copy.start(variant, member.first)
        if not copy.text[line_start(copy.text, start) : start].strip():
            yield Edit(line_start(copy.text, start), start, indent)
        qualifiers = member.type.qualifiers
        if all(each != word for _, each in qualifiers):
            at = copy.start(
                variant, next((at for at, e in qualifiers if e in PRECISIONS), member.type.at)
            )
            yield Edit(at, at, f"{word} ")
        for declarator in member.declarators:
            if size and block.type.fields[declarator.name].type.base == "array":
                line = copy.line_of(variant.stream.span(declarator.at))
                raise ShaderError(
                    f"`{declarator.name}` on {line} is an"
                    " array in an array of blocks, which WebGL 2 lacks: use one long array"
                )
            name = _name(copy, block, declarator.name) + (f"[{size}]" if size else "")
            yield copy.replaced(variant, declarator.at, declarator.at, name)
    yield copy.removed(variant, members[-1].last + 1, node.last)


def _uses(copy: WorkingCopy, variant: Variant, block: BlockSymbol) -> Iterator[Edit]:
    model = variant.model
    for variable in block.variables:
        for at in variable.uses:
            if not block.instance:
                yield copy.replaced(variant, at, at, _name(copy, block, variable.name))
            elif index := model.indexes.get(at + 1):
                member = index.last + 2
                yield copy.replaced(variant, at, at, _name(copy, block, model.tokens[member]))
                yield copy.replaced(variant, member - 1, member, "")
            elif (field := model.stream.after(at + 1)) in block.type.fields:
                yield copy.replaced(variant, at, at + 2, _name(copy, block, field))
