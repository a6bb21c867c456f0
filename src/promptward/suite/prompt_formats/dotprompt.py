"""Google's dotprompt, as Genkit and Firebase read it."""

from typing import Any

from promptward.core.errors import InputError, Where
from promptward.core.prompt import Prompt, Template
from promptward.core.sentence import sentence
from promptward.files.nodes import Map, place, plain
from promptward.files.text import read_text, shown
from promptward.suite.prompt_formats.source import Source, mapping, text_of
from promptward.templates.handlebars import partial_names, require_library


def read(source: Source) -> Prompt:
    require_library(Where(source.start.file))
    front, body = source.front_matter("handlebars")
    settings, output = mapping(front, "config"), mapping(front, "output")
    schema = _schema(source, output)
    if not schema and (output.get("format") == "json" or "schema" in output):
        source.left_out.append("output")  # the application supplies what asks for JSON
    name = text_of(front.get("model"))
    declared = [key.partition("(")[0] for key in mapping(front, "input", "schema")]
    optional = {key.removesuffix("?"): None for key in declared if key.endswith("?")}
    return source.prompt(
        body,
        optional | mapping(front, "input", "default"),
        "dotprompt",
        includes=_partials(source, body),
        model=source.model(name.partition("/")[2] or name, settings),  # after Genkit's plugin
        tools=source.tools(front.get("tools")),
        schema=schema,
        version=text_of(front.get("version")),
    )


def _schema(source: Source, output: Map) -> dict[str, Any] | None:
    """The output's Picoschema as JSON Schema; None if it names one that is defined in code."""
    if not mapping(output, "schema") or output.get("format") == "text":
        return None
    from dotpromptz import picoschema_to_json_schema

    try:
        picoschema_to_json_schema(plain(output["schema"])).send(None)  # it awaits nothing
    except StopIteration as done:
        return dict(done.value)
    except (ValueError, TypeError, AttributeError) as error:
        if "unsupported scalar type" not in str(error):
            problem = sentence("invalid output schema: {problem}", problem=error)
            raise InputError(problem, place(output, "schema", source.start)) from None
    return None


def _partials(source: Source, body: Template) -> dict[str, Template]:
    """The partials that the prompt reaches, each from `_name.prompt` beside it."""
    found: dict[str, Template] = {}
    waiting = [body]
    while waiting:
        template = waiting.pop()
        for name in partial_names(template.text):
            if name not in found:
                path = source.beside(f"_{name}.prompt", template.where)
                text = read_text(path, named_at=template.where)
                found[name] = Template(text, Where(shown(path), 1), "handlebars")
                waiting.append(found[name])
    return found
