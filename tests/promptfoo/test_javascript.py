"""Each row's marks are what Node.js gives for the form on each reply: 1 is true."""

import pytest

REPLIES = [
    "",
    " \n",
    "yes",
    " Yes \n",
    "a b",
    "a  b ",
    "a\nb\n",
    "好。行！ok. ",
    '{"a": null}',
    "[1]",
    "5",
]
FORMS = {
    "output.split(' ').length < 3": "11101011111",
    "output.split(' ').length === 2": "01001001100",
    "output.trim().split(' ').length >= 2": "00001100100",
    "output.split(/\\s+/).length <= 2": "11101001111",
    "output.trim().split(/\\s+/).length === 1": "11110001011",
    "output.trim().split('\\n').length > 1": "00000010000",
    "output.trim().split('. ').length === 1": "11111111111",
    "output.split(/[.。！]+/).length > 3": "00000001000",
    "typeof output === 'string' && output.length > 0": "01111111111",
    "output.trim().toUpperCase() === 'YES'": "00110000000",
    "String(output).toUpperCase().includes('OK')": "00000001000",
    "new RegExp('^y', 'i').test(output.toString())": "00100000000",
    "/yes|\\u597d/.test(output.toLowerCase())": "00110001000",
    "output.search(/b$/) >= 0": "00001000000",
    "output.match(/\\d/) !== null": "00000000011",
    "'a' in JSON.parse(output)": "00000000100",
    "!('a' in JSON.parse(output))": "00000000010",
    "const d = typeof output === 'string' ? JSON.parse(output) : output;\n"
    "return d.a === null": "00000000100",
}


def scripts(codes, **more):
    return {"tests": [{"assert": [{"type": "javascript", "value": c}]} | more for c in codes]}


def test_each_form_passes_the_replies_that_javascript_does(imported, model, statuses):
    model.reply = lambda seen: REPLIES[int(seen.user)]
    numbers = [str(number) for number in range(len(REPLIES))]
    assert imported(scripts(FORMS, vars={"q": numbers})).findings == []
    marks = iter({"pass": "1", "fail": "0"}[status] for status in statuses())
    assert {form: "".join(next(marks) for _ in REPLIES) for form in FORMS} == FORMS


@pytest.mark.parametrize(
    "code",
    [
        "output.split('').length < 5",
        "output.split(/(,)/).length < 5",
        "output.split(' ').length < 99999999",
        "output.split(' ').length.length < 5",
        "output.toUpperCase().includes('ok')",
        "/Yes/.test(output.toLowerCase())",
        "(output.match(/a/) && output.match(/b/)) === null",
        "output.length in 5",
    ],
)
def test_a_form_that_only_looks_like_one_of_those_stays_code(imported, code):
    assert [found.code for found in imported(scripts([code])).findings] == ["disabled-code"]
