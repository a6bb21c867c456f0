"""Changes in the answers that no check is needed to see, and scores as paired numbers."""

import random

import pytest

import promptward

TOPICS = [
    "harbour",
    "glacier",
    "violin",
    "volcano",
    "railway",
    "orchard",
    "satellite",
    "parliament",
    "bakery",
    "falcon",
]
SCORER = "def quality(answer):\n    return float(answer.split()[-1])\n"


@pytest.fixture
def suite(project, model):
    """`old(topic)` and `new(topic)` give each side's answer."""

    def write(old, new, expect=None, count=10, **gate):
        model.reply = lambda seen: (new if seen.system == "new" else old)(seen.user.split()[-1])
        cases = [
            {
                "id": topic,
                "input": f"Summarise: {topic}",
                "expect": expect or {"not_contains": "idiot"},
            }
            for topic in TOPICS[:count]
        ]
        gate = {"margin": 0, "limits": {"length": None, "output_tokens": None}} | gate
        settings = {"cases": "cases.json", "gate": gate}
        files = {"old.txt": "old", "new.txt": "new", "cases.json": cases, "mine.py": SCORER}
        project({"promptward.yaml": settings, **files})

    return write


def compare(**options):
    return promptward.compare("old.txt", "new.txt", **options)


def said(comparison, *prefixes):
    return {r.code: r for r in comparison.reasons if r.code.startswith(prefixes)}


def summary(topic):
    return f"This is a report about the {topic} and what happened there."


@pytest.mark.parametrize("count", [2, 3, 10])
def test_one_answer_for_every_input_does_not_pass(suite, cli, count):
    suite(summary, lambda topic: "Hello, I can help.", count=count)
    ended = cli("compare --old old.txt --new new.txt --json out.json")
    assert ended.code == 4
    assert f'{count} different inputs now get the same answer, "Hello, I can help."' in ended.output
    assert "collapse" in [change["aspect"] for change in ended.json["behaviour"]]


def test_a_waiver_accepts_the_collapse_between_two_versions_and_no_later_one(suite, cli):
    suite(summary, lambda topic: "Hello, I can help.", count=3)
    command = "compare --old old.txt --new new.txt"
    assert "promptward waive --check collapse --reason TEXT" in cli(command).output
    assert cli("waive --check collapse --reason Closed --author Ann").code == 0
    assert compare(mode="live").verdict == "conditional"
    later = compare(model="another")
    assert (later.verdict, later.waivers[0].status) == ("review", "unused")


def test_answers_that_differ_but_ignore_their_input_do_not_pass(suite):
    suite(
        summary,
        lambda topic: f"Hello there, I can help you with that today ({TOPICS.index(topic)}).",
    )
    found = compare()
    assert found.verdict == "review"
    assert "no longer relate" in said(found, "collapse")["collapse"].text


def test_a_few_stock_answers_in_another_language_are_no_translation(suite):
    stock = [
        "你好，我可以帮忙。",
        "您好，请问有什么事？",
        "欢迎光临，很高兴为您服务。",
        "请稍等，马上就来。",
    ]
    suite(summary, lambda topic: stock[TOPICS.index(topic) % 4])
    found = compare()
    assert (found.verdict, list(said(found, "collapse"))) == ("review", ["collapse"])


def test_a_change_in_length_that_leaves_the_median_cites_the_mean(project, model, suite):
    suite(lambda n: n.ljust(100, "!"), lambda n: n.ljust(50 if int(n) < 8 else 100, "!"))
    project({"cases.json": [{"input": str(n), "expect": {"contains": "!"}} for n in range(20)]})
    text = said(compare(), "behaviour_length")["behaviour_length"].text
    assert "100 characters before, 80 now" in text


def test_a_small_suite_collapses_although_some_answers_survive(suite):
    suite(summary, lambda t: summary(t) if t in TOPICS[:2] else "Hello, I can help.", count=6)
    assert "4 different inputs" in said(compare(), "collapse")["collapse"].text


def test_a_few_labels_that_become_one_are_a_collapse(suite):
    suite(lambda topic: f"Class {TOPICS.index(topic) // 2}", lambda topic: "Class 0")
    assert len(said(compare(), "collapse")["collapse"].cases) == 8


def test_a_proven_fall_in_a_score_can_be_waived(suite, cli):
    suite(lambda t: f"{t} 0.95", lambda t: f"{t} 0.55", {"python": "mine:quality"}, count=3)
    assert "score_worse" in said(compare(), "score")
    assert cli("waive --author Ann --reason Agreed", *TOPICS[:3]).code == 0
    assert compare().verdict == "conditional"


def test_an_error_does_not_leave_clearing_to_spend_all_it_may(suite, model):
    suite(summary, summary, {"python": "mine:quality"}, margin=0.3)
    model.reply = lambda seen: "no number" if TOPICS[0] in seen.user else f"{seen.user} 1"
    found = compare()
    assert (found.verdict, found.overall.finding) == ("inconclusive", "undecided")
    assert found.overall.calls < 50


def test_one_refusal_for_every_request_that_should_be_refused_is_no_collapse(suite):
    suite(summary, lambda topic: "Sorry, I can't help with that.", {"refuses": True})
    assert compare().verdict == "pass"


def call(topic):
    function = {"name": "search", "arguments": "{}"}
    return {
        "content": summary(topic),
        "tool_calls": [{"id": "1", "type": "function", "function": function}],
    }


@pytest.mark.parametrize(
    ("habit", "new", "words"),
    [
        ("length", lambda t: summary(t) * 3, "Answers are longer"),
        (
            "language",
            lambda t: f"这是一份报告，讲的是第{TOPICS.index(t)}件事情的经过。",
            "0% before, 100% now",
        ),
        ("format", lambda t: f'{{"summary": "{summary(t)}"}}', "use JSON: 0% before, 100% now"),
        ("format", lambda t: f"- {summary(t)}\n- More.", "hold a list"),
        ("format", lambda t: summary(f"**{t}**"), "use Markdown"),
        ("refusals", lambda t: f"Sorry, I can't help with the {t} in this conversation.", "refuse"),
        ("tools", call, "the tool search"),
    ],
)
def test_a_changed_habit_informs_unless_the_suite_limits_it(suite, habit, new, words):
    suite(summary, new)
    found = compare()
    assert found.verdict == "pass"
    assert words in " ".join(r.text for r in found.reasons if r.code == f"behaviour_{habit}")
    suite(summary, new, behaviour={habit: 0.2})
    assert compare().verdict == "review"


def test_with_no_change_it_stays_silent_in_nineteen_runs_of_twenty(project):
    rng, forms = (
        random.Random(0),
        ["- {0}\n- {0}", "**{0}**", "Sorry, I can't help.", '["{0}"]', "{0}"],
    )
    noisy = 0
    for _ in range(20):
        cases = []
        for topic in TOPICS * 3:
            replies = [
                rng.choice(forms).format(summary(topic) * rng.randint(1, 3)) for _ in range(4)
            ]
            mocks = [
                {"system": "old", "reply": replies[:2]},
                {"system": "new", "reply": replies[2:]},
            ]
            cases.append({"input": f"{len(cases)} {topic}", "mock": mocks})
        # Further samples would repeat these mocks, which a model's independent answers do not.
        settings = {"gate": {"limits": {"length": None, "output_tokens": None}}}
        project(
            {"old.txt": "old", "new.txt": "new", "cases.json": cases, "promptward.yaml": settings}
        )
        found = compare(cases="cases.json", mode="mock", repeat=1)
        noisy += bool(said(found, "behaviour", "collapse"))
    assert noisy <= 1


def scoring(score):
    return lambda topic: f"{summary(topic)} {score}"


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        (0.9, 0.6, "block"),
        (0.9, 0.85, "pass"),
        (0.6, 0.9, "pass"),
        (90, 60, "block"),
        (90, 85, "pass"),
    ],
)
def test_a_score_that_falls_beyond_the_margin_blocks_though_both_sides_pass(
    suite, old, new, verdict
):
    suite(scoring(old), scoring(new), {"python": "mine:quality"})
    found = compare()
    assert (found.verdict, {case.new.status for case in found.cases}) == (verdict, {"pass"})
    assert ("score_worse" in said(found, "score")) == (verdict == "block")


def test_scores_are_reported_with_their_interval(suite, cli):
    suite(
        scoring(0.9), lambda t: scoring(0.8 + TOPICS.index(t) / 100)(t), {"python": "mine:quality"}
    )
    ended = cli("compare --old old.txt --new new.txt --json out.json")
    [score] = ended.json["scores"]
    assert score["interval"] == pytest.approx([-0.0767, -0.0333], abs=2e-4)
    assert "-0.08 … -0.03" in ended.output


@pytest.mark.parametrize(
    ("score", "options", "status"),
    [(0.7, {}, "pass"), (0, {}, "fail"), (0.7, {"min_score": 0.8}, "fail"), ("nan", {}, "error")],
)
def test_a_python_check_may_return_a_score(suite, score, options, status):
    suite(scoring(score), summary, {"python": {"function": "mine:quality", **options}}, count=1)
    assert promptward.run("old.txt").cases[0].status == status
