"""Retrieved passages and earlier turns in other tools' case files."""

from typing import Any

from promptward.core.arguments import as_text
from promptward.files.nodes import is_null, plain
from promptward.suite.cells import data_in

# Squeezed. Of those that a record fills, the first is what the model is given.
PASSAGE_NAMES = ("retrievalcontext", "retrievedcontexts", "contexts", "referencecontexts")
HISTORY_NAMES = ("chat_history", "conversation_history")


def passages(value: Any) -> list[str]:
    """The texts in a list, or in a list that was saved in a cell. Any other text is one."""
    data = data_in(value)
    texts = []
    for item in data if isinstance(data, list) else [value]:
        if isinstance(item, dict):
            item = item.get("page_content") or item.get("text") or item.get("content") or item
        if not is_null(item) and item != "":
            texts.append(str(item) if isinstance(item, str) else as_text(plain(item)))
    return texts
