"""Do promptfoo and an imported suite agree? Both run against one mock endpoint.

    python benchmarks/promptfoo.py forms [--record]
    python benchmarks/promptfoo.py samples DATA/promptfoo

It needs `promptfoo` on PATH, and no network: on Linux, run it inside `unshare -n` with loopback up.

forms    tests/fixtures/promptfoo-forms.yaml: each assertion on each reply. `--record` keeps
         promptfoo's verdicts for the tests.
samples  How much of each config converts, then whether requests and verdicts agree. Their code is
         never run, so each is first stripped to its deterministic assertions that hold none.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import promptward
from promptward.files.document import read_document
from promptward.files.yaml_writing import dump_yaml

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

import promptfoo_forms as forms  # noqa: E402
from model_server import ModelServer  # noqa: E402

QUIET = ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION")
DETERMINISTIC = re.compile(r"(not-)?(i?contains(-all|-any)?|equals|regex|starts-with|is-json)")
KEPT = {"prompts", "tests", "defaultTest", "scenarios", "assertionTemplates"}
STYLES = ("echo", "wanted", "capitals", "json")


def providers(server, names):
    config = {"apiBaseUrl": server.url}
    return [{"id": f"openai:chat:{name}", "label": name, "config": config} for name in names]


def both(config, server):
    """promptfoo's results and requests, then promptward's."""
    folder = config.parent
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "OPENAI_API_KEY": "unused"}
    environment |= {f"PROMPTFOO_DISABLE_{name}": "1" for name in QUIET}
    command = ["promptfoo", "eval", "-c", config.name, "-o", "theirs.json"]
    command += ["--no-cache", "--no-table", "--no-write", "--no-progress-bar"]
    ended = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if not (folder / "theirs.json").exists():
        sys.exit(ended.stdout + ended.stderr)
    theirs = json.loads((folder / "theirs.json").read_text(encoding="utf-8"))["results"]["results"]
    theirs.sort(key=lambda result: (result["promptIdx"], result["testIdx"]))
    asked, server.requests = server.requests, []
    imported = promptward.import_promptfoo(config, folder / "suite")
    run = promptward.run(suite=folder / "suite", mode="live")
    ours, server.requests = server.requests, []
    return theirs, asked, imported, run.cases, ours


def measure_forms(server, folder, record):
    server.reply, verdicts = forms.reply, {}
    for group in forms.GROUPS:
        config = folder / group / "promptfooconfig.json"
        config.parent.mkdir()
        config.write_text(json.dumps(forms.config(group) | {"providers": providers(server, "m")}))
        theirs, _, imported, cases, _ = both(config, server)
        verdicts[group] = forms.rows(group, [result["success"] for result in theirs])
        found = forms.rows(group, [case.status == "pass" for case in cases])
        same = sum(r["success"] == (c.status == "pass") for r, c in zip(theirs, cases, strict=True))
        print(f"{group}: {len(found)} forms, {same} of {len(cases)} verdicts agree")
        for remark in imported.findings:
            print(f"  {remark.where}: {remark.message}")
        for form, marks in verdicts[group].items():
            if found[form] != marks:
                print(f"  {form}\n    promptfoo  {marks}\n    promptward {found[form]}")
    if record:
        version = {
            "promptfoo": json.loads((config.parent / "theirs.json").read_bytes())["metadata"][
                "promptfooVersion"
            ]
        }
        text = json.dumps(version | verdicts, ensure_ascii=False, indent=1)
        forms.VERDICTS.write_text(text + "\n", encoding="utf-8")


def strip(node, wanted):
    """Take code, graders and their settings out of `node`. Its texts to find go into `wanted`."""
    if isinstance(node, dict):
        options = node.pop("options", {})
        for key in ("provider", "providers", "assertScoringFunction"):
            node.pop(key, None)
        if "assert" in node:
            node["assert"] = [
                {key: value for key, value in each.items() if key in ("type", "value", "$ref")}
                for each in node["assert"]
                if DETERMINISTIC.fullmatch(each.get("type", "")) or "$ref" in each
                if "transform" not in each and "transform" not in options
            ]
            for value in (each.get("value") for each in node["assert"]):
                wanted += [v for v in (value if isinstance(value, list) else [value]) if v]
    for child in node.values() if isinstance(node, dict) else node:
        if isinstance(child, dict | list):
            strip(child, wanted)


def stripped(original, folder, server):
    config, wanted = folder / original.parent.name / original.name, []
    shutil.copytree(original.parent, config.parent, copy_function=shutil.copyfile)
    for path in config.parent.rglob("*.yaml"):
        document = read_document(path)
        strip(document, wanted)
        if path == config:
            document = {key: value for key, value in document.items() if key in KEPT}
            document["providers"] = providers(server, STYLES)
        path.write_text(dump_yaml(document), encoding="utf-8")
    for path in config.parent.rglob("*.csv"):
        text = re.sub(r'"llm-rubric:[^"]*"', "", path.read_text(encoding="utf-8"))
        wanted += re.findall(r'contains: ?([^"]*)"', text)
        path.write_text(text, encoding="utf-8")
    return config, " ".join(text for text in wanted if isinstance(text, str))


def measure_samples(server, folder, samples):
    total = Counter()
    for original in sorted(samples.glob("*/promptfooconfig*")):
        name = original.parent.name
        whole = promptward.import_promptfoo(original, folder / "whole" / name)
        total.update(configs=1, complete=not whole.findings)
        total.update(assertions=whole.assertions, converted=whole.converted)
        config, wanted = stripped(original, folder, server)
        replies = {"wanted": wanted, "capitals": wanted.upper(), "json": json.dumps({"a": wanted})}
        server.reply = lambda seen, replies=replies: replies.get(seen["model"], seen.user) or "."
        theirs, asked, imported, cases, ours = both(config, server)
        expected, sent = (set(map(comparable, requests)) for requests in (asked, ours))
        total.update(requests=len(expected), same_requests=len(expected & sent))
        total.update(further_requests=len(sent - expected), compared=imported.converted)
        for request in sorted(expected ^ sent)[:2]:
            print(
                f"  {name}: only {'promptfoo' if request in expected else 'ours'} {request[:400]}"
            )
        for style in STYLES:
            results = [result for result in theirs if result["provider"]["label"] == style]
            own = [case for case in cases if case.id.partition("/")[0].endswith(style)]
            for result, case in zip(results, own, strict=True):
                parts = (result.get("gradingResult") or {}).get("componentResults") or []
                checks = case.samples[0].checks if case.samples else []
                # On a parsed answer, one assertion may be several checks.
                pairs = [(result["success"], case.status == "pass")]
                if len(parts) == len(checks):
                    pairs = [
                        (p["pass"], c.status == "pass") for p, c in zip(parts, checks, strict=True)
                    ]
                for one, other in pairs:
                    total.update(verdicts=1, agree=one == other, passes=one)
                    if one != other:
                        print(f"  {name}: {case.id}: promptfoo {one}, promptward {other}")
    print(", ".join(f"{name} {count}" for name, count in total.items()))


def comparable(request):
    """A prompt file's system message is sent without the space around it."""
    messages = [
        (m["role"], m["content"].strip() if m["role"] == "system" else m["content"])
        for m in request["messages"]
    ]
    return json.dumps(
        request | {"messages": messages, "temperature": float(request["temperature"])},
        sort_keys=True,
    )


def main():
    server = ModelServer()
    with tempfile.TemporaryDirectory() as folder:
        if sys.argv[1] == "forms":
            measure_forms(server, Path(folder), "--record" in sys.argv)
        else:
            measure_samples(server, Path(folder), Path(sys.argv[2]))
    server.stop()


if __name__ == "__main__":
    main()
