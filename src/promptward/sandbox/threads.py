"""The conversations that a Responses provider keeps for its clients, kept here in its place."""

from contextlib import suppress

import msgspec

from promptward.wire.base import MISSHAPEN, JsonObject, ServedFormat
from promptward.wire.responses_served import ServedResponses, input_items

_MOST_KEPT = 20_000


class Threads:
    """Writes out what a request refers to by id, so that its recording stands by itself."""

    def __init__(self) -> None:
        self._items: dict[str, list[JsonObject]] = {}  # by the id of a response, or of one item

    def written_out(self, wire: ServedFormat, body: bytes) -> bytes:
        """`body` with every known reference replaced. Its format refuses any that is left."""
        refers = b"previous_response_id" in body or b"item_reference" in body
        if not (refers and isinstance(wire, ServedResponses)):
            return body
        with suppress(*MISSHAPEN):
            fields = msgspec.json.decode(body, type=JsonObject)
            items = []
            if fields.get("previous_response_id") in self._items:
                items += self._items[fields.pop("previous_response_id")]
            for item in input_items(fields.get("input")):
                referred = item.get("type") == "item_reference" and self._items.get(item["id"])
                items += referred or [item]
            return msgspec.json.encode(fields | {"input": items})
        return body

    def keep(self, wire: ServedFormat, body: bytes, response: JsonObject) -> None:
        """Remember an exchange for later requests to refer to."""
        if not isinstance(wire, ServedResponses):
            return
        asked = input_items(msgspec.json.decode(body)["input"])
        self._items[str(response["id"])] = [*asked, *response["output"]]
        for item in response["output"]:
            self._items[str(item.get("id"))] = [item]
        while len(self._items) > _MOST_KEPT:
            del self._items[next(iter(self._items))]
