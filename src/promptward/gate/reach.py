"""Whether an application's calls reached the model that it was said to be tested with."""

from dataclasses import dataclass

from promptward.core.call import Call, Mode
from promptward.core.model import Model
from promptward.core.sample import Sample
from promptward.core.verdict import Reason, Verdict

_NO_CALL = (
    "No model call was seen from {side}: any that it made bypassed the sandbox, and were live. "
    "Have it read OPENAI_BASE_URL, or set calls_model: false on the target if it calls no model."
)
_OUT_OF_SIGHT = (
    "The model {model} was not tested: {side} is a remote service, which chooses its own model."
)
_OTHER_MODEL = (
    "The model {model} was never called: {side} asked for {used}. "
    "Have the application take the model's name from LLM_MODEL."
)
_OTHER_PARAMETER = (
    "The setting {setting} never reached the model: {side} sends its own parameters. "
    "Change it in the application."
)


@dataclass(frozen=True)
class Played:
    """One side: what was stated about its model, and what it did."""

    label: str
    model: Model | None  # None where a stored run does not say
    samples: list[Sample]
    stored: bool = False
    calls_model: bool = True  # False where the suite declares that it calls none
    imposed_name: str = ""  # by a flag or group, in place of the suite's model
    imposed_parameters: tuple[str, ...] = ()  # the names of those that a group sets

    @property
    def calls(self) -> list[Call]:
        """The chat calls that passed through the sandbox."""
        calls = [call for sample in self.samples for call in sample.trace.calls]
        return [call for call in calls if call.role == "model"]

    @property
    def called(self) -> list[str]:
        return sorted({call.model for call in self.calls})


def reach_reasons(mode: Mode, new: Played, old: Played | None = None) -> list[Reason]:
    """What did not reach the model, in a run of `new` or in its comparison with `old`."""
    reasons = _side_reasons(mode, new, old)
    if old and not old.stored:
        reasons += [each for each in _side_reasons(mode, old, new) if each not in reasons]
    return reasons


def _side_reasons(mode: Mode, side: Played, other: Played | None) -> list[Reason]:
    # Errors and crashes have reasons of their own, and show nothing about the calls.
    traces = [sample.trace for sample in side.samples if not sample.trace.halt]
    conducts = [trace.conduct for trace in traces if trace.conduct]
    if not conducts or side.model is None:
        return []
    if any(conduct.remote for conduct in conducts):
        if not side.imposed_name:
            return []
        return [_unreached(_OUT_OF_SIGHT, side, model=side.imposed_name)]
    before = other.model if other and other.model else side.model
    if side.calls:
        renamed = other and before.name != side.model.name and mode != "mock"
        return (_name_reasons(side) if renamed else []) + _parameter_reasons(side, before)

    changed = side.imposed_name or side.imposed_parameters or _differ(side.model, before)
    # A call that was refused, spoilt or for embeddings was seen, though no chat model answered.
    seen = any(conduct.faults for conduct in conducts) or any(
        sample.trace.calls or not sample.answered for sample in side.samples
    )
    if not side.calls_model or (seen and not changed):
        return []
    verdict: Verdict = "inconclusive" if changed or mode == "replay" else "pass"
    return [Reason("no_model_call", verdict, _NO_CALL, {"side": side.label})]


def _differ(one: Model, other: Model) -> bool:
    if (one.name, one.provider, one.base_url) != (other.name, other.provider, other.base_url):
        return True
    return one.parameters() != other.parameters()


def _name_reasons(side: Played) -> list[Reason]:
    name = side.model.name if side.model else None
    if not name or name in side.called:
        return []
    return [_unreached(_OTHER_MODEL, side, model=name, used=", ".join(side.called))]


def _parameter_reasons(side: Played, before: Model) -> list[Reason]:
    """A reason for each parameter that is particular to this side, and that no call carried."""
    stated = side.model.parameters() if side.model else {}
    sent = [call.request.parameters for call in side.calls]
    reasons = []
    for name, value in stated.items():
        particular = name in side.imposed_parameters or before.parameters().get(name) != value
        if particular and not any(parameters.get(name) == value for parameters in sent):
            reasons.append(_unreached(_OTHER_PARAMETER, side, setting=f"{name}={value}"))
    return reasons


def _unreached(wording: str, side: Played, **facts: str) -> Reason:
    return Reason("model_not_reached", "inconclusive", wording, {"side": side.label, **facts})
