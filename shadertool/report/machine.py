"""Findings for programs: JSON, GitHub's annotations and SARIF."""

import json
import os
from json.encoder import encode_basestring_ascii
from pathlib import Path
from typing import Any
from urllib.parse import quote

from shadertool.report.terminal import printable
from shadertool.source.files import is_inside, relative_path
from shadertool.source.finding import Finding, Related, TextEdit, TextFix, fixes_of
from shadertool.source.roots import repository_root
from shadertool.version import VERSION

_GITHUB_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}


def as_data(finding: Finding) -> dict[str, Any]:
    return finding._asdict() | {
        "fix": _fix_as_data(finding.fix) if finding.fix else None,
        "related": [each._asdict() for each in finding.related],
        "other_fixes": list(map(_fix_as_data, finding.other_fixes)),
    }


def _fix_as_data(fix: TextFix) -> dict[str, Any]:
    return fix._asdict() | {"edits": [each._asdict() for each in fix.edits]}


def json_report(findings: list[Finding]) -> str:
    return _json(list(map(as_data, findings)))


def _json(value: Any, indent: str = "\n") -> str:
    """As `json.dumps` with an indent of 2, which takes four times as long before Python 3.14."""
    if type(value) is int:
        return str(value)
    if type(value) is str:
        return encode_basestring_ascii(value)
    inner = indent + "  "
    if value and isinstance(value, dict):
        items = [f'{inner}"{key}": {_json(each, inner)}' for key, each in value.items()]
        return f"{{{','.join(items)}{indent}}}"
    if value and isinstance(value, list):
        return f"[{','.join([inner + _json(each, inner) for each in value])}{indent}]"
    return json.dumps(value)


def github_report(findings: list[Finding]) -> str:
    lines = []
    for each in findings:
        place: dict[str, object] = {
            "file": _from_the_root(each.path),
            "line": each.line,
            "endLine": each.end_line,
        }
        if each.line == each.end_line:
            place |= {"col": each.column, "endColumn": each.end_column}
        place["title"] = f"shadertool ({each.rule})"
        properties = ",".join(f"{k}={_escaped(str(v), ':,')}" for k, v in place.items())
        message = _escaped(f"{each.message}\n{each.hint}".strip())
        lines.append(f"::{_GITHUB_LEVELS[each.severity]} {properties}::{message}")
    return "\n".join(lines)


def _from_the_root(path: str) -> str:
    """Code hosts read a path from the top of the checkout, wherever the command ran."""
    whole, root = os.path.abspath(path), _checkout_around(os.getcwd())
    return (relative_path(whole, root) if is_inside(whole, root) else whole).replace(os.sep, "/")


def _checkout_around(folder: str) -> str:
    """GitHub's workspace may have come without `.git`."""
    if repository := repository_root(folder):
        return repository
    workspace = os.path.realpath(os.environ.get("GITHUB_WORKSPACE", folder))
    return workspace if is_inside(folder, workspace) else folder


def _escaped(text: str, also: str = "") -> str:
    """The log is shown in a terminal too, so control characters do not pass."""
    special = "%\r\n" + also
    return printable("".join(f"%{ord(each):02X}" if each in special else each for each in text))


def sarif_report(findings: list[Finding]) -> str:
    from shadertool.lint.registry import all_rules

    names = list(all_rules())
    rules = [
        {
            "id": rule.name,
            "shortDescription": _message(rule.summary),
            "fullDescription": _message(rule.reason),
            "help": _message("Bad:\n{}\nGood:\n{}".format(*rule.examples)),
            "defaultConfiguration": {"level": rule.severity, "enabled": rule.is_default},
        }
        for rule in all_rules().values()
    ]
    run = {
        "tool": {"driver": {"name": "shadertool", "version": VERSION, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(each, names.index(each.rule)) for each in findings],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return _json({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _sarif_result(finding: Finding, rule_index: int) -> dict[str, Any]:
    result: dict[str, Any] = {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": _message(f"{finding.message}\n{finding.hint}".strip()),
        "locations": [_location(finding)],
    }
    if finding.related:
        result["relatedLocations"] = [
            _location(each) | {"id": number, "message": _message(each.message)}
            for number, each in enumerate(finding.related)
        ]
    if finding.fix:
        result["fixes"] = [_sarif_fix(finding.path, each) for each in fixes_of(finding)]
    return result


def _sarif_fix(path: str, fix: TextFix) -> dict[str, Any]:
    edits = [{"deletedRegion": _region(e), "insertedContent": {"text": e.text}} for e in fix.edits]
    return {
        "description": _message(fix.message),
        "artifactChanges": [{"artifactLocation": _artifact(path), "replacements": edits}],
        "properties": {"safe": fix.safe},
    }


def _message(text: str) -> dict[str, str]:
    """In SARIF a single brace starts a placeholder."""
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _location(where: Finding | Related) -> dict[str, Any]:
    return {
        "physicalLocation": {"artifactLocation": _artifact(where.path), "region": _region(where)}
    }


def _artifact(path: str) -> dict[str, str]:
    path = _from_the_root(path)
    return {"uri": Path(path).as_uri() if os.path.isabs(path) else quote(os.fsencode(path))}


def _region(where: Finding | Related | TextEdit) -> dict[str, int]:
    return {
        "startLine": where.line,
        "startColumn": where.column,
        "endLine": where.end_line,
        "endColumn": where.end_column,
    }
