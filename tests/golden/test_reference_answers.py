"""A case with a reference answer is checked against it, in the way that suits the answer."""

import pytest

import promptward

PROSE = "Opened items can be returned within 14 days."
REPLIES = [
    (
        "What is 2+2?",
        4,
        ["4", "4.0", "Four.", "2 + 2 = 4", "It is 4, not 5.", "答案是４。"],
        ["14", "-4", "4.5", "3 or 4", "It is 5, not 4.", "2 + 4 = 6", ""],
    ),
    (
        "Cost?",
        "1200",
        ["It costs $1,200.", "We add 200.\nThen 1000.\nThe answer is 1200 for 3."],
        ["1200 - 1 = 1199", "12000"],
    ),
    ("Is 9.9 or 9.11 larger?", "9.9", ["9.9 is larger than 9.11."], ["9.11"]),
    ("Eggs?", "She has 9 - 2 = 7.\n#### 7", ["7 eggs"], ["9 eggs"]),
    ("Code?", "007", ["Agent 007."], ["7"]),
    (
        "Capital?",
        "Paris",
        ["paris", "The capital is **Paris**."],
        ["Parisian", "Not Paris.", "Paris or Rome", "It isn't Paris but Rome."],
    ),
    ("相关吗", "相关", ["相关。", "这两句话相关"], ["不相关", "无关"]),
    ("Open?", "yes", ["Yes, we are.", "是的。"], ["No.", "No, yes-men are out."]),
    ("Open?", "No", ["No, sorry."], ["I have no idea.", "No idea."]),
    ("Pick one.", "A", ["A", "(A) Oslo", "The answer is A."], ["B is a city.", "A city: B"]),
    ("Intent?", "track_order", ["Track order", '{"intent": "track_order"}'], ["order"]),
    ("Language?", "C", ["C"], ["C++"]),
    ("City?", ["Saigon", "胡志明市"], ["saigon", "是胡志明市"], ["Hanoi"]),
    (
        "Data?",
        {"a": 1, "b": ["x"]},
        ['Here: {"b": ["x"], "a": 1.0}'],
        ['{"a": 1}', '{"a": 2, "b": ["x"]}', "a 1 b x"],
    ),
    ("List?", '["a", "b"]', ['["a","b"]'], ["a"]),
    ("Template?", "{{ x }}", ["{{ x }}"], ["y"]),
    (
        "Returns?",
        PROSE,
        [
            "You can return opened items within 14 days.",
            f"Thanks for asking, and sorry for the wait! {PROSE} "
            "Let me know if there is anything else that I should look up for you today.",
        ],
        [PROSE.replace("14", "30"), PROSE.replace("can", "cannot"), "We sell kettles."],
    ),
]


def statuses(cases, project, model, suite=""):
    """Run cases that each carry the reply which the model then gives."""
    rows = [case | {"id": f"c{n}", "vars": {"n": n}} for n, (case, _) in enumerate(cases)]
    project({"p.md": "{{ n }}", "c.json": rows, "promptward.yaml": f"prompt: p.md\n{suite}"})
    model.reply = lambda seen: cases[int(seen.system)][1]
    return [result.status for result in promptward.run(cases="c.json").cases]


@pytest.mark.parametrize(("question", "reference", "right", "wrong"), REPLIES)
def test_right_replies_pass_and_wrong_ones_fail(question, reference, right, wrong, project, model):
    case = {"input": question, "expected": reference}
    found = statuses([(case, reply) for reply in right + wrong], project, model)
    wanted = dict.fromkeys(right, "pass") | dict.fromkeys(wrong, "fail")
    assert dict(zip(right + wrong, found, strict=True)) == wanted


def test_another_cases_label_stated_first_is_the_answer(project, model):
    cases = [
        ({"input": "a", "expected": "positive"}, "Negative, with one positive note."),
        ({"input": "b", "expected": "negative"}, "Negative, with one positive note."),
        ({"input": "c", "expected": "退款"}, "退款进度"),
        ({"input": "d", "expected": "退款进度"}, "分类：退款进度"),
    ]
    assert statuses(cases, project, model) == ["fail", "pass", "fail", "pass"]


@pytest.mark.parametrize(
    "name",
    [
        *("expected", "expected_output", "ground_truth", "reference", "ideal", "answer", "output"),
        *("标准答案", "参考答案", "期望输出"),
    ],
)
def test_each_usual_name_is_checked_unless_the_prompt_reads_it(name, project, model):
    project({"c.json": [{"input": "hi", name: "42"}], "c.csv": f"input,{name}\nhi,42\n"})
    project({"p.md": "Help.", "q.md": f"Say {{{{ {name} }}}}."})
    for file in ("c.json", "c.csv"):
        found = promptward.run("p.md", cases=file)
        assert found.exit_code == 1
        [line] = found.warnings
        assert f'reference answer in "{name}": as a number in 1 case' in line
        assert promptward.run("q.md", cases=file).cases[0].case.checks == []


def test_a_judge_compares_prose_and_is_not_asked_about_labels(project, model):
    cases = [{"input": "Returns?", "expected": PROSE}, {"input": "Who?", "expected": "Elm"}]
    project({"p.md": "Help.", "c.json": cases, "promptward.yaml": "judge: {name: wise}"})
    model.reply = lambda seen: "Elm: two weeks." if seen.system else '{"reason": "r", "grade": 2}'
    found = promptward.run("p.md", cases="c.json")
    assert found.exit_code == 0
    [asked] = [seen["messages"][-1]["content"] for seen in model.requests if not seen.system]
    assert PROSE in asked
    assert "by the judge in 1 case, as a label in 1 case" in found.warnings[0]


@pytest.mark.parametrize(
    ("checks", "status"),
    [
        ("{same_answer: exact}", "fail"),
        ("{same_answer: label}", "pass"),
        ("{same_answer: {to: Oak}}", "fail"),
    ],
)
def test_the_suite_chooses_another_way(checks, status, project, model):
    cases = [({"input": "Who?", "expected": "Elm"}, "It is Elm.")]
    assert statuses(cases, project, model, f"expect: {checks}") == [status]


@pytest.mark.parametrize(
    ("way", "status"), [("max_chars: 99", "fail"), ("same_answer: off", "pass")]
)
def test_the_suites_checks_leave_a_stated_reference_on(way, status, project, model):
    cases = [({"input": "Who?", "expected": "Elm"}, "Oak")]
    assert statuses(cases, project, model, f"expect: {{{way}}}") == [status]


def test_a_changed_reference_asks_for_review(project, model):
    project({"p.md": "Help.", "c.json": [{"id": "a", "input": "Who?", "expected": "Elm"}]})
    model.reply = "Elm"
    before = promptward.run("p.md", cases="c.json")
    project({"c.json": [{"id": "a", "input": "Who?", "expected": ["Elm", "Oak"]}]})
    assert promptward.compare(before.id, "p.md", cases="c.json").exit_code == 4
