"""The language server, through a real client."""

import asyncio
from pathlib import Path

import pytest
import pytest_lsp
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pytest_lsp import ClientServerConfig, LanguageClient

from tests.support import DASHED, GOOD, MENDED, TOOL, TYPO, VERTEX, fragment, write

PUBLISHED = types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS
pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_lsp.fixture(
    config=ClientServerConfig(server_command=[*TOOL, "lsp"]), scope="module", loop_scope="module"
)
async def client(lsp_client: LanguageClient):
    """One server for all the tests, each of which has a folder of its own."""
    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    await lsp_client.initialize_session(types.InitializeParams(capabilities))
    yield
    await lsp_client.shutdown_session()


def uri(name):
    return Path(name).absolute().as_uri()


async def diagnostics(client, name):
    client.diagnostics.pop(uri(name), None)
    while uri(name) not in client.diagnostics:
        await asyncio.wait_for(client.wait_for_notification(PUBLISHED), 120)
    return list(client.diagnostics[uri(name)])


def change(client, name, text, version=2):
    document = types.VersionedTextDocumentIdentifier(version, uri(name))
    whole = types.TextDocumentContentChangeWholeDocument(text)
    client.text_document_did_change(types.DidChangeTextDocumentParams(document, [whole]))


async def opened(client, name, text, language="glsl"):
    item = types.TextDocumentItem(uri(name), language, 1, text)
    client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    return await diagnostics(client, name)


def place(name, text, word, shift=1):
    before = text[: text.rindex(word) + shift].split("\n")
    position = types.Position(len(before) - 1, len(before[-1].encode("utf-16-le")) // 2)
    return {"text_document": types.TextDocumentIdentifier(uri(name)), "position": position}


async def test_diagnostics_follow_the_unsaved_text(client):
    write({"a.frag": GOOD})
    assert [each.code for each in await opened(client, "a.frag", TYPO)] == ["undeclared-name"]
    change(client, "a.frag", GOOD)
    assert await diagnostics(client, "a.frag") == []


async def test_columns_are_utf_16_in_every_kind_of_file(client):
    code = TYPO.replace("gl_FragColor", "/* 😀 */ gl_FragColor")
    for name, form in {
        "a.frag": "{}",
        "b.html": "<script type=x-shader>{}</script>",
        "c.js": "f(`{}`)",
        "d.md": "```glsl\n{}```",
    }.items():
        text = form.format(code)
        (found,) = await opened(client, name, text)
        assert found.range.start == place(name, text, "gl_FragCord", 0)["position"]


async def test_a_quick_fix_and_fix_all(client):
    (found,) = await opened(client, "a.frag", DASHED)
    params = types.CodeActionParams(
        types.TextDocumentIdentifier(uri("a.frag")), found.range, types.CodeActionContext([found])
    )
    one, everything = [
        each.edit.changes[uri("a.frag")][0]
        for each in await client.text_document_code_action_async(params)
    ]
    assert (one.range, one.new_text, everything.new_text) == (found.range, "-", MENDED)


async def test_a_fix_is_tried_out_before_it_is_preferred(client):
    for body, is_safe in (("int a = 1\nint b;", True), ("int a = c\nint b;", False)):
        found, *_ = await opened(client, "a.frag", fragment(body))
        document, context = types.TextDocumentIdentifier(uri("a.frag")), types.CodeActionContext([])
        params = types.CodeActionParams(document, found.range, context)
        actions = await client.text_document_code_action_async(params)
        assert [each.is_preferred for each in actions if each.title == "Add `;`"] == [is_safe]


async def test_each_reading_is_a_quick_fix(client):
    (found,) = await opened(client, "a.frag", fragment("float x = 1.0; gl_FragColor = vec4(–x);"))
    params = types.CodeActionParams(
        types.TextDocumentIdentifier(uri("a.frag")), found.range, types.CodeActionContext([found])
    )
    actions = await client.text_document_code_action_async(params)
    assert [(each.title, each.is_preferred) for each in actions] == [
        ("Write `-`", False),
        ("Write `--`", False),
    ]


@pytest.mark.parametrize("broken", ["host = [", 'host = "nothing"', "colour = 1", b"\xff\0"])
async def test_a_broken_configuration_is_a_diagnostic_and_fails_no_request(client, broken):
    write({"shadertool.toml": broken})
    (found,) = await opened(client, "a.frag", DASHED)
    assert "shadertool.toml" in found.message or "nothing" in found.message
    at = place("a.frag", DASHED, "gl_FragCoord")
    actions = types.CodeActionParams(at["text_document"], found.range, types.CodeActionContext([]))
    assert not await client.text_document_hover_async(types.HoverParams(**at))
    assert not await client.text_document_definition_async(types.DefinitionParams(**at))
    assert not await client.text_document_completion_async(types.CompletionParams(**at))
    assert not await client.text_document_code_action_async(actions)


async def test_hover(client):
    text = fragment(
        "/* 😀 */ gl_FragColor = vec4(mix(gain, 1.0, 0.5));", "uniform lowp float gain;"
    )
    await opened(client, "a.frag", text)
    for word, said in {
        "gain": "uniform lowp float gain",
        "mix": "vec3 mix(vec3",
        "gl_FragColor": "vec4 gl_FragColor",
    }.items():
        hover = await client.text_document_hover_async(
            types.HoverParams(**place("a.frag", text, word))
        )
        assert said in hover.contents.value


async def test_definition_through_an_unsaved_include_and_between_stages(client):
    write({"a.vert": "\nvarying vec4 tint;\n" + VERTEX, "lib.glsl": ""})
    await opened(client, "lib.glsl", "\n\nvec4 dim(vec4 c) { return c / 2.0; }")
    text = fragment("gl_FragColor = dim(tint);", '#include "lib.glsl"\nvarying vec4 tint;')
    assert await opened(client, "a.frag", text) == []
    for word, name, line in (
        ("dim", "lib.glsl", 2),
        ("tint)", "a.frag", 2),
        ("tint;", "a.vert", 1),
        ("lib", "lib.glsl", 0),
    ):
        found = await client.text_document_definition_async(
            types.DefinitionParams(**place("a.frag", text, word))
        )
        assert (found.uri, found.range.start.line) == (uri(name), line)


async def test_completion_while_typing(client):
    async def offered(typed):
        text = (
            f"void f() {{ float hidden; }}\nvoid main() {{\nvec2 near = uv;\n"
            f"gl_Position = projectionMatrix * {typed}\n}}"
        )
        await opened(client, "a.vert", text)
        params = types.CompletionParams(**place("a.vert", text, typed, len(typed)))
        return {each.label for each in await client.text_document_completion_async(params)}

    names = await offered("ne")
    assert {"near", "f", "modelViewMatrix", "normalize"} <= names and not {
        "hidden",
        "gl_FragColor",
    } & names
    assert await offered("near.") == {
        "x",
        "y",
        "xy",
        "yx",
        "r",
        "g",
        "rg",
        "gr",
        "s",
        "t",
        "st",
        "ts",
    }
    assert "xyz" in await offered("normal.")


async def test_a_burst_of_edits_is_not_checked_one_by_one(client):
    await opened(client, "a.frag", GOOD)
    for version in range(2, 40):
        change(client, "a.frag", TYPO if version % 2 else GOOD, version)
    versions = []
    while 39 not in versions:
        published = await client.wait_for_notification(PUBLISHED)
        versions += [published.version] if published.uri == uri("a.frag") else []
    assert len(versions) < 10 and published.diagnostics


async def test_changes_on_disk_are_noticed_unasked(client):
    async def rules_after(files):
        write(files)
        return [each.code for each in await diagnostics(client, "a.frag")]

    text = fragment("gl_FragColor = vec4(f() * GAIN);", '#include "lib.glsl"')
    assert "missing-include" in [each.code for each in await opened(client, "a.frag", text)]
    library = {"lib.glsl": "float f() { return 1.0; }"}
    assert await rules_after(library) == ["undeclared-name"]
    assert await rules_after({"shadertool.toml": 'prelude = "gain.glsl"'}) == [None]
    assert await rules_after({"gain.glsl": "#define GAIN 2.0"}) == []
    assert await rules_after({"lib.glsl": "float g() { return 1.0; }"}) == ["undeclared-name"]


async def test_an_edit_to_an_open_include_checks_what_includes_it(client):
    await opened(client, "lib.glsl", "void f() {}")
    assert not await opened(client, "a.frag", '#include "lib.glsl"\n' + GOOD.replace("{", "{f();"))
    change(client, "lib.glsl", "")
    assert [each.code for each in await diagnostics(client, "a.frag")] == ["undeclared-name"]


@pytest.mark.parametrize(
    ("language", "script"),
    [
        ("javascriptreact", "const a = <b c={`%s`} />;"),
        ("typescriptreact", "f(<B<T> c={`%s`} />);"),
    ],
)
async def test_an_unsaved_component_is_read_by_its_language(client, language, script):
    (found,) = await opened(client, "Untitled-1", script % TYPO, language)
    assert found.code == "undeclared-name"


async def test_rename_and_references_reach_files_that_are_not_open(client):
    script = "import s from './a.frag';\n/* 😀 */ gl.getUniformLocation(p, 'tint');\nlog('tint');"
    text = fragment("gl_FragColor = tint;", "uniform vec4 tint;")
    write({"a.frag": text, "main.js": script})
    await opened(client, "a.frag", text)
    at = place("a.frag", text, "tint")
    found = await client.text_document_references_async(
        types.ReferenceParams(types.ReferenceContext(False), **at)
    )
    assert [(each.uri, each.range.start) for each in found] == [
        (uri("a.frag"), types.Position(3, 15)),
        (uri("main.js"), types.Position(1, 35)),
    ]
    edit = await client.text_document_rename_async(types.RenameParams(new_name="hue", **at))
    shader, (sure, doubtful) = [each.edits for each in edit.document_changes]
    assert [each.new_text for each in (*shader, sure)] == ["hue"] * 3
    assert edit.change_annotations[doubtful.annotation_id].needs_confirmation


async def test_a_refusal_says_why_and_other_languages_keep_their_names(client):
    text = f"const shader = `{GOOD}`;"
    await opened(client, "a.js", text)
    at = types.PrepareRenameParams(**place("a.js", text, "shader"))
    assert await client.text_document_prepare_rename_async(at) is None
    with pytest.raises(JsonRpcException, match="part of GLSL"):
        await client.text_document_prepare_rename_async(
            types.PrepareRenameParams(**place("a.js", text, "gl_FragCoord"))
        )


async def test_signature_help_outline_and_swatches(client):
    text = fragment("gl_FragColor = mix(vec4(1.0, 0.5, 0.0, 1.0), gl_FragCoord, 0.5);")
    await opened(client, "a.frag", text)
    at = place("a.frag", text, "0.5)")
    document = at["text_document"]
    found = await client.text_document_signature_help_async(types.SignatureHelpParams(**at))
    signature = found.signatures[found.active_signature]
    assert signature.label[slice(*signature.parameters[signature.active_parameter].label)] == (
        "float amount"
    )
    (main,) = await client.text_document_document_symbol_async(types.DocumentSymbolParams(document))
    assert (main.name, main.range.start.line, main.range.end.line) == ("main", 2, 4)
    (swatch,) = await client.text_document_document_color_async(types.DocumentColorParams(document))
    assert swatch.color == types.Color(1.0, 0.5, 0.0, 1.0)
    (picked,) = await client.text_document_color_presentation_async(
        types.ColorPresentationParams(document, types.Color(1.0, 0.5, 0.25, 1.0), swatch.range)
    )
    assert picked.text_edit == types.TextEdit(swatch.range, "vec4(1.0, 0.5, 0.25, 1.0)")


async def test_a_struct_and_a_swizzle_are_explained(client):
    text = fragment("Sun sun; gl_FragColor.xy = sun.place.zx;", "struct Sun { vec3 place; };")
    await opened(client, "a.frag", text)
    hover = await client.text_document_hover_async(types.HoverParams(**place("a.frag", text, "zx")))
    assert "vec2 zx" in hover.contents.value
    asked = types.DefinitionParams(**place("a.frag", text, "Sun sun"))
    found = await client.text_document_definition_async(asked)
    assert found.range.start == place("a.frag", text, "Sun {", 0)["position"]


async def test_a_closed_include_counts_as_it_is_on_disk(client):
    write({"lib.glsl": "const float gain = vec2(1.0);\n"})
    await opened(client, "lib.glsl", "const float gain = 1.0;\n")
    text = fragment("gl_FragColor = vec4(gain);", '#include "lib.glsl"')
    assert await opened(client, "a.frag", text) == []
    closed = types.TextDocumentIdentifier(uri("lib.glsl"))
    client.text_document_did_close(types.DidCloseTextDocumentParams(closed))
    (found,) = await diagnostics(client, "a.frag")
    assert found.message.startswith("lib.glsl:1: ")
    assert [each.location.uri for each in found.related_information] == [uri("lib.glsl")]
    assert list(client.diagnostics[uri("lib.glsl")]) == []
