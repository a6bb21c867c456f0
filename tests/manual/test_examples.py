"""Every block of the manual is run, or read by the product's own reader for its kind.

tests/manual_stories.py says what each needs. A block that fits no kind fails.
"""

import os
import re
import shlex
import shutil
import subprocess
import textwrap
import tomllib
from pathlib import Path

import pytest
import yaml
from manual_blocks import BLOCKS, ROOT, entry_for, parse
from manual_stories import (
    FOLLOWED,
    ILLUSTRATIONS,
    NOT_RUN,
    SHOP,
    STEPS,
    Step,
    reply,
)

import promptward
from promptward.checks import CHECKS
from promptward.core.errors import NOWHERE
from promptward.providers.settings import resolve
from promptward.suite.cases import CASE_KEYS
from promptward.suite.loading import load_suite
from promptward.suite.rates import read_rates
from promptward.suite.suite_file import SuiteFile
from promptward.suite.target import read_target

OWN = [b for b in BLOCKS if not entry_for(FOLLOWED | ILLUSTRATIONS, b.page, b.text)]
RUN = [block for block in OWN if block.language in ("sh", "console", "python", "text")]
READ = [block for block in OWN if block.language in ("yaml", "markdown")]


def test_no_block_is_left_out():
    left = [str(block) for block in OWN if block not in RUN + READ]
    assert left == [], "fence it with its language, or give it an entry in tests/manual_stories.py"


def test_no_entry_outlives_its_example():
    texts = [f"{b.page}: {text}" for b in BLOCKS for text in (b.text, *b.commands)]
    keys = [*STEPS, *NOT_RUN, *FOLLOWED, *ILLUSTRATIONS]
    assert [key for key in keys if not any(text.startswith(key) for text in texts)] == []
    assert [test for test in FOLLOWED.values() if not (ROOT / "tests" / test).exists()] == []


def test_every_command_in_a_block_parses():
    for block in BLOCKS:
        for line in re.findall(r"(?m)^(?:\$ | *- )?promptward (.*)", block.text):
            parse(shlex.split(line, comments=True))


def without_numbers(text):
    return re.sub(r"\d+([,.]\d+)*", "0", " ".join(text.split()))


class Reader:
    """Types the manual's lines into a project."""

    def __init__(self, cli, project):
        self.cli, self.write = cli, project
        self.printed = ""

    def prepare(self, step):
        for action in step.before:
            (self.type if isinstance(action, str) else self.write)(action)

    def follow(self, block):
        for line in block.commands:
            if not entry_for(NOT_RUN, block.page, line):
                self.prepare(step := entry_for(STEPS, block.page, line) or Step())
                assert self.type(line) == step.exits, f"{line}\n{self.printed}"
        if block.commands:
            return
        self.prepare(step := entry_for(STEPS, block.page, block.text) or Step())
        if block.language == "text":
            assert without_numbers(block.text) in without_numbers(self.printed)
        elif module := re.match(r"# (\w+\.py)\n", block.text):
            self.write({module[1]: block.text})
            assert self.type(step.then) == 0, self.printed
        else:
            exec(block.text, names := {})
            assert not any(getattr(value, "exit_code", 0) for value in names.values())

    def type(self, line):
        """The exit code of one line. Only programs that stay in the project are started."""
        match shlex.split(line, comments=True):
            case ["promptward", *arguments]:
                runs = iter(promptward.versions()[-2:] if "RUN" in arguments else ())
                ended = self.cli("", *(next(runs).id if a == "RUN" else a for a in arguments))
                self.printed = ended.output
                return ended.code
            case ["git", "add" | "apply" | "commit" | "tag" | "update-ref" | "init", *_] as words:
                return subprocess.run(words, capture_output=True).returncode
            case ["cp", source, copy]:
                shutil.copy(source, copy)
            case ["rm", name]:
                Path(name).unlink()
            case ["grade"]:  # as a person would on the review page
                queue = promptward.review_queue(author="Ann")
                for item in queue.waiting():
                    queue.grade(item, 2)
            case ["export", *settings]:  # not set: the address is an outside one
                source = (ROOT / "src/promptward/providers").glob("*.py")
                read = "".join(path.read_text("utf-8") for path in source)
                assert all(f'"{setting.partition("=")[0]}"' in read for setting in settings)
            case ["pip", "install", wanted] if extra := re.fullmatch(r"\.\[(\w+)]", wanted):
                package = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
                assert extra[1] in package["optional-dependencies"]
            case _:
                pytest.fail(f"nothing runs this line: {line}")
        return 0


@pytest.fixture
def reader(cli, project, model, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    project({".git/user": "[user]\nname = Ann\nemail = ann@example.com\n", **SHOP})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(Path(".git/user").absolute()))
    model.reply = reply
    return Reader(cli, project)


@pytest.mark.parametrize("page", dict.fromkeys(block.page for block in RUN))
def test_a_pages_commands_and_code_run_in_their_order(page, reader):
    blocks = [block for block in RUN if block.page == page]
    if re.search(r"git |--old (HEAD|origin|main|v1)", "".join(block.text for block in blocks)):
        history = "init -b main; add -A; commit -m first; tag v1.4"
        history += "; update-ref refs/remotes/origin/main HEAD; commit --allow-empty -m second"
        assert not any(reader.type(f"git {line}") for line in history.split("; "))
    for block in blocks:
        reader.follow(block)


NAMED_FILES = {
    **dict.fromkeys(["prompt.md", "parts/rules.md", "../common/always-chinese.md"], "Help."),
    **dict.fromkeys(["prompts/support.md", "prompts/router.md", "prompts/answer.md"], "Help."),
    **dict.fromkeys(["cases.yaml", "cases/router.yaml"], "- {input: Hi, vars: {shop: a}}"),
    "cases/faq.xlsx": SHOP["cases.xlsx"],
    "shop_checks.py": "def total_adds_up(answer): ...",
    "shop_tools.py": "def get_order(id): ...",
}
SETTINGS = "prompt: prompt.md\ncases: cases.yaml\njudge: grader\ncontext_limit: 100\n"


def as_files(block):
    """A YAML or Markdown block, put where a project would have it."""
    text = block.text
    if block.language == "markdown":
        return {"prompt.md": text}
    keys = set(re.findall(r"(?m)^(\w+):", text))
    if text.startswith("# yaml-language-server"):
        return {"cases.yaml": text + "- input: Hi"}
    if re.match(r"(#.*\n)*- ", text):
        return {"cases.yaml": text}
    if "waivers" in keys:
        return {".promptward/waivers.yaml": text}
    if keys <= CHECKS.keys():
        checks = textwrap.indent(re.sub(r"(?m)^(?=\w)", "- ", text), "  ")
        return {"cases.yaml": f"- input: Hi\n  wordings: Hello\n  expect:\n{checks}"}
    if keys <= CASE_KEYS.keys() - set(SuiteFile.__struct_fields__):
        return {"cases.yaml": "- input: Hi\n" + textwrap.indent(text, "  ")}
    if keys & {"prompt", "prompts", "target"}:
        return {"promptward.yaml": text}
    lacking = [line for line in SETTINGS.splitlines() if line.partition(":")[0] not in keys]
    return {"promptward.yaml": text + "\n".join(lacking)}


def read_workflow(text):
    """GitHub's workflow or steps: each use of the action names its inputs and real flags."""
    inputs = yaml.safe_load((ROOT / "action.yml").read_bytes())["inputs"]
    found = yaml.safe_load(text)
    jobs = found["jobs"].values() if isinstance(found, dict) else [{"steps": found}]
    [step] = [step for job in jobs for step in job["steps"] if "/promptward@" in step["uses"]]
    assert step["with"].keys() <= inputs.keys()
    flags = re.sub(r"\$\{\{.*?'(\w+)' *}}", r"\1", step["with"]["args"])
    parse(["compare", "--old", "HEAD", *flags.split()])


@pytest.mark.parametrize("block", READ, ids=str)
def test_a_file_shown_loads(block, project):
    if "- uses: " in block.text:
        read_workflow(block.text)
        return
    files = NAMED_FILES | {"promptward.yaml": SETTINGS} | as_files(block)
    folder = project({f"shop/{name}": content for name, content in files.items()}) / "shop"
    suite = load_suite(folder)
    assert suite.cases()
    read_rates(suite)
    promptward.waivers(suite=folder)
    for each in (suite.settings.model, *suite.models.values()):
        resolve(each)
    if suite.settings.target:
        read_target(suite.settings.target, folder, NOWHERE)
    else:
        for name in suite.settings.prompts or [None]:
            assert promptward.load_prompt(suite=folder, prompt_name=name).request("Hi", shop="a")
