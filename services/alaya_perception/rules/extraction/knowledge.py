"""English signs of how things are: meanings, hazards, routines and the generic present."""

from alaya_perception.rules.extraction.cues import words
from alaya_perception.rules.extraction.grammar import (
    ARRANGES,
    BACKING_SERVICES,
    FEW,
    MANNER,
    PLURAL,
    STEPS,
    WORD,
)

CUES = (
    # A word's meaning.
    words(
        "definition",
        4,
        f"""
        (?<!that )(?<!which )(?<!this )(?<! it )means(?! a lot| so much| the world| everything)
        refers? to|stands for|(?:short|shorthand|slang|jargon) for
        (?:we|i|they|people) (?:just )?(?:call|named|refer to) (?:it|that|them|those|these|this
            the {FEW}(?:the|an?)|{FEW}TERM)
        (?:when|if|whenever) {FEW}says? {FEW}(?:, )?(?:we|i|they|it) (?:just )?means?
        by {FEW}(?:we|i) mean(?! the (?:first|second|other|last|one) )|(?:says?|hear|see) TERM
        , (?:word|term|name) TERM|TERM {FEW}=
        (?:they|we) mean (?:the|an?|CODE)|is called an?
        (?:our|the|internal|team s) (?:name|word|term|nickname|codename|lingo) for
        what (?:we|{WORD}) calls?|, (?:an? |the )?TERM (?:here |in {FEW})?(?:is|are|=)
        (?:is|are) the ones|¶ , (?:an? )?{WORD} (?:here|, (?:in our|for us) {FEW},) is|terminology
        glossary|known as|aka|codename
        """,
        glossary=5,
    ),
    words(
        "equation",
        2,
        f", {FEW}=|¶ , an? {FEW}(?:, {FEW}, )?is (?:an?|one|the|any|when|what)",
        glossary=3.2,
    ),
    # What goes wrong, and why.
    words(
        "warning",
        3,
        """
        careful(?! (?:with [^,]{0,30})?(?:there|here) )|beware|watch out|heads[ -]up|gotchas?
        pitfalls?|(?:a|one|the|another) trap|footguns?
        caveat|quirk|hazard|caution|landmine|dangerous|be (?:aware|warned)
        known (?:issue|bug|problem)|(?:not |un)safe
        (?:bit|bitten|bites?|burned|burnt) (?:us|me|you|by|people)|the hard way
        trips? (?:over|up|people)|easy to (?:miss|forget|get wrong)|worth knowing|ask me how|lesson
        do not trust
        """,
        hazard=4,
    ),
    words(
        "incident",
        2.5,
        """
        last time|(?:we|it|that|which) (?:once |already )?(?:lost|took|caused|cost|broke|wiped)
        outage|an incident|took (?:down|prod)|happened (?:before|twice)|has broken
        """,
        hazard=2.5,
    ),
    words(
        "harm",
        1.5,
        f"""
        corrupts?|wipes?|deadlocks?
        (?:breaks|hangs|crashes|leaks|drops|kills|locks)
        (?:overwrites|truncates|swallows|ignores|deletes|destroys|nukes|causes|cascades|purged
            eaten|recreates|scrambles|evicts|twice|loses|bypasses|skips|resets|trips|garbage
            duplicates|races?|clobbers|blows up|lies|flakes)
        (?:will|would|can) (?:{WORD} )?(?:break|fail|hang|crash|leak|drop|kill|lock|brick|delete
            lose|overwrite|oom|blow|time out|get)
        not (?:thread-safe|thread safe|idempotent|atomic|reliable)|flaky|unreliable|misleading
        brick(?:s|ed)
        """,
        hazard=2.5,
    ),
    words(
        "hidden",
        2.5,
        f"""
        silently|quietly|without (?:any |an? )?(?:warning|telling|asking|error|notice)
        (?:gives?|with|raises?) no (?:error|warning)|looks? {FEW}but
        not {FEW}what you (?:would )?(?:think|expect)
        """,
        hazard=3,
    ),
    words(
        "side effect",
        1.5,
        f"""
        ¶ , (?![a-z]*thing|string|staging|billing|logging)[a-z]+ing (?:the|an?|on|in
            CODE) [^,]{{0,60}} {PLURAL}
        ¶ , if (?:you|anyone|someone|two) [^¶]{{0,80}} (?:it|you) (?:will|get|{PLURAL})
        """,
        hazard=2.5,
    ),
    words(
        "consequence",
        1.5,
        f"""
        otherwise|or else|or (?:it|you|the {WORD}) (?:will|gets?|{PLURAL})
        if you(?! see| can| want| need)|unless|without|even (?:if|when|though|on)|despite
        """,
        hazard=1,
    ),
    # How a recurring job is done.
    words(
        "method",
        3,
        f"""
        ¶ , (?:how )?to (?!be |me |clarify|answer|repro|recap|sum){WORD}|what we do is
        works? like this
        (?:is|are) [a-z]+ by running|(?:NUM|two|three|four) steps|in that order
        ¶ , for {FEW}, (?:run|copy|start|install)
        the (?:way|steps?|process|procedure|flow|routine|drill|recipe|order) (?:to|for|is|we|you)
        (?:process|procedure|steps|workflow|checklist|flow|runbook) (?::|is|are|goes)
        (?<!that is )how (?:we|you) {WORD}|(?:is|are) done (?:by|with|via|through)
        , [a-z]+ing {FEW}(?:=|is just|goes|works like)
        """,
        procedure=4,
    ),
    words(
        "occasion",
        2,
        f"""
        (?:before|after|, when) (?:you(?! are| go| do)|we|[a-z]+ing)
        (?:before|after) (?:an? (?:release|deploy|merge|commit|change)|[a-z]+s|every|each)
        , (?:when|if) (?:an?|any|you|the) [^,]{{0,60}}, (?:re)?(?:{STEPS}|regenerate|scale
            revoke)(?! it )
        , (?:when|if|after|once) (?:an?|any|you|the) [^,]{{0,60}} (?:(?:re)?run|bump|update|add
            regenerate|restart)
        """,
        procedure=2,
    ),
    words(
        "routine",
        0.5,
        f"""
        ¶ , (?:before|after) (?!anything|something)[a-z]+ing [^¶]{{0,60}}(?:{STEPS}|regenerate
            rebase)
        """,
        procedure=1,
    ),
    words(
        "list of steps",
        1.5,
        f"""
        (?:, (?:and |then )?{STEPS} [^,]{{1,80}} ){{2}}, (?:and |then )?[a-z]+
        (?:first|then) [^¶]{{0,80}}then
        """,
        procedure=3,
    ),
    words("steps", 0.5, "then|first|afterwards|(?:re-?)?run CODE|regenerate|bump", procedure=1.5),
    # The generic present: how things are.
    words(
        "arrangement",
        2,
        f"""
        (?<! , )(?<! the )(?<! an )(?<! a )(?:{ARRANGES}e?s|has)(?! (?:is|are|,|been) )
        stays? out of|(?:{PLURAL}|CODE|they) {MANNER}{ARRANGES}
        (?:does|do) not (?:support|have|allow|accept|use|include|do)
        there (?:is|are) (?:no|only|one|two|three|NUM)|(?:is|are) not (?:in|on|[a-z]+ed)
        (?:is|are|gets?) {MANNER}(?:not )?(?:[a-z-]+ed|kept|built|held|run|sent|set|written|read
            split|done|cut) (?:in|on|by|at|to|as|from|with|via|under|through|for|per|every|after
            behind)
        (?:is|are) {MANNER}(?:in|on|at|under|behind|called|named|NUM|CODE|read-only|the only|our)
        source of truth|responsible for|in charge of|s on {WORD} NUM
        (?:is|are) an? (?:separate|single|shared|managed)|(?:is|are) {WORD} NUM
        """,
        fact=1,
    ),
    words(
        "placement",
        0.5,
        f"""
        (?:lives?|sits?|runs?|lands?|belongs?|resides?|stays?) {MANNER}(?:in|on|at|under|behind
            inside|out of)
        owns?|maintains?|(?:go|goes) through|comes? (?:from|in through)|talks? to|source of truth
        responsible for
        (?:is|are|gets?) {MANNER}(?:[a-z-]+ed|kept|built|held|run|sent|written) (?:by|in|on|at|to
            from|with|via
            through|under|every|as)
        (?:is|are) an? (?:separate|single|shared|managed)|¶ , our|we are on
        """,
    ),
    words(
        "setting",
        0.5,
        f"""
        (?:limit|timeout|port|size|version|default|ttl|quota|retention|budget) is NUM
        (?:is|are) (?:called|named)|listens? on|expires? after|¶ , {PLURAL} go to
        (?:uses?|is|are) (?:{BACKING_SERVICES}|CODE ,)
        """,
    ),
    words(
        "present",
        1,
        f"""
        (?<! it )(?<!that )(?<!this )(?<!here )(?<! you )(?:is|are)(?! [a-z]+ing )
        (?!the |an? |,){WORD} {PLURAL} (?:the|an?|us|all|every|NUM|CODE|its|any|only|no)
        """,
        fact=0.5,
    ),
    words(
        "measure",
        1,
        """
        per|(?:an?|every) (?:second|minute|hour|day|night|week|month)|limit|limited|capped|nightly
        utc|NUM (?:days|hours|minutes|seconds|years|mb|gb|kb|ms)|daily|weekly|monthly
        (?:on|every) [a-z]+days?|default
        """,
    ),
    words("reason", 0.5, "because|since|so that|that is why|, so"),
    words(
        "correction",
        1.5,
        """
        ¶ , (?:no ,|no that|nope|wrong|actually|correction)|got it backwards
        that is (?:wrong|outdated|not right|incorrect)|scratch|i was wrong|i misspoke|no longer
        anymore|any more|these days|forget what
        """,
    ),
)
