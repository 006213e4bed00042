"""From a keystroke to its findings, through a real client and the real server."""

import asyncio
import random
import statistics
import sys
import time

from lsprotocol import types
from pytest_lsp import ClientServerConfig

from benchmarks.material import ray_marcher

URI = "file:///unsaved/scene.frag"


async def main():
    text = ray_marcher(random.Random(1), 60)
    client = await ClientServerConfig([sys.executable, "-m", "shadertool", "lsp"]).start()
    await client.initialize_session(types.InitializeParams(types.ClientCapabilities()))
    item = types.TextDocumentItem(URI, "glsl", 0, text)
    client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    # Most keystrokes leave the line unfinished, which is the slower case.
    line, times = "colour *= smoothstep(0.0, 1.0, length(uv + vec2(0.5)));", []
    for typed in range(len(line) + 1):
        whole = text.replace("    gl_FragColor", f"    {line[:typed]}\n    gl_FragColor")
        document = types.VersionedTextDocumentIdentifier(typed + 1, URI)
        change = types.TextDocumentContentChangeWholeDocument(whole)
        started = time.perf_counter()
        client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        times.append(1000 * (time.perf_counter() - started))
    await client.shutdown_session()
    await client.stop()
    print(f"{len(text.splitlines())} lines, {len(times)} keystrokes:", end=" ")
    print(f"median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")


if __name__ == "__main__":
    asyncio.run(main())
