"""With the language set, nothing that a command says is left in English."""

import os
import re
import subprocess
import sys
from pathlib import Path
from unicodedata import east_asian_width

import click
import pytest

import promptward
from promptward.cli import promptward as root
from promptward.core.sentence import edited, labelled, sentence
from promptward.locale import Words

ENGLISH = re.compile(r" (?:the|is|not|of|to|a|an|for|with|and|or) |Usage|Options|Error|Default")
SUITE = {
    "p.md": "你是客服。",
    "c.yaml": "- {id: a, input: 你好, mock: 您好, expect: {contains: 退款}}",
}
RUN = "run --prompt p.md --cases c.yaml --mode mock"


def commands(group=root, path=""):
    yield path
    for name in group.list_commands(None) if isinstance(group, click.Group) else ():
        yield from commands(group.get_command(click.Context(group), name), f"{path} {name}")


def assert_chinese(text):
    assert re.search("[\u4e00-\u9fff]", text)
    assert not ENGLISH.search(text), text


@pytest.mark.parametrize("command", list(commands()))
def test_help_is_chinese_and_fits_the_screen(cli, command):
    ended = cli(f"{command} --help --lang zh")
    assert ended.code == 0
    assert ended.output.startswith("用法：promptward")
    prose = [line for line in ended.output.split("\n") if not line.startswith("  promptward ")]
    assert_chinese("\n".join(prose))
    for line in filter(lambda line: not line.isascii(), prose[1:]):
        assert sum(1 + (east_asian_width(sign) in "WF") for sign in line) <= 80, line


@pytest.mark.parametrize(
    ("line", "files", "said"),
    [
        ("rnu", {}, "未知的命令“rnu”。是不是想写“run”？"),
        ("run --promt p.md", {}, "没有"),
        ("run --mode fast", {}, "的值不合法"),
        ("run --repeat", {}, "需要一个值"),
        ("spring check .", {}, "缺少选项"),
        ("history --yes", {}, "--yes 需要与 --prune 同用。"),
        ("mutate --min-coverage most", {}, "请给出一个比例"),
        ("import x.log --field input", {}, "应写成 ROLE=NAME"),
        ("dify check no.yaml", {}, "无法读取 no.yaml：文件或目录不存在。"),
        (f"{RUN} --repeat 0", {}, "应为不小于 1 的数"),
        (RUN, {"c.yaml": "- id: a\n\tinput: b"}, "请用空格缩进"),
        (RUN, {"c.yaml": "- input: a: b"}, "c.yaml:1：YAML 不合法：这里不能出现“键: 值”。"),
        (RUN, {"c.yaml": "- {input: q, expect: {contians: x}}"}, "是不是想写“contains”？"),
        (RUN, {"c.yaml": "- {input: q, expect: {regex: '(x'}}"}, "缺少 )"),
        (RUN, {"c.yaml": "- {input: q, expect: {schema: {type: 3}}}"}, "JSON Schema 不合法"),
        (RUN, {"p.md": "{{ 店名 }}"}, "变量“店名”未定义。请在 vars 下给出它。"),
        ("lint --cases c.json", {"c.json": "[{'input': 1}]"}, "这里应是用双引号括起来的键"),
        ("dify check app.yml", {"app.yml": "kind: app"}, "这不是导出的 Dify 应用"),
    ],
)
def test_bad_input_is_explained_in_chinese(project, cli, line, files, said):
    project(SUITE | files)
    ended = cli(f"--lang zh {line}")
    assert ended.code == cli(line).code == 2
    assert said in ended.output
    assert_chinese(ended.output)


def test_the_flag_beats_the_variable_which_beats_the_locale_and_nothing_lingers(cli, monkeypatch):
    def is_chinese(line):
        return cli(line).output.startswith("用法")

    assert is_chinese("--lang=zh-CN run --help")
    assert "PROMPTWARD_LANG" not in os.environ
    assert cli("run --help").output.startswith("Usage: promptward run [OPTIONS]")
    monkeypatch.setenv("LC_ALL", "zh_CN.UTF-8")
    assert is_chinese("run --help")
    monkeypatch.setenv("PROMPTWARD_LANG", "en")
    assert not is_chinese("run --help")
    assert is_chinese("run --lang zh --help")
    assert not is_chinese("run --help")


def test_prose_is_chinese_and_json_is_the_same_in_both_languages(project, cli):
    project(SUITE)
    lint = "lint --prompt p.md --cases c.yaml --json out.json"
    english = cli(lint).json
    ended = cli(f"{lint} --lang zh")
    assert ended.json == english
    assert "警告：只有 1 条用例" in ended.output
    assert_chinese(ended.output)
    ended = cli(f"{RUN} --junit out.xml --markdown out.md --json out.json --lang zh")
    assert ended.code == 1
    for text in ended.output, *(Path(f"out.{kind}").read_text("utf-8") for kind in ("xml", "md")):
        assert '应有 "退款"' in text
        assert "expected" not in text
    assert 'expected \\"退款\\"' in Path("out.json").read_text("utf-8")


def test_a_python_caller_gets_english_errors(project, monkeypatch):
    project(SUITE | {"c.yaml": "- {input: q, expect: {contians: x}}"})
    monkeypatch.setenv("PROMPTWARD_LANG", "zh")
    with pytest.raises(promptward.InputError) as raised:
        promptward.run(prompt="p.md", cases="c.yaml", mode="mock")
    assert str(raised.value) == 'c.yaml:1: unknown check "contians". Did you mean "contains"?'


def test_pytest_fails_a_case_in_chinese(project):
    project(SUITE | {"promptward.yaml": "prompt: p.md\ncases: c.yaml"})
    flags = ["promptward.yaml", "--promptward-mode=mock", "--promptward-lang=zh"]
    ended = subprocess.run(
        [sys.executable, "-X", "utf8", "-m", "pytest", *flags], capture_output=True, check=False
    )
    assert ended.returncode == 1
    assert '应有 "退款"' in ended.stdout.decode()


def test_english_reads_no_catalogue(project):
    project(SUITE)
    program = (
        "from promptward.cli import promptward; from promptward.locale import chinese\n"
        f"try: promptward({RUN.split()})\n"
        "except SystemExit: print(chinese.cache_info().misses)"
    )
    assert subprocess.check_output([sys.executable, "-c", program]).split()[-1] == b"0"


@pytest.mark.parametrize("secret", ["sk-1", "sk-1: 2", "Error"])
def test_what_is_masked_in_english_is_masked_in_chinese(secret):
    text = sentence("Error: {error}", error=labelled("sk-1", 2))
    masked = edited(text, lambda part: part.replace(secret, "***"))
    assert masked == "Error: sk-1: 2".replace(secret, "***")
    assert "***" in Words("zh").translate(masked)
    assert secret not in Words("zh").translate(masked)
