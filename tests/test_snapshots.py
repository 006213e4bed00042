"""Each folder of `snapshots/` holds inputs, and beside them what the tool makes of them.

After a change that is meant, run these tests with `--update-snapshots`, and read the diff.
"""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from shadertool import check
from shadertool.cli.group import shadertool
from tests.support import copy, read

SNAPSHOTS = Path(__file__).parent / "snapshots"


def cases(kind):
    folders = sorted((SNAPSHOTS / kind).iterdir())
    return pytest.mark.parametrize("folder", folders, ids=[each.name for each in folders])


@pytest.fixture
def hold(request):
    def compare(text, path):
        if request.config.getoption("--update-snapshots"):
            path.write_text(text, encoding="utf-8")
        assert text == read(path)

    return compare


def command(*arguments):
    done = CliRunner().invoke(shadertool, arguments, catch_exceptions=False)
    return f"$ shadertool {' '.join(arguments)}\n{done.output}[exit {done.exit_code}]\n"


def edits(finding):
    return f"{finding.path}:{finding.line}:{finding.column}: {json.dumps(finding.fix.edits)}\n"


@cases("check")
def test_diagnostics(folder, hold):
    copy(folder, ".")
    shown = command("check", "--select", "all", "--no-cache")
    fixes = [edits(each) for each in check(".", select=["all"]) if each.fix]
    hold("".join([shown, *fixes]), folder / "check.txt")


@cases("port")
@pytest.mark.parametrize("target", ["330", "300es"])
def test_ports(folder, target, hold):
    copy(folder, ".")
    port = ("port", ".", "--target", target, "--no-verify")
    parts = [command(*port, "--diff"), command(*port, "-o", "out")]
    parts += [f"\n--- {path}\n{read(path)}" for path in sorted(Path("out").glob("[!.]*"))]
    hold("".join(parts), folder / f"{target}.txt")
