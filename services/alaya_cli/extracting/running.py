"""Reading what a plan names, and sending its facts."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime

from alaya import code
from alaya.batching import batched
from alaya.errors import TooLarge
from alaya_cli import tree
from alaya_cli.client import Client, Json
from alaya_cli.extracting import planning
from alaya_cli.extracting.planning import Change, Known, Plan, Scope, Version
from alaya_cli.extracting.repository import Repository
from alaya_cli.parsing.languages import VERSION, language_of

Report = Callable[[float, float], None]

_FILES = 250  # In one request, and read from Git at once.
_ITEMS = 6000  # Symbols and facts in one request. Other calls wait while it is projected.
_ABOUT = ("gone", "commit", "edited_at", "was", "emptied")


def known(client: Client, project: str) -> Known:
    team, own, after = dict[str, str](), dict[str, str](), None
    while True:
        page = client.call("code.files", {"project": project, "reader": VERSION, "after": after})
        team, own = team | page["team"], own | page["own"]
        if not (after := page["after"]):
            times = (
                page[name] and datetime.fromisoformat(page[name])
                for name in ("committed_at", "since")
            )
            return Known(team, own, page["commit"], *times)


class Extraction:
    """With no client, or as a dry run, it only counts."""

    def __init__(self, client: Client | None, project: str, scope: Scope, *, dry_run: bool) -> None:
        self._client, self._project, self._scope, self._dry_run = client, project, scope, dry_run
        self._known = known(client, project) if client else Known()
        is_idle = scope.follows and not (self._known.commit or self._known.since)
        self.plan = Plan() if is_idle else planning.make(scope, self._known)
        self.size = sum(len(change.versions) for change in self.plan.changes)
        self._counts = Counter({"files": 0, "lines": 0, "removed": 0, "with_errors": 0})
        self._facts, self._languages, self._masked = Counter[str](), Counter[str](), set[str]()
        self._refused = tree.Skipped()
        self._change_id: str | None = None

    def run(self, report: Report = lambda *_: None) -> Json:
        plan, trunk = self.plan, self.plan.trunk
        sent: Future[None] | None = None
        with ThreadPoolExecutor(1) as sender:  # The next batch is read while one is stored.
            for body in self._requests(report):
                if self._client and not self._dry_run:
                    if sent:
                        sent.result()
                    sent = sender.submit(self._send, self._client, body)
        if sent:
            sent.result()
        return {
            **self._counts,
            "unchanged": plan.unchanged,
            "own": plan.own,
            "facts": dict(self._facts.most_common()),
            "languages": dict(self._languages.most_common()),
            "skipped": dict((plan.skipped + self._refused).most_common()),
            "commit": trunk and trunk.commit,
            "notes": plan.notes,
            "masked": sorted(self._masked),
            "dry_run": self._dry_run,
        }

    def _requests(self, report: Report) -> Iterator[Json]:
        """The last one waits for the memories to be compared with the code."""
        done, is_due = 0, False
        for change in self.plan.changes:
            is_first = True
            for count, files in self._batches(change):
                report(done := done + count, self.size)
                if files:
                    yield {"files": files, "branch": change.branch, "more": True, "first": is_first}
                    is_first, is_due = False, True
            dropped = list(change.dropped)
            for batch in batched(dropped, _FILES):
                yield {
                    "dropped": batch,
                    "branch": change.branch,
                    "more": True,
                }
                is_due = True
        trunk = self.plan.trunk
        if trunk and trunk.commit != self._known.commit:
            yield {
                "commit": trunk.commit,
                "committed_at": max(trunk.time, 0),
            }
        elif is_due:
            yield {}

    def _batches(self, change: Change) -> Iterator[tuple[int, list[Json]]]:
        """Each with how many versions it has used up."""
        files, count, items = list[Json](), 0, 0
        for file in self._read(change.versions):
            size = len(file.get("symbols", ())) + len(file.get("facts", ())) if file else 0
            if files and (len(files) == _FILES or items + size > _ITEMS):
                yield count, files
                files, count, items = [], 0, 0
            files += [file] if file else []
            count, items = count + 1, items + size
        yield count, files

    def _read(self, versions: Sequence[Version]) -> Iterator[Json | None]:
        root = self._scope.root
        for some in batched(versions, _FILES):
            blobs = Repository(root).blobs([one.blob for one in some if one.blob])
            for one in some:
                file = {"path": one.path, "digest": one.digest}
                about = {name: value for name in _ABOUT if (value := getattr(one, name))}
                self._counts["removed"] += one.gone
                try:
                    if one.blob and one.blob not in blobs:
                        raise tree.Skip("too large")
                    data = (
                        b""
                        if one.gone
                        else blobs[one.blob]
                        if one.blob
                        else tree.read(root, one.path)
                    )
                    yield {**file, **about, **({} if one.gone else self._facts_of(one.path, data))}
                except tree.Skip as skip:
                    self.plan.skipped[str(skip)] += 1
                    is_known = one.path in self._known.team  # Its old facts must not stay.
                    yield {**file, **about, "partial": True} if is_known else None

    def _facts_of(self, path: str, data: bytes) -> Json:
        """Of a file in no known language, only enough to tell when it is renamed or rewritten."""
        is_source = bool(language_of(path))
        text = tree.as_text(data, is_prose=not is_source)
        if not is_source:
            self._counts["files"] += 1
            self._languages["other"] += 1
            return {"shape": code.shape_of(code.line_marks(text))}
        from alaya_cli.parsing.reading import parse  # A run with nothing to read must be quick.

        parsed = parse(path, text)
        self._counts.update(files=1, lines=parsed.lines, with_errors=int(parsed.has_errors))
        self._languages[parsed.language] += 1
        self._facts.update([one.relation for one in parsed.facts])
        self._facts["defines"] += len(parsed.symbols)
        read = {"symbols": parsed.symbols, "facts": parsed.facts, "partial": parsed.has_errors}
        return {"language": parsed.language, "shape": parsed.shape, **read}

    def _send(self, client: Client, body: Json) -> None:
        if body.pop("first", True):
            self._change_id = None
        whose = {"project": self._project, "reader": VERSION, "change_id": self._change_id}
        try:
            reply = client.call("code.store", {**body, **whose})
        except TooLarge:
            files = body.get("files", ())
            self._refused["too complex"] += len(files) == 1
            for file in files if files[1:] else ():
                self._send(client, {**body, "files": [file], "first": False})
            return
        self._change_id = reply["change_id"]
        self._refused["oddly named"] += reply["unnamed"]
        self._masked.update(reply["masked"])
