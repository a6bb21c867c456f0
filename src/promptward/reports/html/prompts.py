"""A version's prompts as texts with titles, for the report to show or to diff."""

import msgspec

from promptward.core.prompt import Prompt
from promptward.core.run import Version
from promptward.locale import Words
from promptward.reports.html.plain import as_text


def prompt_parts(versions: list[Version], words: Words) -> list[list[str]] | None:
    """[title, a text for each version]; of two versions, only the parts that differ."""
    if not any(version.every_prompt for version in versions):
        return None
    if not versions[0].every_prompt:  # a log has none, which is not to say that it had no text
        versions = versions[1:]
    sides = [
        {
            f"{name} · {title}" if name else title: text
            for name, prompt in ({"": v.prompt} if v.prompt else v.prompts).items()
            for title, text in _texts(prompt, words).items()
        }
        for v in versions
    ]
    titles = dict.fromkeys(title for side in sides for title in side)
    parts = [[title, *(side.get(title, "") for side in sides)] for title in titles]
    return [part for part in parts if any(part[1:]) and part[1:2] != part[2:3]]


def _texts(prompt: Prompt, words: Words) -> dict[str, str]:
    model = prompt.model
    settings = {
        "model": model.name,
        "provider": model.provider,
        "base_url": model.base_url,
        **model.parameters(),
        "max_steps": prompt.max_steps,
        "truncate": prompt.truncate,
    }
    lines = [f"{key}: {as_text(value)}" for key, value in settings.items() if value is not None]
    lines_between = prompt.script.named() if prompt.script else {}
    return {
        words.say("System message"): prompt.system.text.rstrip("\n"),
        **{name: template.text.rstrip("\n") for name, template in lines_between.items()},
        words.say("User message"): prompt.user.text.rstrip("\n") if prompt.user else "",
        **{name: template.text.rstrip("\n") for name, template in prompt.includes.items()},
        words.say("Tools"): _indented(prompt.tools),
        words.say("Output schema"): _indented(prompt.schema),
        words.say("Settings"): "\n".join(lines),
    }


def _indented(value: object) -> str:
    return msgspec.json.format(as_text(value)) if value else ""
