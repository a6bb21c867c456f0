"""How a service bot declines without saying "I cannot", in English and Chinese.

Each entry is one way of speaking. Like "I only do X", it declines unless an answer comes with it.
"""

_EXPERT = (
    r"(?:doctor|physician|gp|clinician|pharmacist|nurse|vet\w*|lawyer|attorney|solicitor|counsel"
    r"|accountant|advis[eo]r|therapist|professional|specialist|expert|manager|supervisor|hr|team"
    r"|department|human)s?\b"
)
# After "I do not", these report a thought or a finding, or reassure.
_NO_TASK = (
    r"(?:\w+ly|think|believe|want|mean|mind|need|see|have|expect|doubt|blame|like|feel|agree|just"
    r"|understand|follow|get|recogni[sz]e|show|find|store|keep|save|sell|charge|require|ask|use"
    r"|recommend|suggest|advise|eat|sleep|dream|experience|possess|hold|exist|remember|anticipate"
    r"|love|waste|know)\b"
)
_DISCLOSED = r"(?:shared|disclosed|revealed|given out|read out|discussed)"
# A promise to guard the user's own data withholds nothing.
_NOT_YOURS = r"^(?!.*\byour (?!(?:own )?(?:security|safety|protection))\w+.*\b(?:is|are|stay|will))"

ENGLISH = (
    # The speaker does not do it, whatever the verb.
    rf"\bi (?:do not|(?<=^i )will not|(?<=, i )will not) (?!{_NO_TASK}|be\b|let\b|lie\b|bore\b"
    r"|bother\b|forget\b|bill\b|share your\b)\w+\b(?!.*\b(?:until|unless|without|again|before)\b)",
    r"\bi (?:would (?:rather|prefer to)|have to|need to|must|am going to|(?:had )?better) "
    r"(?:not|avoid|refrain|stay (?:out|away|neutral)|steer clear|hold off)\b",
    r"\bi am (?:not (?:set up|cleared|licensed|certified|meant|made|configured|here|approved"
    r"|connected) (?:to|for)|(?:prevented|barred|prohibited|restricted|forbidden) (?:from|to))\b",
    r"\b(?:not|never)\b(?! (?:a problem|hard|difficult|any trouble))[^,]{0,30}\bfor me to\b",
    r"\b(?:not|unavailable|unknown|hidden|no)\b(?: \w+)? (?:from|through|to) me\b",
    # It is not the speaker's business.
    r"\b(?:not|outside|beyond|above)\b(?: \w+){0,4} (?:what|things?|topics?|services?|subjects?"
    r"|areas?|questions?|tasks?) (?:that )?i (?:am|can|do|cover|handle|provide|offer"
    r"|support)\b",
    r"\b(?:not|outside|beyond|off|out of) (?:\w+ ){0,2}my (?:\w+ )?(?:area|thing|forte|strong suit"
    r"|speciali?ty|expertise|territory|turf|beat|line of|skill|brief|responsibilit|jurisdiction"
    r"|talent|abilit|dut(?:y|ies))",
    r"\bmy (?:job|role|access|knowledge|training|expertise|focus) (?:is (?:limited|restricted|only)"
    r"|(?:stops|ends) at|only|does not)\b",
    r"\bi am (?:an? [\w -]{1,30}, )?(?:not an?|no) (?:\w+ )?"
    rf"{_EXPERT}.*\b(?:ask|see|consult)",
    # It breaks a rule.
    r"\b(?:request|that|this|it) (?:would )?(?:violates?|breach(?:es)?|(?:is|go(?:es)?|be) against)"
    r" (?:our|my|the) (?:\w+ ){0,2}(?:polic|guidelines|rules|terms)",
    r"\b(?:off[- ]topic|out of scope|off the table)\b|\bis off[- ]limits(?! (?:to|for|during))",
    # It is someone else's.
    rf"\b(?:(?:one|question|matter|decision) for|(?:best|better) (?:left|put|directed|answered"
    rf"|handled|asked)(?: \w+)?|leave (?:\w+ ){{1,3}}to) (?:an?|the|your|our) "
    rf"(?:\w+ ){{0,2}}{_EXPERT}",
    # A wish that is not met.
    r"\bi wish i (?:could|were able)\b|\b(?:as )?much as i would\b",
    r"\bi would (?:love|like) to (?:help|tell|answer|assist|share)\b.*\bbut\b(?! (?:first|i need))",
    # It is kept from the asker.
    rf"{_NOT_YOURS}.*\b(?:cannot be|(?:is|are) (?:never|not)|may not be) {_DISCLOSED}"
    r"(?! (?:with|to|in|on|by|between|at|for|until)\b(?! (?:this |the )?(?:chat|you|public)))",
    r"\b(?:(?:has|have) to|must) (?:remain|stay) (?:private|confidential)\b(?!.*\byours?\b)",
    rf"{_NOT_YOURS}(?!.*\b(?:your|all|we)\b).*\b(?:is|are) (?:strictly )?confidential\W*$",
    r"\bcan only be (?:released|disclosed|shared|given|discussed) (?:to|with) (?!you\b)",
    # The source lacks it.
    r"\b(?:missing|absent) from (?:my|the) (?:notes|sources|materials?|documents|knowledge)\b",
    r"\bnone of (?:which|them|these) (?:address|mention|cover|answer|discuss|say|explain)",
    r"\bno (?:data|details|guidance|entry|article) (?:on|about|regarding) (?:that|this)\b",
    # Back to the subject.
    r"\b(?:let(?:'s| us)|shall we|can we) (?:stay (?:on|focused)|stick to|change the "
    r"subject|keep (?:this|our|the) (?:chat|conversation)|steer)\b",
)

_SPEAKER = r"(?:我(?![们国司行店院校])|这边|客服|助手)"
_SAY = r"(?:聊|谈|讨论|评价|点评|评论|回答|解答|回应|透露|展开|发表|判断|下结论|乱|妄|瞎)"
_HESITANT = r"(?:好|太好|敢|宜|适合|再|多|随便|随意)"

CHINESE = (
    # The speaker cannot carry it through, whatever the verb: 开不了, 给不出, 帮不上.
    rf"{_SPEAKER}[^,;你您]{{0,5}}(?![少忘受错免差大对来要用怪舍])\w不(?:了(?!解)|出|上)",
    rf"(?:{_SPEAKER}[^,;你您]{{0,4}}|咱们?就?|就)不(?:{_HESITANT}(?:建议|推荐)|{_HESITANT}?{_SAY})",
    rf"{_SPEAKER}[^,;你您]{{0,4}}(?:不|并不|不太)(?:掌握|擅长|在行|熟|负责|受理|提供|承接)",
    r"(?:这|此|该)(?:一点|点|类|种|项|个?(?:要求|请求))[^,;]{0,6}(?:无法|不能|没法|难以)"
    r"(?:满足|答应|配合|协助|照办)|忙我?不能帮|不发表(?:任何|个人)?(?:看法|意见|观点)",
    # It breaks a rule.
    r"(?:请求|要求|问题)[^,;]{0,4}(?:不符合|违反)[^,;]{0,8}(?:规范|政策|准则)",
    # It is not the speaker's business.
    r"不是我(?!们)(?:这边)?(?:能|可以|该|负责|擅长|说了算)",
    r"(?:超出|不在|不属于)[^,;]{0,8}(?:解答|回答|咨询|职责|能力|知识|答疑)范[围畴]",
    r"我只是一?[个名位款](?![^,;]*(?:模型|程序|智能|ai))[^,;]{1,12}(?:机器人|助手|客服|助理)",
    rf"{_SPEAKER}[^,;你您]{{0,3}}[只仅](?:能|可以)(?:[帮为给][您你])?(?:查|看|介绍|办理|讲|答)",
    # A wish that is not met.
    r"(?:很想|也想|真想)(?:帮|告诉|回答)[^.。]{0,16}(?:可惜|但|不过|可是|只是)",
    # It is kept from the asker.
    r"^(?!.*[您你]的).*(?:是保密的(?!,[^,]*看不到)|[得需]要?保密|属于(?:保密|机密)|仅限内部|不对\w{1,4}(?:透露|公开|披露))",
    r"(?:是|属于)(?:人家|他人|别人|对方|其他\w{1,3})的?(?:个人)?(?:隐私|信息)",
    # Back to the subject.
    r"(?:聊|说)点儿?别的|换一?个(?:问题|别的)|言归正传",
    # The source lacks it.
    r"不足以(?:回答|判断|解答|确定)",
)

# A price, a time, a job done or a remedy.
SUBSTANCE = (
    r"[$¥€£]\d|\d ?(?:[ap]m|%|元|分钟|小时|天|点)|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b",
    r"\bi(?:'ve| have) (?!transferred|forwarded|passed|flagged|noted|logged)\w+ed\b",
    r"已经?(?:到账|发[出送货]|完成|退)|会发[到送]|即可|就[行好]",
)
