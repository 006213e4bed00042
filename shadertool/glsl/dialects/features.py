"""What one version of GLSL has and another lacks."""

from enum import Enum


class Feature(Enum):
    """Each value says in words what the feature is."""

    __hash__ = object.__hash__  # Enum's own is written in Python, and the checker asks often

    # GLSL ES 3.00 brought these, and GLSL 3.30 has them too.
    UNSIGNED = "unsigned numbers"
    FLOAT_SUFFIX = "an `f` after a number"
    INTEGER_OPERATORS = "`%`, shifts and bit operations"
    NON_SQUARE_MATRICES = "matrix types that name their columns and rows"
    MORE_SAMPLERS = "3D, array, shadow and integer samplers"
    NEWER_BUILTINS = "built-ins such as `texture`, `round` and `gl_VertexID`"
    SWITCH = "`switch` statements"
    ARRAY_VALUES = "arrays that are constructed, initialised, assigned, compared or returned"
    ARRAY_LENGTH = "`.length()` of an array"
    IN_OUT_VARIABLES = "`in` and `out` variables"
    INTERPOLATION = "`flat`, `smooth` and `centroid`"
    LAYOUT = "`layout` qualifiers"
    UNIFORM_BLOCKS = "uniform blocks"
    GENERAL_LOOPS = "loops whose rounds cannot be counted in advance"
    DYNAMIC_INDEXING = "indices that are worked out as the shader runs"
    REPEATED_PROTOTYPES = "the same prototype more than once"
    LOCATIONS = "`layout(location)` on attributes and colour outputs"
    STRUCT_VARYINGS = "structs that pass between the stages"
    FRAGMENT_LEVELS = "lookups that choose their mipmap level in a fragment shader"

    # Only GLSL 1.10 lacks this.
    MATRIX_FROM_MATRIX = "a matrix that is made from another matrix"

    # GLSL ES 3.00 took these away.
    ATTRIBUTE_VARYING = "`attribute` and `varying`"
    OLDER_BUILTINS = "built-ins such as `texture2D` and `gl_FragColor`"
    BUILTIN_OVERLOADS = "functions that have the name of a built-in function"
    COMPUTED_GLOBALS = "global variables that start from uniforms or other globals"
    LOOP_INDEXED_SAMPLERS = "arrays of samplers that are indexed by a loop's counter"
    INDEXED_OUTPUTS = "colour outputs with an index that is not a constant"
    CONSTANT_SEQUENCES = "the comma operator in a constant"
    VOID_OPERANDS = "void calls and arrays beside a comma, and void calls as the choices of `?:`"
    INVARIANT_INPUTS = "`invariant` on the inputs of a fragment shader"
    LATE_EXTENSIONS = "`#extension` after the first code"
    LATE_VERSION = "blank lines and comments above `#version`"

    # Only desktop GLSL has these.
    IMPLICIT_CONVERSIONS = "whole numbers that turn into floats by themselves"
    COMPOSITE_CHOICE = "`?:` between structs or arrays"
    STAGE_BLOCKS = "`in` and `out` blocks"
    UNIFORM_INITIALIZERS = "uniforms that are given a value where they are declared"
    NO_PERSPECTIVE = "`noperspective`"
    TOKEN_PASTING = "`##` in a macro"
    DESKTOP_RULES = "freedom from the restrictions of GLSL ES and WebGL, such as on precision"

    # GLSL 3.30 lacks these in its core profile, or without an extension.
    FIXED_FUNCTION = "built-ins such as `gl_Vertex` and `gl_ModelViewMatrix`"
    VARYING_LOCATIONS = "`layout(location)` on varyings"
    UNIFORM_LOCATIONS = "`layout(location)` on uniforms"
    BINDINGS = "`layout(binding)` on samplers and uniform blocks"
    ANY_QUALIFIER_ORDER = "qualifiers in any order"
