"""`--mask-names`, with the "names" extra and its English model."""

import json
import sys
from pathlib import Path

import pytest
import yaml
from real_parts import installed

pytestmark = pytest.mark.model


@pytest.fixture(autouse=True)
def extra(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, str(installed("names"))])


@pytest.fixture
def masked(cli, project):
    def run(**record):
        project({"log.jsonl": json.dumps({"output": "ok"} | record)})
        ended = cli("import log.jsonl --mask-names -o drafts.yaml --json out.json")
        assert (ended.code, ended.json["names_masked"]) == (0, True)
        assert "not masked" not in ended.output
        return yaml.safe_load(Path("drafts.yaml").read_text("utf-8"))[0]

    return run


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        (
            "I'm Daniel Whitcombe, at 2250 Birchwood Court,\nMadison, WI 53711. Is it sent?",
            "I'm [NAME], at [ADDRESS]. Is it sent?",
        ),
        ("我叫冯小燕，寄到天津市南开区卫津路92号13800138000", "我叫[NAME]，寄到[ADDRESS][PHONE]"),
        ("😀请把 Daniel Whitcombe 和董建军都加进来", "😀请把 [NAME] 和[NAME_2]都加进来"),
        ("I need a 2 TB hard drive. 包邮吗", "I need a 2 TB hard drive. 包邮吗"),
        ("黄金会员去王府井店有优惠吗，谢谢", "黄金会员去王府井店有优惠吗，谢谢"),
    ],
)
def test_names_and_addresses_become_marks(masked, said, kept):
    assert masked(input=said)["input"] == kept


def test_a_name_that_one_field_gives_away_is_masked_in_all(masked):
    call = {"name": "find", "arguments": {"who": "zork"}, "result": {"first_name": "zork"}}
    row = masked(input="is zork registered", tool_calls=[call])
    assert row["input"] == "is [NAME] registered"
    assert row["tool_results"]["find"][0]["args"] == {"who": "[NAME]"}
    assert "zork" not in str(row)


def test_what_the_prompt_states_is_kept(masked, project):
    project({"promptward.yaml": "prompt: p.md", "p.md": "You are Hannah, of 48 Orchard Way."})
    row = masked(input="I talked with Hannah at 48 Orchard Way. My daughter Chloe was there.")
    assert row["input"] == "I talked with Hannah at 48 Orchard Way. My daughter [NAME] was there."


def test_a_name_is_found_far_into_a_long_text(masked):
    row = masked(input="The parcel is late. " * 300 + "My name is Daniel Whitcombe.")
    assert row["input"].endswith("late. My name is [NAME].")


def test_shadow_neither_sends_nor_stores_a_name(cli, project, model):
    record = {"input": "我叫冯小燕，东西少发了", "output": "冯小燕您好"}
    project({"p.md": "Help.", "log.jsonl": json.dumps(record)})
    ended = cli("shadow log.jsonl --prompt p.md --mask-names --json out.json")
    assert "我叫[NAME]" in str(model.requests)
    assert "冯小燕" not in str([model.requests, ended.json, ended.output])
