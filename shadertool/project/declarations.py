"""Declarations that a shader gets from its script or from glslify, and that we can see."""

import re

from shadertool.extract.snippet import Snippet
from shadertool.glsl.code import Code
from shadertool.glsl.environment import Environment
from shadertool.glsl.includes import IncludedFiles
from shadertool.hosts.options import RAW, Options

# What these lines do is known without them.
_SETTINGS = r"(?m)^[ \t]*#[ \t]*(?:version|extension)\b.*|\bprecision\s+\w+\s+\w+\s*;"


class Given:
    """A port uses only the engine's declarations, since it would write the others in."""

    def __init__(
        self, snippet: Snippet, code: Code, options: Options, files: IncludedFiles
    ) -> None:
        if delivery := snippet.delivery:
            declared = (
                delivery.declarations_when_drawn if options.as_written else delivery.declarations
            )
            options = options._replace(prelude="\n".join(filter(None, [options.prelude, declared])))
        self.options, self._required = options, None
        if options.as_written or not (snippet.prefix or "glslify" in code.words):
            return
        texts = [re.sub(_SETTINGS, "", snippet.prefix or "").strip()]
        if "glslify" in code.words and options.host != RAW:
            from shadertool.glsl.glslify import required_by

            self._required = required_by(code.pieces, files)
            texts.append(self._required.functions if self._required else "")
        if any(texts):
            self.options = options._replace(prelude="\n".join([options.prelude, *texts]))

    def added_to(self, environment: Environment) -> Environment:
        required = self._required
        if required is None:
            return environment
        return environment._replace(
            supplies=lambda name: required.supplies(name) or environment.supplies(name),
            knows_build_step=True,
        )
