"""The protocol's requests, each handed to the module that answers it."""

import logging
from collections.abc import Callable
from operator import attrgetter
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from shadertool.errors import ShadertoolError
from shadertool.ide import colours
from shadertool.ide.definitions import definition
from shadertool.ide.hover import hover
from shadertool.ide.names.renaming import rename
from shadertool.ide.names.search import Refusal
from shadertool.ide.signatures import signature_help
from shadertool.limits import deep_recursion
from shadertool.lsp import findings, references
from shadertool.lsp.completion import suggestions
from shadertool.lsp.documents import Documents
from shadertool.lsp.outline import OutlineEntry, outline
from shadertool.lsp.session import Session
from shadertool.version import VERSION

Params = TypeVar("Params")
Answer = Callable[[Documents, Params], object]

# Whole texts, since an editor and Python disagree on which characters end a line.
server = LanguageServer("shadertool", VERSION, types.TextDocumentSyncKind.Full)
session = Session(server)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """pygls logs a refusal with a traceback, and warns of each cancellation that comes too late."""
    is_refusal = record.exc_info and isinstance(record.exc_info[1], JsonRpcException)
    return record.levelno >= logging.ERROR and not is_refusal


logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_worth_logging)


def _client_has(capability: str) -> bool:
    try:
        return bool(attrgetter(capability)(server.client_capabilities))
    except AttributeError:  # a client leaves out whole groups of them
        return False


def _request(method: str, options: object = None) -> Callable[[Answer[Params]], Answer[Params]]:
    """If the file or the configuration cannot be read, the diagnostics say why."""

    def register(answer: Answer[Params]) -> Answer[Params]:
        def handle(params: Any) -> object:
            session.look_at_disk()
            try:
                with deep_recursion():
                    return answer(session.documents, params)
            except Refusal as refusal:
                raise JsonRpcException(str(refusal), types.LSPErrorCodes.RequestFailed) from None
            except ShadertoolError:
                return None

        server.feature(method, options)(handle)
        return answer

    return register


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def _edited(
    params: types.DidOpenTextDocumentParams
    | types.DidChangeTextDocumentParams
    | types.DidSaveTextDocumentParams,
) -> None:
    session.edited(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _closed(params: types.DidCloseTextDocumentParams) -> None:
    session.closed(params.text_document.uri)


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _changed_on_disk(params: types.DidChangeWatchedFilesParams) -> None:
    session.look_at_disk()


_ACTIONS = types.CodeActionOptions([types.CodeActionKind.QuickFix, findings.FIX_ALL])
_request(types.TEXT_DOCUMENT_CODE_ACTION, _ACTIONS)(findings.code_actions)
_request(types.TEXT_DOCUMENT_REFERENCES)(references.references)
_request(types.TEXT_DOCUMENT_PREPARE_RENAME)(references.prepare_rename)


@_request(types.TEXT_DOCUMENT_RENAME)
def _rename(documents: Documents, params: types.RenameParams) -> types.WorkspaceEdit | None:
    search = references.search_at(documents, params.text_document.uri, params.position)
    if search is None:
        return None
    found = rename(search, params.new_name.strip())
    path = "workspace.workspace_edit.change_annotation_support"
    can_ask = _client_has(path)
    if warning := references.warning(found, can_ask):
        server.window_show_message(types.ShowMessageParams(types.MessageType.Warning, warning))
    return references.workspace_edit(documents, found, can_ask)


def _markdown(text: str) -> types.MarkupContent | None:
    return types.MarkupContent(types.MarkupKind.Markdown, text) if text else None


@_request(types.TEXT_DOCUMENT_HOVER)
def _hover(documents: Documents, params: types.HoverParams) -> types.Hover | None:
    cursor = documents.cursor(params.text_document.uri, params.position)
    content = _markdown(hover(cursor)) if cursor else None
    return types.Hover(content) if content else None


@_request(types.TEXT_DOCUMENT_DEFINITION)
def _definition(documents: Documents, params: types.DefinitionParams) -> types.Location | None:
    cursor = documents.cursor(params.text_document.uri, params.position)
    span = definition(cursor) if cursor else None
    return documents.location(span) if span else None


@_request(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=[".", "#"]))
def _completion(documents: Documents, params: types.CompletionParams) -> list[types.CompletionItem]:
    cursor = documents.cursor(params.text_document.uri, params.position)
    return [
        types.CompletionItem(
            each.name,
            kind=each.kind,
            detail=each.detail or None,
            documentation=_markdown(each.explanation),
            sort_text=f"{number:04}",
        )
        for number, each in enumerate(suggestions(cursor) if cursor else [])
    ]


@_request(types.TEXT_DOCUMENT_SIGNATURE_HELP, types.SignatureHelpOptions(["(", ","], [")"]))
def _signature_help(
    documents: Documents, params: types.SignatureHelpParams
) -> types.SignatureHelp | None:
    cursor = documents.cursor(params.text_document.uri, params.position)
    found = signature_help(cursor) if cursor else None
    if found is None:
        return None
    path = "text_document.signature_help.signature_information.parameter_information"
    by_place = _client_has(f"{path}.label_offset_support")
    signatures = [
        types.SignatureInformation(
            each.label,
            _markdown(each.explanation),
            list(map(types.ParameterInformation, each.places() if by_place else each.parameters)),
            found.argument,  # left out, it is sent as null, and VS Code then marks no parameter
        )
        for each in found.overloads
    ]
    return types.SignatureHelp(signatures, found.best, found.argument)


@_request(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _outline(
    documents: Documents, params: types.DocumentSymbolParams
) -> list[types.DocumentSymbol]:
    def symbol(item: OutlineEntry) -> types.DocumentSymbol:
        return types.DocumentSymbol(
            item.name,
            item.kind,
            documents.range_of(item.whole),
            documents.range_of(item.name_span),
            item.detail,
            children=[symbol(each) for each in item.children],
        )

    return [symbol(each) for each in outline(documents.loaded(params.text_document.uri))]


@_request(types.TEXT_DOCUMENT_DOCUMENT_COLOR)
def _swatches(
    documents: Documents, params: types.DocumentColorParams
) -> list[types.ColorInformation]:
    return [
        types.ColorInformation(documents.range_of(each.span), types.Color(*each.colour))
        for each in colours.swatches(documents.loaded(params.text_document.uri))
    ]


@_request(types.TEXT_DOCUMENT_COLOR_PRESENTATION)
def _picked_colour(
    documents: Documents, params: types.ColorPresentationParams
) -> list[types.ColorPresentation]:
    uri, picked = params.text_document.uri, params.color
    start = documents.offset(uri, params.range.start)
    for swatch in colours.swatches(documents.loaded(uri)):
        if swatch.span.start == start:
            text = colours.rewritten(swatch, (picked.red, picked.green, picked.blue, picked.alpha))
            edit = types.TextEdit(documents.range_of(swatch.span), text)
            return [types.ColorPresentation(text, edit)]
    return []
