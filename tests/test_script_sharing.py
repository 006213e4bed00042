"""Constants that go into a shader and have other uses too."""

import pytest

from shadertool.extract.extraction import extract
from shadertool.formats.conventions import Conventions
from shadertool.source.text import SourceFile

SHADER = "`void main() { gl_FragColor = vec4(${size}); }`"
USES_HEAD = "`${head} void main() { gl_FragColor = vec4(1.0); }`"
HEAD = "precision highp float;"


def shared(name, source):
    return [
        source[span.start : span.end]
        for span in extract(SourceFile(name, source), Conventions()).shared
    ]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f"const size = '64'; f({SHADER});", []),
        (f"const size = '64'; f({SHADER}); load('noise-' + size);", ["64"]),
        (f"const size = '64'; f({SHADER}, {{ size }});", ["64"]),
        (f"export const size = '64'; f({SHADER});", ["64"]),
        (f"const size = '64'; f({SHADER}); export {{ size }};", ["64"]),
        (f"const size = '64'; f({SHADER}, {SHADER});", ["64"]),
        (f"const six = '6', size = six + '4'; f({SHADER}); g(size);", ["6", "4"]),
        (f"const six = '6', size = six + '4'; f({SHADER}); g(six);", ["6"]),
        (f"const head = '{HEAD}'; f({USES_HEAD}, {USES_HEAD});", []),
        (f"const head = '{HEAD}'; f({USES_HEAD}); show(head);", [HEAD]),
        (f"export const fs = {SHADER}; f('{HEAD}' + fs); g(fs);", []),
    ],
)
def test_a_constant_with_other_uses_is_shared(source, expected):
    assert shared("a.js", source) == expected
    assert shared("a.html", f"<p>é</p><script>{source}</script>") == expected


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("<script>load(size)</script>", ["64"]),
        ('<a onclick="load(size)">', ["64"]),
        ("<p>The size</p><script>load()</script>", []),
    ],
)
def test_the_rest_of_a_page_can_use_a_constant(rest, expected):
    assert shared("a.html", f"<script>const size = '64'; f({SHADER});</script>{rest}") == expected
