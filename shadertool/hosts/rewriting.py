"""The replacements that a host makes in a shader's text before it compiles it."""

import re

from shadertool.errors import ConfigError
from shadertool.glsl.dialects.types import Stage
from shadertool.glsl.preprocess.lexer import without_comments
from shadertool.hosts.host import Host, Rewrite
from shadertool.source.excerpt import Excerpt, Segment


def as_the_host_compiles(
    excerpt: Excerpt, host: Host, rewrites: list[Rewrite], stage: Stage | None
) -> Excerpt:
    for rewrite in (each for each in rewrites if each.stage in (None, stage)):
        segments, done = [], 0
        try:
            for found in re.finditer(rewrite.find, without_comments(excerpt.text)):
                # The user did not write the new text, so no fix may be made in it.
                new = Segment(found.expand(rewrite.put), excerpt, *found.span(), None)
                segments += [Segment.cut(excerpt, done, found.start()), new]
                done = found.end()
        except (re.error, IndexError) as error:
            raise ConfigError(f"{host.title}: `rewrites` has a bad pattern: {error}") from None
        if segments:
            excerpt = Excerpt([*segments, Segment.cut(excerpt, done, len(excerpt.text))])
    return excerpt
