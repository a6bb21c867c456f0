"""A variable that a template reads is the template's: the loader's own use of it is undone."""

from msgspec import structs

from promptward.core.case import Case
from promptward.core.text import squeezed
from promptward.suite.chats import as_messages
from promptward.suite.passages import HISTORY_NAMES, PASSAGE_NAMES, passages
from promptward.suite.references import default_check
from promptward.suite.unread import is_used


def fitted(case: Case, used: set[str]) -> Case:
    """`case` as it is for templates that read the variables `used`.

    A reference that they read is no longer checked by default. An instruction, passages or earlier
    turns that they read are not sent a second time.
    """
    if (check := default_check(case)) and is_used(check.label, used):
        case = structs.replace(case, checks=[each for each in case.checks if each is not check])
    for name in case.vars:
        if not is_used(name, used):
            continue
        if squeezed(name) == "instruction":
            case = structs.replace(case, input=case.input.removeprefix(f"{case.vars[name]}\n\n"))
        elif name.lower() in HISTORY_NAMES and case.history:
            if case.history == as_messages(case.vars[name], case.where):
                case = structs.replace(case, history=[])
        elif squeezed(name) in PASSAGE_NAMES and case.context and "context" not in used:
            rest = case.context.removesuffix("\n\n".join(passages(case.vars[name])))
            case = structs.replace(case, context=rest.removesuffix("\n\n") or None)
    return case
