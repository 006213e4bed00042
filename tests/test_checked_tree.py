"""What a code generator needs of the tree: operators, types, symbols and conversions."""

import pytest

from shadertool.glsl import nodes as n
from shadertool.glsl.analysis import analyse_text
from shadertool.glsl.check.constants import fold
from shadertool.glsl.dialects.types import ERROR, INT
from shadertool.glsl.dialects.words import UNKNOWN

HEAD = """#version 330
struct Light { float power; };
uniform int i; uniform float f; uniform ivec2 pair; uniform vec2 v;
float twice(float x) { return x * 2.0; }
"""


def expressions(body, head=HEAD):
    analysis = analyse_text(f"{head}void main() {{ {body} }}", "fragment")
    assert analysis.errors == []
    outermost = map(n.expressions_of, n.substatements(analysis.model.tree[-1]))
    return analysis.model, [e for each in outermost for top in each for e in n.subexpressions(top)]


def test_a_node_knows_its_operator_its_type_and_its_symbol():
    model, (product, call, name, swizzle, base) = expressions("twice(f) * v.yx;")
    assert (product.operator, str(product.type)) == ("*", "vec2")
    assert call.callee is model.tree[-2].symbol
    assert name.variable is model.globals["f"] is name.variable.declarator.variable
    assert (swizzle.name, model.parent_of(base)) == ("yx", swizzle)


@pytest.mark.parametrize(
    ("body", "converted"),
    [
        ("float x = i;", [("i", "float")]),
        ("float x; x = i; x += i;", [("i", "float"), ("i", "float")]),
        ("vec2 x = pair * f + v;", [("pair", "vec2")]),
        ("bool x = i < f;", [("i", "float")]),
        ("twice(i); pow(f, i);", [("i", "float"), ("i", "float")]),
        ("float x = true ? i : f;", [("i", "float")]),
        ("Light(i); float[2](f, i);", [("i", "float"), ("i", "float")]),
        ("float x = i / 2;", [("/", "float")]),
        ("int x = i * 2; vec2(i, i); v[i];", []),
    ],
)
def test_implicit_conversions_are_recorded(body, converted):
    found = [each for each in expressions(body)[1] if each.converted_to]
    assert [(each.name or each.operator, str(each.converted_to)) for each in found] == converted


def test_a_returned_value_is_converted():
    model, _ = expressions("", f"{HEAD}float one() {{ return 1; }}\n")
    assert str(model.jumps[-1].value.converted_to) == "float"


def test_a_hole_is_a_node_of_unknown_type():
    _, (product, _, hole) = expressions(f"f * {UNKNOWN};")
    assert (type(hole), hole.type, product.type) == (n.Hole, ERROR, ERROR)


def test_a_pass_can_make_nodes():
    model, [three] = expressions("3;")
    four = n.IntLiteral(n.made("4"))
    product = n.Binary(three, n.made("*"), four)
    four.type = product.type = INT
    assert fold(model, product) == (12,)


def errors_with_holes(top, body):
    text = f"{top}\nprecision highp float;\nvoid main() {{ {body} }}".replace("@", UNKNOWN)
    return [each.rule for each in analyse_text(text, "fragment").errors]


@pytest.mark.parametrize(
    ("top", "body"),
    [
        ("struct Pair { int a; int b; };", "Pair pair = Pair(@);"),
        ("#define SUM(a, b) (a + b)", "int a = SUM(@);"),
        ("#define SUM(@) 1", "int a = SUM(1, 2);"),
        ("void use(int a[3]) {}", "int a[@]; use(a);"),
        ("void use(int a[@]) {}", "int a[3]; use(a);"),
        ("#version 300 es", "int a[] = int[](@); int b = a[2];"),
        ("", "for (@; @; @) {}"),
        ("", "return @;"),
    ],
)
def test_a_hole_may_stand_for_a_list_or_a_size(top, body):
    assert errors_with_holes(top, body) == []


@pytest.mark.parametrize(
    ("body", "rule"), [("while (1.0 < @) {}", "loop-form"), ("1.0 = @;", "not-assignable")]
)
def test_a_hole_excuses_nothing_that_is_wrong_with_any_value(body, rule):
    assert errors_with_holes("", body) == [rule]
