"""Where the models that help with checking are called: the judge, and embeddings."""

from promptward.core.errors import InputError, Where
from promptward.core.model import Model
from promptward.core.sentence import sentence
from promptward.providers import DEFAULT_PROVIDER, PROVIDERS, WITHOUT_EMBEDDINGS
from promptward.wire import FORMATS


def check_model(role: str, own: Model, main: Model, where: Where) -> Model:
    """A judge or embeddings model, with the endpoint of `main` unless it names its own."""
    if not own.name:
        raise InputError(sentence('"{role}" needs a "name": the model to call.', role=role), where)
    if own.base_url and own.base_url != main.base_url:  # one host's key is not for another
        return own
    patience = Model(timeout=main.timeout, retries=main.retries)
    if not own.base_url and _is_elsewhere(role, own, main):
        return own.over(patience)
    # A user's function for chat gives no embeddings.
    provider = None if role == "embeddings" and main.provider not in PROVIDERS else main.provider
    endpoint = Model(None, provider, main.base_url, main.api_key_env, main.headers)
    return own.over(endpoint.over(patience))


def _is_elsewhere(role: str, own: Model, main: Model) -> bool:
    """Whether `own` means another service than `main`, whose address and key are then not its."""
    if own.provider not in PROVIDERS:
        return role == "embeddings" and main.provider in WITHOUT_EMBEDDINGS and not main.base_url
    names = {own.provider, main.provider or DEFAULT_PROVIDER}
    if main.base_url and all(name in FORMATS or name not in PROVIDERS for name in names):
        return False  # one gateway in two formats
    return len({(name or "").partition("-")[0] for name in names}) > 1
