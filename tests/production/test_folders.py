"""A folder in place of a log."""

import gzip
from pathlib import Path

CONFIG = """
prompts: ["Answer: {{q}}"]
providers: [openai:gpt-4o-mini]
tests: [{vars: {q: hi}, assert: [{type: contains, value: hello}]}]
"""


def test_the_logs_in_a_folder_are_read_and_the_rest_is_named(imported, project):
    project(
        {
            "logs/a.jsonl": '{"input": "营业时间", "output": "九点"}',
            "logs/05/B.CSV": "question,answer\nHow do I pay?,By card.",
            "logs/prices.csv": "sku,price\n1,2",
            "logs/README.md": "# Logs",
            "logs/.old/c.jsonl": '{"input": "stale", "output": "x"}',
        }
    )
    Path("logs/a.jsonl.1.gz").write_bytes(gzip.compress(b'{"input": "Refund?", "output": "Yes"}'))
    assert set(imported("logs")) == {"营业时间", "How do I pay?", "Refund?"}
    skipped = {Path(o["file"]).name: o["why"] for o in imported.ended.json["omitted"]}
    assert skipped == {
        ".old": "hidden",
        "README.md": "not named as a log",
        "prices.csv": "no column holds the input; see --field",
    }
    assert all(name in imported.ended.output for name in skipped)


def test_a_folder_without_logs_is_refused(cli, project):
    project({"logs.yaml/notes.md": "x"})
    ended = cli("import logs.yaml")
    assert (ended.code, "holds no log" in ended.output) == (2, True)


def test_a_folder_with_a_promptfoo_config_imports_that(cli, project):
    project(
        {"old/promptfooconfig.yaml": CONFIG, "old/promptfooconfig.bak.yaml": "", "old/a.csv": ""}
    )
    assert cli("import old -o new").code == 0
    assert Path("new/promptward.yaml").exists()


def test_shadow_replays_a_folder(cli, project, model):
    line = '{"input": "question %d", "output": "ok"}\n'
    project({"p.md": "Help.", "logs/a.jsonl": line % 1, "logs/b.jsonl": line % 2, "logs/c.png": ""})
    ended = cli("shadow logs --prompt p.md --json out.json")
    assert ended.json["segments"][0]["requests"] == 2
    assert "c.png (not named as a log)" in ended.output
