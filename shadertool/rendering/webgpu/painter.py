"""Draws the scenes of WGSL modules. It runs in the worker."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack

from shadertool.rendering.drawing import Drawing, Frame, Refused
from shadertool.rendering.scene import Case, Scene
from shadertool.rendering.scene_run import SceneRun
from shadertool.rendering.webgpu.device import WebGpu
from shadertool.rendering.webgpu.draw_call import ModuleDrawCall
from shadertool.rendering.webgpu.modules import Modules
from shadertool.rendering.webgpu.surfaces import ArraySurface


class ModulePainter:
    def __init__(self) -> None:
        self._device = WebGpu()
        self.name = self._device.name

    def paint(self, drawing: Drawing) -> Iterator[Frame | None]:
        """Each kept frame. A None in between says that more passes are done."""
        programs = {"": Modules(self._device, drawing)}
        for name, each in drawing.passes.items():
            try:
                programs[name] = Modules(self._device, each)
            except Refused as error:
                raise Refused(f"in the pass `{name}`: {error}") from None
        for case in drawing.cases:
            with ExitStack() as resources:
                yield from _ModuleRun(self._device, programs, case, resources).frames()


class _ModuleRun(SceneRun[Modules, ModuleDrawCall]):
    def __init__(
        self, device: WebGpu, programs: dict[str, Modules], case: Case, resources: ExitStack
    ) -> None:
        self._device, self._begun = device, list[ArraySurface]()
        super().__init__(device.name, programs[""].drawing, programs, case, resources)

    def _new_call(self, program: Modules, scene: Scene) -> ModuleDrawCall:
        is_pass = scene is not self._case.scene
        given = self._targets, self._resources, self._begun
        return ModuleDrawCall(self._device, program, scene, *given, is_pass)

    def _new_surface(
        self, size: tuple[int, int], formats: Sequence[str], is_cube: bool, antialias: bool = False
    ) -> ArraySurface:
        return ArraySurface(size, formats, is_cube, antialias, self._begun)
