"""The WebGPU device, and the copies between its textures and arrays."""

import os
from contextlib import ExitStack
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shadertool.rendering.drawing import NoRenderer, Refused

# WebGPU's name for each of `samplers.STORAGES`, and the numbers that it holds.
FORMATS = {
    "8-bit": ("rgba8unorm", "u1"),
    "srgb": ("rgba8unorm-srgb", "u1"),
    "half": ("rgba16float", "f2"),
    "float": ("rgba32float", "f4"),
    "int": ("rgba32sint", "i4"),
    "uint": ("rgba32uint", "u4"),
}
DEPTH = "depth32float"
_WANTED = ("float32-filterable", "float32-blendable", "texture-adapter-specific-format-features")
# Depth cannot be copied to or from a buffer on every backend, so it is drawn across.
_DEPTH_COPIES = """
@group(0) @binding(0) var source: texture_2d<f32>;
@vertex fn cover(@builtin(vertex_index) at: u32) -> @builtin(position) vec4f {
    return vec4f(f32(at & 1) * 4 - 1, f32(at & 2) * 2 - 1, 0, 1);
}
@fragment fn read(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return textureLoad(source, vec2u(at.xy), 0).rrrr;
}
@fragment fn write(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 {
    return textureLoad(source, vec2u(at.xy), 0).r;
}
"""


class WebGpu:
    def __init__(self) -> None:
        # On Mesa, this has wgpu fall back to OpenGL ES. On desktop OpenGL it would leave seams in
        # cube maps and could not filter floats, unlike any browser.
        os.environ["MESA_GL_VERSION_OVERRIDE"] = "3.2"
        import wgpu

        try:
            adapter = wgpu.gpu.request_adapter_sync(power_preference="high-performance")
            features = [each for each in _WANTED if each in adapter.features]
            self.handle: Any = adapter.request_device_sync(required_features=features)
        except Exception as error:  # wgpu raises plain exceptions
            raise NoRenderer(f"WebGPU could not be started ({_first_line(error)})") from None
        self._errors = wgpu.GPUError
        self.name = f"{adapter.info['device']}, wgpu on {adapter.info['backend_type']}"
        self.is_on_opengl = adapter.info["backend_type"] == "OpenGL"
        self.filters_floats, self.blends_floats = (each in features for each in _WANTED[:2])

    def made(self, what: str, **description: object) -> Any:
        """Calls `create_<what>`. Raises Refused if naga or the driver will not have it."""
        try:
            return getattr(self.handle, f"create_{what}")(**description)
        except self._errors as error:
            raise Refused(_first_line(error)) from None

    def texture(
        self, format: str, size: tuple[int, int, int], resources: ExitStack, **more: object
    ) -> Any:
        is_copied = format != DEPTH and "sample_count" not in more
        usage = ["COPY_SRC", "COPY_DST"] * is_copied + ["RENDER_ATTACHMENT"] * (
            "dimension" not in more
        )
        usage += ["TEXTURE_BINDING"] * ("sample_count" not in more)
        texture = self.made("texture", size=size, format=format, usage="|".join(usage), **more)
        resources.callback(texture.destroy)
        return texture

    def buffer(self, data: bytes, usage: str, resources: ExitStack) -> Any:
        buffer = self.made("buffer_with_data", data=data, usage=usage)
        resources.callback(buffer.destroy)
        return buffer

    def write(self, texture: Any, layers: NDArray[Any], level: int = 0) -> None:
        layers = np.ascontiguousarray(layers)
        depth, height, width, _ = layers.shape
        layout = {"bytes_per_row": layers[0, 0].nbytes, "rows_per_image": height}
        place = {"texture": texture, "mip_level": level}
        self.handle.queue.write_texture(place, layers, layout, (width, height, depth))

    def read(self, texture: Any, dtype: str) -> NDArray[Any]:
        width, height, _ = texture.size
        layout = {"offset": 0, "bytes_per_row": width * 4 * np.dtype(dtype).itemsize}
        data = self.handle.queue.read_texture({"texture": texture}, layout, texture.size)
        return np.frombuffer(data, dtype).reshape(height, width, 4)

    def read_depth(self, texture: Any, resources: ExitStack) -> NDArray[Any]:
        target = self.texture("rgba32float", texture.size, resources)
        colours = [{"view": target.create_view(), "load_op": "clear", "store_op": "store"}]
        fragment = {"entry_point": "read", "targets": [{"format": "rgba32float"}]}
        self._draw_across(texture, fragment, None, color_attachments=colours)
        return self.read(target, "f4")

    def write_depth(self, texture: Any, layers: NDArray[Any], resources: ExitStack) -> None:
        source = self.texture("rgba32float", (texture.width, texture.height, 1), resources)
        state = {"format": DEPTH, "depth_write_enabled": True, "depth_compare": "always"}
        for at, layer in enumerate(layers):
            self.write(source, layer[None].astype("f4"))
            view = texture.create_view(dimension="2d", base_array_layer=at, array_layer_count=1)
            depth = depth_attachment(view, 1)
            fragment = {"entry_point": "write", "targets": []}
            self._draw_across(
                source, fragment, state, color_attachments=[], depth_stencil_attachment=depth
            )

    @cached_property
    def _depth_copies(self) -> Any:
        return self.made("shader_module", code=_DEPTH_COPIES)

    def _draw_across(
        self, source: Any, fragment: dict[str, Any], depth: object, **attachments: object
    ) -> None:
        entry = {
            "binding": 0,
            "visibility": "FRAGMENT",
            "texture": {"sample_type": "unfilterable-float"},
        }
        layout = self.made("bind_group_layout", entries=[entry])
        pipeline = self.made(
            "render_pipeline",
            layout=self.made("pipeline_layout", bind_group_layouts=[layout]),
            vertex={"module": self._depth_copies, "entry_point": "cover"},
            fragment={"module": self._depth_copies, **fragment},
            depth_stencil=depth,
        )
        entries = [{"binding": 0, "resource": source.create_view()}]
        encoder = self.made("command_encoder")
        drawing = encoder.begin_render_pass(**attachments)
        drawing.set_pipeline(pipeline)
        drawing.set_bind_group(0, self.made("bind_group", layout=layout, entries=entries))
        drawing.draw(3)
        drawing.end()
        self.handle.queue.submit([encoder.finish()])


def depth_attachment(view: Any, cleared_to: float | None) -> dict[str, Any]:
    start = {"depth_load_op": "load"} if cleared_to is None else {"depth_load_op": "clear"}
    return {
        "view": view,
        "depth_store_op": "store",
        "depth_clear_value": cleared_to or 0.0,
        **start,
    }


def _first_line(error: Exception) -> str:
    """What wgpu says, without the frames that it draws around code."""
    lines = [line.strip(" =") for line in str(error).splitlines()]
    said = [
        line
        for line in lines
        if line[:1].isalpha() and line not in ("Validation Error", "Caused by:")
    ]
    return "; ".join(each for each in said if not each.startswith("In wgpu"))[:300]
