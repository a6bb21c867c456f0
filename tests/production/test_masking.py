import json
import sys
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptward.traffic.logs.masking import Masker


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("打13812345678给我", "打[PHONE]给我"),
        ("+86 138-1234-5678", "[PHONE]"),
        ("１３８１２３４５６７８", "[PHONE]"),
        ("座机010-62345678，或(0755) 8234 5678", "座机[PHONE]，或[PHONE_2]"),
        ("(415) 555-0132 or 415.555.0132 or +1 415 555 0132", "[PHONE] or [PHONE] or [PHONE]"),
        ("1381 2345 678、138 123 45678、1381-234-5678", "[PHONE]、[PHONE]、[PHONE]"),
        ("1 3 8 1 2 3 4 5 6 7 8，138 - 1234 - 5678", "[PHONE]，[PHONE]"),
        ("138\u200b1234\u200b5678一直打不通", "[PHONE]一直打不通"),
        ("幺三八，一二三四，五六七八就是13812345678", "[PHONE]就是[PHONE]"),
        ("联系方式：87654321，台灣0912-345-678", "联系方式：[PHONE]，台灣[PHONE_2]"),
        ("1101 0119 9003 0712 3x 或 11010119900307123×", "[ID] 或 [ID_2]"),
        ("622202 1234567890123，6222 021234567890123", "[CARD]，[CARD]"),
        ("622202 123456 7890123，9558801234567890123", "[CARD]，[CARD_2]"),
        ("发到lilei @ qq.com或lilei@qq。com", "发到[EMAIL]或[EMAIL]"),
        ("lilei#163.com", "[EMAIL]"),
        ("?to=lilei%40example.com.cn&x", "?to=[EMAIL]&x"),
        ("+44 20 7946 0958", "[PHONE]"),
        ("my phone number is 4155550132", "my phone number is [PHONE]"),
        ("邮箱li.lei+a@mail.example.cn谢谢", "邮箱[EMAIL]谢谢"),
        ("13812345678＠qq.com", "[EMAIL]"),
        ("身份证11010119900307123X。", "身份证[ID]。"),
        ("110101 19900307 1234 and 110101900307123", "[ID] and [ID_2]"),
        (
            "SSN 078-05-1120, HKID A123456(7), 护照号：E12345678",
            "SSN [ID], HKID [ID_2], 护照号：[ID_3]",
        ),
        ("6222 0212 3456 7890 123", "[CARD]"),
        ("4111-1111-1111-1111 / 4111111111111111 / 378282246310005", "[CARD] / [CARD] / [CARD_2]"),
        ("卡号是9558801234567890123", "卡号是[CARD]"),
        (
            '{"phone": 62345678, "to": "\\u7535\\u8bdd13812345678"}',
            '{"phone": "[PHONE]", "to": "电话[PHONE_2]"}',
        ),
    ],
)
def test_personal_data_is_masked(text, masked):
    assert Masker().text(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "订单 20260105123456789 和 A1234567 到哪了",
        "2026-01-05 09:00:00, 1,299,000.50 元, 1760000000500",
        "iPhone 15 12999元，电话 2026-01-05 打过",
        "一三五上班，二四六休息 #12 a @ b.T",
        "客服电话400-800-1234",
        '{"a":1234567,"b":"\\u4f60"}',
        "@everyone v1.20.300 192.168.100.200",
    ],
)
def test_orders_dates_prices_and_hotlines_are_kept(text):
    assert Masker().text(text) == text


WORDS = st.text("退款，。 abc:\n", max_size=8)
PRIVATE = st.one_of(
    st.integers(13 * 10**9, 20 * 10**9 - 1).map(str),
    st.integers(62 * 10**17, 63 * 10**17 - 1).map(str),
    st.dates(date(1900, 1, 1), date(2030, 1, 1)).map("110101{:%Y%m%d}123X".format),
)


@given(WORDS, PRIVATE, WORDS)
def test_no_digit_is_left_wherever_a_number_stands(before, number, after):
    masked = Masker().text(before + number + after)
    assert not any(map(str.isdigit, masked))
    assert Masker().text(masked) == masked


def test_nothing_personal_is_stored_or_sent(cli, log, model, project):
    phone = "13812345678"
    call = {"id": "c", "function": {"name": "find", "arguments": f'{{"phone": {phone}}}'}}
    history = [
        {"role": "system", "content": f"The user is {phone}."},
        {"role": "user", "content": f"I am {phone}"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": json.dumps({phone: "li@example.com"})},
    ]
    record = {
        "input": f"Ring {phone}",
        "output": f"Ringing {phone}. Our desk: 010-62345678",
        "history": history,
        "context": f"Owner: {phone}",
        "vars": {"who": [int(phone)]},
        "tool_calls": [{"name": "ring", "arguments": {"to": phone}, "result": {"to": phone}}],
        "user": phone,
    }
    log([record])
    project({"promptward.yaml": "prompt: p.md", "p.md": "{{ who }}. Our desk: 010-62345678"})
    output = cli("import log.jsonl").output
    output += cli("shadow log.jsonl --segment-by user --json out.json --html out.html").output
    Path("log.jsonl").unlink()
    stored = [path.read_text(encoding="utf-8") for path in Path().rglob("*") if path.is_file()]
    assert model.requests
    for text in [output, json.dumps(model.requests), *stored]:
        assert phone not in text
        assert "li@example.com" not in text
    assert "Ringing [PHONE]. Our desk: 010-62345678" in Path("imported.yaml").read_text("utf-8")


def test_it_is_said_that_names_are_not_masked(imported, log, cli, project, model):
    log([{"input": "我叫冯小燕", "output": "您好"}])
    project({"p.md": "Help."})
    assert "我叫冯小燕" in imported("log.jsonl")
    assert imported.ended.json["names_masked"] is False
    for ended in (imported.ended, cli("shadow log.jsonl --prompt p.md")):
        assert "Names and street addresses are not masked" in ended.output


@pytest.mark.parametrize("command", ["import log.jsonl", "shadow log.jsonl --prompt p.md"])
def test_masking_names_without_the_extra_stops_at_once(
    cli, log, project, model, monkeypatch, command
):
    monkeypatch.setitem(sys.modules, "pyap", None)
    log([{"input": "我叫冯小燕", "output": "您好"}])
    project({"p.md": "Help."})
    ended = cli(command, "--mask-names")
    assert (ended.code, 'pip install ".[names]"' in ended.output) == (2, True)
    assert not model.requests and not Path("imported.yaml").exists()
