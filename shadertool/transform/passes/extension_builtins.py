"""What an extension of WebGL's adds, where the target does not have it."""

from collections.abc import Iterator

from shadertool.errors import ShaderError
from shadertool.glsl import nodes as n
from shadertool.glsl.dialects import builtins, newer_builtins
from shadertool.glsl.dialects.builtins import Signature
from shadertool.glsl.dialects.dialect import DIALECTS
from shadertool.glsl.variants import Variant
from shadertool.source.text import Edit
from shadertool.transform.placing import below_declarations, first_use, whole_lines
from shadertool.transform.working_copy import WorkingCopy

_DRAW_ID = "gl_DrawID"
# These add only keywords and layout qualifiers, which 330 does not have.
_WORDS = {
    "sample": newer_builtins.MULTISAMPLE,
    "num_views": newer_builtins.MULTIVIEW,
    **dict.fromkeys(
        ("depth_any", "depth_greater", "depth_less", "depth_unchanged"),
        newer_builtins.CONSERVATIVE_DEPTH,
    ),
}


def refuse_missing_extensions(copy: WorkingCopy) -> Iterator[Edit]:
    """Raises ShaderError."""
    target = DIALECTS[copy.target]
    for variant in copy.variants:
        for at, extension in _uses(variant):
            word = variant.model.tokens[at]
            if extension in builtins.EXTENSIONS or word in (_DRAW_ID, *target.variables):
                continue
            span = variant.stream.span(at)
            raise ShaderError(
                f"`{word}` on line {span.line} comes from {extension},"
                f" and {target.title} has nothing that it can be rewritten to"
            )
    return iter(())


def _uses(variant: Variant) -> Iterator[tuple[int, str]]:
    """Each token that needs an extension, with that extension."""
    model = variant.model
    enabled = {name for _, name, is_on in variant.stream.extensions if is_on}
    if model.dialect.is_desktop or enabled <= builtins.EXTENSIONS.keys():
        return
    for name, variable in model.builtins.items():
        if variable.uses and (extension := model.dialect.variables[name].extension):
            yield variable.uses[0], extension
    for call in model.builtin_calls:
        callee = call.callee
        if isinstance(callee, Signature) and callee.extension:
            yield call.at, callee.extension
    for node in model.tree:
        if isinstance(node, n.Declaration | n.DefaultLayout):
            for at, word in [*node.type.qualifiers, *((e.at, e.name) for e in node.type.layout)]:
                if word in _WORDS:
                    yield at, _WORDS[word]


def replace_draw_id(copy: WorkingCopy) -> Iterator[Edit]:
    """OpenGL 3.3 does not count the draws of one call, so the application has to."""
    if _DRAW_ID not in copy.lexed.words:
        return
    name = copy.replacements[_DRAW_ID] = copy.namer.fresh("drawID")
    at = below_declarations(copy, first_use(copy, [_DRAW_ID]))
    yield whole_lines(copy, at, copy.render("draw_id.glsl", name=name))
    yield from copy.lexed.respelling({_DRAW_ID: name})
    copy.notes.append(f"`{_DRAW_ID}` is now the uniform `{name}`; set it before each draw")
