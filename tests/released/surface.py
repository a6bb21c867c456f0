"""List what the installed promptward offers, through its public names only.

Each function returns {owner: [what it offers]}, the shape of one section of offered.yaml.
"""

import inspect
import re
import typing
from contextlib import suppress

import click

import promptward
from promptward.cli import promptward as root_command


def hints(owner):
    try:
        return typing.get_type_hints(owner)
    except NameError:  # a type that is imported for the type checker only
        return inspect.get_annotations(owner)


def parameters(function):
    """Each parameter as "name" or "name=default"; one that can go by position also as "0:name"."""
    found = ["async"] if inspect.iscoroutinefunction(function) else []
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.kind is parameter.VAR_KEYWORD:
            for options in typing.get_args(hints(function).get(parameter.name)):
                found += [f"{name}=None" for name in options.__annotations__]
            continue
        if parameter.kind is parameter.VAR_POSITIONAL:
            found.append(f"{position}:*")
            continue
        if parameter.kind is not parameter.KEYWORD_ONLY:
            found.append(f"{position}:{parameter.name}")
        found.append(parameter.name)
        if parameter.default is not parameter.empty:
            default = re.sub(r"<.*>|\s", "", repr(parameter.default))
            found[-1] += f"={default}"
    return found


def signatures():
    """The parameters of every public function, of Finding, and of the public classes' methods."""
    found = {"promptward": list(promptward.__all__), "Finding": parameters(promptward.Finding)}
    for name in promptward.__all__:
        value = getattr(promptward, name)
        if not inspect.isclass(value):
            found[name] = parameters(value)
            continue
        for method_name, method in inspect.getmembers(value, inspect.isfunction):
            if not method_name.startswith("_"):
                found[f"{name}.{method_name}"] = parameters(method)
    return found


def classes_in(annotation):
    """The package's own classes in an annotation such as `list[Run] | None`."""
    if arguments := typing.get_args(annotation):
        return [found for argument in arguments for found in classes_in(argument)]
    is_ours = inspect.isclass(annotation) and annotation.__module__.startswith("promptward")
    return [annotation] if is_ours else []


def members(owner):
    """The public attributes and methods of a class."""
    names = {*dir(owner), *hints(owner)}
    with suppress(TypeError):  # the class has no __init__ written in Python
        names.update(re.findall(r"self\.(\w+)[ :]", inspect.getsource(owner.__init__)))
    return sorted(name for name in names if not name.startswith("_"))


def classes_at(path):
    """The classes found at a path such as "Run.cases.samples". A function stands for its result.

    Results are named by path because a class that is not exported may be renamed.
    """
    found = [promptward]
    for name in path.split("."):
        owners, found = found, []
        for owner in owners:
            value = getattr(owner, name, None)
            value = getattr(value, "fget", None) or getattr(value, "func", value)
            if inspect.isfunction(value):
                found += classes_in(hints(value).get("return"))
            else:
                found += classes_in(value if owner is promptward else hints(owner).get(name))
    return found


def commands(command=root_command, path="promptward"):
    """The flags, "flag=choice" pairs and positional arguments of every command."""
    context, offered = click.Context(command), []
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for parameter in command.params:
        if parameter in arguments:
            names = [f"argument{arguments.index(parameter)}"]
        else:
            names = parameter.opts + parameter.secondary_opts
        offered += names
        offered += [f"{names[-1]}={choice}" for choice in getattr(parameter.type, "choices", [])]
    found = {path: offered}
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            found |= commands(command.get_command(context, name), f"{path} {name}")
    return found


def file_keys():
    """The keys of suite and case files, each under the key that holds it."""
    found = {}

    def visit(node, schema, parent, seen):
        if isinstance(node, list):
            for part in node:
                visit(part, schema, parent, seen)
        if not isinstance(node, dict) or (parent, id(node)) in seen:
            return
        seen.add((parent, id(node)))
        if "$ref" in node:
            target = schema
            for step in node["$ref"].split("/")[1:]:
                target = target[step]
            visit(target, schema, parent, seen)
        for key, value in node.get("properties", {}).items():
            found.setdefault(parent, set()).add(key)
            visit(value, schema, key, seen)
        for word in ("anyOf", "oneOf", "allOf", "items", "additionalProperties", "then", "else"):
            visit(node.get(word), schema, parent, seen)

    for kind in ("suite", "cases"):
        schema = promptward.schema(kind)
        visit(schema, schema, f"({kind} file)", set())
    return {parent: sorted(keys) for parent, keys in found.items()}


def json_keys(data, path="$", found=None):
    """The keys of every object in some JSON, by the object's path."""
    found = {} if found is None else found
    if isinstance(data, list):
        for item in data:
            json_keys(item, path, found)
    elif isinstance(data, dict):
        for key, value in data.items():
            found[path] = sorted({*found.get(path, []), key})
            json_keys(value, f"{path}.{key}", found)
    return found
