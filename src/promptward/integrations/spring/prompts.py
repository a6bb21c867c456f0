"""A key or an .st file as a prompt: `FILE#KEY@PROFILE~FLAG`."""

import codecs
import re
from pathlib import Path
from typing import NamedTuple, cast

from promptward.core.errors import InputError, Where, nearest, unknown
from promptward.core.inspection import Remark
from promptward.core.prompt import Prompt, Syntax, Template
from promptward.core.sentence import joined, sentence
from promptward.core.text import listed
from promptward.files.text import read_bytes, read_text, shown
from promptward.integrations.spring.documents import Document, Value, relaxed
from promptward.integrations.spring.environment import DEFAULT, Environment
from promptward.integrations.spring.options import model_of
from promptward.integrations.spring.placeholders import AT_RUN_TIME, Filled, is_secret
from promptward.integrations.spring.project import Project

SYNTAXES = ("braces", "angle", "literal")
POINTERS = ("classpath:", "classpath*:", "file:")


class Found(NamedTuple):
    text: str
    where: Where  # of the value, or of the file that it points to
    is_file: bool
    filled: Filled
    problems: list[Remark]


def value_problems(filled: Filled, part: str) -> list[Remark]:
    problems = []
    for value in filled.used:
        if value.garbled:
            message = sentence(
                "Spring reads .properties as ISO-8859-1, which garbles this entry. Use "
                "YAML or \\uXXXX escapes, with no byte-order mark."
            )
            problems.append(Remark("garbled-text", message, value.where, value.key))
    for written, holder in filled.unresolved.items():
        code = "unresolved-placeholder"
        if AT_RUN_TIME.fullmatch(written):
            code = "run-time-value"
            message = sentence(
                "{written} is known only at run time. Set it in the environment.", written=written
            )
        elif written[2:-1] in filled.circular:
            message = sentence("{written} refers back to itself.", written=written)
        elif written.startswith("@"):
            message = sentence(
                "{written} is left for the build to fill in. Set it in the environment.",
                written=written,
            )
        else:
            message = sentence(
                "{written} has no value. Define it, or give a default after a colon.",
                written=written,
            )
        problems.append(Remark(code, message, holder.where, part))
    return problems


def find_text(environment: Environment, key: str) -> Found | None:
    """The prompt under `key`, which may point to a file, or itself be such a pointer."""
    if is_secret(key):
        raise InputError(sentence('"{key}" names a secret, not a prompt.', key=key))
    values = [Value(key, key, Where())] if key.startswith(POINTERS) else environment.get(key)
    if not values:
        return None
    value = values[-1]
    if "[" in value.key and "[" not in key:
        raise InputError(
            sentence('"{key}" is a list, and a prompt is one text.', key=key), value.where
        )
    filled = environment.filled(value)
    problems, pointer = value_problems(filled, key), filled.text.strip()
    if pointer.startswith(POINTERS) and "\n" not in pointer and not filled.unresolved:
        path = environment.project.find(pointer, environment.project.root)
        inside = environment.project.holds(path)
        if inside and path.is_file():
            return Found(read_text(path), Where(shown(path), 1), True, filled, problems)
        why = (
            sentence("is not there")
            if inside
            else sentence("is hidden or outside the project, so was not read")
        )
        problems.append(
            Remark(
                "missing-file",
                sentence("{path} {why}.", path=shown(path), why=why),
                value.where,
                key,
            )
        )
    return Found(filled.text, value.where, False, filled, problems)


def no_such_key(key: str, documents: list[Document], where: Where) -> InputError:
    keys = list(dict.fromkeys(name for document in documents for name in document.exact))
    match = nearest(key, keys, cutoff=0.75)
    if inside := [name for name in keys if relaxed(name).startswith(f"{relaxed(key)}.")]:
        keys, match = inside, None
    hint = (
        sentence('Did you mean "{match}"?', match=match)
        if match
        else sentence("Keys: {keys}.", keys=listed(keys, 8) or "none")
    )
    problem = (
        sentence('no key "{key}" is set.', key=key)
        if key
        else sentence("name the prompt's key after a #.")
    )
    return InputError(joined(" ", [problem, hint]), where)


def read_template_file(path: Path, part: str, named_at: Where) -> Prompt:
    key, _, syntax, encoding = _split(part, named_at)
    if key:
        raise InputError(
            sentence('an .st file is one prompt, with no "#{key}".', key=key), Where(shown(path))
        )
    text = read_text(path, encoding or None, named_at)
    return Prompt(Template(text, Where(shown(path), 1), syntax))


def read_key(path: Path, part: str, named_at: Where) -> Prompt | None:
    """Return the prompt under a key, or None if the file is not a Spring configuration."""
    if not part and not _is_configuration(path, named_at):
        return None
    read_bytes(path, named_at)
    key, chosen, syntax, encoding = _split(part, named_at)
    project, file = Project.around(path, encoding), Where(shown(path))
    by_name = path.stem.partition("application-")[2]
    environment = Environment(project, chosen or [by_name or DEFAULT], [path])
    known = {*environment.mentioned, *environment.groups(), *environment.active(), DEFAULT}
    for profile in set(chosen) - known:
        raise InputError(unknown("profile", profile, sorted(known)), file)
    own = [each for each in environment.documents if each.path.resolve() == path.resolve()]
    if not chosen:
        environment.documents += own
    documents = environment.documents if chosen else own
    found = find_text(environment, key) if any(each.get(key) for each in documents) else None
    if not found:
        raise no_such_key(key, documents, file)
    for problem in found.problems:
        declare = sentence(' If the application reads it as UTF-8, add "~utf-8" after the key.')
        advice = declare if problem.code == "garbled-text" else ""
        raise InputError(problem.message + advice, problem.where)
    template = Template(found.text, Where(f"{file.file}#{part}", 1), syntax)
    return Prompt(template, model=model_of(environment))


def _is_configuration(path: Path, named_at: Where) -> bool:
    """Whether a file is Spring's configuration, and not a prompt that ends in .yml."""
    return bool(
        path.suffix.lower() == ".properties"
        or re.match(r"(?:application|bootstrap)[-.]", path.name)
        or re.search(r"(?m)^spring[.:]", read_text(path, named_at=named_at))
    )


def _split(part: str, where: Where) -> tuple[str, list[str], Syntax, str]:
    name, *flags = part.split("~")
    key, _, profiles = name.partition("@")
    syntax, encoding = "braces", ""
    for flag in flags:
        if flag in SYNTAXES:
            syntax = flag
            continue
        try:
            encoding = codecs.lookup(flag).name
        except LookupError:
            raise InputError(unknown("flag", flag, [*SYNTAXES, "utf-8"]), where) from None
    return key, list(filter(None, profiles.split(","))), cast(Syntax, syntax), encoding
