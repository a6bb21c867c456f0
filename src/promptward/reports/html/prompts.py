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
    sides = [_titled_texts(version, words) for version in versions]
    parts = []
    for title in dict.fromkeys(title for side in sides for title in side):
        texts = [side.get(title, "") for side in sides]
        unchanged = len(texts) > 1 and texts[0] == texts[1]
        if any(texts) and not unchanged:
            parts.append([title, *texts])
    return parts


def _titled_texts(version: Version, words: Words) -> dict[str, str]:
    """Return the texts of all a version's prompts, with a named prompt's name in their titles."""
    prompts = {"": version.prompt} if version.prompt else version.prompts
    texts = {}
    for name, prompt in prompts.items():
        for title, text in _texts(prompt, words).items():
            texts[f"{name} · {title}" if name else title] = text
    return texts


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
