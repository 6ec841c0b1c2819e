"""A person's health. A condition counts only when it is someone's: software deals with them too."""

from collections.abc import Iterator

from alaya.redaction.scanning import Match, Rule, Span, before, compiled, groups

_CONDITIONS = (
    "diabetes|prediabetes|cancer|leuka?emia|lymphoma|melanoma|tumou?r|asthma|epilepsy|seizures?"
    "|depression|anxiety|adhd|autism|ocd|ptsd|bipolar|schizophrenia|dyslexia|dementia|alzheimer'?s"
    "|parkinson'?s|crohn'?s|lupus|arthritis|migraines?|insomnia|hypertension|high blood pressure"
    "|high cholesterol|hiv|hepatitis(?: [abc])?|covid(?:-19)?|pneumonia|tuberculosis|anemia|eczema"
    "|psoriasis|endometriosis|fibromyalgia|multiple sclerosis|sleep apnea|anorexia|bulimia|colitis"
    "|ibs|copd|pcos|h(?:ypo|yper)thyroidism|heart (?:attack|condition|failure)|panic attacks?"
    "|miscarriage|abortion|concussion|chronic (?:pain|fatigue|illness)|carpal tunnel|tinnitus"
    "|(?:heart|kidney|liver|lung|celiac|coeliac|lyme|autoimmune) disease|alcoholism|the flu"
    "|(?:eating|personality|sleep|panic) disorder|(?:peanut|nut|shellfish|food|gluten) allergy"
)
_DRUGS = (
    "insulin|metformin|sertraline|zoloft|prozac|fluoxetine|lexapro|escitalopram|citalopram|xanax"
    "|adderall|ritalin|vyvanse|wellbutrin|bupropion|lithium|lisinopril|atorvastatin|levothyroxine"
    "|ozempic|warfarin|prednisone|gabapentin|methadone|albuterol|antidepressants?|antibiotics"
    "|antipsychotics|statins|ssris?|beta blockers|blood thinners|birth control|painkillers"
)
_CARE = (
    r"(?:physical |couples |speech |hormone |radiation )?therapy|chemo(?:therapy)?|dialysis|rehab"
    r"|ivf|(?:\w{3,12} )?surgery|counsell?ing"
)
_STATES = (
    r"(?:\w{1,6} (?:weeks|months) )?pregnant|diabetic|asthmatic|epileptic|autistic|bipolar|dyslexic"
    r"|(?:clinically )depressed|hiv.positive|colou?r.?blind|immunocompromised|lactose intolerant"
    r"|in remission|allergic to (?:peanuts|nuts|tree nuts|shellfish|penicillin|gluten|dairy|eggs"
    r"|pollen|latex|bees|cats|dogs|soy|fur)"
)
_SORT = (
    r"(?:(?:type [12i]{1,2}|stage [1-4iv]{1,3}|severe|mild|chronic|clinical|major|social|long|bad"
    r"|generali[sz]ed|postpartum|gestational|rheumatoid|ulcerative|breast|lung|skin|prostate|colon"
    r"|brain|thyroid|pancreatic|ovarian)[ -]){0,3}"
)
_CONDITION = rf"{_SORT}(?:{_CONDITIONS})(?: disorder| disease)?\b"
_DRUG = rf"(?:\d{{1,4}} ?mg (?:of )?)?(?:{_DRUGS})\b(?: \d{{1,4}} ?mg\b)?"
_ANY = rf"(?:{_CONDITION}|{_DRUG})"
# With one of these after it, a condition only says what something else is about.
_TOPIC = (
    r"(?![ -](?:apps?|data\w{0,5}|track\w{0,3}|research|stud(?:y|ies)"
    r"|models?|detect\w{0,4}|screen\w{0,3}"
    r"|predict\w{0,4}|class\w{0,9}|project|platform|dashboard"
    r"|features?|modules?|patients?|awareness"
    r"|support|management|monitor\w{0,3}|calculator|tool|api"
    r"|records?|fields?|tables?|ion|batter\w{1,3}"
    r"|clinic|booking|scheduling|about|over|startup|product|service|page"
    r"|form|charity|risk|program)\b|[_(]|\.\w)"
)
_RELATIVE = (
    "wife|husband|partner|mom|mum|mother|dad|father|son|daughter|kid|child|brother|sister|friend"
    "|colleague|coworker|boss|manager|teammate|grandma|grandmother|grandpa|grandfather|aunt|uncle"
    "|cousin|girlfriend|boyfriend|patient|niece|nephew|roommate"
)
_NOT_A_NAME = (
    r"(?!(?:It|This|That|The|There|What|Which|Who|If|We|They|You"
    r"|Each|Every\w*|Some\w*|Any\w*|People"
    r"|App|Model|Data\w*|Table|Users?|Patients|Many|Most|And|Or|To|For)\b)"
)
_AUXILIARIES = (
    r"(?:'m|'s|'ve|'d)?"
    r"(?: (?:am|is|was|has|have|had|been|got|also|just|still|now|recently|currently"
    r"|finally|already|really|often|always|actually|will|be|started"
    r"|stopped|needs? to|has to|to)){0,4}"
)
_WHO = (
    rf"(?:\b(?i:i|he|she|(?:my|our|his|her|the) (?:{_RELATIVE}))(?:,? who)?"
    rf"|\b{_NOT_A_NAME}[A-Z][a-z]{{1,15}})"
)
_WHOSE = (
    rf"(?i:\b(?:my|his|her|(?:{_RELATIVE})'s))|\b{_NOT_A_NAME}(?!Let|Today)[A-Z][a-z]{{1,15}}'s"
)
_HAS = (
    r"(?:has|have|had|having|'ve|got|developed|caught|survived"
    r"|beat|battl(?:es|ed|ing)|fighting|gets?"
    r"|(?:suffer|recover)(?:s|ed|ing)? from|(?:liv|struggl)(?:e|es|ed|ing) with|diagnosed with"
    r"|(?:am|is|was|been|'m|'s) dealing with"
    r"|(?:tested positive|treated|hospitali[sz]ed|in treatment"
    r"|medication|meds|therapy) for|(?:sick|down|out|off) with|died (?:of|from))"
)
_TAKES = (
    r"(?:tak(?:e|es|ing)|took|on|off|prescribed|started|stopped|us(?:e|es|ing)|needs?|switched to)"
)
_UNDERGOES = (
    r"(?:in|on|had|has|having|started|starts?|starting|needs?|undergoing|underwent|doing|attends?"
    r"|(?:go|goes|going|went) (?:to|through)|recovering from|scheduled for)"
)
_TERM = (
    rf"(?i)\b(?:(?P<condition>{_CONDITION})|(?P<drug>{_DRUG})|(?P<state>{_STATES})"
    rf"|(?P<care>{_CARE})|(?P<own>pregnancy|therapist|psychiatrist|oncologist))\b{_TOPIC}"
)
# What must come just before each sort of term.
_LEADS = {
    "condition": rf"(?:{_WHO}{_AUXILIARIES} ?{_HAS}(?: an?)?"
    rf"|{_WHOSE}|(?i:\bdiagnosis(?::| is| of))) $",
    "drug": rf"(?:{_WHO}{_AUXILIARIES} {_TAKES}|{_WHOSE}|(?:prescribed|put) (?:me|him|her)(?: on)?"
    r"|(?i:\bmedications?:)) $",
    "state": rf"{_WHO}{_AUXILIARIES}(?:'m|'s| am| is| was| got| been)"
    r"(?: now| also| very| severely)? $",
    "care": rf"(?:{_WHO}{_AUXILIARIES} {_UNDERGOES}(?: an?)?|{_WHOSE}) $",
    "own": rf"(?:{_WHOSE}|{_WHO}{_AUXILIARIES} see(?:s|ing)? an?) $",
}
_MORE = rf"(?i)(?:(?:, and |, | and | for (?:my |his |her )?)(?:an? )?{_ANY}{_TOPIC}){{0,8}}"


def _said_of_someone(match: Match) -> Iterator[Span]:
    sort, start = match.lastgroup or "", match.start()
    if sort == "care" and compiled(r"(?i)(?:had|has|needs?|for|from|his|her|having) surgery").match(
        match[0]
    ):
        start = match.end() - len("surgery")
    lead = match.string[max(0, start - 64) : start]
    if compiled(_LEADS[sort]).search(lead) and not compiled(r"(?i)\bif \w+ \w+ $").search(lead):
        more = compiled(_MORE).match(match.string, match.end())
        yield start, more.end() if more else match.end(), "health"


_PLAIN_WORD = (
    r"(?!(?:and|but|in|last|this|at|on|when|so|a|the|two|three|back|yesterday|today|recently|after"
    r"|as|which|by|it|that|years?|months?)\b)[\w'-]{1,24}+"
)


def _is_diagnosed(match: Match) -> bool:
    """Whatever follows is a condition if a person has it, but bugs are diagnosed with tools."""
    is_medical = compiled(r"(?i)(?:itis|osis|emia|oma|pathy|algia|disease|disorder|syndrome)$")
    lead = before(match, 48)
    return bool(
        (
            compiled(rf"(?i)\b(?:i|he|she|{_RELATIVE}){_AUXILIARIES} $").search(lead)
            and compiled(r"\b(?:was|got|been|am|is|m)\b").search(lead[-24:])
        )
        or (is_medical.search(match[1]) and compiled(rf"{_WHO}{_AUXILIARIES} $").search(lead))
    )


_CONDITIONS_ZH = (
    "糖尿病|高血压|抑郁症|焦虑症|躁郁症|双相情感障碍|精神分裂症?|自闭症"
    "|多动症|哮喘|癫痫|心脏病|冠心病|白血病"
    "|(?:乳腺|甲状腺|[肺肝胃肠])癌|癌症|肿瘤|乙肝|艾滋病?|新冠|肺炎"
    "|痛风|甲亢|甲减|失眠症?|偏头痛|颈椎病|胃病"
    "|关节炎|阿尔茨海默[病症]|帕金森病?"
)
_CARE_ZH = (
    "怀孕|流产|化疗|透析|心理咨询|心理治疗|心理医生|胰岛素|二甲双胍|舍曲林|抗抑郁药|降压药|安眠药"
)
_LEAD_ZH = (
    r"(?:[我他她]|老婆|老公|妻子|丈夫|妈妈?|爸爸?|母亲|父亲|儿子|女儿|孩子"
    r"|同事|朋友|[爷奶姐哥弟妹]|[小老][王李张刘陈赵])"
    r"(?:最近|去年|今年|已经|一直|正在|现在|每天|上个?[周月]|之前|[也还刚被在又]){0,3}"
    r"(?:患有|患上?|得|有|确诊为?|诊断[为出]|查出|感染|吃|服用|打|做|接受|看|的)?了?"
    r"(?:严重的?|[轻中重]度|[12一二]型)?$"
)

RULES = (
    Rule(" ", _TERM, _said_of_someone, anywhere=True),
    Rule(
        "diagnosed with",
        rf"diagnosed with (?:an? )?({_PLAIN_WORD}(?: {_PLAIN_WORD}){{0,3}})",
        groups("health", _is_diagnosed),
    ),
    Rule(
        "病|症|癌|炎|血压|哮喘|癫痫|障碍|分裂|肿瘤|乙肝|艾滋|新冠|痛风|甲亢|甲减|失眠|头痛|帕金森|"
        + _CARE_ZH,
        rf"({_CONDITIONS_ZH}|{_CARE_ZH})"
        rf"(?!管理|数据|患者|预测|筛查|项目|模型|检测|研究|应用|平台|系统|相关|[Aa][Pp]{{2}})",
        groups("health", lambda match: compiled(_LEAD_ZH).search(before(match, 20))),
        anywhere=True,
    ),
)
