"""A draft for each decision record that is in force: its title, and what was decided."""

import re
from collections.abc import Iterator

from alaya_cli.onboarding import markup, sentences
from alaya_cli.onboarding.drafts import Draft, File
from alaya_cli.onboarding.markup import Block

_LONGEST = 420
_NO_RECORD = re.compile(
    r"(?i)template|^(readme|index|_)|record-architecture-decisions|decision-records|use-m?adr"
)
_STATUS = re.compile(r"(?im)^[\W_]*status\b[\W_]*(\w.*)")
_NOT_IN_FORCE = re.compile(
    r"(?i)^(proposed|draft|rejected|deprecated|withdrawn|obsolete|abandoned|open|pending)"
    r"|super[sc]eded|replaced by"
)
_OUTCOME = re.compile(r"(?i)(the )?(decisions?( outcome| made)?|outcome|resolution|决策|决定)")
_NUMBER = re.compile(r"(?i)^\[?(adr|decision)?[ _-]*\d+(-\d\d\b)*\]?[\s.:–—-]*")
_LABEL = re.compile(r"(?i)decision: *")


def read(file: File) -> Iterator[Draft]:
    if _NO_RECORD.search(file.name):
        return
    blocks, lines = markup.blocks(file.name, file.text), file.text.split("\n")
    records: dict[tuple[str, ...], list[Block]] = {}
    is_log = file.name.lower().startswith("decisions.")
    for block in blocks:
        records.setdefault(block.headings[:2] if is_log else (), []).append(block)
    for name, record in records.items():
        text = "\n".join(lines[max(record[0].line - 3, 0) : record[-1].line + 8])
        status = _STATUS.search(text if is_log else file.text)
        if not (status and _NOT_IN_FORCE.search(status[1])):
            yield from _decided(file, record, name[-1] if name else "")


def _decided(file: File, record: list[Block], title: str) -> Iterator[Draft]:
    outcome = [one for one in record if one.headings[1:] and _OUTCOME.fullmatch(one.headings[-1])]
    outcome = outcome or [one for one in markup.flat(record) if _LABEL.match(one.text)]
    if not outcome:
        return
    block = outcome[0]
    named = re.search(r"(?m)^title: *['\"]?(.+?)['\"]?$", file.text[:500])
    title = title or (named[1] if named else next(filter(None, record[0].headings), ""))
    title = "" if re.match(r"(?i)(status|context|decision)$", title) else title
    title = _NUMBER.sub("", title).rstrip(".")
    said = [one for _, one in sentences.split(_LABEL.sub("", block.text, count=1))]
    items = [one for item in block.items for _, one in sentences.split(item.text)[:1]]
    if said and items:
        said[-1] = said[-1].replace("the following", "these")
    text = ""
    for sentence in [*said, *map(sentences.closed, items)]:
        sentence = re.sub(r" \(see [^)]*\)", "", sentence)
        if len(text) + len(sentence) > _LONGEST or not sentences.is_clean(sentence):
            break
        text = f"{text} {sentence}".strip()
    text = re.sub(r"(?<=[.!]) [^.!]*:$|,? because$", "", text)
    # An option's number means nothing away from its list.
    text = re.sub(r'^(Chosen option: *"\w+ \d",? (because )?|Option \d\W+)', "", text)
    text = re.sub(r"^Chosen option: *", "the choice is ", text)
    text = text.replace(f'the choice is "{title}"', "it is adopted")
    if title and sentences.length(text) >= 3 and sentences.is_clean(title.rstrip("?")):
        said_so = f"Decision on “{title}”: {sentences.closed(text)}"
        key = f"{file.path}#{title[:80] if file.name.lower().startswith('decisions.') else ''}"
        yield Draft(key, said_so, "decision", file.cite(block.line), 7, is_quoted=True)
