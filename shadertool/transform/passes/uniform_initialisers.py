"""GLSL ES has no value in the declaration of a uniform, so the application has to set it."""

from collections.abc import Iterator

from shadertool.errors import ShaderError
from shadertool.glsl import nodes as n
from shadertool.glsl.check.constants import fold, initial_values
from shadertool.source.spelling import listed
from shadertool.source.text import Edit
from shadertool.transform.working_copy import WorkingCopy


def remove_uniform_initialisers(copy: WorkingCopy) -> Iterator[Edit]:
    """Each value stays where it was, in a comment."""
    names: dict[str, None] = {}
    for variant in reversed(copy.variants):  # the default configuration has the last word
        copy.initial_values |= initial_values(variant.model)
        for name, uniform in variant.model.interface.uniforms.items():
            declarator = uniform.declarator
            if not declarator or not declarator.initializer:
                continue
            if variant.is_clean and not fold(variant.model, declarator.initializer):
                raise ShaderError(
                    f"the application will have to set `{name}`, and its value on"
                    f" {copy.line_of(variant.stream.span(uniform.at))} cannot be worked out;"
                    " write it in plain numbers"
                )
            names[f"`{name}`"] = None
            start = copy.start(variant, declarator.name_end + 1)
            end = copy.end(variant, n.last_token(declarator.initializer))
            value = copy.text[start:end].replace("/*", "/ *").replace("*/", "* /")
            yield Edit(start, end, f"/* {value} */")
    if names:
        copy.notes.append(
            f"WebGL starts every uniform at zero, so the application has to set"
            f" {listed(list(names), len(names))}; each value is in a comment, and in the JSON"
        )
