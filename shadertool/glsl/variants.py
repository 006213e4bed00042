"""Compiles a shader under one `#if` configuration."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Final

from shadertool import limits
from shadertool.glsl import prelude
from shadertool.glsl.check import checker
from shadertool.glsl.check.context import CheckOptions
from shadertool.glsl.check.model import Model
from shadertool.glsl.code import Code
from shadertool.glsl.dialects.words import stage_by_words
from shadertool.glsl.environment import Environment
from shadertool.glsl.parse.parser import parse, parse_tokens
from shadertool.glsl.preprocess.branches import Branch, Overrides
from shadertool.glsl.preprocess.preprocessor import Preprocessor, Surroundings
from shadertool.glsl.preprocess.stream import Stream
from shadertool.glsl.unseen import Unseen
from shadertool.source.text import Span

if TYPE_CHECKING:
    from shadertool.glsl.abridging import TopLevel
    from shadertool.glsl.check.flow import Flow


class Variant:
    """The shader under one `#if` configuration."""

    def __init__(
        self,
        overrides: Overrides,
        is_blend: bool,
        preprocessor: Preprocessor,
        model: Model,
        unseen: Unseen,
    ) -> None:
        self.overrides: Final = overrides  # the guessed defines; none for the default
        self.is_blend: Final = is_blend  # of several guesses, which may not be meant to go together
        self.preprocessor: Final = preprocessor
        self.stream: Final = preprocessor.stream
        self.model: Final = model
        self.unseen: Final = unseen

    @cached_property
    def flow(self) -> Flow:
        from shadertool.glsl.check.flow import analyse

        return analyse(self.model)

    @cached_property
    def skipped(self) -> list[Span]:
        """The stretches of code in the branches that are off."""
        runs = filter(None, self.preprocessor.branches.skipped)
        return [self.stream.written_span(tokens[0], tokens[-1]) for tokens in runs]

    @cached_property
    def uncompiled_words(self) -> set[str]:
        """The words in the branches that are off, and in macros, which may not all be used."""
        words = {word for _, macro in self.preprocessor.definitions for word in macro.body}
        for tokens in filter(None, self.preprocessor.branches.skipped):
            piece, start = self.stream.written(tokens[0])
            words.update(piece.tokens[start : start + len(tokens)])
        return words

    @property
    def is_clean(self) -> bool:
        return not self.stream.diagnostics and not self.stream.recovered

    @property
    def is_for_another_device(self) -> bool:
        """Whether it guesses that the device lacks `highp`, or has other extensions."""
        return not self.stream.dialect.device_macros.isdisjoint(self.overrides)

    @property
    def is_bad_guess(self) -> bool:
        """Whether its errors may say only that its defines do not go together."""
        is_stopped = self.preprocessor.stopped_by_error_directive and bool(self.overrides)
        return is_stopped or (self.is_blend and self.stream.recovered)

    @property
    def is_abridged(self) -> bool:
        """Whether some of what is as in the default variant was left out."""
        return self.stream.is_abridged

    @cached_property
    def outline(self) -> TopLevel:
        from shadertool.glsl.abridging import TopLevel

        return TopLevel(self.stream)


def describe(overrides: Overrides) -> str:
    """As in `with FOG=1, no SHADOWS`."""
    parts = [f"no {k}" if v is None else f"{k}={v}" for k, v in overrides.items()]
    return "with " + ", ".join(parts[:4]) + (", ..." if len(parts) > 4 else "")


def compile_variant(
    code: Code,
    environment: Environment,
    overrides: Overrides,
    is_blend: bool = False,
    forced: Mapping[Branch, bool] | None = None,
    default: Variant | None = None,
) -> Variant:
    """Given the `default` variant, it is abridged."""
    preprocess = partial(_preprocess, code, environment, overrides, forced or {})
    preprocessor = preprocess("", environment.wrapping.epilogue)
    if Unseen.LIBRARY in environment.unseen and _is_function_body(preprocessor.stream):
        preprocessor = preprocess("void main() {", "}")
    elif _may_stop_short(environment) and (left_open := _braces_left_open(preprocessor.stream)) > 0:
        preprocessor = preprocess("", "}" * left_open)
    stream, unseen = preprocessor.stream, _unseen(environment, preprocessor)
    stage = environment.stage or stage_by_words(set(stream.tokens))
    if default and not stream.diagnostics:
        from shadertool.glsl.abridging import abridge

        is_seen_alike = unseen is default.unseen and (stage or "vertex") == default.model.stage
        abridge(stream, default.outline, keeps_heads=not is_seen_alike)
    tree = parse(stream, _should_be_balanced(code, environment))
    is_built_in_sight = environment.knows_build_step and unseen in (
        Unseen.BUILD_STEP,
        Unseen.ENGINE,
    )
    is_whole = is_built_in_sight or not unseen.hides_declarations
    outside = CheckOptions(
        [*prelude.names_in(environment.wrapping.prelude), *preprocessor.macros],
        partial(environment.may_supply, is_whole),
        is_whole,
        bool(stage),
    )
    model = checker.check(stream, tree, stage or "vertex", outside)
    return Variant(overrides, is_blend, preprocessor, model, unseen)


def _preprocess(
    code: Code,
    environment: Environment,
    overrides: Overrides,
    forced: Mapping[Branch, bool],
    before: str,
    after: str,
) -> Preprocessor:
    before = prelude.text_of(environment.prelude) + before
    undefined = (name for name, value in overrides.items() if value is None)
    lacking = [name for name in undefined if name in environment.dialect.device_macros]
    surroundings = Surroundings(
        dialect=environment.dialect,
        defines=environment.defines,
        overrides=overrides,
        forced=forced,
        prelude=prelude.host_code(before) if before else None,
        epilogue=prelude.host_code(after) if after else None,
        extensions=environment.extensions,
        withheld=(*environment.withheld, *lacking),
        writes_version=environment.writes_version,
        above_version=environment.above_version,
        include=environment.include,
        supplies=_any_name if environment.unseen.is_part else environment.supplies,
    )
    preprocessor = Preprocessor(code.lexed, surroundings)
    preprocessor.run()
    return preprocessor


def _unseen(environment: Environment, preprocessor: Preprocessor) -> Unseen:
    """The environment's reasons, and those that only show once the directives have run."""
    unseen = environment.unseen
    if preprocessor.lacks_include:
        unseen |= Unseen.INCLUDE
    if preprocessor.has_build_step and not environment.is_raw:
        unseen |= Unseen.BUILD_STEP
    if environment.stage is None and "main" not in preprocessor.stream.tokens:
        unseen |= Unseen.STAGE
    return unseen


def _should_be_balanced(code: Code, environment: Environment) -> bool:
    """Whether its brackets and statements have to be complete, as those of a library file do."""
    if not environment.unseen.is_part:
        return True
    return environment.is_file and Unseen.GAP not in environment.unseen and "{" in code.lexed.words


def _may_stop_short(environment: Environment) -> bool:
    """Whether the end of its `main` may be added later."""
    unseen = environment.unseen
    return environment.entry == "main" and (unseen.is_part or Unseen.ENGINE in unseen)


def _braces_left_open(stream: Stream) -> int:
    return min(stream.tokens.count("{") - stream.tokens.count("}"), limits.BRACKET_DEPTH)


def _any_name(_: str) -> bool:
    return True


def _is_function_body(stream: Stream) -> bool:
    """Whether a piece with no `main` is statements, as chunks and tutorials' snippets often are."""
    tokens = stream.tokens[stream.prelude_length :]
    depth = 0
    for at, text in enumerate(tokens):
        if not depth and text == "(" and at > 1:
            if tokens[at - 1].isidentifier() and tokens[at - 2].isidentifier():
                if tokens[at - 2] not in ("return", "else"):
                    return False
        depth += (text == "{") - (text == "}")
    return "=" in tokens or parse_tokens(tokens, stream.dialect) is None
