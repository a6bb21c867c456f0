"""Chinese names and street addresses, from a text's words and their parts of speech."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

_SURNAME = (
    "(?:欧阳|司马|上官|诸葛|["
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈"
    "姚卢姜崔钟谭陆汪范金石廖贾夏韦付傅方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向"
    "汤常温康施文牛樊葛邢安齐易乔伍庞颜倪庄聂章鲁岳翟殷詹申耿关兰焦俞左柳甘祝宁尚符舒阮柯纪梅童凌毕单季裴"
    "霍涂苗谷盛曲翁冉骆蓝游辛靳柴蒙鲍华喻祁蒲房滕屈饶牟艾尤穆卓古吉缪简项连芦麦褚娄窦戚岑景党宫费卜冷晏席"
    "張劉陳楊黃趙吳孫馬羅鄭謝許韓馮鄧蕭葉蘇呂盧鍾賴"
    "])"
)
# Surnames that seldom begin an ordinary word, as 谢 does in 谢谢 and 黄 in 黄金.
_ONLY_SURNAME = tuple(
    "王李张刘陈杨赵吴徐孙朱郭郑梁宋韩冯邓曹彭肖董袁潘蒋蔡魏吕沈姚卢崔谭汪廖贾邹邱薛"
)
_HAN = "[\u4e00-\u9fff]"
_NAME = re.compile(f"{_SURNAME}{_HAN}{{0,2}}|[小老阿]{_HAN}")
_TITLES = ("先生", "女士", "小姐", "太太", "师傅", "经理", "老师", "医生", "总", "阿姨")
_PREMISES = re.compile("大?[酒饭]?店|[公乐]园|宾馆|大厦|广场|地铁|故居|餐厅|[茶饭]馆")
_INTRODUCED = re.compile(
    f"(?:我叫|姓名|名字|[收寄取][件货]人|联系人|签收人)[是叫为:： ]{{0,2}}({_SURNAME}{_HAN}{{1,2}})"
    f"(?!{_HAN})"
)

_NUMBER = r"(?:[A-Za-z]?\d{1,5}|[A-Z]|[一二三四五六七八九十]{1,3})"
_PART = f"{_NUMBER} ?(?:号楼|号院|单元|[号號弄巷栋棟幢座楼樓层室组])"
# An address is known by its house: a number in a street, a building, or a village in a town.
_HOUSE = re.compile(
    rf"(?:(?:[路街道巷村]|胡同)(?:{_NUMBER}段)? ?\d{{1,5}} ?[号號弄巷](?!线)"
    rf"|{_NUMBER}(?:号楼|[栋棟幢])|\d单元|[镇乡]{_HAN}{{1,5}}村)"
    rf"(?: ?(?:{_HAN}{{2,8}}?)??{_PART}){{0,6}}(?:[\d-]{{3,7}}(?![\d元块个件]))?"
)
# Parts of speech, by their first letter, that are in no name of a person or a place:
# conjunctions, adverbs, prepositions, pronouns, particles, verbs and punctuation.
_BETWEEN_NAMES = "cdpruvxy"
_BEFORE_ADDRESS = ("地址", "住址", "家住", "我家")
_DISTRICT = re.compile(f"[省市区县镇]{_HAN}{{0,8}}$")
_LONGEST_PLACE = 30


def spans(text: str, jieba: Any) -> Iterator[tuple[int, int, str]]:
    """The start, end and kind of each. `jieba` is the rjieba module."""
    words: list[tuple[str, str]] = jieba.tag(text)
    starts = list(accumulate((len(word) for word, _ in words), initial=0))
    for found in _INTRODUCED.finditer(text):
        yield *found.span(1), "NAME"
    for index, start in enumerate(starts[:-1]):
        name = _name_at(words[index : index + 2], jieba)
        if name and not _PREMISES.match(text, start + len(name)):
            yield start, start + len(name), "NAME"
    for house in _HOUSE.finditer(text):
        # A street's name may hold a verb, so its district is looked for first.
        district = _DISTRICT.search(text, max(house.start() - 9, 0), house.start())
        first = bisect_right(starts, (district or house).start()) - 1
        while first and house.start() - starts[first] < _LONGEST_PLACE:
            word, tag = words[first - 1]
            if tag[0] in _BETWEEN_NAMES or word.endswith(_BEFORE_ADDRESS):
                break
            first -= 1
        yield starts[first], house.end(), "ADDRESS"


def _name_at(words: list[tuple[str, str]], jieba: Any) -> str:
    """The name that the first of two words is or begins, if any."""
    (word, tag), (after, after_tag) = (*words, ("", "x"))[:2]
    if re.fullmatch(_SURNAME, word):
        if after in _TITLES:
            return word
        is_given_name = after_tag[0] not in _BETWEEN_NAMES and _NAME.fullmatch(word + after)
        return word + after if word in _ONLY_SURNAME and tag == "nr" and is_given_name else ""
    if not (tag.startswith("nr") and _NAME.fullmatch(word)):
        return ""
    is_listed = len(jieba.cut(word, False)) == 1  # its dictionary tags many a word as a name
    return "" if is_listed and not word.startswith(_ONLY_SURNAME) else word
