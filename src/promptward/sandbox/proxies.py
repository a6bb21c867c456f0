"""The proxy variables that let an application reach the sandbox, and all else as it did."""

import os
import re
from contextlib import suppress
from importlib import import_module

_SANDBOX = "127.0.0.1"
_WINDOWS_SETTINGS = r"Software\Microsoft\Windows\CurrentVersion\Internet Settings"


def proxy_variables() -> dict[str, str]:
    """NO_PROXY with the sandbox in it, and the system's proxy, which Python would then ignore."""
    proxies = _system_proxies()
    if proxies:
        direct = ["localhost", *filter(None, map(_as_no_proxy, _system_exceptions()))]
    else:
        direct = (os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or "").split(",")
    # Most clients heed "*" only when it stands alone.
    listed = "*" if "*" in direct else ",".join(dict.fromkeys(filter(None, [*direct, _SANDBOX])))
    return proxies | {"NO_PROXY": listed, "no_proxy": listed}


def _system_proxies() -> dict[str, str]:
    """The proxies in the system's settings as variables, unless a variable overrules them."""
    if any(value and name.lower().endswith("_proxy") for name, value in os.environ.items()):
        return {}
    from urllib.request import getproxies

    found = getproxies().items()
    return {f"{kind}_proxy": url for kind, url in found if kind in ("http", "https")}


def _system_exceptions() -> list[str]:
    """The hosts for which Windows or macOS uses no proxy, as the system writes them."""
    with suppress(ImportError, OSError):
        registry = import_module("winreg")
        with registry.OpenKey(registry.HKEY_CURRENT_USER, _WINDOWS_SETTINGS) as key:
            return re.split(r"[;,\s]+", str(registry.QueryValueEx(key, "ProxyOverride")[0]))
    with suppress(ImportError):
        return list(import_module("_scproxy")._get_proxy_settings().get("exceptions") or [])
    return []


def _as_no_proxy(exception: str) -> str:
    """An exception as NO_PROXY writes it. "" if it cannot: a strange entry crashes some clients."""
    if found := re.fullmatch(r"(\d+(?:\.\d+){0,3})(?:(?:\.\*)+|/(\d+))", exception):
        octets = found[1].split(".")
        return f"{'.'.join([*octets, '0', '0', '0'][:4])}/{found[2] or 8 * len(octets)}"
    found = re.fullmatch(r"(?:https?://)?\*?([\w.-]+(?::\d+)?)|(\*)", exception, re.ASCII)
    return found[1] or found[2] if found else ""
