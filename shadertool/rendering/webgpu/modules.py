"""A program's modules, and their inputs as the scenes know them.

Everything here comes from the stated interface, so a proof also holds that against the text.
"""

import re
from typing import Any

from shadertool.glsl.dialects.types import TYPES_330
from shadertool.rendering.drawing import Drawing
from shadertool.rendering.module_interface import Binding, Location
from shadertool.rendering.textures import Sampler
from shadertool.rendering.values import Slot
from shadertool.rendering.webgpu.device import WebGpu
from shadertool.rendering.webgpu.surfaces import DIMENSIONS

_BASES = {"f32": "float", "i32": "int", "u32": "uint", None: "shadow"}


class Modules:
    """One module for both stages, or the port's and one that is made up for its other stage."""

    def __init__(self, device: WebGpu, drawing: Drawing) -> None:
        self._device, self.drawing = device, drawing
        self._pipelines: dict[str, Any] = {}
        self.vertex, self.fragment = drawing.modules
        texts = [drawing.vertex, drawing.fragment]
        self.groups = [self.vertex.bindings]
        if texts[0] != texts[1]:
            texts[1] = re.sub(r"(?m)^@group\(0\)", "@group(1)", texts[1])
            self.groups.append(self.fragment.bindings)
        made = {text: device.made("shader_module", code=text) for text in texts}
        self.handles: list[Any] = [made[text] for text in texts]
        bindings = [each for group in self.groups for each in group]
        self.samplers = {
            each.original for each in bindings if each.kind == "texture" and each.stages
        }
        members = [(each, member) for each in bindings for member in each.members if member.is_used]
        self.uniform_names = {
            name for pair in members for name in self.names_of(pair[0], pair[1].original)
        }
        self.matrices = [m.original for b, m in members if m.column_stride and not b.original]
        self.attributes: dict[str, list[Location]] = {}
        for each in self.vertex.attributes:
            self.attributes.setdefault(each.original.partition("[")[0], []).append(each)

    def pipeline(self, layouts: list[Any], **description: object) -> Any:
        """Cases that describe it alike share it, since each new one compiles the modules again."""
        key, made = repr(description), self._device.made
        if key not in self._pipelines:
            layout = made("pipeline_layout", bind_group_layouts=layouts)
            self._pipelines[key] = made("render_pipeline", layout=layout, **description)
        return self._pipelines[key]

    def names_of(self, buffer: Binding, member: str) -> tuple[str, ...]:
        """The names by which a scene may know a member. The last is the member's own."""
        if not buffer.original:
            return (member,)
        instance = self.drawing.interface.block_instances.get(buffer.original, buffer.original)
        path = member if member.startswith("[") else f".{member}"
        return buffer.original + path, instance + path, path.partition(".")[2]


def slot_of(name: str, type_name: str, length: int = 1) -> Slot:
    type = TYPES_330[type_name]
    columns = type.length if type.is_matrix else 1
    return Slot(name, type.base, type.scalars // columns, columns, length)


def sampler_of(texture: Binding) -> Sampler:
    found = re.fullmatch(r"texture_(?:depth_)?(\w+)(?:<(\w+)>)?", texture.type)
    assert found
    shape = next(key for key, name in DIMENSIONS.items() if name == found[1].replace("_", "-"))
    return Sampler(shape, _BASES[found[2]])
