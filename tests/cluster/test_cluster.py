import asyncio
import os
import re
import shutil
import socket
import sys
import time
from pathlib import Path

import pytest
from aiohttp import web
from dask_cluster import DaskCluster

from promptward.engine.cluster import client

pytestmark = pytest.mark.xdist_group("cluster")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    started = DaskCluster(tmp_path_factory.mktemp("cluster"))
    try:
        started.add_workers("w0", "w1")
        yield started
    finally:
        started.stop()


def suite(project, count=12, expect=None, **settings):
    cases = [
        {"id": f"c{n}", "input": f"问题 {n}", "expect": expect or {"contains": "好"}}
        for n in range(count)
    ]
    suite_file = {"prompt": "old.txt", "cases": ["cases.json"], **settings}
    files = {"old.txt": "Old.", "new.txt": "New.", "cases.json": cases}
    return project(files | {"promptward.yaml": suite_file})


def keys(requests):
    return {seen.headers.get("authorization") for seen in requests}


async def slowly(seen):
    await asyncio.sleep(0.1)
    return "好"


def test_a_cluster_and_one_machine_agree_on_the_same_recordings(cli, project, model, cluster):
    suite(project)
    model.reply = lambda seen: "不" if (seen.system, seen.user) == ("New.", "问题 3") else "好"
    line = "compare --old old.txt --new new.txt --json out.json"

    spread = cli(line, "--scheduler", cluster.address)
    made, paid = spread.json, len(model.requests)
    alone = cli(line, "--mode", "replay").json
    again = cli(line, "--mode", "replay", "--scheduler", cluster.address).json

    assert (spread.code, made["calls"]["live"], len(model.requests)) == (1, paid, paid)
    for result in (alone, again):
        assert (result["verdict"], result["cases"]) == ("block", made["cases"])


def test_a_shadow_replay_raises_the_same_alarm_as_on_one_machine(cli, project, model, cluster):
    records = [
        {"input": f"{plan} 问题 {n}，电话13812345678", "output": "好", "plan": plan}
        for plan in ("free", "vip")
        for n in range(8)
    ]
    settings = {"prompt": "new.txt", "expect": {"contains": "好"}}
    project({"log.json": records, "new.txt": "New.", "promptward.yaml": settings})
    model.reply = lambda seen: "不" if seen.user.startswith("vip") else "好"
    line = "shadow log.json --segment-by plan --json out.json"

    spread = cli(line, "--scheduler", cluster.address).json
    alone = cli(line, "--mode", "replay").json

    assert [(s["name"], s["alarm"]) for s in spread["segments"]] == [("free", False), ("vip", True)]
    assert (spread["segments"], spread["cases"]) == (alone["segments"], alone["cases"])
    assert keys(model.requests) <= {"Bearer key-of-w0", "Bearer key-of-w1"}
    assert [seen.user.endswith("[PHONE]") for seen in model.requests] == [True] * 16


def test_keys_come_from_each_worker(cli, project, model, cluster, monkeypatch):
    folder = suite(project, 24)
    model.reply = slowly
    monkeypatch.setenv("LLM_API_KEY", "key-of-the-coordinator")
    assert cli("run --scheduler", cluster.address).code == 0
    assert keys(model.requests) == {"Bearer key-of-w0", "Bearer key-of-w1"}
    assert not any(b"key-of" in f.read_bytes() for f in folder.rglob("*") if f.is_file())


def test_a_refused_key_names_its_worker(cli, project, model, cluster):
    suite(project, 1)
    model.reply = lambda _: web.json_response({"error": {"message": "bad key"}}, status=401)
    ended = cli("run --json out.json --scheduler", cluster.address)
    assert ended.code == 3
    assert re.search(r"on the Dask worker w\d: .*LLM_API_KEY", str(ended.json))


def test_waiting_calls_do_not_use_up_the_workers_threads(cli, project, model, cluster):
    suite(project, 8)

    async def once_all_wait(seen):
        async with asyncio.timeout(20):
            while len(model.requests) < 8:
                await asyncio.sleep(0.01)
        return "好"

    model.reply = once_all_wait
    assert cli("run --scheduler", cluster.address).code == 0
    assert len(model.requests) == 8


def test_caps_hold_across_workers_and_cover_the_judge(cli, project, model, cluster):
    suite(project, expect={"judge": "Is it kind?"}, judge={"name": "judge"})
    model.reply = lambda seen: '{"reason": "-", "grade": 2}' if seen["model"] == "judge" else "好"
    assert cli("run --max-calls 15 --scheduler", cluster.address).code == 3
    assert len(model.requests) == 15
    assert cli("run --scheduler", cluster.address).code == 0
    assert len(model.requests) == 24


def test_a_rate_limit_is_for_all_workers_together(cli, project, model, cluster):
    suite(project, 9, model={"rpm": 480})
    arrived = []
    model.reply = lambda _: arrived.append(time.monotonic()) or "好"
    began = time.monotonic()
    assert cli("run --scheduler", cluster.address).code == 0
    assert all(at - began >= number * 60 / 480 for number, at in enumerate(arrived))


def test_a_killed_worker_loses_nothing(cli, project, model, cluster):
    suite(project, 40)
    cluster.add_workers("doomed")

    async def kill_in_mid_call(seen):
        if keys([seen]) == {"Bearer key-of-doomed"}:
            cluster.workers["doomed"].kill()
        return await slowly(seen)

    model.reply = kill_in_mid_call
    ended = cli("run --json out.json --scheduler", cluster.address)
    assert (ended.code, ended.json["calls"]["live"]) == (0, 40)
    lost = [seen for seen in model.requests if keys([seen]) == {"Bearer key-of-doomed"}]
    assert lost
    assert len(model.requests) == 40 + len(lost)
    assert cli("run --mode replay").code == 0


def test_workers_run_this_jobs_version_of_the_users_code(cli, project, model, cluster):
    suite(project, 4, {"python": "spread_checks:says"})
    source = "import os\ndef says(answer):\n    return False, f'{} {{os.getpid()}}'\n"
    pids = {str(cluster.workers[name].pid) for name in ("w0", "w1")}
    for word in ("first", "the-second"):
        project({"spread_checks.py": source.format(word)})
        ended = cli("run --json out.json --scheduler", cluster.address)
        reasons = [case["checks"][0]["reason"].split() for case in ended.cases.values()]
        assert {said for said, _ in reasons} == {word}
        assert {pid for _, pid in reasons} <= pids


def test_a_worker_without_the_suites_folder_is_sent_the_code(cli, project, model, cluster):
    folder = suite(project, 2, {"python": "sent.checks:says"})
    source = "from sent.words import WORD\ndef says(answer):\n    return False, WORD\n"
    project({"sent/__init__.py": "", "sent/words.py": "WORD = '送到'", "sent/checks.py": source})
    original = client.pack

    def and_remove(pins):
        code = original(pins)
        shutil.rmtree(folder / "sent", ignore_errors=True)
        return code

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(client, "pack", and_remove)
        ended = cli("run --json out.json --scheduler", cluster.address)
    assert {case["checks"][0]["reason"] for case in ended.cases.values()} == {"送到"}


def test_workers_starts_a_cluster_here_and_ends_it(cli, project, model):
    suite(project, 4, {"python": "local_checks:where"})
    project({"local_checks.py": "import os\ndef where(_):\n    return False, str(os.getpid())\n"})
    ended = cli("run --workers 1 --json out.json")
    [pid] = {int(case["checks"][0]["reason"]) for case in ended.cases.values()}
    assert pid != os.getpid()
    assert not Path(f"/proc/{pid}").exists()


@pytest.mark.parametrize("victim", ["scheduler", "worker"])
def test_a_cluster_that_goes_away_ends_the_run_and_keeps_the_replies(
    cli, project, model, tmp_path_factory, monkeypatch, victim
):
    suite(project, 6)
    monkeypatch.setattr(client, "_LOOK_EVERY", 0.2)
    monkeypatch.setattr(client, "WITHOUT_WORKERS", 0.6)
    own = DaskCluster(tmp_path_factory.mktemp("doomed"))

    def kill_at_the_fourth(seen):
        if len(model.requests) == 4:
            (own.scheduler if victim == "scheduler" else own.workers["only"]).kill()
        return slowly(seen)

    model.reply = kill_at_the_fourth
    try:
        own.add_workers("only")
        ended = cli("run --concurrency 1 --json out.json --scheduler", own.address)
    finally:
        own.stop()
    assert ended.code == 3
    assert victim in ended.output
    assert cli("run --json out.json").json["calls"]["replayed"] == 3


def test_no_scheduler_at_the_address_exits_3(cli, project, model, monkeypatch):
    suite(project)
    monkeypatch.setattr(client, "CONNECTING", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        ended = cli("run --scheduler", f"tcp://127.0.0.1:{unused.getsockname()[1]}")
    assert (ended.code, model.requests) == (3, [])
    assert "cannot reach the Dask scheduler" in ended.output


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--scheduler tcp://127.0.0.1:1 --workers 2", "Choose one"),
        ("--workers 0", "workers"),
        ("--scheduler nonsense://127.0.0.1:1", "tcp://host:8786"),
    ],
)
def test_wrong_flags_exit_2(cli, project, model, flags, said):
    suite(project)
    ended = cli(f"run {flags}")
    assert (ended.code, said in ended.output) == (2, True)


def test_the_missing_extra_says_what_to_install(cli, project, model, monkeypatch):
    suite(project)
    monkeypatch.setitem(sys.modules, "distributed", None)
    ended = cli("run --workers 2")
    assert ended.code == 2
    assert 'pip install ".[dask]"' in ended.output
