"""The way into the front end: code and its environment in, a frozen analysis out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from shadertool import limits
from shadertool.glsl.check.model import Model
from shadertool.glsl.code import Code
from shadertool.glsl.diagnose import diagnose
from shadertool.glsl.dialects.dialect import ES_100, Dialect
from shadertool.glsl.dialects.types import Stage
from shadertool.glsl.environment import Environment
from shadertool.glsl.preprocess.branches import Branch, Overrides
from shadertool.glsl.unseen import Unseen
from shadertool.glsl.variants import Variant, compile_variant
from shadertool.source.diagnostic import Diagnostic, LimitExceeded
from shadertool.source.excerpt import Excerpt
from shadertool.source.text import SourceFile


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """All that is known about one shader."""

    code: Code
    environment: Environment
    compiled: tuple[Variant, ...]  # the default first; the others may be abridged
    diagnostics: tuple[Diagnostic, ...]
    unchecked: tuple[Branch, ...] = ()  # the branches for which no defines were found

    @cached_property
    def variants(self) -> tuple[Variant, ...]:
        """The compiled variants, each of them whole. A check can mostly do without these."""
        return tuple(
            compile_variant(self.code, self.environment, each.overrides, is_blend=each.is_blend)
            if each.is_abridged
            else each
            for each in self.compiled
        )

    @property
    def stage(self) -> Stage:
        return self.environment.stage or "fragment"

    @property
    def default(self) -> Variant:
        return self.compiled[0]

    @property
    def model(self) -> Model:
        return self.compiled[0].model

    @property
    def unseen(self) -> Unseen:
        return self.compiled[0].unseen

    @property
    def is_whole(self) -> bool:
        return not self.unseen.hides_declarations

    @property
    def dialect(self) -> Dialect | None:
        """None for a version that only glslang knows. Its one variant is then a best effort."""
        return None if self.environment.is_other_version else self.environment.dialect

    @property
    def errors(self) -> list[Diagnostic]:
        return [each for each in self.diagnostics if each.severity == "error"]

    @property
    def is_sound(self) -> bool:
        """Whether the default variant can be trusted: nothing was guessed to get past an error."""
        return self.dialect is not None and self.default.is_clean

    def variant(self, overrides: Overrides) -> Variant:
        """The shader under these defines, whether or not they are among its variants."""
        known = (
            each for each in self.compiled if each.overrides == overrides and not each.is_abridged
        )
        return next(known, None) or compile_variant(self.code, self.environment, overrides)


def analyse(
    code: Code, environment: Environment, configurations: Sequence[Overrides] = ()
) -> Analysis:
    """Compiles the code under the given `#if` configurations, or else under guessed ones.

    Raises LimitExceeded if the shader is past one of the stated limits.
    """
    unchecked: list[Branch] = []
    try:
        variants = [compile_variant(code, environment, each) for each in configurations or [{}]]
        if environment.dialect.is_partly_known and not variants[0].is_clean:
            environment = environment._replace(is_other_version=True)  # the extension may allow it
        may_guess = not (environment.is_other_version or configurations)
        if may_guess and variants[0].preprocessor.branches.missed:
            from shadertool.glsl.guessing import guess_variants

            variants, unchecked = guess_variants(code, environment, variants[0])
    except RecursionError:
        message = f"an expression or a chain is nested past the limit of {limits.TREE_DEPTH:,}"
        raise LimitExceeded(message, code.lexed.excerpt.span(0, 0)) from None
    # Lints, ports and pictures are for a device that has everything.
    compiled = [variants[0], *(each for each in variants[1:] if not each.is_for_another_device)]
    diagnostics = diagnose(code, environment, variants)
    return Analysis(code, environment, tuple(compiled), diagnostics, tuple(unchecked))


def analyse_text(text: str, stage: Stage, configurations: Sequence[Overrides] = ()) -> Analysis:
    """The analysis of a shader that stands alone, such as a flattened one."""
    code = Code(Excerpt.whole(SourceFile(f"shader.{stage[:4]}", text)))
    return analyse(code, Environment(stage, code.dialect or ES_100), configurations)
