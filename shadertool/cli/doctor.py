"""`shadertool doctor`."""

import platform

import click

from shadertool import glslang
from shadertool.browser.finding import NoBrowser
from shadertool.browser.session import Browser
from shadertool.cli import console
from shadertool.hosts import host as hosts
from shadertool.rendering.drawing import NoRenderer
from shadertool.rendering.renderer import renderer, webgpu_renderer
from shadertool.resources import cache_folder
from shadertool.support import extras
from shadertool.version import VERSION


@click.command("doctor")
@extras.no_downloads()
def command() -> int:
    """Say what was found on this machine. Exits 1 if glslang or OpenGL is missing."""
    compiler = glslang.find()
    status = console.CLEAN if compiler else console.FOUND_ERRORS
    try:
        drawing = renderer().name
    except NoRenderer as error:
        drawing, status = f"not found: {error}", console.FOUND_ERRORS
    rows = {
        "shadertool": f"{VERSION}, on Python {platform.python_version()}",
        "glslang": f"{glslang.version()} at {compiler}"
        if compiler
        else f"not found; {glslang.INSTALL_HINT}",
        "OpenGL": drawing,
        "WebGPU": _webgpu(),
        "browser": _browser(),
        "hosts": ", ".join(hosts.built_in()),
        "cache": cache_folder(),
    }
    click.echo("\n".join(f"{name:12}{text}" for name, text in rows.items()))
    return status


def _webgpu() -> str:
    """Only ports to WGSL need it."""
    try:
        return webgpu_renderer().name
    except NoRenderer as error:
        return f"not found; {error}"


def _browser() -> str:
    """Only the commands that run pages need one, so its absence is no failure."""
    try:
        with Browser() as browser:
            return f"{browser.version()} at {browser.executable}"
    except NoBrowser as error:
        return f"not found; {error}"
