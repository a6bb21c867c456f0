from pathlib import Path

import pytest
from report_page import case


@pytest.fixture
def shop(project):
    cases = [
        case("不变", "可以退款。", "可以退款。", category="物流"),
        case("改进", "不清楚。", "支持退款，运费另计。", category="物流", kind="boundary"),
        case(
            "退化/1?#",
            "请在签收后７天内申请退款。",
            "请在签收后尽快申请退款。",
            ["退款", "7天"],
            category="售后",
            critical=True,
        ),
    ]
    suite = {"prompt": "old.md", "cases": "cases.json", "mock": "不行。"}
    files = {"old.md": "你是客服。\n回答要简短。", "new.md": "你是客服。\n回答要详细。"}
    project(files | {"cases.json": cases, "promptward.yaml": suite})
    return lambda **more: project({"promptward.yaml": suite | more})


@pytest.fixture
def report(cli, visit):
    def write(command, address="", **options):
        ended = cli(command, "--html", "report.html")
        assert ended.code != 2, ended.output
        return visit(Path("report.html").resolve().as_uri() + address, **options)

    return write
