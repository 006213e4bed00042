"""Spells a shader's original so that Mesa draws it as a browser does.

A port is judged against this text, so it is made in another way than a port: from the tokens
that leave the preprocessor, and with every variable zeroed, whether or not it needs that.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from shadertool.glsl import nodes as n
from shadertool.glsl.check.model import GLOBAL, Model
from shadertool.glsl.dialects.builtins import COLOUR_OUTPUTS, MULTI_DRAW
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.newer_builtins import CLIP_CULL
from shadertool.glsl.dialects.types import VOID, Type
from shadertool.glsl.dialects.words import NEWER_LOOKUPS, TARGET_FUNCTIONS
from shadertool.glsl.nodes import UserFunction, Variable
from shadertool.glsl.variants import Variant

OWN_MAIN, _RESULT = "shadertool_own_main", "shadertool_result"
_MOST_SPELT_OUT = 256  # scalars in one initializer
_MESAS_KEYWORDS = frozenset(("packed", "row_major"))  # in ES 3.00, where browsers leave them free
_MESAS_FUNCTIONS = TARGET_FUNCTIONS["300es"].union(NEWER_LOOKUPS)
_IN_MESA = {CLIP_CULL: "GL_EXT_clip_cull_distance"}
_BUILT_IN_ZEROS = {
    "gl_Position": "gl_Position = vec4(0);",
    "gl_FragColor": "gl_FragColor = vec4(0);",
    "gl_FragDepthEXT": "gl_FragDepthEXT = 0.0;",
    "gl_FragDepth": "gl_FragDepth = 0.0;",
    "gl_FragData": "for (int i = 0; i < gl_MaxDrawBuffers; i++) gl_FragData[i] = vec4(0);",
}


class SpeltStage(NamedTuple):
    header: str
    texts: list[str]  # the text that stands for each token of the model
    new_main: str

    def __str__(self) -> str:
        spaced = (text + ("\n" if text[-1] in ";{}" else " ") for text in self.texts if text)
        return self.header + "".join(spaced) + self.new_main


def as_in_a_browser(variants: list[Variant]) -> list[str]:
    """The text of each stage of one program, under the configuration of its run."""
    return list(map(str, spelt_stages(variants)))


def spelt_stages(variants: list[Variant]) -> list[SpeltStage]:
    samplers = _samplers_of_two_precisions([variant.model for variant in variants])
    return [SpeltStage(_header(each), *_Speller(each.model).spell(samplers)) for each in variants]


def _header(variant: Variant) -> str:
    model = variant.model
    enabled = {name for _, name, is_on in variant.stream.extensions if is_on} - {MULTI_DRAW}
    if model.stage == "vertex" and not model.dialect.is_desktop:
        enabled &= {CLIP_CULL}
    lines = [model.dialect.version_line]
    lines += [f"#extension {_IN_MESA.get(name, name)} : enable" for name in sorted(enabled)]
    if model.stage == "fragment" and not model.dialect.is_desktop:
        lines.append("precision highp float;")
    elif model.stage == "vertex" and variant.preprocessor.invariant_all:
        lines.append("#pragma STDGL invariant(all)")
    if model.blocks:
        lines.append("layout(std140) uniform;")
    return "".join(line + "\n" for line in lines)


def _samplers_of_two_precisions(models: list[Model]) -> set[str]:
    precisions = defaultdict(set)
    for model in models:
        for variable in model.stored_as("uniform"):
            if variable.type.item.name.startswith("sampler"):
                precisions[variable.name].add(variable.precision)
    return {name for name, found in precisions.items() if len(found) > 1}


class _Speller:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.spelt = list(model.tokens)

    def spell(self, highp_samplers: Collection[str]) -> tuple[list[str], str]:
        self._set_overloads_apart()
        self._rename_mesas_keywords()
        if draw_id := self.model.builtins.get("gl_DrawID"):
            for at in draw_id.uses:
                self.spelt[at] = "0"  # there is one draw
        for variable in self.model.variables:
            if variable.storage in ("local", "global"):
                self._zero_where_declared(variable)
            elif variable.storage == "uniform" and variable.name in highp_samplers:
                self._make_highp(variable)
        for function in self.model.functions:
            if function.definition and function.definition.body:
                self._zero_results(function.definition, function.definition.body, function.result)
        self._hide_unused_inputs()
        new_main = self._wrap_main()
        self._drop_what_the_shader_declares_again()
        return self.spelt, new_main

    def _set_overloads_apart(self) -> None:
        """Renames overloads of built-in functions, which browsers take and Mesa does not."""
        model = self.model
        builtins = _MESAS_FUNCTIONS.union(model.dialect.functions(model.stage))
        places = [node.at for node in model.tree if isinstance(node, n.Function)]
        places += [at for at, call in model.calls.items() if isinstance(call.callee, UserFunction)]
        for at in places:
            if model.tokens[at] in builtins:
                self.spelt[at] = f"shadertool_{model.tokens[at]}"

    def _rename_mesas_keywords(self) -> None:
        """Renames the words that only Mesa reserves, unless a scene may give a value to one."""
        model = self.model
        given = {*model.interface.uniforms, *model.interface.attributes}
        if model.dialect.has(Feature.LAYOUT):
            places = set(model.stream.places_of(_MESAS_KEYWORDS - given))
            if places:
                places -= model.stream.layout_items()
            for at in places:
                self.spelt[at] = f"shadertool_{model.tokens[at]}"

    def _zero_where_declared(self, variable: Variable) -> None:
        declaration, declarator = variable.declaration, variable.declarator
        if not declaration or not declarator or declarator.initializer or not variable.type.length:
            return
        if self._takes_a_value(variable.type):
            self.spelt[declarator.name_end] += f" = {_zero(variable.type)}"
            return
        if variable.storage == "global" or not self.model.is_in_a_block(declaration):
            return
        statements = " ".join(_zeroing(variable.name, variable.type))
        type_name = variable.type.item.name
        is_read_by_neighbour = any(at < declaration.last for at in variable.uses)
        if is_read_by_neighbour and type_name != "struct":
            precision = variable.precision or ""
            self.spelt[declarator.name_end + 1] = f"; {statements} {precision} {type_name}"
        else:
            self.spelt[declaration.last] += f" {statements}"

    def _takes_a_value(self, type: Type) -> bool:
        """Whether a variable of this type can be zeroed by an initializer."""
        has_constructor = type.item.name != "struct" and type.scalars <= _MOST_SPELT_OUT
        return type.is_basic or (has_constructor and self.model.dialect.has(Feature.ARRAY_VALUES))

    def _zero_results(self, function: n.Function, body: n.Block, result: Type) -> None:
        """Zeroes a function's `out` parameters, and what it returns if it runs off its end."""
        opening, closing = ["{"], ["}"]
        for parameter in function.parameters:
            variable = parameter.declarator.variable if parameter.declarator else None
            if variable and variable.storage == "out":
                opening += _zeroing(variable.name, variable.type)
        last = body.statements[-1] if body.statements else None
        ends_in_return = isinstance(last, n.Jump) and last.keyword == "return"
        if result is not VOID and not ends_in_return and result.name != "struct":
            opening.append("{")
            closing += [f"{result} {_RESULT};", *_zeroing(_RESULT, result), f"return {_RESULT}; }}"]
        self.spelt[body.first], self.spelt[body.last] = " ".join(opening), " ".join(closing)

    def _make_highp(self, sampler: Variable) -> None:
        """Makes a sampler `highp`. Only browsers let the stages disagree on its precision."""
        if sampler.declaration:
            at = sampler.declaration.type.at
            self.spelt[at] = f"highp {self.model.tokens[at]}"
            if self.model.stream.has_precision(at):
                self.spelt[at - 1] = ""

    def _hide_unused_inputs(self) -> None:
        """Renames unused inputs, which browsers do not hold against the other stage."""
        inputs = self.model.stored_as("uniform")
        if self.model.stage == "fragment":
            inputs += self.model.stored_as("input")
        unused = [variable for variable in inputs if not variable.uses and not variable.block]
        names = {variable.name for variable in unused}
        places = [variable.at for variable in unused]
        for node in self.model.invariants:
            places += [at for at in range(node.first, node.last) if self.spelt[at] in names]
        for at in places:
            self.spelt[at] = f"shadertool_{self.model.stage}_{self.spelt[at].lstrip('_')}"

    def _wrap_main(self) -> str:
        """A new `main`, which zeroes the outputs and the globals that take no initializer."""
        model = self.model
        statements = [
            statement
            for name, statement in _BUILT_IN_ZEROS.items()
            if name in model.builtins and model.builtins[name].uses
        ]
        for variable in model.globals.values():
            if isinstance(variable, Variable) and self._starts_unset(variable):
                for place, type in _places(variable):
                    statements += _zeroing(place, type)
        for node in model.tree:
            if isinstance(node, n.Function) and node.name == "main":
                self.spelt[node.at] = OWN_MAIN
        return f"void main() {{ {' '.join(statements)} {OWN_MAIN}(); }}\n"

    def _starts_unset(self, variable: Variable) -> bool:
        if variable.storage == "output":  # desktop GLSL may have an idle one beside `gl_FragColor`
            return bool(variable.uses) or self.model.builtins.keys().isdisjoint(COLOUR_OUTPUTS)
        has_value = variable.declarator is not None and variable.declarator.initializer is not None
        return variable.storage == "global" and not (
            has_value or self._takes_a_value(variable.type)
        )

    def _drop_what_the_shader_declares_again(self) -> None:
        """Where the host was a guess, the shader's own declaration beats the host's."""
        model, prelude_length = self.model, self.model.stream.prelude_length
        own = {v.name for v in model.variables if v.at >= prelude_length and v.depth <= GLOBAL}
        own |= {
            node.name
            for node in model.tree
            if isinstance(node, n.Function) and node.first >= prelude_length
        }
        for node in model.tree:
            if node.first < prelude_length and not own.isdisjoint(_declared(node)):
                for at in range(node.first, node.last + 1):
                    self.spelt[at] = ""


def _declared(node: n.Statement) -> list[str]:
    if isinstance(node, n.Declaration):
        return [declarator.name for declarator in node.declarators]
    return [node.name] if isinstance(node, n.Function) else []


def _places(variable: Variable) -> list[tuple[str, Type]]:
    """An array of outputs takes only constants as indices, so each element is named."""
    type = variable.type
    if variable.storage == "output" and type.base == "array":
        return [(f"{variable.name}[{index}]", type.item) for index in range(type.length)]
    return [(variable.name, type)]


def _zero(type: Type) -> str:
    if type.base == "array":
        parts = [_zero(type.item)] * type.length
    else:
        parts = [_zero(field.type) for field in type.fields.values()]
    return f"{type}({', '.join(parts) or 0})"


def _zeroing(place: str, type: Type) -> Iterator[str]:
    if type.is_basic:
        yield f"{place} = {type}(0);"
    elif type.base == "array" and type.length:  # desktop GLSL may leave the size out
        index = f"shadertool_index{place.count('[')}"
        body = " ".join(_zeroing(f"{place}[{index}]", type.item))
        yield f"for (int {index} = 0; {index} < {type.length}; {index}++) {{ {body} }}"
    else:
        for name, field in type.fields.items():
            yield from _zeroing(f"{place}.{name}", field.type)
