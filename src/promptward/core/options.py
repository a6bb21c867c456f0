"""Every option that jobs share, each declared once.

An option is a key of one of the classes here, and the class says which jobs take it. The Python
argument, the command's flag, its place in --help, its validation and `--promptward-NAME` for
pytest all come from that key. What is left out, or None, comes from the suite file.

Every pytest run and every --help imports this module, so it imports nothing of promptward's.
"""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Annotated, Any, Literal, NamedTuple, TypedDict, get_args, get_origin

File = str | PathLike[str]
Files = File | Sequence[File] | None
Cases = Files | Sequence[Mapping[str, Any]]
Names = str | Sequence[str] | None

OWN, CASES, CALLS, RESULTS = HEADINGS = ("Options", "Which cases", "Calls", "Results")


class Flag(NamedTuple):
    """What there is to say about an option besides its name and type."""

    help: str
    metavar: str | None = None
    heading: str = OWN
    least: float | None = None
    most: float | None = None
    overrides: str = ""  # the setting under the suite file's `gate` that it replaces


class SuiteOptions(TypedDict, total=False):
    """Where the suite and its cases are."""

    cases: Annotated[Cases, Flag("Case files, in place of the suite's.", "FILE...", CASES)]
    suite: Annotated[
        File | None,
        Flag("The suite file. Default: promptward.yaml, if there is one.", "FILE", CASES),
    ]
    input_column: Annotated[
        str | None, Flag("The column or key that holds each case's input.", "NAME", CASES)
    ]
    prompt_name: Annotated[str | None, Flag("Only this one of the suite's prompts.", "NAME", CASES)]


class CallOptions(SuiteOptions, total=False):
    """For every job that calls a model."""

    mode: Annotated[
        Literal["mock", "replay", "auto", "live"] | None,
        Flag(
            "mock: scripted replies. replay: recordings only. auto (default): replay what is "
            "recorded, call for the rest. live: always call.",
            heading=CALLS,
        ),
    ]
    model: Annotated[str | None, Flag("A stand-in for the model, in every version.", "NAME", CALLS)]
    concurrency: Annotated[
        int | None, Flag("Samples at a time. Default: 8.", "N", CALLS, least=1, most=1000)
    ]
    budget: Annotated[
        str | float | None, Flag("Spend at most this, such as ¥5 or 0.5USD.", "AMOUNT", CALLS)
    ]
    max_calls: Annotated[int | None, Flag("Make at most N live model calls.", "N", CALLS, least=0)]
    scheduler: Annotated[
        str | None, Flag("Use the workers of this Dask cluster.", "ADDRESS", CALLS)
    ]
    workers: Annotated[
        int | None, Flag("Start N Dask workers here.", "N", CALLS, least=1, most=256)
    ]
    progress: Callable[[int, int], None] | None  # no Flag, so only Python has it


class Options(CallOptions, total=False):
    """For the jobs that run the suite's cases."""

    group: Annotated[
        str | None, Flag("A group in the suite file: cases, mode, model.", "NAME", CASES)
    ]
    id: Annotated[
        Names,
        Flag(
            "Only cases of this id. * is a wildcard; separate several with commas.", "NAME", CASES
        ),
    ]
    category: Annotated[Names, Flag("Only cases of this category.", "NAME", CASES)]
    kind: Annotated[
        Names,
        Flag(
            "Only cases of this kind: standard, boundary, perturbed or adversarial.", "NAME", CASES
        ),
    ]
    tag: Annotated[Names, Flag("Only cases of this tag.", "NAME", CASES)]
    failed: Annotated[bool | None, Flag("Only cases that did not pass last time.", heading=CASES)]
    faults: Annotated[bool | None, Flag("Also run each case under every fault.", heading=CASES)]
    repeat: Annotated[
        int | None,
        Flag("Take N samples of every case.", "N", CALLS, least=1, most=1000, overrides="repeat"),
    ]


class CompareOptions(Options, total=False):
    """For the jobs that give a verdict on a change: compare, its estimate, and stages."""

    gate: Annotated[
        Literal["evidence", "majority"] | None,
        Flag(
            "evidence (default) bounds false alarms. majority is a plain vote, which does not.",
            overrides="method",
        ),
    ]
    margin: Annotated[
        float | None,
        Flag(
            "The fall in mean score to rule out. Default: 10%, which is 10 points. 0 skips that.",
            "SHARE",
            least=0,
            most=0.99,
            overrides="margin",
        ),
    ]
    pairwise: Annotated[
        str | None,
        Flag("Have a judge compare each old and new answer by this question.", "CRITERION"),
    ]


class LogOptions(TypedDict, total=False):
    """How import and shadow read a production log."""

    field: Annotated[
        Mapping[str, str] | None,
        Flag(
            "Where records hold something, such as input=request.text or vars.shop=shop_name.",
            "ROLE=NAME",
        ),
    ]
    pattern: Annotated[
        Names,
        Flag(
            "For a text log: named groups such as input and output, on one line or on several "
            "that share an id.",
            "REGEX",
        ),
    ]
    only: Annotated[
        Mapping[str, str] | None, Flag("Only records whose field has this value.", "NAME=VALUE")
    ]
    encoding: Annotated[str | None, Flag("The log's, if not UTF-8, UTF-16 or GBK.", "NAME")]
    mask_names: Annotated[
        bool | None, Flag('Also mask names and street addresses. Needs the "names" extra.')
    ]


class ShadowOptions(LogOptions, CallOptions, total=False):
    """For shadow, which runs traffic in place of the suite's cases."""


class Declared(NamedTuple):
    """One option, read from its declaration."""

    name: str
    flag: Flag
    kind: Any  # the first type in its union
    repeats: bool  # the flag may be given several times
    pairs: bool  # each time as NAME=VALUE

    @property
    def dashed(self) -> str:
        return self.name.replace("_", "-")

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.kind) if get_origin(self.kind) is Literal else ()


def declared(options: type) -> list[Declared]:
    """Return the options of one of the classes above that have a flag, in order."""
    found = []
    for name, annotation in options.__annotations__.items():
        if not hasattr(annotation, "__metadata__"):  # not Annotated, so it has no Flag
            continue
        union, flag = get_args(annotation)
        kinds = get_args(union)
        origins = [get_origin(kind) for kind in kinds]
        several, pairs = Sequence in origins, Mapping in origins
        found.append(Declared(name, flag, kinds[0], several or pairs, pairs))
    return found


def only(options: Mapping[str, object], kind: type) -> dict[str, Any]:
    """Return those of `options` that the class `kind` declares."""
    return {name: value for name, value in options.items() if name in kind.__annotations__}
