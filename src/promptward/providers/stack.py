"""The layers between a call and the model that answers it."""

from promptward.core.call import Provider
from promptward.core.model import Model
from promptward.providers.hosted import Hosted
from promptward.providers.own import Own
from promptward.providers.pacing import Pacing
from promptward.providers.remote import Remote, is_remote
from promptward.providers.retry import Retry
from promptward.providers.settings import is_own
from promptward.providers.throttle import Throttle
from promptward.transport.http import Http


def live_provider(model: Model, http: Http, elsewhere: Provider | None = None) -> Provider:
    """Real calls to one resolved model. Each attempt is throttled and paced.

    `elsewhere` makes the attempts in this process's place.
    """
    inner = Remote() if is_remote(model) else elsewhere or wire(model, http)
    return Retry(Throttle(Pacing(inner)))


def wire(model: Model, http: Http) -> Provider:
    """The provider that makes one attempt at each call to this model."""
    return Own() if is_own(model) else Hosted(http)
