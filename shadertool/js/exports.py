"""What an import or a `require` stands for, in the module that exports it."""

from __future__ import annotations

from shadertool.js.application import specifier_of
from shadertool.js.expression import JsExpression
from shadertool.js.script import Script
from shadertool.js.script_tree import field, key_of, parts_of, text_of
from shadertool.js.value_search import ValueSearch

_MOST_REEXPORTS = 4


def imported(values: ValueSearch, site: JsExpression) -> list[JsExpression] | None:
    """`site` is the part of an import statement that declares a name.

    A module as a whole is its root. A file that is no script, such as a shader, is the statement.
    """
    statement = next(
        each
        for each in site.script.above(site.node)
        if field(each, "source") or each.type == "program"
    )
    module = values.application.module(site.script, specifier_of(statement))
    name = key_of(field(site.node, "name")) or "default"
    if site.node.type == "namespace_import":
        return [JsExpression(module, module.root)] if module else None
    if module is None:
        return [site.at(statement)] if name == "default" and field(statement, "source") else None
    return exported(values, module, name)


def required(module: Script) -> list[JsExpression]:
    return _assigned(module, "exports", "module") or [JsExpression(module, module.root)]


def exported(
    values: ValueSearch, module: Script, name: str, depth: int = 0
) -> list[JsExpression] | None:
    root = JsExpression(module, module.root)
    passed_on = []
    for statement in parts_of(module.root):
        if statement.type != "export_statement":
            continue
        declaration = field(statement, "value") or field(statement, "declaration")
        if any(each.type == "default" for each in statement.children):
            if name == "default" and declaration:
                return [root.at(declaration)]
        elif declaration:
            if name in module.text[declaration.start_byte : declaration.end_byte]:
                writes = values.writes_in(root, name)
                if any(
                    statement.start_byte < w.name.end_byte <= statement.end_byte for w in writes
                ):
                    return values.written(writes, root)
        elif clause := next((e for e in parts_of(statement) if e.type == "export_clause"), None):
            for each in parts_of(clause):
                local = field(each, "name")
                if local and key_of(field(each, "alias") or local) == name:
                    if not field(statement, "source"):
                        return [root.at(local)]
                    return _passed_on(values, root.at(statement), key_of(local), depth)
        elif len(parts_of(statement)) == 1 and name != "default":  # `export * from`
            passed_on.append(root.at(statement))
    for each_module in passed_on:
        if found := _passed_on(values, each_module, name, depth):
            return found
    if name == "default":
        return _assigned(module, "exports", "module")
    return _assigned(module, name, "exports", "module.exports")


def _passed_on(
    values: ValueSearch, statement: JsExpression, name: str, depth: int
) -> list[JsExpression] | None:
    if depth >= _MOST_REEXPORTS or not values.spend():
        return None
    module = values.application.module(statement.script, specifier_of(statement.node))
    if module is None:
        return [statement] if name == "default" else None
    if name not in module.text and "*" not in module.text:
        return None
    return exported(values, module, name, depth + 1)


def _assigned(module: Script, name: str, *owners: str) -> list[JsExpression] | None:
    """CommonJS: the values of `owner.name = value`."""
    found = []
    for word in module.words(name):
        member = module.parent(word)
        assignment = module.parent(member)
        if assignment and assignment.type == "assignment_expression":
            is_export = text_of(field(member, "object")) in owners
            if is_export and field(assignment, "left") == member:
                found.append(JsExpression(module, assignment))
    return found or None
