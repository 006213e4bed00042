"""The findings of `check` as the protocol's diagnostics, and their fixes as code actions."""

import os
from functools import partial

from lsprotocol import types

from shadertool.commands.fix import fix_entries
from shadertool.lsp.documents import Documents
from shadertool.report.terminal import capped
from shadertool.source.finding import Finding, TextFix, fixes_of

FIX_ALL = "source.fixAll.shadertool"
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Hint,
}
_BETWEEN_STAGES = ("varying-mismatch", "uniform-mismatch")


def diagnostics(documents: Documents, uri: str) -> list[types.Diagnostic]:
    path, outcome = documents.entry(uri).path, documents.outcome(uri)
    own, elsewhere = [], []
    for each in capped(outcome.findings):
        if each.path == path:
            own.append(_diagnostic(documents, each))
        elif each.severity == "error" and each.rule not in _BETWEEN_STAGES:
            elsewhere.append(_from_another_file(documents, each))
    return [*own, *map(at_the_top, outcome.failures), *elsewhere]


def at_the_top(message: str) -> types.Diagnostic:
    top = types.Range(types.Position(0, 0), types.Position(0, 0))
    return types.Diagnostic(top, message, _SEVERITIES["error"], source="shadertool")


def _from_another_file(documents: Documents, finding: Finding) -> types.Diagnostic:
    """An error in an included file breaks this one too."""
    found = at_the_top(f"{os.path.basename(finding.path)}:{finding.line}: {finding.message}")
    place = types.Location(documents.uri(finding.path), documents.range(finding.path, finding))
    found.related_information = [types.DiagnosticRelatedInformation(place, "the error is here")]
    return found


def _diagnostic(documents: Documents, finding: Finding) -> types.Diagnostic:
    related = [
        types.DiagnosticRelatedInformation(
            types.Location(documents.uri(each.path), documents.range(each.path, each)), each.message
        )
        for each in finding.related
    ]
    return types.Diagnostic(
        documents.range(finding.path, finding),
        f"{finding.message}\n{finding.hint}".strip(),
        _SEVERITIES[finding.severity],
        finding.rule,
        source="shadertool",
        tags=[types.DiagnosticTag.Unnecessary] if finding.rule.startswith("unused-") else None,
        related_information=related or None,
    )


def code_actions(documents: Documents, params: types.CodeActionParams) -> list[types.CodeAction]:
    uri, only = params.text_document.uri, params.context.only
    path = documents.entry(uri).path
    first, last = params.range.start.line + 1, params.range.end.line + 1

    def is_wanted(kind: str) -> bool:
        return not only or kind.startswith(tuple(only))

    def fixable_here(try_fixes: bool) -> list[Finding]:
        found = documents.outcome(uri, try_fixes).findings
        own = capped([each for each in found if each.fix and each.path == path])
        return [each for each in own if each.line <= last and first <= each.end_line]

    actions = []
    if is_wanted(types.CodeActionKind.QuickFix) and fixable_here(try_fixes=False):
        here = fixable_here(try_fixes=True)
        actions += [_quick_fix(documents, uri, e, fix) for e in here for fix in fixes_of(e)]
    # An editor asks at each move of the cursor, and shows none of these unless the user asks.
    is_unasked = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic and not only
    if is_wanted(FIX_ALL) and not is_unasked:
        actions += _fix_all(documents, uri)
    return actions


def _quick_fix(documents: Documents, uri: str, finding: Finding, fix: TextFix) -> types.CodeAction:
    edits = [types.TextEdit(documents.range(finding.path, each), each.text) for each in fix.edits]
    return types.CodeAction(
        fix.message[0].upper() + fix.message[1:],
        types.CodeActionKind.QuickFix,
        [_diagnostic(documents, finding)],
        is_preferred=fix.safe,
        edit=types.WorkspaceEdit({uri: edits}),
    )


def _fix_all(documents: Documents, uri: str) -> list[types.CodeAction]:
    file, entries = documents.file(uri), [documents.entry(uri)]
    whole = documents.range_of(file.span(0, len(file.text)))
    whole.start = types.Position(0, 0)
    fixed = fix_entries(entries, partial(documents.check, uri), documents.overlay, False)
    edits = [types.WorkspaceEdit({uri: [types.TextEdit(whole, c.after)]}) for c in fixed.changes]
    return [types.CodeAction("Apply all safe repairs", FIX_ALL, edit=edit) for edit in edits]
