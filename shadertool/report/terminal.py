"""Findings for people: with the line of code, or one to a line."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from shadertool import limits
from shadertool.checking.results import Checked, Extent
from shadertool.errors import InputError
from shadertool.project.walking import PassedOver
from shadertool.source.files import Workspace
from shadertool.source.finding import Finding, Related
from shadertool.source.spelling import plural

Paint = Callable[[str, str], str]  # text and role: a severity, `margin` or `strong`
_WIDTH = 110
# What would move the cursor, reorder the line, or not show at all.
_UNPRINTABLE = (
    "[\x00-\x08\x0a-\x1f\x7f-\x9f\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff\xad\ud800-\udfff]"
)


def printable(text: str) -> str:
    return text if text.isprintable() else re.sub(_UNPRINTABLE, "\ufffd", text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def unpainted(text: str, role: str) -> str:
    return text


def capped(findings: list[Finding]) -> list[Finding]:
    """At most the stated number for each file, errors first, and then one that says so."""
    counts = Counter(each.path for each in findings)
    if all(count <= limits.ERRORS_PER_FILE for count in counts.values()):
        return findings
    seen, kept = Counter[str](), []
    for each in sorted(findings, key=lambda each: each.severity != "error"):
        seen[each.path] += 1
        if seen[each.path] <= limits.ERRORS_PER_FILE:
            kept.append(each)
        elif seen[each.path] == limits.ERRORS_PER_FILE + 1:
            rest = plural(counts[each.path] - limits.ERRORS_PER_FILE, "more finding")
            message = f"{rest} in this file not shown: the limit is {limits.ERRORS_PER_FILE}"
            kept.append(Finding(*each[:5], "limit-exceeded", each.severity, message, None, "", ()))
    return sorted(kept, key=lambda each: each[:3])


def concise(finding: Finding, paint: Paint = unpainted) -> str:
    kind = paint(f"{finding.severity}[{finding.rule}]", finding.severity)
    return f"{_place(finding)}: {kind}: {printable(finding.message)}"


def full(finding: Finding, workspace: Workspace, paint: Paint = unpainted) -> str:
    gap = " " * _margin_width(finding)
    lines = [headline(finding, paint), f"{gap}{paint('-->', 'margin')} {_place(finding)}"]
    lines += code_frame(finding, workspace, paint)
    sign = paint("=", "margin")
    lines += [f"{gap} {' ' if each[0] == ' ' else sign} {each}" for each in advice(finding)]
    return "\n".join(lines) + "\n"


def headline(finding: Finding, paint: Paint = unpainted) -> str:
    kind = paint(f"{finding.severity}[{finding.rule}]", finding.severity)
    return f"{kind}: {paint(printable(finding.message), 'strong')}"


def code_frame(finding: Finding, workspace: Workspace, paint: Paint = unpainted) -> list[str]:
    """The finding's line and the related ones, numbered and underlined."""
    width = _margin_width(finding)
    lines = list(_excerpt(finding, "^", "", width, workspace, paint))
    for other in finding.related:
        if other.path != finding.path:
            lines.append(f"{' ' * width}{paint(':::', 'margin')} {_place(other)}")
        lines += _excerpt(other, "-", other.message, width, workspace, paint)
    return lines


def advice(finding: Finding) -> list[str]:
    """The help and the fixes. A line that continues the help is indented."""
    hint = "" if finding.fix and finding.fix.message == finding.hint else finding.hint
    texts = enumerate(map(printable, hint.splitlines()))
    lines = [f"      {text}" if number else f"help: {text}" for number, text in texts]
    if finding.fix:
        flags = "--fix" if finding.fix.safe else "--fix --unsafe-fixes"
        lines.append(f"fix: {printable(finding.fix.message)} (shadertool check {flags})")
    return lines + [f"or: {printable(each.message)}" for each in finding.other_fixes]


def _margin_width(finding: Finding) -> int:
    return len(str(max([finding.line, *(each.line for each in finding.related)])))


def description(shader: Checked) -> list[str]:
    """The lines that say what a shader was taken for."""
    what = " ".join(filter(None, [shader.stage, "shader", shader.name and f"`{shader.name}`"]))
    extent = "not checked" if shader.extent == "none" else f"checked in {shader.extent}"
    return [
        f"{shader.path}:{shader.line}: {what}, {extent}",
        f"  dialect: {shader.dialect}",
        f"  host: {shader.host}",
        *(
            f"  pair: {each}"
            for each in shader.pairs
            or ["none here; a script or the configuration may still link it"]
        ),
        *(f"  hole: {each}" for each in shader.holes),
    ]


def summary(
    findings: list[Finding],
    extents: Counter[Extent],
    excluded: int,
    passed_over: list[PassedOver],
    in_baseline: int = 0,
) -> str:
    counts = Counter(each.severity for each in findings)
    parts = [plural(counts[kind], kind) for kind in ("error", "warning", "note") if counts[kind]]
    checked = plural(extents["full"] + extents["part"], "shader")
    if extents["part"]:
        checked += f", {extents['full']} in full and {extents['part']} in part"
    clean = "no new faults" if in_baseline else "no faults"
    if not (parts or in_baseline or extents["full"] or extents["part"]):
        clean = "none was found that can be checked"
    text = f"Checked {checked}: {', '.join(parts) or clean}."
    if extents["none"]:
        text += f" Not checked: {plural(extents['none'], 'shader')} that only glslang can judge."
    if in_baseline:
        text += f" The baseline hides {plural(in_baseline, 'finding')}."
    if safe := sum(bool(each.fix and each.fix.safe) for each in findings):
        text += f" --fix repairs {safe}."
    if excluded:
        text += f" The configuration excludes {plural(excluded, 'path')}."
    if passed_over:
        reasons = ", ".join(sorted({each.reason for each in passed_over}))
        text += f" Passed over {plural(len(passed_over), 'path')} ({reasons})."
    return text


def _place(where: Finding | Related) -> str:
    return f"{printable(where.path)}:{where.line}:{where.column}"


def _excerpt(
    where: Finding | Related, mark: str, label: str, width: int, workspace: Workspace, paint: Paint
) -> Iterator[str]:
    try:
        line = workspace.line(where.path, where.line)
    except InputError:
        return
    start = where.column - 1
    end = where.end_column - 1 if where.end_line == where.line else len(line)
    left = max(start - _WIDTH // 2, 0) if len(line) > _WIDTH else 0
    right = left + _WIDTH
    before, inside, after = line[left:start], line[start : min(end, right)], line[end:right]
    if not line.isprintable():
        before, inside, after = map(_shown, (before, inside, after))
    if left:
        before = "..." + before
    margin = paint(" " * width + " |", "margin")
    role = where.severity if isinstance(where, Finding) else "margin"
    yield margin
    number, cut = paint(f"{where.line:>{width}} |", "margin"), "..." if right < len(line) else ""
    yield f"{number} {before}{inside}{after}{cut}".rstrip()
    underline = f"{mark * max(_columns(inside), 1)} {printable(label)}".rstrip()
    yield f"{margin} {' ' * _columns(before)}{paint(underline, role)}"


def _shown(text: str) -> str:
    return printable(text.replace("\t", "    "))


def _columns(text: str) -> int:
    if text.isascii():
        return len(text)
    import unicodedata

    wide = sum(unicodedata.east_asian_width(each) in "WF" for each in text)
    return len(text) + wide - sum(bool(unicodedata.combining(each)) for each in text)
