"""Which language the reader wants. Every command and pytest run asks, so this imports little."""

import os
import sys

VARIABLE = "PROMPTWARD_LANG"


def wants_chinese() -> bool:
    """Whether PROMPTWARD_LANG names Chinese or, where it is not set, the locale does."""
    return _setting().strip().lower().startswith("zh")


def shows_chinese(stream: object) -> bool:
    """Whether a stream can encode Chinese. One that cannot gets English, not question marks."""
    return bool("中".encode(getattr(stream, "encoding", None) or "utf-8", "ignore"))


def _setting() -> str:
    """The name of a language or a locale, such as zh or zh_CN.UTF-8."""
    for name in (VARIABLE, "LC_ALL", "LC_MESSAGES", "LANG"):
        if value := os.environ.get(name):
            return value
    import locale

    if sys.platform == "win32":
        import ctypes

        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    return locale.getlocale()[0] or ""
