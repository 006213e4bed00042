"""Says why a picture is all one colour."""

from dataclasses import replace
from typing import Any

from shadertool.debugging.places import line_of
from shadertool.debugging.tracing import drawn, scene_of, shown_pass
from shadertool.errors import RenderError
from shadertool.glsl.preprocess.lexer import respelt_code
from shadertool.rendering.drawing import Drawing, Frame
from shadertool.scenes.drawings import original_drawing
from shadertool.scenes.job import RenderJob


def why_flat(job: RenderJob, frame: Frame) -> str:
    """Each thing that can stop a fragment is switched off in turn, until some get through."""
    name = shown_pass(job)
    scene, (fixed, program) = scene_of(job, name), job.parts[name]

    def draws(discards: bool = True, **settings: Any) -> bool:
        def alter(drawing: Drawing) -> Drawing:
            own = drawing.passes[name] if name else drawing
            if not discards:
                own = own._replace(fragment=respelt_code(own.fragment, {"discard": ""}))
            return drawing._replace(passes={**drawing.passes, name: own}) if name else own

        whole = job.case.scene
        if name:
            settings = {"passes": whole.passes | {name: replace(whole.passes[name], **settings)}}
        case = replace(job.case, scene=replace(whole, **settings))
        return bool(drawn(replace(job, case=case), alter).fragments[name])

    try:
        if frame.fragments[name] if name in frame.fragments else draws():
            if not job.drawing(original_drawing).with_colour and not name:
                return "the shader ran, but it writes no colour"
            mixed = " and blended" if scene.blend != "none" else ""
            return f"that colour was computed{mixed}; `shadertool debug` shows how"
        model = program.shaders[-1].analysis.model
        jumps = [each for each in model.jumps if each.keyword == "discard"]
        if jumps and draws(discards=False):
            places = dict.fromkeys(str(line_of(fixed, model, each.first)) for each in jumps)
            return f"every fragment was discarded, at {' or '.join(places)}"
        if scene.depth_test and draws(discards=False, depth_test=False):
            return "every fragment failed the depth test"
        if scene.cull != "none" and draws(discards=False, depth_test=False, cull="none"):
            return "nothing was rasterised, since every face is culled"
    except RenderError:
        return ""
    advice = "; `shadertool debug --vertex 0` shows where a vertex lands" if program.vertex else ""
    return f"nothing was rasterised, since the geometry is out of view or has no area{advice}"
