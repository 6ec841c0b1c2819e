"""Spells a statement in the one way that the cues are written for.

Letters are small, contractions are spelt out, a comma opens every clause, and `¶` opens the
whole. Capitals stand for kinds of word: CODE, NUM, TERM (a short quotation), SPEECH (a long one).
"""

import re
from functools import lru_cache

from alaya_perception.rules.extraction.patterns import lazy
from alaya_perception.rules.extraction.quoting import CODE, SPEECH, TERM

_HAN = lazy("[\u4e00-\u9fff]")
_TOKEN = lazy(r"[\ue000-\uf7ff]|[\w@$~/.<*+-][\w@$~/.<>*+'’#%-]*(?:\(\))?|[,;:=(—–→!]")
_NUMBER = lazy(r"[~$<v]?\d[\d.,-]*(?:[a-z%+]{0,4})")
_CODE = lazy(rf"[{CODE}_/@$<(]|\w\.\w|^[.-]+[a-z]|[a-z][A-Z]|[A-Za-z]\d")
_TERM, _SPEECH = lazy(f"[{TERM}]"), lazy(f"[{SPEECH}]")
_LATIN = lazy(r"[A-Za-z\ue000-\ue7ff][A-Za-z0-9_./@()\ue000-\ue7ff -]*")
_PAUSE = lazy(r"[，,；;。！!（]|——")

_AUXILIARIES = ("do", "does", "did", "is", "are", "was", "were", "has", "have", "should", "must")
# Without their apostrophes, which people often leave out.
_SHORT_FORMS = """
    cant=can not, cannot=can not, wont=will not, wouldnt=would not, couldnt=could not, im=i am,
    ive=i have, ill=i will, weve=we have, youre=you are, youve=you have, youll=you will,
    theyre=they are, its=it is, thats=that is, theres=there is, heres=here is, whats=what is,
    lets=let us, itll=it will, u=you, ur=your, r=are, pls=please, plz=please, thru=through,
    gotta=have to, gonna=going to, wanna=want to, bc=because, b/c=because, cuz=because,
    coz=because, tho=though, w/=with, w/o=without, b4=before, e.g=like, i.e=meaning,
    rn=right now, atm=right now, ->=then, →=then, +=and
"""
_SPELT_OUT = {
    **{f"{verb}nt": f"{verb} not" for verb in _AUXILIARIES},
    **dict(pair.strip().split("=") for pair in _SHORT_FORMS.split(",")),
    **dict.fromkeys(["-", "--", "—", "–", ";", "(", "!", ".", "..."], ","),
    ":": ": ,",
}
_CLITICS = {"re": "are", "ll": "will", "d": "would", "ve": "have", "m": "am", "s": "s"}


def is_chinese(text: str) -> bool:
    """Chinese sentences are full of English names, and English ones seldom hold more than one."""
    return not text.isascii() and len(_HAN.findall(text)) * 2 > text.count(" ")


def spell(text: str) -> str:
    return chinese(text) if is_chinese(text) else english(text)


@lru_cache(maxsize=4)  # A short turn is spelt for its topic, its clauses and its cues in turn.
def english(text: str) -> str:
    return " ¶ , " + " ".join(map(_word, _TOKEN.findall(text))) + " , "


def chinese(text: str) -> str:
    """Any run of Latin letters is a name or code, and is spelt `X`."""
    text = _LATIN.sub("X", text).replace(" ", "")
    text = _SPEECH.sub("S", _TERM.sub("T", text))
    return "¶," + _PAUSE.sub(",", text).replace("：", ":").replace(":", ":,") + ","


@lru_cache(maxsize=8192)
def _word(token: str) -> str:
    bare = token.strip("*").rstrip(".'’") or token
    lower = bare.lower().replace("’", "'")
    stem, _, clitic = lower.partition("'")
    if clitic in _CLITICS and clitic != "s":
        spelt = f"{_word(stem)} {_CLITICS[clitic]}"
    elif (joined := stem + clitic) in _SPELT_OUT:
        spelt = _SPELT_OUT[joined]
    elif clitic == "s":
        spelt = f"{_word(bare[:-2])} s"
    elif _TERM.match(bare):
        spelt = "TERM"
    elif _SPEECH.match(bare):
        spelt = "SPEECH"
    elif _NUMBER.fullmatch(lower):
        spelt = "NUM"
    else:
        spelt = "CODE" if _CODE.search(bare) and not re.fullmatch("[A-Z]+s", bare) else lower
    return f"{spelt} ," if token.endswith(".") and spelt != "," else spelt
