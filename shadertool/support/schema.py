"""Reads TOML into dataclasses, and names the key when something is wrong.

msgspec judges the values. The tables are walked here, since msgspec passes over a misspelt key of a
dataclass, and calls every key of a dict `[...]` in its errors.
"""

import dataclasses
import re
import types
import typing
from functools import cache
from typing import Any, TypeVar

from shadertool.errors import ConfigError
from shadertool.source.spelling import did_you_mean
from shadertool.source.text import BOM, SourceFile

T = TypeVar("T")
_TEXTS = list[str]
_PLAIN_WORDS = {
    "str": "text",
    "int": "whole number",
    "float": "number",
    "bool": "true or false",
    "array": "list",
    "object": "table",
}


def parse_toml(file: SourceFile) -> dict[str, Any]:
    import tomllib

    from shadertool.source import typography

    try:
        return tomllib.loads(re.sub(r"\r\n?", "\n", file.text.removeprefix(BOM)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        place = re.search(r"at line (\d+), column (\d+)", str(error))
        found = file.line(int(place[1]))[int(place[2]) - 1 :][:1] if place else ""
        plain = None if found.isascii() else typography.plain_form(found)
        cause = "" if plain is None else f"; {typography.describe(found, plain)}"
        raise ConfigError(f"{file.path}: is not valid TOML: {error}{cause}") from None


def convert(kind: type[T], given: object, path: str, key: str = "") -> T:
    """Keys are written with dashes; underscores are taken too."""
    return typing.cast(T, _convert(kind, given, path, key))


def _convert(kind: Any, value: object, path: str, key: str) -> object:
    if type(value) is kind:
        return value
    if kind == _TEXTS and type(value) is list and set(map(type, value)) <= {str}:
        return value
    for option, origin, inner in _options(kind):
        if isinstance(value, dict) and dataclasses.is_dataclass(option):
            return _dataclass(option, value, path, key)
        if isinstance(value, dict) and origin is dict:
            return {k: _convert(inner[1], v, path, f"{key}.{k}") for k, v in value.items()}
        if isinstance(value, list) and origin is list:
            return [_convert(inner[0], v, path, f"{key}[{at}]") for at, v in enumerate(value)]
        # What is plainly right needs no msgspec, whose import would slow every `check` down.
        if type(value) is option or (isinstance(value, str) and value in inner):
            return value
    return _leaf(kind, value, path, key)


@cache
def _options(kind: Any) -> list[tuple[Any, Any, tuple[Any, ...]]]:
    """Each type that it allows, with that type's origin and arguments."""
    is_union = typing.get_origin(kind) in (typing.Union, types.UnionType)
    options = typing.get_args(kind) if is_union else (kind,)
    return [(each, typing.get_origin(each), typing.get_args(each)) for each in options]


@cache
def _fields(kind: Any) -> dict[str, dataclasses.Field[Any]]:
    return {field.name.replace("_", "-"): field for field in dataclasses.fields(kind)}


@cache
def _needed(kind: Any) -> list[str]:
    return [name for name, each in _fields(kind).items() if each.default is each.default_factory]


def _dataclass(kind: Any, given: dict[str, object], path: str, key: str) -> object:
    fields, values = _fields(kind), {}
    for name, value in given.items():
        field, inner = fields.get(name.replace("_", "-")), f"{key}.{name}".lstrip(".")
        if field is None:
            raise ConfigError(f"{path}: unknown key `{inner}`{did_you_mean(name, fields)}")
        values[field.name] = _convert(field.type, value, path, inner)
    for name in _needed(kind):
        if fields[name].name not in values:
            raise ConfigError(f"{path}: `{key}` needs the key `{name}`")
    return kind(**values)


def _leaf(kind: Any, value: object, path: str, key: str) -> object:
    import msgspec

    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        reason = str(error).replace(" | null", "").partition(" - at ")[0]
        if reason.startswith("Invalid enum") and isinstance(value, str):
            raise ConfigError(
                f"{path}: `{key}` cannot be `{value}`{did_you_mean(value, _choices(kind))}"
            ) from None
        reason = re.sub(r"`([\w |]+)`", _in_plain_words, reason)
        raise ConfigError(f"{path}: `{key}`: {reason[0].lower()}{reason[1:]}") from None


def _choices(kind: Any) -> list[str]:
    if isinstance(kind, str):
        return [kind]
    return [choice for option in typing.get_args(kind) for choice in _choices(option)]


def _in_plain_words(names: re.Match[str]) -> str:
    return " or ".join(_PLAIN_WORDS.get(name, name) for name in names[1].split(" | "))
