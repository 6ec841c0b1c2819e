"""A page of prose: which of its sections count, and how its words become a draft."""

import re
from dataclasses import dataclass

from alaya import ids
from alaya.vocabulary import Dimension
from alaya_cli.onboarding import commands, sentences
from alaya_cli.onboarding.drafts import Draft, File
from alaya_cli.onboarding.markup import Block

AGAINST = re.compile(
    r"(?i)^(?!do\b.* (and|&|/) ).*\b(don.ts?|not to|do not|never|avoid|forbidden|anti-?patterns?)\b"
)
_BASE = {"rules": 6.0, "guide": 3.5, "readme": 3.0}
_ELSEWHERE = re.compile(
    r"\b(conduct|licen[cs]\w+|thanks|credits|acknowledg\w+|sponsors?|donat\w+|community|contact"
    r"|questions?|(getting|need) help|support|(bug|issue) report\w*|report(ing)? (\w+ )?(bug"
    r"|issue)s?"
    r"|(feature|enhancement) (requests?|suggestions?)|suggesting|(filing|opening"
    r"|submitting) (an? )?(issue|bug)s?|triag\w+|governance|membership"
    r"|becoming|certificate of origin|fork\w*(?<!this fork)|contents|resources|roadmap|todo|faq"
    r"|translat\w+|persona|examples?|failed|troubleshooting|access|editors?|experimental"
    r"|your \w+ to|listings?|(current|development) status|missing)\b|^(issues|bugs)$|^v?\d+\.\d+",
    re.I,
)
_DEVELOPING = re.compile(
    r"(for )?(contribut\w+|(local )?develop(ment|ing|ers?)|hacking|how to (contribute|build|test)"
    r"|(run(ning)? )?(the )?(unit )?test(s| suite)$|testing$|build(ing)?( from source| and \w+)?$"
    r"|compiling|releasing|release process|cod(e|ing) (style|conventions))",
    re.I,
)
_GENERAL = re.compile(r"(?i)agents?\.|claude|gemini|copilot|contribut|readme|hack|develop|\.")
_IDLE = (
    r"general|other|important|key|core|critical|additional|common|project|development|basic|dev"
    r"|misc\w*|notes?|rules?|guide(lines)?|conventions?|instructions|tips|overview|introduction"
    r"|best|practices|principles|getting|started|contribut\w+|how|to|for|and|the|ai|agents?|claude"
    r"|md|dos?|summary|commands|quick|start|reference|steps?|workflow|process|local|environment"
    r"|required|code|quality|patterns|standards|requirements|checklist|your|a|making|changes"
    r"|submit\w*|initial|creation|details|developing|patch(es)?|set ?up|consider"
    r"|opening|with|by|providing|pull|requests?|prs?|git(hub)?|ci|scripts|first|about|concepts"
    r"|considerations|philosophy|generally|cod(ing|ebase)|tasks|useful|essential|of|in|on|working"
    r"|house|agreement|interactions?|scope|defaults|mandatory|before|programming"
)
_SAYS_NOTHING = re.compile(rf"(?i)(({_IDLE})\b\W*)*")
_SAYS_LITTLE = re.compile(
    rf"(?i)(({_IDLE}|style|(lint|build|format|run|check|compil|install|us)\w*|all|type"
    r"|from|source|makefile|management|architecture)\b\W*)*"
)
_OF_RULES = re.compile(
    r"(?i)\b(cod(e|ing) (conventions|style)|instructions|invariants|rules|contributing)\b"
)
_FLAG = re.compile(r"(?i)^(note|important|critical|tip|nb|remember)[:!] +")


@dataclass(frozen=True)
class Page:
    file: File
    kind: str
    pattern: str = ""  # Of the files that it is for.

    @property
    def is_rules(self) -> bool:
        return self.kind == "rules"

    def covers(self, block: Block) -> bool:
        if self.kind == "readme" and not any(map(_DEVELOPING.match, block.headings)):
            return False
        return not any(map(_ELSEWHERE.search, block.headings[1:] or block.headings))

    def quoted(
        self, block: Block, line: int, text: str, dimension: Dimension, score: float
    ) -> Draft:
        """It is known by its heading and first words, which an edit elsewhere leaves alone."""
        text = _FLAG.sub("", text)
        # The title of a file like AGENTS.md is the project's name.
        is_general = _GENERAL.match(self.file.name) and not AGAINST.match("".join(block.headings))
        headings = block.headings[1:] or (() if is_general else block.headings)
        title = _title(headings, text, dimension)
        opening = ids.short(ids.derive(*block.headings[-1:], *text.lower().split()[:6]))
        text = f"{title}: {sentences.closed(text)}" if title else sentences.closed(text)
        spans = re.findall(r"`([^`]+)`", text)
        return Draft(
            f"{self.file.path}#{opening}",
            f"For `{self.pattern}` files: {text}" if self.pattern else text,
            dimension,
            self.file.cite(line),
            _BASE[self.kind] + score - bool(self.file.folder or self.pattern),
            self.file.folder,
            is_scoped=self.is_rules,
            commands=tuple(commands.plain(one) for one in spans if commands.is_command(one)),
            is_quoted=True,
        )


def _title(headings: tuple[str, ...], text: str, dimension: Dimension) -> str:
    """The nearest heading that adds to the text."""
    words = re.sub("`[^`]*`", "", text.lower())
    idle = _SAYS_LITTLE if sentences.length(text) > 5 else _SAYS_NOTHING
    # A command's few words, or a rule's own label, leave a heading nothing to add.
    is_told = dimension == "procedure" and commands.names_purpose(words)
    is_told = is_told or bool(re.match(r"(?!use )[^:.]{4,110}(:| [—–]) \w+\W+\w", words))
    for title in reversed(headings):
        if AGAINST.match(title):
            return "" if AGAINST.match(" ".join(text.split()[:3])) else title
        title = re.sub(r"(?i)^(step|level|phase|rule) \d+\W*| \(.*\)$", "", title)
        is_idle = sentences.force(title) > 1 and (sentences.length(title) > 2 or "`" in text)
        is_idle = is_idle or ("`" in text and bool(_OF_RULES.search(title)))
        is_long = sentences.length(title) > 4 or len(title) > 50 or title.startswith("`<")
        if is_told or is_idle or is_long or idle.fullmatch(title) or not sentences.can_open(title):
            continue
        stems = [one[:4] for one in re.findall(r"\w{3,}", title.lower()) if not idle.fullmatch(one)]
        is_said = stems and 2 * sum(stem in words for stem in stems) >= len(stems)
        return "" if is_said else title.rstrip(".!")
    return ""
