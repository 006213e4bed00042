"""Writes an expression, with the brackets that WGSL needs and the author's line breaks."""

from collections.abc import Sequence

from shadertool.glsl import nodes as n
from shadertool.glsl.dialects.types import Type
from shadertool.glsl.nodes import UserFunction
from shadertool.wgsl import facts
from shadertool.wgsl.naming import Names
from shadertool.wgsl.remarks import Remarks
from shadertool.wgsl.words import field_names, type_name

INDENT = "    "
_PRODUCTS, _SUMS, _COMPARISONS = ("*", "/", "%"), ("+", "-"), ("<", ">", "<=", ">=", "==", "!=")
_ARITHMETIC = _PRODUCTS + _SUMS
# The operators that may stand without brackets on the left of each, and on its right.
_BARE = {
    **dict.fromkeys(_PRODUCTS, (_PRODUCTS, ())),
    **dict.fromkeys(_SUMS, (_ARITHMETIC, _PRODUCTS)),
    **dict.fromkeys(_COMPARISONS, (_ARITHMETIC, _ARITHMETIC)),
    **dict.fromkeys(("<<", ">>"), ((), ())),
    **{each: ((each,), ()) for each in "&|^"},
    **{e: ((*_ARITHMETIC, *_COMPARISONS, e), _ARITHMETIC + _COMPARISONS) for e in ("&&", "||")},
}


class ExpressionPrinter:
    def __init__(self, names: Names, remarks: Remarks | None) -> None:
        self._names, self._remarks = names, remarks

    def type(self, type: Type, length: str = "") -> str:
        return type_name(type, self._names.__getitem__, length)

    def whole(self, node: n.Expression) -> str:
        """Where no brackets are needed around it. Its later lines are indented."""
        return self._text(n.ungrouped(node)).replace("\n", f"\n{INDENT}")

    def _text(self, node: n.Expression) -> str:
        if variable := node.variable:
            return "*" * (variable.storage in facts.OUTWARD) + self._names[variable]
        if isinstance(node, n.Literal):
            return node.text
        if isinstance(node, n.Binary):
            return self._binary(node)
        if isinstance(node, n.Call):
            callee = node.callee
            name = self._names[callee] if isinstance(callee, UserFunction) else node.name
            return self._call(
                self.type(callee) if isinstance(callee, Type) else name, node.arguments
            )
        if isinstance(node, n.Member):
            name = field_names(node.base.type)[node.name] if node.base.type.fields else node.name
            return f"{self._base(node.base)}.{name}"
        if isinstance(node, n.Index):
            return f"{self._base(node.base)}[{self._text(node.index)}]"
        if isinstance(node, n.Group):
            inner = self._text(node.inner)
            return inner if isinstance(node.inner, (n.Ternary, n.Group)) else f"({inner})"
        if isinstance(node, n.Ternary):
            return self._select(node)
        if isinstance(node, n.Assign):
            target, gap = self._text(node.left), self._gap(node.at + 1 if node.at >= 0 else -1, " ")
            return f"{target} {node.operator}{gap}{self._text(n.ungrouped(node.right))}"
        assert isinstance(node, n.Unary)
        if node.operator in ("++", "--"):
            return self._base(node.operand) + node.operator
        operand = self._text(node.operand)
        if node.operator == "&":
            return f"&{operand}".removeprefix("&*")
        is_bare = not isinstance(node.operand, n.Binary) and operand[0] != "-"
        return node.operator + (operand if is_bare else f"({operand})")

    def _base(self, node: n.Expression) -> str:
        text = self._text(node)
        return f"({text})" if isinstance(node, (n.Binary, n.Unary)) or text[0] == "*" else text

    def _binary(self, node: n.Binary) -> str:
        def side(operand: n.Expression, bare: tuple[str, ...]) -> str:
            text = self._text(operand)
            return (
                f"({text})"
                if isinstance(operand, n.Binary) and operand.operator not in bare
                else text
            )

        on_left, on_right = _BARE[node.operator]
        left, before = side(node.left, on_left), self._gap(node.at, " ")
        after = self._gap(n.first_token(node.right), " ")
        return f"{left}{before}{node.operator}{after}{side(node.right, on_right)}"

    def _select(self, node: n.Ternary) -> str:
        """A `?:` of several lines gets a line for each part, with the comment that followed it."""
        other = n.first_token(node.otherwise)
        after_condition = self._gap(node.at, "") + self._gap(n.first_token(node.then), "")
        after_then = self._gap(other - 1, "") + self._gap(other, "")
        parts = [n.ungrouped(each) for each in (node.otherwise, node.then, node.condition)]
        if not after_condition and not after_then:
            return self._call("select", parts)
        text = self._call("select", parts, ["\n", "\n", after_then.rstrip() + "\n"])
        return f"{text[:-1]}{after_condition.rstrip()}\n)" if after_condition.strip() else text

    def _call(self, name: str, arguments: list[n.Expression], given: Sequence[str] = ()) -> str:
        """`given` has what goes before each argument, if that is not as the author wrote it."""
        gaps, texts = list(given), []
        for at, each in enumerate(arguments):
            gaps += [] if given else [self._gap(n.first_token(each), " " if at else "")]
            texts.append(self._text(each))
        if any("\n" in gap for gap in gaps):
            texts = [text.replace("\n", f"\n{INDENT}") for text in texts]
        is_closed_later = False
        for at, each in reversed(list(enumerate(arguments))):
            # WGSL would read `a < b, c > d` as a type with its arguments.
            if is_closed_later and isinstance(each, n.Binary) and " <" in texts[at]:
                texts[at] = f"({texts[at]})"
            is_closed_later = is_closed_later or ">" in texts[at].replace("<bool>", "")
        return f"{name}({','.join(map(str.__add__, gaps, texts))})"

    def _gap(self, token: int, usual: str) -> str:
        if not self._remarks or token < 0:
            return usual
        comments, starts_line = self._remarks.take_break(token)
        if not comments:
            return "\n" if starts_line else usual
        gap = "".join((" " if each.is_beside else "\n") + each.text for each in comments)
        return gap + ("\n" if starts_line or comments[-1].text.startswith("//") else " ")
