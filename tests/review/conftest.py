import asyncio
import csv
import json
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Thread

import pytest

import promptward
from promptward.locale import Words
from promptward.review_server import site

CASES = """\
# The shop's golden set
- id: refund
  input: 怎么退款
  category: 售后
  expect:
    contains: [退款]   # the policy's word

# Asked daily
- id: invoice
  input: 能开发票吗
  expect: {contains: 发票}
- id: fee
  input: 运费多少
  expect:
    contains: 运费
"""
OLD = {"怎么退款": "七天内可退款", "能开发票吗": "可以开发票", "运费多少": "运费八元"}


@pytest.fixture
def shop(project, model):
    """Mock replies. Set `shop[input]` to change the new prompt's; it breaks "refund" at first."""
    changed = {"怎么退款": "七天内可以把钱退回"}
    model.reply = lambda seen: (OLD | changed if "new" in seen.system else OLD).get(
        seen.user, "好的"
    )
    suite = "gate: {margin_calls: 0}\nprompt: new.md\ncases: [cases.yaml]  # ours\n"
    project({"old.md": "old", "new.md": "new", "cases.yaml": CASES, "promptward.yaml": suite})
    return changed


@pytest.fixture
def compare():
    return lambda **options: promptward.compare("old.md", "new.md", **options)


@pytest.fixture
def serve(project):
    """`serve(flags)` starts `promptward review`. The process has its page's `url`."""
    started = []

    def start(flags=""):
        line = f"-m promptward review --no-browser --author tester {flags}".split()
        process = subprocess.Popen(
            [sys.executable, *line], stdout=subprocess.PIPE, encoding="utf-8"
        )
        started.append(process)
        process.url = re.search(r"http://\S+", process.stdout.readline())[0]
        return process

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def address(project):
    """`address(author, lang, **options)` serves a queue from this process, which is quicker."""
    running = []

    async def run(queue, words, started):
        task = asyncio.current_task()
        with suppress(asyncio.CancelledError):
            await site.serve(queue, words, 0, lambda url: started.put((url, task)))

    def start(author="tester", lang="en", **options):
        queue, started = promptward.review_queue(author=author, **options), SimpleQueue()
        (thread := Thread(target=asyncio.run, args=[run(queue, Words(lang), started)])).start()
        url, task = started.get(timeout=30)
        running.append((thread, task))
        return url

    yield start
    for thread, task in running:
        task.get_loop().call_soon_threadsafe(task.cancel)
        thread.join()


@pytest.fixture
def fill_csv():
    """`fill_csv(name, {case: (grade, reviewer)})` fills in a sheet that was exported in English."""

    def fill(name, grades):
        with Path(name).open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        for row in rows:
            row["Grade (0/1/2)"], row["Reviewer"] = grades.get(row["Case"], ("", ""))
        with Path(name).open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)

    return fill


TOOLS = "---\ntools: [{name: find_order, description: Finds one.}]\n---\n"
AGENT = {
    "cases.yaml": [
        {
            "id": "order",
            "turns": ["你好", "订单 7 到哪了"],
            "tool_results": {"find_order": {"status": "已发货"}},
            "expect": {"contains": "发货"},
        }
    ],
    "old.md": f"{TOOLS}SECRET old",
    "new.md": f"{TOOLS}SECRET new",
}


@pytest.fixture
def agent(project, model):
    """A stored comparison of two mock agents, whose second turn calls a tool."""

    def reply(seen):
        if seen["messages"][-1]["role"] == "tool":
            return "已经发货" if "old" in seen.system else "查不到"
        call = {"id": "1", "function": {"name": "find_order", "arguments": json.dumps({"单号": 7})}}
        return "您好" if seen.user == "你好" else {"tool_calls": [call | {"type": "function"}]}

    model.reply = reply
    project(AGENT)
    return promptward.compare("old.md", "new.md", cases="cases.yaml")
