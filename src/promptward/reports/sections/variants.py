"""Variants that fail while the case that they were made from passes."""

from promptward.core.comparison import Comparison, Result
from promptward.core.text import excerpt, listed
from promptward.reports.sections import Section


def brittle_variants(result: Result) -> Section | None:
    run = result.new if isinstance(result, Comparison) else result
    passing = {case.id for case in run.cases if case.status == "pass"}
    rows = []
    for variant in run.cases:
        case = variant.case
        if variant.status == "fail" and case.variant_of in passing and variant.typical:
            last_line = excerpt(case.input.strip().rpartition("\n")[2], 40) or "(empty)"
            failed = listed([check.label for check in variant.typical.failed_checks], None)
            rows.append([variant.id, case.variant_of, last_line, failed])
    return Section(["Failing variant", "Passing source", "Input", "Check"], rows) if rows else None
