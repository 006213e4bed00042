"""Meshes are what three.js's loaders make of them, and images what Chromium makes of them."""

import base64
import json
import os
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest

from shadertool import InputError, render
from shadertool.rendering import images, meshes
from tests import images as samples
from tests.support import ROOT, fragment, need, run_here, write

THREE = ROOT / "build" / "packages" / "node_modules" / "three-0.188"
SQUARE = np.array([[-1, -1, 0], [1, -1, 0], [-1, 1, 0], [1, 1, 0.5]], "f4")
TRIANGLES = np.array([0, 1, 2, 2, 1, 3], "u2")
UV = np.array([[0, 0.2], [1, 0.2], [0, 0.9], [1, 0.9]], "f4")
TYPES = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "float32": 5126}


def gltf(attributes, indices=TRIANGLES, mode=4, **keys):
    """The document, and its one buffer. Whole numbers in an attribute are normalized."""
    views, accessors, data = [], [], b""
    for array in [*attributes.values(), indices]:
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": array.nbytes})
        accessor = {"bufferView": len(accessors), "count": len(array), "type": "SCALAR"}
        if array.ndim > 1:
            accessor |= {"type": f"VEC{array.shape[1]}", "normalized": array.dtype.kind != "f"}
        accessors.append(accessor | {"componentType": TYPES[array.dtype.name]})
        data += array.tobytes().ljust(-(-array.nbytes // 4) * 4, b"\0")
    names = {name: at for at, name in enumerate(attributes)}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": names, "indices": len(names), "mode": mode}]}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(data)}],
    }
    return document | keys, data


def as_text(document, data):
    address = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    return json.dumps(document | {"buffers": [{"byteLength": len(data), "uri": address}]})


def as_glb(document, data):
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I", len(text)) + b"JSON" + text + struct.pack("<I", len(data))
    chunks += b"BIN\0" + data
    return b"glTF" + struct.pack("<2I", 2, 12 + len(chunks)) + chunks


def sparse_and_interleaved():
    document, data = gltf({"POSITION": np.hstack([SQUARE, UV[:, :1]]), "TEXCOORD_0": UV})
    document["bufferViews"][0]["byteStride"] = 16
    document["accessors"][0]["type"] = "VEC3"
    places = {"bufferView": 2, "byteOffset": 4, "componentType": 5123}
    document["accessors"][1]["sparse"] = {
        "count": 1,
        "indices": places,
        "values": {"bufferView": 0},
    }
    return document, data


PLAIN = {"POSITION": SQUARE, "TEXCOORD_0": UV}
RICH = PLAIN | {
    "TEXCOORD_1": (UV[::-1] * 65535).astype("u2"),
    "COLOR_0": np.arange(100, 116, dtype="u1").reshape(4, 4),
    "NORMAL": np.tile(np.array([0.6, 0, 0.8], "f4"), (4, 1)),
    "TANGENT": np.tile(np.array([0, 1, 0, -1], "f4"), (4, 1)),
    "_HEAT": UV,
}
NODES = [
    {"children": [1, 2], "rotation": [0.5, 0.5, 0.5, 0.5], "scale": [1, 2, 3]},
    {"mesh": 0, "translation": [1, 2, 3]},
    {"mesh": 0, "matrix": [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 5, 6, 7, 1]},
    {"mesh": 0},
]
PLY = """ply
format ascii 1.0
element vertex 4
property float x
property float y
property float z
%selement face 1
property list uchar int vertex_indices
%send_header
-1 -1 0 %s
1 -1 0 %s
1 1 0 %s
-1 1 1 %s
4 0 1 2 3 %s
"""
RGB = "".join(f"property uchar {name}\n" for name in ("red", "green", "blue"))
FLOATS = "".join(f"property float {name}\n" for name in ("nx", "ny", "nz", "s", "t"))
VALUES = [f"0.6 0 0.8 0.{n} 0.5 128 {n}0 9" for n in range(1, 5)]
POINTS = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 1\n"
MESHES = {
    "rich.gltf": as_text(*gltf(RICH)),
    "rich.glb": as_glb(*gltf(RICH)),
    "strip.gltf": as_text(*gltf(PLAIN, np.arange(4, dtype="u2"), 5)),
    "fan.gltf": as_text(*gltf(PLAIN, np.array([0, 1, 3, 2], "u2"), 6)),
    "nodes.gltf": as_text(
        *gltf(PLAIN, nodes=NODES, scene=1, scenes=[{"nodes": [3]}, {"nodes": [0]}])
    ),
    "sparse.gltf": as_text(*sparse_and_interleaved()),
    "flat.obj": POINTS + "f 1 2 3 4\n",
    "colours.obj": POINTS.replace("\n", " 0.5 0.2 1\n") + "vt 0 0.2\nvt 1 0\nf 1/1 2/2 3/1\n",
    "mixed.obj": POINTS + "vn 0.6 0 0.8\nf 1//1 2//1 3//1\nusemtl b\nf 1 3 4\n",
    "vertices.ply": PLY % (FLOATS + RGB, "", *VALUES, ""),
    "faces.ply": PLY % ("", RGB, "", "", "", "", "128 30 200"),
    "own-normal.stl": "solid a\nfacet normal 0.6 0 0.8\nouter loop\n"
    + "vertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid a\n",
    "colours.stl": b"COLOR=\x80\x10\xf0\xff".ljust(80)
    + struct.pack("<I", 2)
    + b"".join(
        struct.pack("<3f", 0, 0, 1) + SQUARE[:3].tobytes() + struct.pack("<H", colour)
        for colour in (0x8000, 0x1234)
    ),
}


def triangles(corners, names):
    """Each as one row, in an order that does not depend on where a file starts it."""
    rows = np.hstack([np.asarray(corners[name])[:, :4] for name in names]).round(4)
    faces = rows.reshape(-1, 3, rows.shape[1]).tolist()
    return sorted(min(each[at:] + each[:at] for at in range(3)) for each in faces)


def test_meshes_are_those_of_three():
    need("node")
    need(THREE.is_dir(), "three.js")
    write(MESHES)
    command = ["node", ROOT / "tests" / "three_loaders.mjs", THREE, *MESHES]
    loaded = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    for path, theirs in loaded.items():
        ours = meshes.load(path, like_three=True)
        assert len(ours) == len(theirs), path
        for part, expected in zip(ours, theirs, strict=True):
            assert np.allclose(part.transform.T.ravel(), expected.pop("matrix")), path
            corners = {"position": part.unshared().positions, **part.unshared().attributes}
            assert corners.keys() == expected.keys(), path
            both = (triangles(each, expected) for each in (corners, expected))
            assert np.allclose(*both, atol=0.003), path


def shown(value, mesh, **scene):
    """The colour in the middle of the picture, from a vertex stage for three.js."""
    place = "gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);"
    write({"a.vert": f"varying vec3 v;\nvoid main() {{ v = {value}; {place} }}"})
    write({"a.frag": "varying vec3 v;\nvoid main() { gl_FragColor = vec4(v, 1.0); }"})
    picture = render("a.frag", host="three", mesh=mesh, eye=(0, 0, 4), size=(65, 65), **scene)
    return picture[32, 32].tolist()


def test_a_nodes_place_is_in_the_model_matrix():
    node = {"mesh": 0, "translation": [-0.4, 0, 0], "scale": [-1, 1, 1]}
    write({"a.glb": as_glb(*gltf(PLAIN, nodes=[node]))})
    assert shown("vec3(-position.x, -modelMatrix[3].x, 1)", "a.glb", cull="back") == [102, 102, 255]


COLLADA = """<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.4"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="pa" count="9">-1 0 -1 1 0 -1 0 0 1</float_array><technique_common>
<accessor source="#pa" count="3" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<source id="t"><float_array id="ta" count="2">1 0.2</float_array><technique_common>
<accessor source="#ta" count="1" stride="2"><param name="S" type="float"/>
<param name="T" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/>
<input semantic="TEXCOORD" source="#t" offset="1"/><p>0 0 1 0 2 0</p></triangles>
</mesh></geometry></library_geometries><library_visual_scenes><visual_scene id="s">
<node><instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


def test_collada_stands_upright_in_metres():
    write({"a.dae": COLLADA})
    assert shown("vec3(uv, modelMatrix[0].x)", "a.dae", cull="back") == [255, 51, 102]


def test_lines_are_drawn_as_lines():
    write({"a.gltf": as_text(*gltf(PLAIN, np.array([1, 2], "u2"), 1))})
    write({"a.obj": "v -1 0 0\nv 1 0 0\nl 1 2"})
    assert shown("vec3(1)", "a.gltf") == shown("vec3(1)", "a.obj") == [255] * 3


def test_what_a_mesh_lacks_is_said():
    write({"a.obj": MESHES["flat.obj"]})
    write({"a.frag": fragment("gl_FragColor = uv.xyxy;", "varying vec2 uv;")})
    said = run_here("render", "a.frag", "--mesh=a.obj", "-o", "a.png").err
    assert "a.obj lacks texture coordinates" in said and "normals" not in said


@pytest.mark.parametrize(
    ("extension", "said"),
    [
        ("KHR_draco_mesh_compression", "compressed with Draco"),
        ("EXT_meshopt_compression", "compressed with meshopt"),
        ("ACME_voxels", "requires the extension ACME_voxels"),
    ],
)
def test_an_extension_that_cannot_be_decoded_is_refused(extension, said):
    write({"a.glb": as_glb(*gltf(PLAIN, extensionsRequired=[extension]))})
    with pytest.raises(InputError, match=said):
        shown("vec3(1)", "a.glb")


def test_draco_is_refused_though_the_model_forgets_to_require_it():
    document, data = gltf(PLAIN, extensionsRequired=["KHR_materials_unlit"])
    document["meshes"][0]["primitives"][0]["extensions"] = {"KHR_draco_mesh_compression": {}}
    write({"fallback.glb": as_glb(document, data)})
    assert shown("vec3(1)", "fallback.glb") == [255] * 3
    del document["accessors"][0]["bufferView"]
    write({"a.glb": as_glb(document, data)})
    with pytest.raises(InputError, match="Draco"):
        shown("vec3(1)", "a.glb")


def test_a_changed_buffer_gives_a_fresh_picture():
    document, _ = gltf(PLAIN)
    document["buffers"][0]["uri"] = "my%20data.bin"
    write({"a.gltf": json.dumps(document)})
    for level in (51, 204):
        write({"my data.bin": gltf(PLAIN | {"TEXCOORD_0": np.full_like(UV, level / 255)})[1]})
        os.utime("my data.bin", (1, 1))
        assert shown("uv.xyy", "a.gltf") == [level] * 3
    Path("my data.bin").unlink()
    with pytest.raises(InputError, match="is not there"):
        shown("uv.xyy", "a.gltf")


@pytest.mark.parametrize("converts", [True, False])
def test_images_are_those_of_chromium(browser, converts):
    write(samples.IMAGES)
    for name, data in samples.IMAGES.items():
        expected, ours = samples.uploaded(browser, data, converts), images.read(name, converts)
        assert ours.shape == expected.shape, name
        assert np.abs(ours - expected).max() <= 2, name


@pytest.mark.parametrize(
    ("host", "texture", "level"),
    [("raw", {}, 188), ("raw", {"convert": False}, 128), ("three", {}, 128)],
)
def test_gamma_counts_unless_the_host_or_the_scene_turns_that_off(host, texture, level):
    write({"a.png": samples.IMAGES["gamma-1.png"]})
    source = fragment("gl_FragColor = texture2D(t, vec2(0.1, 0.9));", "uniform sampler2D t;")
    textures = {"t": {"file": "a.png"} | texture}
    assert render(source=source, host=host, size=(1, 1), textures=textures)[0, 0, 0] == level


def test_an_hdr_image_is_refused():
    write({"a.png": samples.png(cICP=bytes([9, 16, 0, 1]))})
    with pytest.raises(InputError, match="HDR"):
        images.read("a.png", True)
