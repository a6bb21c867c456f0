"""Windows habits: CRLF, backslashes, and consoles that are not UTF-8."""

import json
from pathlib import Path

import pytest

FILES = {
    "s/promptward.yaml": "prompt: prompts\\p.md\ncases: cases\\*.*\nstore: kept\\store\n",
    "s/prompts/p.md": (
        "---\nschema: parts\\schema.json\nuser: |\n  问：\n  {{ input }}\n---\n"
        '一\n{% include "parts\\\\rules.md" %}\n'
    ),
    "s/prompts/parts/rules.md": "二\n三\n",
    "s/prompts/parts/schema.json": '{\n"type": "object"\n}\n',
    "s/cases/a.yaml": "- input: |\n    甲\n    乙\n  expect: {contains: ok}\n",
    "s/cases/b.csv": 'input,must_contain\n"丙\n丁",ok\n',
}


def test_crlf_files_replay_what_lf_files_recorded(project, model, cli):
    folder = project(FILES)
    assert cli(r"run --suite s\promptward.yaml").code == cli("accept --suite s").code == 0
    assert [seen.system for seen in model.requests] == ["一\n二\n三"] * 2
    for path in filter(Path.is_file, folder.rglob("*")):  # the store too
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert cli("report latest --suite s").code == 0
    assert cli("compare --old baseline --suite s --mode replay --repeat 1").code == 0
    assert cli("run --suite s --mode replay").code == 0


def test_every_flag_takes_backslashes(project, model, cli):
    project(FILES)
    cases, prompt = r"--cases s\cases\a.yaml .\s\cases\b.csv", r"s\prompts\p.md"
    assert cli(rf"run --prompt {prompt} {cases} --json out\run.json").code == 0
    assert cli(rf"compare --old out\run.json --new {prompt} {cases} --html out\a.html").code == 0
    assert cli(rf"compare --old {prompt} --new .\s\ {cases}").code == 0
    assert cli(r"report out\run.json --markdown out\a.md").code == 0
    assert cli(r"history --json out\history.json").code == 0
    assert len(list(Path("out").iterdir())) == 4
    assert not [path for path in Path().rglob("*") if "\\" in path.name]


@pytest.mark.parametrize(("encoding", "verdict"), [("gbk", "阻止"), ("cp1252", "BLOCK")])
def test_a_narrow_console_changes_no_verdict_or_report(
    shop, project, model, finish, encoding, verdict
):
    model.reply = lambda seen: "不知道🙂" if seen.system == "new" else "退款"
    project({"cases.json": [{"id": "退款🙂", "input": "é", "expect": {"contains": "退款"}}]})
    # The C locale also makes ASCII the default for files, which no stored file may rely on.
    env = {"PYTHONIOENCODING": encoding, "LC_ALL": "C", "PYTHONUTF8": "0"}
    line = "compare --old old.md --new new.md --lang zh --json out.json"
    code, said = finish(line, encoding, env=env)
    assert (code, verdict in said) == (1, True)
    [case] = json.loads(Path("out.json").read_bytes())["cases"]
    assert (case["id"], case["new"]["output"]) == ("退款🙂", "不知道🙂")
    project({"cases.json": [{"input": "a", "expect": {"期望🙂": 1}}]})
    code, said = finish("run", encoding, env=env)
    assert (code, "cases.json:" in said) == (2, True)


def test_a_log_keeps_chinese_where_the_system_s_code_page_has_none(project, model, finish):
    project({"p.md": "Help.", "c.json": [{"id": "退款", "input": "a", "expect": {"equals": "b"}}]})
    env = {"PYTHONIOENCODING": "", "LC_ALL": "C", "PYTHONUTF8": "0"}
    code, said = finish("run --prompt p.md --cases c.json", env=env)
    assert (code, "退款" in said) == (1, True)
