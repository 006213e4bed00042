"""Reads the scripts of a file into its container."""

from collections.abc import Collection

from shadertool.extract.paste import scripts
from shadertool.extract.scripts.shaders import find_shaders
from shadertool.extract.snippet import Container
from shadertool.js import additions
from shadertool.js.script import Script
from shadertool.source.excerpt import Excerpt


def read_script(text: Excerpt, dialect: str, found: Container) -> None:
    """Reads a file that is one script."""
    if text.text[:200].lstrip().startswith(("<?xml", "<!DOCTYPE", "<TS")):
        return  # Qt keeps its translations in .ts files
    script = Script(found.file, scripts.undone(text, dialect, found.pasted), dialect)
    found.application.own.append(script)
    read_scripts(found)


def read_scripts(found: Container, globals_in_use: Collection[str] = ()) -> None:
    """`globals_in_use` are the names that a page's markup mentions."""
    application = found.application
    for script in application.own:
        find_shaders(script, found, globals_in_use)
    if not (found.snippets or "onBeforeCompile" in found.file.text):
        return
    for script in application.own:
        found.context += script.without_comments + "\n"
        found.loose_words.update(additions.supplied_in(script, found.conventions))
        found.compiles_shaders |= bool(script.calls("shaderSource"))
    for script in application.loaded:
        found.placeholders.update(additions.replaced_in(script))
        found.loose_words.update(additions.defined_in(script))
    if application.calls_webgl:
        from shadertool.extract.scripts.deliveries import note_deliveries

        versions = found.facts.versions(found.facts.contexts)
        note_deliveries(found)
        found.webgl_versions = frozenset() if application.is_out_of_steps else versions
