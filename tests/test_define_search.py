"""The search for the defines that select an `#if` branch."""

import random

import pytest

from shadertool.glsl.analysis import analyse_text
from shadertool.glsl.define_search import Undecided, defines_for
from shadertool.glsl.preprocess.nesting import conditionals


def search(text, **given):
    """For the branch that holds the word `wanted`: the defines, and whether they reach it."""
    analysis = analyse_text(text + "\nvoid main() {}", "vertex")
    lexed = analysis.code.lexed
    at = lexed.tokens.index("wanted")
    branch = [each for each in conditionals(lexed) if each.head.stop <= at < each.stop][-1]
    found = defines_for(lexed, branch, analysis.default, **given)
    return found, found is not None and "wanted" in analysis.variant(found).stream.tokens


def under(*heads):
    depth = sum(each.startswith("#if") for each in heads)
    return "\n".join([*heads, "float wanted;", *["#endif"] * depth])


@pytest.mark.parametrize(
    ("text", "defines"),
    [
        (under("#ifndef A"), {}),
        (under("#ifdef A"), {"A": "1"}),
        (under("#define A", "#ifndef A"), {"A": None}),
        (under("#define N 0", "#if N == 0", "#elif N == 7"), {"N": "7"}),
        (under("#define N 9", "#if N > 2", "#if N > 3", "#else"), {"N": "3"}),
        (under("#define B 0", "#if defined(A) && B == 2"), {"A": "1", "B": "2"}),
        (under("#define IS(x) (x == 5)", "#define N 0", "#if IS(N)"), {"N": "5"}),
    ],
)
def test_it_changes_as_few_macros_as_it_can(text, defines):
    assert search(text) == (defines, True)


@pytest.mark.parametrize(
    "text",
    [under("#if 0"), under("#ifndef GL_ES"), under("#ifdef A", "#ifndef A"), under("#if N < N")],
)
def test_a_dead_branch_has_no_defines(text):
    assert search(text) == (None, False)


def test_arithmetic_that_it_cannot_solve_is_not_called_dead():
    with pytest.raises(Undecided):
        search(under("#define N 0", "#if N * 37 == 3737"))


def test_a_devices_macros_change_only_on_request():
    text = under("#ifndef GL_EXT_frag_depth")
    assert search(text) == (None, False)
    assert search(text, device_macros={"GL_EXT_frag_depth"}) == ({"GL_EXT_frag_depth": None}, True)


def test_it_finds_defines_exactly_where_trying_them_all_does():
    rng = random.Random(1)
    outcomes = set()
    for _ in range(150):
        tests = [
            (rng.choice("AB"), rng.choice(["<", ">", "==", "!="]), rng.randint(0, 3)) for _ in "123"
        ]
        heads = [f"#if {name} {sign} {number}" for name, sign, number in tests]
        text = under("#define A 0", "#define B 0", *heads)
        analysis = analyse_text(text, "vertex")
        values = [{"A": str(a), "B": str(b)} for a in range(-1, 5) for b in range(-1, 5)]
        is_live = any("wanted" in analysis.variant(each).stream.tokens for each in values)
        found, is_reached = search(text)
        assert (found is not None) == is_reached == is_live, text
        outcomes.add(is_live)
    assert outcomes == {True, False}
