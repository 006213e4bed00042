"""Damages working shaders as pasting does. After `--fix` they should have their author's tokens."""

import html
import random
import re

from benchmarks.material import package_shaders, ray_marcher, tokens
from shadertool import fix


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


def restored(kind, count):
    """For each shader that the damage changed, whether it came back."""
    rng = random.Random(1)
    shaders = package_shaders() + [("frag", ray_marcher(rng, 6)) for _ in range(20)]
    for suffix, text in rng.choices(shaders, k=count):
        damaged, wanted = DAMAGE[kind](rng, text), tokens(text).texts
        if tokens(damaged).texts != wanted:
            yield tokens(fix(f"a.{suffix}", source=damaged).text).texts == wanted


if __name__ == "__main__":
    print("| damage | shaders | restored |\n| --- | --- | --- |")
    for name in DAMAGE:
        results = list(restored(name, 300))
        print(f"| {name} | {len(results)} | {sum(results) / len(results):.1%} |", flush=True)
