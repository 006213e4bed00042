"""What only the preprocessor of desktop GLSL does: `##`, and 0 for a name that is no macro."""

import re
from collections.abc import Iterator
from itertools import groupby

from shadertool.glsl.preprocess.branches import Branch, macros_behind
from shadertool.glsl.preprocess.lexer import Directive, is_identifier
from shadertool.glsl.preprocess.nesting import Conditional, conditionals
from shadertool.source.text import Edit
from shadertool.transform.placing import before
from shadertool.transform.working_copy import WorkingCopy


def write_out_pasting_macros(copy: WorkingCopy) -> Iterator[Edit]:
    """Their definitions go too, since Mesa refuses a `##` in GLSL ES even if it is not used."""
    lexed = copy.lexed
    for directive in lexed.directives_named("define"):
        if "#" in lexed.arguments(directive):
            yield copy.without(directive)
    for variant in copy.variants:
        stream, macros = variant.stream, dict(variant.preprocessor.definitions)
        if not any(each.pastes for each in macros.values()):
            continue
        for site, tokens in groupby(stream.sites, stream.sites.__getitem__):
            behind = macros_behind(lexed.words_in(site.first, site.last + 1), macros)
            if any(each.pastes for each in behind.values()):
                text = " ".join(stream.tokens[at] for at in tokens)
                text = re.sub(
                    r" (?=[,;.)\]](?!\d))|(?<=[(\[]) |(?<=\w) (?=[(\[])|(?<= \.) ", "", text
                )
                yield lexed.replacing(*site, text)


def give_tested_macros_values(copy: WorkingCopy) -> Iterator[Edit]:
    """`#if FOG` tests another macro, which is 0 if `FOG` is not defined."""
    lexed, needed = copy.lexed, dict[Directive, dict[str, str]]()
    for branch in conditionals(lexed):
        first = branch
        while first.previous:
            first = first.previous
        for at in _valued_names(copy, branch):
            name = lexed.tokens[at]
            value = copy.namer.fresh(re.sub("_+", "_", f"VALUE_OF_{name}"))
            needed.setdefault(first.head, {})[name] = value
            yield copy.respelt(at, value)
    for head, values in needed.items():
        yield before(
            copy, lexed.starts[head.first], copy.render("macro_values.glsl", values=values)
        )


def _valued_names(copy: WorkingCopy, branch: Conditional) -> Iterator[int]:
    """The tokens of its test whose value counts, and that may be no macro there."""
    lexed, head = copy.lexed, branch.head
    if head.name not in ("if", "elif"):
        return
    guarded = set[str]().union(
        *(_surely_defined(copy, test) for test, holds in branch.conditions() if holds)
    )
    defined = {each.subject for each in lexed.directives_named("define")}
    defined |= {*copy.dialect.macros, "__LINE__", "__FILE__"}
    seen = [each.preprocessor.branches.tested.get(Branch(lexed, head)) for each in copy.variants]
    for at in range(head.subject_at, head.stop):
        name = lexed.tokens[at]
        if not is_identifier(name) or name == "defined" or lexed.is_after_defined(at):
            continue
        may_lack = name not in defined or any(
            each is not None and name not in each for each in seen
        )
        if may_lack and name not in guarded:
            yield at


def _surely_defined(copy: WorkingCopy, test: Directive) -> set[str]:
    """The macros that a test asks for with `#ifdef`, or with `defined` and only `&&`."""
    lexed, arguments = copy.lexed, copy.lexed.arguments(test)
    if test.name == "ifdef":
        return set(arguments)
    if "||" in arguments or "!" in arguments:
        return set()
    return {lexed.tokens[at] for at in range(test.first, test.stop) if lexed.is_after_defined(at)}
