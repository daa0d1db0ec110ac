"""Whether a stored rejection may be replayed, and how a replay or a resent message closes it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, bindparam, delete, select, update

from semantic._util.json_codec import read_json, write_json
from semantic.acl.envelope import receivers_of
from semantic.errors import Code, SemanticError
from semantic.model import Problem
from semantic.responses import Receipt
from semantic.store import Transaction, tables

from ..meanings import Edition, Meanings
from ..stored_values import id_of, read_stored, timestamp
from ..visibility import removed_after
from .checker import CheckedMessage, worst_of
from .conversations import read_states
from .delivery_rows import expiry_of
from .verdict_rows import remove_verdicts

_COLUMNS, _ANSWERS = tables.verdicts.c, tables.answers.c
_MESSAGES, _DELIVERIES = tables.messages.c, tables.deliveries.c
_IS_OPEN = _COLUMNS.replayed_as.is_(None)
_LABELLED = select(_COLUMNS.id, _COLUMNS.label, _COLUMNS.message).where(
    _COLUMNS.label.in_(bindparam("labels", expanding=True)), _IS_OPEN
)


class Arrival(NamedTuple):
    """A message that was just stored, and that may take the place of a rejected one."""

    serial: int
    label: str
    receivers: list[str]


def check_replayable(connection: Connection, row: Row[Any], checked: CheckedMessage, meanings: Meanings) -> None:
    if row.observed:
        raise SemanticError(Code.ONLY_OBSERVED, "this message was only observed, so it is never delivered")
    if row.replayed_as:
        how = "its sender has since sent this again, which was" if row.resent else "this was replayed and"
        raise SemanticError(Code.ALREADY_REPLAYED, f"{how} delivered as {id_of(row.replayed_as)}")
    if checked.malformed:
        return
    if receivers_of(read_stored(row.message)) != receivers_of(checked.message):
        raise SemanticError(Code.ALREADY_REPLAYED, "some of its receivers got it meanwhile; replay it again")
    if cause := _why_stale(connection, row, checked, meanings):
        raise SemanticError(Code.STALE_MESSAGE, f"{cause}, so its sender must send it again")


def _why_stale(connection: Connection, row: Row[Any], checked: CheckedMessage, meanings: Meanings) -> str | None:
    message = checked.message
    removed = removed_after(connection, row.set_aside_from or row.id)
    if gone := [name for name in (message["sender"], *checked.verdicts) if name in removed]:
        return f"the agent {gone[0]} has been removed since"
    if (expiry := expiry_of(message)) and expiry <= timestamp():
        return "its reply_by has passed"
    if row.set_aside_from and _is_overtaken(connection, row.set_aside_from, checked):
        return "its conversation has moved on"
    if row.ontology is None:
        return None
    now = Edition.spoken_by(checked.snapshot, message["sender"])
    return meanings.change_in(message, Edition.of(row), now, gains=not row.set_aside_from)


def _is_overtaken(connection: Connection, serial: int, checked: CheckedMessage) -> bool:
    """Whether, under a protocol, its receiver has been sent a later move, such as a `cancel`."""
    id = checked.message.get("conversation_id")
    if id is None or not any(each.protocol for each in read_states(connection, [id]).values()):
        return False
    later = _MESSAGES.conversation == id, _MESSAGES.id > serial, _MESSAGES.replay_of.is_(None)
    arrived = _DELIVERIES.message == _MESSAGES.id, _DELIVERIES.set_aside_at.is_(None)
    same = _MESSAGES.sender == checked.message["sender"], _DELIVERIES.receiver.in_(checked.verdicts)
    return connection.execute(select(_MESSAGES.id).where(*later, *arrived, *same).limit(1)).first() is not None


def with_first_cause(row: Row[Any], checked: CheckedMessage) -> CheckedMessage:
    """A message that was set aside, and that fails again, still says why it was set aside."""
    if not row.set_aside_from or checked.passing():
        return checked
    return checked.rejected_for(dict.fromkeys(checked.verdicts, Problem(**read_stored(row.verdict)["problems"][0])))


def settle(transaction: Transaction, row: Row[Any], checked: CheckedMessage, receipt: Receipt) -> None:
    """After a replay: marks the rejection as delivered, or removes it to make room for the new verdict."""
    if receipt.id is None:
        remove_verdicts(transaction, _COLUMNS.id == row.id)
        return
    _close(transaction, row.id, int(receipt.id), resent=False)
    if row.key is not None:
        _tell_retries(transaction, checked.message["sender"], row.key, receipt)


def close_under_key(transaction: Transaction, sender: str, key: str, receipt: Receipt) -> None:
    """The sender has used the key of a rejected message for another, which takes its place."""
    earlier = select(_COLUMNS.id, _COLUMNS.message).where(_COLUMNS.key == key, _IS_OPEN)
    for serial, text in transaction.execute(earlier).all():
        if read_stored(text)["sender"] != sender:
            continue
        if receipt.id:
            _close(transaction, serial, int(receipt.id), resent=True)
        else:
            remove_verdicts(transaction, _COLUMNS.id == serial)


def close_under_labels(transaction: Transaction, arrivals: Sequence[Arrival]) -> None:
    """No replay gives a receiver what it has now got under the same `reply_with`."""
    by_label = defaultdict(list)
    for arrival in arrivals:
        by_label[arrival.label].append(arrival)
    for serial, label, text in transaction.execute(_LABELLED, {"labels": list(by_label)}).all():
        if not (later := [each for each in by_label[label] if each.serial > serial]):
            continue
        message = read_json(text)
        reached = {name for each in later for name in each.receivers}
        if not (left := [name for name in receivers_of(message) if name not in reached]):
            _close(transaction, serial, later[-1].serial, resent=True)
        elif left != receivers_of(message):
            narrowed = {"message": write_json(message | {"receiver": left})}
            transaction.execute(update(tables.verdicts).where(_COLUMNS.id == serial), narrowed)


def _close(transaction: Transaction, serial: int, delivered_as: int, *, resent: bool) -> None:
    transaction.execute(delete(tables.problems).where(tables.problems.c.verdict == serial))
    closed = {"replayed_as": delivered_as, "resent": resent, "key": None, "label": None}
    transaction.execute(update(tables.verdicts).where(_COLUMNS.id == serial), closed)


def _tell_retries(transaction: Transaction, sender: str, key: str, receipt: Receipt) -> None:
    """Replaces the key's answer. Receivers that had the message already keep their verdicts, and it keeps its id."""
    own = _ANSWERS.sender == sender, _ANSWERS.key == key
    if (text := transaction.execute(select(_ANSWERS.answer).where(*own)).scalar()) is None:
        return
    first, answer = read_stored(text), receipt.to_json()
    if "id" in first:
        replayed = {
            name: each if each["problems"] else each | {"id": answer["id"]}
            for name, each in answer["receivers"].items()
        }
        receivers = first["receivers"] | replayed
        status = worst_of(each["status"] for each in receivers.values())
        answer = first | {"status": status, "problems": answer["problems"], "receivers": receivers}
    transaction.execute(update(tables.answers).where(*own), {"answer": write_json(answer)})
