"""The rows of stored verdicts: rejections, messages that were set aside, and traffic that was only observed."""

import re
from collections.abc import Mapping
from hashlib import sha256
from itertools import islice
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, select

from semantic._util.json_codec import write_json
from semantic.errors import Code
from semantic.model import Json
from semantic.model.content import type_in
from semantic.responses import Receipt
from semantic.store import Transaction, tables

from ..meanings import Edition
from ..stored_values import id_of, not_found

_COLUMNS, _PROBLEMS = tables.verdicts.c, tables.problems.c

_PROBLEMS_COUNTED = 50
_TEXT_KEPT = 500
_LIST_INDEX = re.compile(r"/[0-9]+(?=/|$)")
_UNLESS_GIVEN = {"observed": False, "partial": False, "key": None, "label": None, "set_aside_from": None}


def verdict_row(serial: int, message: Json, receipt: Receipt, sent_in: Edition, **columns: Any) -> dict[str, Any]:
    if receipt.id:
        # Some receivers have it, and a replay must not give it to them again.
        message = {**message, "receiver": [name for name, own in receipt.receivers.items() if own.status == "rejected"]}
    row = {"id": serial, "status": receipt.status, "message": write_json(message)}
    return row | {"verdict": write_json(receipt.to_json())} | sent_in._asdict() | _UNLESS_GIVEN | columns


def problem_rows(serial: int, message: Json, receipt: Receipt) -> list[dict[str, Any]]:
    """One for each kind of failure in the message: the items of a list count as one."""
    is_malformed = any(each.code == Code.MALFORMED_MESSAGE for each in receipt.problems)
    concept = "" if is_malformed else _concept_named(message.get("content"))
    kinds: dict[tuple[str, ...], str] = {}
    for own in receipt.receivers.values() or [receipt]:
        for problem in own.problems:
            path, detail = _LIST_INDEX.sub("/*", problem.path[:_TEXT_KEPT]), problem.detail[:_TEXT_KEPT]
            # A problem of the envelope may name its receiver, so each is kept.
            kinds.setdefault((*own.pair, concept, str(problem.code), path, "" if path else detail), detail)
    names = ("source", "target", "concept", "code", "path")
    return [
        {"verdict": serial, "position": position, **dict(zip(names, kind, strict=False)), "detail": detail}
        for position, (kind, detail) in enumerate(islice(kinds.items(), _PROBLEMS_COUNTED))
    ]


def label_of(message: Mapping[str, Json]) -> str | None:
    """What a message shares with one that is resent in its place: its sender, conversation and `reply_with`."""
    if message.get("reply_with") is None:
        return None
    parts = [message["sender"], message.get("conversation_id"), message["reply_with"]]
    return sha256(write_json(parts).encode(errors="backslashreplace")).hexdigest()


def require_verdict(connection: Connection, serial: int) -> Row[Any]:
    if row := connection.execute(select(tables.verdicts).where(_COLUMNS.id == serial)).first():
        return row
    raise not_found(Code.UNKNOWN_REJECTION, id_of(serial))


def remove_verdicts(transaction: Transaction, chosen: ColumnElement[bool]) -> None:
    transaction.execute(delete(tables.problems).where(_PROBLEMS.verdict.in_(select(_COLUMNS.id).where(chosen))))
    transaction.execute(delete(tables.verdicts).where(chosen))


def _concept_named(content: Json) -> str:
    name = type_in(content)
    return name[:_TEXT_KEPT] if isinstance(name, str) else ""
