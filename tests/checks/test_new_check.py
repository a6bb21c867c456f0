"""A check is one class and one line in CHECKS: everything else learns of it from the class."""

import subprocess
import sys
from pathlib import Path

import pytest

import promptward
from promptward.checks import CHECKS, build_check, check_class
from promptward.core.case import Expectation
from promptward.locale import Words
from promptward.suite.columns import known_headings, meaning

MODULE = '''
from promptward.checks.base import HOLDS, Check, fails, lower


class FewQuestions(Check, frozen=True):
    """The answer asks at most this many questions."""

    shorthand = "limit"
    title = "Asks few questions"
    cell = "amount"
    fails_longer = True
    tightening = {"limit": lower}

    limit: int

    async def check(self, trace, context):
        found = trace.output.count("?")
        return HOLDS if found <= self.limit else fails(f"found {found} questions")


class Mentions(Check, frozen=True):
    keywords: list[str]
    title: str = "any"

    async def check(self, trace, context):
        return HOLDS if self.keywords[0] in trace.output else fails(f"no {self.title} keyword")
'''


@pytest.fixture
def shop(project, model, monkeypatch):
    """A project in which `few_questions` is a built-in check."""
    folder = project(
        {
            "question_checks.py": MODULE,
            "p.md": "Help.",
            "promptward.yaml": "prompt: p.md\ncases: c.csv\n",
            "c.csv": "id,input,few_questions\na,hi,≤2\n",
        }
    )
    model.reply = "Which order?"
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setitem(CHECKS, "few_questions", "question_checks:FewQuestions")
    known_headings.cache_clear()
    meaning.cache_clear()
    yield project
    known_headings.cache_clear()
    meaning.cache_clear()


def test_a_new_check_is_read_from_a_table_and_grades_answers(shop, cli, model):
    assert cli("run").code == 0
    model.reply = "Who? What? Why?"
    ended = cli("run --mode live --json out.json")
    assert (ended.code, ended.cases["a"]["checks"][0]["reason"]) == (1, "found 3 questions")


@pytest.mark.parametrize(("limit", "code"), [(1, 0), (3, 4)])
def test_the_gate_tells_a_tightened_new_check_from_a_loosened_one(shop, cli, limit, code):
    old = cli("run --json out.json").json["id"]
    shop({"c.csv": f"id,input,few_questions\na,hi,{limit}\n"})
    ended = cli("compare --old", old)
    assert (ended.code, "few_questions loosened" in ended.output) == (code, code == 4)


def test_the_report_says_what_a_new_check_asks(shop, cli, model):
    model.reply = "Who? What? Why?"
    cli("run --html out.html")
    assert '"asks":"Asks few questions"' in Path("out.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", CHECKS)
def test_every_title_has_its_chinese(name):
    title = check_class(name).title
    assert not title or Words("zh").say(title) != title


def test_lint_and_the_editor_schema_know_a_new_check(shop, cli):
    shop({"c.csv": "id,input,few_questions,contains\na,hi,0,why?\n"})
    clashes = [p.message for p in promptward.lint().problems if p.code == "contradiction"]
    assert "which fails few_questions" in clashes[0]
    assert "at most this many questions" in cli("schema cases").output


def test_a_users_check_may_name_its_options_as_it_likes(run_check, project):
    project({"own_checks.py": MODULE})
    ended = run_check("own_checks:Mentions: {keywords: [refund], title: wanted}", "hello")
    assert ended.cases["a"]["checks"][0]["reason"] == "no wanted keyword"


@pytest.mark.parametrize(
    ("name", "loose", "strict"),
    [
        ("not_regex", {"pattern": ["a"]}, {"pattern": ["a"], "case_sensitive": False}),
        ("regex", {"pattern": ["a"], "case_sensitive": False}, {"pattern": ["a"]}),
        ("no_leak", {"secret": "K-1"}, {"secret": ["K-1", "K-2"]}),
        ("max_cost", {"amount": "¥2"}, {"amount": "¥1"}),
    ],
)
def test_strictness_goes_one_way(name, loose, strict):
    loose, strict = (build_check(Expectation(name, name, each)) for each in (loose, strict))
    assert strict.at_least_as_strict_as(loose)
    assert not loose.at_least_as_strict_as(strict)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("no_leak", {"secret": "K-12"}, {"secret": "K-21"}),
        ("contains", {"text": ["a"], "max_count": 1}, {"case_sensitive": True}),
    ],
)
def test_a_change_that_lets_another_answer_through_is_not_as_strict(name, old, new):
    old, new = (build_check(Expectation(name, name, each)) for each in (old, old | new))
    assert not new.at_least_as_strict_as(old)


@pytest.mark.parametrize("name", CHECKS)
def test_a_check_tightens_only_options_that_it_has(name):
    kind = check_class(name)
    assert set(kind.tightening) <= set(kind.__struct_fields__)


def test_lint_sees_no_clash_between_an_exact_answer_and_what_is_reported(project):
    project({"p.md": "Help.", "c.yaml": "- {input: a, expect: {equals: b, reported: {intent: c}}}"})
    project({"promptward.yaml": "prompt: p.md\ncases: c.yaml\n"})
    assert "contradiction" not in [problem.code for problem in promptward.lint().problems]


@pytest.mark.parametrize(("reply", "score"), [("seven days", 1.0), ("xyz", 0.0)])
def test_similar_gives_its_score(run_check, reply, score):
    assert run_check("similar: seven days", reply).cases["a"]["checks"][0]["score"] == score


def test_a_suite_imports_only_the_checks_that_it_names(project):
    project({"p.md": "Help.", "c.csv": "input,must_contain\nhi,a\n"})
    project({"promptward.yaml": "prompt: p.md\ncases: c.csv\n"})
    code = "import sys, promptward; promptward.lint(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "promptward.checks.text" in loaded
    assert not {"promptward.checks.judge", "promptward.checks.schema"} & set(loaded)
