"""The classes of English words that the cues are built from, as `plain.english` spells them."""

from alaya_perception.rules.extraction.cues import choices

WORD = "[^ ,]+"
FEW = f"(?:{WORD} ){{0,4}}"  # Up to four words of the same clause.
PLURAL = r"(?!always |this |his |is |as |was |has |us |yes )[a-z-]+[^su ]s"
POLITE = "(?:(?:please|and|but|so|also|just|then) )*"

# Verbs that say how a system is arranged, not what is happening to it.
ARRANGES = choices("""
    live|run|use|own|handle|store|hold|keep|serve|expose|listen|talk|sit|belong|depend|come|go
    support|accept|expect|require|allow|expire|contain|map|point|read|write|send|emit|publish
    consume|deploy|ship|build|generate|manage|maintain|host|target|follow|default|rotate|reset
    cap|limit|back|power|front|wrap|proxy|route|share|pull|sync|trigger|happen|start|stay|get
    take|count|treat|speak|track|mirror|connect|cover|control|define|load|call|report|log|bill
    look after|looks after|begin|end|lag|cost|last|receive|provide|carry|exist|reside|land
""")
MANNER = "(?:(?:only|also|still|all|always|never|actually|usually|both|just|now) )?"
# Verbs with which one says how things are to be done.
STYLES = choices("""
    use|keep|prefer|avoid|stick|favou?r|write|name|put|wrap|prefix|treat|store|follow|default
    reply|answer|respond|ask|indent|format|sort|pin|give|show|tell|explain|skip|leave|return|log
""")

# After "this", these are the project itself, not something on the screen.
LASTING_THINGS = choices("""
    repo|repository|project|codebase|code base|team|monorepo|org|shop|company|app|product|system
    tree|firmware|platform|stack|service|library|sdk|game|site|setup|engine|cluster|chip|board
    hardware|package
""")

# What one has on the screen while working. "The button" is one that both speakers are looking at.
THINGS_AT_HAND = choices("""
    button|page|modal|dialog|popup|tooltip|spinner|dropdown|menu|sidebar|navbar|footer|banner|form
    screen|tab|icon|logo|chart|picker|badge|card|link|title|label|checkbox|toast|layout|drawer|panel
    function|method|helper|loop|variable|regex|test|assertion|query|import|line|file|list|argument
    output|result|response|total|count|number|value|field|input|fix|patch|pr|diff|mockup|screenshot
""")
# After one of those, these name a lasting part: "the test database".
COMPOUND_HEADS = (
    "(?:db|database|runner|suite|service|server|job|worker|pipeline|cache|builder|format)"
)
# What anybody can read up on. A sentence with one of these as its subject is a lesson.
COMMON_TOOLS = choices("""
    python|javascript|typescript|java|go|rust|ruby|c|sql|css|html|json|yaml|git|react|vue|node
    kubernetes|docker|linux|bash|http|https|tcp|udp|dns|rest|floats|strings|lists|tuples|arrays
    promises|threads|closures|generators|decorators|pointers|browsers
""")
# To say which of these a part uses is to state a fact about the project.
BACKING_SERVICES = "(?:postgres|mysql|sqlite|mongo|redis|memcached|kafka|nginx|elasticsearch)"

# Verbs of a step in a routine.
STEPS = choices("""
    run|rerun|export|build|tag|push|bump|update|add|copy|set|stop|start|restart|pause|drain|merge
    open|check|deploy|upload|create|install|flash|edit|commit|register|fill|link|wait|verify|delete
    pull
""")

# Verbs that order one piece of work.
TASKS = choices("""
    add|fix|rename|remove|delete|change|update|move|make(?! sure)|create|run|rerun|try|check|look
    open|find|search|grep|print|revert|undo|commit|push|pull|merge|rebase|bump|set|replace|refactor
    extract|split|implement|build|install|deploy|test|read|list|draft|generate|convert|clean|finish
    continue|start|restart|kill|retry|apply|copy|paste|drop|swap|switch|turn|disable|enable|comment
    uncomment|investigate|debug|review|see|take|go|help|wait|hold|ignore|focus|send|get|rewrite|port
    wire|tidy|tail|dump|count|ping|trace|profile|measure|plot|inspect|verify|confirm|reproduce
    attach|close|write|show|tell|give|explain|put|summari[sz]e|translate|reword|rephrase|proofread
    compare|carry on|proceed|do(?! not)
""")
