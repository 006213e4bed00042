"""The lexer, preprocessor, parser and checker, each under the newer dialects."""

import pytest

from shadertool.glsl import nodes as n
from shadertool.glsl.check import flow
from shadertool.glsl.check.context import CheckOptions
from shadertool.glsl.dialects.cause import Cause
from shadertool.glsl.dialects.dialect import ES_100, ES_300, GLSL_330
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.types import TYPES_300
from shadertool.glsl.packing import rows_needed
from shadertool.glsl.parse import tables
from shadertool.glsl.parse.parser import parse_tokens
from shadertool.glsl.prelude import host_code
from tests.front_end import checked, fixed, only, preprocessed, shader
from tests.material import tokens


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("uvec2", "IDENTIFIER", "BASIC_TYPE"),
        ("flat", "IDENTIFIER", "QUALIFIER"),
        ("varying", "QUALIFIER", "IDENTIFIER"),
        ("0xFFu", "UNSIGNED", "UNSIGNED"),
        ("1.5e3f", None, "FLOAT"),
        ("1f", None, None),
    ],
)
def test_the_kind_of_a_token_depends_on_the_dialect(text, old, new):
    assert tokens(text).tokens == [text]
    found = [tables.terminals_of(each, each.keywords)[text] for each in (ES_100, ES_300)]
    assert [tables.load().terminal_names[each] for each in found] == [
        old or "INVALID",
        new or "INVALID",
    ]


@pytest.mark.parametrize(
    ("dialect", "expected"), [(ES_100, "100 1"), (ES_300, "300 1"), (GLSL_330, "330 GL_ES")]
)
def test_predefined_macros(dialect, expected):
    assert preprocessed("__VERSION__ GL_ES", dialect).tokens == expected.split()


def test_only_desktop_glsl_pastes_tokens_and_takes_unknown_names_as_zero():
    text = "#define x 1\n#define JOIN(a, b) a ## b\n#if !NOTHING\nJOIN(x, y)\n#endif"
    stream = preprocessed(text, GLSL_330)
    assert (stream.tokens, stream.diagnostics) == (["xy"], [])
    assert only(preprocessed(text, ES_300)).rule == "preprocessor"


@pytest.mark.parametrize(
    ("text", "after"),
    [
        ("\n  #version 300 es\n", "#version 300 es\n"),
        ("// mine\r\n#version 300 es\r\n", "#version 300 es\r\n// mine\r\n\r\n"),
    ],
)
def test_a_late_version_is_moved_up(text, after):
    found = only(preprocessed(text, ES_300))
    assert (found.cause, fixed(text, found)) == (Feature.LATE_VERSION, after)


def test_a_host_that_writes_the_version_leaves_no_room_for_directives():
    around = {"prelude": host_code("precision highp float;"), "writes_version": True}
    second = only(preprocessed("#version 300 es\n", ES_300, **around))
    late = only(preprocessed("#extension GL_OES_standard_derivatives : enable", ES_300, **around))
    assert (second.cause, late.cause) == (Cause.SECOND_VERSION, Feature.LATE_EXTENSIONS)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#if 1", Cause.UNCLOSED_IF),
        ("#endif", Cause.UNOPENED_IF),
        ("#error", Cause.ERROR_DIRECTIVE),
    ],
)
def test_directives_give_their_cause(text, cause):
    assert only(preprocessed(text, ES_100)).cause is cause


def parsed(text):
    return parse_tokens(tokens(text).tokens, ES_300)


def test_what_follows_the_bracket_tells_a_type_from_an_element():
    (function,) = parsed("void f() { S[2] a; a[1]; S[2](x, y); a.length(); }")
    declaration, *rest = function.body.statements
    assert declaration.type.dimension.size is not None
    assert [type(each.expression) for each in rest] == [n.Index, n.ArrayConstructor, n.Method]
    assert [n.last_token(each.expression) + 1 for each in rest] == [each.last for each in rest]


def test_blocks_and_layouts_parse():
    default, block = parsed("layout(std140) uniform; layout(a, b = 1) uniform B { int x; } b[2];")
    assert (type(default), type(block)) == (n.DefaultLayout, n.InterfaceBlock)
    assert [item.value is None for item in block.type.layout] == [True, False]
    assert (len(block.type.members), len(block.instance.dimensions)) == (1, 1)


def test_the_walker_enters_a_switch():
    (function,) = parsed("void f() { switch (x) { case 1: default: break; } }")
    kinds = [type(node) for node in n.substatements(function)]
    assert kinds[2:] == [n.Switch, n.Block, n.Label, n.Label, n.Jump]


@pytest.mark.parametrize(
    ("dialect", "declaration", "value"),
    [
        (ES_300, "uint x = 0u - 1u", (4294967295,)),
        (ES_300, "int x = -8 >> 1 | 7 % 4", (-1,)),
        (ES_300, "uint x = floatBitsToUint(1.0f)", (0x3F800000,)),
        (ES_300, "int x = float[](1.0, 2.0, 3.0).length()", (3,)),
        (ES_300, "vec2 x = vec3(1, 0, 1) * mat2x3(1, 2, 3, 4, 5, 6)", (4, 10)),
        (ES_300, "mat3x2 x = transpose(mat2x3(1, 2, 3, 4, 5, 6))", (1, 4, 2, 5, 3, 6)),
        (ES_300, "mat3x2 x = outerProduct(vec2(1, 2), vec3(1, 2, 3))", (1, 2, 2, 4, 3, 6)),
        (ES_300, "float x = determinant(mat3(2, 0, 1, 1, 3, 0, 0, 1, 4))", (25,)),
        (ES_300, "vec2 x = refract(vec2(0, -1), vec2(0, 1), 0.5)", (0, -1)),
        (GLSL_330, "float x = 1 / 2.0 + 1 / 2", (0.5,)),
    ],
)
def test_constants_are_folded(dialect, declaration, value):
    model = checked(shader(f"const {declaration};"), dialect)
    assert (model.globals["x"].value, model.stream.diagnostics) == (value, [])


@pytest.mark.parametrize(
    ("code", "is_set"),
    [
        ("switch (k) { case 0: x = 1.0; break; default: x = 2.0; }", True),
        ("switch (k) { case 0: case 1: x = 1.0; }", False),
        ("switch (k) { case 0: break; default: x = 2.0; }", False),
        ("switch (k) { case 0: x = 1.0; default: break; }", False),
        ("while (k > 0) { x = 1.0; }", False),
        ("while (true) { x = 1.0; if (k > 0) break; }", True),
        ("do { x = 1.0; } while (x < 0.0);", True),
        ("for (int i = 0; i < 2; i += int(x)) { x = 1.0; }", True),
    ],
)
def test_flow_through_switches_and_loops(code, is_set):
    model = checked(shader("uniform int k; out float x;", code), ES_300)
    found = flow.analyse(model)
    assert not model.stream.diagnostics and not found.unset_reads
    assert (model.globals["x"] not in found.unfinished) == is_set


def test_the_interface_has_roles_whatever_the_spelling():
    old = checked(shader("attribute vec2 a; varying vec2 v; uniform int u;"), ES_100, "vertex")
    new = checked(shader("in vec2 a; out vec2 v; uniform int u;"), ES_300, "vertex")
    for each in (old.interface, new.interface):
        assert [*each.attributes, *each.varyings, *each.uniforms] == ["a", "v", "u"]


def test_the_interface_has_blocks_locations_and_interpolation():
    top = "flat in int id; layout(location = 2) out vec4 colour; uniform B { mat2 m; };"
    found = checked(shader(top), ES_300).interface
    assert (found.inputs["id"].interpolation, found.colour_outputs["colour"].location) == (
        "flat",
        2,
    )
    assert (list(found.uniform_blocks["B"].type.fields), dict(found.uniforms)) == (["m"], {})


def test_built_ins_are_tagged():
    table = ES_300.functions("fragment")
    names = ("fwidth", "texture", "textureLod", "textureGrad", "texelFetch", "sin")
    tags = [{(s.is_lookup, s.takes_derivatives) for s in table[name].values()} for name in names]
    assert tags == [{(False, True)}, {(True, True)}, *[{(True, False)}] * 3, {(False, False)}]


def test_an_unknown_stage_refuses_nothing_that_either_stage_takes():
    top = "flat in int a; layout(location = 0) out ivec4 b; layout(location = 1) in ivec2 c;"
    model = checked(shader(top), ES_300, "vertex", CheckOptions(stage_known=False))
    assert model.stream.diagnostics == []


def test_a_matrix_is_packed_as_the_square_that_holds_it():
    assert rows_needed([TYPES_300["mat2x4"], TYPES_300["uvec4"].array(2)]) == 6
