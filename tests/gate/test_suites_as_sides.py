"""A suite file is known as a side by what it holds, however its YAML is spelled."""

import pytest


@pytest.mark.parametrize(
    "spelling",
    [
        '{"prompt": "SIDE one.txt", "cases": "cases.json"}',
        'cases: cases.json\nprompt: "SIDE one.txt"',
        "prompts:\n  bot: {prompt: SIDE one.txt, cases: cases.json}",
    ],
)
def test_two_suite_files_are_compared_by_their_prompts(project, model, cli, spelling):
    model.reply = lambda seen: seen.system
    files = {"cases.json": [{"input": "Hi", "expect": {"contains": "old"}}]}
    for side in ("old", "new"):
        files |= {f"{side}.yaml": spelling.replace("SIDE", side), f"{side} one.txt": side}
    project(files)
    assert cli("compare --old old.yaml --new new.yaml --margin 0").code == 1
