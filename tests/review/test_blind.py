import itertools
import json
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import promptward
from promptward.files.sheets import read_tables


def fetch(url):
    with build_opener(ProxyHandler({})).open(url) as reply:
        return reply.read().decode()


def test_a_blind_queue_can_clear_a_critical_case(shop, project, model, compare):
    case = {"id": "refund", "input": "怎么退", "critical": True, "expect": {"contains": "退款"}}
    project({"cases.yaml": [case]})
    wordings = ["可以退款", "钱会退回", "能退款", "原路返还", "支持退款", "退给您", "请申请退款"]
    turns = {side: itertools.cycle(wordings) for side in ("old", "new")}
    model.reply = lambda seen: next(turns[seen.system])
    assert compare(concurrency=1).verdict == "review"
    queue = promptward.review_queue(blind=True)
    assert [item.letter for item in queue.items] == list("ABCDEFG"[: len(queue.items)])
    assert {item.sample.status for item in queue.items} == {"pass", "fail"}
    for item in queue.items:
        queue.grade(item, 2)
    assert compare(concurrency=1).verdict == "pass"


def test_nothing_is_sent_that_tells_the_sides_apart(shop, compare, cli, address):
    def shown():
        url = address("王芳", blind=True, sample=0)
        blocks = fetch(url).split('<script type="application/json"')[1:]
        return [block.split("</script>")[0] for block in blocks], fetch(url + "state")

    compare()
    untouched = shown()
    queue = promptward.review_queue(author="Lin")
    queue.grade(queue.items[0], 1, reason="the new one is vague", accept=True)
    assert shown() == untouched
    assert "refund" not in cli("review --blind --status --author 王芳").output

    queue = promptward.review_queue(author="王芳", blind=True, sample=0)
    queue.grade(next(item for item in queue.items if item.sample.status == "fail"), 2)
    state = json.loads(shown()[1])
    assert (state["disagreements"], sum(state["checks"].values())) == ([], 0)
    assert "Lin" not in json.dumps(state)


def test_a_sheet_shows_every_turn_and_tool_result_and_no_prompt(agent, cli):
    for flags, name in {"": "open.csv", "--blind": "blind.csv"}.items():
        cli(f"review {flags} --lang zh --export {name}")
        cells = [cell for row in read_tables(Path(name), len)[0].rows for cell in row.cells]
        [answer] = [cell for cell in cells if cell.startswith("[") and cell.endswith("查不到")]
        assert answer.replace(": ", ":").splitlines() == [
            "[用户] 你好",
            "[助手] 您好",
            "[用户] 订单 7 到哪了",
            '[工具调用] find_order({"单号":7})',
            '[工具返回] {"status":"已发货"}',
            "[助手] 查不到",
        ]
        assert "SECRET" not in Path(name).read_text("utf-8")
