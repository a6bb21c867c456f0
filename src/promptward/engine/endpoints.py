"""Which endpoint and model each setting means: the environment's, or in a replay the recorded."""

from msgspec import structs

from promptward.core.application import APPLICATION
from promptward.core.errors import InputError
from promptward.core.model import Model
from promptward.core.sentence import joined, sentence
from promptward.engine.job import Job
from promptward.providers import DEFAULT_PROVIDER
from promptward.providers.replay import source_of
from promptward.providers.settings import is_own, resolve, url_variable
from promptward.store.recordings import Recordings, RecordingSource


def settle(models: list[Model], role: str, job: Job, warnings: list[str]) -> list[Model]:
    """Return `models` with their endpoint, name and provider filled in.

    In a replay these come from the recordings. The models of one role are settled together, so that
    two endpoints never become one.
    """
    if job.mode == "mock" or not models:
        return models
    models = [resolve(model, job.suite.where(role), job.suite.folder) for model in models]
    models = [structs.replace(m, provider=m.provider or DEFAULT_PROVIDER) for m in models]
    if job.mode != "replay":
        budgeted = job.caps.budget is not None and role != APPLICATION
        for model in models:
            _require_complete(model, role, job)
            if budgeted and (lacking := job.prices.lacking(model)):
                raise InputError(
                    sentence("a budget is set, but {lacking}", lacking=lacking),
                    job.suite.where(role),
                )
        return models
    recorded = [source for source in Recordings(job.suite.store).sources() if source.role == role]
    taken = {source_of(model, role) for model in models}
    standing_for: dict[RecordingSource, RecordingSource] = {}
    settled = []
    for model in models:
        wanted = source_of(model, role)
        if wanted not in standing_for:  # two sides that want one source must get the same one
            standing_for[wanted] = _as_recorded(wanted, recorded, taken, warnings)
        source = standing_for[wanted]
        if source != wanted:
            model = structs.replace(
                model, name=source.model, base_url=source.endpoint, provider=source.provider
            )
        settled.append(model)
    return settled


def _require_complete(model: Model, role: str, job: Job) -> None:
    if not model.base_url and not is_own(model):
        missing, variable, key = "endpoint", url_variable(model), "base_url"
    elif not model.name:
        missing, variable, key = sentence("model name"), "LLM_MODEL", "name"
    else:
        return
    raise InputError(
        sentence(
            'no {missing} is set. Set {variable}, or "{key}" under "{role}" in '
            "promptward.yaml. To work without a model, pass --mode replay or --mode mock.",
            missing=missing,
            variable=variable,
            key=key,
            role=role,
        ),
        job.suite.where(role),
    )


def _as_recorded(
    wanted: RecordingSource,
    recorded: list[RecordingSource],
    taken: set[RecordingSource],
    warnings: list[str],
) -> RecordingSource:
    """The recorded source that stands for `wanted`, or `wanted` itself if none can."""
    if wanted in recorded:
        return wanted
    fitting = [source for source in recorded if wanted.model in ("", source.model)]
    if wanted.endpoint:
        here = [source for source in fitting if source.endpoint == wanted.endpoint]
        fitting = here or [source for source in fitting if source not in taken]
    if not fitting:
        return wanted
    if len(fitting) > 1:
        choices = joined(
            "; ",
            [
                sentence("{model} at {endpoint}", model=source.model, endpoint=source.endpoint)
                for source in fitting
            ],
        )
        raise InputError(
            sentence(
                "several models are recorded. Set the one to replay: {choices}.", choices=choices
            )
        )
    [source] = fitting
    if wanted.endpoint and source.endpoint != wanted.endpoint:
        warnings.append(
            sentence(
                "Nothing is recorded for {wanted}; replaying what {other} answered.",
                wanted=wanted.endpoint,
                other=source.endpoint,
            )
        )
        taken.add(source)
    return source
