"""Meshes and images give the same picture, however they were saved."""

import re

import numpy as np
import pytest
import trimesh
from PIL import Image

from shadertool import InputError, render
from shadertool.rendering import geometry
from shadertool.rendering.scene import Mesh
from tests.support import fragment, write

SHADER = fragment(
    "gl_FragColor = vec4(0.5 + 0.5 * vNormal.xy, vUv.x, 1.0);",
    "varying vec3 vNormal; varying vec2 vUv;",
)
TWO_PARTS = """\
o roof
v -1 0 1
v 1 0 1
v 0 1 0
v 1 0 -1
vt 0 0
vt 1 0
vt 0.5 1
usemtl tile
f 1/1 2/2 3/3
f 2/2 4/1 3/3
o wall
v -1 -1 1
v 1 -1 1
v 1 0 1
v -1 0 1
vt 0.25 0
usemtl brick
f 5/1 6/2 7/3
f 5/1 7/3 8/4
"""
WALL = "f 5/1 6/2 7/3\nf 5/1 7/3 8/4\n"
ANY_TEXT = {
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "CR": lambda text: text.replace("\n", "\r"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "indented": lambda text: re.sub(r"(?m)^", "  ", text),
    "tabs": lambda text: text.replace(" ", "\t"),
    "empty lines": lambda text: "\n" + text.replace("\n", " \n\n"),
    "no last line end": str.rstrip,
}
OBJ_ONLY = {
    "a mark before a vertex": lambda text: text.removeprefix("o roof\n").encode("utf-8-sig"),
    "Latin-1": lambda text: text.replace("tile", "é").replace("brick", "è").encode("latin-1"),
    "continued lines": lambda text: text.replace(" 1", " \\\r\n 1"),
    "comments": lambda text: text.replace("\n", " # 1 2 3\n"),
    "a folder in a comment": lambda text: text.replace("o roof", "# C:\\models\\"),
    "a missing material file": lambda text: "mtllib gone.mtl\n" + text,
    "an object called world": lambda text: text.replace("roof", "world").replace("wall", "world"),
    "a quad": lambda text: text.replace(WALL, "f 5/1 6/2 7/3 8/4\n"),
    "negative indices": lambda text: text.replace("f 1/1 2/2 3/3", "f -4/-3 -3/-2 -2/-1"),
    "short texture coordinates": lambda text: text.replace("vt 0.25 0", "vt 0.25"),
    "lines and groups": lambda text: text.replace("\nf", "\ng a b\ns off\nl 1 2\nf"),
}


def picture(name, content):
    write({name: content})
    drawn = render(source=SHADER, mesh=name, size=(48, 48))
    assert drawn.any()
    return drawn.tolist()


@pytest.mark.parametrize("how", ANY_TEXT | OBJ_ONLY)
def test_an_obj_as_people_save_it(how):
    saved = (ANY_TEXT | OBJ_ONLY)[how](TWO_PARTS)
    assert picture("SAVED.OBJ", saved) == picture("clean.obj", TWO_PARTS)


@pytest.mark.parametrize("suffix", ["stl", "ply"])
def test_other_text_formats_as_people_save_them(suffix):
    box = trimesh.creation.box()
    if suffix == "stl":
        text = box.export(file_type="stl_ascii").replace("solid ", "solid é", 1)
    else:
        text = (
            box.export(file_type="ply", encoding="ascii").decode().replace("comment", "comment é")
        )
    clean = picture(f"clean.{suffix}", text)
    for how, save in (ANY_TEXT | {"Latin-1": lambda text: text.encode("latin-1")}).items():
        assert picture(f"{how}.{suffix.upper()}", save(text)) == clean, how


def test_a_gltf_finds_its_buffers():
    files = trimesh.creation.box().scene().export(file_type="gltf")
    write({f"in/{name}": data for name, data in files.items()})
    marked = b"\xef\xbb\xbf" + files["model.gltf"]
    binary = trimesh.creation.box().export(file_type="glb")
    assert picture("in/marked.gltf", marked) == picture("BOX.GLB", binary)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("v 0 0 0\nf -1 -2 -3\n", "line 2: `-2` counts back"),
        ("v 0 0 0\nf 1 2 3\n", "cannot be read as a mesh"),
        ("v 0 0 0\nv 1,5 0 0\nv 0 1 0\nf 1 2 3\n", "cannot be read as a mesh"),
        ("# nothing\n", "holds no geometry"),
    ],
)
def test_a_broken_obj_is_refused(text, said):
    with pytest.raises(InputError, match=said):
        picture("a.obj", text)


@pytest.mark.parametrize("suffix", ["stl", "ply", "glb"])
def test_a_file_that_is_cut_short_is_refused(suffix):
    options = {"encoding": "ascii"} if suffix == "ply" else {}
    with pytest.raises(InputError, match="short"):
        picture(f"a.{suffix}", trimesh.creation.box().export(file_type=suffix, **options)[:-50])


@pytest.mark.parametrize("suffix", ["obj", "stl", "ply"])
def test_missing_normals_are_those_that_trimesh_gives(suffix):
    lumpy = trimesh.creation.icosphere(1)
    lumpy.vertices *= np.random.default_rng(1).uniform(0.5, 1.5, (len(lumpy.vertices), 1))
    lumpy.export(f"lumpy.{suffix}")
    (read,) = trimesh.load_scene(f"lumpy.{suffix}", process=False).geometry.values()
    expected = read.vertex_normals
    normals = geometry.build(Mesh(file=f"lumpy.{suffix}")).attributes["normal"]
    assert np.allclose(normals, expected, atol=1e-6)


def test_a_files_own_normals_are_kept():
    write({"own.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 1 0 0\nf 1//1 2//1 3//1\n"})
    assert geometry.build(Mesh(file="own.obj")).attributes["normal"].tolist() == [[1, 0, 0]] * 3


@pytest.mark.parametrize("suffix", ["obj", "stl", "ply"])
def test_a_large_mesh_without_normals_is_drawn(suffix):
    sphere = geometry.build(Mesh(shape="sphere", segments=(320, 320)))
    trimesh.Trimesh(sphere.positions, sphere.nodes[0].faces, process=False).export(
        f"large.{suffix}"
    )
    assert render(source=SHADER, mesh=f"large.{suffix}", size=(16, 16), timeout=60)[8, 8].any()


def texel(image, name):
    image.save(name)
    source = fragment("gl_FragColor = texture2D(t, vec2(0.5));", "uniform sampler2D t;")
    return render(source=source, size=(1, 1), alpha=True, textures={"t": name})[0, 0].tolist()


@pytest.mark.parametrize(
    ("mode", "value", "suffix", "expected"),
    [
        ("F", 0.4, "tif", [102, 102, 102, 255]),
        ("F", 102.0, "tif", [102, 102, 102, 255]),
        ("I", 102, "tif", [102, 102, 102, 255]),
        ("I", 102 * 257, "tif", [102, 102, 102, 255]),
        ("I", 102 * 257, "pgm", [102, 102, 102, 255]),
        ("I;16", 102 * 257, "png", [102, 102, 102, 255]),
        ("I;16", 102, "tif", [0, 0, 0, 255]),
        ("I;16B", 102 * 257, "tif", [102, 102, 102, 255]),
        ("LA", (102, 51), "png", [102, 102, 102, 51]),
        ("P", (255, 102, 0), "gif", [255, 102, 0, 255]),
        ("CMYK", (0, 153, 255, 0), "tif", [255, 102, 0, 255]),
        *(("RGB", (255, 0, 0), each, [255, 0, 0, 255]) for each in ("bmp", "tga", "dds")),
        ("1", 1, "png", [255, 255, 255, 255]),
    ],
)
def test_each_image_mode(mode, value, suffix, expected):
    assert texel(Image.new(mode, (2, 2), value), f"t.{suffix}") == expected


@pytest.mark.parametrize(
    ("mode", "value"), [("F", 3.5), ("F", -1.0), ("F", float("nan")), ("I", -5), ("I", 1 << 24)]
)
def test_an_image_with_no_clear_white_is_refused(mode, value):
    with pytest.raises(InputError, match=r"t\.tif: its values run from"):
        texel(Image.new(mode, (2, 2), value), "t.tif")
