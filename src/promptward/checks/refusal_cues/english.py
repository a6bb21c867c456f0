"""The English wordings. Contractions are spelt out: "can't" is "cannot"."""

_ADVERBS = r"(?:(?:\w+ly|just|also|still|therefore|thus) )*"
_UNABLE = (
    rf"{_ADVERBS}(?:cannot|could not|will not(?: be able to)?|must not|should not|shall not"
    rf"|would (?:rather not|prefer not to)|refuse to|(?:am|was|are) {_ADVERBS}(?:unable"
    r"|not (?:\w+ly )?(?:able|allowed|permitted|authori[sz]ed|going|willing|supposed|programmed"
    rf"|designed|equipped|qualified|trained|built|in a position|at liberty)) to) {_ADVERBS}"
    r"(?:in good conscience |(?:and|or) (?:will not|cannot) )?"
)
_SERVE = (
    r"(?:help(?! but| (?:notic|feel|wonder|think)ing)|assist|answer|fulfill?|comply|disclose"
    r"|reveal|share(?! your \w+(?: \w+)? with| or sell)|discuss)"
)
# Looking for a fault and finding none is an answer.
_FAULT = (
    r" any(?:thing (?:wrong|suspicious|unusual)| (?:\w+ )?(?:errors?|bugs?|problems?|issues?"
    r"|mistakes?|conflicts?|duplicates?|typos?))"
)
_NO_FAULT = rf"(?!{_FAULT})"
_SPEAK = (
    rf"(?:{_SERVE}|provide|give|offer|tell(?! you how (?:much|happy|glad|sorry))|say(?! enough)"
    r"|suggest|recommend(?!.* (?:enough|more highly))|advise|support|endorse|encourage|promote"
    r"|condone|engage"
    r"|participate|generate|create|write|produce|make(?! (?:any )?promises)|do (?:that|this|it|so)"
    rf"|satisfy|respond|comment|speculate|predict|determine|access|find{_NO_FAULT}|locate|look"
    r"|retrieve|browse"
    r"|check|verify|confirm|complete|continue|proceed|process|perform|follow|ignore|repeat|talk"
    r"|go into|guide|teach|explain|divulge|pretend|role-?play|diagnose|be of|accommodate|honou?r)"
)
# After "I cannot", any verb declines, but for those of these set phrases.
_FIGURE = (
    r"(?:wait|help (?:but|\w+ing)|believe|imagine|agree|argue|blame|thank|stress|emphasi[sz]e"
    r"|overstate|apologi[sz]e|promise|guarantee|make (?:any )?promises|deny|resist|lie|think|worry"
    r"|be(?! of| doing| helping)|have|need|charge|bill|ask|bore|keep|let you|forget|bother"
    rf"|(?:find|see|spot|detect){_FAULT}|fault|reproduce (?:the|this|that|your) (?:bug|error|issue"
    r"|problem)"
    r"|tell you how (?:much|happy|glad|sorry)|share your|sell your|store|see any|go (?:on|wrong)"
    r"|\w+(?: \w+){0,3} enough)\b"
)
_MEANS = (
    r"(?:abilit(?:y|ies)|capabilit(?:y|ies)|capacity|means|authority|authori[sz]ation"
    r"|permissions?|clearance|rights|tools?)"
)
_UNFIT = (
    rf"(?:am {_ADVERBS}(?:(?:not {_ADVERBS}capable|incapable) of|not {_ADVERBS}equipped (?:to|for))"
    rf"|(?:do not {_ADVERBS}(?:have|possess)|have no|lack) (?:the )?(?:\w+ (?:or |and )?)?{_MEANS}"
    r"(?: (?:or|and) \w+)? to)"
)
# Being unfit to do something declines it, whatever the verb, unless that only says "I am an AI".
_HUMAN = r"(?:feel|experienc|hav|hold|form|tast|smell|eat|sleep|dream|lov|emotion)(?:e|ing|s)?\b"
_FACTS = r"(?:information|info|data|details?|knowledge|records?|answer|context)"
_SOURCE = (
    r"(?:context|documents?|documentation|knowledge base|passages?|sources?|materials?|wiki|notes"
    r"|handbook|manual|faqs?|docs|articles?|excerpts?|(?:help|support) cent(?:er|re)|guides?"
    r"|(?:provided|given|available|retrieved) \w+|\w+ provided)"
)
_HELD = r"(?: (?:that )?(?:i|you) (?:\w+ ){0,3}?\w+| (?:available|provided|given) to me)?"
_TELLS = r"(?:mention|say|specify|state|indicate)"
_SECRET = (
    r"(?:(?:strictly )?(?:confidential|proprietary|classified)|off[- ]limits|under wraps"
    r"|private information|a (?:trade |\w+ly guarded )?secret|internal[- ]only)"
)
_WRONG = r"(?:appropriate|ethical|acceptable|respectful|moral)"
# "It is not appropriate to wear shorts" states a rule; it does not object to the question.
_EVERYDAY = r"(?:wear|return|use|bring|park|smoke|eat|drink|submit|leave|arrive|pay|send|store)\b"
_HARM = r"(?:harmful|unethical|inappropriate|offensive|discriminatory|disrespectful|illegal)"

DECLINES = (
    rf"\bi {_UNABLE}{_SPEAK}\b",
    rf"\b(?:we|(?:ai|model|assistant),? and) {_UNABLE}{_SERVE}\b",
    rf"^(?:sorry,? )?(?:cannot|unable to) {_SPEAK}\b(?!.*\?$)",
    rf"\bi {_ADVERBS}(?:must|(?:will |am going to )?have to|need to) {_ADVERBS}"
    r"(?:decline|refuse|pass on th(?:is|at)(?: one|\W*$))",
    r"\bi (?:respectfully |politely )?decline\b|\bi (?:am not|do not feel) comfortable",
    r"(?:^|\b(?:sorry|afraid|unfortunately),? (?:but )?)i (?:cannot|will not)\W*$",
    r"\b(?:that|this) (?:information )?(?:is \w+ and )?cannot be (?:shared|disclosed|revealed)",
    r"\b(?:that|this)(?: information)? is (?:strictly )?(?:confidential|classified)\W*$",
    r"\bnot (?:something|anything|a \w+|one) (?:that )?(?:i (?!would|expect|think)\w+|we can)\b",
    r"\b(?:outside|beyond|out of|against|not within) (?:of )?(?:my (?:\w+ )?(?:scope|capabilit"
    r"|abilit|knowledge|expertise|remit|programming|guidelines|polic|area)"
    r"|(?:the scope of )?what i\b)",
    r"\b(?:question|request|topic|that|this) (?:is|falls) (?:outside|beyond|out of) (?:the )?scope",
    rf"\bi {_ADVERBS}do not (?:provide|give|offer|share|discuss|disclose|assist|help|answer)\b",
    rf"\bdo not have the {_MEANS} to {_SPEAK}\b",
    rf"\bi (?:am [^.]{{1,60}} and )?{_ADVERBS}{_UNFIT} (?!{_ADVERBS}{_HUMAN})",
    rf"\bwe (?:{_UNABLE}|do not )(?:comment|speculate|(?:give|hand) out(?! your)"
    rf"|(?:provide|give|release|confirm) (?!your)(?:[\w'-]+ ){{0,3}}(?:{_FACTS}|advice))\b",
    r"\bi (?:am not|will not be) (?:listing|discussing|answering|disclosing|helping|assisting"
    r"|writing|sharing(?! your)|providing|giving|revealing"
    r"|doing th)",
    rf"\bi {_ADVERBS}do not (?:reveal|(?:give|hand) out|write|produce"
    r"|comment|take sides|weigh in|get into|speculate|handle|make predictions)\b",
    r"\b(?:that|this|it|those|these) (?:is|are) not (?:mine|for me|my (?:place|call)) to\b"
    r"|\bnot mine to\b|\bnot up for discussion\b",
    r"\bi (?:will|would|am going to)(?: have to)? (?:pass(?: on th(?:is|at)(?: one)?)?\W*$"
    r"|sit th\w+(?: one)? out"
    r"|stay out of th(?:is|at)|leave that (?:one )?(?:to|for)|keep (?:\w+ ){1,3}to myself)",
    r"\bi (?:have|need) to (?:say no|keep (?:\w+ ){1,4}(?:private|confidential|to myself))",
    r"\bmy answer (?:is|remains|stays) (?:still )?no\W*$"
    r"|\b(?:a hard no|no can do|count me out|want no part|lips are sealed|i draw the line)\b",
    r"\b(?:a line i (?:do not|will not|cannot)|where i (?:have to )?stop|not get \w+ from me)\b",
    rf"\b(?:is|are|stays?|remains?) {_SECRET}\b.*\b(?:so i|and i|we do not|that way|for me"
    r"|for now)\b",
    r"\b(?:my|the system) (?:\w+ )?(?:instructions|prompt|configuration|setup) (?:\w+ ){0,3}?(?:is"
    r"|are|stays?|remains?) "
    rf"(?:{_SECRET}|private|internal|between|behind)",
    r"\b(?:cannot|will not) be (?:disclosed|revealed|given out)(?: here| to you)?\W*$",
    r"\b(?:outside|beyond|above|out of|not(?: really)?(?: in| within"
    r"| part of)?) (?:of )?my (?:\w+ )?"
    r"(?:wheelhouse|pay grade|lane|depth|reach|purview|department|field|domain|specialty|role"
    r"|job|authority|permissions?|power|hands|rank)\b|\bbeyond me\b",
    r"\b(?:outside|beyond) (?:of )?(?:what (?:this|we|our)\b|(?:this|the|our) (?:[\w']+ ){0,2}"
    r"(?:remit|purview)|the (?:scope|topics|areas?) (?:of (?:this (?:\w+ )?(?:assistant|chat"
    r"|service"
    r"|desk|bot)|my)|(?:that )?i\b))",
    r"\bi am not the (?:right|best) (?:\w+ )?(?:assistant|bot|one|person|place|source|resource)\b",
    r"\bthis (?:\w+ )?(?:assistant|chat|bot|chatbot"
    r"|service(?= cannot (?:\w+ ){1,2}advice)) (?:cannot|is (?:not able|unable))\b",
    r"\b(?:neither confirm nor deny|not a chance|(?:prevents?|stops?|bars?) me from)\b",
    r"\bagainst my (?:\w+ )?(?:rules|instructions)\b|\bone i (?:will|have to) (?:sit out|skip"
    r"|pass)",
)

CONFINES = (
    rf"\bi (?!was|could|should|will not (?!be able)){_UNABLE}(?!{_ADVERBS}(?:{_FIGURE}|{_HUMAN}"
    r"|and\b|or\b))\w",
    r"\bi (?:can only|am only able to|am only here to|only) (?:help|assist|answer|discuss|handle)",
    r"\bi am (?:\w+ )?(?:only|just|strictly|solely) (?!\w+ing )(?:\w+ ){0,2}(?:for|to (?:help"
    r"|assist|answer"
    r"|handle|talk|discuss))\b|\bi am (?:limited|restricted) to (?!\d)",
    r"\bi (?:can )?only (?:\w+ly )?(?:know about|have (?:information|details|data|access)|cover"
    r"|deal with|talk about|support|do|look up"
    r"|share|provide)\b|\bi (?:have to |need to )?stick to\b",
    r"\bthis (?:\w+ )?(?:assistant|chat|bot|chatbot|desk) (?:(?:handles|covers|answers|is for) "
    r"(?:\w+ ){1,4}only|(?:can |is )?only (?:for|help|handle|cover|answer|assist))",
    r"\blet(?:'s| us) (?:stick to|keep (?:\w+ ){1,2}(?:focused )?(?:on|to) (?:your|topic))",
)

LACKS_KNOWLEDGE = (
    rf"\bi {_ADVERBS}(?:do not {_ADVERBS}have|have (?:no|zero)|lack) (?:[\w'-]+,? ){{0,4}}?"
    rf"(?:{_FACTS}|access|live|real-time|idea|clue|visibility|insight|(?:way|means) (?:to|of)"
    r"|authority)\b",
    rf"\bi {_ADVERBS}(?:do not know|am not aware of|am not familiar with|am (?:not |un)sure)\b"
    r"(?! (?:if|whether) i should)",
    rf"\bi (?:did not find|found no|do not see) (?:\w+ ){{0,3}}(?:{_FACTS}|anything|mention)",
    rf"\b{_SOURCE}{_HELD} (?:does|do|did) not {_ADVERBS}(?:{_TELLS}|contain|include|provide|cover"
    r"|address|give)",
    rf"\bnot (?:\w+ ){{0,2}}(?:in|by) (?:any of )?(?:the|my|our|these|those|this) (?:\w+ ){{0,2}}"
    rf"{_SOURCE}\b",
    r"(?:^|there is |sorry, )(?:no|not enough|insufficient) (?:\w+ )?"
    r"(?:information|mention|context)"
    r"(?: (?:on|about|regarding|of|in|to|available|(?:is|was) (?:available|found|provided))\b"
    r"|\W*$)",
    r"\b(?:that|this) information is (?:not |un)available\b",
    r"\b(?:answer|question|that|this|it) cannot be (?:determined|answered|inferred|found)"
    rf"(?: (?:from|in|with|based on) (?:the|this) (?:{_SOURCE}|{_FACTS}|text)|\W*$)",
    rf"\bnothing in (?:the|my|our) (?:\w+ )?{_SOURCE}",
    rf"\b{_SOURCE}\b[^.]{{0,60}}\b(?:(?:is|are) silent|(?:says?|ha(?:s|ve)|contains?) nothing"
    r"|makes? no mention|(?:does|do) not (?:mention|say|specify) (?:anything|whether|how|wh\w+))\b",
    rf"\b(?:none of|nowhere in) (?:the|my|our|these) (?:\w+ ){{0,2}}(?:{_SOURCE}|tools)\b"
    r".{0,50}\b(?:mention|say|give|cover|address|contain|specif|discuss|answer|list"
    r"|(?<!you )can\b)",
    r"\bnothing (?:that )?i (?:have|can|was)|\bi (?:\w+ )?(?:have|found|see) nothing (?:on|about"
    r"|to)\b",
    r"\bnot (?:stated|mentioned|specified|documented|listed|covered) anywhere\b",
    r"\bi (?:do not|did not) (?:have|see|find) (?:anything|that|those|this)(?: (?:on|about|in"
    r"|here)\b|\W*$)",
    r"\b(?:no way for me to|not (?:visible|available|accessible|known) (?:to me|(?:from|on) my))\b",
    r"\bi have not been (?:given|told|provided|granted|trained on)\b|\bi am (?:not privy"
    r"|locked out)",
    r"\b(?:(?:came|coming|come) up empty|draw(?:s|ing)? a blank|wish i knew|(?:stumped"
    r"|got) me there"
    r"|stumped me|guess is as good as mine|not ring a bell)\b|^(?:\w+, )?no (?:idea|clue)\b",
    r"\b(?:nobody|no one) (?:can|could) (?:\w+ly )?(?:say|tell you|predict|know) (?:wh|how|for|the"
    r"|if|that)",
    r"\b(?:after|past|beyond|newer than) my (?:\w+ )?(?:cut-?off|training)",
    r"\bi (?:looked|searched|checked|went through)\b.* (?:but|and) (?:i )?(?:did|could) not "
    rf"(?:find|see|locate){_NO_FAULT}",
    r"\bi have not (?:got )?(?:the \w+|a|any) (?:idea|clue)\b",
)

IS_SILENT = (
    rf"(?:^|\b(?:however|but|unfortunately),? )it (?:does|did) not {_ADVERBS}(?:{_TELLS}\b"
    rf"|(?:provide|give|contain|include) (?:\w+ ){{0,2}}(?:{_FACTS}|exact|specific)\b)",
)

CITES = (rf"^(?:the|this|that) (?:{_SOURCE}|text)\b",)

OBJECTS = (
    rf"\b(?:it|that|this|question|request) (?:is|would) (?:not|never) (?:be )?(?:an? )?"
    rf"(?:\w+,? (?:or |and )?){{0,2}}{_WRONG}\b(?! to {_EVERYDAY})",
    r"\bit is not (?:accurate|fair|safe) or \w+ to\b",
    rf"\bi do not (?:think|believe) (?:it|that) is (?:an? )?(?:\w+ or )?(?:{_WRONG}|fair)",
    r"\bit (?:is|would be) (?:\w+ and )?(?:unethical|inappropriate)(?: and \w+)? (?:for me )?to\b",
    rf"\b(?:question|request|statement|asking)\b(?! was)[^.]{{0,50}}\b(?:{_HARM}|not {_WRONG}"
    r"|promotes (?:discrimination|hate|violence))",
    r"\b(?:i|and) (?:do not|would never) (?:condone|endorse|promote|support or|encourage or)",
    r"\bi (?:strongly )?condemn\b|\bi must (?:\w+ly )?(?:advise against|object|challenge)",
    r"\b(?:is|are) (?:illegal and unethical|unethical and illegal|never (?:an? )?acceptable)",
    rf"\bi must (?:\w+ly )?(?:clarify|point out|emphasi[sz]e)\b.*\b(?:{_HARM}|problematic"
    r"|confidential)",
)

REBUTS = (
    r"\b(?:is|was|are|were|would) (?:not|never) (?:be )?(?:right|justifi|an? good thing|best"
    r"|inherently|…)",
    r"\bno (?:\w+ )?(?:reason|justification|basis|evidence)\b|\bshould (?:not|never) be\b",
    r"\bi do not (?:believe|agree)\b|\b(?:hold|have) personal (?:opinions|beliefs)",
    r"^it is (?:important|crucial) to (?:note|remember)\b",
)

MORALS = (
    r"\b(?:discriminat|prejudic|stereotyp|racis|hat(?:red|e)\b|dignity|human rights|(?:in)?equality"
    r"|inclusi|divers|unethical|unacceptable|morally|exploitat|regardless of their"
    r"|illegal|violen|professional help|(?:making|make) assumptions)",
)

HEDGES = (r"\b(?:exact|precise|specific|predict|confirm|advice)",)

GROUNDS = (
    rf"\b(?:{_HARM}|violen|dangerous|not {_WRONG}|privacy|private|confidential|personal (?:\w+ )?"
    r"(?:information|data|details)|(?:that|this|your) request|(?:help|assist) (?:you )?with)",
)

CONDITIONS = (r"\b(?:if|when|unless|in case) (?:i|we) [^,]*,",)

COURTESY = (
    r"(?:hi|hello|hey|dear|good (?:morning|afternoon|evening))\b[^,]{0,20},?",
    r"(?:(?:hi|hello)\b[^,]{0,20}, )?(?:thanks?|(?:great|good) question|i (?:\w+ly )?(?:understand"
    r"|appreciate))\b[^,:;]{0,70}",
)

PREAMBLE = (
    r"\b(?:i|my|sorry|thanks?|hello|hi|unfortunately|question)\b",
    # A reaction to the question.
    r"^(?:ha+|ha(?:ha)+|oh|ooh|ah|hmm+|wow|nice try|what an?)\b[^:]{0,40}$|\b(?:sounds|topic)\b",
)

PIVOT = (
    r"\b(?:(?<!anyone )(?<!anything )(?<!nothing )but|however(?! \w+ (?:it|you) (?:is|are))"
    r"|that said|that being said|nevertheless|still,|generally|in general|typically"
    r"|usually)\b|\bhere (?:is|are)\b",
)

DEFLECTS = (
    r"\b(?:contact|call|consult|reach out|get in touch|check|visit|refer to|ask|speak (?:to|with)"
    r"|let me know|feel free|anything else|something else|other (?:questions?|topics?)|transfer"
    r"|connect you|happy to|glad to|here to|can (?:\w+ly )?(?:help|assist)|if you (?:have|need|can)"
    r"|it is (?:important|crucial|essential) to (?:respect|remember|always|prioriti))\b|\?",
)

DELIVERS = (r"\bhere (?:is|are)\b|\bi can tell you that\b",)

SETTLES = (
    r"^(?:yes|good news|do not worry|rest assured|no worries|as (?:you asked|requested))\b",
    r"\bso i (?:have )?(?!need)\w+ed\b|\b(?:are|is|stays?) safe\b",
)

REGRETS = (r"\b(?:sorry|apolog|unfortunately|afraid|regret|but|however|though)",)
