"""WebGL 2 lays out every uniform block as `std140`. OpenGL does so only where it is asked to."""

from collections.abc import Iterator

from shadertool.glsl import nodes as n
from shadertool.source.text import Edit
from shadertool.transform.working_copy import WorkingCopy


def spell_out_block_layout(copy: WorkingCopy) -> Iterator[Edit]:
    for variant in copy.variants:
        for node in variant.model.tree:
            if not isinstance(node, n.InterfaceBlock | n.DefaultLayout):
                continue
            layout = node.type.layout
            has_std140 = any(item.name == "std140" for item in layout)
            if isinstance(node, n.DefaultLayout) and has_std140:
                break
            if isinstance(node, n.InterfaceBlock) and not has_std140:
                start = copy.start(variant, layout[0].at if layout else node.first)
                yield Edit(start, start, "std140, " if layout else "layout(std140) ")
