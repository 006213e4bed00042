"""How release 0.1 drew, where that was wrong. It tells an old golden from a changed picture.

The worker's part of this is behind `Case.as_first_release`.
"""

import re

from shadertool.commands.render.comments import numbers_in
from shadertool.hosts.host import DrawingRules, Host, built_in
from shadertool.project.program import Program

_HOSTS = (
    *("gl-transitions", "glmark2", "glslcanvas", "glslsandbox", "p5"),
    *("shadertoy", "shadertoy-classic", "three", "three-raw"),
)
_LATER_ROLES = ("iFrameRate", "iSampleRate", "surfaceSize")
_DEFAULT = re.compile(r"(?m)^\s*uniform\s+\w+\s+([\w, ]+?)\s*;?\s*/[/*]\s*=([^;*\r\n]*)")


def host_of(program: Program) -> Host:
    host = program.shaders[-1].host
    name = next((name for name, each in built_in().items() if each.title == host.title), None)
    if name is None:
        return Host(host.title, uniforms=host.uniforms)
    roles = dict(host.uniforms) if name in _HOSTS else {}
    for later in _LATER_ROLES:
        roles.pop(later, None)
    if name.startswith("shadertoy"):
        roles["iChannelResolution"] = "resolution"
    if name == "shadertoy-classic":
        roles.pop("iDate", None)
    return Host(host.title, uniforms=roles, drawing=DrawingRules())


def defaults_of(program: Program) -> dict[str, list[float]]:
    """The values in comments, as that release read them: only for a line's first declaration."""
    texts = [s.code.lexed.excerpt.text for s in program.shaders if s.host.commented_defaults]
    return {
        name: numbers_in(written)
        for text in texts
        for names, written in _DEFAULT.findall(text)
        for name in re.findall(r"\w+", names)
    }
