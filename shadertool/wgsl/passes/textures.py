"""Each of GLSL's samplers becomes a texture and a sampler, and each lookup one of WGSL's."""

from collections.abc import Iterator
from typing import NamedTuple

from shadertool.glsl import nodes as n
from shadertool.glsl.check.constants import fold, whole_number
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.types import BOOL, FLOAT, INT, VECTORS, Type
from shadertool.glsl.nodes import UserFunction, Variable, made
from shadertool.wgsl import facts, tree
from shadertool.wgsl.stage_tree import StageTree
from shadertool.wgsl.words import declarable, type_name

SHAPES = {"2D": "2d", "3D": "3d", "Cube": "cube", "2DArray": "2d_array"}
Path = tuple[str | int, ...]  # the fields and indices that lead to a sampler


class _Pair(NamedTuple):
    texture: Variable
    sampler: Variable


def _paths(type: Type) -> Iterator[tuple[Path, Type]]:
    if type.base == "sampler":
        yield (), type
    elif type.base == "array" and type.has_sampler:
        inner = list(_paths(type.item))
        yield from (((at, *path), leaf) for at in range(type.length) for path, leaf in inner)
    else:
        for name, field in type.fields.items():
            yield from (((name, *path), leaf) for path, leaf in _paths(field.type))


def _has_numbers(type: Type) -> bool:
    type = type.item
    return type.is_basic or any(_has_numbers(each.type) for each in type.fields.values())


def _shape_of(sampler: Type) -> str:
    return sampler.name.partition("sampler")[2].removesuffix("Shadow")


def split_samplers(stage: StageTree) -> None:
    if any(each.has_sampler for each in _declared_types(stage)):
        _Textures(stage).run()


def _declared_types(stage: StageTree) -> Iterator[Type]:
    yield from (each.type for each in stage.model.stored_as("uniform"))
    yield from (each.type for function in stage.model.functions for each in function.parameters)
    yield from (each.type for each in stage.model.structs)


class _Textures:
    def __init__(self, stage: StageTree) -> None:
        self._stage = stage
        self._pairs: dict[Variable, dict[Path, _Pair]] = {}

    def run(self) -> None:
        stage, items = self._stage, list[n.Statement]()
        for item in stage.items:
            variable = tree.declared(item)
            if variable and variable.type.has_sampler:
                for path, pair in self._split(variable).items():
                    steps = (f"[{each}]" if isinstance(each, int) else f".{each}" for each in path)
                    original = variable.name + "".join(steps)
                    items += [tree.placed(tree.Resource(each, original), item) for each in pair]
                    items[-1].first = n.NOWHERE
                    items[-2].last = n.NOWHERE
            elif isinstance(item, n.Function) and item.symbol:
                item.symbol.parameters = list(self._parameters(item.symbol))
            if not variable or _has_numbers(variable.type):
                items.append(item)
        stage.items = items
        stage.rewrite(self._rewritten)
        structs = [each for each in items if isinstance(each, tree.Struct)]
        stage.items = [each for each in items if each not in structs or _has_numbers(each.type)]
        for each in structs:
            fields = each.type.fields.items()
            each.type.fields = {name: field for name, field in fields if _has_numbers(field.type)}

    def _parameters(self, function: UserFunction) -> Iterator[Variable]:
        for each in function.parameters:
            if _has_numbers(each.type):
                yield each
            for pair in self._split(each).values():
                yield from pair

    def _split(self, variable: Variable) -> dict[Path, _Pair]:
        pairs = self._pairs[variable] = {}
        for path, type in _paths(variable.type):
            if _shape_of(type) not in SHAPES:
                raise self._stage.refusal(variable.at, f"WebGPU has nothing like a {type}")
            shape, name = SHAPES[_shape_of(type)], "_".join(map(str, (variable.name, *path)))
            if type.name.endswith("Shadow"):
                types = f"texture_depth_{shape}", "sampler_comparison"
            else:
                types = f"texture_{shape}<{type.name[0].replace('s', 'f')}32>", "sampler"
            names = name, f"{declarable(name)}_sampler"
            pairs[path] = _Pair(
                *(
                    Variable(name, Type(type, "sampler"), variable.storage, None, 0, variable.depth)
                    for name, type in zip(names, types, strict=True)
                )
            )
        return pairs

    def _rewritten(self, node: n.Expression) -> n.Expression:
        if not isinstance(node, n.Call) or not any(
            each.type.has_sampler for each in node.arguments
        ):
            return node
        for at, argument in enumerate(node.arguments):
            if argument.type.has_sampler and (index := self._computed_index(argument)):
                return self._by_cases(node, at, index)
        if isinstance(node.callee, Signature):
            (pair,) = self._pairs_in(node.arguments[0])
            return _Lookup(self._stage, node, node.callee, pair).lowered()
        arguments = []
        for each in node.arguments:
            arguments += [each] if _has_numbers(each.type) else []
            if each.type.has_sampler:
                arguments += [tree.name_of(part) for pair in self._pairs_in(each) for part in pair]
        return tree.with_operands(node, arguments)

    def _computed_index(self, place: n.Expression) -> n.Index | None:
        while isinstance(place, (n.Member, n.Index, n.Group)):
            if isinstance(place, n.Index) and whole_number(self._stage.model, place.index) is None:
                return place
            place = n.operands(place)[0]
        return None

    def _by_cases(self, node: n.Call, at: int, index: n.Index) -> n.Expression:
        """WGSL has no arrays of textures, so the call is written for each element."""

        def case(number: int) -> n.Expression:
            fixed = tree.bottom_up(lambda e: tree.element(index.base, number) if e is index else e)
            arguments = list(node.arguments)
            arguments[at] = fixed(arguments[at])
            return self._rewritten(tree.with_operands(node, arguments))

        chain = case(index.base.type.length - 1)
        for number in reversed(range(index.base.type.length - 1)):
            test = tree.binary(index.index, "==", tree.literal(index.index.type, [number]), BOOL)
            chain = tree.typed(n.Ternary(test, made(tree.IF), case(number), chain), node.type)
        return chain

    def _pairs_in(self, place: n.Expression) -> list[_Pair]:
        variable, steps = facts.root_of(place), list[str | int]()
        if variable not in self._pairs:
            raise self._stage.refusal(place.at, "WGSL cannot choose a texture with an operator")
        while isinstance(place, (n.Member, n.Index, n.Group)):
            if isinstance(place, n.Index):
                steps.insert(0, whole_number(self._stage.model, place.index) or 0)
            elif isinstance(place, n.Member):
                steps.insert(0, place.name)
            place = n.operands(place)[0]
        pairs = self._pairs[variable].items()
        return [pair for path, pair in pairs if list(path[: len(steps)]) == steps]


class _Lookup:
    def __init__(self, stage: StageTree, node: n.Call, callee: Signature, pair: _Pair) -> None:
        self._stage, self._node = stage, node
        self._given = dict(zip(callee.parameter_names, node.arguments, strict=True))
        self._texture, self._sampler = map(tree.name_of, pair)
        self._shape = _shape_of(callee.parameters[0])
        self._is_shadow = callee.parameters[0].name.endswith("Shadow")
        self._axes = 2 if self._shape.startswith("2D") else 3

    def lowered(self) -> n.Expression:
        node, given = self._node, self._given
        if node.name == "textureSize":
            size = tree.call("textureDimensions", VECTORS["uint"][2], self._texture, given["lod"])
            if self._shape != "2DArray":
                return tree.construct(
                    node.type, [tree.typed(size, VECTORS["uint"][node.type.length])]
                )
            return tree.construct(
                node.type, [size, tree.call("textureNumLayers", VECTORS["uint"][1], self._texture)]
            )
        if "texel" in given:
            return self._fetch()
        if "Proj" in node.name or self._is_shadow or self._shape == "2DArray":
            return self._stage.once(given["coord"], "coord", self._sample)
        return self._sample(given["coord"])

    def _helper(self, template: str) -> str:
        texture = self._texture.type.name
        name = f"{template}_{texture[8:-1].replace('<', '_').removesuffix('_f32')}"
        values = {"texture": texture, "result": type_name(self._node.type), "shape": self._shape}
        return self._stage.helper(name, template, **values)

    def _fetch(self) -> n.Expression:
        texel = self._given["texel"]
        if offset := self._given.get("offset"):
            if offset.type is not texel.type:
                offset = tree.construct(texel.type, [offset, tree.literal(INT, [0])])
            texel = tree.binary(texel, "+", offset, texel.type)
        name = self._helper("texel_fetch")
        return tree.call(
            name, self._node.type, self._texture, texel, self._given["lod"], at=self._node.at
        )

    def _sample(self, coord: n.Expression) -> n.Expression:
        node, given, stage = self._node, self._given, self._stage
        if self._is_shadow or node.type.base != "float":
            levels = (
                fold(stage.model, given[e]) for e in ("lod", "bias", "dx", "dy") if e in given
            )
            if not all(each and not any(each) for each in levels):
                raise stage.refusal(
                    node.at, f"WebGPU cannot choose the level in this `{node.name}`"
                )
        if node.type.base != "float":
            if self._shape != "2D" or "Proj" in node.name or "offset" in given:
                reason = f"WebGPU cannot sample whole numbers as this `{node.name}` does"
                raise stage.refusal(node.at, f"{reason}; use `texelFetch`")
            return tree.call(
                self._helper("nearest"), node.type, self._texture, self._sampler, coord
            )

        def part(*indices: int) -> n.Expression:
            chosen = tree.components(coord, indices)
            if "Proj" not in node.name:
                return chosen
            return tree.binary(
                chosen, "/", tree.components(coord, [coord.type.length - 1]), chosen.type
            )

        arguments = [part(*range(self._axes))]
        if self._shape == "2DArray":
            layer = tree.call("round", FLOAT, part(2))
            arguments.append(
                tree.construct(INT, [tree.call("max", FLOAT, layer, tree.literal(FLOAT, [0]))])
            )
        picks_level = stage.stage == "fragment" and given.keys().isdisjoint(("lod", "dx"))
        if self._is_shadow:
            name = "Compare" if picks_level else "CompareLevel"
            arguments.append(part(self._axes + (self._shape == "2DArray")))
        elif "dx" in given:
            name = "Grad"
            arguments += [given["dx"], given["dy"]]
        elif picks_level:
            name = "Bias" if "bias" in given else ""
            arguments += [given["bias"]] if name else []
        else:
            name = "Level"
            arguments.append(given.get("lod") or tree.literal(FLOAT, [0]))
        if offset := given.get("offset"):  # number by number, since naga can crash on `vec2i(1)`
            numbers = fold(stage.model, offset) or ()
            arguments.append(tree.construct(offset.type, [tree.literal(INT, [e]) for e in numbers]))
        is_widened = self._is_shadow and node.type.is_vector  # as `shadow2D` is
        type = FLOAT if is_widened else node.type
        new = tree.call(
            f"textureSample{name}", type, self._texture, self._sampler, *arguments, at=node.at
        )
        return tree.splat(new, node.type.length)
