"""Tells each shader where a script sends it, be that its own script or one that imports it."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial, reduce

from shadertool.errors import InputError
from shadertool.extract.delivery import Delivery
from shadertool.extract.extraction import extract
from shadertool.extract.scripts.deliveries import mention_of
from shadertool.extract.scripts.materials import defines_in
from shadertool.extract.snippet import Container, Snippet
from shadertool.formats.conventions import Conventions
from shadertool.formats.suffixes import format_of
from shadertool.glsl.dialects.types import STAGES, Stage
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.hosts.engine_usage import usage_of
from shadertool.hosts.host import built_in
from shadertool.hosts.options import RAW, Options
from shadertool.hosts.packages import Packages, version_in_address
from shadertool.js.application import specifier_of
from shadertool.js.entries import constant_name, literal_text
from shadertool.js.expression import JsExpression, calls_in
from shadertool.js.members import assignments_in
from shadertool.js.script_files import format_in
from shadertool.js.script_tree import called_name
from shadertool.project.config import shortest
from shadertool.project.deliveries.handovers import Handover, handovers_in
from shadertool.project.surroundings.evidence import Project, is_script, project_around
from shadertool.source.excerpt import Excerpt
from shadertool.source.files import Workspace

# A shader is known by its file, and in a script or a page also by the place of its entry point.
_Key = tuple[str, int]
_Sent = dict[_Key, list[tuple[str, Delivery]]]  # each with the text that is sent
_MOST_HOPS = 3  # from a shader's file to the script that makes its material
_MOST_USERS = 20


class Deliveries:
    """Finds the delivery of each shader in one file."""

    def __init__(self, container: Container, options: Options, packages: Packages) -> None:
        self._container, self._options, self._packages = container, options, packages
        self._path = os.path.abspath(container.file.path)

    @cached_property
    def _project(self) -> Project | None:
        return project_around(self._path, self._options, self._packages.workspace)

    @cached_property
    def _own(self) -> _Sent:
        return _sent_by(self._container) if self._container.has_scripts else {}

    def of(self, snippet: Snippet, asks_users: bool) -> Delivery | None:
        """With `asks_users`, the scripts that import its file are read too."""
        conventions = self._container.conventions
        key = _key_of(snippet.excerpt, conventions)
        sent = self._own.get(key, [])
        for users in self._users() if asks_users and not sent else ():
            for path in users:
                read = partial(_sent_by_file, path, conventions)
                sent += self._packages.workspace.once((_sent_by_file, path), read).get(key, [])
            if sent:
                break
        own = snippet.excerpt.text.strip()
        found = [
            each if text.strip() == own else each._replace(is_exact=False) for text, each in sent
        ]
        return self._with_version(reduce(_agreed, found)) if found else None

    def _users(self) -> Iterator[list[str]]:
        """The scripts and pages that name the file, then those that name these, and so on."""
        level, seen = [self._path], {self._path}
        if not (self._project and self._project.has_scripts):
            return
        for _ in range(_MOST_HOPS):
            naming = (user for each in level for user in self._project.index.naming(each))
            level = [e for e in dict.fromkeys(naming) if e not in seen and is_script(e)][
                :_MOST_USERS
            ]
            seen.update(level)
            yield level

    def _with_version(self, delivery: Delivery) -> Delivery:
        """An engine that is not among the packages may come from a CDN, through some page."""
        host = built_in().get(delivery.host)
        if not (host and host.package) or self._packages.find(host, self._path):
            return delivery
        pages = (each for users in self._users() for each in users if format_of(each) == "html")
        texts = (self._project.index.texts[each] for each in pages if self._project)
        versions = {version_in_address(host.package, each) for each in texts}
        return delivery._replace(version=versions.pop()) if len(versions) == 1 else delivery


def _agreed(one: Delivery, other: Delivery) -> Delivery:
    """What holds for a shader that is sent to two places. It gets the defines of the first."""
    if one.host != other.host:
        return one._replace(is_exact=False, options={}, has_all_options=False)
    names = one.options.keys() | other.options.keys()
    return one._replace(
        is_exact=one.is_exact and other.is_exact,
        options={e: one.option(e) if one.option(e) == other.option(e) else UNKNOWN for e in names},
        has_all_options=one.has_all_options and other.has_all_options,
        has_all_defines=one.has_all_defines and one.defines.keys() >= other.defines.keys(),
    )


def _key_of(text: Excerpt, conventions: Conventions) -> _Key:
    mention = mention_of(text, conventions)
    file, start = (mention.file, mention.entry) if mention else text.span(0, 0)[:2]
    return os.path.abspath(file.path), 0 if format_in(file) == "glsl" else start


def _sent_by_file(path: str, conventions: Conventions, workspace: Workspace) -> _Sent:
    with suppress(InputError):  # it is reported when it is checked itself
        container = extract(workspace.read(path), conventions, workspace)
        if container.has_scripts and not container.application.is_bundle:
            return _sent_by(container)
    return {}


def _sent_by(container: Container) -> _Sent:
    found: _Sent = defaultdict(list)
    for handover in handovers_in(container):
        for stage in STAGES:
            for text, is_altered, value in handover.texts(stage):
                delivery = delivery_by(handover, stage)
                if text.text.strip() == UNKNOWN and called_name(value.node) and value.arguments:
                    text, is_altered = container.facts.flows.text(value.arguments[0]), True
                    delivery = delivery._replace(processor=called_name(value.node))
                delivery = delivery._replace(
                    is_exact=delivery.is_exact and not is_altered,
                    is_unbuilt=specifier_of(value.node).endswith("?raw"),
                )
                found[_key_of(text, container.conventions)].append((text.text, delivery))
    for source in container.facts.sources if container.application.calls_webgl else ():
        key = _key_of(source.text, container.conventions)
        if not key[1] and source.stage and source.is_exact:  # its own strings know of it already
            delivery = Delivery(
                RAW, "shaderSource", _place(source.call), source.stage, False, {}, False
            )
            found[key].append((source.text.text, delivery))
    return found


def _place(call: JsExpression) -> str:
    return f"{shortest(call.span.file.path)}:{call.span.line}"


def delivery_by(handover: Handover, stage: Stage) -> Delivery:
    sink, values, script = handover.sink, handover.values, handover.call.script
    usage, given = usage_of(built_in()[sink.host]), handover.entries(sink.options)
    options = {
        e: constant_name(values, given.known[e].value) for e in usage.options.keys() & given.known
    }
    # A call with no options, such as drei's, makes a material that gets them elsewhere.
    has_all_options = given.is_complete and (bool(sink.options) or sink.offscreen)
    options |= {name: UNKNOWN for name in usage.options if any(assignments_in([script], name))}
    defines, samplers = handover.entries(sink.defines), _samplers(handover)
    is_patched = script.mentions("onBeforeCompile") or script.mentions(f".{stage}Shader.replace")
    uniforms, extensions = handover.uniforms, _extensions(handover)
    declared = "".join(f"uniform sampler2D {each};\n" for each in samplers if each.isidentifier())
    delivery = Delivery(
        host=sink.host,
        taker=sink.name,
        place=_place(handover.call),
        stage=stage,
        is_exact=not is_patched and UNKNOWN not in samplers,
        options=options,
        has_all_options=has_all_options,
        has_all_defines=defines.is_complete and not re.search(r"\.defines\b", script.text),
        uniforms=frozenset(uniforms.known) if uniforms.is_complete else None,
        declarations=declared + sink.declares,
        declarations_when_drawn=declared + sink.declares_when_drawn,
        extensions=extensions,
        has_both_stages=all(map(handover.texts, STAGES)),
        is_offscreen=sink.offscreen,
    )
    return delivery._replace(defines=usage.defines_for(delivery) | defines_in(defines, values))


def _samplers(handover: Handover) -> list[str]:
    """The names of the variables that a shader of GPUComputationRenderer may read."""
    path, values, script = handover.sink.sampler_name, handover.values, handover.call.script
    if not path:
        return []
    variables = [
        run for e in calls_in([script], handover.sink.name) for run in values.calls.runs(e)
    ]
    for call in calls_in([script], "setVariableDependencies"):
        own, listed = [*call.arguments, call, call][:2]
        if handover.makes(own) and (elements := values.elements(listed)) is not None:
            needed = values.of_any(elements)
            if {each.node for each in needed} <= {each.node for each in variables}:
                variables = needed
    names = [
        literal_text(values, each.arguments[int(path)]) for each in variables if each.arguments
    ]
    return list(dict.fromkeys(names))


def _extensions(handover: Handover) -> frozenset[str] | None:
    """None unless we see them all. With a context of its own, a script may ask for any."""
    if not handover.sink.extensions or "gl" in handover.entries("made").known:
        return None
    values, names = handover.values, set()
    for listed in map(handover.at, handover.sink.extensions):
        if isinstance(listed, JsExpression):
            names |= {literal_text(values, each) for each in values.flattened([listed])}
        elif not listed.is_complete:
            return None
    return None if UNKNOWN in names else frozenset(each.lower() for each in names)
