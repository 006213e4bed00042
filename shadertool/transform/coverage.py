"""Finds configurations that reach every `#if` branch, since passes only see what is analysed."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from shadertool.errors import ShaderError
from shadertool.glsl.define_search import Undecided, defines_for
from shadertool.glsl.dialects.words import PRECISIONS
from shadertool.glsl.preprocess.branches import Overrides
from shadertool.glsl.preprocess.lexer import Directive, is_identifier
from shadertool.glsl.preprocess.nesting import Conditional, conditionals, depth_at
from shadertool.glsl.scanner import names_of
from shadertool.glsl.variants import Variant
from shadertool.project.completeness import advice_on, supplied_names
from shadertool.source.diagnostic import LimitExceeded
from shadertool.transform.working_copy import WorkingCopy

_NOTHING_TO_PORT = frozenset(("precision", "float", "int", ";", *PRECISIONS))
_VALUES = ("1", "1.0", "vec2(0.5)", "vec3(0.5)", "vec4(0.5)", "true")
_MOST_COMPANIONS = 4


class Coverage(NamedTuple):
    configurations: tuple[Overrides, ...] = ()  # in which the original compiles
    # For each branch that can be reached, the indices of the configurations that reach it.
    branches: tuple[frozenset[int], ...] = ()
    notes: tuple[str, ...] = ()  # on the branches whose port is not checked


def _undeclared(variant: Variant) -> set[str]:
    return {each.subject for each in variant.stream.diagnostics if each.rule == "undeclared-name"}


class Explorer:
    def __init__(self, copy: WorkingCopy) -> None:
        self._origin, self._analysis, self._edited = copy.origin, copy.analysis, copy.edited
        self._lexed = copy.lexed
        self._branches = conditionals(copy.lexed)
        self._by_head = {branch.head: branch for branch in self._branches}
        # For each branch a variant that reaches it, and a clean one if there is one.
        self._best: dict[Conditional, Variant] = {}
        self._dead: set[Conditional] = set()
        self.variants: list[Variant] = []
        self._notes: list[str] = []

    def explore(self) -> Coverage:
        """Raises ShaderError if the application may use a branch that cannot be analysed."""
        for variant in self._analysis.variants:
            self._keep(variant)
        if not self._branches:
            return Coverage(({},))
        own = [
            branch
            for branch in self._branches
            if not self._edited.role_at(self._lexed.starts[branch.head.first]).is_hosts
        ]
        for branch in own:
            if branch.parent in self._dead:
                self._dead.add(branch)
            elif not self._is_compiled(branch) and self._has_code(branch):
                self._reach(branch)
        if self.variants[0].is_clean:  # or else no branch is to blame
            for branch in own:
                self._reach_in_working_order(branch)
            self._report([branch for branch in own if self._is_broken(branch)])
        return self._coverage()

    def _coverage(self) -> Coverage:
        working = [
            variant for variant in self.variants if variant.is_clean or not variant.overrides
        ]
        reaching: dict[Conditional, set[int]] = {
            branch: set()
            for branch in self._branches
            if branch in self._best and self._has_code(branch) and not self._stops(branch)
        }
        for index, variant in enumerate(working):
            for branch in self._reached_by(variant):
                reaching.get(branch, set()).add(index)
        configurations = tuple(variant.overrides for variant in working)
        branches = tuple(map(frozenset, reaching.values()))
        return Coverage(configurations, branches, tuple(self._notes))

    def _reach(self, branch: Conditional) -> None:
        """Finds the fewest defines that select the branch, since guesses may not go together."""
        if branch.parent and branch.parent not in self._best:
            self._dead.add(branch)
            return
        base = self._best[branch.parent] if branch.parent else self.variants[0]
        try:
            changes = defines_for(self._lexed, branch, base)
        except Undecided:
            if branch not in self._best:
                self._give_up(branch)
            return
        variant = None if changes is None else self._run(base.overrides | changes)
        if variant and branch in self._reached_by(variant):
            self._keep(variant)
            self._best[branch] = variant
        elif branch in self._best:
            return
        elif changes is None or self._is_decided_by_the_shader(branch):
            self._dead.add(branch)
        else:
            self._give_up(branch)

    def _reach_in_working_order(self, branch: Conditional) -> None:
        """Tries more defines on a broken branch: it may need a typed macro, or another branch."""
        if not self._is_broken(branch):
            return
        for overrides in self._variations(branch):
            variant = self._run(overrides)
            if variant and variant.is_clean and branch in self._reached_by(variant):
                self._keep(variant)
                return

    def _variations(self, branch: Conditional) -> Iterator[Overrides]:
        failed, valued = self._best[branch], self._valued_from_outside(branch)
        companions = list(islice(self._companions(branch, self._body(branch)), _MOST_COMPANIONS))
        together = {name: value for each in companions for name, value in each.items()}
        for others in [{}, *companions, together]:
            if others:
                yield others | failed.overrides
            if valued:
                for value in _VALUES:
                    yield others | failed.overrides | dict.fromkeys(sorted(valued), value)

    def _valued_from_outside(self, branch: Conditional) -> set[str]:
        """The macros in its code whose values only the application knows."""
        failed, code = self._best[branch], self._code(branch)
        guessed = {name for name, value in failed.overrides.items() if value is not None}
        defined = {name for name, _ in failed.preprocessor.definitions}
        unknown = code - self._analysis.code.declared - defined - failed.overrides.keys()
        return (guessed & code) | {
            word
            for word in unknown
            if word.isidentifier() and word.isupper() and not word.startswith(("GL_", "__"))
        }

    def _companions(self, branch: Conditional, words: set[str]) -> Iterator[Overrides]:
        """The configurations of branches that declare what this one uses, or the reverse."""
        live, declared = self._reached_by(self._best[branch]), self._lexed.declarations
        for other, variant in self._best.items():
            inside = (each for each in declared if other.head.stop <= each.at < other.stop)
            if other not in live and not words.isdisjoint(names_of(inside)):
                yield variant.overrides

    def _report(self, broken: list[Conditional]) -> None:
        for branch in filter(self._is_open_to_the_application, broken):
            variant = self._origin.analysis.variant(self._best[branch].overrides)
            if variant.is_clean and (names := supplied_names(variant)):
                raise ShaderError(f"the branch {self._label(branch)} uses {advice_on(names)}")
        outermost = [branch for branch in broken if branch.parent not in broken]
        for branch in filter(self._is_open_to_the_application, outermost):
            valued = self._valued_from_outside(branch)
            # If it lacks some other name too, no value of these would make it compile.
            if valued and _undeclared(self._best[branch]) <= valued:
                advice = advice_on(sorted(valued))
                raise ShaderError(f"the branch {self._label(branch)} uses {advice}")
        self._notes += [
            f"the branch {self._label(branch)} did not compile in the original with any defines"
            " that were tried, so its port is not checked"
            for branch in outermost
        ]

    def _give_up(self, branch: Conditional) -> None:
        unreached = f"no defines were found that select the branch {self._label(branch)}"
        if self._is_open_to_the_application(branch):
            raise ShaderError(
                f"{unreached}, so it cannot be ported; give them with -D, or remove the branch"
            )
        self._dead.add(branch)
        self._notes.append(f"{unreached}, so its port is not checked")

    def _is_open_to_the_application(self, branch: Conditional) -> bool:
        """Whether defines from outside may select it. If not, it takes an edit to the shader."""
        environment = self._origin.environment
        if branch in self._reached_by(self.variants[0]):
            return True
        if environment.wrapping.epilogue and not environment.adds_defines:
            return False  # a site such as Shadertoy, which has no way to give any
        lexed, tested = self._lexed, self._tested(branch)
        free = set(filter(is_identifier, tested)) - {"defined"}
        above = (
            each for each in lexed.directives_named("define") if each.first < branch.head.first
        )
        return bool(free - {each.subject for each in above if self._is_fixed(each)})

    def _is_fixed(self, definition: Directive) -> bool:
        """Whether the user's own text always gives the macro this value."""
        lexed = self._lexed
        is_hosts = self._edited.role_at(lexed.starts[definition.first]).is_hosts
        has_names = any(map(is_identifier, lexed.arguments(definition)[1:]))
        return not (is_hosts or has_names or depth_at(lexed, definition.first))

    def _run(self, overrides: Overrides) -> Variant | None:
        try:
            return self._analysis.variant(overrides)
        except LimitExceeded:
            return None

    def _keep(self, variant: Variant) -> None:
        if all(variant.overrides != other.overrides for other in self.variants):
            self.variants.append(variant)
        for branch in self._reached_by(variant):
            if branch not in self._best or (variant.is_clean and not self._is_compiled(branch)):
                self._best[branch] = variant

    def _reached_by(self, variant: Variant) -> list[Conditional]:
        heads = sorted(each.directive for each in variant.preprocessor.branches.reached)
        return [self._by_head[head] for head in heads if head in self._by_head]

    def _is_compiled(self, branch: Conditional) -> bool:
        return branch in self._best and self._best[branch].is_clean

    def _is_broken(self, branch: Conditional) -> bool:
        is_uncompiled = branch in self._best and not self._is_compiled(branch)
        return is_uncompiled and self._has_code(branch) and not self._stops(branch)

    def _stops(self, branch: Conditional) -> bool:
        """Whether it is there to end the compilation with `#error`."""
        variant = self._best[branch]
        return variant.preprocessor.stopped_by_error_directive and "error" in self._body(branch)

    def _is_decided_by_the_shader(self, branch: Conditional) -> bool:
        """Whether what is tested has an `#undef`, which beats any define from outside."""
        tested, removals = self._tested(branch), self._lexed.directives_named("undef")
        return any(each.subject in tested and each.first < branch.head.first for each in removals)

    def _tested(self, branch: Conditional) -> set[str]:
        """The words in the tests that lead to it."""
        return {word for head, _ in branch.conditions() for word in self._lexed.arguments(head)}

    def _has_code(self, branch: Conditional) -> bool:
        return not _NOTHING_TO_PORT.issuperset(self._body(branch))

    def _body(self, branch: Conditional) -> set[str]:
        return self._lexed.words_in(branch.head.stop, branch.stop)

    def _code(self, branch: Conditional) -> set[str]:
        """The words of its body, without the tests of the branches in it."""
        inner = (each.head for each in self._branches if each.parent is branch)
        tests = {at for head in inner for at in range(head.first, head.stop)}
        places = range(branch.head.stop, branch.stop)
        return {self._lexed.tokens[at] for at in places if at not in tests}

    def _label(self, branch: Conditional) -> str:
        span = self._lexed.span(branch.head.first)
        place = f"line {span.line}"
        if span.file.path != self._origin.file.path:
            place += f" of {span.file.path}"
        return f"`{' '.join(self._lexed.written(branch.head).split())}` on {place}"
