"""Where the broker is, and how the bridge signs in to it."""

import ssl
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from semantic.bridges.credentials import expand_references
from semantic.errors import Code, SemanticError

from .topics import MQTT, NATS, TopicSyntax

# The topics' syntax, the usual port, and whether it is TLS. NATS itself writes its TLS form as tls://.
_SCHEMES = {
    "mqtt": (MQTT, 1883, False),
    "mqtts": (MQTT, 8883, True),
    "mqtt+tls": (MQTT, 8883, True),
    "nats": (NATS, 4222, False),
    "nats+tls": (NATS, 4222, True),
    "tls": (NATS, 4222, True),
}


@dataclass(frozen=True, slots=True)
class Login:
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    token: str | None = field(default=None, repr=False)

    @classmethod
    def read(cls, user: str | None, password: str | None, token: str | None) -> Self:
        """Each may name an environment variable or a file, as a proxy's header may."""
        if (password and not user) or (token and user):
            raise SemanticError(Code.BAD_USAGE, "give --user with its --password, or else --token")
        given = {"--user": user, "--password": password, "--token": token}
        return cls(*(text and expand_references(text, flag)[0] for flag, text in given.items()))

    @property
    def secrets(self) -> list[str]:
        return [each for each in (self.password, self.token) if each]


@dataclass(frozen=True, slots=True)
class TlsFiles:
    ca_file: str | None = None
    cert_file: str | None = None
    key_file: str | None = None

    def context(self) -> ssl.SSLContext:
        """It checks the broker's certificate and name, against `ca_file` or else the system's authorities."""
        if self.key_file and not self.cert_file:
            raise SemanticError(Code.BAD_USAGE, "--key-file needs its --cert-file")
        files = self.ca_file
        try:
            context = ssl.create_default_context(cafile=self.ca_file)
            if self.cert_file:
                files = " with ".join(filter(None, (self.cert_file, self.key_file)))
                # Without a password, OpenSSL would ask for one on the terminal.
                context.load_cert_chain(self.cert_file, self.key_file, password="")
        except OSError as error:
            detail = f"expected a PEM file, and any key unencrypted: {error.strerror}"
            raise SemanticError(Code.UNREADABLE_FILE, detail, files) from None
        return context


@dataclass(frozen=True, slots=True)
class Broker:
    syntax: TopicSyntax
    host: str
    port: int
    login: Login
    tls: ssl.SSLContext | None

    @classmethod
    def at(cls, url: str, login: Login, files: TlsFiles) -> Self:
        if "@" in url:
            detail = "an address may not hold a user name or password; give --user and --password '${VARIABLE}'"
            raise SemanticError(Code.BAD_ARGUMENT, detail)
        expected = "a broker's address is mqtt://, mqtts://, nats:// or nats+tls://, a host and perhaps a port"
        try:
            parts = urlsplit(url)
            syntax, usual_port, is_tls = _SCHEMES[parts.scheme]
            host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        except (KeyError, ValueError):
            raise SemanticError(Code.BAD_ARGUMENT, expected) from None
        if not host or port == 0 or parts.path.strip("/") or parts.query or parts.fragment:
            raise SemanticError(Code.BAD_ARGUMENT, expected)
        if not is_tls and files != TlsFiles():
            raise SemanticError(Code.BAD_USAGE, "certificates need an address with TLS: mqtts:// or nats+tls://")
        if login.token and syntax is MQTT:
            raise SemanticError(Code.BAD_USAGE, "MQTT has no --token; give --user and --password")
        return cls(syntax, host, port or usual_port, login, files.context() if is_tls else None)

    @property
    def address(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"
