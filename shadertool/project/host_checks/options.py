"""Names that an engine declares only for a material with certain options."""

from collections.abc import Iterator

from shadertool.glsl.preprocess.nesting import conditionals, depth_at
from shadertool.hosts.packages import version_numbers
from shadertool.project.host_checks.hosted import HostedShader
from shadertool.source.diagnostic import Diagnostic

# What gives options to a material that is already made. The engine's own elements make their own.
_SETS_OPTIONS = r"(?:primitive|setValues|assign|<(?!mesh|points|line|sprite|shaderM)\w+Material)\b"


def switched_off(shader: HostedShader) -> Iterator[Diagnostic]:
    for name, option in shader.usage.options.items():
        for at in shader.first_uses(option.declares):
            if _is_off(shader, name):
                hint = f"give the material `{name}: true`"
                yield shader.undeclared(at, f"only for a material with `{name}`", hint)
        for at in shader.first_uses(option.withdraws):
            if shader.delivery and shader.usage.is_on(name, shader.delivery):
                hint = "declare an output, as in `out vec4 colour;`, and write to that"
                yield shader.undeclared(at, f"only for a material without `{name}`", hint)
    for name in sorted(shader.model.assumed & shader.code.words):
        uses = [(piece, at) for piece, at in shader.uses(name) if not depth_at(piece, at)]
        macros = _macros_that_declare(shader, name) if uses else []
        if macros and all(_is_undefined(shader, each) for each in macros):
            (piece, at), macro = uses[0], macros[0]
            message = f"{shader.engine} declares `{name}` only with `{macro}`, which is off here"
            yield Diagnostic("undeclared-name", message, piece.span(at), _way_to(shader, macro))


def second_output(shader: HostedShader) -> Iterator[Diagnostic]:
    """Without some option, the engine has an output of its own at location 0."""
    model, offered = shader.model, shader.environment.wrapping.optional
    if model.stage != "fragment" or shader.code.has_version:
        return
    for name, option in shader.usage.options.items():
        is_declared = any(each in offered for each in option.withdraws)
        for each in model.interface.outputs.values() if is_declared else ():
            if model.own(each.at) and not each.location and _is_off(shader, name):
                message = f"`{each.name}` clashes with the output that {shader.host.title} declares"
                hint = f"set `{name}: THREE.{option.values[0]}`, or write to `gl_FragColor`"
                yield model.stream.diagnostic("mixed-outputs", message, each.at, hint=hint)


def _is_off(shader: HostedShader, option: str) -> bool:
    """Whether the material lacks the option, and no script can give it one later."""
    if not shader.delivery or shader.usage.is_on(option, shader.delivery) is not False:
        return False
    # As in `material.map = a`, `attach="map"`, `material-map={a}` and `<primitive map={a}>`.
    later = rf"""\.{option}\s*=[^=]|["'-]{option}\b|{_SETS_OPTIONS}[^<;]{{0,400}}\b{option}\b"""
    if shader.is_in_a_script(later, option):
        return False
    return not any(_may_be_defined(shader, each) for each in shader.usage.options[option].defines)


def _may_be_defined(shader: HostedShader, macro: str) -> bool:
    untested = rf"(?<!def )(?<!defined\()(?<!defined\( )\b{macro}\b"
    is_given = macro in shader.analysis.default.preprocessor.macros
    return is_given or shader.is_in_a_script(untested, macro)


def _macros_that_declare(shader: HostedShader, name: str) -> list[str]:
    """One of these has to be defined for a chunk to declare the name. Empty if none has to."""
    found = []
    for chunk in (each for each in shader.environment.chunks if name in each.words):
        for declared in (each for each in chunk.declarations if each.name == name):
            heads = [e.head for e in conditionals(chunk) if e.head.first < declared.at < e.stop]
            if not heads or heads[0].name not in ("if", "ifdef"):
                return []
            if "!" in (test := chunk.arguments(heads[0])):
                return []
            found += [each for each in test if each.isidentifier() and each != "defined"]
    return found


def _options_with(shader: HostedShader, macro: str) -> list[str]:
    return [name for name, each in shader.usage.options.items() if macro in each.defines]


def _is_undefined(shader: HostedShader, macro: str) -> bool:
    if since := shader.usage.left_to_scripts.get(macro):
        is_left = version_numbers(shader.version) >= version_numbers(since)
        return is_left and not _may_be_defined(shader, macro)
    options = _options_with(shader, macro)
    return bool(options) and all(_is_off(shader, each) for each in options)


def _way_to(shader: HostedShader, macro: str) -> str:
    if options := _options_with(shader, macro):
        return f"give the material the option `{options[0]}`"
    of_a_map = "; a map has coordinates of its own, such as `vMapUv`" if macro == "USE_UV" else ""
    return f'set `defines = {{ {macro}: "" }}` on the material{of_a_map}'
