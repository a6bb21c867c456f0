import runpy
from pathlib import Path

import promptward
from promptward.checks import CHECKS, check_class

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts/checks_page.py"))
PAGE = SCRIPT["PAGE"].read_text(encoding="utf-8")


def test_the_page_lists_every_check_as_it_is_defined():
    assert SCRIPT["updated"](PAGE) == PAGE, "run: python scripts/checks_page.py"


def test_every_example_on_the_page_runs(project):
    examples = [kind.example for kind in map(check_class, CHECKS) if kind.example]
    listed = "".join(
        f"\n    - {example.replace(chr(10), chr(10) + ' ' * 6)}" for example in examples
    )
    project(
        {
            "promptward.yaml": "prompt: prompt.md\ncases: cases.yaml\njudge: grader\nmock: ok",
            "prompt.md": "Be helpful.",
            "shop_checks.py": "def total_adds_up(answer): return True",
            "cases.yaml": f"- input: hi\n  wordings: hello\n  expect:{listed}",
        }
    )
    [sample] = promptward.run(mode="mock").cases[0].samples
    assert (len(sample.checks), sample.failure) == (len(examples), None)


def test_the_pages_own_check_class_works(verdict, project):
    project({"shop_rules.py": PAGE.partition("```python\n")[2].partition("```")[0]})
    assert verdict("shop_rules:MaxQuestions: 1", "Why? How?") == (
        "fail: expected 1 or fewer questions; found 2"
    )
