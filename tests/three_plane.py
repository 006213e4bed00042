"""Draws the module of `port --target three` on a plane, with the real three.js in Chromium."""

import json

import numpy as np

from tests.material import MODULES
from tests.support import need, read

LOAD = """(async (version, main, core) => {
  const address = text => URL.createObjectURL(new Blob([text], {type: "text/javascript"}));
  if (core) main = main.replaceAll("./three.core.js", address(core));
  (globalThis.threes ??= {})[version] = {address, url: address(main)};
})(%s, %s, %s)"""
DRAW = """(async (version, module, [width, height], values, texels, setUp) => {
  const three = threes[version], THREE = await import(three.url);
  const made = await import(three.address(module.replace('"three"', `"${three.url}"`)));
  const renderer = three.renderer ??= new THREE.WebGLRenderer({preserveDrawingBuffer: true});
  renderer.setSize(width, height);
  const material = made.default(), scene = new THREE.Scene();
  for (const [name, value] of Object.entries(values)) {
    const uniform = material.uniforms[name];
    if (value == "texture") {
      const side = texels.length;
      uniform.value = new THREE.DataTexture(new Uint8Array(texels.flat(2)), side, side);
      uniform.value.wrapS = uniform.value.wrapT = THREE.RepeatWrapping;
      uniform.value.magFilter = uniform.value.minFilter = THREE.LinearFilter;
      uniform.value.needsUpdate = true;
    } else if (uniform.value?.fromArray) uniform.value.fromArray(value);
    else uniform.value = value;
  }
  const mesh = new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material), errors = [];
  renderer.toneMapping = THREE.NoToneMapping;
  new Function("THREE", "renderer", "mesh", setUp)(THREE, renderer, mesh);
  const report = console.error;
  console.error = (...parts) => errors.push(parts.join(" "));
  renderer.render(scene.add(mesh), new THREE.OrthographicCamera(-1, 1, 1, -1, -1, 1));
  console.error = report;
  const gl = renderer.getContext(), pixels = new Uint8Array(4 * width * height);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  material.dispose();
  return [errors, Array.from(pixels)];
})(%s, %s, %s, %s, %s, %s)"""
TEXELS = np.random.default_rng(1).integers(0, 256, (8, 8, 4), np.uint8)
TEXELS[..., 3] = 255


def on_a_plane(browser, module, size, values, version="0.188", set_up=""):
    """The RGBA picture, from the top. The value "texture" stands for `TEXELS`."""
    build = MODULES / f"three-{version}" / "build"
    need(build.is_dir(), "`make packages`")
    if not browser.evaluate(f"Boolean(globalThis.threes?.['{version}'])"):
        core = read(build / "three.core.js") if (build / "three.core.js").exists() else ""
        browser.evaluate(
            LOAD % tuple(map(json.dumps, (version, read(build / "three.module.js"), core)))
        )
    given = version, module, size, values, TEXELS[::-1].tolist(), set_up
    errors, pixels = browser.evaluate(DRAW % tuple(map(json.dumps, given)))
    assert not errors, errors[0]
    return np.reshape(pixels, (size[1], size[0], 4))[::-1]
