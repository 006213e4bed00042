"""What holds for any text."""

from hypothesis import given, settings
from hypothesis import strategies as st

from shadertool import check, fix, port
from tests.material import tokens
from tests.support import CORPUS, errors, read

SHADERS = [read(CORPUS / f"{name}.frag") for name in ("ripple", "mandelbrot", "gradient")]
WORDS = r"""float int vec2 void struct const uniform if else for return main gl_FragColor
    sample round 1 1.0 1.0f .5 + - * = ++ ? : , ; . ( ) [ ] { } – ﬂoat &lt; “ /* */
    // \ ${ ` ' <script> ```glsl""".split()
LINES = [
    "\n#define A(x) x A\n",
    "\n#if A\n",
    "\n#ifdef B\n",
    "\n#else\n",
    "\n#endif\n",
    "\r",
    "\xa0",
]
pieces = st.sampled_from(WORDS + LINES)


@st.composite
def mutants(draw):
    text = draw(st.sampled_from(SHADERS))
    for _ in range(draw(st.integers(1, 3))):
        lexed = tokens(text + ";")
        at = draw(st.integers(0, max(len(lexed.tokens) - 1, 0)))
        if lexed.tokens:
            end = draw(st.sampled_from([lexed.starts[at], lexed.ends[at]]))
            text = f"{text[: lexed.starts[at]]}{draw(pieces | st.just(''))} {text[end:]}"
    return text


@settings(max_examples=400)
@given(
    st.text() | st.lists(pieces).map(" ".join) | mutants(),
    st.sampled_from(["frag", "vert", "glsl", "html", "js", "ts", "md"]),
)
def test_no_text_crashes_check(text, suffix):
    for each in check(f"a.{suffix}", source=text, glslang=False, select=["all"]):
        assert (1, 1) <= (each.line, each.column) <= (each.end_line, each.end_column)


@settings(max_examples=150)
@given(mutants())
def test_fix_settles(text):
    fixed = fix("a.frag", source=text).text
    assert fix("a.frag", source=fixed).text == fixed


@settings(max_examples=200)
@given(mutants())
def test_what_is_valid_stays_so_when_it_is_fixed_or_ported(text):
    if not errors(source=text, glslang=False):
        assert errors(source=fix("a.frag", source=text, unsafe=True).text, glslang=False) == []
        (ported,) = port("a.frag", source=text, target="300es", verify=False)
        assert errors(source=ported.text) == []
