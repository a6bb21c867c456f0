"""Trying a reviewer's check on the answer that prompted it."""

from promptward.checks import check_traits
from promptward.checks.base import Context, Finding
from promptward.core.case import Expectation
from promptward.core.errors import SampleError
from promptward.core.review_queue import Item
from promptward.engine.applying import apply
from promptward.engine.changed_checks import NoCalls
from promptward.engine.sync import wait_for


def try_on(check: Expectation, item: Item) -> Finding:
    """What the check finds. One that needs a model, or a user's code, is skipped."""
    if check_traits(check.name).needs:
        return Finding("skip")
    context = Context(item.case, NoCalls(item.sample.draw), {})
    try:
        return wait_for(apply(check, item.sample.trace, context))
    except SampleError as error:
        return Finding("skip", error.message)
