"""`stream`: a bridge that translates the messages of one topic of a broker onto another."""

import re
from typing import Annotated

import typer

from semantic import limits
from semantic.errors import Code, SemanticError
from semantic.resolver import PairResolver

from .options import (
    AlignmentFile,
    Lexical,
    Model,
    PairDirectory,
    RulesFile,
    Store,
    files_to_translate_with,
    open_workspace,
)
from .output import warn

_SECRET = "${VARIABLE} and ${file:PATH} stand for a secret."


def stream(
    url: Annotated[str, typer.Argument(metavar="URL", help="The broker: mqtt://, mqtts://, nats:// or nats+tls://.")],
    read: Annotated[str, typer.Option(metavar="TOPIC", help="The senders' topic, which may have wildcards.")],
    write: Annotated[
        str, typer.Option(metavar="TOPIC", help="The receivers' topic. The level {1} is what wildcard 1 matched.")
    ],
    rejected: Annotated[str, typer.Option(metavar="TOPIC", help="Where each rejection goes, with its verdict.")],
    source: Annotated[
        str | None, typer.Option("--as", metavar="SOURCE", help="The senders' ontology: a file or a stored name.")
    ] = None,
    target: Annotated[
        str | None, typer.Option("--to", metavar="TARGET", help="The receivers' ontology: a file or a stored name.")
    ] = None,
    folder: PairDirectory = None,
    alignment: AlignmentFile = None,
    rules: RulesFile = None,
    reply_rules: Annotated[
        str | None, typer.Option(metavar="FILE", help="The other direction's rules, whose inverses apply here.")
    ] = None,
    concept: Annotated[
        str | None, typer.Option(metavar="NAME", help="The concept of every body, where the pair has several.")
    ] = None,
    group: Annotated[
        str | None, typer.Option("--group", metavar="NAME", help="Replicas in the same group share the messages.")
    ] = None,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="MQTT: this replica's stable name in its group.")
    ] = None,
    user: Annotated[str | None, typer.Option("--user", metavar="NAME", help="The bridge's user at the broker.")] = None,
    password: Annotated[str | None, typer.Option(metavar="TEXT", help=f"That user's password. {_SECRET}")] = None,
    token: Annotated[str | None, typer.Option(metavar="TEXT", help=f"NATS: a token. {_SECRET}")] = None,
    ca_file: Annotated[
        str | None, typer.Option(metavar="FILE", help="Trust these authorities, in place of the system's.")
    ] = None,
    cert_file: Annotated[str | None, typer.Option(metavar="FILE", help="The bridge's own certificate.")] = None,
    key_file: Annotated[str | None, typer.Option(metavar="FILE", help="Its key, if in a file of its own.")] = None,
    forward_header: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A sender's credential to pass on, such as Authorization. May be repeated."),
    ] = None,
    mqtt_version: Annotated[
        str | None, typer.Option(metavar="5|3.1.1", help="The bridge's version, 5 by default. Senders may use either.")
    ] = None,
    max_bytes: Annotated[
        int, typer.Option(min=1024, max=2**27, metavar="BYTES", help="The largest message that the bridge publishes.")
    ] = limits.MESSAGE_BYTES,
    model: Model = None,
    lexical: Lexical = False,
    store: Store = None,
) -> None:
    """Translate messages from one MQTT or NATS topic to another."""
    from semantic._util.http_server import is_loopback
    from semantic._util.json_logs import log_to_standard_error
    from semantic.bridges.stream.bridge import Bridge
    from semantic.bridges.stream.broker import Broker, Login, TlsFiles
    from semantic.bridges.stream.router import Router
    from semantic.bridges.stream.session import Settings
    from semantic.bridges.stream.topics import MQTT, Topics

    broker = Broker.at(url, Login.read(user, password, token), TlsFiles(ca_file, cert_file, key_file))
    topics = Topics(broker.syntax, read, write, rejected)
    _check_session(broker.syntax is MQTT, group, name, mqtt_version)
    with open_workspace(store, model, lexical) as workspace:
        files = files_to_translate_with(alignment, rules, reply_rules, folder)
        resolver = PairResolver(workspace, source, target, files)
        resolver.refuse_unused_rules()
        pair = resolver.resolve("Run `semantic review`, then give --alignment.")
    router = Router(pair, topics, concept, forward_headers=forward_header or (), secrets=broker.login.secrets)
    bridge = Bridge(Settings(broker, router, group, name, mqtt_version or "5", max_bytes))
    warn([*pair.translator.calls.warnings, *router.warnings])
    if broker.login.secrets and not (broker.tls or is_loopback(broker.host)):
        warn(["the password or token goes to the broker unencrypted; use mqtts:// or nats+tls://"])
    log_to_standard_error(every_request=False)
    bridge.run()


def _check_session(is_mqtt: bool, group: str | None, name: str | None, mqtt_version: str | None) -> None:
    if group is not None and not re.fullmatch(r"[\w.-]{1,64}", group):
        raise SemanticError(Code.BAD_USAGE, "--group takes up to 64 letters, digits, dots, - and _")
    if not is_mqtt and (name or mqtt_version):
        raise SemanticError(Code.BAD_USAGE, "--name and --mqtt-version are for MQTT alone")
    if mqtt_version not in (None, "5", "3.1.1"):
        raise SemanticError(Code.BAD_USAGE, "--mqtt-version is 5 or 3.1.1")
    if is_mqtt and bool(group) != bool(name):
        detail = "over MQTT, --group and --name go together: each replica needs a name that it keeps across restarts"
        raise SemanticError(Code.BAD_USAGE, detail)
