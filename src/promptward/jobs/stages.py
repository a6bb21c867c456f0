"""Testing in stages, cheapest first, until one fails."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Literal, NamedTuple, Unpack, get_args

from msgspec import Struct

from promptward.core.call import Mode
from promptward.core.comparison import Comparison, Result
from promptward.core.errors import InputError, unknown
from promptward.core.money import read_amount
from promptward.core.options import CompareOptions, File, Options, only
from promptward.core.sentence import sentence
from promptward.engine.options import open_suite, validated
from promptward.jobs.compare import compare
from promptward.jobs.run import run
from promptward.sides.opening import open_sides

DEFAULT_STAGES = ("mock", "replay", "live")


class Stage(Struct, frozen=True):
    """How one stage ended. It is "open" if nothing failed but a mock or recording was missing."""

    name: str
    status: Literal["passed", "open", "failed"]
    result: Result


class PlannedStage(NamedTuple):
    name: str
    options: CompareOptions
    compares: bool  # else it is a plain run


def stages(
    names: str | Sequence[str] = DEFAULT_STAGES,
    *,
    old: File | None = None,
    prompt: File | None = None,
    after_each: Callable[[Stage], None] | None = None,
    **options: Unpack[CompareOptions],
) -> list[Stage]:
    """Test in stages, each a mode or a group, and stop at the first that fails.

    With `old`, each stage but a mocked one is a comparison with it; without, a run. What one stage
    leaves open passes to the next, so the last stage's result is the answer.
    """
    every = plan_stages(names, old, options)
    for later in every[1:]:  # a mistake must show before an earlier stage has spent money
        if old is not None and later.compares:
            with open_sides(old, None, prompt, later.options):
                pass
    done: list[Stage] = []
    for planned in every:
        own = planned.options | _caps_left(planned.options, done)
        if old is not None and planned.compares:
            result: Result = compare(old, prompt=prompt, **own)
        else:
            result = run(prompt, **only(own, Options))
        done.append(stage := Stage(planned.name, _status(result), result))
        if after_each:
            after_each(stage)
        if stage.status == "failed":
            break
    return done


def plan_stages(
    names: str | Sequence[str], old: File | None, options: CompareOptions
) -> list[PlannedStage]:
    """Return each stage with its options. Raises InputError for a name or option that is wrong."""
    options = validated(options, CompareOptions)
    groups = open_suite(options.get("suite")).settings.groups
    if options.get("mode"):
        raise InputError("each stage has its own mode, so --mode does not apply.")
    names = [names] if isinstance(names, str) else names or DEFAULT_STAGES
    known = [*get_args(Mode), *groups]
    if wrong := [name for name in names if name not in known]:
        raise InputError(unknown("stage", wrong[0], known))
    for name, value in options.items():
        if old is None and value is not None and name not in Options.__annotations__:
            raise InputError(
                sentence(
                    "--{name} is for a comparison. Give --old too.", name=name.replace("_", "-")
                )
            )
    planned = []
    for name in names:
        own = options.copy()
        own["group" if name in groups else "mode"] = name
        mocked = (groups[name].mode if name in groups else name) == "mock"
        planned.append(PlannedStage(name, own, old is not None and not mocked))
    return planned


def _caps_left(options: Options, done: list[Stage]) -> CompareOptions:
    """Return what is left of the caller's caps, which are for all the stages together."""
    spent, left = [stage.result.calls for stage in done], CompareOptions()
    if done and (calls := options.get("max_calls")) is not None:
        left["max_calls"] = max(0, int(calls) - sum(each.live for each in spent))
    if done and (budget := options.get("budget")) is not None:
        amount = read_amount(str(budget))[0]
        rest = amount - sum(amount if each.cost is None else each.cost for each in spent)
        left["budget"] = f"{max(0, rest):.9f}{spent[-1].currency}"
    return left


def _status(result: Result) -> Literal["passed", "open", "failed"]:
    if result.exit_code == 0:
        return "passed"
    runs = [result.old, result.new] if isinstance(result, Comparison) else [result]
    kinds: set[str] = set()
    for case in chain.from_iterable(each.cases for each in runs):
        kinds.update(sample.failure.kind for sample in case.samples if sample.failure)
    if isinstance(result, Comparison) and result.pairwise:
        kinds.update(pair.error_kind for pair in result.pairwise.pairs if pair.error_kind)
    if result.exit_code == 1 or kinds - {"no_mock", "replay_miss"}:
        return "failed"
    # With mocks, a check that needs a model is skipped.
    return "open" if kinds or result.mode == "mock" else "failed"
