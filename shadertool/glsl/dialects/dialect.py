"""The versions of GLSL that the front end knows, as data. `desktop` derives the others."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from shadertool.glsl.dialects import builtins, newer_builtins, words
from shadertool.glsl.dialects.builtins import BuiltinVariable, FunctionTable
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.types import TYPES, TYPES_300, TYPES_330, Stage, Storage, Type


class Limits(NamedTuple):
    """What compilers refuse to go past; None if they set no limit."""

    token_length: int
    struct_nesting: int | None
    variable_scalars: int | None


@dataclass(frozen=True, eq=False, repr=False)
class Dialect:
    """There is one object for each, so they compare and hash by identity."""

    name: str  # as in settings and flags
    title: str
    platform: str  # what runs it
    version: str  # what follows `#version`
    keywords: frozenset[str]
    reserved: frozenset[str]
    types: Mapping[str, Type]
    functions: Callable[[Stage], FunctionTable]  # built on first use
    variables: Mapping[str, BuiltinVariable]  # each says which stages have it
    macros: Mapping[str, str]
    extensions: Mapping[str, str]  # and what JavaScript passes to getExtension() for each
    precisions: Mapping[Stage, Mapping[str, str]]  # the defaults, by the type's name
    limits: Limits
    features: frozenset[Feature]
    is_partly_known: bool = False  # the shader enables an extension that may add more than this

    def __repr__(self) -> str:
        return self.title

    @property
    def version_line(self) -> str:
        return f"#version {self.version}"

    @property
    def device_macros(self) -> frozenset[str]:
        """The built-in macros that one device has and another lacks."""
        precision = ["GL_FRAGMENT_PRECISION_HIGH"] if self.name == "100" else []
        return frozenset([*self.extensions, *precision])

    @property
    def is_desktop(self) -> bool:
        return Feature.DESKTOP_RULES in self.features

    def links_with(self, other: "Dialect") -> bool:
        """OpenGL links stages of any two versions, and WebGL does not."""
        return self is other or (self.is_desktop and other.is_desktop)

    def has(self, feature: Feature) -> bool:
        return feature in self.features

    def spelling(self, storage: Storage, stage: Stage) -> str:
        """The qualifier that declares a variable with this role; empty if none is needed."""
        if storage in ("local", "global"):
            return ""
        if storage not in ("input", "output"):
            return storage
        if self.has(Feature.IN_OUT_VARIABLES) or (storage, stage) == ("output", "fragment"):
            return "in" if storage == "input" else "out"
        return "attribute" if (storage, stage) == ("input", "vertex") else "varying"


_SAMPLER_PRECISIONS = {"sampler2D": "lowp", "samplerCube": "lowp"}
_ES_PRECISIONS: dict[Stage, Mapping[str, str]] = {
    "vertex": _SAMPLER_PRECISIONS | {"float": "highp", "int": "highp", "uint": "highp"},
    "fragment": _SAMPLER_PRECISIONS | {"int": "mediump", "uint": "mediump"},
}

ES_100 = Dialect(
    name="100",
    title="GLSL ES 1.00",
    platform="WebGL 1",
    version="100",
    keywords=words.KEYWORDS,
    reserved=words.RESERVED,
    types=TYPES,
    functions=builtins.functions,
    variables=builtins.VARIABLES,
    macros=builtins.MACROS,
    extensions=builtins.EXTENSIONS | builtins.EXTENSIONS_OF_BOTH,
    precisions=_ES_PRECISIONS,
    limits=Limits(token_length=256, struct_nesting=4, variable_scalars=16_383),
    features=frozenset(
        (
            Feature.ATTRIBUTE_VARYING,
            Feature.OLDER_BUILTINS,
            Feature.BUILTIN_OVERLOADS,
            Feature.COMPUTED_GLOBALS,
            Feature.LOOP_INDEXED_SAMPLERS,
            Feature.INDEXED_OUTPUTS,
            Feature.CONSTANT_SEQUENCES,
            Feature.VOID_OPERANDS,
            Feature.INVARIANT_INPUTS,
            Feature.LATE_EXTENSIONS,
            Feature.LATE_VERSION,
            Feature.MATRIX_FROM_MATRIX,
        )
    ),
)
_SINCE_300 = frozenset(
    (
        Feature.UNSIGNED,
        Feature.FLOAT_SUFFIX,
        Feature.INTEGER_OPERATORS,
        Feature.NON_SQUARE_MATRICES,
        Feature.MORE_SAMPLERS,
        Feature.NEWER_BUILTINS,
        Feature.SWITCH,
        Feature.ARRAY_VALUES,
        Feature.ARRAY_LENGTH,
        Feature.IN_OUT_VARIABLES,
        Feature.INTERPOLATION,
        Feature.LAYOUT,
        Feature.UNIFORM_BLOCKS,
        Feature.GENERAL_LOOPS,
        Feature.DYNAMIC_INDEXING,
        Feature.REPEATED_PROTOTYPES,
        Feature.LOCATIONS,
        Feature.STRUCT_VARYINGS,
        Feature.FRAGMENT_LEVELS,
        Feature.MATRIX_FROM_MATRIX,
    )
)
ES_300 = Dialect(
    name="300es",
    title="GLSL ES 3.00",
    platform="WebGL 2",
    version="300 es",
    keywords=words.KEYWORDS_300,
    reserved=words.RESERVED_300,
    types=TYPES_300,
    functions=newer_builtins.functions_300,
    variables=newer_builtins.VARIABLES_300,
    macros={"GL_ES": "1", "__VERSION__": "300", "GL_FRAGMENT_PRECISION_HIGH": "1"},
    extensions=newer_builtins.EXTENSIONS_300,
    precisions=_ES_PRECISIONS,
    limits=Limits(token_length=1024, struct_nesting=4, variable_scalars=16_383),
    features=_SINCE_300,
)
GLSL_330 = Dialect(
    name="330",
    title="GLSL 3.30",
    platform="OpenGL 3.3",
    version="330 core",
    keywords=words.KEYWORDS_330,
    reserved=words.RESERVED_330,
    types=TYPES_330,
    functions=newer_builtins.functions_330,
    variables=newer_builtins.VARIABLES_330,
    macros={"GL_core_profile": "1", "__VERSION__": "330", "GL_FRAGMENT_PRECISION_HIGH": "1"},
    extensions={},
    precisions={"vertex": {}, "fragment": {}},
    limits=Limits(token_length=1024, struct_nesting=None, variable_scalars=None),
    features=frozenset(Feature)
    - {
        Feature.LOOP_INDEXED_SAMPLERS,
        Feature.CONSTANT_SEQUENCES,
        Feature.FIXED_FUNCTION,
        Feature.VARYING_LOCATIONS,
        Feature.UNIFORM_LOCATIONS,
        Feature.BINDINGS,
        Feature.ANY_QUALIFIER_ORDER,
    },
)
DIALECTS = {dialect.name: dialect for dialect in (ES_100, ES_300, GLSL_330)}


def dialect_of_version(version: str) -> Dialect | None:
    """The one of `DIALECTS` that these words after `#version` name, if any."""
    known = {"100": ES_100, "300 es": ES_300, "330": GLSL_330, "330 core": GLSL_330}
    return known.get(" ".join(version.split()))


@cache
def language_words() -> frozenset[str]:
    words = {"main", "defined"}
    for dialect in (ES_100, ES_300):
        words.update(dialect.keywords, dialect.variables, dialect.macros)
        words.update(dialect.functions("vertex"), dialect.functions("fragment"))
    return frozenset(words)
