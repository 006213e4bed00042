"""Built-in functions that WGSL lacks, names otherwise, or gives fewer overloads."""

from shadertool.glsl import nodes as n
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.types import FLOAT, VECTORS
from shadertool.wgsl import facts, tree
from shadertool.wgsl.stage_tree import INTO_TEXTURE, StageTree
from shadertool.wgsl.words import CONSTANT_FUNCTIONS, type_name

_RENAMED = {
    "inversesqrt": "inverseSqrt",
    "faceforward": "faceForward",
    "roundEven": "round",
    "dFdx": "dpdx",
    "packSnorm2x16": "pack2x16snorm",
    "packUnorm2x16": "pack2x16unorm",
    "packHalf2x16": "pack2x16float",
    "unpackSnorm2x16": "unpack2x16snorm",
    "unpackUnorm2x16": "unpack2x16unorm",
    "unpackHalf2x16": "unpack2x16float",
}
_SAME = CONSTANT_FUNCTIONS.union(
    "mix smoothstep reflect refract transpose determinant fwidth".split()
)
_OPERATORS = {
    "lessThan": "<",
    "lessThanEqual": "<=",
    "greaterThan": ">",
    "greaterThanEqual": ">=",
    "equal": "==",
    "notEqual": "!=",
}
_OF_ONE_TYPE = ("min", "max", "clamp", "step", "smoothstep", "mod")
_BITCASTS = ("floatBitsToInt", "floatBitsToUint", "intBitsToFloat", "uintBitsToFloat")
_HELPERS = {"mod": "mod", "inverse": "inverse", "isnan": "is_nan", "isinf": "is_inf"}


def lower_builtin_functions(stage: StageTree) -> None:
    def rewrite(node: n.Expression) -> n.Expression:
        is_builtin = isinstance(node, n.Call) and isinstance(node.callee, Signature)
        return _lowered(stage, node) if is_builtin else node  # type: ignore[arg-type]

    stage.rewrite(rewrite)


def _lowered(stage: StageTree, node: n.Call) -> n.Expression:
    name, type, arguments = _RENAMED.get(node.name, node.name), node.type, node.arguments
    if name in _OF_ONE_TYPE:
        arguments = [tree.splat(each, type.length) for each in arguments]
    first, last = arguments[0], arguments[-1]
    if name in _OPERATORS or (name == "dot" and first.type is FLOAT):
        return tree.binary(first, _OPERATORS.get(name, "*"), last, type)
    if name == "not":
        return tree.unary("!", first)
    if name == "dFdy":
        return _upward_derivative(stage, tree.call("dpdy", type, first))
    if name == "modf":
        return _modf(stage, first, last)
    if name in ("outerProduct", "matrixCompMult"):
        return stage.once(
            first, "a", lambda a: stage.once(last, "b", lambda b: _columns(node, a, b))
        )
    if name in ("faceForward", "reflect", "refract") and type is FLOAT:
        zero, pair = tree.literal(FLOAT, [0]), VECTORS["float"][2]
        wide = [tree.construct(pair, [each, zero]) for each in arguments]
        return tree.member(
            tree.call(name, pair, *wide[:2], *([last] if name == "refract" else wide[2:])), "x"
        )
    if name in _HELPERS:
        given = type_name(first.type)
        values = {"type": given, "result": type_name(type), "size": first.type.length}
        name = stage.helper(f"{_HELPERS[name]}_{given}", _HELPERS[name], **values)
    elif name in _BITCASTS:
        name, arguments = f"bitcast<{type_name(type)}>", [_concrete(first)]
    elif name == "atan" and len(arguments) == 2:
        name = "atan2"
    elif name == "mix" and last.type.base == "bool":
        name = "select"
    elif name == "normalize" and type is FLOAT:
        name = "sign"
    elif name not in _SAME and node.name not in _RENAMED:
        raise stage.refusal(node.at, f"WebGPU has nothing like `{name}`")
    elif name not in CONSTANT_FUNCTIONS and all(map(facts.is_constant, arguments)):
        arguments = [*arguments[:-1], _concrete(last)]
    return tree.call(name, type, *arguments, at=node.at)


def _concrete(value: n.Expression) -> n.Expression:
    """Bare numbers have no type yet, and naga finds none for them in a call that it cannot fold."""
    if not value.type.is_scalar or not facts.is_constant(value):
        return value
    return tree.call(type_name(value.type), value.type, value)


def _upward_derivative(stage: StageTree, downward: n.Expression) -> n.Expression:
    """Rows count from the top in WebGPU, and from the bottom in WebGL."""
    if not stage.is_pass:
        return tree.unary("-", downward)
    signs = tree.literal(FLOAT, [-1]), tree.literal(FLOAT, [1])
    sign = tree.call("select", FLOAT, *signs, tree.name_of(INTO_TEXTURE))
    return tree.binary(downward, "*", sign, downward.type)


def _modf(stage: StageTree, value: n.Expression, whole: n.Expression) -> n.Expression:
    def parts(x: n.Expression) -> n.Expression:
        cut = tree.call("trunc", x.type, x)
        return tree.then(tree.assign(whole, cut), tree.binary(x, "-", cut, x.type))

    return stage.named(value, "number", parts)


def _columns(node: n.Call, a: n.Expression, b: n.Expression) -> n.Expression:
    if node.name == "outerProduct":
        pairs = [(a, tree.components(b, [at])) for at in range(b.type.length)]
    else:
        pairs = list(zip(tree.parts_of(a), tree.parts_of(b), strict=True))
    return tree.construct(node.type, [tree.binary(x, "*", y, x.type) for x, y in pairs], node.at)
