"""A flow's result as JUnit XML: one test case a step."""

from __future__ import annotations

import re
from xml.etree import ElementTree

from screenlore.core.files import Record

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TOTALS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
_FAILURE_KINDS = ("absent", "ambiguous", "not_actionable", "unmet", "not_done")


def render_junit(*results: Record) -> str:
    """Each result is the JSON of one flow's run."""
    root = ElementTree.Element("testsuites")
    for result in results:
        _add_suite(root, result)
    for total, tag in _TOTALS.items():
        for element in (root, *root):
            element.set(total, str(len(element.findall(f".//{tag}"))))
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"


def _add_suite(root: ElementTree.Element, result: Record) -> None:
    suite = _add(root, "testsuite", name=result["name"], time=result["seconds"])

    def add_case(name: str, seconds: float = 0.0, error: Record | None = None) -> ElementTree.Element:
        case = _add(suite, "testcase", classname=result["name"], name=name, time=seconds)
        if error:
            tag = "failure" if error["kind"] in _FAILURE_KINDS else "error"
            replay = f"\nReplay: {result['report']}" if result["report"] else ""
            outcome = _add(case, tag, type=error["kind"], message=error["message"])
            outcome.text = _legal(error["message"] + replay)
        return case

    for step in result["steps"]:
        # Named with no line and no value, so that CI can follow a step from run to run.
        case = add_case(f"{step['number']}. {step['action']}", step["seconds"], step.get("error"))
        _add(case, "system-out").text = _legal(f"line {step['line']}: {step['action']} {step['detail']}")
    if "error" in result and not any("error" in step for step in result["steps"]):
        add_case("the flow", error=result["error"])
    for number, step in enumerate(result["not_run"], len(result["steps"]) + 1):
        _add(add_case(f"{number}. {step['action']}"), "skipped", message="The flow ended before it.")


def _add(parent: ElementTree.Element, tag: str, **attributes: object) -> ElementTree.Element:
    return ElementTree.SubElement(parent, tag, {key: _legal(str(value)) for key, value in attributes.items()})


def _legal(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)
