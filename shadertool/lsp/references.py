"""The protocol's requests for references and for a rename."""

import re
from collections import defaultdict

from lsprotocol import types

from shadertool.errors import ShadertoolError
from shadertool.ide.names import renaming
from shadertool.ide.names.renaming import Renaming, Replacement
from shadertool.ide.names.search import ReferenceSearch, Refusal, place_of, search_for
from shadertool.lsp.documents import Documents
from shadertool.source.files import Workspace
from shadertool.source.spelling import listed

_DOUBTFUL = "doubtful"
_MOST_LISTED = 5


def search_at(documents: Documents, uri: str, position: types.Position) -> ReferenceSearch | None:
    """None if no name of a shader is there, so that the editor asks the page's own language."""
    # A new workspace, since files that no open file depends on are not watched.
    workspace = Workspace(documents.overlay)
    file, offset = workspace.read(documents.entry(uri).path), documents.offset(uri, position)
    line = file.offset(position.line + 1), file.offset(position.line + 2)
    words = re.compile(r"\w+", re.ASCII).finditer(file.text, *line)
    word = next((each for each in words if each.start() <= offset <= each.end()), None)
    if word is None or not word[0].isidentifier():
        return None
    start = word.start()
    cursor = documents.cursor(uri, position)
    if cursor and cursor.word:  # in a string, `\nfloat` does not start with an `n`
        _, start, end = cursor.lexed.span(cursor.written)
        if cursor.word != file.text[start:end] or not cursor.word.isidentifier():
            return None
    span = file.span(start, word.end())
    try:
        search = search_for(span, workspace, documents.configuration, documents.roots)
    except ShadertoolError as error:  # about another file, whose diagnostics the user may not see
        raise Refusal(str(error)) from None
    return search if search.places or place_of(span) in search.mentions else None


def references(documents: Documents, params: types.ReferenceParams) -> list[types.Location] | None:
    search = search_at(documents, params.text_document.uri, params.position)
    if search is None:
        return None
    places = search.places
    if not params.context.include_declaration:
        places = [
            place
            for place in places
            if all(each.role != "declaration" for _, each in search.mentions.get(place, ()))
        ]
    return [documents.location(search.spans[each]) for each in places]


def prepare_rename(documents: Documents, params: types.PrepareRenameParams) -> types.Range | None:
    search = search_at(documents, params.text_document.uri, params.position)
    if search is None:
        return None
    renaming.check_renamable(search)
    return documents.range_of(search.word)


def workspace_edit(documents: Documents, found: Renaming, can_ask: bool) -> types.WorkspaceEdit:
    """An editor that can ask shows the doubtful places in a preview, for the user to tick."""
    edits: dict[str, list[types.TextEdit]] = defaultdict(list)
    for span, text in found.sure:
        edits[documents.uri(span.file.path)].append(types.TextEdit(documents.range_of(span), text))
    if not (can_ask and found.doubtful):
        return types.WorkspaceEdit(dict(edits))
    mixed: dict[str, list[types.TextEdit | types.AnnotatedTextEdit | types.SnippetTextEdit]]
    mixed = defaultdict(list, {uri: [*each] for uri, each in edits.items()})
    for span, text in found.doubtful:
        edit = types.AnnotatedTextEdit(_DOUBTFUL, documents.range_of(span), text)
        mixed[documents.uri(span.file.path)].append(edit)
    changes = [
        types.TextDocumentEdit(
            types.OptionalVersionedTextDocumentIdentifier(uri, documents.versions.get(uri)), each
        )
        for uri, each in mixed.items()
    ]
    annotation = types.ChangeAnnotation("Spelt the same, and may mean the same", True)
    return types.WorkspaceEdit(None, changes, {_DOUBTFUL: annotation})


def warning(found: Renaming, can_ask: bool) -> str:
    """What the user still has to look at."""
    left = [] if can_ask or not found.doubtful else [_left_alone(found.doubtful)]
    return " ".join([*left, *found.notes])


def _left_alone(doubtful: list[Replacement]) -> str:
    places = list(dict.fromkeys(renaming.where(each.span) for each in doubtful))
    return f"Not renamed, though it may mean the same: {listed(places, _MOST_LISTED)}."
