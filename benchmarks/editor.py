"""From a keystroke to its findings, through a real client and the real server.

    python -m benchmarks.editor [SHADER...]

A line is typed into each shader, one key at a time. Without arguments the shader is a ray marcher
of our own, as ES 1.00 and as ES 3.00. The processor time of the checks alone is given too, since
that means something on a busy machine.
"""

import asyncio
import gc
import random
import statistics
import sys
import time
from pathlib import Path

from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient

from shadertool.commands.check import check_entries
from shadertool.project.config import Configuration
from shadertool.project.walking import Entry
from tests.material import ray_marcher

# Most keystrokes leave the line unfinished, which is the slower case.
LINE = "float typed = smoothstep(0.0, 1.0, length(vec2(0.5).xy));"


def own_shaders() -> dict[str, str]:
    text = ray_marcher(random.Random(1), 60)
    newer = text.replace("gl_FragColor", "pixel").replace("void main", "out vec4 pixel;\nvoid main")
    return {"ES 1.00": text, "ES 3.00": f"#version 300 es\n{newer}"}


def typed_into(text: str) -> list[str]:
    end = text.rindex("}")
    return [f"{text[:end]}    {LINE[:keys]}\n{text[end:]}" for keys in range(1, len(LINE) + 1)]


def processor_times(text: str) -> list[float]:
    path, times = "/unsaved/shader.frag", []
    for whole in [text, *typed_into(text)]:
        started = time.process_time()
        check_entries([Entry(path, None)], Configuration(), {path: whole}, try_fixes=False)
        times.append(1000 * (time.process_time() - started))
    return times[1:]  # the first one loads the checker


def summary(times: list[float]) -> str:
    median, ninth = statistics.median(times), statistics.quantiles(times, n=10)[-1]
    return f"median {median:.0f} ms, nine in ten within {ninth:.0f} ms, worst {max(times):.0f} ms"


async def keystrokes(client: LanguageClient, uri: str, text: str) -> list[float]:
    """The milliseconds that each one takes."""
    item = types.TextDocumentItem(uri, "glsl", 0, text)
    client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    times = []
    for typed, whole in enumerate(typed_into(text), 1):
        document = types.VersionedTextDocumentIdentifier(typed, uri)
        change = types.TextDocumentContentChangeWholeDocument(whole)
        started = time.perf_counter()
        client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        times.append(1000 * (time.perf_counter() - started))
    return times


async def main(shaders: dict[str, str]) -> None:
    client = await ClientServerConfig([sys.executable, "-m", "shadertool", "lsp"]).start()
    await client.initialize_session(types.InitializeParams(types.ClientCapabilities()))
    for number, (name, text) in enumerate(shaders.items()):
        times = await keystrokes(client, f"file:///unsaved/{number}.frag", text)
        print(f"{name}, {len(text.splitlines())} lines: {summary(times)}")
        print(f"  processor time: {summary(processor_times(text))}")
    await client.shutdown_session()
    await client.stop()


if __name__ == "__main__":
    gc.set_threshold(200_000)  # as the command does
    named = {Path(each).name: Path(each).read_text(errors="replace") for each in sys.argv[1:]}
    asyncio.run(main(named or own_shaders()))
