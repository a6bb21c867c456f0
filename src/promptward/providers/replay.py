"""Recording replies, and serving them again."""

import asyncio
import sys
from contextlib import suppress

from msgspec import structs

from promptward.core.call import Ask, Call, Draw, Mode, Provider, Reply
from promptward.core.errors import SampleError, StoreError
from promptward.core.model import Model
from promptward.core.sentence import message_of, sentence
from promptward.core.volatile import MARK, masked
from promptward.providers import DEFAULT_PROVIDER, PROVIDERS, ROLE_FORMATS
from promptward.store.misses import explain_miss
from promptward.store.packs import Recording
from promptward.store.recordings import Recordings, RecordingSource, request_key
from promptward.transport.http import public_url
from promptward.user_code.provider_pins import code_version, is_rivalled

_EXPLAINED_MISSES = 3
_REMEMBERED_REQUESTS = 5000  # whose recordings are not read again for a further draw


def source_of(model: Model, role: str) -> RecordingSource:
    """The source under which this model's replies are recorded."""
    endpoint = public_url(model.base_url) if model.base_url else ""
    provider = model.provider or DEFAULT_PROVIDER
    if provider in PROVIDERS:
        provider = ROLE_FORMATS.get(role, provider)
    return RecordingSource(role, provider, endpoint, model.name or "")


def _kept_as(ask: Ask) -> Draw:
    """The draw that a reply is kept under. Each version of a user's provider has its own."""
    version = code_version(ask.model)
    return structs.replace(ask.draw, series=f"{ask.draw.series}@{version}") if version else ask.draw


class Replay:
    """Replays or records one source's calls. A job asks for each draw of a request only once."""

    def __init__(
        self,
        inner: Provider,
        recordings: Recordings,
        source: RecordingSource,
        mode: Mode,
        began: str,
        warnings: list[str] | None = None,
    ) -> None:
        """Given `warnings`, it also serves replies of unknown provider code, and says so there."""
        self._inner = inner
        self._recordings = recordings
        self._source = source
        self._mode = mode
        self._began = began
        self._warnings = warnings
        self._recorded: dict[str, dict[Draw, Reply]] = {}
        self._answered: dict[tuple[str, Draw], Call] = {}
        self._under_way: dict[tuple[str, Draw], asyncio.Event] = {}
        self._unmasked: dict[str, list[str]] | None = None  # keys, by their key once masked
        self._missed: dict[str, str] = {}
        self._unwritable: StoreError | None = None

    async def complete(self, ask: Ask) -> Call:
        """The call holds its request as it is recorded: with a mark for any volatile text."""
        sent = ask
        if ask.volatile:
            ask = structs.replace(ask, request=masked(ask.request, ask.volatile))
        key = request_key(self._source.model, ask.request)
        slot = key, _kept_as(ask)
        while slot in self._under_way:
            await self._under_way[slot].wait()
        if slot in self._answered:
            return structs.replace(self._answered[slot], origin="shared")
        if not (call := self._replayed(ask, key)):
            self._under_way[slot] = asyncio.Event()
            try:
                call = await self._record(ask, key, sent)
            finally:
                self._under_way.pop(slot).set()
        self._answered[slot] = call
        return call

    def _replayed(self, ask: Ask, key: str) -> Call | None:
        """The recorded call, or None if it is to be made live. A miss in a replay raises."""
        if self._mode == "live":
            return None
        if key not in self._recorded:
            if len(self._recorded) > _REMEMBERED_REQUESTS:
                self._recorded.clear()
            replies = self._recordings.replies(self._source, key)
            self._recorded[key] = replies or self._adopted(ask, key)
        reply = self._recorded[key].get(_kept_as(ask))
        if reply is None:
            reply = self._unversioned(ask, key)
        if reply is not None:
            return Call(self._source.model, ask.request, reply, "replayed", ask.role)
        if ask.recorded_only:
            raise SampleError("replay_miss", sentence("this sample is not recorded"))
        if self._mode == "auto":
            return None
        if self._recorded[key] and code_version(ask.model):
            problem = "the request is recorded, but by other provider code or with too few samples"
            raise SampleError("replay_miss", problem)
        if self._recorded[key]:
            raise SampleError("replay_miss", "the request is recorded, but with too few samples")
        if key not in self._missed and len(self._missed) < _EXPLAINED_MISSES:
            self._missed[key] = explain_miss(self._recordings, self._source, ask)
        raise SampleError("replay_miss", self._missed.get(key, "this request is not recorded"))

    def _adopted(self, ask: Ask, key: str) -> dict[Draw, Reply]:
        """Replies recorded before a volatile pattern was set. They are copied to today's key."""
        if not ask.volatile or MARK not in str(ask.request):
            return {}
        source, recordings = self._source, self._recordings
        if self._unmasked is None:
            self._unmasked = {}
            for request in recordings.requests(source, sys.maxsize):
                if (steady := masked(request, ask.volatile)) != request:
                    alike = self._unmasked.setdefault(request_key(source.model, steady), [])
                    alike.append(request_key(source.model, request))
        replies: dict[Draw, Reply] = {}
        for earlier in self._unmasked.get(key, []):
            replies |= recordings.replies(source, earlier)
        with suppress(StoreError):  # a replay needs no right to write
            for draw, reply in replies.items():
                recordings.open_for_writing(source)
                recordings.add(source, key, ask.request, draw, reply)
        return replies

    def _unversioned(self, ask: Ask, key: str) -> Reply | None:
        """The reply recorded without a version of the user's provider, if it may be served."""
        reply = self._recorded[key].get(ask.draw)
        if reply is None or self._warnings is None or is_rivalled(ask.model):
            return None
        warning = sentence(
            "Some recordings do not say which version of {provider} made them, so an edit to it "
            "would not show. Run with --mode auto to record them again.",
            provider=self._source.provider,
        )
        if warning not in self._warnings:
            self._warnings.append(warning)
        return reply

    async def _record(self, ask: Ask, key: str, sent: Ask) -> Call:
        try:
            if self._unwritable:  # pay for no more replies that cannot be kept
                raise self._unwritable
            self._recordings.open_for_writing(self._source)
            call = await self._inner.complete(sent)
            reply = structs.replace(call.reply, recorded=self._began)
            await self._keep(Recording(self._source, key, ask.request, _kept_as(ask), reply))
        except StoreError as error:
            self._unwritable = error
            raise SampleError("store", message_of(error)) from None
        return structs.replace(call, request=ask.request, reply=reply)

    async def _keep(self, recording: Recording) -> None:
        """Write a reply before it is used, together with those that arrived at the same moment."""
        self._recordings.hold(recording)
        try:
            await asyncio.sleep(0)
        except asyncio.CancelledError:
            with suppress(StoreError):
                self._recordings.flush()
            raise
        self._recordings.flush()
