"""Suites as the sides of a comparison."""

CASES = [{"id": "hi", "input": "hi", "expect": {"contains": "hello"}}]


def version(folder, answer):
    return {
        f"{folder}/promptward.yaml": "target: {python: app:answer}\ncases: cases.json",
        f"{folder}/cases.json": CASES,
        f"{folder}/words.py": f"WORD = {answer!r}",
        f"{folder}/app.py": "from words import WORD\ndef answer(text): return WORD",
    }


def test_two_versions_of_one_module_run_in_one_comparison(project, cli):
    project(version("old", "hello") | version("new", "go away"))
    ended = cli("compare --old old --new new/promptward.yaml --json out.json")
    case = ended.cases["hi"]
    assert (ended.code, case["old"]["output"], case["new"]["output"]) == (1, "hello", "go away")


def test_a_suite_that_names_a_prompt_is_that_prompt_with_its_model(project, cli, model):
    project(version("new", "hello"))
    target = {"python": {"function": "app:answer", "calls_model": False}}
    project({"new/promptward.yaml": {"target": target, "cases": "cases.json"}})
    project({"old/p.md": "Be kind.", "old/before.yaml": "prompt: p.md\nmodel: earlier"})
    model.reply = "hello"
    assert cli("compare --old old/before.yaml --new new").code == 0
    assert {(seen["model"], seen.system) for seen in model.requests} == {("earlier", "Be kind.")}


def test_no_call_is_made_when_one_side_cannot_be_imported(project, cli, model):
    project(version("new", "") | {"new/words.py": "import no_such_module", "p.md": "Be kind."})
    ended = cli("compare --old p.md --new new")
    assert (ended.code, model.requests) == (2, [])
    assert "No module named 'no_such_module' (words.py:1)" in ended.output


def test_a_kind_of_target_of_ones_own_is_named_as_module_and_name(project, cli):
    kind = """
from promptward.targets.application import Answer, Application, Connection

class Echo(Application, frozen=True):
    word: str

    def connect(self, harness):
        class Open(Connection):
            async def ask(_, question):
                return Answer(f"{self.word} {question.case.input}")

        return Open()
"""
    settings = {"target": {"own_kind:Echo": {"word": "hello"}}, "cases": "cases.json"}
    project({"own_kind.py": kind, "cases.json": CASES, "promptward.yaml": settings})
    assert cli("run --json out.json").cases["hi"]["output"] == "hello hi"
