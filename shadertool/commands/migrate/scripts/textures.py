"""Float, half-float, depth and sRGB textures, which in WebGL 2 need a sized internal format."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product

from shadertool.commands.migrate.plan import Plan, Remark, Step
from shadertool.commands.migrate.scripts import editing
from shadertool.commands.migrate.scripts.extensions import names_in
from shadertool.commands.migrate.scripts.receivers import draws_into_textures, root_of
from shadertool.commands.migrate.scripts.registry import CONTEXT_CLASS
from shadertool.containers.javascript.expression import Expression, calls_in
from shadertool.containers.javascript.literals import number_text
from shadertool.containers.javascript.script import Script
from shadertool.containers.javascript.script_tree import called_name, field, text_of
from shadertool.containers.javascript.values import Values
from shadertool.source.text import Edit

# By WebGL 1's format and type.
_SIZED = {
    ("RGBA", "FLOAT"): "RGBA32F",
    ("RGB", "FLOAT"): "RGB32F",
    ("LUMINANCE", "FLOAT"): "R32F",
    ("RGBA", "HALF_FLOAT"): "RGBA16F",
    ("RGB", "HALF_FLOAT"): "RGB16F",
    ("LUMINANCE", "HALF_FLOAT"): "R16F",
    ("DEPTH_COMPONENT", "UNSIGNED_SHORT"): "DEPTH_COMPONENT16",
    ("DEPTH_COMPONENT", "UNSIGNED_INT"): "DEPTH_COMPONENT24",
    ("DEPTH_STENCIL", "UNSIGNED_INT_24_8"): "DEPTH24_STENCIL8",
    ("SRGB", "UNSIGNED_BYTE"): "SRGB8",
    ("SRGB_ALPHA", "UNSIGNED_BYTE"): "SRGB8_ALPHA8",
}
_NEW_FORMATS = {"LUMINANCE": "RED", "SRGB": "RGB", "SRGB_ALPHA": "RGBA"}
_NEW_NAMES = {"SRGB_ALPHA": "SRGB8_ALPHA8"}  # of a constant whose old number WebGL 2 lacks
# What a format or a type that we cannot follow may be, by the extension that brings it.
_BROUGHT_BY = {
    "OES_texture_float": [("RGBA", "FLOAT")],
    "OES_texture_half_float": [("RGBA", "HALF_FLOAT")],
    "WEBGL_depth_texture": [each for each in _SIZED if each[0].startswith("DEPTH")],
    "EXT_sRGB": [("SRGB", "UNSIGNED_BYTE"), ("SRGB_ALPHA", "UNSIGNED_BYTE")],
}
_NUMBERS = {
    0x1906: "ALPHA",
    0x1907: "RGB",
    0x1908: "RGBA",
    0x1909: "LUMINANCE",
    0x1902: "DEPTH_COMPONENT",
    0x84F9: "DEPTH_STENCIL",
    0x8D61: "HALF_FLOAT",
    0x1401: "UNSIGNED_BYTE",
    0x1403: "UNSIGNED_SHORT",
    0x1405: "UNSIGNED_INT",
    0x1406: "FLOAT",
}
_CONSTANTS = {*_NUMBERS.values(), "LUMINANCE_ALPHA", *(name for each in _SIZED for name in each)}
_CONSTANTS |= {"UNSIGNED_SHORT_5_6_5", "UNSIGNED_SHORT_4_4_4_4", "UNSIGNED_SHORT_5_5_5_1"}
_IS_SIZED = re.compile(r"\.(?:S?R|DEPTH)\w*\d")
_BY_HAND = "give this texture a sized internal format, such as RGBA32F for RGBA and FLOAT"
_SUFFIXES = ("_OES", "_EXT", "_WEBGL")
_UNKNOWN = ""
_ONE_CHANNEL = "a LUMINANCE float texture is now RED: shaders get its value in `.r` only"
_NO_SUCH_FORMAT = "WebGL 2 has no {} float texture; use R32F or RG32F, and read `.r` or `.rg`"
_DEPTH = "WebGL 2 gives a depth texture's value in `.r` only, and only with NEAREST filters"
_RGB_TARGET = "WebGL 2 cannot draw into an RGB float texture; if the page does, make it RGBA"


def plan_textures(values: Values, scripts: list[Script], plan: Plan) -> None:
    asked = {name for script in values.application.scripts for name, _ in names_in(script)}
    possible = [pair for name, pairs in _BROUGHT_BY.items() if name in asked for pair in pairs]
    if not possible:
        return
    textures = _Textures(values, possible, plan)
    for call in calls_in(scripts, "texImage2D", "texSubImage2D"):
        textures.upload(call, is_whole=called_name(call.node) == "texImage2D")


def sized_format(format_: Expression | None, type_: Expression) -> str | None:
    """The internal format for these constants, if no other has to change. RGBA is the default."""
    pair = _constant(format_) if format_ else "RGBA", _constant(type_)
    return None if pair[0] in _NEW_FORMATS or type_.node.type == "number" else _SIZED.get(pair)


class _Textures:
    def __init__(self, values: Values, possible: list[tuple[str, str]], plan: Plan) -> None:
        self._values, self._possible, self._plan = values, possible, plan
        self._has_targets = draws_into_textures(values)

    def upload(self, call: Expression, is_whole: bool) -> None:
        arguments = call.arguments
        if any(each.node.type == "spread_element" for each in arguments):
            self._plan.doubts.append(Remark.at(call.span, f"if it is not 8-bit, {_BY_HAND}"))
            return
        # A wrapper of the script's own may take the texture too, ahead of the rest.
        extra = len(arguments) - (9 if len(arguments) >= 9 else 6 if is_whole else 7)
        if extra not in (0, 1) or call.receiver is None:
            return
        place, internal = len(arguments) - 3, arguments[2 + extra]
        format_, type_, data = arguments[place : place + 3]
        formats, types = self._constants(call, place), self._constants(call, place + 1)
        pairs = self._pairs(call, formats, types)
        if not pairs or (is_whole and _IS_SIZED.search(text_of(internal.node))):
            return
        varying = [each if self._may_vary(each) else None for each in (format_, type_)]
        if not all(_is_pure(each) for each in (call.receiver, *varying) if each):
            self._plan.obstacles.append(Remark.at(call.span, _BY_HAND))
            return
        context = CONTEXT_CLASS if extra else call.script.source(call.receiver.node)
        choice = _Choice(context, varying)
        sized = {pair: _SIZED[pair] for pair in pairs}
        changed = {pair: _NEW_FORMATS[pair[0]] for pair in pairs if pair[0] in _NEW_FORMATS}
        if is_whole and text_of(data.node) == "null" and formats == ["RGB"] and self._has_targets:
            # It is there to be drawn into, which WebGL 2 allows only with four channels.
            sized = {pair: _SIZED["RGBA", pair[1]] for pair in pairs}
            changed = dict.fromkeys(pairs, "RGBA")
        elif is_whole:
            self._plan.doubts += [Remark.at(call.span, each) for each in _doubts(pairs)]
        edits = choice.edits(format_, changed)
        edits += choice.edits(internal, sized) if is_whole else []
        if edits:
            message = f"give the texture the format {' or '.join(dict.fromkeys(sized.values()))}"
            self._plan.steps.append(editing.step("texture", call, message, edits))
        if is_whole and all(each.startswith("DEPTH") for each in formats):
            self._plan.steps += _unfiltered(call)

    def _may_vary(self, argument: Expression) -> bool:
        """Whether it is no constant, so that an unseen caller may give another value."""
        declared = self._values.constant(argument) if argument.node.type == "identifier" else None
        return not _constant(argument.at(declared) if declared else argument)

    def _constants(self, call: Expression, place: int) -> list[str]:
        """The names of the constants that an argument may be."""
        if name := _constant(call.arguments[place]):
            return [name]
        found = self._values.of_any(each.arguments[place] for each in self._values.calls.runs(call))
        return list(dict.fromkeys(map(_constant, found))) or [_UNKNOWN]

    def _pairs(
        self, call: Expression, formats: list[str], types: list[str]
    ) -> list[tuple[str, str]]:
        pairs = [each for each in product(formats, types) if each in _SIZED]
        for format_, type_ in self._possible:
            if _UNKNOWN in formats and (type_ in types or _UNKNOWN in types):
                is_named = format_ == "RGBA" or self._is_mentioned(format_)
                if is_named:
                    pairs.append((format_, type_))
            elif _UNKNOWN in types and not format_.startswith("DEPTH"):
                pairs += [(each, type_) for each in formats if (each, type_) in _SIZED]
            elif _UNKNOWN in types and format_ in formats:
                pairs.append((format_, type_))
        is_certain = len(formats) == len(types) == 1
        if is_certain and "ALPHA" in formats[0].split("_")[:2] and "FLOAT" in types[0]:
            self._plan.obstacles.append(Remark.at(call.span, _NO_SUCH_FORMAT.format(formats[0])))
        return list(dict.fromkeys(pairs))

    def _is_mentioned(self, name: str) -> bool:
        scripts = self._values.application.scripts
        return any(script.words(name + end) for script in scripts for end in ("", "_EXT"))


class _Choice:
    """Writes an argument that depends on the format and the type, testing only what can vary."""

    def __init__(self, context: str, varying: list[Expression | None]) -> None:
        """`varying` has the format and the type, or None for one that is always the same."""
        self._context = context
        self._tested = [_operand(each) if each else None for each in varying]

    def edits(self, argument: Expression, names: dict[tuple[str, str], str]) -> list[Edit]:
        branches = ""
        for pair, name in names.items():
            tests = [
                f"{tested} === {self._context}.{_NEW_NAMES.get(constant, constant)}"
                for tested, constant in zip(self._tested, pair, strict=True)
                if tested
            ]
            if not tests:
                return [editing.replaced(argument.node, f"{self._context}.{name}")]
            branches += f"{' && '.join(tests)} ? {self._context}.{name} : "
        return [Edit(argument.node.start_byte, argument.node.start_byte, branches)] if names else []


def _unfiltered(upload: Expression) -> Iterator[Step]:
    """Turns off the filters set beside it: WebGL 2 reads a filtered depth texture as black."""
    script = upload.script
    block = next(each for each in script.above(upload.node) if each.type in editing.STATEMENT_LISTS)
    at = upload.node.start_byte
    binds = [each.start_byte for each in script.words("bindTexture", block)]
    start = max((each for each in binds if each < at), default=block.start_byte)
    end = min((each for each in binds if each > at), default=block.end_byte)
    for word in script.words("LINEAR", block):
        if start < word.start_byte < end:
            message = "WebGL 2 does not filter depth textures, so ask for NEAREST"
            yield editing.replacing("texture", upload.at(word), message, "NEAREST")


def _constant(value: Expression) -> str:
    """`FLOAT` for `gl.FLOAT`, and `HALF_FLOAT` for `ext.HALF_FLOAT_OES`."""
    if value.node.type == "number":
        text = number_text(value.node) or ""
        return _NUMBERS.get(int(text), _UNKNOWN) if text.isdecimal() else _UNKNOWN
    name = text_of(field(value.node, "property"))
    for suffix in _SUFFIXES:
        name = name.removesuffix(suffix)
    return name if name in _CONSTANTS else _UNKNOWN


def _is_pure(value: Expression) -> bool:
    may_have_effect = any(each in text_of(value.node) for each in ("(", "++", "_OES", "_EXT"))
    return root_of(value.node) is not None or not may_have_effect


def _operand(value: Expression) -> str:
    text = value.script.source(value.node)
    return text if root_of(value.node) else f"({text})"


def _doubts(pairs: list[tuple[str, str]]) -> Iterator[str]:
    formats = {format_ for format_, _ in pairs}
    if "LUMINANCE" in formats:
        yield _ONE_CHANNEL
    if "RGB" in formats:
        yield _RGB_TARGET
    if formats & {"DEPTH_COMPONENT", "DEPTH_STENCIL"}:
        yield _DEPTH
