"""What fails most, and sending it again once its cause is mended."""

from .connection import Connection
from .values import Failure, built


class Rejections:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def summary(self, *, observed: bool = False, limit: int = 50) -> list[Failure]:
        """The commonest first. `observed` turns to the traffic that was only observed."""
        answer = self._connection.json("GET", "rejections/summary", query={"observed": observed, "limit": limit})
        return built(list[Failure], answer["failures"])

    def replay(self, failure: Failure) -> list[str]:
        """Dispatches the messages that have this failure again, and gives the ids of those that now pass."""
        kind = {name: getattr(failure, name) for name in ("source", "target", "concept", "code", "path")}
        delivered, after = [], "0"
        while after:
            page = self._connection.json("POST", "rejections/replay", query=kind | {"after": after})
            delivered += page["delivered"].values()
            after = page["next"]
        return delivered
