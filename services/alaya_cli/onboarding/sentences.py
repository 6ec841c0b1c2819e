"""Whether a sentence is a rule, and whether it can be read without its page."""

import re

from alaya.vocabulary import Dimension

_CODE = re.compile(r"`[^`]*`")
_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bcf)(?<!\.\.)[.!?][)\"”]?\s+(?=[A-Z`\"“(])|[。！]\s*"
)
_LABEL = r"(?:[^:.,]{2,40}: )?"
_CONDITION = r"(?:(?:if|when|whenever|before|after|for|in|to|once|unless|while|on) [^,]{3,120}, )?"
_VERBS = (
    "use|prefer|avoid|keep|run|add|write|follow|put|place|include|update|make sure|ensure|name|mark"
    "|document|wrap|pass|return|raise|throw"
    "|import(?! from)|define|declare|treat|limit|prefix|sign|squash"
    "|rebase|target|regenerate|format|bump|store|validate|handle|match|mirror|leave|split|favou?r"
    "|stick|remember to|be sure|only|call|log|test|commit|group|sort|annotate|preserve|edit|mock"
)
_ORDER = re.compile(rf"{_LABEL}{_CONDITION}(?:please,? )?(?:also )?(?:{_VERBS})\b(?!:)", re.I)
_FIRM = re.compile(
    r"\b(must|shall|(is|are) (required|forbidden|prohibited|mandatory|not allowed)|we require"
    r"|(will not|won.t) be (merged|accepted)|(?<!that )should (never|not|always)|shouldn.t)\b"
    rf"|^{_LABEL}{_CONDITION}(please,? )?(always|never|do not|don.t|no(?= \w+))\b"
    r"|[;,—–] ?(and |but |so )?(never|do not|don.t)\b|forbidden(:| CODE)"
    r"|必须|禁止|不要|不得|严禁|务必",
    re.I,
)
_SOFT = re.compile(
    r"\b((?<!that )should|(?<!you )(?<!ll )(?<!ht )(?<!ay )(needs?|ha(ve|s)) to|required"
    r"|(is|are) (expected|enforced|preferred|generated)"
    r"|we (use|follow|prefer|enforce|adhere|squash|do not|don.t|only)"
    r"|CODE (instead of|rather than)|(instead of|rather than) CODE"
    r"|(project|repo|repository|codebase) (uses|follows)|go(es)? in|lives? in|belongs? in)\b"
    r"|^(all|every) |\b(go(es)? through|(is|are) (always |never )?(stored|cut|kept|named))\b"
    r"|使用|应该|优先",
    re.I,
)
_HAZARD = re.compile(
    r"\b(warning[:!]|caution|beware|careful|gotchas?|pitfalls?|footguns?|silently|flaky|deadlocks?"
    r"|overwritten|data loss|(will|can|may) (break|hang|corrupt)|do(n.t| not) (hand-"
    r"|manually )?(edit|modify))(?!\w)",
    re.I,
)
# What tells a rule about the work from one about manners.
_CRAFT = re.compile(
    r"\b(tests?|tested|commits?|changelog|change log|news fragment|branch(es)?|lint\w*|format\w*"
    r"|style|docstrings?|type (hints?|annotations?)|coverage|APIs?|dependenc\w+|backwards?"
    r"|compatib\w+|semver|versioning|sign(ed)?-off|DCO|CLA|CI|indent\w*|whitespace|rebase|squash"
    r"|generated|deprecat\w+|migrations?|backport\w*|naming|imports?|exceptions?|PEP|line length"
    r"|vulnerabilit\w+|headers?|man ?pages?|breaking|secrets?|credentials)\b",
    re.I,
)
# What projects settle differently, so that a rule on it is this project's own.
_POLICY = re.compile(
    r"\b(change ?log|news (fragment|entry)|sign(ed)?-off|DCO|CLA|squash\w*|rebased?|merge commits?"
    r"|(re)?generated|semver|imperative|tense|tabs|PEP ?8|\d+ (characters|columns)"
    r"|type (hints?|annotations?)|backport\w*)\b",
    re.I,
)
# Advice that is put in these words alone would suit any project.
_STOCK = frozenset(
    word[:5]
    for word in re.findall(
        r"\w+",
        """about accordingly adding adequate affected after all also always and any api apis
        applicable are avoid before behavior best both branch break brief bug bugs build can case
        cases change changes check checks clear code coding comment comments commit complete
        complex concise consistent contribution convention correctly cover coverage create does
        docs documentation done each easy ensure error every existing expected fail feature file
        files first fix fixed fixes focused follow for from full function git github good guidelines
        handle has have include into issue its keep least local locally logic made make messages
        minimal modify more must necessary need needed needs never new non not obvious one only
        open opening our pass passes passing patch patterns per please possible prefer project
        proposed prs pull push related relevant remember request required review run running same
        scope separate should shows simple small standards style submit suite sure test tested
        testing tests that the their them they things this throughout trivial try unit unless
        unrelated update use used using well what when where which why will with without work works
        write writing you your credentials data date dependencies functionality idioms independent
        information input log secrets security sensitive success validate""",
    )
)
_EVERYWHERE = re.compile(
    r"\b(Git(Hub|Lab)?|e2e|SQL injection|PRs?|APIs?|CI|UI|Pull Requests?|[ei]\.[ge]\.|and/or)"
)
_MANNERS = re.compile(
    r"\b(^(always|never|do not|don.t) (be|get|feel|take|expect)|issues?|bugs?|ask\w*|discuss\w*"
    r"|people|others|maintainers?|reviewers?|respect\w*|polite|patient|opinions?|report\w*)\b",
    re.I,
)
_PLATITUDE = re.compile(
    r"\b(clean|readable|maintainable|best practices?|meaningful|descriptive|high.quality|properly"
    r"|proper|appropriate(ly)?|gracefully|efficient|robust|step.by.step|helpful|common sense"
    r"|well.documented|try to|if (at all )?possible|preferably|ideally|clearly|consistent"
    r"|informative|idiom\w+|focused|comprehensive|established|effectively|readability)\b",
    re.I,
)
_CHAT = re.compile(
    r"\b(clone (the|this|your)|(topic|feature) branch to)\b|"
    r"\b(thanks?|welcome|feel free|happy|glad|love|appreciate\w*|hesitate|worry|afraid|luck|enjoy"
    r"|congrat\w+|awesome|encouraged?|hopefully|code of conduct|your fork|fork (the|this|it)"
    r"|discord|slack|gitter|mailing list|stack ?overflow|forum|let us know|reach out|ask for help"
    r"|(want|like|wish|need|have) to (help|contribute)|you(.ll| will| should) (now )?(see|get|find)"
    r"|up to you|bother|(keep|bear) (\w+ )?in mind|keep an eye|(don.t|do not) (have|need) to"
    r"|no need"
    r"|to report|automatically closes?|closes an issue|profit"
    r"|we (believe|hope|think)|tl;dr|(report|fil|open)ing (an? )?(issue|bug)s?"
    r"|you are an?|this (file|document|guide|section|page))\b"
    r"|\b(I|I'm|my|me)\b|\?$",
    re.I,
)
_OPENS_ON_ANOTHER = re.compile(
    rf"{_LABEL}(this(?! (project|repo|code ?base|library|package|crate|fork))|that|these|those|it"
    r"|its|they|their|such|both|either|each of|the (same|other|former|latter|rest|first|second)"
    r"|also|then|now|next|and|but|or|so|thus|hence|therefore|however|otherwise|instead|again|here"
    r"|alternatively|additionally|similarly|likewise|finally|lastly|first|second|afterwards?"
    r"|in (addition|particular|other words|(this|that|which) case)|for (example|instance)|e\.g"
    r"|once (done|created|that|this|you)|after (that|this)|if (so|not|it|this|that|they|you do)"
    r"|to do (so|this|that)|doing so|more specifically|as (such|a result)|exception|note that this"
    r"|although|conversely|read the one|see|refer|read more|check out"
    r"|examples?|good|bad|why|reason)\b",
    re.I,
)
_POINTS = re.compile(
    r"\b(above|below|aforementioned|(?<!by )following(?! the)|as follows|like (so|this)|here"
    r"|(previous|next|last) (step|section|command)|steps? \d|as (shown|described|mentioned)"
    r"|(AGENTS|CLAUDE|CONTRIBUTING)\.md|(use|follow) these|(the|this) skill)\b",
    re.I,
)
_EARLY_PRONOUN = re.compile(
    rf"{_LABEL}(?:[\w'’]+,? ){{1,3}}(it|them|this(?! (project|repo|code))|these|those|that\W*$)\b",
    re.I,
)
_DEMONSTRATIVE = re.compile(
    r"\b(this(?! (project|repo|code ?base|library|package|crate|fork))|these|those(?! \w+ed\b)"
    r"|(to|in|of|on|for|from|with|at) that \w+|the (former|latter)|already be"
    r"|all that|also|instead(?! of)"
    r"|the same(?=\W*$)|the (\w+ )?(option|step|example)s?\W*$)\b",
    re.I,
)
_LITTER = re.compile(
    r"\{\{|\{%|\]\(|\]\[|\[[A-Za-z][^\]]*\]|\*\*|<[/A-Za-z][^>]*>|\||\b(TODO|TBD|FIXME|XXX)\b"
    r"|(?i:lorem ipsum)|`|\ufffd|::|\{\w+\}"
)
_STAND_IN = re.compile(r"(?i)\byour[_-]?(user|name|github|fork)|\{\{ *[a-z_. ]+\}\}")
_WIDE = re.compile("[\u3040-\u9fff\uac00-\ud7af]")


def split(text: str) -> list[tuple[int, str]]:
    """Each with the number of lines before it."""
    ends = [found.end() for found in _END.finditer(_CODE.sub(_blanked, text))]
    found = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        if words := text[start:end].split():
            before = text[: end - len(text[start:end].lstrip())]
            found.append((before.count("\n"), " ".join(words)))
    return found


def _blanked(code: re.Match[str]) -> str:
    return f"`{'x' * (len(code[0]) - 2)}`"


def _words(text: str) -> str:
    return _CODE.sub("CODE", text)


def length(text: str) -> int:
    """In words."""
    return len(text.split()) + len(_WIDE.findall(text)) // 2


def force(sentence: str) -> int:
    """3 for a must, 2 for an order, 1 for a custom and 0 for the rest."""
    words = _words(sentence)
    if _FIRM.search(words):
        return 3
    return 2 if _ORDER.match(words) else 1 if _SOFT.search(words) or _HAZARD.search(words) else 0


def is_specific(text: str) -> bool:
    """Whether it names something, as advice that would suit any project does not."""
    text = _EVERYWHERE.sub("", re.sub(r"^([A-Z][a-z]+ ?(and )?)+: ", "", text))  # Less its label.
    return bool(re.search(r"`|\d|\w[._]\w\w|\w/(\w+/|\W)|[a-z,] [A-Z]\w|[a-z][A-Z]", text))


def is_policy(text: str) -> bool:
    return bool(_POLICY.search(text))


def is_about_craft(text: str) -> bool:
    return bool(_CRAFT.search(_words(text)))


def is_platitude(text: str) -> bool:
    text = re.sub(r"^(If|When|Before) [^,`]*, ", "", text)  # The occasion is not the advice.
    # A name in a short sentence, such as a language's, does not redeem a vague word.
    if _PLATITUDE.search(text) and not is_specific(text.lower() if length(text) < 11 else text):
        return True
    if is_specific(text) or is_policy(text) or _WIDE.search(text):
        return False
    words = re.findall(r"\w{3,}", text.lower().replace("don't", ""))
    own = sum(word[:5] not in _STOCK for word in words)
    return 4 * own <= len(words)


def is_ban(sentence: str) -> bool:
    """An outright always or never, about something other than manners."""
    is_outright = re.search(r"(?i)^(please )?(always|never|do not|don.t) |, never ", sentence)
    return bool(is_outright) and not _MANNERS.search(sentence)


def is_clean(text: str) -> bool:
    """Whether it may be part of a draft."""
    words = _words(text)
    is_whole = words.count("(") == words.count(")") and not _STAND_IN.search(text)
    return is_whole and not any(one.search(words) for one in (_LITTER, _POINTS, _CHAT))


def first_clause(sentence: str) -> str:
    return re.split(r"[;—–(]| - |, (?:and|so|as)\b| (?:but|since|because) ", _words(sentence))[0]


def can_open(sentence: str) -> bool:
    """Whether it needs no sentence before it."""
    words = _words(sentence)
    leans = _OPENS_ON_ANOTHER.match(words) or _EARLY_PRONOUN.match(words)
    leans = leans or re.fullmatch(r"(\w+ ){1,7}(for|to|of|on|with|\w+ing) (it|them)\W*", words)
    leans = leans or re.match(r"(If|When) (you|we)\b((?!CODE)[^,])* (it|them)\b", words)
    is_free = not leans and not _is_caption(words)
    return is_clean(sentence) and is_free and not _DEMONSTRATIVE.search(first_clause(words))


def _is_caption(words: str) -> bool:
    """The name of a practice, which does not say whether it is wanted."""
    is_phrase = re.fullmatch(r"[A-Z][\w-]+ing (an?|the|around) [^,:]*\.", words)
    return bool(is_phrase) and not re.search(
        r"\b(is|are|will|can|must|should|needs|requires)\b", words
    )


def is_aside(sentence: str) -> bool:
    return bool(
        re.match(
            r"(?i)\(?(see|example \d|refer|read more|check out|for (more|details))\b", sentence
        )
    )


def dimension_of(text: str) -> Dimension:
    words = _words(text)
    if _HAZARD.search(words):
        return "hazard"
    is_firm = any(force(sentence) == 3 for _, sentence in split(text))
    return "constraint" if is_firm or re.search(r"(?i)\b(never|always)\b", words) else "preference"


def closed(text: str) -> str:
    text = re.sub(r"(?<=\w) (?=[.,]( |$))(?=[^`]*$)", "", text).rstrip(" :;,：")
    text = text[:1].upper() + text[1:] if re.match(r"[a-z]+ ", text) else text
    return text if text.endswith((".", "!", "。", "！", '."', ".)")) else f"{text}."
