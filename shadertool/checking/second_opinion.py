"""What glslang says, placed at the user's own lines.

For a version or a stage that we do not know, its word is the verdict. For the dialects that we do
know it is asked only on request, and tells what a native driver may refuse.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shadertool import glslang
from shadertool.errors import ShaderError
from shadertool.glsl.dialects.dialect import ES_100
from shadertool.glsl.dialects.words import UNKNOWN, VULKAN_WORDS, other_stage_by_words
from shadertool.glsl.unseen import Unseen
from shadertool.glslang import CompilerError
from shadertool.project.flatten import flatten
from shadertool.project.program import Program, Shader
from shadertool.source.diagnostic import Diagnostic
from shadertool.source.excerpt import Excerpt
from shadertool.source.text import LINE_END, Edit, SourceFile

_MOST_WARNINGS = 3
_LINE_DIRECTIVE = re.compile(r"(?m)^[ \t]*#[ \t]*line\b.*")
Reply = list[CompilerError] | None  # None if glslang crashed or hung


class Question(NamedTuple):
    stage: str
    excerpt: Excerpt
    is_verdict: bool  # our front end does not know its version or stage
    files: set[SourceFile]
    is_desktop: bool = False
    is_vulkan: bool = False
    vertex_text: str | None = None  # if the question is whether it links with that

    @property
    def text(self) -> str:
        """Line for line the excerpt, but with nothing that would make glslang count otherwise."""
        text = self.excerpt.text
        text = LINE_END.sub("\n", text) if "\r" in text else text
        return _LINE_DIRECTIVE.sub("", text) if "line" in text else text


def question_about(shader: Shader, is_requested: bool) -> Question | None:
    """None unless the shader is all there, and nothing is known to be wrong with it."""
    is_verdict = shader.analysis.dialect is None
    if not (is_verdict or is_requested) or not _can_be_asked(shader):
        return None
    try:
        excerpt = flatten(shader).excerpt
    except ShaderError:
        return None
    if shader.snippet.kind != "file":
        if is_verdict and re.search(r"#\s*(?:include|pragma glslify)", excerpt.text):
            return None
        # Applications trim their strings, since `#version` has to come first.
        excerpt = excerpt.rewritten([Edit(0, len(excerpt.text) - len(excerpt.text.lstrip()), "")])
    dialect, words = shader.environment.dialect, shader.code.words
    if dialect is not ES_100 and not shader.code.has_version:
        excerpt = excerpt.rewritten([Edit(0, 0, dialect.version_line + "\n")])
    files = {piece.file for piece in shader.code.pieces}
    if not is_verdict:
        return Question(shader.stage, excerpt, False, files, is_desktop=dialect.is_desktop)
    is_vulkan = not words.isdisjoint(VULKAN_WORDS) or _names_descriptor_set(shader)
    stage = other_stage_by_words(words) or shader.stage
    return Question(stage, excerpt, True, files, is_vulkan=is_vulkan)


def question_about_link(program: Program) -> Question | None:
    """For two stages that our own linker cannot judge, since it does not know one of them."""
    if len(program.shaders) < 2 or all(each.analysis.dialect for each in program.shaders):
        return None
    if not all(each.code.has_version for each in program.shaders):
        return None  # the application may add the line
    vertex, fragment = (question_about(each, is_requested=True) for each in program.shaders)
    if not (vertex and fragment):
        return None
    is_vulkan = vertex.is_vulkan or fragment.is_vulkan
    return fragment._replace(is_verdict=True, vertex_text=vertex.text, is_vulkan=is_vulkan)


def _can_be_asked(shader: Shader) -> bool:
    analysis = shader.analysis
    if not shader.environment.entry or shader.snippet.is_spliced or UNKNOWN in shader.code.words:
        return False
    if analysis.dialect is None:
        is_refused = any(each.rule == "unsupported-version" for each in shader.errors)
        return not is_refused and Unseen.GAP not in shader.environment.unseen
    return analysis.is_sound and analysis.is_whole and not _leans_on_application(shader)


def _leans_on_application(shader: Shader) -> bool:
    variant = shader.analysis.default
    if UNKNOWN in shader.environment.defines.values():
        return True
    return bool(
        variant.model.assumed or variant.preprocessor.branches.assumed or shader.environment.chunks
    )


def _names_descriptor_set(shader: Shader) -> bool:
    """Whether it has a `layout(set = 0)`, or the like."""
    lexed = shader.code.lexed
    return not lexed.layout_items().isdisjoint(lexed.places("set"))


def ask(questions: Sequence[Question]) -> list[Reply]:
    """Second opinions share one run of glslang. A verdict needs linking, and so a run to itself."""
    opinions = [(each.stage, each.text) for each in questions if not each.is_verdict]
    replies = iter(glslang.compile_each(opinions))
    return [_verdict(each) if each.is_verdict else next(replies) for each in questions]


def _verdict(question: Question) -> Reply:
    stages = [(question.stage, question.text)]
    if question.vertex_text is None:
        return glslang.link(stages, question.is_vulkan)
    stages.insert(0, ("vertex", question.vertex_text))
    errors = glslang.link(stages, question.is_vulkan)
    # What is wrong in one stage alone answers another question. The wording of an error does not
    # tell the two apart in every version of glslang.
    if errors and any(glslang.link([each], question.is_vulkan) for each in stages):
        return []
    return errors


def answers(question: Question, compiler_errors: list[CompilerError]) -> Iterator[Diagnostic]:
    lines = SourceFile("", question.excerpt.text)
    if not question.is_verdict:  # our own `computed-global` says this one
        compiler_errors = [each for each in compiler_errors if not each.is_computed_global]
    by_line = {each.line: each for each in reversed(compiler_errors)}
    for number in sorted(by_line)[: None if question.is_verdict else _MOST_WARNINGS]:
        error = by_line[number]
        span = question.excerpt.span(*_offsets(lines, error))
        if question.is_verdict:
            yield Diagnostic("glslang", _in_words(error), span)
        elif span.file in question.files and span.end > span.start:
            doubt = "browsers accept this, but native drivers may not"
            if question.is_desktop:
                doubt = "some drivers accept this, but others may not"
            message = f"{doubt}; glslang says: {_in_words(error)}"
            yield Diagnostic("native-driver", message, span, severity="warning")


def _offsets(lines: SourceFile, error: CompilerError) -> tuple[int, int]:
    """The start and end of the token that glslang names, or else of its whole line."""
    number = max(error.line, 1)
    line = lines.line(number)
    start, end = len(line) - len(line.lstrip()), len(line.rstrip())
    if error.token and (found := re.search(rf"(?<!\w){re.escape(error.token)}(?!\w)", line)):
        start, end = found.span()
    return lines.offset(number) + min(start, end), lines.offset(number) + end


def _in_words(error: CompilerError) -> str:
    token = error.token.partition(" (needs ")[0].strip()
    if not token:
        return error.message
    return f"{token}: {error.message}" if " " in token else f"`{token}`: {error.message}"
