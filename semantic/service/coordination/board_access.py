"""Who may use a board: every agent, unless it is limited to some."""

from collections.abc import Iterable

from sqlalchemy import Connection, bindparam, delete, select

from semantic._util.argcheck import one_or_many
from semantic.errors import Code, SemanticError
from semantic.store import Transaction, tables

from ..registry.agents import require_agent
from ..visibility import removed_after

_COLUMNS = tables.boards.c
_LIMIT = select(_COLUMNS.agents, _COLUMNS.serial).where(_COLUMNS.name == bindparam("board"))


def limit_to(transaction: Transaction, board: str, agents: Iterable[str] | None) -> None:
    if agents is None:
        transaction.execute(delete(tables.boards).where(_COLUMNS.name == board))
        return
    names = sorted(set(one_or_many(agents, str, "a board's agents are given by name")))
    for name in names:
        require_agent(transaction.connection, name)
    transaction.upsert(tables.boards, {"name": board, "agents": names, "serial": transaction.next_serial()})


def agents_of(connection: Connection, board: str) -> list[str] | None:
    """None for a board that is open to all. One whose agents have all been removed is open to none."""
    if (row := connection.execute(_LIMIT, {"board": board}).first()) is None:
        return None
    removed = removed_after(connection, row.serial)
    return [name for name in row.agents if name not in removed]


def admit(connection: Connection, board: str, agent: str) -> None:
    if (agents := agents_of(connection, board)) is not None and agent not in agents:
        raise SemanticError(Code.FORBIDDEN, f"this board is limited to other agents than {agent[:80]}")
