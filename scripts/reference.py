"""Writes the parts of the manual that come from the code. `make docs` runs this.

A page asks for a part with `<!-- generated: keys Scene -->`, and ends it with `<!-- end -->`.
"""

import ast
import dataclasses
import inspect
import re
import types
import typing
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import click

import shadertool
from shadertool.app import description, scenarios
from shadertool.cli.group import shadertool as command_group
from shadertool.hosts import host
from shadertool.lint.devices import Device, device_for
from shadertool.project import config_file, section
from shadertool.rendering import scene

DOCS = Path(__file__).parent.parent / "docs"
_PART = re.compile(r"(<!-- generated: (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)
_TOML_TYPES = {str: "string", bool: "boolean", int: "number", float: "number"}
_MOST_CHOICES = 8  # a longer list would swamp its table, so the key's own text has to do
_FEWEST_SHARED = 4  # flags that get a table of their own, if the same commands all take them


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "".join(f"| {' | '.join(c.replace('|', '&#124;') for c in row)} |\n" for row in lines)


def listed(names: Iterable[object]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def commands() -> str:
    """Every command with its flags. A set of flags that several commands take is listed once."""
    context = click.Context(command_group)
    found = {n: command_group.get_command(context, n) for n in command_group.list_commands(context)}
    takers: dict[tuple[str, str], list[str]] = {}
    for name, command in found.items():
        for option in command.params:
            if isinstance(option, click.Option) and not option.hidden:
                takers.setdefault(_flag_row(option, context), []).append(name)
    groups: dict[tuple[str, ...], list[tuple[str, str]]] = {}
    for row, names in takers.items():
        groups.setdefault(tuple(names), []).append(row)
    shared = {
        names: rows for names, rows in groups.items() if names[1:] and len(rows) >= _FEWEST_SHARED
    }
    parts = []
    for name, command in found.items():
        usage = " ".join(["shadertool", name, *command.collect_usage_pieces(context)])
        parts += [f"## {name}\n\n`{usage}`\n\n{inspect.cleandoc(command.help)}\n"]
        own = [row for row, names in takers.items() if name in names and tuple(names) not in shared]
        parts += [table(["flag", "meaning"], own)] if own else []
    for names, rows in shared.items():
        parts += [f"## Flags shared by {', '.join(names)}\n", table(["flag", "meaning"], rows)]
    return "\n".join(parts)


def _flag_row(option: click.Option, context: click.Context) -> tuple[str, str]:
    flags = listed([*option.opts, *option.secondary_opts])
    if not option.help:
        raise ValueError(f"{flags} has no help")
    if isinstance(option.type, click.Choice):
        return flags, f"{option.help} Choices: {listed(option.type.choices)}."
    return flags if option.is_flag else f"{flags[:-1]} {option.make_metavar(context)}`", option.help


def keys(*class_names: str) -> str:
    """The keys that these dataclasses add to a TOML table, each with the docstring below it."""
    rows = []
    for name in class_names:
        modules = (section, config_file, description, scenarios, scene, host)
        kind = next(getattr(each, name) for each in modules if hasattr(each, name))
        texts = _attribute_docstrings(kind)
        for field in dataclasses.fields(kind):
            if field.name in inspect.get_annotations(kind):
                values = ", ".join(dict.fromkeys(_toml_values(field.type)))
                key = field.name.replace("_", "-")
                rows.append([f"`{key}`", values, texts[field.name] + _default(field.default)])
    return table(["key", "value", "meaning"], rows)


def _attribute_docstrings(kind: type) -> dict[str, str]:
    return {
        field.target.id: " ".join(text.value.value.split())
        for field, text in pairwise(ast.parse(inspect.getsource(kind)).body[0].body)
        if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr)
    }


def _toml_values(annotation: Any) -> list[str]:
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if origin in (typing.Union, types.UnionType):
        return [word for each in arguments if each is not type(None) for word in _toml_values(each)]
    if origin is Annotated:
        return _toml_values(arguments[0])
    if origin is Literal and len(arguments) <= _MOST_CHOICES:
        return [f"`{each}`" for each in arguments if each]
    if origin is Literal:
        return _toml_values(type(arguments[0]))
    return ["array" if origin in (list, tuple) else _TOML_TYPES.get(origin, "table")]


def _default(value: object) -> str:
    """A default that is empty, false or zero goes without saying."""
    parts = value if isinstance(value, tuple) else (value,)
    if value is dataclasses.MISSING or not any(parts):
        return ""
    text = ", ".join(f"{e:g}" if isinstance(e, float) else str(e).lower() for e in parts)
    return f" Default: `{f'[{text}]' if isinstance(value, tuple) else text}`."


def choices(name: str) -> str:
    """All the values of a Literal that is too long for a table."""
    module_name, _, literal = name.partition(".")
    return listed(get_args(getattr({"host": host, "scene": scene}[module_name], literal))) + ".\n"


def hosts() -> str:
    rows = []
    for name, each in host.built_in().items():
        signs = each.recognise
        words = [*signs.constructors[:2], *signs.entries, *signs.code[:1], *signs.undeclared[:2]]
        words += [*signs.declared[:2], *signs.context[:1], *signs.folders[:1]]
        package = f"`{each.package}`" if each.package else ""
        examples = listed(list(dict.fromkeys(word.strip() for word in words))[:3])
        rows.append([f"`{name}`", each.title, package, examples])
    return table(["name", "engine or site", "npm package", "some of its signs"], rows)


def devices() -> str:
    columns = {
        f"`{name}`, {title}": device_for(name, dialect)
        for name in ("minimum", "phone")
        for dialect, title in (("100", "WebGL 1"), ("300es", "WebGL 2"))
    } | {"`desktop`": device_for("desktop", "300es")}
    limits = [name for name, kind in inspect.get_annotations(Device).items() if kind is int]
    rows = [
        [limit.replace("_", " "), *(f"{getattr(each, limit):,}" for each in columns.values())]
        for limit in limits
        if limit not in Device._field_defaults  # those are the same for every device
    ]
    return table(["limit", *columns], rows)


def functions() -> str:
    rows = []
    for name, function in _public(inspect.isfunction).items():
        signature = inspect.signature(function)
        arguments = ["**" * (p.kind is p.VAR_KEYWORD) + n for n, p in signature.parameters.items()]
        call = f"`{name}({', '.join(arguments)})`"
        rows.append([call, f"`{signature.return_annotation}`", " ".join(function.__doc__.split())])
    return table(["function", "returns", "meaning"], rows)


def results() -> str:
    kinds = _public(lambda each: inspect.isclass(each) and not issubclass(each, Exception))
    rows = [[f"`{name}`", listed(inspect.get_annotations(kind))] for name, kind in kinds.items()]
    return table(["type", "fields"], rows)


def _public(is_wanted: Callable[[object], bool]) -> dict[str, Any]:
    found = {name: getattr(shadertool, name) for name in shadertool.__all__}
    return {name: each for name, each in found.items() if is_wanted(each)}


@cache
def part(request: str) -> str:
    name, *arguments = request.split()
    makers = (commands, keys, choices, hosts, devices, functions, results)
    return {each.__name__: each for each in makers}[name](*arguments)


def up_to_date(page: str) -> str:
    return _PART.sub(lambda found: f"{found[1]}\n{part(found[2])}\n{found[3]}", page)


if __name__ == "__main__":
    for path in DOCS.glob("*.md"):
        path.write_text(up_to_date(path.read_text("utf-8")), "utf-8")
