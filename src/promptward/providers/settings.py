"""A model's settings completed from the environment. Keys are read only to be sent."""

import os
import re
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from msgspec import Struct, structs

from promptward.core.errors import NOWHERE, InputError, Where, unknown
from promptward.core.model import Model
from promptward.core.sentence import sentence
from promptward.providers import DEFAULT_PROVIDER, PROVIDERS, Preset
from promptward.providers.remote import is_remote
from promptward.transport.http import is_http_url
from promptward.user_code.loading import load, pin
from promptward.user_code.provider_pins import provider_pin, with_pin
from promptward.wire import FORMATS, load_format

_REFERENCE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")
_SECRET_NAME = re.compile(r"key|auth|token|secret|cookie|sig|pass|code", re.IGNORECASE)


class Credentials(Struct, frozen=True):
    key: str
    variable: str  # where the key was looked for
    headers: dict[str, str]
    secrets: list[str]  # to be masked should the endpoint repeat them

    def advice(self) -> str:
        if self.key:
            return sentence("Check the key in {variable}.", variable=self.variable)
        return sentence("No key was sent: set {variable}.", variable=self.variable)


def expand(text: str | None) -> str | None:
    """Fill `${NAME}` and `${NAME:-default}`. None if a variable has no value."""
    found = _REFERENCE.finditer(text or "")
    if not text or any(not os.environ.get(name[1]) and name[2] is None for name in found):
        return None
    return _REFERENCE.sub(lambda name: os.environ.get(name[1]) or name[2], text).strip()


def is_own(model: Model) -> bool:
    """Whether a user's function answers, so that no endpoint is needed."""
    return ":" in (model.provider or "")


def url_variable(model: Model) -> str:
    """The variable that would give this model its endpoint."""
    if named := _REFERENCE.search(model.base_url or ""):
        return named[1]
    return preset_of(model).urls[0]


def preset_of(model: Model) -> Preset:
    """The preset of the service that this model names."""
    return PROVIDERS[model.provider or DEFAULT_PROVIDER]


def resolve(model: Model, where: Where = NOWHERE, folder: Path | None = None) -> Model:
    """`model` with its name and endpoint filled in, as far as the environment gives them."""
    name = expand(model.name) if model.name else first_set("LLM_MODEL", "OPENAI_MODEL")
    provider = model.provider or DEFAULT_PROVIDER
    if is_remote(model):
        return structs.replace(model, name=name)
    if is_own(model):
        if folder and not provider_pin(model):
            model = with_pin(model, pin(provider, folder, where))
        if folder and not callable(load(provider, provider_pin(model), where)):
            raise InputError(
                sentence('the provider "{provider}" is not a function.', provider=provider), where
            )
        return structs.replace(model, name=name if model.name else provider)
    if provider not in PROVIDERS:
        raise InputError(unknown("provider", provider, PROVIDERS), where)
    if model.api_key_env and not re.fullmatch(r"[^\W\d]\w*", model.api_key_env):
        raise InputError('"api_key_env" takes the name of a variable, not a key or ${...}.', where)
    for setting in load_format(preset_of(model).wire).unsupported:
        if getattr(model, setting) is not None:
            raise InputError(
                sentence(
                    'the provider "{provider}" has no "{setting}". Remove it.',
                    provider=provider,
                    setting=setting,
                ),
                where,
            )
    url = expand(model.base_url) if model.base_url else _usual_url(model)
    return structs.replace(model, name=name, base_url=url and _checked(url, where))


def _usual_url(model: Model) -> str | None:
    """The base URL from the provider's variables, else its default address, else None."""
    preset = preset_of(model)
    # With no provider named, only OpenAI's own key shows that OpenAI is meant.
    meant = model.provider or (
        model.api_key_env in (None, "OPENAI_API_KEY") and first_set("OPENAI_API_KEY")
    )
    return first_set(*preset.urls) or (preset.url if meant else None) or None


def credentials(model: Model) -> Credentials:
    """A model's key and headers, read from the environment."""
    usual = PROVIDERS.get(model.provider or "", PROVIDERS[DEFAULT_PROVIDER])
    variables = (model.api_key_env,) if model.api_key_env else usual.keys
    if not model.api_key_env and model.base_url == usual.url and "OPENAI_API_KEY" in variables:
        variables = variables[::-1]  # LLM_API_KEY may well be another vendor's
    variable = next((name for name in variables if os.environ.get(name)), variables[0])
    headers = {name.lower(): expand(value) or "" for name, value in model.headers.items()}
    key, url = os.environ.get(variable, "").strip(), urlsplit(model.base_url or "")
    # Not every header: masking a plain one, such as a site's name, would spoil answers.
    secrets = [
        headers[name.lower()].rpartition(" ")[2]
        for name, value in model.headers.items()
        if _SECRET_NAME.search(name) or _REFERENCE.search(value)
    ]
    secrets += [value for name, value in parse_qsl(url.query) if _SECRET_NAME.search(name)]
    return Credentials(key, variable, headers, [key, url.password or "", *secrets])


def first_set(*variables: str) -> str | None:
    """The value of the first of these environment variables that has one."""
    return next(filter(None, (os.environ.get(name, "").strip() for name in variables)), None)


def _checked(url: str, where: Where) -> str:
    """A valid base URL, without the call's own path if the user included it."""
    if not is_http_url(url):
        raise InputError("the base URL must look like https://host/v1.", where)
    parts = urlsplit(url)
    if re.search(r"/v\d+$", parts.path):  # as most do, and no format need be imported to see it
        return parts.geturl()
    calls = "|".join(re.escape(load_format(wire).path) for wire in FORMATS.values())
    return parts._replace(path=re.sub(f"({calls})?/*$", "", parts.path, count=1)).geturl()
