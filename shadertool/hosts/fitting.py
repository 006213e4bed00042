"""Fits a host to one program: to the version that is installed, and to the program's header."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from shadertool.extract.snippet import Snippet
from shadertool.glsl import prelude
from shadertool.glsl.code import Code
from shadertool.glsl.prelude import Wrapping
from shadertool.hosts import isf
from shadertool.hosts.host import Host, Versions
from shadertool.hosts.packages import Packages, version_numbers


def fitted(host: Host, stages: Mapping[Snippet, Code], packages: Packages) -> Host:
    if host.versions:
        host = at_version(host, packages.version_for(host, next(iter(stages))))
    if host.header == "isf":
        host = _with_isf_inputs(host, stages)
    return host


@lru_cache(maxsize=64)
def at_version(host: Host, version: str) -> Host:
    """If the version is not known, whatever any version declares is there, and may be replaced."""
    numbers = version_numbers(version)
    present = [each for each in host.versions if not numbers or _covers(each, numbers)]
    absent = [each for each in host.versions if each not in present]
    kinds = [kind for each in present for kind in each.sampler_precision]
    return replace(
        host,
        sampler_precision=kinds or host.sampler_precision,
        vertex=_joined([host.vertex, *(each.vertex for each in present)], bool(numbers)),
        fragment=_joined([host.fragment, *(each.fragment for each in present)], bool(numbers)),
        supplies=[*host.supplies, *(name for each in present for name in each.supplies)],
        versions=absent,
    )


def versions_with(host: Host, name: str) -> Versions | None:
    """The versions of a host, other than the installed one, that declare the name."""
    for each in host.versions:
        stages = (each.vertex, each.fragment)
        texts = [text for stage in stages for text in (stage.prelude, stage.optional)]
        if name in each.supplies or any(name in prelude.names_in(text) for text in texts):
            return each
    return None


def _covers(versions: Versions, numbers: list[int]) -> bool:
    is_too_new = versions.before and numbers >= version_numbers(versions.before)
    return numbers >= version_numbers(versions.since) and not is_too_new


def _joined(wrappings: list[Wrapping], is_sure: bool) -> Wrapping:
    base, *added = wrappings
    always = "".join(each.prelude + "\n" for each in added if each.prelude)
    optional = "".join(each.optional + "\n" for each in added if each.optional)
    return Wrapping(
        f"{base.prelude}\n{always}" if always and is_sure else base.prelude,
        f"{base.optional}\n{'' if is_sure else always}{optional}",
        next((each.epilogue for each in reversed(wrappings) if each.epilogue), ""),
    )


def _with_isf_inputs(host: Host, stages: Mapping[Snippet, Code]) -> Host:
    texts = [code.lexed.excerpt.text for code in stages.values()]
    header = next(filter(None, map(isf.header_of, texts)), isf.Header("", {}))
    added = header.declarations(texts)
    return replace(
        host,
        vertex=replace(host.vertex, optional=host.vertex.optional + added),
        fragment=replace(host.fragment, optional=host.fragment.optional + added),
        supplies=[*host.supplies, *header.untyped_names],
    )
