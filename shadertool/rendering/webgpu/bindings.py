"""Fills a module's uniform buffers, textures and samplers."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np

from shadertool.rendering import samplers
from shadertool.rendering.geometry import Array
from shadertool.rendering.module_interface import Binding
from shadertool.rendering.scene import Case
from shadertool.rendering.scene_values import SceneValues
from shadertool.rendering.surfaces import Target
from shadertool.rendering.textures import Sampler
from shadertool.rendering.webgpu.device import WebGpu
from shadertool.rendering.webgpu.modules import Modules, sampler_of, slot_of
from shadertool.rendering.webgpu.surfaces import DIMENSIONS, Texels

_SAMPLE_TYPES = {"float": "float", "int": "sint", "uint": "uint", "shadow": "depth"}
_ADDRESS_MODES = {"repeat": "repeat", "clamp": "clamp-to-edge", "mirror": "mirror-repeat"}


class BindGroups(SceneValues):
    def __init__(
        self, device: WebGpu, program: Modules, targets: Mapping[str, Target], resources: ExitStack
    ) -> None:
        super().__init__(program.drawing.interface, targets, resources)
        self._device, self._program = device, program
        self._groups = [
            [each for each in group if _is_bound(each, group)] for group in program.groups
        ]
        self.layouts = [
            device.made("bind_group_layout", entries=[_layout_entry(each, group) for each in group])
            for group in self._groups
        ]
        self._views: dict[str, Any] = {}  # of the textures that stay the same

    def made(self, case: Case, cameras: Mapping[str, Array], for_now: ExitStack) -> Iterator[Any]:
        for layout, group in zip(self.layouts, self._groups, strict=True):
            made = {}
            for each in sorted(group, key=lambda each: each.kind != "texture"):
                if each.kind == "buffer":
                    data = self._buffer_data(each, case, cameras)
                    made[each.binding] = {"buffer": self._device.buffer(data, "UNIFORM", for_now)}
                elif each.kind == "texture":
                    made[each.binding] = self._view(each, case, for_now)
                else:
                    made[each.binding] = self._sampler(_texture_of(each, group), case)
            entries = [{"binding": number, "resource": each} for number, each in made.items()]
            yield self._device.made("bind_group", layout=layout, entries=entries)

    def _upload(
        self, name: str, sampler: Sampler, layers: Array, srgb: bool, resources: ExitStack
    ) -> Texels:
        return Texels(sampler, *samplers.as_stored(sampler, layers, srgb))

    def _buffer_data(self, buffer: Binding, case: Case, cameras: Mapping[str, Array]) -> bytes:
        if self._device.is_on_opengl and any(each.column_stride == 8 for each in buffer.members):
            buffer = _as_std140(buffer)
        words = np.zeros(buffer.size // 4, "u4")
        sizes = self._texture_sizes(case, self._program.uniform_names)
        for member in filter(lambda each: each.is_used, buffer.members):
            names = self._program.names_of(buffer, member.original)
            slot = slot_of(names[-1], member.original_type, member.count)
            if not member.original:
                values = np.array([case.scene.size[1]], "f4").view("u4")
            elif buffer.original:
                values = self._member_value(slot, names, case, cameras)
            else:
                values = self._value(slot, case, cameras, sizes)
            item, column, row = np.mgrid[: slot.length, : slot.columns, : slot.rows]
            places = (
                member.offset + item * member.stride + column * member.column_stride
            ) // 4 + row
            words[places.ravel()] = values.ravel()
        return words.tobytes()

    def _view(self, binding: Binding, case: Case, for_now: ExitStack) -> Any:
        name, sampler = binding.original, sampler_of(binding)
        texels = self._held_texture(name, sampler, case, for_now)
        assert isinstance(texels, Texels)
        has_levels = "mipmap" in samplers.filters_of(self._texture(name, case), sampler)[0]
        if name not in self._held:
            return texels.view(self._device, has_levels, for_now)
        if name not in self._views:
            self._views[name] = texels.view(self._device, has_levels, self._resources)
        return self._views[name]

    def _sampler(self, binding: Binding, case: Case) -> Any:
        texture, sampler = self._texture(binding.original, case), sampler_of(binding)
        shrunk, magnified = samplers.filters_of(texture, sampler)
        within, _, between = shrunk.replace("mipmap", "linear", shrunk == "mipmap").partition(
            "-mipmap-"
        )
        width, height, depth = self._size_of(binding.original, case)
        across, up = (
            _ADDRESS_MODES[each] for each in samplers.wraps_of(texture, (width, height, depth))
        )
        return self._device.made(
            "sampler",
            address_mode_u=across,
            address_mode_v=up,
            address_mode_w=up,
            min_filter=within,
            mag_filter=magnified,
            mipmap_filter=between or ("linear" if shrunk == "mipmap" else "nearest"),
            compare="less-equal" if sampler.base == "shadow" else None,
        )


def _as_std140(buffer: Binding) -> Binding:
    """On OpenGL, wgpu wrongly reads a matrix of two rows as std140 lays it out."""
    members, end, struct = [], 0, ""
    for each in buffer.members:
        slot, outer = slot_of("", each.original_type), struct
        struct = each.name.rpartition(".")[0]
        is_wide = each.stride or each.column_stride or struct != outer
        offset = end + -end % (16 if is_wide else (4, 8, 16, 16)[slot.rows - 1])
        size = 16 * slot.columns if each.stride or each.column_stride else 4 * slot.rows
        members.append(replace(each, offset=offset, stride=size, column_stride=16))
        end = offset + size * each.count
    return replace(buffer, size=end + -end % 16, members=members)


def _texture_of(binding: Binding, group: list[Binding]) -> Binding:
    return next(
        each for each in group if (each.kind, each.original) == ("texture", binding.original)
    )


def _is_bound(binding: Binding, group: list[Binding]) -> bool:
    """What no stage mentions is left out, since a device has few slots."""
    return bool(
        binding.stages and (binding.kind != "sampler" or _texture_of(binding, group).stages)
    )


def _layout_entry(binding: Binding, group: list[Binding]) -> dict[str, object]:
    described: dict[str, str] = {}
    if binding.kind == "texture":
        shape, base = sampler_of(binding)
        described = {"view_dimension": DIMENSIONS[shape], "sample_type": _SAMPLE_TYPES[base]}
    elif binding.kind == "sampler":
        base = sampler_of(_texture_of(binding, group)).base
        described = {
            "type": {"float": "filtering", "shadow": "comparison"}.get(base, "non-filtering")
        }
    visibility = "|".join(binding.stages).upper()
    return {"binding": binding.binding, "visibility": visibility, binding.kind: described}
