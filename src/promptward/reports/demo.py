"""A blame result told as the demo's story, in the pieces that `compare` and `blame` print."""

from promptward.core.explanation import Blame
from promptward.reports.explanation.summary import blame_headline
from promptward.reports.explanation.terminal import print_culprit, print_edit
from promptward.reports.screen import Screen
from promptward.reports.terminal import print_change, print_counts, print_verdict

_SHOWN_OF_A_PASS = ("cleared", "could_miss")  # what was ruled out, and what was not


def print_story(screen: Screen, blame: Blame) -> None:
    """The edits, the block, its cause and the repair. `blame` must have a repair."""
    assert blame.repair
    comparison, repaired = blame.comparison, blame.repair.comparison
    prompt, words = comparison.new.version.prompt, screen.words

    def step(title: str) -> None:
        screen.line()
        screen.line((title, "bold cyan"))

    source = "Recorded answers of a real model, {model}. No key, no network."
    screen.line((words.say(source, model=prompt and prompt.model.name), "dim"))

    step(words.say("1. A bike shop edits its help desk's prompt. It looks harmless."))
    for edit in blame.edits:
        print_edit(screen, edit)

    step(words.say("2. promptward compare asks the old and the new prompt the same questions."))
    print_verdict(screen, comparison)
    print_counts(screen, comparison)
    for change in comparison.regressions:
        print_change(screen, change)

    step(words.say("3. promptward blame finds that {found}", found=blame_headline(blame)))
    for culprit in blame.culprits:
        print_culprit(screen, blame, culprit)

    step(words.say("4. Its repair reverts only that, and goes through the gate again."))
    print_verdict(screen, repaired)
    for code in _SHOWN_OF_A_PASS:
        for reason in repaired.reasons:
            if reason.code == code:
                screen.line("• ", words.reason(reason), indent=1)
