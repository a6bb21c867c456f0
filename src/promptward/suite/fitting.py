"""A variable that a template reads is the template's: the loader's own use of it is undone."""

from msgspec import structs

from promptward.core.case import Case
from promptward.core.text import squeezed
from promptward.suite.passages import PASSAGE_NAMES, passages
from promptward.suite.references import default_check
from promptward.suite.unread import is_used


def fitted(case: Case, used: set[str]) -> Case:
    """`case` as it is for templates that read the variables `used`.

    A reference that they read is no longer checked by default. An instruction or passages that
    they read are not sent a second time, in the input or the context.
    """
    if (check := default_check(case)) and is_used(check.label, used):
        case = structs.replace(case, checks=[each for each in case.checks if each is not check])
    for name in case.vars:
        if not is_used(name, used):
            continue
        if squeezed(name) == "instruction":
            case = structs.replace(case, input=case.input.removeprefix(f"{case.vars[name]}\n\n"))
        elif squeezed(name) in PASSAGE_NAMES and case.context and "context" not in used:
            rest = case.context.removesuffix("\n\n".join(passages(case.vars[name])))
            case = structs.replace(case, context=rest.removesuffix("\n\n") or None)
    return case
