"""Other tools' records as cases in promptward's keys. `case_files.SHAPES` says which is which.

Each function takes one record, from a file of any type, and gives None if it is not its kind.
"""

import re
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from typing import Any

from promptward.checks import CHECKS
from promptward.core.arguments import as_text
from promptward.core.errors import InputError, nearest
from promptward.core.text import squeezed
from promptward.files.nodes import Map, is_null, place, plain
from promptward.suite import cells
from promptward.suite.case_files import InputField, Record, Translated, translated
from promptward.suite.cases import CASE_KEYS
from promptward.suite.chats import as_messages, asked_and_answered, said_in
from promptward.suite.columns import Column, input_candidates, input_heading, meaning
from promptward.suite.passages import HISTORY_NAMES, PASSAGE_NAMES, passages
from promptward.suite.references import is_reference, likely_reference, reference_name
from promptward.suite.shapes import CHECK_FIELDS
from promptward.suite.unchecked import looks_like_check

# The names of checks that are also everyday keys in a data set.
EVERYDAY = ("language", "tools", "schema", "fields", "json", "judge", "similar")
# A table's headings for checks that, as a record's keys, may only describe the question.
_DESCRIBING = ("keywords", "关键词", "关键字", "包含", "forbidden")
_KEYWORDS = re.compile(
    r"(expected|required)(answer|output|response)?(contains?|keywords?|phrases|terms|substrings?)"
)


def is_ragas_score(key: str, keys: Collection[str]) -> bool:
    """Whether a key holds what Ragas once measured, although a check has that name too."""
    is_ragas = any(squeezed(name) in ("retrievedcontexts", "contexts") for name in keys)
    return is_ragas and squeezed(key) in ("contextrecall", "contextprecision")


def chat(record: Record) -> Translated | None:
    """Chat fine-tuning and ShareGPT, whose last assistant turn is the reference."""
    key = _key(record, "messages", "conversations", "conversation", "contents")
    cells.reject_cut_off(record[key], key, place(record, key, record.where))
    messages = as_messages(record[key], record.where)
    if messages is None:
        return None
    system = _key(record, "system", "system_prompt", "systeminstruction", "system_instruction")
    told = record.get(system)
    if told := said_in({**told, "role": "system"}) if isinstance(told, dict) else _text(told):
        messages.insert(0, {"role": "system", "content": told})
    is_graded = bool(reference_name(record)) or "expect" in record
    return _case(record, asked_and_answered(messages, is_graded), [key, system])


def wrapped(record: Record) -> Map | None:
    """A record of any shape, alone under `item`."""
    item = record[_key(record, "item")]
    is_alone = isinstance(item, Map) and len(record) == 1
    return translated(item, record.input_column) or item if is_alone else None


def langfuse(record: Record) -> Translated | None:
    """As LangSmith's, with the mappings under `input` and `expected_output`."""
    asked, answer = _key(record, "input"), _key(record, "expected_output", "expectedoutput")
    if not isinstance(record[asked], dict):
        return None
    renamed = Record(record.where, record.input_column)
    renamed.update({{asked: "inputs", answer: "outputs"}.get(k, k): v for k, v in record.items()})
    return langsmith(renamed)


def openai_evals(record: Record) -> Translated | None:
    """Messages under `input`, with the right answers under `ideal`."""
    key = _key(record, "input")
    if _key(record, "ideal"):
        cells.reject_cut_off(record[key], key, place(record, key, record.where))
    messages = as_messages(record[key], record.where)
    if messages is None:
        return None
    return _case(record, asked_and_answered(messages, bool(reference_name(record))), [key])


def alpaca(record: Record) -> Translated:
    """An instruction, what it applies to and the answer, with LLaMA-Factory's history."""
    keys = {name: _key(record, name) for name in ("instruction", "input", "system", "history")}
    instruction, material, system = (
        _text(record.get(keys[name])) for name in ("instruction", "input", "system")
    )
    material = "" if material.lower() in ("<noinput>", "<no input>") else material
    fields: dict[str, Any] = {"input": "\n\n".join(filter(None, [instruction, material]))}
    history = [{"role": "system", "content": system}] if system else []
    turns, taken = cells.data_in(record.get(keys["history"])), [keys["input"]]
    if isinstance(turns, list) and all(isinstance(t, list) and len(t) == 2 for t in turns):
        for question, answer in turns:
            history += [{"user": question}, {"assistant": answer}]
        taken.append(keys["history"])
    if history and (keys["history"] in taken or not record.get(keys["history"])):
        fields["history"] = history
    if not reference_name(record) and (response := _key(record, "response")):
        fields["expected"] = record[response]
    return _case(record, fields, taken)


def langsmith(record: Record) -> Translated | None:
    """`inputs` and `outputs`, as mappings or spread over columns such as `input_question`."""
    sides: dict[str, Map] = {"input": Map(record.where), "output": Map(record.where)}
    taken = []
    for key, value in record.items():
        side, _, name = key.removeprefix("reference_").replace(".", "_", 1).partition("_")
        fields = sides.get(side.lower().removesuffix("s"))
        if fields is None or not (name or side.lower().endswith("s")):
            continue
        taken.append(key)
        if name:
            fields[name] = value
        elif isinstance(data := cells.data_in(value), dict):
            fields.update(data)
        elif not is_null(value):
            fields[side.lower().removesuffix("s")] = value
    inputs = sides["input"]
    if not inputs or _has_own_input(record.keys() - taken):
        return None
    wanted = record.input_column.removeprefix("input_").removeprefix("inputs.")
    talks = [name for name in inputs if as_messages(inputs[name], record.where)]
    last_talk = talks[-1] if talks and not _has_own_input(inputs.keys() - talks) else ""
    name = last_talk or input_heading(list(inputs), wanted, record.where, any_will_do=True)
    is_talk = name in talks and name.lower() not in HISTORY_NAMES
    is_named = squeezed(name) == squeezed(wanted) or bool(input_candidates([name]))
    chosen = InputField(name, tuple(inputs), is_guess=not (is_talk or is_named))
    case: dict[str, Any] = {"input": _text(inputs[name])}
    if messages := as_messages(inputs[name], record.where):
        case = asked_and_answered(messages, is_graded=True)
        del inputs[name]
    elif talks:
        case["history"] = as_messages(inputs.pop(talks[0]), record.where)
    outputs = sides["output"]
    answer = reference_name(outputs) or likely_reference(outputs)
    asked = [key for key in outputs if key != answer and _check_named(key)]
    asked += [key for key in outputs if answer and key != answer and looks_like_check(key)]
    beside = {key: outputs.pop(key) for key in dict.fromkeys(asked)}
    if outputs:
        case["expected"] = _answer(outputs)
    if found := _passages(inputs):
        case["context"] = found
    variables = {key: value for key, value in inputs.items() if key not in ("input", "context")}
    whole = Map.of(beside | record, record.where)
    whole.lines |= record.lines
    row = _case(whole, case, taken, variables)
    row.input_field = chosen
    return row


def _answer(outputs: Map) -> Any:
    """The answer among a LangSmith example's outputs; all of them, if none stands out."""
    name = reference_name(outputs) or _key(outputs, "response", "messages", "message")
    if not name and len(outputs) > 1:
        return outputs
    value = outputs[name or next(iter(outputs))]
    return said_in(value) or value


def question_and_answer(record: Record) -> Translated | None:
    """DeepEval, Ragas and teams' own records: a question, perhaps passages, and an answer."""
    has_passages = any(squeezed(key) in PASSAGE_NAMES for key in record)
    if record.keys() & {"turns", "simulated_user"}:
        return None
    answer, keywords = reference_name(record), any(map(_names_keywords, record))
    if not (has_passages or answer or keywords or likely_reference(record) or record.input_column):
        return None
    if "input" in record and record.keys() <= {*CASE_KEYS, "expected"} and not record.input_column:
        return None  # these are our own keys
    key = input_heading(list(record), record.input_column, record.where)
    if not key:
        return None
    if messages := as_messages(record[key], record.where):
        return _case(record, asked_and_answered(messages, is_graded=True), [key])
    return _case(record, {"input": _text(record[key])}, [key])


@lru_cache(maxsize=1024)
def _names_keywords(key: str) -> bool:
    return bool(_KEYWORDS.fullmatch(squeezed(key)))


@lru_cache(maxsize=1024)
def _check_named(key: str) -> str:
    """The check that a key asks for, as a table's heading would; "" if that is in any doubt."""
    column = Column("expect", "must_contain") if _names_keywords(key) else meaning(key)
    if not column or column.role != "expect" or column.name in EVERYDAY:
        return ""
    is_ours = key in CHECKS  # which the loader says belongs under "expect"
    return "" if is_ours or squeezed(key) in _DESCRIBING else column.name


def _has_own_input(keys: Collection[str]) -> bool:
    return any((column := meaning(key)) and column[:2] == ("key", "input") for key in keys)


def _key(record: Map, *names: str) -> str:
    """The record's spelling of the first of these keys that it has, or ""."""
    spellings = {key.lower(): key for key in record}
    return next((spellings[name] for name in names if name in spellings), "")


def _text(value: Any) -> str:
    if is_null(value):
        return ""
    return str(value) if isinstance(value, str) else as_text(plain(value, as_typed=True))


def _passages(record: Map) -> list[str]:
    """The record's context, then what was retrieved or, failing that, what should have been."""
    context: list[str] = []
    retrieved: list[str] = []
    for key, value in record.items():
        if (column := meaning(key)) and column[:2] == ("key", "context"):
            cells.reject_cut_off(value, key, place(record, key, record.where))
            context += passages(value)
    for name in PASSAGE_NAMES:
        for key in record:
            if squeezed(key) == name and not retrieved:
                cells.reject_cut_off(record[key], key, place(record, key, record.where))
                retrieved = passages(record[key])
    return context + [passage for passage in retrieved if passage not in context]


def _case(
    record: Map, fields: dict[str, Any], taken: list[str], variables: dict[str, Any] | None = None
) -> Translated:
    """The case with these fields, and with the record's other keys as its own or as variables."""
    case, variables = dict(fields), dict(variables or {})
    checks: list[Map] = []
    if found := _passages(record):
        case.setdefault("context", found)
    for key, value in record.items():
        column = meaning(key)
        if key in taken or key in fields or key in ("context", "question"):
            continue
        if is_ragas_score(key, record):
            continue
        if key == "vars" and isinstance(value, dict):
            variables |= value
        elif is_reference(key):
            case[key] = _listed_answers(key, value)
        elif key not in CASE_KEYS and (name := _check_named(key)):
            if not (is_null(value) or (isinstance(value, str) and cells.is_blank(value, name))):
                check = cells.check(name, value, place(record, key, record.where))
                checks += [check] if check else []
        elif _is_own_key(key, value):
            if not is_null(value) and value != "":
                case[key] = value
        elif column and column[:2] == ("key", "id") and column.rank < 100 and "id" not in record:
            case.setdefault("id", value)
        elif column and column[:2] == ("key", "category") and isinstance(value, str):
            case.setdefault("category", value)
        elif column and (setting := _setting(column, value)) is not None:
            case.setdefault(column.name, setting)
        elif key and key != "input" and not (column and column.name == "description"):
            variables[key] = value
    if "history" not in case and (talk := _key(record, *HISTORY_NAMES)):
        with suppress(InputError):  # with roles of its own, it is a variable for the prompt
            said = as_messages(record[talk], record.where) or []
            if said and not any(message["role"] in ("tool", "media") for message in said):
                case["history"] = said
    if "skip" in fields:
        case["skip"] = fields["skip"]
    if variables:
        case["vars"] = Map.of(variables, record.where)
    has_own_checks = bool(case.keys() & {"expect", "prefer", "review", *CHECK_FIELDS})
    if checks:
        written = case.get("expect", [])
        case["expect"] = checks + (written if isinstance(written, list) else [written])
    made = Translated.of(case, record.where)
    made.keeps_reference = not has_own_checks
    made.lines |= {key: line for key, line in record.lines.items() if key in case}
    return made


def _setting(column: Column, value: Any) -> Any:
    """What a key such as 是否关键 or 跳过 sets, as its column would; None if it is no such key."""
    if column.role != "key" or is_null(value) or value in ("", []):
        return None
    if column.name in ("critical", "review", "skip") and isinstance(value, str):
        said = cells.switch(value)
        return said if said in ("true", "false") or column.name == "skip" else None
    return value if column.name == "history" and isinstance(value, list) else None


def _listed_answers(key: str, value: Any) -> Any:
    """A list that was saved as text, under a name that takes lists; any other value as it is."""
    takes_lists = key.lower() == "ideal" or key.lower().endswith("s")
    items = cells.listed_in(value) if takes_lists and isinstance(value, str) else None
    return value if items is None else items


def _is_own_key(key: str, value: Any) -> bool:
    """Whether the key is promptward's, or a slip for one, which the loader then reports."""
    if key in ("id", "name", "category", "scene", "description"):
        return not isinstance(value, dict | list)
    if key == "kind":
        return value in ("standard", "boundary", "perturbed", "adversarial")
    if key in CASE_KEYS or (key in CHECKS and key not in EVERYDAY):
        return key != "input"
    holds_checks = isinstance(value, dict) and value.keys() & (CHECKS.keys() - set(EVERYDAY))
    return bool(nearest(key, CHECK_FIELDS, cutoff=0.85) or (holds_checks and len(value) == 1))
