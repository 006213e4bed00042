"""The shaders of the program in which a script looks a name up."""

from typing import NamedTuple

from shadertool.extract.scripts.groups import Groups
from shadertool.extract.snippet import Container
from shadertool.js.facts import Lookup
from shadertool.project.scripts.texts import ShaderText, ShaderTexts

# Helpers of tutorials and of twgl, which compile the text that they are given and add no inputs.
_ADD_NOTHING = (
    *("createProgram", "createProgramInfo"),
    *("createProgramFromScripts", "createProgramFromSources"),
)


class Searched(NamedTuple):
    shaders: list[ShaderText]  # empty if they are not known
    may_have_more: bool = False  # whether a function that we cannot follow may add declarations


class Programs:
    def __init__(self, container: Container, texts: ShaderTexts) -> None:
        self._facts, self._texts, self._groups = container.facts, texts, Groups(container)

    def searched_by(self, lookup: Lookup) -> Searched:
        if sources := self._facts.sources_of(lookup):
            return Searched([self._texts.of(each.text) for each in sources])
        programs = self._facts.objects(lookup.call.arguments[0])
        made = [self._groups.made_into(each) for each in programs]
        if not all(texts for texts, _ in made):
            return Searched([])
        shaders = [self._texts.of(each) for texts, _ in made for each in texts]
        return Searched(shaders, any(maker not in _ADD_NOTHING for _, maker in made))

    def all_of_the_page(self) -> list[ShaderText]:
        """Empty unless we see every script that can compile a shader."""
        if not self._facts.application.is_a_whole_page:
            return []
        return [self._texts.of(each.text) for each in self._facts.sources]
