"""GLSL's inputs and outputs are globals. WGSL's are the parameters and the result of `main`."""

from collections.abc import Iterator, Mapping
from copy import copy
from itertools import count
from typing import NamedTuple

from shadertool.glsl import nodes as n
from shadertool.glsl.dialects.builtins import DRAW_BUFFERS
from shadertool.glsl.dialects.types import BOOL, FLOAT, INT, UINT, VECTORS, VOID, Field, Type
from shadertool.glsl.nodes import Variable
from shadertool.rendering.module_interface import Location, ModuleInterface
from shadertool.transform.passes.colour_builtins import written_buffers
from shadertool.wgsl import tree
from shadertool.wgsl.passes.control_flow import ends_in
from shadertool.wgsl.stage_tree import INTO_TEXTURE, StageTree
from shadertool.wgsl.words import field_names, type_name, unused

VEC4 = VECTORS["float"][4]
# WGSL's name and type for each of GLSL's, and what the variable is called if it needs one.
_BUILT_IN_INPUTS = {
    "gl_FragCoord": ("position", VEC4, "fragCoord"),
    "gl_FrontFacing": ("front_facing", BOOL, "frontFacing"),
    "gl_VertexID": ("vertex_index", UINT, "vertexID"),
    "gl_InstanceID": ("instance_index", UINT, "instanceID"),
}
_BUILT_IN_OUTPUTS = {
    "gl_Position": "clipPosition",
    "gl_FragColor": "fragColor",
    "gl_FragData": "fragData",
    "gl_FragDepth": "fragDepth",
    "gl_FragDepthEXT": "fragDepth",
}
_LACKING = {
    "gl_PointSize": "point sizes",
    "gl_PointCoord": "point sizes, and so no `gl_PointCoord`",
}
_DEPTH_RANGE = {"near": 0, "far": 1, "diff": 1}
_MOST_VARYINGS, _DRAW_BUFFERS = 16, 8


def replace_builtin_constants(stage: StageTree) -> None:
    """It also refuses the built-in variables that WebGPU lacks."""

    def rewrite(node: n.Expression) -> n.Expression:
        if isinstance(node, n.Member) and n.ungrouped(node.base).name == "gl_DepthRange":
            return tree.literal(FLOAT, [_DEPTH_RANGE[node.name]])
        if node.variable and node.variable.is_builtin and node.variable.value:
            return tree.literal(node.type, node.variable.value)
        return node

    if stage.model.builtins:
        stage.rewrite(rewrite)
    for node in tree.expressions_in(stage.items):
        if node.variable and node.variable.is_builtin:
            if node.name not in _BUILT_IN_INPUTS and node.name not in _BUILT_IN_OUTPUTS:
                what = _LACKING.get(node.name, f"`{node.name}`")
                raise stage.refusal(node.at, f"WebGPU has no {what}")


class _Part(NamedTuple):
    """What takes one location: a variable, or a column, an element or a field of one."""

    key: str  # the same in both stages
    original: str
    place: n.Expression


def _parts(variable: Variable) -> list[_Part]:
    def inside(part: _Part) -> Iterator[_Part]:
        type = part.place.type
        if type.is_scalar or type.is_vector:
            yield part
            return
        steps = [f".{name}" for name in type.fields] or [f"[{at}]" for at in range(type.length)]
        for step, place in zip(steps, tree.parts_of(part.place), strict=True):
            yield from inside(_Part(f"{part.key}_{step.strip('.[]')}", part.original + step, place))

    is_instance = variable.type.item.base == "block"
    key = variable.block if is_instance else "_".join(filter(None, (variable.block, variable.name)))
    return list(inside(_Part(key or "", variable.name, tree.name_of(variable))))


def _assembled(type: Type, parts: Iterator[n.Expression]) -> n.Expression:
    if type.is_scalar or type.is_vector:
        return next(parts)
    types = [each.type for each in type.fields.values()] or [type.element or type] * type.length
    return tree.construct(type, [_assembled(each, parts) for each in types])


def _interpolation(variable: Variable) -> str:
    words = dict(variable.declaration.type.qualifiers).values() if variable.declaration else ()
    if variable.interpolation == "flat" or variable.type.item.base in ("int", "uint"):
        return "flat"
    kind = "linear" if variable.interpolation == "noperspective" else "perspective"
    sampling = next((f", {each}" for each in ("centroid", "sample") if each in words), "")
    return "" if kind + sampling == "perspective" else kind + sampling


class _Passed:
    """A struct of inputs or outputs."""

    def __init__(self, name: str, listed: list[Location]) -> None:
        self.struct = tree.Struct(tree.struct_type(name, {}))
        self.type, self._listed = self.struct.type, listed

    def add_builtin(self, name: str, wanted: str, type: Type, before: str = "") -> str:
        key = unused(wanted, self.type.fields)
        self.type.fields = {key: Field(type, None)} | self.type.fields
        self.struct.notes[key] = tree.MemberNotes(f"{before}@builtin({name}) ")
        return key

    def add(
        self, part: _Part, variable: Variable, type: Type, location: int, how: str = ""
    ) -> None:
        self.type.fields[part.key] = Field(type, None)
        attributes = f"@location({location}) " + (f"@interpolate({how}) " if how else "")
        self.struct.notes[part.key] = tree.MemberNotes(attributes)
        name = field_names(self.type)[part.key]
        self._listed.append(
            Location(location, name, part.original, type_name(type), variable.type.name, how)
        )


def make_entry_points(
    stages: list[StageTree], interface: ModuleInterface, given: Mapping[str, Location]
) -> None:
    """`given` has the varyings of another module that this one has to fit, by their names."""
    varyings = _Passed("Varyings", interface.varyings)
    first = stages[0]
    location = max((each.location + 1 for each in given.values()), default=0)
    for variable in filter(first.model.is_varying, first.model.variables):
        for part in _parts(variable):
            # A fragment stage must not ask for more than it gets.
            if first.stage == "vertex" or variable.uses:
                other = given.get(part.key) or given.get(f"{part.key}_")
                how = other.interpolate if other else _interpolation(variable)
                varyings.add(
                    part, variable, part.place.type, other.location if other else location, how
                )
            location += 1
    if len(interface.varyings) > _MOST_VARYINGS:
        first.notes.append(
            f"its varyings take more than the {_MOST_VARYINGS} locations that WebGPU promises"
        )
    if any(each.interpolate == "flat" for each in interface.varyings):
        first.notes.append(
            "WebGPU takes a `flat` varying from the first vertex of a triangle, and WebGL from the"
            " last: where they differ, start each triangle at its last vertex"
        )
    position = ""
    if first.stage == "vertex":
        is_invariant = any(each.type.name == "gl_Position" for each in first.model.invariants)
        is_invariant = is_invariant or first.variant.preprocessor.invariant_all
        position = varyings.add_builtin("position", "position", VEC4, "@invariant " * is_invariant)
    for stage in stages:
        entry = _EntryPoint(stage)
        if stage.stage == "vertex":
            entry.take_attributes(_Passed("VertexInput", interface.attributes))
            entry.give_varyings(varyings, position)
        else:
            entry.take_varyings(varyings, position, is_first=stage is first)
            entry.give_colours(_Passed("FragmentOutput", interface.outputs))
        entry.finish(f"{stage.stage}_main" if len(stages) > 1 else "main")


class _EntryPoint:
    """What only `main` mentions lives in `main`. The rest are private globals, which it copies."""

    def __init__(self, stage: StageTree) -> None:
        assert stage.main.symbol
        self._stage, self._model, self._function = stage, stage.model, stage.main.symbol
        others: list[n.Statement] = [each for each in stage.functions if each is not stage.main]
        self._outside = {node.variable for node in tree.expressions_in(others)}
        self._builtins = {name: each for name, each in stage.model.builtins.items() if each.uses}
        self._replaced: dict[Variable | None, n.Expression] = {}
        self._privates: list[n.Statement] = []
        self._start: list[n.Statement] = []
        self._end: list[n.Statement] = []
        self._result: n.Expression | None = None

    def take_attributes(self, passed: _Passed) -> None:
        """One that is not used is left out, so that no buffer is needed for it, as in WebGL."""
        variables = [each for each in self._model.stored_as("input") if each.uses]
        for variable, parts in self._located(variables):
            for location, part in parts:
                passed.add(part, variable, part.place.type, location)
        self._take(passed, variables, "")
        self._declare(passed, variables)

    def take_varyings(self, passed: _Passed, position: str, is_first: bool) -> None:
        variables = [each for each in self._model.stored_as("input") if each.uses]
        for variable in variables:
            fields = passed.type.fields
            if any(
                p.key not in fields or fields[p.key].type is not p.place.type
                for p in _parts(variable)
            ):
                reason = f"its vertex stage gives no {variable.type} `{variable.name}`"
                raise self._stage.refusal(variable.at, reason)
        self._take(passed, variables, position)
        if is_first:
            self._declare(passed, variables)

    def give_varyings(self, passed: _Passed, position: str) -> None:
        out, variables = self._out(passed), self._model.stored_as("output")
        self._declare(passed, variables)
        for variable in variables:
            self._give(
                variable, [(tree.member(out, part.key), part.place) for part in _parts(variable)]
            )
        clip = tree.member(out, position)
        if variable_of_clip := self._builtins.get("gl_Position"):
            self._give(variable_of_clip, [(clip, tree.name_of(variable_of_clip))])
        depth, half = tree.member(clip, "z"), tree.literal(FLOAT, [0.5])
        raised = tree.binary(depth, "+", tree.member(clip, "w"), FLOAT)
        step = tree.assign(depth, tree.binary(raised, "*", half, FLOAT))
        self._end.append(tree.Explained(step, "WebGPU's depth runs from 0 to w"))
        if self._stage.is_pass:
            row = tree.member(clip, "y")
            turned = tree.call(
                "select", FLOAT, row, tree.unary("-", row), tree.name_of(INTO_TEXTURE)
            )
            self._end.append(tree.run(tree.assign(row, turned)))

    def give_colours(self, passed: _Passed) -> None:
        builtins = self._builtins
        variables = [builtins[name] for name in ("gl_FragColor", "gl_FragData") if name in builtins]
        if data := builtins.get("gl_FragData"):
            data.type = VEC4.array(max(written_buffers(self._stage.variant), default=0) + 1)
        variables += [each for each in self._model.stored_as("output") if each.uses]
        values: dict[Variable, dict[str, n.Expression]] = {}
        for variable, parts in self._located(variables):
            for location, part in self._to_every_buffer(parts[0][1]) or parts:
                value = _widened(part.place)
                key = part.key.replace(
                    variable.name, _BUILT_IN_OUTPUTS.get(variable.name, variable.name)
                )
                passed.add(part._replace(key=key), variable, value.type, location)
                values.setdefault(variable, {})[key] = value
        if depth := builtins.get("gl_FragDepth") or builtins.get("gl_FragDepthEXT"):
            values[depth] = {passed.add_builtin("frag_depth", "depth", FLOAT): tree.name_of(depth)}
        if len(passed.type.fields) == 1 and not depth:
            ((key, self._result),) = values[variables[0]].items()
            self._stage.attributes[None] = passed.struct.notes[key].attributes
            self._keep(variables[0])
        elif values:
            out = self._out(passed)
            self._declare(passed, list(values))
            for variable, own in values.items():
                self._give(variable, [(tree.member(out, key), value) for key, value in own.items()])

    def _to_every_buffer(self, part: _Part) -> list[tuple[int, _Part]]:
        """Where gl_FragColor goes once the extension for draw buffers is on. Else nothing."""
        stream = self._stage.variant.stream
        if part.key != "gl_FragColor" or not stream.enabled(DRAW_BUFFERS, len(stream.tokens)):
            return []
        return [(at, part._replace(key=f"{part.key}_{at}")) for at in range(_DRAW_BUFFERS)]

    def finish(self, name: str) -> None:
        stage, function, body = self._stage, self._function, tree.body_of(self._stage.main)
        function.name, function.result = name, self._result.type if self._result else VOID
        if self._result:
            if not ends_in(body, "return"):
                body.append(tree.final_return(stage.main))

            def returning(each: n.Statement) -> list[n.Statement]:
                if not isinstance(each, n.Jump) or each.keyword != "return":
                    return [each]
                each.value, ending = self._result, [*map(copy, self._end), each]
                each.first, ending[0].first = n.NOWHERE, each.first
                return ending

            tree.replace_statements([stage.main], returning)
        if self._replaced:
            tree.rewrite_outermost(
                [stage.main], tree.bottom_up(lambda e: self._replaced.get(e.variable, e))
            )
        tree.body_of(stage.main)[:0] = self._start
        blocks = {each.at: each for each in self._model.blocks if each.storage != "uniform"}
        items: list[n.Statement] = []
        for item in stage.items:
            variable = tree.declared(item)
            if isinstance(item, n.InterfaceBlock) and (block := blocks.get(item.type.at)):
                items += [tree.placed(tree.Struct(block.type), item)] if block.instance else []
            elif not variable or variable.storage not in ("input", "output"):
                items.append(item)
        at = next(at for at, each in enumerate(items) if isinstance(each, n.Function))
        declared = {tree.declared(each) for each in items}
        items[at:at] = [each for each in self._privates if tree.declared(each) not in declared]
        stage.items = items

    def _located(
        self, variables: list[Variable]
    ) -> Iterator[tuple[Variable, list[tuple[int, _Part]]]]:
        """Each keeps the location that it asks for, and the others get the first that are free."""
        parts = {each: _parts(each) for each in variables}
        taken = {
            v.location + at
            for v in variables
            if v.location is not None
            for at in range(len(parts[v]))
        }
        for variable, own in parts.items():
            first = variable.location
            if first is None:
                first = next(at for at in count() if taken.isdisjoint(range(at, at + len(own))))
                taken.update(range(first, first + len(own)))
            yield variable, list(enumerate(own, first))

    def _declare(self, passed: _Passed, variables: list[Variable]) -> None:
        """Puts the struct where the first of its variables was declared, with their comments."""
        items, remarks = self._stage.items, self._stage.remarks
        own = [(each, v) for each in items if (v := tree.declared(each)) and v in variables]
        for item, variable in own:
            is_first = item is own[0][0]
            above, beside = remarks.take_around(item.last if is_first else item.first, item.last)
            key = _parts(variable)[0].key
            passed.struct.notes[key] = passed.struct.notes[key]._replace(above=above, beside=beside)
        if passed.type.fields:
            tree.placed(passed.struct, own[0][0] if own else None)
            items.insert(items.index(own[0][0] if own else self._stage.main), passed.struct)

    def _parameter(self, name: str, type: Type, attributes: str = "") -> n.Expression:
        self._function.parameters.append(parameter := tree.local(name, type, "in"))
        self._stage.attributes[parameter] = attributes
        return tree.name_of(parameter)

    def _take(self, passed: _Passed, variables: list[Variable], position: str) -> None:
        is_needed = variables or (position and "gl_FragCoord" in self._builtins)
        given = self._parameter("in", passed.type) if is_needed else None
        for variable in variables:
            assert given
            members = (tree.member(given, part.key) for part in _parts(variable))
            self._receive(variable, _assembled(variable.type, members))
        for key, (name, type, _) in _BUILT_IN_INPUTS.items():
            if not (builtin := self._builtins.get(key)):
                continue
            if name == "position" and position and given:
                value = tree.member(given, position)
            else:
                value = self._parameter(name, type, f"@builtin({name}) ")
            if name == "position":
                value = self._from_bottom(value)
            self._receive(builtin, tree.construct(INT, [value]) if type is UINT else value)

    def _from_bottom(self, position: n.Expression) -> n.Expression:
        assert self._stage.target_height
        row = tree.member(position, "y")
        height = tree.binary(tree.name_of(self._stage.target_height), "-", row, FLOAT)
        if self._stage.is_pass:
            height = tree.call("select", FLOAT, height, row, tree.name_of(INTO_TEXTURE))
        return tree.construct(
            VEC4, [tree.member(position, "x"), height, tree.member(position, "zw")]
        )

    def _receive(self, variable: Variable, value: n.Expression) -> None:
        if variable not in self._outside and not isinstance(value, n.Call):
            self._replaced[variable] = value
        else:
            self._keep(variable, value)

    def _out(self, passed: _Passed) -> n.Expression:
        self._start.append(tree.declare(out := tree.local("out", passed.type)))
        self._result = tree.name_of(out)
        return self._result

    def _give(self, variable: Variable, copies: list[tuple[n.Expression, n.Expression]]) -> None:
        target, value = copies[0]
        if variable not in self._outside and value.variable and len(copies) == 1:
            self._replaced[variable] = target
        else:
            self._keep(variable)
            self._end += [tree.run(tree.assign(target, value)) for target, value in copies]

    def _keep(self, variable: Variable, value: n.Expression | None = None) -> None:
        """It stays a variable of its own."""
        if variable.is_builtin:
            variable.name = (
                _BUILT_IN_OUTPUTS.get(variable.name) or _BUILT_IN_INPUTS[variable.name][2]
            )
        if variable in self._outside:
            variable.storage = "global"
            self._privates.append(tree.declare(variable))
            self._start += [tree.run(tree.assign(tree.name_of(variable), value))] if value else []
        else:
            self._start.append(tree.declare(variable, value))


def _widened(colour: n.Expression) -> n.Expression:
    """An output must have as many components as its target."""
    base, size = colour.type.base, colour.type.length
    rest = [tree.literal(VECTORS[base][1], [each]) for each in (0, 0, 0, 1)[size:]]
    return tree.construct(VECTORS[base][4], [colour, *rest]) if rest else colour
