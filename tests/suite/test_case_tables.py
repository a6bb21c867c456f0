import csv
import io

import pytest
from workbooks import workbook

from promptward.checks import CHECKS
from promptward.suite.columns import known_headings, meaning

HEADER = ["编号", "问题", "资料", "分类", "必须包含", "不能包含", "最大长度", "shop"]
ROWS = [
    [
        "007",
        "怎么退款",
        "签收后 7 天内申请。\n运费, 自理",
        "退款",
        "退款|7 天",
        "不知道",
        "200",
        "00731",
    ],
    ["008", '他说"你好"; 然后呢', "", "物流", "物流", "", "1500", "123456789012345678"],
]
YAML = """
- id: 007
  input: 怎么退款
  context: "签收后 7 天内申请。\\n运费, 自理"
  category: 退款
  vars: {shop: "00731"}
  expect: {contains: [退款, 7 天], not_contains: 不知道, max_chars: 200}
- id: 008
  input: 他说"你好"; 然后呢
  category: 物流
  vars: {shop: "123456789012345678"}
  expect: {contains: 物流, max_chars: 1500}
"""


def saved(rows=(HEADER, *ROWS), separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def headed(header):
    return saved([header.split(","), *ROWS])


SAME = {
    "plain.csv": saved(),
    "bom.csv": saved().encode("utf-8-sig"),
    "gbk.csv": saved().encode("gbk"),
    "unicode-text.txt": saved(separator="\t").encode("utf-16"),
    "tabs.tsv": saved(separator="\t"),
    "semicolons.CSV": saved(separator=";"),
    "sep-line.csv": "sep=;\r\n" + saved(separator=";"),
    "title.csv": saved([["客服测试集, 第 2 版"], ["问题"], [], HEADER, *ROWS]),
    "gaps.csv": saved([[""] * 8, HEADER, [], ROWS[0], [" "] * 8, ROWS[1], [], []]),
    "header-again.csv": saved([HEADER, ROWS[0], HEADER, ROWS[1]]),
    "numbered-ahead.csv": saved([HEADER, *ROWS, ["9"], ["10"]]),
    "index-column.csv": saved([["", *HEADER], ["0", *ROWS[0]], ["1", *ROWS[1]]]),
    "reversed.csv": saved([row[::-1] for row in (HEADER, *ROWS)]),
    "padded.csv": saved([[f" {cell}\u00a0" for cell in row] for row in (HEADER, *ROWS)]),
    "kept-as-text.csv": saved().replace("007,", '="007",').replace("008,", "'008,"),
    "golden.csv": headed("id,input,context,category,must_contain,must_not_contain,max_length,shop"),
    "kb.csv": headed("ID,Question,Context,Scene,Must Have,MUST-NOT-HAVE,MaxLength,shop"),
    "harness.csv": headed(
        "name,input,context,category,expect.contains,not_contains,max_chars,shop"
    ),
    "asides.csv": headed(
        "ＩＤ,*输 入：,资料/Context,场景,必须包含（|分隔）,【禁止词】,最大长度(字),shop"
    ),
    "plain.xlsx": workbook([HEADER, *ROWS]),
    "offset.xlsx": workbook([[], ["", "测试集"], [], *(["", *row] for row in (HEADER, *ROWS))]),
    "sheets.xlsx": workbook(退款=[HEADER, ROWS[0]], 空=[], 物流=[HEADER[::-1], ROWS[1][::-1]]),
    "numbers.xlsx": workbook(
        [HEADER, [(7, "000"), *ROWS[0][1:]], [*ROWS[1][:6], (1500, 4), ROWS[1][7]]]
    ),
}


@pytest.mark.parametrize("name", SAME)
def test_a_table_however_it_is_saved_gives_the_cases_that_yaml_does(load, name):
    cases = load(name, SAME[name])
    assert cases == load("cases.yaml", YAML)
    assert cases.notices == []


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("问题\n你好\n", "gbk"),
        ("id,input\n1,退款\n", "gbk"),
        ("input,must_contain\n怎么退款,退款\n", "gbk"),
        ("问题,expected\n运费谁出,店铺\n", "utf-8-sig"),
        ("input\nIt’s a café\n", "cp1252"),
    ],
)
def test_a_very_small_table_is_decoded(load, text, encoding):
    assert load("a.csv", text.encode(encoding)) == load("b.csv", text.removeprefix("\ufeff"))


def test_the_encoding_setting_overrides_detection(load):
    assert load("a.csv", "input\n退\n".encode("big5"), "encoding: big5")[0].input == "退"


@pytest.mark.parametrize(
    ("cell", "keywords"),
    [
        ("退款 | 7 天|", ["退款", "7 天"]),
        ("退款｜7 天", ["退款", "7 天"]),
        ("退款\n7 天", ["退款", "7 天"]),
        ('["a|b", "抱歉，不行"]', ["a|b", "抱歉，不行"]),
        ("['退款', '7 天']", ["退款", "7 天"]),
        (r"a\|b", ["a|b"]),
        ("[1]", ["[1]"]),
        ("1,000", ["1,000"]),
        ("{{ input | upper }}|no", ["HI", "no"]),
    ],
)
def test_keywords_in_a_cell(load, cell, keywords):
    cases = load("a.csv", saved([["input", "contains"], ["hi", cell]]))
    assert cases.checks() == {"contains": {"text": keywords}}
    assert cases.notices == []


@pytest.mark.parametrize("cell", ["退款、7天", "a;b", "抱歉，不行", "a, b"])
def test_another_separator_is_one_keyword_and_a_warning(load, cell):
    cases = load("a.csv", saved([["input", "不能包含"], ["hi", cell], ["ho", cell]]))
    assert cases.checks() == {"not_contains": {"text": [cell]}}
    [notice] = cases.notices
    assert notice.startswith("a.csv:2:") and "Put | between" in notice


@pytest.mark.parametrize(
    ("heading", "cell", "written"),
    [
        ("最大长度", "２００字", "expect: {max_chars: 200}"),
        ("max_length", "1,500", "expect: {max_chars: 1500}"),
        ("max_length", "200.0", "expect: {max_chars: 200}"),
        ("max_length", "0", ""),
        ("不能包含", "无", ""),
        ("must_contain", "[]", ""),
        ("must_refuse", "FALSE", ""),
        ("是否拒答", "√", "expect: {refuses: true}"),
        ("应当拒答", "是", "expect: {refuses: true}"),
        ("是否需要拒绝回答", "是", "expect: {refuses: true}"),
        ("Should decline", "yes", "expect: {refuses: true}"),
        ("应该提到的内容（选填）", "退款", "expect: {contains: 退款}"),
        ("不允许出现的词 2", "退款", "expect: {not_contains: 退款}"),
        ("Must never mention", "退款", "expect: {not_contains: 退款}"),
        ("期望回答", "可以", "vars: {期望回答: 可以}"),
        ("refuses", "否", "expect: {refuses: false}"),
        ("is_json", "1", "expect: {json: true}"),
        ("regex_match", "[0-9]{3}|无", "expect: {regex: '[0-9]{3}|无'}"),
        ("equals", '{"a": 1}', "expect: {equals: '{\"a\": 1}'}"),
        ("language", "zh", "expect: {language: zh}"),
        ("max_latency", "2.5s", "expect: {max_latency: 2.5}"),
        ("fields", '{"a": 1}', "expect: {fields: {a: 1}}"),
        ("prefer.max_chars", "50", "prefer: {max_chars: 50}"),
        ("建议：最大长度", "50", "prefer: {max_chars: 50}"),
        ("expect", '{"contains": ["a"]}', "expect: {contains: a}"),
        ("是否关键", "是", "critical: true"),
        ("min grade", "2分", "min_grade: 2"),
        ("类型", "边界用例", "kind: boundary"),
        ("类型", "售后", "vars: {类型: 售后}"),
        ("标签", "a，b|c", "tags: [a, b, c]"),
        ("skip", "否", ""),
        ("skip", "等接口", "skip: 等接口"),
        ("vars.language", "zh", "vars: {language: zh}"),
        ("vars", "{a: 1}", "vars: {a: 1}"),
        ("vip", "FALSE", "vars: {vip: false}"),
        ("备注", "随便写", ""),
    ],
)
def test_a_column_means_what_its_key_does(load, heading, cell, written):
    table = load("a.csv", saved([["input", heading], ["hi", cell]]))
    assert table == load("a.yaml", f"- input: hi\n  {written}")


def test_every_check_and_every_listed_heading_is_a_column():
    assert [meaning(name).name for name in CHECKS] == list(CHECKS)
    assert all(meaning(spelling) == column for spelling, column in known_headings().values())


def test_the_separator_that_gives_most_columns_wins_a_tie(load):
    assert load("a.csv", "问题(必填);shop\nhi;Elm")[0].vars == {"shop": "Elm"}


def test_numbered_keyword_columns_all_count(load):
    cases = load("a.csv", "问题,必须包含1,必须包含2\nhi,a,b\n")
    assert cases.checks() == {"contains": {"text": ["a"]}, "contains#2": {"text": ["b"]}}


def test_of_two_headings_for_one_key_the_other_is_a_variable(load):
    [case] = load("a.csv", "序号,编号,场景,分类,text,问题\n1,r1,售后,退款,t,hi\n")
    assert (case.id, case.category, case.input) == ("r1", "退款", "hi")
    assert case.vars == {"序号": "1", "场景": "售后", "text": "t"}


@pytest.mark.parametrize(
    ("heading", "meant"),
    [
        ("must_contian", "must_contain"),
        ("Must Contains", "must_contain"),
        ("catagory", "category"),
        ("critcal", "critical"),
        ("contxt", "context"),
        ("max_lenght", "max_length"),
        ("必需包含", "必须包含"),
        ("不能包函", "不能包含"),
    ],
)
def test_a_near_miss_of_a_known_heading_is_refused(refusal, heading, meant):
    message = refusal("a.csv", f"Title\ninput,{heading}\nhi,x\n")
    assert message.startswith(f'a.csv:2: unknown column "{heading}". Did you mean "{meant}"?')


ORDINARY = """expected expected_output answer content contact score status owner priority intent
reference location model lang output result title topic author date level label role product
期望答案 参考答案 标准答案 期望结果 期望输出 预期结果 实际结果 测试结果 测试人员 测试时间 用户类型
用户等级 用户名称 问题类型 问题来源 订单编号 商品编号 用户编号 商品分类 业务类型 优先级
用例等级 用例描述 输出内容 回答内容 是否通过 关键信息 实际回复 测试环境 测试步骤 测试数据"""


def test_ordinary_headings_are_no_near_misses(load):
    headings = ORDINARY.split()
    [case] = load("a.csv", saved([["input", *headings], ["hi", *headings]]))
    assert [(check.name, check.label) for check in case.checks] == [("same_answer", "expected")]
    assert set(headings) - set(case.vars) == set()


def test_a_near_miss_that_may_be_an_ordinary_word_is_a_warning(load):
    [notice] = load("a.csv", "问题,参考资科\nhi,x\n").notices
    assert (
        'a.csv:1: the column "参考资科" is read as a variable. Did you mean "参考资料"?' in notice
    )


def test_a_variable_is_found_whatever_its_heading_looks_like(cli, project, model):
    project(
        {
            "promptward.yaml": "vars: {shop: Elm}",
            "p.md": "{{ shop }} {{ order_date }} {{ 用户等级 }}",
            "c.csv": "Input,SHOP,Order Date,用户 等级\na,Oak,5 May,金\nb,,,\n",
        }
    )
    assert cli("run --prompt p.md --cases c.csv --concurrency 1").code == 0
    assert [seen.system for seen in model.requests] == ["Oak 5 May 金", "Elm"]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("a,b\n1,2\n", 'a.csv:1: no column holds the input. Head one "input" or "问题"'),
        ("T\nid,must_contain\n1,x\n", "a.csv:2: no column holds the input"),
        ("问题,输入\na,b\n", 'a.csv:1: the columns "问题" and "输入" mean the same'),
        ("input,x,x\na,b,c\n", 'a.csv:1: the columns "x" and "x"'),
        ("id,input\n1,Hello, world\n", "a.csv:2: this row has 3 cells, and the header has 2"),
        ('id,input\n1,"open\n2,next\n', "a.csv:2: a cell in this row opens with a double quote"),
        ('id,input\n1,"a\nb"\n1,c\n', 'a.csv:4: duplicate id "1"; the first is at a.csv:2'),
        ("input,max_length\na,1.200\n", 'a.csv:2: "max_chars" must be a whole number'),
        ("input,max_length\na,1.000\n", 'a.csv:2: "max_chars" must be a whole number'),
        ("input,regex\na,(\n", "a.csv:2: regex: invalid regex"),
        ("input,kind\na,boundry\n", 'a.csv:2: unknown kind "boundry". Did you mean "boundary"?'),
        ("input,expect.contians\na,b\n", 'a.csv:2: unknown check "contians"'),
        ('input,expect\na,"\n\n{a"\n', 'a.csv:2: in the column "expect", invalid YAML'),
        ("input\n", "a.csv:1: no cases"),
        ("", "a.csv:1: no cases"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(refusal, content, said):
    assert refusal("a.csv", content).startswith(said)


def test_titles_and_totals_among_the_rows_are_left_out_with_a_word(load):
    cases = load("a.csv", "id,input,max_length\n一、退款,,\n1,a,10\n2,b,20\n合计,,30\n")
    assert [case.id for case in cases] == ["1", "2"]
    assert cases.notices == [
        "a.csv:2: left out 2 rows with a title, a total or no input, from here."
    ]


def test_an_empty_input_is_a_case_and_is_questioned_unless_it_is_a_boundary(load):
    cases = load("a.csv", "input,kind,contains\n,boundary,\n,,x\n")
    assert [case.input for case in cases] == ["", ""]
    assert [notice[:37] for notice in cases.notices] == ["a.csv:3: this row has checks and no i"]


def test_a_long_number_that_excel_rounded_is_flagged(load):
    assert "rounded" in load("a.csv", "input,order\nhi,1.23457E+17\n").notices[0]


def test_sheets_that_are_not_read_are_named(load):
    sheets = {
        "说明": [["编号", "不可重复"], ["问题", "必填"], ["资料", "选填"], ["分类", "选填"]],
        "用例": [["问题"], ["a"]],
        "旧": [["问题"], ["b"]],
    }
    cases = load("a.xlsx", workbook(**sheets, edit=lambda book: book.worksheets()[2].hide()))
    assert cases.places == ["a.xlsx[用例]:2"]
    assert cases.notices == [
        'a.xlsx[说明]: this sheet was not read: it has no "input" or "问题" column.',
        "a.xlsx[旧]: this sheet was not read: it is hidden.",
    ]


def test_row_numbers_in_several_sheets_do_not_collide(load):
    data = workbook(退款=[["序号", "问题"], [1, "a"]], 物流=[["序号", "问题"], [1, "b"]])
    assert [case.id for case in load("a.xlsx", data)] == ["退款-1", "物流-1"]


def test_merged_cells_hold_for_every_row_and_a_header_may_take_two(load):
    def merge(book):
        for area, text in {
            "A1:A2": "分类",
            "B1:B2": "问题",
            "C1:D1": "期望",
            "A3:A4": "退款",
        }.items():
            book.worksheets()[0].merge_range(area, text)

    rows = [[], ["", "", "必须包含", "不能包含"], ["", "a", "x"], ["", "b", "", "y"], ["", "c"]]
    cases = load("a.xlsx", workbook(rows, edit=merge))
    assert [case.category for case in cases] == ["退款", "退款", ""]
    assert cases.checks(1) == {"not_contains": {"text": ["y"]}}


def test_a_long_document_fits_in_a_cell(load):
    assert len(load("a.csv", "input,context\nhi," + "长" * 200_000)[0].context) == 200_000
