"""A text that does not parse is mended, with one message for each mistake."""

import pytest

from shadertool import limits
from shadertool.glsl.dialects.dialect import ES_100
from shadertool.glsl.parse.parser import parse, parse_tokens
from tests.front_end import preprocessed
from tests.material import tokens

SOUND = """uniform vec2 size;
float wave(float x, float k) {
    return sin(x * k);
}
void main() {
    float sum = 0.0;
    for (int i = 0; i < 4; i++) {
        sum += wave(size[0], 2.0);
    }
    if (sum > 1.0) {
        discard;
    }
}
"""


def mended(text):
    stream = preprocessed(text, ES_100)
    tree = parse(stream)
    return stream, tree


@pytest.mark.parametrize(
    ("sound", "slip", "line"),
    [
        ("vec2 size;", "vec2 size", 1),
        ("float x, float k", "float x float k", 2),
        ("sin(x * k);", "sin(x * k;", 3),
        ("return sin", "retrun sin", 3),
        ("0.0;", "0.0,", 6),
        ("i < 4; i++", "i < 4, i++", 7),
        ("size[0]", "size[0)", 8),
        ("if (sum > 1.0)", "if sum > 1.0)", 10),
    ],
)
def test_one_slip_gives_one_message_and_the_authors_tokens_back(sound, slip, line):
    stream, tree = mended(SOUND.replace(sound, slip))
    assert [each.span.line for each in stream.diagnostics] == [line]
    assert (stream.tokens, len(tree), stream.recovered) == (tokens(SOUND).tokens, 3, True)


def test_slips_in_two_statements_are_both_reported():
    stream, _ = mended(SOUND.replace("x * k);", "x * k)").replace("discard;", "discard"))
    assert [each.span.line for each in stream.diagnostics] == [3, 11]


def test_a_statement_that_cannot_be_mended_is_dropped_and_the_rest_is_kept():
    stream, tree = mended(SOUND.replace("float sum = 0.0;", "float sum = ) * ] ? ( ;"))
    assert [each.span.line for each in stream.diagnostics] == [6]
    assert len(tree) == 3 and "discard" in stream.tokens


def test_whichever_token_is_missing_the_result_parses_and_the_slip_is_reported():
    lexed = tokens(SOUND)
    for start, end in zip(lexed.starts, lexed.ends, strict=True):
        text = SOUND[:start] + " " + SOUND[end:]
        stream, _ = mended(text)
        assert parse_tokens(stream.tokens) is not None, text
        assert bool(stream.diagnostics) == (parse_tokens(tokens(text).tokens) is None), text


def test_it_gives_up_past_the_limit():
    stream, _ = mended("void main() {\n" + "x = sin(1.0;\n" * (limits.ERRORS_PER_FILE * 2) + "}")
    assert stream.cut_short and len(stream.diagnostics) <= limits.ERRORS_PER_FILE + 1
