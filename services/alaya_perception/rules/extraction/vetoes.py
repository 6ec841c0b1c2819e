"""English signs that a statement is about the here and now, or is not a settled word."""

from alaya_perception.rules.extraction.cues import words
from alaya_perception.rules.extraction.grammar import (
    ARRANGES,
    COMMON_TOOLS,
    COMPOUND_HEADS,
    FEW,
    LASTING_THINGS,
    PLURAL,
    TASKS,
    THINGS_AT_HAND,
    WORD,
)

# These colour their neighbours too: "Skip the linter. Only for today."
FRAMES = (
    words(
        "for now",
        -5,
        f"""
        for (?:now|today|tonight|the moment|the time being|a (?:sec|second|minute|moment|bit|while))
        (?<!not just )(?:for|in|on|during|just|only) this (?:one|run|time|task|session|pr|commit
            step|test|demo|change|experiment|branch|case|fix|ticket|spike|refactor|round|pass
            script|chat|conversation|{WORD} only)
        (?<!just )this (?:time|once)|just this once|temporar(?:y|ily)|one-off|throwaway
        (?:not|nothing) (?:{WORD} ){{0,3}}yet|hang on|hold (?:on|off)|in the meantime
        (?:until|till|til|while) (?:i|we)|(?<!from )(?<! of )today|tonight|right now|at the moment
        for the demo|note to self
        (?:until|till|til) (?:[a-z]+day|tomorrow|next|the (?:launch|release|demo))
        for the next (?:hour|few|couple|NUM)|(?<!as of )(?<!from )this (?:week|weekend)
        """,
    ),
    words(
        "hedge",
        -5,
        """
        maybe|perhaps|not sure|unsure|idk|dunno|but whatever|i feel like
        i (?:guess|wonder|suspect|suppose)|wondering|what if
        (?:we|i) (?:might|could|may want)|might (?:be|want)|could be|thinking (?:about|of|out|aloud)
        hmm+|hypothetical(?:ly)?|suppose|imagine|pretend|in theory|ideal world|someday|some day
        one day|undecided
        (?:not|nothing|never|no) (?:is |been |really )?(?:decided|chosen|decision|settled|final
            agreed)
        considering|hesitating|might not|, might|leaning|tempted|toying|debating
        just (?:an idea|a thought|brainstorming|curious)|if we (?:ever|were|had|went|did)
        would be (?:nice|cool|good)|i wish|kidding|joking|jk|no (?:idea|clue)|do not quote me
        do not know
        can not remember|torn|on the fence|let us say|tbd|iirc
        """,
    ),
)

# Each is weak alone, since a rule is often told with the incident that prompted it.
PASSING = (
    words("doubt", -2, "i think|probably|possibly|seems?|apparently|i believe|feels?|i thought"),
    words(
        "hearsay",
        -5,
        f"""
        (?:blog|post|article|book|tutorial|video|tweet|thread|guy|someone|somebody|friend
            coworker|colleague|chatgpt|he|she|readme|comment|error|log|message|linter|output
            ticket|docs?) (?:{WORD} )?(?:says?|said|claims?|claimed|reads|argues?|thinks?
            insists?|suggests?|suggested|wrote|told me|recommends?)
        (?<! we )(?<! i )(?<! you )says (?:that )?{FEW}(?:should|never|always)|¶ , their
        it (?:says|said)|people say that|i (?:read|heard|saw) (?:that|somewhere|an?|on|in|about)
        i heard|according to
        (?:old|last|previous) (?:job|company|team|employer|place)|used to|reddit|hacker news
        stack overflow|other teams?|some (?:people|teams)|they say|every(?:body|one) knows
        """,
    ),
    words("quotation", -2, "SPEECH"),
    words(
        "pointing",
        -2,
        f"""
        (?<!like )(?<!as of )(?:this
            these)(?! (?:{LASTING_THINGS}|days|goes|applies|is a rule|way|things) )
        (?:in|on|for|of|from|with|at) that|do that ,|lines? NUM|the attached|(?:above|below) ,
        that (?:one|file|function|test|line)|option (?:NUM|[abc])
        the (?:first|second|third|last|other) (?:one|option|approach|version|way)|, here is
        """,
    ),
    words(
        "at hand",
        -2,
        f"""
        ¶ , (?:each|all the) (?:{THINGS_AT_HAND}|row|item)s?
        ¶ , (?:make sure )?the (?:(?!{ARRANGES}s ){WORD} ){{0,2}}{THINGS_AT_HAND}(?! (?:is
            are) (?:an?|our) | {PLURAL} {ARRANGES} | {COMPOUND_HEADS} )
        ¶ , (?:make sure )?the new
        """,
    ),
    words("it", -1.5, f"¶ , (?:{WORD} ){{1,2}}(?:it|that|them)"),
    words(
        "moment",
        -2,
        """
        again|just now|this (?:morning|afternoon|evening)|yesterday|tomorrow|earlier|ago|so far
        (?:is|are) (?:still |now |currently )?(?![a-z]*thing|string|sta[gy]ing|going|getting
            sticking|[a-z]*ing to )[a-z]+ing
        since (?:your|my|the last|about|NUM)|you (?:showed|suggested|wrote|made|gave|added)
        suddenly|at the end ,|, now|(?<!from )(?<!right )now ,|, next|asap|real quick
        in NUM (?:min|mins|minutes)|currently ,
        """,
    ),
    words(
        "own doings",
        -3,
        """
        i (?:just |already |have |had |have just |also |accidentally )?(?:[a-z]+[^e ]ed|ran|did
            got|made|went|wrote|saw|found|forgot|broke|put|took|left|had|been|said|meant)
        i (?:am(?! not a| an? )|was|will|need|have to|must|should|can(?! not (?:stand|tell|read))
            keep)|let me
        my (?:laptop|machine|bad|wifi|end)
        i (?:also |just |really )?(?:want|would (?:also )?(?:like|love)) to
        i have (?:never|already|an?)|i (?:always|never|usually) (?!want|use|prefer|like)[a-z]+
        """,
    ),
    words(
        "past",
        -1.5,
        """
        (?:was|were)(?! decided| made| agreed| rejected)|did|(?<!that )failed|passed|worked|broke
        crashed
        finished|returned|threw|happened|came
        (?<!until )(?:has|have) been(?! decided| settled| agreed)
        (?<! is )(?<! are )(?<! be )never (?:[a-z]+[^e ]ed|seen|saw|said|heard|mind|knew|got|been
            ran)
        """,
    ),
    words(
        "verdict",
        -3,
        """
        (?:looks?|sounds?|seems?) (?:good|fine|great|right|ok|off|wrong|weird)|(?:looks|sounds) like
        lmao|omg|wtf|lgtm|thanks|thank you
        (?:is|are) (?:all |still |now )?(?:green|red|down|broken|back|up|done|ready|wrong|off
            missing|empty|great|good|weird|stuck|ok|slow) (?:,|now|again|on(?! it )|for|and)
        works now|pass(?:es)? now|nice|perfect|(?:does|do) not work|you must (?:be|have)
        must (?:have been|be (?:a|something|the))|still (?:fails?|broken|red|not|get)|typo
        should (?:be (?:fine|ok|good|enough|easy|quick)|work|pass|do it|fix)
        """,
    ),
    words(
        "order",
        -2,
        f"""
        ¶ , (?:(?:ok|okay|now|first|please|just|and|also|then|so|let us|,) )*{TASKS}(?! {FEW}(?:is
            are|come|comes|lives?|must) )
        """,
    ),
    words(
        "one thing",
        -1.5,
        f"""
        ¶ , (?:(?:ok|okay|now|please|just|and|also|then|so|let us|do not|,) )*(?:{TASKS}|use
            keep|leave|skip|touch|wrap|bother|worry) (?:me )?(?:the|an?|it|that|my)
        ¶ , (?:show|list|find|give) me (?:every|all|each)
        (?:i|we) (?:want|need|would like) (?:you to|an?|the)|let us(?! standardi)|remember to
        """,
    ),
    words(
        "textbook",
        -3,
        f"""
        ¶ , in (?:{COMMON_TOOLS}|most)|best practices?|commonly
        ¶ , {COMMON_TOOLS} (?:NUM |{PLURAL} )?(?:means|is an?|are|can|does|do
            (?!{THINGS_AT_HAND}s )(?:[a-z]+ )?{PLURAL} (?:an?|each|that))
        ¶ , an? (?:{WORD} ){{1,2}}(?:only )?(?:occurs|happens|protects|prevents|lets|guarantees|has)
        (?:most|many) (?:{WORD} )?(?:projects|teams|languages|people|developers)|good practice
        widely
        """,
    ),
    words(
        "you did",
        -2,
        "(?<!when )(?<!if )you (?:are|were|did|just|have been|forgot|missed|broke)|asked you",
    ),
    words(
        "personal",
        -1,
        f"""
        (?<!to )(?<!in )my|your(?:self)?(?! {PLURAL})|ourselves|each other
        so (?:much|good|cool|important)
        """,
    ),
    words(
        "trouble",
        -3,
        """
        (?:the|an?|same) (?:error|problem|bug|issue|failure|stack trace|traceback|screenshot
            diff|typo) (?:is|with|in|comes)
        (?:is|are) (?:misaligned|blank|cut off|undefined|too [a-z]+|at NUM)|(?:does|did) nothing
        the wrong|want fixed|but nothing|failing tests?|remaining failures?
        nothing happens|(?:always|never) (?:shows|loads|opens|closes|appears|finishes|fires|resolves
            redirects|fails|works|updates|goes away)
        (?:when|whenever|time|after|if) i (?!ask|say|tell|want|give|paste|mention)[a-z]+|it should
        we need to
        """,
    ),
    words(
        "then an order",
        -1.5,
        """
        (?<!¶ ), (?:(?:so|please|just) )*(?:(?:fix|handle|look|try|grep|check|update|find
            (?:show|tell) me) (?:it|that|them|the|what|again|please|,)|(?:have|take) a look
            add (?:it|that) ,)
        """,
    ),
    words(
        "composition",
        -5,
        f"""
        (?:write|draft|compose|generate) (?:me )?an? {FEW}(?:about|saying|that says|explaining)
        ¶ , (?:new|next|your) task :|¶ , give me (?:NUM|two|three|four|five|ten|a few|some)
        for the (?:script|{THINGS_AT_HAND}) :
        """,
    ),
)

# An assistant mostly narrates, promises and teaches. What lasts is what it found in the project.
ASSISTANT = (
    words(
        "narration",
        -5,
        """
        i (?:will|have|am|would|can|could|shall|need|did|do|was|just|also|only|now|recommend
            suggest)
        i (?!found|traced|confirmed|checked|noticed|verified|discovered|learned)[a-z]+ed|let me
        let us|we can
        ¶ , (?:added|updated|fixed|removed|changed|created|renamed|moved|replaced|implemented|done)
        as you|you (?:said|asked|mentioned|told|wanted)|per your|as requested|now|next|plan :
        """,
    ),
    words(
        "teaching",
        -3.5,
        """
        you (?:can|could|might|may|should|will want)|consider|for example|in general|generally
        speaking|standard|typically|usually|often|helps?|ensures?|ensure|allows you|recommended
        would|good idea|option
        """,
    ),
    words(
        "its own work",
        -2,
        """
        ¶ , (?:the|this) (?:new )?(?:function|file|method|test|script|code|output
            change)(?! runner| suite)
        changes :|the (?:problem|bug|issue|error) :
        """,
    ),
    words(
        "finding",
        1.5,
        """
        i (?:found|traced|confirmed|checked|noticed|verified|discovered)|turns out|root cause
        the only (?:place|module|file|way|one|service|caller)|a single|the whole
        worth (?:knowing|noting|remembering)|gotcha|hazard|be aware
        (?:a|one) trap|quirk
        """,
    ),
)
