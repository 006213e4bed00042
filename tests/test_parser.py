"""The grammar is the only definition of the syntax, and our loop over its tables is lark's."""

import random

import pytest
from lark import Lark, LarkError

from shadertool.glsl import nodes as n
from shadertool.glsl.dialects.dialect import GLSL_330
from shadertool.glsl.parse import tables
from shadertool.glsl.parse.parser import parse_tokens
from shadertool.glsl.parse.tables import GRAMMAR
from shadertool.glsl.preprocess.lexer import OPERATORS
from shadertool.glsl.preprocess.preprocessor import Preprocessor, Surroundings
from tests.material import conformance_cases, tokens
from tests.support import read, write

KEYWORDS = GLSL_330.keywords | {"sample"}  # every keyword of the grammar
DECLARATIONS = """precision highp float[2];
layout(a, b = 1 + 2) uniform B { float a[2], c; S[1] d; } i[2];
layout(a) uniform;
uniform B { int a; };
struct S { int a; }[2] b, c = 1;
struct { int a; };
invariant a, b;
float[2];
float, a;
S[2] f(const in S a[2], float[2], S);
const struct S { int a; } f(void) {}"""
STATEMENTS = """a[1] b = a[](1), c;
a[1][2] = - ++a.b.c()--;
float[1](1)[0];
for (int a = 1; bool b = 1; a++, b);
for (;;) {}
while (S[1] a = 1) a;
do a; while (a);
if (a) if (b) a; else b; else {}
switch (a) { case 1: default: break; }
a = a ? b, a : a = 1 + 2 * 3 - 4 < 5 && a;
return a(void), vec2();
void f();
(a) = !a * -b;
a[a[1], 2](a, b);
float a[b ? 1 : a = 2];"""
WORDS = """a b float void struct const highp precision layout if else for while do switch case
default return break ( ) [ ] { } ; , : ? = += - * ++ ! . && 1 1.0 1u true""".split()


@pytest.fixture(scope="module")
def lark():
    return Lark(read(GRAMMAR), parser="lalr", lexer="basic")


def shared_verdict(lark, texts):
    try:
        is_valid = bool(lark.parse(" ".join(texts)))
    except LarkError:
        is_valid = False
    assert (parse_tokens(texts, GLSL_330, KEYWORDS) is not None) == is_valid, " ".join(texts)
    return is_valid


def test_conformance_cases_whole_and_with_a_token_dropped(shared, lark):
    verdicts = []
    for case in conformance_cases("shaders")[::3] + conformance_cases("shaders-300")[::4]:
        preprocessor = Preprocessor(tokens(case["source"]), Surroundings())
        preprocessor.run()
        texts = preprocessor.stream.tokens
        dropped = texts[: len(texts) // 2] + texts[len(texts) // 2 + 1 :]
        verdicts += [shared_verdict(lark, each) for each in (texts, dropped) if each]
    assert min(verdicts.count(True), verdicts.count(False)) > 500


def test_each_rare_construct_with_a_few_tokens_changed(lark):
    lines = DECLARATIONS.splitlines() + [f"void f() {{ {s} }}" for s in STATEMENTS.splitlines()]
    samples, chance, verdicts = [tokens(line).tokens for line in lines], random.Random(1), []
    assert all(shared_verdict(lark, texts) for texts in samples)
    for _ in range(12_000):
        texts = list(chance.choice(samples))
        at = chance.randrange(len(texts))
        texts[at : at + chance.randrange(3)] = chance.choices(WORDS, k=chance.randrange(3))
        if texts:
            verdicts.append(shared_verdict(lark, texts))
    assert min(verdicts.count(True), verdicts.count(False)) > 1000


def test_every_keyword_and_operator_is_in_the_grammar():
    assert tables.load().fixed.keys() == {*KEYWORDS, *OPERATORS}


@pytest.fixture
def without(monkeypatch):
    """Takes the production with an alias out of the grammar."""

    def forget():
        tables.load.cache_clear()
        tables.terminals_of.cache_clear()

    def take_out(alias):
        lines = read(GRAMMAR).splitlines(keepends=True)
        write({"less.lark": "".join(each for each in lines if not each.endswith(f"-> {alias}\n"))})
        monkeypatch.setattr(tables, "GRAMMAR", "less.lark")
        forget()

    yield take_out
    forget()


@pytest.mark.parametrize(
    ("alias", "statement"),
    [("do_loop", "do a; while (a);"), ("ternary", "a ? b : c;"), ("uint_literal", "1u;")],
)
def test_a_construct_that_the_grammar_lacks_is_refused(alias, statement, without):
    texts = tokens(f"void f() {{ {statement} }}").tokens
    assert parse_tokens(texts, GLSL_330) is not None
    without(alias)
    assert parse_tokens(texts, GLSL_330) is None
    assert parse_tokens(tokens("void f() { a = 1; }").tokens, GLSL_330) is not None


def bracketed(node):
    parts = [bracketed(each) for each in n.operands(node)]
    own = node.operator or node.name or "["
    return f"({' '.join([own, *parts])})" if parts else own


@pytest.mark.parametrize(
    ("expression", "tree"),
    [
        ("a - b - c", "(- (- a b) c)"),
        ("a = b += c", "(= a (+= b c))"),
        ("a || b ^^ c && d | e ^ f & g", "(|| a (^^ b (&& c (| d (^ e (& f g))))))"),
        ("a & b == c < d << e + f * g", "(& a (== b (< c (<< d (+ e (* f g))))))"),
        ("a * b + c << d < e != f & g", "(& (!= (< (<< (+ (* a b) c) d) e) f) g)"),
        ("-a.x++ * !~b[c]", "(* (- (++ (x a))) (! (~ ([ b c))))"),
        ("a || b ? c, d : e ? f : g = h", "(? (|| a b) (, c d) (? e f (= g h)))"),
        ("a, f(b, c = d), e", "(, (, a (f b (= c d))) e)"),
    ],
)
def test_operators_bind_as_the_specification_says(expression, tree):
    texts = tokens(f"void f() {{ {expression}; }}").tokens
    [function] = parse_tokens(texts, GLSL_330)
    assert bracketed(function.body.statements[0].expression) == tree
