"""Draws a variable, as it is after one line."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from shadertool import limits
from shadertool.debugging.instrumenting import Instrumenter, instrumented
from shadertool.debugging.places import SourceLine, line_of
from shadertool.debugging.tracing import inspect
from shadertool.errors import ConfigError
from shadertool.extract.tabs import tab_name
from shadertool.fixes.fixed_source import FixedSource
from shadertool.glsl import nodes as n
from shadertool.glsl.dialects.types import Type, swizzle_type
from shadertool.glsl.dialects.words import PRECISIONS
from shadertool.glsl.nodes import Variable
from shadertool.rendering.drawing import Floats, Inspection
from shadertool.rendering.pictures import Mask
from shadertool.scenes.drawings import original_drawing
from shadertool.scenes.job import RenderJob
from shadertool.source.spelling import did_you_mean

_NAME = re.compile(r"([A-Za-z_]\w*)((?:\.[A-Za-z_]\w*|\[\d+\])*)", re.ASCII)


class ShownVariable(NamedTuple):
    values: Floats  # row from the top, column, RGB
    reached: Mask  # the pixels in which the line ran
    type: Type


class _Gap(NamedTuple):
    """A place between statements."""

    token: int  # the one before it
    is_in_a_block: bool
    statement: n.Statement  # that it follows, or for a jump precedes, or the block that it opens


def show(
    job: RenderJob, pass_name: str, face: int, name: str, line: int, path: str | None, phone: bool
) -> ShownVariable:
    """If the line runs several times, the last value counts."""
    job.drawing(original_drawing)  # which raises if it has errors
    fixed, program = job.parts[pass_name]
    if not program.fragment:
        raise ConfigError(
            "--show draws a fragment shader's variables; trace a vertex with --vertex"
        )
    tab = program.fragment.snippet.tab
    own = tab.title if tab and tab.channels is not None else program.fragment.file.path
    place, types = SourceLine(path or own, line), []

    def instrument(stage: Instrumenter) -> None:
        if stage.stage == "fragment":
            types.append(_keep_variable(stage, fixed, name, place))
            _show_it_at_the_end(stage)

    with limits.deep_recursion():
        copy = instrumented(program, instrument, phone)
    copy = copy._replace(interface=copy.interface._replace(output_bases={}))
    (plane,) = inspect(job, Inspection(pass_name, copy, face), phone).planes
    reached = plane[..., 3] > 0
    # With antialiasing, a pixel on an edge has only a part of its samples.
    return ShownVariable(
        plane[..., :3] / np.where(reached, plane[..., 3], 1)[..., None], reached, types[0]
    )


def _keep_variable(stage: Instrumenter, fixed: FixedSource, name: str, place: SourceLine) -> Type:
    model, parts = stage.model, _NAME.fullmatch(name.replace(" ", ""))
    if not parts:
        raise ConfigError(f"`{name}` is not a variable, or a part of one such as `hit.normal.x`")

    def is_there(first: int, last: int) -> bool:
        start, end = (line_of(fixed, model, each) for each in (first, last))
        if start.in_tab and end.in_tab:
            is_the_tab = tab_name(end.in_tab[0]) == tab_name(place.path)
            return model.own(last) and is_the_tab and start.in_tab[1] <= place.line <= end.in_tab[1]
        is_the_file = os.path.realpath(end.path) == os.path.realpath(place.path)
        return model.own(last) and is_the_file and start.line <= place.line <= end.line

    every = [each for function in stage.functions() for each in _gaps(function)]
    gaps = [each for each in every if is_there(each.token, each.token)] or [
        each
        for each in every
        if isinstance(each.statement, n.Declaration | n.ExpressionStatement | n.Jump)
        and is_there(each.statement.first, each.statement.last)
    ]
    if not gaps:
        raise ConfigError(f"{place} has no statement that the fragment shader runs")
    found = [(gap, each) for gap in gaps if (each := _visible(stage, gap).get(parts[1]))]
    if not found:
        hint = did_you_mean(parts[1], _visible(stage, gaps[-1]))
        raise ConfigError(f"there is no variable `{parts[1]}` after {place}{hint}")
    variable = found[-1][1]
    type = _type_of_part(variable, parts[2])
    stage.define("state", "vec4 shadertool_shown = vec4(0.0); bool shadertool_is_gone = false;")
    channels = "vec3(a, 0.0)" if type.length == 2 else "vec3(a)"
    keeping = f"if (!shadertool_is_gone) shadertool_shown = vec4({channels}, 1.0);"
    spelt = variable.name if variable.is_builtin else stage.texts[variable.at]
    code = f"{stage.define('keep', f'void $({type} a) {{ {keeping} }}')}({spelt}{parts[2]});"
    for (token, is_in_a_block, statement), _ in (each for each in found if each[1] is variable):
        opening, closing = ("", "") if is_in_a_block else ("{", "}")
        if isinstance(statement, n.Jump):
            stage.surround(statement.first, token, f"{{ {code}", "}")
        else:
            stage.surround(statement.first, token, opening, code + closing)
    return type


def _gaps(function: n.Function) -> Iterator[_Gap]:
    """Outer ones come first. There is none in a loop's header, or before a first `case`."""
    statements = list(n.substatements(function))[1:]
    in_blocks = {
        each for block in statements if isinstance(block, n.Block) for each in block.statements
    }
    in_headers = {each.body for each in statements if isinstance(each, n.Switch)} | {
        each.start for each in statements if isinstance(each, n.Loop)
    }
    for each in (each for each in statements if each not in in_headers):
        if isinstance(each, n.Block):
            yield _Gap(each.first, True, each)
        if each is not function.body:
            yield _Gap(each.last, each in in_blocks, each)


def _visible(stage: Instrumenter, gap: _Gap) -> dict[str, Variable]:
    token = gap.token
    ended = [
        each
        for top in stage.model.tree
        for each in n.substatements(top)
        if isinstance(each, n.Block | n.Loop | n.Function) and each.last <= token
        if not each.first < gap.statement.first <= each.last
    ]
    declared = sorted((e for e in stage.model.variables if e.at <= token), key=lambda e: e.at)
    alive = [e for e in declared if not any(scope.first <= e.at <= scope.last for scope in ended)]
    return {each.name: each for each in (*stage.model.builtins.values(), *alive)}


def _type_of_part(variable: Variable, selectors: str) -> Type:
    type, name = variable.type, variable.name
    for selector in re.findall(r"\.\w+|\[\d+\]", selectors):
        if selector.startswith("["):
            part = type.element if int(selector[1:-1]) < type.length else None
        elif field := type.fields.get(selector[1:]):
            part = field.type
        else:
            part = swizzle_type(type, selector[1:])
        if part is None:
            raise ConfigError(f"`{name}` is a {type}, which has no `{selector}`")
        type, name = part, name + selector
    if not (type.is_scalar or type.is_vector):
        example = f"{name}.{next(iter(type.fields))}" if type.fields else f"{name}[0]"
        advice = "" if type.base == "sampler" else f"; name a part of it, such as `{example}`"
        raise ConfigError(f"`{name}` is a {type}, which cannot be drawn{advice}")
    return type


def _show_it_at_the_end(stage: Instrumenter) -> None:
    """The shader's own outputs become globals, and a `discard` only stops the watching."""
    model, texts = stage.model, stage.texts
    for jump in model.jumps:
        if jump.keyword == "discard":
            texts[jump.first] = "shadertool_is_gone = true"
    for output in model.stored_as("output"):
        if output.declaration:
            for at in range(output.declaration.first, output.declaration.type.at):
                texts[at] = texts[at] if texts[at] in PRECISIONS else ""
    built_in = {"gl_FragColor": "gl_FragColor", "gl_FragData": "gl_FragData[0]"}
    mentioned = [place for name, place in built_in.items() if name in model.builtins]
    colour = mentioned[0] if mentioned else stage.define("result", "out vec4 $;")
    stage.closing = f"if (shadertool_shown.a == 0.0) discard; {colour} = shadertool_shown;"
