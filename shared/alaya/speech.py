"""Telling what a person said from what a host, or Alaya, put in their mouth.

A hook runs this for every prompt, so plain text is dealt with before `re` is even imported.
"""

_OURS = "alaya-memory"
# What hosts wrap around text of their own, wherever in a message it stands.
_SPANS = (
    *(_OURS, "system-reminder", "system_reminder", "hook_context", "user-prompt-submit-hook"),
    *("session-start-hook", "ide_selection", "ide_opened_file", "ide_diagnostics"),
    *("new-diagnostics", "local-command-caveat", "environment_context", "environment_details"),
    *("session_context", "oai-mem-citation"),
)
_TAG = rf"(<|&(?:amp;)?lt;|\\u003[cC])(/?)({'|'.join(_SPANS)})(?: [^<>&\n]{{0,200}})?"
_TAG += r"(>|&(?:amp;)?gt;|\\u003[eE])"
_REMEMBERED = ("- [", "  | ")  # How the lines of a block that hold remembered text begin.
# Whole messages that a host writes in the user's role, by how they begin.
_SCAFFOLDING = (
    # Claude Code
    *("<command-name>", "<command-message>", "<command-args>", "<local-command-", "<bash-input>"),
    *("<bash-stdout>", "<bash-stderr>", "<task-notification>", "<teammate-message"),
    *("<agent-message", "<cross-session-message", "<non-user-message", "[Request interrupted"),
    *("Stop hook feedback:", "This session is being continued", "Caveat: The messages below"),
    # Codex
    *("<environment_context>", "<user_instructions>", "# AGENTS.md instructions", "<skill>"),
    *("<turn_aborted>", "<user_action>", "<user_shell_command>", "<subagent_notification>"),
    *("<hook_prompt", "<codex_internal_context", "<recommended_plugins>", "<permissions instr"),
    # Gemini CLI
    *("<session_context>", "<hook_context>", "<state_snapshot>", "System: Please continue."),
    *("This is the Gemini CLI. We are setting up", "I ran the following shell command:\n```"),
    *("Here is the user's editor context", "Here is a summary of changes in the user's editor"),
)
_CODEX_IDE = ("# Context from my IDE setup:", "# Files mentioned by the user:")
_CODEX_REQUEST = "## My request for Codex:"
_GEMINI_FILES = "--- Content from referenced files ---"
_ROOT_FOLDERS = "api app bin boot data dev etc home lib mnt opt proc root src srv sys tmp usr var"
_FILE_ENDINGS = "conf css env go html ico js json log md php py rs sh toml ts txt xml yaml yml"

_GO = (
    "y,k,kk,ok,okay,yes,yep,yeah,yup,sure,sure thing,alright,all right,right,fine,good,great,"
    "cool,nice,perfect,correct,exactly,agreed,approved,confirm,confirmed,done,lgtm,got it,"
    "of course,sounds good,sounds great,looks good,looks great,to me,makes sense,that works,"
    "go,go ahead,go on,go for it,carry on,keep going,continue,proceed,resume,next,next step,"
    "next one,retry,try again,do it,do that,do so,do,let's,lets,let's go,ship it,try it,with it,"
    "with that,please,pls,plz,thanks,thank you,thx,ty,and,then,now,just,"
    "好,好的,好了,很好,行,可以,是,是的,对,对的,嗯,没问题,没错,同意,确认,收到,明白,知道了,继续,"
    "接着,接着做,开始,执行,下一步,重试,再试一次,就这样,就这么办,做吧,去吧,来吧,请,那,吧,啊,呀,"
    "了,谢谢,繼續,沒問題,確認,開始,請,謝謝,はい,続けて,お願いします,네,계속,да,продолжай,sí,oui,ja"
)
_GO_PHRASES = frozenset(_GO.split(","))
_GO_LENGTH = 60  # Characters. Nobody takes longer to say yes.


def without_injected(text: str) -> str:
    """The text less Alaya's own blocks and the hosts' spans. A tag that is only mentioned stays."""
    if not any(name in text for name in _SPANS):
        return text
    kept, position = [], 0
    for start, end in sorted(_spans(text)):
        kept.append(text[position:start])  # Empty for a span inside another.
        position = max(position, end)
    return "".join(kept) + text[position:]


def _spans(text: str) -> list[tuple[int, int]]:
    import re

    spans: list[tuple[int, int]] = []
    opened: dict[tuple[str, str], list[tuple[int, int]]] = {}
    line = seen = 0
    for tag in re.finditer(_TAG, text):
        line, seen = text.rfind("\n", seen, tag.start()) + 1 or line, tag.start()
        waiting = opened.setdefault((tag[3], tag[1]), [])  # A span closes as it was spelled.
        if waiting and tag[1] != "<" and text.startswith(_REMEMBERED, line):
            continue  # Remembered text, which the block escaped so that it closes nothing.
        if not tag[2]:
            waiting.append(tag.span())
        elif waiting:
            spans.append((waiting.pop()[0], tag.end()))
    # One that was cut short has its tag at the end of a line. Ours has no blank line in it.
    line_end = re.compile(r"[ \t]*(?:\r?\n|\\n)| (?:Locked rules|Notes that)")
    block_end = re.compile(r"\n\r?\n(?!- \[|Notes that)")
    for (name, _), tags in opened.items():
        reached = 0
        for start, end in tags:
            starts_line = text[start - 1 : start] in ("", "\n")
            if start >= reached and line_end.match(text, end) and (starts_line or name == _OURS):
                blank = block_end.search(text, end) if name == _OURS else None
                reached = blank.start() if blank else len(text)
                spans.append((start, reached))
    return spans


def users_words(text: str) -> str:
    """What the person typed of a message in the user's role, or nothing. It is verbatim, but for
    the white space around it where something was cut."""
    words = without_injected(text)
    if words.lstrip().startswith(_CODEX_IDE):
        words = words.partition(_CODEX_REQUEST)[2]
    words = words.partition(_GEMINI_FILES)[0]
    bare = words.strip()
    if not bare or bare.startswith(_SCAFFOLDING) or _is_command(bare):
        return ""
    return words if len(words) == len(text) else bare


def _is_command(text: str) -> bool:
    """`/review 12` is one. `/etc/hosts is wrong` and `/tmp is full` are not."""
    if text[0] == "?":
        return text in ("?", "?help")
    name = text[:200].split()[0][1:]
    return (
        text[0] == "/"
        and name.isascii()
        and name[:1].isalnum()
        and all(char.isalnum() or char in "-_:." for char in name)
        and name not in _ROOT_FOLDERS.split()
        and not ("." in name and name.rpartition(".")[2] in _FILE_ENDINGS.split())
    )


def is_go_signal(text: str) -> bool:
    """Whether it only tells the agent to get on with it."""
    text = text.strip()
    if not text or len(text) > _GO_LENGTH:
        return False
    spaced = "".join(
        f" {char} " if _is_unspaced(char) else char if char.isalnum() or char == "'" else " "
        for char in text.lower().replace("’", "'")
    )
    words = spaced.split()
    reached = {0}
    for end in range(1, len(words) + 1):
        runs = (words[start:end] for start in reached)
        if any(("" if _is_unspaced(run[0]) else " ").join(run) in _GO_PHRASES for run in runs):
            reached.add(end)
    return len(words) in reached


def _is_unspaced(word: str) -> bool:
    """Chinese and Japanese put no spaces between words."""
    return "\u3040" <= word[0] <= "\u9fff"
