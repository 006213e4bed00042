"""Links two stages under the guessed defines that change what either of them declares or uses."""

from collections.abc import Iterator
from dataclasses import replace

from shadertool.glsl.analysis import Analysis
from shadertool.glsl.diagnose import as_doubtful_warning
from shadertool.glsl.link import link
from shadertool.glsl.link_types import spelt_out
from shadertool.glsl.preprocess.branches import Overrides
from shadertool.glsl.variants import Variant, describe
from shadertool.source.diagnostic import Diagnostic, LimitExceeded
from shadertool.source.text import Span


def link_guessed_variants(vertex: Analysis, fragment: Analysis) -> Iterator[Diagnostic]:
    """Warnings, for stages that link by default. Each names the defines that break the link."""
    guesses = {
        frozenset(variant.overrides.items()): variant.overrides
        for stage in (vertex, fragment)
        for variant in stage.compiled[1:]
        if variant.is_clean and _changes_interface(variant, stage.default)
    }
    said: set[tuple[str, Span]] = set()
    for overrides in guesses.values():
        try:
            stages = [_under(overrides, each) for each in (vertex, fragment)]
        except LimitExceeded:
            continue
        for each in link(*stages) if all(stage.is_sound for stage in stages) else ():
            if (each.rule, each.span) not in said:
                said.add((each.rule, each.span))
                message = f"{each.message} ({describe(overrides)})"
                yield as_doubtful_warning(each._replace(message=message))


def _under(overrides: Overrides, stage: Analysis) -> Analysis:
    """An application gives its defines to both stages."""
    host_words = (item.words for item in stage.environment.prelude)
    words = stage.code.words.union(stage.environment.chunk_words, *host_words)
    relevant = {name: value for name, value in overrides.items() if name in words}
    return replace(stage, compiled=(stage.variant(relevant),))


def _changes_interface(variant: Variant, default: Variant) -> bool:
    """An abridged variant lacks some uses, so only the uses that it adds count."""
    (declared, used), (declared_by_default, used_by_default) = map(_interface, (variant, default))
    return declared != declared_by_default or not used <= used_by_default


def _interface(variant: Variant) -> tuple[set[tuple[object, ...]], set[str]]:
    """How its varyings and uniforms are declared, and the names of those that it uses."""
    interface = variant.model.interface
    variables = [*interface.varyings.values(), *interface.uniforms.values()]
    declared: set[tuple[object, ...]] = {
        (each.name, spelt_out(each.type), each.precision, each.interpolation, each.invariant)
        for each in variables
    }
    return declared, {each.name for each in variables if each.uses}
