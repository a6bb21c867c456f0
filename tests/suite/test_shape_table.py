"""A case-file shape is one function and one line in SHAPES, and then reads from every file type."""

import pytest

from promptward.files.sheets import write_xlsx
from promptward.suite import case_files
from promptward.suite.case_files import CaseShape, written_rows

TRANSLATOR = """
from promptward.files.nodes import Map

def as_case(record):
    ask, wanted = record.values()
    return Map.of({"input": ask, "must_contain": wanted}, record.where)
"""
FILES = {
    "a.yaml": ("# made elsewhere\n- {ask: 几点, want_text: 九点}\n".encode(), 2),
    "a.json": ('{"cases": [\n{"ask": "几点", "want_text": "九点"}]}'.encode(), 2),
    "a.jsonl": ('\n{"ask": "几点", "want_text": "九点"}\n'.encode(), 2),
    "a.csv": ("A title\nAsk;Want_Text\n几点;九点\n".encode(), 3),
    "a.xlsx": (write_xlsx({"s": [["ask", "want_text"], ["几点", "九点"]]}), 2),
}


@pytest.fixture(autouse=True)
def one_shape(tmp_path, monkeypatch):
    (tmp_path / "ask_shape.py").write_text(TRANSLATOR)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(case_files, "SHAPES", [CaseShape(("ask", "want_*"), "ask_shape:as_case")])


@pytest.mark.parametrize("name", FILES)
def test_a_listed_shape_is_translated_and_keeps_its_line(tmp_path, name):
    content, line = FILES[name]
    (tmp_path / name).write_bytes(content)
    [row] = written_rows([tmp_path / name], "utf-8")
    assert (row, row.where.line) == ({"input": "几点", "must_contain": "九点"}, line)


def test_a_record_with_only_some_of_the_marks_is_left_as_it_is(tmp_path):
    (tmp_path / "a.yaml").write_text("- {input: hi, ask: twice}\n")
    assert written_rows([tmp_path / "a.yaml"], None) == [{"input": "hi", "ask": "twice"}]
