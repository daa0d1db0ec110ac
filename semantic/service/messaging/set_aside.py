"""Takes messages out of an inbox undone. Each is kept as a rejection, and a sender that awaits an answer is told."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Row, insert, select

from semantic._util.json_codec import write_json
from semantic.model import Json, Problem, Verdict
from semantic.responses import Receipt
from semantic.store import Transaction, tables

from ..meanings import Edition
from ..registry.agents import SERVICE
from ..registry.gate_cache import Snapshot
from ..stored_values import id_of, read_stored, timestamp
from ..visibility import removed_after
from .delivery_rows import UPDATE_ONE, awaits_answer, count_waiting, inbox_topic, revisions_of
from .verdict_rows import label_of, problem_rows, verdict_row

_MESSAGES = tables.messages.c
NO_SENDER = ""
"""The `sender` in a notice's row, which has no conversation either. So it counts in no agent's traffic."""


class Removal(NamedTuple):
    delivery: Row[Any]
    """As the caller's transaction read it, still waiting."""
    problems: list[Problem]
    """The first is the cause."""
    told: str | None = None
    """What the sender is told, where it may not read the cause's detail."""


def set_aside(transaction: Transaction, snapshot: Snapshot, removals: Sequence[Removal]) -> None:
    if not removals:
        return
    serials = {each.delivery.message for each in removals}
    sent = {row.id: row for row in transaction.execute(select(tables.messages).where(_MESSAGES.id.in_(serials)))}
    gone, now = removed_after(transaction.connection, min(serials)), timestamp()
    verdicts, problems, closed, notices = [], [], [], []
    for delivery, causes, told in removals:
        first, serial = sent[delivery.message], transaction.next_serial()
        message, pair = (
            read_stored(first.envelope) | {"receiver": delivery.receiver},
            (first.ontology or "", delivery.ontology),
        )
        receipt = Receipt(Verdict("rejected", problems=causes), delivery.alignment, revisions_of(delivery), pair=pair)
        columns = {"at": now, "label": label_of(message), "set_aside_from": first.id}
        verdicts.append(verdict_row(serial, message, receipt, Edition.of(first), **columns))
        problems += problem_rows(serial, message, receipt)
        closed.append({"agent": delivery.receiver, "serial": first.id, "set_aside_at": now, "rejection": serial})
        if awaits_answer(message) and gone.get(first.sender, 0) < first.id:
            notices.append(_notice(first.id, message, causes[0].code, told or causes[0].detail))
    transaction.execute(insert(tables.verdicts), verdicts)
    transaction.execute(insert(tables.problems), problems)
    transaction.execute(UPDATE_ONE, closed)
    count_waiting(transaction, {agent: -n for agent, n in Counter(each["agent"] for each in closed).items()})
    _deliver(transaction, snapshot, [each for each in notices if each["receiver"] in snapshot.agents])


def _notice(serial: int, message: dict[str, Json], code: str, detail: str) -> dict[str, Json]:
    id, receiver = id_of(serial), message["receiver"]
    links = {"conversation_id": message.get("conversation_id"), "in_reply_to": message.get("reply_with")}
    return {
        "performative": "failure",
        "sender": SERVICE,
        "receiver": message["sender"],
        **{name: value for name, value in links.items() if value is not None},
        "content": f"your {message['performative']} {id} to {receiver} was set aside unacknowledged: {detail}",
        "x_message": id,
        "x_receiver": receiver,
        "x_code": code,
    }


def _deliver(transaction: Transaction, snapshot: Snapshot, notices: list[dict[str, Json]]) -> None:
    """Also into a full inbox, since a notice that was dropped would hide a loss."""
    messages, deliveries, now = [], [], timestamp()
    for notice in notices:
        serial, text, receiver = transaction.next_serial(), write_json(notice), notice["receiver"]
        messages.append({"id": serial, "at": now, "sender": NO_SENDER, "envelope": text})
        row = {"message": serial, "receiver": receiver, "envelope": text, "bytes": len(text), "tokens": 0}
        deliveries.append(row | {"changes": "[]", **Edition.spoken_by(snapshot, receiver)._asdict()})
        transaction.notify(inbox_topic(receiver))
    if notices:
        transaction.execute(insert(tables.messages), messages)
        transaction.execute(insert(tables.deliveries), deliveries)
        count_waiting(transaction, Counter(each["receiver"] for each in notices))
