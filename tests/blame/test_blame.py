import random
import shlex
import subprocess
from pathlib import Path

import pytest
from aiohttp import web

import promptward
from promptward.gate.culprits import Search, SideCounts

BLAME = "blame --old old.md --new new.md --cases cases.json --json out.json"
OLD = "你是客服。回答要简短。\n- Cite the policy.\n- Be kind.\n"
NEW = "你是客服。回答要详细。多用表情。\n- Cite the policy.\n- Guess if unsure.\n- Be very kind.\n"


@pytest.fixture
def suite(project, model):
    """`fails` says, for each case, which requests it fails on."""

    def write(old=OLD, new=NEW, files=None, **fails):
        model.reply = lambda seen: "no" if fails[seen.user](seen) else "ok"
        cases = [{"id": case, "input": case, "expect": {"contains": "ok"}} for case in fails]
        project({"promptward.yaml": {"gate": {"margin_calls": 0}}})
        project({"old.md": old, "new.md": new, "cases.json": cases} | (files or {}))

    return write


def having(*texts):
    return lambda seen: all(text in seen.system for text in texts)


def lacking(text):
    return lambda seen: text not in seen.system


def culprits(ended):
    return [(c["old_text"], c["new_text"], c["cases"]) for c in ended.json["culprits"]]


def apply_patch():
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply", "fix.patch"], check=True)


def test_each_case_is_traced_to_its_own_edit_and_the_patch_reverts_only_those(cli, suite):
    suite(a=having("详细"), b=having("Guess"), c=lacking("very kind"), d=lacking("Guess"))
    Path("promptward.yaml").unlink()  # with flags alone, and the default margin
    ended = cli(BLAME, "--patch", "fix.patch")
    assert ended.code == 0
    assert culprits(ended) == [
        ("回答要简短。", "回答要详细。", ["a"]),
        ("", "Guess if unsure.", ["b"]),
    ]
    repair = ended.json["repair"]
    assert (repair["verdict"], repair["improvements_kept"]) == ("pass", ["c"])
    assert repair["improvements_lost"] == ["d"]
    for text in ("2 of 4 edits broke 2 cases", "new.md:3", "+ Guess if", "git apply fix.patch"):
        assert text in ended.output
    assert Path("new.md").read_text("utf-8") == NEW
    apply_patch()
    repaired = "你是客服。回答要简短。多用表情。\n- Cite the policy.\n- Be very kind.\n"
    assert Path("new.md").read_text("utf-8") == repaired


def test_two_edits_that_only_hurt_together_are_both_named(cli, suite):
    suite(a=having("表情", "very kind"))
    ended = cli(BLAME)
    assert [new for _, new, _ in culprits(ended)] == ["多用表情。", "Be very kind."]
    assert "only together with culprit 2" in ended.output


def test_only_the_cases_that_needed_both_edits_are_said_to(cli, suite):
    suite(a=having("表情", "very kind"), b=having("very kind"))
    assert "(a only together with culprit 1)" in cli(BLAME).output


def test_two_edits_that_each_hurt_are_both_named(cli, suite):
    suite(a=lambda seen: "表情" in seen.system or "Guess" in seen.system)
    ended = cli(BLAME)
    assert [new for _, new, _ in culprits(ended)] == ["多用表情。", "Guess if unsure."]
    assert (ended.json["repair"]["verdict"], "together" in ended.output) == ("pass", False)


FRONT = "---\nversion: '{0}' # kept\nmodel: {{temperature: {0}, top_p: 0.{0}}}\ntools:\n"
FRONT += "- {{name: find, description: Finds {0}.}}\n---\nHelp {0}.\n{{% include 'tone.md' %}}\n"


@pytest.mark.parametrize(
    ("fails", "texts"),
    [
        (lambda seen: seen["temperature"] == 2, ("temperature: 1.0", "temperature: 2.0")),
        (lambda seen: "2" in seen["tools"][0]["function"]["description"], ("Finds 1.", "Finds 2.")),
        (having("Shout"), ("", "Shout.")),
    ],
)
def test_settings_tools_and_includes_are_edits_that_the_patch_reverts(cli, suite, fails, texts):
    files = {"v1/old.md": FRONT.format(1), "v1/tone.md": "Smile.\n", "tone.md": "Smile. Shout.\n"}
    suite(new=FRONT.format(2), files=files, a=fails)
    ended = cli(BLAME.replace("old.md", "v1/old.md"), "--patch", "fix.patch")
    assert (culprits(ended), len(ended.json["edits"])) == ([(*texts, ["a"])], 5)
    apply_patch()
    assert "# kept" in Path("new.md").read_text("utf-8")
    again = promptward.blame("v1/old.md", "new.md", cases="cases.json")
    assert (again.comparison.verdict, len(again.edits)) == ("pass", 4)


@pytest.mark.parametrize("encoding", ["gbk", "utf-8-sig"])
def test_the_patch_keeps_a_windows_file_as_it_was_saved(cli, suite, encoding):
    old = "你是云杉商城的客服，负责解答退款和物流问题。\r\n回答要简短。"
    suite(
        old.encode(encoding), f"{old}\r\n多用表情。\r\n可以猜测。".encode(encoding), a=having("猜")
    )
    cli(BLAME, "--patch", "fix.patch")
    apply_patch()
    assert Path("new.md").read_bytes() == f"{old}\r\n多用表情。".encode(encoding)


def test_it_says_so_when_no_small_set_of_edits_is_the_cause(cli, suite):
    new = "Help. " + " ".join(f"Rule {n}." for n in range(8))
    suite("Help.", new, a=lambda seen: seen.system == new)
    ended = cli(BLAME)
    assert (ended.code, culprits(ended), ended.json["repair"]) == (3, [], None)
    assert "Cannot tell" in ended.output


def test_a_failed_call_leaves_its_case_unexplained(cli, suite, model):
    suite(a=having("Guess"))
    sound, refusal = model.reply, {"error": {"message": "too odd"}}
    model.reply = lambda seen: (
        sound(seen)
        if seen.system in (OLD.strip(), NEW.strip())
        else web.json_response(refusal, status=400)
    )
    ended = cli(BLAME)
    assert ended.code == 3 and "too odd" in ended.json["unexplained"][0]["reason"]


def test_with_no_regression_there_is_nothing_to_blame(cli, suite):
    suite(a=having("nothing"))
    ended = cli(BLAME)
    assert (ended.code, culprits(ended)) == (0, []) and "nothing to blame" in ended.output


def test_mixtures_are_tried_on_regressed_cases_only_and_replay(cli, suite, model):
    suite(a=having("Guess"), b=having("nothing"))
    assert "promptward blame" in cli(BLAME.replace("blame", "compare")).output
    first = culprits(cli(BLAME))
    assert len({seen.system for seen in model.requests if seen.user == "b"}) == 3
    model.stop()
    replayed = cli(BLAME, "--mode", "replay")
    assert (replayed.code, culprits(replayed)) == (0, first)


def test_a_stored_run_can_be_the_old_side(suite):
    suite(a=having("Guess"))
    run = promptward.run("old.md", cases="cases.json")
    [culprit] = promptward.blame(run, "new.md", cases="cases.json").culprits
    assert culprit.edit.new_text == "Guess if unsure."


def test_the_patch_never_overwrites_a_prompt(cli, suite, model):
    suite(a=having("Guess"))
    assert (cli(BLAME, "--patch", "new.md").code, model.requests) == (2, [])


def search(holds):
    trials, held = Search(16, SideCounts(5, 0, 0, 6), 0.05).run(), None
    try:
        while True:
            held = [holds(mixture) for mixture in trials.send(held)]
    except StopIteration as stop:
        return stop.value.groups


def test_noise_does_not_mislead_the_search():
    rng = random.Random(0)
    right = sum(
        search(lambda mixture, n=n: rng.random() < (0.1 if n % 16 in mixture else 0.95))
        == [{n % 16}]
        for n in range(200)
    )
    invented = sum(bool(search(lambda _: rng.random() < 0.5)) for _ in range(100))
    assert right >= 196 and invented <= 5


def test_a_prompt_too_long_to_take_apart_is_refused_before_any_call(cli, suite, model):
    suite(new="A.\n" * 5001, a=having("A"))
    ended = cli(BLAME)
    assert (ended.code, model.requests) == (2, []) and "5,000 sentences" in ended.output


def test_a_git_revision_can_be_the_old_side(cli, suite, project):
    suite(new=OLD, a=having("Guess"))
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Start"]):
        subprocess.run(["git", *command], check=True, capture_output=True)
    project({"new.md": OLD + "- Guess.\n"})
    ended = cli("blame --old HEAD --prompt new.md --cases cases.json --json out.json")
    assert culprits(ended) == [("", "Guess.", ["a"])]
    assert "the old prompt again" in ended.output and "git apply" in ended.output


def test_a_spent_budget_is_said_to_be_why_it_cannot_tell(cli, suite, model):
    suite(a=having("Guess"))
    ended = cli(BLAME, "--max-calls", 12)
    assert (ended.code, len(model.requests), culprits(ended)) == (3, 12, [])
    assert "12" in ended.json["unexplained"][0]["reason"]


COMMENTED = """\
---
model:
  temperature: 0  # steady
  max_tokens: 50  # cheap
tools:
  # orders
  - name: find
    description: Finds by id.  # the model reads this
    parameters: {type: object}
  - {name: pay, description: 付款}
user: "Q: {{ input }}"  # short
---
Help.
"""


@pytest.mark.parametrize(
    ("was", "now"),
    [
        ("temperature: 0", "temperature: 1.5"),
        ("  max_tokens", "  top_p: 0.5  # new\n  max_tokens"),
        ("Finds by id.", "'Finds, somehow: anything.'"),
        ("付款", "退款"),
        ("{type: object}", "{type: object, required: []}"),
        ("Q: ", "Ask "),
    ],
)
def test_the_patch_leaves_the_front_matter_as_it_was_typed(suite, model, was, now):
    suite(COMMENTED, COMMENTED.replace(was, now), a=None)
    model.reply = lambda seen: "ok"
    promptward.run("old.md", cases="cases.json")
    keys = ("messages", "tools", "temperature", "top_p")
    good = [model.requests[0].get(key) for key in keys]
    model.reply = lambda seen: "ok" if [seen.get(key) for key in keys] == good else "no"
    promptward.blame("old.md", "new.md", cases="cases.json", patch="fix.patch")
    apply_patch()
    assert Path("new.md").read_text("utf-8").replace("'", '"') == COMMENTED


def test_the_printed_command_repairs_a_prompt_outside_the_working_folder(suite, monkeypatch):
    suite(files={"my tests/keep": ""}, a=having("Guess"))
    subprocess.run(["git", "init", "-q"], check=True)
    monkeypatch.chdir("my tests")
    found = promptward.blame("../old.md", "../new.md", cases="../cases.json")
    subprocess.run(shlex.split(found.repair.command), check=True)
    assert Path("../new.md").read_text("utf-8") == NEW.replace("- Guess if unsure.\n", "")


def test_a_repair_that_is_still_blocked_is_not_called_done(cli, suite):
    suite(a=having("Guess"), b=lambda seen: "表情" in seen.system and "Guess" not in seen.system)
    ended = cli(BLAME)
    assert (ended.code, ended.json["repair"]["verdict"]) == (3, "block")
    assert "run blame again to trace the rest: b." in ended.output


def test_a_repair_that_could_not_be_tried_loses_no_improvement(cli, suite, model):
    suite(a=having("Guess"), b=lacking("very kind"))
    calls = cli(BLAME, "--mode", "live").json["calls"]["live"]
    ended = cli(BLAME, "--mode", "live", "--max-calls", str(calls - 12))
    repair = ended.json["repair"]
    assert (ended.code, repair["verdict"], repair["improvements_lost"]) == (3, "inconclusive", [])
    assert "A sample failed" in ended.output


def test_it_says_why_the_comparison_could_not_be_carried_out(cli, suite, model):
    suite(a=None)
    model.reply = lambda seen: web.Response(status=400, text="no such model")
    assert "no such model" in cli(BLAME).output


def test_its_comparison_can_be_reviewed_and_reported(cli, suite):
    suite(a=having("Guess"))
    made = cli(BLAME).json["id"]
    assert [item.case.id for item in promptward.review_queue(author="qa").waiting()] == ["a"]
    assert cli("report --json out.json").json["id"] == made


def test_settings_and_tools_are_named_in_chinese(cli, suite):
    old = COMMENTED.replace("Q: ", "")
    new = old.replace("temperature: 0", "temperature: 1").replace("付款", "退款")
    suite(old, new, a=lambda seen: seen["temperature"] and "退款" in str(seen["tools"]))
    shown = cli(BLAME, "--lang", "zh").output
    assert "参数 temperature" in shown
    assert "工具 pay 的描述" in shown


@pytest.mark.parametrize("end", ["", "\n"])
@pytest.mark.parametrize("line", [1, 2, 3])
def test_a_removed_line_is_named_by_its_own_number(cli, suite, line, end):
    lines = ["Be brief.", "Cite the policy.", "Never guess."]
    old = "\n".join(lines) + end
    removed = lines.pop(line - 1)
    suite(old, "\n".join(lines) + end, a=lacking(removed))
    assert f"new.md:{line} " in cli(BLAME).output
