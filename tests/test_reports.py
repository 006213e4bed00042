import json
import ntpath
import os
import re

import pytest
from sarif_pydantic import Sarif

from shadertool.source import files
from tests.support import DASHED, GOOD, TYPO, fragment, run, write


def test_json_has_the_promised_fields():
    write({"a.frag": DASHED})
    (found,) = run("check", "--format", "json").json
    place = {"line": 3, "column": 41, "end_line": 3, "end_column": 42}
    assert (
        found.items()
        >= ({"path": "a.frag", "rule": "pasted-character", "severity": "error"} | place).items()
    )
    assert found["fix"] == {"message": "write `-`", "safe": True, "edits": [place | {"text": "-"}]}
    assert "en dash" in found["message"]


def test_github_annotations_are_escaped():
    write({"a,b:100%\n.frag": DASHED})
    (line,) = run("check", "--format", "github").out.splitlines()
    assert line.startswith(
        "::error file=a%2Cb%3A100%25%0A.frag,line=3,endLine=3,col=41,endColumn=42,"
    )
    assert "minus sign%0Ablogs" in line


def test_sarif_is_read_by_another_library():
    write({"my shader.frag": DASHED})
    (only,) = Sarif.model_validate_json(run("check", "--format", "sarif").out).runs
    (result,) = only.results
    assert only.tool.driver.rules[result.rule_index].id == result.rule_id == "pasted-character"
    assert result.locations[0].physical_location.artifact_location.uri == "my%20shader.frag"
    assert '"insertedContent": {"text": "-"}' in json.dumps(
        result.model_dump(by_alias=True, exclude_none=True)["fixes"]
    )


def test_sarif_doubles_braces_in_messages():
    write({"a.frag": GOOD.replace("}", "")})
    (only,) = run("check", "--format", "sarif").json["runs"]
    (result,) = only["results"]
    assert "`{{`" in result["message"]["text"]
    assert "`}}`" in result["relatedLocations"][0]["message"]["text"]
    assert result["fixes"][0]["description"]["text"] == "add `}}`"
    (edit,) = result["fixes"][0]["artifactChanges"][0]["replacements"]
    assert edit["insertedContent"]["text"] == "}"


def test_every_format_shows_each_reading():
    write({"a.frag": fragment("float x = 1.0; gl_FragColor = vec4(–x);")})
    assert "= or: write `--`" in run("check").out
    (found,) = run("check", "--format", "json").json  # from the cache
    (other,) = found["other_fixes"]
    assert (found["fix"]["safe"], other["safe"], other["edits"][0]["text"]) == (False, False, "--")
    assert len(run("check", "--format", "sarif").json["runs"][0]["results"][0]["fixes"]) == 2


def test_github_annotations_cannot_steer_the_terminal():
    write({"a\x1b[2J.frag": "#error \x1b]0;title\x07\n" + GOOD})
    out = run("check", "--format", "github").out
    assert "title" in out.partition("::error")[2].partition("::")[2]
    assert "\x1b" not in out and "\x07" not in out


def test_a_files_text_cannot_steer_the_terminal():
    write({"a\x1b[2J.frag": TYPO.replace("256.0;", "256.0; // \x1b]0;title\x07")})
    assert "\x1b" not in "".join(run("check")[1:])


def test_json_is_laid_out_as_the_standard_library_would():
    write({"é.frag": TYPO.replace("/ 256.0", "– 0.1")})
    for form in ("json", "sarif"):
        done = run("check", "--format", form)
        assert done.out == json.dumps(done.json, indent=2) + "\n"


@pytest.mark.parametrize("has_git", [True, False])
def test_annotations_and_sarif_name_paths_from_the_top_of_the_checkout(has_git, monkeypatch):
    write({"web/a.frag": DASHED, "other/b.frag": DASHED} | ({".git/HEAD": ""} if has_git else {}))
    monkeypatch.setenv("GITHUB_WORKSPACE", "/" if has_git else os.getcwd())
    named = [".", os.path.abspath("other/b.frag")]
    os.chdir("web")
    annotations = run("check", *named, "--format", "github").out
    results = run("check", *named, "--format", "sarif").json["runs"][0]["results"]
    uris = [each["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for each in results]
    assert uris == re.findall("file=(.*?),", annotations) == ["other/b.frag", "web/a.frag"]


def test_a_path_on_another_drive_stays_absolute(monkeypatch):
    monkeypatch.setattr(files.os, "path", ntpath)
    found = (
        files.relative_path("D:\\art\\a.frag", "C:\\game"),
        files.relative_path("C:\\a\\b", "C:\\a"),
    )
    monkeypatch.undo()
    assert found == ("D:\\art\\a.frag", "b")
