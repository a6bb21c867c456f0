"""Cases given to the Python API as mappings."""

import subprocess

import pytest

import promptward

CASES = [
    {"id": "a", "input": "退款 https://x.example/a", "expect": {"contains": ("7 天",)}},
    {"question": "hi", "vars": {"n": 1}, "max_length": 20},
]


@pytest.fixture
def shop(project, model):
    model.reply = lambda seen: "7 天" if "kind" in seen.system else "no"
    project({"old.md": "Be kind.", "new.md": "Be rude.", "c.json": CASES})


def test_they_are_the_cases_that_a_file_of_them_gives(shop):
    inline, filed = (promptward.run("old.md", cases=cases) for cases in (CASES, "c.json"))
    assert (inline.exit_code, filed.calls.live) == (0, 0)
    assert [(c.id, c.case.checks) for c in inline.cases] == [
        (c.id, c.case.checks) for c in filed.cases
    ]
    assert [case.id for case in promptward.run("old.md", cases=CASES[0]).cases] == ["a"]


def test_other_jobs_take_them(shop):
    assert promptward.estimate("old.md", cases=CASES).calls.live == 2
    assert promptward.compare("old.md", "new.md", cases=CASES).verdict == "block"
    assert len(promptward.blame("old.md", "new.md", cases=CASES).culprits) == 1
    assert len(promptward.matrix(["old.md", "new.md"], cases=CASES).cells) == 2


def test_they_stand_for_the_suites_own_in_a_revision_too(shop, project):
    project({"promptward.yaml": "prompt: old.md\ncases: own.yaml", "own.yaml": "- input: other"})
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com"]
    for command in (["init"], ["add", "."], ["commit", "-m", "first"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    assert promptward.compare("HEAD", cases=CASES).exit_code == 0
    assert promptward.compare("old.md", "HEAD", cases=CASES).exit_code == 0


@pytest.mark.parametrize(
    ("second", "problem"),
    [
        ({"input": "x", "expect": {"contians": "y"}}, 'Did you mean "contains"'),
        ({"input": "x", "expect": {"python": print}}, "only JSON data"),
        ({"id": "a", "input": "x"}, "duplicate id"),
        ("c.json", "not both"),
    ],
)
def test_a_mistake_is_named_by_its_place(shop, second, problem):
    with pytest.raises(promptward.InputError, match=f"<cases>:2: .*{problem}"):
        promptward.run("old.md", cases=[CASES[0], second])


def test_a_job_that_works_on_files_says_so(shop):
    with pytest.raises(promptward.InputError, match="needs case files"):
        promptward.lint("old.md", cases=CASES)


@pytest.mark.parametrize(
    ("suite", "problem"),
    [
        ("prompt: old.md\ncases:\n  - input: Hi", ":2: cases go in a file of their own"),
        ("prompt: old.md\ncases: {input: Hi}", ":2: cases go in a file of their own"),
        ("prompt: old.md\ntests: [{input: Hi}]", ":2: cases go in a file of their own"),
        ("prompts:\n a:\n  prompt: old.md\n  cases: [c.json, {input: Hi}]", ":4: cases go in a"),
        ("cases: c.json\nprompt: |\n  Be kind.\n  Be brief.", ":2: a prompt goes in a file"),
    ],
)
def test_a_suite_file_says_where_they_belong(suite, problem, shop, project):
    project({"promptward.yaml": suite})
    with pytest.raises(promptward.InputError, match=problem):
        promptward.run()
