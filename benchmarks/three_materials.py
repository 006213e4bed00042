"""Holds `port --target three`, drawn by the real three.js in Chromium, against `render`.

Arguments: files with one Shadertoy shader each. For one that differs, Chromium also draws the port
to GLSL ES 3.00 with no three.js. If the material agrees with that, the two drivers disagree.
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image

import shadertool
from tests.oracle.browser import Browser
from tests.three_plane import TEXELS, on_a_plane

SIZE, TIME = (160, 90), 2.0
CHANNELS = [f"iChannel{number}" for number in range(4)]
VALUES = dict.fromkeys(CHANNELS, "texture") | {
    "iResolution": [*SIZE, 1],
    "iTime": TIME,
    "iChannelTime": [TIME] * 4,
    "iFrame": 120,
    "iDate": [2020, 0, 1, 36000 + TIME],
}
WITHOUT_THREE = """mesh.material.onBeforeRender();
mesh.material = new THREE.RawShaderMaterial({
  glslVersion: THREE.GLSL3,
  uniforms: mesh.material.uniforms,
  vertexShader: "in vec3 position; void main() { gl_Position = vec4(position, 1.0); }",
  fragmentShader: %s,
});"""


def share_off(one, other):
    """The share of the pixels that differ by more than 4 of 255."""
    return (np.abs(one[..., :3].astype(int) - other[..., :3]).max(axis=2) > 4).mean()


def outcome(browser, path, texture):
    try:
        (module,) = shadertool.port(path, target="three", verify=False)
    except shadertool.ShaderError as error:
        return "refused", error
    textures = {
        name: {"file": texture, "filter": "linear"}
        for name in CHANNELS
        if name in Path(path).read_text()
    }
    expected = shadertool.render(path, size=SIZE, time=TIME, textures=textures)
    drawn = on_a_plane(browser, module.text, SIZE, VALUES)
    if (off := share_off(expected, drawn)) <= 0.01:
        return "same", ""
    (plain,) = shadertool.port(path, target="300es", verify=False)
    set_up = WITHOUT_THREE % json.dumps(plain.text.partition("\n")[2])
    is_faithful = (
        share_off(drawn, on_a_plane(browser, module.text, SIZE, VALUES, set_up=set_up)) <= 0.01
    )
    status = (
        "same as in plain WebGL, where it differs from `render`" if is_faithful else "different"
    )
    return status, f"{off:.1%} of the pixels"


def main(paths):
    counts = Counter()
    with Browser() as browser, tempfile.TemporaryDirectory() as folder:
        Image.fromarray(TEXELS).save(texture := f"{folder}/texture.png")
        for path in paths:
            status, detail = outcome(browser, path, texture)
            counts[status] += 1
            if detail:
                print(status, path, detail, sep=": ", file=sys.stderr)
    for status, count in counts.most_common():
        print(f"{status}: {count} of {len(paths)}")


if __name__ == "__main__":
    main(sys.argv[1:])
