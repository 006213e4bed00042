"""One case of one program, ready to be drawn: for `render`, `test` and the proof of a port."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

from shadertool import limits
from shadertool.errors import ConfigError, RenderError, ShaderError
from shadertool.fixes.fixed_source import FixedSource, load_fixed
from shadertool.glsl.dialects.words import VERSIONS, DrawnTarget, Target
from shadertool.hosts.options import Options, StatedPair, StatedStage
from shadertool.project.config import define_texts
from shadertool.project.program import Program
from shadertool.project.walking import Entry
from shadertool.rendering import loop_probe, pictures
from shadertool.rendering.drawing import Drawing, Floats, Frame, Refused
from shadertool.rendering.pictures import Pixels
from shadertool.rendering.renderer import renderer, webgpu_renderer
from shadertool.rendering.scene import Case
from shadertool.rendering.scene_files import files_in
from shadertool.scenes import drawings, scenes
from shadertool.scenes.driver_texts import version_of
from shadertool.scenes.interface import ColourOutput, colour_outputs
from shadertool.scenes.long_loops import with_loop_probe
from shadertool.scenes.numbered import is_numbered, names_in_release_0_1
from shadertool.source.finding import Finding
from shadertool.source.spelling import did_you_mean, plural
from shadertool.support.templating import Templates, templates
from shadertool.transform.pipeline import port_program

# Makes the drawing of one program, or of its port, such as `drawings.original_drawing`.
Make = Callable[[Program, list[Case]], Drawing]


class HasErrors(ShaderError):
    """A program cannot be drawn. This has its findings, and the text that they refer to."""

    def __init__(self, findings: list[Finding], texts: Mapping[str, str]) -> None:
        first = findings[0]
        super().__init__(f"{first.path}:{first.line}:{first.column}: {first.message}", findings)
        self.texts = texts


class SceneProgram(NamedTuple):
    """A program of the scene, under the defines that it has there."""

    fixed: FixedSource
    program: Program


@dataclass(eq=False, repr=False)
class RenderJob:
    fixed: FixedSource
    program: Program
    case: Case
    options: Options
    _sources: dict[object, FixedSource] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return f"{self.program_label} [{self.case.name}]" if self.case.name else self.program_label

    @property
    def program_label(self) -> str:
        path = self.program.shaders[-1].file.path
        has_several = len(self.fixed.programs) > 1 and not self.is_project
        return f"{path} ({self.program.name})" if has_several else path

    @property
    def is_project(self) -> bool:
        """Whether it is the Image tab of the only Shadertoy project in its file."""
        own = self.program.shaders[-1].snippet.tab
        tabs = (each.shaders[-1].snippet.tab for each in self.fixed.loaded.programs)
        return own is not None and [tab for tab in tabs if tab and tab.kind == "image"] == [own]

    @property
    def is_only_a_pass(self) -> bool:
        """Whether its scene is really another program's, in which it draws into a target."""
        if tab := self.program.shaders[-1].snippet.tab:
            return tab.kind != "image"
        passes = self.case.scene.passes.values()
        named = [each.program for each in passes if each.program and not each.file]
        if not any(_answers_to(self.fixed, self.program, name) for name in named):
            return False
        return not all(
            any(_answers_to(self.fixed, each, name) for name in named)
            for each in self.fixed.programs
        )

    @property
    def files_read(self) -> list[str]:
        """The files that are known so far. After drawing, that is all of them."""
        sources = [self.fixed, *self._sources.values()]
        shaders = [path for each in sources for path in each.workspace.files_read]
        return [*shaders, *files_in(self.case.scene)]

    @property
    def repairs(self) -> list[str]:
        """A note for each file of the scene that is not drawn as it is stored."""
        fixes = {each[:3]: each for part in self.parts.values() for each in part.fixed.fixes}
        return [
            f"{path}: drawn with {plural(count, 'fault')} repaired; `check --fix` repairs the file"
            for path, count in Counter(each.path for each in fixes.values()).items()
        ]

    @cached_property
    def parts(self) -> dict[str, SceneProgram]:
        """The program of each pass, by its name, and under "" that of the picture."""
        scene = self.case.scene
        found = {"": self._part(None, None, scene.defines, "")}
        for name, each in scene.passes.items():
            found[name] = self._part(each.file, each.program, scene.defines | each.defines, name)
        return found

    @cached_property
    def outputs(self) -> dict[int, ColourOutput]:
        """The colour outputs by location. The first is the picture."""
        shader = None if self.case.scene.show else self.parts[""].program.fragment
        return colour_outputs(shader, {}) or {0: ColourOutput("gl_FragColor", "float")}

    def planes(self, frame: Frame) -> dict[int, Floats]:
        """The channels that count in each colour output. Only the picture may go without alpha."""
        found = {location: frame.planes[location] for location in self.outputs}
        if not self.case.scene.alpha:
            found[min(found)] = found[min(found)][..., :3]
        return found

    def picture(self, frame: Frame) -> Pixels:
        return pictures.quantised(self.planes(frame)[min(self.outputs)])

    def drawing(self, make: Make, cases: list[Case] | None = None) -> Drawing:
        """The whole scene. `cases` are variants of the job's own, such as an animation's frames."""
        parts = self.parts
        errors = [each for part in parts.values() for each in part.fixed.errors(part.program)]
        if errors:
            overlays = [part.fixed.workspace.overlay for part in parts.values()]
            texts = {path: text for each in overlays for path, text in each.items()}
            raise HasErrors(list(dict.fromkeys(errors)), texts)
        programs = dict.fromkeys(part.program for part in parts.values())
        with limits.deep_recursion():
            made = {each: make(each, cases or [self.case]) for each in programs}
        passes = {
            name: made[each.program]._replace(cases=[]) for name, each in parts.items() if name
        }
        main = made[parts[""].program]
        return main._replace(passes=passes, buffers=max(main.buffers, max(self.outputs) + 1))

    def draw(self, target: DrawnTarget | None = None, phone: bool = False) -> list[Frame]:
        return list(self.frames(target, phone))

    def frames(
        self,
        target: DrawnTarget | None = None,
        phone: bool = False,
        cases: list[Case] | None = None,
    ) -> Iterator[Frame]:
        if target == "wgsl":
            return self._frames_on_webgpu(cases)
        if target and any(_needs_port(each.program, target) for each in self.parts.values()):
            drawing = self.drawing(partial(_as_port, target, phone), cases)
            return renderer(like_a_browser=False).frames(drawing)
        try:
            return begun(self.drawing(partial(_as_port, None, phone), cases))
        except Refused as refusal:
            # Mesa lacks one of WebGL's extensions, and macOS has no ES dialect: a port stands in.
            for fallback in ("300es", "330"):
                if any(_needs_port(each.program, fallback) for each in self.parts.values()):
                    with suppress(Refused, ShaderError):
                        return begun(self.drawing(partial(_as_port, fallback, phone), cases))
            raise RenderError(f"the driver refuses it: {refusal}") from None

    def drawing_in_wgsl(self, own_templates: Templates, cases: list[Case] | None) -> Drawing:
        """As `drawing`, with the modules that `port` writes for the picture and for each pass."""
        from shadertool.scenes.modules import module_drawing
        from shadertool.wgsl.module import port_to_wgsl

        def make(program: Program, cases: list[Case], is_pass: bool = False) -> Drawing:
            module = port_to_wgsl(program, own_templates, is_pass)
            return module_drawing(program, module, cases, is_pass)

        drawing = self.drawing(make, cases)
        with limits.deep_recursion():
            passes = {name: make(self.parts[name].program, [], True) for name in drawing.passes}
        return drawing._replace(passes=passes)

    def _frames_on_webgpu(self, cases: list[Case] | None) -> Iterator[Frame]:
        """wgpu may draw through the same driver, and only the original can tell of a cut loop."""
        webgpu, drawing = webgpu_renderer(), self.drawing_in_wgsl(templates(), cases)
        cut_off: tuple[str, ...] = ()
        if "llvmpipe" in webgpu.name:
            with suppress(RenderError, ShaderError):
                original = self.drawing(partial(_as_port, None, False), cases)
                if any(each.loop_probe for each in (original, *original.passes.values())):
                    cut_off = max((each.cut_off for each in renderer().frames(original)), key=len)
        return (each._replace(cut_off=cut_off) for each in webgpu.frames(drawing))

    def cut_off_loops(self, frame: Frame) -> str:
        """Where the renderer ended a loop early, unless the scene allows that."""
        if not frame.cut_off or self.case.scene.allow_cut_loops:
            return ""
        where = " and ".join(f"the pass `{e}`" if e else "the shader" for e in frame.cut_off)
        return (
            f"the renderer cut off a loop in {where}, so the picture is not a browser's: it allows"
            f" {loop_probe.MOST_ROUNDS:,} rounds for all the loops of a pixel or a vertex. Make"
            " the loop end sooner, or set `allow-cut-loops = true` in the scene file"
        )

    def not_numbers(self, frame: Frame) -> str:
        """Where an output or a target has NaN or infinity."""
        for location, plane in self.planes(frame).items():
            if found := pictures.not_numbers(plane):
                is_only = len(self.outputs) == 1
                return found if is_only else f"{found}, in `{self.outputs[location].name}`"
        for target, found in frame.nan_in_targets.items():
            return f"{found}, in the target `{target}`"
        return ""

    def _part(
        self, path: str | None, name: str | None, defines: Mapping[str, Any], pass_name: str
    ) -> SceneProgram:
        own = self.program.shaders[-1].file.path
        is_own_file = path is None or os.path.abspath(path) == os.path.abspath(own)
        fixed = self._source(None if is_own_file else path, defines)
        if name is None and is_own_file and not self.case.scene.vertex:
            name = self.program.name
        if found := program_called(fixed, fixed.programs, name):
            return SceneProgram(fixed, found)
        where = f"{self.case.source}: `passes.{pass_name}`: {fixed.entry.path}"
        if name is None or not fixed.programs:
            raise ConfigError(f"{where} holds no whole shader")
        known = [each.name for each in fixed.programs]
        raise ConfigError(f"{where} has no program `{name}`{did_you_mean(name, known)}")

    def _paired_with(self, vertex: str, options: Options) -> tuple[Entry, Options]:
        own = self.program.shaders[-1]
        if own.snippet.kind != "file" or own.stage == "vertex":
            raise ConfigError(f"{self.case.source}: `vertex` is only for a fragment shader's file")
        if not os.path.isfile(vertex):
            raise ConfigError(f"{self.case.source}: `vertex` names {vertex}, which is not there")
        pair = StatedPair(*(StatedStage(os.path.abspath(each)) for each in (vertex, own.file.path)))
        return self.fixed.entry._replace(path=own.file.path), options._replace(
            pairs=(*options.pairs, pair)
        )

    def _source(self, path: str | None, defines: Mapping[str, Any]) -> FixedSource:
        vertex = None if path else self.case.scene.vertex
        if path is None and not defines and not vertex:
            return self.fixed
        key = path, repr(sorted(defines.items()))
        if key not in self._sources:
            kept = {
                name: text for name, text in self.options.defines.items() if name not in defines
            }
            texts = kept | define_texts(defines, f"{self.case.source}: ")
            entry = Entry(os.path.normpath(path), None) if path else self.fixed.entry
            options, overlay = self.options._replace(defines=texts), self.fixed.workspace.overlay
            if vertex:
                entry, options = self._paired_with(vertex, options)
            self._sources[key] = load_fixed(entry, options, overlay, self.fixed.repair)
            if path is None:
                self._sources[key].wanted.update(self.fixed.wanted)
        return self._sources[key]


def free_names(fixed: FixedSource, program: Program, numbered: list[str]) -> list[str]:
    """The names, given or its own, that no other program of the file has."""
    others = [each for each in fixed.programs if each.name != program.name]
    taken = {name for each in others for name in (each.name, each.lasting_name)}
    return [name for name in (*numbered, *program.other_names) if name not in taken]


def render_jobs(
    fixed: FixedSource,
    program: Program,
    options: Options,
    flags: Mapping[str, Any],
    scene: str | None = None,
) -> Iterator[RenderJob]:
    """One for each case of the program's scene."""
    numbered = names_in_release_0_1(fixed, program) if scenes.has_numbered_one(program) else []
    names = free_names(fixed, program, numbered)
    for case in scenes.cases_of(program, flags, scene, options, names):
        yield RenderJob(fixed, program, case, options)


def program_called(fixed: FixedSource, programs: list[Program], name: str | None) -> Program | None:
    """The program with this name, or else the first. A Shadertoy tab goes by `buffer-a` too."""
    if name is None:
        return next(iter(programs), None)
    return next(
        chain(
            (each for each in programs if each.name == name),
            (each for each in programs if _answers_to(fixed, each, name)),
            (e for e in programs if (tab := e.shaders[-1].snippet.tab) and tab.name == name),
        ),
        None,
    )


def _answers_to(fixed: FixedSource, program: Program, name: str) -> bool:
    if program.answers_to(name):
        return True
    return is_numbered(name) and name in names_in_release_0_1(fixed, program)


def chosen(found: list[RenderJob], program: str | None, case: str | None) -> list[RenderJob]:
    """The one that was asked for, or else the first; none if there is none."""
    if not found:
        return []
    programs = [each.program for each in sorted(found, key=lambda job: job.is_only_a_pass)]
    wanted = program_called(found[0].fixed, programs, program or None)
    if wanted is None:
        names = {each.name for each in programs}
        raise ConfigError(f"there is no program `{program}`{did_you_mean(program or '', names)}")
    found = [each for each in found if each.program is wanted]
    cases = [each.case.name for each in found]
    if case and case not in cases:
        raise ConfigError(f"there is no case `{case}`{did_you_mean(case, filter(None, cases))}")
    return [each for each in found if not case or each.case.name == case][:1]


def begun(drawing: Drawing) -> Iterator[Frame]:
    """Its frames, once the first one shows that the driver takes it."""
    frames = renderer().frames(drawing)
    return chain([next(frames)], frames)


def _needs_port(program: Program, target: Target) -> bool:
    version = VERSIONS[target].removesuffix(" core")
    return any(each.analysis.dialect and version_of(each) != version for each in program.shaders)


def _as_port(target: Target | None, phone: bool, program: Program, cases: list[Case]) -> Drawing:
    """The drawing of the port. With no target, or one that it has reached, of the original."""
    versions = {version_of(shader) for shader in program.shaders}
    if len(versions) > 1 and not all(
        each.environment.dialect.is_desktop for each in program.shaders
    ):
        listed = " and ".join(sorted(versions))
        raise ShaderError(f"its two stages have different versions, {listed}")
    if target and _needs_port(program, target):
        ports = port_program(program, target, templates())
        drawing = drawings.port_drawing(program, ports, target, cases, phone)
    else:
        drawing = drawings.original_drawing(program, cases, phone)
    return drawing if phone else with_loop_probe(drawing, program, {})
