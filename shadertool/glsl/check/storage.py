"""From the qualifiers of a variable to its role, whichever version's words they are."""

from shadertool.glsl.check import typenames
from shadertool.glsl.check.context import Checker
from shadertool.glsl.check.typenames import INTERPOLATIONS, Qualifiers
from shadertool.glsl.dialects.dialect import ES_100
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.newer_builtins import MULTISAMPLE, NO_PERSPECTIVE
from shadertool.glsl.dialects.types import Storage
from shadertool.glsl.dialects.words import feature_of

OF_VARYINGS = (*INTERPOLATIONS, "centroid", "sample")
_STORAGES = ("const", "uniform", "varying", "attribute", "in", "out")
_EXTENSIONS = {"noperspective": NO_PERSPECTIVE, "sample": MULTISAMPLE}


def role(c: Checker, qualifiers: Qualifiers) -> Storage:
    if len(qualifiers) == 1 and "const" in qualifiers:
        return "const"
    if len(qualifiers) == 1 and "uniform" in qualifiers and not c.function:
        return "uniform"
    word = next((word for word in _STORAGES if word in qualifiers), "")
    if c.function:
        # A chunk that is checked as if it were a function's body may hold declarations too.
        if c.outside.whole or c.model.own(c.function.node.at):
            typenames.refuse(c, qualifiers, ("const",), "inside a function")
            return _meaning(c, word) if word in ("const", "uniform", "varying") else "local"
        return _meaning(c, word) if word else "local"
    storage = _meaning(c, word)
    if word == "attribute" and c.model.stage == "fragment":
        hint = "pass the value on from the vertex shader in a `varying`"
        message = "attributes exist only in vertex shaders, and this is a fragment shader"
        c.report("wrong-stage", message, qualifiers[word], hint=hint)
    elif storage in ("input", "output"):
        if _require_word(c, word, qualifiers[word], storage):
            _require_others(c, qualifiers)
        _refuse_others(c, qualifiers, word, storage)
    else:
        _require_others(c, qualifiers)
        typenames.refuse(c, qualifiers, (word, "layout"), "on this variable")
    return storage


def may_be_varying(c: Checker, storage: Storage) -> bool:
    return not c.is_stage("vertex" if storage == "input" else "fragment")


def _meaning(c: Checker, word: str) -> Storage:
    if word == "varying":
        return "output" if c.model.stage == "vertex" else "input"
    if word == "in" or (word == "attribute" and c.model.stage == "vertex"):
        return "input"
    if word == "out":
        return "output"
    return "const" if word == "const" else "uniform" if word == "uniform" else "global"


def _require_word(c: Checker, word: str, at: int, storage: Storage) -> bool:
    feature = Feature.IN_OUT_VARIABLES if word in ("in", "out") else Feature.ATTRIBUTE_VARYING
    if feature in c.features:
        return True
    meant = c.dialect.spelling(storage, c.model.stage)
    message = f"{c.dialect.title} has no `{word}`; write `{meant}`"
    hint, fix = "", c.stream.respell(at, meant)
    if feature is Feature.IN_OUT_VARIABLES:
        message = f"GLSL ES 1.00 has no `{word}` variables; they came with GLSL ES 3.00"
        hint = f"in WebGL 1, write `{meant}`"
        if meant == word:
            hint, fix = "in WebGL 1, write to `gl_FragColor`", None
    elif word == "varying" and not c.outside.stage_known:
        message = f"{c.dialect.title} has no `varying`"
        hint, fix = "write `out` in a vertex shader, and `in` in a fragment shader", None
    return c.require(feature, message, at, hint, fix)


def _require_others(c: Checker, qualifiers: Qualifiers) -> None:
    for word, at in qualifiers.items():
        if c.is_desktop and word != "sample":
            continue  # `read_qualifiers` has held it against the keywords
        if word in ("layout", "flat", "smooth", "centroid"):
            c.require_newer(feature_of(word), f"`{word}`", at)
        elif _EXTENSIONS.get(word) in c.dialect.extensions:
            c.require_extension(_EXTENSIONS[word], at)
        elif word == "sample" or (
            word == "noperspective" and not c.dialect.has(Feature.NO_PERSPECTIVE)
        ):
            c.report("bad-qualifier", f"{c.dialect.title} has no `{word}`", at)


def _refuse_others(c: Checker, qualifiers: Qualifiers, word: str, storage: Storage) -> None:
    is_varying = word == "varying" or (word != "attribute" and may_be_varying(c, storage))
    allowed, where = [word, "layout"], "on this variable"
    if is_varying:
        allowed += OF_VARYINGS
        where = "on a varying"
    if may_be_invariant(c, storage, is_varying):
        allowed.append("invariant")
    elif c.dialect is not ES_100 and is_varying and "invariant" in qualifiers:
        refuse_invariant_input(c, qualifiers["invariant"])
        return
    typenames.refuse(c, qualifiers, tuple(allowed), where)


def may_be_invariant(c: Checker, storage: Storage, is_varying: bool) -> bool:
    return storage == "output" or (is_varying and Feature.INVARIANT_INPUTS in c.features)


def refuse_invariant_input(c: Checker, at: int) -> None:
    message = f"in {c.dialect.title}, only outputs can be `invariant`"
    c.require(Feature.INVARIANT_INPUTS, message, at, "say it in the vertex shader alone")
