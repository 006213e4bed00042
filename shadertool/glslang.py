"""Runs Khronos's reference compiler, on many shaders in one process."""

import os
import re
import shutil
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

INSTALL_HINT = "install it with `apt install glslang-tools` or `brew install glslang`"
_MESSAGE = r"ERROR: (?:\S*?:(\d+):(?:\d+:)? )?(.*(?:\n {4}.*)*)"
_NOISE = ("compilation terminated", "compilation error", "missing #endif")
_SECONDS_EACH, _SECONDS_AT_LEAST = 0.1, 30
_MOST_AT_ONCE = 2000  # command lines have a limit
Source = tuple[str, str]  # a stage, whose first four letters are glslang's name for it, and a text


class CompilerError(NamedTuple):
    line: int  # 0 if it is about the whole
    token: str
    message: str

    @property
    def is_computed_global(self) -> bool:
        return "non-constant global initializer" in f"{self.token} {self.message}"


@cache
def find() -> str | None:
    program = shutil.which("glslangValidator") or shutil.which("glslang")
    return program and os.path.abspath(program)


def identity() -> str:
    """Changes when the program does, and costs no run of it."""
    program = find()
    status = os.stat(program) if program else None
    return f"{program} {status.st_size} {status.st_mtime_ns}" if status else ""


def version() -> str:
    found = re.search(r"Version: (?:\d+:)?(\S+)", _run(["--version"]) or "")
    return found[1] if found else "of an unknown version"


def compile_each(shaders: Sequence[Source]) -> list[list[CompilerError] | None]:
    """For each shader its errors, or None if glslang crashed or hung on it."""
    if not shaders:
        return []
    if len(shaders) == 1:  # a hook's usual case, which is quicker without a temporary folder
        output = _run(["--stdin", "-S", shaders[0][0][:4]], shaders[0][1])
        return [None if output is None else _errors_in(output)]
    if len(shaders) <= _MOST_AT_ONCE and (output := _on_files([], shaders)) is not None:
        sections = re.split(r"(?m)^(\d+)\.(?:vert|frag)\r?$", output)
        found: dict[int, list[CompilerError]] = {}
        for number, text in zip(sections[1::2], sections[2::2], strict=True):
            found.setdefault(int(number), []).extend(_errors_in(text))
        return [found.get(number, []) for number in range(len(shaders))]
    half = len(shaders) // 2
    return compile_each(shaders[:half]) + compile_each(shaders[half:])


def link(shaders: Sequence[Source], for_vulkan: bool = False) -> list[CompilerError] | None:
    # When it links, glslang takes `__FILE__` for a name and stops. The other macro is a number too.
    numbered = [(stage, re.sub(r"\b__FILE__\b", "__LINE__", text)) for stage, text in shaders]
    output = _on_files(["-l", "-V"] if for_vulkan else ["-l"], numbered)
    return None if output is None else _errors_in(output)


def _on_files(flags: list[str], shaders: Sequence[Source]) -> str | None:
    import tempfile

    with tempfile.TemporaryDirectory(prefix="shadertool-") as folder:
        names = [f"{number}.{stage[:4]}" for number, (stage, _) in enumerate(shaders)]
        for name, (_, text) in zip(names, shaders, strict=True):
            with open(os.path.join(folder, name), "wb") as file:
                file.write(text.encode("utf-8", "replace"))
        return _run([*flags, *names], folder=folder)


def _run(arguments: list[str], text: str = "", folder: str | None = None) -> str | None:
    """What glslang prints, or None if it crashed or hung."""
    import subprocess

    try:
        done = subprocess.run(
            [find() or "glslang", *arguments],
            cwd=folder,
            input=text.encode("utf-8", "replace"),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=_SECONDS_AT_LEAST + _SECONDS_EACH * len(arguments),
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    output = done.stdout.decode("utf-8", "replace")
    has_finished = done.returncode == 0 or (done.returncode in (2, 3) and "ERROR" in output)
    return output if has_finished else None


def _errors_in(output: str) -> list[CompilerError]:
    found: list[CompilerError] = []
    for line, text in re.findall(_MESSAGE, output):
        quoted = re.match(r"'(.*?)' :(.*)", text, re.DOTALL)
        token, message = quoted.groups() if quoted else ("", text)
        if not (found and any(noise in message for noise in _NOISE)):
            found.append(CompilerError(int(line or 0), token, " ".join(message.split())))
    return found
