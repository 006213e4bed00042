"""Work that is done once for many users has to give each of them the right result."""

import io
import os

import numpy as np
from PIL import Image

from shadertool import check, render
from shadertool.commands.check import check_entries
from shadertool.project.config import Configuration
from shadertool.project.walking import Entry
from shadertool.rendering import pictures

HEAD = "precision highp float;\n"


def test_a_shared_include_is_read_under_each_shaders_defines(tmp_path):
    (tmp_path / "shade.glsl").write_text("vec4 shade() { return vec4(LEVEL); }\n")
    body = '#include "shade.glsl"\nvoid main() { gl_FragColor = shade(); }\n'
    (tmp_path / "a.frag").write_text(f"{HEAD}#define LEVEL 0.5\n{body}")
    assert check(tmp_path) == []
    (tmp_path / "b.frag").write_text(f"{HEAD}#define LEVEL vec2(0.5)\n{body}")
    assert [each.severity for each in check(tmp_path)] == ["error"]


def test_each_user_of_an_include_is_checked_again_when_it_changes(tmp_path):
    body = '#include "shade.glsl"\nvoid main() { gl_FragColor = shade(); }\n'
    for name in "ab":
        (tmp_path / f"{name}.frag").write_text(HEAD + body)
    entries = [Entry(str(tmp_path / f"{name}.frag"), None) for name in "ab"]
    for result, wanted in (("vec4", []), ("ivec2", ["a.frag", "b.frag"])):
        (tmp_path / "shade.glsl").write_text(f"{result} shade() {{ return {result}(1); }}\n")
        findings = check_entries(entries, Configuration(), use_cache=True).findings
        assert [os.path.basename(each.path) for each in findings] == wanted


def test_a_texture_that_changes_but_keeps_its_size_and_time_is_read_again(tmp_path):
    shader, image = tmp_path / "a.frag", tmp_path / "image.bmp"
    body = "void main() { gl_FragColor = texture2D(image, vec2(0.5)); }"
    shader.write_text(f"{HEAD}uniform sampler2D image;\n{body}")
    (tmp_path / "a.toml").write_text('textures.image = "image.bmp"\nallow-flat = true\n')
    for colour in ((255, 0, 0), (0, 0, 255)):
        Image.new("RGB", (2, 2), colour).save(image)
        os.utime(image, (1, 1))
        assert tuple(render(shader)[0, 0]) == colour


def test_a_gif_keeps_few_colours_exactly_and_many_closely():
    y, x = np.mgrid[:256, :256].astype(np.uint8)
    few, many = np.dstack([x, x, x]), np.dstack([x, y, 255 - x])
    gif = Image.open(io.BytesIO(pictures.encoded([few, many], "GIF", 25)))
    assert np.array_equal(gif.convert("RGB"), few)
    gif.seek(1)
    assert np.abs(np.asarray(gif.convert("RGB"), int) - many).mean() < 5


def test_every_row_of_a_tall_picture_becomes_bytes():
    plane = np.resize(np.array([np.nan, -np.inf, np.inf, 0.5], np.float32), (130, 3, 4))
    assert (pictures.quantised(plane) == [0, 0, 255, 128]).all()
