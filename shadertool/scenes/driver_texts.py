"""The text that a driver gets for each stage of a program, or of its port."""

from shadertool.glsl.analysis import analyse_text
from shadertool.glsl.dialects.builtins import MULTI_DRAW
from shadertool.glsl.dialects.dialect import ES_300
from shadertool.glsl.preprocess.branches import Overrides
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.project.completeness import require_all_of_it
from shadertool.project.flatten import flatten
from shadertool.project.program import Program, Shader
from shadertool.rendering.original import as_in_a_browser
from shadertool.source.text import Edit, apply_edits, next_line_start
from shadertool.transform.pipeline import PortedShader


def version_of(shader: Shader) -> str:
    """What follows `#version` when it is drawn, whether or not it has that line itself."""
    if shader.code.has_version:
        return shader.code.version
    return shader.environment.dialect.version.removesuffix(" core")


def original_texts(program: Program, overrides: Overrides) -> list[str]:
    """Each stage's original. No pass has a part in these, so an error in one cannot hide itself."""
    variants = {}
    for shader in program.shaders:
        if shader.analysis.dialect:
            require_all_of_it(shader)
            variant = shader.analysis.variant(overrides)
            if not variant.stream.recovered:
                variants[shader] = variant
    spelt = dict(zip(variants, as_in_a_browser(list(variants.values())), strict=True))
    return [spelt.get(shader) or _as_written(shader, overrides) for shader in program.shaders]


def port_texts(ports: list[PortedShader], overrides: Overrides) -> list[str]:
    return [
        configured_text(port, overrides)
        if _needs_no_browser(port)
        else _as_in_webgl2(port, overrides)
        for port in ports
    ]


def configured_text(port: PortedShader, overrides: Overrides) -> str:
    """The port under these defines, for a native compiler."""
    renamed = {port.spellings.get(name, name): value for name, value in overrides.items()}
    return _with_overrides(_as_one_draw(port), renamed)


def _needs_no_browser(port: PortedShader) -> bool:
    """False for ES 3.00 that no pass has touched, which relies on WebGL 2 to zero its variables."""
    return port.is_rewritten or port.origin.analysis.dialect is not ES_300


def _as_in_webgl2(port: PortedShader, overrides: Overrides) -> str:
    return as_in_a_browser([analyse_text(port.text, port.origin.stage).variant(overrides)])[0]


def _as_one_draw(port: PortedShader) -> str:
    """The port with 0 for `gl_DrawID`, which only browsers have, and for its replacement."""
    text = port.text
    if MULTI_DRAW not in text and "gl_DrawID" not in port.spellings:
        return text
    lexed = Lexed.of_text(text)
    draw_id = port.spellings.get("gl_DrawID", "gl_DrawID")
    spellings = {draw_id: "0", MULTI_DRAW: "SHADERTOOL_MULTI_DRAW"}
    edits = lexed.respelling(spellings, unless_after=("int", "extension"))
    for each in lexed.directives_named("extension"):
        if each.subject == MULTI_DRAW:
            edits.append(
                lexed.replacing(each.first, each.last, f"#define {spellings[MULTI_DRAW]} 1")
            )
    return apply_edits(text, edits)


def _as_written(shader: Shader, overrides: Overrides) -> str:
    """The text as it is, for what the driver may read and we do not."""
    text = flatten(shader).excerpt.text.lstrip()
    if not shader.code.lexed.version:
        text = f"#version {version_of(shader)}\n{text}"
    return _with_overrides(text, overrides)


def _with_overrides(text: str, overrides: Overrides) -> str:
    """The text with these macros set after `#version`, and without its own definitions of them."""
    if not overrides:
        return text
    lexed = Lexed.of_text(text)
    defines = "".join(
        f"#define {name} {value}\n" for name, value in overrides.items() if value is not None
    )
    own = [each for each in lexed.directives_named("define") if each.subject in overrides]
    edits = [lexed.replacing(each.first, each.last, "") for each in own]
    for version in lexed.directives_named("version"):
        below = next_line_start(lexed.code, lexed.ends[version.last])
        edits.append(Edit(below, below, defines))
    return apply_edits(text, edits)
