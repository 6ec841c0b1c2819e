"""The closed word lists. They are English; other languages are matched without them."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


NEGATIONS = _words("no not never none nor without cannot cant dont doesnt didnt isnt wont 不 别")
# Two statements that differ in one of these disagree, however alike they are.
PIVOTS = _words("after before down least less more most off only out over under up")
# Too common to search for, yet two statements that choose differently from one set disagree.
CHOICES = tuple(
    map(_words, ("can may must should", "from to", "all any some", "and or", "< > = + - $ € £ ¥ %"))
)
COMMON = NEGATIONS | _words(
    """a about all also am an and any are as at be been being both but by can could d did do
        does doing ever for from get got had has have having he her hers him his how i if im in into
        is it its ive just ll m many me much my of on or other our ours own please re s same she
        should so some such t than that thats the their theirs them then there these they this those
        to too us ve very was we were what whats when where which while who whom whose why will with
        would you your yours"""
)
# Searched for, at a lower weight. A small workspace is too few texts to show that they are common.
VAGUE = PIVOTS | _words(
    """actually add again always anything back bad best better change check come else everything
    fine first give go good great help here hey hi keep kind know last let like likely look make may
    maybe mean mention might must need new next nice now ok okay one put really recently right run
    say see something sound start still stuff sure take tell thank thing think time try type use
    want way well work write yes"""
)
ANNOUNCING = _words("anymore instead longer moved now switched 改成 改为 现在")
# Two statements that differ only in these are about one thing.
IDLE = _words("actually always currently every increased lowered may must raised rather update")

FIRST_PERSON = _words("i im ive me my our we")
SECOND_PERSON = _words("you your")
REFERRING = _words("he her him it she them they")
CORRECTING = _words("actually correction no oops sorry wait 不对 错了")
NUMBERS = {
    word: str(value)
    for value, word in enumerate(
        ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"), 2
    )
}
MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
TIMES = (frozenset((*MONTHS, *WEEKDAYS)) - {"may"}) | _words(
    """ago month months recently summer today tomorrow tonight week weekend weeks winter year years
    yesterday 今天 昨天 明天 上周 下周 去年"""
)

# A stemmer cannot bring these to the form that a question uses.
PAST = dict(
    pair.split(":")
    for pair in _words(
        """ate:eat became:become began:begin begun:begin bought:buy broke:break broken:break
        brought:bring built:build came:come caught:catch chose:choose chosen:choose drawn:draw
        drew:draw drove:drive eaten:eat felt:feel flew:fly found:find gave:give given:give gone:go
        grew:grow heard:hear held:hold kept:keep knew:know led:lead left:leave lost:lose made:make
        met:meet paid:pay ran:run said:say sang:sing saw:see seen:see sent:send sold:sell
        spent:spend spoke:speak taken:take taught:teach thought:think threw:throw told:tell
        took:take went:go won:win wore:wear written:write wrote:write"""
    )
)
IRREGULAR = {**PAST, **NUMBERS, "children": "child", "people": "person"}
