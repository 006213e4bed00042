"""A LUMINANCE float texture becomes RED, so a shader no longer finds its value in `.g` or `.b`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.glsl.written.brackets import arguments_of, selections_of
from shadertool.migration.evidence import Draft
from shadertool.migration.plan import Remark
from shadertool.migration.scripts.texture_uses import PageTexture, has_floats
from shadertool.migration.shaders.assemblies import Assembly

_ONE_CHANNEL = (
    "this LUMINANCE float texture becomes RED, which has its value in `.r` only;"
    " make the shaders that sample it read `.r`"
)
_ALL_CHANNELS = "*"


def doubt_luminance(draft: Draft, textures: list[PageTexture], shaders: list[Assembly]) -> None:
    """A picture shows the lost channels only if the texture had values when it was drawn."""
    alike = [each for each in textures if has_floats(each, "LUMINANCE")]
    sampled = [each for each in alike if each.seen and each.seen.samplers]
    # WebGL 1 cannot draw into one, so a page attaches it only to find that out.
    probes = [each for each in alike if each.seen and each.is_attached]
    explained = {fill.site for each in [*sampled, *probes] for fill in each.fills}
    for texture in alike:
        sites = [each.site for each in texture.fills if each.site]
        was_seen_otherwise = explained.issuperset(sites) or (texture.has_run and not texture.seen)
        if not sites or (was_seen_otherwise and texture not in sampled):
            continue
        read = "".join(
            each
            for text, name in _readers(draft, texture, shaders)
            for each in _channels_read(text, name)
        )
        if re.search(r"[gbyztp*]", read):
            is_shown = bool(texture in sampled and texture.seen and texture.seen.has_values)
            draft.doubt_at(Remark.at(sites[0].call.span, _ONE_CHANNEL), is_shown)


def _readers(
    draft: Draft, texture: PageTexture, shaders: list[Assembly]
) -> Iterator[tuple[str, str]]:
    """Each shader that may sample the texture, with the uniform's name if the run has shown it."""
    run = draft.page.run
    if not (run and texture.seen and texture.seen.samplers):
        yield from ((each.text, "") for each in shaders)
        return
    for at, name in texture.seen.samplers:
        yield run.programs[at].vertex.source, name
        yield run.programs[at].fragment.source, name
        yield from ((each.text, name) for each in shaders if not each.drawn_with)


def _channels_read(text: str, sampler: str) -> Iterator[str]:
    """The swizzles of the lookups that may be in this sampler, or in any if none is named."""
    lexed = Lexed.of_text(text)
    others = {each.name for each in lexed.globals if each.storage == "uniform" and sampler}
    others.discard(sampler.partition("[")[0])
    lookups = {word for word in lexed.words if word.startswith(("texture2D", "textureCube"))}
    for at in lexed.places_of(lookups):
        arguments = arguments_of(lexed, at)
        if arguments and lexed.tokens[arguments[0].start] not in others:
            yield from (
                each or _ALL_CHANNELS for each in selections_of(lexed, at, arguments[-1].stop)
            )
