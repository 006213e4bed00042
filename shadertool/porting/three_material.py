"""Makes a three.js material of a shader that was written for a site such as Shadertoy.

The shader is ported to GLSL ES 3.00 first. That port gets its new names here, and is then proved
like any other. A template gives it a `main` that takes its coordinates from the mesh.
"""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from shadertool.errors import ShaderError
from shadertool.glsl import prelude
from shadertool.glsl.analysis import Analysis, analyse_text
from shadertool.glsl.check.model import Model
from shadertool.glsl.dialects.dialect import ES_300
from shadertool.glsl.dialects.types import FLOAT, TYPES, Stage, Type
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.variants import Variant
from shadertool.hosts.host import Host, built_in
from shadertool.project.program import Program
from shadertool.rendering.scene import Scene
from shadertool.rendering.values import Slot, role_of
from shadertool.scenes.hosting import host_of
from shadertool.scenes.interface import interface_of
from shadertool.scenes.missing_stage import source_by_name
from shadertool.source.text import Edit, apply_edits
from shadertool.support.templating import Templates
from shadertool.transform.pipeline import PortedShader
from shadertool.transform.working_copy import Namer

# What three.js defines by the settings of the renderer, the mesh or the material.
_SWITCHES = re.compile(
    r"SHADER_(TYPE|NAME)|(HIGH|MEDIUM|LOW)_PRECISION"
    r"|OPAQUE|DITHERING|TONE_MAPPING|FOG_EXP2|(DOUBLE|FLIP)_SIDED|FLAT_SHADED|PREMULTIPLIED_ALPHA"
    r"|ALPHA_TO_COVERAGE|LEGACY_LIGHTS|PHYSICALLY_CORRECT_LIGHTS|SHADOWMAP_TYPE_\w+"
    r"|USE_(FOG|SHADOWMAP|COLOR(_ALPHA)?|UV\d?|TANGENT|ALPHA(TEST|HASH)|LIGHT_PROBE\w*"
    r"|LOG(DEPTHBUF\w*|ARITHMIC_DEPTH_BUFFER)|REVERSE\w*DEPTH\w*)"
)
# It replaces these by numbers in the text itself, even inside a longer name.
_COUNTS = re.compile(r"NUM_(?=\w*(LIGHT|CLIPPING))|UNION_(?=CLIPPING)")
_ADDED_NAMES = ("meshUv", "meshSize", "meshPixel", "meshFragCoord", "siteMain")
_TYPES_BY_ROLE = dict.fromkeys(("resolution", "mouse", "unit-mouse", "surface-size"), "vec2") | {
    "date": "vec4"
}


class _Uniform(NamedTuple):
    name: str  # on the site
    spelt: str  # in the port; empty if that has no use for it
    type: Type
    role: str | None


def require_one_pass(program: Program, scenes: list[Scene]) -> None:
    """Raises ShaderError."""
    shader = program.fragment
    if program.vertex or shader is None:
        raise ShaderError(
            "--target three is for a fragment shader that has no vertex shader, as on Shadertoy;"
            " for this one, use --target 300es and a `RawShaderMaterial`"
        )
    tab = shader.snippet.tab
    if (tab and tab.kind != "image") or any(each.passes or each.has_feedback for each in scenes):
        raise ShaderError(
            "it has several passes, or reads its last frame, and a material draws only one pass;"
            " use --target 300es, and draw each pass into a `WebGLRenderTarget`"
        )


def with_free_names(port: PortedShader, templates: Templates) -> PortedShader:
    """The port, with other names for those that three.js has in front of every shader.

    The material knows each uniform by its old name, so the application is told of none of those.
    """
    renames = [each for each in port.renames if each.kind != "uniform" or "." in each.old]
    text = port.text
    if port.excerpt:
        values = {"target": "300es", "stage": "fragment", "path": port.origin.file.path}
        header = templates.render(
            "header.glsl",
            version=ES_300.version,
            macros=dict(port.macros),
            renames=renames,
            **values,
        )
        text = header + port.excerpt.text
    lexed, namer = Lexed.of_text(text), Namer()
    namer.avoid(lexed.words)
    storages = {each.name: each.storage for each in lexed.globals}
    clashes = [word for word in sorted(lexed.words) if _clashes(word, storages.get(word))]
    names = {each: namer.fresh(_COUNTS.sub("", each).rstrip("_") + "_") for each in clashes}
    spellings = names | {old: names.get(new, new) for old, new in port.spellings.items()}
    text = apply_edits(text, lexed.respelling(names))
    return port._replace(text=text, spellings=spellings, renames=renames)


def _clashes(word: str, storage: str | None) -> bool:
    """`storage` is None for a local, which may hide any of three.js's names but a macro's."""
    if word.startswith("gl_") or not word.isidentifier():
        return False
    names = _names_of_three("fragment")
    if names.get(word) == "macro" or _SWITCHES.fullmatch(word) or _COUNTS.search(word):
        return True
    if storage == "uniform" and word in _names_of_three("vertex"):
        return True
    return storage is not None and any(fnmatchcase(word, each) for each in names)


@cache
def _names_of_three(stage: Stage) -> dict[str, str]:
    """The kind of each name, or pattern of names, that any of its versions declares."""
    host = built_in()["three"]
    wrappings = [getattr(each, stage) for each in (host, host.es300, *host.versions) if each]
    texts = [text for each in wrappings for text in (each.prelude, each.optional)]
    supplied = [*host.supplies, *(name for each in host.versions for name in each.supplies)]
    return {name: "macro" if name.isupper() else "function" for name in supplied} | {
        each.name: each.kind for text in texts for each in prelude.host_code(text).globals
    }


def module_text(program: Program, port: PortedShader, templates: Templates) -> str:
    """Raises ShaderError if the shader needs more than a material can give it."""
    host, analysis = host_of(program), analyse_text(port.text, "fragment")
    lexed, model, namer = analysis.code.lexed, analysis.model, Namer()
    namer.avoid(lexed.words)
    old_names = {new: old for old, new in port.spellings.items()}
    uniforms = {each.name: each for each in _uniforms(host, analysis, old_names)}
    texture_sizes = {
        name: sampler
        for name, sampler in interface_of(program, host, {}, {}).texture_sizes.items()
        if sampler in uniforms and (each := uniforms.get(name.partition("[")[0])) and each.spelt
    }
    sizes = [e for e in uniforms.values() if e.role == "resolution" and e.name not in texture_sizes]
    size = min(
        sizes,
        key=lambda each: (each.name not in host.uniforms, len(each.name)),
        default=_Uniform(namer.fresh("resolution"), "", TYPES["vec2"], "resolution"),
    )
    uniforms[size.name] = size
    names = {each: namer.fresh(each) for each in _ADDED_NAMES}
    is_declared = all(_declares(each, size.spelt) for each in analysis.variants)
    if is_declared or size.name not in lexed.words:
        names["meshSize"] = size.spelt if is_declared else size.name
    spellings = {"gl_FragCoord": names["meshFragCoord"], "main": names["siteMain"]}
    edits = [*lexed.respelling(spellings), *_varyings_as_globals(lexed, model)]
    edits.append(Edit(0, lexed.ends[lexed.directives[0].last], ""))  # three.js has `#version`
    fragment = templates.render(
        "three.frag",
        code=apply_edits(port.text, edits).replace("\r\n", "\n").strip(),
        size_type="" if is_declared else size.type,
        varyings=list(_varying_values(host, model, old_names, names["meshUv"], names["meshSize"])),
        colour=_only_colour(model),
        **names,
    )
    _require_compiling(fragment)
    aliases = {each.spelt: each.name for each in uniforms.values()} | {names["meshSize"]: size.name}
    return templates.render(
        "three.js",
        fragment=_as_template_literal(fragment),
        uniforms=uniforms.values(),
        size=size.name,
        aliases={spelt: name for spelt, name in aliases.items() if spelt not in ("", name)},
        texture_sizes=texture_sizes,
        **names,
    )


def _declares(variant: Variant, uniform: str) -> bool:
    """A shader may take the name for itself, as with `#define iResolution vec3(320, 200, 1)`."""
    return (
        uniform in variant.model.interface.uniforms and uniform not in variant.preprocessor.macros
    )


def _only_colour(model: Model) -> str:
    outputs = list(model.interface.outputs.values())
    if len(outputs) != 1 or outputs[0].type not in (TYPES["vec4"], TYPES["vec4"].array(1)):
        raise ShaderError("a material has one colour, so the shader needs one `vec4` as its output")
    return outputs[0].name + ("[0]" if outputs[0].type.base == "array" else "")


def _uniforms(host: Host, analysis: Analysis, old_names: dict[str, str]) -> Iterator[_Uniform]:
    """The shader's uniforms and then the site's others, so that a page can set them all."""
    interfaces = [each.model.interface for each in reversed(analysis.variants)]
    declared = {name: each.type for found in interfaces for name, each in found.uniforms.items()}
    own = [_uniform(host, old_names.get(name, name), name, type) for name, type in declared.items()]
    yield from own
    offered = analyse_text(host.fragment.prelude + host.fragment.optional, "fragment").model
    types = {
        name: TYPES[_TYPES_BY_ROLE.get(role, "float")]
        for name, role in host.uniforms.items()
        if role != "cube-face"
    }
    types |= {name: each.type for name, each in offered.interface.uniforms.items()}
    offers = [_uniform(host, name, "", type) for name, type in types.items()]
    # Of several names for the time, such as `iTime` and `iGlobalTime`, the first drives them all.
    clocks = [each for each in offers if (each.role, each.type) == ("time", FLOAT)]
    taken = {each.name for each in (*own, *clocks[1:])}
    for offer in (each for each in offers if each.name not in taken):
        older = [
            each.spelt for each in own if offer in clocks and each.name in {e.name for e in clocks}
        ]
        yield offer._replace(spelt="".join(older[:1]))


def _uniform(host: Host, name: str, spelt: str, type: Type) -> _Uniform:
    role: str | None = host.uniforms.get(name)
    if type.is_scalar or type.is_vector:
        role = role_of(Slot(name, type.base, type.length, 1, 1), role, None)
    return _Uniform(name, spelt, type, role)


def _varying_values(
    host: Host, model: Model, old_names: dict[str, str], uv: str, size: str
) -> Iterator[tuple[str, str]]:
    for name, varying in model.interface.varyings.items():
        source = source_by_name(old_names.get(name, name), host)
        if "shadertool_uv" in source and varying.type.is_basic:
            value = source.replace("shadertool_uv", uv).replace(
                "shadertool_aspect", f"{size}[0] / {size}[1]"
            )
            yield name, f"{varying.type}({value})"
        elif varying.uses:
            raise ShaderError(
                f"it reads the varying `{name}`, and only its own vertex shader can say what that"
                " is; port the two with --target 300es"
            )


def _varyings_as_globals(lexed: Lexed, model: Model) -> Iterator[Edit]:
    """The new `main` gives them the values that the site's vertex shader did."""
    declarations = {each.declaration for each in model.interface.varyings.values()}
    for declaration in filter(None, declarations):
        first, last = (
            model.stream.use(at).first for at in (declaration.first, declaration.type.at)
        )
        yield Edit(lexed.starts[first], lexed.starts[last], "")


def _require_compiling(fragment: str) -> None:
    analysis = analyse_text(f"#version 300 es\n{fragment}", "fragment")
    if analysis.model.blocks or analysis.default.stream.extensions:
        raise ShaderError("it has a uniform block or an `#extension`; use --target 300es")
    for error in analysis.errors:
        raise ShaderError(f"its material would not compile: {error.message}")


def _as_template_literal(glsl: str) -> str:
    """three.js would also take an `#include <...>` in a comment for one of its own."""
    escaped = re.sub(r"[\\`]|\$(?=\{)", r"\\\g<0>", glsl)
    return re.sub(r"#(?=include +<)", "# ", escaped)
