"""The variables and properties that hold an extension, and what the page does with them."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import dataclass
from dataclasses import field as default

from shadertool.js.expression import JsExpression, words_in
from shadertool.js.script_tree import (
    FUNCTIONS,
    NOTHING,
    encloses,
    field,
    text_of,
)
from shadertool.migration.editing import STATEMENT_LISTS
from shadertool.migration.evidence import Draft
from shadertool.migration.scripts.guards import is_tested

_BRANCHES = ("ternary_expression", "binary_expression", *FUNCTIONS)
FIELDS = ("field_definition", "public_field_definition")


@dataclass
class Holder:
    """One variable or property, together with those that it is copied to."""

    declarators: list[JsExpression] = default(default_factory=list)
    assignments: list[JsExpression] = default(default_factory=list)
    reads: list[JsExpression] = default(default_factory=list)
    copies: list[JsExpression] = default(default_factory=list)  # reads that only fill another
    is_public: bool = False  # whether code that we do not see may read it

    @property
    def _fills(self) -> list[JsExpression]:
        return [each for each in [*self.declarators, *self.assignments] if _value_of(each)]

    def holds_only(self, requests: Container[JsExpression]) -> bool:
        return all(_value_of(e) in requests or _value_of(e) in self.copies for e in self._fills)

    def sure_tests(self) -> list[JsExpression]:
        """The tests that come after it has been set. Another may ask "is it set yet?"."""
        tests = [each for each in self.reads if is_tested(each.script, each.node)]
        return [each for each in tests if any(_runs_before(fill, each) for fill in self._fills)]

    def is_only_tested(self, moved: Container[JsExpression]) -> bool:
        """Whether the page only tests it, apart from the `moved` reads, which now name `gl`."""
        uses = [*(each for each in self.reads if each not in moved), *self.assignments]
        return not self.is_public and all(is_tested(each.script, each.node) for each in uses)


def holder_of(draft: Draft, value: JsExpression) -> Holder | None:
    """The variable or property that the value is stored in. None if it is not simply stored."""
    if (first := _target_of(value)) is None:
        return None
    holder, targets, seen = Holder(), [first], set[JsExpression]()
    for target in targets:
        mentions = [each for each in _mentions(draft, target) if each not in seen]
        seen.update(mentions)
        reads = [each for each in mentions if not _note_write(holder, each)]
        # A property that nothing reads by its name may be read under a computed one.
        holder.is_public |= bool(mentions) and target.node.type == "member_expression" and not reads
        for read in reads:
            copy = _target_of(read)
            (holder.copies if copy else holder.reads).append(read)
            targets += filter(None, [copy])
    holder.is_public |= any(map(_is_exported, holder.declarators))
    return holder


def _note_write(holder: Holder, mention: JsExpression) -> bool:
    parent = mention.script.parent(mention.node) or mention.node
    is_named = mention.node in (field(parent, "name"), field(parent, "property"))
    if parent.type in ("variable_declarator", *FIELDS) and is_named:
        holder.declarators.append(mention.at(parent))
    elif parent.type == "assignment_expression" and field(parent, "left") == mention.node:
        holder.assignments.append(mention.at(parent))
    else:
        return False
    return True


def _target_of(value: JsExpression) -> JsExpression | None:
    site = value.script.parent(value.node)
    if site is None or site.type not in ("variable_declarator", "assignment_expression"):
        return None
    target = field(site, "name") or field(site, "left")
    is_plain = target is not None and target.type in ("identifier", "member_expression")
    return value.at(target) if target and is_plain else None


def _mentions(draft: Draft, target: JsExpression) -> Iterator[JsExpression]:
    application = draft.values.application
    if owner := field(target.node, "object"):
        for word in words_in(application.scripts, text_of(field(target.node, "property"))):
            parent = word.script.parent(word.node)
            other = field(parent, "object") if field(parent, "property") == word.node else None
            if parent is None or other is None:
                yield from [word] if word.node.type != "identifier" else []
            elif not draft.origins.properties.are_apart(target.at(owner), word.at(other)):
                yield word.at(parent)
        return
    name, own = text_of(target.node), target.script
    scope = application.scopes(own).scope_of(target.node)
    yield from map(target.at, application.scopes(own).mentions(name, scope))
    if scope == own.root and not own.is_module:
        for script in application.scripts:
            scopes = application.scopes(script)
            is_private = script.is_module and name in scopes.declared_in(script.root)
            if script is not own and not is_private:
                yield from (JsExpression(script, e) for e in scopes.mentions(name, script.root))


def _value_of(write: JsExpression) -> JsExpression | None:
    """The value that is stored. It is None for a bare declaration, and for `null`."""
    node = field(write.node, "value") or field(write.node, "right")
    return write.at(node) if node and node.type not in NOTHING else None


def _is_exported(declarator: JsExpression) -> bool:
    statement = declarator.script.grandparent(declarator.node)
    return statement is not None and statement.type == "export_statement"


def _runs_before(write: JsExpression, test: JsExpression) -> bool:
    """Whether the test can only be reached through the write."""
    for each in write.script.above(write.node):
        if each.type in STATEMENT_LISTS:
            if write.script is test.script and encloses(each, test.node):
                is_later = write.node.end_byte <= test.node.start_byte
                return is_later or write.node.type == "variable_declarator"
            return each.type == "program" or _is_set_on_construction(write, write.at(each))
        condition = field(each, "condition") if each.type == "if_statement" else None
        if each.type in _BRANCHES or (condition and not encloses(condition, write.node)):
            return False
    return False


def _is_set_on_construction(write: JsExpression, body: JsExpression) -> bool:
    name = text_of(field(body.script.parent(body.node), "name"))
    is_constructor = name == "constructor" or name[:1].isupper()
    return is_constructor and text_of(field(field(write.node, "left"), "object")) == "this"
