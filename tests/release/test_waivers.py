"""Waivers: what they cover, what they do not, and their file."""

import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import promptward

FILE = Path(".promptward/waivers.yaml")
FIXTURE = Path(__file__).parents[1] / "fixtures/waivers-1/waivers.yaml"
COMPARE = "compare --old old.md --json out.json"
REFUND = {"id": "退款", "input": "怎么退", "expect": {"contains": "退款", "not_contains": "滚"}}
HOURS = {"id": "hours", "input": "When?", "expect": {"contains": "9", "max_chars": 40}}
COUPON = {"id": "old-coupon", "input": "Coupon?", "expect": {"contains": "9"}}


@pytest.fixture
def suite(project, model):
    """The refund's answer loses its keyword under "new", and is rude too under "rude"."""

    def reply(seen):
        if seen.user != "怎么退":
            return "At 9."
        return {"new": "钱会退回", "rud": "钱会退滚"}.get(seen.system[:3], "可以退款")

    def write(cases=(REFUND, HOURS, COUPON), prompt="new", **settings):
        settings |= {"prompt": "new.md", "cases": "cases.json"}
        settings.setdefault("gate", {"margin_calls": 0})
        project({"promptward.yaml": settings, "cases.json": list(cases)})
        project({"old.md": "old", "new.md": prompt})

    model.reply = reply
    write()
    return write


@pytest.fixture
def gate(suite, cli):
    """Compares the suite, as it is by then, with a baseline of the first one."""
    suite(prompt="old")
    promptward.accept(promptward.run())
    return lambda: cli("compare --old baseline --json out.json")


def codes(ended):
    return {reason["code"] for reason in ended.json["reasons"]}


def statuses(ended):
    return [(waiver["case"], waiver["status"]) for waiver in ended.json["waivers"]]


def test_a_waived_regression_ships_survives_edits_and_is_in_every_report(suite, cli):
    blocked = cli(COMPARE)
    assert blocked.code == 1 and "promptward waive 退款 --reason TEXT" in blocked.output
    assert [(w["accepts"], w["case"], w["check"]) for w in blocked.json["waivable"]] == [
        ("regression", "退款", "contains")
    ]
    assert cli("waive 退款 --reason 法务定的 --author 王芳").code == 0
    assert "- case: 退款\n  check: contains\n  accepts: regression\n" in FILE.read_text("utf-8")
    suite(prompt="new, edited elsewhere")
    ended = cli(f"{COMPARE} --html o.html --junit o.xml --markdown o.md")
    assert (ended.code, ended.json["verdict"]) == (0, "conditional")
    assert ended.cases["退款"]["change"] == "regressed"
    assert not codes(ended) & {"always_fails", "no_regression"}
    assert statuses(ended) == [("退款", "applied")]
    assert "<failure" not in Path("o.xml").read_text("utf-8")
    texts = [Path(name).read_text("utf-8") for name in ("out.json", "o.html", "o.xml", "o.md")]
    for text in [*texts, ended.output, cli("report latest --markdown -").output]:
        assert "法务定的" in text and "王芳" in text
    assert "1 条豁免生效：退款 (contains)" in cli(f"{COMPARE} --lang zh").output


@pytest.mark.parametrize("critical", [False, True])
def test_another_check_of_the_case_still_blocks(suite, cli, critical):
    cases = [REFUND | {"critical": critical}, HOURS]
    suite(cases)
    promptward.waive("退款", check="contains", reason="why")
    assert cli(COMPARE).json["verdict"] == "conditional"
    suite(cases, prompt="rude")
    ended = cli(f"{COMPARE} --junit o.xml")
    assert (ended.code, ended.cases["退款"]["changed_checks"]) == (1, ["not_contains"])
    assert Path("o.xml").read_text("utf-8").count("<failure") == 2


def test_a_waived_check_does_not_excuse_an_empty_reply(suite, model, cli):
    promptward.waive("退款", check="contains", reason="why")
    model.reply = lambda seen: "" if (seen.system, seen.user) == ("new", "怎么退") else "退款 9"
    assert cli(COMPARE).code == 1


def test_an_expired_or_unused_waiver_is_said(suite, cli):
    cli("waive 退款 hours --check contains --reason why --until 2999年1月31日")
    assert statuses(cli(COMPARE)) == [("退款", "applied"), ("hours", "unused")]
    assert statuses(cli(f"{COMPARE} --id 退款")) == [("退款", "applied")]
    FILE.write_text(FILE.read_text("utf-8").replace("2999", "2001", 1), "utf-8")
    ended = cli(COMPARE)
    assert ended.code == 1 and {"waiver_expired", "waiver_unused"} <= codes(ended)
    assert "Expired: 退款 (contains)" in cli("waive --list").output
    cli("waive 退款 --reason again")
    assert (cli(COMPARE).code, len(promptward.waivers())) == (0, 2)
    cli("waive 退款 --remove")
    assert cli(COMPARE).code == 1


def with_limit(limit):
    return {"cases": [REFUND, HOURS | {"expect": {"contains": "9", "max_chars": limit}}, COUPON]}


def with_input(text):
    return {"cases": [REFUND, HOURS | {"input": text}, COUPON]}


@pytest.mark.parametrize(
    ("first", "waived", "further"),
    [
        ({"cases": [REFUND, HOURS]}, "old-coupon", {"cases": [REFUND]}),
        (with_limit(80), "hours", with_limit(81)),
        (with_input("x" * 200), "hours", with_input("x" * 201)),
        ({"gate": {"max_minor": 3}}, "--setting max_minor", {"gate": {"max_minor": 4}}),
        ({"gate": {"margin": 0.2}}, "--setting margin", {"gate": {"margin": 0}}),
        (
            {"gate": {"trade_offs": "allow"}},
            "--setting trade_offs",
            {"gate": {"trade_offs": "allow", "critical_failures": 4}},
        ),
    ],
)
def test_asking_for_less_is_approved_but_no_further(suite, gate, cli, first, waived, further):
    suite(prompt="old", **first)
    ended = gate()
    assert ended.code == 4 and f"promptward waive {waived} --reason" in ended.output
    assert cli(f"waive {waived} --reason why").code == 0
    assert gate().json["verdict"] == "conditional"
    suite(prompt="old", **further)
    assert gate().code == 4


def test_a_waived_regression_approves_no_loosening_of_that_check(suite, gate):
    promptward.waive("hours", check="max_chars", reason="why")
    suite(prompt="old", **with_limit(80))
    assert gate().code == 4


def test_accepting_in_review_writes_a_waiver_and_either_can_be_taken_back(suite, model, cli):
    cli(COMPARE)
    queue = promptward.review_queue(author="Ann")
    item = queue.items[0]
    queue.grade(item, 0, accept=True, reason="legal")
    assert [(w.name, w.author, w.reason) for w in promptward.waivers()] == [
        ("退款 (contains)", "Ann", "legal")
    ]
    queue.grade(item, None)
    assert promptward.waivers() == []
    queue.grade(item, 0, accept=True, reason="legal")
    promptward.remove_waivers("退款")
    assert cli(COMPARE).code == 1
    queue.grade(item, 0, accept=True, reason="legal")
    promptward.waive("退款", reason="legal", until="2999-01-01")
    FILE.write_text(FILE.read_text("utf-8").replace("2999", "2001"), "utf-8")
    assert cli(COMPARE).code == 1


def test_format_1_is_read_and_still_applies(suite, gate):
    shutil.copy(FIXTURE, FILE)
    suite(with_limit(80)["cases"][:2], gate={"max_minor": 3})
    ended = gate()
    assert [status for _, status in statuses(ended)] == ["applied"] * 4
    assert ended.json["verdict"] == "conditional"


@pytest.mark.parametrize(
    ("was", "now", "said"),
    [
        ("format: 1", "format: 2\nmore: 1", ": this file has format 2"),
        ("  until: 2999-01-31", "  untill: 2999-01-31", ':10: unknown key "untill". Did you'),
        ("2999-01-31", "01/02/2999", ':10: "01/02/2999" is not a date'),
        ("2999-01-31", "2999-02-30", ':10: "2999-02-30" is not a date'),
        ("  check: contains\n", "", ':4: a waiver of a regression takes "case" and "check"'),
        ("  author: 王芳\n", "", ':4: a waiver needs "author"'),
        ("法务定的新说法", '" "', ':7: "reason" is empty'),
        ("- case: hours", "<<<<<<< HEAD\n- case: hours", ":16: a merge left a conflict"),
        ("accepts: removal", "accepts: removal: x", ":12: invalid YAML"),
        ("old-coupon\n  accepts: removal", "退款\n  check: contains\n  accepts: regression", ":11"),
    ],
)
def test_a_mistake_in_the_file_is_said_before_any_call(suite, project, model, cli, was, now, said):
    project({str(FILE): (text := FIXTURE.read_text("utf-8").replace(was, now))})
    for command in (COMPARE, "waive hours --check contains --reason why"):
        ended = cli(command)
        assert ended.code == 2 and f"waivers.yaml{said}" in ended.output
    assert (model.requests, FILE.read_text("utf-8")) == ([], text)


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("退款", "say why with --reason"),
        ("--reason why", "name a case"),
        ("hours --reason why", 'nothing to waive for "hours". It flagged: 退款 (contains)'),
        ("hour --check contains --reason why", 'Did you mean "hours"'),
        ("hours --check contain --reason why", 'Did you mean "contains"'),
        ("退款 --reason why --until 2001-01-01", "in the past"),
        ("退款 --remove", "there is no waiver"),
    ],
)
def test_a_mistaken_command_writes_nothing(suite, cli, command, said):
    cli(COMPARE)
    ended = cli(f"waive {command}")
    assert (ended.code, FILE.exists()) == (2, False) and said in ended.output


def test_comments_and_layout_outlive_the_command(suite, project):
    head, entries = FIXTURE.read_text("utf-8").split("waivers:\n")
    entries = entries.replace("- case: hours", "# Ask Ann.\n- case: hours")
    text = head + "waivers:\n" + "".join(f"  {line}" for line in entries.splitlines(True))
    project({str(FILE): text.replace("\n", "\r\n").encode("utf-8-sig")})
    promptward.remove_waivers("old-coupon")
    promptward.waive("hours", check="contains", reason="why")
    assert [waiver.case for waiver in promptward.waivers()] == ["退款", "hours", "", "hours"]
    assert "  # Ask Ann.\n  - case: hours" in FILE.read_text("utf-8")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=20)
@given(st.text(st.sampled_from(list("退 #:-'\"\n\r\t0.{~\x85")), min_size=1).filter(str.strip))
def test_any_reason_comes_back(suite, reason):
    written = promptward.waive("hours", check="contains", reason=reason, author=reason)
    assert promptward.waivers() == written


def test_a_sheet_says_who_accepted_a_waived_regression(suite, cli):
    cli(COMPARE)
    cli("waive 退款 --reason Legal --author Ann")
    assert cli(f"{COMPARE} --csv out.csv").code == 0
    assert Path("out.csv").read_text("utf-8").splitlines()[1].endswith('"Ann: Legal"')
