"""The uniforms that a script gives a material of three.js, held against the material's shaders."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from shadertool.extract.snippet import Snippet
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.includes import included_name
from shadertool.glsl.preprocess.nesting import depth_at
from shadertool.hosts.host import built_in
from shadertool.hosts.options import Options
from shadertool.hosts.packages import Packages, version_numbers
from shadertool.js.entries import ELEMENTS, ObjectEntry, entries_of, literal_text
from shadertool.js.expression import JsExpression
from shadertool.js.holders import names_around
from shadertool.js.script_tree import called_name, field, text_of
from shadertool.project.deliveries.handovers import Handover
from shadertool.project.scripts.names import closest
from shadertool.project.scripts.places import choices_around, renaming
from shadertool.project.scripts.texts import Input, ShaderText, ShaderTexts
from shadertool.project.surroundings.evidence import Project, project_around
from shadertool.source.diagnostic import Diagnostic

_NUMBERS = ("float", "int", "uint", "bool")
# The types that three.js can set from each kind of value. It reads `x`, `y` and so on.
_FITTING = {
    "number": _NUMBERS,
    "string": (),
    "Vector2": ("vec2", "ivec2", "uvec2", "bvec2"),
    "Vector3": ("vec2", "vec3", "ivec2", "ivec3", "uvec2", "uvec3", "bvec2", "bvec3"),
    "Color": ("vec3",),
    "Matrix3": ("mat3",),
    "Matrix4": ("mat4",),
}
_PLAIN_TYPE = re.compile(r"float|u?int|bool|[iub]?vec[234]|mat[34]|[iu]?sampler\w+")
_SET_BY_THE_RENDERER = re.compile(
    r"(?:bone|bindMatrix|morph|batching|toneMapping)\w*|logDepthBufFC|isOrthographic"
)
_OF_ANY_MATERIAL = ("color", "opacity", "side", "name", "fog", "visible", "key", "ref")
_ADDS_UNIFORMS = r"niforms\s*\[[^\]]*\]\s*=[^=]|assign\([^(),]*niforms|\.uniforms\s*=[^=]"
_HANDS_UNIFORMS_ON = r"\w\((?:[\w.]+,\s*)*[\w.]*[uU]niforms\s*[,)]"
_MAKES_SRGB = frozenset(
    (
        *("colorspace_fragment", "encodings_fragment", "linearToOutputTexel"),
        *("sRGBTransferOETF", "LinearTosRGB", "pow", "sqrt"),
    )
)
# With any of these in the project, a colour may be converted elsewhere, or never be linear.
_COLOUR_SETTINGS = (
    *("EffectComposer", "postprocessing", "setRenderTarget", "ColorManagement"),
    *("LinearSRGBColorSpace", "convertLinearToSRGB", "NoColorSpace"),
)


class MaterialChecks:
    def __init__(
        self, handover: Handover, texts: ShaderTexts, options: Options, packages: Packages
    ) -> None:
        self._handover, self._options, self._packages = handover, options, packages
        self._values, self._script = handover.values, handover.call.script
        self._given, self._host = handover.uniforms, built_in()["three"]
        sent = [handover.texts("vertex"), handover.texts("fragment")]
        self._shaders = [texts.of(each[0].text) for each in sent if len(each) == 1]
        self._fragment = self._shaders[-1] if len(sent[1]) == 1 else None
        self._declared = {
            each.name: (each, shader)
            for shader in self._shaders
            for each in shader.inputs
            if each.storage == "uniform"
        }

    def diagnostics(self) -> Iterator[Diagnostic]:
        for name, entry in self._given.known.items():
            if name in self._declared:
                yield from self._wrong_value(name, entry, *self._declared[name])
        if self._given.is_complete and not self._may_get_more:
            yield from self._unset()
            yield from self._misspelt_members()
            yield from self._misspelt_attributes()
        yield from self._linear_colours()

    @cached_property
    def _project(self) -> Project | None:
        return project_around(self._script.file.path, self._options, self._packages.workspace)

    def _is_anywhere(self, pattern: str, word: str) -> bool:
        if re.search(pattern, self._script.without_comments):
            return True
        return bool(self._project and self._project.script_matching(pattern, word))

    @cached_property
    def _may_get_more(self) -> bool:
        """Whether a script may add uniforms under names that it works out, or put in others."""
        handover, text = self._handover, self._script.without_comments
        if len(re.findall(_ADDS_UNIFORMS, text)) > len(handover.assigned("uniforms")):
            return True
        if self._script.mentions("onBeforeCompile") or re.search(_HANDS_UNIFORMS_ON, text):
            return True
        # One that lists none, and is for other scripts, leaves it to them.
        is_for_others = handover.subclass is not None or self._script.mentions("export")
        return is_for_others and not self._given.known

    def _is_added_later(self, name: str) -> bool:
        """As in `uniforms.name = a`, `uniforms["name"] = a` and `uniforms-name={a}`."""
        return self._is_anywhere(rf"""\.{name}\s*=[^=]|["'`-]{name}["'`=]""", name)

    def _value(self, entry: ObjectEntry) -> JsExpression | None:
        value: JsExpression | None = entry.value
        if not self._handover.sink.plain_uniforms:
            holder = self._values.only(entry.value)
            if holder and called_name(holder.node) == "Uniform":
                value = next(iter(holder.arguments), None)
            else:
                value = entries_of(self._values, entry.value).value("value")
        return self._values.only(value) if value else None

    def _wrong_value(
        self, name: str, entry: ObjectEntry, uniform: Input, shader: ShaderText
    ) -> Iterator[Diagnostic]:
        value = self._value(entry)
        if not (value and _PLAIN_TYPE.fullmatch(uniform.type)) or uniform.is_array:
            return
        kind = called_name(value.node) if value.node.type == "new_expression" else value.node.type
        if kind not in _FITTING or uniform.type in _FITTING[kind] or not _is_read(shader, uniform):
            return
        if kind == "string" and uniform.type in _NUMBERS:
            return  # JavaScript makes a number of it
        is_set_later = rf"\b{name}\b[\"'\]!?]*(?:\.value|-value)?\s*=[^=]|\b{name}\s*,\s*[\"']value"
        if not self._is_anywhere(is_set_later, name):
            what = f"a {kind}" if kind.islower() else f"a `{kind}`"
            yield Diagnostic(
                "wrong-uniform-value",
                f"`{name}` has the type `{uniform.type}`, and three.js cannot set that from {what}",
                value.span,
                f"give it {_value_for(uniform.type)}, or change its type",
                related=((uniform.span, "it is declared here"),),
                severity="warning",
            )

    def _unset(self) -> Iterator[Diagnostic]:
        unused = [each for each in self._given.known if each not in self._declared]
        for name, (uniform, shader) in self._declared.items():
            is_given = name in self._given.known or name in self._host.uniforms
            if is_given or _SET_BY_THE_RENDERER.fullmatch(name) or not _is_read(shader, uniform):
                continue
            if closest(name, unused) or self._is_added_later(name):
                continue  # a misspelt key is reported as that
            yield Diagnostic(
                "unset-uniform",
                f"the shader reads the uniform `{name}`, but nothing sets it, so it stays zero",
                uniform.span,
                "add it to the material's uniforms",
                related=((self._handover.call.span, "the material is made here"),),
                severity="warning",
            )

    def _misspelt_members(self) -> Iterator[Diagnostic]:
        """As in `material.uniforms.uTiem.value = 1`, which throws."""
        for access in map(self._script.parent, self._script.words("value")):
            member = field(access, "object")
            owner, key = field(member, "object"), field(member, "property")
            if not (owner and key) or (name := text_of(key)) in self._given.known:
                continue
            table = JsExpression(self._script, owner)
            tests = (field(e, "condition") or field(e, "left") for e in choices_around(table))
            is_tested = field(access, "optional_chain") or any(name in text_of(e) for e in tests)
            if not is_tested and self._is_the_table(table) and not self._is_added_later(name):
                yield self._unknown(table.at(key), name, "so this throws a TypeError")

    def _is_the_table(self, table: JsExpression) -> bool:
        owner = field(table.node, "object")
        if owner and text_of(field(table.node, "property")) == "uniforms":
            material = table.at(owner)
            return self._values.only(material) is not None and self._handover.makes(material)
        given = self._handover.at(self._handover.sink.uniforms[0])
        ours = self._values.only(given) if isinstance(given, JsExpression) else None
        theirs = self._values.only(table)
        return ours is not None and theirs is not None and ours.node == theirs.node

    def _misspelt_attributes(self) -> Iterator[Diagnostic]:
        """As `uniforms-uTiem-value={1}`, or `<waveMaterial uTiem={1} />` for a class of drei's."""
        call, near = self._handover.call, names_around(self._handover.call)[0]
        is_a_class = self._handover.sink.plain_uniforms and near
        tags = self._script.words(near[0][0].lower() + near[0][1:]) if is_a_class else []
        for node in (call.node, *map(self._script.parent, tags)):
            if not (node and node.type in ELEMENTS):
                continue
            for written, entry in entries_of(self._values, call.at(node)).known.items():
                pierced = re.fullmatch(r"uniforms-(\w+)-value", written)
                name = pierced[1] if pierced else written
                is_like_one = name in self._declared or closest(name, list(self._given.known))
                is_meant = pierced or (is_a_class and is_like_one and name not in _OF_ANY_MATERIAL)
                if is_meant and name not in self._given.known:
                    yield self._unknown(entry.key, name, "so this sets nothing")

    def _unknown(self, key: JsExpression, name: str, effect: str) -> Diagnostic:
        message = f"the material has no uniform `{name}`, {effect}"
        if not (meant := closest(name, list(self._given.known))):
            hint = "add it to the material's uniforms"
            return Diagnostic("unknown-input", message, key.span, hint, severity="warning")
        fix = renaming(key, text_of(key.node).replace(name, meant))
        message += f"; did you mean `{meant}`?"
        return Diagnostic("unknown-input", message, key.span, fix=fix, severity="warning")

    def _linear_colours(self) -> Iterator[Diagnostic]:
        shader, sink = self._fragment, self._handover.sink
        if not shader or sink.offscreen or sink.host != "three" or _may_convert(shader):
            return
        for uniform in (e for e in shader.inputs if e.name in self._given.known):
            name, value = uniform.name, self._value(self._given.known[uniform.name])
            if not (value and called_name(value.node) == "Color" and len(value.arguments) == 1):
                continue
            is_changed = _has_mid_tones(literal_text(self._values, value.arguments[0]))
            if is_changed and _is_read(shader, uniform) and self._draws_to_the_canvas:
                yield Diagnostic(
                    "linear-colour",
                    f"`{name}` is drawn in linear light, so it shows darker than it is written",
                    value.span,
                    "end the fragment shader's `main` with `#include <colorspace_fragment>`",
                    severity="warning",
                )
                return

    @cached_property
    def _draws_to_the_canvas(self) -> bool:
        """Whether three.js manages colours in its usual way, with no pass after this one."""
        whole = Snippet(self._handover.container, self._script.excerpt, "string")
        if version_numbers(self._packages.version_for(self._host, whole)) < [0, 152]:
            return False
        if self._is_anywhere(r"<Canvas\b[^>]*\s(?:linear|legacy)\b", "Canvas"):
            return False
        has_renderer = any(self._is_anywhere(each, each) for each in ("WebGLRenderer", "Canvas"))
        return has_renderer and not any(self._is_anywhere(e, e) for e in _COLOUR_SETTINGS)


def _is_read(shader: ShaderText, uniform: Input) -> bool:
    """Whether it is mentioned beyond its declaration, outside every `#if`."""
    return sum(not depth_at(shader.lexed, at) for at in shader.lexed.places(uniform.name)) > 1


def _may_convert(shader: ShaderText) -> bool:
    """Whether the shader, or a part of it that we do not see here, may turn a colour into sRGB."""
    included = (
        included_name(shader.lexed, each) for each in shader.lexed.directives_named("include")
    )
    has_a_file = any(not each.startswith("<") for each in included)
    return has_a_file or UNKNOWN in shader.words or not shader.words.isdisjoint(_MAKES_SRGB)


def _has_mid_tones(colour: str) -> bool:
    """A channel at 0 or at 255 is the same in both spaces."""
    if colour.isdigit():
        colour = f"#{int(colour):06x}"
    if re.fullmatch(r"#[0-9A-Fa-f]{3,6}", colour):
        return not re.fullmatch(r"(?i)#(?:(?:00|ff){3}|[0f]{3})", colour)
    pure = ("black", "white", "red", "lime", "blue", "yellow", "cyan", "aqua", "magenta", "fuchsia")
    return colour != UNKNOWN and colour.lower() not in (*pure, "false")


def _value_for(type_name: str) -> str:
    if "sampler" in type_name:
        return "a texture"
    if type_name in _NUMBERS:
        return "a number"
    return f"a `{'Matrix' if type_name.startswith('mat') else 'Vector'}{type_name[-1]}`"
