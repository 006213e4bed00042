"""What the user should know about a picture: where it cannot be what the author sees."""

from collections.abc import Iterator

from shadertool.hosts.host import NO_HOST
from shadertool.rendering.drawing import Frame, StandIn
from shadertool.rendering.scene import Texture
from shadertool.scenes.hosting import host_of
from shadertool.scenes.job import RenderJob
from shadertool.scenes.scenes import scene_path

_READABLE = (".png", ".jpg", ".jpeg", ".mp3", ".bin")
_ATTRIBUTES = {
    "normal": "normals",
    "uv": "texture coordinates",
    "color": "vertex colours",
    "tangent": "tangents",
}


def notes_on(
    job: RenderJob, frame: Frame, even_without_a_host: bool = False, is_animated: bool = False
) -> Iterator[str]:
    """The notes on one picture. They do not name the case, so that repeats can be left out."""
    program, scene = job.program, job.case.scene
    label, path = job.program_label, scene_path(program)
    has_host = host_of(program).title != NO_HOST.title
    listed = [e for e in frame.stand_ins if e.stands_for or has_host or even_without_a_host]
    if listed:
        samplers = ", ".join(dict.fromkeys(_described(each, job) for each in listed))
        yield f"{label}: a pattern stands in for {samplers}; {_remedy(listed, path)}"
    for mesh, kind in dict.fromkeys(frame.made_up):
        yield f"{label}: {mesh} lacks {_ATTRIBUTES[kind]}, so they are made up"
    for sampler in frame.unfed:
        yield f"{label}: `{sampler}` reads zero, since a sampler of its kind gets no texture"
    tab = program.shaders[-1].snippet.tab
    if tab and tab.channels is None and scene.passes and job.case.source != path:
        plugged = [
            f"{name} of {pass_name or tab.name} is {each.target}"
            for pass_name, draw in (*scene.passes.items(), ("", scene))
            for name, each in draw.textures.items()
            if isinstance(each, Texture) and each.target
        ]
        guess = ", ".join(plugged) or "no buffer is read"
        yield (
            f"{label}: the files do not say what is plugged in; the guess is that {guess};"
            f" {path} can say otherwise"
        )
    if host_of(program).drawing.buffers and scene.passes and (scene.steps or is_animated):
        yield (
            f"{label}: each buffer is read as soon as it is drawn; glslCanvas 0.2.6 reads that of"
            " the frame before, so its picture can be a frame behind this one"
        )
    if frame.has_feedback and not scene.steps and not is_animated:
        yield f"{label}: it builds on earlier frames, and this is its first; --steps draws more"


def _described(stand_in: StandIn, job: RenderJob) -> str:
    text = f"`{stand_in.sampler}`"
    if stand_in.pass_name and job.parts[stand_in.pass_name].program.name != job.program.name:
        text += f" of {stand_in.pass_name}"
    return f"{text} ({stand_in.stands_for})" if stand_in.stands_for else text


def _remedy(stand_ins: list[StandIn], scene_file: str) -> str:
    remedy = f"give a texture with --texture or in {scene_file}"
    if any(each.stands_for.lower().endswith(_READABLE) for each in stand_ins):
        return f"put the file beside the shader, or {remedy}"
    return remedy
