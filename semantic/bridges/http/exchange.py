"""One call on its way through the proxy."""

from dataclasses import dataclass, field

from starlette.requests import cookie_parser

from semantic.model import Json

from ..credentials import Secrets, is_credential, secrets_in
from .call_reader import Incoming
from .pairing import Crossing


@dataclass(slots=True)
class Exchange:
    crossing: Crossing
    incoming: Incoming
    origin: str
    """The proxy's address, as its caller knows it."""
    served_path: str
    fields: dict[str, Json] = field(default_factory=dict)
    translated: dict[str, Json] = field(default_factory=dict)
    sent_path: str = ""

    @property
    def served_base(self) -> str:
        """The base path, if this caller uses it."""
        return self.served_path.removesuffix(self.crossing.ours.path_with(self.incoming.path_values))

    def callers_secrets(self) -> Secrets:
        api_keys = self.crossing.ours.key_names
        given = [*self.incoming.headers.items(), *(pair for pair in self.incoming.query if pair[0].lower() in api_keys)]
        credentials = (value for name, value in given if name.lower() in api_keys or is_credential(name))
        cookies = cookie_parser(self.incoming.headers.get("cookie", "")).values()
        return Secrets([*(secret for value in credentials for secret in secrets_in(value)), *cookies])
