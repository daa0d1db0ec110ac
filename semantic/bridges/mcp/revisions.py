"""How each side introduces itself in MCP's two revisions: the old one with a handshake, and the new one without."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import mcp_types as types
from mcp import MCPError
from mcp.shared.inbound import InboundLadderRejection, classify_inbound_request
from mcp_types.methods import serialize_server_result
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, LATEST_HANDSHAKE_VERSION, LATEST_MODERN_VERSION

from semantic import limits

Fields: TypeAlias = dict[str, Any]
"""A message's params or result, as on the wire."""

ENVELOPE_KEYS = (
    types.PROTOCOL_VERSION_META_KEY,
    types.CLIENT_INFO_META_KEY,
    types.CLIENT_CAPABILITIES_META_KEY,
    types.LOG_LEVEL_META_KEY,
)
"""In the new revision, what each request says in place of a handshake."""
HANDSHAKE_REQUIRED = "This server needs a session; send initialize"
"""Refuses `server/discover`. A client turns to the handshake only if the error's code is none of the new revision's."""
_OUR_INFO = {"name": "semantic-interop", "version": "1"}
_REQUIRED_WHEN_NEW = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}


def object_at(fields: Mapping[str, Any] | None, key: str) -> Fields:
    value = (fields or {}).get(key)
    return value if isinstance(value, dict) else {}


def with_meta(params: Fields, entries: Fields) -> Fields:
    return params | {"_meta": object_at(params, "_meta") | entries}


def without(fields: Fields, *keys: str) -> Fields:
    return {key: value for key, value in fields.items() if key not in keys}


def without_meta(params: Fields, *keys: str) -> Fields:
    meta = without(object_at(params, "_meta"), *keys)
    return params | {"_meta": meta} if meta else without(params, "_meta")


def known_old_version(version: object) -> str:
    return str(version) if version in HANDSHAKE_PROTOCOL_VERSIONS else LATEST_HANDSHAKE_VERSION


def in_version(method: str, version: str, result: Fields) -> Fields:
    """A result with what that version of the protocol requires, and without what it does not know."""
    is_old = version in HANDSHAKE_PROTOCOL_VERSIONS
    if is_old and not isinstance(result.get("structuredContent", {}), dict):
        result = without(result, "structuredContent")  # The old revision allows only an object; the text has the rest.
    try:
        shaped = serialize_server_result(method, version, _REQUIRED_WHEN_NEW | result)
    except KeyError:  # An extension's method.
        shaped = {"resultType": "complete"} | result
    return without(shaped, *_REQUIRED_WHEN_NEW) if is_old else shaped


@dataclass(frozen=True, slots=True)
class ClientHello:
    """What a client says of itself. The server is told the same."""

    version: str
    capabilities: Fields
    info: Fields
    handshake: Fields | None = None
    """The params of its `initialize`, in the old revision."""

    @classmethod
    def read(cls, method: str, params: Fields) -> Self:
        """Raises the protocol's error if a client may not begin with this request."""
        if method == "initialize":
            types.InitializeRequestParams.model_validate(params, by_name=False)
            return cls(
                known_old_version(params["protocolVersion"]), params["capabilities"], params["clientInfo"], params
            )
        meta = object_at(params, "_meta")
        if types.PROTOCOL_VERSION_META_KEY not in meta:
            raise MCPError(types.INVALID_PARAMS, "Send initialize first, or the protocol's version in _meta")
        route = classify_inbound_request({"method": method, "params": params})
        if isinstance(route, InboundLadderRejection):
            raise MCPError(route.code, route.message, route.data)
        capabilities = object_at(meta, types.CLIENT_CAPABILITIES_META_KEY)
        return cls(route.protocol_version, capabilities, object_at(meta, types.CLIENT_INFO_META_KEY) or _OUR_INFO)

    @property
    def is_new(self) -> bool:
        return self.handshake is None

    @property
    def takes_requests(self) -> bool:
        return bool(self.capabilities.keys() & {"sampling", "elicitation", "roots"})

    @property
    def initialize_params(self) -> Fields:
        """An old server sends requests of its own, which a client of the new revision has no way to receive."""
        return self.handshake or {
            "protocolVersion": LATEST_HANDSHAKE_VERSION,
            "capabilities": {},
            "clientInfo": self.info,
        }

    @property
    def envelope(self) -> Fields:
        # The revisions differ in their tasks and extensions, so those are offered only within one.
        capabilities = self.capabilities if self.is_new else without(self.capabilities, "tasks", "extensions")
        return {
            types.PROTOCOL_VERSION_META_KEY: self.version if self.is_new else LATEST_MODERN_VERSION,
            types.CLIENT_INFO_META_KEY: self.info,
            types.CLIENT_CAPABILITIES_META_KEY: capabilities,
        }


OUR_HELLO = ClientHello(LATEST_MODERN_VERSION, {}, _OUR_INFO)
"""For a look at the server while there is no client."""


@dataclass(frozen=True, slots=True)
class ServerHello:
    """A server's answer to `server/discover` if it `is_new`, or else to `initialize`."""

    result: Fields
    is_new: bool

    @property
    def capabilities(self) -> Fields:
        return object_at(self.result, "capabilities")

    @property
    def info(self) -> Fields:
        stamp = object_at(object_at(self.result, "_meta"), types.SERVER_INFO_META_KEY)
        return stamp if self.is_new else object_at(self.result, "serverInfo")

    @property
    def ontology_name(self) -> str:
        """The server's name, made fit to store its tools under."""
        return re.sub(r"[^\w.-]+", "-", str(self.info.get("name", ""))).strip("-.")[: limits.NAME_LENGTH] or "server"

    def can(self, capability: str, feature: str) -> bool:
        return object_at(self.capabilities, capability).get(feature) is True

    def answer_to(self, client: ClientHello) -> Fields:
        """The result of the client's `initialize` or `server/discover`."""
        if client.is_new == self.is_new:
            return self.result
        shared = {key: self.result[key] for key in ("instructions",) if key in self.result}
        shared["capabilities"] = without(self.capabilities, "tasks", "extensions")
        if client.is_new:
            return in_version("server/discover", client.version, shared | {"supportedVersions": [client.version]})
        return shared | {"protocolVersion": client.version, "serverInfo": self.info or _OUR_INFO}
