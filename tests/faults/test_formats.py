"""Stored files: format 1 is read for ever, a newer one is refused, and any content comes back.

fixtures/store-1 is a suite with the store that release 0.1 made of it, with SmolLM2-360M as the
model, and one run of an application. Never change it: a new format gets a folder of its own.
fixtures/store-2 is what `history --convert` and `history --share` made of it.
"""

import json
import random
import re
import shutil
from contextlib import suppress
from pathlib import Path

import msgspec
import pytest
from msgspec import structs

import promptward
from promptward.core.call import Draw, Reply, Request
from promptward.core.comparison import CaseChange, Comparison, Growth
from promptward.core.review import Review
from promptward.core.run import CaseResult, Run
from promptward.core.traffic import Segment
from promptward.core.verdict import Reason
from promptward.store.baselines import Baselines, read_baseline
from promptward.store.comparisons import Comparisons
from promptward.store.recordings import Recordings, RecordingSource, request_key
from promptward.store.results import Results
from promptward.store.reviews import Reviews
from promptward.store.runs import Runs, read_run

FIXTURE = Path(__file__).parents[1] / "fixtures/store-1"
STORE = FIXTURE / "store"
PACKED = FIXTURE.with_name("store-2")
COUNTS = {"runs": 6, "comparisons": 2, "baselines": 2, "reviews": 3, "replies": 42}


def lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def lost(then, now, at=""):
    """Where the data `now` lacks what `then` held. A later release may add keys."""
    if isinstance(then, dict) and isinstance(now, dict):
        pairs = [(f"{at}.{key}", value, now.get(key, ...)) for key, value in then.items()]
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        pairs = [(f"{at}[{n}]", value, now[n]) for n, value in enumerate(then)]
    else:
        return [] if then == now else [at]
    return [
        place for where, old, new in pairs if where != ".format" for place in lost(old, new, where)
    ]


def as_data(value):
    return json.loads(msgspec.json.encode(value))


def test_every_file_opens(opened):
    assert opened(STORE) == COUNTS


def test_runs_and_comparisons_open_whole(tmp_path):
    for path in Runs(STORE).paths():
        Runs(tmp_path).save(run := read_run(path))
        if comparison := Comparisons(STORE).of(run):
            Comparisons(tmp_path).save(comparison)
    for path in STORE.glob("*/*.jsonl"):
        for then, now in zip(lines(path), lines(tmp_path / path.relative_to(STORE)), strict=True):
            assert lost(then, now) == []


def test_baselines_and_reviews_open_whole(tmp_path):
    for path in Baselines(STORE).paths():
        again = Baselines(tmp_path).save(read_baseline(path))
        assert lost(json.loads(path.read_bytes()), json.loads(again.read_bytes())) == []
    written = [json.loads(path.read_bytes()) for path in STORE.glob("reviews/*")]
    written.sort(key=lambda review: review.pop("format") and review["time"])
    assert lost(written, as_data(Reviews(STORE).history())) == []


def test_recordings_open_whole_under_the_keys_that_they_were_given():
    recordings, met = Recordings(STORE), 0
    for path in STORE.glob("recordings/*/*/*.jsonl"):
        source = msgspec.json.decode(
            (path.parents[1] / "source.json").read_bytes(), type=RecordingSource
        )
        head, *rest = lines(path)
        key = request_key(source.model, msgspec.convert(head["request"], Request))
        assert key == path.parent.name + path.stem
        replies = recordings.replies(source, key)
        for line in rest:
            assert lost(line["reply"], as_data(replies[Draw(**line.get("draw", {}))])) == []
            met += 1
    assert met == COUNTS["replies"]


def test_packs_hold_what_format_1_held_and_shared_results_open():
    then, now = Recordings(STORE), Recordings(PACKED)
    assert now.sources() == then.sources()
    for source in then.sources():
        for key, _ in then.loose.files(source):
            assert now.replies(source, key) == then.replies(source, key) != {}
        assert sorted(map(repr, now.requests(source, 99))) == sorted(
            map(repr, then.requests(source, 99))
        )
    [file] = PACKED.glob("history/*")
    assert lost(lines(file)[1:], as_data(list(Results(PACKED)))) == []


@pytest.fixture
def old_project(project):
    shutil.copytree(FIXTURE, project({}), dirs_exist_ok=True)


def test_the_suite_still_asks_for_what_it_recorded_and_its_reviews_still_apply(old_project):
    run = promptward.run(mode="replay", model="SmolLM2-360M-Instruct")
    then = read_baseline(STORE / "baseline.json")
    assert [case.output for case in run.cases] == [case.output for case in then.cases]
    assert not [s for c in run.cases for s in c.samples if s.failure and s.failure.kind != "check"]
    assert run.cases[0].acceptance.reason == "没有说明期限"


def test_every_old_result_can_be_reported(old_project, cli):
    for path in Runs(STORE).paths():
        ended = cli(f"report {path.stem} --html out.html --json out.json")
        assert ended.json["id"] == path.stem
    assert cli("history").code == 0


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ("recordings/*", "run --mode replay"),
        ("recordings/*", "run --mode live"),
        ("recordings/*", "run --repeat 2"),
        ("recordings/*", "history --prune --yes --last 1"),
        ("history/*", "history"),
        ("history/*", "history --share"),
        ("runs/*", "compare --old latest"),
        ("runs/*", "report latest"),
        ("runs/*", "accept"),
        ("runs/*", "history"),
        ("runs/*", "run --failed"),
        ("comparisons/*", "report latest"),
        ("comparisons/*", "accept"),
        ("baseline.json", "compare --old baseline"),
        ("baseline.json", "history --prune --yes --last 1"),
        ("reviews/*", "run"),
    ],
)
def test_a_newer_format_is_refused_and_left_alone(shop, model, cli, files, command):
    promptward.accept(run := promptward.run(id="q1"), force=True)
    queue = promptward.review_queue(run, author="test")
    queue.grade(queue.items[0], 2)
    promptward.compare("old.md", "new.md", id="q1")
    model.requests.clear()
    (shop / ".promptward/history").mkdir()
    (shop / ".promptward/history/any.jsonl").touch()
    newer = b'{"format": 9, "laid out": "anew"}\n'
    for path in (paths := list(shop.glob(f".promptward/{files}"))):
        path.write_bytes(newer)
    ended = cli(command, *["--id", "q1"] * command.startswith(("run", "compare")))
    assert (ended.code, model.requests) == (2, [])
    assert re.search(r"\.promptward/\S+: this file has format 9.* Upgrade promptward", ended.output)
    assert {path.read_bytes() for path in paths} == {newer}


TEXTS = ["", "退🙂", *'a"\\\n\r\x00\x0b\x1c\x85\u2028\ufeff']
PLAIN = {"Int": [1, 2], "Float": [0.1, 1 / 3], "Bool": [True, False], "None": [None]}
HEAD = [list[Reason], list[Growth], list[Segment]]


def drawn(info, data, depth=0):
    """Any value of a stored type, by its fields: one that is added later is covered too."""
    match type(info).__name__.removesuffix("Type"):
        case "Struct":
            return info.cls(**{f.name: drawn(f.type, data, depth + 1) for f in info.fields})
        case "List":
            return [drawn(info.item_type, data, depth) for _ in range(data.randint(0, depth < 6))]
        case "Tuple":
            return tuple(drawn(item, data, depth) for item in info.item_types)
        case "Dict":
            return {drawn(info.key_type, data): drawn(info.value_type, data, depth)}
        case "Metadata":
            return drawn(info.type, data, depth)
        case "Union":
            return drawn(data.choice(info.types), data, depth)
        case "Literal":
            return data.choice(info.values)
        case "Str":
            return "".join(data.choices(TEXTS, k=2))
        case "Any":
            return data.choice([*TEXTS, None, True, 2**63, 1e-300, [{"": []}]])
        case name:
            return data.choice(PLAIN[name])


def any_of(kind, data):
    while True:
        with suppress(ValueError):  # some types have rules of their own
            return drawn(msgspec.inspect.type_info(kind), data)


@pytest.mark.parametrize("seed", range(20))
def test_any_run_comparison_or_review_comes_back_equal(tmp_path, seed):
    data = random.Random(seed)
    result = any_of(CaseResult, data)
    old, new = (structs.replace(any_of(Run, data), id="id", cases=[result]) for _ in "12")
    cases = [CaseChange(result, result, "regressed", "major", [data.choice(TEXTS)])]
    saved = Comparison(old, new, cases, *(any_of(kind, data) for kind in HEAD))
    Comparisons(tmp_path).save(saved)
    assert Comparisons(tmp_path).of(read_run(Runs(tmp_path).find("latest"))) == saved
    Reviews(tmp_path).add([review := any_of(Review, data)])
    [back] = Reviews(tmp_path).history()
    assert structs.replace(back, time=review.time) == review


@pytest.mark.parametrize("seed", range(20))
def test_any_replies_come_back_and_the_latest_counts_in_any_order(tmp_path, seed):
    data, recordings = random.Random(seed), Recordings(tmp_path)
    source, request = any_of(RecordingSource, data), any_of(Request, data)
    draws = [Draw(data.randrange(2), data.choice(["", "ab12"])) for _ in range(6)]
    made = [(d, structs.replace(any_of(Reply, data), recorded=str(n))) for n, d in enumerate(draws)]
    recordings.open_for_writing(source)
    key = request_key(source.model, request)
    for draw, reply in data.sample(made, len(made)):
        recordings.add(source, key, request, draw, reply)
    assert (recordings.sources(), recordings.replies(source, key)) == ([source], dict(made))
    assert [request_key(source.model, back) for back in recordings.requests(source, 9)] == [key]


@pytest.mark.parametrize("seed", range(5))
def test_a_key_changes_with_each_thing_that_decides_a_reply(seed):
    def key(model, role, name, content, tool, arguments, description, parameter):
        call = {"function": {"name": tool, "arguments": arguments}}
        message = {"role": role, "name": name, "content": content, "tool_calls": [call]}
        return request_key(model, Request([message], [{"about": description}], {"p": parameter}))

    parts = random.Random(seed).sample(TEXTS, 8)
    changed = [[*parts[:n], parts[n] + " ", *parts[n + 1 :]] for n in range(8)]
    swapped = [[*parts[:n], parts[n + 1], parts[n], *parts[n + 2 :]] for n in range(7)]
    assert len({key(*each) for each in [parts, *changed, *swapped]}) == 16
