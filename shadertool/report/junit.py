"""The results of `test` as JUnit XML."""

import re
from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from shadertool.report.terminal import concise, printable
from shadertool.verify.goldens.case import CaseResult

_TAGS = {"failed": "failure", "error": "error", "skipped": "skipped"}
_NOT_IN_XML = "[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]"


def junit(results: list[CaseResult]) -> bytes:
    counts = Counter(result.status for result in results)
    totals = {
        "tests": len(results),
        "failures": counts["failed"],
        "errors": counts["error"],
        "skipped": counts["skipped"],
    }
    attributes = {"name": "shadertool"} | {key: str(value) for key, value in totals.items()}
    root = Element("testsuites", attributes)
    suite = SubElement(root, "testsuite", attributes)
    for result in results:
        case = SubElement(
            suite,
            "testcase",
            classname="shadertool",
            name=printable(result.label),
            time=f"{result.seconds:.3f}",
        )
        if result.status in _TAGS:
            lines = [*map(printable, result.problems), *map(concise, result.errors)]
            SubElement(case, _TAGS[result.status], message=lines[0]).text = "\n".join(lines)
    indent(root)
    text: bytes = tostring(root, "utf-8", xml_declaration=True)
    return re.sub(_NOT_IN_XML, "\ufffd", text.decode()).encode()
