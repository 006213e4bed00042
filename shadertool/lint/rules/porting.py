"""What will be in the way of a port."""

from shadertool.glsl import nodes as n
from shadertool.glsl.dialects.dialect import DIALECTS, ES_100
from shadertool.glsl.dialects.words import KEYWORDS, TARGET_FUNCTIONS, TARGET_KEYWORDS, TARGETS
from shadertool.glsl.nodes import Variable
from shadertool.lint.context import LintContext
from shadertool.lint.edits import FileEdit
from shadertool.lint.registry import lint

_TAKEN = (TARGET_KEYWORDS["330"] | TARGET_KEYWORDS["300es"] | TARGET_FUNCTIONS["330"]) - KEYWORDS


@lint(severity="note", default=False)
def future_name(context: LintContext) -> None:
    """A name is a keyword or a built-in function in later versions of GLSL.

    A port has to rename it. For a uniform or an attribute the application then has to follow.
    `port` says so when it gets there, so this rule is off unless you select it.

    Bad:
        uniform sampler2D texture;
        void main() { gl_FragColor = texture2D(texture, gl_PointCoord); }
    Good:
        uniform sampler2D sprite;
        void main() { gl_FragColor = texture2D(sprite, gl_PointCoord); }
    """
    analysis, model = context.analysis, context.model
    taken = _TAKEN & analysis.code.words
    declared = [(each.at, each.name) for each in model.variables if each.name in taken]
    declared += [(each.node.at, each.name) for each in model.functions if each.name in taken]
    targets = [each for each in TARGETS if model.dialect is not DIALECTS[each]]
    if not declared or model.dialect.is_desktop:
        return
    from shadertool.glsl.clashes import function_clashes, keyword_clashes

    finders = (keyword_clashes, function_clashes)
    clashes = {name for find in finders for target in targets for name in find(analysis, target)}
    declared = [(at, name) for at, name in declared if name in clashes]
    for name, at in {name: at for at, name in sorted(declared, reverse=True)}.items():
        message = f"later versions of GLSL take the name `{name}`, so a port may have to rename it"
        context.report(at, message)


@lint(formerly="native-driver")
def computed_global(context: LintContext) -> None:
    """A global variable starts from a uniform or from another variable.

    GLSL ES allows only constants there. WebGL 1 lets it pass for the sake of old pages, but
    WebGL 2 and many native drivers refuse it. `shadertool port` moves the value into `main`.
    Ignoring `native-driver` silences this rule too.

    Bad:
        precision highp float;
        uniform float gain;
        float doubled = gain * 2.0;
        void main() { gl_FragColor = vec4(doubled); }
    Good:
        precision highp float;
        uniform float gain;
        float doubled;
        void main() { doubled = gain * 2.0; gl_FragColor = vec4(doubled); }
    """
    model = context.model
    if model.dialect is not ES_100:
        return
    computed = [
        each
        for each in context.stored_as["global"]
        if each.declarator and each.declarator.initializer
        if any(used.value is None for used in n.variables_in(each.declarator.initializer))
        if model.own(each.at)
    ]
    if not computed:
        return
    first, *others = computed
    message = (
        f"`{first.name}` starts from a value that is not constant, which only WebGL 1 puts up with"
    )
    related = [(each.at, f"so does `{each.name}`") for each in others[:3]]
    hint, fix = "declare it here, and set it in `main`", _moved_into_main(context, computed)
    context.report(first.at, message, hint, fix, cause="the shader", related=related)


def _moved_into_main(context: LintContext, computed: list[Variable]) -> list[FileEdit | None]:
    """All of them at once, since one may start from another."""
    main, edits = context.model.main, context.edits
    body = main.definition.body if main and main.definition else None
    if not body or computed[-1].at > body.first or len(context.analysis.compiled) > 1:
        return []
    fix, statements = [], ""
    for each in computed:
        assert each.declarator and each.declarator.initializer
        whole = each.at, n.last_token(each.declarator.initializer)
        if not (statement := edits.source(whole)):
            return []
        fix.append(edits.replace(whole, each.name))
        statements += f"{edits.line_break_before(body.first + 1)}{statement};"
    return fix + edits.wrap(body.first, "", statements)
