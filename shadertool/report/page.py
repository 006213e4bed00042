"""The HTML report of `test` and `port`."""

import base64
import os
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from shadertool.report import terminal
from shadertool.source.files import Workspace
from shadertool.source.finding import Finding
from shadertool.support.templating import Templates

Tone = Literal["bad", "unsure", "good"]
_ORDER = ("bad", "unsure", "good")


class ReportEntry(NamedTuple):
    label: str
    status: str
    tone: Tone
    messages: list[str]
    images: dict[str, str]  # data addresses, by what they show
    findings: str
    diff: str = ""


def address(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def quoted(findings: list[Finding], texts: Mapping[str, str]) -> str:
    workspace = Workspace(texts)
    return "\n".join(terminal.full(each, workspace) for each in terminal.capped(findings))


def page(title: str, summary: str, items: Iterable[ReportEntry], templates: Templates) -> bytes:
    ordered = sorted(items, key=lambda item: _ORDER.index(item.tone))
    text = templates.render(
        "report.html", title=title, summary=summary, items=ordered, nonce=os.urandom(12).hex()
    )
    return text.encode("utf-8", "replace")
