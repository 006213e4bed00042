"""One stage on its way to WGSL."""

from collections.abc import Callable

from shadertool.errors import ShaderError
from shadertool.glsl import nodes as n
from shadertool.glsl.dialects.types import BOOL
from shadertool.glsl.variants import Variant
from shadertool.wgsl import facts, tree
from shadertool.wgsl.remarks import Remarks


class StageTree:
    """What a pass reads and changes. The variant must be its own, since its tree is changed."""

    def __init__(self, variant: Variant, is_pass: bool = False) -> None:
        self.variant, self.model, self.stage = variant, variant.model, variant.model.stage
        self.flow = variant.flow  # while the tree is as it was written
        self.is_pass = is_pass  # its picture is drawn into a texture, for another pass to read
        self.items = list(self.model.tree)
        self.remarks = Remarks(variant.stream, variant.preprocessor.branches.skipped)
        self.accesses = facts.Accesses()
        self.helpers: dict[str, tuple[str, dict[str, object]]] = {}  # a template and its values
        self.notes: list[str] = []
        self.undefined: list[str] = []  # calls whose constants make their result undefined
        self.target_height: n.Variable | None = None  # a uniform, if gl_FragCoord is used
        assert self.model.main and self.model.main.definition
        self.main = self.model.main.definition
        # The attributes of the entry point's parameters, and under None of its result.
        self.attributes: dict[n.Variable | None, str] = {}

    @property
    def functions(self) -> list[n.Function]:
        return [each for each in self.items if isinstance(each, n.Function)]

    def rewrite(self, rewrite: tree.Rewrite) -> None:
        """Replaces every expression, operands first."""
        tree.rewrite_outermost(self.items, tree.bottom_up(rewrite))

    def helper(self, name: str, template: str, **values: object) -> str:
        """Has the module define this function, from a macro in `helpers.wgsl.j2`."""
        self.helpers[name] = template, {"name": name, **values}
        return name

    def once(
        self, value: n.Expression, name: str, use: Callable[[n.Expression], n.Expression]
    ) -> n.Expression:
        """`use` may write its argument several times, and the value is still worked out once."""
        return use(value) if facts.is_plain(value) else self.named(value, name, use)

    def named(
        self, value: n.Expression, name: str, use: Callable[[n.Expression], n.Expression]
    ) -> n.Expression:
        variable = tree.name_of(tree.local(name, value.type))
        return tree.then(tree.assign(variable, value, tree.DEFINE), use(variable))

    def at_line(self, token: int, text: str) -> str:
        span = self.variant.stream.span(max(token, 0))
        return f"{text} ({span.file.path}:{span.line})"

    def refusal(self, token: int, reason: str) -> ShaderError:
        return ShaderError(self.at_line(token, reason))


# True where a pass is drawn into a texture, whose rows must then be in WebGL's order.
INTO_TEXTURE = tree.shared("into_texture", BOOL, "uniform")
