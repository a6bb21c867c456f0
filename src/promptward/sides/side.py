"""The three kinds of side: prompts, an application, and a stored run."""

from dataclasses import dataclass, field

from promptward.core.model import Model
from promptward.core.prompt import Prompt
from promptward.core.run import Run
from promptward.gate.standard import Standard
from promptward.suite.loading import Suite
from promptward.targets.checkout import Checkout
from promptward.targets.revised import EarlierVariables


@dataclass
class Side:
    """One version under test, as it was found. `ready` turns it into something to sample."""

    label: str
    # With their model settings, by name. A suite's only prompt has the name "".
    prompts: dict[str, Prompt] = field(default_factory=dict)
    standard: Standard = field(default_factory=Standard)  # what it was held to, where known


@dataclass
class FileSide(Side):
    """A side that is read from files, in the working tree or in a git revision."""

    commit: str = ""
    edited: bool = False  # its files differ from that commit
    replaced_model: str = ""  # its own model, where a flag or group chose another
    variables: EarlierVariables | None = None  # of an earlier revision


@dataclass
class PromptSide(FileSide):
    """One prompt, or a suite's several."""


@dataclass(kw_only=True)
class ApplicationSide(FileSide):
    """The `target` of a suite."""

    suite: Suite
    # Settings over its suite's. A name here replaces the one that the application asks for.
    overrides: Model = field(default_factory=Model)
    imposed_model: str = ""  # that name, where a flag or group chose it and the suite has another
    rivalled: bool = False  # that name is its suite's own, and the other side's is another
    checkout: Checkout | None = None  # the copy of its git revision


@dataclass(kw_only=True)
class StoredSide(Side):
    """A run or baseline. If it holds prompts, further samples can be drawn from them."""

    run: Run
