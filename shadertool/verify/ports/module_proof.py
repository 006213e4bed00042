"""Holds a port to WGSL against its original: wgpu draws it, and OpenGL the original."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from shadertool.debugging.nans import hidden_nan
from shadertool.errors import RenderError
from shadertool.glsl.preprocess.branches import Overrides
from shadertool.project.program import Program
from shadertool.rendering import disturbing
from shadertool.rendering.drawing import Crashed, Drawing, Frame, NoRenderer, Refused
from shadertool.rendering.renderer import Renderer, webgpu_renderer
from shadertool.rendering.scene import Case, Scene
from shadertool.scenes.job import RenderJob
from shadertool.scenes.modules import module_drawing, without_point_size
from shadertool.support.templating import Templates
from shadertool.verify import row_order
from shadertool.verify.ports.comparison import Comparison, Gaps, blanked, respelt
from shadertool.verify.ports.proof import Proof, as_proved
from shadertool.verify.ports.verdict import Verdict
from shadertool.wgsl.module import Module


def prove_module(
    program: Program, module: Module, scenes: Sequence[RenderJob], templates: Templates
) -> Verdict:
    # A module is for one set of defines, so a case that sets others says nothing of it.
    scenes = [each for each in scenes if not each.case.scene.defines]
    verdict = _ModuleProof(program, module, templates).verdict(scenes)
    if verdict.status == "inconclusive":  # perhaps before the port was compiled
        try:
            webgpu_renderer(optimises=False).draw(
                module_drawing(program, module, [Case("", Scene(size=(1, 1)), "")])
            )
        except Refused as error:
            return Verdict("different", f"the driver refuses the port: {error}", was_drawn=False)
        except RenderError:
            pass
    if module.undefined and verdict.was_drawn:
        reason = f"the result of {module.undefined[0]} is undefined, so devices may disagree"
        return Verdict("inconclusive", f"{reason}; here: {verdict.detail}", verdict.images)
    # Chromium's WebGL and WebGPU often disagree on what `min` and `max` make of a NaN.
    for job in scenes if verdict.status in ("identical", "close") else ():
        small = replace(job, case=as_proved(job.case))
        if not job.case.scene.allow_nan and (reason := hidden_nan(small)):
            return Verdict("inconclusive", f"{reason}; here: {verdict.detail}", verdict.images)
    return verdict


class _ModuleProof(Proof):
    def __init__(self, program: Program, module: Module, templates: Templates) -> None:
        buffers = max((each.location + 1 for each in module.interface.outputs), default=1)
        super().__init__(program, _ModuleComparison([]), buffers)
        self._module, self._templates = module, templates

    def _own_original(self, cases: list[Case], overrides: Overrides) -> Drawing:
        drawing = super()._own_original(cases, overrides)
        return drawing._replace(vertex=without_point_size(drawing.vertex))

    def _ported_scene(self, job: RenderJob, case: Case) -> Drawing:
        return job.drawing_in_wgsl(self._templates, [case])

    def _port_under(self, overrides: Overrides, cases: list[Case]) -> Drawing:
        return module_drawing(self._program, self._module, cases)


class _ModuleComparison(Comparison):
    _redrawn = "when its numbers are rounded another way, as a hash of floats does"

    @property
    def _for_ports(self) -> Renderer:
        return webgpu_renderer(self._optimises)

    def _draw_port(self, drawing: Drawing) -> list[Frame]:
        try:
            return self._for_ports.draw(drawing)
        except Crashed:  # no module may do that, so it is wgpu's fault
            raise NoRenderer("wgpu crashed on the port") from None

    def _reference(self, original: Drawing, drawn: Frame, port: Frame, gaps: Gaps) -> Frame:
        """Each pixel may be like the original with its rows in either order."""
        with suppress(RenderError):
            if row_order.errors(drawn, port).max() > 0.5 / 255:
                turned = blanked(row_order.top_row_first(original, self._for_originals), gaps)
                is_nearer = row_order.errors(turned, port) < row_order.errors(drawn, port)
                return row_order.mixed(is_nearer, turned, drawn)
        return drawn

    def _redraw(self, original: Drawing) -> Iterator[Frame]:
        for way in (1, -1):
            yield from self._for_originals.draw(
                respelt(original, partial(disturbing.nudged, way=way))
            )
