"""Every rule, with the text that `shadertool rule` and the reference are made from."""

import os
import re
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from typing import Literal, NamedTuple, TypeVar

from shadertool.source.diagnostic import Severity
from shadertool.source.files import read_source
from shadertool.support.derived import remembered
from shadertool.support.schema import parse_toml

Check = Callable[..., None]
AnyCheck = TypeVar("AnyCheck", bound=Check)
# What a lint is called for. It gets the context and the thing itself. A lint of a `shader` gets
# only the context, and one of a `program` gets those of both stages.
Visit = Literal[
    "shader",
    "program",
    "variable",
    "function",
    "built-in call",
    "division",
    "index",
    "comma",
    "expression statement",  # unless it is an assignment
    "loop",
]

_FOLDER = os.path.dirname(__file__)
_LINTS: dict[str, "Rule"] = {}


class Rule(NamedTuple):
    """`text` is a summary line, the reason, and then examples under `Bad:` and `Good:`."""

    name: str
    severity: Severity
    is_default: bool
    text: str
    check: Check | None = None  # None for what the front end reports
    visits: Visit = "shader"
    only: tuple[str, ...] = ()
    needs_16_bits: bool = False  # it matters only where `mediump` is less than `highp`
    is_local: bool = False  # what it finds in one function holds whatever the others do
    formerly: str | None = None  # the rule that used to report this, whose name still covers it
    needs_a_run: bool = False  # only `check --run` reports it

    @property
    def names(self) -> tuple[str, ...]:
        """What selects or silences it."""
        return (self.name, self.formerly) if self.formerly else (self.name,)

    @property
    def summary(self) -> str:
        return self.text.strip().partition("\n")[0]

    @property
    def reason(self) -> str:
        return " ".join(self.text.strip().partition("\n")[2].partition("Bad:")[0].split())

    @property
    def examples(self) -> tuple[str, str]:
        from textwrap import dedent

        _, bad, good = re.split(r"(?m)^ *(?:Bad|Good):\n", self.text)
        return dedent(bad).strip() + "\n", dedent(good).strip() + "\n"


def lint(
    visits: Visit = "shader",
    only: Iterable[str] = (),
    *,
    severity: Severity = "warning",
    default: bool = True,
    needs_16_bits: bool = False,
    is_local: bool = False,
    formerly: str | None = None,
) -> Callable[[AnyCheck], AnyCheck]:
    """Makes a rule of a function, named after it.

    `only` narrows what it visits: built-in calls by their name, and variables by their storage.
    """

    def register(check: AnyCheck) -> AnyCheck:
        name, text = check.__name__.replace("_", "-"), check.__doc__ or ""
        _LINTS[name] = Rule(
            name,
            severity,
            default,
            text,
            check,
            visits,
            tuple(only),
            needs_16_bits,
            is_local,
            formerly,
        )
        return check

    return register


@cache
def lints() -> dict[str, Rule]:
    for name in sorted(os.listdir(os.path.join(_FOLDER, "rules"))):
        if name.endswith(".py") and not name.startswith("_"):
            import_module(f"{__package__}.rules.{name[:-3]}")
    return _LINTS


@cache
def all_rules() -> dict[str, Rule]:
    file = read_source(os.path.join(_FOLDER, "compiler.toml"))
    table = remembered("rules", file.text, lambda: parse_toml(file))
    reported = {
        n: Rule(n, each.get("severity", "error"), True, each["text"], needs_a_run="run" in each)
        for n, each in table.items()
    }
    return reported | lints()
