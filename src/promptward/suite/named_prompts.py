"""The suite file's `prompts`: several prompts, each with its own model and cases."""

from typing import Annotated

from msgspec import Meta, Struct, structs

from promptward.core.case import Case
from promptward.core.conversation import Truncation
from promptward.core.model import Count, Model
from promptward.suite.security import Security


class NamedPrompt(Struct, frozen=True):
    """One prompt's keys. Its checks add to the suite's, and its other settings stand over them."""

    prompt: str
    cases: Annotated[list[str], Meta(min_length=1)]
    model: Model = Model()
    vars: object = None
    expect: object = None
    prefer: object = None
    context_limit: Count | None = None
    truncate: Truncation | None = None
    security: Security | None = None


def belonging_to(name: str, case: Case) -> Case:
    """`case` with the prompt's name before its id, so that prompts may share a file."""
    source = case.variant_of and f"{name}/{case.variant_of.removeprefix(f'{name}/')}"
    return structs.replace(case, id=f"{name}/{case.id}", prompt=name, variant_of=source)
