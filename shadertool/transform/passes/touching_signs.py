"""Where a macro's `a-b` gets `-1.0` for `b`, browsers see two signs, and Mesa sees `--`."""

from collections.abc import Iterator
from itertools import pairwise

from shadertool.source.text import Edit
from shadertool.transform.working_copy import WorkingCopy


def separate_touching_signs(copy: WorkingCopy) -> Iterator[Edit]:
    lexed = copy.lexed
    for variant in copy.variants:
        stream = variant.stream
        for one, other in pairwise(stream.sites):
            sign, written = stream.tokens[one], stream.origins[one]
            is_doubled = other == one + 1 and sign in ("+", "-") and stream.tokens[other][0] == sign
            if is_doubled and stream.in_macro_body(one) and not lexed.spaced(written + 1):
                yield Edit(lexed.ends[written], lexed.ends[written], " ")
