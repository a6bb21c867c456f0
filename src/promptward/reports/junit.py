"""The --junit report: a test for each case, and one for a comparison's verdict."""

import re
from collections import Counter
from statistics import fmean
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from promptward.core.comparison import Comparison, Result
from promptward.core.text import printable
from promptward.core.verdict import MOCKED
from promptward.locale import ENGLISH, Words
from promptward.reports.outcomes import CiResult, case_outcomes, verdict_outcome

_ELEMENTS = {"fail": "failure", "error": "error", "skip": "skipped"}


def as_junit(result: Result, words: Words = ENGLISH) -> bytes:
    run = result.new if isinstance(result, Comparison) else result
    root = Element("testsuites", name="promptward")
    suite = SubElement(root, "testsuite", name="promptward", timestamp=run.created[:19])
    properties = SubElement(suite, "properties")
    about: dict[str, str] = {"run": result.id, "mode": result.mode}
    if isinstance(result, Comparison) and result.overall:
        about["overall"] = result.overall.finding
    if isinstance(result, Comparison) and result.pairwise:
        about["pairwise"] = result.pairwise.finding
    for name, value in about.items():
        SubElement(properties, "property", name=name, value=value)
    if isinstance(result, Comparison):
        _test(suite, "promptward.gate", "verdict", verdict_outcome(result, words))
    outcomes = case_outcomes(result, words)
    for case in [c.new for c in result.cases] if isinstance(result, Comparison) else result.cases:
        group = ".".join(filter(None, ["promptward.cases", case.case.category]))
        test = _test(suite, group, case.id, outcomes[case.id])
        test.set("time", f"{fmean([s.trace.latency for s in case.samples] or [0]):.3f}")
        if case.case.where.file:
            test.set("file", _legal(case.case.where.file))
    if notes := [MOCKED.text] * (result.mode == "mock") + result.warnings:
        SubElement(suite, "system-err").text = _legal("\n".join(map(words.translate, notes)))
    found = Counter(element.tag for element in suite.iter())
    counts = {"tests": "testcase", "failures": "failure", "errors": "error"}
    root.attrib |= {name: str(found[tag]) for name, tag in counts.items()}
    suite.attrib |= root.attrib | {"skipped": str(found["skipped"])}
    indent(root)
    written: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return written + b"\n"


def _test(suite: Element, group: str, name: str, outcome: CiResult) -> Element:
    test = SubElement(suite, "testcase", classname=_legal(group), name=_legal(name), time="0")
    # GitLab shows an element's text and ignores its message, so the text repeats it.
    text = _legal(f"{outcome.message}\n{outcome.detail}".strip())
    if tag := _ELEMENTS.get(outcome.status):
        SubElement(test, tag, message=_legal(outcome.message)).text = text
    elif text:
        SubElement(test, "system-out").text = text
    return test


def _legal(text: str) -> str:
    """Return `text` made safe for JUnit XML.

    Characters that XML cannot hold are replaced. "[[ATTACHMENT|" is broken up, or Jenkins and
    GitLab would attach the file that it names.
    """
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text)).replace(
        "[[ATTACHMENT|", "[[ATTACHMENT |"
    )
