"""Lets the check of one shader carry on from where that of another stood."""

from shadertool.glsl.check.context import Context
from shadertool.glsl.check.model import GLOBAL, Model, Overloads, Routine, Variable

_SET_BY_THE_CALLER = ("tree", "texts", "types")


def copy_progress(source: Context, target: Context, length: int) -> None:
    """`source` has checked so many tokens, which `target` starts with too, and no blocks.

    Later code cannot touch a local variable, so only what is global is duplicated.
    """
    model = target.model
    for name, table in vars(source.model).items():
        if isinstance(table, list) and name not in _SET_BY_THE_CALLER:
            getattr(model, name).extend(table)
        elif isinstance(table, (dict, set)):
            getattr(model, name).update(table)
    model.types[:length] = source.types[:length]
    variables, routines = _duplicate_variables(model), _duplicate_routines(model)
    for name, symbol in source.visible.items():
        if type(symbol) is Variable:
            target.visible[name] = variables[symbol]
        elif type(symbol) is Overloads:
            target.visible[name] = overloads = Overloads(symbol.at, symbol.depth)
            overloads.routines = {key: routines[each] for key, each in symbol.routines.items()}
        else:
            target.visible[name] = symbol
    model.main = source.model.main and routines[source.model.main]
    target.depth, target.precisions = source.depth, source.precisions
    target.row_major, target.said = source.row_major, source.said.copy()
    target.whole_numbers = source.whole_numbers.copy()
    target.second_sources = {variables[each] for each in source.second_sources}


def _duplicate_variables(model: Model) -> dict[Variable, Variable]:
    """Returns the new one for each old one."""
    outer = [each for each in model.variables if each.depth <= GLOBAL]
    fresh = {each: each.duplicate() for each in (*outer, *model.builtins.values())}
    for variable in fresh.values():
        model.names.update(dict.fromkeys(variable.uses, variable))
    model.variables = list(map(fresh.get, model.variables, model.variables))
    model.builtins = {name: fresh[each] for name, each in model.builtins.items()}
    return fresh


def _duplicate_routines(model: Model) -> dict[Routine, Routine]:
    fresh = {r: Routine(r.name, r.result, r.parameters, r.node) for r in model.routines}
    for old, new in fresh.items():
        new.definition, new.uses = old.definition, old.uses.copy()
        new.calls = [(call, fresh[callee]) for call, callee in old.calls]
        model.callees.update(dict.fromkeys(model.callees.keys() & new.uses, new))
    model.routines = list(fresh.values())
    return fresh
