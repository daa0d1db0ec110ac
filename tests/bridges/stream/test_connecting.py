"""Signing in, TLS, and the errors of a bridge that can't start."""

import json
import socket
import ssl
import subprocess
from collections import namedtuple

import pytest

from semantic.cli import main
from tests.bridges.stream.brokers import GREENHOUSE, HOST, PATIENCE, climate, program, reading

PASSWORD = "correct-horse"


class Certificate(namedtuple("Certificate", "cert key")):
    """Signed by itself, it is the authority, the broker's and the clients'."""

    def context(self):
        context = ssl.create_default_context(cafile=self.cert)
        context.load_cert_chain(self.cert, self.key)
        return context


@pytest.fixture
def tls(tmp_path):
    files = Certificate(tmp_path / "cert.pem", tmp_path / "key.pem")
    command = [program("openssl"), "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    command += ["-subj", "/CN=broker", "-addext", f"subjectAltName=IP:{HOST}", "-out", files.cert, "-keyout", files.key]
    subprocess.run(command, check=True, capture_output=True)
    return files


def error_of(bridge):
    assert bridge.launch().process.wait(PATIENCE) == 2
    [line] = bridge.log.read_text().splitlines()
    assert line.startswith("error: ")
    return line


def test_it_signs_in_over_tls_and_keeps_its_password_to_itself(broker, tls, monkeypatch):
    monkeypatch.setenv("BROKER_PASSWORD", PASSWORD)
    broker.start(login=("bridge", PASSWORD), tls=tls)
    scheme = {"mqtt": "mqtts", "nats": "nats+tls"}[broker.scheme]
    ours, trust = ["--user", "bridge", "--cert-file", tls.cert, "--key-file", tls.key], ["--ca-file", tls.cert]

    assert "certificate verify failed" in error_of(broker.bridge(*ours, "--password", PASSWORD, scheme=scheme))
    refused = error_of(broker.bridge(*ours, *trust, "--password", "wrong-horse", scheme=scheme))
    assert "authoriz" in refused.lower()
    assert "horse" not in refused

    bridge = broker.bridge(*ours, *trust, "--password", "${BROKER_PASSWORD}", scheme=scheme).start()
    broker.send([*(("in/a", reading(number)) for number in range(150)), ("in/a", PASSWORD.encode())])
    *translations, rejection = broker.hear(151)
    assert [json.loads(each.body) for each in translations] == list(map(climate, range(150)))
    assert json.loads(rejection.body)["body"] == "[redacted]"
    assert PASSWORD not in bridge.log.read_text()


def test_nats_takes_a_token_from_a_file(jetstream, tmp_path):
    (tmp_path / "token").write_text(f"{PASSWORD}\n")
    jetstream.start().server.stop()
    with (tmp_path / "nats.conf").open("a") as settings:
        settings.write(f'authorization {{token: "{PASSWORD}", timeout: {PATIENCE}}}\n')
    jetstream.server.start()
    assert "Authorization Violation" in error_of(jetstream.bridge())
    assert jetstream.bridge("--token", f"${{file:{tmp_path}/token}}").start().stop() == 0


def test_a_broker_that_is_down_at_the_start_is_an_error(broker):
    broker.start().server.stop()
    assert f"{HOST}:{broker.port}: " in error_of(broker.bridge())


def test_a_subject_that_no_stream_holds_is_an_error(jetstream):
    assert "--write: no JetStream stream holds lost.*" in error_of(jetstream.start().bridge(write="lost/{1}"))
    assert "--read *.a spans the streams IN and OUT" in error_of(jetstream.bridge(read="+/a", write="out/b"))


@pytest.mark.parametrize(
    ("url", "options", "cause"),
    [
        ("mqtt://me:s3cret@127.0.0.1:0", [], "may not hold a user name or password"),
        ("amqp://127.0.0.1:0", [], "a broker's address is mqtt://"),
        ("mqtt://127.0.0.1:port", [], "a broker's address is mqtt://"),
        ("mqtt://{}/topic", [], "a broker's address is mqtt://"),
        ("mqtt://{}", ["--password", "s3cret"], "give --user with its --password"),
        ("mqtt://{}", ["--user", "me", "--password", "${NOT_SET_HERE}"], "NOT_SET_HERE is not set"),
        ("mqtt://{}", ["--token", "s3cret"], "MQTT has no --token"),
        ("mqtt://{}", ["--ca-file", "ca.pem"], "need an address with TLS"),
        ("mqtts://{}", ["--ca-file", "absent.pem"], "absent.pem: expected a PEM file"),
        ("mqtt://{}", ["--group", "plant"], "--group and --name go together"),
        ("mqtt://{}", ["--group", "a/b", "--name", "a"], "--group takes"),
        ("mqtt://{}", ["--mqtt-version", "4"], "5 or 3.1.1"),
        ("nats://{}", ["--name", "a"], "for MQTT alone"),
        ("mqtt://{}", ["--concept", "readin"], "did you mean reading?"),
        ("mqtt://{}", ["--read", "#"], "would read its own output"),
    ],
)
def test_bad_usage_is_named_before_any_connection(url, options, cause, capsys):
    topics = ["--read", "in", "--write", "out", "--rejected", "rejected"]
    with socket.socket() as ours, pytest.raises(SystemExit) as ended:
        ours.bind((HOST, 0))
        main(["stream", url.format(f"{HOST}:{ours.getsockname()[1]}"), "--pair", str(GREENHOUSE), *topics, *options])
    printed = capsys.readouterr().err
    assert ended.value.code == 2
    assert cause in printed
    assert "s3cret" not in printed
