"""Paste damage in scripts and in the tags of pages: what is fixed, offered and left alone."""

import pytest

from shadertool import check, fix
from shadertool.extract.extraction import extract
from shadertool.formats.conventions import Conventions
from shadertool.js import script_tree
from shadertool.source.text import SourceFile, apply_edits
from tests.support import DASHED, GOOD, MENDED, errors

NBSP = "\xa0"


def in_page(script):
    return f"<!doctype html>\n<script>\n{script}\n</script>\n"


def assert_left_alone(name, source):
    assert errors(name, source=source) == []
    assert fix(name, source=source, unsafe=True).text == source


@pytest.mark.parametrize(
    ("pasted", "typed"),
    [
        ("f(‘a’, “b”);", "f('a', \"b\");"),
        ("f(‘it’s’, ‘the dogs’ bowls’);", "f('it’s', 'the dogs’ bowls');"),
        ("f(“it's”, ‘http://a/*’, ‘b’); g(‘`’);", "f(\"it's\", 'http://a/*', 'b'); g('`');"),
        ('f("a”);', 'f("a");'),
        ("f(“a – b”); // it’s – so", 'f("a – b"); // it’s – so'),
        ("f(/[“”–]/g, `– ${a – b}`, ‘x’);", "f(/[“”–]/g, `– ${a - b}`, 'x');"),
        ("if (a) b = c / d + ‘/’;", "if (a) b = c / d + '/';"),
        ("var a = ”;", "var a = '';"),
        ("f(a + ” ” + b);", 'f(a + " " + b);'),
        ("for (; i > 0; i–) { –n; }", "for (; i > 0; i--) { --n; }"),
        ("while (i– > 0) f(–1, –g(x), a – b, a–b);", "while (i-- > 0) f(-1, -g(x), a - b, a-b);"),
        ("f(0×10, 2×3, a × b, −x);", "f(0x10, 2*3, a * b, -x);"),
        ("if (a ≤ b) f（a，b）；", "if (a <= b) f(a,b);"),
        ("if (a &lt; b &amp;&amp; c) f('&lt;');", "if (a < b && c) f('&lt;');"),
        ("var\u200b a = 1;", "var a = 1;"),
        (f"var{NBSP}a = ‘{NBSP}’; //{NBSP}", f"var a = '{NBSP}'; //{NBSP}"),
        ("f(<p id=“a”>R&D – it’s {g(‘x’)}</p>);", "f(<p id=\"a\">R&D – it’s {g('x')}</p>);"),
        ("f(<p style={{ a: ‘b’ }} />);", "f(<p style={{ a: 'b' }} />);"),
    ],
)
def test_sure_damage_is_fixed(pasted, typed):
    assert fix("a.js", source=pasted).text == typed
    assert fix("a.html", source=in_page(pasted)).text == in_page(typed)


def test_typescript_is_fixed():
    source = "const f = <T,>(x: T): string => ‘a’;\n@sealed class A {}\n"
    for name in ("a.ts", "a.tsx"):
        assert fix(name, source=source).text == source.replace("‘a’", "'a'")


@pytest.mark.parametrize(
    ("pasted", "guess"),
    [
        ("f(–x);", "f(-x);"),
        ("f(–x, ‘a’);", "f(-x, 'a');"),
        ("a = 1\n–i\n", "a = 1\n-i\n"),
        ("i–\nf()", "i--\nf()"),
        ("f(`${–x}`, <p a={–x} />);", "f(`${-x}`, <p a={-x} />);"),
        ("f(a ×b);", "f(a *b);"),
        ("f(mat4×4);", "f(mat4x4);"),
        ("f(”, ”);", "f('', '');"),
        ("f(‘${a}’);", "f('${a}');"),
        ("var a = ‘x’;\nfunction ( {", "var a = 'x';\nfunction ( {"),
        ("var a = b – c;\nif (a) {", "var a = b - c;\nif (a) {"),
        ("var a = ‘x’ + ★;", "var a = 'x' + ★;"),
        ("function f(a: ?string) { return g(‘x’); }", "function f(a: ?string) { return g('x'); }"),
    ],
)
def test_a_guess_is_an_error_with_an_unsafe_fix(pasted, guess):
    assert {each.rule for each in errors("a.js", source=pasted)} == {"pasted-character"}
    assert fix("a.js", source=pasted).text == pasted
    assert fix("a.js", source=pasted, unsafe=True).text == guess


@pytest.mark.parametrize(
    "source",
    [
        "f(<p>R&D: 1 &lt; 2</p>);",
        'f(<a title="Q&A – “help”">x</a>);',
        "f(<p>Light & colour: what’s new — 1920 × 1080</p>);",
        "f(<>it's <b>(a – b)</b> & “so” // &gt; <T>(c – d)</T></>);",
        f"var{NBSP}a = 1;{NBSP}// it’s",
        "if (a) /[–“]/.test(b);",
        "var amp = 1, a = b &amp;\nmatch (a) { when 1: b }",
        "var a = b &lt; c;",
        "type A = {| +a: ?string |}; // it’s\nconst f = <T>(x: T) => 'a – b';",
        "const a = b |> f(%) |> g('“x”'); /* – */",
        "var größe = 1, 名前 = größe;",
        "---\ntitle: Search – it’s the “index”\n---\nvar a = 1;",
        "{# Don’t – do #}\nvar a = 1;",
        "{{! a – b }}",
        "{% comment %}a – b;{% endcomment %}",
        'var a = "{{ t("–") }}";',
        'var a = "<?php echo "–"; ?>";',
        "var a = '<%= t('–') %>';",
        'var a = "@Html.Raw("–")";',
        "@* a – b; *@",
        "{* a = “b”; *}",
        "## a = “b”;",
    ],
)
def test_a_working_script_or_a_template_is_left_alone(source):
    assert_left_alone("a.jsx", source)
    assert_left_alone("a.html", in_page(source))


def test_xml_is_no_typescript():
    assert_left_alone("a.ts", f'<?xml version="1.0"?>\n<TS a="{DASHED!r}">&amp;a – „b“</TS>')


@pytest.mark.parametrize(
    "text",
    [
        "Your shader needs a void main() — and it must set gl_FragColor. Don’t forget.",
        "Функция void main() должна записать цвет в gl_FragColor, а не в vec4.",
        "在 void main() 中，请给 gl_FragColor 赋值。",
        "void main() is missing — it sets gl_FragColor; add it",
        "Try void main() { gl_FragColor = vec4(1.0 – a); }",
        "Example:\nvoid main() {\n  gl_FragColor = vec4(1.0 – a);\n}",
        "void main() { gl_FragColor = vec4(1.0); } — that’s all",
        "Set gl_FragColor = vec4(1.0); it’s white;",
        "#version must come first — before void main() sets gl_FragColor",
    ],
)
def test_a_message_about_shaders_is_no_shader(text):
    assert_left_alone("a.js", f"const FRAGMENT_HELP = `{text}`;")
    assert_left_alone("a.html", f'<script type="text/plain" id="fragment-help">{text}</script>')


@pytest.mark.parametrize(
    "source",
    [
        "load(`it’s a.frag`);",
        "frag`It’s – so`;",
        'f(<A fs="void main() { if (1 &lt; 2) gl_Position = vec4(1.0); }" />);',
    ],
)
def test_strings_that_only_look_marked_or_damaged(source):
    assert_left_alone("a.jsx", source)


@pytest.mark.parametrize(
    "pasted",
    [
        DASHED,
        DASHED.replace(" ", NBSP),
        DASHED.replace("()", "（）"),
        DASHED.replace(" ", "&nbsp;"),
        DASHED.replace("void", "vo\u200bid"),
        "".join(f"{n}. {line}" for n, line in enumerate(DASHED.splitlines(True), 1)),
        "precison" + DASHED.removeprefix("precision"),
        DASHED.replace("{", ""),
        DASHED.replace("}", ""),
        DASHED.replace("void", "// a comment that was\nwrapped by the blog\nvoid"),
    ],
)
def test_a_damaged_shader_is_still_found(pasted):
    assert errors("a.js", source=f"f(`{pasted}`);")
    assert errors("a.html", source=f'<script type="text/plain">{pasted}</script>')


@pytest.mark.parametrize(
    "page",
    [
        '<script type="text/plain" id="advert">Buy now — “cheap”; 2 × 3</script>',
        '<script type="text/x-template" id="vertex-list">{{#if a}}It’s – {{a}}{{/if}}</script>',
        '<script type="text/html-fragment">It’s – so; #1</script>',
        '<script type="text/x-python">a = vec3(1) # it’s – so</script>',
        f'<script type="x-shader/x-fragment">{{# it’s – so #}}\n{GOOD}</script>',
        '<?php echo "<script>f(‘a’);</script><a href=“x”>"; ?>',
        "{% comment %}<a href=“x”>{% endcomment %}",
        "---\ntitle: <a href=“x”>\n---\n<p>",
        '<a href="{{ url("a=“b” c") }}">',
        "<title><a href=“x”></title>",
        "<a href=/search?q=“x” title=l’été>",
        "<p title=«Привет» data-word=“so”>",
        "<q data-open=“ data-close=”>",
        '<img alt="12” wide=yes" title=\'a="b” c\'>',
        f'<p title=a{NBSP}b=c lang="a{NBSP}b=c">',
        f"<script>var{NBSP}a = 1;</script><script type=x-shader/x-fragment>{GOOD}</script>",
    ],
)
def test_a_working_page_is_left_alone(page):
    assert_left_alone("a.html", page)


@pytest.mark.parametrize(
    ("pasted", "typed"),
    [
        ("<a href=”x” title=”so”>", '<a href="x" title="so">'),
        ("<p title=“it’s so”>", '<p title="it’s so">'),
        ('<a href="x” class="y">', '<a href="x" class="y">'),
        (f'<a{NBSP}href="x"{NBSP}id="y">', '<a href="x" id="y">'),
        ("<a onclick=”f(‘it’s’)”>", "<a onclick=\"f('it’s')\">"),
        ("<a onclick=”f('‘a’')”>", "<a onclick=\"f('‘a’')\">"),
        (
            f"<a id=”a”><script>f({NBSP}'{NBSP}')</script>",
            f"<a id=\"a\"><script>f( '{NBSP}')</script>",
        ),
    ],
)
def test_damaged_tags_are_fixed(pasted, typed):
    assert fix("a.html", source=pasted).text == typed


def test_a_value_that_holds_its_own_quote_is_not_safe_to_fix():
    page = "<a onclick=”f(“a”)”>"
    assert errors("a.html", source=page)
    assert fix("a.html", source=page).text == page


def test_a_pasted_shader_shows_that_the_pages_spaces_were_pasted_too():
    page = f"<script type=x-shader/x-fragment>{MENDED}</script><script>var a = 1;</script>"
    pasted = page.replace("void ", f"void{NBSP}").replace("var ", f"var{NBSP}")
    assert fix("a.html", source=pasted).text == page


def test_a_shader_that_is_also_shown_in_markup_is_checked():
    source = f"const fs = `{DASHED}`; show(`<pre>${{fs}}</pre>`);"
    assert [each.rule for each in check("a.js", source=source)] == ["pasted-character"]


@pytest.mark.parametrize("content", ["a", "it's", "a/*b", "http://a", "`"])
def test_many_curly_strings_are_parsed_once(content, monkeypatch):
    parses, parse = [], script_tree.parse
    monkeypatch.setattr(script_tree, "parse", lambda *given: parses.append(1) or parse(*given))
    found = extract(SourceFile("a.js", f"f(“{content}”);\n" * 300), Conventions())
    assert (len(parses), sum(each.fix.safe for each in found.pasted)) == (1, 300)


@pytest.mark.parametrize(
    ("pasted", "readings"),
    [
        ("f(–x);", ["f(-x);", "f(--x);"]),
        ("f(”, ”);", ["f('', ”);", 'f(", ");']),
        ("f(‘${a}’);", ["f('${a}');", "f(`${a}`);"]),
    ],
)
def test_each_reading_is_offered(pasted, readings):
    first = extract(SourceFile("a.js", pasted), Conventions()).pasted[0]
    repairs = (first.fix, *first.other_fixes)
    assert [apply_edits(pasted, each.edits) for each in repairs] == readings
    assert not any(each.safe for each in repairs)
