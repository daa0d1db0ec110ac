"""Whose credentials go where: the headers that a proxy sends on, and the secrets that it keeps to itself."""

import json
import os
import re
from base64 import b64decode
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from urllib.parse import quote, quote_plus

from semantic._util.document import read_document
from semantic.errors import Code, SemanticError
from semantic.model import Json

REDACTED = "[redacted]"
CONNECTION_HEADERS = frozenset(
    {"connection", "content-length", "expect", "host", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade"}
)
"""They describe one connection, so a proxy writes its own."""

_NAME = re.compile(r"[\w.-]+", re.ASCII)
_REFERENCE = re.compile(r"\$\{file:(?P<file>[^}]+)\}|\$\{(?P<braced>\w+)\}|\$(?P<bare>[A-Za-z_]\w*)|\$\$", re.ASCII)
_CREDENTIAL_NAME = re.compile(r"auth(?!or(?!i[sz]))|token|key|secret|passw|credential|cookie|session|signature", re.I)
_HARMLESS_NAME = re.compile(r"idempoten|page|next|continuation|cursor|partition|sort", re.I)
# A shorter text would be found in replies by chance, and hiding it there would change their meaning.
_SHORTEST_SECRET = 6
_OWN_VARIABLES = ("SEMANTIC_TOKEN", "SEMANTIC_STORE", "PGPASSWORD", "PGPASSFILE")


def is_credential(header: str) -> bool:
    """Whether a header's name says that it holds one.

    >>> is_credential("X-Api-Key"), is_credential("Idempotency-Key"), is_credential("Accept")
    (True, False, False)
    """
    return bool(_CREDENTIAL_NAME.search(header)) and not _HARMLESS_NAME.search(header)


def forwarded_names(given: Iterable[str], own: Collection[str] = ()) -> frozenset[str]:
    """The callers' headers that the user lets through, in lower case. `own` are those that the protocol writes."""
    if isinstance(given, str):
        raise SemanticError(Code.BAD_ARGUMENT, "give forward_headers as a list, even of one")
    names = frozenset(name.lower() for name in given)
    if not all(map(_NAME.fullmatch, names)):
        raise SemanticError(Code.BAD_ARGUMENT, "name a header to forward without its value, as in Authorization")
    if taken := names & {*CONNECTION_HEADERS, *own}:
        raise SemanticError(Code.BAD_ARGUMENT, f"{min(taken)} can't be forwarded: the proxy writes its own")
    return names


def child_environment() -> dict[str, str]:
    """Our environment for a program that we start, without our own token and the way into the store."""
    return {name: value for name, value in os.environ.items() if name not in _OWN_VARIABLES}


def expand_references(text: str, place: str) -> tuple[str, list[str]]:
    """Fills in `$NAME`, `${NAME}` and `${file:PATH}`, and lists what they stood for. `$$` is a dollar sign."""
    secrets = []

    def lookup(reference: re.Match[str]) -> str:
        if reference[0] == "$$":
            return "$"
        if file := reference["file"]:
            value, lack = read_document(file).text().strip(), f"the file {file} is empty"
        else:
            # What follows a bare dollar sign may be part of a secret that was typed in, so it is not shown.
            shown = reference["braced"] or (reference["bare"] if reference["bare"].isupper() else "after $")
            value = os.environ.get(reference["braced"] or reference["bare"], "").strip()
            lack = f"the environment variable {shown} is not set; write $$ for a dollar sign"
        if not value:
            raise SemanticError(Code.BAD_USAGE, f"{place}: {lack}")
        secrets.append(value)
        return value

    return _REFERENCE.sub(lookup, text), secrets


class Secrets:
    """Hides secrets in a reply or a log, as they are and as JSON or a URL would write them.

    >>> Secrets(["s3cret/key"]).redact("bad key s3cret%2Fkey")
    'bad key [redacted]'
    """

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self.values = frozenset(secret for secret in secrets if len(secret) >= _SHORTEST_SECRET)
        spellings = {spelling for secret in self.values for spelling in _spellings(secret)}
        self._spellings = sorted(spellings, key=len, reverse=True)
        self._encoded = [spelling.encode() for spelling in self._spellings]

    def redact(self, text: str) -> str:
        for spelling in self._spellings:
            text = text.replace(spelling, REDACTED)
        return text

    def redact_bytes(self, data: bytes) -> bytes:
        for spelling in self._encoded:
            data = data.replace(spelling, REDACTED.encode())
        return data

    def redact_json(self, value: Json) -> Json:
        """In its text alone, so that the value keeps its shape."""
        if isinstance(value, dict):
            return {self.redact(key): self.redact_json(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self.redact_json, value))
        return self.redact(value) if isinstance(value, str) else value

    def occur_in(self, text: str) -> bool:
        return any(spelling in text for spelling in self._spellings)


def _spellings(secret: str) -> set[str]:
    in_json = json.dumps(secret)[1:-1]
    return {secret, in_json, in_json.replace("/", "\\/"), quote(secret), quote(secret, safe=""), quote_plus(secret)}


def secrets_in(value: str) -> list[str]:
    """What is secret in a credential's header: all after any scheme, and the password that Basic encodes."""
    scheme, _, rest = value.partition(" ")
    found = [rest.strip() or scheme]
    if scheme.lower() == "basic":
        with suppress(ValueError):
            user, _, password = b64decode(rest).decode().partition(":")
            found.append(password or user)
    return found


class UpstreamHeaders:
    """The headers of a proxy's calls: the user's own `lines`, as `NAME: VALUE`, and the callers' that are named.

    >>> headers = UpstreamHeaders(["X-Api-Key: k-123456"], forward=["X-Tenant"])
    >>> headers.for_call({"authorization": "Bearer mine", "x-tenant": "acme"})
    {'x-tenant': 'acme', 'x-api-key': 'k-123456'}
    >>> headers.secrets.redact("k-123456 has expired")
    '[redacted] has expired'
    """

    def __init__(self, lines: Iterable[str] = (), forward: Iterable[str] = (), own: Collection[str] = ()) -> None:
        self.forwarded = forwarded_names(forward, own)
        self.fixed: dict[str, str] = {}
        secrets: list[str] = []
        for line in lines:
            name, value, filled_in = _read_header(line)
            if name in CONNECTION_HEADERS or name in own:
                raise SemanticError(Code.BAD_USAGE, f"--header can't set {name}: the proxy writes its own")
            if name in self.fixed or name in self.forwarded:
                raise SemanticError(Code.BAD_USAGE, f"{name} is given twice, by --header or --forward-header")
            self.fixed[name] = value
            secrets += filled_in + (secrets_in(value) if is_credential(name) else [])
        self.secrets = Secrets(secrets)

    def for_call(self, caller: Mapping[str, str]) -> dict[str, str]:
        """`caller` has the caller's headers, by their names in lower case."""
        return {name: caller[name] for name in self.forwarded if name in caller} | self.fixed


def _read_header(line: str) -> tuple[str, str, list[str]]:
    name, colon, written = (part.strip() for part in line.partition(":"))
    if not (colon and _NAME.fullmatch(name)):
        raise SemanticError(Code.BAD_USAGE, "--header takes NAME: VALUE, such as 'Authorization: Bearer ${API_KEY}'")
    value, secrets = expand_references(written, f"--header {name}")
    if not (value.isascii() and value.isprintable()):
        raise SemanticError(Code.BAD_USAGE, f"--header takes NAME: VALUE in ASCII, on one line; that of {name} is not")
    return name.lower(), value, secrets
