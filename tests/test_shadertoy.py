"""Shadertoy projects, as exports and as folders of tabs."""

import json

import numpy as np
import pytest
from PIL import Image

from shadertool import InputError, check, fix, render
from tests.shadertoy_player import in_chromium
from tests.support import GOOD, pixels, read, run, write

IDS = {"Buffer A": "4dXGR8", "Buffer B": "XsXGR8", "Cube A": "4dX3Rr", "Image": "4dfGRr"}
COMMON = "vec4 at(sampler2D s, vec2 p) { return texelFetch(s, ivec2(p), 0); }"


def image(body):
    return f"void mainImage(out vec4 c, vec2 p) {{\n    {body}\n}}"


def channel(number, source, kind="buffer", **sampler):
    sampler = {"filter": "nearest", "wrap": "clamp", "vflip": "true"} | sampler
    return {
        "id": IDS.get(source, 1),
        "type": kind,
        "filepath": source,
        "channel": number,
        "sampler": sampler,
    }


def tab(name, code, *inputs):
    kind = {"buffer": "buffer", "cube": "cubemap"}.get(name.split()[0].lower(), name.lower())
    outputs = [{"id": IDS[name], "channel": 0}] if name in IDS else []
    return {"name": name, "type": kind, "code": code, "inputs": inputs, "outputs": outputs}


def export(*tabs):
    return json.dumps({"ver": "0.1", "info": {"id": "abc"}, "renderpass": tabs}, indent=1)


A, B = channel(0, "Buffer A"), channel(1, "Buffer B")
COUNT = [
    tab("Image", image("c = vec4(at(iChannel0, p).a, at(iChannel1, p).x, 0, 0) / 10.;"), A, B),
    tab("Buffer B", image("c = 2.0 * at(iChannel0, p);"), A),
    tab("Common", COMMON),
    tab("Buffer A", image("c = at(iChannel0, p) + 1.0;"), A),
]


def pixel(path="a.json", **scene):
    return render(path, size=(4, 4), **scene)[0, 0].tolist()


def as_from_the_api(text):
    for tab_ in (project := json.loads(text))["renderpass"]:
        for each in tab_["inputs"]:
            each["ctype"], each["src"] = each.pop("type"), each.pop("filepath")
        for each in (*tab_["inputs"], *tab_["outputs"]):
            each["id"] = {"4dXGR8": 257, "XsXGR8": 258}.get(each["id"], 37)
    return json.dumps({"Shader": project})


@pytest.mark.parametrize(
    "saved",
    [str, as_from_the_api, "[{}]".format, lambda text: "\ufeff" + text.replace("\n", "\r\n")],
)
def test_buffers_run_in_their_order_and_keep_floats_and_alpha(saved):
    write({"a.json": saved(export(*COUNT))})
    assert pixel(steps=4) == [102, 204, 0]


def test_one_buffer_can_be_shown():
    write({"a.json": export(tab("Buffer A", image("c = vec4(0.2);")), *COUNT[:3])})
    assert pixel(program="buffer-b") == [102] * 3


def test_a_finding_is_at_its_place_in_the_json_and_names_the_tab():
    code = '// "café" \U0001f600\n' + image("c = vec4(iTme);")
    write({"a.json": export(COUNT[2], tab("Image", code))})
    (found,) = check("a.json")
    line = read("a.json").splitlines()[found.line - 1]
    assert line[found.column - 1 :].startswith("iTme")
    assert "line 3 of Image" in found.hint


def test_an_error_in_common_is_reported_once_and_what_one_tab_leaves_unused_not_at_all():
    common = tab("Common", COMMON + "\nfloat f() { return 1; }\n#define N 1")
    write({"a.json": export(common, *COUNT[:2], COUNT[3])})
    assert ["line 2 of Common" in each.hint for each in check("a.json")] == [True]


def test_a_fix_is_written_as_json():
    write({"a.json": export(tab("Image", image("c = vec4(1.0 – 0.8);")))})
    (fixed,) = json.loads(fix("a.json").text)["renderpass"]
    assert fixed["code"] == image("c = vec4(1.0 - 0.8);")


def test_other_json_is_passed_over_and_a_broken_export_is_not():
    write({"package.json": "{}", "broken.json": "[", "a.frag": GOOD})
    assert check(".") == []
    for text, said in [("{}", "nor an export"), (export(*COUNT)[:-9], "not valid JSON")]:
        write({"a.json": text})
        with pytest.raises(InputError, match=said):
            check("a.json")


@pytest.mark.parametrize(
    ("sampler", "y", "red"),
    [
        ({}, 0.9, 200),
        ({"vflip": "false"}, 0.9, 0),
        ({"wrap": "repeat"}, 1.1, 0),
        ({"filter": "linear"}, 0.5, 100),
        ({"srgb": "true"}, 0.9, 147),
    ],
)
def test_a_channel_takes_the_local_file_with_its_settings(sampler, y, red):
    Image.fromarray(np.array([[200] * 3, [0] * 3], np.uint8)).save("t.png")
    body = f"c = vec4(texture(iChannel2, vec2({y})).r, iChannelResolution[2].xy / 255.0, 1);"
    plugged = channel(2, "/media/a/t.png", "texture", **sampler)
    write({"a.json": export(tab("Image", image(body), plugged))})
    assert np.abs(np.subtract(pixel(), [red, 3, 2])).max() <= 1


def test_an_empty_channel_and_the_keyboard_are_black_and_a_missing_file_is_named_once():
    body = "c = texture(iChannel0, p) + texture(iChannel1, p) + texture(iChannel2, p).r * c.aaaa;"
    body = body.replace("c.aaaa", "vec4(0, 0, 1, 0)")
    inputs = channel(1, "", "keyboard"), channel(2, "/media/a/wood.jpg", "texture")
    write({"a.json": export(tab("Image", image(body), *inputs)), "a.toml": "[cases.a]\n[cases.b]"})
    assert pixel()[:2] == [0, 0] != pixel()[1:]
    said = run("test", "--update").err
    assert (said.count("stands in"), "`iChannel2` (wood.jpg);" in said) == (1, True), said


def test_the_cube_tab():
    cube = "void mainCubemap(out vec4 c, vec2 p, vec3 from, vec3 ray) { c = ray.xyzz; }"
    body = """c = vec4(0);
    for (int i = 0; i < 6; i++) {
        vec3 ray = vec3(0.3, -0.2, 0.5);
        ray[i / 2] = i % 2 == 0 ? 1.0 : -1.0;
        c += distance(texture(iChannel0, ray).xyz, normalize(ray));
    }"""
    write(
        {
            "a.json": export(
                tab("Cube A", cube), tab("Image", image(body), channel(0, "Cube A", "cubemap"))
            )
        }
    )
    assert max(pixel(passes={"cube-a": {"size": "256x256"}})) < 8


def test_sound_is_checked_and_not_drawn():
    sound = tab("Sound", "vec2 mainSound(int n, float t) { return vec2(t, iSampleRate) * n; }")
    write(
        {
            "a.json": export(
                sound, tab("Image", image("c = vec4(iFrameRate, iSampleRate / 441., 0, 0) / 255.;"))
            )
        }
    )
    assert ["of Sound" in each.hint for each in check("a.json")] == [True]
    assert pixel() == [60, 100, 0]


@pytest.mark.parametrize("spelt", [str, str.lower, lambda name: name.replace("fer ", "_")])
def test_a_folder_of_tabs(spelt):
    write({f"{spelt(each['name'])}.glsl": each["code"] for each in COUNT})
    assert check(".") == []
    assert pixel(f"{spelt('Image')}.glsl", steps=4) == [102, 204, 0]


def test_a_folder_is_one_picture_and_one_test_and_its_scene_file_corrects_the_guess():
    write({f"toy/{each['name']}.glsl": each["code"] for each in COUNT})
    done = run("render", "toy", "-o", "a.png", "--steps=4", "--size=4x4")
    assert (pixels("a.png").tolist(), "the guess" in done.err) == ([[[102, 204, 0]] * 4] * 4, True)
    write({"toy/Image.toml": 'allow-flat = true\ntextures.iChannel1.target = "buffer-a"'})
    assert pixel("toy/Image.glsl", steps=4) == [102, 102, 0]
    assert run("test", "--update").out.endswith("1 case: 1 written.\n")


def test_common_is_never_written_into_another_tab():
    old = image("c = texture2D(iChannel0, p) * HALF – 0.1;")
    write({"common.glsl": "const float HALF = 1.0 – 0.5;", "image.glsl": old})
    run("check", "--fix")
    after = [read("common.glsl"), read("image.glsl")]
    assert after == ["const float HALF = 1.0 - 0.5;", old.replace("–", "-")]
    assert run("port", "image.glsl", "--target", "330", "--in-place").code == 1
    assert read("image.glsl") == after[1]


def test_files_that_only_have_the_names_of_tabs_are_left_as_they_are():
    whole = '#include "common.glsl"\nvoid main() { gl_FragColor = vec4(HALF); }'
    write({"common.glsl": "const highp float HALF = 0.4;", "image.frag": whole})
    assert (check("."), pixel("image.frag")) == ([], [102] * 3)


def test_two_buffers_with_feedback_are_drawn_as_chromium_draws_them(browser):
    common = "#define UV (p / iResolution.xy)"
    drift = """c = 0.9 * texture(iChannel0, UV + vec2(0.07, 0.02)) - 0.1 * texture(iChannel1, UV);
    c.ra += 3.0 * exp(-60.0 * distance(UV, vec2(0.3, 0.2 + 3.0 * iTime)));
    if (iFrame == 0) c.g = 4.0 * UV.x;"""
    echo = "c = mix(texture(iChannel0, UV.yx).argb, texture(iChannel1, UV * 1.2), 0.5);"
    shown = "c = vec4(0.4 + texture(iChannel0, UV).rg, 0.3 + texture(iChannel1, UV).r, 1);"
    smooth = channel(0, "Buffer A", filter="linear", wrap="repeat")
    blurred = channel(1, "Buffer B", filter="linear")
    passes = [
        tab("Buffer A", image(drift), smooth, B),
        tab("Buffer B", image(echo), A, blurred),
        tab("Image", image(shown), A, B),
    ]
    write({"a.json": export(*passes[::-1], tab("Common", common))})
    theirs = in_chromium(browser, json.loads(read("a.json")), (32, 32), 12)
    ours, earlier = (render("a.json", size=(32, 32), steps=steps) for steps in (12, 11))
    assert np.abs(theirs - ours).max() <= 2 < 30 < np.abs(theirs - earlier).max()


@pytest.mark.parametrize("target", [None, "330"])
def test_a_macro_in_common_can_wrap_the_entry_point(target):
    wrap = "#define mainImage inner(out vec4 c, vec2 p); "
    wrap += "void mainImage(out vec4 c, vec2 p) { inner(c, p); c *= 2.0; } void inner"
    write({"a.json": export(tab("Common", wrap), tab("Image", image("c = vec4(0.2);")))})
    assert pixel(target=target) == [102] * 3
