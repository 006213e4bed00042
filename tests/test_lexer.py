"""The quick ways to tokens and offsets agree with the plain ones."""

import random
import re

import pytest

from shadertool.glsl.preprocess.cutting import TOKEN, prepared
from shadertool.glsl.preprocess.lexer import OPERATORS, Lexed
from shadertool.source.excerpt import Excerpt
from shadertool.source.text import SourceFile

PARTS = [*OPERATORS, *'0 1 25 0x X e E 1e 1. .5 e- f u a _ v2 %s # "'.split(), " ", " ", "\t", "\n"]


def soups(parts):
    chance = random.Random(1)
    return ("".join(chance.choices(parts, k=chance.randrange(14))) for _ in range(20_000))


def test_spacing_cuts_any_text_as_the_pattern_does():
    for text in soups(PARTS):
        spaced, cut = prepared(text)
        assert cut is str.split
        assert cut(spaced) == re.findall(TOKEN, text), text


@pytest.mark.parametrize("odd", ["\0", "\x1c", "\xa0", "é", "@", "\\"])
def test_an_odd_character_is_a_token(odd):
    assert Lexed.of_text(f"a{odd}1.0 \n#if {odd} \n").tokens == ["a", odd, "1.0", "#", "if", odd]


def test_single_offsets_are_those_of_the_table_in_any_order():
    chance = random.Random(2)
    for text in soups([*"a ab 1 ; ; + = é # \\ /**/".split(), " ", "\r\n", "\\\n", "\\\r\n"]):
        lexed, table = Lexed.of_text(text), Lexed.of_text(text)
        for at in chance.sample(range(len(lexed.tokens)), len(lexed.tokens)):
            assert (lexed.start(at), lexed.end(at)) == (table.starts[at], table.ends[at]), text


@pytest.mark.parametrize(
    ("text", "start"),
    [("a /* b", 2), ("a /*/", 2), ("/**/ /*", 5), ("a /**/", None), ("a // /*", None)],
)
def test_only_a_comment_that_is_open_is_reported(text, start):
    found = Lexed.of_text(text).unclosed_comment
    assert (found and found.span.start) == start


def test_files_with_one_text_share_its_tokens_and_keep_their_own_places():
    files = [SourceFile(name, "float x; /*") for name in ("a.glsl", "b.glsl")]
    first, second = (Lexed.of_shared(Excerpt.whole(file)) for file in files)
    assert first.tokens is second.tokens
    for lexed, file in zip((first, second), files, strict=True):
        assert lexed.file is lexed.span(1).file is lexed.unclosed_comment.span.file is file
