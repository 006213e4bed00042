"""What may stand in a `layout(...)`, and where."""

from shadertool.glsl import nodes as n
from shadertool.glsl.check import expressions
from shadertool.glsl.check.constants import whole_number
from shadertool.glsl.check.context import Checker
from shadertool.glsl.dialects.builtins import DUAL_SOURCE
from shadertool.glsl.dialects.newer_builtins import CONSERVATIVE_DEPTH, MULTIVIEW, PIXEL_LOCAL
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.source.spelling import nearest

MATRIX_ORDERS = ("row_major", "column_major")
OF_BLOCKS = ("std140", "shared", "packed", *MATRIX_ORDERS)
OF_DEPTH = ("depth_any", "depth_greater", "depth_less", "depth_unchanged")
OF_FRAG_COORD = ("origin_upper_left", "pixel_center_integer")
OF_PIXEL_LOCALS = ("binding", "rgba8", "rgba8i", "rgba8ui", "r32f", "r32i", "r32ui")
_NUMBERED = ("location", "index", "num_views", "binding")
_ALL = (*_NUMBERED, *OF_BLOCKS, *OF_DEPTH, *OF_FRAG_COORD, *OF_PIXEL_LOCALS)
_EXTENSIONS = {
    "index": DUAL_SOURCE,
    "num_views": MULTIVIEW,
    **dict.fromkeys(OF_DEPTH, CONSERVATIVE_DEPTH),
    **dict.fromkeys(OF_PIXEL_LOCALS, PIXEL_LOCAL),
}
_HINTS = {
    "location": "only a vertex shader's inputs and a fragment shader's outputs have locations",
    "binding": "the application chooses bindings, through the API",
}


def read(c: Checker, written: n.TypeName, allowed: tuple[str, ...], where: str) -> dict[str, int]:
    """The valid settings, in order. One whose number is absent or unknown has -1."""
    settings: dict[str, int] = {}
    for item in written.layout:
        name = item.name.lower() if c.is_desktop else item.name
        if name != UNKNOWN and _is_allowed(c, item.at, name, allowed, where):
            settings.pop(name, None)
            settings[name] = _number(c, item, name)
    return settings


def is_row_major(settings: dict[str, int], default: bool) -> bool:
    orders = [name for name in settings if name in MATRIX_ORDERS]
    return orders[-1] == "row_major" if orders else default


def _is_allowed(c: Checker, at: int, name: str, allowed: tuple[str, ...], where: str) -> bool:
    if name not in _ALL:
        meant = nearest(name, _ALL)
        hint = f"did you mean `{meant}`?" if meant else ""
        fix = c.stream.respell(at, meant) if meant else None
        c.report("bad-qualifier", f"`{name}` is not a layout qualifier", at, hint=hint, fix=fix)
    elif name not in allowed:
        c.report("bad-qualifier", f"`{name}` cannot be used {where}", at, hint=_HINTS.get(name, ""))
    elif name in ("shared", "packed") and not c.is_desktop:
        message = "WebGL 2 lays out uniform blocks only as `std140`"
        c.report("bad-qualifier", message, at, fix=c.stream.respell(at, "std140"))
    else:
        if _EXTENSIONS.get(name) in c.dialect.extensions:
            c.require_extension(_EXTENSIONS[name], at)
        return True
    return False


def _number(c: Checker, item: n.LayoutItem, name: str) -> int:
    value = item.value
    if name not in _NUMBERED:
        if value:
            c.report("bad-qualifier", f"`{name}` takes no number", item.at)
    elif isinstance(value, (n.IntLiteral, n.UintLiteral)):
        expressions.check(c, value)
        number = whole_number(c.model, value) or 0
        if (name == "index" and number > 1) or number < int(name == "num_views"):
            c.report_on("bad-qualifier", f"`{name}` cannot be {value.text}", value)
        return number
    elif value is None or not _may_be_supplied(c, value):
        message = f"`{name}` needs a plain whole number, as in `{name} = 1`"
        c.report("bad-qualifier", message, item.at)
    return -1


def _may_be_supplied(c: Checker, value: n.Expression) -> bool:
    """Whether it may be a macro that the application defines."""
    return type(value) is n.Hole or (type(value) is n.Name and c.outside.supplies(value.name))
