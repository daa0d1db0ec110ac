"""The rows of stored verdicts: rejections, and verdicts on traffic that was only observed."""

import re
from itertools import islice
from typing import Any

from sqlalchemy import Connection, Row, delete, select, update

from semantic._util.json_codec import write_json
from semantic.errors import Code, SemanticError
from semantic.model import Json
from semantic.model.content import type_in
from semantic.responses import Receipt
from semantic.store import Transaction, tables

from ..content_terms import units_in
from ..stored_values import id_of, not_found
from .checker import CheckedMessage

_COLUMNS = tables.verdicts.c

_PROBLEMS_COUNTED = 50
_TEXT_KEPT = 500
_LIST_INDEX = re.compile(r"/[0-9]+(?=/|$)")


def verdict_row(checked: CheckedMessage, receipt: Receipt) -> dict[str, Any]:
    message = checked.message
    if receipt.id:
        # Some receivers have it, and a replay must not give it to them again.
        message = {
            **message,
            "receiver": [name for name, each in checked.verdicts.items() if each.status == "rejected"],
        }
    row = {"status": receipt.status, "message": write_json(message), "verdict": write_json(receipt.to_json())}
    return row | {"meant": _sender_units(checked)}


def problem_rows(serial: int, checked: CheckedMessage) -> list[dict[str, Any]]:
    """One for each kind of failure in the message: the items of a list count as one."""
    if checked.malformed:
        kinds = {("", "", "", checked.malformed.code, ""): checked.malformed.detail}
    else:
        concept, kinds = _concept_named(checked.message.get("content")), {}
        for name, verdict in checked.verdicts.items():
            gate = checked.gates.get(name)
            pair = (gate.source.name, gate.target.name) if gate else ("", "")
            for problem in verdict.problems:
                path = _LIST_INDEX.sub("/*", problem.path[:_TEXT_KEPT])
                kinds.setdefault((*pair, concept, str(problem.code), path), problem.detail)
    names = ("source", "target", "concept", "code", "path")
    return [
        {"verdict": serial, "position": position, **dict(zip(names, kind, strict=True)), "detail": detail[:_TEXT_KEPT]}
        for position, (kind, detail) in enumerate(islice(kinds.items(), _PROBLEMS_COUNTED))
    ]


def require_verdict(connection: Connection, serial: int) -> Row[Any]:
    if row := connection.execute(select(tables.verdicts).where(_COLUMNS.id == serial)).first():
        return row
    raise not_found(Code.UNKNOWN_REJECTION, id_of(serial))


def check_replayable(transaction: Transaction, serial: int, checked: CheckedMessage) -> None:
    row = require_verdict(transaction.connection, serial)
    if row.observed:
        raise SemanticError(Code.ONLY_OBSERVED, "this message was only observed, so it is never delivered")
    if row.replayed_as:
        raise SemanticError(Code.ALREADY_REPLAYED, f"this was replayed and delivered as {id_of(row.replayed_as)}")
    if not _same_units(row.meant, _sender_units(checked)):
        detail = "the sender's ontology has changed, so this may no longer be in its units; it must be sent again"
        raise SemanticError(Code.STALE_MESSAGE, detail)


def settle(transaction: Transaction, serial: int, delivered_as: int | None) -> None:
    """After a replay: marks the rejection as delivered, or removes it to make room for the new verdict."""
    transaction.execute(delete(tables.problems).where(tables.problems.c.verdict == serial))
    if delivered_as:
        transaction.execute(update(tables.verdicts).where(_COLUMNS.id == serial), {"replayed_as": delivered_as})
    else:
        transaction.execute(delete(tables.verdicts).where(_COLUMNS.id == serial))


def _sender_units(checked: CheckedMessage) -> dict[str, Json] | None:
    """The stamp of the sender's ontology and, if the message got as far as a gate, the units that it used."""
    snapshot = checked.snapshot
    if checked.malformed or (sender := snapshot.agents.get(checked.message["sender"])) is None:
        return None
    sources = (gate.source for gate in checked.gates.values())
    source = next((each for each in sources if each.name == sender.ontology), None)
    units = units_in(checked.message.get("content"), source) if source else None
    return {"edition": snapshot.ontologies[sender.ontology].stamp, "units": units}


def _same_units(then: dict[str, Json] | None, now: dict[str, Json] | None) -> bool:
    if then is None or (now and then["edition"] == now["edition"]):
        return True
    # A field may gain a unit, since that is how `unit-missing` is fixed.
    return bool(now and then["units"] is not None and then["units"].items() <= (now["units"] or {}).items())


def _concept_named(content: Json) -> str:
    name = type_in(content)
    return name[:_TEXT_KEPT] if isinstance(name, str) else ""
