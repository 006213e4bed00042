"""Chooses the checks that the evidence about a shader allows."""

from shadertool.glsl.diagnose import as_doubtful_warning
from shadertool.glsl.dialects.words import UNKNOWN
from shadertool.project.builds import unexpanded_directives
from shadertool.project.host_checks import chunks, directives, names, options
from shadertool.project.host_checks.hosted import HostedShader
from shadertool.source.diagnostic import Diagnostic

# With one of these in a script, an engine may be kept from WebGL 2.
_WEBGL_1_SWITCHES = ("WebGL1Renderer", "PREFER_ENV", "preferWebGLVersion", "setAttributes")
_CALL_IT = "void main() { mainImage(gl_FragColor, gl_FragCoord.xy); }"


def diagnostics_in_its_engine(shader: HostedShader) -> tuple[Diagnostic, ...]:
    """The compiler's diagnostics in the engine's terms, and what only the engine refuses."""
    environment, is_exact = shader.environment, shader.snippet.is_delivered_exactly
    found = [_explained(shader, e) for e in shader.analysis.diagnostics if _holds(shader, e)]
    found += [*names.removed(shader), *names.removed_inputs(shader), *names.used_early(shader)]
    found += chunks.missing_in_branches(shader)
    is_wrapped = environment.entry not in ("", "main") and environment.wrapping.epilogue
    if is_exact or (not shader.delivery and (is_wrapped or environment.sure_host)):
        found += names.declared_again(shader)
    if is_exact:
        found += unexpanded_directives(shader.snippet, shader.code, shader.host, shader.packages)
        found += [*directives.extensions(shader), *directives.older_version(shader)]
    if not shader.analysis.is_whole:
        return tuple(found)  # what cannot be seen may declare anything
    if is_exact:
        found += options.switched_off(shader)
    if all(each.severity != "error" for each in found):
        found += [*chunks.errors(shader), *(options.second_output(shader) if is_exact else ())]
    return tuple(found)


def _holds(shader: HostedShader, diagnostic: Diagnostic) -> bool:
    delivery, (file, start, end) = shader.delivery, diagnostic.span
    if diagnostic.rule == "bad-selector" and shader.host.declares_uniforms:
        listed = delivery and delivery.uniforms  # one may stand for a choice of channels
        return listed is not None and file.text[start:end] not in listed
    if diagnostic.rule == "bad-selector" and shader.snippet.patched:
        name = file.text[start:end]  # a setting of the material may add it to the engine's struct
        return len(name) < 3 or not any(name in each.words for each in shader.environment.chunks)
    if diagnostic.rule == "reserved-name" and shader.host.renames_uniforms:
        name, listed = file.text[start:end], delivery and delivery.uniforms
        return name not in (shader.model.interface.uniforms if listed is None else listed)
    if diagnostic.subject in shader.environment.withheld:
        return not any(shader.is_in_a_script(each, each) for each in _WEBGL_1_SWITCHES)
    if not delivery or diagnostic.rule != "redefinition":
        return True
    # A define whose value is not known may be `false`, and then it is left out.
    unsure = {name for name, value in delivery.defines.items() if value == UNKNOWN}
    return not delivery.is_guessed and unsure.isdisjoint(shader.code.words)


def _explained(shader: HostedShader, diagnostic: Diagnostic) -> Diagnostic:
    if shader.snippet.is_the_engines(diagnostic.span):
        hint = f"this is in the shader of {shader.engine} itself, as the patch leaves it"
        return diagnostic._replace(hint=hint, fix=None, related=())
    if diagnostic.severity == "error" and shader.is_for_some_lights(diagnostic.span):
        message = f"{diagnostic.message} (in a scene with such a light)"
        return as_doubtful_warning(diagnostic._replace(message=message))
    if diagnostic.rule == "undeclared-name" and diagnostic.severity == "error":
        return names.if_removed(shader, diagnostic.subject) or diagnostic
    if diagnostic.rule == "missing-main" and "mainImage" in shader.code.words:
        return diagnostic._replace(hint=f"nothing calls `mainImage` here; add `{_CALL_IT}`")
    return diagnostic
