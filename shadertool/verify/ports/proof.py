"""Holds a port against its original: glslang compiles it, and both are drawn."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from operator import is_
from typing import get_args

from shadertool.errors import ShaderError
from shadertool.glsl.dialects.dialect import ES_100
from shadertool.glsl.dialects.words import Target
from shadertool.glsl.preprocess.branches import Overrides
from shadertool.project.program import Program, Shader
from shadertool.rendering.drawing import Drawing, NoRenderer
from shadertool.rendering.scene import Case, Scene
from shadertool.scenes import drawings
from shadertool.scenes.interface import colour_outputs
from shadertool.scenes.job import RenderJob
from shadertool.scenes.long_loops import with_loop_probe
from shadertool.source.diagnostic import LimitExceeded
from shadertool.support.templating import Templates, templates
from shadertool.transform.pipeline import PortedShader, port_program
from shadertool.verify.ports import compiling
from shadertool.verify.ports.comparison import Comparison, ConfiguredCases, Gaps
from shadertool.verify.ports.verdict import Status, Verdict

_SIZE = (128, 64)  # not square, so that swapped axes show
_LARGE_SIZE = (640, 480)  # for shaders that count in pixels
_TIMES = (1.7, 0.6, 10.9, 3.3)
_STEPS = 3  # of a scene with feedback that does not say how many
_MOST_DRAWN = 64  # configurations; all of them are compiled


def prove(
    program: Program,
    ports: list[PortedShader],
    target: Target,
    scenes: Sequence[RenderJob] = (),
    own_templates: Templates | None = None,
) -> Verdict:
    """`ports` has one for each stage of the program, and `scenes` a job for each of its cases."""
    if failure := compiling.refusal(ports, target):
        return Verdict("different", failure, was_drawn=False)
    first, last = (program.shaders[at].environment.dialect for at in (0, -1))
    if first.links_with(last):
        return _GlslProof(program, ports, target, own_templates).verdict(scenes)
    # Originals of two versions cannot be drawn together, so each gets a stand-in for the other.
    verdicts = []
    for port in ports:
        if not port.is_unchanged:
            alone = program.keeping(partial(is_, port.origin))
            verdict = _GlslProof(alone, [port], target, own_templates).verdict(())
            detail = f"the {port.origin.stage} stage by itself: {verdict.detail}"
            verdicts.append(replace(verdict, detail=detail))
    return max(verdicts, key=lambda each: get_args(Status).index(each.status))


class Proof(ABC):
    """Chooses what to draw."""

    def __init__(self, program: Program, comparison: Comparison, buffers: int) -> None:
        self._program, self._comparison, self._least_buffers = program, comparison, buffers

    @abstractmethod
    def _ported_scene(self, job: RenderJob, case: Case) -> Drawing:
        """The drawing in which every pass is a port."""

    @abstractmethod
    def _port_under(self, overrides: Overrides, cases: list[Case]) -> Drawing:
        """The drawing of the port that is being proved."""

    def verdict(self, scenes: Sequence[RenderJob]) -> Verdict:
        comparison = self._comparison
        try:
            failure = comparison.run(self._trials(scenes))
            if not failure and comparison.is_flat:
                large = [Scene(size=_LARGE_SIZE, time=time) for time in _TIMES]
                failure = comparison.run([self._trial({}, _varied(large))])
        except NoRenderer as error:
            return Verdict("inconclusive", f"nothing was drawn: {error}")
        except LimitExceeded as error:
            raise ShaderError(error.diagnostic.message) from None
        return failure or comparison.summary()

    def _trials(self, scenes: Sequence[RenderJob]) -> Iterator[ConfiguredCases]:
        usual = Scene(size=_SIZE, background="#330066")
        varied = _varied([replace(usual, time=time) for time in _TIMES])
        # A quad that fills the picture says little about positions, and has no room for `flat`.
        if self._program.vertex or _has_one_colour_a_face(self._program.shaders[-1]):
            varied.append(Case("", replace(usual, mesh="torus-knot"), ""))
        whole = [job for job in scenes if job.case.scene.passes or job.case.scene.vertex]
        given = [_with_steps(job.case) for job in scenes if job not in whole]
        plain = [each for each in given if not each.scene.defines and each.scene != Scene()]
        yield self._trial({}, plain + varied)
        for case in given:
            if case.scene.defines:
                yield self._trial(_overrides(case.scene.defines), [case])
        yield from map(self._whole_scene, whole)
        for overrides in self._comparison.configurations[1:_MOST_DRAWN]:
            yield self._trial(overrides, varied[:3])

    def _trial(self, overrides: Overrides, cases: list[Case]) -> ConfiguredCases:
        def both() -> tuple[Drawing, Drawing]:
            return self._own_original(cases, overrides), self._own_port(cases, overrides)

        return ConfiguredCases(overrides, cases, both, self._gaps(overrides))

    def _own_original(self, cases: list[Case], overrides: Overrides) -> Drawing:
        drawing = drawings.original_drawing(self._program, cases, overrides=overrides)
        drawing = drawing._replace(buffers=self._buffers(overrides))
        return with_loop_probe(drawing, self._program, overrides)

    def _own_port(self, cases: list[Case], overrides: Overrides) -> Drawing:
        return self._port_under(overrides, cases)._replace(buffers=self._buffers(overrides))

    def _buffers(self, overrides: Overrides) -> int:
        """Enough for every colour output."""
        ends = [location + 1 for location in self._locations(overrides)]
        return max([*ends, self._least_buffers])

    def _gaps(self, overrides: Overrides) -> Gaps:
        taken = self._locations(overrides)
        channels = {at: taken.get(at, 0) for at in range(max(taken, default=-1) + 1)}
        return {at: count for at, count in channels.items() if count < 4}

    def _locations(self, overrides: Overrides) -> dict[int, int]:
        """The location of each colour output that the shader declares, and its channels."""
        fragment = self._program.fragment
        if not fragment or fragment.analysis.dialect is ES_100:
            return {}
        return {at: each.channels for at, each in colour_outputs(fragment, overrides).items()}

    def _whole_scene(self, job: RenderJob) -> ConfiguredCases:
        """Every pass is ported too, so that each reads what the ports of the others drew."""
        case = as_proved(job.case)

        def both() -> tuple[Drawing, Drawing]:
            return job.drawing(self._original_pass, [case]), self._ported_scene(job, case)

        return ConfiguredCases({}, [case], both, self._gaps({}))

    def _original_pass(self, program: Program, cases: list[Case]) -> Drawing:
        overrides = self._as_overrides(program)
        if overrides is None:
            return with_loop_probe(drawings.original_drawing(program, cases), program, {})
        return self._own_original(cases, overrides)

    def _as_overrides(self, program: Program) -> Overrides | None:
        """The defines that make our program the one of this pass. None if that is another one."""
        ours, theirs = self._program.shaders[-1], program.shaders[-1]
        files = [[each.file.path for each in one.shaders] for one in (self._program, program)]
        if (files[0], self._program.name) != (files[1], program.name):
            return None
        before, after = ours.environment.defines, theirs.environment.defines
        changed = sorted({name for name, _ in before.items() ^ after.items()})
        return {name: after.get(name) for name in changed}


class _GlslProof(Proof):
    def __init__(
        self,
        program: Program,
        ports: list[PortedShader],
        target: Target,
        own_templates: Templates | None,
    ) -> None:
        comparison = Comparison([port.coverage for port in ports])
        super().__init__(program, comparison, max(port.buffers for port in ports))
        self._ports, self._target, self._templates = ports, target, own_templates or templates()

    def _ported_scene(self, job: RenderJob, case: Case) -> Drawing:
        return job.drawing(self._ported_pass, [case])

    def _ported_pass(self, program: Program, cases: list[Case]) -> Drawing:
        overrides = self._as_overrides(program)
        if overrides is None:
            ports = port_program(program, self._target, self._templates)
            return drawings.port_drawing(program, ports, self._target, cases)
        return self._own_port(cases, overrides)

    def _port_under(self, overrides: Overrides, cases: list[Case]) -> Drawing:
        given = self._program, self._ports, self._target, cases
        return drawings.port_drawing(*given, overrides=overrides)


def _has_one_colour_a_face(fragment: Shader) -> bool:
    """Whether it is desktop GLSL that reads nothing which changes from one pixel to the next."""
    model = fragment.analysis.model
    read = [
        e for e in (*model.variables, *model.builtins.values()) if e.storage == "input" and e.uses
    ]
    return model.dialect.is_desktop and all(each.interpolation == "flat" for each in read)


def _varied(scenes: list[Scene]) -> list[Case]:
    """Each with other values for the uniforms."""
    return [Case("", scene, "", variation) for variation, scene in enumerate(scenes)]


def as_proved(case: Case) -> Case:
    """With a few steps and a small picture, unless its scene says otherwise."""
    if case.scene.size == Scene().size:
        case = replace(case, scene=replace(case.scene, size=_SIZE))
    return _with_steps(case)


def _with_steps(case: Case) -> Case:
    if case.scene.has_feedback and not case.scene.steps:
        return replace(case, scene=replace(case.scene, steps=_STEPS))
    return case


def _overrides(defines: Mapping[str, object]) -> Overrides:
    return {
        name: ("1" if value else None) if isinstance(value, bool) else str(value)
        for name, value in defines.items()
    }
