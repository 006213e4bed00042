"""Runs the phases of the front end on a text, with no host and no file around it."""

from shadertool.glsl.check import checker
from shadertool.glsl.check.context import CheckOptions
from shadertool.glsl.parse.parser import parse
from shadertool.glsl.preprocess.preprocessor import Preprocessor, Surroundings
from tests.material import tokens


def preprocessed(text, dialect, **around):
    preprocessor = Preprocessor(tokens(text), Surroundings(dialect=dialect, **around))
    preprocessor.run()
    return preprocessor.stream


def checked(text, dialect, stage="fragment", outside=None, **around):
    stream = preprocessed(text, dialect, **around)
    return checker.check(stream, parse(stream), stage, outside or CheckOptions())


def shader(top="", body=""):
    return f"precision highp float;\n{top}\nvoid main() {{\n{body}\n}}\n"


def only(stream):
    (diagnostic,) = stream.diagnostics
    return diagnostic


def fixed(text, diagnostic):
    for start, end, new in sorted(diagnostic.fix.edits, reverse=True):
        text = text[:start] + new + text[end:]
    return text
