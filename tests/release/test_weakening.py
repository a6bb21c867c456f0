import pytest

SUITE = "prompt: prompt.md\ncases: [cases.json]\n"
HELD = {"id": "q", "input": "退款", "expect": {"contains": ["退款", "订单"], "max_chars": 50}}


@pytest.fixture
def changed(cli, compare, shop, project):
    """Compares a stored run of one case with the suite after an edit to it."""

    def run(before, after):
        project({"cases.json": [HELD | before]})
        cli("run")
        project({"cases.json": [HELD | after]})
        return compare("--old latest")

    return run


def expect(**checks):
    return {"expect": checks}


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        ({}, expect(contains=["退款", "订单"]), "max_chars removed"),
        ({}, expect(contains="退款", max_chars=50), "contains loosened"),
        (expect(max_chars=50), expect(max_chars=51), "max_chars loosened"),
        (expect(max_chars=50), expect(max_chars={"limit": 50, "per": "line"}), "max_chars"),
        (expect(min_chars=3), expect(min_chars=2), "min_chars loosened"),
        (expect(contains_any=["退款"]), expect(contains_any=["退款", "请"]), "contains_any"),
        (expect(not_contains=["a", "b"]), expect(not_contains="a"), "not_contains"),
        (expect(regex="^退款"), expect(regex="."), "regex loosened or changed"),
        (expect(min_chars=3), {"expect": None, "prefer": {"min_chars": 3}}, "only preferred"),
        ({"critical": True}, {}, "no longer critical"),
        ({"min_grade": 2}, {}, "min_grade 2 → 1"),
        ({}, {"input": "退款吗"}, "input changed"),
    ],
)
def test_a_case_that_asks_for_less_gives_review(changed, before, after, said):
    ended = changed(before, after)
    assert (ended.code, ended.reasons["weakened"]["cases"]) == (4, ["q"])
    assert said in ended.reasons["weakened"]["text"]


@pytest.mark.parametrize(
    "after",
    [
        expect(contains=["订单", "退款", "请"], max_chars=40, min_chars=1),
        {"expect": [{"max_chars": 50}, {"contains": "订单"}, {"contains": "退款"}]},
        {"critical": True, "category": "售后"},
    ],
)
def test_a_case_that_asks_as_much_or_more_passes(changed, after):
    assert changed({}, after).code == 0


@pytest.mark.parametrize("after", [{"id": "renamed"}, {"vars": {"shop": "云杉"}}])
def test_a_case_that_stored_answers_no_longer_fit_does_not_pass_unseen(changed, after):
    ended = changed({}, after)
    assert (ended.code, "unpaired" in ended.reasons) == (4, True)


def test_a_renamed_case_is_not_removed_from_a_revision(compare, shop, git, project):
    git.commit()
    project({"cases.json": [case | {"id": f"new-{case['id']}"} for case in shop]})
    assert compare("--old main").code == 0


@pytest.mark.parametrize("old", ["main", "baseline", "latest"])
def test_every_kind_of_old_side_notices_a_lowered_bar(cli, compare, shop, git, project, old):
    cli("run")
    cli("accept")
    git.commit()
    gate = "gate: {max_minor: 5, alpha: 0.001, drift: 50%, limits: {length: null}, minor_drop: 0.1}"
    project(
        {"cases.json": [shop[0] | {"expect": None}, *shop[2:]], "promptward.yaml": SUITE + gate}
    )
    ended = compare(f"--old {old} --id q5")
    assert ended.code == 4
    assert (ended.reasons["weakened"]["cases"], ended.reasons["removed"]["cases"]) == (
        ["q0"],
        ["q1"],
    )
    assert ended.reasons["loosened"]["text"] == (
        "The gate was loosened: alpha 0.05 → 0.001, max_minor 2 → 5, drift 0.1 → 0.5, "
        "limits.length 0.3 → none."
    )


@pytest.mark.parametrize(
    ("before", "after", "code"), [(0, 0.1, 0), (0.2, 0.1, 0), (0.1, 0.2, 4), (0.1, 0, 4)]
)
def test_only_a_wider_margin_or_none_is_looser(cli, compare, shop, project, before, after, code):
    project({"promptward.yaml": SUITE + f"gate: {{margin: {before}}}"})
    cli("run")
    project({"promptward.yaml": SUITE + f"gate: {{margin: {after}}}"})
    assert compare("--old latest").code == code
