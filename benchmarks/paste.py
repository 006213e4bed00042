"""How many shaders have their author's tokens again after paste damage and `--fix`."""

import argparse
from collections import Counter
from pathlib import Path

from shadertool import check
from tests.paste_damage import AMBIGUOUS, DAMAGE, LEFT, PLANTED, RESTORED, WRONG, outcomes


def working_shaders(folder):
    """The shader files in a folder that have no errors and need no repair."""
    found = []
    for path in sorted(Path(folder).rglob("*")):
        if path.suffix in (".frag", ".vert", ".glsl", ".fs", ".vs") and path.is_file():
            suffix, text = path.suffix[1:], path.read_text("utf-8", "replace")
            if "main" in text and "\0" not in text and len(text) < 20_000:
                findings = check(f"a.{suffix}", source=text, glslang=False)
                if not any(each.severity == "error" or each.fix for each in findings):
                    found.append((suffix, text))
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=300, help="shaders for each kind of damage")
    parser.add_argument("--folder", help="take the shaders from here, not from the packages")
    asked = parser.parse_args()
    shaders = working_shaders(asked.folder) if asked.folder else None
    print(f"| damage | shaders | {RESTORED} | {LEFT} | {WRONG} |\n" + "| --- " * 5 + "|")
    wrong = 0
    for title, kinds in (("all of the above", [*DAMAGE, *AMBIGUOUS]), ("all planted", PLANTED)):
        total = Counter()
        for name in kinds:
            counts = Counter(outcomes(name, asked.count, shaders))
            print(row(name, counts), flush=True)
            total += counts
        print(row(title, total))
        wrong += total[WRONG]
    raise SystemExit(bool(wrong))


def row(name, counts):
    share = counts[RESTORED] / max(counts.total(), 1)
    return f"| {name} | {counts.total()} | {share:.1%} | {counts[LEFT]} | {counts[WRONG]} |"


if __name__ == "__main__":
    main()
