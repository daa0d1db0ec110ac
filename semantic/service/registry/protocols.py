"""The interaction protocols that conversations may follow: FIPA's, and the users' own."""

from sqlalchemy import Connection, select

from semantic.acl import PROTOCOLS, Protocol
from semantic.errors import Code, SemanticError
from semantic.model import Json
from semantic.store import Store, tables

from ..stored_values import check_name, not_found


class Protocols:
    def __init__(self, store: Store) -> None:
        self._store = store

    def put(self, definition: Json) -> Protocol:
        """Conversations under way keep the definition with which they began."""
        protocol = Protocol.from_dict(definition)
        check_name(protocol.name, "a protocol")
        if protocol.name.lower() in PROTOCOLS:
            raise SemanticError(Code.NAME_TAKEN, f"{protocol.name} is built in; give yours another name")
        with self._store.write() as transaction:
            transaction.upsert(tables.protocols, {"name": protocol.name, "definition": protocol.to_dict()})
            transaction.change_registry()
        return protocol

    def get(self, name: str) -> Protocol:
        with self._store.read() as connection:
            known = {**PROTOCOLS, **read_protocols(connection)}
        if name not in known:
            raise not_found(Code.UNKNOWN_PROTOCOL, name, known)
        return known[name]

    def all(self) -> list[Protocol]:
        with self._store.read() as connection:
            own = read_protocols(connection)
        return [*(each for name, each in PROTOCOLS.items() if name == each.name), *(own[name] for name in sorted(own))]


def read_protocols(connection: Connection) -> dict[str, Protocol]:
    return {row.name: Protocol.from_dict(row.definition) for row in connection.execute(select(tables.protocols))}
