"""Coverage-guided fuzzing: `python -m benchmarks.fuzz TARGET SECONDS`. Needs `pip install atheris`.

A crashing input is written into build/fuzz/, and belongs in tests/test_odd_input.py.
"""

import sys
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["shadertool"]):
    from shadertool import InputError, check
    from shadertool.glsl import paste
    from shadertool.glsl.preprocess.preprocessor import Preprocessor, Surroundings
    from shadertool.source.diagnostic import LimitExceeded
    from tests.material import ROOT, SHARED, conformance_cases, tokens

WORDS = r"""#define #if #ifdef #elif #else #endif #undef #line #include #version #extension #pragma
defined __LINE__ struct const uniform varying invariant precision highp vec4 mat2 sampler2D for if
gl_FragData main( /* */ // &lt; &amp; ${ ` <script> </script> ```glsl .join( vertexShader: +="""
SCRIPTS = [
    "const a = `${b}void main() { gl_FragColor = vec4(${c}.0); }`; let b = 'uniform vec2 u;\\n';",
    "new ShaderMaterial({defines: {N: 2}, vertexShader: ['void main() {', '}'].join('\\n')})",
    "var fs = 'precision highp float;' + x; fs += \"void main() { gl_FragColor = a; }\";",
    "> - x\n>   ```glsl\n>   void main() { ... }\n>   ```\n",
]


def lexer(text):
    lexed = tokens(text)
    assert all(0 <= a < b <= len(text) for a, b in zip(lexed.starts, lexed.ends, strict=True))
    paste.repaired(lexed.excerpt)


def preprocessor(text):
    Preprocessor(tokens(text), Surroundings()).run()


def parser(text):
    check(("a.frag", "a.vert", "a.glsl")[len(text) % 3], source=text, glslang=False, select=["all"])


def extractors(text):
    for suffix in ("html", "js", "tsx", "md"):
        check(f"a.{suffix}", source=text, glslang=False)


def main(name, seconds):
    target = {each.__name__: each for each in (lexer, preprocessor, parser, extractors)}[name]
    seeds = [case["source"] for case in conformance_cases("shaders")[::6]]
    if target is extractors:
        seeds = SCRIPTS + [path.read_text() for path in (SHARED / "posts").glob("*.html")]
    folder = ROOT / "build" / "fuzz" / name
    folder.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(seeds):
        (folder / f"seed-{number}").write_text(text)
    words = folder.with_name("words")
    words.write_text("".join(f'"{word}"\n' for word in WORDS.split()))

    def one(data):
        with suppress(LimitExceeded, InputError):
            target(data.decode("utf-8", "surrogateescape"))

    flags = [f"-max_total_time={seconds}", f"-dict={words}", f"-artifact_prefix={folder}-"]
    atheris.Setup([sys.argv[0], str(folder), "-max_len=1500", "-timeout=10", *flags], one)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
