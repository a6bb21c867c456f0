"""GitHub Models' `.prompt.yml`: a prompt, and cases from its `testData` and `evaluators`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from promptward.core.errors import InputError, Where
from promptward.core.prompt import Prompt, Template
from promptward.core.sentence import sentence
from promptward.files.json_document import parse_json
from promptward.files.nodes import Map, is_null, place, plain
from promptward.suite.case_files import Translated
from promptward.suite.prompt_formats.messages import listed, read_lines
from promptward.suite.prompt_formats.source import Source, mapping, text_of
from promptward.templates.chat import input_among
from promptward.templates.slots import Slots, as_printed

_RUBRICS = {
    "github/relevance": "answers_question",
    "github/coherence": "The answer's sentences follow from one another and read as one whole.",
    "github/fluency": "The answer is grammatical and reads naturally.",
    "github/groundedness": "Every claim in the answer follows from this: {source}",
}
_OWN_RUBRIC = (
    "Put this question about the answer:\n\n{question}\n\n"
    "The answer meets the rubric if the right reply to that is {passing}."
)
_KEYS = {"name", "description", "model", "modelParameters", "responseFormat", "jsonSchema"}
_KEYS |= {"messages", "testData", "evaluators"}
_PATTERNS = {"startsWith": r"(?i)\A\s*{}", "endsWith": r"(?i){}\s*\Z"}


def read(source: Source) -> Prompt:
    data = source.data
    settings = mapping(data, "modelParameters") or Map(data.where)
    if kind := text_of(data.get("responseFormat")):
        schema, where = data.get("jsonSchema"), place(data, "jsonSchema", source.start)
        schema = parse_json(schema, where) if isinstance(schema, str) else schema
        if kind == "json_schema" and not mapping(schema):
            raise InputError(sentence('"json_schema" needs "jsonSchema".'), where)
        if kind != "text":
            shape = {kind: schema} if kind == "json_schema" else {}
            settings["response_format"] = {"type": kind, **shape}
    lines = read_lines(source, data, "slots")
    source.left_out += [key for key in data if key not in _KEYS]
    return source.prompt(lines, model=source.model(data.get("model"), settings))


def rows(path: Path, has_judge: bool) -> Iterator[Map]:
    """A case for each entry of `testData`, with the evaluators as its checks."""
    source = Source(path, Where())
    slots = [Slots(line.template).variables for line in read_lines(source, source.data, "slots")]
    read_names = set[str]().union(*slots)
    for entry in listed(source.data, "testData"):
        if not isinstance(entry, Map):
            problem = sentence('each entry of "testData" is a mapping of variables.')
            raise InputError(problem, place(source.data, "testData", source.start))
        values = plain(entry, as_typed=True)
        names = [name for each in reversed(slots) for name in entry if name in each]
        asked = "input" if "input" in entry else input_among(sorted(set(names)))
        text = values.get(asked or next(iter(names), ""))
        case: dict[str, Any] = {"input": as_printed(text)}
        evaluators = Evaluators(values, case["input"], has_judge)
        written = [one for each in listed(source.data, "evaluators") for one in _one_rule(each)]
        if checks := list(map(evaluators.check, written)):
            case["expect"] = checks
        if "context" in read_names and "context" in entry:
            case["context"] = as_printed(values["context"])
        spent = {"input", "context", *(evaluators.read - read_names)}
        if evaluators.compares:
            spent -= {"expected"}
        case["vars"] = Map.of({k: v for k, v in entry.items() if k not in spent}, entry.where)
        yield Translated.of(case, entry.where)


def _one_rule(evaluator: Any) -> list[Any]:
    """An evaluator for each of its `string` rules, so that none goes unchecked."""
    rules = mapping(evaluator, "string")
    filled = [{kind: rule} for kind, rule in rules.items() if not is_null(rule) and rule != ""]
    alone = [Map.of(evaluator | {"string": Map.of(r, rules.where)}, rules.where) for r in filled]
    return alone or [evaluator]


class Evaluators:
    """Turns evaluators into the checks of one case."""

    def __init__(self, values: dict[str, Any], asked: str, has_judge: bool) -> None:
        self._values = {"input": asked, **values, "completion": "(the answer)"}
        self._has_judge = has_judge
        self.read: set[str] = set()  # the variables that were written into checks
        self.compares = False  # whether a check reads the reference answer itself

    def check(self, evaluator: Any) -> Map:
        fields = mapping(evaluator)
        uses, name = text_of(fields.get("uses")), text_of(fields.get("name"))
        try:
            check = self._string(mapping(fields, "string")) or self._judged(fields, uses)
        except InputError as error:
            reason = sentence(
                'the evaluator "{name}" cannot be filled in: {problem}',
                name=name,
                problem=error.message,
            )
            check = {"skipped": reason}
        if uses == "github/similarity":
            self.compares, check = True, {"same_answer": "auto"}
        elif not check:
            reason = sentence('the evaluator "{name}" is of no known kind', name=name or uses)
            check = {"skipped": reason}
        elif "judge" in check and not self._has_judge:
            reason = sentence(
                'the evaluator "{name}" needs a "judge" in promptward.yaml', name=name or uses
            )
            check = {"skipped": reason}
        return Map.of({kind: _literal(value) for kind, value in check.items()}, fields.where)

    def _filled(self, node: Any) -> str:
        slots = Slots(Template(text_of(node), syntax="slots"))
        self.read |= slots.variables
        return slots.render(self._values)

    def _string(self, rules: Map) -> dict[str, Any]:
        """As in GitHub, only `equals` minds letter case."""
        for kind in ("equals", "contains", *_PATTERNS):
            if not is_null(rules.get(kind)) and (text := self._filled(rules[kind]).strip()):
                if kind in _PATTERNS:
                    return {"regex": _PATTERNS[kind].format(re.escape(text))}
                return {kind: {"text": text, "case_sensitive": kind == "equals"}}
        return {}

    def _judged(self, evaluator: Map, uses: str) -> dict[str, Any]:
        if uses in _RUBRICS:
            source = as_printed(self._values.get("context") or self._values["input"])
            return {"judge": _RUBRICS[uses].format(source=source)}
        own = mapping(evaluator, "llm")
        choices = [plain(mapping(choice)) for choice in listed(own, "choices")]
        scores = {as_printed(each.get("choice")): each.get("score") for each in choices}
        passing = [f'"{c}"' for c, score in scores.items() if type(score) in (int, float) and score]
        if not passing:
            return {}
        question = "\n\n".join(self._filled(own.get(key)) for key in ("systemPrompt", "prompt"))
        rubric = _OWN_RUBRIC.format(question=question.strip(), passing=" or ".join(passing))
        return {"judge": rubric}


def _literal(value: Any) -> Any:
    """A check's options are templates, and these are filled in already."""
    if isinstance(value, dict):
        return Map.of({key: _literal(each) for key, each in value.items()}, Where())
    if isinstance(value, str) and re.search(r"\{[{%]", value):
        return re.sub(r"\{(?=[{%#])", '{{ "{" }}', value)
    return value
