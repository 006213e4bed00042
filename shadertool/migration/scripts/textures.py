"""Float, half-float, depth and sRGB textures, which in WebGL 2 need a sized internal format."""

from __future__ import annotations

import re
from itertools import product

from shadertool.js.expression import JsExpression, words_in
from shadertool.js.script import Script
from shadertool.js.script_tree import encloses, field, parts_of, text_of
from shadertool.migration.evidence import Draft, evidence_of
from shadertool.migration.plan import Evidence, Remark
from shadertool.migration.scripts.choices import Choices
from shadertool.migration.scripts.formats import (
    FLOATS,
    NEW_FORMATS,
    SIZED,
    UNKNOWN_NAME,
    Pair,
    constant_name,
    extension_for,
)
from shadertool.migration.scripts.texture_uses import (
    PageTexture,
    TextureUses,
    UploadCall,
    has_floats,
)
from shadertool.source.text import Edit, indent_at, newline_of

_IS_SIZED = re.compile(r"\.(?:S?R|DEPTH)\w*\d")
_BY_HAND = "give this texture a sized internal format, such as RGBA32F for RGBA and FLOAT"
_NO_SUCH_FORMAT = "WebGL 2 has no {} float texture; use R32F or RG32F, and read `.r` or `.rg`"
_RGB_TARGET = "WebGL 2 cannot draw into an RGB float texture; make it RGBA, and its data too"
_MAY_BE_RGB = "if this attaches an RGB float texture, make that RGBA: WebGL 2 cannot draw into it"
_RGB_MIPMAPS = "WebGL 2 makes no mipmaps of an RGB float texture; make it RGBA, and its data too"
_NOW_HAS_ALPHA = "this target is now RGBA; a shader that reads its alpha no longer gets 1"
_DEPTH_IS_RED = "WebGL 2 gives this depth texture's value in `.r` only; make shaders read that"
_UNFILTERED = "WebGL 2 does not filter depth textures, so ask for NEAREST"


def plan_textures(draft: Draft, uses: TextureUses, scripts: list[Script]) -> None:
    """Edits the textures that `scripts` make. Those scripts know only WebGL 1."""
    textures = _Textures(draft, uses)
    for site in uses.sites:
        if site.call.script in scripts:
            textures.upload(site)
    textures.doubt_unread_calls(scripts)
    for texture in uses.textures:
        if any(each.site and each.site.call.script in scripts for each in texture.fills):
            textures.doubt_rgb(texture)
            textures.unfilter(texture)


class _Textures:
    def __init__(self, draft: Draft, uses: TextureUses) -> None:
        self._draft, self._uses, self._choices = draft, uses, Choices(draft)
        self._possible = [each for each in SIZED if draft.page.asks_for(extension_for(each))]

    def upload(self, site: UploadCall) -> None:
        draft, call = self._draft, site.call
        pairs, evidence = self._pairs(site)
        if not pairs or (site.internal and _IS_SIZED.search(text_of(site.internal.node))):
            return
        if not self._choices.can_write(site) or site.format.script is not site.type.script:
            draft.obstacle(call, _BY_HAND)
            return
        sized = {pair: SIZED[pair] for pair in pairs}
        changed = {pair: NEW_FORMATS[pair[0]] for pair in pairs if pair[0] in NEW_FORMATS}
        if self._becomes_rgba(site):
            widened = [pair for pair in pairs if pair[0] == "RGB"]
            sized |= {pair: SIZED["RGBA", pair[1]] for pair in widened}
            changed |= dict.fromkeys(widened, "RGBA")
            draft.doubt_at(Remark.at(call.span, _NOW_HAS_ALPHA), is_settled=True)
        edits = self._choices.edits(site, site.format, changed, "pixelFormat")
        if site.internal:
            edits += self._choices.edits(site, site.internal, sized, "sizedFormat")
        message = f"give the texture the format {' or '.join(dict.fromkeys(sized.values()))}"
        place = call if site.format.script is call.script else site.format
        draft.edit("texture", place, message, edits, evidence)

    def _textures_at(self, site: UploadCall) -> list[PageTexture]:
        return [e for e in self._uses.textures if any(fill.site == site for fill in e.fills)]

    def _pairs(self, site: UploadCall) -> tuple[list[Pair], Evidence | None]:
        """The kinds of texture that the call may be given, of those that need a change."""
        textures = self._textures_at(site)
        given = [(fill.pair, e.seen) for e in textures for fill in e.fills if fill.site == site]
        found = [pair for pair, _ in given]
        # Callers that we cannot follow one by one may bring further constants.
        formats, types = (
            [constant_name(e) for e in self._draft.origins.of_any([each], until=constant_name)]
            for each in (site.format, site.type)
        )
        known = {name for pair in found for name in pair}
        found += [pair for pair in product(formats, types) if not known.issuperset(pair)]
        for format_, type_ in dict.fromkeys(found):
            if format_ in ("ALPHA", "LUMINANCE_ALPHA") and type_ in FLOATS:
                if len(formats) == len(types) == 1 or any(
                    e and p == (format_, type_) for p, e in given
                ):
                    self._draft.obstacle(site.call, _NO_SUCH_FORMAT.format(format_))
        # An argument that is left open gets a test, which has no effect on any other value.
        found += [
            e for pair in dict.fromkeys(found) for e in self._possible if self._may_be(pair, e)
        ]
        was_seen = any(seen and pair in SIZED for pair, seen in given)
        pairs = [each for each in SIZED if each in found and (each in self._possible or was_seen)]
        return pairs, evidence_of(seen=was_seen, traced=pairs)

    def _may_be(self, given: Pair, pair: Pair) -> bool:
        scripts = self._draft.page.application.scripts
        is_spelt = pair[0] == "RGBA" or words_in(scripts, pair[0], f"{pair[0]}_EXT")
        if given[0] == UNKNOWN_NAME and (not is_spelt or pair[0] in ("RGB", "LUMINANCE")):
            return False
        return all(name in (other, UNKNOWN_NAME) for name, other in zip(given, pair, strict=True))

    def _becomes_rgba(self, site: UploadCall) -> bool:
        """Whether its RGB float textures are there to be drawn into, and never get RGB data."""
        alike = [each for each in self._textures_at(site) if has_floats(each, "RGB")]
        is_drawn_into = any(each.is_attached or self._is_named_alike(each) for each in alike)
        return is_drawn_into and all(fill.is_empty for each in alike for fill in each.fills)

    def _is_named_alike(self, texture: PageTexture) -> bool:
        """Whether the variable or property that holds it is also given to a framebuffer."""
        same = self._draft.origins.properties.may_be_the_same
        calls = texture.doubtful_attachments
        return any(texture.binding and same(texture.binding, each.arguments[3]) for each in calls)

    def doubt_rgb(self, texture: PageTexture) -> None:
        sites = [each.site for each in texture.fills if each.site]
        if not has_floats(texture, "RGB") or all(map(self._becomes_rgba, sites)):
            return
        if texture.is_attached and texture.seen and texture.seen.drawn_as:
            self._draft.obstacle(sites[0].call, _RGB_TARGET)
        elif texture.is_attached:
            self._draft.doubt_at(Remark.at(sites[0].call.span, _RGB_TARGET), texture.has_run)
        elif any(each.is_empty for each in texture.fills):
            for call in texture.doubtful_attachments:
                self._draft.doubt_at(Remark.at(call.span, _MAY_BE_RGB))
        for call in texture.mipmap_calls:
            self._draft.doubt_at(Remark.at(call.span, _RGB_MIPMAPS), texture.has_run)

    def doubt_unread_calls(self, scripts: list[Script]) -> None:
        draft = self._draft
        for call in self._uses.unread if self._possible else ():
            if call.script in scripts:
                draft.doubt(call, f"if it is not 8-bit, {_BY_HAND}")
        if any(map(self._uses.is_drawn_into, FLOATS)) and self._possible:
            message = "WebGL 2 copies from a float target only into a texture of the same format"
            for call in draft.webgl_calls("copyTexImage2D"):
                draft.doubt(call, f"{message}; if this does, give it that sized format")

    def unfilter(self, texture: PageTexture) -> None:
        """WebGL 2 reads a filtered depth texture as black. The filters of others stay."""
        if not _is_depth(texture):
            return
        evidence = evidence_of(seen=texture.seen, traced=True)
        for site in (each.site for each in texture.fills if each.site):
            self._draft.doubt_at(Remark.at(site.call.span, _DEPTH_IS_RED), is_settled=True)
        others = {e for each in self._uses.textures if not _is_depth(each) for e in each.filters}
        for linear in (each for each in texture.filters if each not in others):
            word = linear.at(field(linear.node, "property") or linear.node)
            self._draft.replace("texture", word, _UNFILTERED, "NEAREST", evidence)
        is_left_as_it_starts = texture.seen and texture.seen.is_filtered and not texture.filters
        if is_left_as_it_starts or not others.isdisjoint(texture.filters):
            self._unfilter_after_upload(texture, evidence)

    def _unfilter_after_upload(self, texture: PageTexture, evidence: Evidence | None) -> None:
        """Adds calls that set NEAREST, where the filter is shared or was never set."""
        site = next(each.site for each in texture.fills if each.site)
        script, node, _ = site.call
        statement, receiver = script.parent(node), site.call.receiver
        block = script.parent(statement)
        is_plain = site.is_direct and block and block.type in ("program", "statement_block")
        if not (statement and receiver and is_plain and self._choices.can_write(site)):
            self._draft.doubt_at(Remark.at(site.call.span, _UNFILTERED))
            return
        gl, target = (script.source(each.node) for each in (receiver, site.call.arguments[0]))
        lines = [
            f"{gl}.texParameteri({target}, {gl}.TEXTURE_{each}_FILTER, {gl}.NEAREST);"
            for each in ("MIN", "MAG")
        ]
        is_only_for_depth = all(map(_is_depth, self._textures_at(site)))
        if not is_only_for_depth:
            given = script.source(site.format.node)
            test = " || ".join(f"{given} === {gl}.{each}" for each in sorted(texture.formats))
            lines = [f"if ({test}) {{", *(f"  {each}" for each in lines), "}"]
        own = [each.node for each in texture.filter_calls if each.script is script]
        setters = [e for e in parts_of(block) if any(encloses(e, call) for call in own)]
        others = (
            e for each in self._uses.textures if not _is_depth(each) for e in each.filter_calls
        )
        later = [each for each in setters if each.start_byte > statement.start_byte]
        is_shared = any(e.script is script and encloses(s, e.node) for e in others for s in later)
        if is_shared and is_only_for_depth:  # such as a loop, after which another texture is bound
            self._draft.doubt_at(Remark.at(site.call.span, _UNFILTERED))
            return
        at = max(each.end_byte for each in [statement, *setters])
        gap = newline_of(script.text) + indent_at(script.text, statement.start_byte)
        edit = Edit(at, at, "".join(gap + each for each in lines))
        self._draft.edit("texture", site.call, _UNFILTERED, [edit], evidence)
        if not texture.has_run and not setters and any(each.start_byte > at for each in own):
            self._draft.doubt_at(Remark.at(site.call.span, f"{_UNFILTERED} after its last filter"))


def _is_depth(texture: PageTexture) -> bool:
    return bool(texture.formats) and all(each.startswith("DEPTH") for each in texture.formats)


def sized_format(format_: JsExpression | None, type_: JsExpression) -> str | None:
    """The internal format for these constants, if no other has to change. RGBA is the default."""
    pair = constant_name(format_) if format_ else "RGBA", constant_name(type_)
    return None if pair[0] in NEW_FORMATS or type_.node.type == "number" else SIZED.get(pair)
