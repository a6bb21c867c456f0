"""What the manual's examples need around them. Keys are "page: the start of a block or line".

An example with no entry here runs in SHOP, after the examples above it, and must exit 0.
"""

import json

from workbooks import workbook

GOOD = "Refunds take 7 天.\nWe ship to Suzhou.\n"
BAD = "Refunds take 9 天.\nWe ship to Suzhou.\n"
SUITE = """\
prompt: support.md
cases: [cases.yaml]
gate: {margin: 0}
prices: {test-model: {input: ¥1, output: ¥1}}
groups: {draft: {model: small}, full: {mode: live}}
"""
CASES = """\
- {id: refund-01, input: 怎么申请退款？, category: 退款, tags: smoke, expect: {contains: 7 天}}
- {id: ship-01, input: 寄到哪里, category: 退款, kind: boundary, expect: {contains: Suzhou}}
"""
# It is committed twice, and `origin/main` and `v1.4` are the first commit.
SHOP = {
    "promptward.yaml": SUITE,
    "cases.yaml": CASES,
    "cases.xlsx": workbook([["问题", "必须包含"], ["怎么退款", "7 天"]]),
    **dict.fromkeys(["support.md", "prompt.md", "old.md", "new.md", "a.md", "b.md"], GOOD),
}


def reply(seen):
    """A mock that knows only what it is told. Asked for a case, it drafts one."""
    if "test cases" in seen.system:
        return json.dumps({"input": "How long do refunds take?"})
    tools = [tool["function"]["description"] for tool in seen.get("tools", [])]
    return "".join([seen.system, *tools]) or seen.user


class Step:
    """`before` holds files to write and lines to type. `then` is a line that must exit 0."""

    def __init__(self, *before, exits=0, then=""):
        self.before, self.exits, self.then = before, exits, then


BROKEN = {"support.md": BAD}
PROMPTS = """\
gate: {margin: 0}
prompts:
  router: {prompt: prompts/router.md, cases: cases.yaml}
  answer: {prompt: support.md, cases: cases.yaml}
"""
GITHUB_PROMPT = """\
messages: [{role: system, content: Refunds take 7 天.}, {role: user, content: "{{input}}"}]
testData: [{input: 怎么退款}]
evaluators: [{name: days, string: {contains: 7 天}}]
"""
PROMPTFOO_CONFIG = """\
prompts: ["{{question}}"]
providers: [openai:chat:qwen-plus]
tests: [{vars: {question: "7 days?"}, assert: [{type: contains, value: "7"}]}]
"""
APP = """\
import json, os, urllib.request

def answer(text):
    url = os.environ["LLM_BASE_URL"] + "/chat/completions"
    order = {"name": "find_order", "description": "Look up an order. Use it for WHICH."}
    body = {"model": "m", "messages": [{"role": "user", "content": text}]}
    body["tools"] = [{"type": "function", "function": order}]
    with urllib.request.urlopen(url, json.dumps(body).encode()) as reply:
        return json.load(reply)["choices"][0]["message"]["content"]
"""
APP_SUITE = """\
target: {python: "app:answer"}
cases: order.yaml
concurrency: 1
gate: {margin: 0}
"""
PERTURBED = "- {input: 怎么退, category: 退款, kind: perturbed, expect: {contains: 7 天}}"
VARIANT = """\
- {id: refund-01~homophone, input: 怎么申请退宽？, variant_of: refund-01, expect: {contains: 宽}}
"""

# A block of output must be part of what was printed last, apart from its numbers.
STEPS = {
    "blame: promptward blame --old old.md": Step({"new.md": BAD}),
    "blame: promptward blame --old HEAD~1": Step(
        {"promptward.yaml": APP_SUITE, "app.py": APP.replace("WHICH", "every order number")},
        {"order.yaml": "- {id: refund, input: Where is my refund, expect: {contains: every}}"},
        "git add promptward.yaml app.py order.yaml",
        "git commit -m app",
        {"app.py": APP.replace("WHICH", "urgent orders only")},
        "git commit -am urgent",
    ),
    "blame: promptward mutate --prompt": Step(SHOP, {"support.md": GOOD + "Be kind.\n"}),
    "cost: Calls:": Step("promptward run"),
    "files: cases.yaml:14:": Step(
        {"cases.yaml": "- {input: a, expect: {contians: b}}"}, "promptward run", SHOP
    ),
    "files: promptward compare --prompt-name": Step(
        {"promptward.yaml": PROMPTS, "prompts/router.md": GOOD, "prompts/router-v2.md": GOOD}
    ),
    "files: import promptward": Step(SHOP),
    "generate: promptward generate --from prompt.txt": Step(
        {"prompt.txt": "Refunds take 7 days."}, "rm promptward.yaml"
    ),
    "generate: promptward generate --from .promptward": Step("rm generated.yaml"),
    "golden-sets: promptward run --cases samples.jsonl": Step(
        {"samples.jsonl": '{"input": [{"role": "user", "content": "How long?"}], "ideal": "7"}'}
    ),
    "golden-sets: promptward run --prompt support.md --cases faq.xlsx": Step(
        {"faq.xlsx": workbook([["商家问题", "改写后问题", "答案"], ["退？", "怎么退", "7"]])}
    ),
    "golden-sets: promptward compare": Step({"cases.yaml": CASES + PERTURBED}),
    "golden-sets: promptward run --failed": Step(BROKEN, "promptward run", SHOP),
    "golden-sets: Failing variant": Step({"cases.yaml": CASES + VARIANT}, "promptward run"),
    "models: # my_gateway.py": Step(
        {"company_sdk.py": "def chat(model, messages): return messages[0]['content']"},
        {"promptward.yaml": SUITE + "model: {provider: 'my_gateway:answer'}"},
        then="promptward run",
    ),
    "prompt-formats: promptward run --prompt support.prompty": Step(
        {"support.prompty": f"---\nname: shop\n---\nsystem:\n{GOOD}\nuser:\n{{{{question}}}}"}
    ),
    "prompt-formats: promptward compare": Step(
        {"summarise.prompt.yml": GITHUB_PROMPT},
        "rm promptward.yaml",
        "git add -A",
        "git commit -m summarise",
    ),
    "promptfoo: promptward import": Step(
        {"promptfooconfig.yaml": PROMPTFOO_CONFIG},
    ),
    "releases: promptward waive refund-01 --reason": Step(
        BROKEN,
        {"promptward.yaml": SUITE.replace("margin: 0", "margin: 0, max_minor: 3")},
        "promptward compare --old HEAD",
    ),
    "releases: promptward run --mode live": Step(SHOP),
    "review: promptward compare --old origin/main     # exit 4": Step(
        {"cases.yaml": CASES.replace("tags: smoke", "review: true")}, exits=4
    ),
    "review: git add": Step("grade"),
    "review: promptward review --export": Step(BROKEN, "promptward run"),
    "security: promptward run --tag security": Step(
        {"promptward.yaml": SUITE + "security: {attacks: direct_injection}"}
    ),
    "store: Error:": Step(
        {".promptward/baseline.json": {"format": 2}}, "promptward compare --old baseline"
    ),
}

# Lines that are not run, and why. Those of promptward are still parsed.
NOT_RUN = {
    "cluster: promptward run --workers": "it starts a cluster, as tests/cluster does",
    "cluster: promptward compare": "it needs a scheduler",
    "ci: promptward compare --old HEAD --watch": "it runs until Ctrl-C",
    "production: python -m spacy download": "it downloads a model",
    "review: promptward review    ": "it serves until Ctrl-C",
}

# Blocks that a test of their own follows, most often to compare the output too.
FOLLOWED = {
    **dict.fromkeys(
        ["applications: promptward init", "applications: promptward compare"],
        "examples/test_router.py",
    ),
    **dict.fromkeys(
        [
            *("applications: # app.py", "applications: # main.py", "applications: # outage.py"),
            *("metrics: # app.py", "metrics: Rate"),
        ],
        "applications/test_manual.py",
    ),
    "checks: from typing": "checks/test_reference_page.py",
    "ci: prompts:": "release/test_action.py",
    "ci: pytest promptward.yaml": "release/test_pytest_plugin.py",
    "commands: import promptward": "test_manual.py",
    "commands: prompt = promptward.load_prompt": "test_manual.py",
    "dify: $ promptward dify": "dify/test_manual.py",
    "dify: promptward compare --old released.yml": "dify/test_manual.py",
    "production: promptward import": "production/test_nightly.py",
    'production: {"input"': "production/test_nightly.py",
    **dict.fromkeys(
        ["promptfoo: prompts:", "promptfoo: $ promptward import"], "promptfoo/test_configs.py"
    ),
    "review: import promptward": "review/test_queue.py",
    **dict.fromkeys(
        ["spring: spring", "spring: app.prompt", "spring: $ promptward", "spring: # Spring AI"],
        "spring/test_guide.py",
    ),
}

# Blocks that nothing runs, and why. The page must not say otherwise.
ILLUSTRATIONS = {
    "architecture: files ─►": "a diagram",
    "production: 0 2 * * *": "a line for cron",
    "spring: @RestController": "it needs Spring; the page says that no Spring application was run",
}
