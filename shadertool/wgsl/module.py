"""Takes the stages of a program through the lowerings, and joins them into one module."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from shadertool.errors import ShaderError
from shadertool.glsl import nodes as n
from shadertool.glsl.check.constants import initial_values
from shadertool.glsl.code import Code
from shadertool.glsl.dialects.dialect import DIALECTS, GLSL_330, Dialect
from shadertool.glsl.dialects.types import Stage
from shadertool.glsl.environment import Environment
from shadertool.glsl.nodes import Value, Variable
from shadertool.glsl.variants import compile_variant
from shadertool.project.completeness import require_all_of_it
from shadertool.project.flatten import flatten
from shadertool.project.program import Program, Shader
from shadertool.rendering.module_interface import Binding, BufferMember, Location, ModuleInterface
from shadertool.source.diagnostic import LimitExceeded
from shadertool.source.excerpt import Excerpt
from shadertool.source.spelling import respelt
from shadertool.source.text import Edit
from shadertool.support.templating import Templates
from shadertool.transform.interface import Rename
from shadertool.transform.pipeline import PortedShader, port_stages
from shadertool.wgsl import tree
from shadertool.wgsl.layout import size_of
from shadertool.wgsl.naming import Named, Names, choose_names, symbol_of
from shadertool.wgsl.passes.declarations import declare_at_first_assignment
from shadertool.wgsl.passes.entry_points import make_entry_points
from shadertool.wgsl.passes.uniforms import UniformBuffer, gather_uniforms
from shadertool.wgsl.plan import LOWERINGS
from shadertool.wgsl.printer import Printer
from shadertool.wgsl.stage_tree import INTO_TEXTURE, StageTree
from shadertool.wgsl.words import type_name

_DERIVATIVES = frozenset(
    "dpdx dpdy fwidth textureSample textureSampleBias textureSampleCompare".split()
)
# A host may lift these rules, as one that unrolls loops does, and WGSL has none of them.
_OF_WEBGL_ONLY = ("loop-form", "index-form", "missing-precision")


class Module(NamedTuple):
    text: str
    interface: ModuleInterface
    renames: list[Rename]
    notes: list[str]
    initial_values: dict[str, Value]  # that uniforms were declared with
    spellings: dict[str, str]  # the names that its GLSL got on the way through 3.30
    undefined: list[str]  # what it does that GLSL leaves undefined, each with its line


def port_to_wgsl(program: Program, templates: Templates, is_pass: bool = False) -> Module:
    """A pass is drawn into a texture. Raises ShaderError for something that WebGPU lacks."""
    # Other desktop GLSL goes by way of 3.30 core, whose passes declare its fixed-function inputs.
    others = [each for each in program.shaders if each.analysis.dialect not in DIALECTS.values()]
    ports = port_stages(program, others, "330", templates)
    stages = [_stage_of(each, ports.get(each), is_pass) for each in program.shaders]
    spellings = {old: new for port in ports.values() for old, new in port.spellings.items()}
    return write_module(stages, templates, (), spellings)


def _stage_of(shader: Shader, port: PortedShader | None, is_pass: bool) -> StageTree:
    require_all_of_it(shader)
    tab = shader.snippet.tab
    is_pass = is_pass or (tab is not None and tab.kind != "image")
    if port and port.excerpt:
        macros = "".join(f"#define {name} {value}\n" for name, value in port.macros)
        text = port.excerpt.rewritten([Edit(0, 0, macros)])
        return stage_tree(text, shader.stage, GLSL_330, is_pass)
    return stage_tree(flatten(shader).excerpt, shader.stage, shader.environment.dialect, is_pass)


def stage_tree(text: Excerpt, stage: Stage, dialect: Dialect, is_pass: bool = False) -> StageTree:
    """For a shader that stands alone."""
    try:
        variant = compile_variant(
            Code(text), Environment(stage, dialect, above_version="comments"), {}
        )
    except LimitExceeded as error:
        raise ShaderError(error.diagnostic.message) from None
    for each in variant.stream.diagnostics:
        if each.rule not in _OF_WEBGL_ONLY:
            raise ShaderError(f"{each.message} ({each.span.file.path}:{each.span.line})")
    if not variant.model.main:
        raise ShaderError("it has no `main`")
    return StageTree(variant, is_pass)


def write_module(
    stages: list[StageTree],
    templates: Templates,
    varyings: Sequence[Location] = (),
    spellings: dict[str, str] | None = None,
) -> Module:
    """`varyings` are those of another module, whose other stage this one is."""
    old_names = {new: old for old, new in (spellings or {}).items()}
    as_written = partial(respelt, spellings=old_names)
    values = {as_written(k): value for s in stages for k, value in initial_values(s.model).items()}
    for stage in stages:
        for lower in LOWERINGS:
            lower(stage)
    interface = ModuleInterface()
    make_entry_points(stages, interface, {each.name: each for each in varyings})
    buffers = gather_uniforms(stages)
    for stage in stages:
        declare_at_first_assignment(stage)
    resources = _number_resources(stages)
    wanted = {name: each for stage in stages for name, each in sorted(stage.helpers.items())}
    helpers = [
        templates.render("helpers.wgsl", helper=kind, **values) for kind, values in wanted.values()
    ]
    names, repeated = _agree_on_names(stages, set(re.findall(r"(\w+)[(<]", "".join(helpers))))
    texts: list[str] = []
    for stage in stages:
        texts.append(
            Printer(stage, names, stage.remarks).text(stage.items, repeated, "".join(texts))
        )
        interface.entry_points[stage.stage] = names[symbol_of(stage.main)]
    mentions = {
        each.stage: {node.variable for node in tree.expressions_in(each.items)} for each in stages
    }
    interface.bindings = [_binding(each, names, buffers, mentions) for each in resources]
    if any(INTO_TEXTURE in each for each in mentions.values()):
        interface.overrides.append(INTO_TEXTURE.name)
    members = (member for each in interface.bindings for member in each.members)
    named: list[Binding | BufferMember | Location] = [
        *interface.bindings,
        *members,
        *interface.attributes,
    ]
    for each in named:
        each.original = as_written(each.original)
    renames = _renames(interface)
    header = templates.render(
        "header.wgsl",
        has_derivatives_in_branches=any(map(_may_branch_around_derivatives, stages)),
        is_pass=bool(interface.overrides),
        renames=renames,
    )
    text = "\n".join(filter(None, [header, *texts, *helpers]))
    notes = list(dict.fromkeys(each for stage in stages for each in stage.notes))
    undefined = [each for stage in stages for each in stage.undefined]
    return Module(text, interface, renames, notes, values, spellings or {}, undefined)


def _number_resources(stages: list[StageTree]) -> list[list[tree.Resource]]:
    """The resources of each binding, buffers first. Both stages may declare one texture."""
    found: dict[tuple[str, str], list[tree.Resource]] = {}
    every = [each for stage in stages for each in stage.items if isinstance(each, tree.Resource)]
    for each in sorted(every, key=lambda each: each.variable.type.base == "sampler"):
        found.setdefault((each.original, each.variable.type.name), []).append(each)
    for number, same in enumerate(found.values()):
        for each in same:
            each.binding = number
    return list(found.values())


def _agree_on_names(
    stages: list[StageTree], in_helpers: set[str]
) -> tuple[Names, set[n.Statement]]:
    """The names, and the fragment stage's declarations that the vertex stage has word for word."""
    apart: set[Named] = set()
    while True:
        names = choose_names(stages, in_helpers, apart)
        if len(stages) == 1:
            return names, set()
        vertex, fragment = (
            {names[symbol_of(each)]: each for each in stage.items} for stage in stages
        )
        repeated = set()
        for name in vertex.keys() & fragment.keys():
            codes = {
                Printer(s, names, None).text([own[name]])
                for s, own in zip(stages, (vertex, fragment), strict=True)
            }
            if len(codes) == 1:
                repeated.add(fragment[name])
            else:
                apart.add(symbol_of(fragment[name]))
        if len(repeated) == len(vertex.keys() & fragment.keys()):
            return names, repeated


def _binding(
    same: list[tree.Resource],
    names: Names,
    buffers: Mapping[Variable, UniformBuffer],
    mentions: Mapping[Stage, set[Variable | None]],
) -> Binding:
    variable, number, original = same[0].variable, same[0].binding, same[0].original
    stages: list[str] = [
        stage for stage, used in mentions.items() if any(e.variable in used for e in same)
    ]
    described = names[variable], original, type_name(variable.type, names.__getitem__), stages
    if variable in buffers:
        return Binding(
            0, number, "buffer", *described, size_of(variable.type), buffers[variable].members()
        )
    return Binding(
        0, number, "sampler" if variable.type.name.startswith("sampler") else "texture", *described
    )


def _renames(interface: ModuleInterface) -> list[Rename]:
    named: list[tuple[str, str, str]] = [
        ("attribute", e.original, e.name) for e in interface.attributes
    ]
    for each in interface.bindings:
        named += [("uniform", each.original, each.name)] if each.kind == "texture" else []
        named += [("uniform", member.original, member.name) for member in each.members]
    return [Rename(*each) for each in named if each[1] and each[1] != each[2]]


def _may_branch_around_derivatives(stage: StageTree) -> bool:
    nodes = list(tree.expressions_in(stage.items))
    if not any(isinstance(node, n.Call) and node.name in _DERIVATIVES for node in nodes):
        return False
    branches = (
        isinstance(each, (n.If, n.Loop, n.Switch)) for each in tree.statements_in(stage.items)
    )
    return any(branches) or any(node.operator in ("&&", "||") for node in nodes)
