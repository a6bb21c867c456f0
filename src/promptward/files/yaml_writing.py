"""YAML that people can read, and that `yaml_document` reads back with every spelling intact."""

from typing import Any

import yaml

from promptward.core.sentence import Sentence
from promptward.files.nodes import Bare, Map

_TEXT = "tag:yaml.org,2002:str"


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _text(dumper: _Dumper, text: str) -> yaml.Node:
    if not text.replace("\n", "").isprintable():
        return dumper.represent_scalar(_TEXT, text, '"')  # escapes what cannot be seen
    style = "|" if "\n" in text else None if Bare(text).value() == text else '"'
    return dumper.represent_scalar(_TEXT, text, style)


def _bare(dumper: _Dumper, bare: Bare) -> yaml.Node:
    if bare and bare.value() == bare:
        return _text(dumper, str(bare))
    text = str(bare) or "null"
    tag = dumper.resolve(yaml.ScalarNode, text, (True, False))  # type: ignore[no-untyped-call]
    return dumper.represent_scalar(tag, text)


def _list(dumper: _Dumper, items: list[Any]) -> yaml.Node:
    short = all(isinstance(item, str) and len(item) < 40 for item in items)
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=short)


_Dumper.add_representer(str, _text)
_Dumper.add_representer(Sentence, lambda dumper, text: _text(dumper, str(text)))
_Dumper.add_representer(Bare, _bare)
_Dumper.add_representer(list, _list)
_Dumper.add_representer(Map, _Dumper.represent_dict)


def dump_yaml(data: Any) -> str:
    return yaml.dump(data, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=2**20)
