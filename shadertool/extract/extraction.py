"""Hands each kind of file to the reader that cuts its snippets out."""

import os

from shadertool.extract.snippet import Container, Snippet
from shadertool.formats.conventions import Conventions
from shadertool.formats.stage_names import stage_by_name
from shadertool.formats.suffixes import is_foreign, split_name, stage_by_suffix, suffix_of
from shadertool.js.script_files import format_in
from shadertool.source.excerpt import Excerpt
from shadertool.source.files import Workspace
from shadertool.source.text import SourceFile


def extract(
    file: SourceFile, conventions: Conventions, workspace: Workspace | None = None
) -> Container:
    """With a workspace, a script's imports and a page's `<script src>` are followed.

    The parsers are imported only when a file needs them, since start-up is most of a hook.
    """
    form, whole = format_in(file) or "glsl", Excerpt.whole(file)
    found = Container(file, conventions, workspace)
    if form == "glsl":
        name = os.path.basename(split_name(file.path)[0])
        label = stage_by_suffix(file.path) or stage_by_name(name)
        found.snippets += [] if is_foreign(file) else [Snippet(found, whole, "file", name, label)]
    elif form == "html":
        from shadertool.extract.html import read_page

        read_page(whole, found)
    elif form == "shadertoy":
        from shadertool.extract.shadertoy import read_export

        read_export(file, found)
    elif form == "component":
        from shadertool.extract.html import read_component

        read_component(whole, found, is_astro=suffix_of(file.path) == "astro")
    elif form == "markdown":
        from shadertool.extract.markdown import read_markdown

        read_markdown(file, found)
    else:
        from shadertool.extract.scripts.reader import read_script

        read_script(whole, form, found)
        for snippet in found.snippets:
            snippet.label = snippet.label or stage_by_suffix(file.path)
    return found
