"""English signs of how things are to be done: scope, obligation, taste and settled choices."""

from alaya_perception.rules.extraction.cues import words
from alaya_perception.rules.extraction.grammar import (
    ARRANGES,
    FEW,
    LASTING_THINGS,
    MANNER,
    PLURAL,
    POLITE,
    STYLES,
    WORD,
)

CUES = (
    # Scope: said of all times, all cases or the whole project.
    words(
        "standing",
        3.5,
        f"""
        from (?:now|here|today) on|from here|(?:going|moving) forwards?|in (?:the )?future
        henceforth|in (?:all |any )?new code|future (?:reference|sessions?|work)
        as a (?:general )?(?:rule|habit)
        rule of thumb
        (?:house|team|hard|standing|general|golden|ground|new|the|our|one) (?:rule|policy)
        (?:our|team|naming) conventions?|(?:rule|policy|convention|style|standard) (?::|is|here|for)
        as a general|permanent|by convention|ever again|for good|permanently
        at all times|next time
        house style|now (?:and|or) later|in (?:every|all) cases?|across the board|as standard
        not just {FEW}(?:time|one|here|today|now)
        (?:how many times|keep telling|told you|last time i)
        """,
        preference=1.4,
    ),
    words(
        "project",
        2,
        f"""
        (?:this|our|the whole|the entire) {LASTING_THINGS}|¶ , the (?:repo|repository|codebase) is
        (?:for|to) us ,
        (?:repo|project|team|company|org)-wide|around here|on our side|at this company|in-house
        """,
    ),
    words(
        "always",
        2,
        f"""
        (?:always|never)(?! mind | the same | (?!{ARRANGES}e?s ){PLURAL} )|(?<!thing )(?<!have )ever
        """,
        constraint=1.5,
    ),
    words(
        "total",
        0.5,
        "everywhere|anywhere|¶ , (?:nothing|nobody|no one|only|all|every(?! time ))",
        constraint=1,
    ),
    words(
        "absolute",
        2.5,
        "no exceptions?|without exception|under (?:no|any) circumstances?|non-negotiable",
        constraint=3,
    ),
    words(
        "commanded always",
        2,
        f"""
        , {POLITE}(?:you )?(?:always|never|only ever
            do not ever)(?! (?:{PLURAL}|mind|to|in|on|from|the|an?) )
        """,
    ),
    words(
        "each time",
        2.5,
        "whenever|(?:every|each|any) time|anytime|(?:before|after|on|for|with) (?:every|each|any)",
        procedure=1.5,
    ),
    words(
        "universal",
        1.5,
        f"""
        (?:every|each)(?! time )|any(?:thing|where|one)|every(?:thing|where|one)|nobody|nothing
        no one
        all (?!NUM |the |of |these |those |good |done |right |set ){WORD}|, any|, new {FEW}{PLURAL}
        """,
        constraint=1,
    ),
    words(
        "usually",
        1,
        "usually|generally|normally|typically|by default|tend to|in general",
        preference=1.2,
    ),
    words(
        "to be remembered",
        1.5,
        """
        , (?:and |also |please |just )?(?:remember(?! to )|note)|(?:keep|bear|keeping) in mind
        reminder|fyi|for the record|so you know|btw|by the way|for (?:context|reference)
        worth (?:knowing|noting)|do not forget(?! to )|important :|fwiw|psa|nb|you should know
        worth remembering|good to know
        """,
    ),
    # Obligation.
    words(
        "must",
        2.5,
        """
        must|shall|(?<! i )(?:has|have) to|mandatory|(?:is|are) required
        (?:is|are) allowed (?:only|to)
        forbidden|banned|prohibited|(?:not|never|only) (?:be )?(?:allowed|permitted|acceptable)
        off[ -]limits|may (?:not|only|never)|no-go|hands off
        (?<! i )(?<! you )can not (?:go|be|exceed|leave|use|change|drop below|fall below|contain
            depend|import)|not even
        we can (?:not|never|only)|can only|(?:is|are) (?:not|never) to|rejected (?:at|in) review
        read[ -]only|violation|requirement|not optional
        """,
        constraint=3,
    ),
    words("should", 1.5, "should|ought to|(?:is|are) (?:supposed|meant) to", preference=1.2),
    words(
        "needs",
        2,
        "needs|(?<! i )(?<! i do not )(?<! we )need|requires?|, make sure(?! the )|be sure to",
        constraint=1.6,
    ),
    words(
        "kind needs",
        0.5,
        f"¶ , (?:(?!the |these |my |your ){WORD} )?{PLURAL} {FEW}(?:need|require)",
    ),
    words(
        "prohibition",
        2,
        f"""
        , {POLITE}(?:do not(?! stop| worry| bother)|(?:stop|quit) [a-z]+ing|no more|avoid
            no (?!idea|clue|matter|exceptions?|worries|problem
            rush|need){WORD})
        """,
        constraint=1.8,
    ),
    words("ban", 0.5, f"¶ , (?:no {FEW}(?:in|under|inside)|(?:do not {WORD}|avoid) {PLURAL})"),
    words("only", 0.5, "only|at (?:most|least)|no (?:more|less|longer) than|maximum", constraint=1),
    # Taste.
    words(
        "taste",
        3.5,
        f"""
        (?:i|we) (?:{WORD} )?(?:prefer|favou?r|hate|dislike|despise
            detest)(?! this | the (?:first|second|other|last) )
        , (?:please )?prefer
        (?:i|we) would (?:much |really |always )?(?:rather(?! you [a-z]+ed (?:the|it|th[ai]))|sooner
            take {FEW}{FEW}over)
        (?:my|our) (?:{WORD} )?(?:preference|taste|style)|(?:a|big|huge) fan of|can not stand
        pet peeve|(?:drives?|driving) me|annoys? me|is preferred
        (?:i|we) (?:really |do not |do not really |generally |always |never )?(?:like
            love)(?! it | this | that | the | what | how | your )
        we (?:tend|try|like) to|we avoid|that is how we|(?:i|we) like it when
        (?:i|we) (?:always|never|do not ever) want|you keep [a-z]+ing
        preference|(?:i|we) (?:do not )?want (?!to |the |an? ){FEW}{PLURAL}|(?:tired|sick) of
        i find {FEW}(?:easier|harder|clearer)
        (?:suits?|works? (?:best|better) for|easier for|bugs?|irritates?) me
        how (?:i|we) (?:want|like)|i care|(?:i|we) (?:tend to |usually )?lean
        i (?:do not|never) (?:need|read|care)|i am (?:a|more of a) {FEW}person
        """,
        preference=4,
    ),
    words(
        "manner",
        1,
        """
        (?:stop|quit) [a-z]+ing|short|shorter|concise|terse|brief|verbose|readable|bullets?|emojis?
        summar(?:y|ies)|explanations?|answers|replies|comments|docstrings|wording|tone|style|naming
        (?:ask|tell|show|give|for|to) me(?! the | what | :)|when i ask|reply|apologi[sz]ing|preamble
        spelling|names
        quotes|tabs
        """,
        preference=2.1,
    ),
    words("bad habit", 1, f"¶ , {POLITE}(?:stop|quit) [a-z]+ing", preference=2),
    words("to me", 1.5, "(?:when|whenever) [^,]{0,60} (?:me|i ask|my [a-z]+ ,)", preference=2),
    words(
        "styled order", 1, f", {POLITE}{STYLES}(?! (?:me )?(?:it|that|what|going) )", preference=1
    ),
    words(
        "styled kind",
        2,
        f"¶ , {POLITE}{STYLES} (?:your |(?!the |an? |me |it |th[aie])(?:[a-z-]+ ){{0,2}}){PLURAL}",
    ),
    words("of a kind", 1, f"(?:,|{STYLES}|for|in|on|to) (?:new |[a-z-]+ing )?{PLURAL}"),
    words("contrast", 1, ", not|(?<!¶ ), never|instead of|rather than|and not|, no [a-z]+"),
    # A choice that has been made.
    words(
        "settled",
        3.5,
        f"""
        (?:we|team|they|have|is|was|,) (?:{WORD} )?(?:decided|agreed|finali[sz]ed
            resolved (?:not )?to|concluded|settled|chosen?|picked|opted|voted)
        decision|settled on|standardi[sz](?:e|ed|ing) on|final (?:call|answer|word)
        (?<! be )signed off
        verdict
        (?<! if )(?:we|we are|we will|,) (?:go|going|went|stick|sticking|staying|stay) (?:with
            on)(?! your | that | this | it )
        adr|ruled out
        we (?:evaluated|compared|weighed|tried) {FEW}(?:and|but) (?:rejected|dropped|chose|picked
            went)
        as of (?:this|next|now|last)
        we (?:are |have |will )?(?:officially )?(?:dropp|kill|switch|mov|migrat|adopt|ditch|retir
            replac|abandon|sunsett|deprecat|reject|keep)(?:ed|ing)
        we are not (?:going to|[a-z]+ing)|we will (?:not )?(?:use|be [a-z]+ing|keep|support|drop)
        the (?:plan|call|outcome) is|it is (?:official|final)|in favou?r of|(?:is|are) out ,|won ,
        (?:is|are|was|were|got|been) (?:cancell?ed|dropped|abandoned|rejected|approved|dead
            shelved|scrapped|off the table|final)
        outcome|upshot|conclusion|changed our minds?|we (?:are )?(?:signed|committed|committing)
        landed on|(?:call|choice) (?:was|is) made|been (?:settled|decided|agreed)|it is ,
        ¶ , (?:dropping|switching|moving|keeping|ditching) (?:to|the|from|off)|is going to be
        stays ,
        """,
        decision=4,
    ),
    words(
        "we do",
        2.5,
        f"""
        we (?:{MANNER}|generally |normally |do not |no longer )(?:{ARRANGES}|{STYLES}|do|are on
            have(?! an? | to | NUM [a-z]+ing )|squash|release|tag|test|commit|merge|version|pay)
        we (?:always|never(?! got| [a-z]+[^e ]ed )|only|do not(?! need| know))
        """,
        fact=1,
    ),
    words(
        "ruled out",
        0.5,
        "we (?:never|do not(?! need| know| have))|(?:is|are|gets?) never",
        constraint=2.5,
    ),
    words("ours", 1, "our|us|we"),
)
