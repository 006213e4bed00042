"""What is declared and never used, in any configuration."""

from shadertool.glsl import nodes as n
from shadertool.glsl.check.model import GLOBAL, Overloads
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.glsl.nodes import UserFunction, Variable
from shadertool.lint.context import LintContext
from shadertool.lint.edits import FileEdit, removal
from shadertool.lint.registry import lint
from shadertool.source.diagnostic import Diagnostic


@lint("variable", ["uniform"], severity="note", default=False)
def unused_uniform(context: LintContext, variable: Variable) -> None:
    """A uniform is never used.

    The driver drops it, so `getUniformLocation` gives null. Templates declare uniforms that a
    shader may not need, so this rule is off unless you select it.

    Bad:
        uniform highp float time;
        void main() { gl_FragColor = vec4(1.0); }
    Good:
        void main() { gl_FragColor = vec4(1.0); }
    """
    if not context.is_used(variable) and _is_surely_unused(context, variable.name, variable.at):
        message = f"the uniform `{variable.name}` is never used"
        context.report(variable.at, message, "remove it", _removal(context, variable))


@lint(severity="note", is_local=True)
def unused_variable(context: LintContext) -> None:
    """A variable in a function is never used.

    Either it is a leftover, or another name stands where this one was meant.

    Bad:
        precision highp float;
        void main() { float shade = 0.5; gl_FragColor = vec4(1.0); }
    Good:
        precision highp float;
        void main() { float shade = 0.5; gl_FragColor = vec4(shade); }
    """
    for variable in context.model.variables:
        if variable.uses or variable.storage not in ("local", "const") or variable.depth <= GLOBAL:
            continue
        if context.can_run(variable.at) and _is_surely_unused(context, variable.name, variable.at):
            message = f"the variable `{variable.name}` is never used"
            context.report(variable.at, message, "remove it", _removal(context, variable))


@lint("variable", ["global", "const"], severity="note", default=False, formerly="unused-variable")
def unused_global(context: LintContext, variable: Variable) -> None:
    """A global variable or constant is never used.

    Authors keep spare constants on purpose, so this rule is off unless you select it or
    `unused-variable` by name.

    Bad:
        const highp float PI = 3.14159;
        void main() { gl_FragColor = vec4(1.0); }
    Good:
        const highp float PI = 3.14159;
        void main() { gl_FragColor = vec4(PI); }
    """
    if variable.depth > GLOBAL or context.is_used(variable):
        return
    if _is_surely_unused(context, variable.name, variable.at):
        message = f"the variable `{variable.name}` is never used"
        context.report(variable.at, message, "remove it", _removal(context, variable))


def _removal(context: LintContext, variable: Variable) -> list[FileEdit | None]:
    declaration, declarator = variable.declaration, variable.declarator
    if not (declaration and declarator) or declaration.type.members:
        return []
    if declarator.initializer and context.effects.are_in(declarator.initializer):
        return []
    if len(declaration.declarators) == 1:
        stands_alone = context.stream.before(declaration.first) in (";", "{", "}")
        is_needed = not stands_alone and context.region_map.function_at(variable.at)
        return [] if is_needed else [context.edits.remove((declaration.first, declaration.last))]
    last = n.last_token(declarator.initializer) if declarator.initializer else declarator.name_end
    if declarator is declaration.declarators[0]:
        second = declaration.declarators[1]
        return [context.edits.replace((variable.at, second.at), second.name)]
    return [context.edits.remove((variable.at - 1, last))]


@lint("function", severity="note", default=False)
def unused_function(context: LintContext, function: UserFunction) -> None:
    """A function is never called.

    It still has to compile on every device. Functions in included files are not reported.
    Authors keep spare helpers on purpose, so this rule is off unless you select it.

    Bad:
        precision highp float;
        float twice(float x) { return 2.0 * x; }
        void main() { gl_FragColor = vec4(1.0); }
    Good:
        precision highp float;
        float twice(float x) { return 2.0 * x; }
        void main() { gl_FragColor = vec4(twice(0.5)); }
    """
    node, name = function.definition, function.name
    if function.uses or not node or name == "main":
        return
    overloads = context.model.globals.get(name)
    if isinstance(overloads, Overloads) and any(each.uses for each in overloads.functions.values()):
        return
    if _is_surely_unused(context, name, node.at):
        fix = [context.edits.remove((node.first, node.last))] if function.node is node else []
        context.report(node.at, f"the function `{name}` is never called", "remove it", fix)


def _is_surely_unused(context: LintContext, name: str, at: int) -> bool:
    """Whether a name with no uses in this configuration can have none elsewhere either."""
    is_own = context.is_whole and context.model.stream.in_main(at)
    if not is_own or context.is_switched_off(name):
        return False
    if not context.analysis.code.has_holes:
        return True
    # A script may put a use of it into a hole.
    region = context.region_map.region_at(at)
    end = region.last if region and region.function.node.at != at else None
    return not context.stream.count(UNKNOWN, at, end)


@lint(severity="note", default=False)
def unused_macro(context: LintContext) -> None:
    """A macro is never used or tested.

    Either it is a leftover, or the switch that it was meant for is spelt differently.
    Authors keep spare constants on purpose, so this rule is off unless you select it.

    Bad:
        #define PI 3.14159
        void main() { gl_FragColor = vec4(1.0); }
    Good:
        #define PI 3.14159
        void main() { gl_FragColor = vec4(PI); }
    """
    lexed = context.analysis.code.lexed
    is_alone = not context.analysis.environment.chunks and len(context.analysis.code.pieces) == 1
    if context.is_guessed or not (context.is_whole and is_alone):
        return
    used = context.variant.preprocessor.expander.used
    idle = [each for each in lexed.directives_named("define") if each.subject not in used]
    mentions = lexed.counts({each.subject for each in idle})
    for directive in idle:
        name = directive.subject
        if mentions[name] == 1 and name != "SHADER_NAME":  # debuggers show that one
            message, span = f"the macro `{name}` is never used", lexed.span(directive.subject_at)
            fix = [removal(lexed, directive.first, directive.last)]
            context.add(Diagnostic("", message, span, "remove it"), fix)
