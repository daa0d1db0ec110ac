"""Stored rejections: listing them, counting their causes, and replaying them after a fix."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import exists, func, select

from semantic import limits
from semantic._util.json_codec import read_json
from semantic._util.records import as_dict
from semantic.errors import Code, SemanticError
from semantic.model import Json
from semantic.responses import Failure, Receipt, VerdictJson
from semantic.store import Store, tables

from ..meanings import Meanings
from ..stored_values import AnyRow, cut_to_page, fill_page, id_of, read_stored, serial_of
from .checker import MessageChecker
from .copies import size_of
from .dispatch import Dispatcher, Submission, only_receipt
from .replay_rows import check_replayable
from .verdict_rows import require_verdict

_COLUMNS, _PROBLEMS = tables.verdicts.c, tables.problems.c
_KIND = (_PROBLEMS.source, _PROBLEMS.target, _PROBLEMS.concept, _PROBLEMS.code, _PROBLEMS.path)
_BY_CHOICE = (Code.TOO_OLD.value, Code.INBOX_EMPTIED.value)
_LEFT_UNDELIVERED = (Code.INBOX_FULL, Code.ALREADY_REPLAYED, Code.STALE_MESSAGE, Code.UNKNOWN_REJECTION, Code.TOO_LARGE)


@dataclass(frozen=True, slots=True)
class RejectedMessage:
    id: str
    at: str
    message: Json = field(metadata={"description": "As it was sent, without the receivers that got it."})
    verdict: VerdictJson
    replayed_as: str | None
    resent: bool = field(metadata={"description": "Whether `replayed_as` is the sender's own retry."})
    set_aside_from: str | None = field(metadata={"description": "The id under which it waited in an inbox, if it did."})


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

    def __init__(self, store: Store, checker: MessageChecker, dispatcher: Dispatcher, meanings: Meanings) -> None:
        self._store = store
        self._checker = checker
        self._dispatcher = dispatcher
        self._meanings = meanings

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
        count, latest = func.count(_PROBLEMS.verdict.distinct()), func.max(_COLUMNS.at)
        kinds = select(*_KIND, count, latest, func.min(_PROBLEMS.detail), func.max(_PROBLEMS.detail)).group_by(*_KIND)
        kinds = kinds.join_from(tables.problems, tables.verdicts, _PROBLEMS.verdict == _COLUMNS.id).where(*chosen)
        with self._store.read() as connection:
            failures = connection.execute(kinds.order_by(count.desc(), latest.desc()).limit(limit)).all()
            return as_dict(RejectionSummary(list(map(_failure, failures)), dict(connection.execute(statuses).all())))

    def replay(self, id: str) -> VerdictJson:
        """Dispatches a rejected message again, to those who did not get it. It is delivered at most once."""
        return self.redispatch(id).to_json()

    def redispatch(self, id: str) -> Receipt:
        with self._store.read() as connection:
            row = require_verdict(connection, serial_of(id))
            checked = self._checker.check(read_json(row.message))
            # The commit checks again. This loads an earlier ontology while no writer waits for it.
            check_replayable(connection, row, checked, self._meanings)
        return only_receipt(self._dispatcher.commit([Submission(checked, partial=row.partial, replays=row.id)]))

    def replay_all(self, *, after: str = "0", **kind: str) -> dict[str, Json]:
        """Replays a page of rejections, oldest first. `next` is the `after` of the following page, if there is one.

        What was set aside by an operator's choice stays out, unless its `code` is asked for.
        """
        query = select(_COLUMNS.id, _COLUMNS.label).where(
            ~_COLUMNS.observed, _COLUMNS.replayed_as.is_(None), _has_problem(kind)
        )
        query = query.where(_COLUMNS.id > serial_of(after)).order_by(_COLUMNS.id).limit(limits.BATCH_MESSAGES)
        if kind.get("code") not in _BY_CHOICE:
            query = query.where(*(~_has_problem({"code": code}) for code in _BY_CHOICE))
        rows = self._store.fetch(query)
        groups = _versions_of_each(rows)
        tried = fill_page(groups, self._replay_versions, lambda outcomes: sum(size for _id, size in outcomes.values()))
        delivered = {id_of(serial): id for each in tried for serial, (id, _size) in each.items() if id}
        left = groups[len(tried) :]
        ids = [id_of(row.id) for row in rows if not left or row.id < left[0][0]]
        more = ids[-1] if left or len(ids) == limits.BATCH_MESSAGES else None
        return as_dict(ReplayPage(delivered, [id for id in ids if id not in delivered], more))

    def _replay_versions(self, serials: list[int]) -> dict[int, tuple[str | None, int]]:
        """Of several versions of one message only one is delivered, so the latest is tried first."""
        return {serial: self._replay_if_possible(id_of(serial)) for serial in reversed(serials)}

    def _replay_if_possible(self, id: str) -> tuple[str | None, int]:
        """The new message's id, if any, and about the size of its copies."""
        try:
            receipt = self.redispatch(id)
        except SemanticError as error:
            if error.code in _LEFT_UNDELIVERED:
                return None, 0
            raise
        return receipt.id, sum(map(size_of, receipt.receivers.values() or [receipt]))


def _versions_of_each(rows: Sequence[AnyRow]) -> list[list[int]]:
    """The serials of each message's versions, oldest first."""
    versions = defaultdict(list)
    for row in rows:
        versions[row.label or row.id].append(row.id)
    return list(versions.values())


def _failure(row: AnyRow) -> Failure:
    source, target, concept, code, path, count, last_at, one, other = row
    detail = other if one == other else f"the details vary; for example, {other}"
    return Failure(source, target, concept, code, path, count, last_at, detail)


def _has_problem(kind: dict[str, str]) -> Any:
    columns = {column.name: column for column in _KIND}
    if strange := kind.keys() - columns.keys():
        raise SemanticError(Code.BAD_REQUEST, f"rejections are chosen by {', '.join(columns)}, not {min(strange)}")
    return exists().where(_PROBLEMS.verdict == _COLUMNS.id, *(columns[name] == value for name, value in kind.items()))


def _rejection(row: AnyRow) -> RejectedMessage:
    replayed_as, set_aside_from = (serial and id_of(serial) for serial in (row.replayed_as, row.set_aside_from))
    message, verdict = read_stored(row.message), read_stored(row.verdict)
    return RejectedMessage(id_of(row.id), row.at, message, verdict, replayed_as, row.resent, set_aside_from)
