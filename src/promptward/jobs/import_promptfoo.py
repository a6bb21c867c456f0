"""Converting a promptfoo config into a suite."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import msgspec

from promptward.checks.base import Setup
from promptward.core.errors import NOWHERE, InputError
from promptward.core.inspection import ImportedSuite, Remark
from promptward.core.model import Model
from promptward.core.sentence import sentence
from promptward.engine.options import File, case_patterns, path_of
from promptward.files.json_document import parse_json
from promptward.files.text import locate, shown
from promptward.files.writing import write_whole
from promptward.integrations.promptfoo.ledger import CheckEntry
from promptward.integrations.promptfoo.suite import CaseRules, Conversion
from promptward.jobs.init import require_free
from promptward.suite.cases import read_vars
from promptward.suite.expectations import expectations, written


def import_promptfoo(
    config: File | Sequence[File], out: File | None = None, *, allow_code: bool = False
) -> ImportedSuite:
    """Write the suite that means what a promptfoo config does into the folder `out`.

    None of its code is run and none of its URLs is called. What has no equivalent is listed, and
    stays as a skipped check. Raises InputError, with nothing written, if a file is in the way.
    Assertions in code become `script` checks, which are disabled unless `allow_code` is set.
    """
    paths = case_patterns(config)
    if len(paths) != 1:
        raise InputError("import one promptfoo config at a time.")
    folder, vet = path_of(out or "."), cache(_problem)
    rules = CaseRules(
        lambda check: vet(msgspec.json.encode(check), folder / "cases"), cache(_is_reserved)
    )
    conversion = Conversion(locate(Path(), paths[0]), rules, folder, allow_code)
    files = {folder / name: text for name, text in conversion.files.items()}
    require_free(folder, files)
    for path, text in reversed(files.items()):  # the suite file last, once all that it names exists
        write_whole(path, text.encode())
    ledger = conversion.ledger
    return ImportedSuite(
        findings=sorted(ledger.losses, key=_position),
        warnings=sorted(ledger.notes, key=_position),
        notes=[sentence("What was not converted stays in the suite, as skipped.")]
        if ledger.losses
        else [],
        files=[shown(path) for path in files],
        cases=conversion.cases,
        assertions=len(ledger.assertions),
        converted=sum(ledger.assertions.values()),
    )


def _position(remark: Remark) -> tuple[str, int]:
    return remark.where.file, remark.where.line


def _problem(encoded: bytes, folder: Path) -> str:
    """Why a run would refuse this check, which would keep the whole suite from loading."""
    try:
        check: CheckEntry = parse_json(encoded.decode(), NOWHERE)
        expectations(written(check, "expect", NOWHERE, Setup(folder, {"judge": Model()})), {})
    except InputError as error:
        return error.message
    return ""


def _is_reserved(name: str) -> bool:
    try:
        read_vars({name: ""}, NOWHERE)
    except InputError:
        return True
    return False
