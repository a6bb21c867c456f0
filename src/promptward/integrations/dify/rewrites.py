"""Settings in the form that older releases read."""

from collections.abc import Callable
from typing import Any

from promptward.files.nodes import Map
from promptward.integrations.dify.export import mapping, mappings, text
from promptward.integrations.dify.references import REFERENCE

Rewrite = Callable[[], None] | str  # makes the change, or says what no older form can express


def assigner(data: Map) -> Rewrite:
    steps = mappings(data.get("items"))
    if len(steps) != 1:
        return "the older assigner writes exactly one variable"
    [step] = steps
    operation = step.get("operation")
    copies = operation in ("over-write", "append") and step.get("input_type") == "variable"
    if not copies and operation != "clear":
        return "the older assigner only copies, appends or clears a variable"

    def change() -> None:
        del data["items"], data["version"]
        data["assigned_variable_selector"] = step.get("variable_selector")
        data["input_variable_selector"] = step.get("value") if copies else []
        data["write_mode"] = operation

    return change


def request_body(data: Map) -> Rewrite:
    body = data["body"]
    parts = [] if body.get("type") == "none" else mappings(body["data"])
    if any(part.get("type") == "file" for part in parts):
        return "the file would not be sent"
    lines = [text(part.get("value")) for part in parts]
    if body.get("type") in ("form-data", "x-www-form-urlencoded"):
        keys = [text(part.get("key")) for part in parts]
        if any("\n" in line for line in lines) or any(":" in key for key in keys):
            return "the older form cannot hold a line break, or a colon in a name"
        lines = [f"{key}:{line}" for key, line in zip(keys, lines, strict=True) if key]
    return lambda: body.update(data="\n".join(lines))


def tool_settings(data: Map) -> Rewrite:
    """Version 2 wraps each setting as {type, value}, so that it can be a variable."""
    settings = mapping(data.get("tool_configurations"))
    slots = [(settings, name) for name in settings]
    for parameter in mapping(data.get("agent_parameters")).values():
        for tool in mappings(mapping(parameter).get("value")):
            for key in ("settings", "parameters"):
                slots += [(mapping(slot), "value") for slot in mapping(tool.get(key)).values()]
    wrapped = [(holder, key, holder[key]) for holder, key in slots if _is_wrapped(holder.get(key))]
    for holder, _, setting in wrapped:
        # An agent fills references anywhere in its parameters; a tool's settings are fixed.
        written = holder is settings and REFERENCE.search(text(setting.get("value")))
        if written or (setting["type"] == "variable" and setting.get("value")):
            return "a setting that comes from a variable would have no value"
    parameters = mapping(data.get("tool_parameters"))
    values = {name: mapping(parameter).get("value") for name, parameter in parameters.items()}
    for name, value in values.items():
        if isinstance(value, dict | list) and parameters[name].get("type") == "constant":
            return f'the parameter "{name}" would be refused, being a list or an object'

    def change() -> None:
        for holder, key, setting in wrapped:
            holder[key] = setting.get("value")
        for name, value in values.items():
            if value is None:  # newer releases skip it, and older ones refuse it
                parameters.pop(name, None)
        data.pop("tool_node_version", None)
        data.pop("version", None)

    return change


def _is_wrapped(setting: Any) -> bool:
    return mapping(setting).get("type") in ("constant", "mixed", "variable")
