"""Private authorities, client certificates and the outgoing proxy, against servers on loopback."""

import json
import select
import socket
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from django.core.exceptions import ImproperlyConfigured

from ledger.calls import obstacle
from ledger.policy.check import check
from ledger.policy.messages import Request
from ledger.policy.participants import Participant
from sagaops.settings import environment

PEM = serialization.Encoding.PEM
TRUSTING = {"authority": "${secret.CA}"}
MUTUAL = TRUSTING | {"certificate": "${secret.CERT}", "key": "${secret.CERT_KEY}"}


class Identity:
    def __init__(self, name, issuer=None, *, days=1):
        self.private, self.name = (
            ec.generate_private_key(ec.SECP256R1()),
            x509.Name.from_rfc4514_string(f"CN={name}"),
        )
        now, signer = datetime.now(UTC), issuer or self
        names = [x509.DNSName("pay.test"), x509.IPAddress(ip_address("127.0.0.1"))]
        self.certificate = (
            x509.CertificateBuilder(
                signer.name, self.name, self.private.public_key(), x509.random_serial_number()
            )
            .not_valid_before(now - timedelta(days=9))
            .not_valid_after(now + timedelta(days=days))
            .add_extension(x509.BasicConstraints(ca=not issuer, path_length=None), critical=True)
            .add_extension(x509.SubjectAlternativeName(names), critical=False)
            .sign(signer.private, hashes.SHA256())
            .public_bytes(PEM)
            .decode()
        )

    def key(self, password=b""):
        lock = serialization.BestAvailableEncryption(password) if password else serialization.NoEncryption()
        return self.private.private_bytes(PEM, serialization.PrivateFormat.PKCS8, lock).decode()


AUTHORITY = Identity("authority")


@pytest.fixture
def show(monkeypatch):
    def show(identity):
        monkeypatch.setenv("SAGAOPS_SECRET_CERT", identity.certificate)
        monkeypatch.setenv("SAGAOPS_SECRET_CERT_KEY", identity.key())

    monkeypatch.setenv("SAGAOPS_SECRET_CA", AUTHORITY.certificate)
    show(Identity("shop", AUTHORITY))
    return show


@pytest.fixture
def bank(peer, tmp_path, show):
    """It requires a client certificate, and answers with the name in it."""

    def answer(request, sock):
        name = sock.getpeercert()["subject"][0][0][1]
        return peer.reply(json.dumps({"name": name, "access_token": f"token-of-{name}"}).encode())

    identity = Identity("bank", AUTHORITY)
    (tmp_path / "bank.pem").write_text(identity.certificate + identity.key())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "bank.pem")
    context.load_verify_locations(cadata=AUTHORITY.certificate)
    context.verify_mode = ssl.CERT_REQUIRED
    return peer(answer, context)


def test_a_connection_serves_only_the_identity_that_opened_it(bank, call, show):
    def name():
        return json.loads(call(bank.url, participant=Participant(tls=MUTUAL)).body)["name"]

    assert name() == "shop"
    stranger = call(bank.url)
    assert (stranger.sent, "is not trusted" in stranger.problem) == (False, True)
    show(Identity("renewed", AUTHORITY))
    assert name() == "renewed"


def test_a_key_can_be_encrypted_and_beside_its_certificate(bank, call, monkeypatch):
    shop = Identity("locked", AUTHORITY)
    monkeypatch.setenv("SAGAOPS_SECRET_CERT", shop.certificate + shop.key(b"hunter2"))
    monkeypatch.setenv("SAGAOPS_SECRET_PIN", "hunter2")
    tls = TRUSTING | {"certificate": "${secret.CERT}"}
    assert call(bank.url, participant=Participant(tls=tls | {"password": "${secret.PIN}"})).status == 200
    assert "password is wrong" in obstacle(Request("POST", bank.url), Participant(tls=tls))


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_a_call_whose_certificate_is_rejected_did_nothing(bank, call, show, version):
    bank.tls.maximum_version = version
    for identity, why in [
        (Identity("old", AUTHORITY, days=-1), "has expired"),
        (Identity("own"), "authority"),
    ]:
        show(identity)
        reply = call(bank.url, participant=Participant(tls=MUTUAL), body="a" * 100_000)
        assert (reply.sent, why in reply.problem) == (False, True), reply.problem
    assert not call(bank.url, participant=Participant(tls=TRUSTING)).sent
    assert bank.requests == []


def test_a_token_is_asked_for_under_the_certificate_that_will_use_it(bank, call, show):
    oauth2 = {"token_url": f"{bank.url}/token", "client_id": "shop", "client_secret": "${secret.CA}"}
    participant = Participant(tls=MUTUAL, oauth2=oauth2)
    call(bank.url, participant=participant)
    show(Identity("renewed", AUTHORITY))
    call(bank.url, participant=participant)
    assert b"Bearer token-of-shop" in bank.requests[1]
    assert b"Bearer token-of-renewed" in bank.requests[3]


@pytest.mark.parametrize(
    ("variable", "value", "why"),
    [
        ("CA", "é", "not a certificate"),
        ("CERT_KEY", Identity("other").key(), "no pair"),
        ("CERT", "", "not set"),
    ],
    ids=["authority", "key", "unset"],
)
def test_what_cannot_be_used_is_named_before_any_call(show, monkeypatch, variable, value, why):
    monkeypatch.setenv(f"SAGAOPS_SECRET_{variable}", value)
    assert why in obstacle(Request("POST", "https://127.0.0.1"), Participant(tls=MUTUAL))


def test_tls_is_never_passed_over_for_a_plain_address(show, peer, call):
    server = peer()
    assert (call(server.url, participant=Participant(tls=MUTUAL)).sent, server.requests) == (False, [])


@pytest.mark.parametrize(
    ("url", "tls", "message"),
    [
        ("https://b.example", MUTUAL | {"key": AUTHORITY.key()}, "literal credential"),
        ("https://b.example", MUTUAL | {"key": "${env.KEY}"}, "must come from a secret"),
        ("https://b.example", {"key": "${secret.K}"}, "`certificate` is missing"),
        ("http://b.example", MUTUAL, "no effect on an http address"),
    ],
)
def test_publishing_checks_tls(url, tls, message):
    steps = [{"name": "a", "participant": "bank", "do": {"get": "/"}, "undo": "none"}]
    policy = {"workflow": "w", "participants": {"bank": {"url": url, "tls": tls}}, "steps": steps}
    assert message in check(json.dumps(policy)).errors[0].message


@pytest.fixture
def proxy(peer, settings, monkeypatch):
    """Start a proxy that gives this answer, or joins every tunnel to this server. No name is looked up."""

    def start(to):
        def tunnel(request, client):
            with socket.create_connection(("127.0.0.1", to.port)) as server:
                client.sendall(b"HTTP/1.0 200 Connection established\r\n\r\n")
                while data := (ready := select.select([client, server], [], [])[0][0]).recv(65536):
                    (server if ready is client else client).sendall(data)

        started = peer(tunnel if hasattr(to, "port") else to)
        settings.SAGAOPS_PROXY = f"http://shop:p%40ss@127.0.0.1:{started.port}"
        return started

    def resolve(host, *arguments, real=socket.getaddrinfo, **options):
        assert host == "127.0.0.1"
        return real(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    settings.SAGAOPS_PARTICIPANT_HOSTS = ["*.test", "127.0.0.1"]
    return start


def test_tls_runs_through_the_proxy_to_the_participant_itself(proxy, bank, call):
    tunnels = proxy(bank)
    assert call("https://pay.test/charges", participant=Participant(tls=MUTUAL)).status == 200
    assert tunnels.requests == [
        b"CONNECT pay.test:443 HTTP/1.1\r\nHost: pay.test:443\r\n"
        b"Proxy-Authorization: Basic c2hvcDpwQHNz\r\n\r\n"
    ]
    assert b"Proxy" not in bank.requests[0]
    assert "Hostname mismatch" in call("https://other.test", participant=Participant(tls=MUTUAL)).problem


def test_the_proxy_opens_no_other_host_and_is_passed_by_for_those_listed(proxy, peer, call):
    server = peer()
    tunnels = proxy(server)
    assert "SAGAOPS_PARTICIPANT_HOSTS" in call("http://pay.invalid").problem
    assert call(server.url).status == 200
    assert tunnels.requests == []


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        (b"HTTP/1.1 403 Forbidden\r\nContent-Length: 2\r\n\r\nno", "it answered 403"),
        (b"HTTP/1.1 502 Bad Gateway\r\n\r\n", "it answered 502"),
        (b"HTTP/1.1 200 OK\r\n\r\nHTTP/1.1 200 OK\r\n\r\n", "its answer was not valid"),
        (b"HTTP/1.1 200 OK\r\n" + b"A: b\r\n" * 9000, "its answer was not valid"),
        (b"HTTP/1.1 200 OK\r\n", "it did not answer in time"),
        (lambda request, sock: None, "it closed the connection"),
    ],
    ids=["403", "502", "early", "endless", "slow", "closed"],
)
def test_what_the_proxy_says_is_never_the_participants_answer(proxy, call, answer, why):
    tunnels = proxy(answer)
    reply = call("http://refused.test", within=0.3 if "time" in why else 10)
    assert (reply.status, reply.sent, len(tunnels.requests)) == (None, False, 1)
    assert reply.problem == f"the proxy 127.0.0.1:{tunnels.port} did not connect to refused.test: {why}"


def test_a_call_that_is_lost_in_the_tunnel_was_sent_and_has_one_deadline(proxy, peer, call):
    server = peer(b"")
    proxy(server)
    reply = call("http://silent.test", within=0.5)
    assert (reply.sent, reply.problem, len(server.requests)) == (True, "no answer in 0.5 s", 1)


@pytest.mark.parametrize("value", ["https://p:1", "p:3128", "http://p", "http://u:hunter2/x@p:1"])
def test_a_proxy_that_cannot_be_used_is_refused_without_its_password(monkeypatch, value):
    monkeypatch.setenv("SAGAOPS_PROXY", value)
    with pytest.raises(ImproperlyConfigured, match="must look like") as refusal:
        environment.proxy("SAGAOPS_PROXY")
    assert "hunter2" not in str(refusal.value)
