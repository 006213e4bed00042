"""The engine's own shader that a patch, or a shader that is spliced, goes into."""

from dataclasses import replace
from functools import cache

from shadertool.extract.snippet import Snippet
from shadertool.hosts.engine_usage import usage_of
from shadertool.hosts.host import Host


def with_its_material(host: Host, snippet: Snippet) -> Host:
    """Where the material is not known, whatever any of them declares is there."""
    delivery = snippet.delivery
    if host.is_spliced:
        return _surrounded(host, delivery.option("baseMaterial") if delivery else "")
    return _surrounded(host, "") if delivery and delivery.is_guessed else host


@cache
def _surrounded(host: Host, material: str) -> Host:
    known = usage_of(host).materials
    names = known.get(material) or dict.fromkeys(name for each in known.values() for name in each)
    lines = "".join(f"#include <{name}_{{stage}}>\n" for name in names)
    return replace(host, surrounding_chunks=lines)
