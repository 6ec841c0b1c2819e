"""What a recall may return. Both lanes apply it while they choose candidates."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, and_, exists
from sqlalchemy.dialects.postgresql import array

from alaya.access import Viewer
from alaya.operations.recall import Recall
from alaya.runtime.tables import words
from alaya.runtime.visibility import visible
from alaya_recall.projection import is_recallable, objects


@dataclass(frozen=True, slots=True)
class Filter:
    workspace: str
    viewer: Viewer
    request: Recall

    @property
    def unnarrowed(self) -> ColumnElement[bool]:
        return and_(visible(objects, self.workspace, self.viewer), is_recallable)

    @property
    def clause(self) -> ColumnElement[bool]:
        request, time = self.request, objects.c[self.request.time_field]
        conditions = [self.unnarrowed]
        if request.scope_class:
            conditions.append(objects.c.scope == request.scope_class)
        if request.dimension:
            conditions.append(objects.c.dimension == request.dimension)
        if request.domain_tags:
            own = words.alias()
            tagged = own.c.body["tags"].has_any(array(request.domain_tags))
            conditions.append(exists().where(own.c.id == objects.c.text, tagged))
        if request.since:
            conditions.append(time >= request.since)
        if request.until:
            conditions.append(time <= request.until)
        return and_(*conditions)
