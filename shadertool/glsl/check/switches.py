"""The selector and the labels of a `switch`."""

from shadertool.glsl import nodes as n
from shadertool.glsl.check import expressions, mismatch
from shadertool.glsl.check.constants import fold
from shadertool.glsl.check.context import Checker
from shadertool.glsl.check.mismatch import article
from shadertool.glsl.dialects.features import Feature
from shadertool.glsl.dialects.types import ERROR, INT, UINT


class Labels:
    """Checks the selector, and then each label against it and those before."""

    def __init__(self, c: Checker, node: n.Switch) -> None:
        c.require_newer(Feature.SWITCH, "`switch`", node.first)
        self._c, self._type = c, expressions.check(c, node.selector)
        self._seen: dict[float | None, int] = {}  # None stands for `default`
        if self._type not in (INT, UINT, ERROR):
            message = f"`switch` needs an int or a uint, but this is {article(self._type)}"
            c.report_on("type-mismatch", message, node.selector)
            self._type = ERROR

    def add(self, label: n.Label) -> None:
        c, key = self._c, None
        if label.value:
            found = expressions.check(c, label.value)
            mismatch.expect(c, label.value, found, self._type, "the `switch` is on")
            value = fold(c.model, label.value)
            if value is None:
                c.report_on("not-constant", "a `case` needs a constant", label.value)
            if not value or found is not self._type:
                return
            key = value[0]
        if key in self._seen:
            what = "a `default`" if key is None else f"a `case` for {key}"
            c.redefinition(f"this `switch` already has {what}", label.first, self._seen[key])
        self._seen.setdefault(key, label.first)


def check_ends(c: Checker, node: n.Switch) -> None:
    statements = [each for each in node.body.statements if not isinstance(each, n.DefaultPrecision)]
    if not statements or not c.sees_all_of(node):
        return
    if not isinstance(statements[0], n.Label):
        message = "nothing may stand in a `switch` before its first `case`"
        c.report("syntax", message, statements[0].first)
    elif isinstance(statements[-1], n.Label):
        message = "the last label of a `switch` needs a statement after it"
        c.report("syntax", message, statements[-1].first, hint="add `break;`")


def misplaced_label(c: Checker, node: n.Label) -> None:
    if (c.outside.whole or c.switch_depth) and not c.stream.doubtful:
        message = f"`{node.keyword}` can only stand directly inside a `switch`"
        c.report("bad-jump", message, node.first)
