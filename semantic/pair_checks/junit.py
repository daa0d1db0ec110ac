"""The outcomes of examples as JUnit XML, which CI systems show."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree

from .outcomes import Outcome

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_report(suite: str, file: str, outcomes: Sequence[Outcome]) -> str:
    counts = {"tests": str(len(outcomes)), "failures": str(sum(bool(each.differences) for each in outcomes))}
    root = ElementTree.Element("testsuites", counts)
    cases = ElementTree.SubElement(root, "testsuite", counts, name=suite, errors="0", skipped="0")
    for each in outcomes:
        place = {"file": file, "line": str(each.example.line)}
        case = ElementTree.SubElement(cases, "testcase", place, classname=suite, name=each.title)
        if each.differences:
            failure = ElementTree.SubElement(case, "failure", message=str(each.differences[0]))
            failure.text = "\n".join(map(str, each.differences))
    ElementTree.indent(root)
    text = '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"
    return _NOT_IN_XML.sub(lambda found: ascii(found[0])[1:-1], text)
