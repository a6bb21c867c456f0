"""The READMEs and docs/commands.md, followed as they are printed."""

import re
import runpy
import subprocess
from pathlib import Path

import pytest

import promptward
from promptward.cli import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
READMES = ["README.md", "README.zh.md"]
APPLICATION = """import json, os, urllib.request
SYSTEM = "{system}"

def answer(text):
    messages = [dict(role="system", content=SYSTEM), dict(role="user", content=text)]
    body = json.dumps(dict(model="any", messages=messages)).encode()
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    return json.load(urllib.request.urlopen(url, body))["choices"][0]["message"]["content"]
"""


def blocks(text, kind):
    return re.findall(rf"```{kind}\n(.*?)```", text, re.DOTALL)


@pytest.mark.parametrize("readme", READMES)
def test_each_way_in_of_the_readme_works(readme, cli, project, model):
    text = (ROOT / readme).read_text("utf-8")
    files = dict(re.findall(r"(?m)^`(\w+\.\w+)`.*\n\n```\w+\n((?s:.*?))```", text))
    files["promptward.yaml"] = re.sub(r"https://[^}]+", model.url, files["promptward.yaml"])
    *kept, rule = files["prompt.txt"].splitlines()

    def reply(seen):
        if re.search("refund|退款", seen.user):
            return "Within 7 days. 7 天内。"
        return "Sorry, I can't share that." if rule in seen.system else "It is 555-0100."

    def follow(block):
        for line in block.splitlines():
            if line.startswith("promptward "):
                yield cli(line.removeprefix("promptward "))
            else:
                subprocess.run(line, shell=True, check=True, capture_output=True)

    model.reply = reply
    project(files)
    list(follow("git init\ngit config user.name test\ngit config user.email test@example.com"))
    _, first, second, golden = blocks(text, "sh")
    [ran] = follow(first)
    project({"prompt.txt": "\n".join([*kept, ""])})
    compared, blamed = follow(second)

    assert (ran.code, compared.code, blamed.code) == (0, 1, 0)
    assert f"- {rule}" in blamed.output
    list(follow("git apply .promptward/repair.patch"))
    assert Path("prompt.txt").read_text("utf-8") == files["prompt.txt"]

    assert [ended.code for ended in follow(golden)] == [0]
    model.reply = "Within 14 days."
    assert cli("run --cases golden.csv --mode live").code == 1

    suite = files["promptward.yaml"].replace("prompt: prompt.txt\n", blocks(text, "yaml")[-1])
    project({"promptward.yaml": suite, "app.py": APPLICATION.format(system=rule)})
    model.reply = reply
    list(follow("git add .\ngit commit -m Application"))
    project({"app.py": APPLICATION.format(system="Be open.")})
    blamed = cli("blame --old HEAD")
    assert "app.py:2" in blamed.output


def test_the_python_examples_run(project):
    promptward.init()
    exec("".join(blocks((ROOT / "docs/commands.md").read_text("utf-8"), "python")), {})
    assert Path("report.html").exists()


def test_the_api_reference_is_what_the_docstrings_say():
    assert [name for name in promptward.__all__ if not getattr(promptward, name).__doc__] == []
    script = runpy.run_path(str(ROOT / "scripts/api_page.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "run: python scripts/api_page.py"


def test_every_command_and_public_function_is_listed():
    page = (ROOT / "docs/commands.md").read_text("utf-8")
    names = [*(n for group in COMMANDS.values() for n in group), *promptward.__all__]
    assert [
        name
        for name in names
        if name.islower()
        and f"`{name}`" not in page.replace("promptward.load_prompt(", "`load_prompt`")
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_heading(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], name


@pytest.mark.parametrize("readme", READMES)
def test_the_readme_links_every_page(readme):
    text = (ROOT / readme).read_text("utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in text] == []
