"""Damages working shaders as pasting does. After `--fix` they should have their author's tokens."""

import html
import random
import re

from shadertool import fix
from shadertool.glsl.paste.switched_off import without_switched_off
from shadertool.glsl.preprocess.lexer import without_comments
from tests.material import package_shaders, ray_marcher, tokens


def swapping(table):
    def damage(rng, text):
        def one(found):
            return rng.choice(table[found[0]]) if rng.random() < 0.5 else found[0]

        return re.sub("|".join(map(re.escape, table)), one, text)

    return damage


def wordpress(rng, text):
    text = re.sub(r"(?<=\s)-(?=\s)|--", "–", text)
    return re.sub(r"(?<=\d) ?\* ?(?=\d)", "×", text)


def invisible(rng, text):
    return "".join(
        c + rng.choice("\u200b\u200c\u200d\u2060\ufeff\xad") * (rng.random() < 0.01)
        for c in text.replace("\r", "")
    )


def numbered(rng, text):
    form = rng.choice(["{} ", "{:>4}  ", "{}. ", "{}: ", "{:03} ", "{}\t", "{} | ", "{}"])
    return "".join(form.format(n) + line for n, line in enumerate(text.splitlines(True), 1))


def column(rng, text):
    return "".join(f"{n + 1}\n" for n in range(len(text.splitlines()))) + text


DAMAGE = {
    "odd spaces": swapping({" ": "\xa0\u2002\u2003\u2009\u202f\u3000"}),
    "invisible characters": invisible,
    "dashes": swapping({" - ": [" – ", " — ", " − "], "-": "−‐‑"}),
    "WordPress": wordpress,
    "ligatures": swapping({"fl": "ﬂ", "fi": "ﬁ", "ff": "ﬀ"}),
    "full-width punctuation": swapping({c: chr(ord(c) + 0xFEE0) for c in "();,={}"}),
    "look-alike letters": swapping({"a": "а", "e": "е", "o": "оο", "p": "р", "c": "с"}),
    "HTML entities": lambda rng, text: html.escape(text).replace(
        "  ", rng.choice(["  ", "&nbsp; "])
    ),
    "numbered lines": numbered,
    "a column of numbers": column,
}


def with_decrement(rng, text):
    """The author counts down inside an expression, where a minus would compile too."""
    use = rng.choice(["if (--n_ < 0.0) n_ = 1.0;", "n_ = 2.0 * --n_;", "if (n_ > 1.0) --n_;"])
    counter = f"float count_() {{ float n_ = 4.0; {use} return n_-- - 1.0; }}\n"
    authored = re.sub(r"(?m)^(?=\s*void main)", counter, text, count=1)
    return authored, wordpress(rng, authored)


def with_cross(rng, text):
    """The author's `cross(a, b)`, as a paper prints it."""
    normal = "vec3 normal_(vec3 a, vec3 b) { return normalize(cross(a, b)); }\n"
    authored = re.sub(r"(?m)^(?=\s*void main)", normal, text, count=1)
    return authored, re.sub(r"\bcross\( ?(\w+), (\w+) ?\)", r"\1 × \2", authored)


def with_rho(rng, text):
    """The author's `rho`, as a Greek letter, in the scope of a `p`."""
    radius = "float f_(vec2 q, float p) { if (p > 0.0) { float rho = q.x; p *= rho; } return p; }\n"
    authored = re.sub(r"(?m)^(?=\s*void main)", radius, text, count=1)
    return authored, re.sub(r"\brho\b", "ρ", authored)


def as_written(damage):
    return lambda rng, text: (text, damage(rng, text))


# Each gives the author's text and the pasted one. The file settles most of these.
AMBIGUOUS = {
    "some `-` as an en dash": as_written(swapping({"-": "–"})),
    "every `-` as an en dash": as_written(lambda rng, text: text.replace("-", "–")),
    "some `*` as `×`": as_written(
        lambda rng, text: re.sub(r"(?<= )\*(?= )", lambda _: rng.choice("*×"), text)
    ),
    "zero-width spaces for spaces": as_written(
        lambda rng, text: re.sub(r"(?<=\w) (?=\w)", lambda _: rng.choice("    \u200b"), text)
    ),
    "Greek look-alikes": as_written(swapping({"p": "ρ", "v": "ν", "i": "ι", "u": "υ"})),
    "three kinds at once": as_written(
        lambda rng, text: numbered(rng, html.escape(wordpress(rng, text)).replace("  ", "\xa0 "))
    ),
}
# The file cannot settle these, so the right outcome is an error.
PLANTED = {
    "`--x` in an expression, through WordPress": with_decrement,
    "`cross(a, b)` as `a × b`": with_cross,
    "`rho` as `ρ`, beside a `p`": with_rho,
}
KINDS = {name: as_written(damage) for name, damage in DAMAGE.items()} | AMBIGUOUS | PLANTED
RESTORED, LEFT, WRONG = "restored", "left as an error", "wrong in silence"


def code_tokens(text):
    return tokens(without_switched_off(without_comments(text))).tokens


def outcome(authored, damaged, suffix):
    """Wrong if the tokens differ and nothing says so, or if a line was changed to other code."""
    result = fix(f"a.{suffix}", source=damaged)
    if code_tokens(result.text) == code_tokens(authored):
        return RESTORED
    if not any(e.severity == "error" or e.rule.startswith("pasted-") for e in result.remaining):
        return WRONG
    return _by_lines(authored, result.text) if result.applied else LEFT


def _by_lines(authored, fixed):
    """Each line that differs from the author's must still hold some of the damage."""
    wanted, got = (lines_of(text) for text in (authored, fixed))
    for one, other in zip(wanted, got, strict=False):
        is_damaged = not other.isascii() or re.search(r"&#?\w+;|^\s*\d", other)
        if not is_damaged and tokens(one).tokens != tokens(other).tokens:
            return WRONG
    return LEFT


def lines_of(text):
    return [line for line in re.split(r"[\r\n]", without_comments(text)) if line.strip()]


def outcomes(kind, count, shaders=None):
    """For each shader that the damage changed, what `--fix` made of it."""
    rng = random.Random(1)
    shaders = shaders or package_shaders() + [("frag", ray_marcher(rng, 6)) for _ in range(20)]
    for suffix, text in rng.choices(shaders, k=count):
        authored, damaged = KINDS[kind](rng, text)
        if code_tokens(damaged) != code_tokens(authored):
            yield outcome(authored, damaged, suffix)


def restored(kind, count):
    return (each == RESTORED for each in outcomes(kind, count))
