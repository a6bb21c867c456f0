"""Python for Windows, under Wine. The model is a mock, so that it can answer in Chinese."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from real_parts import installed

pytestmark = pytest.mark.model

PIPED_AS = {"zh_CN": "gbk", "en_US": "utf-8"}  # Wine takes its code page from the locale
CASES = "编号,问题,必须包含\r\n退款,怎么退款,七天\r\n"
APPLICATION = """\
import json, os, time, urllib.request

def answer(text):
    if text == "卡住":
        time.sleep(3600)
    said = [{"role": "system", "content": "RULE"}, {"role": "user", "content": text}]
    body = json.dumps({"model": "mock", "messages": said}).encode()
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
    print("调试输出")
    return json.load(urllib.request.urlopen(request))["choices"][0]["message"]["content"]
"""


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    """The command for Python, and its variables."""
    home = installed("windows")
    variables = {"WINEPREFIX": str(home / "wine"), "WINEDEBUG": "-all", "PYTHONPATH": ""}
    variables["WINEDLLOVERRIDES"] = "mscoree,mshtml="  # else Wine offers to download these
    # Wine reads only a locale's name, but misreads paths unless the system has one of that name.
    locales = tmp_path_factory.mktemp("locales")
    for locale in PIPED_AS:
        (locales / f"{locale}.UTF-8").symlink_to("/usr/lib/locale/C.utf8")
    variables["LOCPATH"] = str(locales)
    yield ["wine", home / "python.exe"], variables
    subprocess.run(["wineserver", "--wait"], env=os.environ | variables, timeout=120)


@pytest.fixture
def windows(wine, project, model, monkeypatch):
    """Runs promptward in a folder with a Chinese name, and gives its exit code and output."""
    python, variables = wine
    model.reply = lambda seen: "不清楚" if "粗鲁" in seen.system else "七天内可以退款"
    Path("客服 项目").mkdir()
    monkeypatch.chdir("客服 项目")

    def run(line, locale="zh_CN"):
        command = [*python, "-m", "promptward", *line.split()]
        environment = os.environ | variables | {"LC_ALL": f"{locale}.UTF-8"}
        done = subprocess.run(command, input=b"", capture_output=True, env=environment, timeout=900)
        said = (done.stdout + done.stderr).decode(PIPED_AS[locale])
        print(said)
        return done.returncode, said

    return run


def write(name, text, encoding="utf-8"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(text.encode(encoding))


def reported():
    return {case["id"]: case for case in json.loads(Path("结果.json").read_bytes())["cases"]}


def test_the_demo_writes_its_report(windows):
    assert windows("demo --html 报告.html")[0] == 0
    assert Path("报告.html").stat().st_size


@pytest.mark.parametrize("locale", PIPED_AS)
def test_files_saved_on_windows_are_compared_and_replayed_here(locale, windows, cli):
    write("用例/问答.csv", CASES, "gbk")
    write("旧.md", "你是客服。\r\n请礼貌。\r\n", "utf-8-sig")
    write("新.md", "{% set tone = '粗鲁' %}你是客服。\r\n请{{ tone }}。\r\n", "utf-8-sig")
    line = r"compare --old 旧.md --prompt 新.md --cases 用例\问答.csv --json 结果.json"
    code, said = windows(f"{line} --html 报告.html --xlsx 报告.xlsx", locale)
    assert code == 1 and "不清楚" in said
    assert reported()["退款"]["change"] == "regressed"
    assert "不清楚" in Path("报告.html").read_text("utf-8")
    assert cli(line.replace("\\", "/"), "--mode=replay").code == 1


def test_a_python_target_is_compared(windows):
    for folder, rule in (("旧", "请礼貌"), (".", "请粗鲁")):
        write(f"{folder}/app.py", APPLICATION.replace("RULE", rule))
        write(f"{folder}/问答.csv", CASES, "gbk")
        write(f"{folder}/promptward.yaml", "target: {python: 'app:answer'}\ncases: 问答.csv")
    assert windows(r"compare --old 旧\promptward.yaml --json 结果.json")[0] == 1
    answers = [reported()["退款"][side]["output"] for side in ("old", "new")]
    assert answers == ["七天内可以退款", "不清楚"]


def test_a_python_target_that_hangs_is_stopped(windows):
    write("app.py", APPLICATION)
    write("问答.csv", f"{CASES}卡住,卡住,七天\r\n", "gbk")
    target = "{python: {function: 'app:answer', timeout: 30}}"
    write("promptward.yaml", f"target: {target}\ncases: 问答.csv")
    assert windows("run --json 结果.json")[0] == 1
    assert [case["status"] for case in reported().values()] == ["pass", "fail"]
