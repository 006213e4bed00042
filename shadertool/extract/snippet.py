"""The snippets of GLSL in one file, and what the rest of the file says about them."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Literal

from shadertool.formats.conventions import Conventions
from shadertool.glsl.dialects.types import Stage
from shadertool.source.diagnostic import Diagnostic
from shadertool.source.excerpt import Excerpt
from shadertool.source.files import Workspace
from shadertool.source.text import SourceFile, Span

if TYPE_CHECKING:
    from shadertool.extract.delivery import Delivery
    from shadertool.extract.tabs import Tab
    from shadertool.js.application import Application
    from shadertool.js.expression import JsExpression
    from shadertool.js.facts import Facts
    from shadertool.js.values import Values


class Snippet:
    """One shader, or one piece of GLSL."""

    def __init__(
        self,
        container: Container,
        excerpt: Excerpt,
        kind: Literal["file", "script", "string", "fence"],
        name: str = "",
        label: Stage | None = None,
        tab: Tab | None = None,
    ) -> None:
        self.container, self.file = container, container.file
        self.excerpt, self.kind, self.name = excerpt, kind, name
        self.label = label  # the stage according to its suffix, type or name
        self.label_span: Span | None = None  # the word in a script's `type`
        self.is_spliced = False  # known to be spliced into something else
        self.constructor = ""  # the class that it is handed to
        self.defines: dict[str, str] = {}
        self.delivery: Delivery | None = None
        # If it is an engine's shader that a script patches: the place that stands for that text.
        self.patched: Span | None = None
        self.tab = tab  # its place in a Shadertoy project
        self.expression: JsExpression | None = None  # of a string
        # What is put in front of it on its way to `shaderSource`. None if that is not certain.
        self.prefix: str | None = None

    def is_imported(self, span: Span) -> bool:
        """Whether the place is in text that its script takes from another file."""
        if self.kind != "string" or span.file is self.file:
            return False
        return span.file in self._files

    def is_the_engines(self, span: Span) -> bool:
        """Whether the place stands for text of the engine's shader that this one is a patch of."""
        own = self.patched
        return own is not None and span.file is own.file and own.start <= span.start <= own.end

    @property
    def is_delivered_exactly(self) -> bool:
        return self.delivery is not None and self.delivery.is_exact

    @cached_property
    def whole_numbers(self) -> set[Span]:
        """The places where its script prints one into the text."""
        printed = (each for each in self.excerpt.segments if each.escape is None)
        numbers = (each for each in printed if each.text.lstrip("-").isdigit())
        return {each.origin.span(each.start, each.end) for each in numbers}

    @cached_property
    def _files(self) -> set[SourceFile]:
        return {each.origin.span(each.start, each.end).file for each in self.excerpt.segments}

    def stands_by(self, diagnostic: Diagnostic) -> bool:
        """False for a remark on imported text, and for what one tab leaves unused in Common."""
        if self.is_imported(diagnostic.span) or self.is_the_engines(diagnostic.span):
            return diagnostic.severity == "error"
        if self.tab is None or not diagnostic.rule.startswith("unused-"):
            return True
        return not self.tab.is_in_common(diagnostic.span)

    def located(self, diagnostic: Diagnostic) -> Diagnostic:
        return self.tab.located(diagnostic) if self.tab else diagnostic

    def stage(self, by_code: Stage | None) -> Stage | None:
        """A file's suffix is the user's word; other labels are only names, and code beats them."""
        if self.kind == "file" and not self.file.path.lower().endswith(".glsl"):
            return self.label or by_code
        return by_code or self.label


class Container:
    """All the GLSL in one file."""

    def __init__(
        self, file: SourceFile, conventions: Conventions, workspace: Workspace | None = None
    ) -> None:
        self.file = file
        self.conventions = conventions  # that it was read by
        self.workspace = workspace  # through which its scripts reach other files
        self.snippets: list[Snippet] = []
        self.pairs: list[tuple[Snippet, Snippet]] = []  # that the code spells out
        self.pasted: list[Diagnostic] = []  # in the page or script itself
        self.diagnostics: list[Diagnostic] = []  # other faults of the page
        self.context = ""  # script addresses, and scripts without comments: engines show in these
        self.loads_scripts = False  # whether a page has a `<script src>`, which may be an engine
        self.compiles_shaders = False  # whether its own script calls `shaderSource`
        self.webgl_versions: frozenset[int] = frozenset()  # that its scripts ask for, if known
        self.loose_words: set[str] = set()  # of GLSL that a script may add
        self.placeholders: set[str] = set()  # what a script replaces
        # Text that goes into a shader and has other uses too, so a change there may break those.
        self.shared: list[Span] = []
        self._in_context: dict[str, int] = {}

    def find_in_context(self, text: str) -> int:
        """As `str.find`. Each shader asks the same, and a bundle is long."""
        if text not in self._in_context:
            self._in_context[text] = self.context.find(text)
        return self._in_context[text]

    @property
    def has_scripts(self) -> bool:
        if "application" not in vars(self):
            return False  # and the parser need not be imported
        return bool(self.application.own or self.application.addresses)

    @cached_property
    def application(self) -> Application:
        """Its scripts, and those that run with them."""
        from shadertool.js.application import Application

        return Application(self.file, self.workspace)

    @cached_property
    def values(self) -> Values:
        from shadertool.js.values import Values

        return Values(self.application)

    @cached_property
    def facts(self) -> Facts:
        """What those scripts ask of WebGL."""
        from shadertool.js.facts import Facts

        return Facts(self.values, self.conventions)

    @cached_property
    def mentions_version(self) -> bool:
        """Whether a script has a `#version` line, which it may put in front of any shader."""
        return "#version" in self.context

    @cached_property
    def mentions_webgl2(self) -> bool:
        if self.webgl_versions:
            return 2 in self.webgl_versions
        return "#version 300" in self.context or "webgl2" in self.context
