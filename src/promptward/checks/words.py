"""Words, in scripts with and without spaces."""

import regex

# Scripts written without spaces, in which each character stands for a word.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
WORD_CHARACTER = rf"[\w--{UNSPACED}]"

_WORD = regex.compile(
    rf"{UNSPACED}\p{{M}}*|{WORD_CHARACTER}+(?:(?:['’-]|(?<=\d)[.,:](?=\d)){WORD_CHARACTER}+)*",
    regex.V1,
)
_UNSPACED = regex.compile(UNSPACED)


def words(text: str) -> list[str]:
    """Split `text` into words. `don't`, `1,000.50` and a Chinese character are one each."""
    return _WORD.findall(text)


def is_unspaced(word: str) -> bool:
    return _UNSPACED.match(word) is not None
