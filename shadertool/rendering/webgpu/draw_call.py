"""One program's draw in WebGPU: its pipeline, its vertices and its render pass."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np

from shadertool.rendering import state, vertices
from shadertool.rendering.geometry import Array
from shadertool.rendering.primitives import Primitives
from shadertool.rendering.programs import as_words
from shadertool.rendering.scene import Case, Scene
from shadertool.rendering.surfaces import Target
from shadertool.rendering.webgpu.bindings import BindGroups
from shadertool.rendering.webgpu.device import DEPTH, FORMATS, WebGpu, depth_attachment
from shadertool.rendering.webgpu.modules import Modules, slot_of
from shadertool.rendering.webgpu.surfaces import ArraySurface

_VERTEX_FORMATS = {"float": "float32", "int": "sint32", "uint": "uint32"}
_TOPOLOGIES = {1: "point-list", 2: "line-list", 3: "triangle-list"}
_RESTART = 0xFFFFFFFF


class ModuleDrawCall:
    """It is set up once, and drawn in each frame."""

    def __init__(
        self,
        device: WebGpu,
        program: Modules,
        scene: Scene,
        targets: Mapping[str, Target],
        resources: ExitStack,
        begun: list[ArraySurface],
        is_pass: bool,
    ) -> None:
        self._device, self._program, self._begun = device, program, begun
        self.bindings = BindGroups(device, program, targets, resources)
        self.primitives = Primitives(scene, program.drawing.interface, program.matrices)
        # Any other draw has its top row first, as on a canvas, and is turned over afterwards.
        self._is_in_order = is_pass and bool(program.vertex.overrides)
        self._rows = slice(None, None, 1 if self._is_in_order else -1)
        self._more = [
            ModuleDrawCall(
                device, program, scene.of_draw(each, scene.size), targets, resources, begun, is_pass
            )
            for each in scene.more_draws
        ]

    def draw(self, case: Case, face: int = 0) -> None:
        """Into the surface that has been begun."""
        device, scene, (surface,) = self._device, case.scene, self._begun
        size, more = (*surface.size, 1), {"sample_count": 4} if surface.samples > 1 else {}
        formats = [
            FORMATS[self._storage(each.storage, scene, surface)] for each in surface.textures
        ]
        with ExitStack() as for_now:
            colours = [device.texture(format, size, for_now) for format, _ in formats]
            depth = device.texture(DEPTH, size, for_now, **more)
            attachments = []
            for at, (colour, (format, dtype)) in enumerate(zip(colours, formats, strict=True)):
                views = {"view": colour.create_view()}
                if more:
                    sampled = device.texture(format, size, for_now, **more)
                    views = {"view": sampled.create_view(), "resolve_target": views["view"]}
                if surface.colour is None:
                    device.write(
                        colour, surface.textures[at].layers[None, face, self._rows].astype(dtype)
                    )
                start = {
                    "load_op": "load" if surface.colour is None else "clear",
                    "store_op": "store",
                }
                attachments.append({**views, **start, "clear_value": surface.clear_value(at)})
            encoder = device.made("command_encoder")
            drawing = encoder.begin_render_pass(
                color_attachments=attachments,
                depth_stencil_attachment=depth_attachment(depth.create_view(), scene.clear_depth),
            )
            later = [
                replace(case, scene=scene.of_draw(each, scene.size)) for each in scene.more_draws
            ]
            for call, own in zip([self, *self._more], [case, *later], strict=True):
                call._encode(drawing, own, face, [format for format, _ in formats], for_now)
            drawing.set_scissor_rect(0, 0, *surface.size)  # or only that part may be averaged
            drawing.end()
            device.handle.queue.submit([encoder.finish()])
            for texels, colour, (_, dtype) in zip(surface.textures, colours, formats, strict=True):
                texels.layers[face] = device.read(colour, dtype)[self._rows]
            if self._program.drawing.with_depth and not more:
                surface.depths = device.read_depth(depth, for_now)[self._rows]

    def _storage(self, storage: str, scene: Scene, surface: ArraySurface) -> str:
        """Most devices mix colours in no more than 16 bits."""
        blends = any(each.blend != "none" for each in (scene, *scene.more_draws))
        is_mixed = surface.samples > 1 or (blends and not self._device.blends_floats)
        return "half" if storage == "float" and is_mixed else storage

    def _encode(
        self, drawing: Any, case: Case, face: int, formats: list[str], for_now: ExitStack
    ) -> None:
        device, scene, (width, height) = self._device, case.scene, self._begun[0].size
        layouts = []
        for at, (layout, data) in enumerate(self._vertex_buffers(case)):
            drawing.set_vertex_buffer(at, device.buffer(data, "VERTEX", for_now))
            layouts.append(layout)
        left, bottom, across, up = scene.viewport or (0, 0, width, height)
        drawing.set_viewport(
            left, bottom if self._is_in_order else height - bottom - up, across, up, 0, 1
        )
        left, bottom, across, up = scene.scissor or (0, 0, width, height)
        left, right = np.clip([left, left + across], 0, width).tolist()
        bottom, top = np.clip([bottom, bottom + up], 0, height).tolist()
        drawing.set_scissor_rect(
            left, bottom if self._is_in_order else height - top, right - left, top - bottom
        )
        drawing.set_blend_constant(state.blending_of(scene).colour)
        has_flat = any(each.interpolate == "flat" for each in self._program.fragment.varyings)
        # As the port's note tells the application. On OpenGL, wgpu itself takes the last vertex.
        is_turned = has_flat and not device.is_on_opengl
        for mode, indices, cameras in self.primitives.batches(face):
            rows = _as_list(vertices.MODES[mode], indices)
            drawing.set_pipeline(
                self._pipeline(scene, _TOPOLOGIES[rows.shape[1]], formats, layouts)
            )
            for at, group in enumerate(self.bindings.made(case, cameras, for_now)):
                drawing.set_bind_group(at, group)
            if rows.size:
                order = np.roll(rows, is_turned, axis=1)
                drawing.set_index_buffer(device.buffer(order.tobytes(), "INDEX", for_now), "uint32")
                drawing.draw_indexed(rows.size, self.primitives.instances)

    def _vertex_buffers(self, case: Case) -> Iterator[tuple[dict[str, object], bytes]]:
        attributes = self._program.attributes
        slots = [slot_of(name, parts[0].original_type) for name, parts in attributes.items()]
        for slot, (data, divisor) in zip(slots, self.primitives.columns(slots, case), strict=True):
            format = _VERTEX_FORMATS[slot.base] + f"x{slot.rows}" * (slot.rows > 1)
            parts = [
                {"format": format, "offset": 4 * slot.rows * at, "shader_location": each.location}
                for at, each in enumerate(attributes[slot.name])
            ]
            step = {
                "array_stride": 4 * data.shape[1],
                "step_mode": "instance" if divisor else "vertex",
            }
            yield (
                {**step, "attributes": parts},
                as_words(data.repeat(divisor or 1, axis=0), slot.base).tobytes(),
            )

    def _pipeline(self, scene: Scene, topology: str, formats: list[str], buffers: object) -> Any:
        program = self._program
        written = {each.location for each in program.fragment.outputs}
        mask = sum(is_on << at for at, is_on in enumerate(scene.colour_mask))
        targets = [
            {
                "format": each,
                "write_mask": mask * (at in written),
                "blend": None if "int" in each else _blend(scene),
            }
            for at, each in enumerate(formats)
        ]
        return program.pipeline(
            self.bindings.layouts,
            vertex={
                "module": program.handles[0],
                "entry_point": program.vertex.entry_points["vertex"],
                "constants": dict.fromkeys(program.vertex.overrides, int(self._is_in_order)),
                "buffers": buffers,
            },
            fragment={
                "module": program.handles[1],
                "entry_point": program.fragment.entry_points["fragment"],
                "constants": dict.fromkeys(program.fragment.overrides, int(self._is_in_order)),
                "targets": targets,
            },
            primitive={
                "topology": topology,
                "cull_mode": scene.cull,
                "front_face": "cw"
                if (scene.front_face == "clockwise") != self._is_in_order
                else "ccw",
            },
            depth_stencil={
                "format": DEPTH,
                "depth_write_enabled": scene.depth_test and scene.writes_depth,
                "depth_compare": scene.depth_function if scene.depth_test else "always",
            },
            multisample={"count": self._begun[0].samples},
        )


def _blend(scene: Scene) -> dict[str, object] | None:
    def component(factors: tuple[str, str], equation: str) -> dict[str, str]:
        source, destination = (
            ("one", "one") if equation in ("min", "max") else map(_factor, factors)
        )
        return {"src_factor": source, "dst_factor": destination, "operation": equation}

    blending = state.blending_of(scene)
    colour = component(blending.factors, blending.equation)
    alpha = component(
        blending.alpha_factors or blending.factors, blending.alpha_equation or blending.equation
    )
    return None if scene.blend == "none" else {"color": colour, "alpha": alpha}


def _factor(name: str) -> str:
    return (
        name.removesuffix("-colour")
        .replace("constant-alpha", "constant")
        .replace("saturate", "saturated")
    )


def _as_list(mode: str, indices: Array) -> Array:
    """A row of indices for each point, line or triangle. WebGPU has no loops and no fans."""
    size, indices = {"p": 1, "l": 2, "t": 3}[mode[0]], indices.ravel().astype("u4")
    rows = []
    for run in np.split(indices, np.flatnonzero(indices == _RESTART)):
        run = run[run != _RESTART]
        if "-" not in mode:
            rows.append(run[: len(run) // size * size].reshape(-1, size))
            continue
        run = np.append(run, run[:1]) if mode == "line-loop" else run
        places = np.arange(max(len(run) - size + 1, 0))[:, None] + np.arange(size)
        if mode == "triangle-fan":
            places[:, 0] = 0
        elif mode == "triangle-strip":
            places[1::2, :2] = places[1::2, 1::-1]
        rows.append(run[places])
    return np.concatenate(rows)
