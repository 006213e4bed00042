"""Gives each symbol the name that it had, unless WGSL reserves that or it would be ambiguous."""

from collections.abc import Collection, Iterable, Iterator
from itertools import zip_longest

from shadertool.glsl import nodes as n
from shadertool.glsl.dialects.types import Type
from shadertool.glsl.nodes import UserFunction, Variable
from shadertool.wgsl import tree
from shadertool.wgsl.stage_tree import INTO_TEXTURE, StageTree
from shadertool.wgsl.words import declarable, numbered, type_name, unused

Named = Variable | UserFunction | Type
Names = dict[Named, str]


def symbol_of(item: n.Statement) -> Named:
    """What a statement at the top of the module declares."""
    if isinstance(item, tree.Struct):
        return item.type
    if isinstance(item, tree.Resource):
        return item.variable
    symbol = item.symbol if isinstance(item, n.Function) else tree.declared(item)
    assert symbol
    return symbol


def choose_names(
    stages: list[StageTree], in_helpers: Collection[str], apart: Collection[Named]
) -> Names:
    """The stages may share a name, unless the second one's symbol is in `apart`."""
    calls = (node for stage in stages for node in tree.expressions_in(stage.items))
    builtins = {_builtin_name(node) for node in calls}.union(in_helpers)
    names: Names = {INTO_TEXTURE: INTO_TEXTURE.name}
    for stage in stages:
        earlier, taken = (
            set(names.values()),
            builtins | ({INTO_TEXTURE.name} if stage.is_pass else set()),
        )
        preferred = dict(_preferred_names(stage.items))
        wanted = set(preferred.values())
        # The application knows resources by their names, so those choose first.
        for symbol in sorted(preferred, key=lambda each: getattr(each, "storage", "") != "uniform"):
            name = preferred[symbol]
            if symbol in apart:
                name = unused(f"{name.rstrip('_')}_{stage.stage}", taken | earlier | wanted)
            elif name in taken:
                name = unused(name, taken | wanted)
            taken.add(name)
            names[symbol] = name
    of_module = builtins.union(names.values())
    for stage in stages:
        for function in stage.functions:
            _Scopes(function, names, of_module).resolve()
    return names


def _builtin_name(node: n.Expression) -> str:
    if isinstance(node, n.Ternary):
        return "select"
    return node.name.partition("<")[0] if isinstance(node, n.Call) and not node.callee else ""


def _preferred_names(items: list[n.Statement]) -> Iterator[tuple[Named, str]]:
    """An overload's name says the types of the parameters in which the overloads differ."""
    symbols = list(map(symbol_of, items))
    overloads: dict[str, dict[UserFunction, list[str]]] = {}
    for each in symbols:
        if isinstance(each, UserFunction):
            types = [
                _short_name(p.type)
                for p in each.parameters
                if not p.type.name.startswith("sampler")
            ]
            overloads.setdefault(each.name, {})[each] = types
    for each in symbols:
        suffixes = []
        if isinstance(each, UserFunction):
            columns = zip_longest(*overloads[each.name].values())
            own = overloads[each.name][each]
            suffixes = [
                type for type, column in zip(own, columns, strict=False) if len(set(column)) > 1
            ]
        yield each, declarable("_".join([each.name, *suffixes]))


def _short_name(type: Type) -> str:
    if type.base == "array":
        return f"{_short_name(type.item)}x{type.length}"
    return type_name(type).replace("<bool>", "b").removeprefix("texture_").partition("<")[0]


class _Scopes:
    """Looks up each name of a function as WGSL will, and renames a variable that gets in the way.

    So the passes can move statements and declare variables with no thought for scopes.
    """

    def __init__(self, function: n.Function, names: Names, of_module: set[str]) -> None:
        assert function.symbol
        self._function, self._names = function, names
        self._parameters = function.symbol.parameters
        self._scopes: list[dict[str, Variable]] = []
        declared = filter(None, map(tree.declared, n.substatements(function)))
        own = {each: declarable(each.name or "unused") for each in (*self._parameters, *declared)}
        names |= own.items()
        self._taken = of_module.union(own.values())

    def resolve(self) -> None:
        self._scopes = [{}]
        for each in self._parameters:
            self._declare(each)
        self._statements(tree.body_of(self._function))

    def _statements(self, statements: Iterable[n.Statement | None]) -> None:
        for each in filter(None, statements):
            if isinstance(each, (n.Block, n.Loop)):
                self._scopes.append({})
            if isinstance(each, n.Loop):
                self._statements([each.start])
            labels = filter(None, each.labels) if isinstance(each, tree.Clause) else ()
            for outermost in (*n.expressions_of(each), *labels):
                for node in n.subexpressions(outermost):
                    self._mention(node)
            if variable := tree.declared(each):
                self._use(variable.type.item)
                self._declare(variable)
            elif isinstance(each, n.Block):
                self._statements(each.statements)
            elif isinstance(each, n.If):
                self._statements([each.then, each.otherwise])
            elif isinstance(each, (n.Loop, n.Switch)):
                self._statements([each.body])
            if isinstance(each, (n.Block, n.Loop)):
                self._scopes.pop()

    def _mention(self, node: n.Expression) -> None:
        if node.variable:
            self._use(node.variable)
        elif isinstance(node.callee, (UserFunction, Type)):
            self._use(node.callee.item if isinstance(node.callee, Type) else node.callee)
        elif name := _builtin_name(node):
            self._reveal(name, None, self._scopes)

    def _use(self, symbol: Named) -> None:
        if symbol in self._names:
            self._reveal(self._names[symbol], symbol, self._scopes)

    def _reveal(self, name: str, symbol: Named | None, scopes: list[dict[str, Variable]]) -> None:
        """Renames each variable of this name that stands in front of the symbol."""
        for scope in reversed(scopes):
            if name in scope:
                if scope[name] is symbol:
                    return
                hider = scope.pop(name)
                scope[self._rename(hider)] = hider

    def _declare(self, variable: Variable) -> None:
        scope, name = self._scopes[-1], self._names[variable]
        if name in scope and tree.is_ours(scope[name]) and not tree.is_ours(variable):
            self._reveal(name, None, [scope])
        scope[self._rename(variable) if name in scope else name] = variable

    def _rename(self, variable: Variable) -> str:
        name = self._names[variable] = numbered(self._names[variable], self._taken)
        self._taken.add(name)
        return name
