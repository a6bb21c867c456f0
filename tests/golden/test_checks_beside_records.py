"""What a golden set asks of a reply is checked, or said not to be. A damaged list is refused."""

import pytest

import promptward

ASKED = {"question": "Capital?", "expected_answer": "Paris"}
TALK = [{"role": "user", "content": "Capital?"}, {"role": "assistant", "content": "Paris"}]
RIGHT = "It is Paris, in France."


@pytest.fixture
def run(project, model):
    def play(content, reply="Paris", prompt="Help."):
        name = "c.csv" if isinstance(content, str) else "c.json"
        project({"p.txt": prompt, name: content})
        model.reply = reply
        return promptward.run("p.txt", cases=name, mode="live")

    return play


@pytest.mark.parametrize(
    "content",
    [
        ASKED | {"expected_keywords": ["France"]},
        ASKED | {"expectedKeywords": "France|is"},
        ASKED | {"expected_answer_contains": ["France"], "forbidden_words": None},
        ASKED | {"must_include": ["France"], "should_refuse": False},
        ASKED | {"必须包含": ["France"]},
        {"input": "Capital?", "expected": "Paris", "required_phrases": ["France"]},
        {"messages": TALK, "expected_keywords": ["France"]},
        {"inputs": {"q": "Capital?"}, "outputs": {"answer": "Paris", "must_mention": ["France"]}},
        "instruction,output,keywords\nCapital?,Paris,France|is\n",
        "input_q,output_a,must_contain\nCapital?,Paris,France|is\n",
    ],
)
def test_keywords_and_the_reference_both_count(content, run):
    replies = ("Paris", "It is Rome, in France.", RIGHT)
    assert [run(content, reply).cases[0].status for reply in replies] == ["fail", "fail", "pass"]


@pytest.mark.parametrize(
    "content",
    [
        ASKED | {"forbidden_words": ["sorry", "France"]},
        ASKED | {"最大长度": 10},
        "instruction,output,must_not_contain\nCapital?,Paris,sorry|France\n",
    ],
)
def test_what_is_forbidden_beside_a_reference_fails(content, run):
    replies = (RIGHT, "Rome", "Paris")
    assert [run(content, reply).cases[0].status for reply in replies] == ["fail", "fail", "pass"]


def test_a_teams_columns_count_in_another_tools_table(run):
    found = run("instruction,output,是否关键,跳过\nCapital?,Paris,是,\nRiver?,Seine,否,later\n")
    assert [(c.case.critical, c.case.skip) for c in found.cases] == [(True, ""), (False, "later")]


@pytest.mark.parametrize("name", ["keywords", "rubric", "expected_tools", "答案要点"])
def test_what_may_be_a_check_is_said_not_to_be_one(name, run):
    def said(found):
        return [w for w in found.warnings if f'"{name}" in 1 case is not checked' in w]

    assert said(run(ASKED | {name: ["France"]}))
    assert [p.code for p in promptward.lint("p.txt", cases="c.json").problems if name in p.message]
    assert not said(run(ASKED | {name: ["France"]}, prompt=f"Use {{{{ {name} }}}}."))
    assert not said(run(ASKED | {name: None}))
    nested = ASKED | {"metadata": {name: ["France"]}}
    assert said(run(nested))
    assert not said(run(nested, prompt="Use {{ metadata }}."))


def test_a_column_that_is_compared_is_not_called_unchecked(run):
    assert "not checked" not in " ".join(run("问题,期望意图\nCapital?,Paris\n").warnings)
    found = run("问题,标准答案,期望意图\nCapital?,Paris,ask\n")
    assert '"期望意图" in 1 case is not checked' in " ".join(found.warnings)


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("user_input,reference,reference_contexts", "['One.', 'Tw"),
        ("user_input,reference,retrieved_contexts", "['One.', 'Two [1]"),
        ("question,ground_truth,contexts", "['One.', 'Tw...]"),
        ("input,expected_output,context", "[Document(page_content='One"),
        ("question,notes,不能包含", "['sorry', 'Par"),
        ("question,notes,expected", "['Paris', 'Lut"),
        ("id,notes,messages", "[{'role': 'user', 'content': 'Ca"),
        ("id,ideal,input", "[{'role': 'user', 'content': 'Ca"),
    ],
)
def test_a_list_that_is_cut_off_is_an_error(header, cell, run, model):
    with pytest.raises(promptward.InputError, match=r"c\.csv:2: the list under .* is cut off"):
        run(f'{header}\nCapital?,Paris,"{cell}"\n')
    assert not model.requests


def test_passages_that_are_all_there_are_sent_in_a_list_that_does_not_parse(run, model):
    found = run(
        "user_input,reference,contexts\nCapital?,Paris,\"[Document(page_content='Two.')]\"\n"
    )
    assert "c.csv:2" in next(w for w in found.warnings if "read as one text" in w)
    assert "Two." in model.requests[0]["messages"][-1]["content"]


@pytest.mark.parametrize("cell", ["[“sorry”，“Paris”]", "[’sorry’,\xa0‘Paris’]", "【“Paris”】"])
def test_a_list_with_curly_quotes_is_a_list(cell, run, model):
    assert run(f'问题,不能包含\nCapital?,"{cell}"\n').cases[0].status == "fail"
    assert run(f'问题,标准答案\nCapital?,"{cell}"\n').cases[0].status == "pass"
    run(f'user_input,reference,contexts\nCapital?,Paris,"{cell}"\n')
    assert model.requests[-1]["messages"][-1]["content"].endswith("Paris\n\nCapital?")


def test_quotation_marks_around_a_keyword_get_a_warning(run):
    assert "part of the keyword" in " ".join(run("问题,不能包含\nCapital?,“Paris”|no\n").warnings)


def test_a_table_whose_rows_are_all_left_out_says_so(run):
    with pytest.raises(promptward.InputError, match=r"c\.csv:2: no cases: left out 1 row"):
        run("问题,标准答案\n,Paris\n")


@pytest.mark.parametrize(
    "cell",
    [
        "抱歉 不行",
        "抱歉/不行",
        "1. 抱歉\n2. 不行",
        "- 抱歉\n- 不行",
        "[抱歉|不行]",
        "'抱歉'",
        "#N/A",
    ],
)
def test_forbidden_keywords_that_would_never_be_found_get_a_warning(cell, run):
    assert "c.csv:2" in " ".join(run(f'问题,不能包含\nCapital?,"{cell}"\n').warnings)


def test_plain_forbidden_keywords_get_none(run):
    assert not run("问题,不能包含,是否通过\nCapital?,I am sorry|and/or|[TODO]|1.5 元,是\n").warnings


@pytest.mark.parametrize(
    "table",
    [
        "问题,标准答案1,标准答案2\nCapital?,巴黎,Paris\n",
        "问题,标准答案,参考答案\nCapital?,,Paris\n",
        "问题,期望回复内容\nCapital?,Paris\n",
        "标准问,相似问,标准答\nCapital?,Main city?,Paris\n",
    ],
)
def test_a_teams_reference_columns_are_compared(table, run):
    assert [run(table, reply).cases[0].status for reply in ("Rome", "Paris")] == ["fail", "pass"]


def test_a_record_takes_the_chinese_headings_of_a_table(run):
    asked = {"问题": "Capital?", "标准答案": "Paris"}
    found = run([asked | {"是否关键": "是", "对话历史": TALK}, asked | {"跳过": "待定"}])
    first, second = (each.case for each in found.cases)
    assert (first.critical, first.history, second.skip) == (True, TALK, "待定")


@pytest.mark.parametrize(("prompt", "sent"), [("Help.", 4), ("After {{ chat_history }}", 2)])
def test_a_chat_history_reaches_the_model_once(prompt, sent, run, model):
    run(ASKED | {"chat_history": TALK}, prompt=prompt)
    assert len(model.requests[0]["messages"]) == sent
