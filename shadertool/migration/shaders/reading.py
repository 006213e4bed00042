"""Analyses a whole shader as the browser would get it."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from itertools import islice, product

from shadertool.glsl.dialects.types import Stage
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.hosts.options import AUTO, RAW
from shadertool.migration.page import Page
from shadertool.migration.shaders.assemblies import Assembly, CheckedAssembly
from shadertool.project.loading import load
from shadertool.project.program import Program
from shadertool.source.files import Workspace

_STAND_INS = ("1", "1.0", "", "vec3(1.0)", "true")  # for a value that a script fills in
_MOST_GUESSES = 27
_PRECISION = "precision highp float;\n"


def read(page: Page, assembly: Assembly) -> CheckedAssembly:
    holes = assembly.text.count(UNKNOWN)
    alike = [(each,) * holes for each in _STAND_INS]
    mixed = islice(product(_STAND_INS[:3], repeat=holes), _MOST_GUESSES)
    may_lack_precision = assembly.stage == "fragment" and not assembly.was_compiled
    prefixes = ["", _PRECISION] if may_lack_precision and "precision" not in assembly.text else [""]
    error = ""
    for guess, prefix in product(dict.fromkeys([*alike, *mixed]), prefixes):
        text = assembly.text
        for each in guess:
            text = text.replace(UNKNOWN, each.ljust(len(UNKNOWN)), 1)
        program = loaded(page, assembly, {assembly.stage: prefix + text})
        errors = [each.message for shader in program.shaders for each in shader.errors]
        if program.shaders and not errors:
            return CheckedAssembly(program, text, prefix)
        error = error or (f"it has an error: {errors[0]}" if errors else "it is past a limit")
    if holes:
        error = "the script fills a part of it in, and no run has compiled it"
    return CheckedAssembly(None, error=error)


def loaded(page: Page, assembly: Assembly, texts: Mapping[Stage, str]) -> Program:
    stem = os.path.join(os.path.dirname(assembly.place.file.path), "<shader>")
    overlay = {f"{stem}.{stage[:4]}": text for stage, text in texts.items()}
    options = page.options._replace(host=assembly.host, as_written=True, dialect=AUTO)
    if assembly.was_compiled and assembly.host == RAW:
        options = options._replace(defines={}, prelude="")
    programs = load(f"{stem}.{assembly.stage[:4]}", Workspace(overlay), options).programs
    return programs[0] if programs else Program("", None, None)


def without_place(refusal: str) -> str:
    """A refusal without its line, which is one of the assembled text and not of a user's file."""
    return re.sub(r"^.*<shader>\.\w+:\d+: ", "", refusal)
