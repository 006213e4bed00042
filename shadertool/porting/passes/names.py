"""Names that became keywords or built-ins, and the texture lookups' new names.

Names change by spelling, so macro bodies and every `#if` branch follow.
"""

from collections.abc import Iterator

from shadertool.lang import builtins
from shadertool.lang.words import NEWER_LOOKUPS, TARGET_KEYWORDS
from shadertool.porting.registry import rewrite
from shadertool.porting.work import InsideMacro, Work
from shadertool.program.clashes import function_clashes, keyword_clashes
from shadertool.text.source import Edit


def agree_on_names(works: list[Work]) -> None:
    """What one stage has to rename, the other renames too if they share it."""
    for work in works:
        if work.target:
            names = keyword_clashes(work.shader, work.target) | function_clashes(
                work.shader, work.target
            )
            work.renames = {name: work.namer.fresh(name + "_") for name in sorted(names)}
    for work in works:
        for other in works:
            shared = _shared_names(work) & _shared_names(other) if other.renames else set()
            work.renames |= {old: new for old, new in other.renames.items() if old in shared}


def _shared_names(work: Work) -> set[str]:
    variables = [
        v for run in work.runs for v in run.model.variables if v.storage in ("uniform", "varying")
    ]
    return {v.name for v in variables} | {v.type.item.name for v in variables}


@rewrite(100, respells=True)
def rename(work: Work) -> Iterator[Edit]:
    texts, renames = work.lexed.texts, work.renames
    wanted = work.lexed.words & (renames.keys() | NEWER_LOOKUPS.keys())
    if not wanted:
        return
    keywords = TARGET_KEYWORDS[work.target] if work.target else frozenset()
    fields = _field_names(texts) if renames.keys() - keywords else set()
    built_in = _built_in_calls(work) if renames else set()
    removed = (
        {at for at in range(1, len(texts)) if texts[at - 1] == "invariant"}
        if "invariant" in work.lexed.words and work.stage == "fragment" and work.target == "300es"
        else set()
    )
    for at, text in enumerate(texts):
        if text not in wanted or at in removed:
            continue
        if text in renames and at not in built_in:
            if text in keywords or (at not in fields and texts[at - 1] != "."):
                yield work.respelt(at, renames[text])
        elif text in NEWER_LOOKUPS and texts[at - 1] != ".":
            yield work.respelt(at, NEWER_LOOKUPS[text])


def _built_in_calls(work: Work) -> set[int]:
    """The written tokens that call a built-in whose name the shader also uses for itself."""
    both, texts = work.renames.keys() & builtins.functions(work.stage).keys(), work.lexed.texts
    theirs, ours = set[int](), set[int]()
    functions = set()
    for run in work.runs if both else ():
        model, origins = run.model, run.stream.origins
        calls = {call.at for call in model.builtin_calls}
        functions |= {r.name for r in model.routines} | {
            name for name, _ in run.preprocessor.definitions
        }
        for at, text in enumerate(model.texts):
            if text in both:
                (theirs if at in calls else ours).add(origins[at])
                if origins[at] in theirs and origins[at] in ours and at in run.stream.sites:
                    raise InsideMacro(run, at)
    unseen = (
        (at for at, text in enumerate(texts[:-1]) if text in both - functions and at not in ours)
        if both
        else ()
    )
    return theirs | {at for at in unseen if texts[at + 1] == "("}


def _field_names(texts: list[str]) -> set[int]:
    found, inside = set(), False
    for at, text in enumerate(texts[:-1]):
        if text == "{" and "struct" in texts[max(at - 2, 0) : at]:
            inside = True
        elif text == "}":
            inside = False
        elif inside and texts[at + 1] in ";,[":
            found.add(at)
    return found
