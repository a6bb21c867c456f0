"""Whether an application's calls reached the model that it was said to be tested with."""

from dataclasses import dataclass

from promptward.core.call import Call, Mode
from promptward.core.model import Model
from promptward.core.run import CaseResult, Version
from promptward.core.text import listed
from promptward.core.verdict import Reason, Verdict
from promptward.gate.standard import Standard

_NO_CALL = (
    "No model call was seen from {side}: any that it made bypassed the sandbox, and were live. "
    "Have it read OPENAI_BASE_URL or ANTHROPIC_BASE_URL, or set calls_model: false on the target "
    "if it calls no model."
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


_STAND_IN = "These answers are from a stand-in, {used}: {model} itself was not tested."
_IMPOSED = "The application's calls went to {used}, whichever model it asked for."


@dataclass
class SideSetup:
    """What is known of a side before any sample is taken."""

    version: Version
    standard: Standard
    stored: bool = False
    application: bool = False
    from_revision: bool = False  # an application that runs from a copy of a git revision
    calls_model: bool = True  # False where the suite declares that it calls none
    imposed_name: str = ""  # put on the wire in place of the model that an application asks for
    imposed_parameters: tuple[str, ...] = ()  # the names of those that a group sets

    def stand_in(self) -> list[Reason]:
        """Say so if a flag or group made another model answer."""
        if self.imposed_name:
            return [Reason("stand_in", "pass", _IMPOSED, {"used": self.imposed_name})]
        prompts = self.version.every_prompt
        if self.stored or not (self.version.replaced_model and prompts):
            return []
        facts = {"used": prompts[0].model.name or "", "model": self.version.replaced_model}
        return [Reason("stand_in", "pass", _STAND_IN, dict(facts))]


class SampledSide:
    """One side's setup, and what its samples did."""

    def __init__(self, setup: SideSetup, results: list[CaseResult]) -> None:
        version = setup.version
        self.setup = setup
        self.label = version.label
        # None where a stored run does not say
        self.model = version.prompt.model if version.prompt else version.application_model
        self.samples = [sample for result in results for sample in result.samples]

    @property
    def calls(self) -> list[Call]:
        """The chat calls that passed through the sandbox."""
        calls = [call for sample in self.samples for call in sample.trace.calls]
        return [call for call in calls if call.role == "model"]

    @property
    def called(self) -> list[str]:
        """The names of the models that the side called."""
        return sorted({call.model for call in self.calls})


def reach_reasons(mode: Mode, new: SampledSide, old: SampledSide | None = None) -> list[Reason]:
    """Return a reason for each model or setting that an application's calls did not use.

    `old` is given in a comparison, and left out in a run.
    """
    reasons = _side_reasons(mode, new, old)
    if old and not old.setup.stored:
        reasons += [each for each in _side_reasons(mode, old, new) if each not in reasons]
    return reasons


def _side_reasons(mode: Mode, side: SampledSide, other: SampledSide | None) -> list[Reason]:
    # Errors and crashes have reasons of their own, and show nothing about the calls.
    traces = [sample.trace for sample in side.samples if not sample.trace.halt]
    conducts = [trace.conduct for trace in traces if trace.conduct]
    if not conducts or side.model is None:
        return []
    if any(conduct.remote for conduct in conducts):
        if not side.setup.imposed_name:
            return []
        return [_unreached(_OUT_OF_SIGHT, side, model=side.setup.imposed_name)]
    before = other.model if other and other.model else side.model
    if side.calls:
        renamed = other and before.name != side.model.name and mode != "mock"
        return (_name_reasons(side) if renamed else []) + _parameter_reasons(side, before)

    changed = (
        side.setup.imposed_name or side.setup.imposed_parameters or _differ(side.model, before)
    )
    # A call that was refused, spoilt or for embeddings was seen, though no chat model answered.
    seen = any(conduct.faults for conduct in conducts) or any(
        sample.trace.calls or not sample.answered for sample in side.samples
    )
    if not side.setup.calls_model or (seen and not changed):
        return []
    verdict: Verdict = "inconclusive" if changed or mode == "replay" else "pass"
    return [Reason("no_model_call", verdict, _NO_CALL, {"side": side.label})]


def _differ(one: Model, other: Model) -> bool:
    if (one.name, one.provider, one.base_url) != (other.name, other.provider, other.base_url):
        return True
    return one.parameters() != other.parameters()


def _name_reasons(side: SampledSide) -> list[Reason]:
    """Return a reason if the side never called the model that it names."""
    name = side.model.name if side.model else None
    if not name or name in side.called:
        return []
    return [_unreached(_OTHER_MODEL, side, model=name, used=listed(side.called, None))]


def _parameter_reasons(side: SampledSide, before: Model) -> list[Reason]:
    """A reason for each parameter that is particular to this side, and that no call carried."""
    stated = side.model.parameters() if side.model else {}
    sent = [call.request.parameters for call in side.calls]
    reasons = []
    for name, value in stated.items():
        particular = name in side.setup.imposed_parameters or before.parameters().get(name) != value
        if particular and not any(parameters.get(name) == value for parameters in sent):
            reasons.append(_unreached(_OTHER_PARAMETER, side, setting=f"{name}={value}"))
    return reasons


def _unreached(wording: str, side: SampledSide, **facts: str) -> Reason:
    return Reason("model_not_reached", "inconclusive", wording, {"side": side.label, **facts})
