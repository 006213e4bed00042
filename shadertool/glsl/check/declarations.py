"""Variables, `invariant` and default precisions."""

from shadertool.glsl import nodes as n
from shadertool.glsl.check import expressions, mismatch, stage_variables, typenames, unknown
from shadertool.glsl.check.constants import fold
from shadertool.glsl.check.context import Checker
from shadertool.glsl.check.mismatch import article
from shadertool.glsl.check.model import GLOBAL
from shadertool.glsl.check.storage import may_be_invariant, refuse_invariant_input, role
from shadertool.glsl.check.typenames import Qualifiers
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.types import ERROR, VOID, Storage, Type, converts
from shadertool.glsl.dialects.words import ES3_TYPES, feature_of
from shadertool.glsl.nodes import UserFunction, Variable


def declaration(c: Checker, node: n.Declaration) -> None:
    written = node.type
    if not node.declarators and [word for _, word in written.qualifiers] == ["invariant"]:
        c.require_keyword(node.first)
        _invariant(c, node)
        return
    base, precision, qualifiers = typenames.resolve(c, written)
    storage: Storage = role(c, qualifiers) if qualifiers else "local" if c.function else "global"
    layout = stage_variables.read_layout(c, node, base, storage) if written.layout else {}
    if not node.declarators:
        _declare_nothing(c, written, base, storage, qualifiers)
    for declarator in node.declarators:
        at, type = declarator.at, base
        if declarator.dimensions or written.dimension:
            type = _array(c, base, written, declarator, storage)
        if storage != "local" or type.base != "float":
            type = _allowed_type(c, at, type, storage, qualifiers)
        variable = Variable(declarator.name, type, storage, precision, at, c.depth)
        variable.declaration, variable.declarator = node, declarator
        declarator.variable = variable
        if storage in ("input", "output"):
            if stage_variables.redeclares_builtin(c, variable):
                continue
            _describe(c, variable, qualifiers, layout)
        if declarator.initializer:
            _initialize(c, variable, declarator.initializer)
        elif storage == "const":
            _missing_value(c, variable)
        if at in c.stream.doubtful:
            variable.type = ERROR
        c.declare(variable.name, variable)
        c.model.variables.append(variable)


def default_precision(c: Checker, node: n.DefaultPrecision) -> None:
    name, precision = node.type.name, node.precision
    c.model.precisions.append(node)
    c.require_keyword(node.first)
    type = c.dialect.types.get(name)
    if not type and name in ES3_TYPES:
        message = f"GLSL ES 1.00 has no `{name}`; it came with GLSL ES 3.00"
        c.require(feature_of(name), message, node.type.at)
    elif node.type.dimension or not (name in ("float", "int") or (type and type.has_sampler)):
        message = f"a default precision is for `float`, `int` or a sampler, not `{name}`"
        c.report("bad-qualifier", message, node.type.at)
        # Whichever was meant, its lack of a precision is no second error.
        c.precisions = dict.fromkeys(c.dialect.types, precision) | c.precisions
        name = "float"
    c.precisions = c.precisions | dict.fromkeys(
        ("int", "uint") if name == "int" else (name,), precision
    )


def _declare_nothing(
    c: Checker, written: n.TypeName, type: Type, storage: Storage, qualifiers: Qualifiers
) -> None:
    if written.dimension:
        type = _array(c, type, written, None, storage)
    if storage in ("input", "output") and Feature.IN_OUT_VARIABLES in c.features:
        stage_variables.check_type(c, written.at, type, storage, qualifiers)


def _describe(
    c: Checker, variable: Variable, qualifiers: Qualifiers, layout: dict[str, int]
) -> None:
    variable.invariant = "invariant" in qualifiers
    variable.interpolation = stage_variables.interpolation_of(qualifiers)
    if layout.get("location", -1) >= 0:
        variable.location = layout["location"]
    if layout.get("index") == 1:
        c.second_sources.add(variable)


def _array(
    c: Checker, base: Type, written: n.TypeName, declarator: n.Declarator | None, storage: Storage
) -> Type:
    if written.dimension:
        message = "in GLSL ES 1.00 an array's size goes after its name, as in `float a[3]`"
        c.require(Feature.ARRAY_VALUES, message, written.dimension.first)
    elif declarator and (declarator.initializer or storage == "const"):
        message = "GLSL ES 1.00 has no constant or initialised arrays; they came with GLSL ES 3.00"
        hint = "declare it without a value, and set the elements one by one in a function"
        if not c.require(Feature.ARRAY_VALUES, message, declarator.at, hint):
            if not declarator.initializer:
                return ERROR
    # The size may come from the value or, on desktops and for built-ins, from the indices used.
    may_be_unsized = declarator is not None and (
        bool(declarator.initializer) or c.is_desktop or declarator.name in c.dialect.variables
    )
    return typenames.declared_type(c, base, written, declarator, may_be_unsized)


def _allowed_type(
    c: Checker, at: int, type: Type, storage: Storage, qualifiers: Qualifiers
) -> Type:
    hint, most = "", c.dialect.limits.variable_scalars
    is_passed = storage in ("input", "output")
    if type is ERROR:
        return type
    if type is VOID:
        message = "a variable cannot be `void`"
    elif type.has_sampler and storage != "uniform":
        message = "a sampler must be a `uniform` or a function's parameter"
    elif is_passed and (
        (Feature.INTERPOLATION in c.features and c.is_desktop)
        or "in" in qualifiers
        or "out" in qualifiers
    ):
        stage_variables.check_type(c, at, type, storage, qualifiers)
        return type
    elif is_passed and type.item.base != "float":
        word = "varying" if "varying" in qualifiers else "attribute"
        message = f"{word}s must be floats, vectors of floats or matrices, not {type}"
        hint = "pass it as a float and convert it back"
    elif is_passed and "attribute" in qualifiers and type.base == "array":
        message = "an attribute cannot be an array"
    elif storage in ("local", "global", "const") and most and type.scalars > most:
        message = f"browsers refuse a variable of more than {most:,} numbers"
        c.report("webgl-limit", message, at)
        return ERROR
    else:
        return type
    c.report("bad-declaration", message, at, hint=hint)
    return ERROR


def _missing_value(c: Checker, variable: Variable) -> None:
    variable.value = ()
    if variable.type is not ERROR:
        c.report("bad-declaration", f"the constant `{variable.name}` needs a value", variable.at)


def _initialize(c: Checker, variable: Variable, value: n.Expression) -> None:
    found, name = expressions.CHECKS[type(value)](c, value), variable.name
    if variable.storage in ("uniform", "input", "output") and not _takes_value(c, variable, value):
        return
    if found is not variable.type:
        wanted = variable.type
        if not wanted.length and found.base == "array" and found.item is wanted.item:
            variable.type = found
        mismatch.expect(c, value, found, wanted, f"`{name}` is")
    elif found.has_array:
        message = f"{article(found)} holds an array, so it cannot be copied"
        c.require(Feature.ARRAY_VALUES, message, n.first_token(value))
    if variable.storage == "const":
        folded = fold(c.model, value)
        variable.value = folded if folded and converts(found, variable.type, c.features) else ()
        if folded is None:
            hint = "remove `const`, or build the value from numbers and other constants"
            c.report_on("not-constant", f"`{name}` is `const`, but its value is not", value, hint)
    elif variable.storage == "global" and c.outside.whole and not c.is_desktop:
        _check_global_initializer(c, value)


def _takes_value(c: Checker, variable: Variable, value: n.Expression) -> bool:
    if variable.storage == "uniform" and Feature.UNIFORM_INITIALIZERS in c.features:
        if fold(c.model, value) is None:
            c.report_on("not-constant", "the value of a uniform must be a constant", value)
        return True
    if variable.storage == "uniform" and c.is_desktop:
        return c.require(Feature.UNIFORM_INITIALIZERS, "", variable.at)
    hint = "the page sets it"
    if variable.storage == "output" or c.model.is_varying(variable):
        hint = "set it in `main`"
    what = f"{variable.storage}s"
    if Feature.IN_OUT_VARIABLES not in c.features and c.model.is_varying(variable):
        what = "varyings"
    elif Feature.IN_OUT_VARIABLES not in c.features and variable.storage == "input":
        what = "attributes"
    message = f"{what} cannot be given a value where they are declared"
    cause = Feature.UNIFORM_INITIALIZERS if variable.storage == "uniform" else None
    c.report_on("bad-declaration", message, value, hint, cause=cause)
    return False


def _check_global_initializer(c: Checker, value: n.Expression) -> None:
    hint = "declare it here, and set it in `main`"
    is_strict = Feature.COMPUTED_GLOBALS not in c.features
    if is_strict and fold(c.model, value) is not None:
        return
    if part := next((each for each in n.subexpressions(value) if _needs_main(c, each)), None):
        message = f"the value of a global variable cannot come from `{c.code(part)}`"
        c.report_on("not-constant", message, part, hint)
    elif is_strict:
        message = f"in {c.dialect.title}, the value of a global variable must be a constant"
        c.report_on("not-constant", message, value, hint, cause=Feature.COMPUTED_GLOBALS)


def _needs_main(c: Checker, node: n.Expression) -> bool:
    """WebGL 1 lets uniforms and other globals through here, though the language does not."""
    variable, callee = node.variable, node.callee
    return (
        (variable is not None and variable.storage not in ("const", "global", "uniform"))
        or isinstance(callee, UserFunction)
        or (isinstance(callee, Signature) and callee.is_lookup)
        or isinstance(node, n.Assign)
        or node.operator in ("++", "--")
    )


def _invariant(c: Checker, node: n.Declaration) -> None:
    at, name = node.type.at, node.type.name
    variable, builtin = c.visible.get(name), c.dialect.variables.get(name)
    if c.depth > GLOBAL:
        c.report("bad-qualifier", "`invariant` cannot be used inside a function", node.first)
    elif builtin and c.model.stage in builtin.stages:
        if builtin.storage != "output" and name not in ("gl_FragCoord", "gl_PointCoord"):
            c.report("bad-qualifier", f"`{name}` cannot be invariant", at)
        elif may_be_invariant(c, builtin.storage, is_varying=True):
            c.model.invariants.append(node)
        else:
            refuse_invariant_input(c, node.first)
    elif isinstance(variable, Variable) and (
        variable.storage == "output" or c.model.is_varying(variable)
    ):
        variable.invariant = True
        c.model.invariants.append(node)
        if variable.uses and c.is_desktop:
            c.report("bad-qualifier", f"`invariant` must come before any use of `{name}`", at)
        elif not may_be_invariant(c, variable.storage, is_varying=True):
            refuse_invariant_input(c, node.first)
    elif variable is None:
        unknown.note(c, at, "variable")
    else:
        c.report("bad-qualifier", "only varyings can be invariant", at)
