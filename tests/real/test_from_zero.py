"""A newcomer's first three commands, with a real small model drafting and answering."""

import shutil
from pathlib import Path

import pytest

pytestmark = pytest.mark.model

PROMPT = """\
---
model: {temperature: 0, max_tokens: 60}
---
Answer in one sentence.
Returns are accepted within 45 days.
The support phone number is 555-0142.
"""


def test_one_prompt_file_becomes_a_suite_that_blocks_a_deleted_rule(
    cli, project, real_model, monkeypatch
):
    monkeypatch.setenv("LLM_BASE_URL", real_model.url)
    monkeypatch.setenv("LLM_MODEL", real_model.name)
    project({"prompt.txt": PROMPT})

    generated = cli("generate --from prompt.txt --concurrency 1 --json out.json")
    print(generated.output, Path("generated.yaml").read_text("utf-8"))
    guarded = [rule for rule in generated.json["rules"][1:] if rule["guarded"]]
    assert generated.code == 0 and guarded

    shutil.copy("prompt.txt", "old.txt")
    project({"prompt.txt": PROMPT.replace(guarded[0]["text"] + "\n", "")})

    compared = cli("compare --old old.txt --margin 0 --concurrency 1 --json out.json")
    print(compared.output)
    assert (compared.code, compared.json["verdict"]) == (1, "block")
    assert compared.cases[guarded[0]["cases"][0]]["change"] == "regressed"
    assert "nobody has accepted" in compared.output
