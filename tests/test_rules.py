"""Each rule's examples, and what the lints must stay quiet about."""

import re

import pytest

from shadertool import check
from shadertool.lint.registry import all_rules
from tests.support import ROOT, fragment, read, run, write

# tests/test_running.py has the examples of the others.
READ_RULES = [name for name, rule in all_rules().items() if not rule.needs_a_run]


def findings_in(example, host="auto", glslang=None):
    first, *rest = re.split(r"(?m)^// (shader\.\w+)\n", example)
    write(dict(zip(rest[::2], rest[1::2], strict=True)) or {"shader.frag": first})
    return check(".", select=["all"], host=host, glslang=glslang)


def findings_for(rule, example):
    # A browser takes no other version, and an example for three.js needs its host.
    host = "auto" if rule == "glslang" or "THREE" in example else "raw"
    return findings_in(example, host, glslang=rule in ("glslang", "native-driver"))


@pytest.mark.parametrize("name", READ_RULES)
def test_the_bad_example_breaks_the_rule(name):
    rule = all_rules()[name]
    found = findings_for(name, rule.examples[0])
    assert (name, rule.severity) in {(each.rule, each.severity) for each in found}


@pytest.mark.parametrize("name", READ_RULES)
def test_the_good_example_keeps_it(name):
    found = findings_for(name, all_rules()[name].examples[1])
    assert [each for each in found if each.rule == name or each.severity != "note"] == []


@pytest.mark.parametrize(
    ("top", "body"),
    [
        ("", "float a; if (gl_FragCoord.x > 1.0) a = 1.0; else a = 2.0; gl_FragColor = vec4(a);"),
        ("", "vec2 a; a.x = 1.0; a.y = 2.0; gl_FragColor = a.xyxy;"),
        ("void f(out float a) { a = 1.0; }", "float a; f(a); gl_FragColor = vec4(a);"),
        ("", "float a[2]; for (int i = 0; i < 2; i++) a[i] = 1.0; gl_FragColor = vec4(a[1]);"),
        (
            "float f(bool b) { if (b) return 1.0; else return 0.0; }",
            "gl_FragColor = vec4(f(true));",
        ),
        ("", "gl_FragColor = vec4(4 / 2);"),
        (
            "float f() { return 1.0; }",
            "gl_FragColor = vec4(1.0);\n#ifdef A\ngl_FragColor.r = f();\n#endif",
        ),
        ("uniform float time;", "gl_FragColor = vec4(time);"),
    ],
)
def test_sound_code_gets_no_remark(top, body):
    assert check("a.frag", source=fragment(body, top)) == []


def test_the_rule_command_explains_one_rule():
    done = run("rule", "loop-form")
    assert done.code == 0
    assert all(text in done.out for text in ("loop-form (error)", "Bad:", "Good:", "for ("))


def test_a_misspelt_rule_gets_the_nearest():
    done = run("rule", "loop-from")
    assert (done.code, "did you mean `loop-form`" in done.err) == (2, True)


def test_the_reference_is_up_to_date():
    assert read(ROOT / "docs" / "rules.md") == run("rule", "--markdown").out, "run `make docs`"
