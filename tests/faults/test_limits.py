"""Input past a limit is refused, by a process that has little memory and few seconds."""

import json
import os
import re
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path
from pkgutil import resolve_name

import pytest
from aiohttp import web
from workbooks import parts, workbook

import promptward

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits")

SUITE = {"promptward.yaml": "prompt: p.md\ncases: c.*", "p.md": "Help."}
CASE = {"c.yaml": "- {input: a, vars: {n: 1000000000}}"}
DEEP = "[" * 100_000
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(50))
DOUBLE = "{% set n = namespace(s=input) %}{% for i in range(60) %}{% set n.s = NEW %}{% endfor %}"
STEPS, CHARACTERS, TRIAL = "1,000,000 steps", "8,000,000 characters", "3 s or 256 MiB"


@pytest.fixture
def refused(project):
    """Runs each of {name: (files, words)}, and wants the exit code and those words."""

    def check(inputs, code):
        folders = [
            project({f"{name}/{file}": text for file, text in (SUITE | files).items()}) / name
            for name, (files, _) in inputs.items()
        ]
        script = Path(__file__).with_name("capped.py")
        done = subprocess.run([sys.executable, "-P", script, *folders], capture_output=True)
        ends = [json.loads(line) for line in done.stdout.splitlines()]
        assert not done.returncode, (list(inputs)[len(ends)], done.stderr[-500:])
        for (name, (_, words)), (found, said, seconds) in zip(inputs.items(), ends, strict=True):
            print(f"{name}: {seconds:.2f} s")
            assert (found, words in " ".join(said.split())) == (code, True), (name, said)

    return check


@posix
def test_files_past_a_limit(refused, project, model):
    project({"large/c.jsonl": "", "workbook/c.xlsx": ""})
    os.truncate("large/c.jsonl", 2**31)
    with zipfile.ZipFile("workbook/c.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        for name, text in parts(workbook([["input"], ["a"]])).items():
            with book.open(name, "w") as part:
                part.write(text.encode())
                part.writelines([b" " * 2**20] * (257 if name.endswith("sheet1.xml") else 0))
    inputs = {
        "large": ({}, "c.jsonl: the file is over 128 MiB"),
        "workbook": ({}, "over 256 MiB"),
        "cells": ({"c.csv": "input,id\n" + ("a," * 5000 + "\n") * 1001}, "5,000,000 cells"),
        "yaml": ({"c.yaml": DEEP}, "nest"),
        "json": ({"c.json": DEEP}, "c.json:1: nested more than 64"),
        "jsonl": ({"c.jsonl": DEEP}, "c.jsonl:1: nested more than 64"),
        "front": (CASE | {"p.md": f"---\ntools: {DEEP[:99]}\n---\n"}, "p.md:2: nested more"),
        "suite": ({"promptward.yaml": "- " * 100_000}, "nested more than 64"),
        "aliases": ({"c.yaml": ALIASES}, "aliases expand past"),
        "long aliases": ({"c.yaml": f"- &a {'x' * 10**6}\n" + "- *a\n" * 999}, "aliases expand"),
        "regex": (
            {"c.yaml": "- {input: a, expect: {regex: '(a{9999}){9999}'}}"},
            "100,000 repeats",
        ),
        "pad": ({"c.yaml": "- {input: a, pad: 9999999999}"}, "4,000,000"),
    }
    refused(inputs, code=2)
    assert model.requests == []


@posix
def test_templates_past_a_limit(refused, model):
    templates = {
        "repeated text": ('{{ "x" * 10**9 }}', STEPS),
        "indent": ('{{ "a\\nb" | indent(n) }}', STEPS),
        "tojson": ("{{ [1] | tojson(indent=n) }}", CHARACTERS),
        "doubled text": (DOUBLE.replace("NEW", "n.s ~ n.s"), STEPS),
        "repeated list": ('{{ ["x" * 10**6] * 10**5 }}', TRIAL),
        "doubled list": (DOUBLE.replace("NEW", "[n.s, n.s]") + "{{ n.s }}", TRIAL),
        "format": ('{{ "{:>1000000000}".format(1) }}', TRIAL),
        "long sum": ("{{ 1" + "+1" * 200_000 + " }}", TRIAL),
    }
    inputs = {name: (CASE | {"p.md": text}, words) for name, (text, words) in templates.items()}
    twice = {f"{n}.md": f'{{% include "{n + 1}.md" %}}' * 9 for n in range(12)}
    inputs["includes"] = (CASE | twice | {"p.md": twice["0.md"], "12.md": "x"}, STEPS)
    option = "- {input: a, expect: {contains: \"{{ 'x' * 10**9 }}\"}}"
    inputs["option"] = ({"c.yaml": option}, STEPS)
    refused(inputs, code=2)
    assert model.requests == []


def test_a_template_that_computes_within_the_limits_renders(project):
    text = "{% set n = namespace(all=[]) %}{% for i in range(2) %}{% set n.all = n.all + [i] %}"
    project({"p.md": text + '{% endfor %}{{ n.all }} {{ "{:.1f}".format(2 * 3) }} {{ input }}'})
    assert promptward.load_prompt("p.md").messages("退")[0]["content"] == "[0, 1] 6.0 退"


def test_an_error_inside_an_include_is_named_there(project):
    project({"p.md": '{% include "a.md" %}', "a.md": "One\n{{ nope }}"})
    with pytest.raises(promptward.InputError, match=r'a\.md:2: the variable "nope"'):
        promptward.load_prompt("p.md").messages("a")


def test_a_wrong_argument_to_tojson_is_bad_input(project):
    project({"p.md": "{{ input | tojson(ascii=false) }}"})
    with pytest.raises(promptward.InputError, match=r"p\.md:1: .*tojson"):
        promptward.load_prompt("p.md").messages("a")


@posix
def test_replies_past_a_limit(refused, model):
    async def reply(seen):
        if seen.system == "deep":
            return web.Response(text='{"choices": [{"message": {"x": ' + DEEP)
        packed = seen.system == "gzip"
        response = web.StreamResponse(headers={"content-encoding": "gzip"} if packed else {})
        await response.prepare(seen.http)
        packer, block = zlib.compressobj(wbits=31), b" " * 2**20
        if packed:  # every block after the first packs to the same bytes
            first, block = (packer.compress(block) + packer.flush(zlib.Z_FULL_FLUSH) for _ in "12")
            await response.write(first + block * 2000)
        while True:
            await response.write(block)

    model.reply = reply
    once = CASE | {"promptward.yaml": SUITE["promptward.yaml"] + "\nmodel: {retries: 0}"}
    said = {"endless": "over 32 MiB", "gzip": "over 32 MiB", "deep": "not a model's reply"}
    refused({name: (once | {"p.md": name}, words) for name, words in said.items()}, code=3)


STATED = {
    "A file": "files.text:MAX_FILE_BYTES",
    "Nesting in YAML or JSON": "files.nodes:MAX_DEPTH",
    "What YAML aliases expand to": "files.yaml_document:MAX_ALIASED_VALUES MAX_ALIASED_CHARACTERS",
    "A table": "files.sheets.grid:MAX_CELLS",
    "A workbook's XML, unpacked": "files.sheets.xlsx_file:MAX_UNPACKED_BYTES",
    "The text in a workbook's cells": "files.sheets.xlsx_file:MAX_FILE_BYTES",
    "Rendering one template": "templates.jinja:MAX_STEPS MAX_RENDERED_CHARACTERS",
    "A template that computes": "templates.trial:MAX_SECONDS MAX_MEMORY",
    "A prompt's includes": "suite.prompt_file:MAX_INCLUDES",
    "A case's turns, or its wordings": "suite.turns:MAX_TURNS",
    "A case's `pad`": "suite.conversations:MAX_PAD",
    "Counted repeats in a regex": "checks.pattern:MAX_REPEATS",
    "A template that `blame` or `mutate` takes apart": "templates.pieces:MAX_PIECES",
    "A folder under `--watch`": "jobs.watch:MOST_FILES",
    "A review's reason": "jobs.review:MAX_REASON",
    "A shadow replay": "traffic.strata:MAX_SEGMENTS",
    "A Dify export": "integrations.dify.export:MAX_BYTES",
    "One Spring check": "integrations.spring.check:MAX_PROFILES",
    "A Spring prompt": "templates.spring_ai:MAX_TEMPLATE_CHARACTERS",
    "Nesting in a Spring template": "templates.string_template.syntax:MAX_DEPTH",
    "Spring imports": "integrations.spring.environment:MAX_IMPORT_DEPTH",
    "Spring placeholders": "integrations.spring.placeholders:MAX_DEPTH MAX_CHARACTERS",
    "What a promptfoo config expands to": "integrations.promptfoo.tests:MAX_CASES",
    "A promptfoo JavaScript assertion": "integrations.promptfoo.js_syntax:MAX_CHARACTERS",
    "One record of a log": "traffic.logs.records:MAX_RECORD",
    "A model's reply, unpacked, or an application's answer": "transport.http:MAX_REPLY_BYTES",
    "A wait that an endpoint asks for": "providers.retry:LONGEST_WAIT",
    "A request to the sandbox or the review page": "transport.server:MAX_REQUEST_BYTES",
    "One regex on one answer": "checks.pattern:TIME_LIMIT",
    "Nesting of JSON in an answer": "checks.json_shape:MAX_DEPTH",
    "A cell of an XLSX report": "files.sheets.writing:MAX_CELL_CHARACTERS",
    "A Markdown report": "reports.markdown:MOST_BYTES",
}


def test_the_manual_states_the_limits_that_the_code_has():
    page = (Path(__file__).parents[2] / "docs/limits.md").read_text(encoding="utf-8")
    rows = [line.split(" | ") for line in page.splitlines() if line.startswith("| ")][1:]
    stated = {
        what.removeprefix("| "): [
            int(digits.replace(",", "")) * (2**20 if unit else 1)
            for digits, unit in re.findall(r"(\d[\d,]*)( MiB)?", limit)
        ]
        for what, limit, _ in rows
    }
    coded = {}
    for what, place in STATED.items():
        module, names = place.split(":")
        coded[what] = [resolve_name(f"promptward.{module}:{name}") for name in names.split()]
    assert stated == coded
