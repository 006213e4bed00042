"""Writes the statements of one stage, with the author's comments and blank lines among them."""

from collections.abc import Collection

from shadertool.glsl import nodes as n
from shadertool.glsl.check.model import GLOBAL
from shadertool.glsl.dialects.types import VOID
from shadertool.glsl.nodes import NOWHERE, Variable
from shadertool.wgsl import facts, tree
from shadertool.wgsl.expression_printer import INDENT, ExpressionPrinter
from shadertool.wgsl.naming import Names
from shadertool.wgsl.remarks import Remarks
from shadertool.wgsl.stage_tree import StageTree
from shadertool.wgsl.words import field_names

_WIDEST_JOINED = 100  # columns of a block that stays on one line, as it was written
_END = 1 << 60


class Printer:
    """Without remarks it writes only the code."""

    def __init__(self, stage: StageTree, names: Names, remarks: Remarks | None) -> None:
        self._stage, self._names, self._remarks = stage, names, remarks
        self._expressions = ExpressionPrinter(names, remarks)
        self._lines: list[str] = []
        self._depth = 0
        self._reached = -1  # the position of the last token that has been written
        self._assigned: set[Variable] = set()

    def text(
        self, items: list[n.Statement], written: Collection[n.Statement] = (), above: str = ""
    ) -> str:
        """The items in `written` stand `above` already, and so may their comments."""
        for item in items:
            if item in written:
                position = self._remarks.position(item.last, is_end=True) if self._remarks else -1
                self._remarks_up_to(position, above)
                continue
            is_block = isinstance(item, (tree.Struct, n.Function))
            is_closed = self._lines[-1:] == ["}"] and not isinstance(item, tree.Resource)
            if is_closed or (
                is_block and (item.first < 0 or ";" in "".join(self._lines[-1:])[-1:])
            ):
                self._remarks_beside()
                self._blank()
            self._statement(item)
        self._remarks_up_to(_END)
        return "\n".join(self._lines).strip("\n") + "\n"

    def _line(self, text: str) -> None:
        self._lines += [(INDENT * self._depth + line).rstrip() for line in text.split("\n")]

    def _blank(self) -> None:
        if self._lines and self._lines[-1] and not self._lines[-1].endswith("{"):
            self._lines.append("")

    def _remarks_beside(self) -> None:
        for each in self._remarks.take_beside(self._reached) if self._remarks else ():
            self._comment(each, is_beside=True)

    def _remarks_up_to(self, position: int, known: str = "") -> None:
        for each in self._remarks.take(0, position) if self._remarks else ():
            if not each.text:
                self._blank()
            elif each.text not in known:
                self._comment(each.text, each.is_beside and each.position <= self._reached + 1)

    def _comment(self, text: str, is_beside: bool) -> None:
        last = self._lines[-1] if self._lines else ""
        if is_beside and last and "//" not in last:
            text = f"{self._lines.pop().strip()} {text}"
            indent = last[: len(last) - len(last.lstrip())]
            self._lines += [(indent + line).rstrip() for line in text.split("\n")]
        else:
            self._line(text)

    def _before(self, token: int) -> None:
        if self._remarks and token != NOWHERE:
            self._remarks_up_to(self._remarks.position(token))
            self._remarks.take_break(token)

    def _after(self, token: int) -> None:
        if self._remarks:
            self._reached = max(self._reached, self._remarks.position(token, is_end=True))

    def _statement(self, node: n.Statement) -> None:
        self._before(node.first)
        whole = self._expressions.whole
        if isinstance(node, n.Function):
            self._function(node)
        elif isinstance(node, tree.Struct):
            self._struct(node)
        elif isinstance(node, tree.Resource):
            variable = node.variable
            kind = "var" if variable.type.base == "sampler" else "var<uniform>"
            self._line(f"@group(0) @binding({node.binding}) {kind} {self._typed(variable)};")
        elif isinstance(node, n.If):
            self._if(node, "")
        elif isinstance(node, n.Loop):
            self._block(self._loop_head(node), node.body, node.first)
        elif isinstance(node, n.Switch):
            self._block(f"switch ({whole(node.selector)}) ", node.body, NOWHERE)
        elif isinstance(node, tree.Clause):
            labels = ", ".join(whole(each) if each else "default" for each in node.labels)
            self._block(f"{'case ' * (labels != 'default')}{labels}: ", node, node.first)
        elif isinstance(node, n.Block):
            self._block("continuing " * isinstance(node, tree.Continuing), node, NOWHERE)
        elif isinstance(node, n.Jump):
            self._line(f"{node.keyword} {whole(node.value)};" if node.value else f"{node.keyword};")
        else:
            reason = f" // {node.reason}" if isinstance(node, tree.Explained) else ""
            self._line(f"{self._simple(node)};{reason}")
        self._after(node.last)
        if node.last != NOWHERE:
            self._remarks_beside()

    def _simple(self, node: n.Statement) -> str:
        """A declaration, an assignment or a call, without its semicolon."""
        variable, values = tree.declared(node), n.expressions_of(node)
        if not isinstance(node, n.Declaration) or not variable:
            return self._expressions.whole(values[0])
        keyword = "var<private>" if not self._depth else "var"
        if variable.storage == "const":
            keyword = "const"
        elif self._depth and values and variable not in self._assigned:
            keyword = "let"
        if not values:
            return f"{keyword} {self._typed(variable, self._length(node))}"
        # Without its type, a constant would be worked out with 64 bits.
        is_typed = keyword in ("const", "var<private>") and variable.type.is_scalar
        head = self._typed(variable) if is_typed else self._names[variable]
        return f"{keyword} {head} = {self._expressions.whole(values[0])}"

    def _length(self, node: n.Declaration) -> str:
        """The name of the constant that gives an array its length, if there is one."""
        size = next((each.size for each in node.declarators[0].dimensions), None)
        variable = size and size.variable
        is_named = variable and variable.depth <= GLOBAL and variable in self._names
        if not variable or not is_named:
            return ""
        hiders = [each for each, name in self._names.items() if name == self._names[variable]]
        return self._names[variable] if len(hiders) == 1 else ""

    def _typed(self, variable: Variable, length: str = "") -> str:
        type = self._expressions.type(variable.type, length)
        is_pointer = variable.storage in facts.OUTWARD
        return f"{self._names[variable]}: {f'ptr<function, {type}>' if is_pointer else type}"

    def _block(self, head: str, body: n.Statement | None, first: int) -> bool:
        """Returns whether it went on one line, as a short one does that was written so."""
        assert isinstance(body, n.Block)
        start = len(self._lines)
        self._line(f"{head}{{")
        is_unbraced = body.first == NOWHERE and body.statements and body.statements[0].first > 0
        self._after(body.statements[0].first - 1 if is_unbraced else body.first)
        self._depth += 1
        for each in body.statements:
            self._statement(each)
        self._before(body.last)
        self._depth -= 1
        if not self._lines[-1]:
            self._lines.pop()
        self._line("}")
        self._after(body.last)
        return self._join(start, first, body)

    def _join(self, start: int, first: int, body: n.Block) -> bool:
        head, *rest = self._lines[start:]
        was_joined = self._remarks and (
            body.last == NOWHERE == first or self._remarks.are_on_one_line(first, body.last)
        )
        is_made = body.last == NOWHERE and not (
            len(body.statements) == 1 and isinstance(body.statements[0], n.Jump)
        )
        if len(rest) > 2 or "//" in head or (body.statements and (is_made or not was_joined)):
            return False
        code, mark, comment = rest[0].strip().partition(" //") if rest[1:] else ("", "", "")
        if "/*" in code or code.startswith("//"):
            return False
        joined = f"{head} {code} }}" if code else f"{head}}}"
        if len(joined) > _WIDEST_JOINED:
            return False
        self._lines[start:] = [joined + mark + comment]
        return True

    def _if(self, node: n.If, before: str) -> None:
        self._block(
            f"{before}if ({self._expressions.whole(node.condition)}) ", node.then, node.first
        )
        if not isinstance(other := node.otherwise, n.Block):
            return
        only = other.statements[0] if len(other.statements) == 1 else None
        is_chained = isinstance(only, n.If) and other.first == NOWHERE
        else_token = node.then.last + 1 if node.then.last != NOWHERE else NOWHERE
        self._before(else_token)
        if self._lines[-1] == "":
            self._lines.pop()
        before = "else "
        if self._lines[-1].strip() == "}":
            self._lines.pop()
            before = "} else "
        if isinstance(only, n.If) and is_chained:
            self._if(only, before)
        else:
            self._block(before, other, NOWHERE if before[0] == "}" else else_token)

    def _loop_head(self, node: n.Loop) -> str:
        whole = self._expressions.whole
        start = self._simple(node.start) if node.start else ""
        test = whole(node.condition) if isinstance(node.condition, n.Expression) else ""
        if node.keyword != "for":
            return f"while ({test}) " if test else "loop "
        step = whole(node.step) if node.step else ""
        return f"for ({start};{' ' * bool(test)}{test};{' ' * bool(step)}{step}) "

    def _function(self, node: n.Function) -> None:
        function, stage = node.symbol, self._stage
        assert function
        self._assigned = facts.assigned_in([node])
        if node is stage.main:
            self._line(f"@{stage.stage}")
        parameters = [
            stage.attributes.get(each, "") + self._typed(each) for each in function.parameters
        ]
        result = ""
        if function.result is not VOID:
            attributes = stage.attributes.get(None, "") if node is stage.main else ""
            result = f"-> {attributes}{self._expressions.type(function.result)} "
        self._block(
            f"fn {self._names[function]}({', '.join(parameters)}) {result}", node.body, node.first
        )

    def _struct(self, node: tree.Struct) -> None:
        self._line(f"struct {self._names[node.type]} {{")
        self._depth += 1
        for key, name in field_names(node.type).items():
            attributes, above, beside = node.notes.get(key, tree.MemberNotes())
            for each in above if self._remarks else ():
                self._line(each)
            type = self._expressions.type(node.type.fields[key].type)
            self._line(f"{attributes}{name}: {type}, {beside if self._remarks else ''}")
        self._depth -= 1
        self._line("}")
