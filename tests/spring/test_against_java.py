"""Seeded random files and templates, read here and by Java itself."""

import os
import random
import subprocess
from base64 import b64decode, b64encode

from promptward import InputError
from promptward.core.prompt import Template
from promptward.integrations.spring.properties import parse_properties
from promptward.templates.spring_ai import SpringTemplate

COUNT = int(os.environ.get("JAVA_SAMPLES", 600))

VARIABLES = {
    "name": "云杉",
    "empty": "",
    "lines": "one\n  two\r\n\nthree\n",
    "yes": True,
    "no": False,
    "count": 0,
    "nothing": None,
    "raw": " {name} <name> \\{ ",
    "none": [],
    "list": ["a", None, "", "b\nc"],
    "pair": [1, 2.5],
    "user": {"city": "苏州", "tags": ["x", "y"]},
}


def ask_java(java, jobs):
    """For each job, the texts that Java gives, or None where it refuses."""
    lines = "".join(f"{job} {b64encode(data).decode()}\n" for job, data in jobs)
    command = java("Reference.java")
    done = subprocess.run(command, input=lines, capture_output=True, text=True, check=True)
    return [
        None if line == "!" else [b64decode(text).decode() for text in line.split(" ")]
        for line in done.stdout.splitlines()
    ]


def properties_file(rng):
    pieces = [*"abk.=:  \t\f#!\n\n\"'{},", "\r\n", "\r", "\\", "\\\\", "\\\n", "\\\r\n  ", "\\n"]
    pieces += ["\\t", "\\ ", "\\=", "\\{", "\\u4e2d", "\\uD83D\\uDE42", "\\u00", "退款", "\n#---\n"]
    return "".join(rng.choices(pieces, k=rng.randint(1, 30))).encode()


def read_here(data):
    try:
        entries = parse_properties(data.decode("latin-1"), "f")
        return {each.key: each.value for each in entries if each.key}
    except InputError:
        return None


def test_properties_are_read_as_java_reads_them(java):
    rng = random.Random(1)
    files = [properties_file(rng) for _ in range(COUNT)]
    answers = ask_java(java, [("properties", data) for data in files])
    assert COUNT / 20 < answers.count(None) < COUNT / 2
    for data, texts in zip(files, answers, strict=True):
        expected = texts and dict(zip(texts[::2], texts[1::2], strict=False))
        assert read_here(data) == expected, data


class Templates:
    """Writes templates with ‹ and › for delimiters.

    An indented comment stands alone on its line: otherwise 4.0.8 fails to compile it.
    """

    TEXTS = [
        "hi",
        "退款。",
        " ",
        "\n",
        "\n",
        "\n\n",
        "\n  ",
        "\n\t",
        "\r\n",
        "\\\\",
        "\\n",
        "$",
        '"',
    ]
    TEXTS += [
        "\\‹",
        "\\}",
        "a‹! note !›",
        "\n  ‹! note !›\n",
        "‹\\n›",
        "‹\\u4e2d›",
        "‹\\ ›",
        "a‹\\\\›\n  b",
    ]
    JSON = [
        '{"a": 1}',
        '{"a": "b"}',
        "{}",
        "{",
        "}",
        "{名字}",
        "{{name}}",
        '{"a": {name}}',
        '{"a"}',
    ]
    JSON += [
        '\\{"a": "{name}"\\}',
        '{\n  "a": [{name}]\n}',
        '{"a": {"b": 1}}',
        "{name名}",
        "‹else›",
    ]

    def __init__(self, rng):
        self.pick, self.rng = rng.choice, rng

    def block(self, depth=0, names=tuple(VARIABLES)):
        kinds = [lambda *_: self.pick(self.TEXTS)] * 6 + [self.tag] * 3
        kinds += [self.branches, self.loop] * (depth < 2)
        kinds += [lambda *_: self.pick(self.JSON)] * (self.rng.random() < 0.3 and not depth)
        return "".join(self.pick(kinds)(depth + 1, names) for _ in range(self.rng.randint(1, 6)))

    def value(self, names):
        name = self.pick(names)
        function = self.pick(["first", "last", "rest", "trunc", "length", "strip", "reverse"])
        function = "first" if (function, name) == ("last", "none") else function  # refused here
        others = ["user.city", "user.tags", "user.age", "user.keys", "trim(raw)", "strlen(name)"]
        return self.pick([name, name, name, f"{function}({name})", self.pick(others)])

    def options(self):
        return self.pick(["", "", '; separator=", "', '; separator="\\n", null="-"'])

    def tag(self, _, names):
        return f"‹{self.pick(['', ' '])}{self.value(names)}{self.options()}›"

    def branches(self, depth, names):
        a, b = self.value(names), self.value(names)
        test = self.pick([a, a, f"!{a}", f"{a} && {b}", f"!({a} || {b})"])
        tags = [f"if({test})", *self.pick([[], ["else"], [f"elseif({b})", "else"]])]
        return "".join(f"‹{tag}›{self.block(depth, names)}" for tag in tags) + "‹endif›"

    def loop(self, depth, names):
        head = self.pick([f"{self.value(names)}:{{x|", "list,pair:{x,y | "])
        return f"‹{head}{self.block(depth, ('x', 'x', 'i', 'name'))}}}{self.options()}›"


def render_here(text, syntax):
    template = SpringTemplate(Template(text, syntax=syntax))
    try:
        # The check for missing variables is Spring AI's own, so Java does not make it.
        return [template.render(dict.fromkeys(template.variables) | VARIABLES)]
    except InputError:
        return None


def test_templates_render_as_string_template_renders_them(java):
    writer, jobs = Templates(random.Random(2)), []
    for number in range(COUNT):
        syntax, signs = ("angle", "<>") if number % 4 == 0 else ("braces", "{}")
        # Version 4.0.8 drops a first line that is empty, and 4.3.4 keeps it.
        text = "Hello" + writer.block().translate(str.maketrans("‹›", signs))
        jobs.append((syntax, signs, text))
    answers = ask_java(java, [(signs, text.encode()) for _, signs, text in jobs])
    assert COUNT / 100 < answers.count(None) < COUNT / 2
    for (syntax, _, text), expected in zip(jobs, answers, strict=True):
        assert render_here(text, syntax) == expected, text
