"""Small WebGL pages for the tests that run a browser."""

import pytest

from shadertool.app.description import AppOptions, describe
from shadertool.app.running import AppRunner
from shadertool.commands import capture as capturing
from shadertool.project.config import Configuration
from tests.support import need

VERTEX = "attribute vec2 point; void main() { gl_Position = vec4(point, 0.0, 1.0); }"
FRAGMENT = (
    "precision highp float; uniform float shade;"
    " void main() { gl_FragColor = vec4(gl_FragCoord.xy / 32.0, shade, 1.0); }"
)


def page(script="draw();", vertex=VERTEX, fragment=FRAGMENT, context="'webgl'"):
    """`script` is on line 20. It has `gl`, `program`, and `draw(shade)` for one triangle."""
    return f"""<!doctype html>
<canvas id="view" width="32" height="32"></canvas>
<script>
const gl = view.getContext({context});
const program = gl.createProgram();
for (const [type, text] of [[gl.VERTEX_SHADER, `{vertex}`], [gl.FRAGMENT_SHADER, `{fragment}`]]) {{
  const shader = gl.createShader(type);
  gl.shaderSource(shader, text);
  gl.compileShader(shader);
  gl.attachShader(program, shader);
}}
gl.bindAttribLocation(program, 0, "point"); gl.linkProgram(program); gl.useProgram(program);
gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
gl.bufferData(gl.ARRAY_BUFFER, new Float32Array([-1, -1, 1, -1, -1, 1]), gl.STATIC_DRAW);
gl.enableVertexAttribArray(0); gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
function draw(shade = 0) {{
  gl.uniform1f(gl.getUniformLocation(program, "shade"), shade);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
}}
{script}
</script>
"""


def runner_of(browser, path=".", **options):
    configuration = Configuration()
    return AppRunner(describe([path], configuration, AppOptions(**options)), browser, configuration)


def capture(browser, path, folder, **options):
    with runner_of(browser, path, **options) as runner:
        return capturing.capture(runner, folder)


@pytest.fixture(scope="module")
def worker():
    need("chromium")
    from shadertool.browser.session import Browser

    with Browser("chromium", timeout=120) as browser:
        yield browser
