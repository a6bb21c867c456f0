"""What some services put between their base URL and a wire format's path."""

from urllib.parse import quote, urlsplit

from promptward.core.model import Model


def versioned_root(model: Model) -> str:
    """`/v1`, unless the base URL ends in it."""
    return "" if urlsplit(model.base_url or "").path.endswith("/v1") else "/v1"


def azure_root(model: Model) -> str:
    """The v1 path, or the model's deployment if the URL has an `?api-version=`."""
    url = urlsplit(model.base_url or "")
    if url.path.endswith("/v1") or "/deployments/" in url.path:
        return ""
    root = "" if url.path.endswith("/openai") else "/openai"
    deployment = f"/deployments/{quote(model.name or '', safe='')}"
    return root + (deployment if "api-version=" in url.query else "/v1")
