"""A pack that changes under a job, and requests that are cut into pieces."""

import random
import signal
import sys
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptward.core.call import Draw, Reply, Request
from promptward.store import index, journal
from promptward.store.packs import Recording
from promptward.store.recordings import Recordings, RecordingSource, request_key

SOURCE = RecordingSource("model", "openai", "", "m")


def add(recordings, text, recorded="now"):
    request = Request([{"role": "user", "content": text}])
    key = request_key("m", request)
    recordings.add(SOURCE, key, request, Draw(), Reply(text, recorded=recorded))
    return key


def texts(recordings, *keys):
    return [reply.text for key in keys for reply in recordings.replies(SOURCE, key).values()]


def test_a_full_pack_is_followed_by_one_that_stands_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "FULL", 1000)
    writer = Recordings(tmp_path)
    keys = [add(writer, f"{number}" * 300) for number in range(6)]
    packs = {pack: pack.read_bytes() for pack in writer.packs.paths()}
    assert len(packs) == 3
    for pack, content in packs.items():
        (alone := tmp_path / pack.stem / "recordings").mkdir(parents=True)
        (alone / pack.name).write_bytes(content)
        assert len(texts(Recordings(alone.parent), *keys)) == 2


def test_a_job_goes_on_reading_and_recording_while_its_pack_is_pruned(tmp_path, monkeypatch):
    monkeypatch.setattr(index, "_FRESH", 0)
    job, pruner = Recordings(tmp_path), Recordings(tmp_path)
    first, other = add(job, "first"), add(Recordings(tmp_path), "other", "earlier")
    assert texts(job, first, other) == ["first", "other"]
    pruner.packs.drop({pack: {first} for pack in pruner.packs.paths()})
    last = add(job, "last")
    for reader in (job, Recordings(tmp_path)):
        assert texts(reader, first, other, last) == ["other", "last"]


def test_replies_of_any_length_are_found_in_any_order(tmp_path, monkeypatch):
    monkeypatch.setattr(index, "_HELD_NAMES", 7)
    monkeypatch.setattr(index, "_READ_AHEAD", 512)
    dice, job = random.Random(0), Recordings(tmp_path)
    stored = {}
    for number in range(60):
        text = f"{number} " + "退" * dice.choice([0, 30, 170, 600])
        stored[add(job, text)] = text
        assert texts(job, key := dice.choice(list(stored))) == [stored[key]]
    for keys in (list(stored), dice.sample(list(stored), len(stored))):
        for reader in (job, Recordings(tmp_path)):
            assert texts(reader, *keys) == [stored[key] for key in keys]


@pytest.mark.parametrize("look_up", [100, 1000, 10_000])
def test_a_long_job_beside_a_large_store_loses_sight_of_no_reply(tmp_path, monkeypatch, look_up):
    monkeypatch.setattr(index, "_SMALL", 0)
    monkeypatch.setattr(index, "_LOOK_UP", look_up)
    monkeypatch.setattr(index, "_HELD_NAMES", 3)
    earlier, job = Recordings(tmp_path), Recordings(tmp_path)
    stored = {add(earlier, text): text for text in (f"{n} " + "x" * 200 for n in range(40))}
    for number in range(60):
        stored[add(job, f"new {number}")] = f"new {number}"
        assert texts(job, *list(stored)[-3:]) == list(stored.values())[-3:]
    assert texts(job, *stored) == list(stored.values())


def test_replies_that_are_written_together_share_their_prompt_and_keep_their_models(tmp_path):
    job, system = Recordings(tmp_path), {"role": "system", "content": "Answer briefly. " * 9}
    expected = {}
    for text in ("one", "two", "three"):
        request = Request([system, {"role": "user", "content": text}])
        key = request_key("m", request)
        expected[key] = {Draw(n): Reply(text, model=f"m-{n}") for n in range(2)}
        for draw, reply in expected[key].items():
            job.hold(Recording(SOURCE, key, request, draw, reply))
    job.flush()
    reader = Recordings(tmp_path)
    assert {key: reader.replies(SOURCE, key) for key in expected} == expected
    assert [request.messages[0] for request in reader.requests(SOURCE, 9)] == [system] * 3
    [pack] = reader.packs.paths()
    assert pack.read_text().count(system["content"]) == 1
    assert pack.read_text().count('"user"') == 3


SENTENCES = st.lists(
    st.sampled_from(["退款。", "Be kind. ", "\r\n", '"=a"', "x" * 130]), max_size=40
)


@given(st.lists(SENTENCES.map("".join), max_size=4))
def test_any_long_messages_come_back_whole(contents):
    request = Request([{"content": text, "role": "user"} for text in contents])
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        Recordings(Path(folder)).add(SOURCE, "a" * 24, request, Draw(), Reply())
        assert repr(list(Recordings(Path(folder)).requests(SOURCE, 9))) == repr([request])


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize(("event", "folder"), [("open", "recordings/20"), ("os.remove", "/smol")])
def test_a_kill_during_a_conversion_loses_no_reply(project, cli, finish, opened, event, folder):
    copytree(Path(__file__).parents[1] / "fixtures/store-1", project({}), dirs_exist_ok=True)
    before = opened(Path("store"))
    die = f"""
import os, sys
met = []
def hook(event, about):
    if event == {event!r} and {folder!r} in str(about[0]) and not met.append(1) and len(met) == 9:
        os.kill(os.getpid(), 9)
sys.addaudithook(hook)"""
    assert finish("history --convert", first=die)[0] == -signal.SIGKILL
    assert opened(Path("store")) == before
    assert cli("history --convert").code == 0
    assert (opened(Path("store")), list(Path("store").glob("recordings/*/*"))) == (before, [])
