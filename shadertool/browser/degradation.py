"""What a page has silently lost between two runs, whether or not its pictures show it."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from shadertool.browser.record import ExtensionRequest, PageRun, StackFrame
from shadertool.errors import InputError
from shadertool.source.files import read_source

_LOWER_FORMATS = {
    "float": ("half-float", "8-bit"),
    "half-float": ("8-bit",),
    "sRGB": ("8-bit",),
    "depth": ("8-bit",),
}
_KNOWS_WEBGL_2 = re.compile(r"isWebGL2|texStorage2D|instanceof WebGL2RenderingContext")
_LARGEST_PROBE = 16  # a texture up to this size may only test what the browser can do
_VISIBLE_ATTRIBUTES = "alpha antialias depth stencil premultipliedAlpha preserveDrawingBuffer"
# A library may ask for these under both versions and choose afterwards. If the page still uses
# what the extension gave, nothing is lost.
_GIVEN_BY = {
    "angle_instanced_arrays": "instanced drawing",
    "webgl_draw_buffers": "drawing to several buffers",
    "oes_texture_float": "float",
    "oes_texture_half_float": "half-float",
    "ext_srgb": "sRGB",
}


@dataclass
class Degradation:
    kind: Literal["extension", "format", "feature", "attribute", "lookup", "uniform", "name"]
    subject: str
    message: str
    stack: list[StackFrame]


def degradations(before: PageRun, after: PageRun) -> list[Degradation]:
    return [
        *_lost_extensions(before, after),
        *_lowered_formats(before, after),
        *_failed_lookups(before, after),
        *_unset_uniforms(before, after),
        *_lost_features(before, after),
        *_changed_attributes(before, after),
        *_changed_short_names(before, after),
    ]


def _lost_extensions(before: PageRun, after: PageRun) -> Iterator[Degradation]:
    def granted(run: PageRun) -> set[str]:
        return {e.name.lower() for c in run.contexts for e in c.extensions if e.granted}

    in_use = _features(after) | {each.format for c in after.contexts for each in c.storage}
    lost = {name for name in granted(before) - granted(after) if _GIVEN_BY.get(name) not in in_use}
    for context in after.contexts:
        for request in context.extensions:
            if request.name.lower() in lost and not _expects_null(request):
                lost.remove(request.name.lower())
                message = (
                    f"the page had the extension {request.name}, and now gets null"
                    f" for it from WebGL {context.version}"
                )
                yield Degradation("extension", request.name, message, request.stack)


def _expects_null(request: ExtensionRequest) -> bool:
    """Whether it comes from a library for both versions, which can do without."""
    with suppress(InputError):
        return any(_KNOWS_WEBGL_2.search(read_source(each.path).text) for each in request.stack[:1])
    return False


def _lowered_formats(before: PageRun, after: PageRun) -> Iterator[Degradation]:
    had, has = _storage(before), _storage(after)
    stacks = {(s.format, s.width, s.height): s.stack for c in after.contexts for s in c.storage}
    gained, kinds_left = has - had, {kind for kind, _, _ in has}
    found: dict[str, Degradation] = {}
    for kind, width, height in had - has:
        if kind not in _LOWER_FORMATS:
            continue
        was = f"a {kind} texture of {width}x{height}"
        lower = [each for each in _LOWER_FORMATS[kind] if (each, width, height) in gained]
        if lower:
            stack = stacks[lower[0], width, height]
            found[kind] = Degradation("format", kind, f"{was} is now {lower[0]}", stack)
        elif kind not in kinds_left and max(width, height) > _LARGEST_PROBE:
            if not (kind == "half-float" and ("float", width, height) in gained):
                found.setdefault(kind, Degradation("format", kind, f"{was} is no longer made", []))
    yield from found.values()


def _failed_lookups(before: PageRun, after: PageRun) -> Iterator[Degradation]:
    earlier = [each for program in before.programs for each in program.lookups]
    failed = [each for p in after.programs if p.ok for each in p.lookups if not each.found]
    more = Counter(e.name for e in failed) - Counter(e.name for e in earlier if not e.found)
    found_before = {each.name for each in earlier if each.found}
    for lookup in failed:
        if lookup.name in found_before and more.pop(lookup.name, 0):
            message = f"the page looks up `{lookup.name}`, which its program no longer has"
            yield Degradation("lookup", lookup.name, message, lookup.stack)


def _unset_uniforms(before: PageRun, after: PageRun) -> Iterator[Degradation]:
    """Uniforms are counted, since a port may rename them."""
    earlier, later = ([each for each in run.programs if each.draws] for run in (before, after))
    if len(earlier) != len(later):
        return
    for old, new in zip(earlier, later, strict=True):
        if len(new.uniforms_set) < len(old.uniforms_set):
            name = next(each for each in old.uniforms_set if each not in new.uniforms_set)
            message = f"the page no longer sets the uniform `{name}`"
            yield Degradation("uniform", name, message, new.stack)


def _lost_features(before: PageRun, after: PageRun) -> Iterator[Degradation]:
    for feature in sorted(_features(before) - _features(after)):
        yield Degradation("feature", feature, f"the page no longer uses {feature}", [])


def _changed_attributes(before: PageRun, after: PageRun) -> Iterator[Degradation]:
    earlier = {context.canvas: context for context in before.contexts if context.draws}
    for context in after.contexts:
        if not context.draws or context.canvas not in earlier:
            continue
        for name in _VISIBLE_ATTRIBUTES.split():
            value = context.attributes.get(name)
            if value != earlier[context.canvas].attributes.get(name):
                message = f"the context of {context.canvas} now has {name}: {str(value).lower()}"
                yield Degradation("attribute", name, message, context.stack)


def _changed_short_names(before: PageRun, after: PageRun) -> Iterator[Degradation]:
    """WebGL 2 has more calls and constants, and a new one may take an old one's short name."""
    for old, new in zip(before.contexts, after.contexts, strict=False):
        for name, meaning in old.short_names.items():
            if (now := new.short_names.get(name, meaning)) != meaning:
                use = re.compile(rf"\.{re.escape(name)}(?![\w$])")
                if any(use.search(each.text) for each in before.coverage):
                    message = f"the context's short name `{name}` was {meaning}, and is now {now}"
                    yield Degradation("name", name, message, new.stack)


def _features(run: PageRun) -> set[str]:
    return {feature for context in run.contexts for feature in context.features}


def _storage(run: PageRun) -> Counter[tuple[str, int, int]]:
    counts: Counter[tuple[str, int, int]] = Counter()
    for context in run.contexts:
        for each in context.storage:
            counts[each.format, each.width, each.height] += each.count
    return counts
