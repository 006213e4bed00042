"""Every line that a port adds would change what `__LINE__` is."""

from collections.abc import Iterator

from shadertool.glsl.preprocess.lexer import CONTINUATION
from shadertool.source.text import Edit, line_start
from shadertool.transform.working_copy import WorkingCopy


def pin_line_numbers(copy: WorkingCopy) -> Iterator[Edit]:
    if "__LINE__" not in copy.lexed.words:
        return
    originals = (copy.origin.analysis.variant(each.overrides) for each in copy.analysis.variants)
    numbers = {
        variant.stream.written_span(token)[:2]: line
        for variant in originals
        for token, line in variant.preprocessor.line_uses.items()
    }
    lexed, pinned = copy.lexed, dict[int, int]()
    uses = {token for each in copy.analysis.variants for token in each.preprocessor.line_uses}
    for token in sorted(uses):
        at = lexed.starts[token]
        if (number := numbers.get(lexed.span(token)[:2])) is not None:
            start = line_start(lexed.code, at)
            while start and CONTINUATION.search(lexed.code, max(start - 3, 0), start):
                start = line_start(lexed.code, start - 2)
            pinned.setdefault(start, number)
    # Drivers disagree on which line it is in a macro's body, so there a macro takes its place.
    places = [(at, lexed.directive_at(at)) for at in lexed.places("__LINE__")]
    in_macros = [at for at, directive in places if directive and directive.name == "define"]
    name = copy.namer.fresh("SOURCE_LINE")
    for start, number in pinned.items():
        lines = [f"#undef {name}", f"#define {name} {number}"] if in_macros else []
        yield Edit(start, start, copy.newline.join([*lines, f"#line {number}", ""]))
    if pinned:
        yield from (copy.respelt(at, name) for at in in_macros)
