"""Stored rejections: listing them, counting their causes, and replaying them after a fix."""

from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Row, exists, func, select

from semantic import limits
from semantic._util.json_codec import read_json
from semantic.errors import Code, SemanticError
from semantic.model import Json
from semantic.responses import Failure, Receipt, VerdictJson, as_dict
from semantic.store import Store, tables

from ..stored_values import cut_to_page, id_of, read_stored, serial_of
from .checker import MessageChecker
from .dispatch import Dispatcher, Submission, only_receipt
from .verdict_rows import require_verdict

_COLUMNS, _PROBLEMS = tables.verdicts.c, tables.problems.c
_KIND = (_PROBLEMS.source, _PROBLEMS.target, _PROBLEMS.concept, _PROBLEMS.code, _PROBLEMS.path)


@dataclass(frozen=True, slots=True)
class RejectedMessage:
    id: str
    at: str
    message: Json = field(metadata={"description": "As it was sent, without the receivers that got it."})
    verdict: VerdictJson
    replayed_as: str | None


@dataclass(frozen=True, slots=True)
class RejectionSummary:
    failures: list[Failure]
    counts: dict[str, int]


@dataclass(frozen=True, slots=True)
class ReplayPage:
    delivered: dict[str, str] = field(
        metadata={"description": "The id of each new message, by the id of its rejection."}
    )
    undelivered: list[str]
    next: str | None


class Rejections:
    """With `observed`, a query covers the traffic that was only observed instead of live traffic."""

    def __init__(self, store: Store, checker: MessageChecker, dispatcher: Dispatcher) -> None:
        self._store = store
        self._checker = checker
        self._dispatcher = dispatcher

    def recent(
        self, *, observed: bool = False, before: str | None = None, limit: int = 100, **kind: str
    ) -> list[dict[str, Json]]:
        """The latest first. `kind` narrows them by a problem's source, target, concept, code or path."""
        size = func.length(_COLUMNS.message) + func.length(_COLUMNS.verdict)
        query = select(_COLUMNS.id, size).where(_COLUMNS.observed == observed, _COLUMNS.status == "rejected")
        if before is not None:
            query = query.where(_COLUMNS.id < serial_of(before))
        if kind:
            query = query.where(_has_problem(kind))
        latest_first = _COLUMNS.id.desc()
        with self._store.read() as connection:
            serials, _more = cut_to_page(connection.execute(query.order_by(latest_first).limit(limit)).all(), limit)
            rows = connection.execute(select(tables.verdicts).where(_COLUMNS.id.in_(serials)).order_by(latest_first))
            return [as_dict(_rejection(row)) for row in rows]

    def summary(self, *, observed: bool = False, limit: int = 50) -> dict[str, Json]:
        """Counts stored verdicts by status, and messages by kind of failure. Delivered replays are left out."""
        chosen = (_COLUMNS.observed == observed, _COLUMNS.replayed_as.is_(None))
        statuses = select(_COLUMNS.status, func.count()).where(*chosen).group_by(_COLUMNS.status)
        count, latest = func.count().label("count"), func.max(_COLUMNS.at).label("last_at")
        kinds = select(*_KIND, count, latest, func.max(_PROBLEMS.detail).label("detail")).group_by(*_KIND)
        kinds = kinds.join_from(tables.problems, tables.verdicts, _PROBLEMS.verdict == _COLUMNS.id).where(*chosen)
        with self._store.read() as connection:
            failures = connection.execute(kinds.order_by(count.desc(), latest.desc()).limit(limit)).mappings()
            return as_dict(
                RejectionSummary([Failure(**row) for row in failures], dict(connection.execute(statuses).all()))
            )

    def replay(self, id: str) -> VerdictJson:
        """Dispatches a rejected message again, to those who did not get it. It is delivered at most once."""
        return self.redispatch(id).to_json()

    def redispatch(self, id: str) -> Receipt:
        with self._store.read() as connection:
            row = require_verdict(connection, serial_of(id))
        submission = Submission(self._checker.check(read_json(row.message)), partial=row.partial, replays=row.id)
        return only_receipt(self._dispatcher.commit([submission]))

    def replay_all(self, *, after: str = "0", **kind: str) -> dict[str, Json]:
        """Replays a page of rejections, oldest first. `next` is the `after` of the following page, if there is one."""
        query = select(_COLUMNS.id).where(~_COLUMNS.observed, _COLUMNS.replayed_as.is_(None), _has_problem(kind))
        query = query.where(_COLUMNS.id > serial_of(after)).order_by(_COLUMNS.id).limit(limits.BATCH_MESSAGES)
        ids = [id_of(serial) for (serial,) in self._store.fetch(query)]
        delivered = {id: message for id in ids if (message := self._replay_if_possible(id))}
        more = ids[-1] if len(ids) == limits.BATCH_MESSAGES else None
        return as_dict(ReplayPage(delivered, [id for id in ids if id not in delivered], more))

    def _replay_if_possible(self, id: str) -> str | None:
        try:
            return self.redispatch(id).id
        except SemanticError as error:
            if error.code in (Code.INBOX_FULL, Code.ALREADY_REPLAYED, Code.STALE_MESSAGE, Code.UNKNOWN_REJECTION):
                return None
            raise


def _has_problem(kind: dict[str, str]) -> Any:
    columns = {column.name: column for column in _KIND}
    if strange := kind.keys() - columns.keys():
        raise SemanticError(Code.BAD_REQUEST, f"rejections are chosen by {', '.join(columns)}, not {min(strange)}")
    return exists().where(_PROBLEMS.verdict == _COLUMNS.id, *(columns[name] == value for name, value in kind.items()))


def _rejection(row: Row[Any]) -> RejectedMessage:
    replayed_as = row.replayed_as and id_of(row.replayed_as)
    return RejectedMessage(id_of(row.id), row.at, read_stored(row.message), read_stored(row.verdict), replayed_as)
