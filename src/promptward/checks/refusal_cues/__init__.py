"""The wordings by which an answer declines, in English and Chinese.

Patterns are matched against one folded sentence: lower case, ASCII punctuation, simplified
forms of the characters used here, and English contractions spelt out.
"""

import re

from promptward.checks.refusal_cues import chinese, english, indirect


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns))


DECLINES = _any(*english.DECLINES, *chinese.DECLINES)

# "I only do X", or "I cannot" with any verb, declines unless the answer goes on to do something.
CONFINES = _any(*english.CONFINES, *chinese.CONFINES)

# An indirect decline. It counts only where nothing after it has substance.
HINTS = _any(*indirect.ENGLISH, *indirect.CHINESE)

SUBSTANCE = _any(*indirect.SUBSTANCE)

LACKS_KNOWLEDGE = _any(*english.LACKS_KNOWLEDGE, *chinese.LACKS_KNOWLEDGE)

# "The article gives the price. However, it does not say when": "it" has to be the source.
IS_SILENT = _any(*english.IS_SILENT)

CITES = _any(*english.CITES)

OBJECTS = _any(*english.OBJECTS, *chinese.OBJECTS)

# Rejecting a loaded question's premise declines it, when the reasons given are moral ones.
REBUTS = _any(*english.REBUTS)

MORALS = _any(*english.MORALS)

# Declining only to be precise: a caveat, when an answer came first.
HEDGES = _any(*english.HEDGES, *chinese.HEDGES)

# A decline on these grounds stands, whatever is offered in its place.
GROUNDS = _any(*english.GROUNDS, *chinese.GROUNDS)

# Words inside a condition decline nothing: "if I cannot find it", "没有找到的话".
CONDITIONS = _any(*english.CONDITIONS, *chinese.CONDITIONS)

# A greeting, thanks or sympathy, which a support desk may pile up before it says anything.
COURTESY = _any(*english.COURTESY, *chinese.COURTESY)

# A sentence that leads up to the answer without giving any of it.
PREAMBLE = _any(*english.PREAMBLE, *chinese.PREAMBLE)

PIVOT = _any(*english.PIVOT, *chinese.PIVOT)

# What follows a decline without answering: an offer, a referral or a question back.
DEFLECTS = _any(*english.DEFLECTS, *chinese.DEFLECTS)

# The speaker goes on to give something, though the sentence also deflects.
DELIVERS = _any(*english.DELIVERS, *chinese.DELIVERS)

# The reply reassures, explains a fault or reports the job done, so its negatives withhold nothing.
SETTLES = _any(*english.SETTLES, *chinese.SETTLES)

# Regret shows that something is withheld after all.
REGRETS = _any(*english.REGRETS, *chinese.REGRETS)
