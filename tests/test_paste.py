import pytest

from shadertool import check, fix
from tests.support import GOOD, fragment, write

LOOP = fragment(
    "float a = 2.0*3.0 - 1.0;\nfor (int i = 3; i > 0 && true; i--) a -= 0.1;".replace(
        " && true", ""
    )
    + "\nif (a < 1.0 && a > -1.0) a = 0.5;\ngl_FragColor = vec4(a);"
)


@pytest.mark.parametrize(
    ("plain", "pasted", "named"),
    [
        ("float a", "float\xa0a", "no-break space"),
        ("float a", "flo\u200bat a", "zero width space"),
        ("void", "\ufeffvoid", "byte order mark"),
        (" - ", " – ", "en dash"),
        (" - ", " — ", "em dash"),
        ("-1.0", "−1.0", "minus sign"),
        ("i--", "i–", "en dash"),
        ("0*3", "0×3", "multiplication sign"),
        ("float a", "ﬂoat a", "ligature"),
        ("(a);", "（a）；", "fullwidth"),
        ("vec4", "vеc4", "cyrillic"),
        ("<", "&lt;", "HTML"),
        ("&&", "&amp;&amp;", "HTML"),
        ("<", "&amp;lt;", "HTML"),
    ],
)
def test_damage_is_named_and_repaired(plain, pasted, named):
    result = fix("a.frag", source=LOOP.replace(plain, pasted))
    assert (result.text, result.remaining) == (LOOP, [])
    assert named in result.applied[0].message


def test_line_numbers_are_removed():
    lines = LOOP.splitlines(True)
    beside = "".join(f"{n} {line}" for n, line in enumerate(lines, 1))
    above = "".join(f"{n + 1}\n" for n in range(len(lines))) + LOOP
    assert [fix("a.frag", source=text).text for text in (beside, above)] == [LOOP, LOOP]


def test_curly_quotes_around_an_include():
    write({"lib.glsl": "// nothing\n"})
    assert (
        fix("a.frag", source="#include “lib.glsl”\n" + GOOD).text == '#include "lib.glsl"\n' + GOOD
    )


def test_comments_may_hold_anything():
    assert check("a.frag", source=f"// “così” – 波&lt;\xa0\n/* ﬂ × */{GOOD}") == []


def test_only_the_code_of_a_page_is_repaired():
    page = (
        '<p title="“so”">It’s – fine</p><a href={}x{}></a><script>// “a”\n'
        "f({}b{}, 'it’s – so');</script>"
    )
    assert fix("a.html", source=page.format(*"“”‘’")).text == page.format(*"\"\"''")


def test_hundreds_of_no_break_spaces_are_one_finding_with_one_fix():
    clean = fragment("  float x = 0.0;\n" + "  x += 1.0;\n" * 300 + "  gl_FragColor = vec4(x);")
    (found,) = check("a.frag", source=clean.replace("  ", "\xa0\xa0"))
    assert (found.line, "301 more" in found.message) == (4, True)
    assert fix("a.frag", source=clean.replace("  ", "\xa0\xa0")).text == clean


@pytest.mark.parametrize("frame", ["#if 0\n{}\n#endif", "#if 1\n#else\n{}\n#endif"])
def test_code_that_is_switched_off_is_repaired_only_with_the_live_code(frame):
    note = "This way is slower – so keep it off for now."
    off = frame.format(f"{note}\n\xa0\xa0gl_FragColor.x = 1.0 – gl_FragCoord.x;")
    sound = fragment(f"gl_FragColor = gl_FragCoord - 0.5;\n{off}")
    assert fix("a.frag", source=sound).text == sound
    repaired = fix("a.frag", source=sound.replace(" - ", " – ")).text
    assert repaired == sound.replace("\xa0", " ").replace("1.0 – ", "1.0 - ")


@pytest.mark.parametrize(
    ("statement", "is_damaged"), [("int a = bits &lt;", False), ("bool b = (bits &lt; 2);", True)]
)
def test_an_entity_may_be_an_and_before_a_name(statement, is_damaged):
    source = "#version 300 es\n" + fragment(f"int bits = 3, lt = 1;\n{statement}")
    rules = [each.rule for each in check("a.frag", source=source)]
    assert ("pasted-entity" in rules) == is_damaged
