"""All that a shader gets from outside its own text."""

from collections.abc import Callable, Collection, Mapping
from enum import Enum, auto
from typing import NamedTuple

from shadertool.glsl.dialects.dialect import ES_100, Dialect
from shadertool.glsl.dialects.types import Stage
from shadertool.glsl.dialects.words import NEWER_SPELLINGS
from shadertool.glsl.includes import Resolver, out_of_sight
from shadertool.glsl.prelude import HostDeclaration, Wrapping
from shadertool.glsl.preprocess.directives import AboveVersion
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.unseen import Unseen
from shadertool.source.diagnostic import Severity
from shadertool.source.text import Span

# The words of ES 1.00 that a macro can keep working in ES 3.00.
RESPELT_WORDS = frozenset(("attribute", "varying", "gl_FragColor", *NEWER_SPELLINGS))


class Likelihood(Enum):
    NO = auto()
    MAYBE = auto()
    YES = auto()


class Environment(NamedTuple):
    """The defaults are those of a shader file that goes to a browser as it is."""

    stage: Stage | None  # None if nothing says
    dialect: Dialect = ES_100
    is_other_version: bool = False  # only glslang knows it, and `dialect` is just the nearest
    lacks_version: Severity | None = None  # it needs that line, and nothing in sight adds one
    dropped_words: Collection[str] = ()  # it uses them, its dialect lacks them, and no host helps
    entry: str = "main"  # the function of its own that runs first; empty if there is none
    unseen: Unseen = Unseen.NOTHING
    is_file: bool = True
    above_version: AboveVersion = "nothing"
    is_raw: bool = True  # nothing builds or wraps it on its way to the compiler
    is_surely_final: bool = False  # a script hands just this text to `shaderSource`
    is_for_a_browser: bool = False  # so no other version of GLSL will do
    defines: Mapping[str, str] = {}
    include: Resolver = out_of_sight

    # From its host.
    wrapping: Wrapping = Wrapping()
    prelude: tuple[HostDeclaration, ...] = ()  # those of the host's declarations that it needs
    chunks: tuple[Lexed, ...] = ()  # the host's own files that it includes
    extensions: tuple[str, ...] = ()
    withheld: tuple[str, ...] = ()  # the dialect's extensions that its context lacks
    writes_version: bool = False
    own_preprocessor: bool = False
    unrolled: tuple[Span, ...] = ()  # the loops that it writes out, so their counters are constant
    sure_host: str = ""  # the host's title, unless the host is only a guess

    # From its application, in ways that cannot be followed.
    supplies: Callable[[str], bool] = frozenset[str]().__contains__
    adds_defines: bool = False
    knows_build_step: bool = False  # we see every name that a tool or an unknown engine gives it
    adds_precision: Likelihood = Likelihood.NO
    may_add_version: bool = False  # a script of its project has `#version 300 es` ready
    adds_extensions: Collection[str] = ()

    # The evidence for these choices, in words for the user.
    dialect_evidence: str = ""
    host_evidence: str = ""
    engine_evidence: str = ""  # for `Unseen.ENGINE`

    def may_supply(self, is_whole: bool, name: str) -> bool:
        """Whether an undeclared name is taken on trust."""
        return name not in self.dropped_words and (not is_whole or self.supplies(name))

    @property
    def chunk_words(self) -> frozenset[str]:
        return frozenset().union(*(chunk.words for chunk in self.chunks))
