"""Edits a stage's preprocessed tokens, and makes a drawing of the instrumented copy."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from shadertool.debugging.newer_version import in_newer_version, renames_for
from shadertool.errors import RenderError
from shadertool.glsl import nodes as n
from shadertool.glsl.check.model import reached_from
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.types import ERROR, VECTORS, Type
from shadertool.glsl.nodes import UserFunction
from shadertool.glsl.variants import Variant
from shadertool.project.program import Program
from shadertool.rendering.drawing import Drawing
from shadertool.rendering.original import OWN_MAIN, SpeltStage, spelt_stages
from shadertool.rendering.precision import at_full_precision
from shadertool.scenes.drawings import original_drawing
from shadertool.scenes.driver_texts import version_of
from shadertool.scenes.interface import colour_outputs

_ARITHMETIC = frozenset("+ - * / += -= *= /=".split())


class NotInstrumentable(RenderError):
    """The driver takes a shader that we do not wholly understand."""


class Instrumenter:
    """Text is put around tokens from the outside in, so statements go before their parts."""

    def __init__(self, variant: Variant, spelt: SpeltStage, colours: list[str]) -> None:
        self.model, self.texts, self._spelt = variant.model, list(spelt.texts), spelt
        self.stage = self.model.stage
        names = colours if self.stage == "fragment" else {"gl_Position"} & {*self.model.builtins}
        self.outputs = [(name, self._output_type(name)) for name in names]
        self.opening = self.closing = ""  # what runs before and after `main`
        self._helpers: dict[str, str] = {}
        self._before: dict[int, str] = defaultdict(str)
        self._after: dict[int, str] = defaultdict(str)
        # Only ES 1.00 has invariant inputs, and commas in constants.
        dropped = [(e.first, e.last) for e in self.model.invariants if self.stage == "fragment"]
        dropped += [(n.first_token(e), e.at) for e in self.model.sequences if is_constant(e)]
        for first, last in dropped:
            self.texts[first : last + 1] = [""] * (last + 1 - first)

    @property
    def prelude(self) -> str:
        return "".join(f"{each}\n" for each in self._helpers.values())

    @property
    def text(self) -> str:
        texts = list(self.texts)
        for at in {*self._before, *self._after}:
            texts[at] = f"{self._before[at]} {texts[at]} {self._after[at]}".strip()
        initial = ""
        for each, initializer in self.initialised_globals():
            moved = slice(each.name_end + 1, n.last_token(initializer) + 1)
            initial += f"{texts[each.at]} {' '.join(texts[moved])};\n"
            texts[moved] = [""] * len(texts[moved])
        main = self._spelt.new_main.replace("void main", "void shadertool_whole_main", 1)
        main = main.replace(f"{OWN_MAIN}()", f"{initial}{OWN_MAIN}()")
        main += f"void main() {{ {self.opening} shadertool_whole_main(); {self.closing} }}\n"
        return str(SpeltStage(self._spelt.header, texts, main))

    def define(self, name: str, text: str) -> str:
        """Adds a helper once, after those that it uses. `$` stands for its name."""
        name = f"shadertool_{name}".replace("[", "_").replace("]", "")
        self._helpers.setdefault(name, text.replace("$", name))
        return name

    def surround(self, first: int, last: int, before: str, after: str) -> None:
        self._before[first] += f" {before}"
        self._after[last] = f"{after} {self._after[last]}"

    def wrap(self, node: n.Expression, before: str, after: str = ")") -> None:
        self.surround(*n.extent(node), before, after)

    def spelling(self, node: n.Expression) -> str:
        first, last = n.extent(node)
        return " ".join(self._spelt.texts[first : last + 1])

    def functions(self) -> list[n.Function]:
        """The definitions that `main` can reach."""
        reached = reached_from([self.model.main] if self.model.main else [])
        found = (each.definition for each in reached)
        return [each for each in found if each and self.texts[each.at]]

    def initialised_globals(self) -> list[tuple[n.Declarator, n.Expression]]:
        """Their values are moved to the start of `main`, since Mesa wants only constants here."""
        found = (e.declarator for e in self.model.stored_as("global") if e.type.base != "array")
        return [(e, e.initializer) for e in found if e and e.initializer and self.texts[e.at]]

    def computations(self) -> Iterator[n.Expression]:
        """Each expression that is worked out as the shader runs, outermost first."""
        statements = (each for top in self.functions() for each in n.substatements(top))
        roots = [initializer for _, initializer in self.initialised_globals()]
        roots += [e for s in statements if not needs_constants(s) for e in n.expressions_of(s)]
        waiting = roots[::-1]
        while waiting:
            node = waiting.pop()
            # A whole number may be an offset or an index that has to stay constant.
            if node.type.base == "float" or not is_constant(node):
                yield node
                waiting += reversed(n.operands(node))

    def route_through(self, node: n.Expression, kind: str, site: int, after: str) -> None:
        """Has a helper do an operation. The code `after` it sees `site`, `a0`... and `r`."""
        types = operand_types(node)
        parameters = [f"{type} a{at}" for at, type in enumerate(types)]
        operator = node.operator.removesuffix("=")
        arguments = ", ".join(f"a{at}" for at in range(len(types)))
        result = f"a0 {operator} a1" if operator else f"{node.name}({arguments})"
        writes = "a0 = r;" if isinstance(node, n.Assign) else ""
        title = f"operator{node.operator.encode().hex()}" if operator else node.name
        helper = self.define(
            "_".join([kind, title, *map(str, types)]),
            f"{node.type} $(uint site, {'inout ' if writes else ''}{', '.join(parameters)})"
            f" {{ {node.type} r = {result}; {after} {writes} return r; }}",
        )
        if operator:
            self.wrap(node, f"{helper}({site}u,")
            self.texts[node.at] = ","
        else:
            self.texts[node.at : node.at + 2] = helper, f"({site}u,"

    def _output_type(self, name: str) -> Type:
        declared = self.model.interface.outputs.get(name.partition("[")[0])
        return declared.type.item if declared else VECTORS["float"][4]


def instrumented(
    program: Program, instrument: Callable[[Instrumenter], None], phone: bool = False
) -> Drawing:
    """The program's drawing, with no cases, after `instrument` has edited its own stages."""
    drawing, version = original_drawing(program, [], phone=True), version_of(program.shaders[0])
    variants = [shader.analysis.variant({}) for shader in program.shaders]
    for shader, variant in zip(program.shaders, variants, strict=True):
        if variant.stream.recovered or not (shader.analysis.dialect or _has_all_types(variant)):
            raise NotInstrumentable(
                f"{shader.file.path} uses parts of GLSL {version} that shadertool does not read"
            )
    texts, preludes = {"vertex": drawing.vertex, "fragment": drawing.fragment}, {}
    colours = [each.name for each in colour_outputs(program.fragment, {}).values()]
    if drawing.with_colour and not colours:
        colours = ["gl_FragColor"]
    for variant, spelt in zip(variants, spelt_stages(variants), strict=True):
        stage = Instrumenter(variant, spelt, colours)
        instrument(stage)
        texts[stage.stage], preludes[stage.stage] = stage.text, stage.prelude
    vertex, fragment = (
        in_newer_version(texts[each], each, version, preludes.get(each, ""), phone)
        for each in ("vertex", "fragment")
    )
    if not phone:
        vertex, fragment = at_full_precision(vertex), at_full_precision(fragment)
    renames = renames_for(version).items()
    old_names = {new: old for old, new in renames if old in drawing.interface.words}
    interface = drawing.interface._replace(old_names=old_names)
    return drawing._replace(vertex=vertex, fragment=fragment, interface=interface)


def _has_all_types(variant: Variant) -> bool:
    return all(each.type is not ERROR for each in variant.model.expressions)


def needs_constants(statement: n.Statement) -> bool:
    if isinstance(statement, n.Declaration):
        return any(word == "const" for _, word in statement.type.qualifiers)
    return isinstance(statement, n.Label)


def is_constant(node: n.Expression) -> bool:
    return not any(
        isinstance(each.callee, UserFunction) or (each.variable and each.variable.value is None)
        for each in n.subexpressions(node)
    )


def is_float_operation(node: n.Expression) -> bool:
    """Whether it is arithmetic or a built-in function that works out floats from numbers."""
    if node.type.base != "float" or any(each.type is ERROR for each in n.operands(node)):
        return False
    if isinstance(callee := node.callee, Signature):
        is_plain = not callee.is_lookup and callee.out_parameter is None
        return is_plain and not callee.name.startswith("interpolateAt")
    return isinstance(node, n.Infix) and node.operator in _ARITHMETIC


def operand_types(node: n.Expression) -> list[Type]:
    if isinstance(node.callee, Signature):
        return list(node.callee.parameters)
    return [each.converted_to or each.type for each in n.operands(node)]


def vectors_in(place: str, type: Type) -> Iterator[tuple[str, Type]]:
    """The scalars and vectors that make up a value, with a matrix by column."""
    if type.fields:
        for name, field in type.fields.items():
            yield from vectors_in(f"{place}.{name}", field.type)
    elif type.element and not type.is_vector:
        for index in range(type.length):
            yield from vectors_in(f"{place}[{index}]", type.element)
    elif type.is_basic:
        yield place, type
