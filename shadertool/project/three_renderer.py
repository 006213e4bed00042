"""What three.js's renderer adds to a material's picture: tone mapping, colour space and lights."""

import re
from dataclasses import replace

from shadertool.extract.snippet import Snippet
from shadertool.glsl.code import Code
from shadertool.glsl.preprocess.lexer import Lexed
from shadertool.hosts.chunks import Chunks
from shadertool.hosts.host import Host
from shadertool.hosts.options import Options
from shadertool.hosts.packages import Packages, version_numbers
from shadertool.project.surroundings.evidence import project_around

_TONE_WORDS = frozenset(("tonemapping_fragment", "toneMapping", "TONE_MAPPING"))
_OUTPUT_WORDS = frozenset(("colorspace_fragment", "encodings_fragment", "linearToOutputTexel"))
_PLAIN_TONE = "vec3 toneMapping(vec3 color) { return color; }"
_PLAIN_OUTPUT = "vec4 linearToOutputTexel(vec4 color) { return color; }"
_SRGB_OUTPUT = """vec4 linearToOutputTexel(vec4 color) {
    vec3 curved = 1.055 * pow(max(color.rgb, 0.0), vec3(0.41666)) - 0.055;
    return vec4(mix(curved, 12.92 * color.rgb, step(color.rgb, vec3(0.0031308))), color.a);
}"""
_NO_TONE, _SRGB = "NoToneMapping", ("SRGBColorSpace", "sRGBEncoding")
_LINEAR = ("LinearSRGBColorSpace", "LinearEncoding", "NoColorSpace")
_EXPOSURE, _EXPOSURE_UNIFORM = "TONE_MAPPING_EXPOSURE", "uniform float toneMappingExposure;"
_FIBER = "@react-three/fiber"


def as_the_renderer_draws(
    snippet: Snippet, code: Code, host: Host, options: Options, packages: Packages
) -> tuple[Host, Options]:
    """A define such as `TONE_MAPPING` or `OUTPUT_COLOR_SPACE` overrules the project's scripts.

    What cannot be drawn as three.js would is left as a name that the application has to give.
    """
    delivery, defines, optional = snippet.delivery, dict(options.defines), host.fragment.optional
    if delivery and delivery.is_exact and delivery.option("lights") == "false":
        dark = {name: [0.0] for name in host.drawing.values if name.lower().endswith("color")}
        host = replace(host, drawing=replace(host.drawing, values=host.drawing.values | dark))
    if code.words.isdisjoint(_TONE_WORDS | _OUTPUT_WORDS):
        return host, options
    renderer, values = _Renderer(snippet, host, options, packages), host.drawing.values
    tone = defines.pop("TONE_MAPPING", None) or renderer.tone_mapping()
    if tone != _NO_TONE and not code.words.isdisjoint(_TONE_WORDS):
        optional = _with_tone_mapping(optional, tone, renderer.tone_functions())
        defines["TONE_MAPPING"] = ""
        exposure = "" if _EXPOSURE in defines else renderer.exposure()
        if exposure:
            values = values | {"toneMappingExposure": [float(exposure)]}
        else:
            given = f"\n#define toneMappingExposure float({_EXPOSURE})\n"
            optional = optional.replace(_EXPOSURE_UNIFORM, given)
    space = defines.pop("OUTPUT_COLOR_SPACE", None) or renderer.colour_space()
    output = _SRGB_OUTPUT if space in _SRGB else _calling("OUTPUT_COLOR_SPACE", _PLAIN_OUTPUT)
    prelude = host.fragment.prelude.replace(
        _PLAIN_OUTPUT, _PLAIN_OUTPUT if space in _LINEAR else output
    )
    host = replace(
        host,
        fragment=replace(host.fragment, prelude=prelude, optional=optional),
        drawing=replace(host.drawing, values=values),
        supplies=[*host.supplies, "OUTPUT_COLOR_SPACE", "TONE_MAPPING_FUNCTION", _EXPOSURE],
    )
    return host, options._replace(defines=defines)


def _calling(name: str, plain: str) -> str:
    return plain.replace("return color", f"return {name}(color)")


def _with_tone_mapping(optional: str, name: str, functions: Lexed | None) -> str:
    known = functions.words - {"CustomToneMapping"} if functions else frozenset()
    found = next((each for each in (name, f"Optimized{name}") if each in known), None)
    if not (functions and found):
        return optional.replace(_PLAIN_TONE, _calling("TONE_MAPPING_FUNCTION", _PLAIN_TONE))
    without_exposure = optional.replace(_EXPOSURE_UNIFORM, "")
    text = functions.code.replace("saturate", "saturateTone")  # <common> may define it, but later
    return without_exposure.replace(_PLAIN_TONE, f"{text}\n{_calling(found, _PLAIN_TONE)}")


class _Renderer:
    """Its settings, as the project's scripts give them. One that is not certain is ""."""

    def __init__(self, snippet: Snippet, host: Host, options: Options, packages: Packages) -> None:
        path, self._delivery = snippet.file.path, snippet.delivery
        self._version = packages.version_for(host, snippet)
        self._chunks = Chunks(host, packages, path, self._version)
        self._project = project_around(path, options, packages.workspace)
        self._has_fiber = _FIBER in packages.listed(path)

    def _setting(self, names: tuple[str, ...], value: str, default: str) -> str:
        found = {
            each.strip().removeprefix("THREE.")
            for name in names
            for script in (self._project.scripts_having(name) if self._project else ())
            for each in re.findall(rf"\b{name}\s*(?:=(?!=)|:)[\s{{]*([^;,}})\r\n]+)", script.code)
        }
        chosen = "" if len(found) > 1 else found.pop() if found else default
        return chosen if re.fullmatch(value, chosen) else ""

    def _canvas_has(self, flag: str) -> bool:
        pattern = rf"<Canvas\b[^>]*\s{flag}[\s>]"
        return bool(self._project and self._project.script_matching(pattern, "Canvas"))

    def tone_functions(self) -> Lexed | None:
        return self._chunks.named("tonemapping_pars_fragment")

    def tone_mapping(self) -> str:
        delivery = self._delivery
        if delivery and (
            delivery.is_offscreen
            or (delivery.option("toneMapped") == "false" and "toneMapped" in delivery.options)
        ):
            return _NO_TONE
        is_filmic = self._has_fiber and not self._canvas_has("flat")
        default = "ACESFilmicToneMapping" if is_filmic else _NO_TONE
        return self._setting(("toneMapping",), r"\w+ToneMapping", default)

    def exposure(self) -> str:
        return self._setting(("toneMappingExposure",), r"\d+\.?\d*|\.\d+", "1")

    def colour_space(self) -> str:
        if (self._delivery and self._delivery.is_offscreen) or self._canvas_has("linear"):
            return _LINEAR[0]
        is_old = self._version and version_numbers(self._version) < [0, 152]
        default = _LINEAR[0] if is_old and not self._has_fiber else _SRGB[0]
        names = ("outputColorSpace", "outputEncoding")
        return self._setting(names, r"\w+(?:ColorSpace|Encoding)", default)
