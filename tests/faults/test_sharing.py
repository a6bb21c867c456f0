"""Two runs in one folder, and two branches of one repository."""

import asyncio
import json
import subprocess
from pathlib import Path

import promptward


def outputs(run):
    return {sample.trace.output for case in run.cases for sample in case.samples}


def recorded():
    """Every reply's text. A line that is not whole is an error here."""
    files = Path(".promptward/recordings").glob("*")
    lines = [json.loads(line) for f in files for line in f.read_bytes().splitlines() if line]
    return {line[4] for line in lines if len(line) > 2}


def test_two_runs_in_one_folder_keep_every_reply(shop, model, start, opened):
    reply, given, together = model.reply, set(), asyncio.Event()

    async def answer(seen):
        if len(model.requests) == 8:  # four from each
            together.set()
        await together.wait()
        given.add(text := reply(seen) + "长" * 5000)  # more than a file's buffer holds
        return text

    model.reply = answer
    both = [start("run --mode live --repeat 3") for _ in range(2)]
    assert [(p.communicate(timeout=60)[1], p.returncode) for p in both] == [(b"", 0)] * 2
    assert (recorded(), len(given), opened()["runs"]) == (given, 144, 2)
    assert len(list(shop.glob(".promptward/recordings/*"))) == 1
    assert len(outputs(promptward.run(mode="replay", repeat=3)) & given) == 72


def git(line):
    who = [
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "commit.gpgsign=false",
    ]
    done = subprocess.run(["git", *who, *line.split()], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def commit():
    git("add -A")
    git("commit -m work")


def test_a_merge_of_two_branches_keeps_both_sides_recordings_and_reviews(shop, opened):
    def work(prompt, repeat):
        own = promptward.run(prompt, id="q9")
        queue = promptward.review_queue(own, author="test")
        queue.grade(queue.items[0], 2)
        return outputs(own) | outputs(promptward.run(id=["q1", "q2"], repeat=repeat))

    git("init -b main")
    git("config core.autocrlf true")  # as on Windows
    given = outputs(promptward.run(id="q1"))
    commit()
    git("switch -c theirs")
    given |= work("new.md", 4)
    torn = max(shop.glob(".promptward/recordings/*"), key=lambda path: path.stat().st_mtime)
    torn.write_bytes(torn.read_bytes() + (half := b'["0123456789abcdef01234567","@01'))
    commit()
    git("switch main")
    given |= work("old.md", 2)
    later = outputs(promptward.run(id=["q1", "q2"], repeat=2, mode="replay"))
    commit()

    git("merge theirs --no-edit")
    assert git("status --porcelain") == ""
    replayed = promptward.run(id=["q1", "q2"], repeat=4, mode="replay")
    assert (replayed.exit_code, later < outputs(replayed)) == (0, True)
    assert promptward.run("new.md", id="q9", mode="replay").exit_code == 0
    assert opened()["reviews"] == 2
    torn.write_bytes(torn.read_bytes().replace(half, b""))
    assert recorded() == given


def test_two_branches_that_each_begin_the_store_merge(shop):
    git("init -b main")
    commit()
    git("switch -c theirs")
    given = outputs(promptward.run())
    commit()
    git("switch main")
    given |= outputs(promptward.run())
    commit()
    git("merge theirs --no-edit")
    assert (recorded(), len(given)) == (given, 48)
