"""Ctrl-C and kill -9, at seeded moments."""

import asyncio
import random
import signal
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")

CONCURRENCY = 4
JOBS = {"run": "run --repeat 2", "compare": "compare --old old.md --new new.md"}
# A shell starts background jobs, as CI may be, with Ctrl-C ignored.
LISTEN = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_a_rerun_repeats_only_the_calls_in_flight(shop, model, cli, start, opened, job, how):
    line, dice, reply = f"{JOBS[job]} --json out.json", random.Random(job + how), model.reply
    clean = cli(line)
    expected, needed = outcome(clean), len(model.requests)
    Path(".promptward").rename("clean")
    model.requests.clear()

    async def answer(seen):
        if len(model.requests) == moment:
            asyncio.get_running_loop().call_later(pause, process.send_signal, signal.Signals[how])
        elif len(model.requests) > moment + 2 * CONCURRENCY:
            await asyncio.sleep(60)  # so that it cannot finish first
        return reply(seen)

    model.reply = answer
    lost = 0
    for share in (0.1, 0.45, 0.7):
        moment = max(len(model.requests) + 1, int(needed * share) - dice.randrange(4))
        pause = dice.uniform(0, 0.003)
        process = start(line, first=LISTEN)
        _, said = process.communicate(timeout=60)
        if how == "SIGINT":
            assert (process.returncode, said.split()[0]) == (130, b"Interrupted.")
            assert b"Traceback" not in said
        else:
            assert process.returncode == -signal.SIGKILL
        kept = opened()
        assert kept["runs"] == 0
        assert len(model.requests) - kept["replies"] - lost <= CONCURRENCY
        lost = len(model.requests) - kept["replies"]

    model.reply = reply
    ended = cli(line)
    assert outcome(ended) == expected
    assert ended.json["calls"]["live"] == needed - kept["replies"] < needed


def outcome(ended):
    return ended.code, [(c["id"], c.get("status"), c.get("change")) for c in ended.json["cases"]]


@pytest.mark.parametrize("written", [1, 2, 3])
def test_a_kill_while_the_results_are_written_leaves_whole_files(
    shop, model, cli, finish, opened, written
):
    line = f"{JOBS['compare']} --json out.json"
    expected, before = outcome(cli(line)), Path("out.json").read_bytes()
    model.requests.clear()
    die = f"""
import os, sys
swaps = []
def hook(event, _):
    if event == "os.rename" and not swaps.append(1) and len(swaps) == {written}:
        os.kill(os.getpid(), 9)
sys.addaudithook(hook)"""
    assert finish(line, first=die)[0] == -signal.SIGKILL
    kept = opened()
    assert kept["runs"] + kept["comparisons"] == 1 + written
    assert Path("out.json").read_bytes() == before
    assert cli("history").code == 0
    assert (outcome(cli(line)), model.requests) == (expected, [])


def test_a_recording_cut_at_any_byte_costs_only_the_replies_after_the_cut(shop, cli, opened):
    line = "run --id q1 --repeat 2 --json out.json"
    cli(line)
    [file] = shop.glob(".promptward/recordings/*")
    whole = file.read_bytes()
    ends = [at for at, byte in enumerate(whole) if byte == ord("\n")][-2:]
    inside_a_character = whole.index("退".encode()) + 1
    for cut in [0, inside_a_character, *ends, *random.Random(0).sample(range(len(whole)), 6)]:
        file.write_bytes(whole[:cut])
        assert cli(line).json["calls"]["live"] == sum(end > cut for end in ends)
        assert opened()["replies"] == 2
