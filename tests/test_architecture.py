"""What docs/architecture.md promises of the code, beyond the layers that `lint-imports` holds."""

import ast
from collections import Counter

import pytest

from tests.material import ROOT

PACKAGE = ROOT / "shadertool"


def token_readings(source):
    """The lines that walk, search or cut a list of tokens, or look at a token's neighbour."""
    tree = ast.parse(source)
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    lists = [e for e in ast.walk(tree) if isinstance(e, ast.Attribute) and e.attr == "tokens"]
    return sorted(each.lineno for each in lists if not is_a_plain_look(each, parents[each]))


def is_a_plain_look(tokens, use):
    """One token's text, their number, whether a word is among them, or a copy to edit."""
    if isinstance(use, ast.Subscript):
        return not any(isinstance(e, ast.Slice | ast.BinOp) for e in ast.walk(use.slice))
    if isinstance(use, ast.Call):
        return isinstance(use.func, ast.Name) and use.func.id in ("len", "list")
    return isinstance(use, ast.Compare) and isinstance(use.ops[0], ast.In | ast.NotIn)


@pytest.mark.parametrize(
    ("source", "is_reading"),
    [
        ("model.tokens[at]", False),
        ("len(model.tokens)", False),
        ("word in model.tokens", False),
        ("model.tokens[at - 1]", True),
        ("model.tokens[first:last]", True),
        ("model.tokens.index(';')", True),
        ("tokens = model.tokens", True),
        ("for at, word in enumerate(model.tokens): pass", True),
    ],
)
def test_what_counts_as_reading_tokens(source, is_reading):
    assert bool(token_readings(source)) == is_reading


def test_only_the_front_end_reads_tokens():
    others = [e for e in PACKAGE.rglob("*.py") if not e.is_relative_to(PACKAGE / "glsl")]
    found = [
        f"{each.relative_to(PACKAGE)}:{line}"
        for each in others
        for line in token_readings(each.read_text(encoding="utf-8"))
    ]
    assert others
    assert found == []


def test_a_public_class_name_has_one_meaning():
    trees = [ast.parse(each.read_text(encoding="utf-8")) for each in PACKAGE.rglob("*.py")]
    names = Counter(e.name for tree in trees for e in tree.body if isinstance(e, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and name[0] != "_"] == []
