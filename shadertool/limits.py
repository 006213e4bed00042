"""How much input shadertool takes on. Each limit is far above real use; see docs/limits.md."""

import sys

FILE_BYTES = 8 * 1024 * 1024
TOKENS = 1_000_000  # per shader, after includes; macro expansion may take as many steps again
BRACKET_DEPTH = 1_000
TREE_DEPTH = 20_000  # terms in one sum, links in one else-if chain
MACRO_DEPTH = 200
INCLUDE_DEPTH = 50
ERRORS_PER_FILE = 100
BLENDED_CONFIGURATIONS = 16  # among which all the guesses at a shader's defines are shared out
CONFIGURATIONS = 256  # with one more for each branch that those do not reach
SEARCHED_FILES = 300  # that are analysed to find the references to one name
MODULES = 60  # that are read to follow one script's calls
FOLLOWED_SCRIPT_BYTES = 256 * 1024  # a larger script is taken for a library, and not followed
PROJECT_FILES = 20_000  # that count as evidence of what an engine adds to a shader
PROJECT_BYTES = 64 * 1024 * 1024  # of those
OUTSIDE_NAMES = 40  # of one shader, that are taken on trust and still looked at for typos
SCRIPT_STEPS = 10_000  # in following a script's values, for one shader or for its WebGL calls


class deep_recursion:
    """Room to walk the deepest tree. Python-to-Python calls use no C stack, so this is safe."""

    def __enter__(self) -> None:
        self._before = sys.getrecursionlimit()
        sys.setrecursionlimit(max(self._before, TREE_DEPTH * 2))

    def __exit__(self, *raised: object) -> None:
        sys.setrecursionlimit(self._before)
